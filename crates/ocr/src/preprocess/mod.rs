//! Preprocessing: turns a line's pixels into an ink map, with each highlight separated from its own background. A
//! recognizer is given that map black on white, at a fixed height, with a margin.

mod caret;
mod highlight;
mod icons;
mod normalize;

use std::ops::Range;

use anyhow::{Context, Result};
use image::GrayImage;
use screenmind_core::geometry::Rect;
use screenmind_vision::frame::Plane;

use crate::monospace::pitch;
use crate::preprocess::caret::{erase_bar_caret, invert_caret};
use crate::preprocess::normalize::{descent, ink_intensities};
use crate::track::line_image::LineImage;

/// A line as intensities of ink, from 0 for the background to 255.
pub struct InkMap {
    /// The line's rows, followed by any rows that were kept from below its box.
    intensities: Vec<u8>,
    pub width: usize,
    height: usize,
    /// The rows below the baseline.
    descent: usize,
    /// For each column, the one of the line's picture that it came from. Icons may have been cut out.
    pub columns: Vec<i32>,
    /// The row of the line's picture at which it begins.
    top: i32,
}

impl InkMap {
    pub fn of(line: &LineImage) -> Self {
        let (Plane { width, height, .. }, mut intensities) = (line.plane(), ink_intensities(line));
        if line.contrast.is_mark {
            // A mark is not cleaned up, since a bar would be erased as a caret.
            return Self::whole(intensities, width, height, 0);
        }
        let (own, below) = intensities.split_at_mut(width * height);

        invert_caret(own, width);
        erase_bar_caret(own, width);
        let descent = descent(Plane { pixels: own, width, height });
        let is_rule =
            |row: &[u8]| row.split(|&intensity| intensity < 30).any(|run| run.len() >= (3 * height).min(width * 3 / 4));
        // What lies beyond a rule is no part of the line.
        let rule = below.chunks_exact(width).position(is_rule);
        rule.into_iter().for_each(|row| below[row.saturating_sub(1) * width..].fill(0));
        Self::whole(intensities, width, height, descent)
    }

    fn whole(intensities: Vec<u8>, width: usize, height: usize, descent: usize) -> Self {
        Self { intensities, width, height, descent, columns: (0..width as i32).collect(), top: 0 }
    }

    /// The rows of the line's picture that it came from.
    pub fn rows(&self) -> Range<i32> {
        self.top..self.top + self.height as i32
    }

    #[cfg(test)]
    pub fn drawn(drawn: &crate::drawing::Drawn) -> Self {
        let Plane { width, height, .. } = drawn.plane();
        Self::whole(drawn.pixels.clone(), width, height, height - drawn.baseline)
    }

    fn own(&self) -> &[u8] {
        &self.intensities[..self.width * self.height]
    }

