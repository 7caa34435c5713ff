//! Estimates for each word of a line how likely it is to be text at all, and to have been read exactly.
//!
//! Two fitted models weigh the same evidence: the recognizers' certainties and their agreement, the word's shape and
//! place, and the line's size, contrast and sharpness. They are asked after the first reading, to cut out icons and
//! choose the words that get a second, and again after that, to drop what is no text and to say how sure the line is.

use std::ops::Range;
use std::sync::LazyLock;

use regex::regex;
use screenmind_core::geometry::Rect;
use screenmind_core::trees::{Feature, Trees, flag};

use crate::preprocess::InkMap;
use crate::recognize::Recognizer;
use crate::recognize::cases::Cases;
use crate::recognize::glyphs::{Glyph, characters, is_wide, least_certainty, trim, typical_certainty};
use crate::track::line_image::LineImage;

static IS_TEXT: LazyLock<Trees> = LazyLock::new(|| Trees::embedded(include_str!("word_is_text.json")));
static IS_RIGHT: LazyLock<Trees> = LazyLock::new(|| Trees::embedded(include_str!("word_is_right.json")));

/// The probability, by its shape alone, from which a piece of ink is judged as a word of its own.
const MAY_BE_ICON: f32 = 0.05;
/// The probability of being text below which a piece is cut out of its line. It then gets no second reading, so this
/// must be right nine times in ten.
const SURE_ICON: f64 = 0.1;

pub struct Word {
    /// Its indices among the line's glyphs. Empty if nothing was read in the line.
    pub glyphs: Range<usize>,
    /// Its columns of the ink map, from the middle of one space to that of the next.
    pub columns: Range<usize>,
    /// The box of its ink, if it has any.
    pub bounds: Option<Rect>,
    /// The probability that it is text, and not an icon, a border or part of a picture.
    pub is_text: f32,
    /// The probability that, being text, it was read exactly.
    pub is_right: f32,
}

/// What is known of a line besides its reading.
pub struct LineEvidence<'a> {
    pub line: &'a LineImage,
    pub ink: InkMap,
    /// The cell width in pixels, if the font is fixed-width.
    pub pitch: Option<f32>,
    /// The box of each stretch of ink, and the probability that it is an icon by its shape.
    pub pieces: Vec<(Rect, f32)>,
    /// Where the word `I` stands. See `pronouns::find`.
    pub pronouns: Vec<Rect>,
    /// See `InkMap::floating_marks`.
    marks: Vec<(usize, f32)>,
    pub looks: [Feature; 5],
}

impl<'a> LineEvidence<'a> {
    pub fn new(line: &'a LineImage, ink: InkMap) -> Self {
        let (pitch, pieces, marks) = (ink.pitch(), ink.icon_probabilities(), ink.floating_marks());
        let looks = [
            ("height", ink.full_height() as f64),
            ("contrast", line.contrast.amount().into()),
            ("sharpness", line.sharpness().into()),
            ("is_on_plain", flag(line.contrast.is_on_plain)),
            ("is_fixed_width", flag(pitch.is_some())),
        ];
        Self { line, ink, pitch, pieces, pronouns: Vec::new(), marks, looks }
    }

    /// The words of `glyphs`, of which there is at least one.
    pub fn words(&self, glyphs: &[Glyph], primary: &dyn Recognizer, cases: &mut Cases) -> Vec<Word> {
        let ends = Vec::from_iter((0..glyphs.len()).filter(|&at| glyphs[at].is_space() || self.is_seam(glyphs, at)));
        let (whole, mut first, mut left) = (self.whole(glyphs, ends.len() + 1), 0, 0);
        let word = |end: usize| {
            let is_spaced = glyphs.get(end).is_none_or(Glyph::is_space);
            let boundary =
                |next: &Glyph| if is_spaced { next.x as usize } else { self.between(&glyphs[end - 1], next) };
            let right = glyphs.get(end).map_or(self.ink.width, |next| boundary(next).clamp(left, self.ink.width));
            let (own, columns) = (first..end, left..right);
            (first, left) = (end + usize::from(is_spaced), right);
            let (bounds, features) = self.features(glyphs, (&own, &columns), &whole, primary);
            cases.record("word", &features, || texts(glyphs, &own));
            let [is_text, is_right] = [&IS_TEXT, &IS_RIGHT].map(|model| model.estimate(&features) as f32);
            Word { glyphs: own, columns, bounds, is_text, is_right }
        };
        ends.into_iter().chain([glyphs.len()]).map(word).collect()
    }

