//! What the tables are derived from.

use super::CellInfo;
use crate::map::weight::{Diagonal, ONE, Weight};
use crate::terrain::dir::{self, Dir};
use crate::terrain::{BLOCKED, Cell, EdgeEffect, Terrain};

/// Which steps are legal for some walkers, and what they cost.
pub(crate) trait StepRules {
    fn terrain(&self) -> &Terrain;
    /// A cell's steps, flags and weight.
    fn record(&self, cell: Cell) -> CellInfo;
    /// The time to compute one record, as a multiple of the time for a record of the plain terrain.
    fn effort(&self) -> u32;
    fn summary(&self) -> Summary;
}

/// What a search needs to know about all walkable cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    /// A lower bound on the weight of every walkable cell.
    pub(crate) min_weight: Weight,
    pub(crate) common_weight: Weight,
    /// Whether some cells need a key that the rules assume the walker has.
    pub(crate) has_locks: bool,
    pub(crate) diagonal: Diagonal,
}

impl Default for Summary {
    fn default() -> Self {
        Self {
            min_weight: ONE,
            common_weight: ONE,
            has_locks: false,
            diagonal: Diagonal::USUAL,
        }
    }
}

/// The rules of an unrestricted walker, which covers one cell, has every key and avoids nothing.
impl StepRules for Terrain {
    fn terrain(&self) -> &Terrain {
        self
    }

    #[inline(always)]
    fn record(&self, cell: Cell) -> CellInfo {
        let Some(around) = self.neighbourhood(cell) else {
            return CellInfo::blocked(self.weights[cell]);
        };
        let kind = |cell| (self.weights[cell], self.class(cell).access_id);
        let (here, offsets) = (kind(cell), self.layout.offsets_at(cell));
        let differs = |dir: Dir| kind(cell.wrapping_add_signed(offsets[dir])) != here;
        let by_surface = around.outgoing();
        let (outgoing, effect) = if self.has_edges() && self.is_near_edge(cell) {
            self.edge_effect(cell, by_surface)
        } else {
            (by_surface, EdgeEffect::Regular)
        };
        let is_boundary = dir::each(effect.compared(by_surface, outgoing)).any(differs);
        CellInfo::walkable(here.0, outgoing, effect, is_boundary, self.is_linked(cell))
    }

    fn effort(&self) -> u32 {
        1
    }

    fn summary(&self) -> Summary {
        let walkable = || {
            let classes = self.classes().iter();
            classes.filter(|class| class.cell_count > 0 && class.surface != BLOCKED)
        };
        let weights = walkable().filter_map(|class| class.full_weight().or(self.min_override()));
        Summary {
            min_weight: weights.min().unwrap_or(Weight::MAX),
            common_weight: self.common_weight(),
            has_locks: walkable().any(|class| class.key.is_some()),
            diagonal: Diagonal::USUAL,
        }
    }
}
