//! The pixels of one line, which are both the input to OCR and the template by which the line is tracked. The match
//! tolerance follows the ink of each column, so that a dim digit counts beside a bright bracket.

use std::convert::identity;
use std::ops::Range;

use screenmind_core::geometry::{Point, Rect};
use screenmind_vision::frame::{Channel, Frame, Plane};

use crate::detect::contrast::{Contrast, NEARLY_VIVID};
use crate::track::overlay::Sides;
use crate::track::padded::Padded;
use crate::track::registration::{aligned, differs_evenly};

pub struct LineImage {
    pixels: Vec<u8>,
    /// A few rows below the box, which may have left out a faint underscore.
    pub below: Vec<u8>,
    pub padded: Padded,
    width: usize,
    height: usize,
    /// For each column, the difference in grey level that noise can explain.
    tolerances: Vec<u8>,
    /// For each column, the greatest difference of its chroma from the background's.
    pub tints: Vec<u8>,
    /// For a line over a picture, the stroke edges that are matched instead of `pixels`.
    sides: Option<Sides>,
    pub contrast: Contrast,
    pub ink: [u8; 3],
    pub background: [u8; 3],
}

impl LineImage {
    pub fn cut(frame: &Frame, rect: Rect, contrast: Contrast) -> Self {
        let (width, height) = (rect.width() as usize, rect.height() as usize);
        let pixels = frame.channel(contrast.channel).rows(rect).collect::<Vec<_>>().concat();
        let intensities: Vec<u8> = pixels.iter().map(|pixel| pixel.abs_diff(contrast.background)).collect();
        let intensities = Plane { pixels: &intensities, width, height }.column_maxima();
        let tints = tints(frame, rect);
        let tolerances = tolerances(&intensities, &tints, height, contrast);
        let colour_of = |grey: u8, places: &mut dyn Iterator<Item = Point>| {
            let alike =
                Vec::from_iter(places.filter(|it| frame.channel(contrast.channel).at(it.x, it.y).abs_diff(grey) <= 3));
            let samples = alike.iter().step_by(alike.len().div_ceil(9).max(1));
            let mut colours = Vec::from_iter(samples.map(|it| frame.rgb_at(it.x, it.y)));
            colours.sort_unstable();
            colours.get(colours.len() / 2).copied()
        };
        let ink = colour_of(contrast.ink, &mut rect.points()).unwrap_or([contrast.ink; 3]);
        // Between the letters, their colour has bled into the background's.
        let above = Rect::new(rect.left, (rect.top - 2).max(0), rect.width(), 1);
        let background = [above, rect].into_iter().find_map(|part| colour_of(contrast.background, &mut part.points()));
        let background = background.unwrap_or([contrast.background; 3]);
        let sides = contrast.is_overlay.then(|| Sides::of(Plane { pixels: &pixels, width, height }, contrast));
        let below = rows_below(frame.channel(contrast.channel), rect, contrast);
        let padded = Padded::cut(frame.channel(contrast.channel), rect);
        Self { pixels, below, padded, width, height, tolerances, tints, sides, contrast, ink, background }
    }

