//! A line's pixels with a margin of the real picture around them, as the secondary recognizer is given them. It was
//! trained on photographs, and reads untouched pixels better than an ink map. The margin has the tips of letters that
//! the line's box left out.

use std::ops::Range;

use anyhow::{Context, Result};
use image::GrayImage;
use screenmind_core::geometry::Rect;
use screenmind_vision::frame::Plane;

pub struct Padded {
    pixels: Vec<u8>,
    /// What `pixels` cover, counted from the top left corner of the line.
    area: Rect,
}

impl Padded {
    pub fn cut(plane: Plane, line: Rect) -> Self {
        let area = line.grow(line.height() / 6, margin(line.height())).intersect(plane.bounds());
        Self { pixels: plane.rows(area).collect::<Vec<_>>().concat(), area: area.shift(-line.left, -line.top) }
    }

    pub fn bytes(&self) -> usize {
        self.pixels.len()
    }

    /// Its columns, counted from the line's first.
    pub fn columns(&self) -> Range<i32> {
        self.area.left..self.area.right
    }

    /// `columns` side by side, over the line's `rows` and their margin, scaled to `height`. `width` is given the width
    /// that would keep the proportions, and returns the one to use.
    pub fn picture(
        &self,
        columns: &[i32],
        rows: Range<i32>,
        height: u32,
        width: impl Fn(f32) -> f32,
    ) -> Result<GrayImage> {
        let margin = margin(rows.len() as i32);
        let rows = (rows.start - margin).max(self.area.top)..(rows.end + margin).min(self.area.bottom);
        let pixels =
            Vec::from_iter(rows.clone().flat_map(|y| columns.iter().map(move |&x| self.pixels[self.index(x, y)])));
        let width = (width(columns.len() as f32 * height as f32 / rows.len() as f32) as u32).max(1);
        let scaled = Plane { pixels: &pixels, width: columns.len(), height: rows.len() }.scaled(width, height)?;
        GrayImage::from_raw(width, height, scaled).context("a scaled line has the wrong size")
    }

    fn index(&self, x: i32, y: i32) -> usize {
        ((y - self.area.top) * self.area.width() + x - self.area.left) as usize
    }
}

/// The rows that are added above and below a line of `height` pixels.
fn margin(height: i32) -> i32 {
    (height + 4) / 8
}

#[cfg(test)]
mod tests {
    use super::*;
    use screenmind_vision::frame::Frame;

    #[test]
    fn the_margin_is_real_and_stops_at_the_edge_of_the_frame() {
        let (line, tip) = (Rect::new(0, 20, 40, 12), Rect::new(41, 18, 1, 1));
        let frame = Frame::drawn(0.0, &[(tip, 0), (line, 7)]);
        let padded = Padded::cut(frame.luma(), line);
        assert_eq!(padded.columns(), 0..42);
        let picture = padded.picture(&[0, 41], 0..12, 16, |natural| natural).unwrap();
        assert_eq!([(1, 0), (0, 0), (0, 2)].map(|(x, y)| picture[(x, y)].0[0]), [0, 128, 7]);
    }
}
