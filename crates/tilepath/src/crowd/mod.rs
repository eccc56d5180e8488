//! Who may step where: multi-agent pathfinding (MAPF) for agents that come, go and change their minds.
//!
//! The solver plans with each agent's *head*, the tile where its granted steps end, and never lets two heads
//! overlap. Each cell queues its reservations in the order of granting, and agents pass through it in that
//! order. So they may walk at any speeds with neither collision nor deadlock.
//!
//! | Module | Job |
//! |---|---|
//! | `orders`, `placing`, `motion`, `update` | the public calls |
//! | `reservations`, `revoke` | granting steps, and taking them back |
//! | `turn`, `pibt`, `choices`, `scoring` | choosing each next step, by priority inheritance with backtracking |
//! | `sidestep` | the commonest meetings, with no search |
//! | `swap`, `passages` | changing places, and taking turns, where there is room for one |
//! | `goals`, `surroundings` | who rests where |
//! | `jobs`, `detour`, `traffic`, `joint` | sliced searches: long ways round, and joint moves out of a jam |
//! | `graph`, `geometry` | the map |

mod agent;
mod cell_lists;
mod choices;
mod detour;
mod flood;
mod geometry;
mod goals;
mod graph;
mod jobs;
mod joint;
mod motion;
mod orders;
mod passages;
mod pibt;
mod placing;
mod reservations;
mod revoke;
mod scoring;
mod sidestep;
mod surroundings;
mod swap;
mod traffic;
mod turn;
mod types;
mod update;

pub use types::{CrowdAgent, CrowdAgentId, CrowdChange, CrowdState, CrowdStep};

use std::fmt;

use agent::{Agent, Slot};
use cell_lists::CellLists;
use motion::Motion;
use reservations::Reservation;

use crate::{GridShape, NavPos, Revision};

/// Agents that share one map without overlapping: they queue, swap places and nudge idle ones aside.
///
/// A crowd is no edit of the map, so searches do not see it. The same calls always give the same moves.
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
/// Each agent [requests](Self::request_steps) steps, and [`update`](Self::update) grants them. Move the agent
/// along its granted [`steps`](Self::steps) in straight lines from centre to centre, never backwards and never
/// past its [`limit`](Self::limit), and [report](Self::set_progress) how far it is. Then the centres of agents
/// that share a layer stay 0.7 of a tile apart, whatever their speeds.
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
pub struct Crowd {
    // These three are indexed by slot.
    motions: Vec<Motion>,
    agents: Vec<Agent>,
    settings: Vec<CrowdAgent>,
    unused_slots: Vec<Slot>,

    graph: graph::Graph,
    shape: GridShape,
    revision: Option<Revision>,
    /// Counts the updates that found the map edited.
    edits: u32,

    reservations: CellLists<Reservation>,
    /// The granted steps of all agents.
    granted: usize,
    /// Agents placed, resized or stopped since the last update, which others may have steps through.
    placed: Vec<CrowdAgentId>,
    /// Agents that want a step.
    requests: Vec<Slot>,

    goals: goals::Goals,
    jobs: jobs::Jobs,
    plans: joint::Plans,
    turn_requests: passages::TurnRequests,
    traffic: traffic::Traffic,
    scratch: pibt::Scratch,
    flood: flood::Flood,

    /// Counts updates.
    clock: u64,
    /// Counts the rounds of granting, of which an update may have several.
    round: u64,
    /// Counts the times that every request has had a share of the budget.
    rotation: u64,
    /// All agents take one step together, so that a ring of them may rotate.
    lockstep: bool,
    /// The work that may still be done. It is negative when a piece of work has overrun.
    budget: i64,

    pending_changes: Vec<CrowdChange>,
    changes: Vec<CrowdChange>,
}

impl Crowd {
    /// A crowd with no agents.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an idle agent. Those put on one tile spread out.
    pub fn add(&mut self, settings: CrowdAgent, tile: NavPos) -> CrowdAgentId {
        let slot = self.unused_slots.pop().unwrap_or_else(|| {
            self.motions.push(Motion::default());
            self.agents.push(Agent::default());
            self.settings.push(CrowdAgent::default());
            self.agents.len() - 1
        });
        self.motions[slot].renew();
        self.agents[slot].speed = motion::USUAL_SPEED;
        self.adopt_settings(slot, settings);
        self.put(slot, tile, None);
        self.drop_order(slot);
        self.id(slot)
    }

