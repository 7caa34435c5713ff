//! The text track: find lines, follow them by their pixels, read each once, and join the readings into spans.
//! Nothing here knows of files or processes.

mod blobs;
mod caret;
mod cells;
mod depths;
mod doubts;
#[cfg(test)]
mod drawing;
mod edges;
pub mod effort;
pub mod finder;
mod followed;
pub mod glance;
mod glyphs;
mod grain;
mod grouping;
pub mod joining;
mod likeness;
pub mod line;
mod memory;
mod merge;
pub mod news;
mod overlay;
pub mod paddle;
mod pane;
mod pitch;
mod pointer;
mod polish;
mod prepare;
pub mod reader;
pub mod seam;
pub mod second_look;
mod shades;
mod shape;
pub mod sighting;
pub mod span;
pub mod survey;
pub mod tesseract;
pub mod tones;
pub mod tracker;

/// A state of a line that lasts this many seconds was meant, and is not a step in typing.
pub const HELD: f64 = 0.9;

#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub text: String,
    /// From 0 to 100.
    pub confidence: f32,
    /// However sure the rest is, some character may well be wrong.
    pub has_doubt: bool,
}
