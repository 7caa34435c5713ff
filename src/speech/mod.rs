//! What is said: captions, voice activity and Whisper. Nothing here knows of sessions.

pub mod captions;
pub mod language;
#[cfg(feature = "whisper")]
pub mod stereo;
#[cfg(feature = "whisper")]
mod tones;
#[cfg(feature = "whisper")]
pub mod tracks;
#[cfg(feature = "whisper")]
pub mod voice;
#[cfg(feature = "whisper")]
pub mod whisper;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// Why there is no transcript but from captions, in a build without the `whisper` feature.
pub const NO_WHISPER: &str = "This screenmind was built without Whisper. Build it with the whisper feature";

/// The rate of all audio here, in samples a second.
#[cfg(feature = "whisper")]
pub const RATE: usize = 16_000;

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
