//! The map as a graph of jumps over even ground, for square grids.
//!
//! Of the equally cheap ways to a cell, only the one that *sweeps* first and *runs* last is followed.
//! With diagonals a sweep is diagonal and a run is straight; without, a sweep is vertical and a run is
//! horizontal. A step is dropped only if the cell before has a way to the same end that is cheaper, or as
//! cheap and ends in a run. That holds cell by cell, so it stays exact where the ground is uneven.

use super::stepper::{ONWARD, Place, Stepper, tag};
use super::view::Fit;
use crate::engine::{Arrival, Cost, Frontier, Graph, Node, Record, Store};
use crate::map::weight::{DIAGONAL, STRAIGHT};
use crate::tables::Sites;
use crate::terrain::dir::{self, Dir};
use crate::terrain::{Axial, Cell};

/// A sweep is queued after this many cells, which bounds a step's time and puts off sweeps that lead away.
const SWEEP: i32 = 31;
const _: () = assert!(
    (SWEEP as u32) < Sites::SWEEP_REACH && 4 * 2 * SWEEP < 256,
    "four sweeps fit the landings"
);

/// How many of a sweep's halts are fetched at once.
const HALTS_AHEAD: usize = 4;

/// By diagonals, tag and legal moves: the directions to follow from a cell on even ground.
static FOLLOWED: [[[u8; 256]; 16]; 2] = {
    let mut table = [[[0; 256]; 16]; 2];
    let mut entry = 0;
    while entry < 2 * 16 * 256 {
        let (diagonals, tag, moves) = (entry / 4096, entry / 256 % 16, entry % 256);
        table[diagonals][tag][moves] = followed(diagonals == 1, tag, moves as u8);
        entry += 1;
    }
    table
};

const fn followed(diagonals: bool, arrival: Dir, moves: u8) -> u8 {
    let allowed = if diagonals {
        moves
    } else {
        moves & dir::STRAIGHTS
    };
    if arrival >= 8 {
        return allowed;
    }
    if is_sweep(diagonals, arrival) {
        let [left, right] = dir::branches(arrival);
        return allowed & (1 << arrival | 1 << left | 1 << right);
    }
    let mut followed = 1 << arrival;
    let (ahead, behind) = (
        dir::flanks(arrival & 3),
        dir::flanks(dir::turn(arrival & 3, 2)),
    );
    let mut flank = 0;
    while flank < 2 {
        let ((side, corner), (_, back_corner)) = (ahead[flank], behind[1 - flank]);
        if !dir::has(moves, back_corner) {
            followed |= 1 << side | 1 << corner;
        }
        flank += 1;
    }
    allowed & followed
}

#[inline(always)]
const fn is_sweep(diagonals: bool, dir: Dir) -> bool {
    dir::has(sweeps(diagonals), dir)
}

#[inline(always)]
const fn sweeps(diagonals: bool) -> u8 {
    if diagonals {
        !dir::STRAIGHTS
    } else {
        1 << dir::NORTH | 1 << dir::SOUTH
    }
}

/// Finds where the jumps from a cell end.
struct Jumper<'a> {
    stepper: Stepper<'a>,
    offsets: [isize; 8],
}

/// A cell on the way from the node being examined.
#[derive(Clone, Copy)]
struct Cursor {
    cell: Cell,
    cost: Cost,
    /// A jump ends at the first rim, so all its cells weigh what the first does.
    weight: Cost,
}

/// The cells that the jumps from one node end at.
///
/// Whether a run finds anything cannot be predicted, so each is written down and then kept or not.
struct Landings {
    list: [(Node, Record); 256],
    len: u8,
}

impl Landings {
    #[inline(always)]
    fn add(&mut self, end: Cursor, dir: Dir, keep: bool) {
        self.list[usize::from(self.len)] = (end.cell as Node, Record::new(end.cost, dir as u8));
        self.len += u8::from(keep);
    }
}

