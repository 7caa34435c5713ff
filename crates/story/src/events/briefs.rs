//! Picks, from all that was shown for under half a second, what nothing ordinary explains.

use std::collections::HashSet;

use screenmind_core::geometry::Point;
use screenmind_core::session::interaction::Input;
use screenmind_core::session::measurements::{Burst, is_compact, is_square};
use screenmind_core::session::motion::{Event, EventKind};
use screenmind_core::sorted::between;

use crate::changes::{Change, What, is_keyboard};
use crate::events::{FLASH, Observed, name};
use crate::layout;
use crate::steps::Kind;
use crate::track::{Placed, TOGETHER};
use crate::words::{command, is_status, letters};

/// The seconds before an event in which a step or the pointer may have caused it.
const LAG: f64 = 0.3;
/// The status line that echoes a key is read within this many seconds.
const LONGEST_TYPING: f64 = 8.0;
/// The height of the tallest control that lights up under a pointer or a finger, in heights of a pointer.
const TALLEST_CONTROL: i32 = 3;

pub(super) fn find(evidence: Observed) -> Vec<Event> {
    let (story, range) = (evidence.story, evidence.story.range);
    let stored =
        Vec::from_iter(evidence.session.events.iter().filter(|it| it.start <= range.end && it.end > range.start));
    if stored.is_empty() {
        return Vec::new();
    }
    let misread: HashSet<usize> = story.changes().iter().flat_map(misreadings).collect();

    let judged = |event: &Event| {
        let mut lines = lines_of(evidence, event);
        let failure = lines.iter().copied().find(|it| evidence.failure_lines.contains(&it.id));
        let count = lines.len();
        lines.retain(|it| !misread.contains(&it.id) && command(it.text()) != Some("") && letters(it.text()) >= 2);
        let is_misread = count > 0 && 4 * lines.len() <= count;
        let is_flash = event.colour.is_some() && evidence.picture.share_in(event.bounds) >= FLASH;
        let is_explained = is_misread
            || event.bounds.height() <= 2
            || event.length() <= 0.0
            || (event.bounds != evidence.picture && is_of_transition(evidence, event))
            || is_moving(evidence, event)
            || is_of_typing(evidence, event)
            || is_of_pointer(evidence, event, lines.is_empty())
            || !is_undone(evidence, event);
        // A line that is a small part of a large flicker does not name it.
        let is_named = event.bounds.share_in(layout::bounds(&lines)) >= FLASH / 2.0;
        let line = failure
            .or(lines.into_iter().filter(|it| is_named && !it.span.is_doubtful()).max_by_key(|it| it.text().len()));
        // A small flat area is what a line leaves when it blinks out.
        let text = match event.colour {
            Some(_) => name(evidence.lines_in(event.bounds, event.start - TOGETHER)).filter(|_| !is_flash),
            None => line.map(|it| it.text().to_owned()),
        };
        (failure.is_some() || is_flash || !is_explained).then(|| Event { text, ..event.clone() })
    };
    stored.into_iter().filter_map(judged).collect()
}

/// Whether `event` is a brief one that shows a line of a failure's message.
pub(super) fn shows_failure(evidence: Observed, event: &Event) -> bool {
    event.kind == EventKind::Brief && lines_of(evidence, event).iter().any(|it| evidence.failure_lines.contains(&it.id))
}

/// The ids of the lines folded into `change` that are no news: its row under a caret or half drawn, suggestions, editor
/// status, or scraps.
fn misreadings(change: &Change) -> Vec<usize> {
    let row = match &change.what {
        What::New { row, .. } => &row[..],
        What::Passing { .. } | What::Status { .. } | What::Scraps { .. } => &[],
        _ => return Vec::new(),
    };
    let is_variant = |other: &&Placed| !other.is_number() && row.iter().all(|line| line.text() != other.text());
    change.folded.iter().filter(is_variant).map(|line| line.id).collect()
}

fn lines_of<'a>(evidence: Observed<'_, 'a>, event: &Event) -> Vec<Placed<'a>> {
    let track = &evidence.story.track;
    let lines = track.starting(event.start - TOGETHER, event.end).map(|id| track.place(id, event.start));
    let is_part =
        |it: &Placed| it.span.start < event.end && it.span.end <= event.end + LAG && it.bounds.overlaps(event.bounds);
    lines.filter(is_part).collect()
}

