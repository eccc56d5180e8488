//! The first level: small squares of cells, each split into connected *regions*.

use crate::accel::CellTable;
use crate::terrain::{Cell, Layout, dir};

/// A sector has 256 cells, so a byte can number its regions.
const SIDE: usize = 16;
pub(super) const CELLS: usize = SIDE * SIDE;

/// A step, in either direction, between a region of one sector and a region of a later sector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SectorCrossing {
    pub(super) sector: u32,
    pub(super) from: u8,
    pub(super) to: u8,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sector {
    pub(super) regions: u32,
    pub(super) crossings: Vec<SectorCrossing>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sectors {
    /// Row by row.
    pub(super) list: Vec<Sector>,
    pub(super) columns: usize,
    /// Which region of its sector each walkable cell is in.
    pub(super) region_of: Vec<u8>,
}

impl Sectors {
    pub(super) fn new(layout: &Layout) -> Self {
        let columns = layout.stride.div_ceil(SIDE);
        Self {
            list: vec![Sector::default(); columns * layout.rows().div_ceil(SIDE)],
            columns,
            region_of: vec![0; layout.len()],
        }
    }

    /// A sector, and those whose crossings may lead into it.
    pub(super) fn with_earlier(&self, sector: usize) -> impl Iterator<Item = usize> + use<> {
        let earlier = [0, 1, self.columns - 1, self.columns, self.columns + 1];
        earlier
            .into_iter()
            .filter_map(move |back| sector.checked_sub(back))
    }

    pub(super) fn sector_of(&self, layout: &Layout, cell: Cell) -> usize {
        let (x, row) = layout.column_and_row(cell);
        row / SIDE * self.columns + x / SIDE
    }

    /// The sector's first cell, its width and its height.
    fn extent(&self, layout: &Layout, sector: usize) -> (Cell, usize, usize) {
        let (x, row) = (sector % self.columns * SIDE, sector / self.columns * SIDE);
        (
            row * layout.stride + x,
            SIDE.min(layout.stride - x),
            SIDE.min(layout.rows() - row),
        )
    }

    /// Numbers a sector's regions by flood fill. Returns whether their count changed, or the number
    /// of one that holds a link.
    pub(super) fn label(&mut self, layout: &Layout, cell_table: &CellTable, sector: usize) -> bool {
        let (corner, width, height) = self.extent(layout, sector);
        let mut seen = [[false; SIDE]; SIDE];
        let mut stack = Vec::with_capacity(SIDE * SIDE);
        let (mut count, mut renumbered) = (0, false);
        for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
            if seen[y][x] || !cell_table[corner + y * layout.stride + x].is_walkable() {
                continue;
            }
            seen[y][x] = true;
            stack.push((x, y));
            while let Some((x, y)) = stack.pop() {
                let cell = corner + y * layout.stride + x;
                renumbered |= self.region_of[cell] != count as u8 && cell_table[cell].is_linked();
                self.region_of[cell] = count as u8;
                for dir in dir::each(cell_table.adjacent(layout, cell) & layout.edge_dirs) {
                    let (x, y) = local_neighbour(layout, x, y, dir);
                    if x < width && y < height && !std::mem::replace(&mut seen[y][x], true) {
                        stack.push((x, y));
                    }
                }
            }
            count += 1;
        }
        std::mem::replace(&mut self.list[sector].regions, count) != count || renumbered
    }

    /// Lists the crossings from a sector to later ones, and returns whether they changed.
    pub(super) fn find_crossings(
        &mut self,
        layout: &Layout,
        cell_table: &CellTable,
        sector: usize,
    ) -> bool {
        let (corner, width, height) = self.extent(layout, sector);
        let sides = (0..height).flat_map(|y| [(0, y), (width - 1, y)]);
        let mut crossings: Vec<SectorCrossing> = Vec::new();
        for (x, y) in sides.chain((0..width).map(|x| (x, height - 1))) {
            let cell = corner + y * layout.stride + x;
            for dir in dir::each(cell_table.adjacent(layout, cell) & layout.edge_dirs) {
                let (x, y) = local_neighbour(layout, x, y, dir);
                let later = y == height || (x == width && y < height);
                if !later {
                    continue;
                }
                let next = layout.neighbour(cell, dir);
                let sector = self.sector_of(layout, next) as u32;
                let crossing = SectorCrossing {
                    sector,
                    from: self.region_of[cell],
                    to: self.region_of[next],
                };
                if crossings.last() != Some(&crossing) {
                    crossings.push(crossing);
                }
            }
        }
        crossings.sort_unstable();
        crossings.dedup();
        let changed = self.list[sector].crossings != crossings;
        if changed {
            self.list[sector].crossings = crossings;
        }
        changed
    }

    /// The sector that a walkable cell is in, and its region there.
    pub(super) fn region(&self, layout: &Layout, cell: Cell) -> (usize, u8) {
        (self.sector_of(layout, cell), self.region_of[cell])
    }
}

/// The neighbour of a cell, in its sector's coordinates. Below zero they wrap, and so read as outside.
#[inline]
fn local_neighbour(layout: &Layout, x: usize, y: usize, dir: dir::Dir) -> (usize, usize) {
    // Sectors start on even rows and columns, so local coordinates have the right parity.
    let (q, r) = layout.shape.to_axial(x as i32, y as i32);
    let (dq, dr) = dir::DELTAS[dir];
    let (x, y) = layout.shape.from_axial(q + dq, r + dr);
    (x as usize, y as usize)
}
