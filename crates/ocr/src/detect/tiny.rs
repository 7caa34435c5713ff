//! Extends a line of tiny print to its ends. Its blurred letters run together, so the edge-based detector can mistake a
//! stretch of them for a rule or for dither, and the remainder would be read as a false word.

use screenmind_core::geometry::Rect;
use screenmind_vision::frame::Plane;

use crate::detect::contrast::Contrast;

/// Greatest height of tiny print, in pixels.
pub const TINY: i32 = 9;

/// Extends the tiny ones of `lines`, and joins lines that then meet.
pub fn extend(luma: Plane, lines: &mut Vec<(Rect, Contrast)>) {
    let mut at = 0;
    while let Some(&(rect, contrast)) = lines.get(at) {
        let longer = if contrast.is_on_plain { extended(luma, rect, contrast) } else { rect };
        let met = |&other: &usize| other != at && longer != rect && lines[other].0.overlaps(longer);
        let met = Vec::from_iter((0..lines.len()).filter(met).filter(|&other| lines[other].0.shares_row(rect)));
        let whole = met.iter().fold(longer, |whole, &other| whole.union(lines[other].0));
        if 2 * whole.height() <= 3 * rect.height() {
            let strongest = met.iter().map(|&other| lines[other].1).chain([contrast]).max_by_key(|it| it.amount());
            lines[at] = (whole, strongest.unwrap_or(contrast));
            for &other in met.iter().rev() {
                lines.remove(other);
                at -= usize::from(other < at);
            }
        }
        at += 1;
    }
}

/// `rect` extended both ways over ink that has no gap wider than a word space.
fn extended(luma: Plane, rect: Rect, contrast: Contrast) -> Rect {
    let (height, around) = (rect.height(), rect.grow(0, 2));
    if height > TINY || rect.width() < 2 * height || around.intersect(luma.bounds()) != around {
        return rect;
    }
    let has_ink = |x: i32, y: i32| contrast.intensity(luma.at(x, y)) >= contrast.amount() / 4;
    let follow = |from: i32, step: i32| {
        let mut end = from;
        for x in (1..).map(|count| from + count * step).take_while(|x| (0..luma.width as i32).contains(x)) {
            // Anything that reaches above or below the line is a border, an icon or a picture.
            if 3 * (x - end).abs() > 2 * height + 3 || has_ink(x, around.top) || has_ink(x, around.bottom - 1) {
                break;
            }
            // Letters fill several rows of a column, where a rule or an underline fills one or two.
            end = if (rect.top..rect.bottom).filter(|&y| has_ink(x, y)).count() >= 3 { x } else { end };
        }
        // A shorter extension may be an icon.
        if (end - from).abs() >= 2 * height { end } else { from }
    };
    Rect { left: follow(rect.left, -1), right: follow(rect.right - 1, 1) + 1, ..rect }
}

#[cfg(test)]
mod tests {
    use super::*;
    use screenmind_vision::frame::Frame;

    #[test]
    fn two_pieces_that_tiny_print_connects_are_one_line() {
        let pieces = [Rect::new(10, 20, 25, 7), Rect::new(66, 20, 25, 7)];
        for (width, expected) in [(52, vec![pieces[0].union(pieces[1])]), (0, pieces.to_vec())] {
            let frame = Frame::drawn(0.0, &[(Rect::new(38, 22, width, 4), 60)]);
            let mut lines = pieces.map(|rect| (rect, Contrast::plain(128, 28))).to_vec();
            extend(frame.luma(), &mut lines);
            assert_eq!(Vec::from_iter(lines.iter().map(|line| line.0)), expected);
        }
    }

    #[test]
    fn a_line_goes_on_over_letters_and_not_over_a_gap_an_icon_a_rule_or_a_picture() {
        let right = |[x, y, width, height]: [i32; 4]| {
            let frame = Frame::drawn(0.0, &[(Rect::new(x, y, width, height), 60)]);
            extended(frame.luma(), Rect::new(10, 20, 25, 7), Contrast::plain(128, 28)).right
        };
        let beside = [[38, 22, 30, 4], [42, 22, 30, 4], [37, 21, 6, 6], [35, 23, 30, 1], [37, 10, 30, 30]];
        assert_eq!(beside.map(right), [68, 35, 35, 35, 35]);
    }
}
