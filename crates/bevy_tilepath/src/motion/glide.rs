//! The lean pass over all characters. It finds those that nothing has disturbed, and hands them to `rows`.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use super::body::{Body, Mode};
use super::rows::Rows;
use crate::columns::{Column, for_changed};
use crate::map::{Atlas, LastSeen};
use crate::{
    CurrentTile, MovingBehaviour, NavFloor, OnMap, Path, Pathfinder, PathfindingPaused,
    VelocityOnly,
};

#[derive(Default)]
pub(super) struct Glide {
    /// The characters that are left for `step`.
    pub(super) unsettled: Vec<Entity>,
    maps: LastSeen,
    seconds: f32,
}

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(super) struct Character {
    entity: Entity,
    body: &'static mut Body,
    transform: &'static mut Transform,
    moving: &'static mut MovingBehaviour,
    tile: &'static mut CurrentTile,
    path: Option<&'static mut Path>,
    floor: Ref<'static, NavFloor>,
    pathfinder: Ref<'static, Pathfinder>,
    on_map: Option<Ref<'static, OnMap>>,
    paused: Has<PathfindingPaused>,
    velocity_only: Has<VelocityOnly>,
    is_child: Has<ChildOf>,
}

impl Glide {
    pub(super) fn run(
        &mut self,
        mut characters: Query<Character>,
        atlas: &mut Atlas,
        seconds: f32,
    ) {
        let same_length = std::mem::replace(&mut self.seconds, seconds) == seconds;
        let is_regular = atlas.since(&mut self.maps) && same_length;
        if seconds <= 0.0 {
            return;
        }
        // There are no whole columns in a game that disables entities by a sparse component.
        if let (true, Ok(tables)) = (is_regular, characters.contiguous_iter_mut()) {
            return tables.for_each(|table| self.table(table, atlas));
        }
        for mut character in &mut characters {
            character.body.unsettle();
            self.unsettled.push(character.entity);
        }
    }

    fn table(&mut self, mut table: CharacterContiguousItem, atlas: &Atlas) {
        let bodies = table.body.bypass_change_detection();
        let (movings, paths) = (Column::new(table.moving), table.path.map(Column::new));
        if table.velocity_only {
            // The game moves them, so no rail lasts.
            let rolls = |body: &&mut Body| matches!(body.mode, Mode::Rolling(_));
            bodies.iter_mut().filter(rolls).for_each(Body::unsettle);
        }
        let mut unsettle = |row: usize| bodies[row].unsettle();
        movings.for_changed(&mut unsettle);
        paths
            .iter()
            .for_each(|paths| paths.for_changed(&mut unsettle));
        for_changed(&table.floor, &mut unsettle);
        for_changed(&table.pathfinder, &mut unsettle);
        table
            .on_map
            .iter()
            .for_each(|on_map| for_changed(on_map, &mut unsettle));
        let mut rows = Rows {
            entities: table.entity,
            bodies,
            transforms: Column::new(table.transform),
            movings,
            tiles: Column::new(table.tile),
            paths,
            pathfinders: &table.pathfinder,
            on_maps: table.on_map.as_deref(),
            atlas,
            paused: table.paused,
            is_child: table.is_child,
            seconds: self.seconds,
        };
        rows.advance(&mut self.unsettled);
    }
}
