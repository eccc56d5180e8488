//! The public values that go into and come out of a [`Crowd`](super::Crowd).

use crate::{NavPos, Precedence, SearchOptions};

/// Identifies one agent of a [`Crowd`](super::Crowd). After the agent is removed, the id matches no agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct CrowdAgentId {
    pub(super) slot: u32,
    pub(super) generation: u32,
}

impl CrowdAgentId {
    /// A small number that is unique among the crowd's current agents. Use it as an index into your own data.
    ///
    /// Agents are numbered from 0 as they are added, and the numbers of removed agents are reused.
    #[inline]
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

/// The settings of one agent of a [`Crowd`](super::Crowd).
///
/// ```
/// use tilepath::{CrowdAgent, SearchOptions};
///
/// let cart = CrowdAgent::new(SearchOptions::optimal().with_size(2)).with_priority(1);
/// let bird = CrowdAgent::default().with_layers(0b10);
/// let guard = CrowdAgent::default().with_team(7);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct CrowdAgent {
    options: SearchOptions,
    pub(super) precedence: Precedence,
    pub(super) is_wide: bool,
    pub(super) keeps_pace: bool,
    pub(super) follows: bool,
    pub(super) keeps_to_route: bool,
}

impl Default for CrowdAgent {
    /// Creates the settings for an agent that uses [`SearchOptions::optimal`].
    fn default() -> Self {
        Self::new(SearchOptions::optimal())
    }
}

impl CrowdAgent {
    /// Creates the settings for an agent. `options` sets its footprint and the steps that it may take.
    ///
    /// The agent has priority 0, is on the first layer, has no team, and does not hold its ground. So any agent may
    /// nudge it aside while it rests.
    pub fn new(options: SearchOptions) -> Self {
        Self {
            options,
            precedence: Precedence::default(),
            is_wide: false,
            keeps_pace: false,
            follows: false,
            keeps_to_route: false,
        }
    }

    /// Sets the priority, the layers, the team and whether the agent holds its ground.
    #[doc(hidden)]
    #[must_use]
    pub fn with_precedence(self, precedence: Precedence) -> Self {
        Self { precedence, ..self }
    }

    /// Keeps the agent a whole tile from the centre of every other agent, instead of 0.7 tiles. The agent then takes no
    /// diagonal steps.
    #[doc(hidden)]
    #[must_use]
    pub fn with_wide_body(self, is_wide: bool) -> Self {
        Self { is_wide, ..self }
    }

    /// Restricts the agent to the steps of its route until it has arrived. It becomes blocked instead of taking a
    /// detour. The agent must also hold its ground, or a joint plan may move it.
    #[doc(hidden)]
    #[must_use]
    pub fn with_keeps_to_route(self, keeps_to_route: bool) -> Self {
        Self {
            keeps_to_route,
            ..self
        }
    }

    /// Marks the agent's goal as the position of something that it follows. The agent then never takes a cell from an
    /// agent that has an order.
    #[doc(hidden)]
    #[must_use]
    pub fn with_follows(self, follows: bool) -> Self {
        Self { follows, ..self }
    }

    /// Marks the agent as staying close behind another agent. It then takes diagonal steps even in a crowd, and never
    /// overtakes.
    #[doc(hidden)]
    #[must_use]
    pub fn with_keeps_pace(self, keeps_pace: bool) -> Self {
        Self { keeps_pace, ..self }
    }

    /// Whether the agent has a [wide body](Self::with_wide_body).
    #[doc(hidden)]
    pub fn is_wide(&self) -> bool {
        self.is_wide
    }

    /// Sets the agent's priority. The default is 0.
    ///
    /// An agent goes before agents of a lower priority. At equal priority, the agent that has been travelling longest
    /// goes first. An agent that holds its ground goes before agents that do not, whatever their priority.
    #[must_use]
    pub fn with_priority(mut self, priority: i32) -> Self {
        self.precedence.priority = priority;
        self
    }

