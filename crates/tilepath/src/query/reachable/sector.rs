//! A small square of cells, split into *regions*: sets of cells that two-way steps join.

use crate::map::Rect;
use crate::query::view::MapView;
use crate::terrain::dir::{self, DELTAS, Dir};
use crate::{GridShape, NavPos};

const SIDE_BITS: i32 = 4;
const SIDE: i32 = 1 << SIDE_BITS;
const CELLS: usize = 1 << (2 * SIDE_BITS);
/// A sector's column, row and floor. They go by positions, so chunks move none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SectorId(i32, i32, u16);

impl SectorId {
    #[inline]
    pub(super) fn of(pos: NavPos) -> Self {
        Self(pos.x >> SIDE_BITS, pos.y >> SIDE_BITS, pos.floor)
    }

    pub(super) fn covering(floor: u16, rect: Rect) -> impl Iterator<Item = Self> {
        let span = |first: i32, end: i32| first >> SIDE_BITS..=(end - 1) >> SIDE_BITS;
        span(rect.y, rect.top())
            .flat_map(move |y| span(rect.x, rect.right()).map(move |x| Self(x, y, floor)))
    }

    pub(super) fn with_neighbours(self) -> impl Iterator<Item = Self> {
        (0..9).map(move |at| Self(self.0 + at % 3 - 1, self.1 + at / 3 - 1, self.2))
    }

    fn pos(self, index: usize) -> NavPos {
        NavPos {
            x: self.0 * SIDE + index as i32 % SIDE,
            y: self.1 * SIDE + index as i32 / SIDE,
            floor: self.2,
        }
    }
}

/// A step from a region of one sector to another region, of any sector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Crossing {
    pub(super) from: u8,
    pub(super) sector: SectorId,
    pub(super) to: u8,
}

#[derive(Debug)]
pub(super) struct Sector {
    /// For each cell, the directions of its legal steps.
    steps: [u8; CELLS],
    /// For each row, a bit for each cell that the walker can stand on.
    stands: [u16; SIDE as usize],
    region_of: [u8; CELLS],
    pub(super) regions: u32,
    pub(super) has_links: bool,
    /// The steps that leave a region, each as its cell's index and its direction.
    exits: Vec<(u8, u8)>,
    pub(super) crossings: Vec<Crossing>,
    /// The node of its first region in the graph of all regions.
    pub(super) first_node: u32,
}

impl Sector {
    /// Its crossings are left to [`find_crossings`](Self::find_crossings).
    pub(super) fn new(view: &MapView<'_>, id: SectorId) -> Self {
        let mut sector = Self {
            steps: [0; CELLS],
            stands: [0; SIDE as usize],
            region_of: [0; CELLS],
            regions: 0,
            has_links: false,
            exits: Vec::new(),
            crossings: Vec::new(),
            first_node: 0,
        };
        for (index, steps) in sector.steps.iter_mut().enumerate() {
            if let Some(cell) = view.layout.cell(id.pos(index)) {
                sector.has_links |= view.terrain.is_linked(cell);
                if view.can_stand(cell) {
                    *steps = view.steps_from(cell).outgoing;
                    sector.stands[index >> SIDE_BITS] |= 1 << (index % SIDE as usize);
                }
            }
        }
        sector.label(view.layout.shape, id);
        sector
    }

    fn label(&mut self, shape: GridShape, id: SectorId) {
        let (mut seen, mut open) = ([false; CELLS], Vec::new());
        for first in 0..CELLS {
            if !self.stands(first) || std::mem::replace(&mut seen[first], true) {
                continue;
            }
            open.push(first);
            while let Some(index) = open.pop() {
                self.region_of[index] = self.regions as u8;
                for dir in dir::each(self.steps[index]) {
                    let to = neighbour(shape, id.pos(index), dir);
                    if SectorId::of(to) != id || !self.has_step(to, dir::rotate(dir, 2)) {
                        self.exits.push((index as u8, dir as u8));
                    } else if !std::mem::replace(&mut seen[index_of(to)], true) {
                        open.push(index_of(to));
                    }
                }
            }
            self.regions += 1;
        }
    }

    /// `region` gives that of any position.
    pub(super) fn find_crossings(
        &self,
        shape: GridShape,
        id: SectorId,
        region: impl Fn(NavPos) -> Option<u8>,
    ) -> Vec<Crossing> {
        let crossing = |&(index, dir): &(u8, u8)| {
            let to = neighbour(shape, id.pos(index.into()), dir.into());
            Some(Crossing {
                from: self.region_of[usize::from(index)],
                sector: SectorId::of(to),
                to: region(to)?,
            })
        };
        let mut crossings: Vec<_> = self.exits.iter().filter_map(crossing).collect();
        crossings.sort_unstable();
        crossings.dedup();
        crossings.shrink_to_fit();
        crossings
    }

    /// For a position in this sector, if the walker can stand there.
    #[inline]
    pub(super) fn region(&self, pos: NavPos) -> Option<u8> {
        self.stands(index_of(pos))
            .then(|| self.region_of[index_of(pos)])
    }

    #[inline]
    fn stands(&self, index: usize) -> bool {
        self.stands[index >> SIDE_BITS] >> (index % SIDE as usize) & 1 != 0
    }

    #[inline]
    pub(super) fn has_step(&self, pos: NavPos, dir: Dir) -> bool {
        dir::has(self.steps[index_of(pos)], dir)
    }
}

#[inline]
fn index_of(pos: NavPos) -> usize {
    ((pos.y & (SIDE - 1)) * SIDE + (pos.x & (SIDE - 1))) as usize
}

#[inline]
pub(super) fn neighbour(shape: GridShape, pos: NavPos, dir: Dir) -> NavPos {
    let ((q, r), (dq, dr)) = (shape.to_axial(pos.x, pos.y), DELTAS[dir]);
    let (x, y) = shape.from_axial(q.wrapping_add(dq), r.wrapping_add(dr));
    NavPos { x, y, ..pos }
}
