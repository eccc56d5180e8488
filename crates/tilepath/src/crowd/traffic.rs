//! The routes of agents that have met delays, counted for each tile, so that others can keep out of their way.
//!
//! Agents that walk unhindered are not counted, and so cost nothing here.

use rustc_hash::FxHashMap;

use super::agent::Slot;
use super::detour::HORIZON;
use super::graph::{Profile, WrongLane};
use super::jobs::Task;
use super::{Crowd, CrowdStep, geometry};
use crate::{GridShape, NavGrid, NavPos};

/// The steps of delay after which an agent looks for a way with less traffic.
const REPLAN_AFTER: f32 = 3.0;
/// The longer ways that it may change to under one order. An end to them is an end to wandering.
const MOST_REPLANS: u8 = 12;
/// The routes after a delay that are weighed against the traffic as soon as they are given.
const WARY_ROUTES: u8 = 3;

// The delays to expect on one tile, in steps.
/// For each route that comes the other way.
const ONCOMING: f32 = 0.15;
/// The same, where there is no room to pass.
const ONCOMING_IN_PASSAGE: f32 = 1.0;
/// For each route in any direction.
const SHARING: f32 = 0.01;
/// For keeping left.
const WRONG_LANE: f32 = 0.3;

#[derive(Clone, Debug, Default)]
pub(super) struct Traffic(FxHashMap<NavPos, Flows>);

/// The routes through one tile.
#[derive(Clone, Copy, Debug, Default)]
struct Flows {
    /// By the direction of the neighbour that they come from.
    entering: [u16; 8],
    total: u32,
}

/// What the traffic and the walls say against leaving one tile in each direction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Congestion {
    tile: NavPos,
    flows: Flows,
    narrow: bool,
    wrong_lane: WrongLane,
}

impl Congestion {
    /// The delay to expect, in steps.
    #[inline]
    pub(super) fn delay(&self, shape: GridShape, step: CrowdStep) -> f32 {
        let Some(direction) = geometry::direction(shape, self.tile, step) else {
            return 0.0;
        };
        let each = if self.narrow {
            ONCOMING_IN_PASSAGE
        } else {
            ONCOMING
        };
        f32::from(self.flows.entering[direction]) * each
            + self.flows.total as f32 * SHARING
            + f32::from(self.wrong_lane.has(geometry::DIRECTIONS[direction])) * WRONG_LANE
    }
}

impl Traffic {
    fn add(&mut self, shape: GridShape, way: &[CrowdStep], change: i16) {
        for pair in way.windows(2) {
            let (tile, back) = (
                pair[1].to(),
                CrowdStep::new(pair[0].to(), pair[1].is_link()),
            );
            let flows = self.0.entry(tile).or_default();
            flows.total = flows.total.wrapping_add_signed(change.into());
            if let Some(direction) = geometry::direction(shape, tile, back) {
                flows.entering[direction] = flows.entering[direction].wrapping_add_signed(change);
            }
            if flows.total == 0 {
                self.0.remove(&tile);
            }
        }
    }
}

impl Crowd {
    #[inline]
    pub(super) fn congestion(
        &mut self,
        grid: &NavGrid,
        profile: Profile,
        tile: NavPos,
    ) -> Congestion {
        let flows = self.traffic.0.get(&tile).copied();
        Congestion {
            tile,
            flows: flows.unwrap_or_default(),
            narrow: flows.is_some() && self.graph.is_narrow(grid, profile, tile),
            wrong_lane: self.graph.wrong_lane(grid, profile, tile),
        }
    }

    /// Records time that an agent has lost, and looks for a remedy when it is enough.
    pub(super) fn note_delay(&mut self, slot: Slot, steps: f32) {
        let agent = &mut self.agents[slot];
        agent.delays.stall += steps;
        agent.delays.since_replan += steps;
        if agent.delays.stall >= super::passages::URGENT_AFTER {
            agent.urgency = 3;
        }
        let due = REPLAN_AFTER * (1.0 + agent.delays.stall / 10.0);
        if agent.delays.since_replan >= due && agent.delays.replans < MOST_REPLANS {
            agent.delays.since_replan = 0.0;
            agent.wary_routes = WARY_ROUTES;
            self.queue_job(slot, Task::Replan);
        }
        self.check_for_jam(slot);
    }

    /// Counts an agent's route as it is now.
    pub(super) fn count_route(&mut self, slot: Slot) {
        self.uncount_route(slot);
        let agent = &mut self.agents[slot];
        let ahead = agent.route.iter().rev().take(HORIZON).copied();
        agent.counted = [CrowdStep::new(agent.head, false)]
            .into_iter()
            .chain(ahead)
            .collect();
        agent.counted_for = 0;
        self.traffic.add(self.shape, &agent.counted, 1);
        self.budget -= agent.counted.len() as i64 / 4;
    }

    /// Stops counting the first step of an agent's route, as it has taken one.
    pub(super) fn advance_counted_route(&mut self, slot: Slot) {
        let agent = &mut self.agents[slot];
        let first = agent.counted_for;
        let Some(pair) = agent.counted.get(first..first + 2) else {
            return;
        };
        if agent.route.len() < agent.delays.nearest || agent.arrived {
            self.traffic.add(self.shape, pair, -1);
            agent.counted_for += 1;
        }
    }

    pub(super) fn uncount_route(&mut self, slot: Slot) {
        let agent = &mut self.agents[slot];
        let counted = std::mem::take(&mut agent.counted);
        self.traffic.add(
            self.shape,
            counted.get(agent.counted_for..).unwrap_or_default(),
            -1,
        );
    }

    /// Forgets all routes, as their directions were those of another shape of grid.
    pub(super) fn forget_traffic(&mut self) {
        self.traffic = Traffic::default();
        self.agents
            .iter_mut()
            .for_each(|agent| agent.counted.clear());
    }
}
