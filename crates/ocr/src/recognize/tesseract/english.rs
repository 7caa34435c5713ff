//! Decodes the output of Tesseract's network into glyphs, with the help of its word list.

use image::GrayImage;

use crate::recognize::glyphs::Glyph;
use crate::recognize::tesseract::network::{Network, STRIDE};
use crate::recognize::tesseract::words::Words;

/// Probability above which a character that is not on the best path is kept as an alternative to a gap.
const FAINT: f32 = 0.02;
/// Two adjacent characters are merged if each has this probability of being the other.
const SPLIT_PROBABILITY: f32 = 0.1;
/// Odds, per letter, in favour of a listed word over a spelling that is not in the list.
const WORD_ODDS: f32 = 1.35;

/// A model from a `.traineddata` file. Russian and Greek have models of the same kind.
pub struct English {
    pub network: Network,
    /// The character of each label but the last, which is the CTC blank.
    pub alphabet: Vec<char>,
    pub words: Words,
}

/// A position in the line, with its two likeliest characters (None for a gap) and their probabilities.
#[derive(Clone, Copy)]
struct Slot {
    x: f32,
    best: (Option<char>, f32),
    alternative: (Option<char>, f32),
}

impl Slot {
    /// Whether this slot and `next` are one character. Undecided between two, the network may emit both in turn.
    fn is_split_with(self, next: Self) -> bool {
        self.alternative.0 == next.best.0
            && next.alternative.0 == self.best.0
            && self.alternative.1.min(next.alternative.1) > SPLIT_PROBABILITY
    }
}

impl English {
    pub fn read(&self, line: &GrayImage) -> Vec<Glyph> {
        let mut slots = self.slots(&self.network.probabilities(line));
        slots.split_mut(|slot| slot.best.0 == Some(' ')).for_each(|word| self.weigh(word));
        let (mut glyphs, mut sure_of_gap) = (Vec::new(), 1f32);
        for Slot { x, best: (character, probability), .. } in slots {
            // A gap in which a character may have been missed lowers the certainty of the next glyph.
            let certainty =
                probability.min(std::mem::replace(&mut sure_of_gap, character.map_or(probability, |_| 1.0)));
            glyphs.extend(character.map(|character| Glyph::new(character, x, certainty)));
        }
        glyphs
    }

    /// A slot for each character on the likeliest path, and for each gap in which one may have been missed.
    fn slots(&self, probabilities: &[f32]) -> Vec<Slot> {
        let blank = self.alphabet.len();
        let steps: Vec<&[f32]> = probabilities.chunks_exact(blank + 1).collect();
        let path: Vec<usize> = steps.iter().map(|step| likeliest(step)).collect();
        let (mut slots, mut end) = (Vec::<Slot>::new(), 0);
        for run in path.chunk_by(|a, b| a == b) {
            let (label, start) = (run[0], end);
            end += run.len();
            // The probability of a character is spread over the steps around it.
            let (own, around) = (&steps[start..end], start.saturating_sub(1)..(end + 1).min(steps.len()));
            let x = (STRIDE * (start + end)) as f32 / 2.0;
            if label == blank {
                let alternative = self.likeliest_but(&path[around.clone()], own);
                let mut sides = vec![path[around.start], blank, path[around.end - 1]];
                sides.sort_unstable();
                sides.dedup();
                let probability =
                    own.iter().map(|step| sides.iter().map(|&label| step[label]).sum()).fold(1.0, f32::min);
                slots.extend((alternative.1 > FAINT).then_some(Slot { x, best: (None, probability), alternative }));
                continue;
            }
            let spread = steps[around].iter().map(|step| step[label]).sum::<f32>().min(1.0);
            let probability = own.iter().map(|step| step[label] + step[blank]).fold(spread, f32::min);
            let alternative = Some(self.likeliest_but(&[label], own)).filter(|other| other.1 >= 1.0 - spread);
            let slot = Slot {
                x,
                best: (Some(self.alphabet[label]), probability),
                alternative: alternative.unwrap_or((None, 1.0 - spread)),
            };
            let has_no_gap = start > 0 && path[start - 1] != blank;
            match slots.last_mut().filter(|last| has_no_gap && last.is_split_with(slot)) {
                Some(last) if slot.best.1 > last.best.1 => *last = slot,
                Some(_) => {}
                None => slots.push(slot),
            }
        }
        slots
    }

