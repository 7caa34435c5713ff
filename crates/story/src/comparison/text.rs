//! Finds the lines that differ between two recordings.
//!
//! A line is a candidate if the other recording never has it, or if on a screen that both have it is in another place
//! in the reading order. Candidates in one place are paired as a change. The caller then looks at the pixels, which tell
//! a misreading from a difference.

use std::collections::{HashMap, HashSet};

use screenmind_core::geometry::Rect;
use screenmind_core::session::span::Span;
use screenmind_core::sorted::between;
use screenmind_core::time::to_millisecond;

use crate::changes::What;
use crate::comparison::alignment::in_order;
use crate::comparison::keys::{is_alike, strict, telling_part};
use crate::comparison::{Alignment, Difference, Kind, Sighting};
use crate::track::{INSTANT, Placed};
use crate::words::{digits, has_same_wording, is_status, key, letters, similarity};
use crate::{Story, layout};

/// A line that is shown for fewer seconds may have been missed on the other side.
const SHORTEST_STAY: f64 = 0.45;
/// Another reading of a line is sought within this many seconds of the corresponding moment on the other side.
const REACH: f64 = 20.0;
/// Two runs of a task may show a line this many seconds sooner or later than the screen around it.
const PACE: f64 = 5.0;
/// The least likeness, from 0 to 1, at which the order of two screens' lines is compared.
const SAME_SCREEN: f32 = 0.6;
/// A line has moved if it is more than this many pixels from its place.
const SLACK: i32 = 4;
/// Half the period of a caret's blink, in seconds.
const BLINK: f64 = 0.5;

/// One of the two recordings.
struct Side<'s, 'a> {
    story: &'s Story<'a>,
    /// The strict key of each span.
    keys: Vec<String>,
    /// The ids of the spans that have each key.
    ids: HashMap<String, Vec<usize>>,
}

/// A line, with the corresponding moment in the other recording.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    line: Placed<'a>,
    then: f64,
}

