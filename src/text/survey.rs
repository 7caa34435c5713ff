//! Asks the finders for the lines around some areas of a frame, and keeps those that look like writing.

use super::caret::without_caret;
use super::finder;
use super::second_look::SecondLook;
use super::tones::{Tones, VIVID};
use crate::geometry::Rect;
use crate::vision::frame::{Channel, Frame};

pub trait LineFinder {
    /// The lines in and beside `areas`, but for those in the `settled` boxes.
    fn find(&mut self, frame: &Frame, areas: &[Rect], settled: &[Rect]) -> Vec<(Rect, Tones)>;
}

pub struct EdgeFinder;

impl LineFinder for EdgeFinder {
    fn find(&mut self, frame: &Frame, areas: &[Rect], settled: &[Rect]) -> Vec<(Rect, Tones)> {
        let mut lines = lines_near(frame, areas);
        lines.retain(|&(rect, _)| settled.iter().all(|&known| rect.share_in(known) < 0.4));
        lines
    }
}

impl LineFinder for SecondLook {
    fn find(&mut self, frame: &Frame, areas: &[Rect], settled: &[Rect]) -> Vec<(Rect, Tones)> {
        let mut lines = EdgeFinder.find(frame, areas, settled);
        self.correct(frame, areas, settled, &mut lines);
        lines.retain(|&(rect, _)| settled.iter().all(|&known| rect.share_in(known) < 0.6));
        lines
    }
}

pub fn lines_near(frame: &Frame, areas: &[Rect]) -> Vec<(Rect, Tones)> {
    let is_near = |rect: &Rect| areas.iter().any(|area| area.overlaps(rect.grow(2 * rect.height(), 0)));
    let writing = |channel, rect| {
        let tones = Tones::measure(frame, channel, rect)?;
        Some((without_caret(tones, frame, rect)?, tones))
    };
    let mut lines = Vec::new();
    for band in bands(frame.layout.bounds(), areas) {
        let boxes = finder::find(frame.luma(), band, &|area| is_vivid(frame, area));
        lines.extend(boxes.into_iter().filter(is_near).filter_map(|rect| writing(Channel::Luma, rect)));
        // Red on grey, or a terminal's blue on black, can be as bright as its background.
        for channel in [Channel::Blue, Channel::Red] {
            let plane = frame.planes()[channel as usize];
            let half_band = Rect { top: band.top / 2, bottom: band.bottom / 2, ..plane.bounds() };
            for rect in finder::find(plane, half_band, &|_| false)
                .into_iter()
                .map(|rect| rect.scale(2).intersect(frame.layout.bounds()))
            {
                let is_new_word =
                    rect.width() >= 3 * rect.height() && lines.iter().all(|&(known, _)| rect.share_in(known) < 0.2);
                if is_new_word && is_near(&rect) {
                    lines.extend(writing(channel, rect).filter(|(_, tones)| tones.contrast() >= VIVID));
                }
            }
        }
    }
    lines
}

fn is_vivid(frame: &Frame, area: Rect) -> bool {
    frame.planes()[1..].iter().any(|plane| {
        let inside = Some(area.halved().intersect(plane.bounds())).filter(|inside| inside.width() > 0);
        let shades = inside.into_iter().flat_map(|inside| plane.rows(inside)).flatten();
        let (least, most) = shades.fold((u8::MAX, 0), |(least, most), &shade| (shade.min(least), shade.max(most)));
        most.saturating_sub(least) >= VIVID
    })
}

/// Full-width strips that cover `areas`, with enough margin for a finder to tell a rule from a stem.
fn bands(screen: Rect, areas: &[Rect]) -> Vec<Rect> {
    let margin = 32.max(screen.width().min(screen.height()) / 30);
    let mut bands: Vec<Rect> = areas.iter().map(|area| area.grow(screen.width(), margin).intersect(screen)).collect();
    bands.sort_by_key(|band| band.top);
    bands.dedup_by(|next, band| (next.top <= band.bottom).then(|| *band = band.union(*next)).is_some());
    bands
}
