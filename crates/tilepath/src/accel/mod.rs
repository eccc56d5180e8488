//! The accelerators: connected components, jump tables and landmarks. They are derived from the
//! terrain, and never change a route's weight.
//!
//! | Accelerator | Speeds up | Built | After an edit |
//! |---|---|---|---|
//! | [`components`] | rejecting an unreachable target | with the map | updated at the next query |
//! | [`cell_table`], [`jumps`] | expanding a node | with the map | updated at the next query |
//! | [`landmarks`] | the heuristic | by [`Accelerators::prepare`] | unused until `prepare` has repaired them, unless they are still consistent |

mod bitset;
mod cell_table;
mod components;
mod jumps;
mod landmarks;
mod tables;

pub(crate) use cell_table::{CellInfo, CellTable};
pub(crate) use landmarks::{LandmarkBounds, Landmarks};
pub(crate) use tables::Tables;

use std::sync::RwLockReadGuard;

use tables::LazyTables;

use crate::map::{MapData, Rect};
use crate::terrain::{Cell, Layout, Terrain};

/// An edit that has been made to the terrain, as the accelerators need to know it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Change<'a> {
    /// One cell's class, weight or obstacle.
    Cell { cell: Cell, weight_changed: bool },
    /// Every cell of a rectangle.
    Area { floor: u16, rect: Rect },
    /// The cells have moved to another layout, unchanged. The tables were up to date before.
    Moved { old: &'a Layout },
    /// A link was enabled or disabled.
    LinkToggled,
    /// A link was added or removed, or a stop's cluster changed.
    Links {
        /// The cells that may have joined or left a stop.
        cells: &'a [Cell],
    },
    /// The terrain was built again, perhaps with another layout.
    Everything,
}

/// All accelerators of one map. Every edit reaches them through [`update`](Self::update).
#[derive(Clone, Debug, Default)]
pub(crate) struct Accelerators {
    tables: LazyTables,
    landmarks: Option<Landmarks>,
}

impl Accelerators {
    /// Builds the tables at once, so that the first query does not pay for them.
    pub(crate) fn new(data: &MapData, terrain: &Terrain) -> Self {
        let accelerators = Self::default();
        accelerators.tables.build_now(data, terrain);
        accelerators
    }

    /// Takes in an edit. Anything costly is left to the next query, or to [`prepare`](Self::prepare).
    pub(crate) fn update(&mut self, terrain: &Terrain, change: Change<'_>) {
        match change {
            Change::Cell {
                cell,
                weight_changed,
            } => {
                self.tables.mark_dirty(terrain, cell);
                if let Some(landmarks) = &mut self.landmarks {
                    landmarks.cell_changed(terrain, cell, weight_changed);
                }
            }
            Change::Area { floor, rect } => {
                self.tables.mark_area_dirty(terrain, floor, rect);
                if let Some(landmarks) = &mut self.landmarks {
                    landmarks.area_changed(terrain, terrain.layout.cells_in(floor, rect));
                }
            }
            Change::Moved { old } => {
                self.tables.move_cells(terrain, old);
                self.landmarks = None;
            }
            // Landmarks count disabled links too.
            Change::LinkToggled => self.tables.invalidate_components(),
            Change::Links { cells } => {
                for &cell in cells {
                    self.tables.mark_dirty(terrain, cell);
                }
                self.tables.invalidate_components();
                self.landmarks = None;
            }
            Change::Everything => *self = Self::default(),
        }
    }

    /// Builds or repairs the landmarks for at most `budget` units of work, and returns how many it did.
    pub(crate) fn prepare(&mut self, terrain: &Terrain, budget: u32) -> u32 {
        if budget == 0 {
            return 0;
        }
        let tables = self.tables.read(terrain);
        let landmarks = match self.landmarks.take() {
            Some(landmarks) if !landmarks.needs_rebuild(terrain) => landmarks,
            replaced => Landmarks::new(terrain, &tables, replaced),
        };
        self.landmarks
            .insert(landmarks)
            .advance(terrain, &tables.cell_table, budget)
    }

    /// Whether [`prepare`](Self::prepare) has nothing left to do.
    pub(crate) fn is_prepared(&self, terrain: &Terrain) -> bool {
        self.landmarks()
            .is_some_and(|landmarks| landmarks.is_ready() && !landmarks.needs_rebuild(terrain))
    }

    /// The tables, brought up to date with every edit.
    pub(crate) fn tables(&self, terrain: &Terrain) -> RwLockReadGuard<'_, Tables> {
        self.tables.read(terrain)
    }

    /// The landmarks, if their preparation has begun.
    #[inline]
    pub(crate) fn landmarks(&self) -> Option<&Landmarks> {
        self.landmarks.as_ref()
    }
}
