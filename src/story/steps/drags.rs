//! A drag is a lasting effect that keeps up with the moving pointer, from one dwell to the next.

use crate::base::sorted::between;
use crate::base::time::to_millisecond;
use crate::story::steps::dwell::Dwell;
use crate::story::steps::{Evidence, Kind, Step};

const FEWEST_FRAMES: usize = 4;

pub(super) fn drags(evidence: Evidence, dwells: &[Dwell]) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for (from, to) in dwells.iter().zip(dwells.iter().skip(1)) {
        let moves = between(&evidence.seen.pointer, |it| it.time, from.end, to.start).len();
        let effects = between(&evidence.seen.effects, |it| it.start, from.end - 0.15, to.start);
        // A highlight that passes along a menu changes only as the pointer crosses a row, and what it leaves is undone.
        let carried =
            effects.iter().filter(|it| it.undone.is_none_or(|undone| undone > to.end) && it.end <= to.start + 0.5);
        let followed = carried.map(|it| it.followed as usize).sum::<usize>();
        let (across, down) = (from.point.x - to.point.x, from.point.y - to.point.y);
        let rows = down.unsigned_abs() as usize / from.size as usize;
        let is_drag = followed >= FEWEST_FRAMES + rows
            && (4 * moves..=8 * moves).contains(&(5 * followed))
            && across.abs().max(down.abs()) >= 2 * from.size;
        if !is_drag {
            continue;
        }
        match steps.last_mut().filter(|last| last.end == from.start && from.end - from.start < 0.5) {
            Some(last) => (last.end, last.to) = (to.start, Some(to.point)),
            None => {
                let step = Step {
                    to: Some(to.point),
                    ..Step::seen(Kind::Drag, to_millisecond(from.end - 0.001), to.start, 65)
                };
                steps.push(evidence.named(step, from.point, from.start));
            }
        }
    }
    steps
}
