//! Joins observations into the spans of the text track, now that their text is known.
//!
//! Pixels alone split a line whenever it is zoomed, highlighted, passed by the pointer or scrolled by part of a pixel.
//! Such observations are joined, and their readings vote. Half-typed and half-hidden fragments, things that are not
//! text, and the intermediate values of a fast counter are dropped.

use screenmind_core::geometry::Rect;
use screenmind_core::session::span::{HELD, Place, Span};
use screenmind_vision::BRIEF;

use crate::Reading;
use crate::track::candidate::{LONGEST_GAP, LineCandidate, SURE};
use crate::track::confidence::Calibration;
use crate::track::observation::Observation;
use crate::track::shifts::Shifts;
use crate::track::unread;

/// Seconds below which an intermediate value of a counter is dropped, leaving the values that it starts and rests on.
const SHORTEST_COUNTER_VALUE: f64 = 0.35;
/// Most characters in a line that counts as a counter.
const LONGEST_COUNTER: usize = 24;

/// A span, and what it means for keyframes and events.
pub struct JoinedLine {
    pub span: Span,
    /// The line was a brief event.
    pub is_brief: bool,
    /// The line is one more value of a clock or counter.
    pub tick: bool,
    /// The line is in a fixed-width font.
    pub is_on_grid: bool,
}

/// The spans, in order of appearance and then from the top, and the spans that could not be read. `readings` is indexed
/// by `Observation::reading`.
pub fn join(mut observations: Vec<Observation>, readings: &[Reading]) -> (Vec<JoinedLine>, Vec<Span>) {
    let shifts = Shifts::of(&observations);
    observations.sort_by(|a, b| a.start().total_cmp(&b.start()));
    let mut candidates: Vec<LineCandidate> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for seen in observations {
        let reading = readings.get(seen.reading).cloned().unwrap_or_default();
        let mut next = LineCandidate::new(seen, reading);
        let start = next.seen.start();
        open.retain(|&at| candidates[at].seen.end.max(candidates[at].covered_until) + LONGEST_GAP >= start);
        // Times are per tile, and lines share tiles, so two observations of one line can overlap a little.
        let ended = || {
            open.iter().copied().filter(|&at| {
                candidates[at].seen.end <= (start + BRIEF).min(next.seen.end)
                    && candidates[at].seen.last_place().time < start
            })
        };
        let distance = |at: usize| candidates[at].seen.last_place().bounds.distance(next.seen.places[0].bounds);
        if let Some((_, _, at)) =
            ended().filter_map(|at| Some((candidates[at].continuation(&next, &shifts)?, distance(at), at))).min()
        {
            candidates[at].absorb(next);
            continue;
        }
        if let Some((at, whole)) = ended().find_map(|at| Some((at, candidates[at].pieced_with(&next)?))) {
            candidates[at].complete(next, whole);
            continue;
        }
        let covered = ended().find(|&at| next.is_uncovered_part_of(&candidates[at]));
        next.is_remnant = ended().any(|at| next.is_remnant_of(&candidates[at]));
        let is_earlier_state = |&at: &usize| {
            candidates[at].is_followed_in_place_by(&next) && candidates[at].letters.has_same_words(&next.letters)
        };
        if let Some(earlier) = ended().rfind(is_earlier_state).filter(|&at| candidates[at].lasted() < 2.0 * HELD) {
            next.ticks = candidates[earlier].ticks + 1;
            let earlier = &mut candidates[earlier];
            earlier.is_passing_value = earlier.ticks > 0 && earlier.letters.count() <= LONGEST_COUNTER;
        }
        if let Some(at) = covered {
            candidates[at].covered_until = candidates[at].covered_until.max(next.seen.end);
        }
        open.push(candidates.len());
        candidates.push(next);
    }
    // Counter values are dropped last, since one may have continued elsewhere, as a line number does when it scrolls.
    candidates.retain(|it| !it.is_passing_value || it.lasted() >= SHORTEST_COUNTER_VALUE);
    let calibration = Calibration::of(candidates.iter().map(|it| it.reading.text.as_str()));
    let (mut legible, mut confidences, mut unread) = (Vec::new(), Vec::new(), Vec::new());
    for candidate in candidates {
        if let Some(confidence) = calibration.confidence(&candidate) {
            confidences.push(confidence);
            legible.push(candidate);
        } else if candidate.is_unread() || candidate.may_be_code() {
            unread.push((candidate.is_unread(), candidate.span(0)));
        }
    }
    let wholes = legible.iter().zip(confidences).zip(fragments(&legible)).filter(|(_, is_fragment)| !is_fragment);
    let mut lines = Vec::from_iter(wholes.map(|((candidate, confidence), _)| finish(candidate, confidence)));
    let place = |line: &JoinedLine| (line.span.bounds.top, line.span.bounds.left);
    lines.sort_by(|a, b| a.span.start.total_cmp(&b.span.start).then(place(a).cmp(&place(b))));
    let unread = unread::uncovered(unread, &lines);
    (lines, unread)
}

