//! Runs ONNX networks with rten.

use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Result, anyhow};
use rten::{Model, ModelOptions, RunOptions, ThreadPool};
use rten_tensor::{NdTensor, Tensor};
use tracing::{Span, trace_span};

type Load = Box<dyn FnOnce() -> Result<Model> + Send>;

/// A network that is loaded when it is first run, and shared between threads.
pub struct Network(LazyLock<Result<Model>, Load>);

impl Network {
    pub fn new(onnx: impl FnOnce() -> Result<Vec<u8>> + Send + 'static) -> Arc<Self> {
        let load = || Ok(ModelOptions::with_all_ops().prepack_weights(true).load(onnx()?)?);
        Arc::new(Self(LazyLock::new(Box::new(move || trace_span!("loading models").in_scope(load)))))
    }

    pub fn model(&self) -> Result<&Model> {
        self.0.as_ref().map_err(|error| anyhow!("Could not load PP-OCR: {error:#}"))
    }
}

/// Runs a network on one thread of its own. Several of these get more done than one that has every core.
pub struct Runner {
    pub network: Arc<Network>,
    thread: OnceLock<Arc<ThreadPool>>,
}

impl Runner {
    pub fn new(network: Arc<Network>) -> Self {
        Self { network, thread: OnceLock::new() }
    }

    /// `grey` is a picture with values from -1 to 1. The time is counted under `stage`.
    pub fn run(&self, grey: &[f32], width: usize, height: usize, stage: Span) -> Result<Vec<f32>> {
        let (model, input) = (self.network.model()?, NdTensor::from_data([1, 3, height, width], grey.repeat(3)));
        let thread = self.thread.get_or_init(|| Arc::new(ThreadPool::with_num_threads(1)));
        let options = RunOptions::default().with_thread_pool(Some(thread.clone()));
        let output = thread.run(|| stage.in_scope(|| model.run_one(input.into(), Some(options))))?;
        Ok(Tensor::<f32>::try_from(output)?.into_data())
    }
}

/// A grey level as the networks take it, from -1 to 1.
pub fn centred(pixel: u8) -> f32 {
    f32::from(pixel) / 127.5 - 1.0
}
