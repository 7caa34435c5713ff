//! Wayland: a screenshot from grim for each frame.

use anyhow::{Result, anyhow};

use crate::base::geometry::Rect;
use crate::media::programs::GRIM;
use crate::screen::stills::{Stills, screenshot};
use crate::screen::{Grabber, Purpose};

pub const NO_WINDOWS: &str = "Wayland does not let one program list or capture another's windows. Capture the screen, with rect for a part of it.";
const FALLBACK: &str = "On Wayland each frame is a separate grim screenshot of all outputs. This fallback is slow, so mind the longest gap.";

pub fn open(purpose: Purpose) -> Result<Box<dyn Grabber>> {
    let take = || {
        let mut grim = GRIM.command()?;
        grim.args(["-t", "png", "-l", "0"]);
        screenshot(grim).map_err(|error| {
            anyhow!(
                "The Wayland screen could not be captured: {error:#}. grim works on sway, Hyprland and other wlroots \
                 compositors. On GNOME or KDE, log in with X11, or use the desktop's recorder and `watch` its file."
            )
        })
    };
    let notes = matches!(purpose, Purpose::Motion { .. }).then(|| FALLBACK.to_owned());
    Ok(Box::new(Stills::new(take, Rect::default(), Vec::from_iter(notes))?))
}
