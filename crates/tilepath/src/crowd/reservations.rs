//! The queue of agents for each cell, and the granting of steps.

use super::agent::{Agent, Slot};
use super::{Crowd, CrowdStep, geometry};
use crate::NavPos;

/// The steps of delay that each step of progress makes up for, so that only a jam leads to a search for less traffic.
const FORGIVEN: f32 = 0.5;

/// One agent's place in the queue for a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reservation {
    slot: u32,
    /// The number of the agent's tile whose footprint has the cell.
    number: u32,
    pub(super) layers: u32,
    /// The cell is only crossed on the way to that tile.
    swept: bool,
}

impl Reservation {
    /// For the tile that an agent stands on after this many of its granted steps.
    pub(super) fn new(slot: Slot, agent: &Agent, steps: usize) -> Self {
        Self {
            slot: slot as u32,
            number: agent.origin_number.wrapping_add(steps as u32),
            layers: agent.precedence.layers,
            swept: false,
        }
    }

    pub(super) fn swept(self) -> Self {
        Self {
            swept: true,
            ..self
        }
    }

    pub(super) fn slot(self) -> Slot {
        self.slot as Slot
    }

    /// How many of its granted steps bring the agent to the cell.
    pub(super) fn steps(self, agent: &Agent) -> usize {
        self.number.wrapping_sub(agent.origin_number) as usize
    }

    pub(super) fn is_origin_of(self, agent: &Agent) -> bool {
        self.steps(agent) == 0
    }

    /// Whether the agent has no step that takes it off the cell, or will never take that step.
    pub(super) fn is_lasting(self, agent: &Agent) -> bool {
        (!self.swept && self.steps(agent) == agent.steps.len()) || agent.speed == 0.0
    }
}

/// The reservations for the tile that an agent stands on after this many of its granted steps.
pub(super) fn of_tile(
    agent: &Agent,
    slot: Slot,
    steps: usize,
) -> impl Iterator<Item = (NavPos, Reservation)> + use<> {
    let reservation = Reservation::new(slot, agent, steps);
    let last = steps.checked_sub(1);
    let swept =
        last.and_then(|last| geometry::swept(agent.tile(last), agent.steps[last], agent.size));
    geometry::footprint(agent.tile(steps), agent.size)
        .map(move |cell| (cell, reservation))
        .chain(
            swept
                .into_iter()
                .flatten()
                .map(move |cell| (cell, reservation.swept())),
        )
}

pub(super) fn all_of(agent: &Agent, slot: Slot) -> impl Iterator<Item = (NavPos, Reservation)> {
    let origin = Reservation::new(slot, agent, 0);
    let held = agent
        .held
        .iter()
        .skip(1)
        .flat_map(|&tile| geometry::footprint(tile, agent.size));
    (0..=agent.steps.len())
        .flat_map(move |steps| of_tile(agent, slot, steps))
        .chain(held.map(move |cell| (cell, origin)))
}

/// What keeps a step from being granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Conflict {
    /// This agent is on a cell that the step needs.
    Agent(Slot),
    /// The step would cut across another agent's, or too close to a big or steered one.
    Crossing,
    /// A joint plan needs the cell.
    Plan,
}

impl Crowd {
    /// The reservations of a cell by other agents that share a layer with this one.
    #[inline]
    pub(super) fn rivals(&self, slot: Slot, cell: NavPos) -> impl Iterator<Item = Reservation> {
        let layers = self.agents[slot].precedence.layers;
        self.reservations
            .at(cell)
            .filter(move |found| found.slot() != slot && found.layers & layers != 0)
    }

    /// The other agents that will be on a cell when all granted steps are done.
    #[inline]
    pub(super) fn occupants(&self, slot: Slot, cell: NavPos) -> impl Iterator<Item = Slot> {
        self.rivals(slot, cell)
            .filter(|found| found.is_lasting(&self.agents[found.slot()]))
            .map(Reservation::slot)
    }

    /// The other agents that this one would overlap on a tile.
    pub(super) fn occupants_under(&self, slot: Slot, tile: NavPos) -> impl Iterator<Item = Slot> {
        geometry::footprint(tile, self.agents[slot].size)
            .flat_map(move |cell| self.occupants(slot, cell))
    }

