//! Notices lines in a script that the usual readers do not know, and reads them again with that script's data.
//!
//! A naive Bayes model (`script`) suggests a script. If a trial on a few lines confirms it, the uncertain lines are
//! read again. For Cyrillic and Greek, `recognize::tesseract` runs that network and the English one, and takes each
//! word from the more certain. The other scripts go to libtesseract.

use anyhow::Result;
use screenmind_system::threads::map_in_parallel;

use crate::recognize::Recognizer;
use crate::recognize::glyphs::is_wide;
use crate::recognize::reader::{UNSURE_ENGLISH, read_in_script};
use crate::revise::ReadLine;
use crate::script::{SCRIPTS, Script, log_odds};
use crate::{Reading, score_of};

/// The English reader is at least this certain of nearly all that it can read.
const SURE_ENGLISH: f32 = 0.9;
/// Log odds from which one line counts as evidence of a script.
const LEAST_LOG_ODDS: f32 = 2.0;
/// Total log odds from which a script is tried.
const WORTH_A_TRIAL: f32 = 8.0;
/// Total log odds from which a script's data may be downloaded, or is reported as missing.
const BEYOND_DOUBT: f32 = 25.0;
/// Least height in pixels of a line that is evidence. Smaller Latin print is misread as other scripts are.
const SMALLEST_EVIDENCE: i32 = 12;
/// Lines in one place within this many seconds count as one.
const TYPING: f64 = 10.0;
const TRIAL_LINES: usize = 4;
/// Least score of a reading in another script.
const LEAST_SCORE: f32 = 70.0;

/// Opens a script's recognizer, or returns None if its data is not available. The flag allows a download.
pub type Open<'a> = &'a (dyn Fn(&Script, bool) -> Option<Box<dyn Recognizer>> + Sync);

/// The other scripts that have been found so far.
#[derive(Default)]
pub struct Scripts {
    read: Vec<&'static Script>,
    pub unreadable: Vec<&'static Script>,
}

impl Scripts {
    pub fn revise(&mut self, lines: &mut [ReadLine], open: Open, threads: usize) -> Result<()> {
        self.read.iter().try_for_each(|script| read_all(lines, script, open, threads))?;
        let mut tried = self.read.clone();
        while let Some((script, telling, odds)) = likeliest(lines, &tried) {
            tried.push(script);
            let is_known = self.unreadable.contains(&script);
            match open(script, odds >= BEYOND_DOUBT && !is_known) {
                Some(mut recognizer) => {
                    let trial = telling.iter().take(TRIAL_LINES).map(|&at| read(&lines[at], script, &mut *recognizer));
                    let trial = trial.collect::<Result<Vec<_>>>()?;
                    if 2 * trial.iter().flatten().filter(|it| it.score >= 80.0).count() >= trial.len() {
                        self.read.push(script);
                        read_all(lines, script, open, threads)?;
                    }
                }
                None if odds >= BEYOND_DOUBT || is_known => {
                    self.unreadable.extend((!is_known).then_some(script));
                    give_up(lines, script);
                }
                None => {}
            }
        }
        Ok(())
    }
}

/// Whether `line` may still turn out to be in another script.
fn is_open(line: &ReadLine) -> bool {
    let Reading { text, score, .. } = &line.reading;
    let is_han = *score >= 85.0 && text.chars().filter(|&it| is_wide(it)).count() >= 2;
    let is_wordlike = line.bounds.width() > line.bounds.height() && !line.contrast.is_mark;
    line.first.ink.is_some() && is_wordlike && !is_han && !line.is_settled
}