    /// Sets the agent's layers, as a bit mask. The default is 1. Agents that share no layer pass through each other.
    #[must_use]
    pub fn with_layers(mut self, layers: u32) -> Self {
        self.precedence.layers = layers;
        self
    }

    /// Sets the agent's team. While the agent is at rest, only agents of that team may nudge it aside.
    ///
    /// With `None`, the default, any agent may nudge it.
    #[must_use]
    pub fn with_team(mut self, team: impl Into<Option<u32>>) -> Self {
        self.precedence.team = team.into();
        self
    }

    /// Sets whether the agent refuses to make way for other agents. It still walks its own route. The default is
    /// `false`.
    #[must_use]
    pub fn with_holds_ground(mut self, holds_ground: bool) -> Self {
        self.precedence.holds_ground = holds_ground;
        self
    }

    /// The options that set the agent's footprint and the steps that it may take.
    pub fn options(&self) -> &SearchOptions {
        &self.options
    }

    /// The agent's priority. An agent with a higher priority goes first.
    pub fn priority(&self) -> i32 {
        self.precedence.priority
    }

    /// The agent's layers, as a bit mask.
    pub fn layers(&self) -> u32 {
        self.precedence.layers
    }

    /// The only team that may nudge the agent while it rests. `None` means that any agent may.
    pub fn team(&self) -> Option<u32> {
        self.precedence.team
    }

    /// Whether the agent refuses to make way for other agents.
    pub fn holds_ground(&self) -> bool {
        self.precedence.holds_ground
    }
}

/// What an agent of a [`Crowd`](super::Crowd) is doing.
///
/// An agent that is `Idle`, or has arrived, keeps that state while it is nudged aside and while it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CrowdState {
    /// The agent has no order.
    Idle,
    /// The agent is following its route.
    Walking,
    /// The agent is standing still for the moment. It is waiting for other agents, or for the crowd to find its route.
    Waiting,
    /// Other agents leave this agent no way through. It rests, and continues automatically when a way opens.
    Blocked {
        /// An agent that is in the way. That agent may have been removed since.
        by: CrowdAgentId,
    },
    /// The agent has reached its goal.
    Arrived,
    /// The agent rests as near to its goal as it can. Either another agent has that cell, or the agent is following a
    /// leader, or the crowd's search returned a route that stops short of the target.
    ArrivedNearby,
    /// There is no route to the agent's target, or a map edit has broken the route that the agent was given.
    NoRoute,
}

/// One step of an agent of a [`Crowd`](super::Crowd).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct CrowdStep {
    // A nested `NavPos` would pad each step by a third.
    x: i32,
    y: i32,
    floor: u16,
    link: bool,
}

impl CrowdStep {
    pub(super) fn new(NavPos { x, y, floor }: NavPos, link: bool) -> Self {
        Self { x, y, floor, link }
    }

    /// The cell that the step leads to.
    #[inline]
    pub fn to(self) -> NavPos {
        NavPos::new(self.x, self.y).on_floor(self.floor)
    }

    /// Whether the step goes through a link, such as stairs or a portal, instead of on foot.
    #[inline]
    pub fn is_link(self) -> bool {
        self.link
    }
}

/// Reports that a [`Crowd`](super::Crowd) has changed an agent's granted steps, route or state.
///
/// [`Crowd::changes`](super::Crowd::changes) lists these reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct CrowdChange {
    pub(super) agent: CrowdAgentId,
    pub(super) rerouted: bool,
    pub(super) revoked: bool,
}

impl CrowdChange {
    /// The agent that has changed.
    pub fn agent(self) -> CrowdAgentId {
        self.agent
    }

    /// Whether the cells ahead of the agent have changed. Those are the cells of its granted steps, followed by the
    /// cells of its route.
    #[doc(hidden)]
    pub fn rerouted(self) -> bool {
        self.rerouted
    }

    /// Whether the crowd has taken back some of the agent's granted steps.
    ///
    /// If the agent loses a step that it had begun, it is turned round. Its position becomes the cell that it was
    /// entering, and its progress counts from that cell.
    pub fn revoked(self) -> bool {
        self.revoked
    }
}
