//! PP-OCR's detector and recognizer, which are fetched and removed together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::base::files::{is_older, stamp};
use crate::base::task::{Cancelled, Task, lock};
use crate::models::hub::{Hub, RateLimited, mirror, sha256_of};
use crate::models::place::put_in_place;

pub const NAME: &str = "pp-ocr";
const PUBLISHER: &str = "https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.10.0/onnx/PP-OCRv6";
/// Holds the address from which a download last failed.
const FAILURE_NOTE: &str = ".pp-ocr-failed";
const RETRY_AFTER: Duration = Duration::from_secs(24 * 3600);

pub struct OcrModel {
    kind: &'static str,
    sha256: &'static str,
}

pub static DETECTOR: OcrModel =
    OcrModel { kind: "det", sha256: "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f" };
pub static RECOGNIZER: OcrModel =
    OcrModel { kind: "rec", sha256: "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884" };

impl OcrModel {
    pub fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.file())
    }

    fn file(&self) -> String {
        format!("PP-OCRv6_{}_small.onnx", self.kind)
    }

    /// Whether it is there with the right hash. A process hashes each version of a file once.
    fn is_in(&self, folder: &Path) -> bool {
        static VERDICTS: Mutex<BTreeMap<(PathBuf, String), bool>> = Mutex::new(BTreeMap::new());
        let path = self.path_in(folder);
        let Some(version) = stamp(&path) else { return false };
        let is_right = || sha256_of(&path).is_ok_and(|found| found == self.sha256);
        *lock(&VERDICTS).entry((path.clone(), version)).or_insert_with(is_right)
    }
}

pub fn are_in(folder: &Path) -> bool {
    DETECTOR.is_in(folder) && RECOGNIZER.is_in(folder)
}

pub fn paths_in(folder: &Path) -> [PathBuf; 2] {
    [DETECTOR.path_in(folder), RECOGNIZER.path_in(folder)]
}

/// Fetches what is missing or has the wrong hash.
pub fn fetch(folder: &Path, proxy: Option<&str>, task: &Task) -> Result<()> {
    for model in [&DETECTOR, &RECOGNIZER].into_iter().filter(|model| !model.is_in(folder)) {
        task.begin("Fetching PP-OCR");
        let url = format!("{}/{}/{}", address(), model.kind, model.file());
        let download = |_: &Path, made: &Path| Hub::new(proxy)?.download_from(&url, Some(model.sha256), made, task);
        put_in_place(&model.path_in(folder), || model.is_in(folder), task, download)?;
    }
    let _ = std::fs::remove_file(folder.join(FAILURE_NOTE));
    Ok(())
}

/// Fetches them if it can. An address that has lately failed is not tried again.
pub fn try_to_fetch(folder: &Path, proxy: Option<&str>, task: &Task) -> Result<(), Cancelled> {
    let note = folder.join(FAILURE_NOTE);
    let has_failed = std::fs::read_to_string(&note).is_ok_and(|at| at == address()) && !is_older(&note, RETRY_AFTER);
    // A rate limit passes sooner than the note would.
    if !has_failed && fetch(folder, proxy, task).is_err_and(|error| !error.is::<RateLimited>()) {
        task.check()?;
        let _ = std::fs::write(note, address());
    }
    Ok(())
}

pub fn remove(folder: &Path) -> Result<()> {
    let here: Vec<PathBuf> = paths_in(folder).into_iter().filter(|path| path.exists()).collect();
    ensure!(!here.is_empty(), "PP-OCR has not been fetched, so there is nothing to remove.");
    here.iter()
        .try_for_each(|path| std::fs::remove_file(path).with_context(|| format!("Could not remove {}", path.display())))
}

fn address() -> String {
    mirror("SCREENMIND_OCR_MIRROR", PUBLISHER)
}
