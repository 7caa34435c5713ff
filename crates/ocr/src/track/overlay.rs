//! Matches a line over a moving picture by the edges of its strokes alone.

use std::ops::Range;

use screenmind_core::geometry::Rect;
use screenmind_vision::frame::Plane;

use crate::detect::contrast::Contrast;

/// Distance in pixels from a stroke's ink to its outline, its shadow or the picture.
const REACH: usize = 3;

/// Samples of stroke edges. Each pair is an ink pixel and a nearby pixel of a very different level, as (row, ink's
/// column, other column).
pub struct Sides {
    pairs: Vec<(u16, u16, u16)>,
    contrast: Contrast,
}

impl Sides {
    pub fn of(line: Plane, contrast: Contrast) -> Self {
        let mut pairs = Vec::new();
        for (y, x) in (0..line.height).flat_map(|y| (REACH..line.width.saturating_sub(REACH)).map(move |x| (y, x))) {
            let (row, amount) = (line.row(y), contrast.amount());
            let is_clear = |&other: &usize| row[other].abs_diff(contrast.ink) > amount / 3 * 2;
            if row[x].abs_diff(contrast.ink) < amount / 8 {
                let others = [x - REACH, x + REACH].into_iter().filter(is_clear);
                pairs.extend(others.map(|other| (y as u16, x as u16, other as u16)));
            }
        }
        Self { pairs, contrast }
    }

    /// The first to the last column in which `place` shows other letters.
    pub fn differing(&self, picture: Plane, place: Rect) -> Option<Range<usize>> {
        let (letter, Contrast { ink, .. }) = (place.height() as usize / 2 + 1, self.contrast);
        let mut tallies = vec![(0, 0); place.width() as usize / letter + 1];
        for &(y, x, other) in &self.pairs {
            let off_ink = |x: u16| picture.at(place.left + i32::from(x), place.top + i32::from(y)).abs_diff(ink);
            let (all, wrong) = &mut tallies[usize::from(x) / letter];
            *all += 1;
            *wrong +=
                usize::from(off_ink(x) > self.contrast.amount() / 3 || off_ink(other) < self.contrast.amount() / 8);
        }
        let differs = |&(all, wrong): &(usize, usize)| 5 * wrong > all + 5 * letter;
        let (first, last) = (tallies.iter().position(differs), tallies.iter().rposition(differs));
        // Thin letters have too few samples to be judged one by one, so the whole line is judged too.
        let is_gone = 2 * tallies.iter().map(|&(_, wrong)| wrong).sum::<usize>() > self.pairs.len();
        let whole = (is_gone || self.pairs.len() < place.width() as usize / 2).then_some(0..place.width() as usize);
        whole.or(first.zip(last).map(|(first, last)| first * letter..(last + 1) * letter))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use screenmind_vision::frame::Frame;

    #[test]
    fn a_line_of_thin_letters_is_missed_when_it_has_gone() {
        let strokes = Vec::from_iter((0..8).map(|at| (Rect::new(5 + 11 * at, 6, 1, 4), 250)));
        let (shown, blank) = (Frame::drawn(0.0, &strokes), Frame::drawn(0.0, &[]));
        let place = Rect::new(0, 0, 88, 20);
        let pixels = shown.luma().rows(place).collect::<Vec<_>>().concat();
        let sides = Sides::of(Plane { pixels: &pixels, width: 88, height: 20 }, Contrast::plain(128, 250));
        assert_eq!([&shown, &blank].map(|frame| sides.differing(frame.luma(), place)), [None, Some(0..88)]);
    }
}