#[derive(Default)]
struct Found<'a> {
    candidates: [Vec<Candidate<'a>>; 2],
    /// Lines that differ only in ids and timings.
    incidental: Vec<[Placed<'a>; 2]>,
    moved: Vec<[Placed<'a>; 2]>,
}

/// The differences, and those that are only in ids and timings. `told` has the span ids, for each side, of lines that
/// are already part of another difference.
pub fn differences(stories: [&Story; 2], alignment: &Alignment, told: &[HashSet<usize>; 2]) -> [Vec<Difference>; 2] {
    let (sides, mut found) = (stories.map(Side::of), Found::default());
    let ends = stories.map(|story| story.range.end - 2.0 * INSTANT);
    let alike = alignment.pairs.iter().filter(|(_, likeness)| *likeness >= SAME_SCREEN);
    found.compare_screens(&sides, ends, true);
    alike.for_each(|(screens, _)| {
        found.compare_screens(&sides, screens.each_ref().map(|it| it.range.start.midpoint(it.range.end)), false)
    });
    for (side, candidates) in found.candidates.iter_mut().enumerate() {
        candidates.extend(sides[side].never_in(&sides[1 - side], |time| alignment.counterpart(side, time)));
        let mut known = HashSet::new();
        candidates.retain(|it| {
            !told[side].contains(&it.line.id)
                && !alignment.clocks.include(it.line.span)
                && known.insert(sides[side].identity(&it.line))
        });
        candidates.sort_by(|a, b| a.line.span.start.total_cmp(&b.line.span.start));
    }
    let Found { candidates, mut incidental, mut moved } = found;
    for pairs in [&mut incidental, &mut moved] {
        let mut known = HashSet::new();
        pairs.retain(|[old, new]| !alignment.clocks.include(old.span) && known.insert((old.text(), new.text())));
    }
    let moved = moved.iter().map(|lines| {
        let [before, after] =
            lines.map(|it| Some(format!("\"{}\" at {},{}", it.text(), it.bounds.left, it.bounds.top)));
        // A box may take in a checkbox or a border on one side only, so the pixels of both places must differ too.
        let sightings = in_one_box([0, 1].map(|side| sides[side].sighting(&lines[side])));
        Difference { kind: Kind::Picture, before, after, sightings: Some(sightings), ..changed(&sides, *lines) }
    });
    let all = paired(&sides, candidates).into_iter().chain(moved).collect();
    [all, incidental.into_iter().map(|lines| changed(&sides, lines)).collect()]
}

impl<'a> Found<'a> {
    /// Aligns the lines that are shown at `times` in reading order, and notes those that have no match.
    fn compare_screens(&mut self, sides: &[Side<'_, 'a>; 2], times: [f64; 2], is_last: bool) {
        let lines = [0, 1].map(|side| layout::rows(sides[side].story.track.showing(times[side])).concat());
        let weight = |i: usize, j: usize| {
            let (old, new) = (&lines[0][i], &lines[1][j]);
            (sides[0].keys[old.id] == sides[1].keys[new.id]).then(|| if is_in_place(old, new) { 1.1 } else { 1.0 })
        };
        let pairs = in_order(lines[0].len(), lines[1].len(), weight);
        if is_last && 3 * pairs.len() < lines[0].len().min(lines[1].len()) {
            return;
        }
        let matched = Vec::from_iter(pairs.iter().map(|&(i, j)| [lines[0][i], lines[1][j]]));
        let left = [0, 1].map(|side| {
            let ids: HashSet<usize> = matched.iter().map(|it| it[side].id).collect();
            Vec::from_iter(lines[side].iter().copied().filter(|it| !ids.contains(&it.id) && is_plain(it)))
        });
        for (side, other) in [(0, 1), (1, 0)] {
            let differs = |line: &&Placed<'a>| {
                let key = &sides[side].keys[line.id];
                // The last screens may differ in a value that both recordings showed at some time.
                let is_replaced = |it: &Placed| {
                    is_in_place(line, it)
                        && has_same_wording(line.text(), it.text())
                        && digits(line.text()) != digits(it.text())
                };
                (is_last && left[other].iter().any(is_replaced))
                    || ((is_last || sides[other].ids.contains_key(key))
                        && !sides[other].shows_at_another_time(key, times[other], &lines[other])
                        && !sides[other].reads_otherwise(line, &sides[side], times[other]))
            };
            let own = left[side].iter().filter(|it| sides[side].is_lasting(it)).filter(differs);
            self.candidates[side].extend(own.map(|&line| Candidate { line, then: times[other] }));
        }

        self.incidental.extend(matched.iter().filter(|lines| key(lines[0].text()) != key(lines[1].text())));
        // A line that never moves, and that no difference in text has pushed, is laid out otherwise.
        let is_misplaced = |lines @ [old, new]: &&[Placed; 2]| {
            let (a, b) = (old.bounds, new.bounds);
            // A box that has taken in a border or the pointer grows both ways, and one that has moved goes one way.
            let has_moved = |one: i32, other: i32| one.min(other) > SLACK || one.max(other) < -SLACK;
            let [across, down] =
                [has_moved(a.left - b.left, a.right - b.right), has_moved(a.top - b.top, a.bottom - b.bottom)];
            let [wider, taller] =
                [(a.width(), b.width()), (a.height(), b.height())].map(|(a, b)| (f64::from(a) / f64::from(b)).ln());
            let is_resized =
                wider.abs() > 0.12 && (wider - taller).abs() < 0.1 && a.width().abs_diff(b.width()) as i32 > 2 * SLACK;
            let may_push = |it: &Placed| {
                it.bounds.shares_row(a) || it.bounds.shares_row(b) || (down && it.bounds.top < a.top.max(b.top))
            };
            let is_fixed =
                |it: &Placed| it.span.moves.iter().all(|place| place.bounds.distance(it.span.bounds) <= 2 * SLACK);
            (across || is_resized || (down && sides.iter().all(|it| !it.has_scrolled())))
                && old.text() == new.text()
                && letters(old.text()) >= 3
                && lines.iter().all(is_fixed)
                && !left.iter().flatten().any(may_push)
        };
        self.moved.extend(matched.iter().find(is_misplaced).filter(|_| sides[0].size() == sides[1].size()));
    }
}

/// Pairs the candidates that are in one place or are similar, and joins the rest row by row.
fn paired<'a>(sides: &[Side<'_, 'a>; 2], [olds, news]: [Vec<Candidate<'a>>; 2]) -> Vec<Difference> {
    let (mut pairs, mut alone, mut taken) = (Vec::new(), [Vec::new(), Vec::new()], HashSet::new());
    for old in olds {
        let merit = |new: &Candidate| {
            let is_then = new.line.span.start <= old.then + PACE && new.line.span.end >= old.then - PACE;
            similarity(old.line.text(), new.line.text()) + f64::from(is_in_place(&old.line, &new.line) && is_then)
        };
        let near = between(&news, |it| it.line.span.start, f64::NEG_INFINITY, old.then + REACH).iter().rev().take(400);
        let open = near.filter(|it| !taken.contains(&it.line.id)).map(|it| (merit(it), it));
        match open.filter(|it| it.0 >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, new)) => {
                taken.insert(new.line.id);
                pairs.push([old.line, new.line]);
            }
            None => alone[0].push(old),
        }
    }
    alone[1].extend(news.iter().filter(|it| !taken.contains(&it.line.id)));

    let mut all = Vec::from_iter(pairs.into_iter().map(|lines| changed(sides, lines)));
    for (side, alone) in alone.iter().enumerate() {
        let is_one_row = |a: &Candidate, b: &Candidate| {
            a.line.span.start == b.line.span.start && a.line.bounds.shares_row(b.line.bounds)
        };
        all.extend(alone.chunk_by(is_one_row).map(|row| one_sided(sides, side, row)));
    }
    all
}

