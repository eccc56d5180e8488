//! What has come of a character's move. The stages of motion write it, and the report stage makes events of it.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use tilepath::{LinkTravel, NavPos};

use super::Gate;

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
pub(crate) struct MoveRecord {
    /// The gate that the character has stopped at.
    pub(crate) halt: Option<Gate>,
    pub(crate) delay: Option<Delay>,
    /// Whether the character has somewhere to go, but no speed, no force or a parent of no size.
    pub(crate) cannot_move: bool,
    /// Whether others have made the character stop short of the end of its route.
    pub(crate) has_stopped_short: bool,
    /// The two ends of the link that it has taken in this tick.
    pub(crate) link: Option<(NavPos, NavPos)>,
    /// The same for a crossing that it has begun.
    pub(crate) started_link: Option<(NavPos, NavPos, LinkTravel)>,
    /// Whether it is not waiting at the link that its cursor is at, but going over. Its next intent ends that.
    pub(crate) is_entering_link: bool,
    /// The tile that an occupant will return to, while it is making way. Those that follow it or flee it go by that.
    pub(crate) home: Option<NavPos>,
    /// Whether the character is listed among those that may have to walk out of a wall.
    pub(crate) is_buried: bool,
    /// The blocker that the game has been told of.
    pub(crate) reported_blocker: Option<Entity>,
}

/// How others hold a character up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Delay {
    Waiting,
    Blocked(Entity),
}

impl MapEntities for MoveRecord {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Some(Delay::Blocked(by)) = &mut self.delay {
            by.map_entities(mapper);
        }
        self.reported_blocker.map_entities(mapper);
    }
}
