//! Decodes a GIF. ffmpeg converts the whole of every picture to YUV, at ten times the cost of decoding it; this converts
//! only the rows that a frame draws on.

use std::fs::File;
use std::io::{BufReader, Read};
use std::ops::Range;

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender, bounded};
use gif::DisposalMethod;

use crate::base::geometry::Rect;
use crate::base::task::Task;
use crate::media::decode::FrameSource;
use crate::media::decoder::DecodeOptions;
use crate::media::frame_index::FrameIndex;
use crate::vision::alpha::BACKDROP;
use crate::vision::convert::{Order, Pixels};
use crate::vision::frame::{Frame, Layout};

/// In hundredths of a second.
const SHORTEST_DELAY: u16 = 2;

pub struct Gif<'a> {
    options: DecodeOptions<'a>,
    task: &'a Task,
    reader: gif::Decoder<BufReader<File>>,
    /// As ffmpeg gives them, so that a frame is found again by its time.
    times: Vec<f64>,
    count: usize,
    complaint: Option<String>,
    canvas: Canvas,
    planes: Vec<u8>,
    pool: (Sender<Vec<u8>>, Receiver<Vec<u8>>),
}

impl<'a> Gif<'a> {
    /// For the frames until `end`. None for any other video, and for a GIF that is damaged or that is shown stretched.
    pub fn open(options: DecodeOptions<'a>, end: f64, task: &'a Task) -> Result<Option<Self>> {
        let DecodeOptions { media, video, .. } = options;
        if video.codec != "gif" || media.is_growing.is_some() {
            return Ok(None);
        }
        let read = |is_skimmed: bool| -> Result<_> {
            let mut options = gif::DecodeOptions::new();
            options.skip_frame_decoding(is_skimmed);
            options.check_frame_consistency(true);
            Ok(options.read_info(BufReader::new(File::open(&media.path)?))?)
        };
        let last = if end < media.duration { end } else { f64::INFINITY };
        let (layout, times) = match read(true).ok().and_then(|reader| stated_times(reader, last)) {
            Some(times) => (video.layout, times),
            None => (video.layout, FrameIndex::until(media, video, end, task)?.times),
        };
        let is_sound = |mut reader: gif::Decoder<_>| {
            [reader.width(), reader.height()].map(usize::from) == [layout.width, layout.height]
                && times.iter().all(|_| matches!(reader.read_next_frame(), Ok(Some(_))))
        };
        if times.is_empty() || !read(true).is_ok_and(is_sound) {
            return Ok(None);
        }
        let (canvas, planes) = (Canvas::new(layout), vec![0; layout.bytes()]);
        Ok(Some(Self {
            options,
            task,
            reader: read(false)?,
            times,
            count: 0,
            complaint: None,
            canvas,
            planes,
            pool: bounded(4),
        }))
    }

    fn draw_next(&mut self) -> Result<()> {
        let shared = self.reader.global_palette().unwrap_or_default().to_vec();
        let frame = self.reader.read_next_frame()?.context("a frame is missing")?;
        let (rows, whole) = (self.canvas.draw(frame, &shared), self.canvas.layout);
        let rows = rows.start & !1..rows.end.next_multiple_of(2).min(whole.height);
        let bytes = self.canvas.pixels[rows.start * whole.width..rows.end * whole.width].as_flattened();
        let band = Pixels { bytes, order: Order::Rgb, layout: Layout { height: rows.len(), ..whole } };
        let matrix = self.options.video.colour.matrix;
        if rows.is_empty() { Ok(()) } else { band.write_rows(matrix, &mut self.planes, whole, rows.start) }
    }
}

/// The frames' times up to the first after `end`, which saves starting an ffmpeg. None if the file is damaged, or has a
/// delay so short that each version of ffmpeg lengthens it in its own way.
fn stated_times(mut reader: gif::Decoder<impl Read>, end: f64) -> Option<Vec<f64>> {
    let (mut times, mut hundredths) = (Vec::new(), 0.0);
    while times.last().is_none_or(|&last| last <= end)
        && let Some(frame) = reader.read_next_frame().ok()?
    {
        times.push(hundredths / 100.0);
        hundredths += f64::from(Some(frame.delay).filter(|&delay| delay >= SHORTEST_DELAY)?);
    }
    Some(times)
}

impl FrameSource for Gif<'_> {
    fn next(&mut self) -> Result<Option<Frame>> {
        self.task.check()?;
        let Some(&time) = self.times.get(self.count) else { return Ok(None) };
        if let Err(error) = self.draw_next() {
            // As in a player, the picture before it stays.
            self.complaint = Some(error.to_string());
        }
        self.count += 1;
        let (DecodeOptions { media, video, .. }, mut data) = (self.options, self.pool.1.try_recv().unwrap_or_default());
        data.clone_from(&self.planes);
        Ok(Some(Frame {
            time,
            index: media.frames_before + self.count as u64,
            layout: video.layout,
            picture: video.layout,
            colour: video.colour,
            data,
            pool: Some(self.pool.0.clone()),
            enlarged: Default::default(),
        }))
    }

    fn sizes(&self) -> &[(f64, Layout)] {
        &[]
    }

    fn finish(&mut self) -> Result<Vec<String>> {
        Ok(self.stop())
    }

    fn stop(&mut self) -> Vec<String> {
        Vec::from_iter(self.complaint.take())
    }
}

