//! The home folder and the sessions in it. Nothing here knows of pixels.

pub mod downloads;
pub mod fingerprint;
mod head;
pub mod home;
pub mod jobs;
pub mod legacy;
mod made_here;
pub mod masking;
mod migration;
pub mod recordings;
pub mod session_folder;
pub mod sessions;
pub mod views;
