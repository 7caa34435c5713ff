//! Pictures of the analysis, for looking into a misreading.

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

/// Saves what the recognizer was given.
pub fn save_line(folder: &Path, number: usize, line: &GrayImage) -> Result<()> {
    Ok(line.save(folder.join(line_file(number)))?)
}

/// `lines` are times and readings, in the order of their numbers.
pub fn save_readings(folder: &Path, lines: &[(f64, Reading)]) -> Result<()> {
    let row = |(number, (time, reading)): (usize, &(f64, Reading))| {
        format!("{}\t{time:.3}\t{:.0}\t{}\n", line_file(number), reading.confidence, reading.text)
    };
    Ok(std::fs::write(folder.join("lines.tsv"), String::from_iter(lines.iter().enumerate().map(row)))?)
}

fn line_file(number: usize) -> String {
    format!("line-{number:05}.png")
}