fn changed(sides: &[Side; 2], [old, new]: [Placed; 2]) -> Difference {
    let (before, after) = (Some(old.text().to_owned()), Some(new.text().to_owned()));
    let mut sightings = [sides[0].sighting(&old), sides[1].sighting(&new)];
    if is_in_place(&old, &new) && sightings[0].bounds.overlaps(sightings[1].bounds) {
        sightings = in_one_box(sightings);
        let (whole, part) = (sightings[0].bounds, telling_part(old.text(), new.text()));
        let [left, right] = [part.start, part.end].map(|share| whole.left + (share * f64::from(whole.width())) as i32);
        sightings = sightings.map(|it| Sighting { bounds: Rect { left, right, ..whole }, ..it });
    }
    Difference {
        sightings: Some(sightings),
        is_doubtful: (old.span.is_doubtful() || new.span.is_doubtful()) && is_alike(old.span, new.span),
        ..Difference::new(Kind::Text, [old.span.start, new.span.start], [before, after], Some(new.span.bounds))
    }
}

fn one_sided(sides: &[Side; 2], side: usize, row: &[Candidate]) -> Difference {
    let Candidate { line, then } = row[0];
    let mut lines = Vec::from_iter(row.iter().map(|it| it.line));
    lines.sort_by_key(|it| it.bounds.left);
    let (mut times, mut texts) = ([to_millisecond(then); 2], [None, None]);
    (times[side], texts[side]) = (line.span.start, Some(Vec::from_iter(lines.iter().map(Placed::text)).join("   ")));
    let bounds = lines
        .iter()
        .map(|it| sides[side].sighting(it).bounds)
        .fold(Rect::default(), |all, it| if all.area() == 0 { it } else { all.union(it) });
    let mut sightings = [sides[1 - side].sighting_at([then, then + BLINK], bounds); 2];
    sightings[side] = Sighting { bounds, ..sides[side].sighting(&line) };
    Difference {
        sightings: Some(sightings),
        is_doubtful: lines.iter().all(|it| it.span.is_doubtful()),
        ..Difference::new(Kind::Text, times, texts, Some(layout::bounds(&lines)))
    }
}

fn is_in_place(a: &Placed, b: &Placed) -> bool {
    a.bounds.shares_row(b.bounds) && a.bounds.overlaps(b.bounds)
}

