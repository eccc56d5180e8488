//! What `Lockstep` adds to a tick, and what a snapshot and a rollback of `bevy_ggrs` cost.

use std::time::Instant;

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy_ggrs::{LoadWorld, SaveWorld, SnapshotPlugin};
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::Bench;
use crate::Result;
use crate::game::{Game, TILE, pace, quantile};
use crate::report::{Table, Target};

const SIDE: i32 = 512;
const CHARACTERS: usize = 1000;
const TICKS: usize = 3000;
const NOTE: &str = "A thousand characters with `Pathfinder::optimal()`, a third of each body, on 512×512 with 1,500 short walls. \
    Each tick two get an order to a random tile, and every tenth a cell is edited. The two games take their ticks in turn, on \
    one thread. Snapshots are then taken and restored with no edits.";

pub fn run(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(NOTE);
    for (name, swamps) in [("even ground", 0), ("with 400 swamps", 400)] {
        table.column(name);
        let mut games = [Busy::new(swamps, false)?, Busy::new(swamps, true)?];
        let mut ticks = [vec![], vec![]];
        for tick in 0..bench.scaled(TICKS) {
            for (game, times) in games.iter_mut().zip(&mut ticks) {
                times.push(game.play(tick % 10 == 0)?);
            }
        }
        let [default, lockstep] = ticks
            .each_ref()
            .map(|times| times.iter().sum::<f64>() / times.len() as f64);
        table.figure("default: mean tick, µs", default);
        table.figure("`Lockstep`: mean tick, µs", lockstep);
        table.judged(
            "`Lockstep` / default",
            lockstep / default,
            Target::AtMost(1.5),
        );
        table.figure("default: longest tick, µs", quantile(&mut ticks[0], 1.0));
        table.figure("`Lockstep`: longest tick, µs", quantile(&mut ticks[1], 1.0));
        let [default, busy] = &mut games;
        table.count(
            "default: searching at the end",
            default.game.count(PathStatus::is_searching),
        );
        table.count(
            "`Lockstep`: searching at the end",
            busy.game.count(PathStatus::is_searching),
        );

        let (mut saves, mut loads) = (Vec::new(), Vec::new());
        for _ in 0..bench.scaled(200) {
            let usual = busy.game.tick();
            saves.push(busy.time(SaveWorld));
            // The first tick after a rollback takes up what that has put back.
            loads.push(busy.time(LoadWorld) + busy.game.tick() - usual);
        }
        let (save, load) = (quantile(&mut saves, 0.5), quantile(&mut loads, 0.5));
        table.figure("a snapshot, µs", save);
        table.figure("a rollback, µs", load);
        table.judged(
            "both / a mean tick",
            (save + load) / lockstep,
            Target::AtMost(2.0),
        );
    }
    Ok(table)
}

struct Busy {
    game: Game,
    rng: Rng,
    characters: Vec<Entity>,
}

fn any_tile(rng: &mut Rng) -> NavPos {
    NavPos::new(rng.i32(0..SIDE), rng.i32(0..SIDE))
}

impl Busy {
    fn new(swamps: usize, is_lockstep: bool) -> Result<Self> {
        let (mut grid, mut rng) = (NavGrid::new(SIDE as u32, SIDE as u32)?, Rng::with_seed(9));
        for index in 0..swamps + 1500 {
            let [width, height] =
                [[8, 8], [12, 1], [1, 12]][if index < swamps { 0 } else { 1 + index % 2 }];
            let corner = NavPos::new(rng.i32(0..SIDE - width), rng.i32(0..SIDE - height));
            for tile in crate::maps::rectangle(corner, width, height) {
                match index < swamps {
                    true => grid.set_weight(tile, 3.0)?,
                    false => grid.set_blocked(tile, true)?,
                }
            }
        }
        let mut game = Game::bare();
        game.0.add_plugins(PathfindingPlugin::default());
        if is_lockstep {
            game.0
                .add_plugins((SnapshotPlugin, PathfindingRollbackPlugin));
        }
        for (_, schedule) in game.0.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        let mut characters = Vec::new();
        while characters.len() < CHARACTERS {
            let [from, to] = [(); 2].map(|()| any_tile(&mut rng));
            if grid.is_walkable(from) {
                let mut character =
                    game.send(from, to, (Pathfinder::optimal(), pace(rng.u8(10..=30))));
                characters.push(match characters.len() % 3 {
                    0 => character.id(),
                    1 => character.insert(Occupant::default()).id(),
                    _ => character.insert(Avoidance::new(0.35 * TILE)).id(),
                });
            }
        }
        game.0
            .world_mut()
            .spawn(NavMap::new(grid, Vec2::splat(TILE)));
        Ok(Self {
            game,
            rng,
            characters,
        })
    }

    fn play(&mut self, edits: bool) -> Result<f64> {
        for _ in 0..2 {
            let (who, to) = (
                self.characters[self.rng.usize(..CHARACTERS)],
                any_tile(&mut self.rng),
            );
            self.game
                .0
                .world_mut()
                .entity_mut(who)
                .insert(TargetPos::tile(to));
        }
        if edits {
            self.game
                .map()
                .grid_mut()
                .set_blocked(any_tile(&mut self.rng), self.rng.bool())?;
        }
        Ok(self.game.tick())
    }

    fn time(&mut self, schedule: impl ScheduleLabel) -> f64 {
        let start = Instant::now();
        self.game.0.world_mut().run_schedule(schedule);
        start.elapsed().as_secs_f64() * 1e6
    }
}
