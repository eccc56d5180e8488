//! Conversions between points in the world and the cells of a map.

use bevy::prelude::*;
use tilepath::NavPos;

use super::NavMap;
use crate::space::Plane;

impl NavMap {
    /// Returns the centre of a cell in world space. On [level ground in 3D](Self#in-3d), the result is the world's x
    /// and z.
    pub fn tile_to_world(&self, tile: NavPos) -> Vec2 {
        self.plane().to_game(self.centre_and_height(tile))
    }

    /// Returns the centre of a cell in 3D world space, at the height of the cell's floor.
    pub fn tile_to_world_3d(&self, tile: NavPos) -> Vec3 {
        self.plane().to_world(self.centre_and_height(tile))
    }

    /// Returns the cell of a floor that is under a point in world space, or `None` if the point is off that floor.
    pub fn world_to_tile(&self, point: Vec2, floor: u16) -> Option<NavPos> {
        self.tile_at(self.project_game(point, floor), floor)
    }

    /// Returns the cell that is directly above or below a 3D point in world space, or `None` if there is no such cell.
    ///
    /// If `floor` is `None`, it uses the nearest floor that has a tile there.
    pub fn world_to_tile_3d(&self, point: Vec3, floor: impl Into<Option<u16>>) -> Option<NavPos> {
        let floor = floor.into().or_else(|| self.nearest_floor(point, 0))?;
        self.tile_at(self.plane().project(point).xy(), floor)
    }

    /// Returns the first cell that a ray hits, and the point where it hits. Use it for picking with the mouse.
    ///
    /// It tests the given floor, or every floor if `floor` is `None`. The ray passes through cells that have no tile.
    /// Floors are treated as flat, so the height of walls is ignored.
    #[doc(alias = "raycast", alias = "pick")]
    pub fn cast_ray(&self, ray: Ray3d, floor: impl Into<Option<u16>>) -> Option<(NavPos, Vec3)> {
        let [origin, direction] = [ray.origin, *ray.direction].map(|it| self.plane().project(it));
        let hit = |floor| {
            let distance = (self.floor_height(floor) - origin.z) / direction.z;
            let tile = self.tile_at((origin + direction * distance).xy(), floor)?;
            (distance >= 0.0 && !self.is_empty(tile)).then_some((tile, distance))
        };
        let only = floor.into();
        let floors = self.floor_numbers();
        let hits = (floors.filter(|&floor| only.is_none_or(|only| only == floor))).filter_map(hit);
        let (tile, distance) = hits.min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((tile, ray.get_point(distance)))
    }

    /// Converts a [`MovingBehaviour::velocity`](crate::MovingBehaviour::velocity) to a vector of the same length in 3D
    /// world space.
    pub fn velocity_to_3d(&self, velocity: Vec2) -> Vec3 {
        self.plane().to_world(velocity.extend(0.0))
    }

    /// Projects a vector in 3D world space onto the plane of the map, to give a
    /// [`MovingBehaviour::velocity`](crate::MovingBehaviour::velocity).
    pub fn velocity_to_2d(&self, velocity: Vec3) -> Vec2 {
        self.plane().project(velocity).xy()
    }

    #[inline]
    pub(crate) fn plane(&self) -> &Plane {
        &self.pose.plane
    }

    /// Converts a `Vec2` from the game to a point of the map's plane.
    #[inline]
    pub(crate) fn project_game(&self, point: Vec2, floor: u16) -> Vec2 {
        (self.plane()).project_game(point, || self.floor_height(floor))
    }

    /// Converts a point of the map's plane to world space, at the height of a floor.
    #[cfg(feature = "gizmos")]
    pub(crate) fn on_floor(&self, point: Vec2, floor: u16) -> Vec3 {
        (self.plane()).to_world(point.extend(self.floor_height(floor)))
    }

    /// The distance from one floor to another along the plane's normal, or `None` if they are at the same height.
    pub(crate) fn rise_between(&self, from: u16, to: u16) -> Option<f32> {
        let difference = self.heights.get(to) - self.heights.get(from);
        (difference != 0.0).then_some(difference * self.pose.rise)
    }

    /// The floor that a point is on. On a map without floor heights, this is `assumed`.
    pub(crate) fn floor_of(&self, point: Vec3, assumed: u16) -> u16 {
        if self.heights.are_zero() {
            return assumed;
        }
        self.nearest_floor(point, assumed).unwrap_or(assumed)
    }

    /// The nearest floor that has a tile over or under a point. `preferred` wins a tie.
    fn nearest_floor(&self, point: Vec3, preferred: u16) -> Option<u16> {
        let point = self.plane().project(point);
        let has_tile =
            |&floor: &u16| (self.tile_at(point.xy(), floor)).is_some_and(|at| !self.is_empty(at));
        let gap = |floor| (point.z - self.floor_height(floor)).abs();
        let by_gap = |&a: &u16, &b: &u16| {
            (gap(a).total_cmp(&gap(b))).then((a != preferred).cmp(&(b != preferred)))
        };
        self.floor_numbers().filter(has_tile).min_by(by_gap)
    }

    fn floor_numbers(&self) -> impl Iterator<Item = u16> + use<> {
        (0..=u16::MAX).take(self.grid().floors().len())
    }

    fn floor_height(&self, floor: u16) -> f32 {
        self.pose.height + self.pose.rise * self.heights.get(floor)
    }

    fn centre_and_height(&self, tile: NavPos) -> Vec3 {
        let centre = self.grid_transform(tile.floor).centre(tile);
        centre.extend(self.floor_height(tile.floor))
    }

    fn tile_at(&self, point: Vec2, floor: u16) -> Option<NavPos> {
        Some(self.grid_transform(floor).tile(point)).filter(|&tile| self.grid().contains(tile))
    }

    /// Whether a cell of the map has no tile on any layer.
    fn is_empty(&self, cell: NavPos) -> bool {
        let layers = self.grid().floors()[usize::from(cell.floor)].layers();
        (0..layers).all(|layer| self.grid().symbol_at(cell, layer).is_none())
    }
}
