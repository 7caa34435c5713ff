//! Classifies the ink of one fixed-width cell, with a perceptron of one hidden layer. Unlike a line recognizer it sees
//! size and height, and has no prejudice against what is not prose. `scripts/train_glyphs.py` makes its weights.

use std::sync::LazyLock;

use half::f16;
use multiversion::multiversion;

use crate::text::revise::cells::FEATURES;

/// A border, an icon, a block caret, the dot that marks a space, or the edge of a neighbour.
pub const NOTHING: usize = 0;
/// A character for which there is no class.
pub const OTHER: usize = 1;
const SIGNS: [char; 9] = ['←', '→', '↑', '↓', '✓', '✗', '×', '…', '•'];
pub const FIRST_SIGN: usize = 96;
pub const CLASSES: usize = FIRST_SIGN + SIGNS.len();
const HIDDEN: usize = 192;

/// One for each class.
pub type Probabilities = [f32; CLASSES];

/// The weights are by input, so that a sum runs over all outputs at once.
struct Layer<const OUTPUTS: usize> {
    weights: Vec<[f32; OUTPUTS]>,
    biases: [f32; OUTPUTS],
}

static LAYERS: LazyLock<(Layer<HIDDEN>, Layer<CLASSES>)> = LazyLock::new(|| {
    let halves = include_bytes!("glyphs.f16").as_chunks().0.iter();
    let values = Vec::from_iter(halves.map(|&bytes| f16::from_le_bytes(bytes).to_f32()));
    let (hidden, output) = values.split_at(HIDDEN * (FEATURES + 1));
    (Layer::new(hidden, FEATURES), Layer::new(output, HIDDEN))
});

impl<const OUTPUTS: usize> Layer<OUTPUTS> {
    fn new(values: &[f32], inputs: usize) -> Self {
        Self {
            weights: (0..inputs).map(|input| std::array::from_fn(|output| values[output * inputs + input])).collect(),
            biases: std::array::from_fn(|output| values[OUTPUTS * inputs + output]),
        }
    }

    /// Inputs below `least` count as zero.
    #[inline(always)]
    fn apply(&self, inputs: &[f32], least: f32) -> [f32; OUTPUTS] {
        let mut sums = self.biases;
        for (input, weights) in inputs.iter().zip(&self.weights).filter(|&(&input, _)| input > least && input != 0.0) {
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += input * weight);
        }
        sums
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn classify(features: &[f32; FEATURES]) -> Probabilities {
    let logits = LAYERS.1.apply(&LAYERS.0.apply(features, f32::NEG_INFINITY), 0.0);
    let largest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    normalized(logits.map(|logit| if logit < largest - 12.0 { 0.0 } else { (logit - largest).exp() }))
}

pub fn normalized(odds: Probabilities) -> Probabilities {
    let total: f32 = odds.iter().sum();
    odds.map(|it| it / total)
}

pub fn likeliest(probabilities: &Probabilities) -> usize {
    (0..CLASSES).max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b])).unwrap_or(OTHER)
}

pub fn class_of(character: char) -> usize {
    match character {
        '!'..='~' => character as usize - 31,
        '─'..='▟' => NOTHING,
        _ => SIGNS.iter().position(|&sign| sign == character).map_or(OTHER, |at| FIRST_SIGN + at),
    }
}

pub fn character_of(class: usize) -> Option<char> {
    match class {
        NOTHING => Some(' '),
        OTHER => None,
        2..FIRST_SIGN => Some(char::from(class as u8 + 31)),
        _ => Some(SIGNS[class - FIRST_SIGN]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::drawing::Drawn;
    use crate::text::monospace::grid::Grid;
    use crate::text::monospace::pitch;

    #[test]
    fn every_printable_character_is_known_by_its_cell() {
        let text = String::from_iter(('!'..='~').chain("←→…".chars()));
        let drawn = Drawn::new(dejavu::sans_mono::regular(), &text, 24, 2);
        let (grid, _) = Grid::fitted(drawn.plane(), pitch::estimate(drawn.plane()).unwrap().0);
        let read =
            grid.cells(drawn.plane()).into_iter().filter_map(|cell| character_of(likeliest(&classify(&cell.features))));
        assert_eq!(String::from_iter(read), text);
    }
}
