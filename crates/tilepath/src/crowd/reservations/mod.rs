//! The queue of agents for each cell. This part keeps agents apart, and knows nothing of where they want to go.
//!
//! Steps are granted from each agent's *head*, the tile where its granted steps end, and no two heads ever overlap.
//! Each cell queues its reservations in the order of granting, and agents pass through it in that order. So they may
//! walk at any speeds with neither collision nor deadlock.

mod limits;
mod piles;
mod placing;
mod revoke;

use std::collections::{BTreeSet, VecDeque};
use std::ops::Index;

use super::cell_lists::CellLists;
use super::{CrowdAgentId, CrowdStep, Slot, geometry};
use crate::{GridShape, NavPos};
use limits::Motion;
use revoke::Revoked;

/// The default speed of an agent, in steps per update.
const USUAL_SPEED: f32 = 0.1;

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Reservations {
    // These two are indexed by slot.
    tracks: Vec<Track>,
    motions: Vec<Motion>,
    queues: CellLists<Reservation>,
    piles: BTreeSet<piles::Piled>,
    shape: GridShape,
    /// The total number of granted steps of all agents.
    granted: usize,
    revoked: Vec<Revoked>,
}

/// Where an agent is, and the steps that it has been granted. The other parts of a crowd can only read it.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Track {
    pub size: u32,
    pub layers: u32,
    /// The agent is so wide that it may take no diagonal, and may not follow another agent closely round a corner.
    pub is_wide: bool,
    /// Steps for each update.
    pub speed: f32,
    /// The cell that the agent stands on or is leaving.
    pub origin: NavPos,
    /// The sequence number of `origin` among all the cells that the agent has been granted.
    origin_number: u32,
    pub steps: VecDeque<CrowdStep>,
    pub head: NavPos,
    /// The cells that the agent holds while the game steers it.
    pub held: Vec<NavPos>,
    /// The agent was placed in its first step or turned round, so that step only has to lead to an open cell.
    pub forced: bool,
    /// The first step waits for nobody, as the game has put the agent in another's way.
    unordered: bool,
    /// The agent waits in a pile under other agents that were put on its cell, and has no reservations.
    pub is_piled: bool,
}

impl Track {
    /// The tile that the agent stands on after this many of its granted steps.
    #[inline]
    pub fn tile(&self, steps: usize) -> NavPos {
        steps
            .checked_sub(1)
            .map_or(self.origin, |last| self.steps[last].to())
    }

    /// Whether the agent may pass another agent's corner on a diagonal, and may be passed in the same way.
    pub fn is_slim(&self) -> bool {
        self.size == 1 && !self.is_wide && self.held.is_empty()
    }

    /// Whether nothing that the crowd does can move the agent.
    #[inline]
    pub fn is_immobile(&self) -> bool {
        self.speed == 0.0 || !self.held.is_empty() || self.is_piled
    }
}

impl Index<Slot> for Reservations {
    type Output = Track;

    #[inline]
    fn index(&self, slot: Slot) -> &Track {
        &self.tracks[slot]
    }
}

/// One agent's place in the queue for a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
struct Reservation {
    slot: u32,
    /// The sequence number of the agent's position whose footprint covers the cell.
    number: u32,
    layers: u32,
    /// The agent only crosses the cell on the way to that position.
    swept: bool,
}

impl Reservation {
    /// The reservation for the position that an agent has after `steps` of its granted steps.
    fn new(slot: Slot, agent: &Track, steps: usize) -> Self {
        Self {
            slot: slot as u32,
            number: agent.origin_number.wrapping_add(steps as u32),
            layers: agent.layers,
            swept: false,
        }
    }

    fn swept(self) -> Self {
        Self {
            swept: true,
            ..self
        }
    }

    fn slot(self) -> Slot {
        self.slot as Slot
    }

    /// How many of its granted steps bring the agent to the cell.
    fn steps(self, agent: &Track) -> usize {
        self.number.wrapping_sub(agent.origin_number) as usize
    }

    fn is_origin_of(self, agent: &Track) -> bool {
        self.steps(agent) == 0
    }

    /// Whether the agent has no step that takes it off the cell, or will never take that step.
    fn is_lasting(self, agent: &Track) -> bool {
        (!self.swept && self.steps(agent) == agent.steps.len()) || agent.speed == 0.0
    }
}

