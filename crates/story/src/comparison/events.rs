//! The events that only one recording has, or that are much larger in one.

use screenmind_core::session::motion::{Event, EventKind};

use crate::Story;
use crate::comparison::alignment::in_order;
use crate::comparison::{Alignment, Difference, Kind};
use crate::events::is_glitch;
use crate::events::wording::describe_event;

/// An event differs if it lasts this many times as long, and `NOTICEABLE` seconds more.
const LONGER: f64 = 2.0;
const NOTICEABLE: f64 = 0.1;
/// Two shifts differ by more than this many pixels.
const SLACK: i32 = 4;

/// `ends_otherwise` says whether the last screens differ. If they do not, a still ending only means that the recording
/// was stopped later.
pub fn differences(stories: [&Story; 2], alignment: &Alignment, ends_otherwise: bool) -> Vec<Difference> {
    let are_measured = stories.iter().all(|story| story.session.is_some_and(|it| it.measurements.is_some()));
    let is_compared = |it: &&Event| match it.kind {
        EventKind::Brief => true,
        EventKind::Still => are_measured && ends_otherwise,
        _ => are_measured,
    };
    let all = stories.map(|story| Vec::from_iter(story.events().iter().filter(is_compared)));
    let is_same = |a: &Event, b: &Event| {
        a.kind == b.kind && (a.bounds.overlaps(b.bounds) || (a.text.is_some() && a.text == b.text))
    };
    let pairs = in_order(all[0].len(), all[1].len(), |i, j| is_same(all[0][i], all[1][j]).then_some(1.0));
    let (mut found, mut is_paired) = (Vec::new(), all.each_ref().map(|it| vec![false; it.len()]));
    for (i, j) in pairs {
        (is_paired[0][i], is_paired[1][j]) = (true, true);
        let (a, b) = (all[0][i], all[1][j]);
        let (short, long) = (a.length().min(b.length()), a.length().max(b.length()));
        let is_timed = !a.unfinished && !matches!(a.kind, EventKind::Shift | EventKind::Still);
        let differs = a.unfinished != b.unfinished
            || a.by.zip(b.by).is_some_and(|(a, b)| a.distance(b) > SLACK)
            || (is_timed && long >= LONGER * short && long - short >= NOTICEABLE);
        let texts = [a, b].map(|it| Some(describe_event(it)));
        found.extend(differs.then(|| Difference::new(Kind::Event, [a.start, b.start], texts, Some(b.bounds))));
    }
    for side in 0..2 {
        // A doubtful glitch is listed, with its mark.
        let is_slight = |it: &Event| stories[side].session.is_some_and(|session| !is_glitch(it, session));
        let own = all[side].iter().zip(&is_paired[side]).filter(|(_, is_paired)| !**is_paired);
        found.extend(own.map(|(it, _)| Difference {
            is_doubtful: it.is_doubtful() && is_slight(it),
            ..alignment.one_sided(Kind::Event, side, it.start, describe_event(it), Some(it.bounds))
        }));
    }
    found
}
