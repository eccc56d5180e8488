//! Cuts the tiles and agents round a jam out of the map, as a puzzle.

use rustc_hash::FxHashMap;

use super::puzzle::{MOST_PIECES, Piece, Puzzle, TileIndex};
use crate::crowd::{Crowd, CrowdStep, Slot, geometry};
use crate::terrain::Traversal;
use crate::{NavGrid, NavPos};

/// The first window has this many cells, half of [`MOST_PIECES`] agents, and this many joint positions to search. Each
/// later window has twice the cells and positions, up to the 256 cells that a [`Tile`] can index.
const FIRST_TILES: usize = 32;
const FIRST_POSITIONS: usize = 25_000;
const LAST_LEVEL: u32 = (256 / FIRST_TILES).ilog2();

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Window {
    /// How many times the window has doubled.
    level: u32,
    tiles: Vec<NavPos>,
    index: FxHashMap<NavPos, TileIndex>,
    /// The agents that may be moved, the owner first.
    members: Vec<Slot>,
    /// The agents in the window that count as walls.
    fixed: Vec<Slot>,
    is_cut_short: bool,
    is_busy: bool,
}

impl Window {
    pub fn level(&self) -> u32 {
        self.level
    }

    pub fn next_level(&self) -> Option<u32> {
        (self.level < LAST_LEVEL).then_some(self.level + 1)
    }

    pub fn tiles(&self) -> &[NavPos] {
        &self.tiles
    }

    pub fn members(&self) -> &[Slot] {
        &self.members
    }

    /// Every agent in the window except the owner.
    pub fn others(&self) -> impl Iterator<Item = Slot> {
        self.members[1..].iter().chain(&self.fixed).copied()
    }

    /// Whether the window has every cell that its members can reach. If it then contains no plan, no plan exists.
    pub fn is_complete(&self) -> bool {
        !self.is_cut_short && !self.is_busy
    }

    /// Whether the window omits cells that will soon be open. Those belong to another plan, or to a passing agent that
    /// holds its ground.
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    /// Whether the window covers only part of a larger crowd.
    pub fn is_crowded(&self) -> bool {
        self.is_cut_short && 2 * self.tiles.len() < 3 * self.members.len()
    }

    fn most_members(&self) -> usize {
        (MOST_PIECES / 2 * (self.level as usize + 2) / 2).min(MOST_PIECES)
    }

    fn add(&mut self, tile: NavPos) {
        self.index.entry(tile).or_insert_with(|| {
            self.tiles.push(tile);
            (self.tiles.len() - 1) as TileIndex
        });
    }
}

impl Crowd {
    /// Collects the cells nearest to an agent, breadth first. The search uses the legal steps of every agent that it
    /// finds.
    pub(super) fn window(&mut self, grid: &NavGrid, slot: Slot, level: u32) -> Window {
        let mut window = Window {
            level,
            members: vec![slot],
            ..Window::default()
        };
        window.add(self.head(slot));
        // For each combination of options and layers: an agent that has it, and how many cells have been expanded for
        // it.
        let mut walkers = vec![(slot, 0)];
        while let Some(walker) = walkers
            .iter_mut()
            .min_by_key(|(_, done)| *done)
            .filter(|(_, done)| *done < window.tiles.len())
        {
            let (member, from) = (walker.0, window.tiles[walker.1]);
            walker.1 += 1;
            self.budget -= 2;
            for step in self.moves(grid, member, from, level > 0) {
                let known = window.members.len();
                if !self.admit(&mut window, member, step.to()) {
                    window.is_cut_short = true;
                    return window;
                }
                let kind = |slot: Slot| (self.agents[slot].profile, self.reservations[slot].layers);
                for &new in &window.members[known..] {
                    if walkers.iter().all(|&(other, _)| kind(other) != kind(new)) {
                        walkers.push((new, 0));
                    }
                }
            }
        }
        window
    }

