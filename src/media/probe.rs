//! What a media file holds, from ffprobe.

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, anyhow, ensure};
use chrono::DateTime;
use serde::{Deserialize, Serialize};

use super::child::{Child, Failure, any_line};
use super::ffmpeg_log::ratio;
use super::ffprobe_json::{Format, Probed, ProbedChapter, Stream};
use super::programs::FFPROBE;
use super::{input_args, packets};
use crate::clock::to_millisecond;
use crate::task::Task;
use crate::vision::colour::{ColourSpace, Matrix, Transfer};
use crate::vision::frame::Layout;

/// 8K, and a little more.
pub(super) const MOST_PIXELS: usize = 8192 * 4608;
/// Formats that ffmpeg opens but that are lists of other files, or text.
const NOT_RECORDINGS: [&str; 8] = ["hls", "dash", "concat", "imf", "tty", "bin", "idf", "adf"];
/// What such lists begin with. ffprobe would open the files that they name before it said what they are.
const PLAYLIST_MARKS: [&str; 3] = ["#EXTM3U", "ffconcat version", "<MPD"];
const TEXT_CAPTIONS: [&str; 6] = ["mov_text", "subrip", "webvtt", "ass", "ssa", "text"];

pub struct Media {
    pub path: PathBuf,
    /// The file's own clock at its beginning.
    pub origin: f64,
    pub duration: f64,
    pub video: Option<Video>,
    pub audio: Vec<Track>,
    /// Those made of text.
    pub captions: Vec<Track>,
    pub chapters: Vec<Chapter>,
    /// The frames of the whole video that come before this file.
    pub frames_before: u64,
    /// Set for a recording in progress, and true until that ends.
    pub is_growing: Option<Arc<AtomicBool>>,
    /// When it was recorded, in Unix time, if it says.
    pub recorded: Option<i64>,
}

impl Media {
    /// One of our own recordings while it is written, which may go on for `duration`.
    pub fn growing(path: &Path, layout: Layout, duration: f64, is_growing: Arc<AtomicBool>) -> Self {
        let colour = ColourSpace { matrix: Matrix::Bt709, ..ColourSpace::default() };
        let (codec, native_format) = ("h264".to_owned(), Some("yuv420p".to_owned()));
        Self {
            path: path.to_owned(),
            origin: 0.0,
            duration,
            video: Some(Video { stream: 0, start: 0.0, layout, fps: None, codec, native_format, colour }),
            audio: Vec::new(),
            captions: Vec::new(),
            chapters: Vec::new(),
            frames_before: 0,
            is_growing: Some(is_growing),
            recorded: None,
        }
    }

    /// Takes the file for a part of a video that lasts `duration`, whose timestamps it has kept.
    pub fn set_in_whole(&mut self, duration: f64) {
        if let Some(Video { fps: Some(fps), start, .. }) = self.video {
            self.frames_before = (start * fps).round() as u64;
        }
        (self.origin, self.duration) = (0.0, duration);
    }
}

