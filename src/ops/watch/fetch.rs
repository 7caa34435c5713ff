//! From a URL to a video in `downloads`, fetching no more than is needed.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::base::files::digest;
use crate::base::task::Task;
use crate::base::time::{Time, TimeRange, stamp};
use crate::media::probe::probe;
use crate::media::site::{Inspected, Site};
use crate::session::source::Page;
use crate::store::downloads::{Download, Downloads, Record};
use crate::store::home::Home;

/// A video shorter than this many seconds is always fetched whole.
const WORTH_CUTTING: f64 = 120.0;
/// Fetched beyond a part's ends, so that the frames at its edges are there.
const MARGIN: f64 = 2.0;

pub fn fetch(home: &Home, site: &Site, (start, end): (Option<Time>, Option<Time>)) -> Result<Download> {
    let Site { config, link, task, .. } = *site;
    let downloads = Downloads::of(home)?;
    let wanted = |duration: Option<f64>| {
        duration.map(|duration| TimeRange { start: 0.0, end: duration }.narrow(start, end)).transpose()
    };
    let will_do = |record: &Record| {
        let covers = |part: TimeRange| {
            wanted(record.page.duration)
                .ok()
                .flatten()
                .is_some_and(|range| part.contains(range.start) && part.contains(range.end))
        };
        record.max_height == config.download_max_height && record.part.is_none_or(covers)
    };
    let known = downloads.find(|record| record.is_of(&link.url) && will_do(record));
    let old = match known {
        Some(download) if !download.record.is_from_first_release() => return Ok(download),
        old => old,
    };
    task.begin("Looking up the video");
    let mut video = match (site.inspect(), old) {
        (Err(_), Some(download)) if task.check().is_ok() => return Ok(download),
        (video, _) => video?,
    };
    ensure!(
        !video.is_live(),
        "{link} is a live stream. Watch it once it has ended, or record a part of it and give the file."
    );
    // One video has many addresses, and another process may be fetching it now.
    let _fetching = home.claim(&format!("download-{}", &digest(&video.url)[..2]), task)?;
    let is_same = |record: &Record| record.is_of(&video.url) || record.is_of(&link.url);
    if let Some(mut download) = downloads.find(|record| is_same(record) && will_do(record)) {
        download.record.add_urls([&link.url, &video.url]);
        download.record.page = Page { duration: download.record.page.duration, ..video.page };
        download.save_record()?;
        return Ok(download);
    }
    video.page.duration = video.page.duration.or_else(|| site.measure(&video));
    let duration = video.page.duration;
    let part = wanted(duration)?.zip(duration).filter(|&(range, duration)| {
        range.length() < duration
            && (refuse(site, &video, None).is_err() || (duration >= WORTH_CUTTING && 2.0 * range.length() <= duration))
    });
    let part = part.map(|(range, duration)| TimeRange {
        start: (range.start - MARGIN).max(0.0),
        end: (range.end + MARGIN).min(duration),
    });
    let get = |part: Option<TimeRange>| {
        refuse(site, &video, part)?;
        task.begin("Downloading");
        let workplace = downloads.workplace(&format!("{} {part:?} {}", video.url, config.download_max_height))?;
        let finished = site.download(&video, part, &workplace)?;
        if part.is_some() && !holds_anything(&finished, task) {
            std::fs::remove_dir_all(&workplace)?;
            bail!(
                "The site does not let a part of {link} be fetched, and the whole is over the limits in config.json."
            );
        }
        let mut record = Record::new(video.page.clone(), part, config.download_max_height);
        record.add_urls([&link.url, &video.url]);
        downloads.admit(&finished, record).inspect(|_| drop(std::fs::remove_dir_all(workplace)))
    };
    match get(part) {
        Err(_) if part.is_some() && task.check().is_ok() && refuse(site, &video, None).is_ok() => get(None),
        result => result,
    }
}

/// From a server that cannot seek, ffmpeg saves an empty shell and calls it a success.
fn holds_anything(path: &Path, task: &Task) -> bool {
    probe(path, task).is_ok_and(|media| media.duration > 0.0 && (media.video.is_some() || !media.audio.is_empty()))
}

fn refuse(site: &Site, video: &Inspected, part: Option<TimeRange>) -> Result<()> {
    let (whole, limit) = (video.page.duration, site.config.download_max_duration);
    let length = part.map(TimeRange::length).or(whole).unwrap_or(0.0);
    ensure!(
        length <= limit + 2.0 * MARGIN,
        "That is {} of video, over the limit of {}. Give start_time and end_time to fetch a part, or raise download_max_duration in config.json.",
        stamp(length),
        stamp(limit)
    );
    site.refuse_size(video.bytes().unwrap_or(0.0) * whole.map_or(1.0, |whole| length / whole))
}
