//! Removing sessions, and with them everything that was made from them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use crate::base::config::Config;
use crate::base::files::{entries, name_of};
use crate::base::lossy_path;
use crate::base::task::Task;
use crate::ops::watch::beside::can_transcribe_again;
use crate::ops::watch::source;
use crate::report::markdown::plain;
use crate::search::index;
use crate::session::About;
use crate::session::capture::Kind;
use crate::store::downloads::Downloads;
use crate::store::fingerprint::fingerprint;
use crate::store::home::Home;
use crate::store::jobs::Jobs;
use crate::store::sessions::{Listed, Sessions};
use crate::store::{session_folder, views};

/// More sessions than this are removed at once only when the user asks.
const MOST_UNASKED: usize = 10;

#[derive(Default, Serialize)]
pub struct Pruned {
    pub sessions: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Forgotten {
    pub id: String,
    pub downloads: Vec<PathBuf>,
    /// The files in its folder that are not known to be part of it.
    #[serde(serialize_with = "lossy_path::each")]
    pub kept: Vec<PathBuf>,
    /// It could not be read, so screenmind may have made some of those.
    pub was_damaged: bool,
    /// The copies of its video among the user's recordings, as `record_start` saves one.
    #[serde(serialize_with = "lossy_path::each")]
    pub copies: Vec<PathBuf>,
    /// They show or speak a secret.
    pub has_secrets: bool,
}

/// Each has a limit of its own, so that what is made often or can be made again does not push out what cannot.
#[derive(Clone, Copy, PartialEq)]
enum Category {
    Watched,
    Recording,
    Screenshot,
}

impl Category {
    /// None for what a person showed, and for a session whose source is gone. It is neither counted nor removed.
    fn of(about: &About) -> Option<Self> {
        match about.capture.as_ref().map(|capture| (capture.kind, capture.attended)) {
            Some((_, true)) => None,
            Some((Kind::Recording, _)) => Some(Self::Recording),
            Some((Kind::Screenshot | Kind::Wait, _)) => Some(Self::Screenshot),
            None => about.source.file().is_file().then_some(Self::Watched),
        }
    }

