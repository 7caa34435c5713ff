//! How much time the reading of screen text may take.

use crate::choice::choices;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub enum Effort {
    /// Tesseract alone.
    Fast,
    /// PP-OCR where the quick finder or Tesseract is unsure.
    #[default]
    Auto,
    /// Both finders and both readers, on everything.
    Best,
}

choices!(Effort, "a way of reading text": Fast = "fast", Auto = "auto", Best = "best");
