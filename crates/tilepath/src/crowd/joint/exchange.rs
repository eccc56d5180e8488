//! Puts an agent on its goal inside a pack, where no search has room (after the swap of Luna and Bekris, "Push and
//! Swap", 2011).
//!
//! The agent changes places with whoever is on its goal. Others are shifted towards the nearest free tiles to make
//! room, and all of them end where they began. So nobody is put off a goal, and no two can undo each other's work.
//!
//! In a large pack each push puts several off their goals, who push in turn. Once that has gone on for some time,
//! all who take part in an exchange stop pushing, and use exchanges alone.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::crowd::agent::Slot;
use crate::crowd::{Crowd, CrowdStep};
use crate::{NavGrid, NavPos};

/// The most steps from an agent to its goal.
const FURTHEST: usize = 6;
/// The most tiles that are searched for free ones.
const MOST_TILES: usize = 2048;
/// The attempts at a jam after which a pack stops pushing. Where it works, pushing is quicker.
const PUSHING_ATTEMPTS: u8 = 3;
/// The failures after which an agent pushes again. Most fail only because another exchange is under way.
const TRIES: u8 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cell {
    Free,
    Agent(Slot),
    Closed,
}

/// Moves that are tried out on a crowd without being made.
struct Exchange<'a> {
    crowd: &'a mut Crowd,
    grid: &'a NavGrid,
    slot: Slot,
    /// The cells that the moves have changed.
    cells: FxHashMap<NavPos, Cell>,
    /// Each leads from one tile to another.
    moves: Vec<(Slot, NavPos, NavPos)>,
    tiles_left: usize,
}

impl Crowd {
    /// Whether an agent pushes nobody, and waits to change places instead.
    pub(in crate::crowd) fn awaits_exchange(&self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        agent.delays.exchange_tries > 0 && self.may_exchange(slot)
    }

    fn may_exchange(&self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        agent.size == 1
            && agent.route.len() <= FURTHEST
            && agent.leader.is_none()
            && !(agent.is_flexible() || agent.is_resting() || agent.is_immobile())
            && !(agent.detached || agent.in_plan)
    }

    pub(super) fn retry_exchange(&mut self, grid: &NavGrid, slot: Slot) {
        self.plan_exchange(grid, &[slot]);
        let delays = &mut self.agents[slot].delays;
        delays.patience = delays.stall;
        delays.exchange_tries -= 1;
    }

    /// Starts a plan that takes the first of these agents to its goal, if there is room. Says whether it has.
    pub(super) fn plan_exchange(&mut self, grid: &NavGrid, pack: &[Slot]) -> bool {
        let (slot, agent) = (pack[0], &self.agents[pack[0]]);
        // A plan closes its tiles for many steps, which would hold up those who are passing through.
        let is_far = |&member: &Slot| self.agents[member].route.len() > FURTHEST;
        if !self.may_exchange(slot) || pack.iter().any(is_far) {
            return false;
        }
        let stops_pushing =
            agent.delays.exchange_tries > 0 || agent.delays.attempts >= PUSHING_ATTEMPTS;
        let way: Vec<_> = [agent.head].into_iter().chain(agent.ahead()).collect();
        let mut exchange = Exchange {
            cells: FxHashMap::from_iter([(agent.head, Cell::Agent(slot))]),
            crowd: self,
            grid,
            slot,
            moves: Vec::new(),
            tiles_left: MOST_TILES,
        };
        let is_done = exchange.swap_ends(&way).is_some();
        let Exchange {
            moves, tiles_left, ..
        } = exchange;
        self.budget -= (MOST_TILES - tiles_left + moves.len()) as i64;
        if is_done {
            let mut members: Vec<_> = moves.iter().map(|&(member, ..)| member).collect();
            members.sort_unstable();
            members.dedup();
            for &member in members.iter().chain(pack).filter(|_| stops_pushing) {
                self.agents[member].delays.exchange_tries = TRIES;
            }
            let tiles: Vec<_> = moves.iter().map(|&(.., to)| to).collect();
            let plan = self.open_plan(&members, &tiles);
            let moves = moves.into_iter().map(|(member, _, to)| (member, to));
            self.start_plan(plan, moves.collect(), Vec::new());
        }
        is_done
    }
}

