//! The lines that have left the screen, kept so that one which comes back is not read again.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::base::geometry::Rect;
use crate::text::track::line_image::LineImage;
use crate::vision::frame::Frame;

const MOST_BYTES: usize = 12 << 20;
const MOST_LINES: usize = 3000;

pub struct CachedLine {
    pub image: Arc<LineImage>,
    /// The number under which it was sent to be read.
    pub reading: usize,
    pub read_at: f64,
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

    /// Takes out the line that the found box `rect` shows, with its exact place.
    pub fn take_match(&mut self, frame: &Frame, rect: Rect) -> Option<(CachedLine, Rect)> {
        let mut newest_first = self.lines.iter().enumerate().rev();
        let (at, bounds) = newest_first.find_map(|(at, line)| Some((at, line.image.locate(frame, rect)?)))?;
        let line = self.lines.remove(at)?;
        self.bytes -= line.image.bytes();
        Some((line, bounds))
    }
}
