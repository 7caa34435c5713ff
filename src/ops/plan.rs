//! One watching, worked out: its source, range and settings, and the analysis that makes them a session.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use super::fetch::fetch;
use super::frame_pass::FramePass;
use super::readers::{self, Readers};
use super::transcript::{Preference, Transcriber};
use super::watch::Request;
use super::{cores, source};
use crate::clock::TimeRange;
use crate::config::Config;
use crate::files::{self, digest};
use crate::media::desktop::is_being_written;
use crate::media::probe::{Media, Video, probe};
use crate::media::site::page::Page;
use crate::store::downloads::Download;
use crate::store::fingerprint::fingerprint;
use crate::store::home::Home;
use crate::store::session::{Outcome, Session, Source};
use crate::task::{Task, join};

/// Raise it when the analysis improves enough that stored sessions should not stand in for new ones.
const PIPELINE: u32 = 3;

/// Of one range. That is 24 hours, and about as long at 120 frames a second.
const MOST_SECONDS: f64 = 86_400.0;
const MOST_FRAMES: f64 = 10_000_000.0;

pub struct Plan<'a> {
    home: &'a Home,
    config: &'a Config,
    request: &'a Request,
    media: Media,
    download: Option<Download>,
    content: String,
    /// Of the file, when its content was taken.
    stamp: Option<String>,
    range: TimeRange,
    budget: usize,
}

impl<'a> Plan<'a> {
    /// Downloads the source if it is a URL, and the models that read its text.
    pub fn new(home: &'a Home, config: &'a Config, request: &'a Request, task: &Task) -> Result<Self> {
        let url = request.source.as_deref().map(source::as_url).transpose()?.flatten();
        let download = url.map(|url| fetch(home, config, &url, (request.start, request.end), task)).transpose()?;
        let path = source::resolve(
            download.as_ref().map(|download| &download.path).or(request.source.as_ref()).map(AsRef::as_ref),
            config,
        )?;
        let (stamp, content) = (files::stamp(&path), fingerprint(&path)?);
        let mut media = probe(&path, task)?;
        ensure!(
            media.video.is_some() || !media.audio.is_empty(),
            "{} has neither video nor audio. Give the path of a recording.",
            path.display()
        );
        if let Some(duration) =
            download.as_ref().and_then(|download| download.record.part.and(download.record.page.duration))
        {
            media.set_in_whole(duration);
        }
        let range = TimeRange { start: 0.0, end: media.duration }.narrow(request.start, request.end)?;
        check_size(&media, range)?;
        let budget = config.frame_budget(request.max_frames);
        if media.video.is_some() {
            readers::fetch_models(home, config, request.analysis.ocr.unwrap_or_default(), task)?;
        }
        Ok(Self { home, config, request, media, download, content, stamp, range, budget })
    }

    pub fn key(&self) -> String {
        let config = self.config;
        let sampling = json!([
            config.target_fps,
            config.frame_budget_ceiling,
            config.dedup_threshold,
            config.scene_change_threshold
        ]);
        let output = json!([self.budget, config.frame_quality, config.frame_max_width]);
        let reading = json!([
            config.ocr_enabled,
            config.ocr_languages,
            self.request.analysis.ocr.unwrap_or_default(),
            config.mask_secrets
        ]);
        let url = self.download.as_ref().map(|download| &download.record.page.url);
        digest(
            &json!([PIPELINE, self.content, url, self.range, sampling, output, reading, self.transcriber().identity()])
                .to_string(),
        )
    }

    /// False if it lacked something to read text with, which is now there.
    pub fn has_its_text(&self, session: &Session) -> bool {
        let readers = || Readers::gather(self.home, self.config, self.request.analysis.ocr.unwrap_or_default());
        match session.about.stages.text {
            Outcome::Missing(_) => readers().is_err(),
            Outcome::Done if !session.warnings.is_empty() => {
                !readers().is_ok_and(|readers| readers.would_cure(&session.warnings))
            }
            _ => true,
        }
    }

