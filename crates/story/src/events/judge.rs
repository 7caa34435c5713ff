//! Weighs each event that fits its kind's definition with a fitted model.
//!
//! In real recordings most such events have an ordinary cause that the picture shows only faintly: a menu that closes, a
//! caret, a key in an editor. So the model looks at what the person was doing, and at what the text did around the event.

use std::collections::HashSet;
use std::sync::LazyLock;

use screenmind_core::confidence;
use screenmind_core::session::motion::{Event, EventKind};
use screenmind_core::sorted::between;
use screenmind_core::statistics::median;
use screenmind_core::trees::{Feature, Trees, flag};

use crate::events::{Observed, is_fixed_width};
use crate::steps::Kind;
use crate::track::{Placed, TOGETHER};
use crate::words::{key, letters};

static MODEL: LazyLock<Trees> = LazyLock::new(|| Trees::embedded(include_str!("judge.json")));

/// The probability from which an event is reported, at first as doubtful. It is low because a check must not pass a
/// real glitch.
const LEAST: f64 = 0.1;
/// Nothing that is more than this many seconds away bears on an event.
const NEAR: f64 = 5.0;
/// The seconds after an event by which the screen has settled.
const SETTLED: f64 = 0.3;

/// In pixels.
const TILE_AREA: f64 = 256.0;

/// `event` with its confidence, or None if it likely has an ordinary cause. It is one of `all`, in order of time.
pub(super) fn judged(evidence: Observed, event: &Event, all: &[Event]) -> Option<Event> {
    let alike = between(all, |it| it.start, event.start - NEAR, event.start + NEAR).iter();
    let alike = [("alike", alike.filter(|it| it.kind == event.kind).count() as f64)];
    let features = [
        &shape(evidence, event)[..],
        &motion(evidence, event),
        &person(evidence, event),
        &text(evidence, event),
        &alike,
    ]
    .concat();
    let probability = MODEL.probability(event.start, event.bounds.centre(), &features);
    (probability >= LEAST).then(|| Event { confidence: Some(confidence::of(probability)), ..event.clone() })
}

fn shape(evidence: Observed, event: &Event) -> [Feature; 15] {
    let (picture, bounds, by) = (evidence.picture, event.bounds, event.by.unwrap_or_default());
    let sides = [bounds.width(), bounds.height()].map(|side| f64::from(side.max(1)));
    [
        ("is_brief", flag(event.kind == EventKind::Brief)),
        ("is_shift", flag(event.kind == EventKind::Shift)),
        ("is_stall", flag(event.kind == EventKind::Stall)),
        ("is_busy", flag(event.kind == EventKind::Busy)),
        ("is_blank", flag(event.kind == EventKind::Blank)),
        ("length", event.length().min(NEAR)),
        ("width_share", f64::from(bounds.width()) / f64::from(picture.width())),
        ("height_share", f64::from(bounds.height()) / f64::from(picture.height())),
        ("has_colour", flag(event.colour.is_some())),
        ("text_length", event.text.as_deref().map_or(0, letters).min(20) as f64),
        ("is_unfinished", flag(event.unfinished)),
        ("goes_up", flag(by.y < 0)),
        ("aspect", (sides[0] / sides[1]).ln()),
        ("shorter_side", sides[0].min(sides[1]) / f64::from(evidence.speck())),
        ("is_diagonal", flag(by.x != 0 && by.y != 0)),
    ]
}

