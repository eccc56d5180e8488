//! Which tables preparation builds for a map: blocks where weights vary, and otherwise landmarks for every cell.

use std::sync::atomic::{AtomicU8, Ordering};

use crate::GridShape;
use crate::accel::CellTable;
use crate::accel::tiling::{SIDE, SPOTS};
use crate::terrain::Terrain;

/// A map with fewer walkable cells is searched as quickly by single steps.
const MIN_CELLS: usize = 64 * SPOTS;
/// Once one walkable cell in this many has a neighbour of another weight, blocks are about as fast to search as jumps.
/// They are also far faster to prepare and to repair.
const BOUNDARY_SHARE: usize = 16;

/// The tables that a search requests from preparation, on a map that suits blocks.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Wish {
    EightWayBlocks = 1,
    FourWayBlocks = 2,
    /// Landmarks for every cell, for a search that cannot use blocks.
    CellLandmarks = 4,
}

#[derive(Debug, Default)]
pub(super) struct Choice {
    pub(super) wants_blocks: bool,
    /// A set of [`Wish`]es. Searches add to it while they share the tables.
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
    /// Decides whether the map suits blocks. A map that has blocks keeps them until it misses a threshold by a factor
    /// of two, so that edits cannot keep flipping the choice.
    pub(super) fn update(&mut self, terrain: &Terrain, cell_table: &CellTable) {
        let (layout, (walkable, boundaries)) = (&terrain.layout, cell_table.counts());
        let leeway = 1 + usize::from(self.wants_blocks);
        self.wants_blocks = layout.shape == GridShape::Square
            && layout.stride.min(layout.rows()) > SIDE
            && walkable * leeway >= MIN_CELLS
            // A block that has a stop is swept, which is no quicker than single steps.
            && terrain.links.clusters.len() * SPOTS <= walkable * leeway
            && boundaries * BOUNDARY_SHARE * leeway > walkable;
    }

    pub(super) fn ask_for(&self, wish: Wish) {
        if !self.has_asked_for(wish) {
            self.asked.fetch_or(wish as u8, Ordering::Relaxed);
        }
    }

    fn has_asked_for(&self, wish: Wish) -> bool {
        self.asked.load(Ordering::Relaxed) & wish as u8 != 0
    }

    pub(super) fn wants_landmarks(&self) -> bool {
        !self.wants_blocks || self.has_asked_for(Wish::CellLandmarks)
    }

    /// Whether blocks are wanted for eight directions, and for four. Until a search has made a request, eight are
    /// assumed.
    pub(super) fn wanted_blocks(&self) -> [bool; 2] {
        let four = self.has_asked_for(Wish::FourWayBlocks);
        let eight = self.has_asked_for(Wish::EightWayBlocks) || !four;
        [eight && self.wants_blocks, four && self.wants_blocks]
    }
}
