//! Makes the line detector and the line readers for `watch`, `capture` and `wait_for_change`.

use std::collections::HashMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result};
use rten::ModelOptions;
use rten_onnx::onnx::ModelProto;

use crate::base::task::lock;
use crate::models::ocr;
use crate::models::ocr::OcrModel;
use crate::session::Lack;
use crate::text::detect::fallback::FallbackDetector;
use crate::text::detect::paddle::PaddleDetector;
use crate::text::detect::{EdgeBasedDetector, LineDetector};
use crate::text::onnx::Network;
use crate::text::postprocess::Rules;
use crate::text::recognize;
use crate::text::recognize::Role;
use crate::text::recognize::effort::Effort;
use crate::text::recognize::memo::Memo;
use crate::text::recognize::paddle::backbone::Backbone;
use crate::text::recognize::reader::LineReader;

pub struct Settings {
    pub effort: Effort,
    /// Tesseract's, besides English.
    pub languages: Vec<String>,
    pub models: PathBuf,
    pub rules: Rules,
}

/// What a recognizer is opened from.
pub struct Resources {
    pub settings: Settings,
    /// Of PP-OCR's recognizer.
    pub backbone: Arc<Network<Backbone>>,
    pub memo: Arc<Memo>,
    networks: Mutex<HashMap<PathBuf, Arc<Network>>>,
}

impl Resources {
    /// All threads share one copy. None if the model is not here, or the effort rules out networks.
    pub fn network(&self, model: &OcrModel) -> Option<Arc<Network>> {
        let Settings { effort, models, .. } = &self.settings;
        let load = |path: &PathBuf| {
            let path = path.clone();
            // Parsed as it is read, so that the file and its weights are never in memory together.
            Network::loaded_by(|| Ok(ModelOptions::with_all_ops().prepack_weights(true).load_file(path)?))
        };
        let is_usable = *effort != Effort::Fast && ocr::files_in(models).is_here();
        is_usable.then(|| lock(&self.networks).entry(model.path_in(models)).or_insert_with_key(load).clone())
    }

    fn reader(&self) -> Result<LineReader> {
        let secondary = recognize::open(Role::Secondary, self)?;
        Ok(LineReader {
            primary: recognize::open(Role::Primary, self)?.context("No recognizer could be opened.")?,
            effort: if secondary.is_some() { self.settings.effort } else { Effort::Fast },
            secondary,
            rules: self.settings.rules.clone(),
        })
    }
}

pub struct Ocr {
    resources: Resources,
    /// The reader that was opened to check the engines, until a thread takes it.
    first: Mutex<Option<LineReader>>,
    detector_error: Arc<OnceLock<String>>,
    /// What was asked for and is not here.
    pub lacks: Vec<Lack>,
}

impl Ocr {
    /// Uses only the models that are here already. Fails without Tesseract's English data.
    pub fn new(settings: Settings) -> Result<Self> {
        let recognizer = ocr::RECOGNIZER.path_in(&settings.models);
        let backbone = Network::loaded_by(|| Backbone::load(ModelProto::parse_file(File::open(recognizer)?)?));
        let resources = Resources { settings, backbone, memo: Arc::default(), networks: Mutex::default() };
        let (reader, settings) = (resources.reader()?, &resources.settings);
        let absent = settings.languages.iter().filter(|language| !reader.primary.supports(language));
        let lacks_models = settings.effort != Effort::Fast && reader.secondary.is_none();
        let lacks = absent.cloned().map(Lack::OcrLanguage).chain(lacks_models.then_some(Lack::OcrModels)).collect();
        Ok(Self { resources, first: Mutex::new(Some(reader)), detector_error: Arc::default(), lacks })
    }

    pub fn detector(&self) -> Box<dyn LineDetector + Send> {
        let Some(network) = self.resources.network(&ocr::DETECTOR) else { return Box::new(EdgeBasedDetector) };
        let effort = self.resources.settings.effort;
        Box::new(FallbackDetector::new(PaddleDetector::new(network), effort, self.detector_error.clone()))
    }

    /// One for each thread.
    pub fn reader(&self) -> Result<LineReader> {
        let first = lock(&self.first).take();
        first.map_or_else(|| self.resources.reader(), Ok)
    }

    /// The first failure of any detector that it made.
    pub fn detector_error(&self) -> Option<&str> {
        self.detector_error.get().map(String::as_str)
    }
}