/// The untried script with the most evidence, the indices of its lines (strongest first), and their total log odds.
/// None if no script is worth a trial.
fn likeliest(lines: &[ReadLine], tried: &[&Script]) -> Option<(&'static Script, Vec<usize>, f32)> {
    let is_evidence = |line: &ReadLine| {
        let is_sure_code = line.reading.is_on_grid && !line.reading.has_doubt;
        is_open(line)
            && line.is_steady
            && line.first.certainty < UNSURE_ENGLISH
            && !is_sure_code
            && !line.first.is_read_in_latin(&line.reading.text)
            && line.bounds.height() >= SMALLEST_EVIDENCE
            && !is_pattern(&line.first.text)
            && !is_scrap(line)
    };
    let odds = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| is_evidence(line))
        .map(|(at, line)| (at, log_odds(&line.first.text)));
    let mut odds = Vec::from_iter(odds);
    // A line is read again whenever it is highlighted, so equal texts count once.
    odds.sort_by_key(|&(at, _)| &lines[at].first.text);
    odds.dedup_by_key(|&mut (at, _)| &lines[at].first.text);
    // So do the states of a line that is being typed, or of a toolbar. The widest stands for them.
    odds.sort_by_key(|&(at, _)| -lines[at].bounds.width());
    let mut widest: Vec<&ReadLine> = Vec::new();
    odds.retain(|&(at, _)| {
        let own = &lines[at];
        let is_new =
            widest.iter().all(|it| own.bounds.share_in(it.bounds) < 0.5 || (own.time - it.time).abs() >= TYPING);
        widest.extend(is_new.then_some(own));
        is_new
    });
    let evidence = |(number, script): (usize, &'static Script)| {
        let mut telling =
            Vec::from_iter(odds.iter().map(|&(at, odds)| (at, odds[number])).filter(|it| it.1 >= LEAST_LOG_ODDS));
        telling.sort_by(|a, b| b.1.total_cmp(&a.1));
        // Among many doubtful lines, some look like any script by chance.
        let total = telling.iter().map(|it| it.1).sum::<f32>() - 0.5 * (odds.len() - telling.len()) as f32;
        (script, Vec::from_iter(telling.into_iter().map(|it| it.0)), total)
    };
    let all = SCRIPTS.iter().enumerate().filter(|(_, script)| !tried.contains(script)).map(evidence);
    let best = all.max_by(|a, b| a.2.total_cmp(&b.2));
    best.inspect(|(script, lines, odds)| {
        tracing::debug!(script.name, lines = lines.len(), odds, "likeliest other script")
    })
    .filter(|best| best.2 >= WORTH_A_TRIAL)
}

/// Whether `line` is short and unlikely to be text. Many icons add up to the evidence for some script.
fn is_scrap(line: &ReadLine) -> bool {
    line.bounds.width() < 4 * line.bounds.height() && line.first.words.any_is_text < 0.5
}

/// Whether `text` repeats one letter five times or more, which is how a dotted leader is misread.
fn is_pattern(text: &str) -> bool {
    text.as_bytes().chunk_by(|a, b| a == b).any(|run| run.len() >= 5 && run[0].is_ascii_alphabetic())
}

/// The reading of `line` in `script`. None unless the line is clearly in that script.
fn read(line: &ReadLine, script: &Script, recognizer: &mut dyn Recognizer) -> Result<Option<Reading>> {
    let Some(ink) = &line.first.ink else { return Ok(None) };
    let reading = read_in_script(recognizer, ink, line.is_steady)?;
    let own = reading.text.chars().filter(|&letter| script.has(letter)).count();
    let least = LEAST_SCORE.max(score_of(line.first.certainty) - 3.0);
    Ok((own >= 2 && reading.score >= least).then_some(reading))
}

fn read_all(lines: &mut [ReadLine], script: &'static Script, open: Open, threads: usize) -> Result<()> {
    let is_due =
        |line: &ReadLine| is_open(line) && (line.first.certainty < SURE_ENGLISH || odds_of(line, script) > 0.0);
    let due = Vec::from_iter((0..lines.len()).filter(|&at| is_due(&lines[at])));
    let shares = Vec::from_iter(due.chunks(due.len().div_ceil(threads).max(2 * TRIAL_LINES)));
    let readings = map_in_parallel(shares.len(), threads, |share| {
        let Some(mut recognizer) = open(script, false) else { return Ok(Vec::new()) };
        shares[share]
            .iter()
            .map(|&at| Ok((at, read(&lines[at], script, &mut *recognizer)?)))
            .collect::<Result<Vec<_>>>()
    });
    for (at, reading) in readings.into_iter().collect::<Result<Vec<_>>>()?.concat() {
        match reading {
            Some(reading) => (lines[at].reading, lines[at].is_settled) = (reading, true),
            None => lines[at].reading.has_doubt |= odds_of(&lines[at], script) >= LEAST_LOG_ODDS,
        }
    }
    Ok(())
}