/// How much changed as the event began, and how restless its place was.
fn motion(evidence: Observed, &Event { start, end, bounds, .. }: &Event) -> [Feature; 7] {
    let here = |from, to| evidence.bursts(from, to).filter(move |it| it.bounds.overlaps(bounds));
    let scrolls =
        |from, to| evidence.slides(from, to).filter(|it| it.is_vertical && it.bounds.overlaps(bounds)).count();
    let last_change =
        here(start - NEAR, start - TOGETHER).filter(|it| it.end < start - TOGETHER).map(|it| start - it.end);
    let frames_here = here(start, end).map(|it| it.frames).sum::<u32>();
    let changed = here(start - TOGETHER, start + TOGETHER).map(|it| f64::from(it.tiles) * TILE_AREA).sum::<f64>();
    let frames = |from, to| evidence.slides(from, to).map(|it| it.steps.len()).sum::<usize>();
    [
        // Two specks far apart have a large box.
        ("filled", (changed / bounds.area().max(1) as f64).min(1.0)),
        ("quiet_before", last_change.fold(NEAR, f64::min)),
        ("changes_here", here(start - NEAR, end + NEAR).count().min(30) as f64),
        ("changing_share", (f64::from(frames_here) * evidence.frame_interval / (end - start).max(TOGETHER)).min(1.0)),
        ("scrolls_at_ends", (scrolls(start - SETTLED, start) + scrolls(end, end + SETTLED)).min(2) as f64),
        ("scrolls_near", scrolls(start - NEAR, end + NEAR).min(8) as f64),
        ("sliding_frames", frames(start - SETTLED, start).min(frames(end, end + SETTLED)).min(5) as f64),
    ]
}

/// What the person did around the event. Times are in seconds.
fn person(evidence: Observed, &Event { start, end, bounds, .. }: &Event) -> [Feature; 6] {
    let presses = |from, to| evidence.steps(from, to).filter(|it| it.kind != Kind::Scroll);
    let seen = evidence.story.interaction;
    let typing = evidence.typing(start - NEAR, end + NEAR);
    let moves = evidence.pointer_moves(start - 2.0 * SETTLED, end + SETTLED);
    let tips =
        moves.iter().copied().chain(seen.and_then(|seen| seen.pointer_at(start))).map(|it| bounds.gap_to(it.tip));
    [
        ("since_step", presses(start - NEAR, start + TOGETHER).map(|it| start - it.end).fold(NEAR, f64::min)),
        ("until_step", presses(end, end + NEAR).map(|it| it.time - end).fold(NEAR, f64::min)),
        (
            "steps_during",
            presses(start + SETTLED, end + TOGETHER).filter(|it| it.time > start + TOGETHER).count() as f64,
        ),
        ("since_typing", typing.map(|it| (start - it.end).max(it.start - end).max(0.0)).fold(NEAR, f64::min)),
        ("pointer_moves", (moves.len() as f64 * evidence.frame_interval).min(1.0)),
        ("pointer_gap", tips.map(|(x, y)| f64::from(x.max(y)) / f64::from(evidence.speck())).fold(10.0, f64::min)),
    ]
}

/// The lines on screen before the event, and what became of them.
fn text(evidence: Observed, &Event { start, end, bounds, .. }: &Event) -> [Feature; 9] {
    let track = &evidence.story.track;
    let screen = track.showing(start - TOGETHER);
    let own = Vec::from_iter(screen.iter().copied().filter(|it| bounds.overlaps(it.bounds)));
    let kept = |lines: &[Placed], time: f64| {
        let later = HashSet::<String>::from_iter(track.showing(time).iter().map(|it| key(it.text())));
        (lines.iter().filter(|it| later.contains(&key(it.text()))).count() + 1) as f64 / (lines.len() + 1) as f64
    };
    let after = (end + SETTLED).min(evidence.end() - TOGETHER);
    let arriving = track.spans[track.starting(start - NEAR / 2.0, start + NEAR / 2.0)].iter();
    let mut arrivals = Vec::from_iter(arriving.filter(|it| letters(&it.text) > 0).map(|it| it.start));
    arrivals.dedup_by(|next, first| *next - *first <= TOGETHER);
    [
        ("lines", own.len().min(20) as f64),
        ("age", median(own.iter().map(|it| start - it.span.start)).unwrap_or(NEAR).min(NEAR)),
        ("kept_after", kept(&own, after)),
        ("kept_on_screen", kept(&screen, after)),
        ("kept_during", kept(&screen, start.midpoint(end))),
        ("is_fixed_width", flag(is_fixed_width(&screen))),
        ("line_numbers", screen.iter().filter(|it| it.is_number()).count().min(10) as f64),
        ("new_lines", track.starting(start - TOGETHER, start + SETTLED).len().min(20) as f64),
        ("arrivals", arrivals.len() as f64),
    ]
}
