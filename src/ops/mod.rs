//! One function for each operation, with progress and cancellation. Nothing here knows of clap or rmcp.

mod fetch;
mod footage;
pub mod frame_pass;
pub mod get_frame;
pub mod get_frames;
pub mod list;
#[cfg(feature = "whisper")]
mod listen;
pub mod live;
pub mod models;
pub mod monitor;
pub mod open;
pub mod picture_files;
mod plan;
pub mod read;
pub mod readers;
pub mod retention;
pub mod search;
pub mod source;
pub mod status;
pub mod transcript;
mod turns;
pub mod watch;

fn cores() -> usize {
    let chosen = std::env::var("SCREENMIND_CORES").ok().and_then(|count| count.parse().ok());
    chosen.or(std::thread::available_parallelism().ok()).map_or(1, usize::from).min(256)
}
