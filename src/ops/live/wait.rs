//! Waiting for the screen to change, to show some text, or to go quiet.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use regex::RegexBuilder;

use super::clips::{BLANK, end_at};
use super::lab::{Lab, Label, tidy};
use crate::analysis::vigil::{Finding, Sign, Vigil, Wanted};
use crate::config::Config;
use crate::files;
use crate::media::remux;
use crate::screen::camera::{Camera, is_blank};
use crate::screen::encoder::{Encoder, Output};
use crate::screen::evidence::{Capture, Ending, Kind, Pace};
use crate::screen::target::Target;
use crate::screen::{Purpose, recorder};
use crate::store::home::Home;
use crate::store::session_folder::{AFTER_FILE, BEFORE_FILE, VIDEO_FILE};
use crate::store::sessions::Stored;
use crate::store::takes::unix_time;
use crate::task::Task;
use crate::text::effort::Effort;
use crate::text::glance::Glancer;
use crate::vision::convert;
use crate::vision::frame::Frame;
use crate::vision::picture;

const DEFAULT_WAIT: f64 = 300.0;
const LONGEST_WAIT: f64 = 600.0;
const SHORTEST_INTERVAL: f64 = 0.5;
const LONGEST_PATTERN: usize = 1000;
/// The first looks come at these times and are all filmed, so that the opening screen is read during the wait. A line is
/// read once it has lasted a second, and the decoder holds a few frames back.
const OPENING_LOOKS: [f64; 8] = [0.15, 0.3, 0.6, 1.0, 1.1, 1.2, 1.3, 1.4];
const OPENING_END: f64 = OPENING_LOOKS[OPENING_LOOKS.len() - 1] + 0.1;

#[derive(Clone)]
pub struct Request {
    pub target: Target,
    pub threshold: Option<f64>,
    pub max_wait_seconds: Option<f64>,
    pub poll_interval: Option<f64>,
    pub until_text: Option<String>,
    pub stable_seconds: Option<f64>,
}

pub struct Waited {
    pub stored: Stored,
    pub finding: Finding,
    pub before: PathBuf,
    pub after: PathBuf,
    pub notes: Vec<String>,
}

struct Plan {
    limit: f64,
    interval: f64,
    wanted: Wanted,
    notes: Vec<String>,
}

struct Sat {
    vigil: Vigil,
    looks: Vec<f64>,
    ended: Ending,
}

pub fn wait(home: &Home, request: &Request, task: &Task) -> Result<Waited> {
    let config = home.config()?;
    let mut plan = Plan::new(request)?;
    let glancer = glancer(&config, &mut plan)?;
    let mut camera = Camera::open(&request.target, Purpose::Stills, &config, task)?;
    let (started, first) = (unix_time(), look(&mut camera)?.context("The window was hidden before it was captured.")?);
    let lab = Lab::new(home, &config, Some(Effort::Fast))?;
    let (video, before) = (lab.file("video.mkv"), picture::rgb(&first, u32::MAX)?);
    std::fs::File::create(&video)?;
    let (sat, session) = lab.follow(&video, (camera.layout, plan.limit), |growing| {
        let mut encoder = Encoder::start(Output::File(&video), camera.layout, 1.0)?;
        encoder.write(first.time, first.data.clone())?;
        files::replace(&lab.file(BEFORE_FILE), &picture::png(&before)?)?;
        let sat = plan.sit(Vigil::new(first, plan.wanted.clone(), glancer), &mut camera, &mut encoder, task)?;
        encoder.finish()?;
        drop(growing);
        remux::to_mp4(&video, &lab.file(VIDEO_FILE), started, task)?;
        files::replace(&lab.file(AFTER_FILE), &picture::png(&picture::rgb(sat.vigil.latest(), u32::MAX)?)?)?;
        anyhow::Ok(sat)
    });
    let (Sat { vigil, looks, ended }, mut session) = (sat?, session?);
    end_at(&mut session, vigil.latest().time);
    let mut finding = vigil.conclude(&session.text);
    if config.mask_secrets {
        finding.mask_secrets();
    }
    let is_blank = is_blank(&before) && finding.sign.is_none();
    let steady = &looks[looks.iter().rposition(|&time| time < OPENING_END).unwrap_or(0)..];
    let pace = Pace { frames: looks.len(), ..Pace::of(steady, finding.time, 1.0 / plan.interval) };
    let label = Label {
        name: "wait",
        started,
        capture: Capture { kind: Kind::Wait, backend: camera.backend, target: camera.aim.clone(), pace, ended },
        warnings: is_blank.then(|| BLANK.to_owned()).into_iter().chain(camera.warnings()).collect(),
    };
    let staged = lab.stage(session, &lab.file(VIDEO_FILE), &label)?;
    [BEFORE_FILE, AFTER_FILE].iter().try_for_each(|name| std::fs::rename(lab.file(name), staged.folder.join(name)))?;
    let stored = lab.publish(staged, &label)?;
    let notes = [plan.notes, tidy(home, &config, |id| id == stored.id)?].concat();
    Ok(Waited {
        before: stored.folder.join(BEFORE_FILE),
        after: stored.folder.join(AFTER_FILE),
        stored,
        finding,
        notes,
    })
}

