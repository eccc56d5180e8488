//! Places the landmarks, computes their distances and repairs them, a unit of budget at a time.

use prefetch_index::prefetch_index;

use super::scale::{Distance, Scale};
use super::{COUNT, Distances, Landmarks, Stage, UNREACHED};
use crate::accel::CellTable;
use crate::engine::{BucketQueue, Cost, OpenList};
use crate::map::weight::STRAIGHT;
use crate::terrain::{BLOCKED, Cell, Terrain};

/// Smaller components get no landmarks, as searching them is quick anyway.
const MIN_COMPONENT_CELLS: usize = 32;
/// How many cells are cleared or skipped for one unit of budget.
const CELLS_PER_UNIT: usize = 16;
/// The landmark whose distances are borrowed to find the components. It is filled last.
const SCRATCH: usize = COUNT - 1;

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

impl Landmarks {
    /// Does at most `budget` units of work, and returns how many it did.
    pub(in crate::accel) fn advance(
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
}
