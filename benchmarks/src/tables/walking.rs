//! What a tick costs when everybody already has a path.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::Bench;
use crate::Result;
use crate::game::{Game, quantile};
use crate::report::{Table, Target};

const SIDE: i32 = 128;
/// Ticks in a row for one app, which its caches then suit. All of them end before the shortest walk does.
const TICKS: usize = 60;
const ROUNDS: usize = 8;
const NOTE: &str = "Wall time of the whole of `FixedUpdate`, with no executor overhead on either side: the lowest of eight \
    interleaved medians of 60 ticks. Characters cross a 128×128 map with a tenth of its cells blocked, at 80 to 120 \
    units a second on 16-unit tiles. Both run on one thread.";

#[derive(Component)]
struct Velocity(Vec2);

pub fn run(_: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(NOTE);
    for count in [10_000, 100_000] {
        table.column(&count.to_string());
        let mut games = [baseline(count), crowd(count, true)?, crowd(count, false)?];
        let mut best = [f64::INFINITY; 3];
        for _ in 0..ROUNDS {
            for (game, best) in games.iter_mut().zip(&mut best) {
                let mut ticks: Vec<_> = (0..TICKS).map(|_| game.tick()).collect();
                *best = best.min(quantile(&mut ticks, 0.5));
            }
        }
        for (game, state) in games[1..]
            .iter_mut()
            .zip([PathState::Walking, PathState::Arrived])
        {
            let strays = game.count(|status| status.state() != state);
            if strays > 0 {
                table.fault(format_args!("{strays} of {count} are not {state:?}"));
            }
        }
        let [baseline, walking, resting] = best;
        table.figure("adding velocity: µs", baseline);
        table.figure("walking: µs", walking);
        table.figure("walking: ns each", walking * 1e3 / count as f64);
        table.figure("at rest: ns each", resting * 1e3 / count as f64);
        table.figure("walking / adding velocity", walking / baseline);
        if count == 10_000 {
            table.judged("the same, judged", walking / baseline, Target::AtMost(25.0));
        }
    }
    Ok(table)
}

fn baseline(count: usize) -> Game {
    let add_velocity = |mut bodies: Query<(&mut Transform, &Velocity)>, time: Res<Time>| {
        for (mut transform, velocity) in &mut bodies {
            transform.translation += (velocity.0 * time.delta_secs()).extend(0.0);
        }
    };
    let mut game = Game::bare();
    game.0.add_systems(FixedUpdate, add_velocity);
    game.0
        .world_mut()
        .spawn_batch((0..count).map(|_| (Transform::default(), Velocity(Vec2::ONE))));
    game.in_line()
}

/// Characters that all have their paths, on a map that has been prepared.
fn crowd(count: usize, walks: bool) -> Result<Game> {
    let mut rng = Rng::with_seed(3);
    let mut grid = NavGrid::new(SIDE as u32, SIDE as u32)?;
    for _ in 0..SIDE * SIDE / 10 {
        grid.set_blocked(NavPos::new(rng.i32(0..SIDE), rng.i32(0..SIDE)), true)?;
    }
    let mut reach = MovementRange::new(NavPos::new(SIDE / 2, SIDE / 2), f64::MAX, super::OPTIMAL);
    reach.advance(&grid, u32::MAX);
    let band = |left: i32| -> Vec<_> {
        let cells = reach.cells().map(|(tile, _)| tile);
        cells
            .filter(|tile| (left..left + 28).contains(&tile.x))
            .collect()
    };
    let (west, east) = (band(0), band(SIDE - 28));
    let mut game = Game::on(grid).in_line();
    game.0.insert_resource(SearchBudget::new(u32::MAX));
    for _ in 0..count {
        let from = west[rng.usize(..west.len())];
        let to = if walks {
            east[rng.usize(..east.len())]
        } else {
            from
        };
        let moving = MovingBehaviour::new(80.0 + 40.0 * rng.f32(), 4000.0);
        game.send(from, to, (Pathfinder::optimal(), moving));
    }
    game.tick();
    game.0.insert_resource(SearchBudget::default());
    Ok(game)
}
