//! What every layer uses: geometry, time, files, tasks, the config and the operating system.

pub mod config;
pub mod crop;
pub mod draft;
#[cfg(any(target_os = "linux", not(feature = "tesseract")))]
pub mod dynamic;
pub mod escapes;
pub mod files;
pub mod geometry;
pub mod http;
pub mod installation;
pub mod language;
#[cfg(test)]
mod layers;
pub mod logging;
pub mod lookalikes;
pub mod lossy_path;
pub mod packages;
pub mod pattern;
pub mod secrets;
pub mod sorted;
pub mod statistics;
pub mod system;
pub mod task;
pub mod threads;
pub mod time;
pub mod timings;
