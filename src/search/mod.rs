//! Finds plain text among the lines of one session, and ranks what it finds. Nothing here knows of files or SQL.

pub mod excerpt;
mod fold;
mod haystack;
pub mod index;
pub mod lines;
pub mod meaning;
pub mod partial;
pub mod passages;
pub mod pattern;
pub mod query;
mod term;
mod together;

pub use crate::search::excerpt::excerpt;
pub use crate::search::fold::Form;
