//! Runs Tesseract's LSTM network. libtesseract supports layers of any shape, and spends most of its time moving values
//! between them. This code supports only the English model's shape, and is several times faster.

use image::GrayImage;
use multiversion::multiversion;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Sigmoid, Softmax, Tanh};
use screenmind_vision::rounded;

use crate::matrix::{Matrix, WeightRow};
use crate::recognize::tesseract::HEIGHT;

/// The side of a filter and of a pooling window, in pixels, and so the input columns for each output step.
pub const STRIDE: usize = 3;
/// The padding value. The network was trained with noise beyond the edges, and this is its mean.
const BORDER: f32 = 0.0;
/// The fixed-point representation of an input of 1.
const ONE: f32 = 4096.0;
const FEATURES: usize = 16;
const SQUARES_DOWN: usize = HEIGHT as usize / STRIDE;

/// For each pixel under a filter, column after column, its weight in each feature. The biases come last.
type Filters = [[f32; FEATURES]; STRIDE * STRIDE + 1];

pub struct Network {
    filters: Filters,
    /// The first LSTM runs down each column. The others run along the line: rightwards, leftwards and rightwards.
    lstms: [Matrix; 4],
    output: Matrix,
}

impl Network {
    /// None unless the layers fit together.
    pub fn new(filters: &[WeightRow], lstms: [Matrix; 4], output: Matrix) -> Option<Self> {
        let depth = lstms.iter().try_fold(FEATURES, |depth, lstm| {
            (lstm.inputs == depth + lstm.outputs / 4 && lstm.outputs % 8 == 0).then_some(lstm.outputs / 4)
        })?;
        let filters: &[WeightRow; FEATURES] = filters.try_into().ok()?;
        let weight =
            |row: &WeightRow, tap: usize| row.weights.get(tap).map_or(row.bias, |&it| row.scale * f32::from(it));
        (output.inputs == depth && filters.iter().all(|row| row.weights.len() == STRIDE * STRIDE)).then(|| Self {
            filters: std::array::from_fn(|tap| filters.each_ref().map(|row| weight(row, tap))),
            lstms,
            output,
        })
    }

    pub fn labels(&self) -> usize {
        self.output.outputs
    }

    /// For each step along `line`, which is `HEIGHT` tall, the probability of each label.
    pub fn probabilities(&self, line: &GrayImage) -> Vec<f32> {
        let [down, right, left, last] = &self.lstms;
        let mut features = pooled_features(&self.filters, &values(line));
        Tanh {}.map_mut(&mut features);
        let features: Vec<i16> = features.into_iter().map(to_integer).collect();

        let (mut state, mut columns) = (LstmState::new(down), Vec::new());
        for column in features.chunks_exact(SQUARES_DOWN * FEATURES) {
            state.clear();
            column.chunks_exact(FEATURES).for_each(|square| state.step(square));
            columns.extend_from_slice(state.output());
        }
        let columns = sweep_and_reverse(right, &columns);
        let columns = sweep_and_reverse(left, &columns);
        let columns = sweep_and_reverse(last, &columns);

        let mut probabilities = vec![0.0; columns.len() / self.output.inputs * self.labels()];
        for (column, probabilities) in
            columns.rchunks_exact(self.output.inputs).zip(probabilities.chunks_mut(self.labels()))
        {
            self.output.multiply(column, 1.0 / ONE, probabilities);
            Softmax::new_mut(probabilities).dispatch();
        }
        probabilities
    }
}

/// The network's input in columns, from -1 for ink to 1 for paper, padded by one pixel.
fn values(line: &GrayImage) -> Vec<[f32; HEIGHT as usize + 2]> {
    let (ink, paper) = levels(line);
    let mut columns = vec![[BORDER; HEIGHT as usize + 2]; line.width() as usize + 2];
    for (x, y, pixel) in line.enumerate_pixels() {
        let value = 2.0 * (f32::from(pixel[0]) - ink) / (paper - ink).max(2.0) - 1.0;
        columns[x as usize + 1][y as usize + 1] = value.clamp(-1.0, 1.0);
    }
    columns
}

