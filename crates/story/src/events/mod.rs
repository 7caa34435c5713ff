//! How the screen moved: flashes, shifts, stalls, spinners, blanks and a still ending.
//!
//! Each kind has a module, which applies its definition to what the frame pass measured. Scrolling, dragging, a smooth
//! transition, a new page, a caret, a video and the pointer are no events. `judge` then estimates how likely each is to have such a cause all the same.

mod blanks;
mod blinks;
mod briefs;
mod busy;
mod judge;
mod shifts;
mod stalls;
mod still;
#[cfg(test)]
mod tests;
pub mod wording;

use std::collections::HashSet;

use screenmind_core::geometry::Rect;
use screenmind_core::session::Session;
use screenmind_core::session::capture;
use screenmind_core::session::interaction::{PointerSample, TypingRun};
use screenmind_core::session::log::Pictures;
use screenmind_core::session::measurements::{Burst, Measurements, Slide};
use screenmind_core::session::motion::{Event, EventKind};
use screenmind_core::sorted::between;
use screenmind_core::statistics::median;

use crate::steps::{Kind, Step};
use crate::track::Placed;
use crate::words::letters;
use crate::{Story, layout};

/// The longest that a step or a slide is taken to last, in seconds, when those around a moment are sought.
const LONGEST: f64 = 30.0;
/// A brief event that covers this share of the picture is a flash.
const FLASH: f64 = 0.1;

/// What events are derived from.
#[derive(Clone, Copy)]
struct Observed<'s, 'a> {
    story: &'s Story<'a>,
    session: &'a Session,
    measured: &'s Measurements,
    picture: Rect,
    frame_interval: f64,
    /// The span ids of the lines of all failures' messages.
    failure_lines: &'s HashSet<usize>,
}

/// The events that touch the story's range, in order of time.
pub fn events<'a>(story: &Story<'a>, session: &'a Session) -> Vec<Event> {
    judged_by(judge::judged, story, session)
}

fn judged_by<'a>(
    judge: fn(Observed, &Event, &[Event]) -> Option<Event>,
    story: &Story<'a>,
    session: &'a Session,
) -> Vec<Event> {
    let none = Measurements::default();
    let measured = session.measurements.as_ref().unwrap_or(&none);
    let picture = Rect::new(0, 0, session.about.source.width as i32, session.about.source.height as i32);
    let failure_lines = &story.troubles().iter().flat_map(|it| it.rows.iter().flatten()).map(|line| line.id).collect();
    let evidence =
        Observed { story, session, measured, picture, frame_interval: frame_interval(session), failure_lines };
    let mut all = briefs::find(evidence);
    // A wait keeps only the frames in which something had changed, so its timing says nothing.
    let is_continuous = session.about.capture.as_ref().is_none_or(|it| it.kind == capture::Kind::Recording);
    if session.measurements.is_some() && is_continuous {
        // A brief event has told the changes with which it begins and ends.
        for find in [blinks::find, shifts::find] {
            all.sort_by(|a, b| a.start.total_cmp(&b.start));
            let is_new = |it: &Event| {
                between(&all, |brief| brief.start, it.start - 1.0, it.end).iter().all(|brief| brief.end < it.start)
            };
            all.extend(Vec::from_iter(find(evidence).into_iter().filter(is_new)));
        }
        all.extend([stalls::find, busy::find, blanks::find].into_iter().flat_map(|find| find(evidence)));
        all.sort_by(|a, b| a.start.total_cmp(&b.start));
        let judged = |it: &Event| if is_certain(evidence, it) { Some(it.clone()) } else { judge(evidence, it, &all) };
        all = all.iter().filter_map(judged).collect();
        all.extend(still::find(evidence).filter(|_| !all.iter().any(|it| it.unfinished)));
    }
    // A screencast skips frames, and a test may open one page after another at once.
    let is_sampled = session.test.as_ref().is_some_and(|it| it.pictures == Pictures::Screencast);
    let is_loading = |it: &Event| evidence.has_step(&[Kind::Open], it.start, it.start) && it.kind == EventKind::Brief;
    all.retain(|it| !(is_loading(it) || (is_sampled && it.kind == EventKind::Stall)));
    // What the picture does where the video is damaged is the decoder's doing.
    all.retain(|it| {
        it.kind == EventKind::Brief || !session.damage.iter().any(|lost| lost.start <= it.end && it.start <= lost.end)
    });
    all.retain(|it| it.start <= story.range.end && it.end > story.range.start);
    all.sort_by(|a, b| a.start.total_cmp(&b.start));
    all
}

/// Whether `event` needs no weighing. A false shift or stall is mostly a scroll or a key that was not seen, and a log of
/// the input has ruled those out.
fn is_certain(evidence: Observed, event: &Event) -> bool {
    let is_logged = evidence.session.test.is_some() || evidence.story.interaction.is_some_and(|it| it.input.is_some());
    (is_logged && matches!(event.kind, EventKind::Shift | EventKind::Stall)) || briefs::shows_failure(evidence, event)
}

/// The usual seconds between frames while something moves. A recorder that skips still frames has a lower mean rate.
pub fn frame_interval(session: &Session) -> f64 {
    let bursts = session.measurements.iter().flat_map(|it| &it.bursts).filter(|it| it.frames >= 4);
    let measured = median(bursts.map(|it| (it.end - it.start) / f64::from(it.frames - 1)));
    let stated = session.about.source.fps.filter(|&fps| fps > 0.0).map(f64::recip);
    measured.into_iter().chain(stated).reduce(f64::min).unwrap_or(0.1)
}

