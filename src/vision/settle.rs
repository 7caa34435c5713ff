//! Decides when a changed region is worth looking at for text.

use crate::base::geometry::Rect;
use crate::vision::activity::Activity;
use crate::vision::change::Change;
use crate::vision::grid::{Grid, TILE};

/// A region that has not changed for this many seconds has settled.
pub const SETTLE: f64 = 0.06;
/// Changes this many tiles apart belong together: the lines of a scrolling page must be looked at as one.
const REGION_GAP: i32 = 3;

pub struct Settling {
    grid: Grid,
    /// When each tile first changed after it was last looked at.
    unseen_since: Vec<Option<f64>>,
    /// The regions those tiles form.
    regions: Vec<Rect>,
    /// Where something appeared all at once. It may be gone with the next frame.
    sudden: Vec<Rect>,
    /// The seconds between looks at a region that does not settle.
    patience: f64,
}

impl Settling {
    /// Begins with the whole first frame unseen.
    pub fn new(grid: Grid, now: f64, patience: f64) -> Self {
        let everything = vec![grid.bounds];
        let unseen_since = vec![Some(now); grid.count()];
        Self { grid, unseen_since, regions: everything.clone(), sudden: everything, patience }
    }

    /// Notes a change, before `activity` hears of it.
    pub fn record(&mut self, change: &Change, time: f64, activity: &Activity) {
        if change.tiles.is_empty() {
            return;
        }
        for &tile in &change.tiles {
            self.unseen_since[tile].get_or_insert(time);
        }
        self.regions =
            self.grid.regions((0..self.grid.count()).filter(|&tile| self.unseen_since[tile].is_some()), REGION_GAP);
        let woken: Vec<usize> = change.tiles.iter().copied().filter(|&tile| activity.is_at_rest(tile, time)).collect();
        self.sudden = self.dominated_by(&woken, change, 0.3);
    }

    /// The regions to look at in the picture shown between two times, given the change that ends it.
    pub fn due(
        &self,
        (shown_since, now): (f64, f64),
        next: &Change,
        activity: &Activity,
        has_scrolled_far: impl Fn(Rect) -> bool,
    ) -> Vec<Rect> {
        let wiped = self.dominated_by(&next.erased, next, 0.7);
        let is_due = |region: &Rect| {
            self.sudden.contains(region)
                || wiped.contains(region)
                || now - activity.last_change_in(*region) >= SETTLE
                || self.first_change_in(*region).is_some_and(|since| now - since >= self.patience)
                || (activity.last_change_in(*region) >= shown_since && has_scrolled_far(*region))
        };
        self.regions.iter().copied().filter(is_due).collect()
    }

    pub fn unseen(&self) -> &[Rect] {
        &self.regions
    }

    /// Marks a region as looked at.
    pub fn seen(&mut self, region: Rect) {
        self.regions.retain(|&other| other != region);
        self.sudden.retain(|&other| other != region);
        self.grid.tiles_in(region).for_each(|tile| self.unseen_since[tile] = None);
    }

    pub fn first_change_in(&self, rect: Rect) -> Option<f64> {
        self.grid.tiles_in(rect).filter_map(|tile| self.unseen_since[tile]).reduce(f64::min)
    }

    /// The regions in which `tiles` are over `share` of the change, and somewhere wider than a pointer.
    fn dominated_by(&self, tiles: &[usize], change: &Change, share: f64) -> Vec<Rect> {
        if tiles.is_empty() || self.regions.is_empty() {
            return Vec::new();
        }
        let word = (3 * TILE as i32).max(self.grid.bounds.width() / 40);
        let (some, all) = (self.grid.runs(tiles.iter().copied()), self.grid.runs(change.tiles.iter().copied()));
        let area =
            |runs: &[Rect], region: Rect| runs.iter().map(|run| run.intersect(region).area()).sum::<i64>() as f64;
        let dominated = |&region: &Rect| {
            some.iter().any(|run| run.width() >= word && run.overlaps(region))
                && area(&some, region) > share * area(&all, region)
        };
        self.regions.iter().copied().filter(dominated).collect()
    }
}
