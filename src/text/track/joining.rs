//! Joins observations into the spans of the text track, now that their text is known.
//!
//! Pixels alone split a line whenever it is zoomed, highlighted, passed by the pointer or scrolled by
//! part of a pixel. They also let through half-typed and half-hidden states, and things that are not text.

use std::collections::HashMap;

use crate::base::geometry::Rect;
use crate::session::span::{DOUBTFUL, Span};
use crate::text::track::observation::Observation;
use crate::text::track::similarity::Letters;
use crate::text::{HELD, Reading};
use crate::vision::BRIEF;
use crate::vision::settle::SETTLE;

/// The longest that a line can be lost from sight, in seconds, without having left.
const LONGEST_GAP: f64 = 1.1;
/// A reading this confident is taken at its word.
const SURE: f32 = 85.0;
/// The most characters that the pointer can spoil.
const UNDER_POINTER: f64 = 5.0;

/// A short counter whose values last less than this many seconds is told by those it starts and rests on.
const RACING: f64 = 0.35;
const LONGEST_COUNTER: usize = 24;

/// A span, and what it means for keyframes and events.
pub struct JoinedLine {
    pub span: Span,
    /// It was a brief event.
    pub is_brief: bool,
    /// It is one more state of a clock or counter.
    pub tick: bool,
}

struct Candidate {
    seen: Observation,
    reading: Reading,
    letters: Letters,
    /// How long the state that was read stood still.
    still: f64,
    /// The box of the state that was read.
    read_box: Rect,
    /// How many states of the same clock or counter came before it.
    ticks: u32,
    /// It is one of the values that a counter raced through.
    is_passing_value: bool,
    /// Until when a part of it stayed in view, with the rest under a menu or a dialog.
    covered_until: f64,
    /// For each of its readings, the weight of the states that were read so.
    votes: HashMap<String, f32>,
}

impl Candidate {
    fn lasted(&self) -> f64 {
        self.seen.end - self.seen.start()
    }

    fn is_held(&self) -> bool {
        self.lasted() >= HELD
    }

    /// Seen only while it was changing or moving.
    fn is_transient(&self) -> bool {
        self.seen.still < SETTLE && !self.is_held()
    }

    fn trust(&self) -> f32 {
        let penalty = 25.0 * f32::from(self.seen.is_occluded) + 8.0 * f32::from(self.letters.touches_border());
        self.reading.confidence + 6.0 * self.still.min(1.0) as f32 - penalty
    }

    /// Two readings that agree outvote one that is trusted two points more.
    fn weight(&self) -> f32 {
        ((self.trust() - 100.0) / 3.0).exp()
    }

    /// Icons, photographs and scripts that the recognizer does not know are read as short, uncertain strings.
    fn is_text(&self) -> bool {
        let letters = self.reading.text.chars().filter(|c| c.is_alphanumeric()).count();
        let needed = match letters {
            0 if self.reading.text.chars().all(|c| "{}[]();,".contains(c)) => SURE,
            0 => return false,
            ..4 if self.is_transient() => return false,
            _ if self.is_transient() => SURE,
            1 => 88.0,
            2..4 => 84.0,
            4..8 => 76.0,
            _ => 66.0,
        };
        !self.reading.text.is_empty() && self.reading.confidence >= needed
    }

    fn is_followed_in_place_by(&self, next: &Self) -> bool {
        let (last, first) = (self.seen.last_place().bounds, next.seen.places[0].bounds);
        last.overlaps(first) && last.shares_row(first)
    }

    /// Whether this is `whole` with its top or bottom scrolled out of its pane.
    fn is_cut_from(&self, whole: &Self) -> bool {
        let (own, other) = (self.read_box, whole.read_box);
        (own.left - other.left).abs() <= 3
            && (own.right - other.right).abs() <= other.height() / 2
            && own.height() + 2 <= other.height()
            && self.reading.confidence + 2.0 < whole.reading.confidence
            && self.letters.differs_by_at_most(&whole.letters, 0.5)
    }

