//! Compares two recordings, and draws the differences on one contact sheet.
//!
//! `screenmind_story::comparison` pairs the screens and compares their text, events and steps. `pixels` adds what takes
//! the frames.

mod pixels;
mod sheet;
mod video;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use screenmind_core::session::StageStatus;
use screenmind_core::strings::lossy_path;
use screenmind_core::time::stamp;
use screenmind_media::clip::Container;
use screenmind_story::comparison::{Alignment, Difference};
use screenmind_story::{Story, comparison};
use screenmind_system::task::Task;
use serde::Serialize;

use crate::ops::library::compare::pixels::Pixels;
use crate::ops::library::{clip, subject};
use crate::ops::picture_files::{is_picture, save, spare_source};
use crate::report::counted;
use crate::store::home::Home;
use crate::store::sessions::Stored;
use crate::store::views;

#[derive(Serialize)]
pub struct Comparison {
    /// The sessions' ids.
    pub a: String,
    pub b: String,
    /// Errors first, and each kind in order of time.
    pub differences: Vec<Difference>,
    /// The lines that differ only in ids, timestamps and measured durations, as in any two runs.
    pub incidental: Vec<Difference>,
    /// A sentence for each part that could not be compared.
    pub not_compared: Vec<String>,
    /// The one of those sentences that is about responses.
    #[serde(skip)]
    pub untimed: Option<String>,
    /// How many screens the two have in common.
    pub shared_screens: usize,
    /// At least one video is damaged, so part of it could not be compared.
    #[serde(rename = "partial")]
    pub is_partial: bool,
    /// The contact sheet of the differences. None if nothing differs, unless a file was asked for.
    #[serde(serialize_with = "lossy_path::optional")]
    pub sheet: Option<PathBuf>,
    /// The video of both, if one was asked for, and the Markdown to paste with it.
    #[serde(serialize_with = "lossy_path::optional", skip_serializing_if = "Option::is_none")]
    pub clip: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub markdown: Option<String>,
    pub warnings: Vec<String>,
}

/// Each of `names` is a session, a file or a URL. `out` is a picture for the sheet, or a video for a clip.
pub fn compare(home: &Home, names: [&str; 2], out: Option<&Path>, task: &Task) -> Result<Comparison> {
    let video = out.filter(|out| Container::of(out).is_some()).map(clip::new_file).transpose()?;
    let picture = out.filter(|_| video.is_none());
    ensure!(picture.is_none_or(is_picture), "out must end in .png, .jpg, .mp4 or .gif.");
    names.iter().try_for_each(|name| subject::find(home, name))?;
    let open = |name, spared: Option<&Stored>| {
        subject::open_sparing(home, name, Default::default(), |id| spared.is_some_and(|it| it.id == id), task)
    };
    // Open a stored session before watching a source: a wrong name then fails early, and watching changes which session
    // is `latest`.
    let [first, second] = if subject::is_source(home, names[1]) {
        let first = open(names[0], None)?;
        let second = open(names[1], Some(&first))?;
        [first, second]
    } else {
        let second = open(names[1], None)?;
        [open(names[0], Some(&second))?, second]
    };
    let stored = [&first, &second];
    picture.map(|out| spare_source(&first, out)).transpose()?;
    let mut found = of_sessions(home, stored, task)?;
    if picture.is_some() || !found.differences.is_empty() {
        let sheet = sheet::draw(home, stored, &found.differences, task)?;
        found.sheet = Some(save(home, &second, &views::comparison_name(&first.id), &sheet, picture)?);
    }
    if let Some(out) = video {
        found.markdown = Some(video::write(home, stored, &found, &out, task)?);
        found.clip = Some(out);
    }
    Ok(found)
}

