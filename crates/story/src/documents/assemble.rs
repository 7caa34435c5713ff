//! Joins the fragments of one document across its gaps, and turns their positions into spaces.

use std::collections::HashSet;
use std::ops::Range;

use regex::regex;
use screenmind_core::secrets::MASK;
use screenmind_core::statistics::median;
use screenmind_core::time::TimeRange;

use crate::documents::fragment::Fragment;
use crate::documents::line::{DocumentLine, Piece, without_overlap};
use crate::documents::{Document, Entry, spelling};
use crate::layout::cell;
use crate::scroll;
use crate::track::Placed;
use crate::words::columns;

const FEWEST_LINES: usize = 3;
/// A fragment that never scrolled is a document only if it stayed this many seconds.
const SHORTEST_STAY: f64 = 0.9;
/// How many earlier documents a fragment may turn out to belong to.
const LOOK_BACK: usize = 50;
/// Edits move line numbers, so those of two fragments may overlap by this many.
const STALE_NUMBERS: i64 = 3;
/// The deepest indent, in character cells, that a lone line at the margin may give to all other lines.
const DEEPEST_INDENT: f64 = 8.5;
/// By how many character cells a line's box may be wider than its text. A caret at its end adds up to one.
const SPARE_CELLS: Range<f64> = -0.75..1.3;
/// How many of the leftmost lines are tried as the margin. Each is compared with all others.
const MOST_STRAYS: usize = 64;
/// The most rows that vi shows beneath its tildes.
const MOST_BARS: usize = 3;

pub fn documents(mut fragments: Vec<Fragment>) -> Vec<Document> {
    fragments.iter_mut().for_each(remove_tildes);
    fragments.retain(is_worth_keeping);
    fragments.sort_by(|a, b| a.start.total_cmp(&b.start));
    let mut groups: Vec<Vec<Fragment>> = Vec::new();
    for fragment in fragments {
        let is_in_place = |at: &usize| {
            groups[*at].last().is_some_and(|last| last.area.overlaps(fragment.area) || adjoins(last, &fragment))
        };
        let mut in_place = (0..groups.len()).rev().take(LOOK_BACK).filter(is_in_place).enumerate();
        match in_place.find(|&(since, at)| belongs(&fragment, &groups[at], since == 0)) {
            Some((_, at)) => groups[at].push(fragment),
            None => groups.push(vec![fragment]),
        }
    }
    groups.into_iter().map(document).collect()
}

/// Whether the line numbers of one fragment go on in the other, just beneath it. The layout may part an editor where
/// the edge of a pane beside it ends.
fn adjoins(a: &Fragment, b: &Fragment) -> bool {
    let goes_on = |upper: &Fragment, lower: &Fragment| {
        let skipped = lower.number.zip(upper.number).map(|(next, first)| next - first - upper.lines.len() as i64);
        let row = upper.area.height() / upper.most_shown.max(1) as i32;
        skipped.is_some_and(|it| (0..=STALE_NUMBERS).contains(&it)) && upper.area.grow(0, 4 * row).overlaps(lower.area)
    };
    goes_on(a, b) || goes_on(b, a)
}

/// Removes the tildes with which vi fills the rows after a file, and the bars beneath them.
fn remove_tildes(fragment: &mut Fragment) {
    let last = fragment.lines.windows(2).rposition(|pair| pair.iter().all(DocumentLine::is_tilde));
    if let Some(last) = last.filter(|last| !fragment.is_log && fragment.lines.len() - last <= 2 + MOST_BARS) {
        let count = fragment.lines[..last].iter().rposition(|line| !line.is_tilde()).map_or(0, |at| at + 1);
        fragment.lines.truncate(count);
    }
}

fn pieces<'s, 'a>(fragment: &'s Fragment<'a>) -> impl Iterator<Item = &'s Piece<'a>> {
    fragment.lines.iter().flat_map(|line| &line.pieces)
}

fn cell_of(fragment: &Fragment) -> Option<(f64, bool)> {
    cell(pieces(fragment).map(|piece| &piece.source))
}

/// Whether the fragment is code, a log, or any other text that was scrolled through.
fn is_worth_keeping(fragment: &Fragment) -> bool {
    let count = fragment.lines.iter().filter(|line| !line.is_trivial()).count();
    let is_code = || {
        let long = pieces(fragment).filter(|piece| piece.text.len() >= 10).count();
        fragment.has_gutter || (long >= FEWEST_LINES && cell_of(fragment).is_some_and(|(_, is_fixed)| is_fixed))
    };
    let has_scrolled = fragment.lines.len() > fragment.most_shown + 1
        && (is_code() || pieces(fragment).filter(|piece| scroll::has_scrolled(&piece.source)).count() >= FEWEST_LINES);
    (fragment.is_log && count >= 2)
        || (count >= FEWEST_LINES && (has_scrolled || (fragment.end - fragment.start >= SHORTEST_STAY && is_code())))
}