    /// Whether this is `other` as it reads with the pointer on it, and not a new value of a counter that was clicked.
    fn is_garbled_from(&self, other: &Self) -> bool {
        let is_new_value = self.reading.confidence >= SURE
            && self.letters.count() == other.letters.count()
            && self.letters.has_same_words(&other.letters);
        let share = (UNDER_POINTER / other.letters.count().max(1) as f64).min(0.5);
        self.seen.is_occluded && !is_new_value && self.letters.differs_by_at_most(&other.letters, share)
    }

    /// Whether `next` is this same line seen again, with how sure that is: lower is surer.
    fn continuation(&self, next: &Self) -> Option<u8> {
        if next.seen.start() <= self.covered_until + BRIEF
            && self.letters.equals(&next.letters)
            && self.is_followed_in_place_by(next)
        {
            return Some(0);
        }
        let gap = next.seen.start() - self.seen.end;
        let in_motion =
            self.is_transient() || next.is_transient() || self.seen.places.len() > 1 || next.seen.places.len() > 1;
        let allowed = if in_motion {
            LONGEST_GAP
        } else if self.lasted() >= BRIEF {
            BRIEF
        } else {
            2.0 * SETTLE
        };
        if gap > allowed {
            return None;
        }
        let in_place = self.is_followed_in_place_by(next);
        if self.letters.equals(&next.letters) {
            return Some(u8::from(!in_place));
        }
        if in_place
            && (self.is_garbled_from(next)
                || next.is_garbled_from(self)
                || self.letters.equals_within_borders(&next.letters))
        {
            return Some(2);
        }
        if in_motion && (self.is_cut_from(next) || next.is_cut_from(self)) {
            return Some(2);
        }
        if !(in_place || in_motion) || !self.letters.differs_by_at_most(&next.letters, 0.25) {
            return None;
        }
        let (worse, better) = if self.trust() < next.trust() { (self, next) } else { (next, self) };
        let both_sure = worse.reading.confidence >= SURE;
        let is_misreading = if self.letters.looks_like(&next.letters) {
            !(both_sure && in_place && self.is_held() && next.is_held() && self.letters.has_same_digits(&next.letters))
        } else if both_sure || !in_place {
            worse.is_transient() && !both_sure && (in_place || self.letters.has_same_digits(&next.letters))
        } else {
            let doubt = better.reading.confidence - worse.reading.confidence;
            worse.is_transient()
                || (self.letters.has_same_digits(&next.letters) && !worse.is_held() && doubt > 0.0)
                || doubt > 8.0
        };
        is_misreading.then_some(2 + u8::from(!in_place))
    }

    fn absorb(&mut self, mut next: Self) {
        let own = self.weight();
        let own = *self.votes.entry(self.reading.text.clone()).or_insert(own);
        let votes = self.votes.entry(next.reading.text.clone()).or_default();
        *votes += next.weight();
        let wins = if next.reading.text == self.reading.text { next.trust() > self.trust() } else { *votes > own };
        if self.is_cut_from(&next) || (wins && !next.is_cut_from(self)) {
            (self.seen.read_at, self.seen.ink, self.seen.background, self.seen.pane) =
                (next.seen.read_at, next.seen.ink, next.seen.background, next.seen.pane);
            (self.reading, self.letters, self.still, self.read_box) =
                (next.reading, next.letters, next.still, next.read_box);
            self.seen.is_occluded = next.seen.is_occluded;
        }
        if next.seen.places[0].bounds.distance(self.seen.last_place().bounds) <= 2 {
            next.seen.places.remove(0);
        }
        self.seen.places.append(&mut next.seen.places);
        self.seen.end = self.seen.end.max(next.seen.end);
        self.seen.still = self.seen.still.max(next.seen.still);
        self.seen.is_brief &= next.seen.is_brief && self.lasted() < BRIEF;
    }

    /// Whether this is a piece of `whole`, found while a blinking caret or the pointer split it.
    fn is_within(&self, whole: &Self) -> bool {
        let is_during = self.seen.start() >= whole.seen.start() - BRIEF && self.seen.end <= whole.seen.end + BRIEF;
        let place_then =
            || whole.seen.places.iter().rfind(|place| place.time <= self.seen.start()).unwrap_or(&whole.seen.places[0]);
        is_during
            && self.letters.count() < whole.letters.count()
            && self.seen.end.min(whole.seen.end) - self.seen.start().max(whole.seen.start()) > SETTLE
            && self.seen.places[0].bounds.share_in(place_then().bounds) > 0.6
            && self.letters.is_part_of(&whole.letters)
    }

