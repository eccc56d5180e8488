//! The reservations of a map's occupants, and each occupant's place among them.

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
    /// Each agent with its entity, by its index.
    agents: Vec<Option<(CrowdAgentId, Entity)>>,
    /// The agents whose entities have given them up since the last move.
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

    /// Has an entity's agent removed before the next move. After a load, the id may be another's.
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

/// An occupant's place in its map's crowd.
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
    /// How many steps of its corridor the crowd has granted.
    pub(crate) granted: u32,
    /// Whether it is blocked by an occupant that is about to make way. The crowd reports no change if that fails.
    pub(crate) awaits_blocker: bool,
    /// In world units: the length of the first granted step, and of the map's shortest step.
    pub(crate) step_length: f32,
    pub(crate) shortest_step: f32,
    /// How far it may go in this tick, if something that has no reservation is in its way.
    pub(crate) room: Option<f32>,
    /// Whether it is between centres on a move that the crowd has not ordered.
    pub(crate) is_unsettled: bool,
    /// Whether it has turned back in this step to keep clear of another. The crowd may have turned it round again.
    pub(crate) has_turned_back: bool,
    /// The steps of time for which discs have kept it from moving.
    pub(crate) hindered: f32,
    /// The disc that has wedged it, so that it can neither finish its step nor take it back.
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
    /// It is on a centre, or on a step that the crowd has granted.
    #[default]
    Steps,
    /// The game has steered it, and it holds the tiles round it.
    Steered,
    /// It is walking to the centre of its tile, or of the next if it shares its own, to take steps from there.
    Centring(NavPos),
}

/// What the crowd knows of an occupant's corridor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum SharedRoute {
    /// The occupant is idle in the crowd, and its corridor shows the nudges that it gets.
    #[default]
    Idle,
    /// The crowd has the corridor as the occupant's route, and the corridor shows how the crowd changes that.
    Given,
    /// The occupant is paused, halted or off its steps. Its corridor keeps the route for later.
    Withheld,
}

/// Whether the game has steered an occupant since it last walked a route. It is saved, so that a loaded one stays
/// where it was left, and does not walk to the centre of its tile.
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
