//! Multi-agent pathfinding (MAPF) for agents that can be added, removed and given new orders at any time.
//!
//! The manual's page on meetings explains the method, and why it terminates. The comments use these terms:
//!
//! - An agent's *head* is the cell where its granted steps end. Its *route* is the steps that it plans after that.
//! - A route is *detached* if its first step may lead to a cell that is not next to the head.
//! - An agent's *potential* is the fewest steps that it has had left under its order.
//! - Its *delay* is the time that it has lost since its potential last fell. Its *standstill* is the same, but is also
//!   reset by the progress of the agents that it queues with.
//! - Time is in the agent's own *steps*: one is the time that the agent takes to move one cell. Work is in *search
//!   steps*.
//! - A *claim* is the right to rest on a cell. An agent is *displaced* if it must rest near its goal and not on it.
//! - A *shape* is a `NavGoal`, and a *place* is a cell that meets a shape. An agent that found no free place is *left
//!   over*. It *steps up* when it moves to a place that has become free.
//! - A *nudge* is a push that moves a resting agent.
//!
//! `Crowd` is made of parts that own their fields. The methods of `Crowd` are the rules that connect the parts.
//!
//! | Part | Owns |
//! |---|---|
//! | `reservations` | where each agent is, its granted steps, and the queue for each cell |
//! | `itinerary`, `packed_steps` | the steps that an agent plans to take after its granted steps |
//! | [`Progress`](crate::Progress) | an agent's potential, and the time that it has lost |
//! | `graph`, `traffic` | the map for each set of options, and the routes across it |
//! | `jobs`, `joint::Plans` | the searches and the joint plans that are in progress |
//!
//! | Rules | Job |
//! |---|---|
//! | `orders`, `placing`, `walking`, `update`, `edits` | the public calls, and changes of the map |
//! | `turn`, `pibt`, `choices`, `passages` | choosing each next step |
//! | `joint`, `detour`, `blocking` | the fallbacks: a joint plan, a long detour, and resting as blocked |
//! | `goals`, `surroundings` | which agent rests on which cell |

mod agent;
mod blocking;
mod cell_lists;
mod choices;
mod detour;
mod edits;
mod flood;
mod geometry;
mod goals;
mod graph;
mod itinerary;
mod jobs;
mod joint;
mod orders;
mod packed_steps;
mod passages;
mod pibt;
mod placing;
mod reservations;
mod surroundings;
mod traffic;
mod turn;
mod types;
mod update;
mod walking;

pub use types::{CrowdAgent, CrowdAgentId, CrowdChange, CrowdState, CrowdStep};

use std::fmt;

use agent::Agent;

use crate::{GridShape, NavPos, Revision};

/// An index into the crowd's agents.
type Slot = usize;

