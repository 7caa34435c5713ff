//! Repacks a video without encoding it again.

use std::path::Path;

use anyhow::{Context, Result};

use crate::base::task::Task;
use crate::media::programs::FFMPEG;
use crate::media::{child, input_args};

/// As an MP4 that plays anywhere, and says when it was `recorded`, in Unix time.
pub fn to_mp4(from: &Path, to: &Path, recorded: f64, task: &Task) -> Result<()> {
    let time = chrono::DateTime::from_timestamp_millis((1000.0 * recorded) as i64).unwrap_or_default();
    let mut command = FFMPEG.command()?;
    command.args(["-v", "error", "-nostdin", "-fpsprobesize", "0"]).args(input_args(from));
    command.args(["-c", "copy", "-metadata", &format!("creation_time={}", time.to_rfc3339())]);
    command.args(["-video_track_timescale", "1000", "-movflags", "+faststart", "-f", "mp4", "-y"]).arg(to);
    child::output(&mut command, task).map(drop).context("The video could not be finished")
}

/// With a clock that starts at 0, in the container that `to` is named for.
pub fn from_zero(from: &Path, to: &Path, task: &Task) -> Result<()> {
    let mut command = FFMPEG.command()?;
    command.args(["-v", "error", "-nostdin"]).args(input_args(from)).args(["-sn", "-c", "copy", "-y"]).arg(to);
    child::output(&mut command, task).map(drop).context("The video could not be copied for the browser")
}
