//! Image analysis of video frames: the change map, cuts and flashes, the pointer and typing, keyframe choice, and
//! conversion to pictures. It works in memory, and opens no files and starts no processes.

pub mod change;
pub mod events;
pub mod frame;
pub mod interaction;
pub mod keyframes;
pub mod picture;

/// Whatever is shown for less than this many seconds is a brief event. Just under a half, so that
/// rounded timestamps do not turn half a second into one.
pub const BRIEF: f64 = 0.495;

/// The nearest integer, which adding the constant leaves in the low bits. `f32::round` is a library call, and a plain cast
/// is not vectorised.
#[inline]
pub fn rounded(value: f32) -> i16 {
    (value + 12_582_912.0).to_bits() as i16
}
