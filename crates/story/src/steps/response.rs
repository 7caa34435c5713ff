//! Times the response to each press whose moment is known: from a log, a touch dot or a halo.
//!
//! The response is the first change after the press, and it has settled with the last. A change is not put down to the
//! press if it was going on already, as a caret, a clock or a video is, or if it follows the pointer.

use screenmind_core::geometry::Rect;
use screenmind_core::session::interaction::{Input, Interaction};
use screenmind_core::session::measurements::{Burst, is_compact};
use screenmind_core::sorted::between;
use screenmind_core::time::to_millisecond;

use crate::clocks::Clocks;
use crate::steps::{Kind, Source, Step};
use crate::track::TextTrack;

/// A dot or a halo belongs to a click within this many seconds.
const SAME_PRESS: f64 = 0.35;
/// The longest wait for a change, in seconds. Without a log, a later change may be due to a step that was not seen.
const LONGEST_LOGGED: f64 = 30.0;
const LONGEST_SEEN: f64 = 3.0;
/// What changes by itself does so at least once in this many seconds.
const AMBIENT: f64 = 1.1;
/// After a pause of this many seconds, a change counts only if it is the first of any size or brings text.
const PAUSE: f64 = 0.5;
/// The widest caret, in pixels.
const CARET: i32 = 4;
/// The most tiles in one of the specks that a codec's keyframe leaves.
const SPECK: u32 = 4;

struct Press {
    time: f64,
    length: f64,
    /// The box of the dot or the halo that shows it.
    disc: Rect,
}

pub struct Observed<'s, 'a> {
    pub track: &'s TextTrack<'a>,
    pub seen: &'s Interaction,
    pub bursts: &'s [Burst],
    pub clocks: &'s Clocks,
    pub picture: Rect,
    pub end: f64,
}

impl Observed<'_, '_> {
    /// Sets `response` and `settled`. `steps` are all of the session's, in order of time.
    pub fn time_responses(&self, steps: &mut [Step]) {
        for at in 0..steps.len() {
            let next = steps
                .get(at + 1)
                .map_or(self.end, |next| self.press(next).map_or(next.time, |it| it.time.min(next.time)));
            steps[at].pressed_for = self.press(&steps[at]).map(|it| it.length);
            if let Some((first, last)) = self.response(&steps[at], next) {
                (steps[at].response, steps[at].settled) = (Some(to_millisecond(first)), last.map(to_millisecond));
            }
        }
    }

    fn press(&self, step: &Step) -> Option<Press> {
        if step.source == Source::Logged {
            let later = between(
                self.seen.input.as_deref().unwrap_or_default(),
                |it| it.time,
                step.end,
                step.end + LONGEST_SEEN,
            );
            let release = later.iter().find(|it| step.kind == Kind::Click && matches!(it.input, Input::Release { .. }));
            let press =
                Press { time: step.end, length: release.map_or(0.0, |it| it.time - step.end), disc: Rect::default() };
            return matches!(step.kind, Kind::Click | Kind::Key).then_some(press);
        }
        // The lines of "Pointer location" change the whole screen.
        let point = step.point.filter(|_| step.kind == Kind::Click && self.seen.crosshairs.is_empty())?;
        let discs = [&self.seen.halos, &self.seen.touches]
            .map(|all| between(all, |it| it.start, step.time - SAME_PRESS, step.time + SAME_PRESS));
        let disc = discs.into_iter().flatten().find(|it| it.from.distance(point) <= 2 * it.radius)?;
        let reach = 2 * disc.radius;
        Some(Press { time: disc.start, length: disc.end - disc.start, disc: disc.from.pixel().grow(reach, reach) })
    }

