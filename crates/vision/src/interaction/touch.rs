//! Finds touch dots: circles of even contrast that appear, perhaps move, and soon go.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use screenmind_core::geometry::{Point, Rect};
use screenmind_core::session::interaction::Touch;

use crate::change::difference::FramePair;
use crate::frame::Plane;

/// The number of directions in which a circle's edge is sampled.
const ANGLES: usize = 24;
/// A dot may be faint, or come with a faint ripple, so it is sought at several differences in luma.
const THRESHOLDS: [u8; 5] = [10, 15, 22, 32, 45];
/// The least step in luma at a dot's edge.
const FAINTEST: u8 = 7;
/// The least radius in pixels. Smaller discs are radio buttons, bullets and letters.
const SMALLEST_RADIUS: i32 = 8;
/// The most seconds that a dot may stay still. A disc that stays longer is part of the interface.
const LONGEST_PRESS: f64 = 2.5;
/// A dot is sought only in a change of at most this many tiles.
const MOST_TILES: usize = 400;
/// With more changed components than this, a round one is a letter or an icon.
const MOST_COMPONENTS: usize = 3;

/// Evenly spaced unit vectors, as (sine, cosine).
pub static DIRECTIONS: LazyLock<[(f32, f32); ANGLES]> =
    LazyLock::new(|| std::array::from_fn(|at| (TAU * at as f32 / ANGLES as f32).sin_cos()));

/// A dot that is on screen.
struct Held {
    touch: Touch,
    /// The strength of the dot's edge when it appeared.
    strength: u8,
    moved_at: f64,
}

pub struct TouchFinder {
    largest_radius: i32,
    held: Option<Held>,
    touches: Vec<Touch>,
}

impl TouchFinder {
    pub fn new(largest_radius: i32) -> Self {
        Self { largest_radius, held: None, touches: Vec::new() }
    }

    /// Whether a dot is shown, or was shown so recently that its effect may be yet to come.
    pub fn is_recent(&self, now: f64) -> bool {
        self.held.is_some() || self.touches.last().is_some_and(|last| now - last.end <= LONGEST_PRESS)
    }

    /// Follows the current dot, and searches `tiles` for a new one in places for which `was_calm` holds. Returns the
    /// boxes that a dot left and entered.
    pub fn push(&mut self, pair: FramePair, tiles: &[usize], was_calm: impl Fn(Rect) -> bool) -> Vec<Rect> {
        let (now, plane) = (pair.after.time, pair.after.luma());
        let mut boxes = Vec::new();
        if let Some(mut held) = self.held.take().filter(|held| now - held.moved_at <= LONGEST_PRESS) {
            let Touch { to, radius, .. } = held.touch;
            let least = (held.strength / 3).max(4);
            if edge_strength(plane, to, radius) >= least {
                self.held = Some(held);
            } else if let Some(centre) = moved_to(pair, to, radius, least.max(held.strength / 2)) {
                boxes.extend([disc(to, radius), disc(centre, radius)]);
                (held.touch.to, held.moved_at) = (centre, now);
                self.held = Some(held);
            } else {
                boxes.push(disc(to, radius));
                self.touches.push(Touch { end: now, ..held.touch });
            }
        }
        if tiles.len() <= MOST_TILES {
            let large = |&threshold: &u8| {
                let mut components = pair.components(tiles, threshold);
                components.retain(|it| it.area() >= 200);
                // A higher threshold could only leave smaller ones.
                Some(components).filter(|it| !it.is_empty())
            };
            let dot_among = |components: Vec<Rect>| {
                components
                    .iter()
                    .filter(|&&it| components.len() <= MOST_COMPONENTS && was_calm(it))
                    .find_map(|&it| self.new_disc(pair, it))
            };
            if let Some(held) = THRESHOLDS.iter().map_while(large).find_map(dot_among) {
                let bounds = disc(held.touch.to, held.touch.radius);
                // A round icon that has appeared must not hide the next touch, and a ripple is part of the last.
                if self.held.as_ref().is_none_or(|last| !bounds.overlaps(disc(last.touch.to, last.touch.radius))) {
                    boxes.push(bounds);
                    self.held = Some(held);
                }
            }
        }
        boxes
    }

    pub fn finish(self) -> Vec<Touch> {
        self.touches
    }

