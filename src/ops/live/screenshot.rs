//! One screenshot, with its text.

use anyhow::Result;

use super::clips::BLANK;
use super::lab::{Lab, Label, tidy};
use crate::clock::TimeRange;
use crate::files;
use crate::media::probe::probe;
use crate::screen::Purpose;
use crate::screen::camera::{Camera, is_blank};
use crate::screen::evidence::{Capture, Ending, Kind, Pace};
use crate::screen::target::Target;
use crate::store::home::Home;
use crate::store::session_folder::SCREENSHOT_FILE;
use crate::store::sessions::Stored;
use crate::store::takes::unix_time;
use crate::task::Task;
use crate::vision::picture;

/// A session has a length, so a screenshot is one frame that is held for this many seconds.
const HELD_FOR: f64 = 1.0;

/// The picture is the session's source.
pub struct Screenshot {
    pub stored: Stored,
    pub notes: Vec<String>,
}

pub fn screenshot(home: &Home, target: &Target, task: &Task) -> Result<Screenshot> {
    let config = home.config()?;
    let mut camera = Camera::open(target, Purpose::Stills, &config, task)?;
    let (started, image) = (unix_time(), camera.still()?);
    let pace = Pace { frames: 1, ..Pace::default() };
    let (backend, target) = (camera.backend, camera.aim.clone());
    let label = Label {
        name: "screenshot",
        started,
        capture: Capture { kind: Kind::Screenshot, backend, target, pace, ended: Ending::Completed },
        warnings: is_blank(&image).then(|| BLANK.to_owned()).into_iter().chain(camera.warnings()).collect(),
    };
    drop(camera);
    task.begin("Reading");
    let lab = Lab::new(home, &config, None)?;
    let path = lab.file(SCREENSHOT_FILE);
    files::replace(&path, &picture::png(&image)?)?;
    let mut media = probe(&path, task)?;
    media.duration = HELD_FOR;
    let session = lab.analyse(&media, TimeRange { start: 0.0, end: HELD_FOR })?;
    let stored = lab.publish(lab.stage(session, &path, &label)?, &label)?;
    Ok(Screenshot { notes: tidy(home, &config, |id| id == stored.id)?, stored })
}
