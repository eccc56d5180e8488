//! Ranks the possible steps of an agent that cannot simply take the next step of its route.
//!
//! A table of distances for each goal would take memory in proportion to the map. Instead, a small search runs back to
//! the agent from a cell a little further along its route. The result is spliced into the route.

use std::ops::Range;

use super::agent::Claim;
use super::flood::TILE_WORK;
use super::geometry::{self, Cost, STRAIGHT};
use super::{Crowd, CrowdStep, Slot};
use crate::terrain::Traversal;
use crate::{NavGrid, NavPos};

/// How many steps ahead the search begins, and the most cells that it examines.
const LOOKAHEAD: usize = 8;
const MOST_TILES: usize = 192;
/// How long a ranking is cached while the agent waits, in steps. Ranking in every update would use up the budget.
const LIFETIME: f32 = 3.0;
/// The penalty for nudging a resting agent, in steps. It saves 4% on dense maps.
const NUDGE: f32 = 2.5;
/// The penalty for meeting an oncoming agent, in steps. It forms lanes, which make dense crowds a fifth faster.
const ONCOMING: f32 = 3.0;
/// The penalty for each further resting agent that a push must move, in steps, and the most agents that are counted.
/// With it, a crowd that gathers at one goal comes to rest in two thirds of the time.
const PACKING: f32 = 0.5;
const LARGEST_PACK: usize = 24;
/// An agent overtakes another only if it is at least this many times as fast. Overtaking saves 5% in a maze.
const OVERTAKING: f32 = 2.0;

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Choices {
    list: Vec<Choice>,
    /// The steps that lead from each choice back to the route.
    ways: Vec<CrowdStep>,
    /// How many steps of the route come after `ways`, if the search found a way from the agent's head.
    rest: Option<usize>,
    made_at: u64,
    edits: u32,
}

#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
struct Choice {
    step: CrowdStep,
    /// The cost of going by this step, in steps.
    cost: f32,
    /// The range of this choice in `ways`, or `None` if it keeps to the route or comes straight back.
    way: Option<Range<usize>>,
}

impl Choices {
    /// Each step, with its cost.
    pub fn list(&self) -> impl Iterator<Item = (CrowdStep, f32)> {
        self.list.iter().map(|choice| (choice.step, choice.cost))
    }

    /// Whether a short way leads from the agent's head to its route, round all agents that will not move.
    pub fn has_way(&self) -> bool {
        self.rest.is_some()
    }
}

impl Crowd {
    /// Whether the next step of its route is the only one that an agent may take.
    #[inline]
    pub(super) fn keeps_to_route(&self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        self.settings[slot].keeps_to_route
            && agent.is_travelling()
            && !agent.route.is_detached()
            && !self.reservations.is_stacked(slot)
    }

    pub(super) fn has_choices(&self, slot: Slot) -> bool {
        let fresh = |known: &Choices| {
            known.edits == self.edits
                && (self.budget <= 0 || self.steps_since(slot, known.made_at) < LIFETIME)
        };
        self.agents[slot].choices.as_deref().is_some_and(fresh)
    }

    /// Ranks an agent's choices. It first joins its route, and trades cells with the agent in front, if it can.
    pub(super) fn prepare_choices(&mut self, grid: &NavGrid, slot: Slot) {
        if self.agents[slot].route.is_detached() {
            self.rank_choices(grid, slot);
            let choices = self.agents[slot]
                .choices
                .iter()
                .flat_map(|choices| choices.list.iter().enumerate());
            let ways = choices.filter(|(_, choice)| choice.way.is_some());
            if let Some((index, _)) = ways.min_by(|(_, a), (_, b)| a.cost.total_cmp(&b.cost)) {
                self.adopt_choice(grid, slot, index);
                self.agents[slot].note_reroute();
            }
        }
        self.trade_with_next(slot);
        self.rank_choices(grid, slot);
    }

    /// The cost of the cheapest step from an agent's head. Penalties, which are in steps, are multiplied by it.
    pub(super) fn unit_cost(&self, grid: &NavGrid, slot: Slot) -> Cost {
        let edges = self.graph.on_foot(
            grid,
            self.agents[slot].profile,
            self.head(slot),
            Traversal::Forward,
        );
        edges.map(|edge| edge.cost).min().unwrap_or(STRAIGHT)
    }

    /// The penalty in steps for the resting agents on a cell, or `None` if they make the cell impassable.
    #[inline]
    pub(super) fn toll(&self, slot: Slot, tile: NavPos) -> Option<f32> {
        let mut toll = 0.0;
        for other in self.reservations.occupants_under(slot, tile) {
            if self.is_fixed(slot, other) {
                return None;
            }
            if self.agents[other].claim == Claim::Held(self.head(other))
                && !self.may_trade(slot, other)
            {
                toll = if self.has_goal_of(other, slot) {
                    4.0 * NUDGE
                } else if !self.agents[slot].is_travelling() && !self.agents[slot].is_displaced() {
                    0.0
                } else {
                    NUDGE
                };
            }
        }
        Some(toll)
    }

