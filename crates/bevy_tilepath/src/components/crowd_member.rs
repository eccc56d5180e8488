//! The reservations of a map's occupants, and each occupant's state in that crowd.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use tilepath::{Crowd, CrowdAgent, CrowdAgentId, NavPos};

/// The crowd of a map's occupants. It is a component of the map.
#[derive(Component, Clone, Default, Deref, DerefMut)]
#[component(clone_behavior = Custom(super::leave_out), map_entities)]
#[cfg_attr(
    feature = "serde",
    derive(Reflect, serde::Serialize, serde::Deserialize),
    serde(remote = "Self")
)]
#[cfg_attr(
    feature = "serde",
    type_path = "bevy_tilepath::memory",
    reflect(opaque, Component, Clone, Serialize, Deserialize)
)]
pub(crate) struct MapCrowd {
    #[deref]
    crowd: Crowd,
    /// Each agent and its entity, indexed by the agent's index.
    agents: Vec<Option<(CrowdAgentId, Entity)>>,
    /// The agents that their entities have released since the last move.
    leaving: Vec<CrowdAgentId>,
}

impl MapCrowd {
    /// `None` if the agent has been removed.
    pub(crate) fn entity(&self, id: CrowdAgentId) -> Option<Entity> {
        self.crowd.state(id)?;
        self.agents[id.index()].map(|(_, entity)| entity)
    }

    pub(crate) fn agents(&self) -> impl Iterator<Item = (CrowdAgentId, Entity)> {
        self.agents
            .iter()
            .flatten()
            .copied()
            .filter(|&(id, _)| self.crowd.state(id).is_some())
    }

    /// Schedules an entity's agent for removal before the next move. The entity is checked, because after a load the id
    /// may belong to another entity.
    pub(crate) fn release(&mut self, id: CrowdAgentId, entity: Entity) {
        if self.entity(id) == Some(entity) {
            self.leaving.push(id);
        }
    }

    /// Removes the agents that have been released, in an order that does not depend on the game's queries.
    pub(crate) fn remove_released(&mut self) {
        self.leaving.sort_unstable();
        for id in self.leaving.drain(..) {
            self.crowd.remove(id);
        }
    }

    pub(crate) fn admit(
        &mut self,
        entity: Entity,
        agent: CrowdAgent,
        tile: NavPos,
    ) -> CrowdAgentId {
        let id = self.crowd.add(agent, tile);
        self.agents
            .resize(self.agents.len().max(id.index() + 1), None);
        self.agents[id.index()] = Some((id, entity));
        id
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct AgentRef {
    pub(crate) map: Entity,
    pub(crate) id: CrowdAgentId,
}

/// An occupant's state in its map's crowd.
#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Custom(super::leave_out), map_entities)]
#[cfg_attr(
    feature = "serde",
    derive(Reflect, serde::Serialize, serde::Deserialize),
    serde(remote = "Self")
)]
#[cfg_attr(
    feature = "serde",
    type_path = "bevy_tilepath::memory",
    reflect(opaque, Component, Clone, Serialize, Deserialize)
)]
pub(crate) struct CrowdMember {
    /// `None` while the occupant is on no map.
    pub(crate) agent: Option<AgentRef>,
    pub(crate) footing: Footing,
    pub(crate) route: SharedRoute,
    /// The number of steps of the occupant's corridor that the crowd has granted.
    pub(crate) granted: u32,
    /// Whether a turn-based unit may request no more steps, because only one unit passes at a time. It is worked out
    /// in every tick, before it is read.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) waits_for_passer: bool,
    /// Whether the occupant is blocked by another occupant that is about to step aside. If that fails, the crowd
    /// reports no change.
    pub(crate) awaits_blocker: bool,
    /// In world units: the length of the first granted step, and of the map's shortest step.
    pub(crate) step_length: f32,
    pub(crate) shortest_step: f32,
    /// How far the occupant may move in this tick, if a body without a reservation is in its way.
    pub(crate) room: Option<f32>,
    /// Whether the occupant is between two centres on a move that the crowd did not order.
    pub(crate) is_unsettled: bool,
    /// Whether the occupant has turned back during this step to keep clear of another body. The crowd may have turned
    /// it round again since.
    pub(crate) has_turned_back: bool,
    /// How long discs have kept the occupant from moving, in units of the time of one step.
    pub(crate) hindered: f32,
    /// The disc that has wedged the occupant, so that it can neither finish its step nor go back.
    pub(crate) wedged_by: Option<Entity>,
}

impl CrowdMember {
    pub(crate) fn limit_room(&mut self, room: f32) {
        self.room = Some(self.room.map_or(room, |own| own.min(room)));
    }
}

/// How an occupant stands on the grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Footing {
    /// The occupant is on a centre, or on a step that the crowd has granted.
    #[default]
    Steps,
    /// The game has steered the occupant, and it reserves the cells round it.
    Steered,
    /// The occupant is walking to a centre, from which it will take steps again. That is the centre of its own cell, or
    /// of an adjacent cell if it shares its own cell.
    Centring(NavPos),
}

/// What the crowd knows of an occupant's corridor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum SharedRoute {
    /// The occupant is idle in the crowd. Its corridor contains only the nudges that it gets.
    #[default]
    Idle,
    /// The crowd uses the corridor as the occupant's route. The crowd's changes to that route are copied back to the
    /// corridor.
    Given,
    /// The occupant is paused, halted or off its granted steps. Its corridor keeps the route for later.
    Withheld,
}

/// Whether the game has steered an occupant since the occupant last walked a route. This component is saved, so that a
/// loaded occupant stays where it was left instead of walking to the centre of its cell.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub(crate) struct SteeredLast(pub(crate) bool);

impl MapEntities for MapCrowd {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for (_, entity) in self.agents.iter_mut().flatten() {
            entity.map_entities(mapper);
        }
    }
}

impl MapEntities for CrowdMember {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Some(agent) = &mut self.agent {
            agent.map.map_entities(mapper);
        }
        self.wedged_by.map_entities(mapper);
    }
}
