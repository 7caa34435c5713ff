//! The second pass, which corrects lines by comparing them with other lines of the same recording.
//!
//! Each batch of lines goes through `fixed_width` (with `voting`) and `other_scripts`. At the end, `twins` corrects
//! doubtful words from the vocabulary of the whole recording.

mod cells;
mod classifier;
mod fixed_width;
mod other_scripts;
pub mod twins;
mod voting;

use anyhow::Result;
use screenmind_core::geometry::Rect;
use screenmind_vision::frame::{Channel, Plane};
use tracing::trace_span;

use crate::detect::contrast::Contrast;
use crate::recognize::glyphs::is_wide;
use crate::recognize::reader::FirstPass;
pub use crate::revise::other_scripts::Open;
use crate::revise::other_scripts::Scripts;
use crate::revise::twins::Vocabulary;
use crate::script::Script;
use crate::track::tracker::PendingLine;
use crate::{FirstReading, Reading, WordOdds};

/// Lines are revised in batches, which bounds the pixels and the cells that are kept.
const MOST_LINES: usize = 600;
const MOST_PIXELS: i64 = 4 << 20;

/// A line after the first pass.
pub struct ReadLine {
    number: usize,
    time: f64,
    reading: Reading,
    bounds: Rect,
    contrast: Contrast,
    sharpness: f32,
    is_steady: bool,
    first: FirstPass,
    /// The line has been attributed to another script.
    is_settled: bool,
}

impl ReadLine {
    pub fn new(line: &PendingLine, (reading, first): (Reading, FirstPass)) -> Self {
        let PendingLine { number, time, bounds, is_steady, .. } = *line;
        let bounds = Rect { left: bounds.left + first.cut[0], right: bounds.right - first.cut[1], ..bounds };
        let (contrast, sharpness) = (line.image.contrast, line.image.sharpness());
        Self { number, time, reading, bounds, contrast, sharpness, is_steady, first, is_settled: false }
    }

    fn ink(&self) -> Option<Plane<'_>> {
        self.first.ink.as_ref().map(|ink| ink.with_rows_below())
    }

    fn first_reading(&self) -> FirstReading {
        let edits = |is_kept: fn(char) -> bool| {
            let [first, last] = [&self.first.text, &self.reading.text].map(|it| String::from_iter(it.matches(is_kept)));
            strsim::levenshtein(&first, &last)
        };
        // What the English reader made of another script says nothing about the final reading.
        let is_foreign = self.is_settled || self.reading.text.matches(is_wide).count() > 1;
        let (certainty, edits) = match is_foreign {
            true => (self.reading.least_certainty[0], [0; 2]),
            false => (self.first.certainty, [edits(char::is_alphanumeric), edits(|it| it != ' ')]),
        };
        let unjudged = WordOdds { any_is_text: 1.0, rightly_kept: 1.0, all_are_right: certainty };
        FirstReading {
            certainty,
            edits,
            contrast: self.contrast.ink.abs_diff(self.contrast.background),
            is_in_chroma: self.contrast.channel != Channel::Luma,
            is_on_plain: self.contrast.is_on_plain,
            sharpness: self.sharpness,
            words: if self.is_settled { unjudged } else { self.first.words },
        }
    }

    #[cfg(test)]
    fn drawn(font: &[u8], row: i32, shown: &str, read: &str) -> Self {
        let drawn = crate::drawing::Drawn::new(font, shown, 21, 1);
        let ink = crate::preprocess::InkMap::drawn(&drawn);
        Self {
            number: row as usize,
            time: 0.0,
            reading: Reading { text: read.into(), score: 90.0, ..Reading::default() },
            bounds: Rect::new(0, 22 * row, drawn.width as i32, 21),
            contrast: Contrast::plain(0, 255),
            sharpness: 1.0,
            is_steady: true,
            first: FirstPass {
                pitch: ink.pitch(),
                ink: Some(ink),
                text: read.into(),
                certainty: 0.9,
                ..FirstPass::default()
            },
            is_settled: false,
        }
    }
}

#[derive(Default)]
pub struct Batch {
    lines: Vec<ReadLine>,
    pixels: i64,
}

impl Batch {
    /// Adds `line`. If that fills the batch, returns the batch and leaves `self` empty.
    pub fn add(&mut self, line: ReadLine) -> Option<Self> {
        self.pixels += line.bounds.area();
        self.lines.push(line);
        (self.lines.len() >= MOST_LINES || self.pixels >= MOST_PIXELS).then(|| std::mem::take(self))
    }
}

#[derive(Default)]
pub struct Reviser {
    scripts: Scripts,
    vocabulary: Vocabulary,
    /// Each line's number, time and reading.
    done: Vec<(usize, f64, Reading)>,
}

impl Reviser {
    pub fn revise(&mut self, Batch { mut lines, .. }: Batch, open: Open, threads: usize) -> Result<()> {
        lines.sort_by_key(|line| line.number);
        trace_span!("reading cells").in_scope(|| fixed_width::revise(&mut lines, threads));
        self.scripts.revise(&mut lines, open, threads)?;
        for line in &mut lines {
            line.reading.first = Some(line.first_reading());
            line.reading.margins.iter_mut().zip(line.first.cut).for_each(|(margin, cut)| *margin += cut);
            self.vocabulary.learn(&line.reading);
        }
        self.done.extend(lines.into_iter().map(|line| (line.number, line.time, line.reading)));
        Ok(())
    }

    /// Revises a few `lines` by themselves, and returns their readings in the order of their numbers.
    pub fn revise_all(lines: Vec<ReadLine>, open: Open) -> Result<Vec<Reading>> {
        let mut reviser = Self::default();
        reviser.revise(Batch { lines, pixels: 0 }, open, 1)?;
        Ok(reviser.finish().0.into_iter().map(|(_, reading)| reading).collect())
    }

    /// The lines' times and readings in the order of their numbers, and the scripts that could not be read.
    pub fn finish(mut self) -> (Vec<(f64, Reading)>, Vec<&'static Script>) {
        self.done.sort_by_key(|&(number, ..)| number);
        self.done.iter_mut().for_each(|(.., reading)| self.vocabulary.settle(reading));
        (self.done.into_iter().map(|(_, time, reading)| (time, reading)).collect(), self.scripts.unreadable)
    }
}
