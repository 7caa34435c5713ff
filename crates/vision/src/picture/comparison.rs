//! Finds the regions in which two still screens look different.
//!
//! The screens are compared as thumbnails, by image-compare's colour distance. Further samples of each screen mask what
//! blinks, and the caller can leave out boxes, such as those of lines whose text differs.

use anyhow::Result;
use image::RgbImage;
use image_compare::{Algorithm, rgb_similarity_structure};
use screenmind_core::geometry::{Point, Rect};

use crate::frame::Frame;
use crate::picture;

/// The approximate width in pixels at which pictures are compared, so that compression noise has averaged out.
const WIDTH: usize = 320;
/// The least difference in one channel, out of 255, that counts between the two screens.
const DIFFERENT: u8 = 44;
/// The least difference in one channel, among the samples of one screen, that counts as flicker.
const FLICKERING: u8 = 20;
/// How far apart the parts of one region may be, in thumbnail pixels.
const GAP: i32 = 4;
const FEWEST_PIXELS: usize = 3;
const MOST_REGIONS: usize = 64;
const MOST_SAMPLES: usize = 200;

pub struct Region {
    /// In the frame's pixels.
    pub bounds: Rect,
    /// Each screen's colour at the pixel where they differ most.
    pub colours: [[u8; 3]; 2],
    /// Some of the thumbnails' pixels that differ, with each screen's colour.
    samples: Vec<(Point, [[u8; 3]; 2])>,
}

impl Region {
    /// Whether `thumbnail` looks here as the screen `side` does. A pointer may hide a little of it.
    pub fn is_as_in(&self, side: usize, thumbnail: &RgbImage) -> bool {
        let is_same = |(at, colours): &&(Point, [[u8; 3]; 2])| {
            let own = thumbnail.get_pixel(at.x as u32, at.y as u32).0;
            let [near, far] =
                [side, 1 - side].map(|it| (0..3).map(|c| own[c].abs_diff(colours[it][c])).fold(0, u8::max));
            near < far.min(DIFFERENT)
        };
        5 * self.samples.iter().filter(is_same).count() >= 4 * self.samples.len()
    }
}

pub fn thumbnail(frame: &Frame) -> Result<RgbImage> {
    picture::rgb(frame, (frame.layout.width / (frame.layout.width / WIDTH).max(2)).max(1) as u32)
}

/// The regions that differ between two screens. Each side has thumbnails from a few moments of its screen, of which the
/// first is compared. What changes among them, such as a caret or a spinner, is ignored, as are the `ignored` boxes of
/// a frame of `size`.
pub fn regions(sides: [&[RgbImage]; 2], size: Rect, ignored: &[Rect]) -> Result<Vec<Region>> {
    let distances = |a: &RgbImage, b: &RgbImage| {
        let map = rgb_similarity_structure(&Algorithm::RootMeanSquared, a, b)?.image.to_color_map().into_rgb8();
        anyhow::Ok(Vec::from_iter(map.pixels().map(|alike| 255 - alike.0.into_iter().min().unwrap_or(255))))
    };
    let ([a, b], small) = (sides.map(|side| &side[0]), picture::bounds(&sides[0][0]));
    let (mut apart, index) = (distances(a, b)?, |at: Point| (at.y * small.width() + at.x) as usize);
    let mut clear = |rect: Rect| rect.grow(1, 1).intersect(small).points().for_each(|at| apart[index(at)] = 0);
    ignored.iter().for_each(|rect| clear(rect.rescale(size, small)));
    for side in sides {
        for other in &side[1..] {
            let flicker = distances(&side[0], other)?;
            small.points().filter(|&at| flicker[index(at)] >= FLICKERING).for_each(|at| clear(at.pixel()));
        }
    }
    let mut groups: Vec<(Rect, usize, Point)> = Vec::new();
    for at in small.points().filter(|&at| apart[index(at)] >= DIFFERENT) {
        let near = groups.extract_if(.., |(rect, ..)| rect.grow(GAP, GAP).contains(at));
        let group = near.fold((at.pixel(), 1, at), |all, it| {
            (all.0.union(it.0), all.1 + it.1, if apart[index(it.2)] > apart[index(all.2)] { it.2 } else { all.2 })
        });
        groups.extend((groups.len() < MOST_REGIONS).then_some(group));
    }
    let colours = |at: Point| [a, b].map(|image| image.get_pixel(at.x as u32, at.y as u32).0);
    let region = |(rect, count, peak): (Rect, usize, Point)| {
        let samples = rect.points().filter(|&at| apart[index(at)] >= DIFFERENT).step_by(count.div_ceil(MOST_SAMPLES));
        Region {
            bounds: rect.rescale(small, size),
            colours: colours(peak),
            samples: samples.map(|at| (at, colours(at))).collect(),
        }
    };
    Ok(groups.into_iter().filter(|(rect, count, _)| *count >= FEWEST_PIXELS && rect.width() > 1).map(region).collect())
}

#[cfg(test)]
mod tests {
    use screenmind_core::colour::describe;

    use super::*;

    #[test]
    fn a_dot_of_another_colour_differs_and_what_blinks_does_not() {
        let screen = |dot: [u8; 3], caret: u8| {
            let mut image = RgbImage::from_pixel(80, 40, [250; 3].into());
            picture::paint(&mut image, Rect::new(10, 10, 3, 3), |_| dot);
            picture::paint(&mut image, Rect::new(50, 10, 2, 5), |_| [caret; 3]);
            image
        };
        let (red, green) = ([210, 40, 40], [40, 160, 60]);
        let sides = [&[screen(red, 0), screen(red, 250)][..], &[screen(green, 250)]];
        let [region @ Region { bounds, colours, .. }] = &regions(sides, Rect::new(0, 0, 320, 160), &[]).unwrap()[..]
        else {
            panic!("not one region")
        };
        assert_eq!(
            (*bounds, colours.map(describe)),
            (Rect::new(40, 40, 12, 12), ["red (#d22828)", "green (#28a03c)"].map(String::from))
        );
        assert_eq!([green, red, [40, 40, 210]].map(|dot| region.is_as_in(1, &screen(dot, 0))), [true, false, false]);
    }
}
