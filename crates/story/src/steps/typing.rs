//! Typing: runs of keystrokes, read from the line that they left, and commands at a prompt.

use std::cmp::Reverse;

use regex::regex;
use screenmind_core::confidence::DOUBTFUL;
use screenmind_core::geometry::Rect;
use screenmind_core::secrets::MASK;
use screenmind_core::session::interaction::TypingRun;
use screenmind_core::sorted::between;

use crate::layout;
use crate::steps::{Evidence, Kind, Step, in_order};
use crate::track::{Placed, TOGETHER};
use crate::words::{command, is_status, key, letters};

/// The fastest typing, in characters a second. Faster text is output.
const FASTEST: f64 = 30.0;
/// Runs in one line that are at most this many seconds apart are one step.
const LONGEST_PAUSE: f64 = 10.0;
/// The most seconds from the typing of a command to its first reading.
const LONGEST_COVER: f64 = 60.0;
/// In characters.
const LONGEST_FIELD_NAME: usize = 40;

pub(super) fn typed(evidence: Evidence) -> Vec<Step> {
    let mut runs: Vec<TypingRun> = Vec::new();
    for &run in &evidence.seen.typing {
        match runs.iter_mut().rev().take(8).find(|last| is_continued(last, &run)) {
            Some(last) => {
                let bounds = Rect { right: run.bounds.right, ..last.bounds.union(run.bounds) };
                *last = TypingRun { end: run.end, bounds, keystrokes: last.keystrokes + run.keystrokes, ..*last };
            }
            None => runs.push(run),
        }
    }
    let mut steps = Vec::from_iter(runs.iter().filter_map(|run| read(evidence, run)));
    // With no sign of a person, one word is as likely a display that filled up by itself.
    if !is_attended(evidence) && steps.len() == 1 && !has_prompt(evidence) {
        steps.retain(|it| it.text.as_deref().is_some_and(|text| text.contains(' ') || text.contains(MASK)));
    }
    steps.extend(commands(evidence, &steps));
    in_order(steps)
}

fn is_attended(evidence: Evidence) -> bool {
    !evidence.seen.pointer.is_empty() || !evidence.seen.crosshairs.is_empty() || evidence.seen.input.is_some()
}

fn has_prompt(evidence: Evidence) -> bool {
    evidence.track.spans.iter().any(|span| command(&span.text).is_some())
}

/// Drops masked typing unless its field is named for a secret or was just clicked, since dots also show progress.
pub(super) fn confirm_masked(typed: &mut Vec<Step>, others: &[Step]) {
    let is_secret = |name: &String| {
        regex!(r"(?i)pass|\bpin\b|secret|token|key|senha|contrase|kennwort|пароль|密码|パスワード").is_match(name)
    };
    typed.retain(|step| {
        let is_beside = |click: &Step| click.point.zip(step.point).is_some_and(|(a, b)| (a.y - b.y).abs() <= 20);
        step.text.as_deref() != Some("")
            || step.target.as_ref().is_some_and(is_secret)
            || between(others, |it| it.time, step.time - 5.0, step.time).last().is_some_and(is_beside)
    });
}

fn is_continued(last: &TypingRun, next: &TypingRun) -> bool {
    let height = last.bounds.height();
    last.bounds.shares_row(next.bounds)
        && (0.0..=LONGEST_PAUSE).contains(&(next.start - last.end))
        && (last.bounds.right - 2 * height..=last.bounds.right + height).contains(&next.bounds.left)
        && next.bounds.left > last.bounds.left + height / 2
}

