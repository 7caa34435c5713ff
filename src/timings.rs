//! Where the processor's time went, for `--timings`. Stages on all threads add to one table for the process.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::system::{children_seconds, thread_seconds};
use crate::task::lock;

static IS_ON: AtomicBool = AtomicBool::new(false);
/// Each stage's name, seconds and calls.
static STAGES: Mutex<Vec<(&str, f64, u64)>> = Mutex::new(Vec::new());

thread_local! {
    /// The seconds of this thread that some stage has already claimed.
    static CLAIMED: Cell<f64> = const { Cell::new(0.0) };
}

/// Counts `work` under `stage`, less the stages within it.
pub fn measure<T>(stage: &'static str, work: impl FnOnce() -> T) -> T {
    if !IS_ON.load(Ordering::Relaxed) {
        return work();
    }
    let unclaimed = || thread_seconds() - CLAIMED.get();
    let (before, result) = (unclaimed(), work());
    let seconds = unclaimed() - before;
    CLAIMED.set(CLAIMED.get() + seconds);
    let mut stages = lock(&STAGES);
    match stages.iter_mut().find(|(name, ..)| *name == stage) {
        Some((_, total, calls)) => (*total, *calls) = (*total + seconds, *calls + 1),
        None => stages.push((stage, seconds, 1)),
    }
    result
}

pub struct Stopwatch {
    began: Instant,
    children_before: f64,
}

impl Stopwatch {
    pub fn start() -> Self {
        IS_ON.store(true, Ordering::Relaxed);
        Self { began: Instant::now(), children_before: children_seconds() }
    }

    /// A table, with the dearest stage first.
    pub fn stop(self) -> String {
        IS_ON.store(false, Ordering::Relaxed);
        let mut stages = std::mem::take(&mut *lock(&STAGES));
        stages.push(("ffmpeg", children_seconds() - self.children_before, 1));
        stages.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f64 = stages.iter().map(|stage| stage.1).sum();
        let row = |(name, seconds, calls): &(&str, f64, u64)| {
            format!("{seconds:8.2} s {:3.0}% {calls:7}x  {name}\n", 100.0 * seconds / total)
        };
        let rows: String = stages.iter().map(row).collect();
        format!("{rows}{total:8.2} s of processor time in {:.2} s", self.began.elapsed().as_secs_f64())
    }
}
