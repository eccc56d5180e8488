//! What the solver keeps for each agent.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use super::choices::Choices;
use super::graph::Profile;
use super::{CrowdAgentId, CrowdState, CrowdStep};
use crate::{NavGoal, NavPos, Precedence};

/// An index into the crowd's agents.
pub(super) type Slot = usize;

/// Who goes first: the least.
pub(super) type Rank = (Reverse<i64>, u64, u32, u32);

/// How far along a route to look for the tile that an agent is on.
const REJOIN_STEPS: usize = 64;

/// What the game has asked of an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
pub(super) enum Claim {
    /// It has not yet come to its goal.
    #[default]
    None,
    /// Another has its goal, and it needs a tile nearby.
    Wanted,
    Held(NavPos),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Block {
    pub(super) by: CrowdAgentId,
    pub(super) cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    /// Agents that it may not move close every way.
    Obstruction,
    /// The agents in its way may be moved, but there is no room to pass them.
    Jam,
}

/// How an agent has fared under its order. Times are in its own steps.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Delays {
    /// The fewest steps that it has had left.
    pub(super) nearest: usize,
    /// The update in which `nearest` last fell.
    pub(super) advanced_at: u64,
    /// The time that it has lost since then.
    pub(super) stall: f32,
    /// The stall at which to look again for a way out.
    pub(super) patience: f32,
    /// The joint searches that it has begun since then.
    pub(super) attempts: u8,
    /// The time that it has lost since its route was last weighed against the traffic.
    pub(super) since_replan: f32,
    pub(super) replans: u8,
    /// The time for which it has stood before an agent that it cannot move.
    pub(super) obstructed: f32,
    /// The time after which it will take a long way round that.
    pub(super) detour_at: f32,
    /// The time for which it has pushed in vain.
    pub(super) failed_pushes: f32,
    /// The exchanges of places that may still fail before it goes back to pushing.
    pub(super) exchange_tries: u8,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Agent {
    pub(super) profile: Profile,
    pub(super) size: u32,
    pub(super) precedence: Precedence,
    /// Its own priority, or while it returns from a nudge, at most that of the agent that it made way for.
    pub(super) priority: i32,
    /// Steps for each update.
    pub(super) speed: f32,

    /// The tile that it stands on or is leaving.
    pub(super) origin: NavPos,
    /// The number of `origin` among all the tiles that it has been granted.
    pub(super) origin_number: u32,
    pub(super) steps: VecDeque<CrowdStep>,
    /// The tile where its granted steps end. The solver plans with these alone.
    pub(super) head: NavPos,
    /// The first step was placed or turned round, so it need only lead to an open tile.
    pub(super) forced: bool,
    /// The first step waits for nobody, as the game has put the agent in another's way.
    pub(super) unordered: bool,
    /// The tiles that it holds while the game steers it.
    pub(super) held: Vec<NavPos>,

    /// The steps from `head` on, last first.
    pub(super) route: Vec<CrowdStep>,
    /// The route does not begin beside `head`.
    pub(super) detached: bool,
    /// The count of map edits when the route was known to be legal.
    pub(super) checked: u32,
    pub(super) order: Order,
    /// Counts its orders, so that work for an earlier one is dropped.
    pub(super) version: u32,
    /// Where it was sent, if the crowd finds its routes.
    pub(super) target: Option<NavPos>,
    /// The route leads only as near to the target as it can.
    pub(super) falls_short: bool,
    pub(super) leader: Option<CrowdAgentId>,
    pub(super) goal: NavPos,
    /// Any tile that meets one of these serves as well as `goal`.
    pub(super) shapes: Option<Arc<[NavGoal]>>,
    pub(super) claim: Claim,
    /// It has claimed a tile other than `goal` that meets a shape.
    pub(super) meets_shape: bool,
    pub(super) arrived: bool,
    pub(super) block: Option<Block>,
    /// Blocked agents that should look again when this one moves on or is changed.
    pub(super) waiters: Vec<CrowdAgentId>,

    /// The update in which it last set out.
    pub(super) since: u64,
    pub(super) tie_break: u32,
    pub(super) granted_at: u64,
    pub(super) placed_at: u64,
    pub(super) waiting: bool,
    /// It has met another agent within this many of its steps.
    pub(super) contested: u8,
    /// It is in a passage, or left one within this many steps.
    pub(super) right_of_way: u8,
    /// It has waited so long that it goes first for this many more steps.
    pub(super) urgency: u8,
    /// The last update in which it waited behind others who were on the move, or for its turn at a passage.
    pub(super) queued_at: u64,
    /// It has met a delay, and weighs this many more routes against the traffic before it sets out.
    pub(super) wary_routes: u8,
    pub(super) delays: Delays,
    pub(super) choices: Option<Box<Choices>>,
    /// The part of its route that is counted in the traffic, from its first tile.
    pub(super) counted: Vec<CrowdStep>,
    /// The steps at the start of that which it has taken, and are no longer counted.
    pub(super) counted_for: usize,

    /// The round in which its move was last decided.
    pub(super) round: u64,
    /// The round in which it was last granted a step.
    pub(super) moved_in: u64,
    /// The first rotation of the budget in which it has had no share.
    pub(super) served: u64,
    /// The update in which it last had a share.
    pub(super) served_at: u64,
    /// It is in the crowd's list of requests.
    pub(super) requesting: bool,
    /// The tasks that it has jobs queued for, one to a bit.
    pub(super) queued: u8,
    /// It moves only as a joint plan says.
    pub(super) in_plan: bool,
    /// It is blocked, and is to look again when that plan is over.
    pub(super) woken_in_plan: bool,
    /// One more than its place in the list of changes, or 0.
    pub(super) change: u32,
}

impl Agent {
    /// The tile that it stands on after this many of its granted steps.
    #[inline]
    pub(super) fn tile(&self, steps: usize) -> NavPos {
        steps
            .checked_sub(1)
            .map_or(self.origin, |last| self.steps[last].to())
    }

