//! The threads of the frame pass. Each leg has one that decodes and one that compares; all share those that read and save.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::{Context, Result, anyhow, bail};
use crossbeam_channel::{Receiver, Sender, bounded};

use super::FramePass;
use crate::analysis::findings::Observations;
use crate::analysis::legs::Leg;
use crate::analysis::{Analyser, Sink};
use crate::clock::stamp;
use crate::geometry::Rect;
use crate::media::decode::decode;
use crate::media::decoder::Reel;
use crate::media::video::Fit;
use crate::ops::cores;
use crate::ops::readers::Readers;
use crate::render::debug;
use crate::secrets;
use crate::store::session::{PictureSize, frame_file};
use crate::task::{CRASHED, Cancelled, join};
use crate::text::Reading;
use crate::text::tracker::{Numbers, Tracker, Unread};
use crate::timings::measure;
use crate::vision::BRIEF;
use crate::vision::frame::{Frame, Layout};
use crate::vision::picture;

const MOST_READERS: usize = 16;
const CORES_PER_SAVER: usize = 4;

/// The video has pictures that its layout cannot hold. These are all its sizes.
#[derive(Debug)]
pub struct Resized(pub Vec<Layout>);

impl std::fmt::Display for Resized {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("The picture changes size")
    }
}

impl std::error::Error for Resized {}

pub struct Examined {
    pub observations: Observations,
    pub readings: Vec<Reading>,
    /// A warning, if the video is damaged.
    pub damage: Option<String>,
    /// How many there were, and of what kind.
    pub decoders: String,
    /// Empty unless some pictures are padded.
    pub sizes: Vec<PictureSize>,
}

/// What one leg came to.
struct Finished {
    /// None if it had no picture.
    observations: Option<Observations>,
    last_time: f64,
    is_cut_short: bool,
    complaint: Option<String>,
    sizes: Vec<(f64, Layout)>,
}

#[derive(Default)]
struct Shared {
    numbers: Numbers,
    milliseconds_done: AtomicU64,
    /// Some stage has an error of its own to report, so the others give up.
    is_broken: AtomicBool,
}

struct Queues<'a> {
    leg: Leg,
    frames: Sender<Arc<Frame>>,
    lines: Sender<Unread>,
    debug: Option<&'a Path>,
    shared: &'a Shared,
}

impl Shared {
    /// Does the work of one thread. If that fails or panics, the others give up.
    fn heed<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!(CRASHED)));
        result.inspect_err(|_| self.is_broken.store(true, Ordering::Relaxed))
    }
}

impl Sink for Queues<'_> {
    fn keep(&mut self, frame: Arc<Frame>) {
        if frame.time > self.leg.after && frame.time <= self.leg.until + BRIEF {
            let _ = self.frames.send(frame);
        }
    }

    fn read(&mut self, line: Unread) {
        let _ = self.lines.send(line);
    }

    fn looked(&mut self, frame: &Frame, changed: &mut dyn Iterator<Item = Rect>, boxes: &[Rect]) {
        if let Some(Err(error)) = self.debug.map(|folder| debug::save_look(folder, frame, changed, boxes)) {
            eprintln!("{error:#}");
        }
    }

    fn is_broken(&self) -> bool {
        self.shared.is_broken.load(Ordering::Relaxed)
    }
}

