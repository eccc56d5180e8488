//! Ticks the characters of one table, in batches that stay in the cache.

use std::hint::black_box;

use bevy::prelude::*;
use prefetch_index::prefetch_index;

use super::character::{CharacterContiguousItem, CharacterItem, MotionContext};
use super::cruise::cruise;
use crate::columns::Column;
use crate::controls::GateColumns;

const BATCH: usize = 256;

/// In each batch, the characters that can take the fast path move first, and then the others take a full tick. Carriers
/// of obstacles are only added to `carriers`, because the order of their ticks matters.
pub(super) fn tick_table(
    table: CharacterContiguousItem,
    context: &mut MotionContext,
    carriers: &mut Vec<Entity>,
) {
    let (mut bodies, mut transforms) = (Column::new(table.body), Column::new(table.transform));
    let (mut movings, mut floors) = (Column::new(table.moving), Column::new(table.floor));
    let (mut tiles, mut paths) = (Column::new(table.tile), table.path.map(Column::new));
    let (mut intents, mut records) = (Column::new(table.intent), Column::new(table.record));
    let (mut givens, mut trails) = (Column::new(table.given), table.trail.map(Column::new));
    let mut crossings = Column::new(table.crossing);
    let mut gates = GateColumns::new(table.gates);
    // A carrier must check for other carriers at each edge, and a trail must record each cell.
    let may_walk = !table.velocity_only && table.obstacle.is_none() && trails.is_none();
    let mut others = Vec::with_capacity(BATCH);
    for start in (0..table.entity.len()).step_by(BATCH) {
        let batch = start..table.entity.len().min(start + BATCH);
        others.extend(batch.filter(|&row| {
            !cruise(
                bodies.get_mut(row),
                transforms.get_mut(row),
                tiles.get_mut(row),
                may_walk,
                None,
                table.is_child,
            )
        }));
        if table.obstacle.is_some() {
            carriers.extend(others.drain(..).map(|row| table.entity[row]));
        }
        // Paths are scattered over the heap. Prefetching them in one short loop overlaps their cache misses.
        for &row in &others {
            prefetch_index(movings.values(), row);
            prefetch_index(givens.values(), row);
            if let Some(paths) = &paths {
                let (path, corridor) = (&paths.values()[row], &paths.values()[row].corridor);
                prefetch_index(corridor.tiles(), corridor.cursor() + 1);
                prefetch_index(corridor.tiles(), corridor.cursor() + 3);
                black_box((corridor.validated(), path.state()));
            }
        }
        for row in others.drain(..) {
            let mut character = CharacterItem {
                entity: table.entity[row],
                id: &table.id[row],
                body: bodies.get_mut(row),
                transform: transforms.get_mut(row),
                moving: movings.get_mut(row),
                floor: floors.get_mut(row),
                tile: tiles.get_mut(row),
                path: paths.as_mut().map(|paths| paths.get_mut(row)),
                pathfinder: &table.pathfinder[row],
                on_map: table.on_map.as_ref().map(|on_maps| &on_maps[row]),
                intent: intents.get_mut(row),
                record: records.get_mut(row),
                given: givens.get_mut(row),
                crossing: crossings.get_mut(row),
                gates: gates.get_mut(row),
                exemptions: &table.exemptions[row],
                target: table.target.as_ref().map(|targets| &targets[row]),
                planner: table.planner.as_ref().map(|planners| &planners[row]),
                occupant: None,
                avoidance: None,
                obstacle: None,
                trail: trails.as_mut().map(|trails| trails.get_mut(row)),
                paused: table.paused,
                velocity_only: table.velocity_only,
                is_child: table.is_child,
            };
            character.tick_alone(context);
        }
    }
}
