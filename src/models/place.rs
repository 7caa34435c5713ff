//! A model's file appears whole or not at all, and is made by one process at a time.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::{Lock, entries};
use crate::task::Task;

/// `make` is given a scratch folder and the file to write. It is not called if another process got there first.
pub fn put_in_place(
    path: &Path,
    is_there: impl Fn() -> bool,
    task: &Task,
    make: impl FnOnce(&Path, &Path) -> Result<()>,
) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).with_context(|| format!("Could not make {}", folder.display()))?;
    let _fetching = Lock::wait(&folder.join(".lock"), task)?;
    if !is_there() {
        let is_leftover =
            |entry: &PathBuf| entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".fetching"));
        entries(folder).filter(is_leftover).for_each(|leftover| drop(std::fs::remove_dir_all(leftover)));
        let scratch = tempfile::TempDir::with_prefix_in(".fetching", folder)?;
        let made = scratch.path().join("model");
        make(scratch.path(), &made)?;
        File::open(&made)?.sync_all()?;
        std::fs::rename(made, path)?;
    }
    Ok(())
}
