//! Finds plain text among the lines of one session, and ranks what it finds. Nothing here knows of files or SQL.

mod excerpt;
mod fold;
pub mod haystack;
pub mod lines;
pub mod query;
mod term;
mod together;

pub use excerpt::excerpt;
pub use fold::Form;