/// The text of each line of one still frame, given its box and its reading. It is empty if the line is not legible.
pub fn legible_texts(lines: impl Iterator<Item = (Rect, Reading)>) -> Vec<String> {
    let seen = |bounds| Observation {
        end: HELD,
        still: HELD,
        places: vec![Place { time: 0.0, bounds }],
        ..Observation::default()
    };
    let lines = Vec::from_iter(lines.map(|(bounds, reading)| LineCandidate::new(seen(bounds), reading)));
    let calibration = Calibration::of(lines.iter().map(|line| line.reading.text.as_str()));
    let text = |line: &LineCandidate| calibration.confidence(line).map(|_| line.reading.text.clone());
    lines.iter().map(|line| text(line).unwrap_or_default()).collect()
}

fn fragments(candidates: &[LineCandidate]) -> Vec<bool> {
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

fn finish(candidate: &LineCandidate, confidence: u8) -> JoinedLine {
    let LineCandidate { seen, reading, ticks, .. } = candidate;
    let is_clear = reading.score >= SURE && reading.text.chars().filter(|c| c.is_alphanumeric()).count() >= 6;
    JoinedLine {
        span: candidate.span(confidence),
        is_brief: seen.is_brief && *ticks == 0 && is_clear,
        tick: *ticks >= 4,
        is_on_grid: reading.is_on_grid,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Start, end, text and score.
    type Seen<'a> = (f64, f64, &'a str, f32);

    /// The spans that come from observations which all stood in one place.
    fn joined(seen: &[Seen]) -> Vec<String> {
        joined_after(seen, |_| {})
    }

    fn joined_after(seen: &[Seen], change: impl Fn(&mut Observation)) -> Vec<String> {
        let observation = |(reading, &(time, end, text, _)): (usize, &Seen)| Observation {
            end,
            places: vec![Place { time, bounds: Rect::new(10, 10, 8 * text.len() as i32, 14) }],
            reading,
            read_at: time,
            still: end - time,
            ..Observation::default()
        };
        let reading = |&(.., text, score): &Seen| Reading::scored(text, score);
        let mut observations = Vec::from_iter(seen.iter().enumerate().map(observation));
        observations.iter_mut().for_each(change);
        let (lines, _) = join(observations, &Vec::from_iter(seen.iter().map(reading)));
        lines.iter().map(|JoinedLine { span, .. }| format!("{}-{} {}", span.start, span.end, span.text)).collect()
    }

    #[test]
    fn states_of_one_line_are_joined_and_changes_are_not() {
        let cases: [(&[Seen], &[&str]); 8] = [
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
            (&[(0.0, 0.8, "Remove", 95.0), (0.8, 0.82, "Gz Remove", 89.0)], &["0-0.8 Remove", "0.8-0.82 Gz Remove"]),
            (&[(0.0, 2.0, "@a", 70.0)], &[]),
            (&[(0.0, 2.0, "});", 95.0)], &["0-2 });"]),
        ];
        for (seen, expected) in cases {
            assert_eq!(joined(seen), expected);
        }
    }

    #[test]
    fn a_line_that_lacked_its_end_gets_it_when_it_has_scrolled() {
        for texts in [
            ["if let Some(it) = find(\"it\"", "if let Some(it) = find(\"it\") {"],
            ["respond(to_caller) };", "respond(to_caller"],
        ] {
            let seen = [(0.0, 1.0, texts[0], 95.0), (1.0, 3.0, texts[1], 95.0)];
            let moved = |seen: &mut Observation| {
                let Place { time, bounds } = seen.places[0];
                seen.places[0].bounds = bounds.shift(0, 400 - 200 * time as i32);
                seen.places.extend((time > 0.0).then_some(Place { time: 2.0, bounds }));
            };
            let whole = texts.iter().max_by_key(|text| text.len()).unwrap();
            assert_eq!(joined_after(&seen, moved), [format!("0-3 {whole}")]);
        }
    }

    #[test]
    fn a_line_that_once_scrolled_is_not_shown_during_a_blank() {
        let seen = [(0.0, 5.0, "Save changes", 95.0), (5.8, 9.0, "Save changes", 95.0)];
        for (moved_at, count) in [(1.0, 2), (4.9, 1)] {
            let scrolled = |seen: &mut Observation| {
                let Place { time, bounds } = seen.places[0];
                if time == 0.0 {
                    seen.places = vec![Place { time, bounds: bounds.shift(0, 90) }, Place { time: moved_at, bounds }];
                }
            };
            assert_eq!(joined_after(&seen, scrolled).len(), count);
        }
    }

    #[test]
    fn a_line_that_comes_back_is_not_shown_while_it_is_gone_or_replaced() {
        let cases: [&[Seen]; 6] = [
            &[(0.0, 2.0, "disconnected", 95.0), (2.0, 4.0, "connected", 95.0), (4.0, 6.0, "disconnected", 95.0)],
            &[(0.0, 2.0, "Not ready", 95.0), (2.0, 4.0, "ready", 95.0), (4.0, 6.0, "Not ready", 95.0)],
            &[(0.0, 2.0, "Page index: 0", 95.0), (2.0, 4.0, "Page index: 1", 95.0), (4.0, 6.0, "Page index: 0", 95.0)],
            &[(0.0, 2.0, "Total 141.00", 95.0), (2.0, 4.0, "Total 41.00", 95.0), (4.0, 6.0, "Total 141.00", 95.0)],
            &[(0.0, 0.7, "Save changes", 94.0), (1.5, 4.0, "Save changes", 95.0)],
            &[(0.0, 2.0, "Save changes", 95.0), (2.8, 3.2, "Save changes", 95.0)],
        ];
        for seen in cases {
            assert_eq!(
                joined(seen),
                Vec::from_iter(seen.iter().map(|(start, end, text, _)| format!("{start}-{end} {text}")))
            );
        }
        let covered =
            [(0.0, 2.0, "Save all changes", 95.0), (2.0, 4.0, "Save all", 95.0), (4.0, 6.0, "Save all changes", 95.0)];
        assert_eq!(joined(&covered), ["0-6 Save all changes"]);
    }

    #[test]
    fn one_place_has_one_copy_of_a_line() {
        assert_eq!(joined(&[(0.0, 9.0, "Submit", 95.0), (3.0, 5.0, "Submit", 95.0)]), ["0-9 Submit"]);
    }

    #[test]
    fn a_line_is_no_fragment_of_a_worse_reading_or_of_another_line() {
        let garbled = [(0.0, 0.16, "Exaniples of.commands", 88.0), (0.6, 1.4, "Examples of commands", 94.0)];
        assert_eq!(joined(&garbled), ["0-0.16 Exaniples of.commands", "0.6-1.4 Examples of commands"]);
        let other = [(0.0, 0.5, "exec echo Jane", 95.0), (0.5, 3.0, "> 54 | cy.exec('echo Jane Lane')", 95.0)];
        let indented = |seen: &mut Observation| {
            seen.places[0].bounds = seen.places[0].bounds.shift(if seen.reading == 0 { 30 } else { 0 }, 0);
        };
        assert_eq!(joined_after(&other, indented).len(), 2);
    }

    #[test]
    fn a_value_that_goes_on_after_it_was_replaced_is_kept() {
        let seen = [
            (0.0, 0.1, "Row 10", 95.0),
            (0.1, 0.2, "Row 11", 95.0),
            (0.2, 0.3, "Row 12", 95.0),
            (0.3, 5.0, "Row 11", 95.0),
        ];
        assert!(joined(&seen).iter().any(|span| span.ends_with("-5 Row 11")), "{:?}", joined(&seen));
    }
}
