//! Places the landmarks, fills their lanes and repairs them, within a budget.

use super::flood::{Costs, Flood, Lane};
use super::scale::Scale;
use super::scratch::Scratch;
use super::{LANES, Landmarks, Row, UNREACHED};
use crate::accel::CellTable;
use crate::engine::Cost;
use crate::map::weight::STRAIGHT;
use crate::terrain::{Cell, Layout, Terrain};

/// Smaller components get no landmarks, as searching them is quick anyway.
const MIN_COMPONENT_CELLS: usize = 32;
/// The work in one unit of budget: how many rows are allocated or queued, and how many cells are copied or skipped.
const ROWS_PER_UNIT: usize = 4;
const CELLS_PER_UNIT: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
    Allocate,
    /// Finds each connected component, and a cell at one end of it for the first landmark.
    FindComponents {
        next: Cell,
    },
    Clear {
        next: Cell,
    },
    /// Floods from one landmark of each component in turn.
    Fill {
        lane: usize,
        next_component: usize,
    },
    /// Copies what those floods found to the rows.
    Store {
        lane: usize,
        next: Cell,
    },
    /// Floods from the lane's seeds, until there are none left.
    Repair {
        lane: usize,
        is_flooding: bool,
    },
    Idle,
}

impl Stage {
    /// The lane that is being worked on.
    pub(super) fn lane(self) -> Option<usize> {
        match self {
            Self::Fill { lane, .. } | Self::Store { lane, .. } | Self::Repair { lane, .. } => {
                Some(lane)
            }
            _ => None,
        }
    }

    /// Whether any distances have been found that an edit could make wrong.
    pub(super) fn follows_edits(self) -> bool {
        self == Self::Idle || self.lane().is_some()
    }
}

impl Landmarks {
    /// Does about `budget` units of work, and returns how many it did.
    pub(in crate::accel) fn advance(
        &mut self,
        terrain: &Terrain,
        cell_table: &CellTable,
        budget: u32,
    ) -> u32 {
        let mut used = self.take_in_deferred(terrain, cell_table, budget) as usize;
        while used < budget as usize && self.slack != [0; LANES] && !self.is_outdated {
            let costs = self.costs(terrain, cell_table);
            used += self.work(costs, budget as usize - used).max(1);
        }
        used.min(u32::MAX as usize) as u32
    }

    /// The part of [`advance`](Self::advance) that can run in parallel with searches. It takes most of the time.
    pub(in crate::accel) fn flood_new_lane(
        &self,
        terrain: &Terrain,
        cell_table: &CellTable,
        budget: u32,
    ) -> u32 {
        match self.stage {
            Stage::FindComponents { .. } | Stage::Fill { .. } if !self.needs_rebuild() => {
                self.scratch
                    .lock()
                    .flood(self.costs(terrain, cell_table), budget as usize) as u32
            }
            _ => 0,
        }
    }

    fn costs<'a>(&self, terrain: &'a Terrain, cell_table: &'a CellTable) -> Costs<'a> {
        Costs {
            terrain,
            cell_table,
            scale: self.scale,
            lane: self.stage.lane().unwrap_or(0),
        }
    }

    /// Works on the present stage, and returns the units of budget that it used.
    fn work(&mut self, costs: Costs<'_>, budget: usize) -> usize {
        let len = costs.terrain.layout.len();
        let until = |next: Cell, per_unit: usize| {
            len.min(next.saturating_add(budget.saturating_mul(per_unit)))
        };
        let scratch = self.scratch.get_mut();
        let flooded = match self.stage {
            Stage::FindComponents { .. } | Stage::Fill { .. } => scratch.flood(costs, budget),
            Stage::Repair {
                lane,
                is_flooding: true,
            } => scratch
                .flood
                .expand(costs, &mut Lane(&mut self.rows, lane), budget, |_, _| ()),
            _ => 0,
        };
        if flooded > 0 {
            return flooded;
        }
        let used;
        (self.stage, used) = match self.stage {
            Stage::Allocate => {
                let (next, end) = (self.rows.len(), until(self.rows.len(), ROWS_PER_UNIT));
                self.rows.resize(end, Row([UNREACHED; LANES]));
                scratch.distances.resize(end, UNREACHED);
                scratch.extremes.resize(end, [UNREACHED, 0]);
                let stage = if end < len {
                    Stage::Allocate
                } else {
                    Stage::FindComponents { next: 0 }
                };
                (stage, (end - next) / ROWS_PER_UNIT)
            }
            Stage::FindComponents { next } => (
                self.find_components(costs.cell_table, next, &costs.terrain.layout),
                1,
            ),
            Stage::Clear { next } => {
                let end = until(next, CELLS_PER_UNIT);
                scratch.distances[next..end].fill(UNREACHED);
                let stage = if end < len {
                    Stage::Clear { next: end }
                } else {
                    Stage::Idle
                };
                (stage, (end - next) / CELLS_PER_UNIT)
            }
            Stage::Fill {
                lane,
                next_component,
            } => (self.fill(lane, next_component), 1),
            Stage::Store { lane, next } => {
                let end = until(next, CELLS_PER_UNIT);
                (self.store(lane, next, end), (end - next) / CELLS_PER_UNIT)
            }
            Stage::Repair { lane, .. } => (self.repair(costs.cell_table, lane), 1),
            Stage::Idle => (self.next_lane(), 1),
        };
        used
    }

