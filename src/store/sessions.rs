//! The `sessions` folder: finding, publishing and pruning. Several processes share it: readers hold its
//! lock shared, and folders are moved in and out only with it held exclusively.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};

use super::head::read_head;
use super::home::Home;
use super::legacy;
use super::session::{About, FORMAT, KeptFrame, Session};
use crate::files::{self, Lock, entries, touch};
use crate::secrets;
use crate::speech::captions::to_srt;
use crate::system::exchange;

pub const SESSION_FILE: &str = "session.json";
pub const REPORT_FILE: &str = "report.md";
const TRANSCRIPT_FILE: &str = "transcript.srt";
const LONGEST_STEM: usize = 48;

pub struct Stored {
    pub id: String,
    pub folder: PathBuf,
    pub session: Session,
    /// Keeps it from being pruned.
    _in_use: Option<Lock>,
}

impl Stored {
    pub fn new(folder: PathBuf, session: Session) -> Self {
        let session = Session { about: session.about.placed_in(&folder), ..session };
        Self { id: id_of(&folder), session, folder, _in_use: None }
    }

    pub fn path_of(&self, frame: &KeptFrame) -> PathBuf {
        self.folder.join(frame.file())
    }

    fn held(self) -> Self {
        Self { _in_use: Lock::shared(&self.folder).ok(), ..self }
    }
}

pub struct Listed {
    pub id: String,
    pub folder: PathBuf,
    pub about: About,
    pub used: SystemTime,
}

pub struct Sessions<'a> {
    home: &'a Home,
    root: PathBuf,
}

/// Writes `report.md` from a session and its final place.
pub type Reporter = fn(&Stored) -> String;

impl<'a> Sessions<'a> {
    pub fn of(home: &'a Home) -> Self {
        Self { home, root: home.root.join("sessions") }
    }

    /// The sessions that this version can read, newest first.
    pub fn list(&self) -> Result<Vec<Listed>> {
        let _reading = Lock::shared(&self.root)?;
        Ok(self.scan())
    }

    /// `name` is an id, a session's folder, or `latest` for the one last watched.
    pub fn open(&self, name: &str) -> Result<Stored> {
        let _reading = Lock::shared(&self.root)?;
        let stored = self.load(&self.locate(name.trim())?)?.held();
        // Reading counts as use for pruning, by the folder's date, but does not make a session the latest.
        if !stored.session.about.is_legacy {
            let _ = touch(&stored.folder);
        }
        Ok(stored)
    }

    /// Reads a session without counting that as use.
    pub fn peek(&self, id: &str) -> Result<Stored> {
        let _reading = Lock::shared(&self.root)?;
        self.load(&self.folder(id))
    }

    /// The id of the session that `open` would give.
    pub fn identify(&self, name: &str) -> Result<String> {
        let _reading = Lock::shared(&self.root)?;
        Ok(id_of(&self.locate(name.trim())?))
    }

    pub fn folder(&self, id: &str) -> PathBuf {
        self.root.join(id)
    }

    /// For each session's id, something that changes whenever the session does.
    pub fn stamps(&self) -> Result<HashMap<String, String>> {
        let _reading = Lock::shared(&self.root)?;
        let stamp = |folder: PathBuf| {
            let stamp = [SESSION_FILE, REPORT_FILE].iter().find_map(|file| files::stamp(&folder.join(file)))?;
            Some((id_of(&folder), stamp))
        };
        Ok(self.folders().filter_map(stamp).collect())
    }

    /// The session made with `key`, which becomes the latest.
    pub fn reuse(&self, key: &str) -> Result<Option<Stored>> {
        let _reading = Lock::shared(&self.root)?;
        let Some(listed) = self.scan().into_iter().find(|listed| listed.about.key == key) else { return Ok(None) };
        let _ = touch(&listed.folder.join(SESSION_FILE)).and(touch(&listed.folder));
        let is_whole = |stored: &Stored| stored.session.frames.iter().all(|frame| stored.path_of(frame).exists());
        Ok(self.load(&listed.folder).ok().filter(is_whole).map(Stored::held))
    }

    /// Moves `staged`, which holds the frames, into place. It replaces the session with the same key, under its id.
    pub fn publish(&self, staged: &Path, session: Session, stem: &str, report: Reporter) -> Result<Stored> {
        let replaced = self.home.scratch()?;
        let _writing = Lock::exclusive(&self.root)?;
        let earlier =
            self.scan().into_iter().find(|listed| listed.about.key == session.about.key).map(|listed| listed.id);
        let id = earlier.unwrap_or_else(|| self.free_id(session.about.created, stem));
        let stored = self.masked(Stored::new(self.root.join(id), session));
        write(&stored, staged, report)?;
        // Killed between the two moves below, we would lose the earlier session.
        if exchange(staged, &stored.folder).is_ok() {
            return Ok(stored.held());
        }
        let aside = replaced.path().join("replaced");
        if stored.folder.exists() {
            std::fs::rename(&stored.folder, &aside)?;
        }
        let moved =
            std::fs::rename(staged, &stored.folder).inspect_err(|_| drop(std::fs::rename(&aside, &stored.folder)));
        moved.with_context(|| format!("Could not store the session in {}", stored.folder.display()))?;
        Ok(stored.held())
    }

    pub fn rewrite(&self, stored: Stored, report: Reporter) -> Result<Stored> {
        let (_writing, stored) = (Lock::exclusive(&self.root)?, self.masked(stored));
        write(&stored, &stored.folder, report).map(|()| stored)
    }

