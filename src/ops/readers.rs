//! Gathers what screen text is read with, and says what is lacking.

use std::sync::{Arc, Mutex};

use anyhow::Result;

use crate::config::Config;
use crate::models::ocr::{self, OcrModel};
use crate::store::home::Home;
use crate::store::session::Lack;
use crate::task::{Task, lock};
use crate::text::effort::Effort;
use crate::text::paddle::Network;
use crate::text::paddle::detector::Detector;
use crate::text::reader::Reader;
use crate::text::second_look::SecondLook;
use crate::text::survey::{EdgeFinder, LineFinder};
use crate::text::tesseract::Tesseract;

const ALONE: &str = "Screen text was read by Tesseract alone, because PP-OCR's models are not here. Expect more \
    mistakes, and no Chinese, Japanese or accents. Run `screenmind models fetch pp-ocr`, then watch again.";

pub struct Readers {
    effort: Effort,
    languages: Vec<String>,
    /// The engine that showed Tesseract to work, until a reader takes it.
    first: Mutex<Option<Tesseract>>,
    detector: Option<Arc<Network>>,
    recogniser: Option<Arc<Network>>,
    pub lacks: Vec<Lack>,
}

/// A failure is left for `Readers` to tell of.
pub fn fetch_models(home: &Home, config: &Config, effort: Effort, task: &Task) -> Result<()> {
    if cfg!(feature = "tesseract") && config.ocr_enabled && effort != Effort::Fast {
        ocr::try_to_fetch(&home.models(), config.proxy.as_deref(), task)?;
    }
    Ok(())
}

impl Readers {
    /// Uses only what is here already. Fails without Tesseract's English data.
    pub fn gather(home: &Home, config: &Config, effort: Effort) -> Result<Self> {
        let (languages, folder) = (config.ocr_languages.clone(), home.models());
        let tesseract = Tesseract::with_languages(&languages)?;
        let is_careful = effort != Effort::Fast && ocr::are_in(&folder);
        let network = |model: &OcrModel| {
            let path = model.path_in(&folder);
            is_careful.then(|| Network::new(|| Ok(std::fs::read(path)?)))
        };
        let absent = languages.iter().filter(|language| !tesseract.knows(language)).cloned().map(Lack::OcrLanguage);
        let lacks = absent.chain((effort != Effort::Fast && !is_careful).then_some(Lack::OcrModels)).collect();
        let (detector, recogniser) = (network(&ocr::DETECTOR), network(&ocr::RECOGNISER));
        Ok(Self { effort, languages, first: Mutex::new(Some(tesseract)), detector, recogniser, lacks })
    }

    pub fn finder(&self) -> Box<dyn LineFinder + Send> {
        match &self.detector {
            Some(network) => Box::new(SecondLook::new(Detector::new(network.clone()), self.effort)),
            None => Box::new(EdgeFinder),
        }
    }

    /// One for each thread.
    pub fn reader(&self) -> Result<Reader> {
        let first = lock(&self.first).take();
        let reader = Reader::quick(first.map_or_else(|| Tesseract::with_languages(&self.languages), Ok)?);
        Ok(match &self.recogniser {
            Some(network) => reader.backed_by(network.clone(), self.effort),
            None => reader,
        })
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.lacks.iter().map(|lack| match lack {
            Lack::OcrLanguage(language) => format!(
                "ocr_languages names {language:?}, but Tesseract has no {language}.traineddata. Install it with `brew \
                 install tesseract-lang` or `sudo apt install tesseract-ocr-{}`, then watch again.",
                language.replace('_', "-")
            ),
            _ => ALONE.to_owned(),
        })
    }
}
