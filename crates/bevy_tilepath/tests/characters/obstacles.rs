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

#[test]
fn two_carriers_never_enter_one_cell() {
    for speed in [100.0, 3000.0] {
        for (one, other) in [((0, 2), (4, 2)), ((0, 2), (2, 0)), ((0, 0), (4, 0))] {
            let mut game = Game::on(NavGrid::new(5, 5).unwrap());
            let pair = [one, other].map(|(x, y)| {
                let body = (MovingBehaviour::new(speed, 1e6), NavObstacle::default());
                let order = (Pathfinder::optimal(), TargetPos::tile(at(2, 2)));
                game.spawn((standing_on(at(x, y)), body, order))
            });
            for _ in 0..100 {
                game.run(1);
                assert_ne!(game.tile(pair[0]), game.tile(pair[1]));
            }
            assert_eq!(game.heard::<Arrived>().len(), 1);
        }
    }
}

#[test]
fn a_carrier_that_follows_another_does_not_trap_it() {
    for pathfinder in [Pathfinder::default(), Pathfinder::optimal(), four_way()] {
        let mut game = Game::on(NavGrid::new(14, 9).unwrap());
        let carrier = (
            NavObstacle::default(),
            pathfinder,
            MovingBehaviour::default(),
        );
        let leader = game.spawn((standing_on(at(2, 4)), carrier.clone()));
        let follower = game.spawn((standing_on(at(6, 4)), carrier, TargetPos::entity(leader)));
        for goal in [
            at(12, 4),
            at(1, 4),
            at(7, 0),
            at(7, 8),
            at(13, 2),
            at(0, 8),
            at(13, 0),
        ] {
            game.run(100);
            game.order(leader, goal);
            let mut ticks = 0..600;
            game.until(|game| game.state(leader) == PathState::Arrived || ticks.next().is_none());
            game.expect_arrived(leader, goal);
            game.run(100);
            assert!(game.position(follower).distance(centre(goal)) < 1.5 * TILE);
        }
    }
}