impl Jumper<'_> {
    /// The directions to follow from a rim, where the weights round the cell decide.
    #[inline(never)]
    fn followed_from_rim(&self, cell: Cell, arrival: Dir) -> u8 {
        let Stepper {
            view, sites, fit, ..
        } = &self.stepper;
        // Diagonals count even where they are not taken: they say which ways round are open.
        let moves = if *fit == Fit::Everywhere {
            sites[cell].moves()
        } else {
            view.with_diagonals().around(cell).moves
        };
        let mut followed = moves & view.directions & ONWARD[arrival];
        if arrival >= 8 {
            return followed;
        }
        let weight = |dir: Dir| sites[cell.wrapping_add_signed(self.offsets[dir & 7])].weight();
        let here = sites[cell].weight();
        if arrival >= 4 {
            for side in dir::branches(dir::turn(arrival, 2))
                .into_iter()
                .filter(|&side| weight(side) <= here)
            {
                dir::flanks(side)
                    .into_iter()
                    .for_each(|(_, corner)| followed &= !(1 << corner));
            }
            return followed;
        }
        let behind = dir::flanks(dir::turn(arrival, 2));
        for ((side, corner), (_, back_corner)) in dir::flanks(arrival)
            .into_iter()
            .zip(behind.into_iter().rev())
        {
            if !dir::has(moves, back_corner) {
                continue;
            }
            if view.options.diagonals {
                followed &= !(u8::from(weight(side) <= 2 * here) << side);
                followed &= !(u8::from(weight(side) <= here && weight(corner) >= here) << corner);
            } else {
                let as_cheap = weight(back_corner) == here && !is_sweep(false, arrival);
                followed &= !(u8::from(as_cheap || weight(back_corner) < here) << side);
            }
        }
        followed
    }

    #[inline(always)]
    fn moved(&self, from: Cursor, dir: Dir, steps: i32, length: Cost) -> Cursor {
        Cursor {
            cell: from
                .cell
                .wrapping_add_signed(self.offsets[dir & 7] * steps as isize),
            cost: from.cost + from.weight * length * steps as Cost,
            ..from
        }
    }

    /// Adds the end of a run, if there is anything there.
    #[inline(always)]
    fn run(&self, start: Cursor, at: Axial, dir: Dir, landings: &mut Landings) {
        let (length, stops) = self
            .stepper
            .sites
            .run(start.cell, dir, self.offsets[dir & 7]);
        let (steps, found) = match self.stepper.goal.first_on_run(start.cell, at, dir, length) {
            Some(steps) => (steps, true),
            None => (length, stops),
        };
        landings.add(self.moved(start, dir, steps, STRAIGHT), dir, found);
    }

    /// Adds the ends of a sweep's runs, with no node for the cells that they branch at.
    #[inline(always)]
    fn sweep(&self, start: Cursor, at: Axial, dir: Dir, landings: &mut Landings) {
        let Stepper { sites, goal, .. } = self.stepper;
        let length = if dir >= 4 { DIAGONAL } else { STRAIGHT };
        let [left, right] = dir::branches(dir);
        let by_goal = goal.crossings(at, dir);
        let mut halts = (sites.halts(start.cell, dir) | by_goal | 1 << SWEEP) & !1;
        self.prefetch_sites(start, dir, halts);
        loop {
            let steps = halts.trailing_zeros() as i32;
            let here = self.moved(start, dir, steps, length);
            let site = sites[here.cell];
            if site.is_rim() || steps == SWEEP {
                return landings.add(here, dir, true);
            }
            if let (Some(one), Some(other), 0) =
                (site.run(left), site.run(right), by_goal >> steps & 1)
            {
                landings.add(self.moved(here, left, one.0, STRAIGHT), left, one.1);
                landings.add(self.moved(here, right, other.0, STRAIGHT), right, other.1);
            } else if self.branch_with_care(here, at.toward(dir, steps), dir, landings) {
                return;
            }
            if !dir::has(site.moves(), dir) {
                return;
            }
            halts &= halts - 1;
        }
    }

    /// Starts to fetch the cells that a sweep halts at after its first, which each lie in another row.
    #[inline(always)]
    fn prefetch_sites(&self, start: Cursor, dir: Dir, mut halts: u64) {
        for _ in 0..HALTS_AHEAD {
            halts &= halts.wrapping_sub(1);
            let steps = (halts | 1 << SWEEP).trailing_zeros() as i32;
            self.stepper
                .sites
                .prefetch(self.moved(start, dir, steps, 0).cell);
        }
    }

    /// Starts to fetch what is needed to go on from the end of a jump, so that it comes with the estimate.
    #[inline(always)]
    fn prefetch_landing(&self, cell: Cell, arrival: Dir) {
        let sweeps = if self.stepper.view.options.diagonals {
            dir::flanks(arrival & 3).map(|(_, corner)| corner)
        } else {
            [dir::NORTH, dir::SOUTH]
        };
        self.stepper.prefetch(cell);
        for sweep in sweeps {
            self.stepper.sites.prefetch_halts(cell, sweep);
        }
    }

    /// Adds the runs from a cell of a sweep where one is long, or may meet a goal.
    /// Says whether the cell is itself a goal.
    #[inline(never)]
    fn branch_with_care(&self, here: Cursor, at: Axial, dir: Dir, landings: &mut Landings) -> bool {
        if self.stepper.goal.contains(here.cell, at) {
            landings.add(here, dir, true);
            return true;
        }
        for run in dir::branches(dir) {
            self.run(here, at, run, landings);
        }
        false
    }

    /// Lists where the jumps from a cell end.
    #[inline(always)]
    fn jump(&self, cell: Cell, at: Axial, record: Record, landings: &mut Landings) {
        let (sites, diagonals) = (self.stepper.sites, self.stepper.view.options.diagonals);
        let (site, arrival) = (sites[cell], Dir::from(record.tag()));
        let followed = if site.is_rim() {
            self.followed_from_rim(cell, arrival)
        } else {
            FOLLOWED[usize::from(diagonals)][arrival][usize::from(site.moves())]
        };
        let start = |dir: Dir| {
            let first = if site.is_rim() {
                sites[cell.wrapping_add_signed(self.offsets[dir])]
            } else {
                site
            };
            Cursor {
                cell,
                cost: record.cost(),
                weight: first.weight().into(),
            }
        };
        let sweeps = sweeps(diagonals);
        landings.len = 0;
        for dir in dir::each(followed & !sweeps) {
            self.run(start(dir), at, dir, landings);
        }
        for dir in dir::each(followed & sweeps) {
            self.sweep(start(dir), at, dir, landings);
        }
    }
}

