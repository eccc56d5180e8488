//! Where entities are now. `GlobalTransform` lags behind in a tick, and is unset on a fresh entity.

use bevy::ecs::system::SystemParam;
use bevy::math::{Affine2, Affine3A};
use bevy::prelude::*;

/// Bounds the climb, in case a game has made a loop of parents.
pub(crate) const MAX_DEPTH: usize = 256;

#[derive(SystemParam)]
pub(crate) struct Places<'w, 's> {
    nodes: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
}

impl Places<'_, '_> {
    /// From an entity's own x and y to the world's.
    pub(crate) fn transform(&self, entity: Entity) -> Option<Affine2> {
        let mut lineage = self.lineage(entity).map(Transform::compute_affine);
        let own = lineage.next()?;
        let Affine3A {
            matrix3,
            translation,
        } = lineage.fold(own, |below, above| above * below);
        let (x, y) = (matrix3.x_axis.xy(), matrix3.y_axis.xy());
        Some(Affine2::from_cols(x, y, translation.xy()))
    }

    pub(crate) fn position(&self, entity: Entity) -> Option<Vec2> {
        self.point(entity).map(Vec3::truncate)
    }

    pub(crate) fn point(&self, entity: Entity) -> Option<Vec3> {
        let mut lineage = self.lineage(entity);
        let own = lineage.next()?.translation;
        Some(lineage.fold(own, |point, above| *above * point))
    }

    /// An entity's transform, then its ancestors' for as long as they have one.
    fn lineage(&self, entity: Entity) -> impl Iterator<Item = &Transform> {
        let above = |&(_, parent): &(_, Option<&ChildOf>)| self.nodes.get(parent?.parent()).ok();
        std::iter::successors(self.nodes.get(entity).ok(), above)
            .take(MAX_DEPTH)
            .map(|(transform, _)| transform)
    }
}
