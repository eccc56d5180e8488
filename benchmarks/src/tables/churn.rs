//! Whether memory levels off while characters, orders, obstacles and walls come and go.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::Bench;
use crate::Result;
use crate::game::{Game, TILE};
use crate::measure::allocated;
use crate::report::{Table, Target};

const SIDE: i32 = 64;
const CROWD: usize = 300;
/// The ticks of each quarter of the run.
const QUARTER: usize = 10_000;
const NOTE: &str = "300 characters of every kind on a 64×64 map. On each tick one is replaced, two get new orders, and a \
    cell is blocked or freed. Each figure is the highest heap of a quarter of the run.";

pub fn run(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(NOTE);
    table.column(&format!("{} ticks", 4 * bench.scaled(QUARTER)));
    let (before, rng) = (allocated(), &mut Rng::with_seed(9));
    let mut game = Game::on(NavGrid::new(SIDE as u32, SIDE as u32)?);
    let mut crowd: Vec<_> = (0..CROWD).map(|_| spawn(game.0.world_mut(), rng)).collect();
    let mut peaks = [0.0_f64; 4];
    for (quarter, peak) in (1..).zip(&mut peaks) {
        for _ in 0..bench.scaled(QUARTER) {
            meddle(game.0.world_mut(), &mut crowd, rng)?;
            // A whole frame, since that is what clears Bevy's own messages.
            game.0.update();
            game.tick();
            *peak = peak.max(allocated().saturating_sub(before) as f64 / 1e6);
        }
        table.figure(&format!("quarter {quarter}: MB"), *peak);
    }
    table.judged("last / second", peaks[3] / peaks[1], Target::AtMost(1.2));
    Ok(table)
}

fn any_tile(rng: &mut Rng) -> NavPos {
    NavPos::new(rng.i32(0..SIDE), rng.i32(0..SIDE))
}

fn spawn(world: &mut World, rng: &mut Rng) -> Entity {
    let tile = any_tile(rng);
    let place = Transform::from_xyz(tile.x as f32 * TILE, tile.y as f32 * TILE, 0.0);
    let mut character = world.spawn((place, TargetPos::tile(any_tile(rng))));
    match rng.u8(..10) {
        0 => character.insert(NavObstacle::default()),
        1 => character.insert(NavRange::new(5.0)),
        2 => character.insert(Pathfinder::optimal().with_flow_field(true)),
        3..6 => character.insert(Pathfinder::default()),
        _ => character.insert(Pathfinder::optimal()),
    }
    .id()
}

fn meddle(world: &mut World, crowd: &mut [Entity], rng: &mut Rng) -> Result<()> {
    let newcomer = spawn(world, rng);
    world.despawn(std::mem::replace(&mut crowd[rng.usize(..CROWD)], newcomer));
    for order in [TargetPos::tile(any_tile(rng)), TargetPos::entity(newcomer)] {
        world.entity_mut(crowd[rng.usize(..CROWD)]).insert(order);
    }
    let mut map = world.query::<&mut NavMap>().single_mut(world)?;
    Ok(map
        .grid_mut()
        .set_blocked(any_tile(rng), rng.u8(..6) == 0)?)
}
