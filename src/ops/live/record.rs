//! Recording the screen: for a set time, until it is stopped, or into a rolling buffer.

use anyhow::{Context, Result, bail, ensure};

use super::clips::{Developer, Followed, Outcome, Recorded, Shoot};
use super::control::salvage_all;
use super::lab::Lab;
use crate::config::Config;
use crate::media::{desktop, remux};
use crate::render::sheet::layout::Style;
use crate::screen::camera::{Camera, is_blank};
use crate::screen::control::{ControlPage, Controls, State};
use crate::screen::encoder::{Encoder, Output};
use crate::screen::evidence::Ending;
use crate::screen::replay::Buffer;
use crate::screen::target::Target;
use crate::screen::{Purpose, recorder};
use crate::store::home::Home;
use crate::store::session_folder::VIDEO_FILE;
use crate::store::takes::{Mode, Slate, Take, unix_time};
use crate::task::Task;

const DEFAULT_FPS: f64 = 15.0;
const MOST_FPS: f64 = 120.0;
const DEFAULT_SECONDS: f64 = 5.0;
const DEFAULT_WINDOW: f64 = 10.0;
const LONGEST_WINDOW: f64 = 120.0;
const LONGEST_NAME: usize = 200;

#[derive(Clone)]
pub struct Request {
    pub mode: Mode,
    pub target: Target,
    pub seconds: Option<f64>,
    pub fps: Option<f64>,
    pub style: Style,
    pub output_name: Option<String>,
    pub window_seconds: Option<f64>,
}

impl Request {
    pub fn new(mode: Mode, target: Target, fps: Option<f64>, style: Style) -> Self {
        Self { mode, target, fps, style, seconds: None, output_name: None, window_seconds: None }
    }
}

/// A request that has been checked, with its defaults filled in.
struct Plan {
    fps: f64,
    limit: f64,
    at_limit: Ending,
    window_seconds: Option<f64>,
    output_name: Option<String>,
    warnings: Vec<String>,
}

/// Calls `started` once the first frame has been taken. A recording that is cancelled or fails later is still kept.
pub fn record(home: &Home, request: &Request, started: impl FnOnce(&Slate), task: &Task) -> Result<Recorded> {
    let config = home.config()?;
    let plan = Plan::new(request, &config)?;
    let (take, lock) = Take::begin(home, request.mode)?;
    let has_page = matches!(request.mode, Mode::Observe | Mode::Replay);
    let page = has_page.then(|| ControlPage::serve(take.clone())).transpose().inspect_err(|_| take.remove())?;
    let outcome = Filming { home, config: &config, request, plan, take: &take, page: page.as_ref(), task }.run(started);
    if let Some(page) = page {
        page.close(outcome.as_ref().err().map(|error| format!("{error:#}")));
    }
    let mut outcome = match outcome {
        Err(error) if take.slate().is_none() => {
            take.remove();
            return Err(error);
        }
        outcome => outcome.with_context(|| {
            format!("The recording is in {}, and `record_stop` will try again to finish it", take.folder.display())
        })?,
    };
    if task.check().is_ok() {
        outcome.notes.extend(salvage_all(home));
    }
    take.set_result(&outcome)?;
    if request.mode != Mode::RecordStart && !take.is_awaited() {
        take.remove();
    }
    drop(lock);
    outcome.open(home, None)
}

impl Plan {
    fn new(request: &Request, config: &Config) -> Result<Self> {
        request.style.check()?;
        request.target.delay()?;
        let fps = request.fps.unwrap_or(DEFAULT_FPS);
        ensure!((0.1..=MOST_FPS).contains(&fps), "fps is {fps}, and must be from 0.1 to {MOST_FPS}.");
        let (cap, key) = match request.mode {
            Mode::Record | Mode::RecordStart => (config.max_recording_duration, "max_recording_duration"),
            Mode::Observe | Mode::Replay => (config.max_observe_duration, "max_observe_duration"),
        };
        let asked = request.seconds.or((request.mode == Mode::Record).then_some(DEFAULT_SECONDS));
        ensure!(asked.is_none_or(|asked| asked > 0.0), "A recording must be more than 0 seconds long.");
        let window = request.window_seconds.unwrap_or(DEFAULT_WINDOW);
        ensure!(
            window > 0.0 && window <= LONGEST_WINDOW,
            "window_seconds is {window}, and must be above 0 and at most {LONGEST_WINDOW}."
        );
        let too_long = asked.filter(|&asked| asked > cap);
        Ok(Self {
            fps,
            limit: asked.unwrap_or(cap).min(cap),
            at_limit: if asked.is_some_and(|asked| asked <= cap) { Ending::Completed } else { Ending::Capped },
            window_seconds: (request.mode == Mode::Replay).then_some(window),
            output_name: (request.mode == Mode::RecordStart)
                .then(|| stem(request.output_name.as_deref()))
                .transpose()?,
            warnings: Vec::from_iter(too_long.map(|asked| format!("{asked} s were asked for, but {key} is {cap} s."))),
        })
    }
}

/// The video's name in `capture_dir`, without its ending.
fn stem(output_name: Option<&str>) -> Result<String> {
    let Some(name) = output_name.map(str::trim).filter(|name| !name.is_empty()) else {
        return Ok(chrono::Local::now().format("screenmind %Y-%m-%d %H.%M.%S").to_string());
    };
    ensure!(
        !name.starts_with('.')
            && !name.contains(['/', '\\'])
            && !name.contains(char::is_control)
            && name.len() <= LONGEST_NAME,
        "output_name {name:?} must be a plain file name of up to {LONGEST_NAME} bytes. The video goes in capture_dir."
    );
    let is_video = |ending: &str| ["mp4", "mov", "mkv", "webm"].contains(&ending.to_lowercase().as_str());
    Ok(name.rsplit_once('.').filter(|(_, ending)| is_video(ending)).map_or(name, |(stem, _)| stem).to_owned())
}

