//! The forms in which lines are compared: loosely to pair screens and steps, and strictly to tell what differs.

use std::ops::Range;

use regex::regex;
use screenmind_core::session::span::Span;
use screenmind_core::strings::lookalikes::{Resemblance, canonical};

use crate::words::{digits, is_status, key, letters};

/// The fewest characters between a timestamp and a difference, since their places are known only roughly.
const MARGIN: usize = 4;

/// `text` with `mask` in place of what differs in any two runs. That is a timestamp, a measured duration, a hash, an
/// address or a process id, but not a date, a time of day in a sentence or a setting.
fn masked(text: &str, mask: fn(&str) -> String) -> String {
    let run_specific = regex!(
        r"(?xi)
        (?:(?:\d{4}-\d\d-\d\d[T\ ]?|\d\d?/\d\d?/\d{2,4},?\ |\b(?:mon|tue|wed|thu|fri|sat|sun)\b[\w\ ,]{0,14}?))?
          [\dOl]{1,2}:\ ?[\dOl]{2}:\ ?[\dOl]{2}(?:[.,]\d+)?Z?(?:\ ?[ap]m)?
        | ^(?:(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b[\w\ ,]{0,10}?)?\d\d?:\d\d(?:\ ?[ap]m)?$
        | (?:\b(?:in|took|time|elapsed|duration|real|user|sys):?\ *|[(\[])(?:\d+m\ ?)?\d+(?:[.,]\d+)?\ ?(?:[mµn]?s|secs?|seconds?)\b
        | \b\d+\.\d{2,}\ ?m?s$
        | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b | \b0x[0-9a-f]{8,}\b | \bpid[\ :=]+\d+ | /tmp/tmp[\w.]+"
    );
    let is_hash = |word: &str| {
        word.contains(|it: char| it.is_ascii_digit()) && word.contains(|it: char| it.is_ascii_alphabetic())
    };
    let hash = |found: &regex::Captures| if is_hash(&found[0]) { mask(&found[0]) } else { found[0].to_owned() };
    let text = run_specific.replace_all(text, |found: &regex::Captures| mask(&found[0]));
    regex!(r"\b[0-9a-f]{7,}\b").replace_all(&text, hash).into_owned()
}

/// The strict form: every character but spaces, with `#` for what differs in any two runs.
pub fn strict(text: &str) -> String {
    let key = key(&masked(text, |_| "#".to_owned()));
    // The `$` of a prompt is too near its time for the pixels to show that it was misread or missed.
    let has_sign = key.starts_with('#') && regex!(r"^\S+?( ?\$| S)( |$)").is_match(text);
    if has_sign { regex!(r"^#[$S]").replace(&key, "#").into_owned() } else { key }
}

/// The part of `new`, in shares of its length, whose pixels tell whether it differs from `old`. Those of a timestamp always
/// differ, so the part ends halfway between one and the characters that were read otherwise.
pub fn telling_part(old: &str, new: &str) -> Range<f64> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(masked(text, |it| "\0".repeat(it.chars().count())).chars()));
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = new.len() - old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let before = new[..start].iter().rposition(|&it| it == '\0').filter(|&at| at + MARGIN < start);
    let after = new[end..].iter().position(|&it| it == '\0').filter(|&at| at >= MARGIN);
    let share = |halves: usize| halves as f64 / (2 * new.len()) as f64;
    before.map_or(0.0, |at| share(at + 1 + start))..after.map_or(1.0, |at| share(2 * end + at))
}

/// `text` without anything like a time, a date, a duration or a long id.
fn timeless(text: &str) -> std::borrow::Cow<'_, str> {
    regex!(
        r"(?x)(?i)\b\d{4}-\d\d-\d\dT?|\b\d\d?/\d\d?/\d{2,4}\b|\d\d?:\d\d(:\d\d)?([.,]\d+)?(\ ?[ap]m)?|\b\d+([.,]\d+)?\ ?(ms|s|secs?|seconds?)\b
        |\b[0-9a-f]{12,}\b|\b(mon|tue|wed|thu|fri|sat|sun)\b|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\ +\d\d?\b"
    )
    .replace_all(text, "")
}

