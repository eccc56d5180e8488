//! Between an entity's `Transform` and points of the world.

use bevy::ecs::system::SystemParam;
use bevy::math::{Affine2, Affine3A};
use bevy::prelude::*;

use crate::components::Body;

/// Bounds a walk through the hierarchy, in case a game has made a loop of parents.
pub(crate) const MAX_DEPTH: usize = 256;

/// An entity's position in its parent's space.
#[inline]
pub(crate) fn local_position(transform: &Transform) -> Vec2 {
    transform.translation.xy()
}

/// Where an entity is drawn in this frame.
#[cfg(feature = "gizmos")]
pub(crate) fn drawn_position(transform: &GlobalTransform) -> Vec2 {
    transform.translation().xy()
}

/// Where entities are now. `GlobalTransform` lags behind in a tick, and is unset on a fresh entity.
#[derive(SystemParam)]
pub(crate) struct WorldTransforms<'w, 's> {
    nodes: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
}

impl WorldTransforms<'_, '_> {
    /// From an entity's own x and y to the world's.
    pub(crate) fn get(&self, entity: Entity) -> Option<Affine2> {
        let mut transforms = self.ancestry(entity).map(Transform::compute_affine);
        let own = transforms.next()?;
        let Affine3A {
            matrix3,
            translation,
        } = transforms.fold(own, |below, above| above * below);
        let (x, y) = (matrix3.x_axis.xy(), matrix3.y_axis.xy());
        Some(Affine2::from_cols(x, y, translation.xy()))
    }

    pub(crate) fn position(&self, entity: Entity) -> Option<Vec2> {
        self.translation(entity).map(Vec3::truncate)
    }

    pub(crate) fn translation(&self, entity: Entity) -> Option<Vec3> {
        let mut transforms = self.ancestry(entity);
        let own = transforms.next()?.translation;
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

/// Motion writes transforms, so it cannot read parents' through [`WorldTransforms`]. It uses the body's copy.
impl Body {
    #[inline]
    pub(crate) fn position(&self, transform: &Transform) -> Vec2 {
        let local = local_position(transform);
        (self.parent.as_ref()).map_or(local, |parent| parent.transform_point2(local))
    }

    /// Moves it to a point of the world, and leaves its z alone. It never writes what is not a number.
    #[inline]
    pub(crate) fn set_position(&mut self, world: Vec2, transform: &mut Transform) {
        let to_local = |parent: &Affine2| parent.inverse().transform_point2(world);
        let local = self.parent.as_deref().map_or(world, to_local);
        if local.is_finite() {
            self.last_local = local;
            (transform.translation.x, transform.translation.y) = local.into();
        }
    }

    /// Whether points of the world can be converted to its parent's space.
    #[inline]
    pub(crate) fn has_invertible_parent(&self) -> bool {
        (self.parent.as_ref()).is_none_or(|parent| parent.matrix2.determinant().is_normal())
    }
}
