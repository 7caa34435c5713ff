//! Ranks the moments at which the picture changes, and notes the stretches in which it keeps changing.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::BRIEF;
use super::activity::Activity;
use super::change::Change;
use crate::geometry::Rect;

const MOST_TRANSITIONS: usize = 300;
/// A change stands out, or does not, from those of the last so many seconds.
const MEMORY: f64 = 0.3;
/// After a pause of this many seconds any change stands out.
const PAUSE: f64 = 0.08;
const RESTLESS_WEIGHT: f32 = 0.1;
/// A state that is soon changed again is what a screenshot would miss.
const SHORT_LIVED_WEIGHT: f32 = 8.0;
/// More than a caret, a letter or the pointer, in pixels turned from black to white.
pub const NOTICEABLE: f32 = 400.0;

/// A frame that differs from the one before, and not as part of a movement already under way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Transition {
    pub time: f64,
    pub strength: f32,
    #[serde(rename = "box")]
    pub bounds: Rect,
}

/// An unbroken run of noticeable changes, or a single one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stir {
    pub start: f64,
    pub end: f64,
    #[serde(rename = "box")]
    pub bounds: Rect,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Motion {
    /// Strongest first.
    pub transitions: Vec<Transition>,
    /// Whether weaker transitions were left out.
    pub is_abridged: bool,
    pub stirs: Vec<Stir>,
}

impl Motion {
    /// Takes what happened after `seam` from `later` instead.
    pub fn append(&mut self, later: Self, seam: f64) {
        self.transitions.retain(|transition| transition.time <= seam);
        self.transitions.extend(later.transitions.into_iter().filter(|transition| transition.time > seam));
        self.is_abridged |= later.is_abridged;
        self.abridge();
        self.stirs.retain(|stir| stir.start <= seam);
        later.stirs.into_iter().filter(|stir| stir.end > seam).for_each(|stir| self.add(stir));
    }

    fn add(&mut self, stir: Stir) {
        match self.stirs.last_mut().filter(|last| stir.start - last.end <= MEMORY) {
            Some(last) => (last.end, last.bounds) = (last.end.max(stir.end), last.bounds.union(stir.bounds)),
            None => self.stirs.push(stir),
        }
    }

    fn abridge(&mut self) {
        self.transitions.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        self.is_abridged |= self.transitions.len() > MOST_TRANSITIONS;
        self.transitions.truncate(MOST_TRANSITIONS);
    }
}

#[derive(Default)]
pub struct MotionFinder {
    /// Every recent change, with its plain size as its strength, and whether it is a transition.
    recent: VecDeque<(Transition, bool)>,
    motion: Motion,
}

impl MotionFinder {
    /// Only the part of `change` that touches `area` counts.
    pub fn push(&mut self, time: f64, change: &Change, activity: &Activity, area: Rect) {
        let Some(step) = measure(time, change, activity, area) else { return };
        while self.recent.front().is_some_and(|(old, _)| time - old.time >= BRIEF) {
            self.settle_oldest();
        }
        let stands_out = self.stands_out(step);
        self.recent.push_back((step, stands_out));
        if step.strength >= NOTICEABLE {
            self.motion.add(Stir { start: time, end: time, bounds: step.bounds });
        }
    }

    pub fn finish(mut self) -> Motion {
        while !self.recent.is_empty() {
            self.settle_oldest();
        }
        self.motion.abridge();
        self.motion
    }

    fn stands_out(&self, step: Transition) -> bool {
        let rivals = |within: f64, share: f32| {
            let is_rival =
                |(old, _): &&(Transition, bool)| step.time - old.time <= within && old.strength > share * step.strength;
            self.recent.iter().filter(is_rival).count()
        };
        rivals(PAUSE, 0.1) == 0 || rivals(MEMORY, 0.5) < 2
    }

    /// Ranks the oldest recent change, now that what follows it is known.
    fn settle_oldest(&mut self) {
        let Some((mut transition, true)) = self.recent.pop_front() else { return };
        let undoes = |(later, _): &&(Transition, bool)| {
            later.bounds.overlaps(transition.bounds) && 5.0 * later.strength >= transition.strength
        };
        // Once or twice is a flash or a jump. More is an animation.
        if transition.strength >= NOTICEABLE && (1..=2).contains(&self.recent.iter().filter(undoes).count()) {
            transition.strength *= SHORT_LIVED_WEIGHT;
        }
        self.motion.transitions.push(Transition { strength: transition.strength.round(), ..transition });
        if self.motion.transitions.len() > 2 * MOST_TRANSITIONS {
            self.motion.abridge();
        }
    }
}

fn measure(time: f64, change: &Change, activity: &Activity, area: Rect) -> Option<Transition> {
    let (mut strength, mut bounds) = (0.0, [None::<Rect>; 2]);
    for (&tile, &distance) in change.tiles.iter().zip(&change.distances) {
        let rect = activity.grid.rect(tile);
        if rect.overlaps(area) {
            let is_restless = activity.is_restless(tile);
            strength += distance as f32 / 255.0 * if is_restless { RESTLESS_WEIGHT } else { 1.0 };
            let bounds = &mut bounds[usize::from(is_restless)];
            *bounds = Some(bounds.map_or(rect, |bounds| bounds.union(rect)));
        }
    }
    Some(Transition { time, strength, bounds: bounds[0].or(bounds[1])? })
}
