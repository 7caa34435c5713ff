//! The `views` folder: frames, sheets and pages made on request. They can be made again, so they stay out of
//! the session's own folder.

use std::path::PathBuf;

use anyhow::Result;

use super::home::Home;
use super::sessions::Sessions;
use crate::files::{self, entries};

const FOLDER: &str = "views";
/// Of one session. The oldest go first.
const MOST_FILES: usize = 100;

pub fn save(home: &Home, session: &str, name: &str, content: &[u8]) -> Result<PathBuf> {
    let folder = home.folder(&format!("{FOLDER}/{session}"))?;
    let mut earlier: Vec<PathBuf> = entries(&folder).collect();
    earlier.sort_by_cached_key(|file| std::cmp::Reverse(file.metadata().and_then(|about| about.modified()).ok()));
    earlier.iter().skip(MOST_FILES - 1).for_each(|file| drop(std::fs::remove_file(file)));
    files::replace(&folder.join(name), content)?;
    Ok(folder.join(name))
}

/// Removes those whose session has gone.
pub fn sweep(home: &Home) {
    let sessions = Sessions::of(home);
    let is_orphan =
        |folder: &PathBuf| !sessions.folder(&folder.file_name().unwrap_or_default().to_string_lossy()).exists();
    entries(&home.root.join(FOLDER)).filter(is_orphan).for_each(|folder| drop(std::fs::remove_dir_all(folder)));
}
