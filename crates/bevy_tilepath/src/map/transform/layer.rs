//! The position of a tilemap relative to its map.

use bevy::math::Affine2;
use bevy::prelude::*;

use super::{MapPose, WorldTransforms};
use crate::space::flatten;

/// On a map that is not in the world's x and y plane, layers within this many local units count as equally high. A
/// rotation adds rounding errors to their positions.
const HEIGHT_STEP: f32 = 1.0 / 256.0;

/// An entity's transform relative to its map.
pub(crate) struct LayerPlace {
    /// From the entity's x and y to the map entity's.
    pub(crate) to_map: Affine2,
    /// The sort key for stacking layers: the world's z on a flat map, and the map's local z on any other map.
    pub(crate) z: f32,
    /// The height along the map's local z. On a flat map it is 0, because z only sets the drawing order there.
    pub(crate) height: f32,
    /// The angle between the two planes, in degrees. It is 0 where either has no area.
    pub(crate) angle: f32,
}

impl WorldTransforms<'_, '_> {
    pub(crate) fn in_map(&self, map: Entity, entity: Entity) -> LayerPlace {
        let pose = MapPose::new(&self.get(map));
        let own = pose.plane.project_transform(&self.get(entity));
        let (z, height) = if pose.plane.is_flat() {
            (self.translation(entity).unwrap_or_default().z, 0.0)
        } else {
            let height = (own.translation.z - pose.height) / pose.rise;
            let height = if height.is_finite() { height } else { 0.0 };
            ((height / HEIGHT_STEP).round() * HEIGHT_STEP, height)
        };
        let normal = own.x_axis.cross(own.y_axis).normalize_or_zero();
        LayerPlace {
            to_map: pose.to_plane.inverse() * flatten(&own),
            // Adding zero turns -0 into 0, so that the two sort as equals.
            z: z + 0.0,
            height: if z == 0.0 { 0.0 } else { height },
            angle: libm::asinf(normal.xy().length().min(1.0)).to_degrees(),
        }
    }
}
