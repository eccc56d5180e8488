//! Moves an agent along its route by swapping it with others, where a jam is too large to search. The method follows
//! the swap of Luna and Bekris, "Push and Swap", 2011.
//!
//! Two neighbours walk to the nearest junction, shifting other agents to make room, and pass each other there. Then all
//! those moves are undone. So the two have changed places, and every other agent ends where it began.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::crowd::{Crowd, CrowdStep, Slot};
use crate::{NavGrid, NavPos};

/// The most cells that one exchange searches and moves over. An exchange is not spread over updates, so this bounds the
/// time of an update.
const MOST_TILES: usize = 16_384;

/// An agent, the tile that it leaves and the tile that it enters.
type Move = (Slot, NavPos, NavPos);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cell {
    Free,
    Agent(Slot),
    Closed,
}

/// Moves that are tried out on a crowd without being made.
struct Exchange<'a> {
    crowd: &'a Crowd,
    grid: &'a NavGrid,
    owner: Slot,
    /// The cells that the moves have changed.
    cells: FxHashMap<NavPos, Cell>,
    moves: Vec<Move>,
    tiles_left: usize,
    /// Whether the exchange has met a cell that is only temporarily closed.
    is_hindered: std::cell::Cell<bool>,
}

/// A breadth-first search over the tiles that are not closed.
struct Spread {
    parents: FxHashMap<NavPos, NavPos>,
    open: VecDeque<NavPos>,
}

impl Spread {
    fn new(start: NavPos, kept: &[NavPos]) -> Self {
        let parents = kept
            .iter()
            .chain([&start])
            .map(|&tile| (tile, tile))
            .collect();
        Self {
            parents,
            open: VecDeque::from([start]),
        }
    }

    fn next(&mut self, exchange: &mut Exchange) -> Option<NavPos> {
        let tile = self.open.pop_front()?;
        exchange.tiles_left = exchange.tiles_left.checked_sub(1)?;
        for next in exchange.exits(tile) {
            self.parents.entry(next).or_insert_with(|| {
                self.open.push_back(next);
                tile
            });
        }
        Some(tile)
    }

    /// The cells from `tile`, which the search has found, back to the start.
    fn trace(&self, tile: NavPos) -> Vec<NavPos> {
        std::iter::successors(Some(tile), |tile| {
            Some(self.parents[tile]).filter(|parent| parent != tile)
        })
        .collect()
    }
}

impl Crowd {
    /// Starts a plan that takes an agent further along its route than it has been, if there is room. Returns true if
    /// the plan has started, or if it will be tried again when other plans are out of the way.
    pub(super) fn try_exchange(&mut self, grid: &NavGrid, slot: Slot) -> bool {
        let (agent, head) = (&self.agents[slot], self.head(slot));
        let is_vacant = |&left: &usize| {
            let mut found = agent
                .route
                .tile(left)
                .into_iter()
                .flat_map(|tile| self.reservations.occupants(slot, tile));
            found.all(|other| {
                !self.must_stay(slot, other) && (left == 0 || !self.agents[other].is_resting())
            })
        };
        let further = 0..agent
            .route
            .len()
            .min(agent.trip.progress.mark().max(1) as usize);
        let Some(left) = further
            .rev()
            .find(is_vacant)
            .filter(|_| self.reservations[slot].size == 1)
        else {
            return false;
        };
        let way: Vec<_> = [head]
            .into_iter()
            .chain(agent.route.tiles().take(agent.route.len() - left))
            .collect();
        let cells = FxHashMap::from_iter([(head, Cell::Agent(slot))]);
        let mut exchange = Exchange {
            crowd: self,
            grid,
            owner: slot,
            cells,
            moves: Vec::new(),
            tiles_left: MOST_TILES,
            is_hindered: false.into(),
        };
        let is_done = exchange.swap_ends(&way).is_some();
        let moves: VecDeque<_> = without_round_trips(exchange.moves)
            .iter()
            .map(|&(member, _, to)| (member, to))
            .collect();
        let is_hindered = exchange.is_hindered.get();
        self.budget -= (MOST_TILES - exchange.tiles_left) as i64;
        if is_done {
            let mut members: Vec<_> = moves.iter().map(|&(member, _)| member).collect();
            members.sort_unstable();
            members.dedup();
            let plan = self
                .plans
                .open(&self.reservations, &members, std::iter::empty());
            self.start_plan(slot, plan, moves);
        } else if is_hindered {
            self.try_later(slot);
        }
        is_done || is_hindered
    }
}