/// Whether something of size changes for good at about the same time, as while a page loads.
fn is_of_transition(evidence: Observed, event: &Event) -> bool {
    let is_own = |it: &Burst| {
        it.bounds.share_in(event.bounds.grow(32, 32)) > 0.8
            && it.start >= event.start - TOGETHER
            && it.end <= event.end + TOGETHER
    };
    let is_footage = |it: &Burst| it.start < event.start - 2.0 * LAG && it.end > event.end + LAG;
    let is_dynamic = |it: &Burst| {
        evidence.session.dynamic_regions.iter().any(|region| it.bounds.share_in(region.bounds.grow(16, 16)) > 0.8)
    };
    let mut around = evidence.bursts(event.start - LAG, event.end + LAG);
    let is_press = |it: &Burst| is_compact(it.bounds, evidence.picture) && is_square(it.bounds);
    around.any(|it| it.tiles >= 12 && !is_press(it) && !is_own(it) && !is_footage(it) && !is_dynamic(it))
}

/// Whether it is a moment of a scroll, a drag or a sliding panel.
pub(super) fn is_moving(evidence: Observed, event: &Event) -> bool {
    let (from, to) = (event.start - TOGETHER, event.end + TOGETHER);
    evidence.has_step(&[Kind::Scroll, Kind::Drag], from, to)
        || evidence
            .slides(from, to)
            .any(|it| it.steps.len() > 1 && event.bounds.share_in(it.bounds.grow(32, 32)) > 0.25)
}

/// Whether it is a key lighting up, a suggestion, or an editor echoing a key on its status line.
pub(super) fn is_of_typing(evidence: Observed, event: &Event) -> bool {
    let track = &evidence.story.track;
    let showing = track.showing(event.start - TOGETHER);
    let is_key =
        showing.iter().any(|it| is_keyboard(it.text()) && event.bounds.bottom > it.bounds.top - 4 * it.bounds.height());
    let near =
        track.starting(event.start - LONGEST_TYPING, event.end + LONGEST_TYPING).chain(showing.iter().map(|it| it.id));
    let is_echo = near.map(|id| &track.spans[id]).any(|span| {
        span.bounds.shares_row(event.bounds)
            && event.bounds.height() <= 2 * span.bounds.height()
            && is_status(&span.text)
    });
    is_key || is_echo || evidence.has_step(&[Kind::Type], event.start - LAG, event.end)
}

/// Whether it is the pointer, a touch dot or a halo, or the highlight of what they passed or pressed.
fn is_of_pointer(evidence: Observed, event: &Event, is_wordless: bool) -> bool {
    let (from, to, size) = (event.start - LAG, event.end + TOGETHER, evidence.speck());
    let Some(seen) = evidence.story.interaction else { return false };
    let logged = between(seen.input.as_deref().unwrap_or_default(), |it| it.time, from, to).iter().filter_map(|it| {
        match it.input {
            Input::Press { point, .. } | Input::Wheel { point, .. } => Some(point),
            _ => None,
        }
    });
    let touches = [&seen.touches, &seen.halos, &seen.crosshairs]
        .into_iter()
        .flat_map(|all| between(all, |it| it.start, from, to));
    let mut points =
        (between(&seen.pointer, |it| it.time, from, to).iter().filter(|it| it.bounds.area() > 0).map(|it| it.tip))
            .chain(touches.map(|it| it.from))
            .chain(logged)
            .chain(evidence.steps(from, to).filter_map(|it| it.pressed_at()));
    let is_near = |point: Point| event.bounds.grow(size / 2, size / 2).contains(point);
    // A pointer that jumps, as a script moves it, may never be learnt. A tapped icon lights up a little wider.
    let may_be_pointer = is_wordless
        && event.bounds.width() <= 3 * size / 2
        && event.bounds.height() <= size
        && event.colour.is_none()
        && (seen.input.is_some()
            || !seen.pointer.is_empty()
            || !seen.touches.is_empty()
            || !evidence.story.steps().is_empty());
    may_be_pointer || (event.bounds.height() <= TALLEST_CONTROL * size && points.any(is_near))
}

/// Whether most of the text that was there before the event is there after it too, as it is not on the way to a new page.
fn is_undone(evidence: Observed, event: &Event) -> bool {
    let area = event.bounds.grow(evidence.speck(), evidence.speck());
    let [before, after] = [event.start - TOGETHER, event.end + LAG].map(|time| evidence.lines_in(area, time));
    let kept = before.iter().filter(|old| after.iter().any(|new| new.text() == old.text())).count();
    2 * kept >= before.len().max(after.len())
}
