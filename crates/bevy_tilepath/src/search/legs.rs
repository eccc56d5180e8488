//! Routes to the waypoint after the next, which are found ahead of time so that nobody stops to search.

use std::sync::Arc;

use bevy::ecs::entity::EntityIndexMap;
use bevy::prelude::*;
use tilepath::NavPos;

use crate::components::{Corridor, Shape, Timestamp};
use crate::events::ComputedPath;

/// Every character whose order has waypoints, with its next leg if it has begun on one. None of it is saved.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct NextLegs(EntityIndexMap<Option<NextLeg>>);

pub(crate) struct NextLeg {
    pub(crate) from: NavPos,
    pub(crate) goal: Vec<NavPos>,
    pub(crate) shape: Option<Arc<Shape>>,
    /// `None` for as long as the character's job is the search for it. The time is the map's last edit before that.
    pub(crate) answer: Option<Box<(ComputedPath, Corridor, Timestamp)>>,
}

impl NextLegs {
    /// The leg that a character's job is for, if it is for one.
    pub(crate) fn sought(&self, entity: Entity) -> Option<&NextLeg> {
        self.0
            .get(&entity)?
            .as_ref()
            .filter(|leg| leg.answer.is_none())
    }
}
