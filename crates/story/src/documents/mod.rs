//! Stitches what each pane showed, as it was scrolled and edited, into whole texts in their final state.

mod align;
mod assemble;
mod balance;
mod commands;
mod fragment;
mod grid;
mod line;
mod overlays;
mod spelling;
#[cfg(test)]
mod testing;
mod uncover;
mod viewport;

use std::collections::HashMap;

use screenmind_core::session::span::Span;
use screenmind_core::time::TimeRange;

pub use crate::documents::commands::commands;
use crate::documents::fragment::Fragment;
use crate::documents::uncover::Uncoverer;
use crate::documents::viewport::Viewport;
use crate::doubles::without_doubles;
use crate::popups;
use crate::scroll::Scrolls;
use crate::track::{INSTANT, TOGETHER, TextTrack};

/// A screen that lasts this many seconds is not caught in the middle of a change.
const SETTLED: f64 = 0.3;
/// The most fragments that share lines with a viewport against which it is aligned.
const MOST_CANDIDATES: usize = 4;

/// A file, a log or another long text, rebuilt from all the views of it.
pub struct Document {
    pub title: Option<String>,
    pub range: TimeRange,
    /// Whether it is a terminal's text, with prompts and output.
    pub is_log: bool,
    pub lines: Vec<Entry>,
}

impl Document {
    /// The first bracket, quote or comment mark that has no partner, if this is source code.
    pub fn imbalance(&self) -> Option<String> {
        let lines =
            self.lines.iter().map(|entry| if let Entry::Line { text, .. } = entry { text.as_str() } else { "" });
        balance::imbalance(&Vec::from_iter(lines))
    }
}

#[derive(Clone)]
pub enum Entry {
    Line {
        text: String,
        is_doubtful: bool,
        /// When this reading of it was on screen. None for a blank line.
        shown: Option<TimeRange>,
    },
    /// Lines that were never on screen, with their count if line numbers give it.
    Gap(Option<i64>),
}

/// The documents in order of appearance, each as it was when last seen in `range`.
pub fn documents(track: &TextTrack, scrolls: &Scrolls, range: TimeRange) -> Vec<Document> {
    let (mut stitcher, popups) = (Stitcher::default(), popups::popups(track));
    let mut uncoverer = Uncoverer::default();
    for (time, until) in screens(track, range) {
        let is_settled = until - time >= SETTLED || until >= range.end;
        let before = std::mem::take(&mut stitcher.open);
        let screen = uncoverer.uncover(without_doubles(track.showing(time)), &popups, until);
        for viewport in viewport::viewports(screen, scrolls) {
            stitcher.stitch(viewport, &before, TimeRange { start: time, end: until }, is_settled);
        }
    }
    assemble::documents(stitcher.fragments)
}

/// When each state of the screen began and ended. Changes that come together make one state.
fn screens(track: &TextTrack, range: TimeRange) -> Vec<(f64, f64)> {
    let changes = |span: &Span| {
        [span.start, span.end].into_iter().chain(span.moves.iter().map(|place| place.time)).collect::<Vec<_>>()
    };
    let mut times: Vec<f64> =
        track.spans.iter().flat_map(changes).filter(|&time| time > range.start && time < range.end - INSTANT).collect();
    times.extend([range.start, range.end]);
    times.sort_by(f64::total_cmp);
    times.dedup();
    let (mut screens, mut last) = (Vec::new(), range.start);
    for (&time, &until) in times.iter().zip(&times[1..]) {
        let is_last_chance = || track.ending(until, until).iter().any(|&id| track.spans[id].start > last);
        if until - time > TOGETHER / 2.0 || until >= range.end || is_last_chance() {
            screens.push((time, until));
            last = time;
        }
    }
    screens
}

#[derive(Default)]
struct Stitcher<'a> {
    fragments: Vec<Fragment<'a>>,
    /// The indices of the fragments that are on screen.
    open: Vec<usize>,
    /// For each line key, the last two fragments that contained it.
    holders: HashMap<u64, [usize; 2]>,
}