    fn limit(self, config: &Config) -> (usize, &'static str) {
        match self {
            Self::Watched => (config.max_sessions_kept, "max_sessions_kept"),
            Self::Recording => (config.max_captures_kept, "max_captures_kept"),
            Self::Screenshot => (config.max_screenshots_kept, "max_screenshots_kept"),
        }
    }
}

/// Removes the least recently used sessions beyond the limits, but for those that `is_spared`, if they are few.
pub fn prune(home: &Home, config: &Config, is_spared: impl Fn(&str) -> bool, task: &Task) -> Result<Pruned> {
    prune_up_to(MOST_UNASKED, home, config, is_spared, task)
}

/// The same however many there are, for a user who asks.
pub fn prune_all(home: &Home, task: &Task) -> Result<Pruned> {
    prune_up_to(usize::MAX, home, &home.config()?, |_| false, task)
}

fn prune_up_to(
    most: usize,
    home: &Home,
    config: &Config,
    is_spared: impl Fn(&str) -> bool,
    task: &Task,
) -> Result<Pruned> {
    let mut notes = Vec::new();
    let (removed, kept) = Sessions::of(home).remove(|own| {
        own.sort_by_key(|listed| listed.used);
        let mut chosen = Vec::new();
        for category in [Category::Watched, Category::Recording, Category::Screenshot] {
            let (limit, key) = category.limit(config);
            let excess = excess(own, category, limit, &is_spared, most.saturating_add(1));
            if excess.len() > most {
                notes.push(format!(
                    "More than {most} sessions are beyond {key} ({limit}), so none was removed. Raise it in \
                     config.json, or run `screenmind prune` to remove the least recently used."
                ));
            } else {
                chosen.extend(own.extract_if(.., |listed| excess.contains(&listed.id)));
            }
        }
        chosen
    })?;
    let ids: Vec<&str> = removed.iter().map(|listed| listed.id.as_str()).collect();
    let downloads = remove_derived(home, &ids, (&removed, &kept), (config.downloads_total_mb * 1e6) as u64)?.len();
    notes.extend((downloads > 0).then(|| {
        format!("Removed {downloads} old downloads, whose sessions had gone or which were beyond downloads_total_mb.")
    }));
    // The session is stored, and the next search will try the index again.
    notes.extend(index::sync(home, task).err().map(|error| format!("{error:#}.")));
    Ok(Pruned { sessions: removed.into_iter().map(|listed| listed.id).collect(), notes })
}

/// The ids of up to `most` sessions beyond `limit`. `own` has the least recently used first.
fn excess(
    own: &[Listed],
    category: Category,
    limit: usize,
    is_spared: impl Fn(&str) -> bool,
    most: usize,
) -> Vec<String> {
    let members: Vec<&Listed> = own.iter().filter(|listed| Category::of(&listed.about) == Some(category)).collect();
    // Hashing is slow, so a source that has been overwritten is noticed only when its session's turn comes.
    let mut hashes = HashMap::new();
    let is_removable = |listed: &&&Listed| {
        let About { source, content, .. } = &listed.about;
        let hash = || fingerprint(&source.file()).ok();
        let has_source = category != Category::Watched
            || hashes.entry(source.path.clone()).or_insert_with(hash).as_ref() == Some(content);
        // What a damaged session's folder holds is not known.
        has_source && session_folder::load(&listed.folder).is_ok_and(|session| can_transcribe_again(&session))
    };
    let oldest = members.iter().filter(|listed| !is_spared(&listed.id)).take(members.len().saturating_sub(limit));
    oldest.filter(is_removable).take(most).map(|listed| listed.id.clone()).collect()
}

pub fn forget(home: &Home, name: &str, task: &Task) -> Result<Forgotten> {
    let sessions = Sessions::of(home);
    let id = sessions.identify_exactly(name)?;
    let (removed, others): (Vec<_>, Vec<_>) = sessions.list()?.into_iter().partition(|listed| listed.id == id);
    let stored = sessions.peek(&id).ok();
    let copies = stored.iter().flat_map(|stored| copies_of(home, &stored.session.about)).collect();
    let kept = sessions.discard(&id)?;
    let downloads = remove_derived(home, &[&id], (&removed, &others), u64::MAX)?;
    Jobs::of(home).drop_results_of(&id);
    crate::ops::live::control::drop_results_of(home, &id);
    index::sync(home, task)?;
    let has_secrets = stored.as_ref().is_some_and(|stored| stored.session.about.source.has_secrets);
    Ok(Forgotten { id, downloads, kept, was_damaged: stored.is_none(), copies, has_secrets })
}

/// They are known by their content, so one that was renamed is found too.
fn copies_of(home: &Home, about: &About) -> Vec<PathBuf> {
    let bytes = about.capture.as_ref().and_then(|_| Some(about.source.file().metadata().ok()?.len()));
    let folders = bytes.and(home.config().ok()).map(|config| source::folders(&config)).unwrap_or_default();
    let is_copy = |file: &PathBuf| {
        file.metadata().ok().map(|it| it.len()) == bytes && fingerprint(file).is_ok_and(|it| it == about.content)
    };
    folders.iter().flat_map(|folder| entries(folder)).filter(is_copy).collect()
}

/// Removes the views of `ids`. A download goes with the last session made from it, or when they pass `most_bytes`.
/// Returns the downloads that went.
fn remove_derived(
    home: &Home,
    ids: &[&str],
    (removed, kept): (&[Listed], &[Listed]),
    most_bytes: u64,
) -> Result<Vec<PathBuf>> {
    views::sweep(home, ids);
    let is_source = |video: &Path, listed: &Listed| {
        let (source, path) = (&listed.about.source, Path::new(&listed.about.source.path));
        path == video || (source.url.is_some() && path.file_name() == video.file_name())
    };
    let is_orphan = |video: &Path| {
        removed.iter().any(|listed| is_source(video, listed)) && !kept.iter().any(|listed| is_source(video, listed))
    };
    let downloads = Downloads::of(home)?;
    let sources = removed.iter().map(|listed| &listed.about.source).filter(|source| source.url.is_some());
    sources.for_each(|source| downloads.forget_deleted(&name_of(Path::new(&source.path))));
    Ok(downloads.prune(is_orphan, most_bytes))
}

/// `ids` are of the sessions that were removed to make room.
pub fn removal_note(ids: &[String]) -> Option<String> {
    let (named, others) = ids.split_at(ids.len().min(3));
    let more = others.first().map(|_| format!(" and {} more", others.len())).unwrap_or_default();
    ids.first().map(|_| {
        format!(
            "Removed the least recently used sessions, to stay within the limits in config.json: {}{more}.",
            plain(&named.join(", "))
        )
    })
}
