//! Reads fixed-width lines again, cell by cell, and weighs the classifier against the first reading. A line too short
//! to show its pitch, such as `*/`, takes the grid of its neighbours.

use screenmind_core::strings::lookalikes::{Resemblance, canonical};
use screenmind_system::threads::map_in_parallel;

use crate::monospace::grid::CellGrid;
use crate::recognize::glyphs::is_wide;
use crate::revise::ReadLine;
use crate::revise::cells::CellImage;
use crate::revise::classifier::{
    CLASSES, FIRST_SIGN, NOTHING, OTHER, Probabilities, character_of, class_of, classify, likeliest, normalized,
};
use crate::revise::voting::GlyphClusters;
use crate::{Reading, score_of};

/// Number of lines before and after a line from which it may borrow a grid.
const NEIGHBOURS: usize = 60;
/// Greatest offset of a line's ink from a borrowed grid, in cells.
const ON_GRID: f32 = 0.22;
/// A character less probable than this makes its line doubtful.
const DOUBTFUL: f32 = 0.97;
/// `Decoded::fit` from which the cells may overrule the letters of a sure first reading.
const CLEAR: f32 = 0.96;
/// Score from which a first reading counts as sure.
const SURE: f32 = 86.0;
/// Least `Decoded::fit` of a mark, which has no first reading to support it. Below this it stays unread.
const SURE_MARK: f32 = 0.8;
/// Most letters that an icon is misread as.
const WIDEST_ICON: usize = 2;
/// In the alignment, the cost of a cell that was not read and of a character that has no cell.
const GAP_COST: f32 = 2.5;

/// A line that has been cut into cells and classified.
struct Decoded {
    grid: CellGrid,
    cells: Vec<Classified>,
    /// The share of characters on which the classifier and the first reading agree.
    agreement: f32,
    /// The classifier's mean probability of its best guess.
    fit: f32,
}

struct Classified {
    cell: CellImage,
    /// The character that the first reading has in this cell.
    read: Option<char>,
    /// The classifier's probabilities, combined with the first reading.
    vote: Probabilities,
}

pub fn revise(lines: &mut [ReadLine], threads: usize) {
    let all = &*lines;
    let own = map_in_parallel(all.len(), threads, |at| on_own_grid(all, at));
    let lent =
        map_in_parallel(all.len(), threads, |at| own[at].is_none().then(|| on_neighbour_grid(all, &own, at)).flatten());
    let decoded = Vec::from_iter(own.into_iter().zip(lent).map(|(own, lent)| own.or(lent)));
    let mut ballot = GlyphClusters::new();
    let mut add =
        |line: &Decoded| Vec::from_iter(line.cells.iter().map(|it| ballot.add(&it.cell, line.grid.pitch, &it.vote)));
    let memberships = Vec::from_iter(decoded.iter().map(|line| line.as_ref().map(&mut add).unwrap_or_default()));
    for ((line, decoded), memberships) in lines.iter_mut().zip(decoded).zip(memberships) {
        let Some(mut decoded) = decoded else { continue };
        for (Classified { vote, .. }, membership) in decoded.cells.iter_mut().zip(memberships) {
            *vote = membership.map_or(*vote, |membership| ballot.outcome(membership, vote));
        }
        let is_too_low = is_too_low_for_letters(line, decoded.grid) && !decoded.has_letters();
        let (reading, first) = (decoded.reading(line), &mut line.reading);
        if splits_wide_characters(&first.text, &reading.text) {
            continue;
        }
        let [own, others] = [&reading, &*first].map(|it| String::from_iter(it.text.matches(char::is_alphanumeric)));
        // In small or blurred print, a recognizer that knows words does better than the cells.
        // Letters may also be too faint for their cells.
        let is_faint = own.len() + WIDEST_ICON < others.len();
        // A short label in a proportional font can fall on a grid by chance.
        let is_label = others.len() > 3 && first.text.chars().all(|it| it.is_alphabetic() || it == ' ');
        let is_outdone = own != others && (decoded.fit < CLEAR || is_faint || is_label);
        if is_outdone && !is_too_low && !first.has_doubt && first.score >= SURE {
            first.has_doubt = own.len() == others.len() && !reading.has_doubt;
        } else if line.contrast.is_mark && !decoded.are_characters() {
            *first = Reading { score: 0.0, ..reading };
        } else {
            *first = reading;
        }
    }
}