/// Drops every walk that ends where it began, if no other agent has used that cell meanwhile. Such walks are common,
/// because one swap undoes many of the shifts that the next swap makes again.
fn without_round_trips(moves: Vec<Move>) -> Vec<Move> {
    let mut kept: Vec<Option<Move>> = Vec::new();
    // These hold indices into `kept`.
    let mut departures: FxHashMap<NavPos, Vec<usize>> = FxHashMap::default();
    let mut walks: FxHashMap<Slot, Vec<usize>> = FxHashMap::default();
    for &(mover, from, to) in &moves {
        let (left, walk) = (
            departures.entry(to).or_default(),
            walks.entry(mover).or_default(),
        );
        while left.pop_if(|last| kept[*last].is_none()).is_some() {}
        match left.last().and_then(|last| walk.binary_search(last).ok()) {
            Some(first) => walk.drain(first..).for_each(|index| kept[index] = None),
            None => {
                walk.push(kept.len());
                departures.entry(from).or_default().push(kept.len());
                kept.push(Some((mover, from, to)));
            }
        }
    }
    let kept: Vec<_> = kept.into_iter().flatten().collect();
    // A dropped walk may have been the only reason to keep an earlier walk.
    if kept.len() < moves.len() {
        without_round_trips(kept)
    } else {
        kept
    }
}

