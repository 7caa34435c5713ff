//! The live screen: back ends, windows, the recorder and its control page. Nothing here knows of sessions.

pub mod audio;
pub mod capturer;
pub mod control;
mod device;
pub mod encoder;
mod macos;
pub mod recorder;
pub mod replay;
mod stills;
pub mod target;
mod wayland;
#[cfg(windows)]
mod win32;
mod windows;
mod x11;

use std::any::Any;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};

use crate::base::config::Config;
use crate::base::geometry::Rect;
use crate::base::task::Task;
use crate::base::threads;
use crate::media::desktop;
use crate::screen::target::{Subject, Window};
use crate::session::capture::Backend;
use crate::vision::convert::Pixels;

const MICROPHONE_ON: &str = "screenmind: microphone on";

#[derive(Clone, Copy)]
pub enum Purpose {
    /// Single pictures, without the pointer.
    Stills,
    Motion {
        fps: f64,
    },
}

/// Tells where something was drawn since it was last called.
pub type Drawing = Box<dyn Fn() -> Vec<Rect>>;

/// One way of taking pictures of one screen or window.
trait Grabber {
    /// Where the subject is. Its size is that of the pictures.
    fn bounds(&self) -> Rect;

    /// What there is of `part`, or of the whole. None while there is nothing to see.
    fn grab(&mut self, part: Option<Rect>) -> Result<Option<(Pixels<'_>, Instant)>>;

    /// Whether `grab` waits for the next picture by itself.
    fn is_paced(&self) -> bool {
        false
    }

    /// Where the stream itself tells of changes.
    fn drawing(&self) -> Option<Drawing> {
        None
    }

    /// What the user should be told, since it was last asked.
    fn notes(&mut self) -> Vec<String>;
}

/// The window that was being captured has gone.
#[derive(Debug)]
struct Closed;

impl std::fmt::Display for Closed {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("The window was closed.")
    }
}

impl std::error::Error for Closed {}

impl Backend {
    pub fn detect() -> Result<Self> {
        Self::choose(std::env::consts::OS, |name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    }

    fn choose(system: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let is_wayland =
            variable("WAYLAND_DISPLAY").is_some() || variable("XDG_SESSION_TYPE").as_deref() == Some("wayland");
        match (variable("SCREENMIND_BACKEND").as_deref(), system) {
            (Some("x11"), _) => Ok(Self::X11),
            (Some("wayland"), _) => Ok(Self::Wayland),
            (Some("macos"), _) | (None, "macos") => Ok(Self::Macos),
            (Some("windows"), _) | (None, "windows") => Ok(Self::Windows),
            (Some(other), _) => bail!("SCREENMIND_BACKEND is {other:?}. Choose x11, wayland, macos or windows."),
            // Wayland's X server has a DISPLAY too, but its screen is black.
            _ if is_wayland => Ok(Self::Wayland),
            _ if variable("DISPLAY").is_some() => Ok(Self::X11),
            _ => bail!(
                "There is no screen to capture: neither DISPLAY nor WAYLAND_DISPLAY is set. Some MCP clients, such as \
                 Codex, withhold them. Run `screenmind setup` from the desktop, or pass on DISPLAY and XAUTHORITY, or \
                 WAYLAND_DISPLAY and XDG_RUNTIME_DIR, in the client's settings for this server."
            ),
        }
    }

    pub fn name(self) -> &'static str {
        ["x11", "wayland", "macos", "windows"][self as usize]
    }

    pub fn method(self) -> &'static str {
        match self {
            Self::X11 => "continuous capture from the X server",
            Self::Wayland => {
                "the ScreenCast portal and PipeWire, or on wlroots compositors a grim screenshot for each frame"
            }
            Self::Macos => "AVFoundation through ffmpeg; screencapture for stills and windows",
            Self::Windows => "continuous capture through ffmpeg",
        }
    }

    pub fn windows(self, config: &Config, task: &Task) -> Result<Vec<Window>> {
        let mut windows = match self {
            Self::X11 => x11::windows()?,
            Self::Wayland => bail!(wayland::NO_WINDOWS),
            Self::Macos => macos::windows(task)?,
            Self::Windows => windows::windows()?,
        };
        config.mask(windows.iter_mut().map(|window| &mut window.title));
        Ok(windows)
    }

    /// Shows the person, on their own desktop and until the result is dropped, that the microphone is on.
    fn show_microphone(self) -> Result<Box<dyn Any>> {
        match self {
            Self::X11 => Ok(Box::new(x11::badge::Badge::show(MICROPHONE_ON)?)),
            #[cfg(target_os = "linux")]
            Self::Wayland => Ok(Box::new(wayland::notice::Notice::show(MICROPHONE_ON)?)),
            // These systems have a sign of their own for as long as it is on. The notification says for what.
            _ => {
                threads::spawn("notify", || desktop::notify("screenmind", MICROPHONE_ON, &Task::default()));
                Ok(Box::new(()))
            }
        }
    }

    fn open(
        self,
        subject: &Subject,
        purpose: Purpose,
        config: &Config,
        permissions: &Path,
        task: &Task,
    ) -> Result<Box<dyn Grabber>> {
        match self {
            Self::X11 => x11::open(subject, purpose),
            Self::Wayland => wayland::open(subject, purpose, permissions, task),
            Self::Macos => macos::open(subject, purpose, config.avfoundation_screen_index, task),
            Self::Windows => windows::open(subject, purpose),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(system: &str, set: &[(&str, &str)]) -> Result<Backend> {
        Backend::choose(system, |name| set.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string()))
    }

    #[test]
    fn wayland_is_never_taken_for_x11() {
        assert_eq!(chosen("linux", &[("DISPLAY", ":0")]).unwrap(), Backend::X11);
        assert_eq!(chosen("linux", &[("DISPLAY", ":0"), ("WAYLAND_DISPLAY", "w")]).unwrap(), Backend::Wayland);
        assert_eq!(chosen("linux", &[("DISPLAY", ":0"), ("XDG_SESSION_TYPE", "wayland")]).unwrap(), Backend::Wayland);
        assert_eq!(chosen("macos", &[("DISPLAY", ":0")]).unwrap(), Backend::Macos);
        assert!(chosen("linux", &[]).unwrap_err().to_string().contains("Codex"));
    }
}