    /// Whether a step is a diagonal among other agents. A diagonal takes longer than a straight step and keeps others
    /// off more cells, so in a crowd it costs more than it saves.
    pub(super) fn is_contended_diagonal(&self, slot: Slot, step: CrowdStep) -> bool {
        let is_busy = |cell| {
            self.reservations
                .users(slot, cell)
                .any(|other| !self.agents[other].is_resting())
        };
        geometry::corners(self.shape(), self.head(slot), step).is_some_and(|corners| {
            (self.reservations.users(slot, step.to()).next().is_some()
                || corners.into_iter().any(is_busy))
                && corners
                    .into_iter()
                    .any(|corner| self.toll(slot, corner).is_some())
                && !self.settings[slot].keeps_pace
                && !self.keeps_to_route(slot)
        })
    }

    /// Whether a step would put an agent behind a much slower agent that is going the same way.
    pub(super) fn is_behind_slower(&self, slot: Slot, step: CrowdStep) -> bool {
        let is_slower = |other: Slot| {
            let (theirs, next) = (&self.reservations[other], self.agents[other].route.next());
            self.reservations[slot].speed >= OVERTAKING * theirs.speed
                && next.is_some_and(|next| {
                    self.agents[slot]
                        .route
                        .steps()
                        .take(LOOKAHEAD / 2)
                        .any(|own| own == next)
                })
        };
        !self.lockstep
            && self.reservations.users(slot, step.to()).any(is_slower)
            && !self.settings[slot].keeps_pace
    }

    fn rank_choices(&mut self, grid: &NavGrid, slot: Slot) {
        if self.has_choices(slot) {
            return;
        }
        let unit = self.unit_cost(grid, slot);
        let rest = self
            .rejoin_point(slot)
            .filter(|&rest| !self.keeps_to_route(slot) && self.search_back(grid, slot, rest, unit));
        let (head, profile, route) = (
            self.head(slot),
            self.agents[slot].profile,
            &self.agents[slot].route,
        );
        let next = route.next().filter(|_| !route.is_detached());
        let mut choices = Choices {
            rest,
            made_at: self.clock,
            edits: self.edits,
            ..Choices::default()
        };
        let from_head = rest.and_then(|_| self.flood.cost(head)).unwrap_or(0);
        for edge in self.graph.edges(grid, profile, head, Traversal::Forward) {
            let (step, tile) = (edge.step, edge.step.to());
            // No agent changes floor or breaks a wall only to make way.
            let is_aside = next != Some(step);
            let Some(toll) = self.toll(slot, tile).filter(|_| {
                !is_aside
                    || !self.keeps_to_route(slot)
                        && !step.is_link()
                        && !self.graph.is_off_limits(grid, profile, tile)
            }) else {
                continue;
            };
            let has_way_back = self
                .graph
                .cost(grid, profile, tile, CrowdStep::new(head, step.is_link()))
                .is_some();
            // A step aside and back is counted in time and not by weight. Otherwise a passing place on expensive ground
            // would look worse than being pushed along indefinitely.
            let length = geometry::distance(self.shape(), true, head, tile) * unit / STRAIGHT;
            let aside = has_way_back.then_some(from_head + 2 * length + unit / 8);
            let onward = rest.and_then(|_| Some(edge.cost + self.flood.cost(tile)?));
            let (total, toll, way) = match (onward, aside) {
                (Some(onward), _) if aside.is_none_or(|aside| onward <= aside) => {
                    let start = choices.ways.len();
                    choices.ways.extend(self.flood.trace(tile));
                    (onward, toll, Some(start..choices.ways.len()))
                }
                _ if !is_aside && rest.is_none() => (0, 0.0, None),
                (_, Some(aside)) => (aside, toll, None),
                // An agent is never pushed where it has no way back.
                _ => continue,
            };
            let cost = (total as f32 - from_head as f32) / unit as f32
                + toll
                + self.packing(grid, slot, step);
            choices.list.push(Choice { step, cost, way });
        }
        self.budget -= 4;
        self.agents[slot].choices = Some(Box::new(choices));
    }

    /// The point on an agent's route to search back from: an open cell, before any link.
    fn rejoin_point(&self, slot: Slot) -> Option<usize> {
        let (route, mut found) = (&self.agents[slot].route, None);
        for (count, step) in route.steps().take(3 * LOOKAHEAD).enumerate() {
            let (left, joins) = (route.len() - 1 - count, count == 0 && route.is_detached());
            if (step.is_link() && !joins) || (count >= LOOKAHEAD && found.is_some()) {
                break;
            }
            // A cell before an obstruction would lead the agent up to the obstruction, and not round it.
            found = self
                .toll(slot, step.to())
                .map(|_| left)
                .or(found.filter(|_| left == 0));
        }
        found.filter(|&left| route.tile(left) != Some(self.head(slot)))
    }