    #[inline]
    pub(super) fn next(&self) -> Option<CrowdStep> {
        self.route.last().copied()
    }

    /// The tiles of its route, from the next on.
    pub(super) fn ahead(&self) -> impl Iterator<Item = NavPos> {
        self.route.iter().rev().map(|step| step.to())
    }

    pub(super) fn destination(&self) -> NavPos {
        self.route.first().map_or(self.head, |step| step.to())
    }

    /// Whether nothing that the crowd does can move it.
    #[inline]
    pub(super) fn is_immobile(&self) -> bool {
        self.speed == 0.0 || !self.held.is_empty()
    }

    /// Whether it will stay at its head unless it is nudged.
    #[inline]
    pub(super) fn is_resting(&self) -> bool {
        self.block.is_some() || (self.route.is_empty() && self.claim != Claim::Wanted)
    }

    /// Whether it is under an order and has yet to arrive.
    #[inline]
    pub(super) fn is_travelling(&self) -> bool {
        self.order == Order::Active && !self.arrived
    }

    /// Whether it has, or is to have, a tile near its goal in place of the goal.
    pub(super) fn is_displaced(&self) -> bool {
        self.claim != Claim::None && self.claim != Claim::Held(self.goal)
    }

    /// Whether any free tile would serve it nearly as well as its destination.
    pub(super) fn is_flexible(&self) -> bool {
        self.order != Order::Active || self.is_displaced()
    }

    pub(super) fn is_queueing(&self, clock: u64) -> bool {
        self.queued_at + 1 >= clock && self.queued_at > self.granted_at
    }

    pub(super) fn rank(&self, slot: Slot) -> Rank {
        // One that never makes way can pass only by going first.
        let class = i64::from(self.priority) + (i64::from(self.precedence.holds_ground) << 32);
        let class = 4 * class
            + if self.urgency > 0 {
                2
            } else {
                i64::from(self.right_of_way > 0)
            };
        (Reverse(class), self.since, self.tie_break, slot as u32)
    }

    /// Drops the route up to the agent's head, and says whether the head is on it.
    pub(super) fn skip_to_head(&mut self) -> bool {
        let near = self.route.len().saturating_sub(REJOIN_STEPS);
        let found = self.route[near..]
            .iter()
            .position(|step| step.to() == self.head);
        if let Some(index) = found {
            self.route.truncate(near + index);
            self.detached = false;
        }
        found.is_some()
    }

    pub(super) fn state(&self) -> CrowdState {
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
