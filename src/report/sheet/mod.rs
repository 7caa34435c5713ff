//! Draws a contact sheet.

pub mod layout;

use ab_glyph::{Font, FontRef, ScaleFont, point};
use anyhow::Result;
use image::{Rgb, RgbImage};

use crate::base::geometry::{Point, Rect};
use crate::base::time::exact_stamp;
use crate::report::sheet::layout::{GAP, LABEL, Layout};
use crate::vision::frame::Frame;
use crate::vision::picture;
use crate::vision::picture::{outline, paint};

const BACKGROUND: [u8; 3] = [32, 33, 36];
const INK: [u8; 3] = [255, 255, 255];
/// Few interfaces use magenta, so it is not taken for part of the picture.
const OUTLINE: [u8; 3] = [255, 0, 255];
const CLICK_RADIUS: i32 = 12;
const FONT_PIXELS: f32 = 19.0;

pub struct Canvas {
    pub image: RgbImage,
    layout: Layout,
    /// The part of each frame that is shown.
    crop: Rect,
    drawn: u32,
}

impl Canvas {
    pub fn new(layout: Layout, crop: Rect) -> Self {
        let (width, height) = layout.size();
        Self { image: RgbImage::from_pixel(width, height, Rgb(BACKGROUND)), layout, crop, drawn: 0 }
    }

    /// Draws the next cell. `changes` and `click` are in the frame's pixels.
    pub fn add(&mut self, frame: &Frame, changes: &[Rect], click: Option<Point>) -> Result<()> {
        let Layout { columns, width, height, .. } = self.layout;
        let left = GAP + self.drawn % columns * (width + GAP);
        let top = GAP + self.drawn / columns * (LABEL + height + GAP);
        let mut cell = picture::part(frame, self.crop, (width, height))?;
        let size = Rect::new(0, 0, width as i32, height as i32);
        for change in changes {
            let place = change.shift(-self.crop.left, -self.crop.top).rescale(self.crop, size);
            outline(&mut cell, place.grow(3, 3).intersect(size), 2, OUTLINE);
        }
        if let Some(click) = click {
            let place = click.pixel().shift(-self.crop.left, -self.crop.top).rescale(self.crop, size);
            picture::mark_click(&mut cell, place.centre(), CLICK_RADIUS);
        }
        image::imageops::replace(&mut self.image, &cell, left.into(), (top + LABEL).into());
        self.drawn += 1;
        let label = format!("#{}  {}", frame.index, exact_stamp(frame.time));
        write(&mut self.image, Rect::new(left as i32, top as i32, width as i32, LABEL as i32), &label)
    }
}

pub fn side_by_side(left: &RgbImage, right: &RgbImage) -> RgbImage {
    let mut both =
        RgbImage::from_pixel(left.width() + right.width(), left.height().max(right.height()), Rgb(BACKGROUND));
    image::imageops::replace(&mut both, left, 0, 0);
    image::imageops::replace(&mut both, right, left.width().into(), 0);
    both
}

/// Shrinks the text if `place` is too narrow for it.
fn write(image: &mut RgbImage, place: Rect, text: &str) -> Result<()> {
    let font = FontRef::try_from_slice(dejavu::sans_mono::bold())?;
    let full_advance = font.as_scaled(FONT_PIXELS).h_advance(font.glyph_id('0'));
    let shrink = (place.width() as f32 / (full_advance * text.len() as f32)).min(1.0);
    for (character, at) in text.chars().zip(0u8..) {
        let pen = point(place.left as f32 + f32::from(at) * full_advance * shrink, place.bottom as f32 - 5.0);
        let glyph = font.glyph_id(character).with_scale_and_position(FONT_PIXELS * shrink, pen);
        let Some(shape) = font.outline_glyph(glyph) else { continue };
        let corner = shape.px_bounds().min;
        shape.draw(|x, y, cover| {
            let pixel = Rect::new(corner.x as i32 + x as i32, corner.y as i32 + y as i32, 1, 1);
            let blend =
                |under: u8, ink: u8| (f32::from(under) + cover.min(1.0) * (f32::from(ink) - f32::from(under))) as u8;
            paint(image, pixel, |under| std::array::from_fn(|channel| blend(under[channel], INK[channel])));
        });
    }
    Ok(())
}