/// Whether reading by cells has broken up real wide characters, which fill two cells whose halves pass for letters and
/// signs. If no wide character is left in `by_cells`, they were misreadings, such as kana for `^^^`.
fn splits_wide_characters(first: &str, by_cells: &str) -> bool {
    first.matches(is_wide).count() > 1 && by_cells.contains(is_wide)
}

/// Whether the box is too low to hold letters. Scaled to the height of a line, three quotes are misread as `nnn`.
fn is_too_low_for_letters(line: &ReadLine, grid: CellGrid) -> bool {
    (line.bounds.height() as f32) < 0.9 * grid.pitch
}

fn around(lines: &[ReadLine], at: usize) -> impl Iterator<Item = usize> {
    let later = (at + 1..lines.len()).take(NEIGHBOURS);
    let mut near = Vec::from_iter((at.saturating_sub(NEIGHBOURS)..at).chain(later));
    near.sort_by_key(|other| other.abs_diff(at));
    near.into_iter()
}

/// Decodes line `at` at its own pitch. None if it does not appear to be fixed-width.
fn on_own_grid(lines: &[ReadLine], at: usize) -> Option<Decoded> {
    let (line, width) = (&lines[at], |at: usize| lines[at].bounds.width() as f32);
    let pitch = line.first.pitch?;
    // A longer line in the same font gives a more accurate pitch.
    let is_same_font = |&other: &usize| {
        lines[other].first.pitch.is_some_and(|it| (it - pitch).abs() * width(at) < 0.4 * pitch * pitch)
    };
    let longest = around(lines, at).filter(is_same_font).max_by(|&a, &b| width(a).total_cmp(&width(b)));
    let pitch =
        longest.filter(|&other| width(other) > 2.0 * width(at)).and_then(|it| lines[it].first.pitch).unwrap_or(pitch);
    let decoded = Decoded::of(line, CellGrid::fitted(line.ink()?, pitch).0)?;
    // A short line of any font can look regular by chance.
    let least = if longest.is_some() && decoded.cells.len() >= 12 { 1.5 } else { 1.7 };
    let is_likely = decoded.agreement + decoded.fit >= least && !decoded.joins_words(line);
    (is_likely || (decoded.cells.len() >= 8 && decoded.fit >= 0.95)).then_some(decoded)
}

/// Decodes line `at` on the grid of a nearby line in `own`. None if no such grid fits.
fn on_neighbour_grid(lines: &[ReadLine], own: &[Option<Decoded>], at: usize) -> Option<Decoded> {
    let (line, ink) = (&lines[at], lines[at].ink()?);
    let mut tried: Vec<CellGrid> = Vec::new();
    for other in around(lines, at) {
        let (Some(Decoded { grid, .. }), near) = (&own[other], lines[other].bounds) else { continue };
        let (across, down) = near.gap_to(line.bounds.centre());
        let lent = CellGrid { phase: grid.phase + (near.left - line.bounds.left) as f32, ..*grid };
        let is_near = (across.max(down) as f32) < 40.0 * grid.pitch && line.bounds.height() as f32 <= 2.8 * grid.pitch;
        let is_tried = |it: &CellGrid| (it.pitch / lent.pitch - 1.0).abs() < 0.01 && it.offset_from(lent.phase) < 0.15;
        if !is_near
            || line.contrast.background.abs_diff(lines[other].contrast.background) > 24
            || tried.iter().any(is_tried)
        {
            continue;
        }
        if line.contrast.is_mark {
            let decoded = Decoded::of(line, lent)?;
            return decoded.cells.iter().all(|it| it.cell.is_centred()).then_some(decoded);
        }
        let (fitted, regularity) = CellGrid::fitted(ink, lent.pitch);
        let is_on_grid = regularity > 0.08 && fitted.offset_from(lent.phase) < ON_GRID;
        // Signs such as `#` touch, so a row of them has no periodicity.
        let is_signs = line.reading.text.len() > 4 && !line.reading.text.contains(char::is_alphanumeric);
        if is_on_grid || is_signs || ink.width as f32 <= 4.0 * lent.pitch {
            let decoded = Decoded::of(line, if is_on_grid { fitted } else { lent })?;
            let is_agreed = decoded.agreement + decoded.fit >= 1.5;
            let is_weak = line.reading.score < 75.0 || (is_too_low_for_letters(line, lent) && !decoded.has_letters());
            let is_better = is_weak && decoded.cells.len() > 1 && decoded.fit >= 0.75;
            if ((is_agreed || is_better) && !decoded.joins_words(line)) || decoded.fit >= 0.92 {
                return Some(decoded);
            }
        }
        tried.push(lent);
        if tried.len() == 3 {
            break;
        }
    }
    None
}

