//! The public values that go into and come out of a [`Crowd`](super::Crowd).

use crate::{NavPos, Precedence, SearchOptions};

/// Names one agent of a [`Crowd`](super::Crowd). Once the agent is removed, it names none.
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
    /// A small number that no other agent of the crowd has now, to index data of your own by.
    /// Agents are numbered from 0 as they are added, and the numbers of removed ones are used again.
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
    /// An agent with [`SearchOptions::optimal`].
    fn default() -> Self {
        Self::new(SearchOptions::optimal())
    }
}

impl CrowdAgent {
    /// An agent of priority 0 on the first layer, which anyone may nudge. The options give its footprint and
    /// the steps that it may take.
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

    /// Keeps a whole tile from the centre of every other agent, and not 0.7 of one. It then takes no diagonals.
    #[doc(hidden)]
    #[must_use]
    pub fn with_wide_body(self, is_wide: bool) -> Self {
        Self { is_wide, ..self }
    }

    /// Says that it takes no step but those of its route until it has arrived, and is blocked rather than go round.
    /// It must hold its ground as well, or a joint plan may move it.
    #[doc(hidden)]
    #[must_use]
    pub fn with_keeps_to_route(self, keeps_to_route: bool) -> Self {
        Self {
            keeps_to_route,
            ..self
        }
    }

    /// Says that its goal is wherever something else is, so it puts nobody who has an order off a tile.
    #[doc(hidden)]
    #[must_use]
    pub fn with_follows(self, follows: bool) -> Self {
        Self { follows, ..self }
    }

    /// Says that it means to stay close behind another, so it takes diagonals among others and overtakes nobody.
    #[doc(hidden)]
    #[must_use]
    pub fn with_keeps_pace(self, keeps_pace: bool) -> Self {
        Self { keeps_pace, ..self }
    }

    /// Whether it has a [wide body](Self::with_wide_body).
    #[doc(hidden)]
    pub fn is_wide(&self) -> bool {
        self.is_wide
    }

    /// Goes before agents of a lower priority. Among equals, the one that has been under way longest goes first.
    #[must_use]
    pub fn with_priority(mut self, priority: i32) -> Self {
        self.precedence.priority = priority;
        self
    }

    /// Sets its layers, one to a bit. Agents that share no layer pass through each other.
    #[must_use]
    pub fn with_layers(mut self, layers: u32) -> Self {
        self.precedence.layers = layers;
        self
    }

    /// Joins a team. While the agent is at rest, only that team may nudge it.
    #[must_use]
    pub fn with_team(mut self, team: impl Into<Option<u32>>) -> Self {
        self.precedence.team = team.into();
        self
    }

    /// Never makes way for another agent. It still walks its own route.
    #[must_use]
    pub fn with_holds_ground(mut self, holds_ground: bool) -> Self {
        self.precedence.holds_ground = holds_ground;
        self
    }

    /// Its footprint, and the steps that it may take.
    pub fn options(&self) -> &SearchOptions {
        &self.options
    }

    /// Its priority. The higher goes first.
    pub fn priority(&self) -> i32 {
        self.precedence.priority
    }

    /// Its layers, one to a bit.
    pub fn layers(&self) -> u32 {
        self.precedence.layers
    }

    /// The team that alone may nudge it.
    pub fn team(&self) -> Option<u32> {
        self.precedence.team
    }

    /// Whether it never makes way.
    pub fn holds_ground(&self) -> bool {
        self.precedence.holds_ground
    }
}

/// What an agent of a [`Crowd`](super::Crowd) is doing.
///
/// An agent that is `Idle`, or has arrived, keeps that state while it is nudged aside and returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CrowdState {
    /// It has no route.
    Idle,
    /// It is on its way.
    Walking,
    /// It stands still, held up for now.
    Waiting,
    /// Other agents leave it no way through. It rests, and goes on by itself when there is one.
    Blocked {
        /// An agent that is in the way. It may since have been removed.
        by: CrowdAgentId,
    },
    /// It has reached its goal.
    Arrived,
    /// It rests as near to its goal as it can, because another agent has that tile or is its leader.
    ArrivedNearby,
    /// The map has no route to where it was sent, or an edit has broken the route that it was given.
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

    /// The tile that the step leads to.
    #[inline]
    pub fn to(self) -> NavPos {
        NavPos::new(self.x, self.y).on_floor(self.floor)
    }

    /// Whether the step is by a link, and not on foot.
    #[inline]
    pub fn is_link(self) -> bool {
        self.link
    }
}

/// Says that a [`Crowd`](super::Crowd) has changed an agent's granted steps, route or state.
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

    /// Whether the tiles ahead of it, its granted steps and then its route, are no longer those that they were.
    pub fn rerouted(self) -> bool {
        self.rerouted
    }

    /// Whether granted steps were taken back. If it had begun the first, it has been turned round: its
    /// position is now the tile that it was entering, and its progress counts from there.
    pub fn revoked(self) -> bool {
        self.revoked
    }
}
