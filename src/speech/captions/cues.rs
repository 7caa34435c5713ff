//! The cues of a caption file. Real files lack blank lines and numbers, so a cue is known by its timing line alone.

use regex::regex;

use crate::speech::captions::markup::{Line, lines_of};

pub struct Cue {
    pub start: f64,
    pub end: f64,
    pub lines: Vec<Line>,
}

/// The cues, and how many more have times that cannot be read.
pub fn read(text: &str) -> (Vec<Cue>, usize) {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let cues = if lines.contains(&"[Events]") { substation(&lines) } else { timed_blocks(&lines) };
    let untimed = cues.iter().filter(|cue| cue.is_none()).count();
    (cues.into_iter().flatten().collect(), untimed)
}

/// The start and the end on a timing line, as they are written.
fn timing(line: &str) -> Option<[&str; 2]> {
    let found =
        regex!(r"^(-?\d\S*:\S*?)\s*-+ ?>\s*(\S*)|^(\d+:\d\d:\d\d\.\d+),(\d+:\d\d:\d\d\.\d+)$").captures(line)?;
    Some(found.extract().1)
}

/// SubRip, WebVTT and SubViewer.
fn timed_blocks(lines: &[&str]) -> Vec<Option<Cue>> {
    let timings: Vec<Option<[&str; 2]>> = lines.iter().map(|line| timing(line)).collect();
    let is_unpadded = timings.iter().flatten().flatten().any(|time| regex!(r":\d[:.,]").is_match(time));
    let is_timing = |at: usize| timings.get(at).is_some_and(Option::is_some);
    let begins_cue = |at: usize| is_timing(at) || (lines[at].parse::<u32>().is_ok() && is_timing(at + 1));
    let cue = |at: usize, [start, end]: [&str; 2]| {
        // YouTube pads cues with lines of one space, which look like their end.
        let body = (at + 1..lines.len()).take_while(|&at| !begins_cue(at)).map(|at| lines[at]);
        let body: Vec<&str> = body.skip_while(|line| line.is_empty()).take_while(|line| !line.is_empty()).collect();
        let start = seconds(start, is_unpadded)?;
        Some(Cue { start, end: seconds(end, is_unpadded).unwrap_or(start), lines: lines_of(&body.join("\n"), None) })
    };
    timings.iter().enumerate().filter_map(|(at, timing)| Some(cue(at, (*timing)?))).collect()
}

/// ASS and SSA, whose events have the same ten fields.
fn substation(lines: &[&str]) -> Vec<Option<Cue>> {
    let cue = |event: &str| {
        let [_, start, end, _, name, _, _, _, _, text] = event.splitn(10, ',').collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_drawing = regex!(r"\\p[1-9]").is_match(text);
        let text =
            if is_drawing { String::new() } else { text.replace("\\N", "\n").replace("\\n", "\n").replace("\\h", " ") };
        let lines = lines_of(&text, Some(name.trim()).filter(|name| !name.is_empty()));
        Some(Cue { start: seconds(start.trim(), false)?, end: seconds(end.trim(), false)?, lines })
    };
    lines.iter().filter_map(|line| line.strip_prefix("Dialogue:")).map(cue).collect()
}

/// Hours and the fraction may be left out. In a file that `is_unpadded`, the fraction is a count of milliseconds.
fn seconds(time: &str, is_unpadded: bool) -> Option<f64> {
    let found = regex!(r"^(-)?(?:([0-9]{1,4}):)?([0-9]{1,4}):([0-9]{1,2})(?:[.,:]([0-9]{1,9}))?$").captures(time)?;
    let number = |at: usize| found.get(at).and_then(|field| field.as_str().parse::<f64>().ok()).unwrap_or(0.0);
    let digits = found.get(5).map_or(0, |fraction| fraction.len() as i32).max(if is_unpadded { 3 } else { 0 });
    let milliseconds = 1000.0 * (3600.0 * number(2) + 60.0 * number(3) + number(4) + number(5) / 10f64.powi(digits));
    Some(if found.get(1).is_some() { 0.0 } else { milliseconds.round() / 1000.0 })
}
