//! The ALT heuristic (Goldberg and Harrelson): distances from a few far-apart landmarks bound any
//! route from below, by the triangle inequality.
//!
//! The stored values need not be true distances. The bound is admissible as long as they are
//! *consistent*: no step changes a value by more than it costs. Blocking a cell cannot break that,
//! and an edit that does is repaired by lowering values.

mod scale;

use prefetch_index::prefetch_index;
use scale::{Distance, Scale};

use super::{CellTable, Tables};
use crate::engine::{BucketQueue, Cost, OpenList};
use crate::map::weight::{STRAIGHT, Weight};
use crate::terrain::{BLOCKED, Cell, Terrain};

const COUNT: usize = 16;
/// Distances saturate here, which keeps them consistent on routes too long to count.
const UNREACHED: Distance = Distance::MAX;
/// Smaller components get no landmarks, as searching them is quick anyway.
const MIN_COMPONENT_CELLS: usize = 32;
/// How many cells are cleared or skipped for one unit of budget.
const CELLS_PER_UNIT: usize = 16;
/// The first, coarse scale must hold a route of this many steps.
const COARSE_RANGE: u64 = 30_000;
/// The landmark whose distances are borrowed to find the components. It is filled last.
const SCRATCH: usize = COUNT - 1;

/// A cell's distance from each landmark.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Distances([Distance; COUNT]);

