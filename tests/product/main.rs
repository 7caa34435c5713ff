//! The real binary, on clips drawn here and encoded by the real ffmpeg.

#![cfg(unix)]
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "some helpers serve only the tests that need X11"))]

mod accuracy;
mod bad_input;
mod batches;
mod captions;
#[cfg(target_os = "linux")]
mod capture;
mod clutter;
mod compare;
#[cfg(target_os = "linux")]
mod control_page;
mod crowds;
mod damage;
mod decoders;
#[cfg(target_os = "linux")]
mod disks;
mod errors;
mod events;
mod faults;
mod formats;
mod interface;
mod keyframes;
mod looking;
mod machines;
mod mcp;
mod model_hub;
mod narration;
mod ownership;
#[cfg(target_os = "linux")]
mod portal;
mod privacy;
mod programs;
#[cfg(target_os = "linux")]
mod recording;
mod redaction;
mod reports;
mod search;
mod sessions;
mod setup;
mod sites;
#[cfg(target_os = "linux")]
mod sound;
mod sources;
mod steps;
mod story;
mod support;
mod text;
mod timing;
mod trust;
mod urls;
mod viewer;
#[cfg(target_os = "linux")]
mod waiting;
mod whisper;