    /// The character with the highest probability at any of `steps`, other than those with `labels`.
    fn likeliest_but(&self, labels: &[usize], steps: &[&[f32]]) -> (Option<char>, f32) {
        let mut peaks = vec![0f32; self.alphabet.len()];
        for step in steps {
            peaks.iter_mut().zip(*step).for_each(|(peak, &probability)| *peak = probability.max(*peak));
        }
        labels.iter().filter(|&&label| label < self.alphabet.len()).for_each(|&label| peaks[label] = 0.0);
        let label = likeliest(&peaks);
        (self.alphabet.get(label).copied(), peaks.get(label).copied().unwrap_or(0.0))
    }

    /// Checks one word against the word list. If it is unknown, takes one alternative that makes it known, or else
    /// lowers the certainty of all its slots.
    fn weigh(&self, slots: &mut [Slot]) {
        let is_known = |changed: Option<usize>| {
            let character =
                |(at, slot): (usize, &Slot)| if changed == Some(at) { slot.alternative.0 } else { slot.best.0 };
            let text = String::from_iter(slots.iter().enumerate().filter_map(character));
            text.split(' ').all(|part| self.is_word_or_number(part))
        };
        if is_known(None) {
            return;
        }
        if let Some(at) = self.capital_i(slots) {
            slots[at].best = (Some('I'), 1.0);
            return;
        }
        let odds = |at: usize| slots[at].alternative.1 / doubted(slots[at].best.1);
        // Punctuation alone is never in the list, and is no less likely for that.
        let is_wordy = slots.iter().any(|slot| slot.best.0.is_some_and(char::is_alphanumeric));
        let close = (0..slots.len())
            .filter(|&at| is_wordy && odds(at) * WORD_ODDS.powi(slots.len() as i32) > 1.0 && is_known(Some(at)));
        match close.max_by(|&a, &b| odds(a).total_cmp(&odds(b))) {
            Some(at) => slots[at].best = slots[at].alternative,
            None => slots.iter_mut().for_each(|slot| slot.best.1 = doubted(slot.best.1)),
        }
    }

    /// The index of an `l` that should be `I`, as in `userld`. Most fonts draw the two alike.
    fn capital_i(&self, slots: &[Slot]) -> Option<usize> {
        let spell = |slots: &[Slot]| String::from_iter(slots.iter().filter_map(|slot| slot.best.0));
        (0..slots.len()).filter(|&at| slots[at].best.0 == Some('l')).find(|&at| {
            let (before, after) = (spell(&slots[..at]), spell(&slots[at + 1..]));
            let first = before.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            let first = &first[first.rfind(char::is_uppercase).unwrap_or(0)..];
            let rest = after.split(|c: char| !c.is_lowercase()).next().unwrap_or_default();
            let is_word = |word: String| self.words.has(word.chars());
            first.len() >= 3
                && (rest == "d" || rest.len() >= 3)
                && [first.to_owned(), format!("I{rest}")].into_iter().all(is_word)
                && ![format!("{first}l{rest}"), format!("l{rest}"), format!("{first}l")]
                    .into_iter()
                    .any(|it| it.len() > 2 && is_word(it))
        })
    }

    fn is_word_or_number(&self, text: &str) -> bool {
        let core = text.trim_matches(|c: char| !c.is_alphanumeric() && c != '_');
        let is_number = !core.is_empty() && core.chars().all(|c| c.is_ascii_digit() || ".,:/-".contains(c));
        // Short runs of capitals do not count: nearly all are listed, and icons and other scripts are read as them.
        is_number || ((core.len() > 3 || core.contains(char::is_lowercase)) && self.words.has(core.chars()))
    }
}

/// The certainty of a glyph in an unlisted word. The formula is libtesseract's, so that all languages share a scale.
fn doubted(probability: f32) -> f32 {
    0.9 * probability.powf(2.25)
}

fn likeliest(probabilities: &[f32]) -> usize {
    (0..probabilities.len()).max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b])).unwrap_or(0)
}
