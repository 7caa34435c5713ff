//! Wayland: grim where the compositor allows it, which asks nobody, and otherwise the ScreenCast portal.

#[cfg(target_os = "linux")]
mod pipewire;
#[cfg(target_os = "linux")]
mod pod;
#[cfg(target_os = "linux")]
mod portal;
#[cfg(target_os = "linux")]
mod screencast;

use std::path::Path;

use anyhow::Result;

use crate::base::geometry::Rect;
use crate::base::task::Task;
use crate::media::programs::GRIM;
use crate::screen::stills::{Stills, screenshot};
use crate::screen::target::{Subject, Target, Window, WindowId};
use crate::screen::{Grabber, Purpose};

pub const NO_WINDOWS: &str = "Wayland does not let one program list another's windows. Give title, or region window, and \
                              the user picks the window in the desktop's dialog, once for each title.";
const FALLBACK: &str = "On Wayland each frame is a separate grim screenshot of all outputs. This fallback is slow, so mind the longest gap.";

/// The user picks a window, so its title is only the name under which that choice is remembered.
pub fn subject(target: &Target) -> Result<Subject> {
    anyhow::ensure!(target.window_id.is_none(), NO_WINDOWS);
    let picked =
        |title: &str| Window { id: WindowId(0), title: title.to_owned(), bounds: Rect::default(), hidden: false };
    if target.is_window() {
        Ok(Subject::Window(picked(target.title.as_deref().unwrap_or_default().trim())))
    } else {
        target.subject(|| Ok(Vec::new()))
    }
}

/// `permissions` is the folder for the portal's tokens.
pub fn open(subject: &Subject, purpose: Purpose, permissions: &Path, task: &Task) -> Result<Box<dyn Grabber>> {
    if !matches!(subject, Subject::Window(_))
        && let Ok(grabber) = with_grim(purpose)
    {
        return Ok(grabber);
    }
    #[cfg(target_os = "linux")]
    return Ok(Box::new(screencast::ScreenCast::open(subject, purpose, permissions, task)?));
    #[cfg(not(target_os = "linux"))]
    {
        let _ = (permissions, task);
        anyhow::bail!("The Wayland screen could not be captured: outside Linux that needs grim.")
    }
}

fn with_grim(purpose: Purpose) -> Result<Box<dyn Grabber>> {
    let take = || {
        let mut grim = GRIM.command()?;
        grim.args(["-t", "png", "-l", "0"]);
        screenshot(grim)
    };
    let notes = matches!(purpose, Purpose::Motion { .. }).then(|| FALLBACK.to_owned());
    Ok(Box::new(Stills::new(take, Rect::default(), Vec::from_iter(notes))?))
}
