//! Reads a line: the primary recognizer first, then the secondary on the words that are likely to be wrong. The two
//! readings are fused, and the words that are unlikely to be text are dropped.
//!
//! Scattered ink with no row to it is not read at all.

use anyhow::Result;
use image::GrayImage;

use crate::postprocess::Rules;
use crate::preprocess::InkMap;
use crate::recognize::cases::Cases;
use crate::recognize::effort::Effort;
use crate::recognize::fusion::fuse;
use crate::recognize::glyphs::{Glyph, is_wide, least_certainty, spell, typical_certainty};
use crate::recognize::kept::Kept;
use crate::recognize::secondary::{self, Part};
use crate::recognize::words::{LineEvidence, Word};
use crate::recognize::{Recognizer, pronouns};
use crate::track::line_image::LineImage;
use crate::{Reading, WordOdds};

/// The margin above and below a line, as a share of its height.
const MARGIN: f32 = 0.1;
/// Width, in line heights, up to which scattered ink may be a few signs.
const FEW_SIGNS: usize = 7;
/// Typical certainty from which the reading without icons is kept, even if the line read better with them.
const LEGIBLE: f32 = 0.8;
/// Only lines whose English reading is less certain than this are evidence of another script.
pub const UNSURE_ENGLISH: f32 = 0.75;

/// Reads line images with a primary and an optional secondary recognizer.
pub struct LineReader {
    pub primary: Box<dyn Recognizer>,
    pub secondary: Option<Box<dyn Recognizer>>,
    pub effort: Effort,
    pub rules: Rules,
    pub cases: Cases,
}

/// What the second pass needs of a line.
#[derive(Default)]
pub struct FirstPass {
    /// The ink map. None for a line over footage, and for a long stretch of scattered ink.
    pub ink: Option<InkMap>,
    /// The cell width in pixels, if the font is fixed-width.
    pub pitch: Option<f32>,
    /// The primary recognizer's own reading, whose typical certainty is `certainty`.
    pub text: String,
    pub certainty: f32,
    /// The secondary recognizer read some of it too.
    pub is_read_twice: bool,
    /// How many pixels of icons were cut from the left of `ink`, and from its right.
    pub cut: [i32; 2],
    pub words: WordOdds,
}

impl FirstPass {
    /// Whether the secondary recognizer made the Latin `text` of what the primary could not read. It leaves out most letters
    /// of a script that it does not know.
    pub fn is_read_in_latin(&self, text: &str) -> bool {
        let [first, last] = [&self.text, text].map(|it| it.matches(char::is_alphanumeric).count());
        self.is_read_twice && 3 * last >= 2 * first
    }
}

impl LineReader {
    /// The first image that the primary recognizer is given for `line`, for debugging.
    pub fn input(&self, line: &LineImage) -> Result<GrayImage> {
        InkMap::of(line).image(self.primary.input_height(), MARGIN)
    }

