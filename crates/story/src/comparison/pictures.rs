//! Tells which differences between two pictures of the same screen are incidental, or already reported as text. The
//! pictures themselves are compared by the caller.

use screenmind_core::colour::name_of;
use screenmind_core::geometry::Rect;
use screenmind_core::session::interaction::PointerSample;
use screenmind_core::session::measurements::Burst;
use screenmind_core::session::motion::DynamicRegion;
use screenmind_core::sorted::between;

use crate::Story;
use crate::comparison::keys::is_volatile;
use crate::comparison::{Alignment, NEAR};
use crate::track::Placed;
use crate::words::{key, letters};

/// The most seconds that typing a line may take. A line is read only once it has been typed.
const LONGEST_TYPING: f64 = 10.0;
/// For how many seconds before it is first seen a pointer is assumed to have been resting on the screen.
const LONGEST_REST: u32 = 30;
/// Two runs of a task may make one change this many seconds apart, on the same screen.
const PACE: f64 = 5.0;
const MOST_MOMENTS: usize = 32;
/// An area that moves for longer than this many seconds is not compared.
const LASTING: f64 = 3.0;
/// The seconds that a lone change counts for, and the widest caret in pixels.
const STEP: f64 = 0.4;
const CARET: i32 = 6;
/// How far, in pixels, a pointer may be from where it was last seen. One that was lost on its way may be twice as far.
const NEAR_POINTER: i32 = 48;

/// The boxes to leave out of a picture comparison: the pointers, and the lines that differ, have moved or are clocks.
/// `None` if the two screens are scrolled to different positions.
pub fn explained(stories: [&Story; 2], alignment: &Alignment, times: [f64; 2]) -> Option<Vec<Rect>> {
    let (lines, mut boxes, mut moved) =
        ([0, 1].map(|side| stories[side].track.showing(times[side])), alignment.clocks.areas(), 0);
    for side in 0..2 {
        // A lone character is often an icon, whose colour matters.
        for line in lines[side].iter().filter(|it| letters(it.text()) >= 2) {
            let twins = || lines[1 - side].iter().filter(|other| key(other.text()) == key(line.text()));
            // One of the two boxes may have taken in a checkbox, which must still be compared.
            let is_in_place = |other: &Placed| {
                let (a, b) = (line.bounds, other.bounds);
                a.distance(b) <= 2 || a.share_in(b.grow(2, 2)).max(b.share_in(a.grow(2, 2))) >= 1.0
            };
            // A doubtful reading may have taken in a bar or an icon, and its text is not reported if the ink is the same.
            if is_volatile(line.text()) || !(twins().any(is_in_place) || line.span.is_doubtful()) {
                boxes.push(line.bounds.grow(line.bounds.height(), 3));
                moved += usize::from(twins().next().is_some() && !is_volatile(line.text()));
            }
        }
        boxes
            .extend(stories[side].interaction.and_then(|it| it.pointer_at(times[side])).map(|it| it.bounds.grow(6, 6)));
    }
    (3 * moved <= lines[0].len() + lines[1].len()).then_some(boxes)
}

/// The areas that keep moving for a reason other than typing, the pointer or a running clock, as a video does.
pub fn animated(story: &Story, alignment: &Alignment) -> Vec<Rect> {
    let Some(session) = story.session else { return Vec::new() };
    let bursts = session.measurements.as_ref().map(|it| &it.bursts);
    let is_typing = |burst: &Burst| {
        let mut runs = story.interaction.iter().flat_map(|it| &it.typing);
        runs.any(|run| burst.bounds.share_in(run.bounds.grow(run.bounds.height(), run.bounds.height())) > 0.8)
    };
    let keeps_moving = |region: &&DynamicRegion| {
        bursts.is_none_or(|bursts| {
            let own = bursts
                .iter()
                .filter(|it| it.start <= region.end && it.end >= region.start && it.bounds.overlaps(region.bounds));
            let unexplained =
                own.filter(|it| it.bounds.width() > CARET && !alignment.clocks.cover(it.bounds) && !is_typing(it));
            unexplained.map(|it| it.end - it.start + STEP).sum::<f64>() >= (region.end - region.start) / 2.0
        })
    };
    session
        .dynamic_regions
        .iter()
        .filter(|it| it.end - it.start > LASTING)
        .filter(keeps_moving)
        .map(|it| it.bounds)
        .collect()
}

/// A moment of each look that `bounds` had shortly before `time`, and shortly after. The other recording may have got
/// further, or less far.
pub fn other_moments(story: &Story, time: f64, bounds: Rect) -> [Vec<f64>; 2] {
    let bursts = story.session.and_then(|it| it.measurements.as_ref()).map_or(&[][..], |it| &it.bursts);
    let here = between(bursts, |it| it.start, time - PACE, time + PACE).iter().filter(|it| it.bounds.overlaps(bounds));
    let before = here.clone().rev().filter(|it| it.start <= time).map(|it| (it.start - NEAR).max(story.range.start));
    let after = here.filter(|it| it.end > time).map(|it| (it.end + NEAR).min(story.range.end));
    [before.take(MOST_MOMENTS).collect(), after.take(MOST_MOMENTS).collect()]
}

