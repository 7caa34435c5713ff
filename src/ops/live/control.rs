//! Stopping, marking and looking at recordings, whichever process makes them, and saving those whose process died.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::clips::{Developer, Outcome, Recorded, Shoot};
use crate::files::{self, Lock};
use crate::render::sheet::layout::Style;
use crate::screen::evidence::Ending;
use crate::store::home::Home;
use crate::store::takes::{Slate, Take};
use crate::task::{POLL, Task};

/// A take that nobody collects, or that nothing can be made of, is dropped after this long.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Serialize)]
pub struct Underway {
    pub state: Stage,
    /// In seconds.
    pub elapsed: f64,
    pub marks: Vec<f64>,
    #[serde(flatten)]
    pub slate: Slate,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Recording,
    Finishing,
    /// It waits for `record_stop`, like the next.
    Finished,
    Interrupted,
}

/// Newest first.
pub fn underway(home: &Home) -> Vec<Underway> {
    let describe = |take: Take| {
        let slate = take.slate()?;
        let state = match take.is_running() {
            true if take.is_stopped() || slate.elapsed() >= slate.limit => Stage::Finishing,
            true => Stage::Recording,
            false if take.has_result() => Stage::Finished,
            false => Stage::Interrupted,
        };
        Some(Underway { state, elapsed: slate.elapsed(), marks: take.marks(), slate })
    };
    Take::all(home).into_iter().filter_map(describe).collect()
}

fn open_ended(home: &Home) -> Result<Take> {
    let running = Take::all(home).into_iter().find(|take| take.is_open_ended() && take.is_running());
    running.context("No recording is in progress. Begin one with `record_start`, `observe` or `replay`.")
}

/// The result goes to whoever began it.
pub fn finish(home: &Home) -> Result<()> {
    open_ended(home)?.stop(false)
}

/// Returns the mark's time.
pub fn mark(home: &Home) -> Result<f64> {
    open_ended(home)?.mark()
}

/// Ends the recording in progress and returns it, or returns the last that ended by itself or was cut off.
pub fn stop(home: &Home, style: Style, task: &Task) -> Result<Recorded> {
    style.check()?;
    let waiting = || Take::all(home).into_iter().find(|take| !take.is_running() && take.slate().is_some());
    let take = open_ended(home).or_else(|error| waiting().ok_or(error))?;
    take.stop(true)?;
    task.begin("Finishing");
    let _lock = loop {
        match Lock::if_free(&take.folder) {
            Some(lock) => break lock,
            None if !take.folder.exists() => {
                bail!("The recording had already ended. `list` shows any session it made.")
            }
            None => task.sleep(POLL / 2)?,
        }
    };
    let outcome = take.result().map_or_else(|| salvage(home, &take), Ok)?;
    take.remove();
    outcome.open(home, Some(style).filter(|style| *style != Style::default()))
}

fn salvage(home: &Home, take: &Take) -> Result<Outcome> {
    let Some(slate) = take.slate().filter(|_| !take.is_empty()) else {
        take.remove();
        bail!("The recorder ended before it had captured anything.");
    };
    let shoot = Shoot { ended: Ending::Killed, end: None, warnings: slate.warnings.clone(), began_blank: false };
    Developer { home, config: &home.config()?, take, slate: &slate, shoot, style: Style::default() }.develop(None)
}

/// Makes sessions of the takes whose recorder died, and drops results that a newer take has outdated. Returns
/// what the user should be told.
pub fn salvage_all(home: &Home) -> Vec<String> {
    let (takes, mut notes) = (Take::all(home), Vec::new());
    let newest = takes.iter().find(|take| take.is_open_ended()).map(Take::name);
    for (take, _lock) in takes.iter().filter_map(|take| Some((take, Lock::if_free(&take.folder)?))) {
        let is_wanted = Some(take.name()) == newest;
        if let Some(outcome) = (!take.has_result()).then(|| salvage(home, take).ok()).flatten() {
            notes.push(format!("An earlier recording that was cut off is now {}.", outcome.sessions().join(", ")));
            let _ = take.set_result(&outcome);
        }
        if (take.has_result() && !is_wanted && !take.is_awaited()) || files::is_older(&take.folder, KEPT_FOR) {
            take.remove();
        }
    }
    notes
}

/// Drops the uncollected recording that became `session`.
pub fn drop_results_of(home: &Home, session: &str) {
    let became_it = |take: &&Take| take.result::<Outcome>().is_some_and(|outcome| outcome.sessions() == [session]);
    Take::all(home).iter().filter(became_it).for_each(Take::remove);
}
