//! Tracks lines from frame to frame by their pixels, so that a line that stays, scrolls, is dimmed or comes back is not
//! read again.
//!
//! A line is sent to be read once it has lasted `HELD` (0.9 s) or has gone. A line that typing replaces sooner is never
//! read. A line that was read from a brief appearance is read again once it stays.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use screenmind_core::geometry::Rect;
use screenmind_core::session::span::{HELD, Place};
use screenmind_vision::BRIEF;
use screenmind_vision::change::settle::SETTLE;
use screenmind_vision::frame::{Channel, Frame};
use tracing::trace_span;

use crate::detect::LineDetector;
use crate::detect::borders::abuts_edge;
use crate::detect::contrast::Contrast;
use crate::detect::pane::pane_of;
use crate::track::cache::{CachedLine, LineCache};
use crate::track::correspondence::{Match, correspond};
use crate::track::line_image::LineImage;
use crate::track::observation::Observation;
use crate::track::occlusion::Surroundings;
use crate::track::registration::movement;
use crate::track::tracked_line::{TrackedLine, Unoccluded};

/// A line that stands still for this many seconds could be read by a person.
pub const STEADY: f64 = 0.25;

/// When the pixels of a box changed.
pub trait History {
    /// The time since which the pixels of `rect` have not changed.
    fn steady_since(&self, rect: Rect) -> f64;
    /// The time at which `rect` first changed after it was last searched for text, if it did.
    fn disturbed_at(&self, rect: Rect) -> Option<f64>;
}

/// An image to be read.
pub struct PendingLine {
    /// The line's index among the readings, from `LineCounter`.
    pub number: usize,
    /// The time at which the line appeared, in seconds.
    pub time: f64,
    /// The line's first position.
    pub bounds: Rect,
    pub image: Arc<LineImage>,
    /// The line stood still or stayed long, so it is neither blurred nor half drawn.
    pub is_steady: bool,
}

/// What one call of `Tracker::update` found.
#[derive(Default)]
pub struct Update {
    pub boxes: Vec<Rect>,
    pub new_lines: usize,
    /// The start and end of lines that may have been brief events.
    pub is_brief: Vec<(f64, f64)>,
}

/// Numbers the lines that are sent to be read. Trackers that share a counter never give the same number.
#[derive(Clone, Default)]
pub struct LineCounter(Arc<AtomicUsize>);

impl LineCounter {
    fn next(&self) -> usize {
        self.0.fetch_add(1, Ordering::Relaxed)
    }
}

pub struct Tracker {
    detector: Box<dyn LineDetector + Send>,
    on_screen: Vec<TrackedLine>,
    cache: LineCache,
    numbers: LineCounter,
    /// The queue of lines to be read, which the caller drains.
    pub to_read: Vec<PendingLine>,
    observations: Vec<Observation>,
}

impl Tracker {
    pub fn new(detector: Box<dyn LineDetector + Send>, numbers: LineCounter) -> Self {
        let (on_screen, cache, to_read, observations) = Default::default();
        Self { detector, on_screen, cache, numbers, to_read, observations }
    }

