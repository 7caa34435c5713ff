//! Splits a text box at the borders that run through it, such as a table's grid. A border is told from a glyph's stroke
//! by continuing beyond the box.

use std::ops::Range;

use screenmind_core::geometry::Rect;
use screenmind_vision::frame::Plane;

use crate::detect::contrast::Contrast;

/// Least luma step at the side of a border.
const FAINTEST: i32 = 12;
/// Least luma step at the edge of a dialog or pane.
const FAINTEST_EDGE: i32 = 5;
/// Luma step from which an edge must be unbroken to count as a border.
const STRONG: i32 = 100;
/// Least length of a border, in pixels. A caret is shorter.
const SHORTEST_BORDER: i32 = 32;
/// Difference from the background, in grey levels, that always counts as ink. Dither and ringing are fainter.
const FAINTEST_INK: u8 = 36;
/// Least height of the ink in a cell, in pixels.
const SHORTEST_GLYPH: i32 = 6;

/// `rect` trimmed at any long vertical edge at its left or right end. What lies beyond would be mistaken for ink.
pub fn within_edges(luma: Plane, rect: Rect) -> Rect {
    let is_edge = |&x: &i32| is_upright_edge(luma, rect, x, 4 * FAINTEST);
    let left = (rect.left - 1..rect.left + 2).rfind(is_edge).map_or(rect.left, |x| x + 1);
    let right = (rect.right - 2..rect.right + 1).find(is_edge).unwrap_or(rect.right);
    if right - left >= 4 { Rect { left, right, ..rect } } else { rect }
}

/// The parts of `rect` between borders, each shrunk to its ink. None if no border runs through `rect`.
pub fn cells(plane: Plane, rect: Rect, contrast: Contrast) -> Option<Vec<Rect>> {
    let height = rect.height();
    let columns = Vec::from_iter((rect.left..rect.right).filter(|&x| is_upright_edge(plane, rect, x, FAINTEST)));
    let rows = Vec::from_iter((rect.top..rect.bottom).filter(|&y| is_level_edge(plane, rect, y)));
    if columns.is_empty() && rows.is_empty() {
        return None;
    }
    let is_ink = |x: i32, y: i32| contrast.intensity(plane.at(x, y)) >= (contrast.amount() / 2).min(FAINTEST_INK);
    let is_border = |all: &[i32], at: i32| all.iter().any(|other| (other - at).abs() <= 1);
    let has_ink_in_column = |x: i32| (rect.top..rect.bottom).any(|y| !is_border(&rows, y) && is_ink(x, y));
    let has_ink_in_row = |y: i32| (rect.left..rect.right).any(|x| !is_border(&columns, x) && is_ink(x, y));
    // A border with ink on both sides is no cut: an editor's ruler crosses words, and an underline their descenders.
    let across = parts(rect.left..rect.right, |x| is_border(&columns, x), has_ink_in_column, (height / 8).max(1));
    let down = parts(rect.top..rect.bottom, |y| is_border(&rows, y), has_ink_in_row, 1);
    let shrunk = |columns: &Range<i32>, rows: &Range<i32>| {
        let cell = Rect { left: columns.start, right: columns.end, top: rows.start, bottom: rows.end };
        let ink = cell.points().filter(|it| is_ink(it.x, it.y)).map(|it| it.pixel()).reduce(Rect::union)?;
        (ink.height() >= SHORTEST_GLYPH && ink.width() >= 3).then(|| ink.grow(1, 1).intersect(rect))
    };
    Some(across.iter().flat_map(|columns| down.iter().filter_map(|rows| shrunk(columns, rows))).collect())
}

/// Splits `range` at each border that has at least `gap` pixels without ink on one side.
fn parts(
    range: Range<i32>,
    is_border: impl Fn(i32) -> bool,
    has_ink: impl Fn(i32) -> bool,
    gap: i32,
) -> Vec<Range<i32>> {
    let (all, mut parts, mut start) = (Vec::from_iter(range.clone()), Vec::new(), range.start);
    for border in all.chunk_by(|&a, &b| is_border(a) == is_border(b)).filter(|run| is_border(run[0])) {
        let (first, end) = (border[0], border[border.len() - 1] + 1);
        let is_clear = |side: Range<i32>| side.filter(|at| range.contains(at)).all(|at| !has_ink(at));
        if is_clear(first - gap..first) || is_clear(end..end + gap) {
            parts.push(start..first);
            start = end;
        }
    }
    parts.push(start..range.end);
    parts
}

