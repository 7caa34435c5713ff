//! Blacks out, in the pictures that are handed out, the lines whose secrets are masked in the text.

use std::path::{Path, PathBuf};

use anyhow::Result;
use image::RgbImage;

use crate::ops::library::picture_files::{open_picture, save};
use crate::session::Session;
use crate::store::home::Home;
use crate::store::sessions::Stored;
use crate::story::secrets::boxes_at;
use crate::vision::frame::Frame;
use crate::vision::picture;

/// None if it shows no secret.
pub fn frame(session: &Session, frame: &Frame) -> Option<Frame> {
    Some(boxes_at(session, frame.time)).filter(|boxes| !boxes.is_empty()).map(|boxes| frame.blacked_out(&boxes))
}

/// `image` shows the whole picture at `time`, at any scale.
pub fn image(session: &Session, time: f64, mut image: RgbImage) -> RgbImage {
    let size = picture::bounds(&image);
    for secret in boxes_at(session, time) {
        picture::paint(&mut image, secret.rescale(session.picture_at(time), size), |_| [0; 3]);
    }
    image
}

/// A screenshot's own file, or a copy among its views if it shows a secret.
pub fn screenshot(home: &Home, stored: &Stored) -> Result<PathBuf> {
    let source = Path::new(&stored.session.about.source.path);
    if boxes_at(&stored.session, 0.0).is_empty() {
        return Ok(source.to_owned());
    }
    save(home, stored, "frame-1.png", &image(&stored.session, 0.0, open_picture(source)?), None)
}
