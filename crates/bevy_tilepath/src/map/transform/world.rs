//! From an entity's `Transform` to the world, and on to a map's plane.

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::super::NavMap;
use crate::components::LinkCrossing;

/// Bounds a walk through the hierarchy, in case a game has made a loop of parents.
pub(crate) const MAX_DEPTH: usize = 256;

/// Computes the current world transforms of entities. `GlobalTransform` is out of date during a tick, and is not set on
/// a new entity.
#[derive(SystemParam)]
pub(crate) struct WorldTransforms<'w, 's> {
    nodes: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
    crossings: Query<'w, 's, &'static LinkCrossing>,
}

impl WorldTransforms<'_, '_> {
    /// The transform from an entity's local space to world space. An entity with no `Transform` is at the origin.
    pub(crate) fn get(&self, entity: Entity) -> Affine3A {
        let transforms = self.ancestry(entity).map(Transform::compute_affine);
        (transforms.reduce(|below, above| above * below)).unwrap_or_default()
    }

    /// The point of a map's plane that an entity is over.
    pub(crate) fn position(&self, entity: Entity, map: &NavMap) -> Option<Vec2> {
        Some(map.plane().project(self.translation(entity)?).xy())
    }

    /// An entity's position in world space. A character that is crossing a link counts as being where the crossing
    /// started.
    pub(crate) fn translation(&self, entity: Entity) -> Option<Vec3> {
        let mut transforms = self.ancestry(entity);
        let own = transforms.next()?;
        let own =
            (self.crossings.get(entity)).map_or(own.translation, |crossing| crossing.standing(own));
        Some(transforms.fold(own, |point, above| *above * point))
    }

    /// An entity's transform, and then those of its ancestors, up to the first ancestor that has no `Transform`.
    fn ancestry(&self, entity: Entity) -> impl Iterator<Item = &Transform> {
        let above = |&(_, parent): &(_, Option<&ChildOf>)| self.nodes.get(parent?.parent()).ok();
        std::iter::successors(self.nodes.get(entity).ok(), above)
            .take(MAX_DEPTH)
            .map(|(transform, _)| transform)
    }
}