/// Whether an event is most likely a fault, as a spinner that ended, a still ending and a small brief thing are not.
pub fn is_glitch(event: &Event, session: &Session) -> bool {
    match event.kind {
        EventKind::Brief => session.picture_at(event.start).share_in(event.bounds) >= FLASH,
        EventKind::Busy => event.unfinished,
        EventKind::Still => false,
        EventKind::Shift | EventKind::Stall | EventKind::Blank => true,
    }
}

/// The time of the frame that best shows an event.
pub fn best_seen_at(event: &Event, session: &Session) -> f64 {
    let kept = session.frames.iter().find(|it| it.index == event.frame && (event.start..event.end).contains(&it.time));
    kept.map_or(event.start, |it| it.time)
}

/// `events` with the gravest first.
pub fn by_gravity<'e>(events: &'e [Event], session: &Session) -> Vec<&'e Event> {
    const ORDER: [EventKind; 6] =
        [EventKind::Blank, EventKind::Still, EventKind::Busy, EventKind::Shift, EventKind::Stall, EventKind::Brief];
    let size = |it: &Event| match it.kind {
        EventKind::Brief => it.bounds.area(),
        _ => it.by.map_or((1000.0 * it.length()) as i64, |by| i64::from(by.x.abs() + by.y.abs())),
    };
    let mut all = Vec::from_iter(events);
    all.sort_by_key(|it| {
        (
            it.is_doubtful(),
            !it.unfinished,
            !is_glitch(it, session),
            ORDER.iter().position(|&kind| kind == it.kind),
            -size(it),
        )
    });
    all
}

impl<'s, 'a> Observed<'s, 'a> {
    fn end(self) -> f64 {
        self.session.about.range.end
    }

    /// The steps under way at some time from `from` to `to`.
    fn steps(self, from: f64, to: f64) -> impl Iterator<Item = &'s Step> {
        between(self.story.steps(), |it| it.time, from - LONGEST, to).iter().filter(move |it| it.end >= from)
    }

    fn has_step(self, kinds: &[Kind], from: f64, to: f64) -> bool {
        self.steps(from, to).any(|it| kinds.contains(&it.kind))
    }

    /// The slides under way at some time from `from` to `to`.
    fn slides(self, from: f64, to: f64) -> impl Iterator<Item = &'s Slide> {
        between(&self.measured.slides, |it| it.start, from - LONGEST, to).iter().filter(move |it| it.end >= from)
    }

    /// The bursts under way at some time from `from` to `to`, apart from any that began long before.
    fn bursts(self, from: f64, to: f64) -> impl Iterator<Item = &'s Burst> {
        between(&self.measured.bursts, |it| it.start, from - LONGEST, to).iter().filter(move |it| it.end >= from)
    }

    fn pointer_moves(self, from: f64, to: f64) -> &'a [PointerSample] {
        self.story.interaction.map_or(&[], |seen| between(&seen.pointer, |it| it.time, from, to))
    }

    /// The runs of keystrokes under way at some time from `from` to `to`.
    fn typing(self, from: f64, to: f64) -> impl Iterator<Item = &'a TypingRun> {
        let runs =
            self.story.interaction.map_or(&[][..], |seen| between(&seen.typing, |it| it.start, from - LONGEST, to));
        runs.iter().filter(move |it| it.end >= from)
    }

    /// The lines whose centres are in `area` at `time`.
    fn lines_in(self, area: Rect, time: f64) -> Vec<Placed<'a>> {
        let mut lines = self.story.track.showing(time);
        lines.retain(|it| area.contains(it.bounds.centre()));
        lines
    }

    /// The index of a kept frame from `start` until `end`, or else `otherwise`.
    fn frame(self, start: f64, end: f64, otherwise: u64) -> u64 {
        between(&self.session.frames, |it| it.time, start, end - 0.001).first().map_or(otherwise, |it| it.index)
    }

    /// The index of the kept frame that shows the screen at `time`.
    fn frame_at(self, time: f64) -> u64 {
        self.session.frame_at(time).map_or(1, |it| it.index)
    }

    /// The longest side of a pointer, a caret or a letter, in pixels.
    fn speck(self) -> i32 {
        (self.picture.width().min(self.picture.height()) / 15).max(48)
    }
}

/// Whether `lines` are of a terminal or an editor, where text comes, goes and moves as a matter of course.
fn is_fixed_width(lines: &[Placed]) -> bool {
    // Short lines of any font fit one grid by chance.
    let long = Vec::from_iter(lines.iter().copied().filter(|it| it.has_reliable_cell() && it.text().len() >= 14));
    long.len() >= 4 && layout::cell(&long).is_some_and(|(_, is_fixed)| is_fixed)
}

/// The first of `lines` that is read surely and is long enough to name something.
fn name(mut lines: Vec<Placed>) -> Option<String> {
    lines.retain(|it| !it.span.is_doubtful() && !it.span.is_cut && letters(it.text()) >= 3);
    lines.iter().min_by_key(|it| (it.bounds.top / 8, it.bounds.left)).map(|it| it.text().to_owned())
}
