//! What an agent has been asked to do, and how it is getting on.

use std::cmp::Reverse;
use std::sync::Arc;

use super::choices::Choices;
use super::graph::Profile;
use super::itinerary::Itinerary;
use super::{CrowdAgentId, CrowdState, Slot};
use crate::{NavGoal, NavPos, Precedence, Progress};

/// Who goes first: the least.
pub(super) type Rank = (Reverse<(bool, bool, i32)>, (u64, Reverse<u32>), u32);

/// What the game has asked of an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) enum Order {
    /// Nothing, so its goal is the tile where it was left.
    #[default]
    None,
    /// To go to its target, to which a route is being sought. It is idle meanwhile.
    Searching,
    /// To go where no route is known. It is idle meanwhile.
    Failed,
    /// To go to the end of its route.
    Active,
}

/// An agent's right to rest on a tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) enum Claim {
    /// It has not yet come to its goal.
    #[default]
    None,
    /// Another has its goal, and it needs a tile nearby.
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
    /// Agents that it may not move close every way.
    Obstruction,
    /// The agents in its way may be moved, but there is no room to pass them.
    Jam,
}

/// An agent's way to one goal. It outlasts a pause, in which the game takes the route away and then gives it back.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Trip {
    pub goal: Option<NavPos>,
    /// The update in which it began, and its length then.
    pub began: (u64, Reverse<u32>),
    /// The steps that were left when the route was last taken away.
    pub left: usize,
    /// Distance and time are in the agent's own steps.
    pub progress: Progress,
    /// The joint plans that the agent has made since it, or its jam, last got anywhere.
    pub plans: u8,
    /// Its last plan was cut short, and the next is due at once.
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
    /// Counts its orders, so that work for an earlier one is dropped.
    pub version: u32,
    /// Where it was sent, if the crowd finds its routes.
    pub target: Option<NavPos>,
    /// The route leads only as near to the target as it can.
    pub falls_short: bool,
    pub leader: Option<CrowdAgentId>,
    pub goal: NavPos,
    /// Any tile that meets one of these serves as well as `goal`.
    #[cfg_attr(feature = "unstable_serde", serde(with = "crate::saved_shared"))]
    pub shapes: Option<Arc<[NavGoal]>>,

    pub route: Itinerary,
    /// The count of map edits when the route was known to be legal.
    pub checked: u32,
    pub choices: Option<Box<Choices>>,
    pub trip: Trip,

    pub claim: Claim,
    /// It has claimed a tile other than `goal` that meets a shape.
    pub meets_shape: bool,
    /// The places that it has stepped up to since an edit, or a new order for one in its way.
    pub step_ups: u8,
    /// It has arrived on `goal` itself, so it returns there if it has had to give that up.
    pub had_goal: bool,
    pub arrived: bool,
    pub waiting: bool,
    pub block: Option<Block>,
    /// The agents that are blocked or left over, and should look again when this one moves on or is changed.
    pub waiters: Vec<CrowdAgentId>,

    /// The last update in which its head moved.
    pub moved_at: u64,
    /// The last round in which its move was decided, and the last in which that was a step.
    pub decided_in: u64,
    pub moved_in: u64,
    /// The first rotation of the budget in which it has had no share.
    pub served: u64,
    /// It is in the crowd's list of requests.
    pub requesting: bool,
    /// One more than its place in the list of changes, or 0.
    pub change: u32,
}

impl Agent {
    /// Whether it will stay at its head unless it is nudged.
    #[inline]
    pub fn is_resting(&self) -> bool {
        self.block.is_some() || (self.route.is_empty() && self.claim != Claim::Wanted)
    }

    /// Whether it is under an order and has yet to arrive.
    #[inline]
    pub fn is_travelling(&self) -> bool {
        self.order == Order::Active && !self.arrived
    }

    /// Whether it has, or is to have, a tile near its goal in place of the goal.
    pub fn is_displaced(&self) -> bool {
        self.claim != Claim::None && self.claim != Claim::Held(self.goal)
    }

    /// Whether any free tile would serve it nearly as well as its destination.
    pub fn is_flexible(&self) -> bool {
        self.order != Order::Active || self.is_displaced()
    }

    pub fn is_blocked_by(&self, cause: Cause) -> bool {
        self.block.is_some_and(|block| block.cause == cause)
    }

    /// An agent keeps its rank for the whole of a trip, so the first in rank is never turned back by a later one.
    pub fn rank(&self, slot: Slot) -> Rank {
        // One that never makes way can pass only by going first.
        let class = (
            self.precedence.holds_ground,
            self.is_travelling(),
            self.precedence.priority,
        );
        (Reverse(class), self.trip.began, slot as u32)
    }

    /// Starts its clocks, if it is at rest and another agent is about to move it.
    pub fn note_disturbance(&mut self, by: &Progress) {
        if self.is_resting() {
            self.trip.progress.disturb(by);
        }
    }

    /// Tells its progress that it has another route.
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