/// The picture that the frames are drawn on.
struct Canvas {
    layout: Layout,
    pixels: Vec<[u8; 3]>,
    /// The area that the last frame gives back, and what goes there. At first that is the whole, so that it is converted.
    disposal: Option<(Rect, Vec<[u8; 3]>)>,
}

impl Canvas {
    fn new(layout: Layout) -> Self {
        let pixels = vec![[BACKDROP; 3]; layout.width * layout.height];
        Self { layout, disposal: Some((layout.bounds(), pixels.clone())), pixels }
    }

    /// Returns the rows that may have changed.
    fn draw(&mut self, frame: &gif::Frame, shared_palette: &[u8]) -> Range<usize> {
        let area = Rect::new(frame.left.into(), frame.top.into(), frame.width.into(), frame.height.into());
        let mut changed = area;
        if let Some((last, pixels)) = self.disposal.take() {
            let old = pixels.chunks(last.width().max(1) as usize);
            self.rows(last).zip(old).for_each(|(row, old)| row.copy_from_slice(old));
            changed = changed.union(last);
        }
        self.disposal = match frame.dispose {
            DisposalMethod::Background => Some((area, vec![[BACKDROP; 3]; frame.buffer.len()])),
            DisposalMethod::Previous => Some((area, self.rows(area).flat_map(|row| &*row).copied().collect())),
            DisposalMethod::Any | DisposalMethod::Keep => None,
        };
        let palette = frame.palette.as_deref().unwrap_or(shared_palette).as_chunks::<3>().0;
        for (row, indices) in self.rows(area).zip(frame.buffer.chunks(area.width().max(1) as usize)) {
            for (pixel, &index) in row.iter_mut().zip(indices).filter(|&(_, &index)| Some(index) != frame.transparent) {
                *pixel = palette.get(usize::from(index)).copied().unwrap_or_default();
            }
        }
        changed.top as usize..changed.bottom as usize
    }

    fn rows(&mut self, area: Rect) -> impl Iterator<Item = &mut [[u8; 3]]> {
        let rows = self.pixels.chunks_exact_mut(self.layout.width).take(area.bottom as usize).skip(area.top as usize);
        rows.map(move |row| &mut row[area.left as usize..area.right as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_add_up_from_delays_unless_one_is_too_short() {
        let times = |delays: &[u16], end: f64| {
            let mut encoder = gif::Encoder::new(Vec::new(), 1, 1, &[0; 6]).unwrap();
            for &delay in delays {
                let frame = gif::Frame { width: 1, height: 1, buffer: vec![0].into(), delay, ..gif::Frame::default() };
                encoder.write_frame(&frame).unwrap();
            }
            stated_times(gif::Decoder::new(&encoder.into_inner().unwrap()[..]).unwrap(), end)
        };
        assert_eq!(times(&[7, 150, 2, 2], 9.0), Some(vec![0.0, 0.07, 1.57, 1.59]));
        assert_eq!(times(&[7, 150, 2, 2], 1.0), Some(vec![0.0, 0.07, 1.57]));
        assert_eq!(times(&[7, 1, 2], 9.0), None);
    }

    #[test]
    fn each_frame_is_kept_or_disposed_of_as_it_asks() {
        let (mut canvas, palette) = (Canvas::new(Layout { width: 1, height: 3 }), [0, 0, 0, 1, 1, 1, 2, 2, 2]);
        let mut draw = |top, indices: &[u8], dispose| {
            let (height, buffer, transparent) = (indices.len() as u16, indices.into(), Some(0));
            let frame = gif::Frame { top, width: 1, height, buffer, dispose, transparent, ..gif::Frame::default() };
            (canvas.draw(&frame, &palette), Vec::from_iter(canvas.pixels.iter().map(|pixel| pixel[0])))
        };
        assert_eq!(draw(0, &[1, 1], DisposalMethod::Keep), (0..3, vec![1, 1, BACKDROP]));
        assert_eq!(draw(0, &[2, 0], DisposalMethod::Previous), (0..2, vec![2, 1, BACKDROP]));
        assert_eq!(draw(1, &[2], DisposalMethod::Background), (0..2, vec![1, 2, BACKDROP]));
        assert_eq!(draw(2, &[2], DisposalMethod::Keep), (1..3, vec![1, BACKDROP, 2]));
    }
}
