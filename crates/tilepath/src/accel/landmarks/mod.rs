//! The ALT heuristic (Goldberg and Harrelson): distances from a few far-apart landmarks bound any
//! route from below, by the triangle inequality.
//!
//! The stored values need not be true distances. The bound is admissible as long as they are
//! *consistent*: no step changes a value by more than it costs. Blocking a cell cannot break that,
//! and an edit that does is repaired by lowering values.

mod prepare;
mod scale;

use prefetch_index::prefetch_index;
use scale::{Distance, Scale};

use super::Tables;
use crate::engine::{BucketQueue, Cost};
use crate::map::weight::{STRAIGHT, Weight};
use crate::terrain::{BLOCKED, Cell, Terrain, Traversal};

const COUNT: usize = 16;
/// Distances saturate here, which keeps them consistent on routes too long to count.
const UNREACHED: Distance = Distance::MAX;
/// The first, coarse scale must hold a route of this many steps.
const COARSE_RANGE: u64 = 30_000;
/// A cell's distance from each landmark.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Distances([Distance; COUNT]);

/// For each landmark, the range of its distances to a search's goal cells.
#[derive(Clone, Debug)]
pub(crate) struct LandmarkBounds {
    low: [Distance; COUNT],
    high: [Distance; COUNT],
    min_potential: u64,
    version: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Allocate,
    /// Finds each connected component, and a cell at one end of it for the first landmark.
    FindComponents {
        next: Cell,
    },
    Clear {
        next: Cell,
    },
    /// Runs Dijkstra's algorithm from one landmark of each component in turn.
    Fill {
        landmark: usize,
        next_component: usize,
    },
    /// Makes each landmark's distances consistent with the edited cells.
    Repair {
        landmark: usize,
        next: usize,
    },
    Ready,
}

/// What one run of Dijkstra's algorithm has found so far.
#[derive(Clone, Copy, Debug, Default)]
struct Flood {
    cells: usize,
    /// The best place for the next landmark, with its score.
    best: (u64, Cell),
}

#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    distances: Vec<Distances>,
    /// Coarse while the components are found, and then the finest that the map's size allows.
    scale: Scale,
    /// The weight that most others are multiples of.
    base_weight: Weight,
    /// The greatest distance seen from the first cell of a component.
    radius: Distance,
    stage: Stage,
    queue: BucketQueue,
    flood: Flood,
    /// Where the next landmark of each component goes.
    next_landmarks: Vec<Cell>,
    /// The edited cells that the repair in progress covers.
    repairing: Vec<Cell>,
    /// The edited cells that wait for the next repair.
    edited: Vec<Cell>,
    /// How many edits have changed a distance. Each may loosen the bounds a little.
    edit_count: usize,
    /// Changes whenever earlier [`LandmarkBounds`] may have become inadmissible.
    version: u64,
}

impl Landmarks {
    /// Starts a new preparation. Bounds from the landmarks that it replaces are no longer current.
    pub(super) fn new(terrain: &Terrain, tables: &Tables, replaced: Option<Self>) -> Self {
        let (common, min) = (tables.common_weight, tables.min_weight);
        let base_weight = (1..=4)
            .filter(|parts| common % parts == 0)
            .map(|parts| common / parts)
            .find(|part| min % part == 0)
            .unwrap_or(common);
        let version = replaced.map_or(0, |old| old.version + 1);
        Self {
            distances: Vec::with_capacity(terrain.layout.len()),
            scale: Scale::fitting(
                COARSE_RANGE * STRAIGHT * Cost::from(base_weight),
                base_weight,
            ),
            base_weight,
            radius: 0,
            stage: Stage::Allocate,
            queue: BucketQueue::new(1),
            flood: Flood::default(),
            next_landmarks: Vec::new(),
            repairing: Vec::new(),
            edited: Vec::new(),
            edit_count: 0,
            version,
        }
    }

    pub(super) fn is_ready(&self) -> bool {
        self.stage == Stage::Ready && self.edited.is_empty()
    }

    /// How many landmarks, from the first, are consistent with the map. Searches use each once it is.
    fn valid_landmarks(&self) -> usize {
        match self.stage {
            _ if !self.edited.is_empty() => 0,
            Stage::Allocate | Stage::FindComponents { .. } | Stage::Clear { .. } => 0,
            Stage::Fill { landmark, .. } | Stage::Repair { landmark, .. } => landmark,
            Stage::Ready => COUNT,
        }
    }

    /// Whether the map has changed so much that new landmarks would serve better than repaired ones.
    pub(super) fn needs_rebuild(&self, terrain: &Terrain) -> bool {
        self.edit_count + self.edited.len() > terrain.layout.len() / 16 + 64
    }

