//! Turns results into text and pictures. Nothing here knows how a session was made.

pub mod debug;
mod focus;
pub mod hits;
pub mod json;
pub mod listings;
pub mod live;
pub mod looks;
mod markdown;
mod origin;

pub mod reply;
pub mod report;
mod screen;
pub mod sheet;
mod speech;
pub mod viewer;

pub use markdown::{error_text, plain};
