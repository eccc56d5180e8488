//! The fast path: characters at rest, and those at full speed inside a segment. It reads whole table columns.
//!
//! It does exactly what `character` would, which `tests/characters/crowds.rs` checks bit for bit.

use bevy::ecs::change_detection::ContiguousMut;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use crate::components::{Body, CurrentTile, Mode, PathfindingPaused, VelocityOnly};
use crate::map::local_position;

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(super) struct Cruiser {
    entity: Entity,
    body: &'static mut Body,
    transform: &'static mut Transform,
    tile: &'static mut CurrentTile,
    paused: Has<PathfindingPaused>,
    velocity_only: Has<VelocityOnly>,
    is_child: Has<ChildOf>,
}

/// Moves all that it can, and lists the others.
pub(super) fn run(mut characters: Query<Cruiser>, others: &mut Vec<Entity>) {
    if let Ok(tables) = characters.contiguous_iter_mut() {
        return tables.for_each(|table| run_table(table, others));
    }
    // The game disables entities by a sparse component, so a table's rows do not all match.
    others.extend(characters.iter().map(|character| character.entity));
}

fn run_table(mut table: CruiserContiguousItem, others: &mut Vec<Entity>) {
    let may_cruise = !table.paused && !table.velocity_only;
    let (transforms, mut moved) = ContiguousMut::bypass_change_detection_split(table.transform);
    let (tiles, mut entered) = ContiguousMut::bypass_change_detection_split(table.tile);
    let now = moved.this_run();
    let (moved, entered) = (moved.changed_mut(), entered.changed_mut());
    let bodies = table.body.bypass_change_detection();
    for (row, (body, transform)) in bodies.iter_mut().zip(transforms).enumerate() {
        let is_undisturbed = body.last_local == local_position(transform)
            && (table.is_child || body.parent.is_none());
        match &mut body.mode {
            Mode::Resting if is_undisturbed => continue,
            Mode::Walking(segment)
                if is_undisturbed && may_cruise && segment.cruises(body.path_limit) =>
            {
                let remaining = segment.remaining - segment.speed;
                if remaining < segment.enters_tile {
                    (tiles[row].0, entered[row]) = (Some(segment.tile), now);
                    segment.note_entered();
                }
                if remaining > segment.leaves_tile {
                    segment.remaining = remaining;
                    let position = segment.position();
                    body.set_position(position, transform);
                    moved[row] = now;
                    continue;
                }
            }
            _ => {}
        }
        others.push(table.entity[row]);
    }
}