    /// The pieces of ink that are unlikely to be text, when each is judged as a word of the `glyphs` read in it.
    pub fn icons(&self, glyphs: &[Glyph], primary: &dyn Recognizer, cases: &mut Cases) -> Vec<Rect> {
        let whole = [&self.whole(glyphs, self.pieces.len())[..], &[("is_piece", 1.0)]].concat();
        let is_icon = |piece: &Rect| {
            let start = glyphs.iter().take_while(|it| it.x < piece.left as f32 && !it.is_in(*piece)).count();
            let end = start + glyphs[start..].iter().take_while(|it| it.is_in(*piece)).count();
            let start = start + glyphs[start..end].iter().take_while(|it| it.is_space()).count();
            let own = start..start + trim(&glyphs[start..end]).len();
            let (_, features) =
                self.features(glyphs, (&own, &(piece.left as usize..piece.right as usize)), &whole, primary);
            cases.record("piece", &features, || texts(glyphs, &own));
            IS_TEXT.estimate(&features) < SURE_ICON
        };
        self.pieces
            .iter()
            .filter(|it| it.1 >= MAY_BE_ICON && self.pieces.len() > 1)
            .map(|it| it.0)
            .filter(is_icon)
            .collect()
    }

    fn whole(&self, glyphs: &[Glyph], words: usize) -> Vec<Feature> {
        let own = [
            ("words", words as f64),
            ("line_certainty", typical_certainty(glyphs).into()),
            ("line_wide_letters", sure_and_wide(glyphs)),
        ];
        [&self.looks[..], &own].concat()
    }

    /// The box of the ink of the word with the `own` glyphs and `columns`, and its features after those of the `whole` line.
    fn features(
        &self,
        glyphs: &[Glyph],
        (own, columns): (&Range<usize>, &Range<usize>),
        whole: &[Feature],
        primary: &dyn Recognizer,
    ) -> (Option<Rect>, Vec<Feature>) {
        let (word, (bounds, shape)) = (&glyphs[own.clone()], self.shape(columns, own.len()));
        let (text, beside) = (characters(word), [glyphs[..own.start].last(), glyphs.get(own.end)]);
        let place = [
            ("is_first", flag(own.start == 0)),
            ("is_attached", flag(beside.iter().flatten().any(|it| !it.is_space()))),
            ("is_last", flag(own.end == glyphs.len())),
            ("unread_accents", self.unread_accents(&text, columns)),
            ("is_listed", is_listed(&text, primary)),
            ("sure_wide_letters", sure_and_wide(word)),
        ];
        (bounds, [whole, &place, &shape, &certainties(word), &spelling(&text)].concat())
    }

    /// `glyphs` with a space at each wide gap. The secondary recognizer runs a row of keys or buttons together.
    pub fn with_spaces(&self, glyphs: &[Glyph]) -> Vec<Glyph> {
        let gaps = self.pieces.array_windows().map(|[before, after]| (before.0.right, after.0.left));
        let gaps = Vec::from_iter(gaps.filter(|(left, right)| self.ink.is_wide_gap(right - left)));
        let mut spaced = Vec::<Glyph>::new();
        for &glyph in glyphs {
            let before = spaced.last().filter(|it| [it, &&glyph].iter().all(|it| it.character.is_ascii_alphanumeric()));
            let is_between = |&&(left, right): &&(i32, i32)| {
                before.is_some_and(|it| it.x as i32 <= left + 1) && right - 1 <= glyph.x as i32
            };
            spaced.extend(
                gaps.iter().find(is_between).map(|(left, right)| Glyph::new(' ', left.midpoint(*right) as f32, 1.0)),
            );
            spaced.push(glyph);
        }
        spaced
    }

