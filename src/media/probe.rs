//! What a media file holds, from ffprobe.

use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use chrono::DateTime;

use crate::base::task::Task;
use crate::base::time::to_millisecond;
use crate::media::child::{Child, Failure};
use crate::media::ffmpeg_log::Complaints;
use crate::media::ffprobe_json::{Format, Probed, ProbedChapter, Stream};
use crate::media::programs::FFPROBE;
use crate::media::refusal::{PLAYLIST, explain, refuse_other_kinds};
use crate::media::video::Video;
use crate::media::{input_args, packets};
use crate::session::source::{Chapter, Source};
use crate::vision::frame::Layout;

/// 8K, and a little more.
pub(super) const MOST_PIXELS: usize = 8192 * 4608;
/// The longest range that is watched: 24 hours.
pub const MOST_SECONDS: f64 = 86_400.0;
/// Formats that ffmpeg opens but that are lists of other files, or text.
const NOT_RECORDINGS: [&str; 8] = ["hls", "dash", "concat", "imf", "tty", "bin", "idf", "adf"];
const TEXT_CAPTIONS: [&str; 6] = ["mov_text", "subrip", "webvtt", "ass", "ssa", "text"];

pub struct Media {
    pub path: PathBuf,
    /// As ffmpeg names it.
    pub container: String,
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
        Self {
            path: path.to_owned(),
            container: "matroska".to_owned(),
            origin: 0.0,
            duration,
            video: Some(Video::own_recording(layout)),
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
    pub title: String,
}

pub fn probe(path: &Path, task: &Task) -> Result<Media> {
    refuse_other_kinds(path)?;
    let mut command = FFPROBE.command()?;
    command
        .args(["-v", "level+warning", "-show_format", "-show_streams", "-show_chapters", "-of", "json"])
        .args(input_args(path));
    // A raw stream has no index, and its length is guessed from its first frames.
    let is_guess = Arc::new(AtomicBool::new(false));
    let (mut complaints, noted) = (Complaints::default(), is_guess.clone());
    let mut child = Child::spawn(&mut command, task, move |line| {
        noted.fetch_or(line.contains("Estimating duration from bitrate"), Ordering::Relaxed);
        complaints.read(line)
    })?;
    let mut printed = Vec::new();
    child.read_to_end(&mut printed)?;
    let ended = child.finish();
    let complaints = match &ended {
        Ok(complaints) => complaints,
        Err(error) => error.downcast_ref::<Failure>().map_or(&[][..], |failure| &failure.complaints),
    };
    let is_too_large = complaints.iter().any(|complaint| complaint.starts_with("Picture size"));
    ensure!(!is_too_large, "{} is beyond the limit of 8K. Scale it down first.", path.display());
    ended.map_err(|error| explain(path, error))?;
    let Probed { streams, chapters, format } =
        serde_json::from_str(&String::from_utf8_lossy(&printed)).context("ffprobe did not answer in JSON")?;
    ensure!(!NOT_RECORDINGS.contains(&format.format_name.as_str()), "{} {PLAYLIST}", path.display());
    let pictures = streams.iter().filter(|stream| stream.codec_type == "video" && stream.disposition.attached_pic == 0);
    // The largest is the most legible, and the first of equals is the main one.
    let mut video = pictures
        .rev()
        .max_by_key(|stream| stream.width * stream.height)
        .map(|stream| Video::of(stream, path))
        .transpose()?;
    let origin = format.start_time.parse().unwrap_or(0.0);
    let duration = match stated_end(&streams, &format, origin).filter(|_| !is_guess.load(Ordering::Relaxed)) {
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
            title: stream.tags.title.clone(),
        };
        streams.iter().filter(wanted).map(track).collect()
    };
    let chapter = |chapter: ProbedChapter| Chapter {
        start: to_millisecond(chapter.start_time.parse().unwrap_or(0.0) - origin.max(0.0)).max(0.0),
        title: chapter.tags.title,
    };
    Ok(Media {
        path: path.to_owned(),
        container: format.format_name.clone(),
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

impl From<&Media> for Source {
    fn from(media: &Media) -> Self {
        let video = media.video.as_ref();
        let codec = video.map(|video| &video.codec).or(media.audio.first().map(|track| &track.codec));
        Self {
            path: media.path.to_string_lossy().into_owned(),
            duration: media.duration,
            width: video.map_or(0, |video| video.layout.width),
            height: video.map_or(0, |video| video.layout.height),
            fps: video.and_then(|video| video.fps),
            codec: codec.cloned().unwrap_or_default(),
            recorded: media.recorded,
            ..Self::default()
        }
    }
}