    /// Reads `line`. More effort goes into a line that `is_steady` than into one seen only briefly.
    pub fn read(&mut self, line: &LineImage, is_steady: bool) -> Result<(Reading, FirstPass)> {
        if let Some(secondary) = self.secondary.as_deref_mut().filter(|_| line.contrast.is_overlay) {
            return Ok((self.rules.apply(&secondary::read_alone(secondary, line)?), FirstPass::default()));
        }
        let ink = InkMap::of(line);
        if line.contrast.is_mark || ink.is_scatter() {
            // A few signs look like scatter too, so short ink is kept for the second pass to read by cells.
            let is_short = line.contrast.is_mark || ink.width <= FEW_SIGNS * ink.full_height();
            return Ok((Reading::default(), FirstPass { ink: is_short.then_some(ink), ..FirstPass::default() }));
        }
        let (glyphs, evidence) = self.read_first(line, ink)?;
        // An icon spoils the scale of its line, which is therefore read again without. Icons are cut only from a plain
        // background: without its worst parts, footage would pass for a word.
        let icons = if line.contrast.is_on_plain {
            evidence.icons(&glyphs, &*self.primary, &mut self.cases)
        } else {
            Vec::new()
        };
        if let Some((label, cut)) = (!icons.is_empty()).then(|| evidence.ink.without(&icons)).flatten() {
            let (again, rest) = self.read_first(line, label)?;
            if typical_certainty(&again) >= typical_certainty(&glyphs).min(LEGIBLE) {
                let (reading, first) = self.improve(again, rest, is_steady)?;
                // A syllable of a script that the primary recognizer does not know passes for an icon. So a line with Chinese is
                // read whole, and one that may be in another script is kept whole for the second pass.
                if !reading.text.contains(is_wide) {
                    let may_be_foreign = first.certainty < UNSURE_ENGLISH && !first.is_read_in_latin(&reading.text);
                    let first = match may_be_foreign {
                        true => FirstPass {
                            ink: Some(evidence.ink),
                            text: spell(&glyphs),
                            certainty: typical_certainty(&glyphs),
                            ..first
                        },
                        false => FirstPass { cut, ..first },
                    };
                    return Ok((reading, first));
                }
            }
        }
        self.improve(glyphs, evidence, is_steady)
    }

    fn read_first<'a>(&mut self, line: &'a LineImage, ink: InkMap) -> Result<(Vec<Glyph>, LineEvidence<'a>)> {
        let glyphs = read(&mut *self.primary, &ink, MARGIN)?;
        let mut evidence = LineEvidence::new(line, ink);
        evidence.pronouns = pronouns::find(&glyphs, &evidence.ink, &*self.primary);
        Ok((pronouns::written(glyphs, &evidence.pronouns), evidence))
    }

    /// The final reading: `glyphs` checked by the secondary recognizer, without icons, and post-processed.
    fn improve(
        &mut self,
        mut glyphs: Vec<Glyph>,
        evidence: LineEvidence,
        is_steady: bool,
    ) -> Result<(Reading, FirstPass)> {
        let (ink, text, certainty) = (&evidence.ink, spell(&glyphs), typical_certainty(&glyphs));
        let mut words = evidence.words(&glyphs, &*self.primary, &mut self.cases);
        let parts = self.doubted(&glyphs, &words, ink, is_steady);
        if !parts.is_empty() {
            let mut checked = self.check(&glyphs, &parts, &evidence)?;
            // Tesseract can be sure of a misread accent or foreign letter, so if one is found the whole line is checked.
            let is_foreign = |it: char| it.is_alphabetic() && (matches!(it, 'À'..='ɏ') || is_wide(it));
            let whole = [Part::whole(&glyphs, ink)];
            if checked.iter().any(|glyph| is_foreign(glyph.character)) && parts != whole {
                checked = self.check(&glyphs, &whole, &evidence)?;
            }
            glyphs = pronouns::written(evidence.with_spaces(&checked), &evidence.pronouns);
            words = evidence.words(&glyphs, &*self.primary, &mut self.cases);
        }
        let (kept, words) = Kept::of(&glyphs, &words, ink);
        let reading = Reading { margins: kept.margins, gaps: kept.gaps, ..self.rules.apply(&kept.glyphs) };
        let (pitch, is_read_twice) = (evidence.pitch, !parts.is_empty());
        Ok((reading, FirstPass { ink: Some(evidence.ink), pitch, text, certainty, is_read_twice, cut: [0; 2], words }))
    }

    /// The parts of a line that are worth a second reading.
    fn doubted(&self, glyphs: &[Glyph], words: &[Word], ink: &InkMap, is_steady: bool) -> Vec<Part> {
        let length = ink.width as f32 / ink.full_height() as f32;
        // A line that was seen only briefly is checked only if it may be in a script that the primary does not know.
        let may_be_foreign = length >= 5.0 && glyphs.len() as f32 >= length / 2.0 && typical_certainty(glyphs) < 0.35;
        if self.secondary.is_none() || is_in_another_script(glyphs) {
            Vec::new()
        } else if self.effort == Effort::Best {
            vec![Part::whole(glyphs, ink)]
        } else if is_steady || may_be_foreign {
            secondary::doubted(words, ink, self.primary.has_exact_positions())
        } else {
            Vec::new()
        }
    }

    /// `glyphs`, fused with the secondary recognizer's reading of `parts`.
    fn check(&mut self, glyphs: &[Glyph], parts: &[Part], evidence: &LineEvidence) -> Result<Vec<Glyph>> {
        let Some(recognizer) = self.secondary.as_deref_mut() else { return Ok(glyphs.to_vec()) };
        let (mut checked, mut done) = (Vec::new(), 0);
        for (part, second) in parts.iter().zip(secondary::read(recognizer, evidence.line, &evidence.ink, parts)?) {
            checked.extend(&glyphs[done..part.glyphs.start]);
            checked.extend(fuse(
                &glyphs[part.glyphs.clone()],
                &second,
                &evidence.looks,
                &*self.primary,
                &mut self.cases,
            ));
            done = part.glyphs.end;
        }
        checked.extend(&glyphs[done..]);
        Ok(checked)
    }
}