/// The comparison, with nothing drawn.
pub fn of_sessions(home: &Home, stored: [&Stored; 2], task: &Task) -> Result<Comparison> {
    for Stored { id, session, .. } in stored {
        ensure!(!session.frames.is_empty(), "Session {id} has no pictures, so there is nothing to compare.");
    }
    let stories = stored.map(|it| Story::of(&it.session, it.session.about.range));
    let stories = stories.each_ref();
    let alignment = Alignment::of(stories);
    let [mut differences, incidental] = comparison::in_text(stories, &alignment);
    let (mut warnings, mut not_compared) = (Vec::new(), Vec::new());
    let pixels = Pixels { home, stored, stories, task };
    let lack = pixels.lack()?;
    for (side, (name, stored)) in ["A", "B"].into_iter().zip(stored).enumerate() {
        let unread =
            if lack.is_some() { stored.session.unread.len() } else { pixels.unread_and_unlike(side, &alignment)? };
        warnings.extend(stored.session.all_warnings().map(|warning| format!("In {name}: {warning}")));
        not_compared.extend(gaps(name, stored, unread));
    }
    if let Some(lack) = lack {
        let doubtful = differences.extract_if(.., |it| it.is_doubtful).count();
        let lines =
            if doubtful > 0 { format!(", and {} read with doubt", counted(doubtful, "line")) } else { String::new() };
        not_compared.push(format!("The pictures{lines}. {lack}."));
    } else {
        task.begin("Comparing pictures");
        pixels.drop_misreadings(&mut differences)?;
        differences.extend(pixels.differences(&alignment, &differences, &mut not_compared)?);
    }
    let [has_a, has_b] = stored.map(|it| !it.session.log.is_empty());
    not_compared
        .extend((has_a != has_b).then(|| format!("The log, since only {} has one.", if has_a { "A" } else { "B" })));
    if alignment.pairs.is_empty() {
        warnings.push("The two have no screen in common, so they may not be of the same task.".to_owned());
        not_compared.push("The pictures and the order of lines, for want of a screen in common.".to_owned());
    }
    let (mut more, untimed) = comparison::in_behaviour(stories, &alignment, &differences);
    let doubtful = Vec::from_iter(more.extract_if(.., |it| it.is_doubtful));
    not_compared.extend(doubtful.first().map(|first| {
        let (name, time) = if first.before.is_some() { ("A", first.a_time) } else { ("B", first.b_time) };
        format!(
            "{} that only one has, the first at {} in {name}. It may have an ordinary cause.",
            counted(doubtful.len(), "slight and doubtful event"),
            stamp(time)
        )
    }));
    differences.extend(more);
    let untimed = (untimed > 0).then(|| {
        format!(
            "The response times of {}: no log, touch dot or halo gives the moment of the press.",
            counted(untimed, "click")
        )
    });
    not_compared.extend(untimed.clone());
    let lost = stored.map(|it| &it.session.damage[..]);
    let unseen = comparison::drop_damaged(&mut differences, stories, &alignment, lost);
    let is_partial = lost.iter().any(|lost| !lost.is_empty());
    not_compared.extend(is_partial.then(|| {
        format!("Where one side is damaged, with {}. Record that side again.", counted(unseen, "possible difference"))
    }));
    differences.sort_by(|x, y| (x.kind as u8).cmp(&(y.kind as u8)).then(x.b_time.total_cmp(&y.b_time)));
    let (shared_screens, [a, b]) = (alignment.pairs.len(), stored.map(|it| it.id.clone()));
    let (sheet, clip, markdown) = Default::default();
    Ok(Comparison {
        a,
        b,
        differences,
        incidental,
        not_compared,
        untimed,
        shared_screens,
        is_partial,
        sheet,
        clip,
        markdown,
        warnings,
    })
}

/// What the session of the side `name` lacks for a full comparison.
fn gaps(name: &str, stored: &Stored, unread: usize) -> impl Iterator<Item = String> {
    let (session, about) = (&stored.session, &stored.session.about);
    let text = (about.stages.text != StageStatus::Done).then(|| format!("The text, since {name} has no screen text."));
    let unread = (unread > 0).then(|| format!("{} of {name} that could not be read.", counted(unread, "line")));
    let motion = session.measurements.is_none().then(|| {
        format!("Shifts, stalls, spinners and blanks, since an earlier version made {name}. Watch its video again.")
    });
    let rest = (about.range.start > 0.0 || about.range.end < about.source.duration).then(|| {
        let [start, end, length] = [about.range.start, about.range.end, about.source.duration].map(stamp);
        format!(
            "{name} was watched only from {start} to {end} of {length}, so what it seems to lack may be in the rest."
        )
    });
    [text, unread, motion, rest].into_iter().flatten()
}
