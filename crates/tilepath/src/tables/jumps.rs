//! Each cell's legal steps, and how far a search may run straight from it with nothing to decide.
//!
//! A run ends at a cell where a wall beside it ends, as in jump point search (Harabor and Grastien), or
//! at a *rim*: a cell of a link, or one with a neighbour of another weight or gate. Between rims the
//! ground is even, so one swamp or door slows only the searches that meet it.

use std::ops::Index;

use crate::map::GridShape;
use crate::terrain::dir::{self, Dir};
use crate::terrain::{BARRED, Cell, Terrain};

/// Set in a run that ends at a cell to examine, and not at a wall.
const STOPS: u8 = 0x80;
/// A run of this length or more. Capping it bounds the cells that one edit changes.
const FAR: u8 = 0x7f;

const WALKABLE: u8 = 1;
const RIM: u8 = 2;
const LINKED: u8 = 4;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
pub(crate) struct Site {
    runs: [u8; 4],
    pub(crate) moves: u8,
    flags: u8,
    /// Which connected part of its chunk the cell is in.
    pub(super) region: u8,
}

impl Site {
    #[inline]
    pub(crate) fn is_rim(self) -> bool {
        self.flags & RIM != 0
    }

    #[inline]
    pub(crate) fn is_linked(self) -> bool {
        self.flags & LINKED != 0
    }

    #[inline]
    pub(crate) fn is_walkable(self) -> bool {
        self.flags & WALKABLE != 0
    }

    /// Whether a run in a straight direction has a choice to make here.
    #[inline]
    fn stops(self, dir: Dir) -> bool {
        let opens = |(side, back)| dir::has(self.moves, side) && !dir::has(self.moves, back);
        self.is_rim() || dir::flanks(dir::turn(dir, 2)).into_iter().any(opens)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sites {
    sites: Vec<Site>,
    walkable: usize,
    rims: usize,
}

impl Sites {
    pub(super) fn new(terrain: &Terrain) -> Self {
        let len = terrain.layout.len();
        let mut sites = Self {
            sites: vec![Site::default(); len],
            walkable: 0,
            rims: 0,
        };
        for cell in 0..len {
            sites.survey(terrain, cell);
        }
        if terrain.layout.shape == GridShape::Square {
            let offsets = terrain.layout.offsets_at(0);
            for cell in 0..len {
                sites.measure(cell, dir::WEST, offsets);
                sites.measure(cell, dir::SOUTH, offsets);
            }
            for cell in (0..len).rev() {
                sites.measure(cell, dir::EAST, offsets);
                sites.measure(cell, dir::NORTH, offsets);
            }
        }
        sites
    }

    pub(super) fn mend(&mut self, terrain: &Terrain, edited: &[Cell]) {
        let mut changed = Vec::with_capacity(9);
        for cell in edited.iter().flat_map(|&cell| terrain.layout.block(cell)) {
            if self.survey(terrain, cell) {
                changed.push(cell);
            }
        }
        if terrain.layout.shape != GridShape::Square {
            return;
        }
        let offsets = terrain.layout.offsets_at(0);
        for cell in changed {
            for dir in 0..4 {
                self.measure(cell, dir, offsets);
                let mut behind = cell.wrapping_add_signed(-offsets[dir]);
                while self.measure(behind, dir, offsets) {
                    behind = behind.wrapping_add_signed(-offsets[dir]);
                }
            }
        }
    }

    /// Sets a cell's moves and flags, and says whether they changed.
    #[inline]
    fn survey(&mut self, terrain: &Terrain, cell: Cell) -> bool {
        let (moves, flags) = if terrain.surface(cell) == BARRED {
            (0, 0)
        } else {
            let moves = terrain.moves(cell);
            let ground = |cell| (terrain.weights[cell], terrain.class(cell).gate);
            let here = ground(cell);
            let uneven =
                dir::each(moves).any(|d| ground(terrain.layout.neighbour(cell, d)) != here);
            let linked = if terrain.is_linked(cell) {
                LINKED | RIM
            } else {
                0
            };
            (moves, WALKABLE | linked | if uneven { RIM } else { 0 })
        };
        let site = &mut self.sites[cell];
        let old = std::mem::replace(
            site,
            Site {
                moves,
                flags,
                ..*site
            },
        );
        self.walkable =
            self.walkable + usize::from(site.is_walkable()) - usize::from(old.is_walkable());
        self.rims = self.rims + usize::from(site.is_rim()) - usize::from(old.is_rim());
        (old.moves, old.flags) != (moves, flags)
    }

    /// Sets a cell's run from that of the cell ahead, and says whether it changed.
    #[inline]
    fn measure(&mut self, cell: Cell, dir: Dir, offsets: &[isize; 8]) -> bool {
        let run = if dir::has(self.sites[cell].moves, dir) {
            let ahead = self.sites[cell.wrapping_add_signed(offsets[dir])];
            match ahead.runs[dir] {
                _ if ahead.stops(dir) => STOPS | 1,
                run if run & FAR >= FAR - 1 => FAR,
                run => run + 1,
            }
        } else {
            0
        };
        std::mem::replace(&mut self.sites[cell].runs[dir], run) != run
    }

    /// The length of the run from a cell in a straight direction, and whether it ends at a cell to examine.
    #[inline]
    pub(crate) fn run(&self, mut cell: Cell, dir: Dir, offset: isize) -> (i32, bool) {
        const LEAP: u8 = FAR - 1;
        let mut length = 0;
        loop {
            let run = self.sites[cell].runs[dir & 3];
            if run != FAR {
                return (length + i32::from(run & FAR), run & STOPS != 0);
            }
            length += i32::from(LEAP);
            cell = cell.wrapping_add_signed(offset * isize::from(LEAP));
        }
    }

    /// Whether enough of the map is even for jumping to beat stepping.
    pub(crate) fn favours_jumps(&self) -> bool {
        self.rims * 8 <= self.walkable + 256
    }

    pub(super) fn set_region(&mut self, cell: Cell, region: u8) {
        self.sites[cell].region = region;
    }
}

impl Index<Cell> for Sites {
    type Output = Site;

    #[inline]
    fn index(&self, cell: Cell) -> &Site {
        &self.sites[cell]
    }
}
