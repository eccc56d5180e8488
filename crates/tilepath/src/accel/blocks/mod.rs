//! The tables of Block A* (after Yap and others, 2011), for square grids whose weights vary too much for jumps.
//!
//! The map is cut into blocks of 16×16 cells. The cells of a block's border are its *nodes*. Each block has a table of
//! the cheapest costs between its nodes, so a search crosses the block by adding a few rows of the table. An edit
//! invalidates only the tables of the blocks that contain it.
//!
//! A *spot* is a cell's index within a block. A *line* is the cells that two neighbouring blocks share.
//!
//! | File | Job |
//! |---|---|
//! | [`tiling`] | Numbers the blocks, their cells and the lines between them |
//! | [`steps`], [`sweep`] | The steps within a block, and the cheapest costs over them |
//! | [`rows`], [`table`], [`block`] | A block's table, and the walkers for which it is valid |
//! | [`line`], [`queue`] | The costs and the open list of a search or a flood |
//! | [`landmarks`] | The heuristic |
//! | [`legs`] | The cells of a route |

mod block;
mod landmarks;
mod legs;
mod line;
mod queue;
mod rows;
mod steps;
mod sweep;
mod table;
pub(crate) mod tiling;

use std::ops::Index;

use block::Block;
pub(crate) use landmarks::GoalDistances;
use landmarks::LineLandmarks;
pub(crate) use legs::{Leg, trace_legs};
pub(crate) use line::Line;
pub(crate) use queue::{BlockQueue, SparseVec};
pub(crate) use steps::BlockSteps;
pub(crate) use sweep::{Distance, Field, trace_back};
use tiling::{Spot, Tiling};

use super::{CellTable, new_epoch};
use crate::map::weight::Diagonal;
use crate::terrain::{Cell, Layout, Terrain};

/// The units of budget for one sweep of one search.
pub(crate) const UNITS_PER_SCALAR_SWEEP: u32 = 8;

/// The units of budget for crossing a block by its table, from some nodes.
pub(crate) fn units_to_relax(nodes: u64) -> u32 {
    3 + nodes.count_ones() / 4
}

/// The blocks without their landmarks: the graph over which landmark distances are propagated.
#[derive(Clone, Copy)]
struct BlockGraph<'a> {
    tiling: Tiling,
    blocks: &'a [Block],
    diagonal: Diagonal,
}

/// Identifies which lanes of the landmarks are in use, and the version of their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LandmarkVersion {
    changes: u64,
    in_use: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Blocks {
    /// Unique to this set of blocks and its clones.
    pub(crate) id: u64,
    pub(crate) tiling: Tiling,
    /// The directions in which the walkers of these blocks may step.
    pub(crate) directions: u8,
    /// The cost of a diagonal, with the bias that searches add.
    pub(crate) diagonal: Diagonal,
    /// The blocks that have been read so far.
    blocks: Vec<Block>,
    stale: Vec<u32>,
    landmarks: LineLandmarks,
    /// How many times a stale block has been read again.
    updates: u64,
}

impl Blocks {
    pub(super) fn new(layout: &Layout, directions: u8, diagonal: Diagonal) -> Self {
        let tiling = Tiling::new(layout);
        Self {
            id: new_epoch(),
            tiling,
            directions,
            diagonal: diagonal.with_bias(),
            blocks: Vec::with_capacity(tiling.len()),
            stale: Vec::new(),
            landmarks: LineLandmarks::new(tiling),
            updates: 0,
        }
    }

    /// Whether searches may use the blocks.
    pub(crate) fn is_built(&self) -> bool {
        self.blocks.len() == self.tiling.len()
    }

    pub(super) fn is_ready(&self) -> bool {
        self.stale.is_empty() && self.landmarks.is_ready()
    }

    /// Notes that a cell's record or class may have changed.
    pub(super) fn mark(&mut self, layout: &Layout, cell: Cell) {
        for (index, _) in self.tiling.holders(layout, cell) {
            if let Some(block) = self.blocks.get_mut(index)
                && !std::mem::replace(&mut block.is_stale, true)
            {
                self.stale.push(index as u32);
            }
        }
    }

