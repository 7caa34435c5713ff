//! Estimates how likely a line is to be legible text, and to have been read exactly, with two fitted models.
//!
//! A recognizer's own score says little: it is high for most wrong lines, and for many icons. So the models also weigh
//! what was made of each word, how the line was shown, how its text is spelt, and whether the rest of the recording
//! spells it so.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::regex;
use screenmind_core::confidence;
use screenmind_core::trees::{self, Feature, Trees, flag};

use crate::revise::twins::ANY;
use crate::track::candidate::LineCandidate;

static IS_LEGIBLE: LazyLock<Trees> = LazyLock::new(|| Trees::embedded(include_str!("line_is_legible.json")));
static IS_RIGHT: LazyLock<Trees> = LazyLock::new(|| Trees::embedded(include_str!("line_is_right.json")));

/// The words of one recording.
pub struct Calibration {
    /// In how many different lines each word stands.
    words: HashMap<String, u32>,
    /// For each word with one character blanked out, the sum of `words` over the words that fit it.
    patterns: HashMap<String, u32>,
}

impl Calibration {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let (mut counts, mut fitting) = (HashMap::new(), HashMap::new());
        for line in HashSet::<&str>::from_iter(lines) {
            HashSet::<&str>::from_iter(words(line))
                .into_iter()
                .for_each(|it| *counts.entry(it.to_owned()).or_default() += 1);
        }
        for (word, count) in &counts {
            patterns(word).for_each(|pattern| *fitting.entry(pattern).or_default() += count);
        }
        Self { words: counts, patterns: fitting }
    }

    /// None if the line is more likely an icon, a picture or a garbled reading than mostly right.
    pub fn confidence(&self, line: &LineCandidate) -> Option<u8> {
        let text = &line.reading.text;
        // The second pass gives no score to what it could not read.
        if text.is_empty() || line.reading.score == 0.0 {
            return None;
        }
        let features = [&reading(line)[..], &showing(line), &spelling(text), &self.support(text)].concat();
        trees::log_line(&features, || line.span(0));
        (IS_LEGIBLE.estimate(&features) >= 0.5).then(|| confidence::of(IS_RIGHT.estimate(&features)))
    }

    /// How far other lines have the same words, or words that differ in one character.
    fn support(&self, text: &str) -> [Feature; 3] {
        let own = |word: &str| self.words.get(word).copied().unwrap_or(1);
        let is_rivalled =
            |word: &&str| patterns(word).any(|it| self.patterns.get(&it).is_some_and(|&all| all >= 2 * own(word)));
        let lone = words(text).filter(|word| own(word) == 1).count() as f64;
        [
            ("lone_words", lone),
            ("lone_share", lone / words(text).count().max(1) as f64),
            ("rivalled_words", words(text).filter(is_rivalled).count() as f64),
        ]
    }
}

/// The runs of 4 to 30 letters.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphabetic()).filter(|word| (4..=30).contains(&word.chars().count()))
}

fn patterns(word: &str) -> impl Iterator<Item = String> {
    word.char_indices().map(|(at, it)| format!("{}{ANY}{}", &word[..at], &word[at + it.len_utf8()..]))
}

fn reading(line: &LineCandidate) -> [Feature; 17] {
    let (reading, first) = (&line.reading, line.reading.first.unwrap_or_default());
    [
        ("score", reading.score.into()),
        ("least_letter", reading.least_certainty[0].into()),
        ("least_character", reading.least_certainty[1].into()),
        ("has_doubt", flag(reading.has_doubt)),
        ("is_on_grid", flag(reading.is_on_grid)),
        ("first_certainty", first.certainty.into()),
        ("letter_edits", first.edits[0] as f64),
        ("edits", first.edits[1] as f64),
        ("contrast", first.contrast.into()),
        ("is_in_chroma", flag(first.is_in_chroma)),
        ("is_on_plain", flag(first.is_on_plain)),
        ("sharpness", first.sharpness.into()),
        ("any_is_text", first.words.any_is_text.into()),
        ("rightly_kept", first.words.rightly_kept.into()),
        ("all_are_right", first.words.all_are_right.into()),
        ("is_in_other_script", flag(reading.text.contains(|it: char| it > 'ɏ' && it.is_alphabetic()))),
        ("dissent", line.dissent().into()),
    ]
}

fn showing(line: &LineCandidate) -> [Feature; 10] {
    [
        ("height", line.read_box.height().into()),
        ("length", f64::from(line.read_box.width()) / f64::from(line.read_box.height())),
        (
            "glyph_width",
            f64::from(line.read_box.width()) / f64::from(line.read_box.height()) / line.letters.count() as f64,
        ),
        ("is_mark", flag(line.seen.is_mark)),
        ("has_moved", flag(line.seen.places.len() > 1)),
        ("still", line.still.min(1.0)),
        ("lasted", line.lasted().min(2.0)),
        ("is_occluded", flag(line.seen.is_occluded)),
        ("abuts_edge", flag(line.seen.abuts_edge.contains(&true))),
        ("is_remnant", flag(line.is_remnant)),
    ]
}

/// Forms that misreadings take more often than real text does.
fn spelling(text: &str) -> [Feature; 10] {
    let count = |pattern: &regex::Regex| pattern.find_iter(text).count() as f64;
    [
        ("letters", text.matches(char::is_alphanumeric).count() as f64),
        ("letters_among_digits", count(regex!(r"(?-u:\b)([lIO]+[0-9]+|[0-9]+[lIO][0-9]*|[lI]{2}|[lO])(?-u:\b)"))),
        ("digits_among_letters", count(regex!(r"[a-z]{2}[01]([a-z]| |$)"))),
        ("inner_capitals", count(regex!(r"[a-z][A-Z]([^a-z]|$)"))),
        ("lone_signs", count(regex!(r"(^| )[^\pL\pN ]+( |$)"))),
        ("starts_with_sign", count(regex!(r"^([^\pL\pN]|\pL )"))),
        ("rare_signs", count(regex!(r"[^\pL -~]|[~|\\^`]"))),
        ("digits", count(regex!("[0-9]"))),
        ("brackets", count(regex!(r"[\]\[(){};,]"))),
        ("short_words", count(regex!(r"(?-u:\b)[A-Za-z]{1,2}(?-u:\b)"))),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_rivalled_by_a_commoner_one_that_differs_in_a_letter() {
        let calibration = Calibration::of(["Item total", "Tax total", "Grand totat", "Grand totat"].into_iter());
        let rivalled = |text| calibration.support(text)[2].1;
        assert_eq!(["Grand totat", "Tax total"].map(rivalled), [1.0, 0.0]);
    }

    #[test]
    fn letters_that_stand_for_digits_are_counted() {
        let counted = |text| spelling(text)[1].1;
        assert_eq!(["l0 ll 8l", "a.rs:l6:9", "all 10 h1 tags", "I am"].map(counted), [3.0, 1.0, 0.0, 0.0]);
    }
}