    /// Removes those that `choose` takes out of the list of all, unless they are being read. Returns those
    /// removed and those kept.
    pub fn remove(&self, choose: impl FnOnce(&mut Vec<Listed>) -> Vec<Listed>) -> Result<(Vec<Listed>, Vec<Listed>)> {
        let bin = self.home.scratch()?;
        let _writing = Lock::exclusive(&self.root)?;
        let mut kept = self.scan();
        let is_removed = |listed: &Listed| {
            Lock::if_free(&listed.folder).is_some()
                && std::fs::rename(&listed.folder, bin.path().join(&listed.id)).is_ok()
        };
        let (removed, stuck): (Vec<_>, Vec<_>) = choose(&mut kept).into_iter().partition(is_removed);
        kept.extend(stuck);
        Ok((removed, kept))
    }

    /// Removes a session whether or not it can be read.
    pub fn discard(&self, id: &str) -> Result<()> {
        let bin = self.home.scratch()?;
        let _writing = Lock::exclusive(&self.root)?;
        std::fs::rename(self.folder(id), bin.path().join(id)).with_context(|| format!("Could not remove session {id}"))
    }

    fn load(&self, folder: &Path) -> Result<Stored> {
        ensure!(!has_link(folder), "{} holds a link where a session has a file, so it is not read.", folder.display());
        load(folder).map(|stored| self.masked(stored))
    }

    /// Done on the way out too, for sessions that were made elsewhere or with masking off.
    fn masked(&self, mut stored: Stored) -> Stored {
        if self.home.masks_secrets() {
            stored.session.texts().for_each(secrets::mask);
        }
        stored
    }

    fn folders(&self) -> impl Iterator<Item = PathBuf> + use<> {
        entries(&self.root).filter(|folder| !has_link(folder))
    }

    fn scan(&self) -> Vec<Listed> {
        let list = |folder: PathBuf| {
            let modified = |path: &Path| path.metadata().and_then(|about| about.modified()).ok();
            let (watched, about) = match File::open(folder.join(SESSION_FILE)) {
                Ok(file) => (modified(&folder.join(SESSION_FILE))?, read_head(file).about?.placed_in(&folder)),
                Err(_) => {
                    let about = load_legacy(&folder)?.about;
                    (SystemTime::UNIX_EPOCH + Duration::from_secs(about.created as u64), about)
                }
            };
            Some((watched, Listed { id: id_of(&folder), used: modified(&folder)?.max(watched), folder, about }))
        };
        let mut all: Vec<_> = self.folders().filter_map(list).collect();
        all.sort_by(|a, b| (b.0, &b.1.id).cmp(&(a.0, &a.1.id)));
        all.into_iter().map(|(_, listed)| listed).collect()
    }

    fn locate(&self, name: &str) -> Result<PathBuf> {
        if name == "latest" {
            let latest = self.scan().into_iter().next();
            return latest.map(|listed| listed.folder).context("There are no sessions yet. Watch a recording first.");
        }
        let given = files::expanded(name);
        let root = self.root.canonicalize()?;
        let id = |path: PathBuf| Some(path.canonicalize().ok()?.strip_prefix(&root).ok()?.iter().next()?.to_owned());
        match id(self.root.join(&given)).or_else(|| id(given)) {
            Some(id) => Ok(self.root.join(id)),
            None => bail!(
                "There is no session {name:?} in {}. Use `list` to see the stored ones, or `latest`.",
                self.root.display()
            ),
        }
    }

    fn free_id(&self, created: i64, stem: &str) -> String {
        let words: Vec<&str> =
            stem.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty()).collect();
        let stem: String = words.join("_").chars().take(LONGEST_STEM).collect();
        let base = format!("{created}_{}", if stem.is_empty() { "recording" } else { &stem });
        files::free_name(&self.root, &base, "")
    }
}

fn write(stored: &Stored, folder: &Path, report: Reporter) -> Result<()> {
    let portable = Session { about: stored.session.about.clone().placed_in(Path::new("")), ..stored.session.clone() };
    files::replace(&folder.join(SESSION_FILE), &serde_json::to_vec(&portable)?)?;
    let said = &stored.session.speech.segments;
    if !said.is_empty() {
        files::replace(&folder.join(TRANSCRIPT_FILE), to_srt(said).as_bytes())?;
    }
    files::replace(&folder.join(REPORT_FILE), report(stored).as_bytes())
}

/// A link could lead out of the home.
fn has_link(folder: &Path) -> bool {
    folder.is_symlink() || [SESSION_FILE, REPORT_FILE].iter().any(|file| folder.join(file).is_symlink())
}

fn id_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn load_legacy(folder: &Path) -> Option<Session> {
    let report = folder.join(REPORT_FILE);
    let written =
        || Some(report.metadata().ok()?.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs());
    let named = id_of(folder).split('_').next().and_then(|time| time.parse::<u32>().ok());
    legacy::parse(&files::read_text(&report).ok()?, named.map(u64::from).or_else(written)? as i64)
}

fn load(folder: &Path) -> Result<Stored> {
    let path = folder.join(SESSION_FILE);
    if let Some(session) = (!path.exists()).then(|| load_legacy(folder)).flatten() {
        return Ok(Stored::new(folder.to_owned(), session));
    }
    let bytes = std::fs::read(&path).with_context(|| format!("Could not read {}", path.display()))?;
    let format = read_head(&bytes[..]).format.unwrap_or(FORMAT);
    ensure!(format <= FORMAT, "{} is in format {format}, from a newer screenmind. Upgrade to read it.", path.display());
    let session = serde_json::from_slice(&bytes)
        .with_context(|| format!("{} is damaged. Watch the recording again", path.display()))?;
    Ok(Stored::new(folder.to_owned(), session))
}