    /// Applies edits for about `budget` units of work, and returns the units used. The cell table must be up to date.
    pub(super) fn repair(&mut self, terrain: &Terrain, cell_table: &CellTable, budget: u32) -> u32 {
        // A search can sweep a stale block, so the unread blocks come first. A stream of edits then cannot keep all
        // blocks out of use.
        if !self.is_built() {
            return 0;
        }
        let mut used = 0_u32;
        while used < budget
            && let Some(block) = self.stale.pop()
        {
            used = used.saturating_add(self.read(terrain, cell_table, block as usize));
            self.landmarks.reopen(self.tiling, block as usize);
            self.updates += 1;
            // After this many updates, the edits have cost about as much as new landmarks will.
            if self.updates.is_multiple_of(self.tiling.len() as u64) {
                self.landmarks.refill();
            }
        }
        let (landmarks, graph) = self.split();
        used.saturating_add(landmarks.repair(terrain, graph, budget.saturating_sub(used)))
    }

    /// Does about `budget` units of any work that is left, and returns how many it did.
    pub(super) fn advance(
        &mut self,
        terrain: &Terrain,
        cell_table: &CellTable,
        budget: u32,
    ) -> u32 {
        let mut used = 0_u32;
        while used < budget && !self.is_built() {
            self.blocks.push(Block::default());
            used = used.saturating_add(self.read(terrain, cell_table, self.blocks.len() - 1));
        }
        used = used.saturating_add(self.repair(terrain, cell_table, budget.saturating_sub(used)));
        let (landmarks, graph) = self.split();
        used.saturating_add(landmarks.fill(terrain, graph, budget.saturating_sub(used)))
    }

    fn read(&mut self, terrain: &Terrain, cell_table: &CellTable, block: usize) -> u32 {
        let (cell_at, moves) = (self.tiling.cells(block), (self.directions, self.diagonal));
        self.blocks[block].update(terrain, cell_table, cell_at, moves)
    }

    fn split(&mut self) -> (&mut LineLandmarks, BlockGraph<'_>) {
        let graph = BlockGraph {
            tiling: self.tiling,
            blocks: &self.blocks,
            diagonal: self.diagonal,
        };
        (&mut self.landmarks, graph)
    }

    /// What a search has computed from the landmarks is valid while this value stays the same and no block of its goal
    /// is edited.
    pub(crate) fn landmark_version(&self) -> LandmarkVersion {
        LandmarkVersion {
            changes: self.landmarks.changes,
            in_use: self.landmarks.in_use() * u32::from(self.stale.is_empty()),
        }
    }

    /// The landmark distances of a goal, and the units of work used. The goal is given as spots of their home blocks.
    pub(crate) fn goal_distances<'a>(
        &self,
        goal: impl Iterator<Item = (usize, &'a [Spot])>,
    ) -> (GoalDistances, u32) {
        if !self.stale.is_empty() {
            return Default::default();
        }
        let graph = BlockGraph {
            tiling: self.tiling,
            blocks: &self.blocks,
            diagonal: self.diagonal,
        };
        self.landmarks.goal_distances(graph, goal)
    }

    /// Raises the estimates of a line's nodes to the landmarks' lower bounds.
    #[inline(always)]
    pub(crate) fn raise(&self, goal: &GoalDistances, line: usize, estimates: &mut Line) {
        self.landmarks.raise(goal, line, estimates);
    }

    /// Prefetches what [`raise`](Self::raise) reads.
    #[inline(always)]
    pub(crate) fn prefetch_line(&self, goal: &GoalDistances, line: usize) {
        self.landmarks.prefetch(goal, line);
    }

    /// A lower bound on the cost from a linked cell to the goal.
    pub(crate) fn estimate_stop(&self, goal: &GoalDistances, cell: Cell) -> f64 {
        self.landmarks.estimate_stop(goal, cell)
    }
}

impl Index<usize> for Blocks {
    type Output = Block;

    #[inline(always)]
    fn index(&self, block: usize) -> &Block {
        &self.blocks[block]
    }
}
