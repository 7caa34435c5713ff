//! Lists a stream's packets without decoding them.

use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::Result;

use crate::base::task::Task;
use crate::media::child::{Child, any_line};
use crate::media::input_args;
use crate::media::programs::FFPROBE;

pub struct Packet {
    /// In the file's own clock.
    pub time: f64,
    pub duration: f64,
    pub is_keyframe: bool,
}

/// Calls `each` in decoding order, which can run a few frames ahead of presentation order.
pub fn scan(path: &Path, stream: usize, task: &Task, mut each: impl FnMut(Packet) -> ControlFlow<()>) -> Result<()> {
    let mut command = FFPROBE.command()?;
    command.args(["-v", "error", "-select_streams", &stream.to_string()]);
    command
        .args(["-show_entries", "packet=pts_time,dts_time,duration_time,flags", "-of", "csv=p=0"])
        .args(input_args(path));
    let mut child = Child::spawn(&mut command, task, any_line)?;
    for line in BufReader::new(&mut child).lines() {
        if parse(&line?).is_some_and(|packet| each(packet).is_break()) {
            return Ok(());
        }
    }
    child.finish().map(drop)
}

fn parse(line: &str) -> Option<Packet> {
    let [shown, decoded, duration, flags, ..] = line.split(',').collect::<Vec<_>>()[..] else { return None };
    let time = shown.parse().or(decoded.parse()).ok()?;
    // An edit list marks the packets that it cuts out as discarded.
    (!flags.contains('D')).then(|| Packet {
        time,
        duration: duration.parse().unwrap_or(0.0),
        is_keyframe: flags.contains('K'),
    })
}