impl Distances {
    /// How good a place the cell is for the next landmark, judged by landmarks `first` to `last`.
    ///
    /// A landmark helps where it lies beyond the start or the target. So it should be far from the
    /// nearest other landmark, and at the edge of the map, where the furthest one is furthest.
    #[inline]
    fn score(&self, first: usize, last: usize) -> u64 {
        let distances = self.0[first..=last].iter();
        let (min, max) = distances.fold((Distance::MAX, 0), |(min, max), &distance| {
            (min.min(distance), max.max(distance))
        });
        u64::from(min) * u64::from(max).pow(2)
    }
}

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
    /// The best place for the next landmark, with its [score](Distances::score).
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
    pub(crate) fn new(terrain: &Terrain, tables: &Tables, replaced: Option<Self>) -> Self {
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

    pub(crate) fn is_ready(&self) -> bool {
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
    pub(crate) fn needs_rebuild(&self, terrain: &Terrain) -> bool {
        self.edit_count + self.edited.len() > terrain.layout.len() / 16 + 64
    }

    /// Takes in an edit that changed a cell's weight, or left it walkable.
    pub(crate) fn cell_changed(&mut self, terrain: &Terrain, cell: Cell, weight_changed: bool) {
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

    fn min_via_neighbours(&self, terrain: &Terrain, cell: Cell, landmark: usize) -> Distance {
        let mut best = UNREACHED;
        let adjacent = terrain
            .neighbourhood(cell)
            .map_or(0, |near| near.outgoing() | near.incoming());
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
            let outgoing = terrain
                .neighbourhood(near)
                .map_or(0, |near| near.outgoing());
            self.scale
                .for_each_neighbour(terrain, near, outgoing, |other, cost| {
                    let pairs = self.distances[near].0.iter().zip(self.distances[other].0);
                    is_consistent &= pairs.into_iter().all(|(a, b)| a.abs_diff(b) <= cost);
                });
        }
        is_consistent
    }

    /// Does at most `budget` units of work, and returns how many it did.
    pub(crate) fn advance(
        &mut self,
        terrain: &Terrain,
        cell_table: &CellTable,
        budget: u32,
    ) -> u32 {
        let mut used = 0;
        while used < budget && !self.is_ready() {
            self.work_once(terrain, cell_table);
            used += 1;
        }
        used
    }

    fn work_once(&mut self, terrain: &Terrain, cell_table: &CellTable) {
        let len = terrain.layout.len();
        let stage = self.stage;
        self.stage = match stage {
            Stage::Allocate => {
                self.distances.resize(
                    len.min(self.distances.len() + 4),
                    Distances([UNREACHED; COUNT]),
                );
                if self.distances.len() < len {
                    Stage::Allocate
                } else {
                    Stage::FindComponents { next: 0 }
                }
            }
            Stage::FindComponents { .. }
                if self.expand_next(terrain, cell_table, SCRATCH, SCRATCH) =>
            {
                return;
            }
            Stage::FindComponents { next } => self.find_components(cell_table, next, len),
            Stage::Clear { next } => {
                let end = len.min(next + CELLS_PER_UNIT);
                self.distances[next..end]
                    .iter_mut()
                    .for_each(|row| row.0[SCRATCH] = UNREACHED);
                if end < len {
                    Stage::Clear { next: end }
                } else {
                    Stage::Fill {
                        landmark: 0,
                        next_component: 0,
                    }
                }
            }
            Stage::Fill { landmark, .. } if self.expand_next(terrain, cell_table, landmark, 0) => {
                return;
            }
            Stage::Fill {
                landmark,
                next_component,
            } => self.fill(landmark, next_component),
            Stage::Repair { landmark, next } if next < self.repairing.len() => {
                self.requeue_around(terrain, self.repairing[next], landmark);
                Stage::Repair {
                    landmark,
                    next: next + 1,
                }
            }
            Stage::Repair { landmark, .. }
                if self.expand_next(terrain, cell_table, landmark, landmark) =>
            {
                return;
            }
            Stage::Repair { landmark, .. } if landmark + 1 < COUNT => Stage::Repair {
                landmark: landmark + 1,
                next: 0,
            },
            Stage::Repair { .. } => Stage::Ready,
            Stage::Ready => {
                self.repairing = std::mem::take(&mut self.edited);
                Stage::Repair {
                    landmark: 0,
                    next: 0,
                }
            }
        };
    }

    fn find_components(&mut self, cell_table: &CellTable, next: Cell, len: usize) -> Stage {
        let flood = std::mem::take(&mut self.flood);
        if flood.cells >= MIN_COMPONENT_CELLS {
            self.next_landmarks.push(flood.best.1);
        }
        let end = len.min(next + CELLS_PER_UNIT);
        let is_new = |&cell: &Cell| {
            cell_table[cell].is_walkable() && self.distances[cell].0[SCRATCH] == UNREACHED
        };
        match (next..end).find(is_new) {
            Some(cell) => {
                self.start_flood(cell, SCRATCH);
                Stage::FindComponents { next: cell + 1 }
            }
            None if next < len => Stage::FindComponents { next: end },
            None => {
                // A component is one to two radii across. Distances that saturate only loosen the bound.
                let across = Cost::from(self.radius) * self.scale.unit * 3 / 2;
                self.scale = Scale::fitting(across, self.base_weight);
                self.queue =
                    BucketQueue::new(STRAIGHT * Cost::from(self.base_weight) / self.scale.unit);
                Stage::Clear { next: 0 }
            }
        }
    }

    fn fill(&mut self, landmark: usize, component: usize) -> Stage {
        let flood = std::mem::take(&mut self.flood);
        if component > 0 && flood.cells > 0 {
            self.next_landmarks[component - 1] = flood.best.1;
        }
        match self.next_landmarks.get(component) {
            Some(&seed) => {
                self.start_flood(seed, landmark);
                Stage::Fill {
                    landmark,
                    next_component: component + 1,
                }
            }
            None if landmark + 1 < COUNT => Stage::Fill {
                landmark: landmark + 1,
                next_component: 0,
            },
            None => Stage::Ready,
        }
    }

    fn start_flood(&mut self, cell: Cell, landmark: usize) {
        self.distances[cell].0[landmark] = 0;
        self.flood.best = (0, cell);
        self.queue.push(0, 0, cell as u32);
    }

    fn requeue_around(&mut self, terrain: &Terrain, cell: Cell, landmark: usize) {
        let far_ends = terrain.links.adjacent(cell);
        for near in terrain
            .layout
            .with_neighbours(cell)
            .chain(far_ends.map(|(far, _)| far))
        {
            let distance = self.distances[near].0[landmark];
            if distance < UNREACHED && terrain.surface(near) != BLOCKED {
                self.queue.push(u64::from(distance), 0, near as u32);
            }
        }
    }

    /// One expansion of Dijkstra's algorithm for `landmark`. Returns false once the queue is empty.
    /// The cell is scored by the landmarks from `first` on.
    fn expand_next(
        &mut self,
        terrain: &Terrain,
        cell_table: &CellTable,
        landmark: usize,
        first: usize,
    ) -> bool {
        let Some((key, cell)) = self.queue.pop() else {
            self.queue.rewind();
            return false;
        };
        let cell = cell as Cell;
        let distance = self.distances[cell].0[landmark];
        if key != u64::from(distance) {
            return true;
        }
        let score = self.distances[cell].score(first, landmark);
        self.flood.best = self.flood.best.max((score, cell));
        self.radius = self.radius.max(distance);
        self.flood.cells += 1;
        let adjacent = cell_table.adjacent(terrain, cell);
        self.scale
            .for_each_neighbour(terrain, cell, adjacent, |other, cost| {
                let known = &mut self.distances[other].0[landmark];
                if distance.saturating_add(cost) < *known {
                    *known = distance + cost;
                    self.queue.push((*known).into(), 0, other as u32);
                    // The flood will most likely go on in the same direction.
                    let ahead = (3 * other).wrapping_sub(2 * cell);
                    prefetch_index(&self.distances, ahead);
                    prefetch_index(&terrain.weights, ahead);
                    cell_table.prefetch(ahead);
                }
            });
        true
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
        assert!(grid.landmarks.unwrap().edited.len() < 100);
    }
}
