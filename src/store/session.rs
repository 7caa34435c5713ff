//! `session.json`: all that is known of one watching. It names no path in the home, so it can be copied to another.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::analysis::findings::Event;
use crate::clock::TimeRange;
use crate::media::probe::{Chapter, Media};
use crate::media::site::page::Page;
use crate::screen::evidence::Capture;
use crate::speech::Segment;
use crate::text::span::Span;
use crate::vision::activity::Restless;
use crate::vision::keyframes::Tag;
use crate::vision::motion::Motion;

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    pub format: u32,
    /// Before the bulk, so that a listing need not read on.
    pub about: About,
    /// For a video from the web.
    pub page: Option<Page>,
    pub chapters: Vec<Chapter>,
    pub density: Density,
    pub warnings: Vec<String>,
    /// When the picture went black for good.
    pub black_from: Option<f64>,
    pub restless: Vec<Restless>,
    /// None where the frames were not examined by this program.
    pub motion: Option<Motion>,
    pub events: Vec<Event>,
    pub frames: Vec<KeptFrame>,
    /// In order of appearance.
    pub text: Vec<Span>,
    pub speech: Speech,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Speech {
    pub source: Option<SpeechSource>,
    pub language: Option<String>,
    pub warnings: Vec<String>,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SpeechSource {
    CaptionFile { name: String },
    EmbeddedCaptions,
    SiteCaptions,
    AutomaticCaptions,
    Whisper { model: String },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct About {
    /// Stands for the content, range, settings and pipeline version.
    pub key: String,
    /// The source's fingerprint.
    pub content: String,
    /// Unix time.
    pub created: i64,
    pub source: Source,
    pub range: TimeRange,
    pub stages: Stages,
    /// For a session of the live screen, whose source is a file in its own folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capture: Option<Capture>,
    /// The Python ScreenMind made it.
    #[serde(skip)]
    pub is_legacy: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Source {
    pub path: String,
    pub url: Option<String>,
    pub title: Option<String>,
    pub duration: f64,
    /// Zero, like the height, for sound alone.
    pub width: usize,
    pub height: usize,
    pub fps: Option<f64>,
    pub codec: String,
    /// When it was recorded, in Unix time, if that is known.
    pub recorded: Option<i64>,
    /// The stretch that `path` holds, where only a part was downloaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<TimeRange>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stages {
    pub frames: Outcome,
    pub text: Outcome,
    pub speech: Outcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Done,
    /// Turned off, or there was nothing for it to work on.
    Off,
    /// It lacked something, named here with the cure, and is redone once that is there.
    Missing(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Density {
    pub examined: u64,
    pub sampled: u64,
    pub target_fps: f64,
    /// Lower than the target where the frame ceiling spread the samples.
    pub sample_fps: f64,
    pub max_frames: usize,
    /// Distinct frames left out for `max_frames`.
    pub over_budget: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeptFrame {
    pub time: f64,
    /// Its number in the source, from 1.
    pub index: u64,
    pub source: Tag,
    /// Of its file, in a session of the Python ScreenMind.
    #[serde(skip)]
    pub name: Option<String>,
}

impl KeptFrame {
    pub fn file(&self) -> String {
        self.name.clone().unwrap_or_else(|| frame_file(self.index))
    }
}

pub fn frame_file(index: u64) -> String {
    format!("f{index:06}.jpg")
}

impl About {
    /// A capture's source is stored by its name alone, and is wherever its session is.
    pub fn placed_in(mut self, folder: &Path) -> Self {
        if self.capture.is_some() {
            let name = Path::new(&self.source.path).file_name().unwrap_or_default();
            self.source.path = folder.join(name).to_string_lossy().into_owned();
        }
        self
    }
}

impl Source {
    /// Its address, or else its path.
    pub fn name(&self) -> &str {
        self.url.as_ref().unwrap_or(&self.path)
    }

    pub fn of(media: &Media) -> Self {
        let video = media.video.as_ref();
        Self {
            path: media.path.to_string_lossy().into_owned(),
            url: None,
            title: None,
            duration: media.duration,
            width: video.map_or(0, |video| video.layout.width),
            height: video.map_or(0, |video| video.layout.height),
            fps: video.and_then(|video| video.fps),
            codec: video
                .map(|video| &video.codec)
                .or(media.audio.first().map(|track| &track.codec))
                .cloned()
                .unwrap_or_default(),
            recorded: media.recorded,
            part: None,
        }
    }
}

impl Session {
    /// Everything in it that was seen, said, or written by someone else.
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let page = self.page.iter_mut().flat_map(|page| {
            let chapters = page.chapters.iter_mut().map(|chapter| &mut chapter.title);
            chapters.chain([&mut page.title]).chain(&mut page.description)
        });
        (self.text.iter_mut().map(|span| &mut span.text))
            .chain(self.speech.segments.iter_mut().map(|segment| &mut segment.text))
            .chain(self.chapters.iter_mut().map(|chapter| &mut chapter.title))
            .chain(&mut self.about.source.title)
            .chain(self.about.capture.iter_mut().flat_map(|capture| &mut capture.target.title))
            .chain(page)
    }

    /// One made now, in which no stage has run yet.
    pub fn blank(key: String, content: String, source: Source, range: TimeRange) -> Self {
        let stages = Stages { frames: Outcome::Off, text: Outcome::Off, speech: Outcome::Off };
        Self {
            format: FORMAT,
            about: About {
                key,
                content,
                created: chrono::Utc::now().timestamp(),
                source,
                range,
                stages,
                capture: None,
                is_legacy: false,
            },
            page: None,
            chapters: Vec::new(),
            density: Density::default(),
            warnings: Vec::new(),
            black_from: None,
            restless: Vec::new(),
            motion: None,
            events: Vec::new(),
            frames: Vec::new(),
            text: Vec::new(),
            speech: Speech::default(),
        }
    }

    /// The stored warnings, and what each stage lacked.
    pub fn all_warnings(&self) -> impl Iterator<Item = &String> {
        let stages = &self.about.stages;
        let missing = [&stages.frames, &stages.text, &stages.speech].into_iter().filter_map(|outcome| match outcome {
            Outcome::Missing(what) => Some(what),
            _ => None,
        });
        missing.chain(&self.warnings).chain(&self.speech.warnings)
    }

    /// The kept frame that best shows a line: the first while it was on screen.
    pub fn frame_showing(&self, span: &Span) -> Option<&KeptFrame> {
        let first = self.frames.partition_point(|frame| frame.time < span.start);
        self.frames.get(first).filter(|frame| frame.time < span.end || frame.time == span.start)
    }

    /// The last kept frame at or before `time`.
    pub fn frame_at(&self, time: f64) -> Option<&KeptFrame> {
        self.frames.get(self.frames.partition_point(|frame| frame.time <= time).saturating_sub(1))
    }
}
