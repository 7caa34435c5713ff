//! Frames in, events out. Nothing here knows of files or processes.

pub mod activity;
pub mod alpha;
pub mod change;
pub mod colour;
pub mod comparison;
pub mod convert;
pub mod cuts;
pub mod difference;
mod drag;
pub mod effects;
pub mod flash;
pub mod frame;
pub mod grid;
pub mod halo;
pub mod hdr;
pub mod interaction;
pub mod jpeg;
pub mod keyframes;
pub mod motion;
pub mod picture;
pub mod pointer;
pub mod recent;
pub mod sampler;
pub mod settle;
pub mod sheet_frames;
pub mod ssim;
pub mod touch;
pub mod typing;

/// Whatever is shown for less than this many seconds is a brief event. Just under a half, so that
/// rounded timestamps do not turn half a second into one.
pub const BRIEF: f64 = 0.495;