/// The step for a typing run, with its text taken from the line that the run left. `None` if no line fits.
fn read(evidence: Evidence, run: &TypingRun) -> Option<Step> {
    let (track, row) = (evidence.track, run.bounds);
    let before = track.showing(run.start - TOGETHER);
    // A caret may have spoilt the placeholder since the field was clicked.
    let around = [TOGETHER, 0.6, 1.2, 2.0].map(|back| track.showing((run.start - back).max(0.0))).concat();
    let step = |text: &str, target, confidence| Step {
        text: Some(text.to_owned()),
        target,
        point: Some(Rect { right: row.left, ..row }.centre()),
        confidence,
        ..Step::seen(Kind::Type, run.start, run.end)
    };
    if run.is_masked {
        return Some(step("", field(&around, row), 80));
    }
    // A line's span starts when typing ends. The last keystroke may have been missed, or have come with Enter.
    let later = track
        .starting((run.start + 0.001).max(run.end - 1.2), run.end + 1.5)
        .map(|id| track.place(id, track.spans[id].start));
    let is_result = |line: &Placed| {
        let (bounds, height) = (line.bounds, row.height().max(line.bounds.height()));
        bounds.shares_row(row)
            && height <= 3 * bounds.height()
            && bounds.left <= row.left + height
            && (row.right - 2 * height..row.right + 5 * height).contains(&bounds.right)
            && line.span.end > run.end
            && !is_status(line.text())
            && (row.left > bounds.left + height / 2 || command(line.text()).is_none())
            && !evidence
                .scrolls
                .between(run.end + 0.001, line.span.start + TOGETHER)
                .iter()
                .any(|it| it.band.overlaps(row))
    };
    // A command that opens an editor or a pager may be read only once that has closed.
    let uncovered = || {
        let ids = track
            .starting(run.end, run.end + LONGEST_COVER)
            .take(2000)
            .map(|id| track.place(id, track.spans[id].start));
        let mut commands =
            ids.filter(|it| it.bounds.shares_row(row) && command(it.text()).is_some_and(|typed| !typed.is_empty()));
        let has_prompt = around.iter().any(|it| it.bounds.shares_row(row) && command(it.text()) == Some(""));
        commands.next().filter(|it| {
            has_prompt && (row.right - 2 * row.height()..row.right + 5 * row.height()).contains(&it.bounds.right)
        })
    };
    let line = later.filter(is_result).min_by_key(|line| (line.bounds.right - row.right).abs() / row.height().max(1));
    let line = line.or_else(uncovered)?;
    let line = reread(evidence, line).unwrap_or(line);
    let text =
        command(line.text()).filter(|_| row.left > line.bounds.left).unwrap_or_else(|| new_part(&line, row, &before));
    let count = text.chars().count() as f64;
    // With no pointer and no prompt, only a person's pace tells typing from a script's.
    let is_attended = is_attended(evidence) || command(line.text()).is_some();
    let is_plausible = letters(text) > 0
        && count <= FASTEST * (run.end - run.start + 0.15)
        && (is_attended || count - 1.0 <= FASTEST / 2.0 * (run.end - run.start))
        && count <= 5.0 * f64::from(run.keystrokes)
        && f64::from(run.keystrokes) <= 2.0 * count + 4.0
        && (run.keystrokes > 2 || count <= 5.0)
        && !before.iter().any(|old| {
            old.bounds.shares_row(row)
                && key(old.text()).contains(&key(line.text()))
                && old.bounds.left > line.bounds.left + 2
        });
    let confidence = line.span.confidence.min(if run.keystrokes > 2 { 92 } else { DOUBTFUL });
    let target = field(&around, row).filter(|_| command(line.text()).is_none());
    (is_plausible || text.contains(MASK)).then(|| step(text, target, confidence))
}

/// A better reading that replaced `line` with no more typing, once the pointer or the caret had left it.
fn reread<'a>(evidence: Evidence<'_, 'a>, line: Placed<'a>) -> Option<Placed<'a>> {
    let (span, track) = (line.span, evidence.track);
    let is_covered = evidence.seen.pointer_at(span.read_at).is_some_and(|it| it.bounds.overlaps(line.bounds));
    let is_same = |next: &Placed| {
        let is_misread = (is_covered || span.is_doubtful())
            && next.span.confidence >= span.confidence
            && strsim::levenshtein(next.text(), line.text()) <= 3
            && (next.bounds.right - line.bounds.right).abs() <= line.bounds.height() / 2;
        let is_completed = next.text().strip_prefix(line.text()).is_some_and(|rest| rest.chars().count() == 1);
        next.bounds.shares_row(line.bounds)
            && (next.bounds.left - line.bounds.left).abs() <= 3
            && (is_misread || is_completed)
    };
    track.starting(span.end - TOGETHER, span.end + 0.6).map(|id| track.place(id, span.end)).find(is_same)
}

/// The text of `line` from the left edge of `row` on.
fn new_part<'a>(line: &Placed<'a>, row: Rect, before: &[Placed]) -> &'a str {
    let text = line.text().trim_end_matches('|').trim_end();
    let old =
        before.iter().filter(|old| old.bounds.shares_row(line.bounds) && old.bounds.right <= row.left + row.height());
    if let Some(rest) =
        old.filter_map(|old| text.strip_prefix(old.text().trim_end_matches(['|', ' ']))).min_by_key(|rest| rest.len())
    {
        return rest.trim();
    }
    let column = (f64::from(row.left - line.bounds.left) / line.cell()).max(0.0) as usize;
    let at = text.char_indices().nth(column).map_or(text.len(), |(at, _)| at);
    // The first keystrokes may have been missed, so the text is extended to a whole word.
    let is_space = text[at..].starts_with(' ') || text[at..].chars().nth(1) == Some(' ') && column > 0;
    let start = if is_space { text[at..].find(' ').map(|space| at + space) } else { text[..at].rfind(' ') };
    text[start.unwrap_or(0)..].trim()
}

