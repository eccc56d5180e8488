//! Obstacles that are copied, dropped or carried about.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

#[test]
fn a_copy_of_the_grid_brings_back_no_obstacle_of_an_entity() {
    for whole_map in [false, true] {
        let mut game = Game::new("....");
        let gone = game.spawn((NavObstacle::default(), standing_on(at(0, 0))));
        let moved = game.spawn((NavObstacle::default(), standing_on(at(1, 0))));
        game.grid_mut().add_obstacle([at(3, 0)]);
        game.run(1);
        let copy = game.grid().clone();
        game.entity(gone).despawn();
        game.put(moved, centre(at(2, 0)));
        game.run(1);
        if whole_map {
            *game.get_mut(game.map) = NavMap::new(copy, Vec2::splat(TILE));
        } else {
            *game.grid_mut() = copy;
        }
        game.run(1);
        let open = [0, 1, 2, 3].map(|x| game.grid().is_walkable(at(x, 0)));
        assert_eq!(open, [true, true, false, false]);
    }
}

#[test]
fn an_obstacle_taken_from_its_parent_blocks_where_it_then_is() {
    let mut game = Game::new("....");
    let cart = game.spawn(standing_on(at(2, 0)));
    let load = game.spawn((NavObstacle::default(), ChildOf(cart)));
    game.run(3);
    game.entity(load).remove::<ChildOf>();
    game.run(1);
    let open = [0, 2].map(|x| game.grid().is_walkable(at(x, 0)));
    assert_eq!(open, [false, true]);
}

#[test]
fn two_carriers_that_meet_head_on_get_past_each_other() {
    for pathfinder in [Pathfinder::default(), Pathfinder::optimal(), four_way()] {
        for (width, height, speed) in [(12, 2, 100.0), (13, 3, 100.0), (60, 3, 300.0), (8, 2, 30.0)]
        {
            let mut game = Game::on(NavGrid::new(width as u32, height).unwrap());
            for (from, to) in [(1, width - 1), (width - 2, 0)] {
                let order = (pathfinder.clone(), TargetPos::tile(at(to, 0)));
                let body = (
                    MovingBehaviour::new(speed, 40.0 * speed),
                    NavObstacle::default(),
                );
                game.spawn((standing_on(at(from, 0)), body, order));
            }
            let ticks = game.until(|game| game.heard::<Arrived>().len() == 2);
            let alone = (width - 2) as f32 * TILE / speed * HZ;
            assert!((ticks as f32) < alone + 4.0 * HZ, "{ticks} for {alone}");
        }
    }
}

#[test]
fn two_ranks_of_carriers_pass_through_each_other() {
    for pathfinder in [Pathfinder::default(), Pathfinder::optimal()] {
        let mut game = Game::on(NavGrid::new(24, 20).unwrap());
        let trips = (0..10).flat_map(|n| {
            let (west, east) = (at(2, 2 * n), at(21, 18 - 2 * n));
            [(west, at(23, east.y)), (east, at(0, west.y))]
        });
        let crowd: Vec<_> = trips
            .map(|(from, to)| {
                let order = (pathfinder.clone(), TargetPos::tile(to));
                game.spawn((standing_on(from), NavObstacle::default(), order))
            })
            .collect();
        let ticks = game.until(|game| game.heard::<Arrived>().len() == crowd.len());
        assert!(ticks < 900, "{ticks}");
    }
}
