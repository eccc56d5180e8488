//! Conversions between positions and indices into the flat per-cell arrays.
//!
//! All floors share one array, padded with blocked rows between them and a blocked column at the
//! right. A neighbour is thus a fixed offset away, and no step needs a bounds check.

use std::ops::Range;

use super::dir::{self, DELTAS, Dir};
use crate::map::limits::{EMPTY_CELLS_PER_CELL, MAX_CELLS, MAX_SAVED_EMPTY_CELLS};
use crate::map::weight::{Diagonal, STRAIGHT, Weight};
use crate::map::{GridShape, MapError, NavPos, Rect};

/// An index into the per-cell arrays.
pub(crate) type Cell = usize;

/// The rows of padding round each floor. A staggered diagonal spans two.
const PADDING: u32 = 3;

/// A layout is sparse if it has more than `MIN_SPARSE_CELLS` cells, and fewer than one in `SPARSE_SHARE` is on a floor.
const MIN_SPARSE_CELLS: usize = 1 << 22;
const SPARSE_SHARE: usize = 16;

/// Axial coordinates in the cell array, in which every cell has its neighbours at the same offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Axial {
    pub(crate) q: i32,
    pub(crate) r: i32,
}

impl Axial {
    /// Grows a bounding box to contain this point.
    pub(crate) fn added_to(self, [low, high]: [Self; 2]) -> [Self; 2] {
        let corner = |q, r| Self { q, r };
        [
            corner(low.q.min(self.q), low.r.min(self.r)),
            corner(high.q.max(self.q), high.r.max(self.r)),
        ]
    }