pub struct Track {
    pub stream: usize,
    pub codec: String,
    pub language: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chapter {
    pub start: f64,
    pub title: String,
}

pub struct Video {
    pub stream: usize,
    /// In the file's own clock.
    start: f64,
    /// As shown, after rotation.
    pub layout: Layout,
    pub fps: Option<f64>,
    pub codec: String,
    /// The pixel format in which to take frames, if they need no conversion.
    pub native_format: Option<String>,
    /// Of the frames that we are given.
    pub colour: ColourSpace,
}

pub fn probe(path: &Path, task: &Task) -> Result<Media> {
    let not_a_recording = || {
        format!("{} is a playlist or a text file, not a recording. Give the path of the video itself.", path.display())
    };
    ensure!(!is_playlist(path).with_context(|| format!("Could not read {}", path.display()))?, not_a_recording());
    let mut command = FFPROBE.command()?;
    command
        .args(["-v", "error", "-show_format", "-show_streams", "-show_chapters", "-of", "json"])
        .args(input_args(path));
    let mut child = Child::spawn(&mut command, task, any_line)?;
    let mut printed = Vec::new();
    child.read_to_end(&mut printed)?;
    let ended = child.finish();
    let complaints = match &ended {
        Ok(complaints) => complaints,
        Err(error) => error.downcast_ref::<Failure>().map_or(&[][..], |failure| &failure.complaints),
    };
    let is_too_large =
        complaints.iter().any(|complaint| complaint.starts_with('[') && complaint.contains("Picture size"));
    ensure!(!is_too_large, "{} is beyond the limit of 8K. Scale it down first.", path.display());
    ended.map_err(|error| explain(path, error))?;
    let Probed { streams, chapters, format } =
        serde_json::from_str(&String::from_utf8_lossy(&printed)).context("ffprobe did not answer in JSON")?;
    ensure!(!NOT_RECORDINGS.contains(&format.format_name.as_str()), not_a_recording());
    let pictures = streams.iter().filter(|stream| stream.codec_type == "video" && stream.disposition.attached_pic == 0);
    // The largest is the most legible, and the first of equals is the main one.
    let mut video = pictures
        .rev()
        .max_by_key(|stream| stream.width * stream.height)
        .map(|stream| stream.video(path))
        .transpose()?;
    let origin = format.start_time.parse().unwrap_or(0.0);
    let duration = match stated_end(&streams, &format, origin) {
        Some(end) => end - origin,
        None => {
            let (end, count) = scan_for_end(path, video.as_ref().map_or(0, |video| video.stream), task)?;
            video.iter_mut().for_each(|video| video.fps = (end > origin).then(|| count as f64 / (end - origin)));
            (end - origin).max(0.0)
        }
    };
    let tracks = |wanted: fn(&&Stream) -> bool| {
        let track = |stream: &Stream| Track {
            stream: stream.index,
            codec: stream.codec_name.clone(),
            language: stream.tags.language.clone(),
        };
        streams.iter().filter(wanted).map(track).collect()
    };
    let chapter = |chapter: ProbedChapter| Chapter {
        start: to_millisecond(chapter.start_time.parse().unwrap_or(0.0) - origin.max(0.0)).max(0.0),
        title: chapter.tags.title,
    };
    Ok(Media {
        path: path.to_owned(),
        origin,
        duration: to_millisecond(duration),
        video,
        audio: tracks(|stream| stream.codec_type == "audio"),
        // A forced track has only the foreign lines.
        captions: tracks(|stream| {
            TEXT_CAPTIONS.contains(&stream.codec_name.as_str()) && stream.disposition.forced == 0
        }),
        chapters: chapters.into_iter().map(chapter).collect(),
        frames_before: 0,
        is_growing: None,
        // A muxer with no clock writes the start of an epoch.
        recorded: DateTime::parse_from_rfc3339(&format.tags.creation_time)
            .ok()
            .map(|time| time.timestamp())
            .filter(|&time| time > 86_400),
    })
}

fn is_playlist(path: &Path) -> std::io::Result<bool> {
    let mut opening = Vec::new();
    File::open(path)?.take(1024).read_to_end(&mut opening)?;
    let has = |mark: &&str| memchr::memmem::find(&opening, mark.as_bytes()).is_some();
    Ok(!opening.contains(&0) && PLAYLIST_MARKS.iter().any(has))
}

fn explain(path: &Path, error: anyhow::Error) -> anyhow::Error {
    let Some(failure) = error.downcast_ref::<Failure>() else { return error };
    if failure.complaints.iter().any(|complaint| complaint.contains("moov atom not found")) {
        return anyhow!(
            "{} is incomplete (moov atom not found): it is still being written, or was cut off. Wait for the recording or copy to finish, or make it again.",
            path.display()
        );
    }
    let reason = failure
        .complaints
        .last()
        .and_then(|complaint| complaint.rsplit(": ").next())
        .map_or(failure.to_string(), str::to_owned);
    anyhow!(
        "{} is damaged or is not a recording (ffprobe: {reason}). Check that it plays, or export it again.",
        path.display()
    )
}

/// Streams know best: some containers count their duration from zero rather than from their start.
fn stated_end(streams: &[Stream], format: &Format, origin: f64) -> Option<f64> {
    let end =
        |stream: &Stream| Some(stream.start_time.parse().unwrap_or(origin) + stream.duration.parse::<f64>().ok()?);
    let timed = || streams.iter().filter(|stream| ["video", "audio"].contains(&stream.codec_type.as_str()));
    let from_streams =
        timed().all(|stream| end(stream).is_some()).then(|| timed().filter_map(end).reduce(f64::max)).flatten();
    let counts_from_zero = format.format_name.starts_with("matroska") && origin > 0.0;
    let from_format =
        format.duration.parse::<f64>().ok().map(|duration| if counts_from_zero { duration } else { origin + duration });
    from_streams.or(from_format).filter(|&end| end > origin)
}

fn scan_for_end(path: &Path, stream: usize, task: &Task) -> Result<(f64, usize)> {
    let (mut end, mut count) = (0f64, 0);
    packets::scan(path, stream, task, |packet| {
        (end, count) = (end.max(packet.time + packet.duration), count + 1);
        ControlFlow::Continue(())
    })?;
    Ok((end, count))
}

impl Stream {
    fn video(&self, path: &Path) -> Result<Video> {
        let (path, pixels) = (path.display(), self.width * self.height);
        ensure!(
            pixels > 0,
            "{path} is damaged: its video has no picture size. Check that it plays, or export it again."
        );
        ensure!(
            pixels <= MOST_PIXELS,
            "{path} is {}x{}, which is beyond the limit of 8K. Scale it down first.",
            self.width,
            self.height
        );
        let rotation = self.side_data_list.iter().find_map(|data| data.rotation).unwrap_or(0.0);
        let on_its_side = (rotation.round() as i64).rem_euclid(180) == 90;
        let (width, height) = if on_its_side { (self.height, self.width) } else { (self.width, self.height) };
        let native_format = ["yuv420p", "yuvj420p"].contains(&self.pix_fmt.as_str()).then(|| self.pix_fmt.clone());
        let colour = ColourSpace {
            // ffmpeg itself takes untagged video for BT.601, and converts RGB to it.
            matrix: match self.color_space.as_str() {
                "bt709" => Matrix::Bt709,
                "bt2020nc" | "bt2020c" => Matrix::Bt2020,
                _ => Matrix::Bt601,
            },
            transfer: match self.color_transfer.as_str() {
                "arib-std-b67" => Transfer::Hlg,
                "smpte2084" => Transfer::Pq,
                _ => Transfer::Standard,
            },
            full_range: native_format.is_some() && (self.color_range == "pc" || self.pix_fmt == "yuvj420p"),
        };
        let (layout, fps) = (Layout { width, height }, ratio(&self.avg_frame_rate));
        Ok(Video {
            stream: self.index,
            start: self.start_time.parse().unwrap_or(0.0),
            layout,
            fps,
            codec: self.codec_name.clone(),
            native_format,
            colour,
        })
    }
}
