//! Ranks the steps open to an agent that cannot simply take the next of its route.
//!
//! A table of distances for each goal would take memory in proportion to the map. In its place, a small
//! search runs back to the agent from a tile a little further on, and the way that it finds is spliced in.

use std::ops::Range;

use super::agent::{Claim, Slot};
use super::flood::TILE_WORK;
use super::geometry::{self, Cost, STRAIGHT};
use super::{Crowd, CrowdStep};
use crate::terrain::Traversal;
use crate::{NavGrid, NavPos};

/// How many steps on the search begins.
const LOOKAHEAD: usize = 8;
/// The most tiles that it examines.
const MOST_TILES: usize = 192;
/// The steps for which a ranking is kept while the agent waits.
const LIFETIME: f32 = 3.0;
/// Makes an agent keep to its route among ways that cost the same.
const OFF_ROUTE: Cost = 1;
/// The steps that it is worth going out of the way to leave a resting agent in peace.
const NUDGE: f32 = 2.5;
/// The same, to keep clear of one that is coming the other way.
const ONCOMING: f32 = 3.0;
/// The same, for any other that is under way.
const IN_FRONT: f32 = 0.7;
/// The same, for each tile along a wall on the left. Opposed streams that keep right do not meet.
const WRONG_LANE: f32 = 0.5;

#[derive(Clone, Debug, Default)]
pub(super) struct Choices {
    pub(super) list: Vec<Choice>,
    /// The ways that the choices lead back to the route.
    ways: Vec<CrowdStep>,
    /// The steps of the route that come after those ways.
    rest: usize,
    /// The search found a way from the agent's head.
    pub(super) connected: bool,
    made_at: u64,
    edits: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub(super) step: CrowdStep,
    /// How many steps longer the way is than by the best choice.
    pub(super) extra: f32,
    /// Its way in `ways`, or `None` if it keeps to the route or comes straight back.
    way: Option<Range<usize>>,
}

impl Crowd {
    pub(super) fn has_choices(&self, slot: Slot) -> bool {
        let fresh = |known: &Choices| {
            known.edits == self.edits
                && (self.budget <= 0 || self.steps_since(slot, known.made_at) < LIFETIME)
        };
        self.agents[slot].choices.as_deref().is_some_and(fresh)
    }

    /// What an agent's steps cost hereabouts for each tile of their length, which is the scale of penalties.
    pub(super) fn unit_cost(&mut self, grid: &NavGrid, slot: Slot) -> Cost {
        let (profile, head) = (self.agents[slot].profile, self.agents[slot].head);
        let edges = self.graph.on_foot(grid, profile, head, Traversal::Forward);
        edges.map(|edge| edge.cost).min().unwrap_or(STRAIGHT)
    }

    /// The steps that others are likely to cost an agent on a tile, or `None` if they close it.
    #[inline]
    pub(super) fn toll(&self, slot: Slot, tile: NavPos) -> Option<f32> {
        let mut toll = 0.0;
        for other in self.occupants_under(slot, tile) {
            if self.is_fixed(slot, other) {
                return None;
            }
            let agent = &self.agents[other];
            if agent.claim == Claim::Held(agent.head) && !self.may_trade(slot, other) {
                toll = if self.has_goal_of(other, slot) {
                    4.0 * NUDGE
                } else {
                    NUDGE
                };
            }
        }
        Some(toll)
    }

    pub(super) fn rank_choices(&mut self, grid: &NavGrid, slot: Slot) {
        let unit = self.unit_cost(grid, slot);
        let rest = self.rejoin_point(slot);
        let connected = rest.is_some_and(|rest| self.search_back(grid, slot, rest, unit));
        let agent = &self.agents[slot];
        let (head, profile, detached, next) =
            (agent.head, agent.profile, agent.detached, agent.next());
        let mut choices = Choices {
            rest: rest.unwrap_or(0),
            connected,
            made_at: self.clock,
            edits: self.edits,
            ..Choices::default()
        };
        let from_head = self.flood.cost(head).filter(|_| connected).unwrap_or(0);
        for edge in self.graph.edges(grid, profile, head, Traversal::Forward) {
            let (step, tile) = (edge.step, edge.step.to());
            let Some(toll) = self.toll(slot, tile) else {
                continue;
            };
            let back = self
                .graph
                .cost(grid, profile, tile, CrowdStep::new(head, step.is_link()));
            let by_head = back.map(|back| from_head + back + unit / 8);
            let onward = self.flood.cost(tile).filter(|_| connected);
            let (total, way) = match onward {
                Some(onward) if by_head.is_none_or(|by_head| onward <= by_head) => {
                    let start = choices.ways.len();
                    choices.ways.extend(self.flood.trace(tile));
                    (edge.cost + onward, Some(start..choices.ways.len()))
                }
                _ if !connected && !detached && next == Some(step) => (0, None),
                // An agent is never pushed where it has no way back.
                _ => match by_head {
                    Some(by_head) => (edge.cost + by_head, None),
                    None => continue,
                },
            };
            let toll = if connected || total > 0 { toll } else { 0.0 };
            let extra = total as f32 / unit as f32 + toll + self.packing(grid, slot, step);
            choices.list.push(Choice { step, extra, way });
        }
        if connected || (!detached && choices.list.iter().any(|choice| Some(choice.step) == next)) {
            let least = choices
                .list
                .iter()
                .map(|choice| choice.extra)
                .fold(f32::MAX, f32::min);
            choices
                .list
                .iter_mut()
                .for_each(|choice| choice.extra -= least);
        }
        self.budget -= 4;
        self.agents[slot].choices = Some(Box::new(choices));
    }