    pub fn plane(&self) -> Plane<'_> {
        Plane { pixels: &self.pixels, width: self.width, height: self.height }
    }

    /// How steep the sides of its strokes are, from 0 to about 1 for a step of the whole contrast within one pixel.
    pub fn sharpness(&self) -> f32 {
        let steps = self.pixels.chunks_exact(self.width).flat_map(|row| row.iter().zip(&row[1..]));
        let steps = steps.map(|(a, b)| u64::from(a.abs_diff(*b)));
        let (sum, squares) = steps.fold((1, 0), |(sum, squares), step| (sum + step, squares + step * step));
        squares as f32 / sum as f32 / f32::from(self.contrast.amount().max(1))
    }

    pub fn bytes(&self) -> usize {
        self.pixels.len() + self.below.len() + self.padded.bytes()
    }

    /// The exact position of this line, if the detected box `rect` shows it. Noise moves boxes by a pixel or two.
    pub fn locate(&self, frame: &Frame, rect: Rect) -> Option<Rect> {
        let slack = 2 + self.height as i32 / 10;
        let (spare_x, spare_y) = (rect.width() - self.width as i32, rect.height() - self.height as i32);
        if spare_x.abs() > slack || spare_y.abs() > slack {
            return None;
        }
        let shifts =
            |spare: i32| std::iter::once(0).chain((spare.min(0) - 1..=spare.max(0) + 1).filter(|&shift| shift != 0));
        let place = Rect::new(rect.left, rect.top, self.width as i32, self.height as i32);
        shifts(spare_y)
            .flat_map(|y| shifts(spare_x).map(move |x| place.shift(x, y)))
            .find(|&place| self.is_at(frame, place))
            .filter(|&place| !self.goes_on(frame, place, rect))
    }

    /// Whether `rect` has ink beside `place`. An `i` or a full stop adds no more width than noise may.
    fn goes_on(&self, frame: &Frame, place: Rect, rect: Rect) -> bool {
        let (plane, contrast) = (frame.channel(self.contrast.channel), self.contrast);
        let ink_in = |x: i32| {
            (place.top..place.bottom).filter(|&y| contrast.intensity(plane.at(x, y)) > contrast.amount() / 2).count()
        };
        contrast.is_on_plain && (rect.left..place.left).chain(place.right..rect.right).any(|x| ink_in(x) >= 2)
    }

    pub fn is_at(&self, frame: &Frame, place: Rect) -> bool {
        let plane = frame.channel(self.contrast.channel);
        if place.intersect(plane.bounds()) != place {
            return false;
        }
        // One row settles nearly every comparison of different lines.
        let middle = &plane.row(place.top as usize + self.height / 2)[place.left as usize..];
        let pairs = self.plane().row(self.height / 2).iter().zip(middle).zip(&self.tolerances);
        let wrong: u32 = pairs.map(|((a, b), tolerance)| u32::from(a.abs_diff(*b) > *tolerance)).sum();
        (self.sides.is_some() || wrong as usize <= 2 + self.width / 50)
            && self.differing_columns(frame, place).is_none()
    }

    /// Whether `place` shows this line with another `contrast`, as under a highlight or behind a dialog.
    pub fn is_recoloured_at(&self, frame: &Frame, place: Rect, contrast: Contrast) -> bool {
        if ![contrast, self.contrast].iter().all(|it| it.is_on_plain && it.channel == contrast.channel) {
            return false;
        }
        let as_before = self.levels_from(contrast);
        self.differing_in(frame, place, 0..self.height, |pixel| as_before[usize::from(pixel)]).is_none()
    }

    /// The position of this line, if it is at about `rect` and seen through a camera that has moved a little.
    pub fn locate_shaken(&self, frame: &Frame, rect: Rect) -> Option<Rect> {
        let Contrast { channel, is_overlay, is_mark, background, .. } = self.contrast;
        let is_inside = |rect: &Rect| rect.intersect(frame.layout.bounds()) == *rect;
        if is_overlay || is_mark || channel != Channel::Luma || !is_inside(&rect) {
            return None;
        }
        // A camera adjusts its exposure.
        let levels = self.levels_from(Contrast::measure(frame, channel, rect)?);
        let (pixels, place) =
            aligned(self.plane(), frame.luma(), rect, &levels, u32::from(self.contrast.amount()) / 6)?;
        let is_same = self.differing_from(0, pixels.chunks_exact(self.width), identity).is_none()
            || differs_evenly(self.plane(), &pixels, background);
        Some(place).filter(|place| is_same && is_inside(place))
    }

    /// For each grey level of a line with `contrast`, the level that it would have in this one.
    fn levels_from(&self, contrast: Contrast) -> [u8; 256] {
        let span = |contrast: Contrast| i32::from(contrast.ink) - i32::from(contrast.background);
        std::array::from_fn(|pixel| {
            let intensity = (pixel as i32 - i32::from(contrast.background)) * span(self.contrast) / span(contrast);
            (i32::from(self.contrast.background) + intensity).clamp(0, 255) as u8
        })
    }

    /// Whether its top or its bottom is at `place`, as when the rest has scrolled out of its pane.
    pub fn is_partly_at(&self, frame: &Frame, place: Rect) -> bool {
        let part = self.height * 2 / 5;
        [0..part, self.height - part..self.height]
            .into_iter()
            .any(|rows| self.differing_in(frame, place, rows, identity).is_none())
    }

    /// The first to the last column in which `place`, a box of this line's size, shows something else.
    pub fn differing_columns(&self, frame: &Frame, place: Rect) -> Option<Range<usize>> {
        self.differing_in(frame, place, 0..self.height, identity)
    }

    fn differing_in(
        &self,
        frame: &Frame,
        place: Rect,
        rows: Range<usize>,
        level: impl Fn(u8) -> u8,
    ) -> Option<Range<usize>> {
        let plane = frame.channel(self.contrast.channel);
        let place = Rect { top: place.top + rows.start as i32, bottom: place.top + rows.end as i32, ..place };
        if place.intersect(plane.bounds()) != place {
            return Some(0..self.width);
        }
        if let Some(sides) = &self.sides {
            return if rows.len() == self.height { sides.differing(plane, place) } else { Some(0..self.width) };
        }
        self.differing_from(rows.start, plane.rows(place), level)
    }

    /// The first to the last column in which `rows` differ from its own, which are counted from `top`.
    fn differing_from<'a>(
        &self,
        top: usize,
        rows: impl Iterator<Item = &'a [u8]>,
        level: impl Fn(u8) -> u8,
    ) -> Option<Range<usize>> {
        let mut wrong = vec![0u8; self.width];
        for (own, other) in self.pixels.chunks_exact(self.width).skip(top).zip(rows) {
            for (((wrong, a), b), tolerance) in wrong.iter_mut().zip(own).zip(other).zip(&self.tolerances) {
                *wrong = wrong.saturating_add(u8::from(a.abs_diff(level(*b)) > *tolerance));
            }
        }
        // Noise is scattered, while a changed glyph differs in several pixels close together.
        let (window, most) = ((self.height / 2).clamp(1, self.width), 1 + self.height * self.height / 160);
        let differs = |&x: &usize| {
            let around = &wrong[x.saturating_sub(window / 2)..(x + window / 2 + 1).min(self.width)];
            wrong[x] > 0 && around.iter().map(|&count| usize::from(count)).sum::<usize>() > most
        };
        Some((0..self.width).find(differs)?..(0..self.width).rfind(differs)? + 1)
    }
}

