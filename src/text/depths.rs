//! Parts a line's ink from its colours, highlights and underline.

use super::line::{LineImage, widen};
use super::shades::{Shade, shades};
use super::tones::VIVID;
use crate::vision::frame::Plane;

/// An underline hides the descenders that cross it.
pub fn erase_underline(depths: &mut [u8], width: usize) {
    let height = depths.len() / width;
    let is_rule = |&y: &usize| {
        width >= 2 * height
            && depths[y * width..][..width]
                .split(|&depth| depth < 50)
                .any(|run| run.len() >= (3 * height).min(width - 4))
    };
    let rows: Vec<usize> = (height * 2 / 3..height).filter(is_rule).collect();
    let (Some(&first @ 1..), Some(&last)) = (rows.first(), rows.last()) else { return };
    for x in 0..width {
        let crossing = depths[(first - 1) * width + x].min(depths.get((last + 1) * width + x).copied().unwrap_or(0));
        (first..=last).for_each(|y| depths[y * width + x] = crossing);
    }
}

/// Ink from 0 to 255, with each word brought to full strength whatever its colour and highlight.
pub fn ink_depths(line: &LineImage) -> Vec<u8> {
    let (plane, tones) = (line.plane(), line.tones);
    let mut depths: Vec<u8> = plane.pixels.iter().map(|&pixel| tones.depth(pixel)).collect();
    for Shade { columns, rows, grey } in shades(plane, tones) {
        for (y, x) in (0..plane.height).flat_map(|y| columns.clone().map(move |x| (y, x))) {
            depths[y * plane.width + x] = if rows.contains(&y) { plane.row(y)[x].abs_diff(grey) } else { 0 };
        }
    }
    let strengths = strengths(line, &Plane { pixels: &depths, ..plane }.column_maxima());
    for (depth, &strength) in depths.iter_mut().zip(strengths.iter().cycle()) {
        // The ends of the range are ringing.
        *depth = (255.0 * (f32::from(*depth) / f32::from(strength) - 0.08) / 0.84) as u8;
    }
    depths
}

/// For each column, the depth that counts as full ink: that of the deepest nearby, which keeps ringing faint.
fn strengths(line: &LineImage, deepest: &[u8]) -> Vec<u8> {
    let mut strengths = widen(deepest, line.plane().height);
    strengths.iter_mut().for_each(|strength| *strength = (*strength).max(line.tones.contrast() / 3));
    // Magenta or red on black has a fifth of the brightness of the white bracket beside it.
    let nearby_tints = widen(&line.tints, 2);
    let is_dim = |x: usize| nearby_tints[x] >= VIVID && deepest[x] < strengths[x].max(line.tones.contrast()) / 2;
    let columns: Vec<usize> = (0..deepest.len()).collect();
    let runs: Vec<&[usize]> = columns.chunk_by(|&a, &b| is_dim(a) && is_dim(b)).filter(|run| run.len() >= 4).collect();
    for run in runs {
        // Colour that has only bled from a neighbour is weaker than it is there.
        let is_own = |x: &&usize| line.tints[**x] >= nearby_tints[**x] - nearby_tints[**x] / 8;
        let own = run[1..run.len() - 1].iter().filter(is_own).map(|&x| deepest[x]).max().unwrap_or(0);
        if own >= 20 {
            run.iter().for_each(|&x| strengths[x] = own);
        }
    }
    strengths
}

/// The rows below the baseline.
pub fn descent(ink: Plane) -> usize {
    let total = |row: &[u8]| row.iter().map(|&depth| u32::from(depth)).sum::<u32>();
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
