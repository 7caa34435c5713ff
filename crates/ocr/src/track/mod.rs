//! Follows lines from frame to frame by their pixels, and joins what was seen of them into spans.

pub mod boundary;
mod cache;
mod candidate;
mod confidence;
mod correspondence;
pub mod joining;
pub mod line_image;
pub mod observation;
mod occlusion;
mod overlay;
mod padded;
mod pieces;
mod registration;
mod shifts;
mod similarity;
mod tracked_line;
pub mod tracker;
mod unread;
