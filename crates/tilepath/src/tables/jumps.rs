//! Each cell's legal steps, and how far a search may run straight from it with nothing to decide.
//!
//! A run ends at a cell where a wall beside it ends, as in jump point search (Harabor and Grastien), or
//! at a *rim*: a cell of a link, or one with a neighbour of another weight or gate. Between rims the
//! ground is even, so one swamp or door slows only the searches that meet it.
//!
//! A *sweep* crosses rows, and starts two runs at each cell. Most of those end at a wall with nothing
//! found, so a bit for each cell and direction lets a sweep pass over them unread.

use std::ops::Index;

use prefetch_index::prefetch_index;

use super::lanes::Lanes;
use crate::map::GridShape;
use crate::map::weight::Weight;
use crate::terrain::dir::{self, Dir};
use crate::terrain::{BARRED, Cell, Terrain};

/// Set in a run that ends at a cell to examine, and not at a wall.
const STOPS: u8 = 0x80;
/// A run of this length or more. Capping it bounds the cells that one edit changes.
const FAR: u8 = 0x7f;

/// All directions but east and west.
const SWEEPS: u8 = !(1 << dir::EAST | 1 << dir::WEST);

const WALKABLE: u32 = 1 << 8;
const RIM: u32 = 1 << 9;
const LINKED: u32 = 1 << 10;
const WEIGHT_SHIFT: u32 = 12;

/// All that a search reads of a cell, in one place.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
pub(crate) struct Site {
    runs: [u8; 4],
    /// From the lowest bit: the legal steps, the flags, the weight.
    ground: u32,
}

impl Site {
    #[inline]
    pub(crate) fn moves(self) -> u8 {
        self.ground as u8
    }

    #[inline]
    pub(crate) fn weight(self) -> Weight {
        self.ground >> WEIGHT_SHIFT
    }

    #[inline]
    pub(crate) fn is_rim(self) -> bool {
        self.ground & RIM != 0
    }

    #[inline]
    pub(crate) fn is_linked(self) -> bool {
        self.ground & LINKED != 0
    }

    #[inline]
    pub(crate) fn is_walkable(self) -> bool {
        self.ground & WALKABLE != 0
    }

    /// The length of the run in a straight direction and whether it ends at a cell to examine,
    /// unless it is too long for one site to say.
    #[inline(always)]
    pub(crate) fn run(self, dir: Dir) -> Option<(i32, bool)> {
        let run = self.runs[dir & 3];
        (run != FAR).then_some(((run & FAR).into(), run & STOPS != 0))
    }

    /// Whether a sweep may end here, or find something by a run from here.
    #[inline]
    fn halts(self, sweep: Dir) -> bool {
        let [left, right] = dir::branches(sweep).map(|run| self.runs[run]);
        self.is_rim() | !dir::has(self.moves(), sweep) | (left.max(right) >= FAR)
    }

