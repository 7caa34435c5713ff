//! The text track: find lines, follow them by their pixels, read each once, and join the readings into spans.
//! Nothing here knows of files or processes.

mod detect;
pub mod diff;
#[cfg(test)]
mod drawing;
pub mod factory;
mod monospace;
pub mod one_shot;
mod onnx;
pub mod postprocess;
mod preprocess;
pub mod recognize;
pub mod track;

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