    pub fn plane(&self) -> Plane<'_> {
        Plane { pixels: self.own(), width: self.width, height: self.height }
    }

    pub fn with_rows_below(&self) -> Plane<'_> {
        Plane { pixels: &self.intensities, width: self.width, height: self.intensities.len() / self.width }
    }

    /// The width of a cell in pixels, if the font is fixed-width.
    pub fn pitch(&self) -> Option<f32> {
        pitch::estimate(self.plane()).map(|(pitch, _)| pitch)
    }

    /// Converts `x` in a picture that `Self::image` made to a column of this map.
    pub fn column_of(&self, x: f32, image: &GrayImage) -> f32 {
        x * ((self.width + 2 * self.side()) as f32 / image.width() as f32) - self.side() as f32
    }

    /// The line as a recognizer's input: black on white, `height` pixels tall. The `margin` above and below is a share of the line's height.
    pub fn image(&self, height: u32, margin: f32) -> Result<GrayImage> {
        let (top, side) = ((self.full_height() as f32 * margin).round() as usize, self.side());
        let (padded_width, padded_height) = (self.width + 2 * side, self.full_height() + 2 * top);
        let mut padded = vec![255; padded_width * padded_height];
        for (row, intensities) in
            padded.chunks_exact_mut(padded_width).skip(top).zip(self.own().chunks_exact(self.width))
        {
            row[side..].iter_mut().zip(intensities).for_each(|(pixel, intensity)| *pixel = 255 - intensity);
        }
        let width = (padded_width as u32 * height / padded_height as u32).max(1);
        let scaled = Plane { pixels: &padded, width: padded_width, height: padded_height }.scaled(width, height)?;
        GrayImage::from_raw(width, height, scaled).context("a scaled line has the wrong size")
    }

    /// The height with room for descenders, present or not, so that every line gets the same scale and baseline.
    pub fn full_height(&self) -> usize {
        self.height + ((self.height - self.descent) / 4).saturating_sub(self.descent)
    }

    /// The left and right margin, in pixels. Tesseract invents punctuation in a wider margin.
    fn side(&self) -> usize {
        self.height / 8
    }

    /// Whether the ink is scattered specks, which are not worth reading. Writing in any script has a row that crosses
    /// about a third of its inked columns.
    pub fn is_scatter(&self) -> bool {
        let sum = |intensities: &[u8]| intensities.iter().map(|&it| usize::from(it)).sum::<usize>();
        if self.width < 3 * self.height {
            return false;
        }
        let columns = sum(&self.plane().column_maxima());
        self.own().chunks_exact(self.width).all(|row| 10 * sum(row) < 3 * columns)
    }

    /// Whether a gap of `width` pixels is wider than any space between words.
    pub fn is_wide_gap(&self, width: i32) -> bool {
        10 * width >= 6 * self.full_height() as i32
    }

    /// Whether nothing is written in the column at `x`.
    pub fn is_blank_at(&self, x: usize) -> bool {
        x < self.width && self.own()[x..].iter().step_by(self.width).all(|&intensity| intensity < 70)
    }

    /// The column, and the width in x-heights, of each dot or accent above the lower-case letters.
    pub fn floating_marks(&self) -> Vec<(usize, f32)> {
        let rows: Vec<&[u8]> = self.intensities.chunks_exact(self.width).take(self.height - self.descent).collect();
        let inked: Vec<usize> =
            rows.iter().map(|row| row.iter().filter(|&&intensity| intensity > 100).count()).collect();
        let densest = inked.iter().copied().max().unwrap_or(0);
        let waist = inked.iter().take_while(|&&count| 2 * count < densest).count();
        let is_tall: Vec<bool> = (0..self.width).map(|x| rows[..waist].iter().any(|row| row[x] > 100)).collect();
        let floats = |run: &&[usize]| {
            let has_ink = rows.iter().take(waist + 2).map(|row| run.iter().any(|&x| row[x] > 100));
            // Ink, a gap, and the letter beneath.
            is_tall[run[0]] && has_ink.skip_while(|&it| !it).skip_while(|&it| it).any(|it| it)
        };
        let columns: Vec<usize> = (0..self.width).collect();
        let runs = columns.chunk_by(|&a, &b| is_tall[a] && is_tall[b]);
        runs.filter(floats).map(|run| (run[0], run.len() as f32 / (rows.len() - waist) as f32)).collect()
    }

    /// The first row under the letters.
    pub fn baseline(&self) -> i32 {
        (self.height - self.descent) as i32
    }

    /// The bounding box of each word, split at gaps as wide as a space.
    pub fn words(&self) -> Vec<Rect> {
        self.split_at(self.full_height().div_ceil(5) as i32)
    }

    /// The bounding box of each stretch of ink between gaps of at least `gap` pixels.
    pub fn split_at(&self, gap: i32) -> Vec<Rect> {
        let mut words: Vec<Rect> = Vec::new();
        for x in 0..self.width {
            let mut rows = (0..self.height).filter(|y| self.intensities[y * self.width + x] > 90);
            let Some(top) = rows.next() else { continue };
            let column = Rect::new(x as i32, top as i32, 1, (rows.next_back().unwrap_or(top) + 1 - top) as i32);
            match words.last_mut().filter(|last| column.left - last.right < gap) {
                Some(last) => *last = last.union(column),
                None => words.push(column),
            }
        }
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drawing::Drawn;

    #[test]
    fn strewn_marks_are_scatter_and_sparse_writing_is_not() {
        let is_dot = |at: usize| at / 200 / 3 == at % 200 / 4 * 3 % 8;
        let intensities = Vec::from_iter((0..200 * 24).map(|at| 255 * u8::from(is_dot(at))));
        assert!(InkMap::whole(intensities, 200, 24, 0).is_scatter());
        for text in ["if __name__ == \"__main__\":", "1   2   7   4   5", "Привет, мир", "x = [y, '/', z];"] {
            assert!(!InkMap::drawn(&Drawn::new(dejavu::sans_mono::regular(), text, 36, 5)).is_scatter(), "{text}");
        }
    }
}
