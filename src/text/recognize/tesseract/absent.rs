//! Takes the engine's place in a build without the `tesseract` feature. None can be made.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use image::GrayImage;

use crate::text::recognize::tesseract::Word;

pub enum Engine {}

impl Engine {
    pub fn new(_: &[String]) -> Result<Self> {
        Self::open(None, "eng")
    }

    pub fn open(_: Option<&Path>, _: &str) -> Result<Self> {
        bail!("This screenmind was built without Tesseract. Install libtesseract, then run install.sh again.")
    }

    pub fn languages(&self) -> Vec<String> {
        match *self {}
    }

    pub(super) fn read(&mut self, _: &GrayImage) -> Vec<Word> {
        match *self {}
    }
}

pub fn data_folder() -> Option<PathBuf> {
    None
}

pub fn english_data() -> Option<Vec<u8>> {
    None
}

pub fn version() -> String {
    "off".to_owned()
}
