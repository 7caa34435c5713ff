//! Where the picture shows what is masked in the text.

use crate::base::geometry::Rect;
use crate::base::secrets::MASK;
use crate::session::Session;
use crate::session::span::Span;

/// A line's times are those at which it stood still, so it may be in view this many seconds longer.
const SLACK: f64 = 0.6;
/// A line starts when it is finished, and may have been typed for this many seconds.
const LONGEST_TYPING: f64 = 60.0;

/// The whole of each line that holds a secret, since the text does not say how long the secret was.
pub fn boxes_at(session: &Session, time: f64) -> Vec<Rect> {
    let runs = session.interaction.as_ref().map_or(&[][..], |seen| &seen.typing);
    let appeared = |span: &Span| {
        let typed =
            runs.iter().filter(|run| run.bounds.overlaps(span.bounds) && run.start >= span.start - LONGEST_TYPING);
        typed.map(|run| run.start).fold(span.start, f64::min)
    };
    let is_shown =
        |span: &&Span| span.text.contains(MASK) && (appeared(span) - SLACK..=span.end + SLACK).contains(&time);
    let cover = |span: &Span| {
        let moving = span.moves.iter().filter(|place| (place.time - time).abs() <= SLACK).map(|place| place.bounds);
        let margin = 2 + span.bounds.height() / 4;
        moving.fold(span.bounds_at(time - SLACK), Rect::union).grow(2 * margin, margin)
    };
    session.text.iter().filter(is_shown).map(cover).collect()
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
}