    /// The reservations that must be released before an agent's granted step can be done.
    pub(super) fn earlier_reservations(
        &self,
        slot: Slot,
        index: usize,
    ) -> impl Iterator<Item = Reservation> {
        let agent = &self.agents[slot];
        let own = Reservation::new(slot, agent, index + 1);
        geometry::entered(agent.tile(index), agent.steps[index], agent.size)
            .flat_map(move |cell| {
                let queue = self.reservations.at(cell);
                queue.take_while(move |&found| found.swept() != own.swept())
            })
            .filter(move |found| found.slot != own.slot && found.layers & own.layers != 0)
    }

    /// Why a step from an agent's head cannot be granted now.
    pub(super) fn conflict(&self, slot: Slot, step: CrowdStep) -> Option<Conflict> {
        let agent = &self.agents[slot];
        for cell in geometry::entered(agent.head, step, agent.size) {
            if !agent.in_plan && self.is_locked(slot, cell) {
                return Some(Conflict::Plan);
            }
            if let Some(other) = self.occupants(slot, cell).next() {
                return Some(Conflict::Agent(other));
            }
            if agent.size > 1 && self.is_passed_diagonally(slot, cell) {
                return Some(Conflict::Crossing);
            }
        }
        let corners =
            geometry::corners(self.shape, agent.head, step).filter(|_| agent.size == 1)?;
        let crosses = |[corner, opposite]: [NavPos; 2]| {
            self.rivals(slot, corner).any(|found| {
                let other = &self.agents[found.slot()];
                other.size > 1
                    || !other.held.is_empty()
                    || self.steps_to(found, |tile| tile == opposite)
            })
        };
        (crosses(corners) || crosses([corners[1], corners[0]])).then_some(Conflict::Crossing)
    }

    /// Whether another agent has been granted a diagonal past a corner of a cell.
    pub(super) fn is_passed_diagonally(&self, slot: Slot, cell: NavPos) -> bool {
        let beside = |offset| geometry::shifted(self.shape, cell, offset);
        let passes = |[start, ends @ ..]: [NavPos; 3]| {
            self.rivals(slot, start).any(|found| {
                self.agents[found.slot()].size == 1
                    && self.steps_to(found, |tile| ends.contains(&tile))
            })
        };
        let [east, north, west, south] = [(1, 0), (0, 1), (-1, 0), (0, -1)].map(beside);
        let sides = [
            [east, north, south],
            [west, north, south],
            [north, east, west],
            [south, east, west],
        ];
        !self.shape.is_hex() && sides.into_iter().any(passes)
    }

    /// Whether the agent of a reservation leaves its tile on foot for one that passes a test.
    fn steps_to(&self, reservation: Reservation, test: impl Fn(NavPos) -> bool) -> bool {
        let agent = &self.agents[reservation.slot()];
        let step = agent.steps.get(reservation.steps(agent));
        step.is_some_and(|step| !step.is_link() && test(step.to()))
    }

    /// Grants an agent the next step of its route.
    pub(super) fn grant(&mut self, slot: Slot) {
        let agent = &mut self.agents[slot];
        let Some(step) = agent.route.pop() else {
            return;
        };
        agent.steps.push_back(step);
        agent.head = step.to();
        (agent.granted_at, agent.round, agent.waiting) = (self.clock, self.round, false);
        (agent.moved_in, agent.choices) = (self.round, None);
        for (cell, reservation) in of_tile(agent, slot, agent.steps.len()) {
            self.reservations.push_back(cell, reservation);
        }
        self.granted += 1;
        self.extend_limit(slot);
        self.note_change(slot);
        self.advance_counted_route(slot);

        let agent = &mut self.agents[slot];
        let advanced = agent.route.len() < agent.delays.nearest;
        if advanced {
            let delays = &mut agent.delays;
            (delays.nearest, delays.advanced_at) = (agent.route.len(), self.clock);
            (delays.stall, delays.patience, delays.attempts) = (0.0, 0.0, 0);
            (delays.obstructed, delays.detour_at) = (0.0, 0.0);
            delays.since_replan = (delays.since_replan - FORGIVEN).max(0.0);
        }
        if !agent.waiters.is_empty()
            && (advanced || agent.precedence.holds_ground || agent.precedence.team.is_some())
        {
            self.wake_waiters(slot);
        }
        self.claim_goal(slot);
        self.enlist(slot);
    }
}
