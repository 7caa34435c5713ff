//! What the tracker saw of a line, before its text is known.

use screenmind_core::geometry::Rect;
use screenmind_core::session::span::Place;

/// One continuous appearance on screen of a line with unchanged pixels. Times are in seconds.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    pub end: f64,
    /// Each position and the time at which the line reached it. Never empty: the first gives the start.
    pub places: Vec<Place>,
    /// The `PendingLine::number` of its reading.
    pub reading: usize,
    /// The time of the frame from which the image was cut.
    pub read_at: f64,
    /// The longest it stood still, in seconds.
    pub still: f64,
    /// The line appeared and vanished in one place within half a second, and not by typing or scrolling.
    pub is_brief: bool,
    /// The pointer was over the line, so a character or two may be misread.
    pub is_occluded: bool,
    pub is_on_picture: bool,
    /// The box is too thin or low for a line (see `Contrast::is_mark`).
    pub is_mark: bool,
    /// Whether a long vertical edge is right beside its left end, and its right end.
    pub abuts_edge: [bool; 2],
    pub ink: [u8; 3],
    pub background: [u8; 3],
    /// The columns of the left and right edges of the line's pane.
    pub pane: [i32; 2],
}

impl Observation {
    pub fn start(&self) -> f64 {
        self.places[0].time
    }

    pub fn bounds_at(&self, time: f64) -> Rect {
        self.places.iter().rfind(|place| place.time <= time).unwrap_or(&self.places[0]).bounds
    }

    pub fn last_place(&self) -> Place {
        self.places[self.places.len() - 1]
    }
}