    fn find_components(&mut self, cell_table: &CellTable, next: Cell, layout: &Layout) -> Stage {
        let len = layout.len();
        let scratch = self.scratch.get_mut();
        if std::mem::take(&mut scratch.cells) >= MIN_COMPONENT_CELLS {
            scratch.next_landmarks.push(scratch.best.1);
        }
        let end = len.min(next + CELLS_PER_UNIT);
        let is_new =
            |&cell: &Cell| cell_table[cell].is_walkable() && scratch.distances[cell] == UNREACHED;
        match (next..end).find(is_new) {
            Some(cell) => {
                scratch.start_flood(cell);
                Stage::FindComponents { next: cell + 1 }
            }
            None if next < len => Stage::FindComponents { next: end },
            None => {
                // A component is one to two radii across. Distances that saturate only loosen the bound.
                let across = Cost::from(scratch.radius) * self.scale.unit * 3 / 2;
                self.scale = Scale::fitting(
                    across,
                    self.base_weight,
                    layout.shape,
                    self.scale.is_directed,
                    self.scale.diagonal,
                );
                scratch.flood =
                    Flood::new(STRAIGHT * Cost::from(self.base_weight) / self.scale.unit);
                Stage::Clear { next: 0 }
            }
        }
    }

    /// Picks the next lane to fill. Once all are filled, takes the lane with the most slack out of use, to repair it.
    fn next_lane(&mut self) -> Stage {
        if self.filled < LANES {
            return Stage::Fill {
                lane: self.filled,
                next_component: 0,
            };
        }
        let lane = (0..LANES).max_by_key(|&lane| self.slack[lane]).unwrap_or(0);
        (self.slack[lane], self.version) = (UNREACHED, self.version + 1);
        Stage::Repair {
            lane,
            is_flooding: false,
        }
    }

    fn fill(&mut self, lane: usize, component: usize) -> Stage {
        let scratch = self.scratch.get_mut();
        // Two directed lanes share a landmark.
        if component > 0 && (lane % 2 == 1 || !self.scale.is_directed) {
            scratch.next_landmarks[component - 1] = scratch.best.1;
        }
        let Some(&landmark) = scratch.next_landmarks.get(component) else {
            return Stage::Store { lane, next: 0 };
        };
        scratch.start_flood(landmark);
        Stage::Fill {
            lane,
            next_component: component + 1,
        }
    }

    fn store(&mut self, lane: usize, next: Cell, end: Cell) -> Stage {
        let Scratch {
            distances,
            extremes,
            ..
        } = self.scratch.get_mut();
        let found = distances[next..end]
            .iter_mut()
            .zip(&mut extremes[next..end]);
        for (row, (distance, [least, greatest])) in self.rows[next..end].iter_mut().zip(found) {
            // Cells out of reach are left alone, so that their rows need not be fetched.
            if *distance != UNREACHED {
                (*least, *greatest) = (*distance.min(least), *distance.max(greatest));
                row.0[lane] = std::mem::replace(distance, UNREACHED);
            }
        }
        if end < self.rows.len() {
            return Stage::Store { lane, next: end };
        }
        Stage::Repair {
            lane,
            is_flooding: false,
        }
    }

    /// Queues a few of a lane's seeds, or puts the lane into use once it has none and its flood has ended.
    fn repair(&mut self, cell_table: &CellTable, lane: usize) -> Stage {
        let seeds = &mut self.seeds[lane];
        if seeds.is_empty() {
            (self.slack[lane], self.version) = (0, self.version + 1);
            self.filled = self.filled.max(lane + 1);
            if self.filled == LANES {
                self.scratch.get_mut().end_filling();
            }
            return Stage::Idle;
        }
        for cell in seeds.drain(seeds.len().saturating_sub(ROWS_PER_UNIT)..) {
            let distance = self.rows[cell as Cell].0[lane];
            if distance < UNREACHED && cell_table[cell as Cell].is_walkable() {
                self.scratch.get_mut().flood.push(cell as Cell, distance);
            }
        }
        Stage::Repair {
            lane,
            is_flooding: seeds.is_empty(),
        }
    }
}
