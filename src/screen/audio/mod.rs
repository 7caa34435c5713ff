//! Records the microphone and the system's sound, each by an ffmpeg of its own, so that the picture outlives their failure.

pub mod device;
pub mod pieces;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clap::ValueEnum;
use crossbeam_channel::{Sender, bounded};

use crate::base::config::Config;
use crate::base::task::Task;
use crate::base::threads;
use crate::media::child::{Child, any_line};
use crate::media::programs::FFMPEG;
use crate::screen::audio::pieces::{Pieces, RATE};
use crate::session::capture::AudioSource;

/// A device without permission may give nothing at all.
const PATIENCE: Duration = Duration::from_secs(10);
/// In samples: what is read at a time, and how far the device's clock may stray before that is made good.
const BLOCK: usize = RATE / 100;
const TOLERANCE: isize = RATE as isize / 40;
/// So many blocks are timed together, by the one that was delayed least.
const BLOCKS_TIMED: usize = 50;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Audio {
    #[default]
    None,
    #[value(alias = "mic")]
    Microphone,
    System,
    Both,
}

impl Audio {
    fn sources(self) -> &'static [AudioSource] {
        match self {
            Self::None => &[],
            Self::Microphone => &[AudioSource::Microphone],
            Self::System => &[AudioSource::System],
            Self::Both => &[AudioSource::Microphone, AudioSource::System],
        }
    }
}

/// It records until it is dropped.
pub struct AudioRecorder {
    /// The time of each track's first sample.
    pub origin: Instant,
    /// About the devices that could not be opened.
    pub warnings: Vec<String>,
    tracks: Vec<(Pieces, JoinHandle<Result<()>>)>,
    running: Arc<Task>,
    /// The pieces before this second have been kept or removed.
    trimmed: usize,
}

impl AudioRecorder {
    /// Returns once each device has given sound, or has failed.
    pub fn start(audio: Audio, config: &Config, folder: &Path) -> Self {
        let (warnings, tracks, running, trimmed) = Default::default();
        let mut own = Self { origin: Instant::now(), warnings, tracks, running, trimmed };
        for &source in audio.sources() {
            let chosen = [&config.microphone_device, &config.system_audio_device][source as usize].clone();
            let (pieces, (tell, told)) = (Pieces { folder: folder.to_owned(), source }, bounded(1));
            let (track, origin, running) = (pieces.clone(), own.origin, own.running.clone());
            let thread = threads::spawn("record-audio", move || {
                record(&track, chosen.as_deref(), origin, tell, &running)
                    .or_else(|error| running.check().map_or(Ok(()), |()| Err(error)))
            });
            if told.recv().is_ok() {
                own.tracks.push((pieces, thread));
            } else {
                own.warnings.extend(failure(source, "could not be recorded", thread));
            }
        }
        own
    }

    pub fn sources(&self) -> Vec<AudioSource> {
        self.tracks.iter().map(|(pieces, _)| pieces.source).collect()
    }

    /// Removes the pieces that ended `before`, unless they are wanted. Times are from the origin.
    pub fn trim(&mut self, before: f64, is_wanted: impl Fn(f64) -> bool) {
        for second in (self.trimmed..before as usize).filter(|&second| !is_wanted(second as f64)) {
            self.tracks.iter().for_each(|(pieces, _)| pieces.remove(second));
        }
        self.trimmed = self.trimmed.max(before as usize);
    }

    /// Returns warnings about the tracks that ended early.
    pub fn finish(&mut self) -> Vec<String> {
        self.running.cancel();
        self.tracks.drain(..).filter_map(|(pieces, thread)| failure(pieces.source, "stopped early", thread)).collect()
    }
}

impl Drop for AudioRecorder {
    fn drop(&mut self) {
        self.finish();
    }
}

fn failure(source: AudioSource, what: &str, thread: JoinHandle<Result<()>>) -> Option<String> {
    let error = thread.join().ok()?.err()?;
    Some(format!("Sound from {source} {what} ({error:#}). {}", device::cure(source)))
}

fn record(pieces: &Pieces, chosen: Option<&str>, origin: Instant, began: Sender<()>, task: &Task) -> Result<()> {
    let mut command = FFMPEG.command()?;
    command.args(["-v", "error", "-nostdin", "-probesize", "32", "-analyzeduration", "1"]);
    command.args(device::input(pieces.source, chosen, task)?);
    command.args(["-ac", "1", "-ar", &RATE.to_string(), "-f", "s16le", "-flush_packets", "1", "pipe:1"]);
    let mut child = Child::spawn(&mut command, task, any_line)?.allowing_silence(PATIENCE);
    std::fs::create_dir_all(&pieces.folder)?;
    let (mut written, mut block) = (0, [0; 2 * BLOCK]);
    loop {
        let (mut bytes, mut lag, mut read) = (Vec::new(), None::<isize>, Ok(()));
        while bytes.len() < BLOCKS_TIMED * block.len() {
            read = child.read_exact(&mut block);
            if read.is_err() {
                break;
            }
            let _ = began.try_send(());
            bytes.extend(block);
            let own = (origin.elapsed().as_secs_f64() * RATE as f64) as isize - (written + bytes.len()) as isize / 2;
            lag = Some(lag.map_or(own, |least| least.min(own)));
        }
        let bytes = aligned(bytes, lag.unwrap_or_default());
        pieces.append(written, &bytes)?;
        written += bytes.len();
        match read {
            Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
                child.finish()?;
                bail!("the device has gone")
            }
            read => read?,
        }
    }
}

/// Puts silence before samples that come `lag` samples later than their place, and cuts those that come early.
fn aligned(mut bytes: Vec<u8>, lag: isize) -> Vec<u8> {
    match lag {
        TOLERANCE.. => drop(bytes.splice(..0, vec![0; 2 * lag as usize])),
        _ if lag <= -TOLERANCE => drop(bytes.drain(..bytes.len().min(2 * lag.unsigned_abs()))),
        _ => {}
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_filled_and_a_fast_clock_is_cut_but_jitter_is_left() {
        let lengths =
            [TOLERANCE, TOLERANCE - 1, -TOLERANCE].map(|lag| aligned(vec![1; 2 * RATE], lag).len() as isize / 2);
        assert_eq!(lengths.map(|length| length - RATE as isize), [TOLERANCE, 0, -TOLERANCE]);
    }
}
