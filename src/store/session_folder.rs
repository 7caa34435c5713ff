//! The files of one session. Its folder may also hold the user's own, which are never touched.

use std::fs::{DirEntry, FileType, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use regex::regex;

use crate::base::files;
use crate::base::files::{entries, name_of};
use crate::base::system::rename;
use crate::session::{FORMAT, Session};
use crate::speech::captions::to_srt;
use crate::store::head::read_head;
use crate::store::legacy;

pub const SESSION_FILE: &str = "session.json";
pub const REPORT_FILE: &str = "report.md";
const TRANSCRIPT_FILE: &str = "transcript.srt";
pub const VIDEO_FILE: &str = "recording.mp4";
pub const SCREENSHOT_FILE: &str = "screenshot.png";
pub const SHEET_FILE: &str = "contactsheet.png";
pub const BEFORE_FILE: &str = "before.png";
pub const AFTER_FILE: &str = "after.png";

/// Whether it is named as we name sessions: a Unix time, then the source.
pub fn is_session_id(name: &str) -> bool {
    regex!(r"^\d{10}_").is_match(name)
}

/// True also for one that is damaged, or in a newer format.
pub fn is_session(folder: &Path) -> bool {
    match std::fs::File::open(folder.join(SESSION_FILE)) {
        Ok(file) => is_session_id(&name_of(folder)) || read_head(file).format.is_some(),
        Err(_) => load_legacy(folder).is_some(),
    }
}

/// A link could lead out of the home.
pub fn has_link(folder: &Path) -> bool {
    folder.is_symlink() || [SESSION_FILE, REPORT_FILE].iter().any(|file| folder.join(file).is_symlink())
}

/// Changes whenever the session does. None if the folder `has_link`. Every search asks this of every session, so each
/// file is examined once.
pub fn stamp(folder: &DirEntry) -> Option<String> {
    folder.file_type().ok().filter(FileType::is_dir)?;
    let found = [SESSION_FILE, REPORT_FILE].map(|file| folder.path().join(file).symlink_metadata().ok());
    let mut found = found.iter().flatten();
    if found.clone().any(Metadata::is_symlink) { None } else { files::stamp_of(found.next()?) }
}

pub fn load(folder: &Path) -> Result<Session> {
    let path = folder.join(SESSION_FILE);
    if let Some(session) = (!path.exists()).then(|| load_legacy(folder)).flatten() {
        return Ok(session);
    }
    let bytes = std::fs::read(&path).with_context(|| format!("Could not read {}", path.display()))?;
    let format = read_head(&bytes[..]).format.unwrap_or(FORMAT);
    ensure!(format <= FORMAT, "{} is in format {format}, from a newer screenmind. Upgrade to read it.", path.display());
    Session::parse(&bytes).with_context(|| format!("{} is damaged. Watch the recording again", path.display()))
}

pub fn load_legacy(folder: &Path) -> Option<Session> {
    let report = folder.join(REPORT_FILE);
    let written =
        || Some(report.metadata().ok()?.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs());
    let named = name_of(folder).split('_').next().and_then(|time| time.parse::<u32>().ok());
    legacy::parse(&files::read_text(&report).ok()?, named.map(u64::from).or_else(written)? as i64)
}

pub fn write(folder: &Path, session: &Session, report: &str) -> Result<()> {
    let portable = Session { about: session.about.clone().placed_in(Path::new("")), ..session.clone() };
    files::replace(&folder.join(SESSION_FILE), &serde_json::to_vec(&portable)?)?;
    let said = &session.speech.segments;
    if !said.is_empty() {
        files::replace(&folder.join(TRANSCRIPT_FILE), to_srt(said).as_bytes())?;
    }
    files::replace(&folder.join(REPORT_FILE), report.as_bytes())
}

/// Makes the folder `to`, with the session's own files. They keep their dates, by which sessions are ordered.
pub fn copy(folder: &Path, to: &Path) -> Result<()> {
    let is_own = own_files(folder);
    std::fs::create_dir(to)?;
    for file in entries(folder).filter(|file| is_own(&name_of(file))) {
        let about = file.symlink_metadata()?;
        ensure!(about.is_file(), "{} is a link or a folder, where a session has a file", file.display());
        // Not `fs::copy`, which would bring a read-only mode along.
        let mut copy = std::fs::File::create_new(to.join(name_of(&file)))?;
        std::io::copy(&mut std::fs::File::open(&file)?, &mut copy)?;
        copy.set_modified(about.modified()?)?;
    }
    Ok(())
}

/// Replaces the session in `folder` with the one in `staged`, which is of the same source. A frame has the same name in
/// both, so the folder holds a whole session at every moment: the old one until `session.json` is moved, then the new.
pub fn replace(folder: &Path, staged: &Path) -> Result<()> {
    let (is_own, mut names) = (own_files(folder), Vec::from_iter(entries(staged).map(|file| name_of(&file))));
    names.sort_by_key(|name| name == SESSION_FILE);
    names.iter().try_for_each(|name| rename(staged.join(name), folder.join(name)))?;
    files::remove_own(folder, |name| is_own(name) && !names.iter().any(|new| new == name));
    Ok(())
}

/// `bin` is a scratch folder on the same disk. Returns the files that are not ours, which stay where they are.
pub fn remove(folder: &Path, bin: &Path) -> Result<Vec<PathBuf>> {
    let is_own = own_files(folder);
    if entries(folder).all(|file| !file.is_dir() && (files::is_draft(&file) || is_own(&name_of(&file)))) {
        rename(folder, bin.join(name_of(folder)))?;
        return Ok(Vec::new());
    }
    // Without this file the folder is no session, so it is never seen half removed.
    let defining = if folder.join(SESSION_FILE).exists() { SESSION_FILE } else { REPORT_FILE };
    std::fs::remove_file(folder.join(defining))?;
    Ok(files::remove_own(folder, is_own))
}

/// Tells by name which files are part of the session that is in `folder` now.
fn own_files(folder: &Path) -> impl Fn(&str) -> bool + use<> {
    let session = load(folder).ok();
    move |name| {
        let holds = |test: &dyn Fn(&Session) -> bool| session.as_ref().is_none_or(test);
        match name {
            SESSION_FILE | REPORT_FILE => true,
            TRANSCRIPT_FILE => holds(&|session| !session.speech.segments.is_empty()),
            VIDEO_FILE | SCREENSHOT_FILE | SHEET_FILE | BEFORE_FILE | AFTER_FILE => {
                holds(&|session| session.about.capture.is_some())
            }
            _ if regex!(r"^(f\d{6,}\.jpg|full\d{6,}\.png)$").is_match(name) => true,
            _ => session.iter().flat_map(|it| &it.frames).any(|frame| frame.name.as_deref() == Some(name)),
        }
    }
}
