//! Builds the optional tables that the map has chosen.

use super::{Tables, Wish};
use crate::accel::{Blocks, Landmarks};
use crate::map::weight::Diagonal;
use crate::terrain::{Terrain, dir};

impl Tables {
    /// Builds and repairs the chosen tables for about `budget` units of work, and returns how many it did.
    pub(super) fn prepare(&mut self, terrain: &Terrain, budget: u32) -> u32 {
        let (cell_table, mut used) = (&self.cell_table, 0_u32);
        let moves = [
            (dir::ALL, self.summary.diagonal),
            (dir::STRAIGHTS, Diagonal::USUAL),
        ];
        let wanted = self.choice.wanted_blocks().into_iter().zip(moves);
        for (blocks, (is_wanted, (directions, diagonal))) in self.blocks.iter_mut().zip(wanted) {
            if is_wanted && used < budget {
                let new = || Blocks::new(&terrain.layout, directions, diagonal);
                let blocks = blocks.get_or_insert_with(new);
                used = used.saturating_add(blocks.advance(terrain, cell_table, budget - used));
            }
        }
        if used < budget && self.choice.wants_landmarks() {
            self.landmarks
                .take_if(|landmarks| landmarks.needs_rebuild());
            let new = || Landmarks::new(terrain, cell_table, self.summary);
            let landmarks = self.landmarks.get_or_insert_with(new);
            used = used.saturating_add(landmarks.advance(terrain, cell_table, budget - used));
        }
        // Tables that are not wanted any more stay in use until their replacements are ready.
        if self.is_prepared() {
            self.landmarks.take_if(|_| !self.choice.wants_landmarks());
            for (blocks, is_wanted) in self.blocks.iter_mut().zip(self.choice.wanted_blocks()) {
                blocks.take_if(|_| !is_wanted);
            }
        }
        used
    }

    /// Whether the only work that is left is work that the next query would do anyway.
    pub(crate) fn is_prepared(&self) -> bool {
        let mut blocks = self.blocks.iter().zip(self.choice.wanted_blocks());
        (self.is_built() || !self.are_own())
            && blocks
                .all(|(blocks, wanted)| !wanted || blocks.as_ref().is_some_and(Blocks::is_ready))
            && (!self.choice.wants_landmarks()
                || self.landmarks.as_ref().is_some_and(Landmarks::is_ready))
    }

    /// The blocks that searches may use.
    pub(crate) fn all_blocks(&self) -> impl Iterator<Item = &Blocks> {
        (self.blocks.iter().flatten()).filter(|blocks| blocks.is_built())
    }

    /// Makes preparation build what a search needs, if the map suits blocks.
    pub(crate) fn ask_for(&self, wish: Wish) {
        if self.choice.wants_blocks {
            self.choice.ask_for(wish);
        }
    }
}
