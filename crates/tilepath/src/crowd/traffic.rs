//! The routes of agents that have met delays, counted for each tile, so that others can keep out of their way.
//!
//! Agents that walk unhindered are not counted, and so cost nothing here.

use rustc_hash::FxHashMap;

use super::agent::Slot;
use super::detour::HORIZON;
use super::jobs::Task;
use super::{Crowd, CrowdStep, geometry};
use crate::{GridShape, NavPos};

/// The steps of delay after which an agent looks for a way with less traffic.
const REPLAN_AFTER: f32 = 4.0;
/// The longer ways that it may change to under one order. An end to them is an end to wandering.
const MOST_REPLANS: u8 = 12;

#[derive(Clone, Debug, Default)]
pub(super) struct Traffic(FxHashMap<NavPos, Flows>);

/// The routes through one tile.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flows {
    /// By the direction of the neighbour that they come from.
    entering: [u16; 8],
    leaving: [u16; 8],
    total: u32,
}

impl Flows {
    /// The delay to expect, in steps, on a step that leaves the tile.
    #[inline]
    pub(super) fn delay_leaving(&self, shape: GridShape, tile: NavPos, step: CrowdStep) -> f32 {
        let Some(d) = geometry::direction(shape, tile, step) else {
            return 0.0;
        };
        self.price(self.entering[d], self.leaving[d])
    }

    pub(super) fn delay(&self, shape: GridShape, from: NavPos, step: CrowdStep) -> f32 {
        let Some(d) = geometry::direction(shape, step.to(), CrowdStep::new(from, false)) else {
            return 0.0;
        };
        self.price(self.leaving[d], self.entering[d])
    }

    fn price(&self, oncoming: u16, along: u16) -> f32 {
        f32::from(oncoming).powf(1.0) * 0.15 * (1.0 + f32::from(along) * 0.0)
            + self.total as f32 * 0.01
    }
}

impl Traffic {
    #[inline]
    pub(super) fn at(&self, tile: NavPos) -> Option<Flows> {
        self.0.get(&tile).copied()
    }

    fn add(&mut self, shape: GridShape, way: &[CrowdStep], change: i16) {
        for pair in way.windows(2) {
            let (tile, back) = (
                pair[1].to(),
                CrowdStep::new(pair[0].to(), pair[1].is_link()),
            );
            if let Some(d) = geometry::direction(shape, pair[0].to(), pair[1]) {
                let flows = self.0.entry(pair[0].to()).or_default();
                flows.leaving[d] = flows.leaving[d].wrapping_add_signed(change);
                if flows.total == 0 && flows.leaving == [0; 8] {
                    self.0.remove(&pair[0].to());
                }
            }
            let flows = self.0.entry(tile).or_default();
            flows.total = flows.total.wrapping_add_signed(change.into());
            if let Some(direction) = geometry::direction(shape, tile, back) {
                flows.entering[direction] = flows.entering[direction].wrapping_add_signed(change);
            }
            if flows.total == 0 && flows.leaving == [0; 8] {
                self.0.remove(&tile);
            }
        }
    }
}

impl Crowd {
    /// Records time that an agent has lost, and looks for a remedy when it is enough.
    pub(super) fn note_delay(&mut self, slot: Slot, steps: f32) {
        let agent = &mut self.agents[slot];
        agent.delays.stall += steps;
        agent.delays.since_replan += steps;
        let due = REPLAN_AFTER * (1.0 + agent.delays.stall * 0.1);
        if agent.delays.since_replan >= due && agent.delays.replans < (MOST_REPLANS as f32) as u8 {
            agent.delays.since_replan = 0.0;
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