/// Whether the line is text, rather than an icon, a part of a line or an editor's status.
fn is_plain(line: &Placed) -> bool {
    let span = line.span;
    let has_substance = letters(&span.text) >= 2 || (!digits(&span.text).is_empty() && !span.is_doubtful());
    has_substance && !span.is_cut && !is_status(&span.text)
}

impl<'s, 'a> Side<'s, 'a> {
    fn of(story: &'s Story<'a>) -> Self {
        let (keys, mut ids) =
            (Vec::from_iter(story.track.spans.iter().map(|it| strict(&it.text))), HashMap::<_, Vec<_>>::new());
        keys.iter().enumerate().for_each(|(id, key)| ids.entry(key.clone()).or_default().push(id));
        Self { story, keys, ids }
    }

    fn size(&self) -> Option<Rect> {
        self.story.session.map(|it| it.picture_at(0.0))
    }

    fn has_scrolled(&self) -> bool {
        !self.story.scrolls().between(f64::NEG_INFINITY, f64::INFINITY).is_empty()
    }

    /// What makes two spans the same line, shown again.
    fn identity(&self, line: &Placed) -> (&str, i32, i32) {
        let place = line.span.bounds.centre();
        (&self.keys[line.id], place.x / 64, place.y / 16)
    }

    fn is_lasting(&self, line: &Placed) -> bool {
        line.span.end - line.span.start >= SHORTEST_STAY
            || line.span.end >= self.story.range.end
            || !line.span.moves.is_empty()
    }

