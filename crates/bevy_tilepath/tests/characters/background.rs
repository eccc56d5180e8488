//! Searches on other threads. Nothing here depends on how fast those are.

use std::time::Duration;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use crate::game::{Game, TILE, at, maze, standing_on};

const SIDE: i32 = 65;

fn in_background(grid: NavGrid, threads: usize) -> Game {
    let mut game = Game::on(grid);
    game.app
        .insert_resource(BackgroundSearch::default().with_threads(threads));
    game
}

fn rough(rng: &mut Rng) -> NavGrid {
    let mut grid = NavGrid::new(SIDE as u32, SIDE as u32).unwrap();
    for cell in 0..SIDE * SIDE {
        grid.set_weight(at(cell % SIDE, cell / SIDE), rng.u8(1..5).into())
            .unwrap();
    }
    grid
}

/// Sends each from the bottom row to the top one.
fn send_across(
    game: &mut Game,
    rng: &mut Rng,
    count: usize,
    speed: f32,
) -> Vec<(Entity, NavPos, NavPos)> {
    let send = |_| {
        let (from, to) = (at(rng.i32(0..SIDE), 0), at(rng.i32(0..SIDE), SIDE - 1));
        let moving = MovingBehaviour::new(speed, speed * 100.0);
        (
            game.spawn((
                standing_on(from),
                TargetPos::tile(to),
                Pathfinder::optimal(),
                moving,
            )),
            from,
            to,
        )
    };
    (0..count).map(send).collect()
}

/// Leaves the other threads some time between ticks, as a game does.
#[track_caller]
fn until(game: &mut Game, mut done: impl FnMut(&mut Game) -> bool) {
    game.until(|game| {
        std::thread::sleep(Duration::from_millis(1));
        done(game)
    });
}

#[test]
fn routes_weigh_the_same_on_any_number_of_threads_and_with_none() {
    for threads in [0, 1, 3] {
        let mut rng = Rng::with_seed(1);
        let grid = rough(&mut rng);
        let mut game = in_background(grid.clone(), threads);
        let sent = send_across(&mut game, &mut rng, 100, 1.0);
        until(&mut game, |game| {
            game.heard::<ComputedPath>().len() == sent.len()
        });
        for (who, from, to) in sent {
            let route = game
                .heard::<ComputedPath>()
                .iter()
                .find(|route| route.entity == who)
                .unwrap();
            assert_eq!(
                route.total_weight,
                grid.find_route(from, to, &SearchOptions::optimal())
                    .total_weight()
            );
        }
    }
}

#[test]
fn the_budget_limits_neither_its_searches_nor_its_preparation() {
    let mut rng = Rng::with_seed(2);
    let mut game = in_background(rough(&mut rng), 2);
    // On this thread the search would take longer than `until` waits.
    game.app.insert_resource(SearchBudget::new(1));
    let options = SearchOptions::optimal().with_size(2);
    game.spawn((
        standing_on(at(0, 0)),
        TargetPos::tile(at(60, 60)),
        Pathfinder::optimal().with_options(options),
    ));
    until(&mut game, |game| {
        !game.outcomes().is_empty() && game.grid().is_prepared()
    });
    assert_eq!(game.outcomes(), [RouteOutcome::Found]);
}

#[test]
fn all_arrive_and_none_enters_a_wall_on_a_map_that_is_edited_on_every_tick() {
    let mut rng = Rng::with_seed(3);
    let mut game = in_background(rough(&mut rng), 2);
    let sent = send_across(&mut game, &mut rng, 60, 20.0 * TILE);
    let mut walls = std::collections::VecDeque::new();
    until(&mut game, |game| {
        let tiles: Vec<_> = sent.iter().map(|&(who, ..)| game.tile(who)).collect();
        assert!(tiles.iter().all(|&tile| game.grid().is_walkable(tile)));
        let wall = at(rng.i32(0..SIDE), rng.i32(1..SIDE - 1));
        if tiles
            .iter()
            .all(|tile| tile.x.abs_diff(wall.x).max(tile.y.abs_diff(wall.y)) > 1)
        {
            game.block(wall, true);
            walls.push_back(wall);
        }
        if walls.len() > 100 {
            game.block(walls.pop_front().unwrap(), false);
        }
        sent.iter()
            .all(|&(who, ..)| game.state(who) == PathState::Arrived)
    });
}

#[test]
fn no_order_is_lost_when_it_is_turned_off_or_the_map_is_replaced() {
    let changes: [fn(&mut Game); 4] = [
        |game| _ = game.app.world_mut().remove_resource::<BackgroundSearch>(),
        |game| {
            _ = game
                .app
                .insert_resource(BackgroundSearch::default().with_threads(3))
        },
        |game| *game.grid_mut() = maze(SIDE),
        |game| {
            _ = game
                .entity(game.map)
                .insert(NavMap::new(maze(SIDE), Vec2::splat(TILE)))
        },
    ];
    for change in changes {
        let mut rng = Rng::with_seed(4);
        let mut game = in_background(rough(&mut rng), 1);
        let sent = send_across(&mut game, &mut rng, 100, 1.0);
        game.run(1);
        change(&mut game);
        until(&mut game, |game| {
            sent.iter().all(|&(who, _, to)| {
                let tiles = game.get::<Path>(who).tiles();
                tiles.last() == Some(&to) && tiles.iter().all(|&tile| game.grid().is_walkable(tile))
            })
        });
    }
}

#[test]
fn only_the_last_of_two_orders_is_answered() {
    let mut rng = Rng::with_seed(5);
    let mut game = in_background(rough(&mut rng), 2);
    let sent = send_across(&mut game, &mut rng, 100, 1.0);
    game.run(1);
    game.forget::<ComputedPath>();
    sent.iter()
        .for_each(|&(who, ..)| game.order(who, at(64, 40)));
    until(&mut game, |game| game.outcomes().len() >= sent.len());
    assert!(
        sent.iter()
            .all(|&(who, ..)| game.get::<Path>(who).tiles().last() == Some(&at(64, 40)))
    );
}
