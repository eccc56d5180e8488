//! Counts, for each cell, the routes of the agents that have been delayed, so that other agents can avoid them.
//!
//! Agents that walk unhindered are not counted, and so cost nothing here.

use rustc_hash::FxHashMap;

use super::packed_steps::PackedSteps;
use super::{CrowdStep, Slot, geometry};
use crate::{GridShape, NavPos};

/// The steps of delay after which an agent looks for a way with less traffic. That saves 15% on dense maps.
const REPLAN_AFTER: f32 = 3.0;
/// After a delay, this many of an agent's next routes are checked against the traffic as soon as they are given.
/// Haulers in corridors gain 6%.
const WARY_ROUTES: u8 = 3;
/// The expected delay on a cell, in steps, for each oncoming route, for each oncoming route where there is no room to
/// pass, and for each route in any direction. They gain 5% in a maze, 8% for haulers, and 15% in a gathering.
const ONCOMING: f32 = 0.15;
const ONCOMING_IN_PASSAGE: f32 = 1.0;
const SHARING: f32 = 0.01;

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Traffic {
    flows: FxHashMap<NavPos, Flows>,
    drivers: FxHashMap<Slot, Driver>,
}

/// An agent that has been delayed.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
struct Driver {
    /// The part of the agent's route that is counted, starting at its head.
    counted: PackedSteps,
    /// The steps that the agent has lost since its route was last checked against the traffic, minus half of the steps
    /// that it has advanced.
    delay: f32,
    wary_routes: u8,
}

/// The routes through one tile.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Flows {
    /// The number of routes, by the direction of the neighbour that they come from.
    entering: [u16; 8],
    total: u32,
}

impl Flows {
    /// The steps of delay to expect for leaving the tile in a direction.
    #[inline]
    pub fn delay(&self, direction: usize, is_narrow: bool) -> f32 {
        let each = if is_narrow {
            ONCOMING_IN_PASSAGE
        } else {
            ONCOMING
        };
        f32::from(self.entering[direction]) * each + self.total as f32 * SHARING
    }
}

impl Traffic {
    #[inline]
    pub fn at(&self, tile: NavPos) -> Option<Flows> {
        self.flows.get(&tile).copied()
    }

    /// Counts time that an agent has lost, and says whether it should now look for a way with less traffic.
    pub fn note_delay(&mut self, slot: Slot, steps: f32) -> bool {
        let driver = self.drivers.entry(slot).or_default();
        driver.delay += steps;
        let is_due = driver.delay >= REPLAN_AFTER;
        if is_due {
            (driver.delay, driver.wary_routes) = (0.0, WARY_ROUTES);
        }
        is_due
    }

    /// Notes that an agent has a new order. Returns whether its route should be checked against the traffic
    /// immediately.
    pub fn note_order(&mut self, slot: Slot) -> bool {
        let driver = self
            .drivers
            .get_mut(&slot)
            .filter(|driver| driver.wary_routes > 0);
        driver.map(|driver| driver.wary_routes -= 1).is_some()
    }

    /// Counts a route from an agent's head, and replaces the route that was counted for that agent before.
    pub fn count(
        &mut self,
        shape: GridShape,
        slot: Slot,
        head: NavPos,
        way: impl Iterator<Item = CrowdStep>,
    ) {
        self.uncount(shape, slot);
        let counted = &mut self.drivers.entry(slot).or_default().counted;
        let way: Vec<_> = [CrowdStep::new(head, false)]
            .into_iter()
            .chain(way)
            .collect();
        counted.extend(way.iter().rev().copied());
        add(&mut self.flows, shape, way.into_iter(), 1);
    }

    /// Stops counting the first step of an agent's route, because the agent has taken a step.
    #[inline]
    pub fn advance(&mut self, shape: GridShape, slot: Slot) {
        if let Some(driver) = self.drivers.get_mut(&slot) {
            driver.delay = (driver.delay - 0.5).max(0.0);
            add(&mut self.flows, shape, driver.counted.iter().take(2), -1);
            driver.counted.pop();
        }
    }

    pub fn uncount(&mut self, shape: GridShape, slot: Slot) {
        if let Some(driver) = self.drivers.get_mut(&slot) {
            add(
                &mut self.flows,
                shape,
                std::mem::take(&mut driver.counted).iter(),
                -1,
            );
        }
    }

    /// Forgets an agent that has been removed. Its route must have been uncounted.
    pub fn forget(&mut self, slot: Slot) {
        self.drivers.remove(&slot);
    }
}

/// Changes the counts along a way.
fn add(
    all: &mut FxHashMap<NavPos, Flows>,
    shape: GridShape,
    way: impl Iterator<Item = CrowdStep>,
    change: i16,
) {
    let mut last = None;
    for step in way {
        let Some(from) = last.replace(step.to()) else {
            continue;
        };
        let (tile, back) = (step.to(), CrowdStep::new(from, step.is_link()));
        let flows = all.entry(tile).or_default();
        flows.total = flows.total.wrapping_add_signed(change.into());
        if let Some(direction) = geometry::direction(shape, tile, back) {
            flows.entering[direction] = flows.entering[direction].wrapping_add_signed(change);
        }
        if flows.total == 0 {
            all.remove(&tile);
        }
    }
}