    /// Brings the lines in and beside `regions` up to date with `frame`.
    pub fn update(&mut self, frame: &Frame, regions: &[Rect], history: &impl History) -> Update {
        let is_touched = |rect: Rect| regions.iter().any(|region| region.overlaps(rect.grow(2 * rect.height(), 0)));
        // Overlays are slow to find, so an unchanged overlay is not sought again, unless typing may have extended it.
        let is_typed_on = |rect: Rect| {
            regions.iter().any(|it| it.height() <= 3 * rect.height() && it.overlaps(rect.grow(2 * rect.height(), 0)))
        };
        let stays = |line: &TrackedLine| {
            let bounds = line.place().bounds;
            line.image.contrast.is_overlay && !is_typed_on(bounds) && line.image.is_at(frame, bounds)
        };
        let settled: Vec<Rect> = self.on_screen.iter().filter(|line| stays(line)).map(|it| it.place().bounds).collect();
        let is_in_doubt = |bounds: Rect| is_touched(bounds) && !settled.contains(&bounds);
        let mut old: Vec<TrackedLine> =
            self.on_screen.extract_if(.., |line| is_in_doubt(line.place().bounds)).collect();
        let areas: Vec<Rect> = regions.iter().copied().chain(old.iter().map(|line| line.place().bounds)).collect();
        let mut found = trace_span!("finding lines").in_scope(|| self.detector.find(frame, &areas, &settled));
        found.retain(|&(rect, _)| is_touched(rect) || old.iter().any(|line| rect.share_in(line.place().bounds) > 0.5));
        let mut update = Update { boxes: found.iter().map(|&(rect, _)| rect).collect(), ..Update::default() };

        // A line outside the changed regions keeps its place, and no identical line may move onto it.
        found.retain(|&(rect, _)| !self.is_claimed(rect));
        let scroll = self.match_boxes(frame, &mut old, &mut found, history);
        self.match_pixels(frame, &mut old, &mut found, scroll, history);
        self.match_shaken(frame, &mut old, &mut found, history);
        let mut new: Vec<TrackedLine> =
            found.into_iter().map(|(rect, contrast)| self.start_line(frame, rect, contrast, history)).collect();
        for mut line in old {
            let Place { time, bounds } = line.place();
            let end = history.disturbed_at(bounds.grow(2 * bounds.height(), 0)).unwrap_or(frame.time);
            let end = history.disturbed_at(bounds).unwrap_or(end).max(time);
            line.leave_place(end);
            if let Some(next) = new.iter_mut().find(|next| next.is_occluded_state_of(&line)) {
                let observation = line.continued_observation().unwrap_or(self.observations.len());
                let surroundings = line.when_unoccluded().clone();
                (next.is_occluded, next.unoccluded) = (true, Some(Unoccluded { surroundings, observation }));
                self.end_line(line, end, false);
                continue;
            }
            line.is_occluded |= new.iter().any(|next| line.surroundings.is_occluded(&next.surroundings));
            let successor = new.iter_mut().find(|next| line.is_retyped_at(frame, next.place().bounds));
            let is_typed_over = successor.map(|next| next.is_expected = true).is_some();
            if !is_typed_over || end - line.places[0].time >= HELD {
                update.is_brief.extend(self.end_line(line, end, true));
            }
        }
        update.new_lines = new.iter().filter(|line| !line.is_occluded && !line.image.contrast.is_mark).count();
        self.on_screen.append(&mut new);
        update
    }

    /// Whether the lines last seen in `region` have scrolled by a third of its height, so that others could pass
    /// through unseen without an update. A few lines are sought straight above and below where they were.
    pub fn has_scrolled_far(&self, frame: &Frame, region: Rect) -> bool {
        const PROBES: usize = 6;
        let is_probe = |line: &&TrackedLine| {
            let bounds = line.place().bounds;
            bounds.overlaps(region) && bounds.width() >= 5 * bounds.height() && !line.image.contrast.is_mark
        };
        let mut lines: Vec<&TrackedLine> = self.on_screen.iter().filter(is_probe).collect();
        lines.sort_by_key(|line| line.place().bounds.top);
        let distance = |line: &&TrackedLine| {
            let bounds = line.place().bounds;
            (0..region.height()).find(|&distance| {
                [-distance, distance].iter().any(|&shift| line.image.is_at(frame, bounds.shift(0, shift)))
            })
        };
        lines
            .iter()
            .step_by(lines.len().div_ceil(PROBES).max(1))
            .filter_map(distance)
            .any(|distance| 3 * distance >= region.height())
    }