/// Whether `fragment` is of the same document as `group`. `is_latest` says that `group` was the last shown in its area.
fn belongs(fragment: &Fragment, group: &[Fragment], is_latest: bool) -> bool {
    let last = &group[group.len() - 1];
    if last.is_log || fragment.is_log {
        let is_output =
            fragment.number.is_none() && fragment.title.is_none() && last.end <= fragment.start && is_latest;
        return group[0].is_log && (fragment.is_log || is_output);
    }
    let is_same_file = fragment.title.is_some() && group.iter().any(|other| other.title.is_some());
    let is_apart = |other: &Fragment| match (fragment.number, other.number) {
        (Some(own), Some(its)) => {
            (own + fragment.lines.len() as i64).min(its + other.lines.len() as i64) - own.max(its) <= STALE_NUMBERS
        }
        (own, its) => own == its && is_same_file,
    };
    (is_same_file || is_latest)
        && group.iter().all(|other| is_apart(other) && !other.is_named_otherwise(fragment.title))
}

fn document(mut group: Vec<Fragment>) -> Document {
    let range = TimeRange { start: group[0].start, end: group.iter().map(|it| it.end).fold(0.0, f64::max) };
    group.sort_by_key(|fragment| fragment.number);
    let grid = ColumnGrid::of(&group);
    let (mut lines, mut next) = (Vec::new(), group[0].number.map(|_| 1));
    for (at, fragment) in group.iter().enumerate() {
        let missing = fragment.number.zip(next).map(|(number, next)| number - next);
        if missing.map_or(at > 0, |missing| missing > 0) {
            lines.push(Entry::Gap(missing));
        }
        let entry = |line: &DocumentLine| Entry::Line {
            text: grid.text(line),
            is_doubtful: line.is_doubtful()
                || line.is_disputed
                || line.pieces.iter().any(|piece| grid.is_incomplete(piece)),
            shown: line.shown(),
        };
        lines.extend(fragment.lines.iter().map(entry));
        next = fragment.number.map(|number| number + fragment.lines.len() as i64);
    }
    // After the last line there may be a lone tilde, or a caret that was read as a bar.
    let is_filler = |text: &str, is_doubtful: bool| matches!(text, "" | "~") || (is_doubtful && text == "|");
    while matches!(lines.last(), Some(Entry::Line { text, is_doubtful, .. }) if is_filler(text.trim(), *is_doubtful)) {
        lines.pop();
    }
    spelling::mend(&mut lines);
    let title = group.iter().find_map(|fragment| fragment.title).map(str::to_owned);
    Document { title, range, is_log: group[0].is_log, lines }
}

/// The columns of a fixed-width font.
struct ColumnGrid {
    /// The x coordinate of the first column, in pixels.
    margin: f64,
    /// The width of a column in pixels. `None` for a proportional font without line numbers.
    cell: Option<f64>,
    /// Whether the font is fixed-width, so that a line's width tells its length.
    is_fixed: bool,
    /// The columns at which lines are known to begin.
    stops: HashSet<usize>,
    /// What is added to every column but the first. See `skew`.
    skew: isize,
}

/// The column to add to `indents` if nearly all, at several depths, are one off a multiple of four. The boxes at the margin
/// have then taken in a fold mark, or lack a first sign.
fn skew(indents: &[usize]) -> isize {
    let is_shared = |skew: &isize| {
        let mended = Vec::from_iter(indents.iter().filter(|it| it.saturating_add_signed(*skew).is_multiple_of(4)));
        5 * mended.len() >= 4 * indents.len() && mended.iter().any(|it| *it != mended[0])
    };
    [-1, 1].into_iter().find(is_shared).unwrap_or(0)
}