impl Decoded {
    fn of(line: &ReadLine, grid: CellGrid) -> Option<Self> {
        let is_low = is_too_low_for_letters(line, grid);
        let read =
            Vec::from_iter(line.reading.text.chars().filter(|&it| it != ' ' && !(is_low && it.is_alphanumeric())));
        let is_other_script = |&character: &char| is_wide(character) || (character.is_alphabetic() && character > 'ɏ');
        if read.iter().copied().filter(is_other_script).count() > 1 && !line.reading.has_doubt {
            return None;
        }
        let cells = grid.cells(line.ink()?);
        let seen = Vec::from_iter(cells.iter().map(|cell| classify(&cell.features)));
        let (aligned, best) = (align(&seen, &read), Vec::from_iter(seen.iter().map(likeliest)));
        let inked = || (0..seen.len()).filter(|&at| best[at] != NOTHING);
        let agreed = inked().filter(|&at| aligned[at].map(class_of) == Some(best[at])).count();
        let fit = inked()
            .filter(|&at| best[at] != OTHER || aligned[at].is_some_and(|it| !it.is_ascii()))
            .map(|at| seen[at][best[at]]);
        let fit = fit.sum::<f32>() / inked().count().max(1) as f32;
        let agreement = agreed as f32 / inked().count().max(read.len()).max(1) as f32;
        let neighbours = |at: usize| {
            let next =
                |other: usize| aligned.get(other)?.filter(|_| cells[other].column.abs_diff(cells[at].column) == 1);
            [at.wrapping_sub(1), at + 1].map(next)
        };
        let votes = Vec::from_iter((0..cells.len()).map(|at| vote(&seen[at], aligned[at], &cells[at], neighbours(at))));
        let classified = |((cell, vote), read)| Classified { cell, read, vote };
        Some(Self { grid, cells: cells.into_iter().zip(votes).zip(aligned).map(classified).collect(), agreement, fit })
    }

    /// Whether every cell plainly holds a character.
    fn are_characters(&self) -> bool {
        self.fit >= SURE_MARK && self.cells.iter().all(|it| likeliest(&it.vote) > OTHER)
    }

    fn has_letters(&self) -> bool {
        self.cells.iter().any(|it| character_of(likeliest(&it.vote)).is_none_or(char::is_alphanumeric))
    }

    /// Whether the cells give fewer words than the first reading, as in a proportional line that only looks regular.
    fn joins_words(&self, line: &ReadLine) -> bool {
        let words = |text: &str| text.split(|it: char| !it.is_alphanumeric()).filter(|word| word.len() > 1).count();
        words(&self.reading(line).text) < words(&line.reading.text)
    }

