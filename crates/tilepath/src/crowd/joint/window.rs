//! Cuts the tiles and agents round a jam out of the map, as a puzzle.

use rustc_hash::FxHashMap;

use super::puzzle::{MOST_PIECES, Piece, Tile};
use crate::crowd::agent::{Cause, Claim, Slot};
use crate::crowd::{Crowd, geometry};
use crate::{NavGrid, NavPos};

/// How much a joint search takes on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    pub(super) tiles: usize,
    pub(super) agents: usize,
    /// The entries in the tables of all pairs.
    pub(super) table_entries: usize,
    pub(super) nodes: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Window {
    pub(super) tiles: Vec<NavPos>,
    index: FxHashMap<NavPos, Tile>,
    /// The agents that may be moved, the one that is stuck first.
    pub(super) members: Vec<Slot>,
    /// The agents that stand in it as walls.
    pub(super) fixed: Vec<Slot>,
    /// It has every tile that its members can reach, so what cannot be done in it cannot be done.
    pub(super) complete: bool,
}

impl Window {
    fn add(&mut self, tile: NavPos) {
        if !self.index.contains_key(&tile) {
            self.index.insert(tile, self.tiles.len() as Tile);
            self.tiles.push(tile);
        }
    }
}

impl Crowd {
    /// The tiles nearest to an agent, breadth first by the steps of each agent that is found on them.
    pub(super) fn window(&mut self, grid: &NavGrid, slot: Slot, effort: Effort) -> Window {
        let mut window = Window {
            members: vec![slot],
            complete: true,
            ..Window::default()
        };
        window.add(self.agents[slot].head);
        // For each way of walking, an agent that has it and the tiles that it has been tried from.
        let mut walkers = vec![(slot, 0)];
        while let Some(walker) = walkers
            .iter_mut()
            .min_by_key(|(_, done)| *done)
            .filter(|(_, done)| *done < window.tiles.len())
        {
            let (member, from) = (walker.0, window.tiles[walker.1]);
            walker.1 += 1;
            self.budget -= 2;
            for tile in self
                .graph
                .exits(grid, self.agents[member].profile, from)
                .map(|step| step.to())
            {
                let known = window.members.len();
                if !self.admit(&mut window, member, tile, effort) {
                    window.complete = false;
                    return window;
                }
                let kind = |slot: Slot| {
                    (
                        self.agents[slot].profile,
                        self.agents[slot].precedence.layers,
                    )
                };
                for &new in &window.members[known..] {
                    if walkers.iter().all(|&(other, _)| kind(other) != kind(new)) {
                        walkers.push((new, 0));
                    }
                }
            }
        }
        window
    }

    /// Adds a tile and the agents on it, unless one is as a wall. Returns false if the window is full.
    fn admit(&self, window: &mut Window, member: Slot, tile: NavPos, effort: Effort) -> bool {
        let mut found: Vec<_> = self
            .occupants_under(member, tile)
            .filter(|other| !window.members.contains(other))
            .collect();
        found.sort_unstable();
        found.dedup();
        let is_fixed = |other: Slot| self.is_fixed(window.members[0], other);
        let is_busy =
            |other: Slot| self.agents[other].in_plan || self.agents[other].precedence.holds_ground;
        if found.iter().all(|&other| !is_fixed(other))
            && (found.iter().any(|&other| is_busy(other)) || self.is_locked_under(member, tile))
        {
            window.complete = false;
            return true;
        }
        if let Some(other) = found.iter().copied().find(|&other| is_fixed(other)) {
            window.fixed.push(other);
            return true;
        }
        if found.is_empty() && window.index.contains_key(&tile) {
            return true;
        }
        let (agents, tiles) = (
            window.members.len() + found.len(),
            window.tiles.len() + found.len() + 1,
        );
        if agents > effort.agents.min(MOST_PIECES)
            || tiles > effort.tiles
            || agents * (agents - 1) / 2 * tiles * tiles > effort.table_entries
        {
            return false;
        }
        window.add(tile);
        found
            .iter()
            .for_each(|&other| window.add(self.agents[other].head));
        window.members.extend(found);
        true
    }

    /// Each member as a piece, with a goal of its own: its destination, or a tile where its route leaves the window.
    pub(super) fn pieces(&mut self, grid: &NavGrid, window: &Window) -> Vec<Piece> {
        let mut pieces: Vec<_> = window
            .members
            .iter()
            .map(|&slot| self.piece(grid, window, slot))
            .collect();
        let inside = |slot: Slot| {
            let agent = &self.agents[slot];
            let mut way: Vec<_> = [agent.head]
                .into_iter()
                .chain(agent.ahead())
                .map_while(|tile| window.index.get(&tile).copied())
                .collect();
            let mut ends = way.len() > agent.route.len();
            if let Some(&end) = window
                .index
                .get(&agent.destination())
                .filter(|_| window.complete && !ends)
            {
                way.push(end);
                ends = true;
            }
            (ends, way)
        };
        let mut ways: Vec<_> = window
            .members
            .iter()
            .map(|&slot| inside(slot))
            .enumerate()
            .collect();
        // Those who stay choose first. Of those who leave, the nearest to the way out goes furthest.
        ways.sort_by_key(|(piece, (ends, way))| {
            let agent = &self.agents[window.members[*piece]];
            (
                !ends,
                agent.leader.is_some(),
                agent.is_flexible(),
                agent.claim == Claim::None,
                way.len(),
            )
        });
        for (piece, (_, way)) in ways {
            let agent = &self.agents[window.members[piece]];
            let rests = agent
                .block
                .is_some_and(|block| piece > 0 || block.cause == Cause::Obstruction);
            let is_free = |&tile: &Tile| {
                let footprint = |tile: Tile, size| (window.tiles[usize::from(tile)], size);
                let clashes = |other: &Piece| {
                    other.layers & agent.precedence.layers != 0
                        && other.goal.is_some_and(|goal| {
                            geometry::overlap(
                                footprint(goal, other.size),
                                footprint(tile, agent.size),
                            )
                        })
                };
                !pieces.iter().any(clashes)
            };
            pieces[piece].goal = way
                .into_iter()
                .rev()
                .find(is_free)
                .filter(|_| !rests && agent.claim != Claim::Wanted);
        }
        pieces
    }

    fn piece(&mut self, grid: &NavGrid, window: &Window, slot: Slot) -> Piece {
        let is_open = |&tile: &NavPos| {
            self.occupants_under(slot, tile)
                .all(|other| window.members.contains(&other))
                && !self.is_locked_under(slot, tile)
        };
        let open: Vec<_> = window.tiles.iter().map(is_open).collect();
        let agent = &self.agents[slot];
        let exits = |&from: &NavPos| {
            let inside = self
                .graph
                .exits(grid, agent.profile, from)
                .filter_map(|step| window.index.get(&step.to()));
            inside
                .copied()
                .filter(|&to| open[usize::from(to)])
                .collect()
        };
        self.budget -= window.tiles.len() as i64;
        Piece {
            size: agent.size,
            layers: agent.precedence.layers,
            start: window.index[&agent.head],
            goal: None,
            exits: window.tiles.iter().map(exits).collect(),
        }
    }
}