    /// The steps that a plan may give an agent from a cell. Two straight steps can replace a diagonal, unless other
    /// agents are on both corners. So the first window has no diagonals.
    fn moves(
        &self,
        grid: &NavGrid,
        slot: Slot,
        from: NavPos,
        has_diagonals: bool,
    ) -> Vec<CrowdStep> {
        let edges = self
            .graph
            .edges(grid, self.agents[slot].profile, from, Traversal::Forward)
            .map(|edge| edge.step);
        let is_slim = |slot: Slot| self.reservations[slot].is_slim();
        let may_take = |&step: &CrowdStep| {
            geometry::corners(self.shape(), from, step).is_none_or(|corners| {
                has_diagonals
                    && is_slim(slot)
                    && corners
                        .into_iter()
                        .all(|corner| self.reservations.users(slot, corner).all(is_slim))
            })
        };
        edges.filter(may_take).collect()
    }

    /// Whether a larger window allows more kinds of move. The first window has no diagonals. Only from the third window
    /// on may the owner break a wall to make a niche.
    pub(super) fn has_unused_moves(&self, window: &Window) -> bool {
        let options = |slot: Slot| self.graph.options(self.agents[slot].profile);
        window.level == 0
            && !self.shape().is_hex()
            && window.members.iter().any(|&slot| options(slot).diagonals())
            || window.level <= 1
                && options(window.members[0])
                    .breakable_kinds()
                    .next()
                    .is_some()
    }

    /// Whether the plans of `owner` must not move `other`. Moving the owner's leader would give the owner a new goal,
    /// and then the old goal again.
    pub(super) fn is_fixed_in_plans(&self, owner: Slot, other: Slot) -> bool {
        self.is_fixed(owner, other)
            || self.agents[owner].leader == Some(self.id(other)) && self.is_stuck(other)
    }

    /// Whether a cell is temporarily unavailable to an agent's plan.
    pub(super) fn is_busy(&self, slot: Slot, tile: NavPos) -> bool {
        let (track, is_busy) = (&self.reservations[slot], |other| {
            self.plans.has_member(other) || self.agents[other].precedence.holds_ground
        });
        geometry::footprint(tile, track.size).any(|cell| self.plans.is_locked(cell, track.layers))
            || self.reservations.occupants_under(slot, tile).any(is_busy)
    }

    /// Adds a cell and the agents on it, unless one of them counts as a wall. Returns false if the window is full.
    fn admit(&self, window: &mut Window, member: Slot, tile: NavPos) -> bool {
        let mut found: Vec<_> = self
            .reservations
            .occupants_under(member, tile)
            .filter(|other| !window.members.contains(other))
            .collect();
        found.sort_unstable();
        found.dedup();
        if let Some(&other) = found
            .iter()
            .find(|&&other| self.is_fixed_in_plans(window.members[0], other))
        {
            window.fixed.push(other);
        } else if found.is_empty() && window.index.contains_key(&tile) {
            return true;
        } else if self.is_busy(member, tile)
            && (!found.is_empty()
                || self
                    .reservations
                    .occupants_under(member, tile)
                    .next()
                    .is_none())
        {
            window.is_busy = true;
        } else if window.members.len() + found.len() > window.most_members()
            || window.tiles.len() + found.len() >= FIRST_TILES << window.level
        {
            return false;
        } else {
            window.add(tile);
            found.iter().for_each(|&other| window.add(self.head(other)));
            window.members.extend(found);
        }
        true
    }

    /// Whether a plan of `owner` must leave an agent where it is. An owner that can rest anywhere may displace no
    /// resting agent.
    pub(super) fn must_stay(&self, owner: Slot, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        slot != owner
            && agent.is_resting()
            && (self.agents[owner].is_flexible() || !agent.is_flexible() && agent.route.is_empty())
    }

