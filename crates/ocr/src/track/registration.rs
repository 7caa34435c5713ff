//! Matches a line whose pixels have moved by a fraction of a pixel, and not evenly along it, as when a hand-held camera
//! films the screen. The line is aligned in short blocks, each by block matching to half a pixel.
//!
//! What differs after that must be within the usual tolerance, or be spread evenly along the line, as noise is and an
//! edit is not.

use screenmind_core::geometry::Rect;
use screenmind_core::statistics::median;
use screenmind_vision::frame::Plane;

/// How far a block may be from where the one before it puts it, in half pixels.
const REACH: i32 = 2;
/// The same for the first block, which goes by the detected box.
const FIRST_REACH: i32 = 5;

/// The factor on the usual squared difference from which a glyph has changed.
const OUTLIER: f64 = 4.0;
/// The greatest squared difference that is noise, as a share of the squared ink. Another line differs evenly too.
const MOST_NOISE: f64 = 0.18;
/// The fewest long lines that must move alike. One alone may have been edited.
const FEWEST_SHAKEN: usize = 2;
/// How many lines are sought anywhere to find the movement, and in how many boxes each.
const MOST_PROBES: usize = 12;
const MOST_TRIES: usize = 4;

/// How the lines `before` have moved, if enough of them are found to have moved alike. `is_same` says whether a box of
/// `after` shows one of them.
pub fn movement(before: &[Rect], after: &[Rect], is_same: impl Fn(usize, usize) -> bool) -> Option<(i32, i32)> {
    let probes = Vec::from_iter((0..before.len()).filter(|&at| before[at].width() >= 3 * before[at].height()));
    let moved = |&from: &usize| {
        let mut alike = Vec::from_iter((0..after.len()).filter(|&to| are_alike_in_size(before[from], after[to])));
        alike.sort_by_key(|&to| before[from].distance(after[to]));
        let to = after[alike.into_iter().take(MOST_TRIES).find(|&to| is_same(from, to))?];
        Some((to.left - before[from].left, to.top - before[from].top))
    };
    let spread = probes.iter().step_by(probes.len().div_ceil(MOST_PROBES).max(1));
    let moves = Vec::from_iter(spread.filter(|_| probes.len() >= FEWEST_SHAKEN).filter_map(moved));
    let support = |own: &&(i32, i32)| {
        moves.iter().filter(|it| 2 * (it.0 - own.0).abs().max((it.1 - own.1).abs()) <= FIRST_REACH).count()
    };
    moves.iter().max_by_key(support).filter(|it| support(it) >= FEWEST_SHAKEN).copied()
}

/// Whether two boxes may be of one line at nearly one scale.
fn are_alike_in_size(a: Rect, b: Rect) -> bool {
    (a.height() - b.height()).abs() <= 2 + a.height() / 6 && (a.width() - b.width()).abs() <= 3 + a.width() / 50
}

/// The pixels of `plane` near `found`, resampled to lie on those of `line`, and with their grey mapped by `level`, and
/// where the line now is.
/// None as soon as a block's mean difference is over `limit` grey levels.
pub fn aligned(line: Plane, plane: Plane, found: Rect, level: &[u8; 256], limit: u32) -> Option<(Vec<u8>, Rect)> {
    let (width, height) = (line.width as i32, line.height as i32);
    let (mut pixels, blocks) = (vec![0; line.pixels.len()], (width / (4 * height)).max(1));
    let (mut offset, mut reach) = ((2 * found.left, 2 * found.top + found.height() - height), FIRST_REACH);
    let mut middle = offset;
    for at in 0..blocks {
        let block = Rect { left: width * at / blocks, right: width * (at + 1) / blocks, top: 0, bottom: height };
        let columns = block.left as usize..block.right as usize;
        let near = Window::cut(plane, block, offset, level);
        let difference = |to: (i32, i32)| -> u32 {
            let pairs = |y: usize| line.row(y)[columns.clone()].iter().zip(near.row(y, to));
            (0..line.height).map(|y| pairs(y).map(|(own, other)| u32::from(own.abs_diff(other))).sum::<u32>()).sum()
        };
        // One axis and then the other, since the rows of text align whatever the columns do.
        let along = |from: (i32, i32), (x, y): (i32, i32)| {
            let steps = (-reach..=reach).map(|step| (from.0 + step * x, from.1 + step * y));
            steps.map(|to| (difference(to), to)).min().unwrap_or((u32::MAX, from))
        };
        let (least, best) = along(along(offset, (0, 1)).1, (1, 0));
        if i64::from(least) > i64::from(limit) * block.area() {
            return None;
        }
        (offset, reach, middle) = (best, REACH, if at == blocks / 2 { best } else { middle });
        for (y, row) in pixels.chunks_exact_mut(line.width).enumerate() {
            row[columns.clone()].iter_mut().zip(near.row(y, best)).for_each(|(pixel, sample)| *pixel = sample);
        }
    }
    Some((pixels, Rect::new(middle.0 / 2, middle.1 / 2, width, height)))
}

/// The pixels within which one block of a line is sought.
struct Window {
    levels: Vec<u16>,
    area: Rect,
    block: Rect,
}

