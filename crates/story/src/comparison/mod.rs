//! What differs between two recordings of the same task. They are aligned by their screens and steps, not by the clock.

mod alignment;
mod events;
mod keys;
mod log;
mod pictures;
mod steps;
mod text;

use std::collections::HashSet;

use screenmind_core::geometry::Rect;
use screenmind_core::session::span::Span;
use screenmind_core::time::TimeRange;
use serde::Serialize;

use crate::Story;
pub use crate::comparison::alignment::{Alignment, Screen};
pub use crate::comparison::pictures::{animated, explained, is_incidental, other_moments};
use crate::trouble::Trouble;

/// In seconds: about a frame.
const NEAR: f64 = 0.05;
/// The seconds before a step at which the early recording waits, with the step's effect yet to show.
const BEFORE_STEP: f64 = 0.4;
/// The most failures that are searched for a misread copy of one.
const MOST_MISREAD: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Trouble,
    Event,
    Step,
    Text,
    Picture,
    Timing,
    Log,
}

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub kind: Kind,
    /// Seconds into the first recording. If only one side has the item, the other's time is the corresponding moment.
    pub a_time: f64,
    pub b_time: f64,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The bounding box in the second recording, or in the first if only that has the item.
    #[serde(rename = "box")]
    pub bounds: Option<Rect>,
    /// For text: where to look in each recording, since it is no difference if the pixels are the same.
    #[serde(skip)]
    pub sightings: Option<[Sighting; 2]>,
    /// The text may be misread, so that only the pixels can tell whether it differs, or the event may have an ordinary cause.
    #[serde(skip)]
    pub is_doubtful: bool,
}

/// A place in a recording at two moments, with the box that the pointer hides at each.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub times: [f64; 2],
    pub bounds: Rect,
    pub pointers: [Rect; 2],
}

impl Difference {
    pub fn new(
        kind: Kind,
        [a_time, b_time]: [f64; 2],
        [before, after]: [Option<String>; 2],
        bounds: Option<Rect>,
    ) -> Self {
        Self { kind, a_time, b_time, before, after, bounds, sightings: None, is_doubtful: false }
    }
}

impl Alignment {
    /// A difference for an item that only the recording `side` has: 0 is the first, and 1 the second.
    fn one_sided(&self, kind: Kind, side: usize, time: f64, text: String, bounds: Option<Rect>) -> Difference {
        let (mut times, mut texts) = ([self.counterpart(side, time); 2], [None, None]);
        (times[side], texts[side]) = (time, Some(text));
        Difference::new(kind, times, texts, bounds)
    }
}

/// Removes the differences that are due to damaged video, and returns how many were removed. `lost` has the damaged
/// time ranges of each side.
pub fn drop_damaged(
    differences: &mut Vec<Difference>,
    stories: [&Story; 2],
    alignment: &Alignment,
    lost: [&[TimeRange]; 2],
) -> usize {
    let count = differences.len();
    for side in 0..2 {
        for lost in lost[side] {
            // On the other side, the damaged range lies between the paired screens before and after it.
            let screens = || alignment.pairs.iter().map(|(screens, _)| (screens[side].range, screens[1 - side].range));
            let before = screens().rfind(|(own, _)| own.start < lost.start);
            let from = before.map_or(0.0, |(own, other)| other.end.min(other.start + lost.start - own.start));
            let after = screens().find(|(own, _)| own.end > lost.end + NEAR && lost.end < stories[side].range.end);
            let until = after.map_or(f64::INFINITY, |(own, other)| other.start + (lost.end - own.start).max(0.0));
            differences.retain(|it| {
                let ([own, other], has_it) =
                    ([[it.a_time, it.b_time], [it.b_time, it.a_time]][side], [&it.before, &it.after][side].is_some());
                let is_garbled = has_it && (lost.start + NEAR..lost.end).contains(&own);
                let is_unseen = (from - NEAR..until + NEAR).contains(&other);
                let is_own = has_it && [&it.after, &it.before][side].is_none();
                !(is_garbled || (is_unseen && !is_own))
            });
        }
    }
    count - differences.len()
}

