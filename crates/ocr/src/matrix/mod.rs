//! A layer's weights in 16-bit fixed point, and the matrix products that take most of both recognizers' time.
//!
//! Processors multiply 16-bit integers up to twice as fast as floats, and the sums are the same on all of them. Eight
//! bits would be faster still, but read small print worse.

mod kernels;

use multiversion::multiversion;
use screenmind_vision::rounded;

use crate::matrix::kernels::{BLOCK, Kernel, MOST_ROWS, Pairs};

/// The greatest magnitude of a quantised input, and the greatest sum of the magnitudes of one output's weights. Their
/// product fits in 32 bits, with room for rounding.
const LARGEST_INPUT: f32 = 8000.0;
const LARGEST_WEIGHT_SUM: f32 = 260_000.0;

pub struct Matrix {
    pub inputs: usize,
    pub outputs: usize,
    /// For each block of outputs, and each pair of inputs.
    weights: Vec<Pairs>,
    scales: Vec<f32>,
    biases: Vec<f32>,
    kernel: Kernel,
}

/// The weights of one output, in units of `scale`, and its bias.
pub struct WeightRow {
    pub weights: Vec<i16>,
    pub scale: f32,
    pub bias: f32,
}

impl WeightRow {
    pub fn quantised(weights: &[f32], bias: f32) -> Self {
        let sum: f32 = weights.iter().map(|weight| weight.abs()).sum();
        let scale = (sum / LARGEST_WEIGHT_SUM).max(largest(weights) / f32::from(i16::MAX - 1));
        let mut integers = vec![0; weights.len()];
        quantise(weights, scale, &mut integers);
        Self { weights: integers, scale, bias }
    }
}

impl Matrix {
    /// None unless all rows are of one length.
    pub fn new(rows: &[WeightRow]) -> Option<Self> {
        let inputs = rows.first()?.weights.len();
        if inputs == 0 || rows.iter().any(|row| row.weights.len() != inputs) {
            return None;
        }
        let pairs = inputs.div_ceil(2);
        let mut weights = vec![Pairs([0; 2 * BLOCK]); rows.len().div_ceil(BLOCK) * pairs];
        for (at, row) in rows.iter().enumerate() {
            for (Pairs(block), pair) in weights[at / BLOCK * pairs..].iter_mut().zip(row.weights.chunks(2)) {
                (block[at % BLOCK * 2], block[at % BLOCK * 2 + 1]) = (pair[0], *pair.get(1).unwrap_or(&0));
            }
        }
        let (scales, biases) = rows.iter().map(|row| (row.scale, row.bias)).unzip();
        Some(Self { inputs, outputs: rows.len(), weights, scales, biases, kernel: Kernel::fastest() })
    }

    /// The product with one `input` of even length, in units of `unit`.
    pub fn multiply(&self, input: &[i16], unit: f32, output: &mut [f32]) {
        output.fill(0.0);
        self.kernel.add_product(self, input, unit, output);
    }

    /// Adds the product with each row of `inputs` to its row of `sums`.
    pub fn add_products(&self, inputs: &[f32], sums: &mut [f32]) {
        let unit = largest(inputs) / LARGEST_INPUT;
        // A kernel reads whole groups of rows, and whole pairs.
        let mut integers = vec![0; inputs.len().next_multiple_of(MOST_ROWS * self.inputs) + 1];
        quantise(inputs, unit, &mut integers);
        self.kernel.add_products(self, &integers, unit, sums);
    }
}

/// The greatest magnitude, which is never zero. Positive floats sort as their bits do, and those are vectorised.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn largest(values: &[f32]) -> f32 {
    f32::from_bits(values.iter().fold(1e-20f32.to_bits(), |most, value| most.max(value.abs().to_bits())))
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn quantise(values: &[f32], unit: f32, integers: &mut [i16]) {
    let factor = unit.recip();
    integers.iter_mut().zip(values).for_each(|(integer, value)| *integer = rounded(value * factor));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn products(weights: &[f32], inputs: &[f32], length: usize, kernel: Kernel) -> Vec<f32> {
        let rows = Vec::from_iter(weights.chunks(length).map(|row| WeightRow::quantised(row, 0.5)));
        let mut sums = vec![1.0; inputs.len() / length * rows.len()];
        Matrix { kernel, ..Matrix::new(&rows).unwrap() }.add_products(inputs, &mut sums);
        sums
    }

    #[test]
    fn every_processor_gets_the_textbook_product() {
        let mut random = fastrand::Rng::with_seed(1);
        for (rows, length, outputs) in [(1, 50, BLOCK + 7), (19, 9, 2 * BLOCK), (8, 768, 5)] {
            let mut drawn = |count: usize| Vec::from_iter((0..count * length).map(|_| random.f32() - 0.5));
            let (weights, inputs) = (drawn(outputs), drawn(rows));
            let portable = products(&weights, &inputs, length, Kernel::PORTABLE);
            assert!(Kernel::supported().all(|kernel| products(&weights, &inputs, length, kernel) == portable));
            for (at, sum) in portable.into_iter().enumerate() {
                let pairs = inputs[at / outputs * length..].iter().zip(&weights[at % outputs * length..]).take(length);
                assert!((sum - 1.5 - pairs.map(|(a, b)| a * b).sum::<f32>()).abs() < 0.01, "{length} inputs");
            }
        }
    }

    #[test]
    fn neither_the_largest_sum_nor_zeros_overflow() {
        let sum = |weight: f32, input: f32| products(&[weight; 900], &[input; 900], 900, Kernel::fastest())[0];
        assert!((sum(2.0, -3.0) / -5398.5 - 1.0).abs() < 0.002);
        assert_eq!([sum(0.0, 1.0), sum(1.0, 0.0)], [1.5; 2]);
    }

    #[test]
    fn one_row_of_integers_replaces_the_output() {
        let matrix = Matrix::new(&[WeightRow { weights: vec![1, -2], scale: 0.5, bias: 7.0 }]).unwrap();
        let mut output = [9.0];
        matrix.multiply(&[40, 4], 0.25, &mut output);
        assert_eq!(output, [11.0]);
    }
}
