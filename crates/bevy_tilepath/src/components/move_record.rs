//! The results of a character's move. The stages of motion write them, and the report stage turns them into events.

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
    /// Whether the character has somewhere to go but cannot move, because its speed, its force or its parent's scale is
    /// zero.
    pub(crate) cannot_move: bool,
    /// Whether others have made the character stop short of the end of its route.
    pub(crate) has_stopped_short: bool,
    /// The two ends of the link that the character has taken in this tick.
    pub(crate) link: Option<(NavPos, NavPos)>,
    /// The two ends and the kind of travel of a crossing that the character has begun in this tick.
    pub(crate) started_link: Option<(NavPos, NavPos, LinkTravel)>,
    /// Whether the character is entering the link at its cursor rather than waiting there. Its next intent clears this
    /// flag.
    pub(crate) is_entering_link: bool,
    /// The cell that an occupant will return to after stepping aside. Characters that follow or flee the occupant use
    /// this cell as its position.
    pub(crate) home: Option<NavPos>,
    /// Whether the character is in the list of characters that may have to walk out of a wall.
    pub(crate) is_buried: bool,
    /// The blocker that the last `PathBlocked` named.
    pub(crate) reported_blocker: Option<Entity>,
}

/// How other characters are delaying a character.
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