    /// Takes in an edit to a cell.
    pub(super) fn cell_changed(&mut self, terrain: &Terrain, cell: Cell, weight_changed: bool) {
        // Blocking a cell only removes steps.
        if !weight_changed && terrain.surface(cell) == BLOCKED {
            return;
        }
        // These edits will never be repaired, and the list must not grow if the rebuild never comes.
        if self.needs_rebuild(terrain) && !self.edited.is_empty() {
            self.version += 1;
            return;
        }
        if !weight_changed && self.is_ready() && self.is_consistent(terrain, cell) {
            return;
        }
        self.version += 1;
        self.edit_count += 1;
        if self.is_ready() {
            // Most edits open no short cut, and then only the cell's own distances change.
            for landmark in 0..COUNT {
                self.distances[cell].0[landmark] = self.min_via_neighbours(terrain, cell, landmark);
            }
            if self.is_consistent(terrain, cell) {
                return;
            }
        }
        self.edited.push(cell);
    }

    /// Takes in an edit to many cells. Testing each for consistency would cost more than the repair.
    pub(super) fn area_changed(&mut self, terrain: &Terrain, cells: impl Iterator<Item = Cell>) {
        self.version += 1;
        for cell in cells.filter(|&cell| terrain.surface(cell) != BLOCKED) {
            if self.needs_rebuild(terrain) && !self.edited.is_empty() {
                return;
            }
            self.edit_count += 1;
            self.edited.push(cell);
        }
    }

    fn min_via_neighbours(&self, terrain: &Terrain, cell: Cell, landmark: usize) -> Distance {
        let mut best = UNREACHED;
        let steps = |traversal| terrain.steps(cell, traversal).unwrap_or(0);
        let adjacent = steps(Traversal::Forward) | steps(Traversal::Backward);
        self.scale
            .for_each_neighbour(terrain, cell, adjacent, |other, cost| {
                best = best.min(self.distances[other].0[landmark].saturating_add(cost));
            });
        best
    }

    /// Whether the distances are consistent across every step that depends on the cell.
    fn is_consistent(&self, terrain: &Terrain, cell: Cell) -> bool {
        let mut is_consistent = true;
        for near in terrain.layout.with_neighbours(cell) {
            // Each such step starts at one of these cells, so following them forward finds all.
            let outgoing = terrain.steps(near, Traversal::Forward).unwrap_or(0);
            self.scale
                .for_each_neighbour(terrain, near, outgoing, |other, cost| {
                    let pairs = self.distances[near].0.iter().zip(self.distances[other].0);
                    is_consistent &= pairs.into_iter().all(|(a, b)| a.abs_diff(b) <= cost);
                });
        }
        is_consistent
    }

    /// What a search needs to estimate its cost to any of `goals`, or `None` if no landmark helps.
    pub(crate) fn goal_bounds(
        &self,
        terrain: &Terrain,
        goals: impl Iterator<Item = Cell>,
    ) -> Option<LandmarkBounds> {
        let valid = self.valid_landmarks();
        if valid == 0 {
            return None;
        }
        let (mut low, mut high, mut min_potential) = ([UNREACHED; COUNT], [0; COUNT], u64::MAX);
        for cell in goals {
            let row = self.distances[cell].0;
            // A blocked cell that has distances may be unblocked with no repair, so it counts too.
            if terrain.surface(cell) != BLOCKED || row != [UNREACHED; COUNT] {
                low = std::array::from_fn(|landmark| low[landmark].min(row[landmark]));
                high = std::array::from_fn(|landmark| high[landmark].max(row[landmark]));
                min_potential = min_potential.min(self.scale.potential(terrain, cell));
            }
        }
        let has_distances = low != [UNREACHED; COUNT];
        // The full range makes a landmark that is not valid yet contribute nothing.
        low[valid..].fill(0);
        high[valid..].fill(UNREACHED);
        let version = self.version;
        has_distances.then_some(LandmarkBounds {
            low,
            high,
            min_potential,
            version,
        })
    }

    pub(crate) fn is_current(&self, goal_bounds: &LandmarkBounds) -> bool {
        self.version == goal_bounds.version
    }

    /// A lower bound on the cost to the goals from a cell, given the cell's weight.
    #[inline(always)]
    pub(crate) fn lower_bound(
        &self,
        goal_bounds: &LandmarkBounds,
        cell: Cell,
        weight: Weight,
    ) -> Cost {
        let row = &self.distances[cell].0;
        let gaps: [Distance; COUNT] = std::array::from_fn(|landmark| {
            goal_bounds.low[landmark].saturating_sub(row[landmark])
                | row[landmark].saturating_sub(goal_bounds.high[landmark])
        });
        let max_gap = u64::from(gaps.into_iter().fold(0, Distance::max));
        (max_gap + goal_bounds.min_potential).saturating_sub(self.scale.potential_of(weight))
            * self.scale.unit
    }

    /// Prefetches what [`lower_bound`](Self::lower_bound) reads of a cell.
    #[inline(always)]
    pub(crate) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.distances, cell);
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
        assert!(grid.accel.landmarks().unwrap().edited.len() < 100);
    }
}