/// The grey levels of ink and paper. As in training, these are the lower quartile of the local minima in the middle
/// row, and the upper quartile of its local maxima.
fn levels(line: &GrayImage) -> (f32, f32) {
    let row = &line.as_raw()[(line.width() * HEIGHT / 2) as usize..][..line.width() as usize];
    let darkest_quarter = |flip: u8| {
        let values = row.windows(3).map(|around| [0, 1, 2].map(|at| around[at] ^ flip));
        let is_dip = |&[before, here, after]: &[u8; 3]| here <= before.min(after) && here < before.max(after);
        let mut dips: Vec<u8> = values.filter(is_dip).map(|[_, here, _]| here).collect();
        dips.sort_unstable();
        f32::from(dips.get(dips.len() / 4).unwrap_or(&0) ^ flip)
    };
    (darkest_quarter(0), darkest_quarter(u8::MAX))
}

/// Convolution and max pooling: the maximum of each feature in each window, column after column.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn pooled_features(filters: &Filters, values: &[[f32; HEIGHT as usize + 2]]) -> Vec<f32> {
    let mut features = Vec::new();
    for columns in values.windows(STRIDE + 2).step_by(STRIDE) {
        for top in (0..HEIGHT as usize).step_by(STRIDE) {
            let mut strongest = [f32::MIN; FEATURES];
            for pixel in 0..STRIDE * STRIDE {
                let mut sums = filters[STRIDE * STRIDE];
                for (tap, weights) in filters[..STRIDE * STRIDE].iter().enumerate() {
                    let value = columns[pixel / STRIDE + tap / STRIDE][top + pixel % STRIDE + tap % STRIDE];
                    sums = std::array::from_fn(|at| sums[at] + weights[at] * value);
                }
                strongest = std::array::from_fn(|at| if sums[at] > strongest[at] { sums[at] } else { strongest[at] });
            }
            features.extend(strongest);
        }
    }
    features
}

/// Runs `lstm` over `columns`. The outputs are in reverse order, since the next layer runs the other way.
fn sweep_and_reverse(lstm: &Matrix, columns: &[i16]) -> Vec<i16> {
    let (mut state, cells) = (LstmState::new(lstm), lstm.outputs / 4);
    let columns = columns.chunks_exact(lstm.inputs - cells);
    let mut outputs = vec![0; columns.len() * cells];
    for (column, output) in columns.zip(outputs.rchunks_exact_mut(cells)) {
        state.step(column);
        output.copy_from_slice(state.output());
    }
    outputs
}

/// An LSTM in the middle of a sweep.
struct LstmState<'a> {
    /// Its outputs are the candidates, then the input, forget and output gates.
    weights: &'a Matrix,
    /// The input, then the last output.
    source: Vec<i16>,
    gates: Vec<f32>,
    cells: Vec<f32>,
}

impl<'a> LstmState<'a> {
    fn new(weights: &'a Matrix) -> Self {
        let (source, gates) = (vec![0; weights.inputs], vec![0.0; weights.outputs]);
        Self { weights, source, cells: vec![0.0; gates.len() / 4], gates }
    }

    fn clear(&mut self) {
        self.source.fill(0);
        self.cells.fill(0.0);
    }

    fn output(&self) -> &[i16] {
        &self.source[self.source.len() - self.cells.len()..]
    }

    fn step(&mut self, input: &[i16]) {
        self.source[..input.len()].copy_from_slice(input);
        self.weights.multiply(&self.source, 1.0 / ONE, &mut self.gates);
        let (values, gates) = self.gates.split_at_mut(self.cells.len());
        Tanh {}.map_mut(values);
        Sigmoid {}.map_mut(gates);
        let (admitted, gates) = gates.split_at(values.len());
        let (kept, shown) = gates.split_at(values.len());
        for ((cell, value), (admitted, kept)) in self.cells.iter_mut().zip(&mut *values).zip(admitted.iter().zip(kept))
        {
            *cell = *cell * kept + *value * admitted;
            *value = *cell;
        }
        Tanh {}.map_mut(values);
        for ((output, value), shown) in self.source[input.len()..].iter_mut().zip(&*values).zip(shown) {
            *output = to_integer(value * shown);
        }
    }
}

fn to_integer(value: f32) -> i16 {
    rounded(value * ONE)
}
