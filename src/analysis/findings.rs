//! What the frame pass adds up to, once every line has been read.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::geometry::Rect;
use crate::text::joining::{Tracked, join};
use crate::text::sighting::Sighting;
use crate::text::span::Span;
use crate::text::{Reading, seam};
use crate::vision::activity::Restless;
use crate::vision::keyframes::{Choice, choose};
use crate::vision::motion::Motion;
use crate::vision::sampler::{Candidate, Reason};

/// Brief things in one place at most this many seconds apart are one thing blinking.
const BLINK_GAP: f64 = 1.2;
/// Only the first few blinks are events.
const MOST_BLINKS: usize = 3;

/// A stored frame of something that did not last.
pub struct Glimpse {
    pub start: f64,
    pub end: f64,
    /// None for a line, which is an event only if it turns out to be text.
    pub bounds: Option<Rect>,
    pub time: f64,
    pub index: u64,
}

pub struct Observations {
    /// The indexes of the frames.
    pub examined: Range<u64>,
    pub sampled: Vec<f64>,
    pub candidates: Vec<Candidate>,
    pub glimpses: Vec<Glimpse>,
    pub restless: Vec<Restless>,
    pub motion: Motion,
    pub sightings: Vec<Sighting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Brief,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    pub start: f64,
    pub end: f64,
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// The index of the frame that shows it.
    pub frame: u64,
}

pub struct Findings {
    pub examined: u64,
    pub sampled: u64,
    pub frames: Choice,
    pub text: Vec<Span>,
    pub events: Vec<Event>,
    pub motion: Motion,
    pub restless: Vec<Restless>,
}

impl Observations {
    /// Takes what began after `seam` from the `later` leg instead.
    pub fn append(&mut self, later: Self, seam: f64, readings: &[Reading]) {
        fn splice<T>(own: &mut Vec<T>, later: Vec<T>, is_later: impl Fn(&T) -> bool) {
            own.retain(|item| !is_later(item));
            own.extend(later.into_iter().filter(is_later));
        }
        self.examined.end = later.examined.end;
        splice(&mut self.sampled, later.sampled, |&time| time > seam);
        splice(&mut self.candidates, later.candidates, |candidate| candidate.time > seam);
        splice(&mut self.glimpses, later.glimpses, |glimpse| glimpse.start > seam);
        later.restless.into_iter().for_each(|region| region.add_to(&mut self.restless));
        self.motion.append(later.motion, seam);
        seam::stitch(&mut self.sightings, later.sightings, seam, readings);
    }

    pub fn conclude(mut self, readings: &[Reading], dedup_threshold: f64, budget: usize) -> Findings {
        let lines = join(self.sightings, readings);
        let events = events(&self.glimpses, &lines);
        let shown = |event: &Event| self.glimpses.iter().find(|glimpse| glimpse.index == event.frame);
        let briefs = events.iter().filter_map(shown).map(|&Glimpse { time, index, .. }| Candidate {
            time,
            index,
            reason: Reason::Brief,
            black: false,
        });
        self.candidates.extend(briefs);
        let lasting: Vec<&Span> = lines.iter().filter(|line| !line.tick).map(|line| &line.span).collect();
        let frames =
            choose(self.candidates, dedup_threshold, budget, |after, until| share_of_new_text(&lasting, after, until));
        let text = lines.into_iter().map(|line| line.span).collect();
        Findings {
            examined: self.examined.end.saturating_sub(self.examined.start),
            sampled: self.sampled.len() as u64,
            frames,
            text,
            events,
            motion: self.motion,
            restless: self.restless,
        }
    }
}

/// Of the text on screen at `until`, the share that was not there at `after`.
fn share_of_new_text(spans: &[&Span], after: f64, until: f64) -> f64 {
    let begun = &spans[..spans.partition_point(|span| span.start <= until)];
    let length = |spans: &[&Span]| {
        spans.iter().filter(|span| span.end > until).map(|span| span.text.len()).sum::<usize>() as f64
    };
    match length(&begun[begun.partition_point(|span| span.start <= after)..]) {
        0.0 => 0.0,
        new => new / length(begun),
    }
}

fn events(glimpses: &[Glimpse], lines: &[Tracked]) -> Vec<Event> {
    let event = |glimpse: &Glimpse, bounds| Event {
        kind: EventKind::Brief,
        start: glimpse.start,
        end: glimpse.end,
        bounds,
        frame: glimpse.index,
    };
    let mut found: Vec<Event> = glimpses.iter().filter_map(|glimpse| Some(event(glimpse, glimpse.bounds?))).collect();
    for Tracked { span, .. } in lines.iter().filter(|line| line.fleeting) {
        let glimpse = glimpses.iter().find(|glimpse| glimpse.bounds.is_none() && glimpse.start == span.start);
        found.extend(glimpse.map(|glimpse| event(glimpse, span.bounds)));
    }
    // The latest to appear comes first among those that end together: its frame shows them all.
    found.sort_by(|a, b| a.end.total_cmp(&b.end).then(b.start.total_cmp(&a.start)));
    found.dedup_by(|next, event| {
        let together = next.start < event.end && event.start < next.end;
        if together {
            event.bounds = event.bounds.union(next.bounds);
        }
        together
    });
    let mut blinks: Vec<usize> = Vec::new();
    for (at, event) in found.iter().enumerate() {
        let mut recent = (0..at).rev().take_while(|&earlier| event.start - found[earlier].end <= BLINK_GAP);
        let is_same_thing = |other: Rect| other.share_in(event.bounds) > 0.5 && event.bounds.share_in(other) > 0.5;
        blinks.push(
            1 + recent.find(|&earlier| is_same_thing(found[earlier].bounds)).map_or(0, |earlier| blinks[earlier]),
        );
    }
    found.into_iter().zip(blinks).filter(|&(_, blinks)| blinks <= MOST_BLINKS).map(|(event, _)| event).collect()
}