/// None where the picture alone decides.
fn glancer(config: &Config, plan: &mut Plan) -> Result<Option<Glancer>> {
    let needs_text = plan.wanted.pattern.is_some();
    if plan.wanted.threshold.is_some() && !needs_text {
        return Ok(None);
    }
    let glancer = config.ocr_enabled.then(Glancer::new).context("ocr_enabled is false").flatten();
    match glancer {
        Err(error) if needs_text => bail!("until_text needs the screen's text, which cannot be read: {error:#}"),
        Err(error) => plan.notes.push(format!("Only the picture was watched, not the text: {error:#}")),
        Ok(glancer) => return Ok(Some(glancer)),
    }
    Ok(None)
}

fn look(camera: &mut Camera) -> Result<Option<Frame>> {
    let mut planes = vec![0; camera.layout.bytes()];
    Ok(camera.shoot(&mut planes)?.map(|time| convert::frame(camera.layout, planes, time, 1)))
}

impl Plan {
    fn new(request: &Request) -> Result<Self> {
        let Request { threshold, stable_seconds, .. } = *request;
        let (wait, interval) = (request.max_wait_seconds.unwrap_or(DEFAULT_WAIT), request.poll_interval.unwrap_or(1.0));
        ensure!(wait > 0.0, "max_wait_seconds must be above 0.");
        ensure!(interval >= 0.0, "poll_interval cannot be negative.");
        ensure!(stable_seconds.is_none_or(|seconds| seconds > 0.0), "stable_seconds must be above 0.");
        ensure!(
            threshold.is_none_or(|threshold| threshold > 0.0 && threshold <= 1.0),
            "threshold is an SSIM, so it must be above 0 and at most 1. Higher is more sensitive."
        );
        let compile = |pattern: &str| {
            ensure!(pattern.len() <= LONGEST_PATTERN, "until_text is longer than {LONGEST_PATTERN} bytes.");
            let compiled = RegexBuilder::new(pattern).case_insensitive(true).build();
            compiled.context("until_text is not a valid regular expression. Put \\ before ( [ * + and ? to find them")
        };
        let pattern = request.until_text.as_deref().filter(|pattern| !pattern.is_empty()).map(compile).transpose()?;
        let notes = [
            (wait > LONGEST_WAIT).then(|| format!("max_wait_seconds was lowered to its cap, {LONGEST_WAIT}.")),
            (interval < SHORTEST_INTERVAL)
                .then(|| format!("poll_interval was raised to its least, {SHORTEST_INTERVAL}.")),
        ];
        Ok(Self {
            limit: wait.min(LONGEST_WAIT),
            interval: interval.clamp(SHORTEST_INTERVAL, LONGEST_WAIT),
            wanted: Wanted { threshold, pattern, stable_seconds },
            notes: notes.into_iter().flatten().collect(),
        })
    }

    /// Looks until the wait is over, and films the looks that are news.
    fn sit(&self, mut vigil: Vigil, camera: &mut Camera, encoder: &mut Encoder, task: &Task) -> Result<Sat> {
        task.begin("Waiting for a change");
        let mut looks = vec![0.0];
        let ended = loop {
            let now = camera.elapsed();
            let opening = OPENING_LOOKS.into_iter().find(|&time| time > now);
            let due = opening.unwrap_or(((now / self.interval).floor() + 1.0) * self.interval).min(self.limit);
            task.sleep(Duration::from_secs_f64((due - now).max(0.0)))?;
            task.advance(due / self.limit);
            match look(camera).map_err(|error| recorder::ending_of(&error)) {
                Ok(Some(frame)) => {
                    looks.push(frame.time);
                    if vigil.push(frame)? || opening.is_some() {
                        encoder.write(vigil.latest().time, vigil.latest().data.clone())?;
                    }
                }
                Ok(None) => {}
                Err(Ending::WindowClosed) => {
                    vigil.end(Sign::WindowClosed, camera.elapsed());
                    break Ending::WindowClosed;
                }
                Err(failure) => bail!("The screen could no longer be captured: {failure}"),
            }
            if vigil.is_over() || camera.elapsed() >= self.limit {
                break Ending::Completed;
            }
        };
        if encoder.times.last().is_some_and(|&filmed| filmed + 0.001 < vigil.latest().time) {
            encoder.write(vigil.latest().time, vigil.latest().data.clone())?;
        }
        Ok(Sat { vigil, looks, ended })
    }
}
