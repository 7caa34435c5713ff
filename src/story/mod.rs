//! What a text track means: trouble, edits, sections and documents. Nothing here knows of files or processes.

mod appearances;
pub mod changes;
mod colour;
pub mod documents;
#[cfg(test)]
mod fixture;
mod gutter;
pub mod layout;
pub mod outline;
mod scroll;
pub mod track;
pub mod trouble;
pub mod wordless;
mod words;

use std::cell::OnceCell;

use crate::base::time::TimeRange;
use crate::session::span::Span;
use crate::story::appearances::Appearance;
use crate::story::changes::Change;
use crate::story::documents::Document;
use crate::story::outline::Section;
use crate::story::scroll::Scrolls;
use crate::story::track::Track;
use crate::story::trouble::Trouble;
pub use crate::story::words::command;

/// One stretch of a text track. Each part is worked out when it is first asked for.
pub struct Story<'a> {
    pub track: Track<'a>,
    pub range: TimeRange,
    scrolls: OnceCell<Scrolls>,
    appearances: OnceCell<Vec<Appearance<'a>>>,
    changes: OnceCell<Vec<Change<'a>>>,
    troubles: OnceCell<Vec<Trouble<'a>>>,
}

impl<'a> Story<'a> {
    pub fn new(spans: &'a [Span], range: TimeRange) -> Self {
        let (scrolls, appearances, changes, troubles) = Default::default();
        Self { track: Track::new(spans), range, scrolls, appearances, changes, troubles }
    }

    pub fn changes(&self) -> &[Change<'a>] {
        self.changes.get_or_init(|| changes::changes(&self.track, self.scrolls(), self.appearances(), self.range))
    }

    pub fn troubles(&self) -> &[Trouble<'a>] {
        self.troubles.get_or_init(|| trouble::troubles(&self.track, self.appearances(), self.changes()))
    }

    pub fn documents(&self) -> Vec<Document> {
        documents::documents(&self.track, self.scrolls(), self.range)
    }

    pub fn sections(&self, chapters: &[(f64, &'a str)], most: usize) -> Vec<Section<'a>> {
        outline::sections(&self.track, self.scrolls(), chapters, self.range, most)
    }

    fn scrolls(&self) -> &Scrolls {
        self.scrolls.get_or_init(|| Scrolls::of(&self.track))
    }

    fn appearances(&self) -> &[Appearance<'a>] {
        self.appearances.get_or_init(|| appearances::appearances(&self.track, self.range))
    }
}