    /// Whether an icon may end or begin just before the glyph `at`. The secondary recognizer puts no space there.
    fn is_seam(&self, glyphs: &[Glyph], at: usize) -> bool {
        let Some([before, after]) = glyphs[at.saturating_sub(1)..=at].as_array() else { return false };
        let is_symbol =
            |glyph: &Glyph| glyph.character > 'ɏ' && !glyph.character.is_alphanumeric() && !is_wide(glyph.character);
        let pieces = [before, after].map(|glyph| self.piece_at(glyph));
        let is_icon_apart = pieces[0] != pieces[1] && pieces.iter().flatten().any(|piece| piece.1 >= MAY_BE_ICON);
        before.fusion.is_some() && !before.is_space() && (is_icon_apart || is_symbol(before) || is_symbol(after))
    }

    fn piece_at(&self, glyph: &Glyph) -> Option<&(Rect, f32)> {
        self.pieces.iter().min_by_key(|(piece, _)| (piece.left - glyph.x as i32).max(glyph.x as i32 - piece.right))
    }

    /// The column between two glyphs, which is in the gap between their pieces of ink if there is one.
    fn between(&self, before: &Glyph, after: &Glyph) -> usize {
        match self.piece_at(before).zip(self.piece_at(after)) {
            Some((first, second)) if first != second => first.0.right.midpoint(second.0.left) as usize,
            _ => before.x.midpoint(after.x) as usize,
        }
    }

    /// The box of the ink in `columns`, and its measures in line heights.
    fn shape(&self, columns: &Range<usize>, glyphs: usize) -> (Option<Rect>, [Feature; 9]) {
        let (range, height) = (columns.start as i32..columns.end as i32, self.ink.full_height() as f64);
        let own = || self.pieces.iter().filter(|(piece, _)| piece.left < range.end && range.start < piece.right);
        let within =
            |piece: Rect| Rect { left: piece.left.max(range.start), right: piece.right.min(range.end), ..piece };
        let bounds = own().map(|it| within(it.0)).reduce(Rect::union).filter(|it| it.width() > 0);
        let inked = bounds.unwrap_or_default();
        let before = self.pieces.iter().rfind(|it| it.0.left < inked.left).map(|it| inked.left - it.0.right);
        let after = self.pieces.iter().find(|it| it.0.right > inked.right).map(|it| it.0.left - inked.right);
        let scaled = |pixels: i32| f64::from(pixels) / height;
        let tints = self.ink.columns[columns.clone()].iter().map(|&x| self.line.tints[x as usize]);
        let features = [
            ("width", scaled(inked.width())),
            ("glyph_width", scaled(inked.width()) / glyphs.max(1) as f64),
            ("rise", scaled(self.ink.baseline() - inked.top)),
            ("drop", scaled(inked.bottom - self.ink.baseline())),
            ("gap_before", before.map_or(-1.0, scaled)),
            ("gap_after", after.map_or(-1.0, scaled)),
            ("pieces", own().count() as f64),
            ("icon", own().map(|it| it.1).fold(0.0, f32::max).into()),
            ("tint", tints.max().unwrap_or(0).into()),
        ];
        (bounds, features)
    }

