//! The motion track: the strongest transitions, and the intervals in which the picture keeps changing.

use std::sync::Arc;

use crate::analysis::tracks::{FrameStep, Track};
use crate::session::Session;
use crate::vision::frame::Frame;
use crate::vision::motion::MotionFinder;

pub fn start(_: &Arc<Frame>) -> Box<dyn Track> {
    Box::new(MotionFinder::default())
}

impl Track for MotionFinder {
    fn push(&mut self, FrameStep { frame, change, activity, .. }: FrameStep) {
        self.push(frame.time, change, activity, frame.layout.bounds());
    }

    fn store(self: Box<Self>, boundary: f64, session: &mut Session) {
        match &mut session.motion {
            Some(earlier) => earlier.append(self.finish(), boundary),
            none => *none = Some(self.finish()),
        }
    }
}