    /// Whether this is only a half-typed, half-hidden or blurred state of `whole`.
    fn is_fragment_of(&self, whole: &Self) -> bool {
        let in_place = self.is_followed_in_place_by(whole) || whole.is_followed_in_place_by(self);
        let is_weak = !self.is_held() || (in_place && self.reading.confidence + 8.0 < whole.reading.confidence);
        let is_lesser = (self.letters.count(), self.trust()) < (whole.letters.count(), whole.trust());
        let is_edit = self.letters.count() + 1 >= whole.letters.count()
            && !self.letters.has_same_digits(&whole.letters)
            && self.reading.confidence >= SURE;
        is_weak && is_lesser && !is_edit && (in_place || self.is_transient()) && self.letters.is_part_of(&whole.letters)
    }
}

/// `readings` are indexed by the numbers in `observations`. The result is in order of appearance, then from the top.
pub fn join(mut observations: Vec<Observation>, readings: &[Reading]) -> Vec<JoinedLine> {
    observations.sort_by(|a, b| a.start().total_cmp(&b.start()));
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for seen in observations {
        let reading = readings.get(seen.reading).cloned().unwrap_or_default();
        let mut next = Candidate {
            letters: Letters::of(&reading.text),
            reading,
            still: seen.still,
            read_box: seen.places[0].bounds,
            seen,
            ticks: 0,
            is_passing_value: false,
            covered_until: f64::NEG_INFINITY,
            votes: HashMap::new(),
        };
        let start = next.seen.start();
        open.retain(|&at| candidates[at].seen.end.max(candidates[at].covered_until) + LONGEST_GAP >= start);
        // Times come from tiles, which lines share, so a line's two stays can overlap a little.
        let ended = || {
            open.iter().copied().filter(|&at| {
                candidates[at].seen.end <= (start + BRIEF).min(next.seen.end)
                    && candidates[at].seen.last_place().time < start
            })
        };
        let distance = |at: usize| candidates[at].seen.last_place().bounds.distance(next.seen.places[0].bounds);
        if let Some((_, _, at)) =
            ended().filter_map(|at| Some((candidates[at].continuation(&next)?, distance(at), at))).min()
        {
            candidates[at].absorb(next);
            continue;
        }
        let is_covered = |&at: &usize| {
            let whole = &candidates[at];
            next.seen.places[0].bounds.share_in(whole.seen.last_place().bounds) > 0.6
                && next.letters.count() >= 4
                && next.letters.is_part_of(&whole.letters)
        };
        let covered = ended().find(is_covered);
        let is_earlier_state = |&at: &usize| {
            candidates[at].is_followed_in_place_by(&next) && candidates[at].letters.has_same_words(&next.letters)
        };
        if let Some(earlier) = ended().rfind(is_earlier_state).filter(|&at| candidates[at].lasted() < 2.0 * HELD) {
            next.ticks = candidates[earlier].ticks + 1;
            let earlier = &mut candidates[earlier];
            earlier.is_passing_value =
                earlier.ticks > 0 && earlier.lasted() < RACING && earlier.letters.count() <= LONGEST_COUNTER;
        }
        if let Some(at) = covered {
            candidates[at].covered_until = candidates[at].covered_until.max(next.seen.end);
        }
        open.push(candidates.len());
        candidates.push(next);
    }
    candidates.retain(|candidate| candidate.is_text() && !candidate.is_passing_value);
    let fragments = fragments(&candidates);
    let wholes = candidates.into_iter().zip(fragments).filter(|(_, is_fragment)| !is_fragment);
    let mut lines: Vec<JoinedLine> = wholes.map(|(candidate, _)| finish(candidate)).collect();
    let place = |line: &JoinedLine| (line.span.bounds.top, line.span.bounds.left);
    lines.sort_by(|a, b| a.span.start.total_cmp(&b.span.start).then(place(a).cmp(&place(b))));
    lines
}