    fn reading(&self, line: &ReadLine) -> Reading {
        let (mut text, mut written, mut logs, mut has_doubt) = (String::new(), Vec::<&CellImage>::new(), 0.0, false);
        let mut least_certainty = [1.0_f32; 2];
        let is_letter = |it: &Classified| it.read.is_some_and(char::is_alphanumeric);
        for (at, own @ Classified { cell, read, vote }) in self.cells.iter().enumerate() {
            // A letter that a border or a caret touches is classed as `NOTHING`, but is kept if it is within a word.
            let is_beside = |other: &Classified| is_letter(other) && other.cell.column.abs_diff(cell.column) == 1;
            let is_in_word = is_letter(own)
                && !cell.is_faint()
                && [at.wrapping_sub(1), at + 1].iter().filter_map(|&at| self.cells.get(at)).any(is_beside);
            let class = likeliest(vote);
            // What has no class and was read as a sign is an icon.
            let classified = character_of(class).filter(|_| !(class == NOTHING && is_in_word));
            let character = classified.or(read.filter(|it| it.is_alphanumeric() || !it.is_ascii())).unwrap_or(' ');
            if character == ' ' {
                // Strong ink within a word is more likely a letter on a highlight than a border.
                let touches = |other: &Classified| other.cell.column.abs_diff(cell.column) == 1;
                let follows_letter = text.ends_with(char::is_alphanumeric) && touches(&self.cells[at - 1]);
                has_doubt |= !cell.is_faint() && follows_letter && self.cells.get(at + 1).is_some_and(touches);
                continue;
            }
            has_doubt |= vote[class] < DOUBTFUL || (class == OTHER && character.is_ascii());
            text.extend(std::iter::repeat_n(' ', written.last().map_or(0, |last| cell.column - last.column - 1)));
            text.push(character);
            written.push(cell);
            logs += vote[class].ln();
            let sides = usize::from(!character.is_alphanumeric());
            least_certainty[sides..].iter_mut().for_each(|least| *least = least.min(vote[class]));
        }
        let margin = |gap: f32| if gap > 0.75 * self.grid.pitch { (gap - 0.4 * self.grid.pitch) as i32 } else { 0 };
        let ends = written.first().zip(written.last());
        Reading {
            // The two cells of a ligature each look like part of an arrow.
            text: text.replace("-→", "->").replace("→>", "->"),
            score: score_of((logs / written.len().max(1) as f32).exp()),
            least_certainty,
            has_doubt,
            margins: ends
                .map_or([0; 2], |(first, last)| [first.centre, line.bounds.width() as f32 - last.centre].map(margin)),
            is_on_grid: true,
            ..Reading::default()
        }
    }
}

/// The classifier's probabilities `seen`, weighted by the odds that the line recognizer's character `read` is right.
fn vote(seen: &Probabilities, read: Option<char>, cell: &CellImage, neighbours: [Option<char>; 2]) -> Probabilities {
    let mut odds = seen.map(|probability| probability + 0.02 / CLASSES as f32);
    if read.is_none_or(|read| read.is_ascii()) {
        odds[FIRST_SIGN..].iter_mut().for_each(|rare| *rare *= 0.2);
    }
    if read.is_none() {
        [NOTHING, class_of('_'), class_of('|')].into_iter().for_each(|class| odds[class] *= 15.0);
    }
    if read.is_none() && cell.is_faint() {
        // Editors mark spaces with faint dots.
        ['.', ',', '-'].into_iter().for_each(|mark| odds[NOTHING] += std::mem::take(&mut odds[class_of(mark)]));
    }
    if let Some(read) = read {
        odds[class_of(read)] *= match read {
            _ if suits(read, neighbours) => 1000.0,
            _ if matches!(canonical(read, Resemblance::Close), 'l' | 'o') => 30.0,
            _ if read.is_alphanumeric() => 60.0,
            // The line recognizer reads any faint dash as a tilde.
            '~' => 0.5,
            // A descender from the line above makes a full stop look like a colon to the classifier.
            '.' => 40.0,
            _ => 5.0,
        };
    }
    normalized(odds)
}

/// Whether a character that has a lookalike is plainly right among the characters before and after it.
fn suits(read: char, neighbours: [Option<char>; 2]) -> bool {
    match (read, neighbours) {
        // Hexadecimal hashes mix digits with the letters `a` to `f`.
        ('l' | 'o', [Some(before @ 'a'..='z'), Some(after @ 'a'..='z')]) => before.max(after) > 'f',
        ('1' | '0', [None | Some('0'..='9' | ':' | '.'), Some('0'..='9')] | [Some('0'..='9'), None | Some('%')]) => {
            true
        }
        _ => false,
    }
}

