//! From an entity's `Transform` to the world, and on to a map's plane.

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::super::NavMap;
use crate::components::LinkCrossing;

/// Bounds a walk through the hierarchy, in case a game has made a loop of parents.
pub(crate) const MAX_DEPTH: usize = 256;

/// Where entities are now. `GlobalTransform` lags behind in a tick, and is unset on a fresh entity.
#[derive(SystemParam)]
pub(crate) struct WorldTransforms<'w, 's> {
    nodes: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
    crossings: Query<'w, 's, &'static LinkCrossing>,
}

impl WorldTransforms<'_, '_> {
    /// From an entity's own space to the world's. One with no `Transform` is at the origin.
    pub(crate) fn get(&self, entity: Entity) -> Affine3A {
        let transforms = self.ancestry(entity).map(Transform::compute_affine);
        (transforms.reduce(|below, above| above * below)).unwrap_or_default()
    }

    /// The point of a map's plane that an entity is over.
    pub(crate) fn position(&self, entity: Entity, map: &NavMap) -> Option<Vec2> {
        Some(map.plane().project(self.translation(entity)?).xy())
    }

    /// A character that is crossing a link counts as where it set out.
    pub(crate) fn translation(&self, entity: Entity) -> Option<Vec3> {
        let mut transforms = self.ancestry(entity);
        let own = transforms.next()?;
        let own =
            (self.crossings.get(entity)).map_or(own.translation, |crossing| crossing.standing(own));
        Some(transforms.fold(own, |point, above| *above * point))
    }

    /// An entity's transform, then its ancestors' for as long as they have one.
    fn ancestry(&self, entity: Entity) -> impl Iterator<Item = &Transform> {
        let above = |&(_, parent): &(_, Option<&ChildOf>)| self.nodes.get(parent?.parent()).ok();
        std::iter::successors(self.nodes.get(entity).ok(), above)
            .take(MAX_DEPTH)
            .map(|(transform, _)| transform)
    }
}