    /// The window as a puzzle, with the pieces whose goals are optional. Returns `None` if the window is too small for
    /// its owner to make progress.
    ///
    /// A piece's goal is the furthest cell of its route in the window that no more important piece has taken.
    pub(super) fn puzzle(
        &mut self,
        grid: &NavGrid,
        window: &Window,
    ) -> Option<(Puzzle, Vec<usize>)> {
        let (owner, members) = (window.members[0], &window.members);
        let mut pieces: Vec<_> = members
            .iter()
            .map(|&slot| self.piece(grid, window, slot))
            .collect();
        let way = |slot: Slot| {
            let (agent, inside) = (&self.agents[slot], |tile| window.index.get(&tile).copied());
            let ahead = agent.route.tiles().filter(|_| !self.must_stay(owner, slot));
            let mut way: Vec<_> = [self.head(slot)]
                .into_iter()
                .chain(ahead)
                .map_while(inside)
                .collect();
            way.extend(
                inside(self.destination(slot))
                    .filter(|_| !self.must_stay(owner, slot) && way.len() <= agent.route.len()),
            );
            way
        };
        let mut ways: Vec<_> = members.iter().map(|&slot| way(slot)).enumerate().collect();
        // The agents that stay choose first. Of the agents that leave the window, the nearest to the exit goes
        // furthest.
        ways.sort_by_key(|(piece, way)| {
            let (slot, agent) = (members[*piece], &self.agents[members[*piece]]);
            let leaves = way.last().map(|&end| window.tiles[usize::from(end)])
                != Some(self.destination(slot));
            (
                !self.must_stay(owner, slot),
                slot != owner,
                agent.is_flexible(),
                leaves,
                way.len(),
            )
        });
        let mut optional = Vec::new();
        for (piece, way) in ways {
            let outranks =
                self.agents[owner].is_flexible() && !self.agents[members[piece]].is_flexible();
            let is_required = piece == 0 || outranks || self.must_stay(owner, members[piece]);
            let is_free = |&tile: &TileIndex| {
                !pieces.iter().any(|other| {
                    other.goal.is_some_and(|goal| {
                        other.overlaps(goal, &pieces[piece], tile, &window.tiles)
                    })
                })
            };
            if is_required || self.agents[members[piece]].block.is_none() {
                pieces[piece].goal = way.into_iter().rfind(is_free);
                optional.extend(pieces[piece].goal.filter(|_| !is_required).map(|_| piece));
            }
        }
        let (agent, goal) = (
            &self.agents[owner],
            window.tiles[usize::from(pieces[0].goal?)],
        );
        let (left, mark) = (
            agent.route.left_from(goal)?,
            agent.trip.progress.mark() as usize,
        );
        let is_enough =
            left == 0 || window.is_cut_short && (left < mark || window.next_level().is_none());
        is_enough.then(|| {
            (
                Puzzle::new(
                    window.tiles.clone(),
                    pieces,
                    FIRST_POSITIONS << window.level,
                ),
                optional,
            )
        })
    }

    /// Whether an agent may take a step to make way. The step must be on its own route, or be reversible and break
    /// nothing.
    pub(super) fn may_step_aside(
        &self,
        grid: &NavGrid,
        slot: Slot,
        from: NavPos,
        step: CrowdStep,
    ) -> bool {
        let (agent, back) = (&self.agents[slot], CrowdStep::new(from, step.is_link()));
        !self.graph.is_off_limits(grid, agent.profile, step.to())
            && self
                .graph
                .cost(grid, agent.profile, step.to(), back)
                .is_some()
            || agent.route.steps().take(FIRST_TILES).any(|own| own == step)
    }

    fn piece(&mut self, grid: &NavGrid, window: &Window, slot: Slot) -> Piece {
        let is_free = slot == window.members[0] && self.agents[slot].is_travelling();
        let has_diagonals = window.level > 0
            && window
                .members
                .iter()
                .all(|&member| self.reservations[member].is_slim());
        let is_off_limits = |tile| {
            self.graph
                .is_off_limits(grid, self.agents[slot].profile, tile)
        };
        let mut exits = Vec::new();
        for &from in &window.tiles {
            let is_open = |step: &CrowdStep| {
                let (track, tile) = (&self.reservations[slot], step.to());
                self.reservations
                    .occupants_under(slot, tile)
                    .all(|other| window.members.contains(&other))
                    && !geometry::footprint(tile, track.size)
                        .any(|cell| self.plans.is_locked(cell, track.layers))
                    && (is_free
                        && (window.level > 1 && !is_off_limits(from) || !is_off_limits(tile))
                        || self.may_step_aside(grid, slot, from, *step))
            };
            let steps = self
                .moves(grid, slot, from, has_diagonals)
                .into_iter()
                .filter(is_open);
            exits.push(
                steps
                    .filter_map(|step| window.index.get(&step.to()).copied())
                    .collect(),
            );
        }
        self.budget -= 2 * window.tiles.len() as i64;
        let track = &self.reservations[slot];
        Piece {
            size: track.size,
            layers: track.layers,
            start: window.index[&track.head],
            goal: None,
            exits,
        }
    }
}