    /// The seconds from the press to the first change and, if they end before `next`, to the last.
    fn response(&self, step: &Step, next: f64) -> Option<(f64, Option<f64>)> {
        let Press { time: pressed, disc, .. } = self.press(step)?;
        let patience = if step.source == Source::Logged { LONGEST_LOGGED } else { LONGEST_SEEN };
        let earlier = between(self.bursts, |it| it.start, pressed - AMBIENT, pressed - 0.001);
        let is_disc = |it: &Burst| it.bounds.share_in(disc) > 0.8;
        let is_caused = |it: &&Burst| {
            let is_at_press = step.point.is_some_and(|point| it.bounds.grow(8, 8).contains(point));
            let is_ambient = self.clocks.cover(it.bounds)
                || earlier.iter().any(|old| {
                    is_compact(old.bounds, self.picture) && it.bounds.share_in(old.bounds.grow(16, 16)) > 0.8
                });
            it.bounds.width() > CARET && !is_disc(it) && (is_at_press || !is_ambient) && !self.is_hover(it, pressed)
        };
        let mut changes = between(self.bursts, |it| it.start, pressed, next - 0.001).iter().filter(is_caused);
        let first = changes.next().filter(|it| it.start - pressed <= patience)?;
        // What begins with the disc and beside it may have begun as only the disc.
        if first.start == pressed
            && first.frames > 1
            && first.bounds.overlaps(disc)
            && is_compact(first.bounds, self.picture)
        {
            return None;
        }
        let (mut last, mut was_large) = (first.end, !is_compact(first.bounds, self.picture));
        for burst in changes {
            if burst.start - last > LONGEST_SEEN {
                break;
            }
            let is_large = !is_compact(burst.bounds, self.picture);
            let brings_text = || {
                self.track
                    .starting(burst.start - 0.001, burst.end + 0.001)
                    .any(|id| self.track.spans[id].bounds.overlaps(burst.bounds))
            };
            let is_noise = burst.tiles <= SPECK && burst.frames <= 2;
            if (burst.start - last <= PAUSE && !is_noise) || (is_large && !was_large) || brings_text() {
                (last, was_large) = (last.max(burst.end), was_large || is_large);
            }
        }
        Some((first.start - pressed, (last < next - PAUSE / 5.0).then_some(last - pressed)))
    }

    /// Whether the change is where the pointer has just been moving, since the press.
    fn is_hover(&self, burst: &Burst, pressed: f64) -> bool {
        let from = (burst.start - 0.25).max(pressed + 0.05);
        let moves = between(&self.seen.pointer, |it| it.time, from, burst.start);
        let mut places = moves.iter().copied().chain(moves.first().and_then(|_| self.seen.pointer_at(from)));
        places.any(|it| burst.bounds.height() <= 5 * it.bounds.height() && burst.bounds.overlaps(it.bounds.grow(8, 8)))
    }
}

#[cfg(test)]
mod tests {
    use screenmind_core::geometry::Point;

    use super::*;

    #[test]
    fn a_response_runs_from_the_first_change_to_the_last_and_a_clock_is_neither() {
        let (button, page, clock) =
            (Rect::new(80, 55, 100, 30), Rect::new(0, 100, 800, 400), Rect::new(700, 0, 60, 16));
        let timed = |source, changes: &[(f64, f64, Rect)]| {
            let ticks = (0..9).map(|second| (f64::from(second) + 0.02, f64::from(second) + 0.02, clock));
            let burst = |(start, end, bounds): (f64, f64, Rect)| Burst {
                start,
                end,
                bounds,
                frames: 1,
                tiles: if bounds.area() > 256 { 20 } else { 1 },
                is_erased: false,
            };
            let mut bursts = Vec::from_iter(changes.iter().copied().chain(ticks).map(burst));
            bursts.sort_by(|a, b| a.start.total_cmp(&b.start));
            let mut steps =
                [Step { source, point: Some(Point { x: 120, y: 70 }), ..Step::seen(Kind::Click, 2.0, 2.0) }];
            let (track, seen) = (&TextTrack::new(&[]), &Interaction::default());
            Observed {
                track,
                seen,
                bursts: &bursts,
                clocks: &Clocks::of(&[]),
                picture: Rect::new(0, 0, 800, 600),
                end: 9.0,
            }
            .time_responses(&mut steps);
            (steps[0].response, steps[0].settled)
        };
        assert_eq!(timed(Source::Logged, &[(2.843, 2.843, page)]), (Some(0.843), Some(0.843)));
        assert_eq!(timed(Source::Logged, &[(2.05, 2.1, button), (2.9, 3.2, page)]), (Some(0.05), Some(1.2)));
        assert_eq!(
            timed(Source::Logged, &[(2.05, 2.1, button), (2.5, 2.5, Rect::new(0, 0, 16, 16))]),
            (Some(0.05), Some(0.1))
        );
        assert_eq!(timed(Source::Logged, &[(2.05, 9.0, button)]), (Some(0.05), None));
        assert_eq!([timed(Source::Logged, &[]), timed(Source::Seen, &[(2.843, 2.843, page)])], [(None, None); 2]);
    }
}