impl<'a> Stitcher<'a> {
    fn stitch(&mut self, viewport: Viewport<'a>, before: &[usize], shown: TimeRange, is_settled: bool) {
        let keys: Vec<u64> = viewport.lines.iter().filter(|line| !line.is_trivial()).map(|line| line.key).collect();
        let others = self.holders_of(&keys);
        let best = |candidates: &[usize], anywhere: bool| {
            let fits = candidates.iter().filter_map(|&at| Some((at, self.fragments[at].fit(&viewport, anywhere)?)));
            fits.max_by_key(|(at, found)| (found.score, *at))
        };
        let is_near = |at: &usize| self.fragments[*at].area.overlaps(viewport.area);
        let near: Vec<usize> = before.iter().copied().filter(is_near).collect();
        let mut at =
            match best(&near, false).or_else(|| best(&others, false)).or_else(|| best(&others, !viewport.is_log)) {
                Some((at, found)) => {
                    self.fragments[at].take(viewport, &found, is_settled, shown.end);
                    at
                }
                None => {
                    self.fragments.push(Fragment::new(viewport, shown.start, shown.end));
                    self.fragments.len() - 1
                }
            };
        let own = at;
        if let Some(&other) = others.iter().find(|&&other| other != own && !self.open.contains(&other))
            && is_settled
            && self.fragments[at].is_shown_to_an_end()
            && let Ok([older, newer]) = self.fragments.get_disjoint_mut([other, at])
            && older.absorb(newer)
        {
            at = other;
            let lines = &self.fragments[at].lines;
            self.holders.extend(lines.iter().filter(|line| !line.is_trivial()).map(|line| (line.key, [at; 2])));
        }
        for key in keys {
            let holders = self.holders.entry(key).or_insert([at; 2]);
            if holders[0] != at {
                *holders = [at, holders[0]];
            }
        }
        self.open.push(at);
    }