/// A group of agents that share one map without overlapping. They queue, swap places and nudge (push) idle agents
/// aside.
///
/// A crowd does not edit the map, so searches do not see its agents. It is deterministic: the same calls always give
/// the same moves. A *step* is a move to a neighbouring cell, or through a link.
///
/// A call with the id of a removed agent does nothing.
///
/// # Step by step
///
/// For turn-based games and servers, [`step`](Self::step) moves all agents together.
///
/// ```
/// use tilepath::{Crowd, CrowdAgent, CrowdState, NavGrid, NavPos};
///
/// let grid = NavGrid::from_ascii(
///     "##.##
///      .....",
/// )?;
/// let (west, east) = (NavPos::new(0, 0), NavPos::new(4, 0));
/// let mut crowd = Crowd::new();
/// let [ann, bob] = [west, east].map(|tile| crowd.add(CrowdAgent::default(), tile));
/// crowd.send(ann, east);
/// crowd.send(bob, west);
/// while !crowd.is_settled() {
///     crowd.step(&grid);
///     assert_ne!(crowd.position(ann), crowd.position(bob));
/// }
/// assert_eq!(crowd.position(ann), Some(east));
/// assert_eq!(crowd.state(bob), Some(CrowdState::Arrived));
/// # Ok::<(), tilepath::ReadError>(())
/// ```
///
/// # In real time
///
/// An agent may walk only the steps that the crowd has *granted*, which means reserved for it. On each tick:
///
/// 1. [Request](Self::request_steps) steps for each agent.
/// 2. Call [`update`](Self::update), which grants them.
/// 3. Move each agent along its granted [`steps`](Self::steps), in straight lines from cell centre to cell centre.
///    Never move it backwards or past its [`limit`](Self::limit).
/// 4. [Report](Self::set_progress) how far each agent has gone.
///
/// The centres of agents that share a layer then stay at least 0.7 tiles apart, whatever their speeds.
///
/// ```
/// use tilepath::{Crowd, CrowdAgent, CrowdState, NavGrid, NavPos, SearchOptions};
///
/// let grid = NavGrid::new(8, 8)?;
/// let (start, goal, speed) = (NavPos::new(0, 0), NavPos::new(7, 3), 0.1);
/// let mut crowd = Crowd::new();
/// let id = crowd.add(CrowdAgent::default(), start);
/// let route = grid.find_route(start, goal, &SearchOptions::optimal());
/// crowd.set_route(id, route.tiles(), route.link_steps());
/// crowd.set_speed(id, speed);
///
/// while crowd.state(id) != Some(CrowdState::Arrived) {
///     // Once a tick:
///     let wanted = crowd.progress(id) + speed;
///     crowd.request_steps(id, wanted.ceil() as u32);
///     crowd.update(&grid, 1000);
///     crowd.set_progress(id, wanted.min(crowd.limit(id)));
/// }
/// assert_eq!(crowd.position(id), Some(goal));
/// # Ok::<(), tilepath::MapError>(())
/// ```
#[derive(Clone, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct Crowd {
    // These two are indexed by slot.
    agents: Vec<Agent>,
    settings: Vec<CrowdAgent>,
    unused_slots: Vec<Slot>,
    reservations: reservations::Reservations,

    graph: graph::Graph,
    revision: Option<Revision>,
    /// The number of updates that found that the map had been edited.
    edits: u32,

    /// Agents that were placed, resized or stopped since the last update. Other agents may have granted steps through
    /// their cells.
    placed: Vec<CrowdAgentId>,
    /// Agents whose options have changed, so that their granted steps may no longer be legal.
    rules_changed: Vec<CrowdAgentId>,
    /// Agents that are blocked on a cell that they share with another agent.
    stacked: Vec<CrowdAgentId>,
    /// Agents that want a step.
    requests: Vec<Slot>,

    goals: goals::Goals,
    jobs: jobs::Jobs,
    plans: joint::Plans,
    traffic: traffic::Traffic,
    // These two are scratch buffers, kept only to reuse their allocations.
    #[cfg_attr(feature = "unstable_serde", serde(skip))]
    chain: pibt::Chain,
    #[cfg_attr(feature = "unstable_serde", serde(skip))]
    flood: flood::Flood,

    /// Counts updates.
    clock: u64,
    /// Counts the rounds in which steps are granted. One update may have several rounds.
    round: u64,
    /// Counts the times that every request has had a share of the budget.
    rotation: u64,
    /// Whether all agents take one step together, as in `step`. A ring of agents can then rotate.
    lockstep: bool,
    /// The work that may still be done, in search steps. It is negative after a piece of work has overrun.
    budget: i64,

    pending_changes: Vec<CrowdChange>,
    changes: Vec<CrowdChange>,
}

impl Crowd {
    /// Creates a crowd with no agents.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an idle agent on the cell `tile`, and returns its id. Agents that are put on the same cell spread out.
    pub fn add(&mut self, settings: CrowdAgent, tile: NavPos) -> CrowdAgentId {
        let slot = self.unused_slots.pop().unwrap_or_else(|| {
            self.agents.push(Agent::default());
            self.settings.push(CrowdAgent::default());
            self.agents.len() - 1
        });
        self.reservations.renew(slot);
        self.adopt_settings(slot, settings);
        self.put(slot, tile, None);
        self.drop_order(slot);
        self.id(slot)
    }

    /// Removes an agent and frees its cells. Returns `false` if the agent had already been removed.
    pub fn remove(&mut self, id: CrowdAgentId) -> bool {
        let Some(slot) = self.slot(id) else {
            return false;
        };
        self.drop_order(slot);
        self.reservations.lift(slot);
        self.traffic.forget(slot);
        let agent = std::mem::take(&mut self.agents[slot]);
        self.agents[slot].requesting = agent.requesting;
        self.graph.remove_profile(agent.profile);
        self.reservations.renew(slot);
        self.unused_slots.push(slot);
        true
    }

    /// The number of agents.
    pub fn len(&self) -> usize {
        self.agents.len() - self.unused_slots.len()
    }

    /// Whether there are no agents.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The ids of all agents, in the order of their [`index`](CrowdAgentId::index).
    pub fn ids(&self) -> impl Iterator<Item = CrowdAgentId> {
        let in_use = |&slot: &Slot| self.reservations.is_in_use(slot);
        (0..self.agents.len())
            .filter(in_use)
            .map(|slot| self.id(slot))
    }

    /// An agent's settings, or `None` if the agent has been removed.
    pub fn agent(&self, id: CrowdAgentId) -> Option<&CrowdAgent> {
        Some(&self.settings[self.slot(id)?])
    }

    /// What an agent is doing, or `None` if the agent has been removed.
    pub fn state(&self, id: CrowdAgentId) -> Option<CrowdState> {
        let slot = self.slot(id)?;
        Some(match self.agents[slot].state() {
            CrowdState::Walking if self.reservations[slot].is_piled => CrowdState::Waiting,
            state => state,
        })
    }

    /// The cell that an agent stands on, or `None` if the agent has been removed.
    ///
    /// In the middle of a step, this is the cell that the agent is leaving.
    #[inline]
    pub fn position(&self, id: CrowdAgentId) -> Option<NavPos> {
        Some(self.reservations[self.slot(id)?].origin)
    }

