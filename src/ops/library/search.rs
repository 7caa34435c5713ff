//! Searching every session.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::base::task::Task;
use crate::base::time::Since;
use crate::search::index::{Entry, Tables};
use crate::search::lines::Kind;
use crate::search::query::{Match, Query};
use crate::search::{Form, index};
use crate::store::home::Home;
use crate::store::sessions::Sessions;

pub const DEFAULT_LIMIT: usize = 10;

pub struct Request {
    pub query: String,
    pub limit: usize,
    pub since: Option<Since>,
    pub session: Option<String>,
}

#[derive(Serialize)]
pub struct Results {
    /// Best first.
    pub hits: Vec<Hit>,
    /// There are hits beyond the limit.
    pub more: bool,
    /// How many sessions were looked through.
    pub sessions: usize,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Hit {
    pub session: String,
    pub source: String,
    pub title: Option<String>,
    /// When the session was made, in Unix time.
    pub created: i64,
    pub time: f64,
    pub end: f64,
    pub text: String,
    pub kind: Kind,
    /// Nothing matched exactly, and this is the like of the query.
    pub near: bool,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The lines that hold the query's other words.
    pub with: Vec<String>,
    pub frame: Option<PathBuf>,
    pub in_frame: bool,
}

pub fn search(home: &Home, request: &Request, task: &Task) -> Result<Results> {
    ensure!(request.limit > 0, "limit must be at least 1.");
    let queries = [Query::new(&request.query, Form::Folded)?, Query::new(&request.query, Form::Skeleton)?];
    let sessions = Sessions::of(home);
    let only = request.session.as_deref().map(|name| sessions.identify(name)).transpose()?;
    index::consult(home, task, |tables| {
        let mut entries = tables.entries()?;
        entries.retain(|entry| only.as_ref().is_none_or(|id| *id == entry.id));
        let unread = entries.extract_if(.., |entry| entry.created.is_none());
        let warnings = unread.map(|entry| format!("Session {} was not searched. `read` says why.", entry.id)).collect();
        entries.retain(|entry| request.since.is_none_or(|Since(since)| entry.created >= Some(since)));
        let mut results = Results { hits: Vec::new(), more: false, sessions: entries.len(), warnings };
        for query in &queries {
            let (matches, more) = best(tables, &entries, query, request.limit)?;
            for (entry, found) in matches {
                results.hits.push(hit(tables, &sessions, entry, &found, query.form)?);
            }
            if !results.hits.is_empty() {
                return Ok(Results { more, ..results });
            }
        }
        Ok(results)
    })
}

fn best<'a>(
    tables: &Tables,
    entries: &'a [Entry],
    query: &Query,
    limit: usize,
) -> Result<(Vec<(&'a Entry, Match)>, bool)> {
    let candidates = if query.form == Form::Folded { tables.candidates(&query.words())? } else { None };
    let (mut matches, mut has_more) = (Vec::new(), false);
    for entry in entries.iter().filter(|entry| candidates.as_ref().is_none_or(|all| all.contains(&entry.number))) {
        let (best, more) = tables.with_haystack(entry.number, query.form, |haystack| query.best(haystack, limit))?;
        matches.extend(best.into_iter().map(|found| (entry, found)));
        has_more |= more || matches.len() > limit;
    }
    // Among equals the newest session stays first.
    matches.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    matches.truncate(limit);
    Ok((matches, has_more))
}

fn hit(tables: &Tables, sessions: &Sessions, entry: &Entry, found: &Match, form: Form) -> Result<Hit> {
    let line = tables.line(entry.number, found.line)?;
    let text = |number: usize| tables.line(entry.number, number).map(|line| line.text);
    let [before, after] = line.neighbours.map(|number| number.map(text).transpose());
    Ok(Hit {
        session: entry.id.clone(),
        source: entry.source.clone().unwrap_or_default(),
        title: entry.title.clone(),
        created: entry.created.unwrap_or_default(),
        time: line.start,
        end: line.end,
        kind: line.kind,
        near: form == Form::Skeleton,
        before: before?,
        after: after?,
        with: found.with.iter().copied().map(text).collect::<Result<_>>()?,
        frame: line.frame.map(|file| sessions.folder(&entry.id).join(file)),
        in_frame: line.is_in_frame,
        text: line.text,
    })
}