/// Reads `ink` with the recognizer for another script, whose result no secondary recognizer can check.
pub fn read_in_script(recognizer: &mut dyn Recognizer, ink: &InkMap, is_steady: bool) -> Result<Reading> {
    let mut best = read(recognizer, ink, 0.25)?;
    if is_steady && least_certainty(&best) < 0.5 {
        let other = read(recognizer, ink, MARGIN)?;
        best = if typical_certainty(&other) > typical_certainty(&best) { other } else { best };
    }
    // Unicode direction marks are not on the screen.
    best.retain(|glyph| !matches!(glyph.character, '\u{200e}' | '\u{200f}'));
    Ok(Rules::default().apply(&best))
}

/// Runs `recognizer` on `ink`, and converts the glyphs' positions to the columns of `ink`.
fn read(recognizer: &mut dyn Recognizer, ink: &InkMap, margin: f32) -> Result<Vec<Glyph>> {
    let image = ink.image(recognizer.input_height(), margin)?;
    let placed = |glyph: Glyph| Glyph { x: ink.column_of(glyph.x, &image), ..glyph };
    Ok(recognizer.recognize(&image)?.into_iter().map(placed).collect())
}

/// Whether one of Tesseract's other languages has made sense of a script that the secondary recognizer does not know.
fn is_in_another_script(glyphs: &[Glyph]) -> bool {
    let is_unknown = |c: char| c.is_alphabetic() && (matches!(c, '가'..='힣') || (c >= '\u{370}' && !is_wide(c)));
    glyphs.iter().filter(|glyph| is_unknown(glyph.character)).count() >= 2 && typical_certainty(glyphs) >= 0.7
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::lines_near;
    use crate::drawing::frame;
    use crate::recognize::tesseract::Tesseract;
    use crate::revise::{ReadLine, Reviser};
    use crate::track::tracker::PendingLine;

    fn read(text: &str) -> String {
        let frame = frame(&[(text, 10, 20)]);
        let [(bounds, contrast)] = lines_near(&frame, &[frame.layout.bounds()])[..] else {
            panic!("{text} is not one line")
        };
        let mut reader = LineReader {
            primary: Box::new(Tesseract::new().unwrap()),
            secondary: None,
            effort: Effort::Fast,
            rules: Rules::default(),
            cases: Cases::default(),
        };
        let image = LineImage::cut(&frame, bounds, contrast).into();
        let line = PendingLine { number: 0, time: 0.0, bounds, image, is_steady: true };
        let read = ReadLine::new(&line, reader.read(&line.image, true).unwrap());
        Reviser::revise_all(vec![read], &|_, _| None).unwrap().remove(0).text
    }

    #[test]
    fn drawn_lines_are_read_exactly() {
        for text in ["Save all changes", "MediaPickerIssue", "def __init__(self, x=0):", "items[0] = {'a': 1}", "7"] {
            assert_eq!(read(text), text);
        }
    }
}