    /// Queues the lines that have lasted long enough not to be steps in typing. `frame` returns the frame that is on
    /// screen during `shown`.
    pub fn submit_stable<'a>(&mut self, shown: Range<f64>, frame: impl Fn() -> &'a Frame) {
        for line in self.on_screen.iter_mut().filter(|line| line.reading.is_none()) {
            let (start, is_stable) = (line.places[0].time, shown.end - line.places[0].time >= HELD);
            if is_stable || shown.contains(&(start + STEADY)) {
                line.recut(frame());
            }
            if !is_stable {
                continue;
            }
            let (number, time, image) = (self.numbers.next(), start, line.image_to_read());
            line.reading = Some(number);
            self.to_read.push(PendingLine { number, time, bounds: line.places[0].bounds, image, is_steady: true });
        }
    }

    pub fn finish(&mut self, last: &Frame, end: f64) -> Vec<Observation> {
        for mut line in std::mem::take(&mut self.on_screen) {
            if line.reading.is_none() {
                line.recut(last);
            }
            line.leave_place(end);
            self.end_line(line, end, false);
        }
        std::mem::take(&mut self.observations)
    }

    /// Carries over the `old` lines that match a box in `found`, and removes both from their lists. Returns the
    /// dominant shift, if any line moved.
    fn match_boxes(
        &mut self,
        frame: &Frame,
        old: &mut Vec<TrackedLine>,
        found: &mut Vec<(Rect, Contrast)>,
        history: &impl History,
    ) -> Option<(i32, i32)> {
        let before = Vec::from_iter(old.iter().map(|line| line.place().bounds));
        let after = Vec::from_iter(found.iter().map(|&(rect, _)| rect));
        let (matches, scroll) = correspond(&before, &after, |from, to| old[from].image.locate(frame, after[to]));
        let (mut lines, mut is_new) = (Vec::from_iter(old.drain(..).map(Some)), vec![true; found.len()]);
        for Match { from, to, bounds } in matches {
            lines[from].take().into_iter().for_each(|line| self.carry_over(line, bounds, frame, history));
            is_new[to] = false;
        }
        old.extend(lines.into_iter().flatten());
        *found = found.iter().zip(is_new).filter_map(|(&line, is_new)| is_new.then_some(line)).collect();
        scroll
    }

    /// Carries over the `old` lines whose pixels are still there, though the detector split their row differently.
    fn match_pixels(
        &mut self,
        frame: &Frame,
        old: &mut Vec<TrackedLine>,
        found: &mut Vec<(Rect, Contrast)>,
        scroll: Option<(i32, i32)>,
        history: &impl History,
    ) {
        for mut line in std::mem::take(old) {
            let from = line.place().bounds;
            if let Some(place) = scroll.map(|(x, y)| from.shift(x, y)) {
                // Drop the first sliver of a line that has scrolled fully into view. One that stood in view is a line.
                let is_whole =
                    |&(rect, _): &(Rect, Contrast)| place.share_in(rect) > 0.8 && rect.height() > place.height() + 2;
                if line.still_at(frame.time) < HELD && found.iter().any(is_whole) && line.is_sliver_at(frame, place) {
                    continue;
                }
                // The last sliver of a line that is scrolling out is not a new line.
                let is_sliver =
                    |rect: Rect| rect.share_in(place) > 0.5 && rect.intersect(place).height() + 2 < place.height();
                found.retain(|&(rect, _)| !(is_sliver(rect) && line.image.is_partly_at(frame, place)));
            }
            let places = [Some(from), scroll.map(|(x, y)| from.shift(x, y))];
            let is_there = |place: Rect| {
                line.image.is_at(frame, place) || found.iter().any(|&found| line.is_recoloured_at(frame, place, found))
            };
            let is_free = |place: Rect| !is_outgrown(place, found) && !self.is_claimed(place);
            match places.into_iter().flatten().find(|&place| is_there(place) && is_free(place)) {
                Some(bounds) => self.carry_over(line, bounds, frame, history),
                None => {
                    line.is_expected |= scroll.is_some();
                    old.push(line);
                }
            }
        }
        found.retain(|&(rect, _)| !self.is_claimed(rect));
    }

    /// Carries over the `old` lines that are found again after alignment, if enough of them moved alike.
    fn match_shaken(
        &mut self,
        frame: &Frame,
        old: &mut Vec<TrackedLine>,
        found: &mut Vec<(Rect, Contrast)>,
        history: &impl History,
    ) {
        let before = Vec::from_iter(old.iter().map(|line| line.place().bounds));
        let after = Vec::from_iter(found.iter().map(|it| it.0));
        let is_same = |from: usize, to: usize| old[from].image.locate_shaken(frame, after[to]).is_some();
        let Some((x, y)) = movement(&before, &after, is_same) else { return };
        for mut line in std::mem::take(old) {
            let place = line.image.locate_shaken(frame, line.place().bounds.shift(x, y));
            let place = place.filter(|&it| !is_outgrown(it, found) && !self.is_claimed(it));
            let image = place
                .and_then(|it| Some((it, LineImage::cut(frame, it, Contrast::measure(frame, Channel::Luma, it)?))));
            match image.filter(|(_, image)| !line.is_outdone_by(image)) {
                Some((bounds, image)) => {
                    line.surroundings = Surroundings::cut(frame, bounds, image.contrast);
                    line.replace_image(image);
                    self.carry_over(line, bounds, frame, history);
                }
                None => old.push(line),
            }
        }
        found.retain(|&(rect, _)| !self.is_claimed(rect));
    }

    fn is_claimed(&self, rect: Rect) -> bool {
        self.on_screen
            .iter()
            .map(|line| line.place().bounds)
            .any(|other| rect.share_in(other) > 0.7 && other.height() < 2 * rect.height())
    }

    fn carry_over(&mut self, mut line: TrackedLine, bounds: Rect, frame: &Frame, history: &impl History) {
        let from = line.place().bounds;
        if from != bounds {
            let left = history.disturbed_at(from).unwrap_or(frame.time);
            line.leave_place(left);
            // The pixels at the new position have not changed if an identical line stood there.
            let time = history.steady_since(bounds).max(left).max(line.place().time);
            line.places.push(Place { time, bounds });
            line.surroundings.move_to(bounds);
            line.unoccluded = None;
        }
        self.on_screen.push(line);
    }

    fn start_line(&mut self, frame: &Frame, rect: Rect, contrast: Contrast, history: &impl History) -> TrackedLine {
        // The rest of a half-covered line starts when it was covered, though its own pixels are older.
        let since = history.disturbed_at(rect).or(history.disturbed_at(rect.grow(2 * rect.height(), 0)));
        let time = history.steady_since(rect).max(since.unwrap_or(frame.time));
        let cached = self.cache.take_match(frame, rect);
        let provisional = cached.as_ref().filter(|(line, _)| line.is_provisional).map(|(line, _)| line.reading);
        let (image, reading, read_at, bounds) = match cached {
            Some((CachedLine { image, reading, read_at, .. }, bounds)) => (image, Some(reading), read_at, bounds),
            None => (Arc::new(LineImage::cut(frame, rect, contrast)), None, frame.time.max(time), rect),
        };
        TrackedLine {
            sharpest: None,
            surroundings: Surroundings::cut(frame, bounds, image.contrast),
            image,
            reading: reading.filter(|_| provisional.is_none()),
            provisional,
            read_at,
            places: vec![Place { time, bounds }],
            still: 0.0,
            is_expected: false,
            pane: pane_of(frame.luma(), bounds),
            abuts_edge: abuts_edge(frame.luma(), bounds),
            is_occluded: false,
            unoccluded: None,
        }
    }

    /// Records a line's stay, and returns its start and end if it was brief.
    fn end_line(&mut self, line: TrackedLine, end: f64, vanished: bool) -> Option<(f64, f64)> {
        if let Some(observation) = line.continued_observation() {
            self.observations[observation].end = end;
            return None;
        }
        let is_steady = line.still >= STEADY || !vanished;
        let is_provisional = line.reading.is_none() && !is_steady;
        let reading = line.reading.or(line.provisional.filter(|_| is_provisional)).unwrap_or_else(|| {
            let (number, Place { time, bounds }) = (self.numbers.next(), line.places[0]);
            self.to_read.push(PendingLine { number, time, bounds, image: line.image_to_read(), is_steady });
            number
        });
        let TrackedLine { image, read_at, places, still, is_expected, pane, is_occluded, abuts_edge, .. } = line;
        let start = places[0].time;
        // A picture is saved for each brief line, so lines too short to be a word are left out.
        let is_wordlike = image.plane().width >= 2 * image.plane().height && !image.contrast.is_mark;
        let is_brief = vanished
            && is_wordlike
            && !is_expected
            && !is_occluded
            && places.len() == 1
            && (SETTLE..BRIEF).contains(&(end - start));
        let (ink, background) = (image.ink, image.background);
        self.observations.push(Observation {
            end,
            places,
            reading,
            read_at,
            still,
            is_brief,
            is_occluded,
            is_on_picture: !image.contrast.is_on_plain,
            is_mark: image.contrast.is_mark,
            abuts_edge,
            ink,
            background,
            pane,
        });
        self.cache.add(CachedLine { image, reading, read_at, is_provisional });
        is_brief.then_some((start, end))
    }
}

