//! Marks the lines that could not be read, unless they were read in some other state at the same time.

use crate::session::span::{Span, UNREAD};

/// Both lists are in order of appearance.
pub fn uncovered(unread: Vec<Span>, read: &[&Span]) -> Vec<Span> {
    let (mut showing, mut begun, mut kept): (Vec<&Span>, _, _) = (Vec::new(), 0, Vec::new());
    for span in unread {
        // Soon after it came, by when a better reading of it has come too.
        let time = span.start + 0.5;
        let later = read[begun..].partition_point(|other| other.start <= time);
        showing.extend(&read[begun..begun + later]);
        begun += later;
        showing.retain(|other| other.end > time);
        if showing.iter().all(|other| span.bounds_at(time).share_in(other.bounds_at(time)) < 0.3) {
            kept.push(Span { text: UNREAD.to_owned(), confidence: 0, ..span });
        }
    }
    kept
}
