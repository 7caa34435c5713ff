//! A back end aimed at a target. It gives frames of one size, whatever becomes of the window.

use std::time::Instant;

use anyhow::{Context, Result};
use image::RgbImage;

use crate::base::config::Config;
use crate::base::task::Task;
use crate::base::time::stamp;
use crate::screen::target::Target;
use crate::screen::{Grabber, Purpose};
use crate::session::capture::{Backend, CapturedArea};
use crate::vision::convert::Pixels;
use crate::vision::frame::Layout;
use crate::vision::picture;

/// A window that is dragged about would give one for every frame.
const MOST_WARNINGS: usize = 8;

pub struct Capturer {
    pub backend: Backend,
    pub area: CapturedArea,
    /// Even on both sides, as H.264 needs.
    pub layout: Layout,
    grabber: Box<dyn Grabber>,
    /// When the first frame was taken.
    began: Option<Instant>,
    canvas: Vec<u8>,
    warnings: Vec<String>,
}

impl Capturer {
    /// Waits out the delay first, during which the user may bring the window up.
    pub fn open(target: &Target, purpose: Purpose, config: &Config, task: &Task) -> Result<Self> {
        let backend = Backend::detect()?;
        task.sleep(target.delay()?)?;
        let subject = target.subject(|| backend.windows(config, task))?;
        let mut grabber = backend.open(&subject, purpose, config, task)?;
        let bounds = grabber.bounds();
        let rect = target.rect.map(|rect| rect.within(bounds)).transpose()?;
        let even = |side: i32| (side as usize).next_multiple_of(2);
        let size = rect.unwrap_or(bounds);
        Ok(Self {
            backend,
            area: subject.area(bounds, rect),
            layout: Layout { width: even(size.width()), height: even(size.height()) },
            warnings: grabber.notes(),
            grabber,
            began: None,
            canvas: Vec::new(),
        })
    }

    pub fn still(&mut self) -> Result<RgbImage> {
        let (pixels, _) =
            self.grabber.grab(self.area.rect)?.context("The window was hidden before it was captured.")?;
        Ok(pixels.to_rgb())
    }

    /// Fills `planes` and returns the frame's time, in seconds from the first. None while there is nothing to see.
    pub fn next_frame(&mut self, planes: &mut [u8]) -> Result<Option<f64>> {
        let mut time = None;
        if let Some((pixels, taken)) = self.grabber.grab(self.area.rect)? {
            time = Some(taken.duration_since(*self.began.get_or_insert(taken)).as_secs_f64());
            fit(pixels, self.layout, &mut self.canvas, planes)?;
        }
        for note in self.grabber.notes() {
            self.warnings.truncate(MOST_WARNINGS - 1);
            self.warnings.push(format!("At {} {note}", stamp(self.elapsed())));
        }
        Ok(time)
    }

    /// Seconds since the first frame.
    pub fn elapsed(&self) -> f64 {
        self.began.map_or(0.0, |began| began.elapsed().as_secs_f64())
    }

    pub fn is_paced(&self) -> bool {
        self.grabber.is_paced()
    }

    pub fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}

/// A larger picture is scaled down, so that none of it is lost, and a smaller one is padded.
fn fit(pixels: Pixels, layout: Layout, canvas: &mut Vec<u8>, planes: &mut [u8]) -> Result<()> {
    let Layout { width, height } = pixels.layout;
    if pixels.layout == layout {
        pixels.write_planes(planes)
    } else if width > layout.width || height > layout.height {
        let scale = (layout.width as f64 / width as f64).min(layout.height as f64 / height as f64);
        let side = |length: usize| ((length as f64 * scale) as u32).max(1);
        fit(Pixels::from(&picture::resized(pixels.to_rgb(), (side(width), side(height)))?), layout, canvas, planes)
    } else {
        pixels.padded(layout, canvas).write_planes(planes)
    }
}

/// One colour all over, which is what a denied or broken capture gives.
pub fn is_blank(image: &RgbImage) -> bool {
    image.pixels().all(|pixel| pixel == image.get_pixel(0, 0))
}
