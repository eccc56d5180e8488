//! The reservations of a map's occupants, and each occupant's place among them.

use bevy::prelude::*;
use tilepath::{Crowd, CrowdAgent, CrowdAgentId, NavPos};

/// The crowd of a map's occupants. It is a component of the map.
#[derive(Component, Default, Deref, DerefMut)]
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

    pub(crate) fn admit(
        &mut self,
        entity: Entity,
        agent: CrowdAgent,
        tile: NavPos,
    ) -> CrowdAgentId {
        let id = self.crowd.add(agent, tile);
        self.entities
            .resize(self.entities.len().max(id.index() + 1), entity);
        self.entities[id.index()] = entity;
        id
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AgentRef {
    pub(crate) map: Entity,
    pub(crate) id: CrowdAgentId,
}

/// An occupant's place in its map's crowd. After a load it is rebuilt from the occupant's position and corridor.
#[derive(Component, Debug, Default)]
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
