//! Pictures of the analysis, for looking into a misreading.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use image::GrayImage;

use crate::base::geometry::Rect;
use crate::text::Reading;
use crate::vision::frame::Frame;
use crate::vision::picture;
use crate::vision::picture::paint;

/// Saves the frame with its changed tiles tinted red, and with the lines found outlined in magenta.
pub fn save_look(folder: &Path, frame: &Frame, changed: &mut dyn Iterator<Item = Rect>, boxes: &[Rect]) -> Result<()> {
    let mut outlined = picture::rgb(frame, u32::MAX)?;
    let mut tinted = outlined.clone();
    changed.for_each(|tile| paint(&mut tinted, tile, |[red, green, blue]| [red / 2 + 127, green / 2, blue / 2]));
    boxes.iter().for_each(|line| picture::outline(&mut outlined, line.grow(1, 1), 1, [255, 0, 255]));
    for (name, image) in [("changes", tinted), ("boxes", outlined)] {
        let path = folder.join(format!("{name}-{:09.3}.png", frame.time));
        image.save(&path).with_context(|| format!("Could not write {}", path.display()))?;
    }
    Ok(())
}

/// Saves what the recognizer was given, and adds what it made of it to `lines.tsv`.
pub fn save_line(folder: &Path, number: usize, time: f64, line: &GrayImage, reading: &Reading) -> Result<()> {
    let name = format!("line-{number:05}.png");
    line.save(folder.join(&name))?;
    let row = format!("{name}\t{time:.3}\t{:.0}\t{}\n", reading.confidence, reading.text);
    Ok(std::fs::File::options().append(true).create(true).open(folder.join("lines.tsv"))?.write_all(row.as_bytes())?)
}
