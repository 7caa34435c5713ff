//! A span under construction, and the rules for whether a later observation continues it.

use std::collections::HashMap;

use screenmind_core::colour::hex;
use screenmind_core::geometry::Rect;
use screenmind_core::session::span::{HELD, Place, Span};
use screenmind_vision::BRIEF;
use screenmind_vision::change::settle::SETTLE;

use crate::Reading;
use crate::detect::tiny::TINY;
use crate::track::observation::Observation;
use crate::track::pieces::pieced;
use crate::track::shifts::Shifts;
use crate::track::similarity::Letters;
use crate::track::tracker::STEADY;

/// Longest time, in seconds, that a line can be missing and still continue the same span.
pub const LONGEST_GAP: f64 = 1.1;
/// Score from which a reading is trusted.
pub const SURE: f32 = 85.0;
/// Most characters that the pointer can cause to be misread.
const UNDER_POINTER: f64 = 5.0;

/// One or more observations of a line, with the best reading among them.
pub struct LineCandidate {
    pub seen: Observation,
    pub reading: Reading,
    pub letters: Letters,
    /// Seconds for which the observation that gave `reading` stood still.
    pub still: f64,
    /// The box of the observation that gave `reading`.
    pub read_box: Rect,
    /// Number of earlier values of the same clock or counter.
    pub ticks: u32,
    /// The line is an intermediate value of a counter.
    pub is_passing_value: bool,
    /// The time until which part of the line stayed in view, with the rest under a menu or a dialog.
    pub covered_until: f64,
    /// The line is the visible part of another line, cut off by the edge of a dialog or a pane.
    pub is_remnant: bool,
    /// For each text read, the total weight of the observations that gave it.
    votes: HashMap<String, f32>,
}

impl LineCandidate {
    pub fn new(mut seen: Observation, reading: Reading) -> Self {
        for Place { bounds, .. } in &mut seen.places {
            (bounds.left, bounds.right) = (bounds.left + reading.margins[0], bounds.right - reading.margins[1]);
        }
        Self {
            letters: Letters::of(&reading.text),
            reading,
            still: seen.still,
            read_box: seen.places[0].bounds,
            seen,
            ticks: 0,
            is_passing_value: false,
            covered_until: f64::NEG_INFINITY,
            is_remnant: false,
            votes: HashMap::new(),
        }
    }

    pub fn lasted(&self) -> f64 {
        self.seen.end - self.seen.start()
    }

    fn is_held(&self) -> bool {
        self.lasted() >= HELD
    }

    /// Whether the line was seen only while it was changing or moving.
    fn is_transient(&self) -> bool {
        self.seen.still < SETTLE && !self.is_held()
    }

    /// The share of the vote that went to other texts than `reading`'s, from 0 to 1.
    pub fn dissent(&self) -> f32 {
        let own = self.votes.get(&self.reading.text);
        own.map_or(0.0, |own| 1.0 - own / self.votes.values().sum::<f32>())
    }

    /// The score, raised for standing still, and lowered for the pointer or a border on the line.
    fn trust(&self) -> f32 {
        let flaws = [(self.seen.is_occluded, 25.0), (self.letters.touches_border(), 8.0)];
        let penalty: f32 = flaws.iter().filter(|(applies, _)| *applies).map(|(_, points)| points).sum();
        self.reading.score + 6.0 * self.still.min(1.0) as f32 - penalty
    }

    /// The weight of this reading's vote. Two readings that agree outvote one whose `trust` is two points higher.
    fn weight(&self) -> f32 {
        ((self.trust() - 100.0) / 3.0).exp()
    }

    pub fn span(&self, confidence: u8) -> Span {
        let Observation { end, places, read_at, ink, background, pane, .. } = &self.seen;
        Span {
            text: self.reading.text.clone(),
            start: places[0].time,
            end: *end,
            bounds: places[0].bounds,
            confidence,
            read_at: *read_at,
            ink: hex(*ink),
            background: hex(*background),
            pane: *pane,
            moves: places[1..].to_vec(),
            gaps: self.reading.gaps.iter().map(|gap| gap.map(|x| x - self.reading.margins[0])).collect(),
            is_cut: self.is_remnant,
        }
    }

