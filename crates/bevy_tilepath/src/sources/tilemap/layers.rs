//! Finds each map's layers and puts them in order.

use std::fmt::Display;

use bevy::ecs::system::SystemParam;
use bevy::math::Affine2;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::TilemapType;
use log::Level;
use tilepath::GridShape;

use super::components::InsertionOrder;
use super::geometry::Geometry;
use super::{NavLayer, NavTilemap};
use crate::components::{NavFloor, OnMap};
use crate::log_once::LogOnce;
use crate::map::{MAX_DEPTH, WorldTransforms};
use crate::sources::writer::MAX_FLOORS;

/// A layer at a greater angle to its map, in degrees, is left out, because its tiles have almost no area on the map's
/// plane.
const MAX_ANGLE: f32 = 85.0;

/// One tilemap, as it is in this tick.
pub(super) struct LayerInfo<'a> {
    pub(super) entity: Entity,
    pub(super) legend: Ref<'a, NavLayer>,
    pub(super) floor: u16,
    pub(super) size: UVec2,
    pub(super) shape: GridShape,
    /// From axial coordinates to the map entity's space.
    pub(super) placement: Affine2,
    /// Like `placement`, as if the tilemap were at the map entity's origin.
    pub(super) at_origin: Affine2,
    /// The tilemap's own position in the map entity's space.
    pub(super) position: Vec2,
    pub(super) picture_span: f32,
    pub(super) z: f32,
    name: Option<&'a Name>,
    map: Entity,
    pub(super) kind: TilemapType,
    height: f32,
    /// The angle to the plane of the map, in degrees.
    angle: f32,
    order: InsertionOrder,
}

/// All that a layer's place in a map depends on.
pub(super) type LayerPose = (Entity, u16, UVec2, TilemapType, Affine2, f32, f32);

impl LayerInfo<'_> {
    fn check_angle(&self, log: &mut LogOnce) {
        if self.angle >= 1.0 {
            let (layer, cause) = (self.label(), out_of_plane(self.angle));
            let line = format_args!(
                "characters will not walk in the plane of the NavLayer {layer}: {cause}"
            );
            log.warn("layer angle", line);
        }
    }

    pub(super) fn label(&self) -> String {
        label(self.entity, self.name)
    }

    pub(super) fn pose(&self) -> LayerPose {
        (
            self.entity,
            self.floor,
            self.size,
            self.kind,
            self.placement,
            self.picture_span,
            self.z,
        )
    }

    /// Whether this layer is in one stack with `base`.
    pub(super) fn lies_on(&self, base: &Self) -> bool {
        let to_axial = base.placement.matrix2.inverse();
        let axes = to_axial * self.placement.matrix2;
        let shift = to_axial * (self.placement.translation - base.placement.translation);
        // Anchors, and offsets that put a tall image on its cell, shift a layer by less than the size of an image.
        let tolerance = self.picture_span.max(base.picture_span) - 0.01;
        let is_near =
            shift.abs().max_element() <= tolerance && axes.abs_diff_eq(Mat2::IDENTITY, 1e-3);
        // A floor with a scale of zero has no spacing to compare with.
        (self.kind, self.size) == (base.kind, base.size)
            && (is_near || !(axes.is_finite() && shift.is_finite()))
    }

    /// Describes how this layer's type or size differs from that of `base`.
    pub(super) fn difference(&self, base: &Self) -> Option<String> {
        let (own, other) = (self.size, base.size);
        if self.kind != base.kind {
            Some(format!("its type is {:?}, not {:?}", self.kind, base.kind))
        } else {
            (own != other)
                .then(|| format!("it is {}×{}, not {}×{}", own.x, own.y, other.x, other.y))
        }
    }

    /// The reason why this layer cannot be in the same map as `base`, the lowest layer, if there is such a reason.
    pub(super) fn shape_mismatch(&self, base: &Self) -> Option<String> {
        (self.shape != base.shape).then(|| {
            format!(
                "its type is {:?}, but that of {} is {:?}. All floors of a map need one type",
                self.kind,
                base.label(),
                base.kind
            )
        })
    }
}

fn label(entity: Entity, name: Option<&Name>) -> String {
    name.map_or_else(
        || entity.to_string(),
        |name| format!("\"{name}\" ({entity})"),
    )
}

fn out_of_plane(angle: f32) -> String {
    format!(
        "it is at {angle:.0}° to its map. Rotate the entity that has the NavTilemap, and make the layer its child"
    )
}

/// Each floor of a map's layers, with the height of its lowest layer.
pub(super) fn floor_heights(layers: &[LayerInfo]) -> impl Iterator<Item = (u16, f32)> {
    let floors = layers.chunk_by(|a, b| a.floor == b.floor);
    floors.map(|stack| (stack[0].floor, stack[0].height))
}

