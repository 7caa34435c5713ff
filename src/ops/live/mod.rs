//! The operations on the live screen. Each capture becomes an ordinary session.

mod animations;
mod capture_session;
pub mod control;
pub mod doctor;
mod finalize;
mod polling;
pub mod record;
pub mod screenshot;
mod soundtrack;
pub mod wait;

pub use crate::ops::live::finalize::{Clip, Recorded};
