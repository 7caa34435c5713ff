//! `session.json`: the result of analysing one video. Only a change in this module can change the stored format, and a
//! new field needs `#[serde(default)]` so that older sessions still open.
//!
//! A session names no path inside the home folder, so it can be copied to another home.

pub mod capture;
pub mod frames;
pub mod interaction;
pub mod log;
pub mod measurements;
pub mod motion;
pub mod source;
pub mod span;
pub mod speech;

use std::path::Path;

use anyhow::{bail, ensure};
use serde::{Deserialize, Serialize};

use crate::geometry::Rect;
use crate::session::capture::Capture;
use crate::session::frames::{Decoding, Density, KeptFrame, PictureSize};
use crate::session::interaction::Interaction;
use crate::session::log::{LogEntry, LogGap, Test};
use crate::session::measurements::Measurements;
use crate::session::motion::{DynamicRegion, Event, Motion};
use crate::session::source::{Chapter, Page, Source};
use crate::session::span::Span;
use crate::session::speech::{Speech, SpeechSource};
use crate::time::{TimeRange, to_millisecond};

/// The longest range (a week) and the latest time (thirty years) that a session may have, in seconds.
const LONGEST_RANGE: f64 = 604_800.0;
const LATEST_TIME: f64 = 1e9;

/// The version of the stored format.
pub const FORMAT: u32 = 1;
/// The version of the analysis. Raise it when results improve, such as by a new track or recognizer: a session of an
/// older version is made again when its source is next watched.
pub const PIPELINE: u32 = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    pub format: u32,
    /// Stored before the large fields, so that a listing can stop reading early.
    pub about: About,
    /// The site's metadata, for a video from the web.
    pub page: Option<Page>,
    pub chapters: Vec<Chapter>,
    pub density: Density,
    pub warnings: Vec<String>,
    /// The stretches whose pictures are missing or garbled, because the video is damaged. Each has a warning.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub damage: Vec<TimeRange>,
    #[serde(default)]
    pub decoding: Decoding,
    /// The time from which the picture stays black to the end.
    pub black_from: Option<f64>,
    /// The picture's sizes over time, if the video changes size or shape. Otherwise every picture has the source's
    /// size.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub picture_sizes: Vec<PictureSize>,
    #[serde(rename = "restless")]
    pub dynamic_regions: Vec<DynamicRegion>,
    /// None where the frames were not examined by this program.
    pub motion: Option<Motion>,
    /// None where motion was not measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measurements: Option<Measurements>,
    /// Everything that was shown briefly, of which `story` reports the part that is no mere hover or scroll.
    pub events: Vec<Event>,
    pub frames: Vec<KeptFrame>,
    /// The lines of text, in order of appearance.
    pub text: Vec<Span>,
    /// The lines that look like text but could not be read, in order of appearance.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<Span>,
    pub speech: Speech,
    /// None where the frames were not examined for interaction.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interaction: Option<Interaction>,
    /// In order of time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<LogEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub log_gaps: Vec<LogGap>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<Test>,
}

/// A session's header: what was analysed, when and how.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct About {
    /// Identifies the combination of content, range and settings.
    pub key: String,
    /// The `PIPELINE` version that made the session.
    #[serde(default)]
    pub pipeline: u32,
    /// The source's fingerprint.
    pub content: String,
    /// Unix time.
    pub created: i64,
    pub source: Source,
    pub range: TimeRange,
    pub stages: Stages,
    /// What the stages that ran had to do without. Each entry also has a warning.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lacks: Vec<Lack>,
    /// How the capture went, for a session of the live screen. Its source is a file in the session's own folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capture: Option<Capture>,
    /// The session's picture files were written with their secrets blacked out.
    #[serde(default)]
    pub redacted: bool,
    /// The session was made by the Python ScreenMind.
    #[serde(skip)]
    pub is_legacy: bool,
}

