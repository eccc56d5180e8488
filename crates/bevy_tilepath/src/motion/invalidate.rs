//! Finds the characters whose cached segment, or whose rest, no longer holds.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::columns::{Changes, for_changed};
use crate::components::{
    Avoidance, Body, CurrentTile, Mode, MovingBehaviour, NavFloor, Occupant, OnMap, Path,
    Pathfinder, StopBefore,
};
use crate::map::{MapChange, MapLookup, MapRef, NavMap, SeenMaps, WorldTransforms};
use crate::space::ParentSpace;

/// Parents' transforms cannot be read while their children's are being written, so they are copied first.
pub(super) fn copy_parents(
    mut children: Query<(&ChildOf, &mut Body, Option<&OnMap>)>,
    maps: Query<(Entity, &NavMap)>,
    transforms: WorldTransforms,
) {
    if children.is_empty() {
        return;
    }
    let maps = MapLookup::new(maps);
    // Siblings mostly come one after another, and share their space.
    let (mut last, mut space) = (None, None);
    for (child_of, mut body, on_map) in &mut children {
        let (parent, plane) = (
            child_of.parent(),
            maps.plane(on_map).unwrap_or(body.plane()),
        );
        if (last.as_ref()).is_none_or(|(own, own_plane)| (*own, own_plane) != (parent, plane)) {
            last = Some((parent, *plane));
            space = ParentSpace::new(&transforms.get(parent), *plane);
        }
        body.has_parent = true;
        body.set_space(space.as_ref());
    }
}

#[derive(SystemParam)]
pub(super) struct Invalidation<'w, 's> {
    bodies: Query<
        'w,
        's,
        (
            &'static mut Body,
            &'static CurrentTile,
            Option<&'static OnMap>,
        ),
    >,
    avoidances: Changes<'w, 's, Avoidance>,
    occupants: Changes<'w, 's, Occupant>,
    stops: Changes<'w, 's, StopBefore>,
    movings: Changes<'w, 's, MovingBehaviour>,
    paths: Changes<'w, 's, Path>,
    pathfinders: Changes<'w, 's, Pathfinder>,
    on_maps: Changes<'w, 's, OnMap>,
    floors: Changes<'w, 's, NavFloor>,
    seen: Local<'s, SeenMaps>,
    seconds: Local<'s, f32>,
}

impl Invalidation<'_, '_> {
    pub(super) fn run(&mut self, maps: &mut MapLookup, seconds: f32) {
        let mut invalidate = |entity| {
            if let Ok((mut body, ..)) = self.bodies.get_mut(entity) {
                body.invalidate();
            }
        };
        for_changed(&self.movings, |entity, _| invalidate(entity));
        for_changed(&self.avoidances, |entity, _| invalidate(entity));
        for_changed(&self.occupants, |entity, _| invalidate(entity));
        for_changed(&self.stops, |entity, _| invalidate(entity));
        for_changed(&self.paths, |entity, _| invalidate(entity));
        for_changed(&self.pathfinders, |entity, _| invalidate(entity));
        for_changed(&self.on_maps, |entity, _| invalidate(entity));
        for_changed(&self.floors, |entity, _| {
            if let Ok((mut body, ..)) = self.bodies.get_mut(entity) {
                body.note_push();
            }
        });

        let same_tick_length = std::mem::replace(&mut *self.seconds, seconds) == seconds;
        let is_regular = maps.compare(&mut self.seen) && same_tick_length;
        if is_regular && !maps.any_changed() {
            return;
        }
        for (mut body, tile, on_map) in &mut self.bodies {
            if !is_regular || (maps.find(on_map)).is_some_and(|map| is_affected(&body, tile, map)) {
                body.invalidate();
            }
        }
    }
}

fn is_affected(body: &Body, tile: &CurrentTile, found: &MapRef) -> bool {
    let MapChange::Edited(since) = found.change else {
        return found.change == MapChange::All;
    };
    let changes = &found.map.changes;
    match &body.mode {
        Mode::Walking(segment) => !segment.is_single_step || changes.touched(segment.tile, since),
        _ => body.size > 1 || tile.get().is_none_or(|tile| changes.touched(tile, since)),
    }
}