    /// The lines that `other` never shows. `counterpart` gives the moment there for a time here.
    fn never_in(&self, other: &Self, counterpart: impl Fn(f64) -> f64) -> Vec<Candidate<'a>> {
        // Intermediate values depend on the pace, so only new rows and the results of edits are compared.
        let told = self.story.changes().iter().flat_map(|change| match &change.what {
            What::New { row, .. } => row.clone(),
            What::Edit { to, .. } => vec![*to],
            _ => Vec::new(),
        });
        let mut known = HashSet::new();
        let is_new = |line: &Placed| {
            // A timestamp with a stray sign beside it is nothing but a timestamp.
            let key = &self.keys[line.id];
            let is_known = other.ids.contains_key(key) || (letters(key) == 0 && other.ids.contains_key("#"));
            !is_known && known.insert(key)
        };
        let own = told.filter(|line| is_plain(line) && self.is_lasting(line)).filter(is_new);
        let candidates = own.map(|line| Candidate { line, then: counterpart(line.span.start) });
        candidates.filter(|it| !other.reads_otherwise(&it.line, self, it.then)).collect()
    }

    /// Whether a line with this key comes or goes around `time` or scrolls by, apart from those on the `screen` then.
    fn shows_at_another_time(&self, key: &str, time: f64, screen: &[Placed]) -> bool {
        let ids = self.ids.get(key).map_or(&[][..], Vec::as_slice);
        let begun = ids.partition_point(|&id| self.story.track.spans[id].start <= time + REACH);
        ids[..begun].iter().rev().take(64).map(|&id| self.story.track.place(id, time)).any(|line| {
            let is_near =
                (line.span.start <= time + PACE && line.span.end >= time - PACE) || !line.span.moves.is_empty();
            is_near && !screen.iter().any(|it| self.keys[it.id] == key && it.bounds.overlaps(line.bounds))
        })
    }

    /// Whether this side has a `line` of the side `own` in its place around `then`: whole, cut into lines otherwise,
    /// typed further, or no longer under the pointer.
    fn reads_otherwise(&self, line: &Placed, own: &Self, then: f64) -> bool {
        let (track, key) = (&self.story.track, &own.keys[line.id]);
        let later = track.starting(then - REACH, then + REACH).map(|id| track.place(id, then));
        let mut here = Vec::from_iter(track.showing(then).into_iter().chain(later).filter(|it| is_in_place(it, line)));
        here.sort_by_key(|it| std::cmp::Reverse(self.keys[it.id].len()));
        let (is_passing, beside) =
            (line.span.end < own.story.range.end, own.story.track.showing(line.span.start + INSTANT));
        let is_part = |whole: &Placed| {
            let is_joined = beside.iter().any(|it| it.id != line.id && is_in_place(it, whole));
            self.keys[whole.id].contains(key) && (is_passing || is_joined) && !line.is_number()
        };
        // The pointer spoils one reading of a label, and the same recording has a better one.
        let is_garbled = |good: &Placed| {
            let (better, distance) = (&self.keys[good.id], strsim::levenshtein(key, &self.keys[good.id]));
            let is_extended = key.contains(better) && !line.span.is_doubtful() && letters(key) > letters(better);
            let is_spoilt = match own.is_under_pointer(line.span) {
                true => {
                    line.span.is_doubtful()
                        || (2 * distance < better.len().max(key.len()) && digits(good.text()) == digits(line.text()))
                }
                false => is_passing && distance <= 2 && digits(good.text()) == digits(line.text()),
            };
            is_spoilt && !is_extended && own.ids.contains_key(better)
        };
        let is_split = here.iter().fold(key.clone(), |rest, it| rest.replacen(&self.keys[it.id], "", 1)).is_empty();
        // The longer line is compared in its own right.
        let is_joined_elsewhere = || {
            let is_longer = |it: &Placed| self.keys[it.id].len() >= key.len() + 4 && self.keys[it.id].contains(key);
            key.len() >= 6
                && beside.iter().any(|it| {
                    it.id != line.id
                        && it.bounds.shares_row(line.span.bounds)
                        && it.bounds.grow(4 * it.bounds.height(), 0).overlaps(line.span.bounds)
                })
                && track.showing(then).iter().any(is_longer)
        };
        is_split || is_joined_elsewhere() || here.iter().any(|it| is_part(it) || is_garbled(it))
    }

    fn is_under_pointer(&self, span: &Span) -> bool {
        let seen = self.story.interaction.map_or(&[][..], |it| &it.pointer);
        // The pointer is often lost as it changes shape over a label.
        let last = seen[..seen.partition_point(|it| it.time <= span.read_at)]
            .iter()
            .rev()
            .take(2)
            .find(|it| it.bounds.area() > 0);
        let pressed = between(self.story.steps(), |it| it.time, span.start - PACE, span.read_at)
            .iter()
            .rev()
            .find_map(|it| it.pressed_at());
        last.is_some_and(|it| it.bounds.grow(it.bounds.height() / 2, it.bounds.height() / 2).overlaps(span.bounds))
            || pressed.is_some_and(|point| span.bounds.grow(8, 8).contains(point))
    }

    /// Two moments at which to look at the line: a blink of the caret apart, and if possible clear of the pointer.
    fn sighting(&self, line: &Placed) -> Sighting {
        let span = line.span;
        let last = (span.end.min(self.story.range.end) - 0.05).max(span.start);
        let is_clear = |&time: &f64| !self.pointer_at(time).overlaps(span.bounds_at(time));
        // A codec sharpens what stays, but a line that scrolls may be moving at its end.
        let read = span.read_at.clamp(span.start, last);
        let moments = if span.moves.is_empty() { [last, read] } else { [read, last] };
        let time = moments.into_iter().chain([span.start.midpoint(last)]).find(is_clear).unwrap_or(last);
        let second = if time + BLINK <= last { time + BLINK } else { (time - BLINK).max(span.start) };
        self.sighting_at([time, second], span.bounds_at(time))
    }

    fn sighting_at(&self, times: [f64; 2], bounds: Rect) -> Sighting {
        let times = times.map(|time| time.min(self.story.range.end));
        Sighting { times, bounds, pointers: times.map(|time| self.pointer_at(time)) }
    }

    fn pointer_at(&self, time: f64) -> Rect {
        self.story.interaction.and_then(|it| it.pointer_at(time)).map(|it| it.bounds.grow(2, 2)).unwrap_or_default()
    }
}

/// Both sightings with the box around the two.
fn in_one_box(sightings: [Sighting; 2]) -> [Sighting; 2] {
    let bounds = sightings[0].bounds.union(sightings[1].bounds);
    sightings.map(|it| Sighting { bounds, ..it })
}