    #[inline]
    pub(crate) fn toward(self, dir: Dir, steps: i32) -> Self {
        let (dq, dr) = DELTAS[dir & 7];
        Self {
            q: self.q + dq * steps,
            r: self.r + dr * steps,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct FloorRect {
    first_row: u32,
    bounds: Rect,
    /// The positions that have a cell. Those outside the bounds are empty.
    window: Rect,
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(crate) shape: GridShape,
    pub(crate) stride: usize,
    /// 2⁶⁴ over the stride, rounded up. Multiplying by it divides any 32-bit number exactly.
    reciprocal: u64,
    /// The directions in which neighbours share an edge, and not just a corner.
    pub(crate) edge_dirs: u8,
    /// Whether nearly all the cells are padding, as with one very wide floor and one very tall floor. Nothing may then
    /// visit or write every cell, so that the operating system never has to allocate the padding's pages.
    pub(crate) is_sparse: bool,
    rects: Vec<FloorRect>,
    floor_of_row: Vec<u16>,
    /// For even and for odd rows or columns, which differ on hex grids in offset coordinates.
    offsets: [[isize; 8]; 2],
}

impl Layout {
    /// Lays out floors with these bounds, or refuses them before anything large is allocated.
    pub(crate) fn new(
        shape: GridShape,
        bounds: impl IntoIterator<Item = Rect>,
    ) -> Result<Self, MapError> {
        Self::checked(shape, bounds, |_| Ok(()))
    }

    /// Like [`new`](Self::new), but runs a stricter check first. The limit for files still applies to every map, so
    /// that every saved map can be loaded.
    pub(crate) fn checked(
        shape: GridShape,
        bounds: impl IntoIterator<Item = Rect>,
        check: impl FnOnce(&Self) -> Result<(), MapError>,
    ) -> Result<Self, MapError> {
        let layout = Self::with_windows(shape, bounds.into_iter().map(|bounds| (bounds, bounds)))?;
        check(&layout)?;
        // A file lists every cell of its floors, so they all count as existing.
        let on_floors = layout.bounds().map(Rect::area).sum();
        layout.check_empty_cells(on_floors, MAX_SAVED_EMPTY_CELLS)?;
        Ok(layout)
    }

    /// Refuses a layout that has more than `allowed` empty cells, unless it has enough `existing` cells to justify
    /// them.
    pub(crate) fn check_empty_cells(&self, existing: usize, allowed: u64) -> Result<(), MapError> {
        MapError::check_limit(
            "empty cells between distant chunks or beside narrow floors",
            self.len().saturating_sub(existing) as u64,
            allowed.max(existing as u64 * EMPTY_CELLS_PER_CELL),
        )
    }

    /// Lays out floors that each have bounds and a [window](super::window).
    pub(super) fn with_windows(
        shape: GridShape,
        floors: impl Iterator<Item = (Rect, Rect)>,
    ) -> Result<Self, MapError> {
        let mut rects = Vec::new();
        let mut rows = PADDING;
        for (bounds, window) in floors {
            // Starting on an even row and column keeps the parity that offset hex grids depend on.
            let window = window.grown((window.x as u32 & 1, window.y as u32 & 1), (0, 0));
            let first_row = rows.next_multiple_of(2);
            rects.push(FloorRect {
                first_row,
                bounds,
                window,
            });
            rows = first_row + window.height + PADDING;
        }
        let widest = rects.iter().map(|rect| rect.window.width).max();
        let stride = widest.unwrap_or(1) as usize + 1;
        MapError::check_limit("cells", stride as u64 * u64::from(rows), MAX_CELLS)?;
        let mut floor_of_row = vec![0; rows as usize];
        for (floor, rect) in rects.iter().enumerate() {
            floor_of_row[rect.first_row as usize..][..rect.window.height as usize]
                .fill(floor as u16);
        }
        let offsets = [0, 1].map(|odd| {
            let (q, r) = shape.to_axial(odd, odd);
            DELTAS.map(|(dq, dr)| {
                let (x, y) = shape.from_axial(q + dq, r + dr);
                (x - odd) as isize + (y - odd) as isize * stride as isize
            })
        });
        let edge_dirs = if shape.is_hex() {
            dir::HEX_EDGES
        } else {
            dir::STRAIGHTS
        };
        let len = stride * rows as usize;
        let on_floors: usize = rects.iter().map(|rect| rect.window.area()).sum();
        Ok(Self {
            is_sparse: len > MIN_SPARSE_CELLS && on_floors < len / SPARSE_SHARE,
            shape,
            stride,
            reciprocal: u64::MAX / stride as u64 + 1,
            edge_dirs,
            rects,
            floor_of_row,
            offsets,
        })
    }

    /// The length of the cell array, padding included.
    pub(crate) fn len(&self) -> usize {
        self.stride * self.rows()
    }

    pub(crate) fn rows(&self) -> usize {
        self.floor_of_row.len()
    }

    pub(crate) fn floors(&self) -> usize {
        self.rects.len()
    }

    pub(super) fn bounds(&self) -> impl Iterator<Item = Rect> {
        self.rects.iter().map(|rect| rect.bounds)
    }

    pub(super) fn window(&self, floor: usize) -> Option<Rect> {
        Some(self.rects.get(floor)?.window)
    }

    /// The cell of a position, if it is on the map.
    #[inline]
    pub(crate) fn cell(&self, pos: NavPos) -> Option<Cell> {
        let rect = self.rects.get(usize::from(pos.floor))?;
        rect.bounds.contains(pos).then(|| self.cell_unchecked(pos))
    }

    /// The cell of a position, if one is allocated. The position may be off the map, in the margin that is kept for
    /// chunks.
    #[inline]
    pub(crate) fn window_cell(&self, pos: NavPos) -> Option<Cell> {
        let rect = self.rects.get(usize::from(pos.floor))?;
        rect.window.contains(pos).then(|| self.cell_unchecked(pos))
    }

    /// The cell of a position that is known to have one.
    #[inline]
    pub(crate) fn cell_unchecked(&self, pos: NavPos) -> Cell {
        let rect = &self.rects[usize::from(pos.floor)];
        let row = rect.first_row + (pos.y - rect.window.y) as u32;
        row as usize * self.stride + (pos.x - rect.window.x) as u32 as usize
    }

    #[inline]
    pub(crate) fn column_and_row(&self, cell: Cell) -> (usize, usize) {
        let row = ((cell as u128 * u128::from(self.reciprocal)) >> 64) as usize;
        (cell - row * self.stride, row)
    }

    #[inline]
    pub(crate) fn pos(&self, cell: Cell) -> NavPos {
        let (x, row) = self.column_and_row(cell);
        self.pos_on(self.floor_of_row[row], x as i32, row as i32)
    }

    /// The position on a floor of a column and a row of the array.
    #[inline]
    fn pos_on(&self, floor: u16, column: i32, row: i32) -> NavPos {
        let rect = &self.rects[usize::from(floor)];
        NavPos {
            x: column + rect.window.x,
            y: row - rect.first_row as i32 + rect.window.y,
            floor,
        }
    }

    #[inline]
    pub(crate) fn floor(&self, cell: Cell) -> usize {
        self.floor_of_row[self.column_and_row(cell).1].into()
    }

    /// The cells of all floors, in rising order.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell> {
        (self.rects.iter().zip(0..)).flat_map(|(rect, floor)| self.cells_in(floor, rect.window))
    }

    /// The indices of a floor's rows.
    pub(crate) fn floor_cells(&self, floor: usize) -> Range<Cell> {
        let FloorRect {
            first_row, window, ..
        } = self.rects[floor];
        first_row as usize * self.stride..(first_row + window.height) as usize * self.stride
    }

    #[inline]
    pub(crate) fn axial(&self, cell: Cell) -> Axial {
        let (x, row) = self.column_and_row(cell);
        let (q, r) = self.shape.to_axial(x as i32, row as i32);
        Axial { q, r }
    }

    /// [`axial`](Self::axial), on a grid that is known to be square.
    #[inline]
    pub(crate) fn square_axial(&self, cell: Cell) -> Axial {
        let (x, row) = self.column_and_row(cell);
        Axial {
            q: x as i32,
            r: row as i32,
        }
    }

    /// The axial coordinates of a position, whether or not it has a cell.
    pub(crate) fn axial_of(&self, pos: NavPos) -> Axial {
        let rect = &self.rects[usize::from(pos.floor)];
        let row = pos.y - rect.window.y + rect.first_row as i32;
        let (q, r) = self.shape.to_axial(pos.x - rect.window.x, row);
        Axial { q, r }
    }

    /// The cell at some axial coordinates, if it is on the given floor.
    pub(crate) fn cell_at(&self, floor: usize, at: Axial) -> Option<Cell> {
        let (x, row) = self.shape.from_axial(at.q, at.r);
        self.cell(self.pos_on(floor as u16, x, row))
    }

    /// What to add to a cell to reach its neighbour in each direction.
    #[inline]
    pub(crate) fn offsets_at(&self, cell: Cell) -> &[isize; 8] {
        let line = match self.shape {
            GridShape::HexOddRows | GridShape::HexEvenRows => self.column_and_row(cell).1,
            GridShape::HexOddColumns | GridShape::HexEvenColumns => self.column_and_row(cell).0,
            _ => 0,
        };
        &self.offsets[line & 1]
    }

    #[inline]
    pub(crate) fn neighbour(&self, cell: Cell, dir: Dir) -> Cell {
        cell.wrapping_add_signed(self.offsets_at(cell)[dir])
    }

    /// The cell that is some steps along a line of hexagons. In offset coordinates, the steps alternate between two
    /// offsets.
    #[inline(always)]
    pub(crate) fn hex_toward(&self, cell: Cell, dir: Dir, steps: i32) -> Cell {
        let two_steps = self.offsets[0][dir] + self.offsets[1][dir];
        let last = self.offsets_at(cell)[dir] * (steps & 1) as isize;
        cell.wrapping_add_signed(two_steps * (steps >> 1) as isize + last)
    }

    /// What a step in a direction costs into a cell of some weight.
    #[inline(always)]
    pub(crate) fn step_cost(&self, dir: Dir, weight: Weight, diagonal: Diagonal) -> u64 {
        std::hint::select_unpredictable(
            dir::has(self.edge_dirs, dir),
            u64::from(weight) * STRAIGHT,
            diagonal.cost(weight),
        )
    }

    pub(crate) fn edge_neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        dir::each(self.edge_dirs).map(move |dir| self.neighbour(cell, dir))
    }

    /// A cell and its eight neighbours: all whose steps can depend on it. Some may be padding.
    pub(crate) fn with_neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> + use<> {
        let around = self
            .offsets_at(cell)
            .map(|offset| cell.wrapping_add_signed(offset));
        std::iter::once(cell).chain(around)
    }

    /// Twice the dot product of two axial vectors in Euclidean space. Doubling keeps it whole on hex
    /// grids.
    pub(crate) fn dot2(&self, a: (i32, i32), b: (i32, i32)) -> i64 {
        let [aq, ar, bq, br] = [a.0, a.1, b.0, b.1].map(i64::from);
        let skew = if self.shape.is_hex() {
            aq * br + ar * bq
        } else {
            0
        };
        2 * (aq * bq + ar * br) + skew
    }

    /// Twice the square of the straight-line distance.
    pub(crate) fn distance2(&self, a: Axial, b: Axial) -> i64 {
        let between = (b.q - a.q, b.r - a.r);
        self.dot2(between, between)
    }
}
