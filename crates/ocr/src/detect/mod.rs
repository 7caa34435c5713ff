//! Text detection: finds the bounding boxes of the lines around some areas of a frame.
//!
//! `lines` finds boxes from edges, and those whose `contrast` looks like writing are kept. A box is then cut at
//! `borders`, trimmed of a `caret`, and extended over `tiny` print and a trailing `bar`. `chroma` adds lines
//! that show only in colour, and `marks` adds lone signs. `fallback` brings in PP-OCR's detector.

mod bar;
pub mod borders;
mod caret;
mod chroma;
mod components;
pub mod contrast;
mod dither;
mod edges;
pub mod fallback;
mod grouping;
mod lines;
mod marks;
pub mod paddle;
pub mod pane;
pub mod tiny;

use screenmind_core::geometry::Rect;
use screenmind_vision::frame::{Channel, Frame, Plane};

use crate::detect::caret::without_caret;
use crate::detect::contrast::{Contrast, VIVID};
use crate::detect::fallback::FallbackDetector;
use crate::detect::lines::Found;

pub trait LineDetector {
    /// The lines in and beside `areas`, except those in the `settled` boxes.
    fn find(&mut self, frame: &Frame, areas: &[Rect], settled: &[Rect]) -> Vec<(Rect, Contrast)>;
}

pub struct EdgeBasedDetector;

impl LineDetector for EdgeBasedDetector {
    fn find(&mut self, frame: &Frame, areas: &[Rect], settled: &[Rect]) -> Vec<(Rect, Contrast)> {
        let mut lines = lines_near(frame, areas);
        lines.retain(|&(rect, _)| settled.iter().all(|&known| rect.share_in(known) < 0.4));
        lines
    }
}

/// A detector that returns at most this many lines, long and short: enough to tell whether a picture can be read.
pub struct SampleOfLines(pub usize);

impl LineDetector for SampleOfLines {
    fn find(&mut self, frame: &Frame, areas: &[Rect], settled: &[Rect]) -> Vec<(Rect, Contrast)> {
        let mut lines = EdgeBasedDetector.find(frame, areas, settled);
        lines.retain(|(rect, contrast)| !contrast.is_mark && rect.width() >= 4 * rect.height());
        lines.sort_by_key(|(rect, _)| std::cmp::Reverse(rect.width()));
        let stride = lines.len().div_ceil(self.0).max(1);
        lines.into_iter().step_by(stride).collect()
    }
}

impl LineDetector for FallbackDetector {
    fn find(&mut self, frame: &Frame, areas: &[Rect], settled: &[Rect]) -> Vec<(Rect, Contrast)> {
        let mut lines = EdgeBasedDetector.find(frame, areas, settled);
        let mut marks = Vec::from_iter(lines.extract_if(.., |(_, contrast)| contrast.is_mark));
        self.correct(frame, areas, settled, &mut lines);
        marks.retain(|(mark, _)| lines.iter().all(|(line, it)| !it.is_overlay || !line.overlaps(*mark)));
        lines.append(&mut marks);
        lines.retain(|&(rect, _)| settled.iter().all(|&known| rect.share_in(known) < 0.6));
        lines
    }
}

/// The lines and marks in and beside `areas`, by the edge-based detector.
pub fn lines_near(frame: &Frame, areas: &[Rect]) -> Vec<(Rect, Contrast)> {
    let is_near = |rect: &Rect| areas.iter().any(|area| area.overlaps(rect.grow(2 * rect.height(), 0)));
    let mut lines = Vec::new();
    for band in bands(frame.layout.bounds(), areas) {
        let Found { lines: boxes, mut scraps } =
            lines::find(frame.luma(), band, &|area| chroma_range(frame, area) >= VIVID);
        let mut pieces = Vec::new();
        for rect in boxes.iter().copied().filter(is_near) {
            let Some(contrast) = Contrast::measure(frame, Channel::Luma, rect) else { continue };
            match borders::cells(frame.luma(), rect, contrast) {
                Some(cells) => pieces.extend(cells.into_iter().filter_map(|cell| writing(frame, Channel::Luma, cell))),
                None => pieces.extend(without_caret(contrast, frame, rect).map(|rect| (rect, contrast))),
            }
        }
        let mut whole = rejoined(frame, pieces);
        tiny::extend(frame.luma(), &mut whole);
        bar::extend(frame.luma(), &mut whole, &boxes);
        lines.extend(whole);
        chroma::add_lines(frame, band, is_near, &mut lines);
        // A box that gave no line may be a bracket that was mistaken for a caret.
        let is_lost = |rect: &Rect| is_near(rect) && lines.iter().all(|line| rect.share_in(line.0) < 0.25);
        let (lost, mut boxes): (Vec<Rect>, Vec<Rect>) = boxes.into_iter().partition(is_lost);
        scraps.extend(lost.into_iter().filter(|rect| rect.width() <= rect.height()));
        scraps.retain(|&scrap| is_near(&scrap.grow(8, 8)));
        boxes.retain(|rect| !is_near(rect));
        boxes.extend(lines.iter().map(|line| line.0));
        lines.extend(marks::among(frame, Channel::Luma, scraps, &boxes));
    }
    lines
}

