//! What a media file holds.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, ensure};
use chrono::DateTime;
use crossbeam_channel::unbounded;

use crate::base::task::Task;
use crate::base::time::to_millisecond;
use crate::media::child::{Child, Failure};
use crate::media::ffmpeg_log::Complaints;
use crate::media::header::{Header, Stream};
use crate::media::packets;
use crate::media::packets::Packet;
use crate::media::refusal::{PLAYLIST, explain, refuse_other_kinds};
use crate::media::video::Video;
use crate::session::source::{Chapter, Source};
use crate::vision::frame::Layout;

/// 8K, and a little more.
pub(super) const MOST_PIXELS: usize = 8192 * 4608;
/// The longest range that is watched: 24 hours.
pub const MOST_SECONDS: f64 = 86_400.0;
/// Formats that ffmpeg opens but that are lists of other files, or text.
const NOT_RECORDINGS: [&str; 8] = ["hls", "dash", "concat", "imf", "tty", "bin", "idf", "adf"];
/// The packets of a file up to this size are all listed, which gives its length to the millisecond.
const SMALL_BYTES: u64 = 16 << 20;
/// In seconds: by how much the log rounds a length, and from when a start is more than a codec's delay.
const ROUNDING: f64 = 0.006;
const LATE_START: f64 = 0.1;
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

/// The packets of one stream.
#[derive(Clone, Copy)]
struct Extent {
    start: f64,
    end: f64,
    count: usize,
}

pub fn probe(path: &Path, task: &Task) -> Result<Media> {
    refuse_other_kinds(path)?;
    let (header, extents) = survey(path, task)?;
    ensure!(!NOT_RECORDINGS.contains(&header.container.as_str()), "{} {PLAYLIST}", path.display());
    let origin = header.start;
    let scanned = extents.iter().flatten().map(|extent| extent.end - origin).reduce(f64::max);
    // A file that was cut off still states its whole length, and watching it tells where it stops.
    let duration = match (stated_duration(&header), scanned) {
        (Some(stated), Some(scanned)) if (stated - scanned).abs() < ROUNDING => scanned,
        (stated, scanned) => stated.or(scanned).unwrap_or(0.0).max(0.0),
    };
    let pictures = Vec::from_iter(header.streams.iter().filter(|stream| stream.is_video()).enumerate());
    // The largest is the most legible, and the first of equals is the main one.
    let main = pictures.into_iter().rev().max_by_key(|(_, stream)| stream.width * stream.height);
    let video = main.map(|(place, stream)| {
        let extent = extents.get(place).copied().flatten();
        let counted = extent.filter(|it| it.end > it.start).map(|it| it.count as f64 / (it.end - it.start));
        let fps = if header.duration.is_none() || header.is_duration_guessed { counted } else { stream.fps };
        Video::of(stream, path).map(|video| Video { start: extent.map_or(origin, |it| it.start), fps, ..video })
    });
    let tracks = |wanted: fn(&&Stream) -> bool| {
        let track = |Stream { index, codec, language, title, .. }: &Stream| Track {
            stream: *index,
            codec: codec.clone(),
            language: language.clone(),
            title: title.clone(),
        };
        header.streams.iter().filter(wanted).map(track).collect()
    };
    let chapter = |(start, title): &(f64, String)| Chapter {
        start: to_millisecond(start - origin.max(0.0)).max(0.0),
        title: title.clone(),
    };
    Ok(Media {
        path: path.to_owned(),
        container: header.container.clone(),
        origin,
        duration: to_millisecond(duration),
        video: video.transpose()?,
        audio: tracks(|stream| stream.is_audio()),
        // A forced track has only the foreign lines.
        captions: tracks(|stream| TEXT_CAPTIONS.contains(&stream.codec.as_str()) && !stream.is_forced),
        chapters: header.chapters.iter().map(chapter).collect(),
        frames_before: 0,
        is_growing: None,
        // A muxer with no clock writes the start of an epoch.
        recorded: DateTime::parse_from_rfc3339(&header.created)
            .ok()
            .map(|time| time.timestamp())
            .filter(|&time| time > 86_400),
    })
}

/// None where it cannot be trusted. Containers differ in whether they count it from zero or from their start.
fn stated_duration(header: &Header) -> Option<f64> {
    header.duration.filter(|&duration| duration > 0.0 && !header.is_duration_guessed && header.start < LATE_START)
}

/// The header, and the extents of the video streams and then the audio ones, unless the file is large and needs none.
fn survey(path: &Path, task: &Task) -> Result<(Header, Vec<Option<Extent>>)> {
    let ((sender, log), mut complaints) = (unbounded(), Complaints::default());
    let mut child =
        Child::spawn(&mut packets::command(path, &["V?", "a?"], "repeat+level+info")?, task, move |line| {
            let _ = sender.send(line.to_owned());
            complaints.read(line)
        })?;
    let (mut header, mut extents, mut log) = (Header::default(), Vec::new(), Some(log));
    let mut read_header = |header: &mut Header| {
        let _ = log.take().into_iter().flatten().find(|line| {
            header.read(line);
            header.is_whole()
        });
    };
    let is_small = path.metadata().is_ok_and(|about| about.len() <= SMALL_BYTES);
    let flow = packets::read(&mut child, |Packet { place, time, duration, .. }| {
        read_header(&mut header);
        if !is_small && stated_duration(&header).is_some() {
            return ControlFlow::Break(());
        }
        extents.resize(extents.len().max(place + 1), None);
        let extent = extents[place].get_or_insert(Extent { start: time, end: time, count: 0 });
        *extent =
            Extent { start: extent.start.min(time), end: extent.end.max(time + duration), count: extent.count + 1 };
        ControlFlow::Continue(())
    })?;
    let ended = if flow.is_break() { Ok(child.stop()) } else { child.finish() };
    let complaints = match &ended {
        Ok(complaints) => complaints,
        Err(error) => error.downcast_ref::<Failure>().map_or(&[][..], |failure| &failure.complaints),
    };
    let is_too_large = complaints.iter().any(|complaint| complaint.starts_with("Picture size"));
    ensure!(!is_too_large, "{} is beyond the limit of 8K. Scale it down first.", path.display());
    if ended.as_ref().err().is_none_or(|error| error.is::<Failure>()) {
        read_header(&mut header);
    }
    match ended {
        // Copying fails where there is nothing to copy, or a stream is damaged, and the header then says more.
        Err(error) if header.container.is_empty() || !error.is::<Failure>() => Err(explain(path, error)),
        _ => Ok((header, extents)),
    }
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
