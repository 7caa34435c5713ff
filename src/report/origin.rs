//! What a site or a container says of a video: title, uploader, description and chapters.

use crate::base::time::{TimeRange, stamp};
use crate::report::heading;
use crate::report::markdown::{Row, code, plain};
use crate::session::Session;

/// The rest of a description is mostly links. All of it is in `session.json`.
const DESCRIPTION_CHARACTERS: usize = 1500;

pub fn rows(session: &Session, range: TimeRange) -> Vec<Row> {
    let mut rows = Vec::new();
    // A part of a report is asked for by someone who has seen the first page.
    if let Some(page) = session.page.as_ref().filter(|_| range == session.about.range) {
        rows.push(heading("From the site"));
        rows.extend(page.link_at("SECONDS").map(|link| Row::prose(format!("Link to any moment: {}", code(&link)))));
        rows.push(Row::quoted("title", &page.title));
        rows.extend(page.uploader.iter().map(|uploader| Row::quoted("uploader", uploader)));
        let description = page.description.as_deref().unwrap_or_default();
        let shown: String = description.chars().take(DESCRIPTION_CHARACTERS).collect();
        let lines = shown.lines().filter(|line| !line.trim().is_empty()).enumerate();
        rows.extend(lines.map(|(at, line)| Row::quoted(if at == 0 { "description" } else { "" }, line)));
        rows.extend((shown.len() < description.len()).then(|| Row::prose("The description goes on in session.json.")));
    }
    let first = session.chapters.iter().rposition(|chapter| chapter.start <= range.start).unwrap_or(0);
    let chapters = session.chapters[first..].iter().take_while(|chapter| chapter.start <= range.end);
    for (at, chapter) in chapters.enumerate() {
        rows.extend((at == 0).then(|| heading("Chapters")));
        let link = session.page.as_ref().and_then(|page| page.link_at(&(chapter.start as u64).to_string()));
        rows.push(Row::quoted(
            &format!("{}{}", stamp(chapter.start), link.map(|link| format!(" {}", plain(&link))).unwrap_or_default()),
            &chapter.title,
        ));
    }
    rows
}