/// The part of [`LayerQuery::sorted`] that belongs to one map.
pub(super) fn layers_of<'a, 'b>(layers: &'a [LayerInfo<'b>], map: Entity) -> &'a [LayerInfo<'b>] {
    let start = layers.partition_point(|info| info.map < map);
    &layers[start..layers.partition_point(|info| info.map <= map)]
}

#[derive(SystemParam)]
pub(super) struct LayerQuery<'w, 's> {
    layers: Query<'w, 's, (Entity, Ref<'static, NavLayer>, &'static InsertionOrder)>,
    geometries: Query<'w, 's, Geometry>,
    floors: Query<'w, 's, &'static NavFloor>,
    names: Query<'w, 's, &'static Name>,
    on_maps: Query<'w, 's, &'static OnMap>,
    maps: Query<'w, 's, Entity, With<NavTilemap>>,
    parents: Query<'w, 's, &'static ChildOf>,
    transforms: WorldTransforms<'w, 's>,
}

impl LayerQuery<'_, '_> {
    /// The layers, sorted by map, then by floor, then from the bottom up.
    pub(super) fn sorted(&self, log: &mut LogOnce) -> Vec<LayerInfo<'_>> {
        let mut found = Vec::new();
        for (entity, legend, &order) in &self.layers {
            match self.info(entity, legend, order) {
                Ok(info) => {
                    info.check_angle(log);
                    found.push(info);
                }
                Err(cause) => leave_out(log, label(entity, self.names.get(entity).ok()), cause),
            }
        }
        found.sort_by(|a, b| {
            let floors = (a.map, a.floor).cmp(&(b.map, b.floor));
            floors.then(a.z.total_cmp(&b.z)).then(a.order.cmp(&b.order))
        });
        found
    }

    fn info<'a>(
        &'a self,
        entity: Entity,
        legend: Ref<'a, NavLayer>,
        order: InsertionOrder,
    ) -> Result<LayerInfo<'a>, String> {
        let geometry = self.geometries.get(entity).map_err(
            |_| "it is not a tilemap. Put the NavLayer on the entity that has the TilemapBundle",
        )?;
        let map = self.map_of(entity)?;
        let size = UVec2::new(geometry.size.x, geometry.size.y);
        if size.min_element() == 0 {
            return Err(format!(
                "its TilemapSize is {}×{}. Make both sides at least 1",
                size.x, size.y
            ));
        }
        let spacing = Vec2::from(geometry.grid_size);
        if !spacing.is_finite() || spacing.abs().min_element() == 0.0 {
            return Err(format!(
                "its TilemapGridSize is {}×{}. Make both sides finite and not 0",
                spacing.x, spacing.y
            ));
        }
        let floor = self.floors.get(entity).map_or(0, |floor| floor.0);
        if floor >= MAX_FLOORS {
            return Err(format!(
                "its NavFloor is {floor}, but a map has at most {MAX_FLOORS} floors. Use a lower floor number"
            ));
        }
        let place = self.transforms.in_map(map, entity);
        if place.angle > MAX_ANGLE {
            return Err(out_of_plane(place.angle));
        }
        let (pose, own) = (place.to_map, geometry.placement());
        Ok(LayerInfo {
            entity,
            legend,
            floor,
            size,
            shape: geometry.shape(),
            placement: pose * own,
            at_origin: Affine2::from_mat2(pose.matrix2) * own,
            position: pose.translation,
            picture_span: geometry.picture_span(),
            name: self.names.get(entity).ok(),
            map,
            kind: *geometry.kind,
            z: place.z,
            height: place.height,
            angle: place.angle,
            order,
        })
    }

    fn map_of(&self, layer: Entity) -> Result<Entity, String> {
        if let Ok(&OnMap(map)) = self.on_maps.get(layer) {
            let found = self.maps.get(map);
            return found.map_err(|_| {
                format!("its OnMap names {map}, which has no NavTilemap or is disabled. Name an enabled map")
            });
        }
        let ancestry = std::iter::once(layer).chain(self.parents.iter_ancestors(layer));
        let above = ancestry
            .take(MAX_DEPTH)
            .find(|&above| self.maps.contains(above));
        above.or_else(|| self.maps.single().ok()).ok_or_else(|| {
            if self.maps.is_empty() {
                "there is no map for it yet. Spawn a NavTilemap".to_owned()
            } else {
                "there are several NavTilemaps. Add OnMap to the layer to choose one".to_owned()
            }
        })
    }
}

pub(super) fn leave_out(log: &mut LogOnce, layer: String, cause: impl Display) {
    let line = format!("the NavLayer {layer} is left out: {cause}");
    log.log(Level::Error, &line, &line);
}
