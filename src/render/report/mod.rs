//! The report of a session, and its other views.

pub mod documents;
mod head;
mod motion;
pub mod outline;
pub mod timeline;
pub mod trouble;

use super::markdown::{Row, render, size};
use super::{origin, screen, speech};
use crate::choice::choices;
use crate::clock::TimeRange;
use crate::store::session::Session;
use crate::store::sessions::Stored;
use crate::story::Story;
use crate::story::track::Placed;
use crate::text::span::Span;
pub use head::{clock_time, frames_folder};
pub use motion::brief_events;

/// A report opens with an outline if it covers this many seconds, or has this many bytes.
const LONG: f64 = 300.0;
const LARGE: usize = 16_000;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum View {
    #[default]
    Timeline,
    Outline,
    Errors,
    Transcript,
    Screen,
    Document,
}

/// What is shown of a session.
#[derive(Clone, Copy)]
pub struct Part {
    pub range: TimeRange,
    pub view: View,
    /// The moment of the `screen` view.
    pub time: f64,
}

impl Part {
    pub fn whole(session: &Session) -> Self {
        Self { range: session.about.range, view: View::Timeline, time: session.about.range.end }
    }
}

impl View {
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

choices!(View, "a view":
    Timeline = "timeline", Outline = "outline", Errors = "errors",
    Transcript = "transcript", Screen = "screen", Document = "document");

pub fn whole(stored: &Stored) -> String {
    let Part { range, .. } = Part::whole(&stored.session);
    render(&rows(stored, Part::whole(&stored.session), &Story::new(&stored.session.text, range)))
}

/// `story` is of the part's range.
pub fn rows<'a>(stored: &'a Stored, Part { range, view, time }: Part, story: &Story<'a>) -> Vec<Row> {
    let session = &stored.session;
    let body = match view {
        View::Timeline => {
            return [head::rows(stored, range), head::warnings(session), everything(session, story)].concat();
        }
        View::Outline => outline::rows(session, story, &timeline::rows(session, story), outline::MOST_ALONE),
        View::Errors => trouble::all(session, story),
        View::Transcript => [vec![heading("Transcript")], speech::rows(&speech::within(session, range), "")].concat(),
        View::Screen => [vec![heading("Screen")], screen::moment(session, &story.track, time)].concat(),
        View::Document => documents::rows(&story.documents()),
    };
    [head::short(stored, range), head::warnings(session), body].concat()
}

fn everything<'a>(session: &'a Session, story: &Story<'a>) -> Vec<Row> {
    let timeline = timeline::rows(session, story);
    let first = [
        trouble::summary(session, story),
        origin::rows(session, story.range),
        motion::brief_events(session, story),
        motion::wordless_changes(session, story),
    ]
    .concat();
    let is_long = story.range.length() >= LONG || size(&first) + size(&timeline) >= LARGE;
    let outline = if is_long { outline::rows(session, story, &timeline, outline::MOST_IN_REPORT) } else { Vec::new() };
    [outline, first, timeline].concat()
}

pub fn heading(title: &str) -> Row {
    Row::prose(format!("\n## {title}"))
}

/// `spans` as they stood at `time`, in reading order. `label` stands before the first row.
pub fn text_rows(spans: &[&Span], time: f64, label: &str) -> Vec<Row> {
    let lines = spans.iter().enumerate().map(|(id, span)| Placed { id, span, bounds: span.bounds_at(time) });
    let rows = crate::story::layout::rows(lines.collect());
    let quote =
        |(at, row): (usize, &Vec<Placed>)| Row::quoted(if at == 0 { label } else { "" }, &screen::row_text(row));
    rows.iter().enumerate().map(quote).map(|row| row.at(time)).collect()
}

/// "1 line", "2 lines".
fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