/// The match tolerance of each column. It grows with the nearby ink, as noise does. A dim glyph beside a bright one
/// gets a lower tolerance, or a change to it would go unnoticed.
fn tolerances(intensities: &[u8], tints: &[u8], height: usize, contrast: Contrast) -> Vec<u8> {
    let (nearby, own, tints) = (widen(intensities, height / 2), widen(intensities, 1), widen(tints, 2));
    let (glyph, amount) = (widen(intensities, (height / 5).max(2)), contrast.amount());
    let tolerance = |x: usize| {
        let usual = (nearby[x] / 2).max(amount / 4).max(14);
        let is_coloured = tints[x] >= NEARLY_VIVID && own[x] >= (amount / 6).max(28);
        // Thin strokes are grey too, but strong ones stand close by.
        let is_grey = own[x] >= (amount / 3).max(28) && glyph[x] <= nearby[x] / 2 + nearby[x] / 12;
        if is_coloured || is_grey { usual.min(own[x] / 2 + 4) } else { usual }
    };
    (0..intensities.len()).map(tolerance).collect()
}

fn tints(frame: &Frame, rect: Rect) -> Vec<u8> {
    let half = rect.halved();
    let mut tints = vec![0; half.width() as usize];
    for plane in &frame.planes()[1..] {
        // The top row of a box is nearly all background.
        let mut top = plane.rows(half).next().unwrap_or_default().to_vec();
        top.sort_unstable();
        for row in plane.rows(half) {
            tints.iter_mut().zip(row).for_each(|(tint, pixel)| *tint = pixel.abs_diff(top[top.len() / 2]).max(*tint));
        }
    }
    (rect.left..rect.right).map(|x| tints[(x / 2 - half.left) as usize]).collect()
}

/// Each value raised to the largest within `reach` of it.
pub fn widen(values: &[u8], reach: usize) -> Vec<u8> {
    let around = |at: usize| &values[at.saturating_sub(reach)..(at + reach + 1).min(values.len())];
    (0..values.len()).map(|at| around(at).iter().fold(0, |a, &b| a.max(b))).collect()
}

