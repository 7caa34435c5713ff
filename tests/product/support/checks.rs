//! Assertions and waits that many tests share.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::user::User;

/// For anything that should happen at once.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub fn names(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn assert_whole(user: &User) {
    for id in user.sessions() {
        let session = user.json(&["read", &id]);
        let exists = |path: &Value| std::fs::exists(path.as_str().unwrap()).unwrap();
        let frames = session["frames"].as_array().unwrap();
        assert!(exists(&session["report_path"]) && frames.iter().all(|frame| exists(&frame["path"])), "{id}");
    }
}

pub fn copy_folder(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg("-R").arg(from).arg(to).status().unwrap().success());
}

/// The files in `folder` and below it whose name or content holds `text`, in any case.
pub fn files_holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let holds =
        |bytes: &[u8]| memchr::memmem::find(&bytes.to_ascii_lowercase(), text.to_lowercase().as_bytes()).is_some();
    let search = |name: String| match folder.join(&name) {
        path if holds(name.as_bytes()) => vec![path],
        path if path.is_dir() => files_holding(&path, text),
        path => Vec::from_iter(holds(&std::fs::read(&path).unwrap()).then_some(path)),
    };
    names(folder).into_iter().flat_map(search).collect()
}

/// Keeps the first `share` of a file, as an interrupted copy does.
pub fn truncate(path: &Path, share: f64) {
    let file = std::fs::File::options().write(true).open(path).unwrap();
    file.set_len((file.metadata().unwrap().len() as f64 * share) as u64).unwrap();
}
