//! Finds the characters whose cached segment or resting state has become invalid.

use std::sync::Arc;

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::columns::{Changes, for_changed};
use crate::components::{
    Avoidance, Body, Carry, CurrentTile, Drive, Exemptions, Intent, LinkCrossing, Mode,
    MovingBehaviour, NavFloor, Occupant, OnMap, Path, Pathfinder, Seen, StopBefore,
};
use crate::map::{MapChange, MapLookup, MapRef, NavMap, WorldTransforms};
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
    // Siblings are usually stored one after another, and share a `ParentSpace`, so the last one is cached.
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

#[derive(QueryData)]
#[query_data(mutable)]
struct Watched {
    body: &'static mut Body,
    seen: &'static mut Seen,
    intent: &'static Intent,
    exemptions: &'static Exemptions,
    tile: &'static CurrentTile,
    on_map: Option<&'static OnMap>,
}

#[derive(SystemParam)]
pub(super) struct Invalidation<'w, 's> {
    bodies: Query<'w, 's, Watched>,
    avoidances: Changes<'w, 's, Avoidance>,
    occupants: Changes<'w, 's, Occupant>,
    stops: Changes<'w, 's, StopBefore>,
    movings: Changes<'w, 's, MovingBehaviour>,
    paths: Changes<'w, 's, Path>,
    pathfinders: Changes<'w, 's, Pathfinder>,
    on_maps: Changes<'w, 's, OnMap>,
    crossings: Changes<'w, 's, LinkCrossing>,
    floors: Changes<'w, 's, NavFloor>,
}

/// Stores a new value, and returns whether it differs from the old value.
fn is_new<T: PartialEq>(seen: &mut T, value: T) -> bool {
    std::mem::replace(seen, value) != *seen
}

impl Invalidation<'_, '_> {
    pub(super) fn run(&mut self, maps: &mut MapLookup, seconds: f32, carry: &mut Carry) {
        self.compare_components();
        let is_regular = !is_new(&mut carry.seconds, seconds) & maps.compare(carry);
        if is_regular && !maps.any_changed() {
            return;
        }
        for mut own in &mut self.bodies {
            if !is_regular
                || (maps.find(own.on_map)).is_some_and(|map| is_affected(&own.body, own.tile, map))
            {
                own.body.invalidate();
            }
        }
    }

    fn compare_components(&mut self) {
        let bodies = &mut self.bodies;
        compare(&self.movings, bodies, |own, moving| {
            let limits = [moving.max_speed, moving.max_force, moving.wall_margin].map(f32::to_bits);
            // Motion clears a finished steering itself, and the game may then set the same steering again.
            let is_steered = matches!(own.intent.drive, Drive::Steer { .. });
            let has_new_steering = is_new(&mut own.seen.steering, moving.steering) && is_steered
                || is_steered != moving.steering.is_some();
            is_new(&mut own.seen.limits, limits)
                || has_new_steering
                || moving.is_shoved() && !own.intent.drive.is_thrown()
                || moving.velocity != own.body.last_velocity
        });
        compare(&self.avoidances, bodies, |own, &avoidance| {
            is_new(&mut own.seen.avoidance, Some(avoidance))
        });
        compare(&self.occupants, bodies, |own, &occupant| {
            is_new(&mut own.seen.occupant, Some(occupant))
        });
        compare(&self.on_maps, bodies, |own, on_map| {
            is_new(&mut own.seen.on_map, Some(on_map.0))
        });
        // A character that waits at a gate checks the gate on every tick, so only the doors and kinds are compared
        // here.
        compare(&self.stops, bodies, |own, stop| {
            let is_new = own
                .seen
                .stop
                .as_ref()
                .is_none_or(|seen| seen.doors != stop.doors || seen.kinds != stop.kinds);
            is_new
                .then(|| own.seen.stop = Some(Arc::new(stop.clone())))
                .is_some()
        });
        compare(&self.pathfinders, bodies, |own, pathfinder| {
            let options = own.exemptions.options(pathfinder);
            let has_new_options = own.seen.options.as_deref() != Some(options);
            if has_new_options {
                own.seen.options = Some(Arc::new(options.clone()));
            }
            has_new_options || own.body.turn_distance != pathfinder.min_dist_to_move_next_target
        });
        compare(&self.paths, bodies, |own, path| {
            own.seen.path_changes = path.changes;
            true
        });
        compare(&self.crossings, bodies, |_, crossing| {
            crossing.is_under_way()
        });
        compare(&self.floors, bodies, |own, floor| {
            if is_new(&mut own.body.last_floor, floor.0) {
                own.body.note_push();
            }
            false
        });
    }
}

/// Invalidates each character whose component is marked as changed, if `has_changed` agrees.
fn compare<C: Component>(
    changes: &Changes<C>,
    bodies: &mut Query<Watched>,
    has_changed: impl Fn(&mut WatchedItem, &C) -> bool,
) {
    for_changed(changes, |entity, component| {
        if let Ok(mut own) = bodies.get_mut(entity)
            && has_changed(&mut own, component)
        {
            own.body.invalidate();
        }
    });
}

fn is_affected(body: &Body, tile: &CurrentTile, found: &MapRef) -> bool {
    let MapChange::Edited(since) = found.change else {
        return found.change == MapChange::All;
    };
    let changes = &found.map.changes;
    match &body.mode {
        _ if changes.edited <= since => false,
        Mode::Walking(segment) => !segment.is_single_step || changes.touched(segment.tile, since),
        _ => body.size > 1 || tile.get().is_none_or(|tile| changes.touched(tile, since)),
    }
}
