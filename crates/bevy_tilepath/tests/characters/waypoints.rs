//! Orders of several stops.

use bevy::prelude::*;
use bevy_tilepath::prelude::RouteOutcome::{Found, TargetBlocked};
use bevy_tilepath::prelude::*;

use crate::floors::house;
use crate::game::*;

impl Game {
    fn reached(&self) -> Vec<usize> {
        self.heard::<WaypointReached>()
            .iter()
            .map(|reached| reached.index)
            .collect()
    }
}

#[test]
fn waypoints_on_a_straight_way_cost_no_time() {
    for_each_sort(|sort| {
        for force in [4000.0, 300.0] {
            let ticks = |order: TargetPos| {
                let mut game = Game::on(NavGrid::new(41, 1).unwrap());
                let who =
                    game.character(sort, at(0, 0), (order, MovingBehaviour::new(100.0, force)));
                let ticks = game.walk(who).len();
                game.expect_arrived(who, at(40, 0));
                assert_eq!(game.arrivals(who), [Found]);
                (ticks, game.reached(), game.outcomes().len())
            };
            let (direct, ..) = ticks(TargetPos::tile(at(40, 0)));
            let (through, reached, searches) =
                ticks(TargetPos::through((1..=10).map(|n| at(4 * n, 0))));
            assert_eq!((reached, searches), ((0..10).collect(), 10));
            assert!(through <= direct + 1, "{through} for {direct}");
        }
    });
}

#[test]
fn a_patrol_loops_or_turns_back_and_stands_on_each_post() {
    for_each_sort(|sort| {
        let posts = [at(1, 1), at(6, 1), at(6, 2), at(2, 4)];
        for (order, expected) in [
            (
                TargetPos::through(posts).looping(),
                [0, 1, 2, 3, 0, 1, 2, 3, 0],
            ),
            (
                TargetPos::through(posts).to_and_fro(),
                [0, 1, 2, 3, 2, 1, 0, 1, 2],
            ),
        ] {
            let mut game = Game::on(NavGrid::new(8, 6).unwrap());
            let who = game.character(sort, at(0, 0), order.clone());
            for (count, index) in (1..).zip(expected) {
                game.until(|game| {
                    game.get_mut::<TargetPos>(who).set_if_neq(order.clone());
                    game.reached().len() == count
                });
                assert_eq!(
                    (game.tile(who), game.state(who)),
                    (posts[index], PathState::Walking)
                );
            }
            assert_eq!(
                (game.reached(), game.arrivals(who)),
                (expected.to_vec(), vec![])
            );
            assert!(game.get::<Path>(who).tiles().len() < 16);
        }
    });
}

#[test]
fn a_waypoint_may_be_added_at_any_tick() {
    for_each_sort(|sort| {
        for ticks in (0..60).step_by(3) {
            let mut game = Game::on(NavGrid::new(8, 4).unwrap());
            let who = game.character(sort, at(0, 0), TargetPos::tile(at(4, 0)));
            game.run(ticks);
            let before = game.arrivals(who).len();
            game.get_mut::<TargetPos>(who).push(at(4, 3));
            game.until(|game| game.arrivals(who).len() > before);
            game.get_mut::<TargetPos>(who).push(at(0, 3));
            game.until(|game| game.arrivals(who).len() > before + 1);
            game.expect_arrived(who, at(0, 3));
            assert_eq!(game.reached(), [0, 1, 2]);
        }
    });
}

#[test]
fn no_edit_or_pause_makes_it_skip_a_waypoint() {
    for_each_sort(|sort| {
        for ticks in (0..110).step_by(5) {
            let mut game = Game::on(NavGrid::new(9, 5).unwrap());
            let posts = [at(4, 0), at(4, 4), at(8, 4)];
            let who = game.character(sort, at(0, 0), (TargetPos::through(posts), TileEvents));
            game.run(ticks);
            for tile in [at(3, 0), at(4, 2), at(6, 4)] {
                game.block(tile, true);
            }
            if ticks % 2 == 1 {
                game.entity(who).insert(PathfindingPaused);
                game.run(9);
                game.entity(who).remove::<PathfindingPaused>();
            }
            game.until(|game| game.state(who) == PathState::Arrived);
            let entered: Vec<_> = game
                .heard::<TileEntered>()
                .iter()
                .map(|entered| entered.tile)
                .collect();
            assert!(posts.iter().all(|post| entered.contains(post)));
            assert_eq!(
                (game.reached(), game.arrivals(who)),
                (vec![0, 1, 2], vec![Found])
            );
        }
    });
}

