//! Sets up OCR from the config, and words what it lacks.

use anyhow::Result;

use crate::base::config::Config;
use crate::base::task::Task;
use crate::models;
use crate::session::Lack;
use crate::store::home::Home;
use crate::text::factory::{Ocr, Settings};
use crate::text::postprocess::Rules;
use crate::text::recognize::effort::Effort;

const ALONE: &str = "Screen text was read by Tesseract alone, because PP-OCR's models are not here. Expect more \
                     mistakes, and no Chinese, Japanese or accents. Run `screenmind models fetch pp-ocr`, then watch again.";

/// A failure is reported later, by `warnings`.
pub fn fetch_models(home: &Home, config: &Config, effort: Effort, task: &Task) -> Result<()> {
    if cfg!(feature = "tesseract") && config.ocr_enabled && effort != Effort::Fast {
        models::ocr::try_to_fetch(&home.models(), config.proxy.as_deref(), task)?;
    }
    Ok(())
}

pub fn open(home: &Home, config: &Config, effort: Effort) -> Result<Ocr> {
    let rules = Rules::without(&std::env::var("SCREENMIND_SKIP_RULES").unwrap_or_default())?;
    Ocr::new(Settings { effort, languages: config.ocr_languages.clone(), models: home.models(), rules })
}

pub fn warnings(ocr: &Ocr) -> Vec<String> {
    let lack = |lack: &Lack| match lack {
        Lack::OcrLanguage(language) => format!(
            "ocr_languages names {language:?}, but Tesseract has no {language}.traineddata. Install it with `brew \
             install tesseract-lang` or `sudo apt install tesseract-ocr-{}`, then watch again.",
            language.replace('_', "-")
        ),
        _ => ALONE.to_owned(),
    };
    let failure = |error| format!("PP-OCR's detector failed, so text over pictures may be missing: {error}.");
    ocr.lacks.iter().map(lack).chain(ocr.detector_error().map(failure)).collect()
}