/// The pixels just below `line`, which may hold its underscores. A block that continues downwards, such as the caret of
/// the next line, is erased.
fn rows_below(plane: Plane, line: Rect, contrast: Contrast) -> Vec<u8> {
    let rows = line.bottom..(line.bottom + line.height() / 5).min(plane.height as i32);
    let is_ink = |x: i32, y: i32| y < plane.height as i32 && contrast.intensity(plane.at(x, y)) > contrast.amount() / 2;
    let goes_on = |x: i32| (rows.end..rows.end + line.height() / 3).all(|y| is_ink(x, y));
    let mut below = Vec::from_iter(rows.clone().flat_map(|y| (line.left..line.right).map(move |x| plane.at(x, y))));
    // Letters in a block cut most of its columns short.
    let inked = Vec::from_iter((line.left..line.right).filter(|&x| is_ink(x, rows.end)));
    let is_block = |run: &&[i32]| 3 * run.iter().filter(|&&x| goes_on(x)).count() as i32 >= line.height();
    for &x in inked.chunk_by(|a, b| a + 1 == *b).filter(is_block).flatten() {
        for y in rows.clone().rev().take_while(|&y| is_ink(x, y)) {
            below[((y - rows.start) * line.width() + x - line.left) as usize] = contrast.background;
        }
    }
    below
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::lines_near;
    use crate::drawing::frame;
    use screenmind_vision::frame::Layout;

    #[test]
    fn lines_that_differ_in_one_dim_digit_are_told_apart() {
        // How much of the ink is left, in hundredths, and its chroma.
        for (strength, chroma) in [(45, 128), (24, 200)] {
            let shown = |text: &str| {
                let mut frame = frame(&[(text, 10, 20)]);
                let (digit, Layout { width, height }) = (Rect::new(68, 20, 10, 22), frame.layout);
                for (x, y) in digit.points().map(|it| (it.x as usize, it.y as usize)) {
                    let ink = 235 - usize::from(frame.data[y * width + x]);
                    frame.data[y * width + x] = (235 - ink * strength / 100) as u8;
                    if ink > 60 {
                        frame.data[width * height + y / 2 * (width / 2) + x / 2] = chroma;
                    }
                }
                frame
            };
            let (five, two) = (shown("Right(5), Left(6)"), shown("Right(2), Left(6)"));
            let (rect, contrast) = lines_near(&five, &[five.layout.bounds()])[0];
            let line = LineImage::cut(&five, rect, contrast);
            assert!(rect.right > 160 && line.is_at(&five, rect) && !line.is_at(&two, rect), "{strength}");
        }
    }

    #[test]
    fn a_line_with_one_more_thin_character_is_another_and_one_in_a_wider_box_is_not() {
        let (stems, own) =
            (Vec::from_iter((0..5).map(|at| (Rect::new(21 + 6 * at, 22, 2, 12), 16))), Rect::new(20, 20, 28, 16));
        let line = LineImage::cut(&Frame::drawn(0.0, &stems), own, Contrast::plain(128, 16));
        let (longer, earlier) = (Rect { right: own.right + 3, ..own }, Rect { left: own.left - 3, ..own });
        let cases = [
            (Rect::new(49, 22, 1, 12), longer),
            (Rect::new(48, 32, 2, 2), longer),
            (Rect::new(18, 22, 1, 12), earlier),
            (Rect::default(), longer),
        ];
        let found =
            cases.map(|(more, rect)| line.locate(&Frame::drawn(0.0, &[&stems[..], &[(more, 16)]].concat()), rect));
        assert_eq!(found, [None, None, None, Some(own)]);
    }

    #[test]
    fn an_underscore_below_a_line_is_kept_and_a_caret_is_not() {
        let (line, underscore, caret) = (Rect::new(0, 10, 40, 15), Rect::new(0, 26, 9, 1), Rect::new(20, 25, 9, 18));
        let frame = Frame::drawn(0.0, &[(underscore, 250), (caret, 250)]);
        let background = frame.luma().at(100, 100);
        let contrast = Contrast::plain(background, 250);
        let below = rows_below(frame.luma(), line, contrast);
        assert_eq!(Vec::from_iter((0..below.len()).filter(|&at| below[at] != background)), Vec::from_iter(40..49));
    }
}