#[test]
fn it_waits_for_a_waypoint_that_has_no_route() {
    for_each_sort(|sort| {
        let mut game = Game::new("....#.. / ..#....");
        let who = game.character(
            sort,
            at(0, 0),
            TargetPos::through([at(1, 1), at(4, 1), at(6, 0)]),
        );
        game.walk(who);
        assert_eq!(
            (game.state(who), game.tile(who)),
            (PathState::NoRoute(TargetBlocked), at(1, 1))
        );
        assert_eq!(game.get::<TargetPos>(who).waypoint_index(), Some(1));
        game.block(at(4, 1), false);
        game.until(|game| game.state(who) == PathState::Arrived);
        assert_eq!(game.reached(), [0, 1, 2]);
    });
}

#[test]
fn waypoints_may_be_any_targets_on_any_floors_and_the_same_twice() {
    for_each_sort(|sort| {
        let mut game = Game::on(house());
        let upstairs = at(0, 0).on_floor(1);
        let stops = [
            TargetPos::tile(upstairs),
            TargetPos::tile(upstairs),
            TargetPos::beside(at(0, 0)),
            TargetPos::tile(upstairs),
        ];
        let who = game.character(sort, at(0, 0), TargetPos::through(stops));
        game.until(|game| game.state(who) == PathState::Arrived);
        assert_eq!(
            (game.reached(), game.arrivals(who)),
            (vec![0, 1, 2, 3], vec![Found])
        );
        let is_named = |taken: &LinkTaken| {
            taken
                .link
                .is_some_and(|link| link < game.grid().links().len())
        };
        assert!(
            game.heard::<LinkTaken>().len() == 3 && game.heard::<LinkTaken>().iter().all(is_named)
        );
    });
}

#[test]
fn a_squad_of_occupants_passes_the_same_waypoints() {
    let mut game = Game::on(NavGrid::new(20, 12).unwrap());
    let sort = Sort {
        is_occupant: true,
        is_optimal: true,
    };
    let order = TargetPos::through([at(10, 2), at(16, 9), at(3, 9)]);
    let squad: Vec<_> = (0..16)
        .map(|n| game.character(sort, at(n % 4, n / 4), order.clone()))
        .collect();
    game.settle(&squad);
    assert_eq!(game.reached().len(), 3 * squad.len());
    assert!(squad.iter().all(|&who| game.arrivals(who).len() == 1
        && game.position(who).distance(centre(at(3, 9))) < 4.0 * TILE));
}

#[cfg(feature = "serde")]
#[test]
fn a_save_or_a_rollback_at_any_tick_passes_each_waypoint_once() {
    use crate::saving::{load_in_place, reload, save};
    for_each_sort(|sort| {
        for ticks in (0..100).step_by(7) {
            let mut game = Game::on(NavGrid::new(9, 5).unwrap());
            let well = game.spawn((standing_on(at(4, 4)), NavObstacle::default()));
            let stops = [
                TargetPos::tile(at(4, 0)),
                TargetPos::beside(well),
                TargetPos::within(well, 4.0..),
            ];
            let who = game.character(sort, at(0, 0), TargetPos::through(stops));
            game.run(ticks);
            let (entities, before) = ([game.map, well, who], game.reached());
            let expect_rest = |game: &mut Game, who| {
                game.forget::<WaypointReached>();
                game.run(1);
                game.until(|game| game.state(who) == PathState::Arrived);
                assert_eq!(
                    [before.clone(), game.reached()].concat(),
                    [0, 1, 2],
                    "tick {ticks}"
                );
            };
            let text = save(&game, &entities);
            let snapshot = (
                game.get::<TargetPos>(who).clone(),
                game.get::<Path>(who).clone(),
                *game.get::<Transform>(who),
                game.get::<MovingBehaviour>(who).clone(),
            );
            let (mut loaded, [.., twin]) = reload(&mut game, entities);
            expect_rest(&mut loaded, twin);
            game.run(17);
            load_in_place(&mut game, &text, &entities);
            expect_rest(&mut game, who);
            game.entity(who).insert(snapshot);
            expect_rest(&mut game, who);
        }
    });
}
