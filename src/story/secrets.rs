//! Where the picture shows what is masked in the text.

use crate::base::geometry::Rect;
use crate::base::secrets::{MASK, mask};
use crate::session::Session;
use crate::session::span::Span;

/// A line's times are those at which it stood still, so it may be in view this many seconds longer.
const SLACK: f64 = 0.6;
/// A line's states are not read while it is typed or deleted, which may take this many seconds.
const LONGEST_EDIT: f64 = 60.0;

/// The whole of each line that holds a secret, since the text does not say how long the secret was.
pub fn boxes_at(session: &Session, time: f64) -> Vec<Rect> {
    let is_near = |span: &&Span| (span.start - LONGEST_EDIT..=span.end + LONGEST_EDIT).contains(&time);
    let near = Vec::from_iter(session.text.iter().filter(is_near));
    let runs = session.interaction.as_ref().map_or(&[][..], |seen| &seen.typing);
    let typed = Vec::from_iter(runs.iter().filter(|run| (run.start - SLACK..=run.end + 2.0 * SLACK).contains(&time)));
    let cover = |span: &&Span| {
        let is_masked = span.text.contains(MASK);
        let is_typed = || typed.iter().any(|run| run.bounds.overlaps(span.bounds.grow(span.bounds.height(), 0)));
        let bounds = if is_masked && (span.start - SLACK..=replaced_at(span, &near) + SLACK).contains(&time) {
            let moving = span.moves.iter().filter(|place| (place.time - time).abs() <= SLACK).map(|place| place.bounds);
            moving.fold(span.bounds_at(time - SLACK), Rect::union)
        } else if is_typed() && (is_masked || awaits_secret(&span.text)) {
            // What was typed and deleted again may have been longer than any line that was read.
            Rect { right: span.pane[1].max(span.bounds.right), ..span.bounds }
        } else {
            return None;
        };
        let margin = 2 + span.bounds.height() / 4;
        Some(bounds.grow(2 * margin, margin))
    };
    near.iter().filter_map(cover).collect()
}

/// When the next line in its place began, if that has the same left edge, as after deleting. Otherwise its end.
fn replaced_at(span: &Span, all: &[&Span]) -> f64 {
    let last = span.bounds_at(span.end);
    let next = all.iter().find(|next| next.start >= span.end && next.bounds.overlaps(last));
    next.filter(|next| (next.bounds.left - last.left).abs() <= 3).map_or(span.end, |next| next.start)
}

/// Whether a value at its end would be masked.
fn awaits_secret(text: &str) -> bool {
    ["", " "].iter().any(|space| {
        let mut completed = format!("{text}{space}a8Kq2Zr7Tm4Xw9Bn3");
        mask(&mut completed);
        completed.ends_with(MASK)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::interaction::{Interaction, TypingRun};
    use crate::story::fixture::spans;

    #[test]
    fn a_secret_is_covered_while_it_is_typed_and_wherever_it_scrolls() {
        let mut session = Session::parse(include_bytes!("../../fixtures/format-1/session.json")).unwrap();
        session.text = spans("5-9 3 >1@7 | TOKEN=[masked]\n0-9 5 | Done");
        let (first, last) = (session.text[1].bounds, session.text[1].moves[0].bounds);
        let run = TypingRun { start: 2.0, end: 5.0, bounds: first, keystrokes: 20, is_masked: false };
        session.interaction = Some(Interaction { typing: vec![run], ..Interaction::default() });
        let covers = |time, line: Rect| boxes_at(&session, time).iter().any(|&it| line.share_in(it) == 1.0);
        assert!(!covers(1.0, first) && covers(3.0, first) && covers(6.9, first) && covers(6.9, last));
        assert!(covers(8.0, last) && !covers(8.0, first) && !covers(8.0, session.text[0].bounds));
    }

    #[test]
    fn a_secret_is_covered_while_it_is_deleted_even_if_it_was_never_read() {
        let mut session = Session::parse(include_bytes!("../../fixtures/format-1/session.json")).unwrap();
        let run =
            TypingRun { start: 2.0, end: 8.0, bounds: Rect::new(8, 63, 150, 14), keystrokes: 20, is_masked: false };
        for (script, typing, is_covered) in [
            ("1-3 3 | TOKEN=[masked]\n8-9 3 | TOKEN", None, true),
            ("8-9 3 | export DB_PASSWORD=", Some(run), true),
            ("8-9 3 | export EDITOR=", Some(run), false),
        ] {
            session.text = spans(script);
            session.interaction = Some(Interaction { typing: Vec::from_iter(typing), ..Interaction::default() });
            assert_eq!(!boxes_at(&session, 6.0).is_empty(), is_covered, "{script}");
        }
    }
}
