//! The fields of ffprobe's answer that are used. It writes most numbers as strings, and leaves out what it does not know.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Probed {
    #[serde(default)]
    pub streams: Vec<Stream>,
    #[serde(default)]
    pub chapters: Vec<ProbedChapter>,
    pub format: Format,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ProbedChapter {
    pub start_time: String,
    pub tags: Tags,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tags {
    pub title: String,
    pub language: String,
    pub creation_time: String,
    #[serde(alias = "ALPHA_MODE")]
    pub alpha_mode: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Format {
    pub tags: Tags,
    pub format_name: String,
    pub start_time: String,
    pub duration: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Stream {
    pub index: usize,
    pub codec_type: String,
    pub codec_name: String,
    pub width: usize,
    pub height: usize,
    pub sample_aspect_ratio: String,
    pub pix_fmt: String,
    pub color_range: String,
    pub color_space: String,
    pub color_transfer: String,
    pub avg_frame_rate: String,
    pub start_time: String,
    pub duration: String,
    pub tags: Tags,
    pub disposition: Disposition,
    pub side_data_list: Vec<SideData>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Disposition {
    pub attached_pic: u8,
    pub forced: u8,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SideData {
    pub rotation: Option<f64>,
    pub crop_left: usize,
    pub crop_right: usize,
    pub crop_top: usize,
    pub crop_bottom: usize,
}
