//! Separates a line's ink from its colours and highlights.

use screenmind_vision::frame::Plane;

use crate::detect::contrast::{NEARLY_VIVID, VIVID};
use crate::preprocess::highlight::{Highlight, highlights};
use crate::track::line_image::{LineImage, widen};

/// Ink from 0 to 255, with each word brought to full strength whatever its colour and highlight. The rows below the
/// line come after the line's own.
pub fn ink_intensities(line: &LineImage) -> Vec<u8> {
    let (plane, contrast) = (line.plane(), line.contrast);
    let mut intensities: Vec<u8> =
        plane.pixels.iter().chain(&line.below).map(|&pixel| contrast.intensity(pixel)).collect();
    for Highlight { columns, rows, grey } in highlights(plane, contrast) {
        for (y, x) in (0..intensities.len() / plane.width).flat_map(|y| columns.clone().map(move |x| (y, x))) {
            intensities[y * plane.width + x] = if rows.contains(&y) { plane.row(y)[x].abs_diff(grey) } else { 0 };
        }
    }
    let strengths = strengths(line, &Plane { pixels: &intensities[..plane.pixels.len()], ..plane }.column_maxima());
    for (intensity, &strength) in intensities.iter_mut().zip(strengths.iter().cycle()) {
        // Both ends of the range are clipped, to remove ringing.
        *intensity = (255.0 * (f32::from(*intensity) / f32::from(strength) - 0.08) / 0.84) as u8;
    }
    intensities
}

/// For each column, the intensity that counts as full ink: that of the strongest nearby, which keeps ringing faint.
fn strengths(line: &LineImage, strongest: &[u8]) -> Vec<u8> {
    let mut strengths = widen(strongest, line.plane().height);
    strengths.iter_mut().for_each(|strength| *strength = (*strength).max(line.contrast.amount() / 3));
    // Magenta or red on black has a fifth of the brightness of the white bracket beside it.
    let nearby_tints = widen(&line.tints, 2);
    let is_dim = |x: usize| nearby_tints[x] >= VIVID / 2 && strongest[x] < strengths[x].max(line.contrast.amount()) / 2;
    let columns: Vec<usize> = (0..strongest.len()).collect();
    // A thin stem or a dash has lost much of its colour to subsampling, so only some of a run need be nearly vivid.
    let is_vivid = |run: &&[usize]| run.len() >= 4 && run.iter().any(|&x| nearby_tints[x] >= NEARLY_VIVID);
    let runs: Vec<&[usize]> = columns.chunk_by(|&a, &b| is_dim(a) && is_dim(b)).filter(is_vivid).collect();
    for run in runs {
        // Colour that has only bled from a neighbour is weaker than it is there.
        let is_own = |x: &&usize| line.tints[**x] >= nearby_tints[**x] - nearby_tints[**x] / 8;
        let own = run[1..run.len() - 1].iter().filter(is_own).map(|&x| strongest[x]).max().unwrap_or(0);
        if own >= 20 {
            run.iter().for_each(|&x| strengths[x] = own);
        }
    }
    strengths
}

/// The number of rows below the baseline.
pub fn descent(ink: Plane) -> usize {
    let total = |row: &[u8]| row.iter().map(|&intensity| u32::from(intensity)).sum::<u32>();
    let from_foot: Vec<u32> = ink.pixels.chunks_exact(ink.width).rev().map(total).collect();
    let densest = from_foot.iter().copied().max().unwrap_or(0);
    let sparse_from = |row: usize| from_foot[row..].iter().take_while(|&&ink| 4 * ink < densest).count();
    let bare = sparse_from(0);
    // Many underscores make a thin, dense band beneath the baseline.
    let band = from_foot[bare..].iter().take_while(|&&ink| 4 * ink >= densest).count();
    let beyond = bare + band + sparse_from(bare + band);
    let is_underscores = ink.width >= 4 * ink.height && band <= 1 + ink.height / 12 && 5 * beyond <= 2 * ink.height;
    if is_underscores { beyond } else { bare }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::contrast::Contrast;

    use screenmind_core::geometry::Rect;
    use screenmind_vision::frame::Frame;

    #[test]
    fn a_faint_dash_is_brought_to_full_strength_only_if_it_has_a_colour() {
        let stems = (0..8).map(|at| (Rect::new(36 + 6 * at, 22, 2, 14), 16));
        let frame = Frame::drawn(0.0, &Vec::from_iter(stems.chain([(Rect::new(22, 29, 8, 1), 98)])));
        let contrast = Contrast::plain(128, 16);
        let mut line = LineImage::cut(&frame, Rect::new(20, 20, 64, 18), contrast);
        let is_full = [0, 40].map(|tint| {
            line.tints[2..10].fill(tint);
            ink_intensities(&line)[9 * 64 + 6] > 200
        });
        assert_eq!(is_full, [false, true]);
    }
}