impl Exchange<'_> {
    /// Exchanges what is on the two ends of a way, by swapping along it and then back.
    fn swap_ends(&mut self, way: &[NavPos]) -> Option<()> {
        let mut straight = vec![*way.first()?];
        for pair in way.windows(2) {
            let exits = self.exits(pair[0]);
            if !exits.contains(&pair[1]) {
                let is_corner = |&tile: &NavPos| {
                    self.cell(tile) != Cell::Closed && self.exits(tile).contains(&pair[1])
                };
                straight.push(exits.into_iter().find(is_corner)?);
            }
            straight.push(pair[1]);
        }
        let there = straight.windows(2);
        let back = there.clone().rev().skip(1);
        there
            .chain(back)
            .try_for_each(|pair| self.swap(pair[0], pair[1]))
    }

    /// Exchanges what is on two neighbouring tiles.
    fn swap(&mut self, a: NavPos, b: NavPos) -> Option<()> {
        match (self.cell(a), self.cell(b)) {
            (Cell::Closed, _) | (_, Cell::Closed) => None,
            (Cell::Free, Cell::Free) => Some(()),
            (_, Cell::Free) => self.step(a, b),
            (Cell::Free, _) => self.step(b, a),
            _ => {
                let mut room = |tile| self.open_exits(tile).len();
                if room(a) >= room(b) {
                    self.swap_at(a, b)
                } else {
                    self.swap_at(b, a)
                }
            }
        }
    }

    /// Two agents change places at a junction, by way of two more of its neighbours.
    fn swap_at(&mut self, junction: NavPos, other: NavPos) -> Option<()> {
        let before = self.moves.len();
        let first = self.clear_neighbour(junction, &[other])?;
        let second = self.clear_neighbour(junction, &[other, first])?;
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

    /// Frees a neighbour of a tile, by shifting a file of agents to the nearest free tile, and returns it.
    fn clear_neighbour(&mut self, centre: NavPos, kept: &[NavPos]) -> Option<NavPos> {
        let mut parents = FxHashMap::from_iter([(centre, centre)]);
        parents.extend(kept.iter().map(|&tile| (tile, tile)));
        let mut open = VecDeque::from([centre]);
        let mut free = loop {
            let tile = open.pop_front()?;
            self.tiles_left = self.tiles_left.checked_sub(1)?;
            if self.cell(tile) == Cell::Free {
                break tile;
            }
            for next in self.open_exits(tile) {
                parents.entry(next).or_insert_with(|| {
                    open.push_back(next);
                    tile
                });
            }
        };
        while parents[&free] != centre {
            self.step(parents[&free], free)?;
            free = parents[&free];
        }
        Some(free)
    }

    /// Moves the agent on one tile to the next, if its own rules allow that.
    fn step(&mut self, from: NavPos, to: NavPos) -> Option<()> {
        let Cell::Agent(mover) = self.cell(from) else {
            return None;
        };
        let (profile, step) = (self.crowd.agents[mover].profile, CrowdStep::new(to, false));
        self.crowd.graph.cost(self.grid, profile, from, step)?;
        self.cells
            .extend([(from, Cell::Free), (to, Cell::Agent(mover))]);
        self.moves.push((mover, from, to));
        Some(())
    }

    fn exits(&mut self, tile: NavPos) -> Vec<NavPos> {
        let profile = self.crowd.agents[self.slot].profile;
        let exits = self.crowd.graph.exits(self.grid, profile, tile);
        exits
            .filter(|step| !step.is_link())
            .map(CrowdStep::to)
            .collect()
    }

    fn open_exits(&mut self, tile: NavPos) -> Vec<NavPos> {
        let mut exits = self.exits(tile);
        exits.retain(|&exit| self.cell(exit) != Cell::Closed);
        exits
    }

    fn cell(&self, tile: NavPos) -> Cell {
        let (crowd, slot) = (&*self.crowd, self.slot);
        if let Some(&cell) = self.cells.get(&tile) {
            return cell;
        }
        let is_movable = |other: Slot| {
            let agent = &crowd.agents[other];
            agent.size == 1
                && agent.precedence.layers == crowd.agents[slot].precedence.layers
                && !agent.in_plan
                && !agent.precedence.holds_ground
                && !crowd.is_fixed(slot, other)
        };
        let mut occupants = crowd.occupants(slot, tile);
        match (occupants.next(), occupants.next()) {
            _ if crowd.is_locked(slot, tile) => Cell::Closed,
            (None, _) => Cell::Free,
            (Some(other), None) if is_movable(other) => Cell::Agent(other),
            _ => Cell::Closed,
        }
    }
}
