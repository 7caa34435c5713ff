//! Reads a line: Tesseract first, then PP-OCR on the words of which Tesseract is unsure.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use image::GrayImage;

use super::Reading;
use super::cells::Cells;
use super::doubts::{Doubt, doubts};
use super::effort::Effort;
use super::glyphs::{Glyph, is_wide, least_certainty, spell, trim, typical_certainty};
use super::line::LineImage;
use super::merge::merge;
use super::paddle::{Network, recogniser};
use super::polish::{polish, unpolished};
use super::prepare::{Framing, Ink};
use super::tesseract::{self, Tesseract};

const FIRST_ATTEMPT: Framing = Framing { height: tesseract::HEIGHT, margin: 0.1, stretch: 1.0 };
/// Without the careful reader, a doubtful line is tried again in these ways.
const RETRIES: [Framing; 2] = [Framing { margin: 0.25, ..FIRST_ATTEMPT }, Framing { stretch: 0.8, ..FIRST_ATTEMPT }];
const CAREFULLY: Framing = Framing { height: recogniser::HEIGHT, margin: 0.15, stretch: 1.0 };
/// Nothing lower than this many pixels is writing.
const SMALLEST: usize = 6;
/// A piece of so many heights holds a few characters of any script.
const PIECE: usize = 7;
/// The careful reader's time goes by width. It needs about this many columns for a character.
const COLUMNS_PER_GLYPH: f32 = 14.5;

pub struct Reader {
    quick: Tesseract,
    careful: Option<recogniser::Recogniser>,
    effort: Effort,
}

impl Reader {
    pub fn quick(quick: Tesseract) -> Self {
        Self { quick, careful: None, effort: Effort::Fast }
    }

    pub fn backed_by(self, recogniser: Arc<Network>, effort: Effort) -> Self {
        Self { careful: Some(recogniser::Recogniser::new(recogniser)), effort, ..self }
    }

    /// What Tesseract is given first.
    pub fn input(line: &LineImage) -> Result<GrayImage> {
        Ink::of(line).image(FIRST_ATTEMPT)
    }

    /// A line that `is_steady` is worth more trouble than one seen only in passing.
    pub fn read(&mut self, line: &LineImage, is_steady: bool) -> Result<Reading> {
        if let Some(careful) = self.careful.as_mut().filter(|_| line.tones.is_overlay) {
            return read_overlay(careful, line);
        }
        let ink = Ink::of(line);
        if let Some(digit) = self.lone_digit(&ink)? {
            return Ok(digit);
        }
        let (cells, glyphs) = (ink.cells(), self.attempt(&ink, FIRST_ATTEMPT)?);
        let is_worth_it = self.effort == Effort::Best || is_worth_checking(&glyphs, &ink, is_steady);
        let Some(careful) = self.careful.as_mut().filter(|_| is_worth_it && !is_in_another_script(&glyphs)) else {
            return self.retry(glyphs, &ink, cells.as_ref(), is_steady);
        };
        if self.effort != Effort::Best && is_pattern(careful, &glyphs, &ink)? {
            return Ok(unpolished(&glyphs));
        }
        let fills_cells = cells.as_ref().is_some_and(|cells| cells.respace(&spell(&glyphs)).is_some());
        let mut doubts = doubts(&glyphs, &ink, fills_cells, self.quick.has_exact_places());
        let doubted: usize = doubts.iter().map(|doubt| doubt.columns.len()).sum();
        let whole = || vec![Doubt { glyphs: 0..glyphs.len(), columns: 0..ink.width }];
        if self.effort == Effort::Best || 10 * doubted > 7 * ink.width {
            doubts = whole();
        } else if doubts.is_empty() {
            return self.retry(glyphs, &ink, cells.as_ref(), is_steady);
        }
        let mut checked = check(careful, &glyphs, &doubts, &ink, self.effort)?;
        // Tesseract can be sure of a wrong reading of an accent or of another script, so one casts doubt on the whole line.
        let is_foreign = |&Glyph { character, .. }: &Glyph| {
            character.is_alphabetic() && (matches!(character, 'À'..='ɏ') || is_wide(character))
        };
        if checked.iter().any(is_foreign) && doubts[..] != whole() {
            checked = check(careful, &glyphs, &whole(), &ink, self.effort)?;
        }
        Ok(polish(&checked, &ink, cells.as_ref()).0)
    }

    fn attempt(&mut self, ink: &Ink, framing: Framing) -> Result<Vec<Glyph>> {
        ink.read(framing, |image| Ok(self.quick.read(image)))
    }

    fn lone_digit(&mut self, ink: &Ink) -> Result<Option<Reading>> {
        let Some(tripled) = ink.tripled() else { return Ok(None) };
        let reading = polish(&self.attempt(&tripled, FIRST_ATTEMPT)?, &tripled, None).0;
        Ok(match *reading.text.replace(' ', "").as_bytes() {
            [digit @ b'0'..=b'9', second, third] if digit == second && digit == third => {
                Some(Reading { text: char::from(digit).into(), ..reading })
            }
            _ => None,
        })
    }

