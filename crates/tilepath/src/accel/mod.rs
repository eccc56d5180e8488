//! The accelerators: connected components, jump tables, blocks and landmarks. They are derived from the terrain under
//! some [`StepRules`], and never change a route's weight.
//!
//! | Accelerator | Speeds up | Built | After an edit |
//! |---|---|---|---|
//! | [`components`] | rejecting an unreachable target | with the map | updated in slices, or by the next query |
//! | [`cell_table`], [`jumps`], [`hex_jumps`] | expanding a node | with the map | updated in slices, or by the next query |
//! | [`landmarks`] | the heuristic | by preparation | give looser bounds until preparation has repaired them |
//! | [`blocks`] | expansion and the heuristic, where weights vary | by preparation, instead of those landmarks | searches sweep the edited blocks until their tables are rebuilt |
//!
//! A *unit* of work is the unit of the budget. *Preparation* is the optional work that builds landmarks or blocks. An
//! *unrestricted walker* covers one cell, has every key and avoids nothing.

mod bitset;
mod blocks;
mod cell_table;
mod components;
mod hex_jumps;
mod jumps;
mod landmarks;
mod lazy;
mod rules;
mod tables;

pub(crate) use blocks::{
    BlockQueue, BlockSteps, Blocks, Distance, Field, GoalDistances, LandmarkVersion, Leg, Line,
    SparseVec, UNITS_PER_SCALAR_SWEEP, tiling, trace_back, trace_legs, units_to_relax,
};
pub(crate) use cell_table::{CellInfo, CellTable};
pub(crate) use components::{Components, Directions, Ground};
pub(crate) use landmarks::{LandmarkBounds, Landmarks};
pub(crate) use lazy::LazyTables;
pub(crate) use rules::{StepRules, Summary};
pub(crate) use tables::{Tables, Upkeep, Wish};

use std::sync::atomic::{AtomicU64, Ordering};

use crate::map::Rect;
use crate::terrain::{Cell, Layout};

/// A number that no other call returns.
fn new_epoch() -> u64 {
    static EPOCHS: AtomicU64 = AtomicU64::new(0);
    EPOCHS.fetch_add(1, Ordering::Relaxed)
}

/// An edit of the terrain, with the details that the accelerators need.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Change<'a> {
    /// One cell's class, weight or obstacle.
    Cell {
        cell: Cell,
        weight_changed: bool,
        class_changed: bool,
    },
    /// Every cell of a rectangle.
    Area { floor: u16, rect: Rect },
    /// The cells have moved to another layout, unchanged. The map's own tables were up to date before the move.
    Moved { old: &'a Layout },
    /// A link with these cells was enabled or disabled.
    LinkToggled { cells: &'a [Cell] },
    /// A link was added or removed, or a stop's cluster changed.
    Links {
        /// The cells at both ends of every hop that was added or removed.
        cells: &'a [Cell],
    },
    /// The terrain was built again, perhaps with another layout.
    Everything,
}
