//! The scratch data for preparing landmarks. No search reads it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::flood::{Costs, Flood};
use super::scale::Distance;
use crate::terrain::Cell;

/// How many cells a new lane's flood expands for one unit of budget.
const EXPANSIONS_PER_UNIT: usize = 2;

#[derive(Clone, Debug)]
pub(super) struct Scratch {
    pub(super) flood: Flood,
    /// By cell, the distances of the lane that is being filled.
    pub(super) distances: Vec<Distance>,
    /// By cell, the least and the greatest distance in the lanes so far.
    pub(super) extremes: Vec<[Distance; 2]>,
    /// Where the next landmark of each component goes.
    pub(super) next_landmarks: Vec<Cell>,
    /// The greatest distance seen from the first cell of a component.
    pub(super) radius: Distance,
    /// How many cells the present flood has reached.
    pub(super) cells: usize,
    /// The best of the reached cells for the next landmark, with its score.
    pub(super) best: (u64, Cell),
}

impl Scratch {
    pub(super) fn start_flood(&mut self, cell: Cell) {
        (self.distances[cell], self.cells, self.best) = (0, 0, (0, cell));
        self.flood.push(cell, 0);
    }

    /// Floods for about `budget` units of work. Returns the units used, which is zero once the flood has ended.
    ///
    /// A landmark helps when it is beyond the start or the target. So the score favours a cell that is far from the
    /// nearest other landmark. It also favours the edge of the map, where the distance to the furthest landmark is
    /// greatest.
    pub(super) fn flood(&mut self, costs: Costs<'_>, budget: usize) -> usize {
        let visit = |cell: Cell, distance: Distance| {
            let [least, greatest] = self.extremes[cell];
            let score = u64::from(least.min(distance)) * u64::from(greatest.max(distance)).pow(2);
            self.best = self.best.max((score, cell));
            (self.radius, self.cells) = (self.radius.max(distance), self.cells + 1);
        };
        let limit = budget.saturating_mul(EXPANSIONS_PER_UNIT);
        self.flood
            .expand(costs, &mut self.distances, limit, visit)
            .div_ceil(EXPANSIONS_PER_UNIT)
    }

    /// Frees all that repairs do not need.
    pub(super) fn end_filling(&mut self) {
        (self.distances, self.extremes, self.next_landmarks) = Default::default();
    }
}

/// The scratch data has its own lock, so that one thread can flood while other threads search.
#[derive(Debug)]
pub(super) struct SharedScratch(Mutex<Scratch>);

impl SharedScratch {
    pub(super) fn with_capacity(cells: usize) -> Self {
        Self(Mutex::new(Scratch {
            flood: Flood::new(1),
            distances: Vec::with_capacity(cells),
            extremes: Vec::with_capacity(cells),
            next_landmarks: Vec::new(),
            radius: 0,
            cells: 0,
            best: (0, 0),
        }))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Scratch> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn get_mut(&mut self) -> &mut Scratch {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for SharedScratch {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.lock().clone()))
    }
}
