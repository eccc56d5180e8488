//! The ways to generate a node's successors for A*.

pub(super) mod blocks;
pub(super) mod grid;
pub(super) mod hex_jps;
mod jps;
mod square;

use grid::GridExpander;
use hex_jps::HexJpsExpander;
use jps::JpsExpander;
use square::SquareExpander;

use super::goal::Goal;
use super::view::MapView;
use crate::GridShape;
use crate::accel::Tables;
use crate::engine::AStar;
use crate::terrain::Cell;

/// Which successors a pass gives a node. It is fixed for the pass, as the two read parents differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ExpanderKind {
    /// The neighbouring cells. This works for every search, and can be repaired after an edit.
    Neighbours,
    /// Jump points. It is much faster where cost is mostly uniform, but cannot be repaired.
    JumpPoints,
}

impl ExpanderKind {
    /// The fastest kind for a search that may use any method and need not visit every cell.
    pub(super) fn fastest(
        view: &MapView<'_>,
        tables: &Tables,
        starts: &[Cell],
        goal: &Goal,
    ) -> Self {
        let suits_jps = view.layout.shape != GridShape::Staggered
            && tables.cell_table.suits_jps()
            && goal.suits_jps()
            && view.can_jump(tables, starts);
        if suits_jps {
            Self::JumpPoints
        } else {
            Self::Neighbours
        }
    }

    /// Runs A* with this kind of expander for at most `budget` nodes, and returns how many it expanded.
    pub(super) fn advance(self, astar: &mut AStar, mut base: GridExpander<'_>, budget: u32) -> u32 {
        let pool = &base.view.grid.pool;
        match self {
            Self::JumpPoints if base.view.layout.shape.is_hex() => {
                astar.advance(&mut HexJpsExpander::new(base), budget, pool)
            }
            Self::JumpPoints => astar.advance(&mut JpsExpander::new(base), budget, pool),
            Self::Neighbours if SquareExpander::suits(&base) => {
                astar.advance(&mut SquareExpander::new(base), budget, pool)
            }
            Self::Neighbours => astar.advance(&mut base, budget, pool),
        }
    }
}