    /// Removes an agent and frees its tiles. Returns whether it was there.
    pub fn remove(&mut self, id: CrowdAgentId) -> bool {
        let Some(slot) = self.slot(id) else {
            return false;
        };
        self.drop_order(slot);
        self.lift(slot);
        let agent = std::mem::take(&mut self.agents[slot]);
        self.agents[slot].requesting = agent.requesting;
        self.graph.remove_profile(agent.profile);
        self.motions[slot].renew();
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

    /// Every agent, by [`index`](CrowdAgentId::index).
    pub fn ids(&self) -> impl Iterator<Item = CrowdAgentId> {
        let in_use = |&slot: &Slot| self.motions[slot].is_in_use();
        (0..self.agents.len())
            .filter(in_use)
            .map(|slot| self.id(slot))
    }

    /// An agent's settings.
    pub fn agent(&self, id: CrowdAgentId) -> Option<&CrowdAgent> {
        Some(&self.settings[self.slot(id)?])
    }

    /// What an agent is doing.
    pub fn state(&self, id: CrowdAgentId) -> Option<CrowdState> {
        Some(self.agents[self.slot(id)?].state())
    }

    /// The tile that an agent stands on or, in mid-step, is leaving.
    #[inline]
    pub fn position(&self, id: CrowdAgentId) -> Option<NavPos> {
        Some(self.agents[self.slot(id)?].origin)
    }

    /// The steps that an agent has been granted, from its [`position`](Self::position) on.
    #[inline]
    pub fn steps(&self, id: CrowdAgentId) -> impl Iterator<Item = CrowdStep> {
        let steps = self.slot(id).map(|slot| self.agents[slot].steps.iter());
        steps.unwrap_or_default().copied()
    }

    /// The steps that an agent means to take after those granted.
    ///
    /// While it has yet to find its way onto a new route, the first may lead to a tile that is no neighbour.
    pub fn route(&self, id: CrowdAgentId) -> impl Iterator<Item = CrowdStep> {
        let route = self.slot(id).map(|slot| &self.agents[slot].route[..]);
        route.unwrap_or_default().iter().rev().copied()
    }

    /// The cells that an agent stands on or has been granted, perhaps with repeats.
    pub fn held_cells(&self, id: CrowdAgentId) -> impl Iterator<Item = NavPos> {
        let cells = |slot| reservations::all_of(&self.agents[slot], slot).map(|(cell, _)| cell);
        self.slot(id).into_iter().flat_map(cells)
    }

    /// Another agent that this one would overlap on a tile, once all granted steps are done.
    pub fn blocker_at(&self, id: CrowdAgentId, tile: NavPos) -> Option<CrowdAgentId> {
        Some(self.id(self.occupants_under(self.slot(id)?, tile).next()?))
    }

    /// Whether another agent is blocked until this one moves on or is changed.
    #[doc(hidden)]
    pub fn is_in_the_way(&self, id: CrowdAgentId) -> bool {
        let is_blocked = |&waiter| {
            self.slot(waiter)
                .is_some_and(|slot| self.agents[slot].block.is_some())
        };
        self.slot(id)
            .is_some_and(|slot| self.agents[slot].waiters.iter().any(is_blocked))
    }

    #[inline]
    fn slot(&self, id: CrowdAgentId) -> Option<Slot> {
        let motion = self.motions.get(id.index())?;
        (motion.generation == id.generation).then_some(id.index())
    }

    fn id(&self, slot: Slot) -> CrowdAgentId {
        CrowdAgentId {
            slot: slot as u32,
            generation: self.motions[slot].generation,
        }
    }

    /// Lists an agent among those that the next update reports.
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

    /// An agent's steps for each update.
    fn pace(&self, slot: Slot) -> f32 {
        if self.lockstep {
            1.0
        } else {
            self.agents[slot].speed
        }
    }

    /// The time since an update, in an agent's own steps.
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