fn writing(frame: &Frame, channel: Channel, rect: Rect) -> Option<(Rect, Contrast)> {
    let contrast = Contrast::measure(frame, channel, rect)?;
    Some((without_caret(contrast, frame, rect)?, contrast))
}

/// Merges pieces of one line that overlap. Something that passes behind a line can merge with a letter and split the
/// line there, so that both halves include that letter.
fn rejoined(frame: &Frame, mut pieces: Vec<(Rect, Contrast)>) -> Vec<(Rect, Contrast)> {
    pieces.sort_by_key(|(rect, _)| rect.left);
    let mut lines: Vec<(Rect, Contrast)> = Vec::new();
    for (piece, contrast) in pieces {
        let goes_on = |(half, _): &&mut (Rect, Contrast)| {
            let (common, whole) = (half.intersect(piece), half.union(piece));
            let (lower, taller) = (half.height().min(piece.height()), half.height().max(piece.height()));
            let is_on_row = 10 * common.height() >= (6 * whole.height()).min(9 * lower)
                || (2 * common.height() >= lower && 3 * whole.height() <= 4 * taller);
            let is_longer = whole.width() > half.width().max(piece.width()) + taller;
            let widest = if is_longer && 5 * lower >= 4 * whole.height() { 3 } else { 1 } * whole.height();
            (3..widest).contains(&common.width()) && 5 * lower > 3 * whole.height() && is_on_row
        };
        let joined = lines.iter_mut().find(goes_on).and_then(|half| {
            let whole = half.0.union(piece);
            Contrast::measure(frame, Channel::Luma, whole).map(|contrast| *half = (whole, contrast))
        });
        if joined.is_none() {
            lines.push((piece, contrast));
        }
    }
    lines
}

/// The range of chroma levels in `area`, in whichever chroma plane has the larger range.
fn chroma_range(frame: &Frame, area: Rect) -> u8 {
    let [_, blue, red] = frame.planes();
    let range = |plane: Plane| {
        let inside = Some(area.halved().intersect(plane.bounds())).filter(|inside| inside.width() > 0);
        let levels = inside.into_iter().flat_map(|inside| plane.rows(inside)).flatten();
        let (least, most) = levels.fold((u8::MAX, 0), |(least, most), &level| (level.min(least), level.max(most)));
        most.saturating_sub(least)
    };
    range(blue).max(range(red))
}

/// Full-width strips that cover `areas`, with enough margin for a finder to tell a rule from a stem.
fn bands(screen: Rect, areas: &[Rect]) -> Vec<Rect> {
    let margin = 32.max(screen.width().min(screen.height()) / 30);
    let mut bands: Vec<Rect> = areas.iter().map(|area| area.grow(screen.width(), margin).intersect(screen)).collect();
    bands.sort_by_key(|band| band.top);
    bands.dedup_by(|next, band| (next.top <= band.bottom).then(|| *band = band.union(*next)).is_some());
    bands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_that_share_a_letter_are_one_line_and_neighbours_are_not() {
        let stems = |top: i32| (0..30).map(move |at| (Rect::new(20 + 8 * at, top, 2, 12), 0));
        let frame = Frame::drawn(0.0, &Vec::from_iter(stems(20).chain(stems(36))));
        let boxes = |rects: [Rect; 2]| {
            let pieces = rects.map(|rect| (rect, Contrast::measure(&frame, Channel::Luma, rect).unwrap()));
            Vec::from_iter(rejoined(&frame, pieces.into()).into_iter().map(|(rect, _)| rect))
        };
        let left = Rect::new(18, 18, 120, 16);
        assert_eq!(boxes([left.shift(112, 0), left]), [Rect::new(18, 18, 232, 16)]);
        for other in [left.shift(120, 0), left.shift(112, 15), Rect::new(112, 2, 150, 50), Rect::new(125, 10, 150, 32)]
        {
            assert_eq!(boxes([left, other]), [left, other]);
        }
    }
}
