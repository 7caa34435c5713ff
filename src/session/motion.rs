//! What moved in the picture, and when.

use serde::{Deserialize, Serialize};

use crate::base::geometry::Rect;

/// A part of the screen that keeps moving, such as a presenter's camera or a spinner.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DynamicRegion {
    pub start: f64,
    pub end: f64,
    #[serde(rename = "box")]
    pub bounds: Rect,
}

/// A frame that differs from the one before, and not as part of a movement already under way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Transition {
    pub time: f64,
    pub strength: f32,
    #[serde(rename = "box")]
    pub bounds: Rect,
}

/// An unbroken run of noticeable changes, or a single one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct MotionInterval {
    pub start: f64,
    pub end: f64,
    #[serde(rename = "box")]
    pub bounds: Rect,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Motion {
    /// Strongest first.
    pub transitions: Vec<Transition>,
    /// Whether weaker transitions were left out.
    pub is_abridged: bool,
    #[serde(rename = "stirs")]
    pub intervals: Vec<MotionInterval>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Brief,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    pub start: f64,
    pub end: f64,
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// The index of the frame that shows it.
    pub frame: u64,
}
