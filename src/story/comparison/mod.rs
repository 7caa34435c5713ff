//! What differs between two recordings of the same task. They are aligned by their screens and steps, not by the clock.

mod alignment;
mod pictures;
mod steps;
mod text;

use serde::Serialize;

use crate::base::geometry::Rect;
use crate::story::Story;
pub use crate::story::comparison::alignment::{Alignment, Screen};
pub use crate::story::comparison::pictures::{explained, is_incidental};
use crate::story::trouble::Trouble;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Trouble,
    Step,
    Text,
    Picture,
    Timing,
}

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub kind: Kind,
    /// Where only one side has it, the other's time is that of the same moment there.
    pub a_time: f64,
    pub b_time: f64,
    pub before: Option<String>,
    pub after: Option<String>,
    /// In the second recording, unless only the first has it.
    #[serde(rename = "box")]
    pub bounds: Option<Rect>,
}

impl Alignment {
    /// For what only the recording at `side` has: 0 is the first, and 1 the second.
    fn one_sided(&self, kind: Kind, side: usize, time: f64, text: String, bounds: Option<Rect>) -> Difference {
        let (mut times, mut texts) = ([self.counterpart(side, time); 2], [None, None]);
        (times[side], texts[side]) = (time, Some(text));
        let [before, after] = texts;
        Difference { kind, a_time: times[0], b_time: times[1], before, after, bounds }
    }
}

/// All but those of the pictures.
pub fn differences(stories: [&Story; 2], alignment: &Alignment) -> Vec<Difference> {
    let mut all = Vec::new();
    let mut told = [Vec::new(), Vec::new()];
    for side in 0..2 {
        let is_shared = |own: &Trouble| {
            stories[1 - side].troubles().iter().any(|it| text::is_same(own.headline.span, it.headline.span))
        };
        for trouble in stories[side].troubles().iter().filter(|it| !is_shared(it)) {
            let (text, bounds) = (trouble.headline.text().to_owned(), trouble.headline.bounds);
            all.push(alignment.one_sided(Kind::Trouble, side, trouble.headline.span.start, text, Some(bounds)));
            told[side].extend(trouble.rows.iter().flatten().map(|line| line.id));
        }
    }
    let texts = text::differences(stories, alignment, &told);
    all.extend(steps::differences(stories, alignment, &[&all[..], &texts].concat()));
    [all, texts].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::story::fixture::{spans, story};

    fn compared(a: &str, b: &str) -> Vec<String> {
        let spans = [a, b]
            .map(|script| spans(&format!("0-20 0 | Your shopping basket\n0-20 9 | Terms and conditions\n{script}")));
        let stories = spans.each_ref().map(|spans| story(spans));
        let found = differences(stories.each_ref(), &Alignment::of(stories.each_ref()));
        found
            .iter()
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
}