struct Filming<'a> {
    home: &'a Home,
    config: &'a Config,
    request: &'a Request,
    plan: Plan,
    take: &'a Take,
    page: Option<&'a ControlPage>,
    task: &'a Task,
}

impl Filming<'_> {
    fn run(&self, started: impl FnOnce(&Slate)) -> Result<Outcome> {
        let Self { home, config, request, plan, take, task, .. } = self;
        let mut camera = Camera::open(&request.target, Purpose::Motion { fps: plan.fps }, config, task)?;
        let (shoot, followed) = if plan.window_seconds.is_some() {
            std::fs::create_dir(take.pieces())?;
            (self.film(&mut camera, Output::Pieces(&take.pieces()), started)?.0, None)
        } else {
            let (lab, video) = (Lab::new(home, config, None)?, take.video());
            std::fs::File::create(&video)?;
            let (filmed, session) = lab.follow(&video, (camera.layout, plan.limit), |growing| {
                let filmed = self.film(&mut camera, Output::File(&video), started)?;
                drop(growing);
                let started = take.slate().map_or(0.0, |slate| slate.started);
                remux::to_mp4(&video, &lab.file(VIDEO_FILE), started, &Task::default()).map(|()| filmed)
            });
            let (shoot, times) = filmed?;
            // After a failure, the frames on disk may be fewer than those taken.
            let session = session.ok().filter(|session| session.density.examined == times.len() as u64);
            (shoot, session.map(|session| Followed { lab, session, times }))
        };
        drop(camera);
        let slate = take.slate().context("The recording's folder was removed")?;
        Developer { home, config, take, slate: &slate, shoot, style: request.style }.develop(followed)
    }

    /// Also returns the times of the frames.
    fn film(&self, camera: &mut Camera, output: Output, started: impl FnOnce(&Slate)) -> Result<(Shoot, Vec<f64>)> {
        let Self { plan, take, page, task, .. } = self;
        let began_blank = is_blank(&camera.still()?);
        let mut encoder = Encoder::start(output, camera.layout, plan.fps)?;
        let (mut unannounced, mut trimmed) = (Some((self.slate(camera), started)), 0.0);
        task.begin("Recording");
        let mut ended = recorder::record(camera, &mut encoder, plan.fps, |now| {
            if let Some((slate, started)) = unannounced.take() {
                self.announce(&Slate { started: unix_time() - now, ..slate }, started)?;
            }
            if let Some(window) = plan.window_seconds.filter(|_| now >= trimmed + 1.0) {
                Buffer { folder: &take.pieces(), window }.trim(&take.marks(), now);
                trimmed = now;
            }
            task.advance(now / plan.limit);
            let stopped = take.is_stopped().then_some(Ending::Stopped);
            let ended = stopped.or(task.check().is_err().then_some(Ending::Cancelled));
            Ok(ended.or((now >= plan.limit).then(|| plan.at_limit.clone())))
        });
        let (end, times) = (camera.elapsed(), std::mem::take(&mut encoder.times));
        page.inspect(|page| page.tell_ended(&ended));
        task.announce(None);
        task.begin("Finishing");
        if let Err(error) = encoder.finish() {
            ended = Ending::Failed(format!("{error:#}"));
            page.inspect(|page| page.tell_ended(&ended));
        }
        if unannounced.is_some() || take.is_empty() {
            take.remove();
            bail!("Nothing could be recorded: {ended}.");
        }
        let warnings = [plan.warnings.clone(), camera.warnings()].concat();
        Ok((Shoot { ended, end: Some(end), warnings, began_blank }, times))
    }

    fn slate(&self, camera: &Camera) -> Slate {
        Slate {
            mode: self.request.mode,
            backend: camera.backend,
            target: camera.aim.clone(),
            fps: self.plan.fps,
            started: 0.0,
            limit: self.plan.limit,
            window_seconds: self.plan.window_seconds,
            output_name: self.plan.output_name.clone(),
            control_page: self.page.map(|page| page.url.clone()),
            warnings: [self.plan.warnings.clone(), camera.warnings()].concat(),
        }
    }

    fn announce(&self, slate: &Slate, started: impl FnOnce(&Slate)) -> Result<()> {
        self.take.set_slate(slate)?;
        if let Some(url) = &slate.control_page {
            let mark = if slate.mode == Mode::Replay { "Mark (or run `screenmind mark`), then " } else { "" };
            self.task.announce(Some(format!("Recording. Press {mark}Finish (or run `screenmind finish`) at {url}")));
            // The address has been given, so a missing browser is no failure.
            let _ = desktop::browse(url);
        }
        started(slate);
        Ok(())
    }
}

impl Controls for Take {
    fn state(&self) -> State {
        let slate = self.slate();
        let (elapsed, limit) = slate.as_ref().map_or((0.0, 0.0), |slate| (slate.elapsed(), slate.limit));
        State { elapsed, limit, window: slate.and_then(|slate| slate.window_seconds), marks: self.marks() }
    }

    fn mark(&self) -> Result<()> {
        Take::mark(self).map(drop)
    }

    fn finish(&self) -> Result<()> {
        self.stop(false)
    }
}