    /// How many more marks stand above the letters in `columns` than `text` explains. Tesseract drops accents with full
    /// certainty: it reads `á` as `a`, `ñ` as `fi` and `ü` as `ii`.
    fn unread_accents(&self, text: &str, columns: &Range<usize>) -> f64 {
        let marks = || self.marks.iter().filter(|(x, _)| columns.contains(x));
        let is_marked = |it: char| "ij".contains(it) || (it.is_alphabetic() && !it.is_ascii());
        let explained = text.matches(is_marked).count() - text.matches("ii").count();
        let has_tilde = text.contains("fi") && marks().any(|&(_, width)| width >= 0.65);
        marks().count().saturating_sub(explained) as f64 + flag(has_tilde)
    }
}

fn texts(glyphs: &[Glyph], own: &Range<usize>) -> Vec<String> {
    [&glyphs[..own.start], &glyphs[own.clone()], &glyphs[own.end..]].map(characters).into()
}

/// How many Chinese or Japanese characters were read well. Their shapes alone are those of icons.
fn sure_and_wide(glyphs: &[Glyph]) -> f64 {
    glyphs.iter().filter(|it| is_wide(it.character) && it.certainty >= 0.8).count() as f64
}

/// 1 if every run of letters in `text` is in the recognizer's word list, -1 if one is not, and 0 if that is not known.
pub fn is_listed(text: &str, primary: &dyn Recognizer) -> f64 {
    let runs = regex!(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}").find_iter(text);
    let verdicts = runs.filter_map(|run| primary.lists(run.as_str())).map(|it| 2.0 * flag(it) - 1.0);
    verdicts.reduce(f64::min).unwrap_or(0.0)
}

fn certainties(word: &[Glyph]) -> [Feature; 7] {
    let fused = Vec::from_iter(word.iter().filter_map(|glyph| glyph.fusion));
    let mean = |reader: usize| {
        fused.iter().map(|it| f64::from(it.certainties[reader])).sum::<f64>() / fused.len().max(1) as f64
    };
    [
        ("certainty", typical_certainty(word).into()),
        ("least_certainty", least_certainty(word).into()),
        ("is_read_twice", flag(!fused.is_empty())),
        ("primary_certainty", mean(0)),
        ("secondary_certainty", mean(1)),
        ("disputed", fused.iter().filter(|it| it.choice < 1.0).count() as f64),
        ("choice", fused.iter().map(|it| f64::from(it.choice)).product()),
    ]
}

fn spelling(text: &str) -> [Feature; 12] {
    let count = |is_counted: fn(char) -> bool| text.matches(is_counted).count() as f64;
    let found = |pattern: &regex::Regex| pattern.find_iter(text).count() as f64;
    [
        ("glyphs", count(|_| true)),
        ("small_letters", count(|it| it.is_ascii_lowercase())),
        ("capitals", count(|it| it.is_ascii_uppercase())),
        ("digits", count(|it| it.is_ascii_digit())),
        ("signs", count(|it| it.is_ascii_punctuation())),
        ("foreign_letters", count(|it| it.is_alphabetic() && !it.is_ascii() && !is_wide(it))),
        ("wide_letters", count(is_wide)),
        ("rare_signs", count(|it| "~|\\^@".contains(it) || !(it.is_ascii() || it.is_alphanumeric()))),
        ("code_signs", count(|it| "(){}[];,=$/".contains(it))),
        ("lookalikes", count(|it| "lI1O0".contains(it))),
        ("misfits", found(regex!(r"[0-9][OlI]|[OlI][0-9]|[-+=/:.,]O([^A-Za-z]|$)|[a-z][01I][a-z]"))),
        ("is_prose", found(regex!(r"^[A-Za-z][a-z]+[.,:]?$"))),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lookalike_among_the_wrong_neighbours_is_a_misfit() {
        let is_misfit = |word: &str| spelling(word)[10].1 > 0.0;
        assert!(["2O26", "l27.0", "x=O", "t0tal", "sing1e", "fiIe"].into_iter().all(is_misfit));
        assert!(!["2026", "127.0", "x=0", "status=OK", "utf8", "Install", "v1"].into_iter().any(is_misfit));
    }
}
