//! How the cell array is cut into blocks, and how their cells and border nodes are numbered.

use crate::terrain::dir::{DELTAS, Dir};
use crate::terrain::{Cell, Layout};

/// The cells along a side of a block.
pub(crate) const SIDE: usize = 16;
/// Neighbouring blocks share the line of cells between them, so their origins are `SIDE - 1` cells apart.
const PITCH: usize = SIDE - 1;
pub(crate) const SPOTS: usize = SIDE * SIDE;
/// The cells of a block's south, north, west and east sides, in that order. Each corner counts twice.
pub(crate) const NODES: usize = 4 * SIDE;

/// A cell's index within a block, row by row.
pub(crate) type Spot = usize;

#[inline(always)]
pub(crate) const fn spot_of(node: usize) -> Spot {
    let along = node % SIDE;
    [
        along,
        PITCH * SIDE + along,
        along * SIDE,
        along * SIDE + PITCH,
    ][node / SIDE % 4]
}

/// The first node of a spot that is on the border.
#[inline]
pub(crate) const fn node_of(spot: Spot) -> Option<usize> {
    match (spot % SIDE, spot / SIDE) {
        (x, 0) => Some(x),
        (x, PITCH) => Some(SIDE + x),
        (0, y) => Some(2 * SIDE + y),
        (PITCH, y) => Some(3 * SIDE + y),
        _ => None,
    }
}

/// The spot that a step in a direction comes from. It wraps round the block, where no step is legal.
#[inline(always)]
pub(crate) fn behind(spot: Spot, dir: Dir) -> Spot {
    let (dx, dy) = DELTAS[dir & 7];
    spot.wrapping_add_signed(-(dx + dy * SIDE as i32) as isize) % SPOTS
}

/// Whether a block is the *home* of its cell at a spot. Every cell has one home.
#[inline]
pub(crate) fn is_home(spot: Spot) -> bool {
    spot % SIDE < PITCH && spot / SIDE < PITCH
}

/// The nodes in a set of them.
#[inline(always)]
pub(crate) fn each_node(mut nodes: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (nodes != 0).then(|| {
            let node = nodes.trailing_zeros() as usize % NODES;
            nodes &= nodes - 1;
            node
        })
    })
}

/// Blocks cover the whole cell array, regardless of floors. They begin one column to the left of the array, so that all
/// their outermost lines are padding and no code has to test for the edge of the map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiling {
    across: usize,
    len: usize,
    stride: usize,
    rows: usize,
}

impl Tiling {
    pub(super) fn new(layout: &Layout) -> Self {
        let across = layout.stride.div_ceil(PITCH);
        Self {
            across,
            len: across * layout.rows().div_ceil(PITCH),
            stride: layout.stride,
            rows: layout.rows(),
        }
    }

    pub(crate) fn len(self) -> usize {
        self.len
    }

    pub(crate) fn line_count(self) -> usize {
        2 * (self.len + self.across)
    }

    /// The lines of a block's four sides.
    #[inline(always)]
    pub(crate) fn lines(self, block: usize) -> [usize; 4] {
        let south = 2 * block;
        [south, south + 2 * self.across, south + 1, south + 3]
    }

    /// A block that borders a line, and which of the block's sides the line is.
    #[inline(always)]
    pub(crate) fn side_of(line: usize) -> (usize, usize) {
        (line / 2, line % 2 * 2)
    }

    /// The block beyond a side that has a walkable cell. To that block, the same line is the side `side ^ 1`.
    #[inline(always)]
    pub(crate) fn beyond(self, block: usize, side: usize) -> usize {
        let across = self.across as isize;
        block.wrapping_add_signed([-across, across, -1, 1][side % 4])
    }

    /// The column and the row of a block's first spot.
    #[inline(always)]
    pub(crate) fn origin(self, block: usize) -> (isize, usize) {
        let (x, y) = (block % self.across, block / self.across);
        ((x * PITCH) as isize - 1, y * PITCH)
    }

    /// A function from a block's spots to their cells. It returns `None` for a spot outside the array.
    #[inline(always)]
    pub(crate) fn cells(self, block: usize) -> impl Fn(Spot) -> Option<Cell> + Copy {
        let (left, bottom) = self.origin(block);
        move |spot| {
            let column = (spot % SIDE).wrapping_add_signed(left);
            let row = bottom + spot / SIDE;
            (column < self.stride && row < self.rows).then(|| row * self.stride + column)
        }
    }

    /// The home of a cell, and its spot there.
    #[inline]
    pub(crate) fn home(self, layout: &Layout, cell: Cell) -> (usize, Spot) {
        let (column, y) = layout.column_and_row(cell);
        let x = column + 1;
        (
            y / PITCH * self.across + x / PITCH,
            y % PITCH * SIDE + x % PITCH,
        )
    }

    /// The one, two or four blocks that contain a cell, each with the cell's spot in it.
    #[inline]
    pub(crate) fn holders(
        self,
        layout: &Layout,
        cell: Cell,
    ) -> impl Iterator<Item = (usize, Spot)> + use<> {
        let (home, spot) = self.home(layout, cell);
        [(0, 0), (1, 0), (0, 1), (1, 1)]
            .into_iter()
            .filter(move |&(west, south)| west * (spot % SIDE) + south * (spot / SIDE) == 0)
            .map(move |(west, south)| {
                let block = home.wrapping_sub(west + south * self.across);
                (block, spot + PITCH * (west + south * SIDE))
            })
            .filter(move |&(block, _)| block < self.len)
    }
}