/// The graph.
pub(super) struct Jumps<'a> {
    jumper: Jumper<'a>,
    landings: Landings,
}

impl<'a> Jumps<'a> {
    pub(super) fn new(stepper: Stepper<'a>) -> Self {
        let offsets = *stepper.view.layout.offsets_at(0);
        Self {
            jumper: Jumper { stepper, offsets },
            landings: Landings {
                list: [(0, Record::new(0, 0)); 256],
                len: 0,
            },
        }
    }
}

impl Graph for Jumps<'_> {
    const IS_SCATTERED: bool = true;

    #[inline(always)]
    fn examine(
        &mut self,
        node: Node,
        record: Record,
        frontier: &mut Frontier<'_, impl Store>,
    ) -> bool {
        let cell = self.jumper.stepper.visit(node);
        let stepper = &self.jumper.stepper;
        let from = Place {
            node,
            cell,
            at: stepper.view.layout.square_axial(cell),
        };
        if stepper.is_goal(from) {
            return true;
        }
        let site = stepper.sites[cell];
        if record.tag() == tag::START && !(site.is_walkable() && stepper.view.can_stand(cell)) {
            stepper.offer_ruled(from, record, frontier);
            return false;
        }
        self.jumper.jump(cell, from.at, record, &mut self.landings);
        let copy = node - cell as Node;
        for &(end, record) in &self.landings.list[..self.landings.len.into()] {
            if frontier.offer(copy + end, record, node) {
                self.jumper
                    .prefetch_landing(end as Cell, record.tag().into());
            }
        }
        if site.is_linked() {
            stepper.offer_links(from, record, frontier);
        }
        false
    }

    #[inline(always)]
    fn estimate(&self, arrivals: &mut [Arrival]) {
        self.jumper.stepper.estimate(arrivals);
    }
}