    /// The index in an agent's route of the tile to search back from: an open one, before any link.
    fn rejoin_point(&self, slot: Slot) -> Option<usize> {
        let agent = &self.agents[slot];
        let mut found = None;
        for (count, (index, step)) in agent
            .route
            .iter()
            .enumerate()
            .rev()
            .take(3 * LOOKAHEAD)
            .enumerate()
        {
            let joins = count == 0 && agent.detached;
            if (step.is_link() && !joins) || (count >= LOOKAHEAD && found.is_some()) {
                break;
            }
            // A tile short of an obstruction would lead up to it, and not round it.
            found = self
                .toll(slot, step.to())
                .map(|_| index)
                .or(found.filter(|_| index == 0));
        }
        found.filter(|&index| agent.route[index].to() != agent.head)
    }

    /// Finds the ways to a tile of the route from the agent's neighbours, short of those through its head.
    fn search_back(&mut self, grid: &NavGrid, slot: Slot, rest: usize, unit: Cost) -> bool {
        let agent = &self.agents[slot];
        let (head, profile, route) = (agent.head, agent.profile, &agent.route[rest..]);
        let (shape, diagonals) = (self.shape, self.graph.options(profile).diagonals());
        let estimate = |tile| geometry::distance(shape, diagonals, head, tile) * unit / STRAIGHT;
        self.flood.clear();
        self.flood.reach(route[0].to(), None, 0, 0);
        let mut enough = None;
        for _ in 0..MOST_TILES {
            let Some((tile, cost)) = self.flood.pop() else {
                break;
            };
            if enough.is_some_and(|enough| cost + estimate(tile) > enough) {
                break;
            }
            self.budget -= TILE_WORK;
            if tile == head {
                enough = Some(cost + 2 * unit + unit / 8);
                continue;
            }
            let Some(toll) = self.toll(slot, tile) else {
                continue;
            };
            let on_route = route.iter().any(|step| step.to() == tile);
            let cost = cost + (toll * unit as f32) as Cost + if on_route { 0 } else { OFF_ROUTE };
            let wrong_lane = self.graph.wrong_lane(grid, profile, tile);
            let met = self.occupants(slot, tile).next().and_then(|other| {
                let other = &self.agents[other];
                let next = other
                    .next()
                    .filter(|_| other.is_travelling() && !other.is_resting())?;
                Some(geometry::offset(shape, other.head, next.to()))
            });
            for edge in self.graph.on_foot(grid, profile, tile, Traversal::Backward) {
                let from = edge.step.to();
                let step = CrowdStep::new(tile, false);
                let heading = geometry::offset(shape, from, tile);
                let mut delay = if wrong_lane.has(heading) {
                    WRONG_LANE
                } else {
                    0.0
                };
                if let Some(theirs) = met {
                    delay += if geometry::is_sharp_turn(shape, heading, theirs) {
                        ONCOMING
                    } else {
                        IN_FRONT
                    };
                }
                self.flood.reach(
                    from,
                    Some(step),
                    cost + edge.cost + (delay * unit as f32) as Cost,
                    estimate(from),
                );
            }
        }
        // A long way round is for a detour to weigh against waiting.
        enough.is_some()
            && (agent.detached || self.flood.trace(head).count() <= route.len() + LOOKAHEAD)
    }

    /// Makes one of an agent's choices the next step of its route.
    pub(super) fn adopt_choice(&mut self, grid: &NavGrid, slot: Slot, index: usize) {
        let agent = &mut self.agents[slot];
        let Some(choices) = agent.choices.take() else {
            return;
        };
        let Choice { step, ref way, .. } = choices.list[index];
        let Some(way) = way.clone() else {
            return self.insert_step(grid, slot, step);
        };
        let spliced = choices.ways[way].iter().rev().copied().chain([step]);
        if !spliced
            .clone()
            .eq(agent.route[choices.rest..].iter().copied())
            || agent.detached
        {
            agent.route.truncate(choices.rest);
            agent.route.extend(spliced);
            agent.detached = false;
            self.note_change(slot).rerouted = true;
        }
    }

    /// Makes a step the next of an agent's route, with the step back after it if it leads off the route.
    pub(super) fn insert_step(&mut self, grid: &NavGrid, slot: Slot, step: CrowdStep) {
        let agent = &mut self.agents[slot];
        if agent.next() == Some(step) {
            agent.detached = false;
            return;
        }
        let head = std::mem::replace(&mut agent.head, step.to());
        if !agent.skip_to_head() && !agent.detached {
            let back = CrowdStep::new(head, step.is_link());
            agent.detached = self
                .graph
                .cost(grid, agent.profile, step.to(), back)
                .is_none();
            if !agent.detached || agent.route.is_empty() {
                agent.route.push(back);
            }
        }
        agent.head = head;
        agent.route.push(step);
        self.note_change(slot).rerouted = true;
    }

    /// Connects a detached route to the agent's head, if a small search can.
    pub(super) fn join_route(&mut self, grid: &NavGrid, slot: Slot) -> bool {
        let Some(choices) = self.agents[slot]
            .choices
            .as_deref()
            .filter(|choices| choices.connected)
        else {
            return false;
        };
        let ways = choices
            .list
            .iter()
            .enumerate()
            .filter(|(_, choice)| choice.way.is_some());
        if let Some((index, _)) = ways.min_by(|(_, a), (_, b)| a.extra.total_cmp(&b.extra)) {
            let before = self.agents[slot].route.len();
            self.adopt_choice(grid, slot, index);
            let agent = &mut self.agents[slot];
            if !agent.arrived {
                agent.delays.nearest += agent.route.len().saturating_sub(before);
            }
        }
        !self.agents[slot].detached
    }
}