/// Whether the region at `bounds` is a hover effect, a caret, a line not yet read, or a pointer that has not moved yet
/// and so has not been located.
pub fn is_incidental(stories: [&Story; 2], times: [f64; 2], bounds: Rect, colours: [[u8; 3]; 2]) -> bool {
    let gains = [0, 1, 2].map(|channel| i32::from(colours[0][channel]) - i32::from(colours[1][channel]));
    let is_of_one_hue = gains.iter().max().zip(gains.iter().min()).is_some_and(|(high, low)| high - low < 40);
    let is_upright = bounds.width() <= 24 && (bounds.width() * 5 / 4..=40).contains(&bounds.height());
    let [a, b] = [0, 1].map(|side| {
        let pointer = stories[side].interaction.and_then(|it| it.pointer_at(times[side]));
        pointer.is_some_and(|it| bounds.grow(it.bounds.height(), it.bounds.height()).contains(it.tip))
    });
    let is_being_typed = (0..2).any(|side| {
        let track = &stories[side].track;
        let mut coming = track.starting(times[side], times[side] + LONGEST_TYPING).map(|id| track.spans[id].bounds);
        coming.any(|line| line.grow(line.height(), line.height() / 2).contains(bounds.centre()))
    });
    // Until it first moves, the pointer may be anywhere, and may shade what it rests on.
    let is_unlocated = |side: usize| {
        let seen = stories[side].interaction;
        let is_seen = |time: f64| seen.is_some_and(|it| it.pointer_at(time).is_some());
        !is_seen(times[side]) && (1..=LONGEST_REST).any(|later| is_seen(times[side] + f64::from(later)))
    };
    let is_shade = name_of(colours[0]) == name_of(colours[1]);
    // A pointer that changes shape over a control may be lost there.
    let samples = |side: usize| {
        stories[side].interaction.map_or(&[][..], |it| between(&it.pointer, |it| it.time, 0.0, times[side]))
    };
    let is_lost_here = |side: usize| {
        let reach = |it: &PointerSample| if it.bounds.area() == 0 { 2 * NEAR_POINTER } else { NEAR_POINTER };
        samples(side).last().is_some_and(|it| bounds.share_in(it.tip.pixel().grow(reach(it), reach(it))) > 0.9)
    };
    let pointers = (0..2).flat_map(|side| samples(side).iter().rev().take(64));
    let size = pointers.map(|it| it.bounds.width().max(it.bounds.height())).fold(32, i32::max);
    let may_be_pointer = (0..2).any(is_lost_here) && (is_of_one_hue || bounds.width().max(bounds.height()) <= size)
        || (0..2).any(is_unlocated) && (is_shade || (bounds.width() <= 32 && bounds.height() <= 40));
    // A pointer that a script moves in jumps may never be located, but the log says where it pressed.
    let is_pressed_here = |side: usize| {
        let mut points = between(stories[side].steps(), |it| it.time, times[side] - PACE, times[side] + PACE)
            .iter()
            .filter_map(|it| it.pressed_at());
        let is_unknown =
            stories[side].interaction.is_some_and(|it| it.input.is_some() && it.pointer_at(times[side]).is_none());
        is_unknown && is_upright && points.any(|point| bounds.grow(4, 4).contains(point))
    };
    (0..2).any(is_pressed_here) || a != b || may_be_pointer || (is_of_one_hue && (is_upright || is_being_typed))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{spans, story};

    #[test]
    fn a_box_that_took_in_a_checkbox_hides_nothing_and_a_line_that_moved_does() {
        for (left, right, count) in [(-23, 3, 0), (0, 23, 0), (23, 23, 2)] {
            let mut spans = [0; 2].map(|_| {
                spans("0-9 0 | Your test results\n0-9 1:6 | Keep the template\n0-9 2 | Close\n0-9 3 | Publish")
            });
            let bounds = &mut spans[1][1].bounds;
            (bounds.left, bounds.right) = (bounds.left + left, bounds.right + right);
            let stories = spans.each_ref().map(|spans| story(spans));
            let boxes = explained(stories.each_ref(), &Alignment::of(stories.each_ref()), [5.0; 2]);
            assert_eq!(boxes.map(|it| it.len()), Some(count), "{left}");
        }
    }

    #[test]
    fn a_line_that_differs_is_left_out_of_the_picture_unless_it_is_doubtful() {
        for (other, count) in [("0-9 1 | coverage 71%", 2), ("0-9 1 doubtful | D coverage 84%", 1)] {
            let spans = ["0-9 1 | coverage 84%", other].map(|it| spans(&format!("0-9 0 | Your test results\n{it}")));
            let stories = spans.each_ref().map(|spans| story(spans));
            let boxes = explained(stories.each_ref(), &Alignment::of(stories.each_ref()), [5.0; 2]);
            assert_eq!(boxes.map(|it| it.len()), Some(count));
        }
    }
}