/// The differences in troubles and text, and those that are only in ids and timings. The caller checks the text against
/// the pixels and compares the pictures, and then asks for `in_behaviour`.
pub fn in_text(stories: [&Story; 2], alignment: &Alignment) -> [Vec<Difference>; 2] {
    let (mut all, mut told) = (Vec::new(), [HashSet::new(), HashSet::new()]);
    for side in 0..2 {
        let others = stories[1 - side].troubles();
        let known: HashSet<String> = others.iter().map(|it| keys::comparable(it.headline.text())).collect();
        let is_shared = |own: &Trouble| {
            known.contains(&keys::comparable(own.headline.text()))
                || others.iter().take(MOST_MISREAD).any(|it| keys::is_alike(own.headline.span, it.headline.span))
        };
        for trouble in stories[side].troubles().iter().filter(|it| !is_shared(it)) {
            let (text, bounds) = (trouble.headline.text().to_owned(), trouble.headline.bounds);
            all.push(alignment.one_sided(Kind::Trouble, side, trouble.headline.span.start, text, Some(bounds)));
            told[side].extend(trouble.rows.iter().flatten().map(|line| line.id));
        }
    }
    let [texts, incidental] = text::differences(stories, alignment, &told);
    [[all, texts].concat(), incidental]
}

/// The differences in events, steps, timing and logs, given the `others`, and how many shared clicks could not be timed.
pub fn in_behaviour(stories: [&Story; 2], alignment: &Alignment, others: &[Difference]) -> (Vec<Difference>, usize) {
    let [a, b] = stories.map(|story| {
        let last = story.track.showing(story.range.end - NEAR);
        HashSet::<String>::from_iter(last.iter().map(|line| keys::strict(line.text())))
    });
    let events = events::differences(stories, alignment, !others.is_empty() && a != b);
    let (steps, untimed) = steps::differences(stories, alignment, others);
    ([events, steps, log::differences(stories, alignment)].concat(), untimed)
}

/// For each line that `side` could not read, where to look for it in both recordings.
pub fn unread_sightings(stories: [&Story; 2], side: usize, alignment: &Alignment) -> Vec<[Sighting; 2]> {
    let both = |span: &Span| {
        let times = [span.start.midpoint(span.end), (span.end - 4.0 * NEAR).max(span.start)];
        [0, 1].map(|own| {
            let bounds = span.bounds_at(times[0]);
            let times = times.map(|time| if own == side { time } else { alignment.counterpart(side, time) });
            let pointer =
                |time| stories[own].interaction.and_then(|it| it.pointer_at(time)).map(|it| it.bounds.grow(6, 6));
            Sighting { times, bounds, pointers: times.map(|time| pointer(time).unwrap_or_default()) }
        })
    };
    stories[side].unread().iter().map(both).collect()
}