    /// The fragments that contain at least two of `keys`, those with the most first.
    fn holders_of(&self, keys: &[u64]) -> Vec<usize> {
        let holders = keys.iter().filter_map(|key| self.holders.get(key));
        let mut all: Vec<usize> =
            holders.flat_map(|both| &both[..1 + usize::from(both[0] != both[1])]).copied().collect();
        all.retain(|&at| !self.fragments[at].lines.is_empty());
        all.sort_unstable();
        let mut counts: Vec<(usize, usize)> = all.chunk_by(|a, b| a == b).map(|same| (same.len(), same[0])).collect();
        counts.sort_unstable_by(|a, b| b.cmp(a));
        counts.into_iter().filter(|&(count, _)| count >= 2).take(MOST_CANDIDATES).map(|(_, at)| at).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::documents::testing::{CODE, editor, texts};
    use crate::fixture::{scrolled, spans, story};

    fn source() -> Vec<String> {
        let names = "apple banana cherry damson elder fennel ginger hazel".split(' ');
        names
            .flat_map(|name| [format!("def price_of_{name}(basket):"), format!("    return basket.{name}.cost")])
            .collect()
    }

    #[test]
    fn a_scrolled_file_is_stitched_whole_with_its_indentation() {
        for step in [1, 2, 4] {
            assert_eq!(texts(&scrolled(&source(), 8, step)), [source()], "{step}");
        }
    }

    #[test]
    fn pieces_of_a_row_that_overlap_give_their_shared_letters_once() {
        let mut lines = source()[..8].to_vec();
        let script = String::from_iter(lines.iter().enumerate().map(|(row, text)| format!("0-9 {row} | {text}\n")));
        lines.push("def price_of_all(basket):".to_owned());
        for rest in ["17 | basket):", "4 | price_of_all(basket):"] {
            assert_eq!(texts(&format!("{script}0-9 8 | def price_of_all(bas\n0-9 8:{rest}")), [&lines[..]], "{rest}");
        }
    }

    #[test]
    fn a_masked_line_does_not_part_its_file() {
        let mut lines = source();
        lines[7] = "    password = 'a long and secret phrase'".to_owned();
        let mut spans =
            spans(&String::from_iter(lines.iter().enumerate().map(|(row, it)| format!("0-9 {row} | {it}\n"))));
        "password = '[masked]'".clone_into(&mut spans[7].text);
        let lengths = Vec::from_iter(story(&spans).documents().iter().map(|document| document.lines.len()));
        assert_eq!(lengths, [lines.len()]);
    }

    #[test]
    fn faint_numbers_of_which_few_were_read_are_no_part_of_the_file() {
        let rows = source().into_iter().enumerate().map(|(row, text)| format!("0-9 {row}:6 | {text}\n"));
        let mut spans = spans(&(String::from_iter(rows) + "0-9 2 | 18\n0-9 7 | 42\n0-9 13 | 17"));
        spans.iter_mut().filter(|it| it.text.len() == 2).for_each(|it| it.ink = "#d0d0d0".to_owned());
        let text = |entry: &Entry| if let Entry::Line { text, .. } = entry { text.clone() } else { String::new() };
        assert_eq!(Vec::from_iter(story(&spans).documents()[0].lines.iter().map(text)), source());
    }

    #[test]
    fn one_doubtful_line_does_not_indent_a_short_file() {
        let rows = CODE.iter().enumerate().map(|(row, text)| format!("0-9 {row}:6 | {text}\n"));
        let script = String::from_iter(rows) + "0-9 6 doubtful | print(price_of_apple(basket))";
        assert_eq!(texts(&script)[0][..6], CODE);
    }

    #[test]
    fn a_line_that_ran_together_with_its_number_does_not_indent_the_others() {
        let script =
            testing::editor(|_| 9) + "0-9 6 | 7)->print(price_of_apple(basket))\n0-9 7 | 8\n0-9 7:4 | print(basket)";
        assert_eq!(texts(&script)[0][..6], CODE);
    }

    #[test]
    fn the_unchanged_lines_of_a_diff_keep_their_odd_indents() {
        let lines = [
            "     def price_of_apple(basket):",
            "-        return basket.apple.cost",
            "+        return basket.apple.price",
            "     def price_of_cherry(basket):",
            "         return basket.cherry.cost",
        ];
        let script = String::from_iter(lines.iter().enumerate().map(|(row, text)| format!("0-9 {row} | {text}\n")));
        assert_eq!(texts(&script), [lines]);
    }

    #[test]
    fn a_box_that_takes_in_the_gutter_for_a_while_leaves_its_line_indented() {
        let rows = CODE.iter().enumerate().map(|(row, text)| format!("0-9 {row}:6 >{row}@4 | {text}\n"));
        let mut spans = spans(&String::from_iter(rows));
        let bounds = &mut spans[1].moves[0].bounds;
        (bounds.left, bounds.top) = (8, bounds.top - 2);
        let is_indented = |it: &Entry| matches!(it, Entry::Line { text, .. } if text == CODE[1]);
        assert!(is_indented(&story(&spans).documents()[0].lines[1]));
    }

    #[test]
    fn an_unread_row_does_not_set_the_margin() {
        let rows = source().into_iter().enumerate().map(|(row, text)| format!("0-9 {}:2 | {text}\n", row + 1));
        let script = "0-9 0 | [unread]\n".to_owned() + &String::from_iter(rows);
        assert_eq!(texts(&script)[0][1..], source());
    }

    #[test]
    fn a_number_in_reverse_video_that_was_joined_to_its_line_is_removed() {
        let indented = Vec::from_iter(source().iter().map(|line| format!("   {line}")));
        let numbers = String::from_iter((1..8).map(|row| format!("0-99 {row} | {}\n", 70 - 7 * row)));
        let mut spans = spans(&(scrolled(&indented, 8, 4) + &numbers));
        spans.iter_mut().filter(|it| it.end == 99.0).for_each(|it| "#000000".clone_into(&mut it.background));
        spans[0].text.insert_str(0, "10 ");
        spans[0].bounds.left -= 24;
        let lines = &story(&spans).documents()[0].lines;
        assert!(matches!(&lines[0], Entry::Line { text, .. } if *text == source()[0]));
    }

    #[test]
    fn one_line_at_the_margin_indents_all_the_rest() {
        let entries = (0..60).map(|at| format!("  entry_{}: some value {at}", "abcdefg".repeat(at % 3 + 1)));
        let lines = Vec::from_iter(["files:".to_owned()].into_iter().chain(entries));
        assert_eq!(texts(&scrolled(&lines, 12, 4)), [lines]);
    }

    #[test]
    fn line_numbers_are_removed_and_tell_the_size_of_a_gap() {
        let page = |times: &str, first: usize, lines: &[String]| {
            let line =
                |(row, text): (usize, &String)| format!("{times} {row} | {}\n{times} {row}:5 | {text}\n", first + row);
            String::from_iter(lines.iter().enumerate().map(line))
        };
        let (lines, gap) = (source(), ["gap Some(4)".to_owned()]);
        let script = page("0-3", 11, &lines[..6]) + &page("3-6", 21, &lines[10..]);
        let whole = [&["gap Some(10)".to_owned()], &lines[..6], &gap, &lines[10..]].concat();
        assert_eq!(texts(&script), [whole]);
    }

    #[test]
    fn an_edit_replaces_its_line_and_a_pop_up_is_left_out() {
        let mut lines = source()[..8].to_vec();
        let mut script = String::new();
        for (row, text) in lines.iter().enumerate() {
            script += &format!("0-{} {row} | {text}\n", if row == 3 { 4 } else { 9 });
        }
        script +=
            "4-9 3 |     return basket.banana.price\n2-2.5 8 tinted | completion one\n2-2.5 9 tinted | completion two";
        lines[3] = "    return basket.banana.price".to_owned();
        assert_eq!(texts(&script), [lines]);
    }

    #[test]
    fn an_editor_that_never_scrolls_is_a_document_and_a_menu_bar_is_not() {
        assert_eq!(texts(&editor(|_| 9)), [CODE]);
        let item = |(row, text)| format!("{row}-{} {row} narrow | {text}\n", row + 2);
        let items = ["File Edit View Tools", "Run it", "Plugins", "Explain", "Format"].iter().enumerate().map(item);
        assert_eq!(texts(&("0-9 0:30 | Window Help\n".to_owned() + &String::from_iter(items))), [[""; 0]; 0]);
    }

    #[test]
    fn a_line_that_may_be_wrong_or_gone_is_marked() {
        let mut expected = CODE;
        expected[3] = "    return basket.banana.cost [?]";
        // Too narrow for its characters, cut off all along, and not seen again after a hover.
        let narrow = editor(|_| 9).replace("0-9 3:4 |", "0-9 3:4 narrow |");
        let cut = editor(|_| 9).replace("0-9 3:4 |", "0-9 3:4 cut |");
        let lost = editor(|row| if row == 3 { 2 } else { 9 }) + "2-5 3.5:9 tinted | Returns the price";
        for script in [narrow, cut, lost] {
            assert_eq!(texts(&script), [expected], "{script}");
        }
    }

    #[test]
    fn a_number_that_was_run_into_its_line_is_removed() {
        let mut spans = spans(&editor(|_| 9).replace("0-9 3 | 4\n", ""));
        let line = spans.iter_mut().find(|span| span.text.ends_with("banana.cost")).unwrap();
        line.text.insert(0, '4');
        line.bounds.left = 8;
        assert!(matches!(&story(&spans).documents()[0].lines[3], Entry::Line { text, .. } if text == CODE[3]));
    }

    #[test]
    fn the_output_between_two_cells_belongs_to_neither() {
        let cell = |top: usize, lines: &[String]| {
            let row = |(at, text)| format!("0-9 {row} | {}\n0-9 {row}:4 | {text}\n", at + 1, row = top + at);
            String::from_iter(lines.iter().enumerate().map(row))
        };
        let script = cell(0, &source()[..10]) + "0-9 12 | Out: 41.5\n" + &cell(16, &source()[10..]);
        assert_eq!(texts(&script), [&source()[..10], &source()[10..]]);
    }

    #[test]
    fn tildes_a_themed_status_line_and_a_commands_output_are_left_out() {
        let rows = CODE.iter().chain(&["~"; 3]).enumerate().map(|(row, text)| format!("0-9 {row} | {text}\n"));
        let foot = "0-9 9 tinted | NORMAL  utf-8  70%  21:7\n0-9 10 | :set shiftwidth?\n0-9 11 | shiftwidth=4 here\n\
                    0-9 12 | Press ENTER to continue";
        assert_eq!(texts(&(String::from_iter(rows) + foot)), [CODE]);
    }
}