impl FramePass<'_> {
    pub(super) fn run(&self, reel: Reel, legs: &[Leg], readers: Option<&Readers>) -> Result<Examined> {
        let shared = &Shared::default();
        let (mut finished, saved, read) = std::thread::scope(|scope| {
            let ((frames, to_save), (lines, to_read)) = (bounded(2), bounded(256));
            let start_saver = |to_save| scope.spawn(move || shared.heed(|| self.save(to_save)));
            let saving: Vec<_> =
                std::iter::repeat_n(to_save, cores().div_ceil(CORES_PER_SAVER)).map(start_saver).collect();
            let start_reader = |(to_read, readers)| {
                scope.spawn(move || shared.heed(|| measure("preparing lines", || self.read(readers, to_read))))
            };
            let reading = std::iter::repeat_n(to_read, cores().min(MOST_READERS)).zip(readers.into_iter().cycle());
            let reading: Vec<_> = reading.map(start_reader).collect();
            let start_leg = |((frames, lines), &leg)| {
                let queues = Queues { leg, frames, lines, debug: self.debug(), shared };
                scope.spawn(move || shared.heed(|| self.run_leg(reel, queues, readers)))
            };
            let running: Vec<_> = std::iter::repeat_n((frames, lines), legs.len()).zip(legs).map(start_leg).collect();
            (
                running.into_iter().map(join).collect::<Vec<_>>(),
                saving.into_iter().map(join).collect::<Vec<_>>(),
                reading.into_iter().map(join).collect::<Vec<_>>(),
            )
        });
        self.task.check()?;
        let mut read = read.into_iter().collect::<Result<Vec<_>>>()?.concat();
        saved.into_iter().collect::<Result<()>>()?;
        // A leg that was only stopped has the echo of another's error.
        finished.sort_by_key(|leg| leg.as_ref().is_err_and(anyhow::Error::is::<Cancelled>));
        let finished = finished.into_iter().collect::<Result<Vec<_>>>()?;
        let mut sizes: Vec<(f64, Layout)> = finished.iter().flat_map(|leg| leg.sizes.clone()).collect();
        if reel.video.fit == Fit::Lossless && !sizes.iter().all(|&(_, size)| reel.video.holds(size)) {
            bail!(Resized(sizes.into_iter().map(|(_, size)| size).collect()));
        }
        sizes.sort_by(|a, b| a.0.total_cmp(&b.0));
        sizes.dedup_by_key(|&mut (_, size)| size);
        if reel.video.fit != Fit::Contain || sizes.iter().all(|&(_, size)| size == reel.video.layout) {
            sizes.clear();
        }
        let sizes = sizes.into_iter().map(|(time, size)| PictureSize { time, bounds: size.bounds() }).collect();
        read.sort_by_key(|&(number, _)| number);
        let readings: Vec<Reading> = read.into_iter().map(|(_, reading)| reading).collect();

        let complaint = finished.iter().rev().find_map(|leg| leg.complaint.as_ref());
        let reason = complaint.map(|complaint| format!(" (ffmpeg: {complaint})"));
        let last_time = stamp(finished.iter().map(|leg| leg.last_time).fold(0.0, f64::max));
        // Beyond where a video is cut off, a leg has only its last picture, which was never shown there.
        let is_cut_short = finished.iter().any(|leg| leg.is_cut_short);
        let real = finished.into_iter().zip(legs).filter(|(end, leg)| !is_cut_short || end.last_time > leg.after);
        let mut observed = real.filter_map(|(end, leg)| Some((end.observations?, leg.after)));
        let Some((mut observations, _)) = observed.next() else {
            let (path, reason) = (self.media.path.display(), reason.unwrap_or_default());
            bail!("No picture could be decoded from {path}{reason}. Check that it plays, or export it again.");
        };
        observed.for_each(|(later, seam)| observations.append(later, seam, &readings));
        let damage = reason.map(|reason| {
            format!("The video is damaged, so parts may be missing or garbled. The last picture decoded is at {last_time}{reason}.")
        });
        let decoders = format!(
            "{} {} decoder{}",
            legs.len(),
            reel.hardware.unwrap_or("software"),
            if legs.len() > 1 { "s" } else { "" }
        );
        Ok(Examined { observations, readings, damage, decoders, sizes })
    }

    fn run_leg(&self, reel: Reel, queues: Queues, readers: Option<&Readers>) -> Result<Finished> {
        let range = queues.leg.decoded;
        let (analyser, decoded) = std::thread::scope(|scope| {
            let (sender, frames) = bounded(2);
            let send = move |frame| sender.send(frame).map_err(|_| Cancelled.into());
            let decoding = scope.spawn(move || measure("receiving frames", || decode(reel, range, self.task, send)));
            (self.analyse(frames, queues, readers), join(decoding))
        });
        let (mut decoded, last_time) = (decoded?, analyser.as_ref().map_or(0.0, Analyser::last_time));
        // The last picture is held to the end, unless it is only the last that survived.
        let is_held = !decoded.is_cut_short && self.media.is_growing.is_none();
        let end = if is_held { range.end } else { range.end.min(last_time + 0.1) };
        let observations = analyser.map(|analyser| analyser.finish(end.max(last_time)));
        Ok(Finished {
            observations,
            last_time,
            is_cut_short: decoded.is_cut_short,
            complaint: decoded.complaints.pop(),
            sizes: decoded.sizes,
        })
    }

    fn analyse<'a>(
        &self,
        frames: Receiver<Frame>,
        queues: Queues<'a>,
        readers: Option<&Readers>,
    ) -> Option<Analyser<Queues<'a>>> {
        let (shared, leg) = (queues.shared, queues.leg);
        let tracker = readers.map(|readers| Tracker::new(readers.finder(), shared.numbers.clone()));
        let mut analyser = Analyser::new(frames.recv().ok()?, self.settings(), tracker, queues);
        let own = |time: f64| (1000.0 * time.clamp(leg.after, leg.until)) as u64;
        for frame in frames {
            let step = own(frame.time).saturating_sub(own(analyser.last_time()));
            let done = step + shared.milliseconds_done.fetch_add(step, Ordering::Relaxed);
            self.task.advance(done as f64 / (1000.0 * self.range.length()).max(1.0));
            if measure("following changes", || analyser.push(frame)).is_break() {
                return None;
            }
        }
        Some(analyser)
    }

    fn save(&self, frames: Receiver<Arc<Frame>>) -> Result<()> {
        for frame in frames {
            let path = self.folder.join(frame_file(frame.index));
            if !path.exists() {
                let encode = || picture::jpeg(&frame, self.config.frame_max_width, self.config.frame_quality);
                let jpeg = measure("encoding keyframes", encode)?;
                std::fs::write(&path, jpeg).with_context(|| format!("Could not write {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// A reader is loaded when there is first something for it to read.
    fn read(&self, readers: &Readers, lines: Receiver<Unread>) -> Result<Vec<(usize, Reading)>> {
        let mut reader = None;
        let read = |Unread { number, time, image: line, is_steady }| {
            self.task.check()?;
            let reader = match &mut reader {
                Some(reader) => reader,
                none => none.insert(readers.reader()?),
            };
            let reading = reader.read(&line, is_steady)?;
            let is_safe = !self.config.mask_secrets || !secrets::may_hold_part(&reading.text);
            if reading.confidence >= 85.0 && reading.text.len() >= 8 && is_safe {
                let mut text = reading.text.clone();
                self.config.mask([&mut text]);
                self.task.preview(time, &text);
            }
            self.debug().map(|folder| debug::save_line(folder, number, time, &line, &reading)).transpose()?;
            Ok((number, reading))
        };
        lines.into_iter().map(read).collect()
    }
}
