//! Maps and characters under transforms and parents, and maps that are late or many.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;
use crate::logs;

#[test]
fn it_stops_on_the_drawn_tile_under_any_transforms() {
    let mut game = Game::new("S..# / .#.. / ...G");
    let above = Transform::from_xyz(-40.0, 15.0, 3.0).with_rotation(Quat::from_rotation_z(0.7));
    let own = Transform::from_xyz(300.0, -120.0, 0.0).with_scale(Vec3::splat(2.0));
    let holder = Transform::from_xyz(9.0, 9.0, 0.0).with_scale(Vec3::new(-3.0, 0.5, 1.0));
    let (parent, holder_entity) = (game.spawn(above), game.spawn(holder));
    game.entity(game.map).insert((own, ChildOf(parent)));
    let drawn = |tile| above * (own * centre(tile).extend(0.0));
    let local = holder
        .compute_affine()
        .inverse()
        .transform_point3(drawn(game.start));
    let who = game.spawn((
        Transform::from_translation(local),
        ChildOf(holder_entity),
        TargetPos::new(drawn(game.goal).xy()),
    ));
    game.walk(who);
    let world = holder * game.get::<Transform>(who).translation;
    assert!(world.xy().distance(drawn(game.goal).xy()) < 1e-3, "{world}");
    assert_eq!(game.outcomes(), [RouteOutcome::Found]);
}

#[test]
fn a_passenger_walks_the_deck_of_a_moving_ship() {
    let mut game = Game::new("S..# / .#.. / ...G");
    let who = game.send((ChildOf(game.map), TargetPos::tile(game.goal)));
    game.until(|game| {
        let mut ship = game.get_mut::<Transform>(game.map);
        ship.translation.x += 30.0;
        ship.rotate_z(0.01);
        game.state(who) == PathState::Arrived
    });
    game.run(10);
    assert!(game.position(who).distance(centre(game.goal)) < 1e-2);
    assert_eq!(game.outcomes(), [RouteOutcome::Found]);
}

#[test]
fn it_waits_for_a_map_and_complains_only_after_a_while() {
    let mut game = Game::new("S..G");
    let map = game.entity(game.map).take::<NavMap>().unwrap();
    let who = game.send(());
    game.run(100);
    assert_eq!(game.state(who), PathState::NoMap);
    logs::expect(&[]);
    game.run(100);
    logs::expect(&["no `NavMap`"]);
    game.map = game.spawn(map);
    game.walk(who);
    game.expect_arrived(who, game.goal);
}

#[test]
fn with_several_maps_it_names_its_own() {
    let mut game = Game::new("S#G");
    let open = game.spawn(NavMap::new(NavGrid::new(3, 1).unwrap(), Vec2::splat(TILE)));
    let who = game.send(());
    game.run(3);
    assert_eq!(game.state(who), PathState::NoMap);
    logs::expect(&["OnMap"]);
    for map in [game.map, open] {
        game.entity(who).insert(OnMap(map));
        game.walk(who);
    }
    assert_eq!(
        game.outcomes(),
        [RouteOutcome::Unreachable, RouteOutcome::Found]
    );
}

#[test]
fn floors_may_lie_side_by_side() {
    let mut game = Game::new(".");
    let map = NavMap::new(crate::floors::house(), Vec2::splat(TILE))
        .with_floor_origin(1, Vec2::new(0.0, 200.0));
    game.entity(game.map).insert(map);
    let who = game.send(TargetPos::new(Vec2::new(16.0, 200.0)).on_floor(1));
    game.walk(who);
    assert_eq!(game.position(who), Vec2::new(16.0, 200.0));
}
