//! What `watch --json` prints.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Deserialize)]
pub struct Session {
    pub id: String,
    pub report_path: PathBuf,
    pub source: Value,
    pub frames: Vec<Frame>,
    pub text: Vec<Span>,
    pub events: Vec<Event>,
    pub transcript: Vec<Segment>,
    pub warnings: Vec<String>,
    pub reused: bool,
    pub pruned: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Frame {
    pub time: f64,
    pub index: u64,
    pub path: PathBuf,
    pub source: String,
}

#[derive(Debug, Deserialize)]
pub struct Span {
    pub text: String,
    pub start: f64,
    pub end: f64,
    #[serde(rename = "box")]
    pub bounds: [i32; 4],
    pub ink: String,
    pub background: String,
    pub pane: [i32; 2],
    #[serde(default)]
    pub moves: Vec<Value>,
}

#[derive(Debug, Deserialize)]
pub struct Event {
    pub kind: String,
    pub start: f64,
    pub end: f64,
    #[serde(rename = "box")]
    pub bounds: [i32; 4],
}

#[derive(Debug, Deserialize)]
pub struct Segment {
    pub start: f64,
    pub text: String,
}

impl Session {
    pub fn lines(&self) -> Vec<&str> {
        self.text.iter().map(|span| span.text.as_str()).collect()
    }

    /// The one span with this text.
    #[track_caller]
    pub fn span(&self, text: &str) -> &Span {
        let found: Vec<&Span> = self.text.iter().filter(|span| span.text == text).collect();
        assert_eq!(found.len(), 1, "{text:?} in {:#?}", self.lines());
        found[0]
    }

    #[track_caller]
    pub fn assert_shown(&self, text: &str, start: f64, end: f64) {
        let span = self.span(text);
        assert!(near(span.start, start) && near(span.end, end), "{span:?}, expected from {start} to {end}");
    }

    pub fn said(&self) -> String {
        self.transcript.iter().map(|segment| segment.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    pub fn times(&self) -> Vec<f64> {
        self.frames.iter().map(|frame| frame.time).collect()
    }

    pub fn tagged(&self, tag: &str) -> Vec<&Frame> {
        self.frames.iter().filter(|frame| frame.source == tag).collect()
    }

    pub fn report(&self) -> String {
        std::fs::read_to_string(&self.report_path).unwrap()
    }
}

impl Frame {
    pub fn picture(&self) -> image::RgbImage {
        image::open(&self.path).unwrap().into_rgb8()
    }

    pub fn shows(&self, x: u32, y: u32, colour: u32) -> bool {
        is_colour(self.picture().get_pixel(x, y), colour)
    }
}

/// Within about a frame.
pub fn near(a: f64, b: f64) -> bool {
    (a - b).abs() <= 0.04
}

/// Within what compression does to it.
pub fn is_colour(pixel: &image::Rgb<u8>, colour: u32) -> bool {
    pixel.0.iter().zip(&colour.to_be_bytes()[1..]).all(|(a, b)| a.abs_diff(*b) <= 12)
}