/// Something that was missing during the analysis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lack {
    OcrModels,
    /// Tesseract's data for a language.
    OcrLanguage(String),
    /// Tesseract's data for a writing system that was detected on screen.
    Script(String),
    /// The source changed while it was read.
    StableSource,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stages {
    pub frames: StageStatus,
    pub text: StageStatus,
    pub speech: StageStatus,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StageStatus {
    Done,
    /// Turned off, or there was nothing for it to work on.
    Off,
    /// The stage could not run. The text says what was missing and how to get it. The stage is redone once that is
    /// there.
    Missing(String),
}

impl About {
    /// Resolves a capture's source path against the session's `folder`, since only the file name is stored.
    pub fn placed_in(mut self, folder: &Path) -> Self {
        if self.capture.is_some() {
            let name = Path::new(&self.source.path).file_name().unwrap_or_default();
            self.source.path = folder.join(name).to_string_lossy().into_owned();
        }
        self
    }
}

impl Session {
    pub fn parse(json: &[u8]) -> anyhow::Result<Self> {
        let session: Self = serde_json::from_slice(json)?;
        session.check().map(|()| session)
    }

    /// Rejects impossible ranges, sizes and times, because the work of drawing or listing a session grows with them.
    pub fn check(&self) -> anyhow::Result<()> {
        let About { range, source, .. } = &self.about;
        ensure!(
            range.start >= 0.0 && (0.0..=LONGEST_RANGE).contains(&range.length()),
            "its range is from {} to {} s",
            range.start,
            range.end
        );
        ensure!(
            source.width.max(source.height) <= 1 << 16 && source.width * source.height <= 1 << 26,
            "its picture is beyond 8K"
        );
        ensure!(
            self.text.iter().chain(&self.unread).flat_map(|span| span.pane).all(|edge| edge.unsigned_abs() <= 1 << 20),
            "a pane lies outside the picture"
        );
        let spans = self.text.iter().chain(&self.unread).flat_map(|span| [span.start, span.end, span.read_at]);
        let mut times = [range.end, source.duration]
            .into_iter()
            .chain(spans)
            .chain(self.damage.iter().flat_map(|range| [range.start, range.end]))
            .chain(self.frames.iter().map(|frame| frame.time))
            .chain(
                self.log.iter().flat_map(|it| [it.time, it.end(), it.input.as_ref().map_or(0.0, |input| input.time)]),
            )
            .chain(self.test.iter().flat_map(|it| &it.failure).flat_map(|it| [it.start, it.end]))
            .chain(self.events.iter().flat_map(|event| [event.start, event.end]));
        times.find(|time| !(0.0..=LATEST_TIME).contains(time)).map_or(Ok(()), |time| bail!("it has a time of {time} s"))
    }

    /// Every string that comes from outside: on-screen text, speech, titles, the log and warnings.
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let page = self.page.iter_mut().flat_map(|page| {
            let chapters = page.chapters.iter_mut().map(|chapter| &mut chapter.title);
            chapters.chain([&mut page.title]).chain(&mut page.description).chain(&mut page.uploader)
        });
        let logged = self.log.iter_mut().flat_map(|entry| {
            let input = entry.input.iter_mut().flat_map(|it| it.target.iter_mut().chain(&mut it.text));
            input.chain([&mut entry.text]).chain(&mut entry.location)
        });
        let test = self.test.iter_mut().flat_map(|test| {
            let failure = test
                .failure
                .iter_mut()
                .flat_map(|it| it.action.iter_mut().chain(&mut it.location).chain([&mut it.message]));
            failure.chain(&mut test.title)
        });
        (self.text.iter_mut().map(|span| &mut span.text))
            .chain(self.speech.segments.iter_mut().flat_map(|it| it.speaker.iter_mut().chain([&mut it.text])))
            .chain(self.warnings.iter_mut().chain(&mut self.speech.warnings))
            .chain(self.chapters.iter_mut().map(|chapter| &mut chapter.title))
            .chain(&mut self.about.source.title)
            .chain(self.about.capture.iter_mut().flat_map(|capture| &mut capture.target.title))
            .chain(page.chain(logged).chain(test))
    }

    /// Extends the range and duration to the last frame or transcribed speech. For a session that reaches the end of a
    /// file, which may hold more than its stated length.
    pub fn extend_to_content(&mut self) {
        let is_heard = matches!(self.speech.source, Some(SpeechSource::Whisper { .. }));
        let heard = self.speech.segments.iter().filter(|_| is_heard).map(|segment| segment.end);
        let end = heard.chain(self.frames.last().map(|frame| frame.time + 0.001)).fold(0.0, f64::max);
        let end = end.min(self.about.range.start + LONGEST_RANGE);
        if end > self.about.range.end + 0.5 {
            (self.about.range.end, self.about.source.duration) = (to_millisecond(end), to_millisecond(end));
        }
    }

    /// An empty session, created now, in which no stage has run yet.
    pub fn blank(key: String, content: String, source: Source, range: TimeRange) -> Self {
        let stages = Stages { frames: StageStatus::Off, text: StageStatus::Off, speech: StageStatus::Off };
        Self {
            format: FORMAT,
            about: About {
                key,
                pipeline: PIPELINE,
                content,
                created: chrono::Utc::now().timestamp(),
                source,
                range,
                stages,
                lacks: Vec::new(),
                capture: None,
                redacted: false,
                is_legacy: false,
            },
            page: None,
            chapters: Vec::new(),
            density: Density::default(),
            warnings: Vec::new(),
            damage: Vec::new(),
            decoding: Decoding::default(),
            black_from: None,
            picture_sizes: Vec::new(),
            dynamic_regions: Vec::new(),
            motion: None,
            measurements: None,
            events: Vec::new(),
            frames: Vec::new(),
            text: Vec::new(),
            unread: Vec::new(),
            speech: Speech::default(),
            interaction: None,
            log: Vec::new(),
            log_gaps: Vec::new(),
            test: None,
        }
    }

    /// The stored warnings, and what each stage lacked.
    pub fn all_warnings(&self) -> impl Iterator<Item = &String> {
        let stages = &self.about.stages;
        let missing = [&stages.frames, &stages.text, &stages.speech].into_iter().filter_map(|outcome| match outcome {
            StageStatus::Missing(what) => Some(what),
            _ => None,
        });
        missing.chain(&self.warnings).chain(&self.speech.warnings).chain(self.log_gaps.iter().map(|gap| &gap.warning))
    }

    /// The kept frame that best shows a line: the first while it was on screen.
    pub fn frame_showing(&self, span: &Span) -> Option<&KeptFrame> {
        self.first_frame_in(TimeRange { start: span.start, end: span.end })
    }

    pub fn first_frame_in(&self, TimeRange { start, end }: TimeRange) -> Option<&KeptFrame> {
        let first = self.frames.partition_point(|frame| frame.time < start);
        self.frames.get(first).filter(|frame| frame.time < end || frame.time == start)
    }

    /// The part of the source's width and height that holds the picture at `time`.
    pub fn picture_at(&self, time: f64) -> Rect {
        let whole = Rect::new(0, 0, self.about.source.width.max(1) as i32, self.about.source.height.max(1) as i32);
        let size = self.picture_sizes.iter().rfind(|size| size.time <= time).or(self.picture_sizes.first());
        size.map(|size| size.bounds.intersect(whole)).filter(|bounds| bounds.area() > 0).unwrap_or(whole)
    }

    /// The last kept frame at or before `time`, or the first frame if `time` is earlier than all.
    pub fn frame_at(&self, time: f64) -> Option<&KeptFrame> {
        self.frames.get(self.frames.partition_point(|frame| frame.time <= time).saturating_sub(1))
    }
}
