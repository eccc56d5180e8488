//! A character never waits for ever while it has a route.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;
use crate::logs;

/// Only a search can tell that a locked door cuts a target off.
fn lock(game: &mut Game, tile: NavPos) {
    game.grid_mut().set_key(tile, "brass").unwrap();
}

fn slow() -> Pathfinder {
    four_way().with_steps_per_tick(1)
}

fn expect_to_arrive(game: &mut Game, who: Entity, tile: NavPos) {
    game.until(|game| game.state(who) == PathState::Arrived && game.tile(who) == tile);
    game.expect_arrived(who, tile);
}

#[test]
fn put_elsewhere_during_a_search_that_fails_it_searches_from_there() {
    let mut game = Game::new("S............G");
    lock(&mut game, at(9, 0));
    let who = game.send(slow());
    game.run(3);
    game.put(who, centre(at(11, 0)));
    game.walk(who);
    game.expect_arrived(who, game.goal);
    assert_eq!(game.outcomes(), [RouteOutcome::Found]);
}

#[test]
fn a_door_that_shuts_behind_it_does_not_fail_its_search() {
    let mut game = Game::on(NavGrid::new(90, 1).unwrap());
    let who = game.send((Pathfinder::optimal(), TargetPos::tile(at(20, 0))));
    game.run(1);
    game.entity(who)
        .insert((slow(), TargetPos::tile(at(89, 0))));
    game.until(|game| game.tile(who) == at(4, 0));
    game.block(at(2, 0), true);
    game.walk(who);
    game.expect_arrived(who, at(89, 0));
    assert_eq!(game.outcomes(), [RouteOutcome::Found; 2]);
}

#[test]
fn a_second_try_that_is_interrupted_is_made_again() {
    for paused in [true, false] {
        let mut game = Game::new("S........#.........G");
        let options = slow().options.with_nearest(true);
        let who = game.send(slow().with_options(options));
        game.walk(who);
        game.block(at(9, 0), false);
        game.run(2);
        assert!(game.get::<PathStatus>(who).is_searching());
        if paused {
            game.entity(who).insert(PathfindingPaused);
        } else {
            game.entity(who).insert(Disabled);
        }
        game.run(2);
        game.entity(who).remove::<(PathfindingPaused, Disabled)>();
        expect_to_arrive(&mut game, who, at(19, 0));
    }
}

#[test]
fn a_way_that_opens_late_in_a_search_that_gives_up_earns_another() {
    let mut game = Game::on(maze(21));
    let options = slow().options.with_max_steps(30);
    let who = game.send((slow().with_options(options), TargetPos::tile(at(0, 6))));
    game.run(29);
    for y in [1, 3, 5] {
        game.block(at(0, y), false);
    }
    expect_to_arrive(&mut game, who, at(0, 6));
}

#[test]
fn it_tries_again_however_it_comes_to_be_on_the_map() {
    let ways: [fn(&mut Game, Entity, Entity); 3] = [
        |game, who, _| game.get_mut::<MovingBehaviour>(who).arrive(Vec2::ZERO),
        |game, _, cart| game.put(cart, Vec2::X * 40.0),
        |game, _, _| game.put(game.map, Vec2::X * -40.0),
    ];
    for way in ways {
        let mut game = Game::new("....");
        let cart = game.spawn(Transform::default());
        let place = (Transform::from_xyz(-40.0, 0.0, 0.0), ChildOf(cart));
        let who = game.spawn((place, TargetPos::tile(at(3, 0))));
        game.run(5);
        assert_eq!(game.outcomes(), [RouteOutcome::OutOfBounds]);
        way(&mut game, who, cart);
        game.until(|game| game.state(who) == PathState::Arrived);
        assert_eq!(game.get::<CurrentTile>(who).get(), Some(at(3, 0)));
    }
}

#[test]
fn a_chaser_that_gives_up_is_logged_though_its_target_has_moved_on() {
    let mut game = Game::on(maze(41));
    let prey = game.spawn(standing_on(at(9, 40)));
    let options = SearchOptions::default().with_max_steps(200);
    game.send((four_way().with_options(options), TargetPos::entity(prey)));
    for x in 10..40 {
        game.put(prey, centre(at(x, 40)));
        game.run(3);
    }
    logs::expect(&["gave up"]);
}

#[test]
fn a_name_given_to_one_of_its_targets_is_noticed() {
    let mut game = Game::new("S..#G");
    let grid = game.grid_mut();
    grid.define_tile('r', Tile::new("room").with_role(Role::Room))
        .unwrap();
    grid.set_tile(at(2, 0), 0, Some('r')).unwrap();
    let targets = [TargetPos::tile(at(4, 0)), TargetPos::destination("Study")];
    let who = game.send(TargetPos::any_of(targets));
    game.run(5);
    game.grid_mut().add_name("Study", at(2, 0)).unwrap();
    expect_to_arrive(&mut game, who, at(2, 0));
}
