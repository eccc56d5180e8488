//! How soon a group is under way, and what its shared search costs its routes.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::{Bench, OPTIMAL};
use crate::Result;
use crate::game::{Game, TILE};
use crate::maps::{Map, rectangle, variants};
use crate::measure::timed;
use crate::report::{Table, Target};

const COUNT: usize = 200;

pub fn run(_: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note("Two hundred discs are sent from one corner of an open 256×256 to a box in the other, under the default budget.");
    let even = Map::filled(256, 256, 1);
    for (name, map) in [
        ("patches", variants::weighted(&even, 16)),
        ("cell by cell", variants::weighted(&even, 1)),
        ("even", even),
    ] {
        table.column(name);
        let (grid, starts): (_, Vec<_>) =
            (map.grid()?, rectangle(NavPos::new(5, 5), 10, 20).collect());
        let mut game = Game::on(grid.clone()).in_line();
        let place =
            |tile: &NavPos| Transform::from_xyz(tile.x as f32 * TILE, tile.y as f32 * TILE, 0.0);
        let members = starts.iter().map(|tile| {
            (
                place(tile),
                Avoidance::new(0.35 * TILE),
                Pathfinder::optimal(),
            )
        });
        let members: Vec<_> = game.0.world_mut().spawn_batch(members).collect();
        game.tick();
        let order = GroupOrder::new(members, NavPos::new(240, 240)).with_formation(Formation::Box);
        table.figure(
            "giving the order: µs",
            timed(|| order.apply(game.0.world_mut())).1,
        );
        let (mut ticks, mut set_off, mut longest) = (0, None, 0.0_f64);
        while ticks == 0 || game.count(PathStatus::is_searching) > 0 {
            (ticks, longest) = (ticks + 1, longest.max(game.tick()));
            set_off = set_off.or((game.count(|status| status.state() == PathState::Walking)
                == COUNT)
                .then_some(ticks));
        }
        table.judged(
            "ticks until all walk",
            set_off.unwrap_or(ticks) as f64,
            Target::AtMost(3.0),
        );
        table.count("ticks until all have their routes", ticks);
        table.figure("longest of those ticks: µs", longest);
        let routes: Vec<_> = game
            .0
            .world_mut()
            .resource_mut::<Messages<ComputedPath>>()
            .drain()
            .collect();
        let alone = |route: &ComputedPath| {
            let tiles = game.0.world().get::<Path>(route.entity)?.tiles();
            Some(grid.find_route(*tiles.first()?, *tiles.last()?, OPTIMAL))
        };
        let best: Vec<_> = routes.iter().filter_map(alone).collect();
        if best.len() != COUNT {
            table.fault(format_args!("{} have routes", best.len()));
        }
        let steps = [
            routes.iter().map(|route| route.steps).sum::<u32>(),
            best.iter().map(Route::steps).sum(),
        ];
        table.figure(
            "steps / those of 200 searches",
            f64::from(steps[0]) / f64::from(steps[1]),
        );
        let ratios = || {
            routes
                .iter()
                .zip(&best)
                .map(|(route, best)| route.total_weight / best.total_weight())
        };
        table.figure(
            "weight / the least: mean",
            ratios().sum::<f64>() / COUNT as f64,
        );
        table.figure("weight / the least: worst", ratios().fold(0.0, f64::max));
    }
    Ok(table)
}
