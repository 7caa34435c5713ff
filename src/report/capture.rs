//! What was captured of the screen, and how that went.

use crate::report::markdown::{code, plain};
use crate::session::capture::{AudioSource, Capture, CapturedArea, FrameStats, Kind};

pub fn area(area: &CapturedArea) -> String {
    let subject = match &area.title {
        Some(title) => format!("window {} {}", area.id, code(&title.chars().take(120).collect::<String>())),
        None => format!("the {} screen", area.id),
    };
    format!("{subject} ({}{})", area.bounds, area.rect.map(|rect| format!("; rect {rect}")).unwrap_or_default())
}

/// A clause to follow what is recorded. Empty without sound.
pub fn sound(sources: &[AudioSource]) -> String {
    let named = Vec::from_iter(sources.iter().map(AudioSource::to_string)).join(" and ");
    if named.is_empty() { named } else { format!(", with sound from {named}") }
}

/// One line on how a capture went.
pub fn evidence(capture: &Capture) -> String {
    let FrameStats { frames, requested_fps, achieved_fps, mean_spacing, longest_gap } = capture.pace;
    let [spacing, gap] = [mean_spacing, longest_gap].map(|seconds| (1000.0 * seconds).round());
    let subject =
        format!("Captured: {} through {}{}", area(&capture.target), capture.backend.name(), sound(&capture.audio));
    match capture.kind {
        Kind::Screenshot => subject,
        Kind::Wait => format!("{subject}, in {frames} looks with a longest gap of {gap} ms; those with news are kept"),
        Kind::Recording => format!(
            "{subject}; {frames} frames, {achieved_fps} fps achieved of {requested_fps} requested, mean spacing \
             {spacing} ms, longest gap {gap} ms (anything shorter may be missed). Ended: {}.",
            plain(&capture.ended.to_string())
        ),
    }
}