/// Whether `text` is an editor's status line, or little more than a time, a date, a duration or an id.
pub fn is_volatile(text: &str) -> bool {
    is_status(text) || (timeless(text).len() < text.len() && letters(&timeless(text)) <= 8)
}

/// The loose form by which screens and steps are paired: timeless, alphanumeric and lower-case, with lookalike characters merged.
pub fn comparable(text: &str) -> String {
    // A sign before a digit, or a mark between two, is part of a number.
    let text = regex!(r"(^|\s)-(\d)").replace_all(&timeless(text), "minus$2").into_owned();
    let text = regex!(r"(\d)[.,](\d)").replace_all(&text, "${1}point$2");
    text.chars()
        .filter(|it| it.is_alphanumeric())
        .flat_map(|it| canonical(it, Resemblance::Close).to_lowercase())
        .collect()
}

/// Whether two lines may be readings of one, within an edit distance that grows with the doubt in them.
pub fn is_alike(a: &Span, b: &Span) -> bool {
    let [one, other] = [a, b].map(|span| comparable(&span.text));
    let is_unsure = a.is_doubtful() || b.is_doubtful();
    let allowed = if is_unsure {
        one.len() / 4 + 1
    } else {
        usize::from(digits(&a.text) == digits(&b.text) && a.confidence.min(b.confidence) < 90)
    };
    one.len().abs_diff(other.len()) <= allowed && strsim::levenshtein(&one, &other) <= allowed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_is_the_same_at_any_time_however_its_sign_is_read() {
        assert_eq!(strict("18:00:05 S cc suite.c"), strict("09:56:25 $ cc suite.c"));
        assert_eq!(strict("18:00:05cc suite.c"), strict("09:56:25 $ cc suite.c"));
        assert_ne!(strict("18:00:05 $5"), strict("09:56:25 5"));
        assert_ne!(strict("18:00:05 Sent"), strict("09:56:25 $ent"));
    }

    #[test]
    fn the_pixels_of_a_timestamp_are_left_out_unless_the_difference_is_beside_it() {
        assert_eq!(telling_part("14:25:36 $ cc a -o b", "08:28:57 $ cc a -0 b"), 0.625..1.0);
        assert_eq!(telling_part("-o is set at 14:25:36", "-0 is set at 08:28:57"), 0.0..15.0 / 42.0);
        assert_eq!(telling_part("14:25:36 5 done", "08:28:57 6 done"), 0.0..1.0);
        assert_eq!(telling_part("Total 41", "Total 411"), 0.0..1.0);
    }

    #[test]
    fn only_what_differs_in_any_two_runs_is_left_out() {
        let same = [
            ("Saved at 10:15:07 in 0.31s", "Saved at 11:40:52 in 0.28s"),
            ("2027-01-05T10:15:07.123Z ready", "2027-01-06T09:00:00.001Z ready"),
            ("14 passing (38ms)", "14 passing (1s)"),
            ("commit 3f9a2c1", "commit 77b01de"),
            ("Tue Jan 5 10:15", "Wed Jan 6 9:41"),
        ];
        let different = [
            ("$250.00", "-$250.00"),
            ("$5", "€5"),
            ("1,250", "1.250"),
            ("a >= b", "a < b"),
            ("localhost:8080", "localhost:9080"),
            ("Due 2027-01-05", "Due 2027-02-05"),
            ("Timeout 30 s", "Timeout 5 s"),
            ("Starts at 14:00", "Starts at 15:00"),
            ("Order 1234567", "Order 1234568"),
        ];
        same.iter().for_each(|(a, b)| assert_eq!(strict(a), strict(b), "{a}"));
        different.iter().for_each(|(a, b)| assert_ne!(strict(a), strict(b), "{a}"));
    }
}