fn fragments(candidates: &[Candidate]) -> Vec<bool> {
    let mut fragments = vec![false; candidates.len()];
    let mut open: Vec<usize> = Vec::new();
    for (at, candidate) in candidates.iter().enumerate() {
        open.retain(|&earlier| candidates[earlier].seen.end + LONGEST_GAP >= candidate.seen.start());
        for &earlier in &open {
            let other = &candidates[earlier];
            let follows = other.seen.end <= candidate.seen.start() + BRIEF;
            fragments[at] = fragments[at] || candidate.is_within(other) || (follows && candidate.is_fragment_of(other));
            fragments[earlier] =
                fragments[earlier] || other.is_within(candidate) || (follows && other.is_fragment_of(candidate));
        }
        open.push(at);
    }
    fragments
}

fn finish(candidate: Candidate) -> JoinedLine {
    let Candidate { mut seen, reading, ticks, .. } = candidate;
    let hex = |[red, green, blue]: [u8; 3]| format!("#{red:02x}{green:02x}{blue:02x}");
    let first = seen.places.remove(0);
    let is_clear = reading.confidence >= SURE && reading.text.chars().filter(|c| c.is_alphanumeric()).count() >= 6;
    JoinedLine {
        is_brief: seen.is_brief && ticks == 0 && is_clear,
        tick: ticks >= 4,
        span: Span {
            text: reading.text,
            start: first.time,
            end: seen.end,
            bounds: first.bounds,
            confidence: (reading.confidence.round() as u8).min(if reading.has_doubt { DOUBTFUL } else { 100 }),
            read_at: seen.read_at,
            ink: hex(seen.ink),
            background: hex(seen.background),
            pane: seen.pane,
            moves: seen.places,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::span::Place;

    /// Start, end, text and confidence.
    type Seen<'a> = (f64, f64, &'a str, f32);

    /// Of observations that all stood in one place.
    fn joined(seen: &[Seen]) -> Vec<String> {
        let observation = |(reading, &(time, end, text, _)): (usize, &Seen)| Observation {
            end,
            places: vec![Place { time, bounds: Rect::new(10, 10, 8 * text.len() as i32, 14) }],
            reading,
            read_at: time,
            still: end - time,
            is_brief: false,
            is_occluded: false,
            ink: [0; 3],
            background: [255; 3],
            pane: [0, 640],
        };
        let reading = |&(.., text, confidence): &Seen| Reading { text: text.into(), confidence, has_doubt: false };
        let lines = join(seen.iter().enumerate().map(observation).collect(), &Vec::from_iter(seen.iter().map(reading)));
        lines.iter().map(|JoinedLine { span, .. }| format!("{}-{} {}", span.start, span.end, span.text)).collect()
    }

    #[test]
    fn states_of_one_line_are_joined_and_changes_are_not() {
        let cases: [(&[Seen], &[&str]); 7] = [
            (&[(0.0, 2.0, "Save changes", 95.0), (2.1, 4.0, "Save changes", 95.0)], &["0-4 Save changes"]),
            (
                &[(0.0, 2.0, "Save changes", 95.0), (5.0, 7.0, "Save changes", 95.0)],
                &["0-2 Save changes", "5-7 Save changes"],
            ),
            (&[(0.0, 2.0, "Save chanqes", 80.0), (2.0, 4.0, "Save changes", 95.0)], &["0-4 Save changes"]),
            (
                &[(0.0, 2.0, "Total 41.00", 95.0), (2.0, 4.0, "Total 47.00", 95.0)],
                &["0-2 Total 41.00", "2-4 Total 47.00"],
            ),
            (&[(0.0, 0.3, "git che", 95.0), (0.3, 4.0, "git checkout", 95.0)], &["0.3-4 git checkout"]),
            (&[(0.0, 2.0, "@a", 70.0)], &[]),
            (&[(0.0, 2.0, "});", 95.0)], &["0-2 });"]),
        ];
        for (seen, expected) in cases {
            assert_eq!(joined(seen), expected);
        }
    }
}