    /// Says so if the file is no longer what was watched, or soon will not be.
    pub fn note_on_source(&self, task: &Task) -> Option<String> {
        let path = &self.media.path;
        let is_fresh = !files::is_older(path, Duration::from_secs(600));
        let what = match files::stamp(path) {
            None => "was moved or deleted while it was watched, so only the kept frames can be shown",
            stamp if stamp != self.stamp || (is_fresh && is_being_written(path, task)) => {
                "is still being written, so this covers only what was there. Watch it again once it is finished"
            }
            Some(_) => return None,
        };
        Some(format!("{} {what}.", path.display()))
    }

    /// What the session is named after.
    pub fn name(&self) -> String {
        self.media.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn page(&self) -> Option<Page> {
        self.download.as_ref().map(|download| download.record.page.clone())
    }

    pub fn source(&self) -> Source {
        let record = self.download.as_ref().map(|download| &download.record);
        Source {
            url: record.map(|record| record.page.url.clone()),
            title: record.map(|record| record.page.title.clone()),
            part: record.and_then(|record| record.part),
            ..Source::of(&self.media)
        }
    }

    pub fn transcriber(&self) -> Transcriber<'_> {
        let Self { home, config, request, range, .. } = *self;
        let preference = request.transcript.unwrap_or(if config.audio_transcription_enabled {
            Preference::Auto
        } else {
            Preference::None
        });
        Transcriber {
            home,
            config,
            media: &self.media,
            download: self.download.as_ref(),
            range,
            preference,
            language: request.language.as_ref(),
        }
    }

    /// Watches and listens at once. The frames go in `folder`.
    pub fn analyse(&self, folder: &Path, task: &Task) -> Result<Session> {
        let mut session = self.blank_session();
        let is_watching = AtomicBool::new(self.media.video.is_some());
        // Whisper's threads wait for each other by spinning, so they must not have to fight for cores.
        let threads = || if is_watching.load(Ordering::Relaxed) { cores().div_ceil(2) } else { cores() };
        task.begin("Finishing");
        let (watching, listening) = (task.part(), task.part());
        let (watched, heard) = std::thread::scope(|scope| {
            let heard = scope.spawn(|| self.transcriber().run(&threads, &listening).inspect(|_| listening.end()));
            let watched = self
                .media
                .video
                .as_ref()
                .map_or(Ok(()), |video| self.watch_frames(video, &mut session, folder, &watching));
            is_watching.store(false, Ordering::Relaxed);
            watching.end();
            if watched.is_err() {
                listening.cancel();
            }
            (watched, join(heard))
        });
        watched?;
        (session.about.stages.speech, session.speech) = heard?;
        Ok(session)
    }

    fn blank_session(&self) -> Session {
        let page = self.page();
        let chapters = page
            .as_ref()
            .map(|page| &page.chapters)
            .filter(|chapters| !chapters.is_empty())
            .unwrap_or(&self.media.chapters)
            .clone();
        Session { page, chapters, ..Session::blank(self.key(), self.content.clone(), self.source(), self.range) }
    }

    fn watch_frames(&self, video: &Video, session: &mut Session, folder: &Path, task: &Task) -> Result<()> {
        let Self { home, config, request, range, budget, .. } = *self;
        task.begin("Watching");
        FramePass { home, media: &self.media, video, range, config, options: &request.analysis, budget, folder, task }
            .fill(session)
    }
}

fn check_size(media: &Media, range: TimeRange) -> Result<()> {
    let (path, cure) = (media.path.display(), "Watch a part of it, with a start and an end.");
    let hours = range.length() / 3600.0;
    ensure!(range.length() <= MOST_SECONDS, "{path} lasts {hours:.1} hours, which is beyond the limit of 24. {cure}");
    let frames = (range.length() * media.video.as_ref().and_then(|video| video.fps).unwrap_or(0.0)).round();
    ensure!(frames <= MOST_FRAMES, "{path} has {frames} frames, which is beyond the limit of {MOST_FRAMES}. {cure}");
    Ok(())
}
