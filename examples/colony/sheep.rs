//! Sheep graze, and run from any raider that they see.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::raiders::Raider;
use super::{Busy, Colony, Kind, walker};

/// The two speeds of a sheep, in world units per second.
const AMBLE: f32 = 20.0;
const BOLT: f32 = 90.0;
/// A sheep flees from a raider that is within this many tiles.
const FRIGHT: i32 = 4;
/// It runs until every raider is this many tiles away.
const SAFE: f32 = 7.0;

#[derive(Component, Reflect, Default)]
#[reflect(Component)]
pub struct Sheep {
    is_fleeing: bool,
}

pub fn sheep(index: i32) -> impl Bundle {
    let options = SearchOptions::optimal().with_forbidden_kinds(["door", "field", "floor"]);
    let body = walker(Kind::Sheep, AMBLE, options);
    (
        body,
        Sheep::default(),
        Busy(0.4 * index as f32),
        Occupant::default().with_priority(-1),
    )
}

pub fn graze_or_flee(
    mut commands: Commands,
    mut flock: Query<(
        Entity,
        &mut Sheep,
        &mut Busy,
        &mut MovingBehaviour,
        &CurrentTile,
    )>,
    raiders: Query<(Entity, &CurrentTile), With<Raider>>,
    world: Single<(&NavMap, &mut Colony)>,
) {
    let (map, mut colony) = world.into_inner();
    for (entity, mut sheep, mut busy, mut moving, tile) in &mut flock {
        let frightens = |there: NavPos| {
            let is_near = |here: &NavPos| {
                IVec2::new(here.x - there.x, here.y - there.y).length_squared() <= FRIGHT.pow(2)
            };
            tile.get()
                .filter(is_near)
                .is_some_and(|here| map.grid().can_see(here, there))
        };
        if raiders
            .iter()
            .filter_map(|(_, tile)| tile.get())
            .any(frightens)
        {
            busy.0 = 3.0;
            if !std::mem::replace(&mut sheep.is_fleeing, true) {
                let all =
                    TargetPos::any_of(raiders.iter().map(|(raider, _)| TargetPos::entity(raider)));
                commands
                    .entity(entity)
                    .insert(TargetPos::within(all, SAFE..));
                moving.max_speed = BOLT;
                debug!("a sheep flees");
            }
        } else if busy.0 == 0.0 || sheep.is_fleeing && raiders.is_empty() {
            commands
                .entity(entity)
                .insert(TargetPos::wander(3.0, colony.next_seed()));
            (sheep.is_fleeing, moving.max_speed, busy.0) = (false, AMBLE, 4.5);
        }
    }
}

pub fn turn_sprites(mut flock: Query<(&NavFacing, &mut Sprite), With<Sheep>>) {
    for (facing, mut sprite) in &mut flock {
        sprite.flip_x = facing.direction().x > 0.0;
    }
}
