//! How landmarks take in an edit that may have opened a short cut.

use super::graph::Graph;
use super::{Distance, LANES, Landmarks, Lanes, UNREACHED, new_epoch};
use crate::terrain::{Cell, Terrain};

/// How many deferred cells are taken in together.
const BATCH: usize = 32;
/// The units of budget that a deferred cell is worth.
const UNITS_PER_CELL: u32 = 4;
/// An edited cell gives a lane at most this many seeds, links aside.
const SEEDS_PER_EDIT: usize = 9;

impl Landmarks {
    /// Estimates count the weights of their two ends, even where every distance stays as it is.
    pub(in crate::accel) fn weights_changed(&mut self) {
        self.epoch = new_epoch();
    }

    /// Notes edited cells, to be taken in later and within a budget.
    pub(in crate::accel) fn defer(&mut self, cells: impl Iterator<Item = Cell>) {
        if !self.is_outdated && self.stage.follows_edits() {
            self.deferred.extend(cells.map(|cell| cell as u32));
            if self.deferred.len() > self.edit_limit {
                self.outdate();
            }
        }
    }

    /// Takes in deferred cells for about `budget` units of work, and returns how many it did.
    pub(in crate::accel) fn take_in_deferred(
        &mut self,
        terrain: &Terrain,
        graph: &impl Graph,
        budget: u32,
    ) -> u32 {
        let mut used = 0;
        while used < budget && !self.deferred.is_empty() {
            let mut batch = self
                .deferred
                .split_off(self.deferred.len().saturating_sub(BATCH));
            batch.retain(|&cell| graph.is_walkable(cell as Cell));
            self.take_in(terrain, graph, &batch);
            used += 1 + UNITS_PER_CELL * batch.len() as u32;
        }
        used
    }

    /// Takes in edits to some walkable cells.
    pub(in crate::accel) fn take_in(
        &mut self,
        terrain: &Terrain,
        graph: &impl Graph,
        cells: &[u32],
    ) {
        if self.is_outdated || !self.stage.follows_edits() {
            return;
        }
        let cells = || cells.iter().map(|&cell| cell as Cell);
        // Each step that depends on an edited cell starts at one of these, and so does each link from it.
        let mut near: Vec<_> = cells()
            .flat_map(|cell| terrain.layout.with_neighbours(cell))
            .collect();
        near.retain(|&cell| graph.is_walkable(cell));
        near.sort_unstable();
        near.dedup();
        let far = || {
            let linked = cells().filter(|&cell| graph.is_linked(cell));
            linked
                .flat_map(|cell| terrain.links.adjacent(cell))
                .map(|(far, _)| far)
        };
        if let Some(lane) = self.stage.lane() {
            self.seeds[lane].extend(near.iter().copied().chain(far()).map(|cell| cell as u32));
        }
        let is_consistent = |cell| {
            let excess = self.excess(terrain, graph, cell);
            !graph.is_walkable(cell)
                || (0..LANES).all(|lane| excess[lane] == 0 || !self.is_settled(lane))
        };
        if !near.iter().copied().chain(far()).all(is_consistent) {
            (self.epoch, self.edit_count) = (new_epoch(), self.edit_count + cells().len());
            // Most edits open no short cut, and then only the cells' own distances change. Going both ways through
            // the list lets several that opened together take theirs from one another.
            for cell in cells().chain(cells().rev().skip(1)) {
                self.rows[cell].0 = self.min_via_neighbours(terrain, graph, cell);
            }
            near.into_iter()
                .for_each(|cell| self.add_slack(terrain, graph, cell));
        }
        if self
            .seeds
            .iter()
            .any(|seeds| seeds.len() > SEEDS_PER_EDIT * self.edit_limit)
        {
            self.outdate();
        }
    }

    /// Whether a lane has been filled, and is not being repaired.
    fn is_settled(&self, lane: usize) -> bool {
        lane < self.filled && self.stage.lane() != Some(lane)
    }

    /// A route leaves a cell once, so it gains at most the cell's excess there.
    fn add_slack(&mut self, terrain: &Terrain, graph: &impl Graph, cell: Cell) {
        for (lane, excess) in self.excess(terrain, graph, cell).into_iter().enumerate() {
            if excess > 0 && self.is_settled(lane) {
                self.slack[lane] = self.slack[lane].saturating_add(excess);
                self.seeds[lane].push(cell as u32);
            }
        }
    }

    /// By lane, the most by which a step from a cell raises the value beyond its cost.
    fn excess(&self, terrain: &Terrain, graph: &impl Graph, cell: Cell) -> Lanes {
        let (ours, mut excess) = (self.rows[cell].0, [0; LANES]);
        self.scale
            .for_each_neighbour(terrain, graph, cell, |other, costs| {
                let theirs = &self.rows[other].0;
                excess = std::array::from_fn(|lane| {
                    let allowed = ours[lane].saturating_add(costs[lane % 2]);
                    Distance::max(excess[lane], theirs[lane].saturating_sub(allowed))
                });
            });
        excess
    }

    fn min_via_neighbours(&self, terrain: &Terrain, graph: &impl Graph, cell: Cell) -> Lanes {
        let mut least = [UNREACHED; LANES];
        self.scale
            .for_each_neighbour(terrain, graph, cell, |other, costs| {
                let theirs = &self.rows[other].0;
                least = std::array::from_fn(|lane| {
                    least[lane].min(theirs[lane].saturating_add(costs[1 - lane % 2]))
                });
            });
        least
    }

    /// The lists must not grow if the rebuild never comes.
    fn outdate(&mut self) {
        (self.is_outdated, self.seeds, self.deferred) = (true, Default::default(), Vec::new());
    }
}
