//! screenmind turns a recording into keyframes and every line of text that was on screen, with times.
//!
//! Its interfaces are the command line and the MCP server. `docs/architecture.md` describes the modules.

mod analysis;
mod choice;
mod cli;
mod clock;
mod config;
mod crop;
mod escapes;
mod files;
#[cfg(fuzzing)]
pub mod fuzzing;
mod geometry;
mod jobs;
mod mcp;
mod media;
mod models;
mod ops;
mod pattern;
mod render;
mod screen;
mod search;
mod secrets;
mod speech;
mod statistics;
mod store;
mod story;
mod system;
mod task;
mod text;
mod timings;
mod vision;

/// Runs the command line with this process's arguments.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
