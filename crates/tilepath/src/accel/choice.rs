//! Which tables preparation builds for a map: blocks where weights vary, and otherwise landmarks for every cell.

use std::sync::atomic::{AtomicU8, Ordering};

use super::CellTable;
use super::tiling::SIDE;
use crate::GridShape;
use crate::terrain::Layout;

/// A map with fewer walkable cells is searched as quickly by single steps.
const MIN_CELLS: usize = 16 * SIDE * SIDE;
/// Blocks beat jumps once one walkable cell in this many has a neighbour of another weight.
const BOUNDARY_SHARE: usize = 10;

/// What a map with blocks prepares only once a search has asked for it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Extra {
    /// Blocks for walkers that take no diagonals.
    FourWayBlocks = 1,
    /// Landmarks for every cell, for the searches that blocks cannot serve.
    CellLandmarks = 2,
}

#[derive(Debug, Default)]
pub(super) struct Choice {
    pub(super) wants_blocks: bool,
    /// A set of [`Extra`]s. Searches add to it while they share the tables.
    asked: AtomicU8,
}

impl Clone for Choice {
    fn clone(&self) -> Self {
        Self {
            wants_blocks: self.wants_blocks,
            asked: AtomicU8::new(self.asked.load(Ordering::Relaxed)),
        }
    }
}

impl Choice {
    /// A map keeps its blocks until it is half as rough or as large as they need, so that edits cannot keep changing
    /// the choice.
    pub(super) fn update(&mut self, layout: &Layout, cell_table: &CellTable) {
        let (walkable, boundaries) = cell_table.counts();
        let leeway = 1 + usize::from(self.wants_blocks);
        self.wants_blocks = layout.shape == GridShape::Square
            && layout.stride.min(layout.rows()) > SIDE
            && walkable * leeway >= MIN_CELLS
            && boundaries * BOUNDARY_SHARE * leeway > walkable;
    }

    pub(super) fn ask_for(&self, extra: Extra) {
        if !self.has_asked_for(extra) {
            self.asked.fetch_or(extra as u8, Ordering::Relaxed);
        }
    }

    fn has_asked_for(&self, extra: Extra) -> bool {
        self.asked.load(Ordering::Relaxed) & extra as u8 != 0
    }

    pub(super) fn wants_landmarks(&self) -> bool {
        !self.wants_blocks || self.has_asked_for(Extra::CellLandmarks)
    }

    /// Whether it wants blocks for eight directions, and for four.
    pub(super) fn wanted_blocks(&self) -> [bool; 2] {
        [true, self.has_asked_for(Extra::FourWayBlocks)].map(|wanted| wanted && self.wants_blocks)
    }
}
