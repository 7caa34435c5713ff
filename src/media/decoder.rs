//! An ffmpeg that hands over every frame of a video, with its time and number.

use std::io::{ErrorKind, Read};
use std::time::Duration;

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use ffmpeg_sidecar::command::FfmpegCommand;

use super::child::Child;
use super::ffmpeg_log::{Complaints, FrameTimes};
use super::growing::follow;
use super::input_args;
use super::probe::{Media, Video};
use super::programs::FFMPEG;
use super::timetable::Timetable;
use crate::clock::to_millisecond;
use crate::task::Task;
use crate::vision::frame::Frame;

/// A video, and the way to decode it.
#[derive(Clone, Copy)]
pub struct Reel<'a> {
    pub media: &'a Media,
    pub video: &'a Video,
    /// It must reach the time at which the video is opened.
    pub timetable: &'a Timetable,
    /// As ffmpeg's `-hwaccel` names it.
    pub hardware: Option<&'static str>,
    /// None lets ffmpeg take every core.
    pub threads: Option<usize>,
}

impl<'a> Reel<'a> {
    pub fn new(media: &'a Media, video: &'a Video, timetable: &'a Timetable) -> Self {
        Self { media, video, timetable, hardware: None, threads: None }
    }
}

pub struct Decoder<'a> {
    child: Child<'a>,
    video: &'a Video,
    origin: f64,
    times: Receiver<f64>,
    pool: (Sender<Vec<u8>>, Receiver<Vec<u8>>),
    peeked: Option<Frame>,
    index: u64,
    time: f64,
}

impl<'a> Decoder<'a> {
    /// Opens the video at the last keyframe at or before `start`.
    pub fn open_before(reel: Reel<'a>, start: f64, task: &'a Task) -> Result<Self> {
        let Reel { media, timetable, .. } = reel;
        // Seeking in a transport stream can overshoot, and then an earlier keyframe is tried.
        for &keyframe in timetable.keyframes_until(start).iter().skip(1).rev().take(2) {
            let mut decoder = Self::open(reel, Some(keyframe), task)?;
            if let Some(mut first) = decoder.next()?.filter(|first| first.time <= start) {
                let earlier = timetable.times.partition_point(|&time| time < first.time - 0.0015);
                first.index = media.frames_before + earlier as u64 + 1;
                (decoder.index, decoder.peeked) = (first.index, Some(first));
                return Ok(decoder);
            }
        }
        Self::open(reel, None, task)
    }

    fn open(reel: Reel<'a>, seek: Option<f64>, task: &'a Task) -> Result<Self> {
        let Reel { media, video, hardware, threads, .. } = reel;
        let mut command = FfmpegCommand::new_with_path(FFMPEG.path()?);
        command.hide_banner().args(["-nostdin", "-nostats", "-copyts"]);
        hardware.map(|hardware| command.hwaccel(hardware));
        threads.map(|threads| command.args(["-threads", &threads.to_string()]));
        if let Some(seek) = seek {
            command
                .args(["-noaccurate_seek", "-seek_timestamp", "1"])
                .seek(format!("{:.3}", media.origin + seek + 0.001));
        }
        // The size is named because it can change in mid-stream. Where nothing changes, `scale` costs nothing.
        let size = format!("scale={}:{}", video.layout.width, video.layout.height);
        let conversion = match &video.native_format {
            Some(format) => format!("{size},format={format}"),
            None => format!("{size}:out_range=tv,format=yuv420p"),
        };
        let input = media.is_growing.clone().map(|is_growing| follow(&media.path, is_growing)).transpose()?;
        match input {
            Some(_) => command.args(["-probesize", "32", "-threads", "1"]).input("pipe:0"),
            None => command.args(input_args(&media.path)),
        };
        command.map(format!("0:{}", video.stream));
        command.args(["-vf", &format!("{conversion},showinfo=checksum=0,setpts=N/TB"), "-fps_mode", "passthrough"]);
        // For `rawvideo` ffmpeg would copy each frame once more.
        command.format("yuv4mpegpipe").args(["-flush_packets", "1"]).output("pipe:1");
        let (sender, times) = unbounded();
        let (mut frame_times, mut complaints) = (FrameTimes::default(), Complaints::default());
        // After a seek, a decoder complains of the frames that it cannot use yet.
        let mut is_landing = seek.is_some();
        let child = Child::spawn_fed(command.as_inner_mut(), input, task, move |line| {
            if let Some(time) = frame_times.read(line) {
                is_landing = false;
                let _ = sender.send(time);
            }
            complaints.read(line).filter(|_| !is_landing)
        })?;
        Ok(Self {
            child: child.allowing_silence_while(media.is_growing.clone().unwrap_or_default()),
            video,
            origin: media.origin,
            times,
            pool: bounded(4),
            peeked: None,
            index: media.frames_before,
            time: 0.0,
        })
    }

    /// Call it once the frames have ended. Returns what ffmpeg complained of, if it carried on.
    pub fn finish(&mut self) -> Result<Vec<String>> {
        self.child.finish()
    }

    /// Ends it before its frames do. Returns what ffmpeg has complained of.
    pub fn stop(&mut self) -> Vec<String> {
        self.child.stop()
    }

    pub fn next(&mut self) -> Result<Option<Frame>> {
        if self.peeked.is_some() {
            return Ok(self.peeked.take());
        }
        let (layout, colour) = (self.video.layout, self.video.colour);
        let mut data = self.pool.1.try_recv().unwrap_or_else(|_| vec![0; layout.bytes()]);
        match skip_headers(&mut self.child).and_then(|()| self.child.read_exact(&mut data)) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
            result => result?,
        }
        let time =
            self.times.recv_timeout(Duration::from_secs(30)).context("ffmpeg gave a frame without logging its time")?;
        // Times never run backwards, whatever a damaged file says.
        self.time = self.time.max(to_millisecond(time - self.origin));
        self.index += 1;
        Ok(Some(Frame {
            time: self.time,
            index: self.index,
            layout,
            colour,
            data,
            pool: Some(self.pool.0.clone()),
            enlarged: Default::default(),
        }))
    }
}

/// Reads up to a frame's pixels. They follow a line that says `FRAME`, and the first also one about the stream.
fn skip_headers(stream: &mut impl Read) -> std::io::Result<()> {
    let mut last = [0; 6];
    stream.read_exact(&mut last)?;
    while &last != b"FRAME\n" {
        last.rotate_left(1);
        stream.read_exact(&mut last[5..])?;
    }
    Ok(())
}