    /// Whether a line that is not legible still looks like text, and so should be reported as unread.
    pub fn is_unread(&self) -> bool {
        let letters = self.reading.text.chars().filter(|c| c.is_alphanumeric()).count();
        let (width, height) = (self.read_box.width(), self.read_box.height());
        // Of tiny print the recognizer may give no letter at all.
        let is_tiny_line = (TINY - 2..=TINY).contains(&height) && width >= 8 * height && self.reading.text.is_empty();
        let is_wordlike = is_tiny_line || (letters >= 4 && width >= 5 * height / 2 && self.has_a_word());
        self.is_held()
            && !self.seen.is_on_picture
            && !self.seen.is_mark
            && (is_wordlike || (self.reading.is_on_grid && self.letters.count() > 0))
    }

    fn has_a_word(&self) -> bool {
        self.reading.first.is_none_or(|first| first.words.any_is_text >= 0.5)
    }

    /// Whether a line with too few letters for `is_unread` would count as unread if it stood among lines of code.
    pub fn may_be_code(&self) -> bool {
        let is_wider_than_an_icon = 3 * self.read_box.width() >= 4 * self.read_box.height();
        let may_be_signs = if self.seen.is_mark { self.letters.count() > 0 } else { is_wider_than_an_icon };
        self.is_held() && !self.seen.is_on_picture && may_be_signs
    }

    pub fn is_followed_in_place_by(&self, next: &Self) -> bool {
        let (last, first) = (self.seen.last_place().bounds, next.seen.places[0].bounds);
        last.overlaps(first) && last.shares_row(first)
    }

    /// Whether this is `whole` with its top or bottom scrolled out of its pane.
    fn is_cut_from(&self, whole: &Self) -> bool {
        let (own, other) = (self.read_box, whole.read_box);
        (own.left - other.left).abs() <= 3
            && (own.right - other.right).abs() <= other.height() / 2
            && own.height() + 2 <= other.height()
            && self.reading.score + 2.0 < whole.reading.score
            && self.letters.differs_by_at_most(&whole.letters, 0.5)
    }

    /// Whether this is `whole` on another row, where something touched its end and hid it from the detector.
    fn lacks_end_of(&self, whole: &Self) -> bool {
        let (own, other) = (self.read_box, whole.read_box);
        let (short, long) = (self.reading.text.as_str(), &whole.reading.text);
        !own.shares_row(other)
            && other.width() > own.width() + other.height()
            && whole.reading.score >= SURE.max(self.reading.score - 2.0)
            && !whole.seen.is_occluded
            // An extra sign beyond a space is not a missing end.
            && (long.strip_prefix(short).is_some_and(|rest| rest.starts_with(|it| it != ' '))
                || long.strip_suffix(short).is_some_and(|rest| rest.ends_with(|it| it != ' ')))
    }

    /// Whether this is `other` as it reads with the pointer on it, and not a new value of a counter that was clicked.
    fn is_garbled_from(&self, other: &Self) -> bool {
        let is_new_value = self.reading.score >= SURE
            && self.letters.count() == other.letters.count()
            && self.letters.has_same_words(&other.letters);
        let share = (UNDER_POINTER / other.letters.count().max(1) as f64).min(0.5);
        self.seen.is_occluded && !is_new_value && self.letters.differs_by_at_most(&other.letters, share)
    }

