//! A line that the tracker is following, and tests of how it may have changed in a later frame.

use std::sync::Arc;

use screenmind_core::geometry::Rect;
use screenmind_core::session::span::Place;
use screenmind_vision::frame::Frame;

use crate::detect::contrast::Contrast;
use crate::track::line_image::LineImage;
use crate::track::occlusion::Surroundings;

/// The factor in `clarity` from which a line is read again.
const CLEARER: f32 = 1.15;

/// The typical step at the side of a stroke, in grey levels.
fn clarity(image: &LineImage) -> f32 {
    image.sharpness() * f32::from(image.contrast.amount())
}

pub struct TrackedLine {
    pub image: Arc<LineImage>,
    /// The sharpest of its earlier images, if a shaking camera has replaced `image`.
    pub sharpest: Option<Arc<LineImage>>,
    /// The `PendingLine::number`, once the image has been sent to be read.
    pub reading: Option<usize>,
    /// The number of a reading from an earlier brief appearance. It is reused unless the line stays this time.
    pub provisional: Option<usize>,
    pub read_at: f64,
    pub places: Vec<Place>,
    /// The longest time that the line stood still, in seconds.
    pub still: f64,
    /// The line was typed, or vanished while others scrolled, so a short stay is not a brief event.
    pub is_expected: bool,
    pub pane: [i32; 2],
    pub abuts_edge: [bool; 2],
    pub surroundings: Surroundings,
    /// The pointer is over the line.
    pub is_occluded: bool,
    /// The state of the line before the pointer covered it.
    pub unoccluded: Option<Unoccluded>,
}

pub struct Unoccluded {
    pub surroundings: Surroundings,
    /// The index of that state in the tracker's observations.
    pub observation: usize,
}

impl TrackedLine {
    pub fn place(&self) -> Place {
        self.places[self.places.len() - 1]
    }

    pub fn image_to_read(&self) -> Arc<LineImage> {
        self.sharpest.as_ref().filter(|earlier| clarity(earlier) > clarity(&self.image)).unwrap_or(&self.image).clone()
    }

    /// Whether `image` of the same line is so much clearer than the one that was read that it should be read too.
    pub fn is_outdone_by(&self, image: &LineImage) -> bool {
        self.reading.is_some() && clarity(image) > CLEARER * clarity(&self.image_to_read())
    }

    /// Follows the line by `image` from now on.
    pub fn replace_image(&mut self, image: LineImage) {
        self.sharpest = Some(self.image_to_read());
        self.image = Arc::new(image);
    }

    /// Cuts the image again from `frame`. A line that stays has finished fading in, and the encoder has sharpened it.
    pub fn recut(&mut self, frame: &Frame) {
        let (bounds, old) = (self.place().bounds, self.image.contrast);
        if self.image.is_at(frame, bounds) {
            let contrast =
                old.is_on_plain.then(|| Contrast::measure(frame, old.channel, bounds)).flatten().unwrap_or(old);
            let contrast = Contrast { is_mark: old.is_mark, ..contrast };
            self.image = Arc::new(LineImage::cut(frame, bounds, contrast));
            self.surroundings = Surroundings::cut(frame, bounds, contrast);
            self.read_at = frame.time.max(self.place().time);
        }
    }

    /// Whether `place`, to which the line has scrolled, shows more of it than could be seen before.
    pub fn is_sliver_at(&self, frame: &Frame, place: Rect) -> bool {
        place.top != self.place().bounds.top && self.image.is_partly_at(frame, place) && !self.image.is_at(frame, place)
    }

    /// Whether the detected box `rect` shows this line at `place` in other colours, which would be no easier to read.
    pub fn is_recoloured_at(&self, frame: &Frame, place: Rect, (rect, contrast): (Rect, Contrast)) -> bool {
        let amount = self.image.contrast.amount();
        rect.share_in(place).min(place.share_in(rect)) > 0.7
            && amount >= contrast.amount() - contrast.amount() / 4
            && self.image.is_recoloured_at(frame, place, contrast)
    }

    pub fn when_unoccluded(&self) -> &Surroundings {
        self.unoccluded.as_ref().map_or(&self.surroundings, |unoccluded| &unoccluded.surroundings)
    }

    /// Whether this is `last` with the pointer moved onto or along it. A change under a resting pointer is an edit.
    pub fn is_occluded_state_of(&self, last: &Self) -> bool {
        self.surroundings.is_occluded(last.when_unoccluded())
            && (last.unoccluded.is_none()
                || self.surroundings.differs_around(&last.surroundings, last.when_unoccluded()))
    }

    /// The index of the earlier observation that this line merely extends, if it is that line under the pointer and has
    /// not been sent to be read.
    pub fn continued_observation(&self) -> Option<usize> {
        self.unoccluded.as_ref().filter(|_| self.reading.is_none()).map(|unoccluded| unoccluded.observation)
    }

    /// Whether `rect` shows this line with some characters typed or deleted in one place.
    pub fn is_retyped_at(&self, frame: &Frame, rect: Rect) -> bool {
        let old = self.place().bounds;
        let (height, growth) = (old.height().max(rect.height()), rect.width() - old.width());
        if !old.shares_row(rect)
            || (rect.left - old.left).abs() > 2
            || 5 * growth.abs() < height
            || growth < -3 * height
        {
            return false;
        }
        let differing = |place: Rect| self.image.differing_columns(frame, place);
        let Some(from_left) = differing(old) else { return true };
        let same_at_end =
            differing(old.shift(growth, 0)).map_or(old.width(), |columns| old.width() - columns.end as i32);
        let same = from_left.start as i32 + same_at_end;
        // The slack is for a caret.
        2 * same >= old.width().min(rect.width()) && old.width().min(rect.width()) - same <= height * 7 / 10
    }

    /// The longest time that the line has stood still, if it stays in its place until `time`.
    pub fn still_at(&self, time: f64) -> f64 {
        self.still.max(time - self.place().time)
    }

    pub fn leave_place(&mut self, time: f64) {
        self.still = self.still_at(time);
    }
}