    /// Whether a run in a straight direction has a choice to make here.
    #[inline]
    fn stops(self, dir: Dir) -> bool {
        let opens = |(side, back)| dir::has(self.moves(), side) && !dir::has(self.moves(), back);
        self.is_rim() || dir::flanks(dir::turn(dir, 2)).into_iter().any(opens)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sites {
    sites: Vec<Site>,
    /// By direction, the cells at which a sweep [halts](Site::halts).
    halts: [Lanes; 8],
    walkable: usize,
    rims: usize,
}

impl Sites {
    /// How many cells of a sweep [`halts`](Self::halts) knows of, with the first.
    pub(crate) const SWEEP_REACH: u32 = Lanes::REACH;

    pub(super) fn new(terrain: &Terrain) -> Self {
        let len = terrain.layout.len();
        let mut sites = Self {
            sites: vec![Site::default(); len],
            ..Self::default()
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
            for sweep in dir::each(SWEEPS) {
                sites.halts[sweep] = Lanes::new(len, offsets[sweep]);
            }
            for cell in 0..len {
                if sites[cell].is_walkable() {
                    sites.mark_halts(cell, SWEEPS);
                }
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
                self.measure_behind(cell, dir, offsets);
            }
            self.mark_halts(cell, SWEEPS);
        }
    }

    /// Mends the runs that lead to a cell.
    fn measure_behind(&mut self, mut cell: Cell, dir: Dir, offsets: &[isize; 8]) {
        let branching = dir::each(SWEEPS).filter(|&sweep| dir::branches(sweep).contains(&dir));
        let sweeps = branching.fold(0, |set, sweep| set | 1 << sweep);
        loop {
            cell = cell.wrapping_add_signed(-offsets[dir]);
            let old = self.sites[cell].runs[dir];
            if !self.measure(cell, dir, offsets) {
                return;
            }
            if (old >= FAR) != (self.sites[cell].runs[dir] >= FAR) {
                self.mark_halts(cell, sweeps);
            }
        }
    }

    #[inline]
    fn mark_halts(&mut self, cell: Cell, sweeps: u8) {
        let site = self.sites[cell];
        for sweep in dir::each(sweeps) {
            self.halts[sweep].set(cell, site.halts(sweep));
        }
    }

    /// Bit `n` is set if a sweep from a cell [halts](Site::halts) after `n` steps.
    #[inline(always)]
    pub(crate) fn halts(&self, cell: Cell, sweep: Dir) -> u64 {
        self.halts[sweep & 7].ahead(cell)
    }

    /// Starts to fetch the [`halts`](Self::halts) of a sweep.
    #[inline(always)]
    pub(crate) fn prefetch_halts(&self, cell: Cell, sweep: Dir) {
        self.halts[sweep & 7].prefetch(cell);
    }

    /// Sets all but a cell's runs, and says whether that changed anything.
    #[inline]
    fn survey(&mut self, terrain: &Terrain, cell: Cell) -> bool {
        let ground = if terrain.surface(cell) == BARRED {
            0
        } else {
            let moves = terrain.moves(cell);
            let kind = |cell| (terrain.weights[cell], terrain.class(cell).gate);
            let here = kind(cell);
            let uneven = dir::each(moves).any(|d| kind(terrain.layout.neighbour(cell, d)) != here);
            let flags = match terrain.is_linked(cell) {
                true => WALKABLE | RIM | LINKED,
                false if uneven => WALKABLE | RIM,
                false => WALKABLE,
            };
            flags | u32::from(moves)
        };
        let ground = ground | terrain.weights[cell] << WEIGHT_SHIFT;
        let site = &mut self.sites[cell];
        let old = std::mem::replace(site, Site { ground, ..*site });
        self.walkable =
            self.walkable + usize::from(site.is_walkable()) - usize::from(old.is_walkable());
        self.rims = self.rims + usize::from(site.is_rim()) - usize::from(old.is_rim());
        old.ground != ground
    }

    /// Sets a cell's run from that of the cell ahead, and says whether it changed.
    #[inline]
    fn measure(&mut self, cell: Cell, dir: Dir, offsets: &[isize; 8]) -> bool {
        let run = if dir::has(self.sites[cell].moves(), dir) {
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
            if let Some((rest, stops)) = self.sites[cell].run(dir) {
                return (length + rest, stops);
            }
            length += i32::from(LEAP);
            cell = cell.wrapping_add_signed(offset * isize::from(LEAP));
        }
    }

    /// Whether enough of the map is even for jumping to beat stepping.
    pub(crate) fn favours_jumps(&self) -> bool {
        self.rims * 4 <= self.walkable + 256
    }

    /// Starts to fetch a cell's site. Any number will do.
    #[inline(always)]
    pub(crate) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.sites, cell);
    }

    /// Three cells in a row.
    #[inline(always)]
    pub(crate) fn three(&self, first: Cell) -> [Site; 3] {
        let sites = &self.sites[first..first + 3];
        [sites[0], sites[1], sites[2]]
    }
}

impl Index<Cell> for Sites {
    type Output = Site;

    #[inline]
    fn index(&self, cell: Cell) -> &Site {
        &self.sites[cell]
    }
}
