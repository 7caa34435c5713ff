//! Sets up OCR from the config, and words what it lacks.

use std::path::PathBuf;

use anyhow::Result;

use crate::base::config::Config;
use crate::base::task::Task;
use crate::models;
use crate::models::tessdata;
use crate::session::Lack;
use crate::store::home::Home;
use crate::text::factory::{Ocr, Settings};
use crate::text::postprocess::Rules;
use crate::text::recognize::effort::Effort;
use crate::text::recognize::{Recognizer, tesseract};
use crate::text::script::{SCRIPTS, Script};

const ALONE: &str = "Screen text was read by Tesseract alone, because PP-OCR's models are not here. Expect more \
                     mistakes, and no Chinese, Japanese or accents. Run `screenmind models fetch pp-ocr`, then watch again.";

/// A failure is reported later, by `warnings`.
pub fn fetch_models(home: &Home, config: &Config, effort: Effort, task: &Task) -> Result<()> {
    if cfg!(feature = "tesseract") && config.ocr_enabled && effort != Effort::Fast {
        models::ocr::files_in(&home.models()).try_to_fetch(config.proxy.as_deref(), task)?;
    }
    Ok(())
}

pub fn open(home: &Home, config: &Config, effort: Effort) -> Result<Ocr> {
    let rules = Rules::without(&std::env::var("SCREENMIND_SKIP_RULES").unwrap_or_default())?;
    Ocr::new(Settings { effort, languages: config.ocr_languages.clone(), models: home.models(), rules })
}

/// The folder that has Tesseract's data for `language`, installed or fetched.
pub fn language_folder(home: &Home, language: &str) -> Option<PathBuf> {
    let installed = tesseract::data_folder().filter(|folder| folder.join(format!("{language}.traineddata")).exists());
    installed
        .or_else(|| tessdata::files_in(&home.models(), language).is_here().then(|| tessdata::folder_in(&home.models())))
}

/// A failure to fetch it is reported later, by `warnings`.
pub fn open_script(
    home: &Home,
    config: &Config,
    script: &Script,
    fetching: Option<&Task>,
) -> Option<Box<dyn Recognizer>> {
    if let Some(task) = fetching.filter(|_| language_folder(home, script.language).is_none()) {
        tessdata::files_in(&home.models(), script.language).try_to_fetch(config.proxy.as_deref(), task).ok()?;
    }
    tesseract::open_language(&language_folder(home, script.language)?, script.language)
}

pub fn warnings(ocr: &Ocr) -> Vec<String> {
    let install = |language: &str| {
        let package = language.replace('_', "-");
        format!(
            "Install it with `brew install tesseract-lang` or `sudo apt install tesseract-ocr-{package}`, then watch again."
        )
    };
    let lack = |lack: &Lack| match lack {
        Lack::Script(language) => format!(
            "Some text is in what seems to be {} script, and was not read, because Tesseract's {language}.traineddata is \
             not here and was not fetched. {}",
            SCRIPTS.iter().find(|script| script.language == language).map_or("another", |script| script.name),
            install(language)
        ),
        Lack::OcrLanguage(language) => {
            format!(
                "ocr_languages names {language:?}, but Tesseract has no {language}.traineddata. {}",
                install(language)
            )
        }
        _ => ALONE.to_owned(),
    };
    let failure = |error| format!("PP-OCR's detector failed, so text over pictures may be missing: {error}.");
    ocr.lacks.iter().map(lack).chain(ocr.detector_error().map(failure)).collect()
}
