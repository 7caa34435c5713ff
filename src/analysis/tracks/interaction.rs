//! The interaction track: the pointer, touches, their effects, and typing.

use std::sync::Arc;

use tracing::trace_span;

use crate::analysis::tracks::{FrameStep, Track};
use crate::session::Session;
use crate::vision::difference::FramePair;
use crate::vision::frame::Frame;
use crate::vision::interaction::InteractionFinder;

pub fn start(first: &Arc<Frame>) -> Box<dyn Track> {
    Box::new(InteractionFinder::new(first.layout))
}

impl Track for InteractionFinder {
    fn push(&mut self, FrameStep { previous, frame, change, .. }: FrameStep) {
        let pair = FramePair { before: previous, after: frame };
        trace_span!("following the pointer").in_scope(|| self.push(pair, &change.tiles));
    }

    fn retouch(&self, frame: &Frame) -> Option<Frame> {
        self.without_pointer(frame)
    }

    fn store(self: Box<Self>, boundary: f64, session: &mut Session) {
        session.interaction.get_or_insert_default().append(self.finish(), boundary);
    }
}