impl Exchange<'_> {
    /// Exchanges the contents of the first and last cells of `way`, by swapping along it and then back.
    fn swap_ends(&mut self, way: &[NavPos]) -> Option<()> {
        let mut straight = vec![*way.first()?];
        for pair in way.windows(2) {
            let exits = self.exits(pair[0]);
            if !exits.contains(&pair[1]) {
                straight.push(
                    exits
                        .into_iter()
                        .find(|&corner| self.exits(corner).contains(&pair[1]))?,
                );
            }
            straight.push(pair[1]);
        }
        let there = straight.windows(2);
        let back = there.clone().rev().skip(1);
        there
            .chain(back)
            .try_for_each(|pair| self.swap(pair[0], pair[1]))
    }

    /// Exchanges the contents of two neighbouring cells.
    fn swap(&mut self, a: NavPos, b: NavPos) -> Option<()> {
        match (self.cell(a), self.cell(b)) {
            (Cell::Closed, _) | (_, Cell::Closed) => return None,
            (Cell::Free, Cell::Free) => return Some(()),
            (_, Cell::Free) => return self.step(a, b),
            (Cell::Free, _) => return self.step(b, a),
            _ => {}
        }
        // Either agent may lead the way to a junction.
        let mut sides = VecDeque::from([(Spread::new(a, &[b]), b), (Spread::new(b, &[a]), a)]);
        while let Some((mut spread, behind)) = sides.pop_front() {
            let Some(junction) = spread.next(self) else {
                continue;
            };
            if self.exits(junction).len() > 2 {
                let (mut way, before) = (spread.trace(junction), self.moves.len());
                way.push(behind);
                way.reverse();
                if self.swap_at_end(&way).is_some() {
                    return Some(());
                }
                for (mover, from, to) in self.moves.split_off(before).into_iter().rev() {
                    self.cells
                        .extend([(to, Cell::Free), (from, Cell::Agent(mover))]);
                }
            }
            sides.push_back((spread, behind));
        }
        None
    }

    /// Swaps the agents on the first two cells of `way`. They pass each other at its last cell, using two more
    /// neighbours of that cell.
    fn swap_at_end(&mut self, way: &[NavPos]) -> Option<()> {
        let before = self.moves.len();
        for &[behind, front, next] in way.array_windows() {
            self.clear(next, &[behind, front], 0)?;
            self.step(front, next)?;
            self.step(behind, front)?;
        }
        let &[other, junction] = way.last_chunk()?;
        let first = self.clear(junction, &[other], 1)?;
        let second = self.clear(junction, &[other, first], 1)?;
        let shifts = self.moves[before..].to_vec();
        let passing = [
            (junction, first),
            (other, junction),
            (junction, second),
            (first, junction),
            (junction, other),
            (second, junction),
        ];
        let back = shifts.into_iter().rev().map(|(_, from, to)| (to, from));
        (passing.into_iter().chain(back)).try_for_each(|(from, to)| self.step(from, to))
    }

    /// Frees a cell that is `steps` steps from `start`, by shifting a line of agents towards the nearest free cell.
    /// Returns the freed cell.
    fn clear(&mut self, start: NavPos, kept: &[NavPos], steps: usize) -> Option<NavPos> {
        let mut spread = Spread::new(start, kept);
        let free = loop {
            let tile = spread.next(self)?;
            if self.cell(tile) == Cell::Free {
                break tile;
            }
        };
        let mut file = spread.trace(free);
        file.truncate(file.len() - steps);
        file.windows(2)
            .try_for_each(|pair| self.step(pair[1], pair[0]))?;
        file.pop()
    }

    /// Moves the agent on one tile to the next, if its own rules allow that.
    fn step(&mut self, from: NavPos, to: NavPos) -> Option<()> {
        let (Cell::Agent(mover), crowd, step) =
            (self.cell(from), self.crowd, CrowdStep::new(to, false))
        else {
            return None;
        };
        self.tiles_left = self.tiles_left.checked_sub(1)?;
        let is_legal = |&step: &CrowdStep| {
            crowd
                .graph
                .cost(self.grid, crowd.agents[mover].profile, from, step)
                .is_some()
        };
        [step, CrowdStep::new(to, true)]
            .into_iter()
            .find(is_legal)
            .filter(|&step| crowd.may_step_aside(self.grid, mover, from, step))?;
        self.cells
            .extend([(from, Cell::Free), (to, Cell::Agent(mover))]);
        self.moves.push((mover, from, to));
        Some(())
    }

    /// The neighbours of a cell that are not closed.
    fn exits(&self, tile: NavPos) -> Vec<NavPos> {
        let exits = self
            .crowd
            .graph
            .exits(self.grid, self.crowd.agents[self.owner].profile, tile);
        exits
            .map(CrowdStep::to)
            .filter(|&exit| self.cell(exit) != Cell::Closed)
            .collect()
    }

    fn cell(&self, tile: NavPos) -> Cell {
        if let Some(&cell) = self.cells.get(&tile) {
            return cell;
        }
        let (crowd, owner, tracks) = (self.crowd, self.owner, &self.crowd.reservations);
        let is_movable = |other: Slot| {
            tracks[other].size == 1
                && tracks[other].layers == tracks[owner].layers
                && !crowd.is_fixed_in_plans(owner, other)
        };
        let mut occupants = tracks.occupants(owner, tile);
        match (occupants.next(), occupants.next()) {
            (Some(other), _) if !is_movable(other) => Cell::Closed,
            _ if crowd.is_busy(owner, tile) => {
                self.is_hindered.set(true);
                Cell::Closed
            }
            (None, _) => Cell::Free,
            (Some(other), None) => Cell::Agent(other),
            _ => Cell::Closed,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_trip_stays_only_if_it_makes_room() {
        let moves = |list: &[(Slot, i32, i32)]| {
            let placed = |&(slot, from, to): &(Slot, i32, i32)| {
                (slot, NavPos::new(from, 0), NavPos::new(to, 0))
            };
            list.iter().map(placed).collect::<Vec<_>>()
        };
        let passing = moves(&[(0, 1, 9), (1, 0, 1), (1, 1, 2), (0, 9, 1)]);
        assert_eq!(without_round_trips(passing.clone()), passing);
        let in_vain = moves(&[
            (0, 1, 9),
            (1, 0, 1),
            (1, 1, 2),
            (0, 9, 1),
            (0, 1, 9),
            (1, 2, 1),
            (1, 1, 0),
            (0, 9, 1),
            (1, 0, -1),
        ]);
        assert_eq!(without_round_trips(in_vain), moves(&[(1, 0, -1)]));
    }
}