    /// Searches back from a cell of the route to the agent's neighbours. No way may pass through the agent's head.
    fn search_back(&mut self, grid: &NavGrid, slot: Slot, rest: usize, unit: Cost) -> bool {
        let (head, profile, route) = (
            self.head(slot),
            self.agents[slot].profile,
            &self.agents[slot].route,
        );
        let (shape, diagonals, count) = (
            self.shape(),
            self.graph.options(profile).diagonals(),
            route.len() - rest,
        );
        let estimate = |tile| geometry::distance(shape, diagonals, head, tile) * unit / STRAIGHT;
        self.flood.clear();
        self.flood
            .reach(route.tile(rest).unwrap_or(head), None, 0, 0);
        let mut enough = None;
        for _ in 0..MOST_TILES {
            let Some((tile, cost)) = self.flood.pop().filter(|&(tile, cost)| {
                enough.is_none_or(|enough| cost + estimate(tile) <= enough)
            }) else {
                break;
            };
            self.budget -= TILE_WORK;
            if tile == head {
                enough = Some(cost + 2 * unit + unit / 8);
                continue;
            }
            let is_off_route = route.tiles().take(count).all(|own| own != tile);
            let Some(toll) = self
                .toll(slot, tile)
                .filter(|_| !is_off_route || !self.graph.is_off_limits(grid, profile, tile))
            else {
                continue;
            };
            // Among ways that cost the same, the agent keeps to its route.
            let cost = cost + (toll * unit as f32) as Cost + Cost::from(is_off_route);
            let met = self
                .reservations
                .occupants(slot, tile)
                .next()
                .and_then(|other| {
                    let found = &self.agents[other];
                    let next = found
                        .route
                        .next()
                        .filter(|_| found.is_travelling() && !found.is_resting())?;
                    Some(geometry::offset(shape, self.head(other), next.to()))
                });
            for edge in self.graph.on_foot(grid, profile, tile, Traversal::Backward) {
                let from = edge.step.to();
                let is_oncoming = |theirs| {
                    geometry::is_sharp_turn(shape, geometry::offset(shape, from, tile), theirs)
                };
                let delay = f32::from(met.is_some_and(is_oncoming)) * ONCOMING;
                let cost = cost + edge.cost + (delay * unit as f32) as Cost;
                self.flood.reach(
                    from,
                    Some(CrowdStep::new(tile, false)),
                    cost,
                    estimate(from),
                );
            }
        }
        // A long way round is left to the detour search, which compares it with waiting.
        enough.is_some()
            && (route.is_detached() || self.flood.trace(head).count() <= count + LOOKAHEAD)
    }

    /// The penalty for the resting agents that a step would move, other than the first. It directs a push towards the
    /// nearest free cell.
    fn packing(&mut self, grid: &NavGrid, slot: Slot, step: CrowdStep) -> f32 {
        let first = self.reservations.occupants_under(slot, step.to()).next();
        let Some(first) = first
            .filter(|&other| self.agents[other].is_resting() && self.agents[other].is_flexible())
        else {
            return 0.0;
        };
        // A breadth-first search over agents. Each is stored with the cost of a push that reaches it.
        let (mut pack, mut searched) = (vec![(first, 0.0)], 0);
        while let Some(&(member, cost)) = pack.get(searched).filter(|_| searched < LARGEST_PACK) {
            searched += 1;
            self.budget -= 1;
            for exit in self
                .graph
                .exits(grid, self.agents[member].profile, self.head(member))
            {
                let Some(other) = self.reservations.occupants_under(member, exit.to()).next()
                else {
                    return cost;
                };
                if other != slot && pack.iter().all(|&(seen, _)| seen != other) {
                    pack.push((other, cost + PACKING));
                }
            }
        }
        4.0 * PACKING
    }

    /// Makes one of an agent's choices the next step of its route.
    pub(super) fn adopt_choice(&mut self, grid: &NavGrid, slot: Slot, index: usize) {
        let Some(choices) = self.agents[slot].choices.take() else {
            return;
        };
        let Choice { step, ref way, .. } = choices.list[index];
        let Some((way, rest)) = way.clone().zip(choices.rest) else {
            return self.insert_step(grid, slot, step);
        };
        if self.agents[slot]
            .route
            .splice(rest, choices.ways[way].iter().rev().copied().chain([step]))
        {
            self.note_change(slot).rerouted = true;
        }
    }

    /// Makes a step the next step of an agent's route. If it leads off the route, the step back is added after it.
    pub(super) fn insert_step(&mut self, grid: &NavGrid, slot: Slot, step: CrowdStep) {
        let (head, agent) = (self.head(slot), &mut self.agents[slot]);
        let back = self.graph.cost(
            grid,
            agent.profile,
            step.to(),
            CrowdStep::new(head, step.is_link()),
        );
        if agent.route.insert(head, step, back.is_some()) {
            self.note_change(slot).rerouted = true;
        }
    }
}
