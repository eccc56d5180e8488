//! How landmarks are updated after an edit that may have opened a shortcut.

use super::graph::Graph;
use super::neighbours::Neighbours;
use super::{LANES, Landmarks, Lanes, new_epoch};
use crate::terrain::{Boarding, Cell, Rides, Terrain};

/// How many deferred cells are processed together.
const BATCH: usize = 32;
/// The units of budget for one deferred cell.
const UNITS_PER_CELL: u32 = 4;
/// An edited cell gives a lane at most this many seeds, not counting links.
const SEEDS_PER_EDIT: usize = 9;

impl Landmarks {
    /// Invalidates earlier estimates. They include the weights of their two ends, so they can change even if no
    /// distance does.
    pub(in crate::accel) fn weights_changed(&mut self) {
        self.epoch = new_epoch();
    }

    /// After any edit, the flood that is in progress must relax each elevator's stops again.
    pub(in crate::accel) fn forget_rides(&mut self) {
        self.scratch.get_mut().flood.rides.clear();
    }

    /// Notes edited cells, to be processed later and within a budget.
    pub(in crate::accel) fn defer(&mut self, cells: impl Iterator<Item = Cell>) {
        if !self.is_outdated && self.stage.follows_edits() {
            self.deferred.extend(cells.map(|cell| cell as u32));
            if self.deferred.len() > self.edit_limit {
                self.outdate();
            }
        }
    }

    /// Processes deferred cells for about `budget` units of work, and returns the units used.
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

    /// Updates the landmarks after edits to some walkable cells.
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
        // Every step that depends on an edited cell, and every link from that cell, starts at one of these cells.
        let mut near: Vec<_> = cells()
            .flat_map(|cell| terrain.layout.with_neighbours(cell))
            .collect();
        near.retain(|&cell| graph.is_walkable(cell));
        near.sort_unstable();
        near.dedup();
        let linked = || cells().filter(|&cell| graph.is_linked(cell));
        if let Some(lane) = self.stage.lane() {
            let (seeds, mut rides) = (&mut self.seeds[lane], Rides::default());
            seeds.extend(near.iter().map(|&cell| cell as u32));
            for cell in linked() {
                let ends = terrain
                    .links
                    .new_ends(cell, Boarding::free(None), &mut rides);
                seeds.extend(ends.map(|(far, _)| far as u32));
            }
        }
        let mut neighbours = Neighbours::new(terrain, graph, self.scale);
        let is_within = |values: Lanes, most: Lanes| {
            (0..LANES).all(|lane| values[lane] <= most[lane] || !self.is_settled(lane))
        };
        let rows = &self.rows;
        let is_consistent = (near.iter())
            .all(|&cell| is_within(neighbours.excess(rows, cell), [0; LANES]))
            && linked().all(|cell| is_within(rows[cell].0, neighbours.least(rows, cell)));
        if !is_consistent {
            (self.epoch, self.edit_count) = (new_epoch(), self.edit_count + cells().len());
            // Most edits open no shortcut, and then only the edited cells' own distances change. Going both ways
            // through the list lets cells that opened together get their distances from one another.
            for cell in cells().chain(cells().rev().skip(1)) {
                self.rows[cell].0 = neighbours.least(&self.rows, cell);
            }
            let mut neighbours = Neighbours::new(terrain, graph, self.scale);
            for cell in near {
                self.add_slack(cell, neighbours.excess(&self.rows, cell));
            }
            self.forget_rides();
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

    /// Adds a cell's excess to each lane's slack. A route leaves a cell only once, so it gains at most that excess
    /// there.
    fn add_slack(&mut self, cell: Cell, excess: Lanes) {
        for (lane, excess) in excess.into_iter().enumerate() {
            if excess > 0 && self.is_settled(lane) {
                self.slack[lane] = self.slack[lane].saturating_add(excess);
                self.seeds[lane].push(cell as u32);
            }
        }
    }

    /// Marks the landmarks for a rebuild, and drops the lists, which must not grow if the rebuild never comes.
    fn outdate(&mut self) {
        (self.is_outdated, self.seeds, self.deferred) = (true, Default::default(), Vec::new());
    }
}
