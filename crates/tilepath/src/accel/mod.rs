//! The accelerators: connected components, jump tables and landmarks. They are derived from the
//! terrain under some [`StepRules`], and never change a route's weight.
//!
//! | Accelerator | Speeds up | Built | After an edit |
//! |---|---|---|---|
//! | [`components`] | rejecting an unreachable target | with the map | updated in slices, or by the next query |
//! | [`cell_table`], [`jumps`], [`hex_jumps`] | expanding a node | with the map | updated in slices, or by the next query |
//! | [`landmarks`] | the heuristic | by preparation | looser, until preparation has repaired them |

mod bitset;
mod cell_table;
mod components;
mod hex_jumps;
mod jumps;
mod landmarks;
mod lazy;
mod rules;
mod tables;

pub(crate) use cell_table::{CellInfo, CellTable};
pub(crate) use landmarks::{LandmarkBounds, Landmarks};
pub(crate) use lazy::LazyTables;
pub(crate) use rules::{StepRules, Summary};
pub(crate) use tables::{Tables, Upkeep};

use crate::map::Rect;
use crate::terrain::{Cell, Layout};

/// An edit that has been made to the terrain, as the accelerators need to know it.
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
    /// The cells have moved to another layout, unchanged. The map's own tables were up to date before.
    Moved { old: &'a Layout },
    /// A link with these cells was enabled or disabled.
    LinkToggled { cells: &'a [Cell] },
    /// A link was added or removed, or a stop's cluster changed.
    Links {
        /// The cells at both ends of every hop that has come or gone.
        cells: &'a [Cell],
    },
    /// The terrain was built again, perhaps with another layout.
    Everything,
}
