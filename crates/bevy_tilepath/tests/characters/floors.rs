//! Stairs, portals, doors and destinations.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;
use crate::logs;

const UPSTAIRS: NavPos = NavPos::new(0, 0).on_floor(1);

/// Two corridors of four cells, with stairs at their east ends.
pub fn house() -> NavGrid {
    let mut grid = NavGrid::new(4, 1).unwrap();
    grid.define_tile('>', Tile::new("stairs").with_role(Role::Stairs))
        .unwrap();
    grid.add_floor("First", 4, 1).unwrap();
    for x in 0..3 {
        grid.set_tile(at(x, 0).on_floor(1), 0, Some('.')).unwrap();
    }
    let stops = [at(3, 0), at(3, 0).on_floor(1)];
    for stop in stops {
        grid.set_tile(stop, 0, Some('>')).unwrap();
    }
    grid.add_link(Link::new("Stairs", LinkKind::Stairs, stops))
        .unwrap();
    grid
}

fn on_the_stairs() -> (Game, Entity) {
    let mut game = Game::on(house());
    let who = game.send(TargetPos::tile(UPSTAIRS));
    game.until(|game| game.state(who) == PathState::AtLink);
    (game, who)
}

#[test]
fn it_pauses_at_stairs_and_changes_floor_once() {
    let (mut game, who) = on_the_stairs();
    assert_eq!(game.until(|game| game.get::<NavFloor>(who).0 == 1), 32);
    game.walk(who);
    game.expect_arrived(who, UPSTAIRS);
    let [change] = game.heard::<FloorChanged>() else {
        panic!()
    };
    assert_eq!((change.from, change.to), (at(3, 0), at(3, 0).on_floor(1)));
    assert_eq!(game.heard::<LinkTaken>().len(), 1);
    assert_eq!(game.heard::<ComputedPath>()[0].floor_changes, 1);
}

#[test]
fn it_turns_back_at_any_moment_of_a_change() {
    for wait in [0, 15, 31, 32, 33] {
        let (mut game, who) = on_the_stairs();
        game.run(wait);
        game.order(who, at(0, 0));
        game.walk(who);
        game.expect_arrived(who, at(0, 0));
        assert_eq!(
            game.heard::<FloorChanged>().len(),
            if wait < 32 { 0 } else { 2 }
        );
    }
}

#[test]
fn a_moving_target_does_not_restart_the_pause() {
    let (mut game, who) = on_the_stairs();
    let mut columns = (0..2).cycle();
    let ticks = game.until(|game| {
        game.order(who, at(columns.next().unwrap(), 0).on_floor(1));
        game.get::<NavFloor>(who).0 == 1
    });
    assert_eq!(ticks, 32);
}

#[test]
fn a_link_put_out_of_service_is_not_taken_until_it_is_back() {
    let (mut game, who) = on_the_stairs();
    game.grid_mut().set_link_enabled("Stairs", false).unwrap();
    game.run(100);
    assert_eq!(
        (game.state(who), game.tile(who)),
        (PathState::NoRoute(RouteOutcome::Unreachable), at(3, 0))
    );
    game.grid_mut().set_link_enabled("Stairs", true).unwrap();
    game.until(|game| game.state(who) == PathState::Arrived);
    game.expect_arrived(who, UPSTAIRS);
}

#[test]
fn a_portal_within_a_floor_is_a_link_but_changes_no_floor() {
    let mut game = Game::new("S.#G");
    game.grid_mut()
        .add_link(Link::new("Gate", LinkKind::Portal, [at(1, 0), at(3, 0)]))
        .unwrap();
    let who = game.send(());
    game.walk(who);
    game.expect_arrived(who, game.goal);
    assert!(game.heard::<FloorChanged>().is_empty());
    let [taken] = game.heard::<LinkTaken>() else {
        panic!()
    };
    assert_eq!((taken.from, taken.to), (at(1, 0), at(3, 0)));
}

#[test]
fn a_point_keeps_the_floor_that_it_was_given_on() {
    let mut game = Game::on(house());
    game.block(at(1, 0), true);
    game.grid_mut()
        .add_link(Link::new("Chute", LinkKind::Portal, [UPSTAIRS, at(0, 0)]))
        .unwrap();
    let who = game.spawn((standing_on(at(2, 0)), TargetPos::new(Vec2::ZERO)));
    game.walk(who);
    game.expect_arrived(who, at(0, 0));
    assert_eq!(game.heard::<FloorChanged>().len(), 2);
}

#[test]
fn it_follows_an_entity_across_floors() {
    let mut game = Game::on(house());
    let leader = game.spawn((standing_on(at(2, 0)), TargetPos::tile(UPSTAIRS)));
    let who = game.send(TargetPos::entity(leader));
    game.walk(leader);
    game.walk(who);
    game.expect_arrived(who, UPSTAIRS);
}

#[test]
fn it_goes_to_a_destination_once_there_is_one() {
    let mut game = Game::on(house());
    let who = game.send(TargetPos::destination("Study"));
    game.run(5);
    assert_eq!(game.state(who), PathState::NoTarget);
    logs::expect(&["Study"]);
    let grid = game.grid_mut();
    grid.define_tile('r', Tile::new("room").with_role(Role::Room))
        .unwrap();
    grid.set_tile(UPSTAIRS, 0, Some('r')).unwrap();
    grid.add_name("Study", UPSTAIRS).unwrap();
    game.walk(who);
    game.expect_arrived(who, UPSTAIRS);
}

#[test]
fn a_door_locked_on_the_way_stops_only_those_with_no_key() {
    let mut game = Game::new("S.....G");
    let guest = game.send(());
    let guard = game
        .send(Pathfinder::default().with_options(SearchOptions::default().with_keys(["brass"])));
    game.run(10);
    game.grid_mut().set_key(at(4, 0), "brass").unwrap();
    game.walk(guard);
    game.expect_arrived(guard, game.goal);
    assert_eq!(
        game.state(guest),
        PathState::NoRoute(RouteOutcome::Unreachable)
    );
}
