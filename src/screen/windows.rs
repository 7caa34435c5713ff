//! Windows: ffmpeg's gdigrab for the screen, and its gfxcapture for a window's own surface.

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use crate::base::geometry::Rect;
use crate::base::task::Task;
use crate::media::child;
use crate::media::programs::{FFMPEG, POWERSHELL};
use crate::screen::device::Device;
use crate::screen::target::{Subject, Window, WindowId};
use crate::screen::{Grabber, Purpose};

const STILLS_FPS: f64 = 4.0;
const OLD_FFMPEG: &str = "This ffmpeg has no gfxcapture, so a window drawn by the GPU, such as a browser's, may be black. Install ffmpeg 8.1.";

#[derive(Deserialize)]
struct Survey {
    primary: Rect,
    windows: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    id: u64,
    title: String,
    bounds: Rect,
    hidden: bool,
}

fn survey(task: &Task) -> Result<Survey> {
    // Encoded, the script needs no file and no quoting.
    let script: Vec<u8> = include_str!("windows.ps1").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut command = POWERSHELL.command()?;
    command.args(["-NoProfile", "-NonInteractive", "-EncodedCommand", &STANDARD.encode(script)]);
    serde_json::from_str(&child::output(&mut command, task)?).context("Windows did not list its windows")
}

pub fn windows(task: &Task) -> Result<Vec<Window>> {
    let window = |Listed { id, title, bounds, hidden }| Window { id: WindowId(id), title, bounds, hidden };
    Ok(survey(task)?.windows.into_iter().map(window).collect())
}

pub fn open(subject: &Subject, purpose: Purpose, task: &Task) -> Result<Box<dyn Grabber>> {
    let (place, has_surfaces) = match subject {
        Subject::Primary => (survey(task)?.primary, true),
        Subject::Virtual => (Rect::default(), true),
        Subject::Window(window) => {
            let filters = child::output(FFMPEG.command()?.args(["-hide_banner", "-filters"]), task)?;
            (window.bounds, filters.contains(" gfxcapture "))
        }
    };
    let notes = Vec::from_iter((!has_surfaces).then(|| OLD_FFMPEG.to_owned()));
    let input = input(subject, place, purpose, has_surfaces).split(' ').map(str::to_owned).collect();
    let device = Device::open(input, matches!(purpose, Purpose::Stills), place, notes);
    Ok(Box::new(device.context("The screen could not be captured")?))
}

fn input(subject: &Subject, place: Rect, purpose: Purpose, has_surfaces: bool) -> String {
    let (fps, pointer) = if let Purpose::Motion { fps } = purpose { (fps, 1) } else { (STILLS_FPS, 0) };
    let gdigrab = format!("-f gdigrab -framerate {fps} -draw_mouse {pointer}");
    match subject {
        Subject::Primary => format!("{gdigrab} -video_size {}x{} -i desktop", place.width(), place.height()),
        Subject::Virtual => format!("{gdigrab} -i desktop"),
        Subject::Window(window) if has_surfaces => format!(
            "-f lavfi -i gfxcapture=hwnd={}:max_framerate={fps}:capture_cursor={pointer}:resize_mode=scale_aspect,\
             hwdownload,format=bgra",
            window.id.0
        ),
        Subject::Window(window) => format!("{gdigrab} -i hwnd={}", window.id.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_named_by_its_handle_and_never_its_title() {
        let bounds = Rect::new(0, 0, 1920, 1080);
        let window = Subject::Window(Window { id: WindowId(66), title: "a:b".to_owned(), bounds, hidden: false });
        let motion = Purpose::Motion { fps: 15.0 };
        assert!(input(&window, bounds, motion, true).starts_with("-f lavfi -i gfxcapture=hwnd=66:max_framerate=15:"));
        assert_eq!(input(&window, bounds, motion, false), "-f gdigrab -framerate 15 -draw_mouse 1 -i hwnd=66");
        assert_eq!(
            input(&Subject::Primary, bounds, Purpose::Stills, true),
            "-f gdigrab -framerate 4 -draw_mouse 0 -video_size 1920x1080 -i desktop"
        );
    }
}
