//! The transcript.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Speech {
    pub source: Option<SpeechSource>,
    pub language: Option<String>,
    pub warnings: Vec<String>,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SpeechSource {
    CaptionFile { name: String },
    EmbeddedCaptions,
    SiteCaptions,
    AutomaticCaptions,
    Whisper { model: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub start: f64,
    pub end: f64,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
    /// Only where it is not the language of the whole transcript.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

impl Segment {
    pub fn new(start: f64, end: f64, text: String) -> Self {
        Self { start, end, text, speaker: None, language: None }
    }

    /// `Name: words`, or the words alone.
    pub fn with_speaker(&self) -> Cow<'_, str> {
        self.speaker.as_ref().map_or(Cow::from(&self.text), |speaker| format!("{speaker}: {}", self.text).into())
    }
}