/// For each cell, the character of `read` that stands for it, by edit distance.
fn align(cells: &[Probabilities], read: &[char]) -> Vec<Option<char>> {
    let classes = Vec::from_iter(read.iter().copied().map(class_of));
    let paired = |cell: usize, at: usize| 3.5 * (1.0 - cells[cell][classes[at]].sqrt());
    let skipped = |cell: usize| GAP_COST * (1.0 - cells[cell][NOTHING]);
    let mut costs = vec![Vec::from_iter((0..=read.len()).map(|at| GAP_COST * at as f32))];
    for cell in 0..cells.len() {
        let (above, mut row) = (&costs[cell], vec![costs[cell][0] + skipped(cell)]);
        for at in 0..read.len() {
            row.push((above[at] + paired(cell, at)).min(above[at + 1] + skipped(cell)).min(row[at] + GAP_COST));
        }
        costs.push(row);
    }
    let (mut aligned, mut cell, mut at) = (vec![None; cells.len()], cells.len(), read.len());
    while cell > 0 && at > 0 {
        if costs[cell][at] == costs[cell - 1][at - 1] + paired(cell - 1, at - 1) {
            (aligned[cell - 1], cell, at) = (Some(read[at - 1]), cell - 1, at - 1);
        } else if costs[cell][at] == costs[cell][at - 1] + GAP_COST {
            at -= 1;
        } else {
            cell -= 1;
        }
    }
    aligned
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The revised texts of `lines`, each given as its true text and its first reading.
    fn revised(font: &[u8], lines: &[(&str, &str)]) -> Vec<String> {
        let mut lines =
            Vec::from_iter((0..).zip(lines).map(|(row, (shown, read))| ReadLine::drawn(font, row, shown, read)));
        revise(&mut lines, 1);
        lines.into_iter().map(|line| line.reading.text).collect()
    }

    #[test]
    fn cells_settle_spaces_marks_and_lookalikes_and_short_lines_borrow_the_grid() {
        let lines = [
            ("x = package.send_all(a,  b)", "x=package. send all(a, b )"),
            ("throw new Error(`no ${name}`, '', 'a')", "throw new Error(*no ${name}, \", \"a')"),
            ("rename v1.0.23 to Cert in 100ms", "rename v1.O.23 to Cert in 1©oms"),
            ("uses: toolchain@stable for café", "uses: toolchaindstable for café"),
            ("\"\"\"", "nu"),
            ("*/", "x7"),
            ("});", "¥)5"),
        ];
        assert_eq!(revised(dejavu::sans_mono::regular(), &lines), lines.map(|(shown, _)| shown));
    }

    #[test]
    fn a_lookalike_that_suits_its_neighbours_outweighs_a_sure_classifier() {
        let (mut seen, cell) = ([0.0; CLASSES], CellImage { column: 0, centre: 0.0, features: [1.0; _] });
        (seen[class_of('1')], seen[class_of('l')]) = (0.99, 0.01);
        let winners = [Some('i'), None].map(|next| likeliest(&vote(&seen, Some('l'), &cell, [next; 2])));
        assert_eq!(winners, ['l', '1'].map(class_of));
        (seen[class_of('1')], seen[class_of('l')]) = (0.01, 0.99);
        let winners = [Some('0'), None].map(|next| likeliest(&vote(&seen, Some('1'), &cell, [None, next])));
        assert_eq!(winners, ['1', 'l'].map(class_of));
    }

    #[test]
    fn a_proportional_line_is_left_alone() {
        let lines = ["the quick brown fox jumps over the lazy dog", "Collin", "2026-01-15 10:20"];
        assert_eq!(revised(dejavu::sans::regular(), &lines.map(|text| (text, text))), lines);
    }

    #[test]
    fn cells_overrule_kana_for_carets_but_not_real_wide_characters() {
        assert!(splits_wide_characters("name = '你好'", "name = '你T 好'"));
        assert!(!splits_wide_characters("ハハハハ", "^^^^"));
    }
}
