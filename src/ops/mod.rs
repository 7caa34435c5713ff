//! One function for each operation, with progress and cancellation. Nothing here knows of clap or rmcp.

pub mod library;
pub mod live;
pub mod models;
pub mod setup;
pub mod status;
pub mod watch;

fn cores() -> usize {
    let chosen = std::env::var("SCREENMIND_CORES").ok().and_then(|count| count.parse().ok());
    chosen.or(std::thread::available_parallelism().ok()).map_or(1, usize::from).min(256)
}