/// For the left and the right of `rect`, whether a long vertical edge or the edge of the frame is right beside it.
pub fn abuts_edge(luma: Plane, rect: Rect) -> [bool; 2] {
    let reach = rect.height() * 3 / 4;
    let sides = [rect.left - reach..rect.left + 2, rect.right - 2..rect.right + reach];
    let is_edge = |x: i32| !(0..luma.width as i32).contains(&x) || is_upright_edge(luma, rect, x, FAINTEST_EDGE);
    sides.map(|mut side| side.any(is_edge))
}

/// Whether luma steps by `least` or more at column `x`, all the way down `rect` and well beyond it.
fn is_upright_edge(plane: Plane, rect: Rect, x: i32, least: i32) -> bool {
    let is_inside = |y: i32| x >= 1 && x + 1 < plane.width as i32 && (0..plane.height as i32).contains(&y);
    let step = |y: i32| if is_inside(y) { i32::from(plane.at(x + 1, y)) - i32::from(plane.at(x - 1, y)) } else { 0 };
    runs_on(step, rect.top..rect.bottom, (5 * rect.height() / 2).max(SHORTEST_BORDER), least)
}

fn is_level_edge(plane: Plane, rect: Rect, y: i32) -> bool {
    let is_inside = |x: i32| y >= 1 && y + 1 < plane.height as i32 && (0..plane.width as i32).contains(&x);
    let step = |x: i32| if is_inside(x) { i32::from(plane.at(x, y + 1)) - i32::from(plane.at(x, y - 1)) } else { 0 };
    runs_on(step, rect.left..rect.right, rect.width() + (2 * rect.height()).max(SHORTEST_BORDER), FAINTEST)
}

/// Whether the gradient `step` keeps its sign and a size of `least` over nearly all of `own`, and continues beyond it
/// to a total of `length` pixels. A faint edge may have short gaps, which dither causes.
fn runs_on(step: impl Fn(i32) -> i32, own: Range<i32>, length: i32, least: i32) -> bool {
    let (first, last) = (step(own.start) + step(own.start + 1), step(own.end - 1) + step(own.end - 2));
    if first.abs().max(last.abs()) < 2 * least {
        return false;
    }
    let holds = |at: i32| step(at) * (first + last).signum() >= least;
    // A strong edge may have no gaps, since brackets in successive rows of a terminal nearly touch.
    let widest_gap = if first.abs().max(last.abs()) < 2 * STRONG { 2 } else { 0 };
    let beyond = |from: i32, way: i32| {
        let places = (0..length).map(|distance| from + way * distance);
        places.take_while(|&at| (0..=widest_gap).any(|gap| holds(at + gap * way))).filter(|&at| holds(at)).count()
            as i32
    };
    own.clone().filter(|&at| !holds(at)).nth(own.len() / 6).is_none()
        && own.len() as i32 + beyond(own.start - 1, -1) + beyond(own.end, 1) >= length
}

#[cfg(test)]
mod tests {
    use super::*;
    use screenmind_vision::frame::Frame;

    #[test]
    fn a_box_is_cut_at_a_grid_line_and_not_at_a_caret() {
        let cut = |line: Rect| {
            let letters = [20, 28, 60, 68].map(|left| (Rect::new(left, 50, 4, 12), 16));
            let frame = Frame::drawn(0.0, &[&letters[..], &[(line, 90)]].concat());
            let contrast = Contrast::plain(128, 16);
            cells(frame.luma(), Rect::new(19, 49, 54, 14), contrast)
        };
        assert_eq!(cut(Rect::new(45, 20, 1, 80)), Some(vec![Rect::new(19, 49, 14, 14), Rect::new(59, 49, 14, 14)]));
        assert_eq!(cut(Rect::new(45, 46, 1, 20)), None);
    }
}