    /// The new dot in `bounds`, if any: the best circle that fits the box, which noise may have made a little larger.
    fn new_disc(&self, pair: FramePair, bounds: Rect) -> Option<Held> {
        let (before, after) = (pair.before.luma(), pair.after.luma());
        let (short, long) = (bounds.width().min(bounds.height()), bounds.width().max(bounds.height()));
        if 2 * long > 3 * short || !(SMALLEST_RADIUS..=self.largest_radius).contains(&(short / 2)) {
            return None;
        }
        // The circle must fill most of the box, which the loop of a 6 does not.
        let radii = (SMALLEST_RADIUS.max(short / 2 - 4).max((long - 5) * 3 / 8 + 1)..=short / 2).rev().step_by(2);
        let centres = |radius: i32| {
            bounds
                .grow(1 - radius, 1 - radius)
                .points()
                .step_by(1 + radius as usize / 12)
                .map(move |centre| (centre, radius))
        };
        let circles = radii.flat_map(centres).filter(|&(centre, radius)| is_likely(after, centre, radius, FAINTEST));
        let (strength, centre, radius) = circles
            .map(|(centre, radius)| (edge_strength(after, centre, radius), centre, radius))
            .max_by_key(|it| it.0)?;
        let is_rim = |&&direction: &&(f32, f32)| {
            let difference = |radius| {
                let at = along(centre, direction, radius);
                pair.at(at.x, at.y)
            };
            difference(radius + 3 + radius / 8) < (radius - 3..=radius + 1).map(difference).max().unwrap_or(0) / 2
        };
        let is_new = strength >= FAINTEST
            && strength / 2 > edge_strength(before, centre, radius)
            && DIRECTIONS.iter().filter(is_rim).count() >= ANGLES - 4
            && (radius - 2..=radius + 1).any(|ring| changes_evenly(pair, centre, ring))
            && is_plain(pair, centre, radius);
        let now = pair.after.time;
        is_new.then_some(Held {
            touch: Touch { start: now, end: now, from: centre, to: centre, radius },
            strength,
            moved_at: now,
        })
    }
}

/// Whether nearly all of a ring became lighter, or nearly all darker, by a similar amount. A new letter fails this.
fn changes_evenly(pair: FramePair, centre: Point, radius: i32) -> bool {
    let (before, after) = (pair.before.luma(), pair.after.luma());
    let change = |at: Point| {
        if after.bounds().grow(-1, -1).contains(at) {
            i32::from(smooth(after, at)) - i32::from(smooth(before, at))
        } else {
            0
        }
    };
    let mut changes = DIRECTIONS.map(|direction| change(along(centre, direction, radius)));
    let usual = *changes.select_nth_unstable(ANGLES / 2).1;
    usual.abs() >= 5 && changes.iter().filter(|&&it| 5 * it * usual.signum() >= 2 * usual.abs()).count() >= ANGLES - 7
}

/// A quick test for a circular edge, in only a few directions.
fn is_likely(plane: Plane, centre: Point, radius: i32, least: u8) -> bool {
    DIRECTIONS.iter().step_by(5).filter(|&&direction| step(plane, centre, direction, radius) < least).nth(1).is_none()
}

fn disc(centre: Point, radius: i32) -> Rect {
    centre.pixel().grow(radius, radius)
}

/// The point at `distance` pixels from `centre` in one of `DIRECTIONS`.
#[inline]
pub fn along(centre: Point, (down, across): (f32, f32), distance: i32) -> Point {
    let step = |share: f32| i32::from(crate::rounded(share * distance as f32));
    Point { x: centre.x + step(across), y: centre.y + step(down) }
}

/// The luma step across the circle's edge that five sixths of the directions reach.
fn edge_strength(plane: Plane, centre: Point, radius: i32) -> u8 {
    let mut steps = DIRECTIONS.map(|direction| step(plane, centre, direction, radius));
    *steps.select_nth_unstable(ANGLES / 6).1
}

fn step(plane: Plane, centre: Point, direction: (f32, f32), radius: i32) -> u8 {
    let points = (radius - 2..=radius + 2).map(|distance| along(centre, direction, distance));
    let levels = points.filter(|&it| plane.bounds().grow(-1, -1).contains(it)).map(|it| smooth(plane, it));
    let (least, most) = levels.fold((255, 0), |(least, most), level| (level.min(least), level.max(most)));
    most.saturating_sub(least)
}

/// The mean of four pixels, which evens out a GIF's dither.
fn smooth(plane: Plane, Point { x, y }: Point) -> u8 {
    plane.at(x, y).midpoint(plane.at(x - 1, y)).midpoint(plane.at(x, y - 1).midpoint(plane.at(x - 1, y - 1)))
}

/// Whether the disc has hardly more detail inside than was there before. A hand pointer or an icon has more.
fn is_plain(pair: FramePair, centre: Point, radius: i32) -> bool {
    let inside = disc(centre, radius / 2).intersect(pair.after.layout.bounds());
    let detail = |plane: Plane| {
        plane.rows(inside).flat_map(|row| row.windows(2)).map(|it| i64::from(it[0].abs_diff(it[1]))).sum::<i64>()
    };
    detail(pair.after.luma()) <= detail(pair.before.luma()) + 10 * inside.area()
}

/// The centre of a new disc of the same radius near `from`.
fn moved_to(pair: FramePair, from: Point, radius: i32, least: u8) -> Option<Point> {
    let (before, after) = (pair.before.luma(), pair.after.luma());
    let places = disc(from, 5 * radius).intersect(after.bounds()).points().filter(|it| it.x % 3 == 0 && it.y % 3 == 0);

    let scored =
        places.filter(|&at| is_likely(after, at, radius, least)).map(|at| (edge_strength(after, at, radius), at));
    let is_disc = |&(strength, at): &(u8, Point)| {
        let others = [
            edge_strength(before, at, radius),
            edge_strength(after, at, radius / 2),
            edge_strength(after, at, radius + 7),
        ];
        strength >= least && is_plain(pair, at, radius) && others.iter().all(|&other| other < strength / 2)
    };
    scored.filter(is_disc).max_by_key(|&(strength, _)| strength).map(|(_, at)| at)
}
