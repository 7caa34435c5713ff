//! Runs PP-OCR's detector where there are strokes that the edge-based detector could make no line of, as over footage.

use std::sync::{Arc, OnceLock};

use screenmind_core::geometry::Rect;
use screenmind_vision::change::grid::{TILE, TileGrid};
use screenmind_vision::frame::{Channel, Frame, Plane};

use crate::detect::contrast::Contrast;
use crate::detect::paddle::PaddleDetector;
use crate::recognize::effort::Effort;

/// Least luma step at the side of a stroke. `BOLD` finds text laid over a picture, and `FAINT`, used at `Effort::Best`,
/// any text.
const BOLD: u8 = 80;
const FAINT: u8 = 30;
/// Least stroke count of a tile that may hold letters.
const STROKES: usize = 5;
/// Least number of such tiles side by side that may hold a word.
const WORD_TILES: i32 = 4;
/// The detector's budget: pixels earned for each second of the recording. A million pixels take about a second.
const PIXELS_A_SECOND: f64 = 60_000.0;
/// Most pixels that the budget can hold.
const MOST_SAVED: f64 = 500_000.0;
/// Tall areas are scaled down as if the frame's shorter side were this many pixels.
const SEEN_SIDE: f32 = 480.0;

/// The edge-based detector, corrected by PP-OCR's within a pixel budget.
pub struct FallbackDetector {
    detector: PaddleDetector,
    effort: Effort,
    /// The pixels left in the budget, and the time up to which they were earned.
    saved: (f64, Option<f64>),
    /// Receives PP-OCR's first error. On an error, the edge-based lines are kept.
    error: Arc<OnceLock<String>>,
}

impl FallbackDetector {
    pub fn new(detector: PaddleDetector, effort: Effort, error: Arc<OnceLock<String>>) -> Self {
        Self { detector, effort, saved: (MOST_SAVED, None), error }
    }

    /// Corrects `lines`, which the edge-based detector found near `areas`. The `settled` boxes are not searched.
    pub fn correct(&mut self, frame: &Frame, areas: &[Rect], settled: &[Rect], lines: &mut Vec<(Rect, Contrast)>) {
        let plain = lines.iter().filter(|(_, contrast)| contrast.is_on_plain).map(|&(rect, _)| rect);
        let explained: Vec<Rect> = plain.chain(settled.iter().copied()).collect();
        let step = if self.effort == Effort::Best { FAINT } else { BOLD };
        for suspect in suspects(frame, areas, &explained, step) {
            let luma = frame.luma();
            // The rest of a line may be fainter, or have been found already.
            let beside = lines.iter().map(|&(rect, _)| rect).filter(|rect| rect.overlaps(suspect.grow(48, 0)));
            let area = beside.fold(suspect, Rect::union).grow(64, TILE as i32).intersect(luma.bounds());
            let is_small = suspect.height() <= 2 * TILE as i32 || self.effort == Effort::Best;
            let scale = if is_small { 1.0 } else { (SEEN_SIDE / luma.width.min(luma.height) as f32).clamp(0.4, 1.0) };
            if self.can_afford(area.area() as f64 * f64::from(scale * scale), frame.time) {
                match self.detector.find(luma, area, scale) {
                    Ok(found) => adopt(frame, area, found, lines),
                    Err(error) => drop(self.error.set(format!("{error:#}"))),
                }
            }
        }
    }

    fn can_afford(&mut self, pixels: f64, now: f64) -> bool {
        let (saved, until) = self.saved;
        let saved = (saved + PIXELS_A_SECOND * (now - until.unwrap_or(now))).min(MOST_SAVED);
        let is_affordable = pixels <= saved;
        self.saved = (if is_affordable { saved - pixels } else { saved }, Some(now));
        is_affordable || self.effort == Effort::Best
    }
}

/// Replaces the lines in `area` that are not on a plain background with the boxes that PP-OCR `found`.
fn adopt(frame: &Frame, area: Rect, found: Vec<Rect>, lines: &mut Vec<(Rect, Contrast)>) {
    lines.retain(|&(rect, contrast)| contrast.is_on_plain || rect.share_in(area) < 0.9);
    let screen = frame.layout.bounds();
    for rect in found {
        let is_cut =
            (rect.left <= area.left && area.left > 0) || (rect.right >= area.right && area.right < screen.right);
        let is_part = |other: Rect| other.shares_row(rect) && other.share_in(rect) > 0.5;
        let covered: i32 =
            lines.iter().filter(|it| it.0.shares_row(rect)).map(|it| it.0.intersect(rect).width().max(0)).sum();
        let is_new = rect.width() - covered > 2 * rect.height();
        if let Some(contrast) = Contrast::of_overlay(frame, rect).filter(|_| is_new && !is_cut) {
            lines.retain(|&(other, _)| !is_part(other));
            lines.push((rect, contrast));
        }
    }
}

/// The regions of `areas` that have many strokes outside the `explained` boxes, densest first.
fn suspects(frame: &Frame, areas: &[Rect], explained: &[Rect], step: u8) -> Vec<Rect> {
    let (grid, luma) = (TileGrid::new(frame.layout), frame.channel(Channel::Luma));
    let mut is_open = vec![false; grid.count()];
    areas.iter().flat_map(|&area| grid.tiles_in(area)).for_each(|tile| is_open[tile] = true);
    explained.iter().flat_map(|&line| grid.tiles_in(line)).for_each(|tile| is_open[tile] = false);
    let counts: Vec<usize> =
        (0..grid.count()).map(|tile| if is_open[tile] { strokes(luma, grid.rect(tile), step) } else { 0 }).collect();
    let mut words = grid.runs((0..grid.count()).filter(|&tile| counts[tile] >= STROKES));
    words.retain(|run| run.width() >= WORD_TILES * TILE as i32);
    let mut suspects = grid.regions(words.iter().flat_map(|&run| grid.tiles_in(run)), 2);
    // Widen each region for as long as its rows have strokes.
    for suspect in &mut suspects {
        let is_busy = |part: Rect| grid.tiles_in(part).any(|tile| counts[tile] >= STROKES);
        let reach = 3 * TILE as i32;
        while is_busy(Rect { left: suspect.left - reach, right: suspect.left, ..*suspect }) {
            suspect.left -= TILE as i32;
        }
        while is_busy(Rect { left: suspect.right, right: suspect.right + reach, ..*suspect }) {
            suspect.right += TILE as i32;
        }
    }
    let density =
        |rect: &Rect| 1000 * grid.tiles_in(*rect).map(|tile| counts[tile]).sum::<usize>() as i64 / rect.area();
    suspects.sort_by_cached_key(|rect| -density(rect));
    let mut apart: Vec<Rect> = Vec::new();
    for suspect in suspects {
        match apart.iter_mut().find(|other| other.overlaps(suspect)) {
            Some(other) => *other = other.union(suspect),
            None => apart.push(suspect),
        }
    }
    apart
}

/// The stroke count of `tile`: the lesser of its sharp rises and sharp falls, on every other row. The side of a shape
/// has only one of the two.
fn strokes(luma: Plane, tile: Rect, step: u8) -> usize {
    let (mut rises, mut falls) = (0u16, 0u16);
    for row in luma.rows(tile.grow(1, 0).intersect(luma.bounds())).step_by(2) {
        for (left, right) in row.iter().zip(row.iter().skip(2)) {
            rises += u16::from(right.saturating_sub(*left) > step);
            falls += u16::from(left.saturating_sub(*right) > step);
        }
    }
    rises.min(falls).into()
}
