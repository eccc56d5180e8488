//! Nobody starves, whatever else takes up the budget.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::{Game, TILE, at, centre, maze, standing_on};

fn plain_a_star() -> Pathfinder {
    Pathfinder::optimal().with_options(SearchOptions::optimal().with_heuristic(Heuristic::Diagonal))
}

#[test]
fn those_who_keep_searching_in_vain_delay_no_order() {
    let ticks_for_an_order = |animals: i32| {
        let mut grid = NavGrid::new(200, 200).unwrap();
        grid.define_tile('D', Tile::new("door")).unwrap();
        (0..200).for_each(|y| grid.set_tile(at(150, y), 0, Some('D')).unwrap());
        let mut game = Game::on(grid);
        let animal =
            plain_a_star().with_options(plain_a_star().options.with_forbidden_kinds(["door"]));
        for y in 0..animals {
            game.spawn((
                standing_on(at(0, y)),
                TargetPos::tile(at(199, 0)),
                animal.clone(),
            ));
        }
        game.until(|game| game.outcomes().len() == animals as usize);
        let cart = game.spawn((standing_on(at(100, 199)), NavObstacle::default()));
        let mut x = 0;
        let mut move_cart = |game: &mut Game| {
            x ^= 1;
            game.put(cart, centre(at(100 + x, 199)));
        };
        for _ in 0..20 {
            move_cart(&mut game);
            game.run(1);
        }
        let who = game.spawn((
            standing_on(at(5, 5)),
            TargetPos::tile(at(140, 60)),
            plain_a_star(),
        ));
        game.until(|game| {
            move_cart(game);
            game.state(who) == PathState::Walking
        })
    };
    assert_eq!([0, 5, 20].map(ticks_for_an_order), [1; 3]);
}

#[test]
fn a_search_that_failed_slowly_is_still_tried_again() {
    let mut grid = maze(61);
    grid.set_key(at(30, 60), "brass").unwrap();
    let mut game = Game::on(grid);
    let sent = [0, 1, 2, 3, 4].map(|x| {
        game.spawn((
            standing_on(at(x, 0)),
            TargetPos::tile(at(60, 60)),
            plain_a_star(),
        ))
    });
    game.until(|game| game.outcomes() == [RouteOutcome::Unreachable; 5]);
    game.grid_mut().clear_key(at(30, 60)).unwrap();
    assert!(
        game.until(|game| sent
            .iter()
            .all(|&who| game.state(who) == PathState::Walking))
            < 10
    );
}

#[test]
fn each_of_hundreds_of_moving_characters_gets_its_range() {
    let mut game = Game::on(NavGrid::new(200, 200).unwrap());
    let mut unserved: Vec<_> = (0..300)
        .map(|index| {
            let (from, to) = (at(index % 2, index / 2 + 20), at(199, index / 2 + 20));
            let moving = MovingBehaviour::new(16.0 * TILE, 1e5);
            game.spawn((
                standing_on(from),
                TargetPos::tile(to),
                Pathfinder::optimal(),
                moving,
                NavRange::new(12.0),
            ))
        })
        .collect();
    game.run(30);
    let ticks = game.until(|game| {
        unserved.retain(|&who| game.get::<NavRange>(who).get().is_none());
        unserved.is_empty()
    });
    assert!(ticks < 30, "{ticks}");
}

#[test]
fn orders_wait_for_a_map_that_has_changed_all_over_and_those_on_another_do_not() {
    let mut game = Game::on(NavGrid::new(400, 400).unwrap());
    let (large, small) = (
        game.map,
        game.spawn(NavMap::new(maze(9), Vec2::splat(TILE))),
    );
    game.run(1);
    game.grid_mut()
        .define_tile('.', Tile::new("mud").with_weight(2.0))
        .unwrap();
    let [waits, walks] = [large, small].map(|map| {
        game.spawn((
            standing_on(at(0, 0)),
            TargetPos::tile(at(8, 8)),
            Pathfinder::optimal(),
            OnMap(map),
        ))
    });
    game.run(1);
    assert_eq!(
        (game.state(waits), game.state(walks)),
        (PathState::Searching, PathState::Walking)
    );
    assert!(game.grid().backlog() > 0);
    assert!(game.until(|game| game.state(waits) == PathState::Walking) < 15);
}

#[test]
fn no_stream_of_large_edits_keeps_an_order_waiting() {
    let mut game = Game::on(NavGrid::new(300, 300).unwrap());
    let who = game.spawn((standing_on(at(0, 0)), Pathfinder::optimal()));
    let mut weight = 1.0;
    let ticks = game.until(|game| {
        weight += 1.0;
        game.grid_mut()
            .define_tile('.', Tile::new("mud").with_weight(weight))
            .unwrap();
        if weight == 3.0 {
            game.order(who, at(3, 3));
        }
        !game.outcomes().is_empty()
    });
    assert!(ticks < 10, "{ticks}");
}

#[test]
fn no_tick_rebuilds_the_tables_of_a_map_that_keeps_changing_all_over() {
    let mut game = Game::on(NavGrid::new(300, 300).unwrap());
    game.run(1);
    let prey = game.spawn(standing_on(at(9, 9)));
    let chaser = Pathfinder::optimal().with_flow_field(true);
    let who = game.send((chaser, TargetPos::entity(prey)));
    for weight in 2..12 {
        let mud = Tile::new("mud").with_weight(weight.into());
        game.grid_mut().define_tile('.', mud).unwrap();
        game.run(1);
        assert!(game.grid().backlog() > 0);
    }
    assert_eq!(game.state(who), PathState::Walking);
    assert!(game.until(|game| game.grid().backlog() == 0) < 15);
}

#[test]
fn a_burst_of_edits_is_taken_in_over_several_ticks_and_a_stream_is_kept_pace_with() {
    let mut game = Game::on(NavGrid::new(600, 600).unwrap());
    game.run(1);
    let is_behind: Vec<_> = (0..40)
        .map(|tick| {
            (0..1600)
                .for_each(|cell| game.block(at(cell % 40 * 15, cell / 40 * 15), tick % 2 == 0));
            game.run(1);
            game.grid().backlog() > 0
        })
        .collect();
    assert_eq!(is_behind[..3], [true; 3]);
    assert_eq!(is_behind[37..], [false; 3]);
}
