//! The map as a graph of jumps over even ground, for square grids.
//!
//! Of the equally cheap ways to a cell, only the one that *sweeps* first and *runs* last is followed.
//! With diagonals a sweep is diagonal and a run is straight; without, a sweep is vertical and a run is
//! horizontal. A step is dropped only if the cell before has a way to the same end that is cheaper, or as
//! cheap and ends in a run. That holds cell by cell, so it stays exact where the ground is uneven.

use super::stepper::{ONWARD, Place, Stepper, tag};
use super::view::Fit;
use crate::engine::{Cost, Frontier, Graph, Node, Queue, Record, Store};
use crate::map::weight::STRAIGHT;
use crate::terrain::dir::{self, Dir};
use crate::terrain::{Axial, Cell};

/// A sweep is queued after this many cells, which bounds a step's time and puts off sweeps that lead away.
const SWEEP: i32 = 24;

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
        let [left, right] = runs_of(arrival);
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
    if diagonals { dir >= 4 } else { dir & 1 == 1 }
}

/// The runs that branch from a sweep.
#[inline(always)]
const fn runs_of(sweep: Dir) -> [Dir; 2] {
    if sweep >= 4 {
        [sweep & 3, (sweep + 1) & 3]
    } else {
        [dir::EAST, dir::WEST]
    }
}

pub(super) struct Jumper<'a>(pub(super) Stepper<'a>);

/// A cell on the way from the node being examined.
#[derive(Clone, Copy)]
struct Cursor {
    cell: Cell,
    at: Axial,
    cost: Cost,
}

impl Jumper<'_> {
    /// The directions to follow from a rim, where the weights round the cell decide.
    #[inline(never)]
    fn followed_from_rim(&self, cell: Cell, arrival: Dir) -> u8 {
        let Stepper {
            view, sites, fit, ..
        } = &self.0;
        // Diagonals count even where they are not taken: they say which ways round are open.
        let moves = if *fit == Fit::Everywhere {
            sites[cell].moves
        } else {
            view.with_diagonals().around(cell).moves
        };
        let mut followed = moves & view.directions & ONWARD[arrival];
        if arrival >= 8 {
            return followed;
        }
        let weight = |dir| view.terrain.weights[view.layout.neighbour(cell, dir)];
        let here = view.terrain.weights[cell];
        if arrival >= 4 {
            for side in runs_of(dir::turn(arrival, 2))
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
    fn offer<S: Store, Q: Queue>(
        &self,
        from: Place<'_>,
        to: Cursor,
        dir: Dir,
        frontier: &mut Frontier<'_, S, Q>,
    ) {
        let node = from
            .node
            .wrapping_add(to.cell.wrapping_sub(from.cell) as Node);
        let estimate = || self.0.estimate(from.beacons, to.cell, to.at);
        frontier.offer(node, Record::new(to.cost, from.node, dir as u8), estimate);
    }

    /// Offers the end of the run from `start`, if there is anything there. Each cell of it costs `pace`.
    #[inline(always)]
    fn run<S: Store, Q: Queue>(
        &self,
        from: Place<'_>,
        start: Cursor,
        (dir, offset): (Dir, isize),
        pace: Cost,
        frontier: &mut Frontier<'_, S, Q>,
    ) {
        let (length, stops) = self.0.sites.run(start.cell, dir, offset);
        let steps = match self.0.goal.first_on_run(start.cell, start.at, dir, length) {
            Some(steps) => steps,
            None if stops => length,
            None => return,
        };
        let cell = start.cell.wrapping_add_signed(offset * steps as isize);
        let end = Cursor {
            cell,
            at: start.at.toward(dir, steps),
            cost: start.cost + pace * steps as Cost,
        };
        self.offer(from, end, dir, frontier);
    }

    /// Walks a sweep and offers the ends of its runs, with no node for the cells that they branch at.
    #[inline(always)]
    fn sweep<S: Store, Q: Queue>(
        &self,
        from: Place<'_>,
        start: Cursor,
        dir: Dir,
        weight: Cost,
        frontier: &mut Frontier<'_, S, Q>,
    ) {
        let layout = self.0.view.layout;
        let offsets = layout.offsets_at(from.cell);
        let [left, right] = runs_of(dir).map(|run| (run, offsets[run]));
        let (pace, run_pace) = (weight * layout.lengths[dir], weight * STRAIGHT);
        let mut cursor = start;
        for steps in 1.. {
            let cell = cursor.cell.wrapping_add_signed(offsets[dir]);
            cursor = Cursor {
                cell,
                at: cursor.at.toward(dir, 1),
                cost: cursor.cost + pace,
            };
            let site = self.0.sites[cell];
            if site.is_rim() || steps == SWEEP || self.0.goal.contains(cell, cursor.at) {
                return self.offer(from, cursor, dir, frontier);
            }
            self.run(from, cursor, left, run_pace, frontier);
            self.run(from, cursor, right, run_pace, frontier);
            if !dir::has(site.moves, dir) {
                return;
            }
        }
    }
}

impl Graph for Jumper<'_> {
    #[inline(always)]
    fn examine<S: Store, Q: Queue>(
        &mut self,
        node: Node,
        record: Record,
        frontier: &mut Frontier<'_, S, Q>,
    ) -> bool {
        let from = self.0.visit(node);
        if self.0.is_goal(from) {
            return true;
        }
        let (view, site) = (&self.0.view, self.0.sites[from.cell]);
        if record.tag() == tag::START && !(site.is_walkable() && view.can_stand(from.cell)) {
            self.0.offer_ruled(from, record, frontier);
            return false;
        }
        let (arrival, diagonals) = (Dir::from(record.tag()), view.options.diagonals);
        let followed = if site.is_rim() {
            self.followed_from_rim(from.cell, arrival)
        } else {
            FOLLOWED[usize::from(diagonals)][arrival][usize::from(site.moves)]
        };
        let start = Cursor {
            cell: from.cell,
            at: from.at,
            cost: record.cost(),
        };
        for dir in dir::each(followed) {
            let offset = view.layout.offsets_at(from.cell)[dir];
            // A jump ends at the first rim, so all its cells weigh what the first does.
            let weight = Cost::from(view.terrain.weights[from.cell.wrapping_add_signed(offset)]);
            if is_sweep(diagonals, dir) {
                self.sweep(from, start, dir, weight, frontier);
            } else {
                self.run(from, start, (dir, offset), weight * STRAIGHT, frontier);
            }
        }
        if site.is_linked() {
            self.0.offer_links(from, record, frontier);
        }
        false
    }
}