/// Marks the lines that seem to be in `script`, whose data is missing, as unread or doubtful. That is better than
/// reporting nonsense.
fn give_up(lines: &mut [ReadLine], script: &Script) {
    let is_english = |it: &ReadLine| it.first.certainty >= SURE_ENGLISH || it.first.is_read_in_latin(&it.reading.text);
    for line in lines.iter_mut().filter(|it| is_open(it) && !is_english(it)) {
        let odds = odds_of(line, script);
        if odds >= LEAST_LOG_ODDS || (odds > -2.0 * LEAST_LOG_ODDS && line.first.certainty < UNSURE_ENGLISH) {
            // The secondary recognizer may have left the text empty, and the line would then be dropped as an icon.
            line.reading.text.clone_from(&line.first.text);
            (line.reading.score, line.is_settled) = (0.0, true);
        }
        line.reading.has_doubt |= odds > -2.0 * LEAST_LOG_ODDS && line.first.certainty < 0.8;
    }
}

fn odds_of(line: &ReadLine, script: &Script) -> f32 {
    SCRIPTS.iter().zip(log_odds(&line.first.text)).find(|(own, _)| *own == script).map_or(0.0, |(_, odds)| odds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_latin_if_a_second_reading_has_most_of_its_letters() {
        let is_latin = |first: &str, last: &str, is_read_twice| {
            let mut line = ReadLine::drawn(dejavu::sans_mono::regular(), 0, "</body>", first);
            line.first.is_read_twice = is_read_twice;
            line.first.is_read_in_latin(last)
        };
        assert!(is_latin("</oody>|", "</body>", true) && is_latin("QESABTELIZiAdS", "2%3A%7B%22ids%", true));
        assert!(is_latin("mPUGHUL IUH1O9-SUIpao", "3-08-02 10-19-40.mp4", true));
        assert!(!is_latin("TemHaa", "T", true) && !is_latin("3anpoca", "3anpoca", false));
    }

    #[test]
    fn icons_are_no_evidence_of_a_script_and_words_are() {
        let is_evidence = |any_is_text: f32| {
            let line = |(row, read): (i32, &str)| {
                let mut line = ReadLine::drawn(dejavu::sans::regular(), row, "Тема", read);
                (line.first.certainty, line.first.words.any_is_text) = (0.5, any_is_text);
                line
            };
            likeliest(&Vec::from_iter((0..).zip(["TemHaa", "o6maKka", "3anpoca"]).map(line)), &[]).is_some()
        };
        assert_eq!([0.1, 0.9].map(is_evidence), [false, true]);
    }

    #[test]
    fn the_states_of_one_row_count_once() {
        let line = |(left, read): (i32, &str)| {
            let mut line = ReadLine::drawn(dejavu::sans::regular(), 0, "Тема запроса", read);
            (line.first.certainty, line.bounds) = (0.5, line.bounds.shift(left, 0));
            line
        };
        let counted = |step: i32| {
            let lines = [
                (0, "o6maKka 3anpoca TemHaa"),
                (step, "coxpaHuTb 3anpoc TemHaa"),
                (2 * step, "TemHaa o6maKka coxpaHuTb"),
            ]
            .map(line);
            likeliest(&lines, &[]).map(|(_, lines, _)| lines.len())
        };
        assert_eq!([20, 400].map(counted), [Some(1), Some(3)]);
    }

    #[test]
    fn a_leader_is_a_pattern_and_a_misread_word_is_not() {
        assert_eq!(
            ["~/path P--sseeeeeeeee W", "coxpaHuTb 3anpoc", "100000 -----"].map(is_pattern),
            [true, false, false]
        );
    }
}
