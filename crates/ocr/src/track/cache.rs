//! The lines that have left the screen, kept so that one which comes back is not read again.

use std::collections::VecDeque;
use std::sync::Arc;

use screenmind_core::geometry::Rect;
use screenmind_vision::frame::Frame;

use crate::track::line_image::LineImage;

const MOST_BYTES: usize = 12 << 20;
const MOST_LINES: usize = 3000;

pub struct CachedLine {
    pub image: Arc<LineImage>,
    /// The `PendingLine::number` of its reading.
    pub reading: usize,
    pub read_at: f64,
    /// The line was seen only briefly, and so may have been blurred.
    pub is_provisional: bool,
}

#[derive(Default)]
pub struct LineCache {
    lines: VecDeque<CachedLine>,
    bytes: usize,
}

impl LineCache {
    pub fn add(&mut self, line: CachedLine) {
        self.bytes += line.image.bytes();
        self.lines.push_back(line);
        while self.bytes > MOST_BYTES || self.lines.len() > MOST_LINES {
            self.bytes -= self.lines.pop_front().map_or(0, |oldest| oldest.image.bytes());
        }
    }

    /// Removes and returns the cached line that the detected box `rect` shows, with its exact position.
    pub fn take_match(&mut self, frame: &Frame, rect: Rect) -> Option<(CachedLine, Rect)> {
        let mut newest_first = self.lines.iter().enumerate().rev();
        let (at, bounds) = newest_first.find_map(|(at, line)| Some((at, line.image.locate(frame, rect)?)))?;
        let line = self.lines.remove(at)?;
        self.bytes -= line.image.bytes();
        Some((line, bounds))
    }
}
