//! The `downloads` folder. Each video of ours has a hidden record beside it; other files are never touched.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::home::Home;
use crate::clock::TimeRange;
use crate::files::{self, Lock, entries};
use crate::media::site::page::Page;

/// A broken download can be resumed for this long.
const RESUMABLE_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// As users gave them.
    pub urls: Vec<String>,
    pub page: Page,
    /// None for the whole video.
    pub part: Option<TimeRange>,
    pub max_height: u32,
}

/// A video that is not removed while this lives.
pub struct Download {
    pub path: PathBuf,
    pub record: Record,
    _in_use: Lock,
}

impl Download {
    /// Where a caption track of this video is kept.
    pub fn captions_path(&self, name: &str) -> PathBuf {
        companion(&self.path, &format!("{}.captions", files::digest(name)))
    }

    pub fn save_record(&self) -> Result<()> {
        files::replace(&companion(&self.path, "json"), &serde_json::to_vec(&self.record)?)
    }
}

pub struct Downloads {
    root: PathBuf,
}

impl Downloads {
    pub fn of(home: &Home) -> Result<Self> {
        Ok(Self { root: home.folder("downloads")? })
    }

    pub fn find(&self, wanted: impl Fn(&Record) -> bool) -> Option<Download> {
        let open = |path: PathBuf| {
            let record = serde_json::from_slice(&std::fs::read(companion(&path, "json")).ok()?).ok().filter(&wanted)?;
            let in_use = Lock::shared(&path).ok().filter(|_| path.exists())?;
            let _ = files::touch(&companion(&path, "json"));
            Some(Download { path, record, _in_use: in_use })
        };
        self.videos().find_map(open)
    }

    /// The folder for an unfinished download. It is the same next time.
    pub fn workplace(&self, name: &str) -> Result<PathBuf> {
        let is_stale = |folder: &PathBuf| {
            folder.extension().is_some_and(|ending| ending == "partial") && files::is_older(folder, RESUMABLE_FOR)
        };
        entries(&self.root).filter(is_stale).for_each(|folder| drop(std::fs::remove_dir_all(folder)));
        let folder = self.root.join(format!(".{}.partial", files::digest(name)));
        std::fs::create_dir_all(&folder).with_context(|| format!("Could not make {}", folder.display()))?;
        Ok(folder)
    }

    /// Moves a finished video in under its own name, with a number added if that is taken.
    pub fn admit(&self, finished: &Path, record: Record) -> Result<Download> {
        let _naming = Lock::exclusive(&self.root)?;
        let [stem, ending] =
            [finished.file_stem(), finished.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
        let part = record.part.map(|part| format!("_{:.0}-{:.0}", part.start, part.end)).unwrap_or_default();
        let path =
            files::free_name(&self.root, &format!("{}{part}", stem.trim_start_matches('.')), &format!(".{ending}"));
        let download = Download { _in_use: Lock::shared(finished)?, path: self.root.join(path), record };
        download.save_record()?;
        std::fs::rename(finished, &download.path)?;
        Ok(download)
    }

    /// Removes the videos that `is_orphan`, then the least recently used until `most_bytes` are left.
    pub fn prune(&self, is_orphan: impl Fn(&Path) -> bool, most_bytes: u64) -> Vec<PathBuf> {
        let size = |path: &PathBuf| path.metadata().map_or(0, |about| about.len());
        let mut videos: Vec<PathBuf> = self.videos().collect();
        videos.sort_by_cached_key(|path| {
            (!is_orphan(path), companion(path, "json").metadata().and_then(|about| about.modified()).ok())
        });
        let mut total: u64 = videos.iter().map(size).sum();
        videos.retain(|path| {
            let bytes = size(path);
            let is_removed = (total > most_bytes || is_orphan(path)) && self.remove(path);
            total -= if is_removed { bytes.min(total) } else { 0 };
            is_removed
        });
        videos
    }

    fn remove(&self, video: &Path) -> bool {
        let is_removed = Lock::if_free(video).is_some_and(|_unused| std::fs::remove_file(video).is_ok());
        let prefix = companion(video, "");
        let is_companion =
            |path: &PathBuf| path.as_os_str().as_encoded_bytes().starts_with(prefix.as_os_str().as_encoded_bytes());
        entries(&self.root)
            .filter(|path| is_removed && is_companion(path))
            .for_each(|path| drop(std::fs::remove_file(path)));
        is_removed
    }

    fn videos(&self) -> impl Iterator<Item = PathBuf> + use<> {
        entries(&self.root).filter(|path| companion(path, "json").is_file())
    }
}

fn companion(video: &Path, ending: &str) -> PathBuf {
    video.with_file_name(format!(
        ".{}.{ending}",
        files::digest(&video.file_name().unwrap_or_default().to_string_lossy())
    ))
}