/// The moments at which to bring two recordings into step: just before each shared step, or with none, before each
/// shared screen.
pub fn anchors(stories: [&Story; 2], alignment: &Alignment) -> Vec<[f64; 2]> {
    let steps = steps::shared_times(stories);
    match steps.is_empty() {
        true => alignment.pairs.iter().map(|it| it.0.each_ref().map(|screen| screen.range.start - NEAR)).collect(),
        false => steps.into_iter().map(|times| times.map(|time| time - BEFORE_STEP)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{spans, story};

    fn compared(a: &str, b: &str) -> Vec<String> {
        let spans = [a, b]
            .map(|script| spans(&format!("0-20 0 | Your shopping basket\n0-20 9 | Terms and conditions\n{script}")));
        let stories = spans.each_ref().map(|spans| story(spans));
        let [found, _] = in_text(stories.each_ref(), &Alignment::of(stories.each_ref()));
        found
            .iter()
            .filter(|it| !it.is_doubtful)
            .map(|it| {
                format!(
                    "{:?} {} > {}",
                    it.kind,
                    it.before.as_deref().unwrap_or("-"),
                    it.after.as_deref().unwrap_or("-")
                )
            })
            .collect()
    }

    #[test]
    fn values_and_errors_differ_and_pace_clocks_and_misreadings_do_not() {
        let cases: [(_, _, &[&str]); 9] = [
            ("2-20 2 | Place order", "2-6 2 | Place arder\n6-20 2 | Place order", &[]),
            ("2-20 2 | Save", "2-6 2 | Save\n6-20 2 | Saved", &["Text - > Saved"]),
            ("2-20 2 | Total 41.00", "9-20 2 | Total 47.50", &["Text Total 41.00 > Total 47.50"]),
            (
                "2-20 2 | TypeError: cart is undefined",
                "2-20 4 | Order placed",
                &["Trouble TypeError: cart is undefined > -", "Text - > Order placed"],
            ),
            ("2-5 2 | Items 1\n5-20 2 | Items 2", "2-5 2 | Items 2\n5-20 2 | Items 1", &["Text Items 2 > Items 1"]),
            ("2-20 2 | Saved at 10:15:07 in 0.31s", "7-20 2 | Saved at 11:40:52 in 0.28s", &[]),
            ("2-20 2 | Free returns here", "2-20 2 doubtful | Free returrs here", &[]),
            ("2-4 2 | git che\n4-20 2 | git checkout", "3-20 2 | git checkout", &[]),
            ("2-4 2 | Loading your order", "2-2.2 2 | Loading your order", &[]),
        ];
        for (a, b, expected) in cases {
            assert_eq!(compared(a, b), expected, "{a}");
        }
    }

    #[test]
    fn lines_are_compared_by_place_and_order() {
        let table = |rows: &[(&str, &str)]| {
            let row = |(at, (name, value)): (usize, &(&str, &str))| {
                format!("0-20 {} | {name}\n0-20 {0}:30 | {value}\n", at + 2)
            };
            String::from_iter(rows.iter().enumerate().map(row))
        };
        let (oslo, lima, bern) = (("Oslo", "Pending"), ("Lima", "Approved"), ("Bern", "Shipped"));
        let cases: [(&[_], &[&str]); 4] = [
            (&[oslo, lima, bern], &[]),
            (&[("Oslo", "Approved"), lima, bern], &["Text Pending > Approved"]),
            (&[("Oslo", "Shipped"), lima, ("Bern", "Pending")], &["Text Pending > Shipped", "Text Shipped > Pending"]),
            (&[oslo, oslo, lima, bern], &["Text - > Oslo   Pending"]),
        ];
        for (rows, expected) in cases {
            assert_eq!(compared(&table(&[oslo, lima, bern]), &table(rows)), expected);
        }
        assert!(
            compared(&table(&[oslo, lima, bern]), &table(&[bern, lima, oslo])).contains(&"Text Oslo > Bern".to_owned())
        );
        assert_eq!(
            compared("0-20 2 | Buy now", "0-20 5 | Buy now"),
            [r#"Picture "Buy now" at 8,43 > "Buy now" at 8,103"#]
        );
    }

    #[test]
    fn a_larger_font_is_a_difference_and_a_box_that_took_in_a_border_is_not() {
        for (bounds, count) in [(Rect::new(8, 43, 104, 21), 1), (Rect::new(0, 33, 90, 34), 0)] {
            let mut spans = [0; 2].map(|_| spans("0-9 0 | Your shopping basket\n0-9 2 | Place now"));
            spans[1][1].bounds = bounds;
            let stories = spans.each_ref().map(|spans| story(spans));
            assert_eq!(in_text(stories.each_ref(), &Alignment::of(stories.each_ref()))[0].len(), count);
        }
    }

    #[test]
    fn a_running_clock_is_left_out_and_a_timestamp_is_listed_apart() {
        let scripts = [
            "0-9 2 | Saved at 10:15:07\n0-1 3 | Live 0:41\n1-9 3 | Live 0:42",
            "0-9 2 | Saved at 11:40:52\n0-9 3 | Live 7:03",
        ];
        let spans = scripts.map(|it| spans(&format!("0-9 0 | Your shopping basket\n{it}")));
        let stories = spans.each_ref().map(|spans| story(spans));
        let found = in_text(stories.each_ref(), &Alignment::of(stories.each_ref()));
        assert_eq!(
            found.map(|all| Vec::from_iter(all.into_iter().flat_map(|it| it.after))),
            [vec![], vec!["Saved at 11:40:52"]]
        );
    }

    #[test]
    fn what_one_side_lacks_for_damage_is_no_difference() {
        let whole = "0-20 0 | Your shopping basket\n0-20 9 | Terms and conditions\n1-20 1 | Total 41.00\n\
                     8-10 2 | TypeError: cart is undefined";
        let cut = "0-5 0 | Your shopping basket\n0-5 9 | Terms and conditions\n1-5 1 | Total 47.50";
        let gap = "0-20 0 | Your shopping basket\n0-20 9 | Terms and conditions\n1-20 1 | Total 47.50";
        for (other, lost) in [(cut, [4.9, 20.0]), (gap, [7.0, 11.0])] {
            for side in 0..2 {
                let (mut spans, mut damage) = ([whole; 2].map(spans), [&[][..]; 2]);
                let lost = [TimeRange { start: lost[0], end: lost[1] }];
                (spans[side], damage[side]) = (self::spans(other), &lost);
                let stories = spans.each_ref().map(|spans| story(spans));
                let alignment = Alignment::of(stories.each_ref());
                let [mut found, _] = in_text(stories.each_ref(), &alignment);
                assert_eq!(drop_damaged(&mut found, stories.each_ref(), &alignment, damage), 1, "{other}");
                assert!(matches!(&found[..], [only] if only.kind == Kind::Text), "{found:?}");
            }
        }
    }
}