impl Window {
    /// Around `block` when it is moved by `offset` half pixels. The edges of `plane` are repeated beyond it.
    fn cut(plane: Plane, block: Rect, offset: (i32, i32), level: &[u8; 256]) -> Self {
        let area = block.shift(offset.0 >> 1, offset.1 >> 1).grow(FIRST_REACH / 2 + 1, FIRST_REACH / 2 + 1);
        let mut levels = Vec::with_capacity(area.area() as usize);
        for row in (area.top..area.bottom).map(|y| plane.row(y.clamp(0, plane.height as i32 - 1) as usize)) {
            let pixels = (area.left..area.right).map(|x| row[x.clamp(0, plane.width as i32 - 1) as usize]);
            levels.extend(pixels.map(|pixel| u16::from(level[usize::from(pixel)])));
        }
        Self { levels, area, block }
    }

    /// The block's row `y` when it is moved by `offset` half pixels.
    fn row(&self, y: usize, offset: (i32, i32)) -> impl Iterator<Item = u8> {
        let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(across, down)| {
            let (x, y) = (self.block.left + ((offset.0 + across) >> 1), y as i32 + ((offset.1 + down) >> 1));
            let start = (y - self.area.top) * self.area.width() + x - self.area.left;
            &self.levels[start as usize..][..self.block.width() as usize]
        });
        a.iter().zip(b).zip(c).zip(d).map(|(((a, b), c), d)| ((a + b + c + d + 2) / 4) as u8)
    }
}

/// Whether `line` and the `aligned` pixels differ no more in any glyph than noise makes them differ all along. It takes
/// several glyphs to tell.
pub fn differs_evenly(line: Plane, aligned: &[u8], background: u8) -> bool {
    let (mut errors, mut inks) = (vec![0.0; line.width], vec![0.0; line.width]);
    for (at, (&own, &other)) in line.pixels.iter().zip(aligned).enumerate() {
        errors[at % line.width] += f64::from(own.abs_diff(other)).powi(2);
        inks[at % line.width] += f64::from(own.abs_diff(background).max(other.abs_diff(background))).powi(2);
    }
    let [errors, inks] = [errors, inks]
        .map(|it| Vec::from_iter(it.windows((line.height / 2).max(1)).map(|glyph| glyph.iter().sum::<f64>())));
    let least_ink = inks.iter().sum::<f64>() / inks.len().max(1) as f64 / 2.0;
    let inked = || errors.iter().zip(&inks).filter(|it| *it.1 >= least_ink);
    let usual = median(inked().map(|it| *it.0));
    line.width >= 3 * line.height
        && median(inked().map(|(error, ink)| error / ink)).is_some_and(|share| share <= MOST_NOISE)
        && usual.is_some_and(|usual| errors.iter().all(|&it| it <= OUTLIER * usual))
}

#[cfg(test)]
mod tests {
    use screenmind_vision::frame::Frame;

    use super::*;
    use crate::detect::lines_near;
    use crate::drawing::frame;
    use crate::track::line_image::LineImage;

    /// `text` in a blurred frame with noise, turned so that its right end is `drop` pixels lower.
    fn filmed(text: &str, drop: f32, seed: u64) -> Frame {
        let (sharp, mut random) = (frame(&[(text, 10, 40)]), fastrand::Rng::with_seed(seed));
        let mut data = sharp.data.clone();
        for (y, x) in (10..230).flat_map(|y| (1..319).map(move |x| (y, x))) {
            let row = y as f32 - drop * x as f32 / 320.0;
            let blurred = |y: f32| (x - 1..=x).map(|x| f32::from(sharp.luma().at(x, y as i32))).sum::<f32>() / 2.0;
            let grey = blurred(row) * (1.0 - row.fract()) + blurred(row + 1.0) * row.fract();
            data[(y * 320 + x) as usize] = (grey + 12.0 * random.f32()) as u8;
        }
        sharp.with_data(data)
    }

    #[test]
    fn a_turned_line_is_the_same_and_an_edited_one_is_not() {
        let first = filmed("Total of the order: 43.50", 0.0, 1);
        let (rect, contrast) = lines_near(&first, &[first.layout.bounds()])[0];
        let (line, turned) = (LineImage::cut(&first, rect, contrast), filmed("Total of the order: 43.50", 2.5, 2));
        assert!(line.locate(&turned, rect).is_none() && line.locate_shaken(&turned, rect).is_some());
        for edited in ["Total of the order: 48.50", "Reply to the offer: 16.92", "Total of the order: 43.60"] {
            assert_eq!(line.locate_shaken(&filmed(edited, 2.5, 3), rect), None, "{edited}");
        }
    }

    #[test]
    fn one_line_alone_shows_no_movement() {
        let before = [0, 1, 2].map(|row| Rect::new(10, 30 * row, 100 + 40 * row, 12));
        let after = before.map(|it| it.shift(3, -2));
        assert_eq!(movement(&before, &after, |from, to| from == to), Some((3, -2)));
        assert_eq!(movement(&before, &after, |from, to| from == to && from == 0), None);
    }
}
