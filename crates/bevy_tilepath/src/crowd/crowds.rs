//! The crowd of each map that has occupants.

use std::collections::BTreeMap;

use bevy::prelude::*;
use tilepath::{Crowd, CrowdAgent, CrowdAgentId, NavPos};

use crate::components::AgentRef;

/// By the map's entity. It is ordered, since crowds share the budget in turn.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct Crowds(BTreeMap<Entity, MapCrowd>);

#[derive(Default, Deref, DerefMut)]
pub(crate) struct MapCrowd {
    #[deref]
    crowd: Crowd,
    /// Each agent's entity, by its index.
    entities: Vec<Entity>,
}

impl MapCrowd {
    /// `None` if the agent has been removed.
    pub(crate) fn entity(&self, id: CrowdAgentId) -> Option<Entity> {
        self.crowd.state(id).map(|_| self.entities[id.index()])
    }
}

impl Crowds {
    pub(super) fn add(
        &mut self,
        map: Entity,
        entity: Entity,
        agent: CrowdAgent,
        tile: NavPos,
    ) -> AgentRef {
        let MapCrowd { crowd, entities } = self.0.entry(map).or_default();
        let id = crowd.add(agent, tile);
        entities.resize(entities.len().max(id.index() + 1), entity);
        entities[id.index()] = entity;
        AgentRef { map, id }
    }

    pub(super) fn remove(&mut self, agent: AgentRef) {
        let crowd = self.of(agent);
        crowd.remove(agent.id);
        if crowd.is_empty() {
            self.0.remove(&agent.map);
        }
    }

    #[inline]
    pub(crate) fn of(&mut self, agent: AgentRef) -> &mut MapCrowd {
        (self.0.get_mut(&agent.map)).expect("a crowd is kept while it has an agent")
    }
}
