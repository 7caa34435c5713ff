//! The operations on stored sessions.

pub mod compare;
pub mod export;
pub mod footage;
pub mod get_frame;
pub mod get_frames;
pub mod import;
pub mod list;
pub mod open;
pub mod picture_files;
pub mod read;
pub mod redaction;
mod related;
pub mod retention;
pub mod search;
mod semaphore;