/// The name of the field at `row`: the label to its left, or else its placeholder, or else the label above it.
fn field(before: &[Placed], row: Rect) -> Option<String> {
    let height = row.height();
    let is_name = |line: &&Placed| {
        line.text().chars().filter(|c| c.is_alphabetic()).count() >= 2
            && line.text().chars().count() <= LONGEST_FIELD_NAME
            // Markup, code and a prompt name no field.
            && !regex!(r"[<>{}=;$]|^[^\[]*\]").is_match(line.text())
    };
    // In a terminal, only a question on the same row names what is typed.
    let is_terminal = before.len() >= 3
        && layout::cell(before).is_some_and(|(_, is_fixed)| is_fixed)
        && before.iter().any(|line| line.text().len() >= 24);
    let cost = |line: &Placed| {
        let (bounds, gap) = (line.bounds, row.left - line.bounds.right);
        if is_terminal && !(bounds.shares_row(row) && line.text().ends_with([':', '?'])) {
            None
        } else if bounds.shares_row(row) && (bounds.left - row.left).abs() <= height {
            Some(4 * height)
        } else if bounds.shares_row(row) {
            let is_apart = gap >= height || (gap >= 0 && line.text().ends_with(':'));
            (is_apart && gap <= 10 * height).then_some(if line.text().ends_with(':') { 0 } else { 5 * height + gap })
        } else {
            let above = row.top - bounds.bottom;
            ((0..=3 * height / 2).contains(&above) && (-height / 2..=2 * height).contains(&(row.left - bounds.left)))
                .then_some(4 * height + 1 + above)
        }
    };
    // In an editor the lines around are more of the same text.
    let is_line_number = |line: &&Placed| {
        line.is_number() && line.bounds.right < row.left && line.bounds.gap_to(row.centre()).1 <= 3 * height
    };
    let numbers = before.iter().filter(is_line_number);
    let is_editor = numbers.clone().any(|one| numbers.clone().any(|other| other.bounds.top > one.bounds.bottom));
    let named = before
        .iter()
        .filter(is_name)
        .filter(|_| !is_editor)
        .filter_map(|line| Some(((cost(line)?, Reverse(line.span.confidence)), line)));
    named
        .min_by_key(|&(cost, _)| cost)
        .map(|(_, line)| line.text().trim_end_matches([':', '*', ' ']).trim_start_matches('|').to_owned())
}

/// Commands that came without visible keystrokes: pasted, recalled, or typed between frames.
fn commands(evidence: Evidence, typed: &[Step]) -> Vec<Step> {
    let track = evidence.track;
    let first = track.spans.first().map_or(0.0, |span| span.start);
    let mut steps: Vec<Step> = Vec::new();
    for span in track.spans.iter().filter(|span| span.start > first) {
        let Some(text) = command(&span.text).filter(|text| !text.is_empty()) else { continue };
        let is_same = |other: &str| {
            strsim::normalized_levenshtein(other, text) >= 0.7 || text.starts_with(other) || other.starts_with(text)
        };
        let is_told = between(typed, |it| it.end, span.start - LONGEST_PAUSE, span.start + LONGEST_PAUSE)
            .iter()
            .filter_map(|it| it.text.as_deref())
            .any(is_same);
        let before = track.showing(span.start - 2.0 * TOGETHER);
        let was_there = before
            .iter()
            .filter_map(|line| command(line.text()))
            .any(|old| !old.is_empty() && strsim::normalized_levenshtein(old, text) >= 0.85);
        // A command that is scrolled to, or is part of a page, has other text beneath it.
        let is_beneath = |line: &Placed| {
            (1..4 * span.bounds.height()).contains(&(line.bounds.top - span.bounds.middle_row()))
                && line.bounds.intersect(span.bounds).width() > 0
        };
        let is_last = !before.iter().any(|line| is_beneath(line) && line.span.end > span.start + TOGETHER);
        let is_alone = track.starting(span.start - TOGETHER, span.start + TOGETHER).len() <= 3;
        let had_prompt =
            before.iter().any(|line| command(line.text()) == Some("") && line.bounds.shares_row(span.bounds));
        let is_scrolled_back =
            evidence.scrolls.between(span.start - 0.5, span.start + 0.5).iter().any(|it| it.distance > 0);
        if is_told || !(had_prompt || (is_last && is_alone && !was_there && !is_scrolled_back)) {
            continue;
        }
        // A pause in typing leaves a line of its own.
        steps.pop_if(|last| {
            span.start - last.end <= LONGEST_PAUSE
                && last.text.as_deref().is_some_and(|it| text.starts_with(it) && it != text)
        });
        steps.push(Step {
            text: Some(text.to_owned()),
            confidence: span.confidence,
            ..Step::seen(Kind::Type, span.start, span.start)
        });
    }
    steps
}
