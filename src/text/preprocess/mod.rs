//! Turns a line's pixels into what a recognizer reads best: black on white, of one size, with a margin.

mod highlight;
mod normalize;

use std::ops::Range;

use anyhow::{Context, Result};
use image::GrayImage;

use crate::text::monospace::{Cells, pitch};
use crate::text::preprocess::normalize::{descent, erase_underline, ink_intensities, invert_caret};
use crate::text::track::line_image::LineImage;
use crate::vision::frame::Plane;

/// How a line is shown to a recognizer.
#[derive(Clone, Copy)]
pub struct Framing {
    /// Above and below, as a share of the line's height.
    pub margin: f32,
    /// Sideways.
    pub stretch: f32,
}

/// A line as intensities of ink, from 0 for the background to 255.
pub struct InkMap {
    intensities: Vec<u8>,
    pub width: usize,
    height: usize,
    /// The rows below the baseline.
    descent: usize,
}

impl InkMap {
    pub fn of(line: &LineImage) -> Self {
        let (Plane { width, height, .. }, mut intensities) = (line.plane(), ink_intensities(line));
        erase_underline(&mut intensities, width);
        let descent = descent(Plane { pixels: &intensities, width, height });
        invert_caret(&mut intensities, width, height - descent);
        Self { intensities, width, height, descent }
    }

    /// The line three times over, if it is as narrow as one digit. Alone, a digit is seldom read with confidence.
    pub fn tripled(&self) -> Option<Self> {
        let triple = |row: &[u8]| [row, &[0], row, &[0], row].concat();
        (10 * self.width <= 9 * self.height).then(|| Self {
            intensities: self.intensities.chunks_exact(self.width).flat_map(triple).collect(),
            width: 3 * self.width + 2,
            ..*self
        })
    }

    pub fn cells(&self) -> Option<Cells> {
        pitch::find(
            Plane { pixels: &self.intensities, width: self.width, height: self.height },
            self.height - self.descent,
        )
    }

    /// Only `parts` of its columns, side by side.
    pub fn excerpt(&self, parts: &[Range<usize>]) -> Self {
        let rows = self.intensities.chunks_exact(self.width);
        let intensities: Vec<u8> =
            rows.flat_map(|row| parts.iter().flat_map(|part| &row[part.clone()])).copied().collect();
        Self { width: intensities.len() / self.height, intensities, ..*self }
    }

    /// The column that is at `x` in a picture which `image` made.
    pub fn column_of(&self, x: f32, image: &GrayImage) -> f32 {
        x * ((self.width + 2 * self.side()) as f32 / image.width() as f32) - self.side() as f32
    }

    /// Black on white, `height` pixels tall.
    pub fn image(&self, height: u32, Framing { margin, stretch }: Framing) -> Result<GrayImage> {
        let (top, side) = ((self.full_height() as f32 * margin).round() as usize, self.side());
        let (padded_width, padded_height) = (self.width + 2 * side, self.full_height() + 2 * top);
        let mut padded = vec![255; padded_width * padded_height];
        for (row, intensities) in
            padded.chunks_exact_mut(padded_width).skip(top).zip(self.intensities.chunks_exact(self.width))
        {
            row[side..].iter_mut().zip(intensities).for_each(|(pixel, intensity)| *pixel = 255 - intensity);
        }
        let width = ((padded_width as f32 * stretch) as u32 * height / padded_height as u32).max(1);
        let scaled = Plane { pixels: &padded, width: padded_width, height: padded_height }.scaled(width, height)?;
        GrayImage::from_raw(width, height, scaled).context("a scaled line has the wrong size")
    }

    /// With room for descenders whether it has any or not, every line has one scale and one baseline.
    pub fn full_height(&self) -> usize {
        self.height + ((self.height - self.descent) / 4).saturating_sub(self.descent)
    }

    /// Tesseract reads marks into a wider margin at the sides.
    fn side(&self) -> usize {
        self.height / 8
    }

    /// Whether nothing is written in the column at `x`.
    pub fn is_blank_at(&self, x: usize) -> bool {
        x < self.width && self.intensities[x..].iter().step_by(self.width).all(|&intensity| intensity < 70)
    }

    /// Where the line has underscores, as shares of its width, and whether each is two. An underline runs on beneath
    /// the letters.
    pub fn underscores(&self) -> Vec<(f32, bool)> {
        let (above, below) = self.intensities.split_at((self.height - self.descent) * self.width);
        let [above, below] = [above, below]
            .map(|pixels| Plane { pixels, width: self.width, height: pixels.len() / self.width }.column_maxima());
        let columns: Vec<usize> = (0..self.width).collect();
        let is_underscore = |run: &&[usize]| {
            let bare = run.iter().filter(|&&x| above[x] <= 70).count();
            3 * run.len() >= self.height && 3 * bare >= 2 * run.len()
        };
        let runs = columns.chunk_by(|&a, &b| below[a] > 70 && below[b] > 70);
        let is_double = |run: &[usize]| 20 * run.len() >= 17 * self.full_height();
        runs.filter(is_underscore).map(|run| (run[run.len() / 2] as f32 / self.width as f32, is_double(run))).collect()
    }

    /// The columns, and the widths in x-heights, of the dots and accents that float above its small letters.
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

    /// Whether any stroke runs from the top of the line to well below its baseline.
    pub fn has_descending_bar(&self) -> bool {
        let rows = self.height / 5..self.height - self.descent / 2;
        self.descent > 2 && (0..self.width).any(|x| rows.clone().all(|y| self.intensities[y * self.width + x] > 100))
    }
}
