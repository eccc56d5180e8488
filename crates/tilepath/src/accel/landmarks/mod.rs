//! The ALT heuristic (Goldberg and Harrelson): distances from a few far-apart landmarks give a lower bound on any
//! route, by the triangle inequality.
//!
//! Each cell has a row of distances. A *lane* is one column of those rows. The values do not have to be true distances.
//! A lane's bound is admissible as long as the lane is *consistent*: no step raises its value by more than the step
//! costs.
//!
//! Blocking a cell cannot break consistency. An edit that does break it gives the lane *slack*, which is the most that
//! any route can have gained on the lane's values. Bounds are lowered by the slack until the lane has been repaired, so
//! an edit of one cell never takes the landmarks out of use.

mod edits;
mod flood;
mod graph;
mod neighbours;
mod prepare;
mod scale;
mod scratch;

use prefetch_index::prefetch_index;
use prepare::Stage;
use scale::{Distance, Scale};
use scratch::SharedScratch;

use super::{CellTable, Summary, new_epoch};
use crate::engine::Cost;
use crate::map::weight::{STRAIGHT, Weight};
use crate::terrain::{Cell, Terrain};

/// A row fills one cache line.
const LANES: usize = 32;
/// Distances saturate here, which keeps them consistent on routes too long to count.
const UNREACHED: Distance = Distance::MAX;
/// The first, coarse scale must be able to represent a route of this many steps.
const COARSE_RANGE: u64 = 30_000;

type Lanes = [Distance; LANES];

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Row(Lanes);

/// For each lane, the range of its values over a search's goal cells, widened by its slack.
#[derive(Clone, Debug)]
pub(crate) struct LandmarkBounds {
    low: Lanes,
    high: Lanes,
    min_potential: u64,
    epoch: u64,
    version: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    rows: Vec<Row>,
    /// Coarse while the components are found, and then the finest that the map's size allows.
    scale: Scale,
    /// The weight that most other weights are multiples of.
    base_weight: Weight,
    stage: Stage,
    scratch: SharedScratch,
    /// How many lanes, from the first, have been filled.
    filled: usize,
    /// The slack of each lane. It is [`UNREACHED`] for a lane that is not filled, or is being repaired.
    slack: Lanes,
    /// For each lane, the cells that its next repair starts from.
    seeds: [Vec<u32>; LANES],
    /// The edited cells that have not been processed. While there are any, the landmarks are out of use.
    deferred: Vec<u32>,
    /// How many edits have changed a distance. Each may loosen the bounds a little.
    edit_count: usize,
    /// After this many edits, rebuilding the landmarks is better than repairing them.
    edit_limit: usize,
    /// Edits have been dropped, so the landmarks must be rebuilt.
    is_outdated: bool,
    /// Changes whenever earlier estimates may have become too high. No two sets of landmarks have the same epoch.
    epoch: u64,
    /// Changes whenever a lane goes into use or out of it.
    version: u64,
}

impl Landmarks {
    /// Starts a new preparation.
    pub(super) fn new(terrain: &Terrain, cell_table: &CellTable, summary: Summary) -> Self {
        let (common, min) = (summary.common_weight, summary.min_weight);
        let base_weight = (1..=4)
            .filter(|parts| common % parts == 0)
            .map(|parts| common / parts)
            .find(|part| min % part == 0)
            .unwrap_or(common);
        let (len, range) = (
            terrain.layout.len(),
            COARSE_RANGE * STRAIGHT * Cost::from(base_weight),
        );
        Self {
            rows: Vec::with_capacity(len),
            scale: Scale::fitting(
                range,
                base_weight,
                terrain.layout.shape,
                cell_table.is_rough(),
                summary.diagonal,
            ),
            base_weight,
            stage: Stage::Allocate,
            scratch: SharedScratch::with_capacity(len),
            filled: 0,
            slack: [UNREACHED; LANES],
            seeds: Default::default(),
            deferred: Vec::new(),
            edit_count: 0,
            edit_limit: len / 16 + 64,
            is_outdated: false,
            epoch: new_epoch(),
            version: 0,
        }
    }

    pub(super) fn is_ready(&self) -> bool {
        self.slack == [0; LANES] && self.deferred.is_empty() && !self.needs_rebuild()
    }