    /// The best of several attempts by Tesseract alone.
    fn retry(&mut self, first: Vec<Glyph>, ink: &Ink, cells: Option<&Cells>, is_steady: bool) -> Result<Reading> {
        let merit =
            |(reading, fills_cells): &(Reading, bool)| reading.confidence + if *fills_cells { 10.0 } else { 0.0 };
        let (mut best, mut weakest) = (polish(&first, ink, cells), least_certainty(&first));
        for &framing in &RETRIES[..if is_steady { RETRIES.len() } else { 1 }] {
            let is_settled = weakest >= 0.5 && best.1 == cells.is_some();
            let is_hopeless = (best.0.confidence < 65.0 && cells.is_none()) || best.0.text.len() < 4;
            if is_settled || is_hopeless {
                break;
            }
            let glyphs = self.attempt(ink, framing)?;
            let next = polish(&glyphs, ink, cells);
            if merit(&next) > merit(&best) {
                (best, weakest) = (next, least_certainty(&glyphs));
            }
        }
        Ok(best.0)
    }
}

/// The careful reader was taught on text in pictures, so it is given the pixels as they are.
fn read_overlay(careful: &mut recogniser::Recogniser, line: &LineImage) -> Result<Reading> {
    let (plane, height) = (line.plane(), recogniser::HEIGHT);
    let width = (plane.width as u32 * height / plane.height as u32).max(1);
    let image =
        GrayImage::from_raw(width, height, plane.scaled(width, height)?).context("a line has the wrong size")?;
    Ok(unpolished(&careful.read(&image)?))
}

/// A lone doubtful mark is an icon. Of what only passed by, what Tesseract can make nothing of may be another script.
fn is_worth_checking(glyphs: &[Glyph], ink: &Ink, is_steady: bool) -> bool {
    let length = ink.width as f32 / ink.full_height() as f32;
    if ink.full_height() < SMALLEST {
        false
    } else if is_steady {
        length >= 1.7
    } else {
        length >= 5.0 && glyphs.len() as f32 >= length / 2.0 && typical_certainty(glyphs) < 0.35
    }
}

/// A long line that Tesseract can make nothing of is another script, or a rule or hatching. A short piece tells which.
fn is_pattern(careful: &mut recogniser::Recogniser, glyphs: &[Glyph], ink: &Ink) -> Result<bool> {
    let piece = PIECE * ink.full_height();
    let is_unread = typical_certainty(glyphs) < 0.2 || 4 * glyphs.len() * ink.full_height() < ink.width;
    if !is_unread || 2 * ink.width < 5 * piece {
        return Ok(false);
    }
    let middle = (ink.width - piece) / 2..(ink.width + piece) / 2;
    let read = ink.excerpt(&[middle]).read(CAREFULLY, |image| careful.read(image))?;
    let is_letter = |glyph: &&Glyph| glyph.character.is_alphanumeric() && glyph.certainty > 0.7;
    Ok(read.iter().filter(is_letter).map(|glyph| glyph.character).collect::<HashSet<_>>().len() < 3)
}

/// Whether one of Tesseract's other languages has made sense of a script that the careful reader does not know.
fn is_in_another_script(glyphs: &[Glyph]) -> bool {
    let is_unknown = |c: char| c.is_alphabetic() && (matches!(c, '가'..='힣') || (c >= '\u{370}' && !is_wide(c)));
    glyphs.iter().filter(|glyph| is_unknown(glyph.character)).count() >= 2 && typical_certainty(glyphs) >= 0.7
}

/// `glyphs`, with the careful reader's opinion of the doubtful ones merged in. It is shown them all at once.
fn check(
    careful: &mut recogniser::Recogniser,
    glyphs: &[Glyph],
    doubts: &[Doubt],
    ink: &Ink,
    effort: Effort,
) -> Result<Vec<Glyph>> {
    if doubts.is_empty() {
        return Ok(glyphs.to_vec());
    }
    let excerpt = ink.excerpt(&doubts.iter().map(|doubt| doubt.columns.clone()).collect::<Vec<_>>());
    let natural = excerpt.width as f32 * recogniser::HEIGHT as f32 / (1.3 * ink.full_height() as f32);
    let needed = COLUMNS_PER_GLYPH * doubts.iter().map(|doubt| doubt.glyphs.len() + 1).sum::<usize>() as f32;
    let stretch = (needed / natural).clamp(if effort == Effort::Best { 1.0 } else { 0.7 }, 1.1);
    let opinion = excerpt.read(Framing { stretch, ..CAREFULLY }, |image| careful.read(image))?;
    let (mut checked, mut rest, mut done, mut right) = (Vec::new(), &opinion[..], 0, 0);
    for doubt in doubts {
        right += doubt.columns.len();
        let count = rest.iter().take_while(|glyph| right == excerpt.width || glyph.x < right as f32).count();
        let own = trim(rest.split_off(..count).unwrap_or_default());
        checked.extend(&glyphs[done..doubt.glyphs.start]);
        let doubted = &glyphs[doubt.glyphs.clone()];
        // A far longer or shorter reading is of other words: the cut was wrong after all.
        let is_astray = doubted.len() < glyphs.len()
            && own.len().abs_diff(doubted.len()) > 2.max(doubted.len() / 4)
            && !own.iter().any(|glyph| is_wide(glyph.character));
        checked.extend(if is_astray { doubted.to_vec() } else { merge(doubted, own) });
        done = doubt.glyphs.end;
    }
    checked.extend(&glyphs[done..]);
    Ok(checked)
}