/// The reservations for the tile that an agent stands on after this many of its granted steps.
fn of_tile(
    agent: &Track,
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

fn all_of(agent: &Track, slot: Slot) -> impl Iterator<Item = (NavPos, Reservation)> {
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
    /// The step would cut across another agent's step, or pass too close to a big or steered agent.
    Crossing,
}

impl Reservations {
    /// Takes a slot into use, or out of it. The agent must be off the map.
    pub fn renew(&mut self, slot: Slot) {
        if slot == self.tracks.len() {
            self.tracks.push(Track::default());
            self.motions.push(Motion::default());
        }
        self.tracks[slot] = Track {
            speed: USUAL_SPEED,
            ..Track::default()
        };
        self.motions[slot].renew();
    }

    #[inline]
    pub fn slot(&self, id: CrowdAgentId) -> Option<Slot> {
        let motion = self.motions.get(id.index())?;
        (motion.generation == id.generation).then_some(id.index())
    }

    pub fn id(&self, slot: Slot) -> CrowdAgentId {
        CrowdAgentId {
            slot: slot as u32,
            generation: self.motions[slot].generation,
        }
    }

    pub fn is_in_use(&self, slot: Slot) -> bool {
        self.motions[slot].generation % 2 == 1
    }

    pub fn shape(&self) -> GridShape {
        self.shape
    }

    pub fn set_shape(&mut self, shape: GridShape) {
        self.shape = shape;
    }

    /// The cells that an agent stands on or has been granted, perhaps with repeats.
    pub fn cells(&self, slot: Slot) -> impl Iterator<Item = NavPos> {
        all_of(&self.tracks[slot], slot).map(|(cell, _)| cell)
    }

    /// The other agents that share a layer with this one, and stand on a cell or have been granted it.
    #[inline]
    pub fn users(&self, slot: Slot, cell: NavPos) -> impl Iterator<Item = Slot> {
        self.rivals(slot, cell).map(Reservation::slot)
    }

    /// Whether an agent shares a cell with another agent, as it does when both were put on the same cell.
    pub fn is_stacked(&self, slot: Slot) -> bool {
        self.occupants_under(slot, self.tracks[slot].head)
            .next()
            .is_some()
    }

    /// The reservations of a cell by other agents that share a layer with this one.
    #[inline]
    fn rivals(&self, slot: Slot, cell: NavPos) -> impl Iterator<Item = Reservation> {
        let layers = self.tracks[slot].layers;
        self.queues
            .at(cell)
            .filter(move |found| found.slot() != slot && found.layers & layers != 0)
    }

    /// The other agents that will be on a cell when all granted steps are done.
    #[inline]
    pub fn occupants(&self, slot: Slot, cell: NavPos) -> impl Iterator<Item = Slot> {
        self.rivals(slot, cell)
            .filter(|found| found.is_lasting(&self.tracks[found.slot()]))
            .map(Reservation::slot)
    }

    /// The other agents that this one would overlap on a tile.
    pub fn occupants_under(&self, slot: Slot, tile: NavPos) -> impl Iterator<Item = Slot> {
        geometry::footprint(tile, self.tracks[slot].size)
            .flat_map(move |cell| self.occupants(slot, cell))
    }

    /// The reservations that must be released before an agent's granted step can be done.
    fn earlier_reservations(&self, slot: Slot, index: usize) -> impl Iterator<Item = Reservation> {
        let agent = &self.tracks[slot];
        let own = Reservation::new(slot, agent, index + 1);
        geometry::entered(agent.tile(index), agent.steps[index], agent.size)
            .flat_map(move |cell| {
                let queue = self.queues.at(cell);
                queue.take_while(move |&found| found.swept() != own.swept())
            })
            .filter(move |found| found.slot != own.slot && found.layers & own.layers != 0)
    }

    /// Why a step from an agent's head cannot be granted now.
    pub fn conflict(&self, slot: Slot, step: CrowdStep) -> Option<Conflict> {
        let agent = &self.tracks[slot];
        for cell in geometry::entered(agent.head, step, agent.size) {
            if let Some(other) = self.occupants(slot, cell).next() {
                return Some(Conflict::Agent(other));
            }
            if (agent.size > 1 || agent.is_wide) && self.is_passed_diagonally(slot, cell) {
                return Some(Conflict::Crossing);
            }
        }
        let corners = geometry::corners(self.shape, agent.head, step)?;
        if agent.is_wide || agent.size > 1 {
            return agent.is_wide.then_some(Conflict::Crossing);
        }
        let crosses = |[corner, opposite]: [NavPos; 2]| {
            self.rivals(slot, corner).any(|found| {
                !self.tracks[found.slot()].is_slim()
                    || self.steps_to(found, |tile| tile == opposite)
            })
        };
        (crosses(corners) || crosses([corners[1], corners[0]])).then_some(Conflict::Crossing)
    }

    /// Whether another agent has been granted a diagonal past a corner of a cell.
    fn is_passed_diagonally(&self, slot: Slot, cell: NavPos) -> bool {
        let beside = |offset| geometry::shifted(self.shape, cell, offset);
        let passes = |[start, ends @ ..]: [NavPos; 3]| {
            self.rivals(slot, start).any(|found| {
                self.tracks[found.slot()].size == 1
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

    /// Whether the agent of a reservation leaves the reserved cell on foot, for a cell that passes `test`.
    fn steps_to(&self, reservation: Reservation, test: impl Fn(NavPos) -> bool) -> bool {
        let agent = &self.tracks[reservation.slot()];
        let step = agent.steps.get(reservation.steps(agent));
        step.is_some_and(|step| !step.is_link() && test(step.to()))
    }

    /// Grants an agent a step from its head.
    pub fn grant(&mut self, slot: Slot, step: CrowdStep) {
        let agent = &mut self.tracks[slot];
        agent.steps.push_back(step);
        agent.head = step.to();
        for (cell, reservation) in of_tile(agent, slot, agent.steps.len()) {
            self.queues.push_back(cell, reservation);
        }
        self.granted += 1;
        self.extend_limit(slot);
    }
}