/// Whether one of the `found` lines goes on beyond `place`.
fn is_outgrown(place: Rect, found: &[(Rect, Contrast)]) -> bool {
    let is_longer = |rect: Rect| rect.width() > place.width() + 2 && rect.height() < 3 * place.height();
    found.iter().any(|&(rect, _)| place.share_in(rect) > 0.7 && is_longer(rect))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::EdgeBasedDetector;

    const ROWS: usize = 8;

    /// Everything changed at this time.
    struct Redrawn(f64);

    impl History for Redrawn {
        fn steady_since(&self, _: Rect) -> f64 {
            self.0
        }

        fn disturbed_at(&self, _: Rect) -> Option<f64> {
            Some(self.0)
        }
    }

    /// Bars and rings that stand for letters, different for each line.
    fn line(number: usize, row: usize) -> Vec<(Rect, u8)> {
        let (mut random, top) = (fastrand::Rng::with_seed(number as u64), 14 + 27 * row as i32);
        let letter = |at: i32| {
            let outer = Rect::new(20 + 12 * at, top, 9, 12);
            [(outer, 0), (outer.grow(-2, -2).shift(random.choice([-2, 0, 2]).unwrap_or(0), 0), 128)]
        };
        (0..20).flat_map(letter).collect()
    }

    #[test]
    fn a_line_that_was_read_in_passing_is_read_again_only_if_it_stays() {
        let mut tracker = Tracker::new(Box::new(EdgeBasedDetector), LineCounter::default());
        for (time, is_shown) in [(0.0, true), (0.1, false), (1.0, true), (1.1, false), (2.0, true), (4.0, false)] {
            let frame = Frame::drawn(time, &if is_shown { line(1, 1) } else { Vec::new() });
            tracker.update(&frame, &[frame.layout.bounds()], &Redrawn(time));
        }
        let readings = Vec::from_iter(tracker.observations.iter().map(|it| it.reading));
        assert_eq!(readings, [0, 0, 1]);
    }

    #[test]
    fn a_line_that_stood_in_view_keeps_its_stay_however_it_leaves() {
        let mut tracker = Tracker::new(Box::new(EdgeBasedDetector), LineCounter::default());
        let cover = (Rect::new(0, 14 + 27 * 3 + 7, 320, 20), 128);
        let page = |first: usize| Vec::from_iter((0..4).flat_map(|row| line(row, first + row)));
        for (time, boxes) in [(0.0, [page(0), vec![cover]].concat()), (4.0, page(1))] {
            let frame = Frame::drawn(time, &boxes);
            tracker.update(&frame, &[frame.layout.bounds()], &Redrawn(time));
        }
        let observations = tracker.finish(&Frame::drawn(5.0, &[]), 5.0);
        assert_eq!(observations.iter().filter(|it| it.start() == 0.0).count(), 4);
    }

    #[test]
    fn however_a_page_is_scrolled_each_line_is_read_once_and_each_stay_is_one_observation() {
        for seed in 0..40 {
            let (mut random, mut tracker) =
                (fastrand::Rng::with_seed(seed), Tracker::new(Box::new(EdgeBasedDetector), LineCounter::default()));
            let firsts: Vec<usize> = (0..12).map(|_| random.usize(..16)).collect();
            for (&first, second) in firsts.iter().zip(0u8..) {
                let boxes: Vec<_> = (0..ROWS).flat_map(|row| line(first + row, row)).collect();
                let frame = Frame::drawn(second.into(), &boxes);
                tracker.update(&frame, &[frame.layout.bounds()], &Redrawn(frame.time));
            }
            let observations = tracker.finish(&Frame::drawn(12.0, &[]), 12.0);
            let stays = |line: usize| {
                let shown: Vec<bool> = firsts.iter().map(|&first| (first..first + ROWS).contains(&line)).collect();
                shown.chunk_by(|a, b| a == b).filter(|run| run[0]).count()
            };
            assert_eq!(tracker.to_read.len(), (0..30).filter(|&line| stays(line) > 0).count(), "{seed}");
            assert_eq!(observations.len(), (0..30).map(stays).sum::<usize>(), "{seed}");
            assert_eq!(observations.iter().map(|it| it.end - it.start()).sum::<f64>(), 12.0 * ROWS as f64, "{seed}");
        }
    }
}
