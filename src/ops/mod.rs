//! One function for each operation, with progress and cancellation. Nothing here knows of clap or rmcp.

pub mod library;
pub mod live;
pub mod models;
pub mod scheduling;
pub mod setup;
pub mod status;
pub mod watch;

use scheduling::cores;