impl ColumnGrid {
    fn of(group: &[Fragment]) -> Self {
        let all = || group.iter().flat_map(pieces);
        let is_numbered = group[0].number.is_some();
        let cell = cell(all().map(|piece| &piece.source)).filter(|&(_, is_fixed)| is_fixed || is_numbered);
        let Some((cell, is_fixed)) = cell else {
            return Self { margin: 0.0, cell: None, is_fixed: false, stops: HashSet::new(), skew: 0 };
        };
        let lines = || group.iter().flat_map(|fragment| &fragment.lines);
        // A doubtful line that begins with no word may have taken in a fold mark or a border.
        let is_placed = |line: &&DocumentLine| !line.is_doubtful() || line.is_worded() || !is_numbered;
        let mut lefts: Vec<f64> = lines().filter(is_placed).filter_map(DocumentLine::left).collect();
        lefts.sort_by(f64::total_cmp);
        // One stray mark must not indent everything else.
        let all_lefts = Vec::from_iter(lines().filter_map(DocumentLine::left));
        let is_shared = |left: &&f64| {
            all_lefts.iter().filter(|it| (*it - *left).abs() < cell / 2.0).count() > (lefts.len() / 50).max(1)
        };
        let least =
            lefts.iter().take(MOST_STRAYS).find(is_shared).or(lefts.get(lefts.len() / 50)).copied().unwrap_or(0.0);
        let margin = median(lefts.iter().copied().filter(|&left| left >= least && left < least + 0.6 * cell));
        let margin = margin.unwrap_or(least);
        // A lone outdented line, such as the top key of a YAML file, does set the margin if it lies on the grid, and
        // is confidently read or comes first.
        let first = lines().find(|it| !it.is_blank()).filter(is_placed);
        // One that ran together with its line number does not show where it begins.
        let has_number = |line: &DocumentLine| {
            is_numbered && line.pieces.first().is_some_and(|it| regex!(r"^\d+[^\d ]").is_match(it.source.text()))
        };
        let sure = lines().filter(|it| !it.is_trivial() && !it.is_doubtful()).chain(first).filter(|it| !has_number(it));
        let outdents = sure.filter_map(DocumentLine::left).map(|left| (margin - left) / cell);
        let outdents =
            outdents.filter(|cells| (1.5..DEEPEST_INDENT).contains(cells) && (cells - cells.round()).abs() < 0.3);
        let margin = margin - cell * outdents.fold(0.0, f64::max).round();
        let column = |left: f64| ((left - margin) / cell).round() as usize;
        // The stars of a block comment stand one column in, and so do the unchanged lines of a diff.
        let is_diff = lines().filter_map(|it| it.pieces.first()).any(|it| regex!("^([-+]  |@@)").is_match(it.text));
        let code = lines().filter(|it| it.is_worded() && !group[0].is_log && !is_diff).filter_map(DocumentLine::left);
        let skew = skew(&Vec::from_iter(code.map(column).filter(|&it| it > 0)));
        Self { margin, cell: Some(cell), is_fixed, stops: lefts.iter().copied().map(column).collect(), skew }
    }

    fn column(&self, piece: &Piece) -> Option<usize> {
        let cell = self.cell?;
        let column = |left: f64| ((left - self.margin) / cell).round() as usize;
        let by_length = piece.left_by_length.map(column).filter(|column| self.stops.contains(column));
        by_length.or(piece.left.map(column)).map(|it| if it == 0 { 0 } else { it.saturating_add_signed(self.skew) })
    }

    /// Whether something is missing from `piece`: it was cut off, or its box has room for other characters.
    fn is_incomplete(&self, piece: &Piece) -> bool {
        let Placed { span, bounds, .. } = piece.source;
        let is_measurable = piece.text == span.text && piece.text.is_ascii() && !piece.text.contains(MASK);
        let spare = |width: i32, cell: f64| {
            let spare = f64::from(width) / cell + 0.2 - piece.text.len() as f64;
            // The error in the width of a cell adds up along the line.
            let error = 0.015 * piece.text.len().saturating_sub(12) as f64;
            spare - spare.clamp(-error, error)
        };
        let is_miscounted = |cell: f64| {
            (piece.source.has_reliable_cell() && !SPARE_CELLS.contains(&spare(bounds.width(), cell)))
                || spare(span.bounds.width(), cell) > 2.0 * SPARE_CELLS.end
        };
        span.is_cut || (is_measurable && self.is_fixed && self.cell.is_some_and(is_miscounted))
    }

    fn text(&self, line: &DocumentLine) -> String {
        let mut text = String::new();
        for (at, piece) in line.pieces.iter().enumerate() {
            // Two marks side by side may have been found as two lines.
            let gap = |before: &Piece| f64::from(piece.source.bounds.left - before.source.bounds.right);
            let cells = line.pieces[..at].last().zip(self.cell).map(|(before, cell)| gap(before) / cell);
            let is_adjacent = cells.is_some_and(|cells| cells < 0.5);
            if let Some(cells) = cells.filter(|&cells| cells < -0.5 && piece.left.is_some()) {
                text += without_overlap(&text, piece.text, (-cells).round() as usize);
                continue;
            }
            let least = usize::from(!text.is_empty() && !is_adjacent);
            let spaces =
                self.column(piece).map_or(3 * least, |column| column.saturating_sub(columns(&text)).max(least));
            // A line that was wrapped at a space cannot be told from one wrapped within a word.
            text.extend(std::iter::repeat_n(' ', if piece.left.is_some() { spaces } else { 0 }));
            text += piece.text;
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_indents_that_are_all_one_off_at_several_depths_are_moved() {
        let cases: [&[usize]; 6] = [&[5, 9, 5], &[3, 7, 3], &[4, 8], &[3, 3], &[3, 6, 9], &[2, 4, 5, 9]];
        assert_eq!(cases.map(skew), [-1, 1, 0, 0, 0, 0]);
    }
}