    /// If `next` is this same line seen again, the rank of the match, from 0 (surest) to 3.
    pub fn continuation(&self, next: &Self, shifts: &Shifts) -> Option<u8> {
        if next.seen.start() <= self.covered_until + BRIEF
            && self.letters.equals(&next.letters)
            && self.is_followed_in_place_by(next)
        {
            return Some(0);
        }
        let gap = next.seen.start() - self.seen.end;
        let in_place = self.is_followed_in_place_by(next);
        let in_motion =
            self.is_transient() || next.is_transient() || self.seen.places.len() > 1 || next.seen.places.len() > 1;
        // A line is lost for long only while it moves. One that was at rest, and is back in its place or at rest in another, has been gone.
        let was_moving = self.seen.places[1..].last().is_some_and(|it| self.seen.end - it.time <= LONGEST_GAP);
        let is_moving = next.seen.places.get(1).is_some_and(|it| it.time - next.seen.start() <= LONGEST_GAP);
        let is_at_rest =
            !self.is_transient() && !was_moving && !is_moving && (in_place || (self.is_held() && next.is_held()));
        let allowed = if in_motion && !is_at_rest {
            LONGEST_GAP
        } else if self.lasted() >= BRIEF {
            BRIEF
        } else {
            2.0 * SETTLE
        };
        if gap > allowed {
            return None;
        }
        let (from, to) = (self.seen.last_place(), next.seen.places[0]);
        let is_steady = !self.is_transient() && !next.is_transient();
        let is_equal = self.letters.equals(&next.letters);
        match shifts.allow(from.bounds, self.seen.end, to).filter(|_| is_steady) {
            Some(false) if !(in_place && is_equal) => return None,
            None if is_steady && !in_place && self.letters.count() < 4 => return None,
            _ if is_equal => return Some(u8::from(!in_place)),
            _ => {}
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
        let both_sure = worse.reading.score >= SURE;
        let is_misreading = if self.letters.looks_like(&next.letters) {
            !(both_sure && in_place && self.is_held() && next.is_held() && self.letters.has_same_digits(&next.letters))
        } else if both_sure || !in_place {
            worse.is_transient() && !both_sure && (in_place || self.letters.has_same_digits(&next.letters))
        } else {
            let doubt = better.reading.score - worse.reading.score;
            worse.is_transient()
                || (self.letters.has_same_digits(&next.letters) && !worse.is_held() && doubt > 0.0)
                || doubt > 8.0
        };
        is_misreading.then_some(2 + u8::from(!in_place))
    }

    /// Merges `next`, a continuation of this line, and keeps the reading that wins the vote.
    pub fn absorb(&mut self, mut next: Self) {
        let own = self.weight();
        let own = *self.votes.entry(self.reading.text.clone()).or_insert(own);
        let votes = self.votes.entry(next.reading.text.clone()).or_default();
        *votes += next.weight();
        let wins = if next.reading.text == self.reading.text { next.trust() > self.trust() } else { *votes > own };
        let is_part = |part: &Self, whole: &Self| part.is_cut_from(whole) || part.lacks_end_of(whole);
        if is_part(self, &next) || (wins && !is_part(&next, self)) {
            // The first box may have lacked an end of the line.
            let (left, right) = (next.read_box.left - self.read_box.left, next.read_box.right - self.read_box.right);
            if self.lacks_end_of(&next) && next.read_box.intersect(self.read_box).width() > 0 {
                for Place { bounds, .. } in
                    self.seen.places.iter_mut().filter(|it| it.bounds.left == self.read_box.left)
                {
                    (bounds.left, bounds.right) = (bounds.left + left, bounds.right + right);
                }
            }
            (self.seen.read_at, self.seen.ink, self.seen.background, self.seen.pane) =
                (next.seen.read_at, next.seen.ink, next.seen.background, next.seen.pane);
            (self.reading, self.letters, self.still, self.read_box) =
                (next.reading, next.letters, next.still, next.read_box);
            self.seen.is_occluded = next.seen.is_occluded;
            self.is_remnant &= next.seen.abuts_edge.contains(&true);
        }
        if next.seen.places[0].bounds.distance(self.seen.last_place().bounds) <= 2 {
            next.seen.places.remove(0);
        }
        self.seen.places.append(&mut next.seen.places);
        self.seen.end = self.seen.end.max(next.seen.end);
        self.seen.still = self.seen.still.max(next.seen.still);
        self.seen.is_brief &= next.seen.is_brief && self.lasted() < BRIEF;
    }

    /// If this and `next` are the two ends of one line, each cut by an edge, returns the whole text and the pixels that
    /// this piece lacks at its left.
    pub fn pieced_with(&self, next: &Self) -> Option<(String, i32)> {
        let (own, other) = (self.seen.last_place().bounds, next.seen.places[0].bounds);
        if !own.shares_row(other) || !own.overlaps(other) || self.is_transient() || next.is_transient() {
            return None;
        }
        let joined = |left: &Self, right: &Self| {
            let are_cut = left.seen.abuts_edge[1] && right.seen.abuts_edge[0];
            are_cut.then(|| pieced(&left.reading.text, &right.reading.text))?
        };
        let advance = |count: usize| count as i32 * other.width() / next.reading.text.chars().count() as i32;
        let after = joined(self, next).map(|(whole, _)| (whole, 0));
        after.or_else(|| joined(next, self).map(|(whole, before)| (whole, advance(before))))
    }

    /// Merges `next`, the line's other end, given the result of `pieced_with`.
    pub fn complete(&mut self, mut next: Self, (whole, lacked): (String, i32)) {
        self.seen.places.iter_mut().for_each(|place| place.bounds.left = (place.bounds.left - lacked).max(0));
        let side = usize::from(lacked == 0);
        self.seen.abuts_edge[side] = next.seen.abuts_edge[side];
        self.reading.score = self.reading.score.min(next.reading.score);
        self.reading.has_doubt |= next.reading.has_doubt;
        (self.letters, self.reading.text, self.reading.gaps) = (Letters::of(&whole), whole, Vec::new());
        (self.is_remnant, self.seen.is_brief, self.seen.end) = (false, false, next.seen.end);
        self.votes.clear();
        self.seen.places.append(&mut next.seen.places);
    }

    /// Whether this is what stays in view of `whole` while something covers the rest. A line has replaced it instead
    /// if it is as wide, has another number, or has its letters in other places.
    pub fn is_uncovered_part_of(&self, whole: &Self) -> bool {
        let (own, other) = (self.seen.places[0].bounds, whole.seen.last_place().bounds);
        let shares = [own.left, own.right].map(|x| f64::from(x - other.left) / f64::from(other.width()));
        own.share_in(other) > 0.6
            && own.width() + own.height() / 2 < other.width()
            && (4..whole.letters.count()).contains(&self.letters.count())
            && !self.letters.has_same_words(&whole.letters)
            && self.letters.is_part_of(&whole.letters.between(shares))
    }

    /// Whether this is `whole` cut off by the edge of a dialog or a pane, rather than shortened by an edit.
    pub fn is_remnant_of(&self, whole: &Self) -> bool {
        let (own, other) = (self.seen.places[0].bounds, whole.seen.last_place().bounds);
        let (lost, is_inside) =
            ([own.left - other.left, other.right - own.right], own.share_in(other.grow(3, 3)) > 0.9);
        let is_cut = |side: usize| self.seen.abuts_edge[side] && 2 * lost[side] > own.height();
        is_inside && (is_cut(0) || is_cut(1)) && self.letters.is_part_of(&whole.letters)
    }

    /// Whether this is a piece or a copy of `whole`, found while a blinking caret or the pointer split it.
    pub fn is_within(&self, whole: &Self) -> bool {
        let is_during = self.seen.start() >= whole.seen.start() - BRIEF && self.seen.end <= whole.seen.end + BRIEF;
        let (start, end) = (self.seen.start().max(whole.seen.start()), self.seen.end.min(whole.seen.end));
        // Lines that scroll together are timed a little apart, so their places are compared well after the start.
        let [own, other] = [self, whole].map(|it| it.seen.bounds_at(start.midpoint(end)));
        is_during
            && (self.letters.count(), self.lasted()) < (whole.letters.count(), whole.lasted())
            && (self.letters.count() < whole.letters.count() || self.letters.looks_like(&whole.letters))
            && end - start > SETTLE
            && own.share_in(other) > 0.6
            && self.letters.is_part_of(&whole.letters)
    }

    /// Whether this is only a half-typed, half-hidden or blurred state of `whole`.
    pub fn is_fragment_of(&self, whole: &Self) -> bool {
        let in_place = self.is_followed_in_place_by(whole) || whole.is_followed_in_place_by(self);
        let is_weak = !self.is_held() || (in_place && self.reading.score + 8.0 < whole.reading.score);
        let is_lesser = (self.letters.count(), self.trust()) < (whole.letters.count(), whole.trust());
        let is_edit = self.letters.count() + 1 >= whole.letters.count()
            && !self.letters.has_same_digits(&whole.letters)
            && self.reading.score >= SURE;
        // As a menu fades, its icons pass for more letters.
        let outlasts = whole.is_transient() && self.lasted() >= BRIEF && self.reading.score >= SURE;
        // A worse reading of the same box has stray letters, and another line may hold these letters by chance.
        let (own, other) = (self.read_box, whole.read_box);
        let is_better = self.reading.score >= SURE && self.trust() > whole.trust();
        let is_as_long = own.width() + own.height() > other.width();
        let is_aligned = (own.left - other.left).abs().min((own.right - other.right).abs()) <= own.height();
        let is_whole = self.letters.equals(&whole.letters) || (self.reading.score >= SURE && !is_aligned);
        let stands_alone = (is_better && is_as_long) || (self.still >= STEADY && is_whole);
        is_weak
            && !stands_alone
            && is_lesser
            && !outlasts
            && !is_edit
            && (in_place || self.is_transient())
            && self.letters.is_part_of(&whole.letters)
    }
}
