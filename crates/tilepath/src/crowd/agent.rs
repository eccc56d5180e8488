//! An agent's order and its progress.

use std::cmp::Reverse;
use std::sync::Arc;

use super::choices::Choices;
use super::graph::Profile;
use super::itinerary::Itinerary;
use super::{CrowdAgentId, CrowdState, Slot};
use crate::{NavGoal, NavPos, Precedence, Progress};

/// The order in which agents move. The lowest value goes first.
pub(super) type Rank = (Reverse<(bool, bool, i32)>, (u64, Reverse<u32>), u32);

/// What the game has asked of an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) enum Order {
    /// The agent has no order, so its goal is the cell where it was left.
    #[default]
    None,
    /// A search for a route to the agent's target is in progress. The agent is idle meanwhile.
    Searching,
    /// No route to the agent's target is known. The agent is idle meanwhile.
    Failed,
    /// The agent must go to the end of its route.
    Active,
}

/// An agent's right to rest on a tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) enum Claim {
    /// The agent has not reached its goal yet.
    #[default]
    None,
    /// Another agent has claimed the goal, so this agent needs a cell nearby.
    Wanted,
    Held(NavPos),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Block {
    pub by: CrowdAgentId,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) enum Cause {
    /// Every route is closed by agents that this agent may not move.
    Obstruction,
    /// The agents in the way may be moved, but there is no room to pass them.
    Jam,
}

/// An agent's journey to one goal. It survives a pause, in which the game takes the route away and then gives it back.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Trip {
    pub goal: Option<NavPos>,
    /// The update in which the trip began, and the length of the route at that time.
    pub began: (u64, Reverse<u32>),
    /// The steps that were left when the route was last taken away.
    pub left: usize,
    /// Distance and time are in the agent's own steps.
    pub progress: Progress,
    /// The number of joint plans that the agent has made since it, or its jam, last made progress.
    pub plans: u8,
    /// The agent's last plan was interrupted, and the next plan is due immediately.
    pub is_interrupted: bool,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Agent {
    pub profile: Profile,
    pub precedence: Precedence,

    pub order: Order,
    /// Counts the agent's orders, so that work for an earlier order is dropped.
    pub version: u32,
    /// Where the agent was sent, if the crowd finds its routes.
    pub target: Option<NavPos>,
    /// The route does not reach the target, and ends as near to it as possible.
    pub falls_short: bool,
    pub leader: Option<CrowdAgentId>,
    pub goal: NavPos,
    /// Any cell that meets one of these goals is as good as `goal`.
    #[cfg_attr(feature = "unstable_serde", serde(with = "crate::saved_shared"))]
    pub shapes: Option<Arc<[NavGoal]>>,

    pub route: Itinerary,
    /// The value of `Crowd::edits` when the route was last known to be legal.
    pub checked: u32,
    pub choices: Option<Box<Choices>>,
    pub trip: Trip,

    pub claim: Claim,
    /// The agent has claimed a cell other than `goal` that meets one of `shapes`.
    pub meets_shape: bool,
    /// How many times the agent has stepped up. An edit resets this, and so does a new order for an agent in its way.
    pub step_ups: u8,
    /// The agent has arrived on `goal` itself, so it returns there if it has had to give that cell up.
    pub had_goal: bool,
    pub arrived: bool,
    pub waiting: bool,
    pub block: Option<Block>,
    /// The blocked or left-over agents that must search again when this agent moves or is changed.
    pub waiters: Vec<CrowdAgentId>,

    /// The last update in which the agent's head moved.
    pub moved_at: u64,
    /// The last round in which the agent's move was decided, and the last round in which it took a step.
    pub decided_in: u64,
    pub moved_in: u64,
    /// The first rotation of the budget in which the agent has had no share.
    pub served: u64,
    /// The agent is in the crowd's list of requests.
    pub requesting: bool,
    /// The agent's index in the list of changes plus one, or 0 if it is not listed.
    pub change: u32,
}

impl Agent {
    /// Whether the agent will stay at its head unless it is nudged.
    #[inline]
    pub fn is_resting(&self) -> bool {
        self.block.is_some() || (self.route.is_empty() && self.claim != Claim::Wanted)
    }

    /// Whether the agent has an order and has not arrived yet.
    #[inline]
    pub fn is_travelling(&self) -> bool {
        self.order == Order::Active && !self.arrived
    }

    /// Whether the agent has claimed, or needs, a cell near its goal instead of the goal.
    pub fn is_displaced(&self) -> bool {
        self.claim != Claim::None && self.claim != Claim::Held(self.goal)
    }

    /// Whether any free cell would be nearly as good for the agent as its destination.
    pub fn is_flexible(&self) -> bool {
        self.order != Order::Active || self.is_displaced()
    }

    pub fn is_blocked_by(&self, cause: Cause) -> bool {
        self.block.is_some_and(|block| block.cause == cause)
    }

    /// An agent keeps its rank for a whole trip, so the agent that ranks first is never turned back by a later agent.
    pub fn rank(&self, slot: Slot) -> Rank {
        // An agent that never makes way can pass only by going first.
        let class = (
            self.precedence.holds_ground,
            self.is_travelling(),
            self.precedence.priority,
        );
        (Reverse(class), self.trip.began, slot as u32)
    }

    /// Starts the agent's delay and standstill, if it is at rest and another agent is about to move it.
    pub fn note_disturbance(&mut self, by: &Progress) {
        if self.is_resting() {
            self.trip.progress.disturb(by);
        }
    }

    /// Drops the cached choices and updates the progress, after the route has changed.
    pub fn note_reroute(&mut self) {
        self.choices = None;
        self.trip.progress.reroute(self.route.len() as u32);
    }

    pub fn state(&self) -> CrowdState {
        let on_goal = (!self.is_displaced() || self.meets_shape) && !self.falls_short;
        match (self.order, self.block) {
            (Order::None, _) => CrowdState::Idle,
            (Order::Searching, _) => CrowdState::Waiting,
            (Order::Failed, _) => CrowdState::NoRoute,
            (Order::Active, Some(Block { by, .. })) if !(self.arrived && self.is_displaced()) => {
                CrowdState::Blocked { by }
            }
            _ if self.arrived && on_goal => CrowdState::Arrived,
            _ if self.arrived => CrowdState::ArrivedNearby,
            _ if self.waiting => CrowdState::Waiting,
            _ => CrowdState::Walking,
        }
    }
}