    /// The steps that are granted to an agent, in order, starting from its [`position`](Self::position).
    #[inline]
    pub fn steps(&self, id: CrowdAgentId) -> impl Iterator<Item = CrowdStep> {
        let steps = self
            .slot(id)
            .map(|slot| self.reservations[slot].steps.iter());
        steps.unwrap_or_default().copied()
    }

    /// The steps that an agent plans to take after its granted steps.
    ///
    /// Until the agent has found its way onto a new route, the first of these steps may lead to a cell that is not a
    /// neighbour.
    pub fn route(&self, id: CrowdAgentId) -> impl Iterator<Item = CrowdStep> {
        self.slot(id)
            .into_iter()
            .flat_map(|slot| self.agents[slot].route.steps())
    }

    /// The cells that an agent stands on or has been granted. A cell may be listed more than once.
    #[doc(hidden)]
    pub fn held_cells(&self, id: CrowdAgentId) -> impl Iterator<Item = NavPos> {
        self.slot(id)
            .into_iter()
            .flat_map(|slot| self.reservations.cells(slot))
    }

    /// Another agent that the agent `id` would overlap if it stood on `tile`, after all granted steps are finished.
    #[doc(hidden)]
    pub fn blocker_at(&self, id: CrowdAgentId, tile: NavPos) -> Option<CrowdAgentId> {
        Some(
            self.id(self
                .reservations
                .occupants_under(self.slot(id)?, tile)
                .next()?),
        )
    }

    /// Whether this agent blocks another agent, which waits until this agent moves or is changed.
    #[doc(hidden)]
    pub fn is_in_the_way(&self, id: CrowdAgentId) -> bool {
        let is_blocked = |&waiter| {
            self.slot(waiter)
                .is_some_and(|slot| self.agents[slot].block.is_some())
        };
        self.slot(id)
            .is_some_and(|slot| self.agents[slot].waiters.iter().any(is_blocked))
    }

    /// Whether an agent is walking to a cell that meets its [goals](Self::set_goals), instead of to the end of the
    /// route that it was given.
    #[doc(hidden)]
    pub fn has_found_place(&self, id: CrowdAgentId) -> bool {
        self.slot(id)
            .map(|slot| &self.agents[slot])
            .is_some_and(|agent| agent.meets_shape && !agent.arrived && !agent.route.is_detached())
    }

    /// The fewest steps that an agent has had left under its order. Returns `None` once the agent has come to rest.
    #[doc(hidden)]
    pub fn potential(&self, id: CrowdAgentId) -> Option<u32> {
        let slot = self.slot(id)?;
        (!self.is_at_ease(slot)).then(|| self.agents[slot].trip.progress.potential())
    }

    /// Whether an agent is in a joint plan, is blocked, blocks another agent, or is near a moving agent.
    #[doc(hidden)]
    pub fn is_meeting(&self, id: CrowdAgentId) -> bool {
        let is_moving = |other: Slot| !self.is_at_ease(other) && self.agents[other].block.is_none();
        self.is_in_the_way(id)
            || self.slot(id).is_some_and(|slot| {
                self.plans.has_member(slot)
                    || self.agents[slot].block.is_some()
                    || self
                        .reservations
                        .neighbours(slot)
                        .into_iter()
                        .any(is_moving)
            })
    }

    /// Whether an agent stands where it intends to stay.
    fn is_at_ease(&self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        agent.is_resting() && agent.block.is_none() && self.reservations[slot].steps.is_empty()
    }

    #[inline]
    fn slot(&self, id: CrowdAgentId) -> Option<Slot> {
        self.reservations.slot(id)
    }

    fn id(&self, slot: Slot) -> CrowdAgentId {
        self.reservations.id(slot)
    }

    fn shape(&self) -> GridShape {
        self.reservations.shape()
    }

    /// The cell where an agent's granted steps end. The solver plans only with these cells.
    #[inline]
    fn head(&self, slot: Slot) -> NavPos {
        self.reservations[slot].head
    }

    fn destination(&self, slot: Slot) -> NavPos {
        self.agents[slot].route.tile(0).unwrap_or(self.head(slot))
    }

    /// Adds an agent to the changes that the next update reports.
    fn note_change(&mut self, slot: Slot) -> &mut CrowdChange {
        if self.agents[slot].change == 0 {
            self.pending_changes.push(CrowdChange {
                agent: self.id(slot),
                rerouted: false,
                revoked: false,
            });
            self.agents[slot].change = self.pending_changes.len() as u32;
        }
        &mut self.pending_changes[self.agents[slot].change as usize - 1]
    }

    /// The duration of one update, in an agent's own steps.
    fn pace(&self, slot: Slot) -> f32 {
        if self.lockstep {
            1.0
        } else {
            self.reservations[slot].speed.min(1.0)
        }
    }

    /// The time since the given update, in an agent's own steps.
    fn steps_since(&self, slot: Slot, update: u64) -> f32 {
        (self.clock - update) as f32 * self.pace(slot)
    }
}

impl fmt::Debug for Crowd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd")
            .field("agents", &self.len())
            .finish_non_exhaustive()
    }
}