    /// Whether the map has changed so much that rebuilding the landmarks is better than repairing them.
    pub(super) fn needs_rebuild(&self) -> bool {
        self.is_outdated || self.edit_count > self.edit_limit
    }

    pub(super) fn has_deferred(&self) -> bool {
        !self.deferred.is_empty()
    }

    fn is_in_use(&self) -> bool {
        self.filled > 0 && self.deferred.is_empty() && !self.is_outdated
    }

    /// What a search needs to estimate its cost to any of `goals`, or `None` if no landmark helps.
    pub(crate) fn goal_bounds(
        &self,
        cell_table: &CellTable,
        goals: impl Iterator<Item = Cell>,
    ) -> Option<LandmarkBounds> {
        if !self.is_in_use() {
            return None;
        }
        let (mut low, mut high, mut min_potential) = ([UNREACHED; LANES], [0; LANES], u64::MAX);
        for cell in goals {
            let (row, is_walkable) = (self.rows[cell].0, cell_table[cell].is_walkable());
            // A blocked cell that has distances may be unblocked with no repair, so it counts too.
            if is_walkable || row != [UNREACHED; LANES] {
                low = std::array::from_fn(|lane| low[lane].min(row[lane]));
                high = std::array::from_fn(|lane| high[lane].max(row[lane]));
                let potential = u64::from(is_walkable) * self.scale.potential(cell_table, cell);
                min_potential = min_potential.min(potential);
            }
        }
        // A directed lane bounds routes in one direction only, so it gets infinite slack for the other direction.
        let slack = |lane: usize, unbounded_parity: usize| {
            let is_unbounded = self.scale.is_directed && lane % 2 == unbounded_parity;
            if is_unbounded {
                UNREACHED
            } else {
                self.slack[lane]
            }
        };
        (low != [UNREACHED; LANES]).then(|| LandmarkBounds {
            low: std::array::from_fn(|lane| low[lane].saturating_sub(slack(lane, 1))),
            high: std::array::from_fn(|lane| high[lane].saturating_add(slack(lane, 0))),
            min_potential,
            epoch: self.epoch,
            version: self.version,
        })
    }

    /// Whether the estimates that were made with some bounds are still admissible.
    pub(crate) fn upholds(&self, goal_bounds: &LandmarkBounds) -> bool {
        self.epoch == goal_bounds.epoch && self.is_in_use()
    }

    /// Whether these bounds may be used for more estimates.
    pub(crate) fn is_current(&self, goal_bounds: &LandmarkBounds) -> bool {
        self.upholds(goal_bounds) && self.version == goal_bounds.version
    }

    /// A lower bound on the cost to the goals from a cell, given the cell's weight.
    #[inline(always)]
    pub(crate) fn lower_bound(
        &self,
        goal_bounds: &LandmarkBounds,
        cell: Cell,
        weight: Weight,
    ) -> Cost {
        let row = &self.rows[cell].0;
        let gaps: Lanes = std::array::from_fn(|lane| {
            goal_bounds.low[lane].saturating_sub(row[lane])
                | row[lane].saturating_sub(goal_bounds.high[lane])
        });
        let max_gap = u64::from(gaps.into_iter().fold(0, Distance::max));
        (max_gap + goal_bounds.min_potential).saturating_sub(self.scale.potential_of(weight))
            * self.scale.unit
    }

    /// Prefetches what [`lower_bound`](Self::lower_bound) reads of a cell.
    #[inline(always)]
    pub(crate) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.rows, cell);
    }
}

#[cfg(test)]
mod tests {
    use crate::{NavGrid, NavPos};

    #[test]
    fn a_map_that_is_never_prepared_again_keeps_a_bounded_list_of_edits() {
        let mut grid = NavGrid::new(16, 16).unwrap();
        grid.prepare(u32::MAX);
        for edit in 0..5000 {
            let weight = if edit % 2 == 0 { 0.1 } else { 9.0 };
            grid.set_weight(NavPos::new(8, 8), weight).unwrap();
        }
        assert!(!grid.is_prepared());
        let tables = grid.tables();
        let landmarks = tables.landmarks.as_ref().unwrap();
        assert!(landmarks.seeds.iter().all(|seeds| seeds.len() < 1000));
    }
}
