//! screenmind turns a recording into keyframes and every line of text that was on screen, with times.
//!
//! Its interfaces are the command line and the MCP server. `docs/architecture.md` describes the modules.

mod analysis;
mod base;
mod cli;
#[cfg(fuzzing)]
pub mod fuzzing;
mod mcp;
mod media;
mod models;
mod ops;
mod present;
mod report;
mod screen;
mod search;
mod session;
mod speech;
mod store;
mod story;
mod text;
mod vision;

/// Runs the command line with this process's arguments.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
