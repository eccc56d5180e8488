//! Tilemaps on several floors, with links and names.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::harness::{Game, at};
use crate::level::GRASS;
use crate::logs;

fn stairs(name: &str, top: NavPos) -> Link {
    Link::new(name, LinkKind::Stairs, [at(3, 0), top])
}

#[test]
fn a_character_climbs_to_a_floor_of_another_size_and_place() {
    let mut game = Game::new();
    let top = at(1, 1).on_floor(1);
    let settings = NavTilemap::default().with_link(stairs("Stairs", top));
    let map = game.spawn(settings.with_name("Attic", at(0, 0).on_floor(1)));
    game.layer("...S", ());
    let upper = game.layer(
        ".S/r#",
        (NavFloor(1), Transform::from_xyz(500.0, 40.0, 0.0)),
    );
    let walker = game.spawn((Transform::default(), TargetPos::destination("Attic")));
    let tiles = game.walk(walker);
    assert_eq!(
        tiles[3..],
        [at(3, 0), top, at(0, 1).on_floor(1), at(0, 0).on_floor(1)]
    );
    assert_eq!(game.position(walker), game.drawing(upper).centre(at(0, 0)));
    assert_eq!(game.picture(map, 1), "../.#");
}

#[test]
fn floors_may_come_in_any_order_and_layers_may_change_floor() {
    let mut game = Game::new();
    let map = game.spawn(NavTilemap::default());
    let layer = game.layer(".4", NavFloor(2));
    game.update();
    assert_eq!(game.picture(map, 2), ".4");
    game.layer("4..", ());
    game.entity(layer).insert(NavFloor(1));
    game.update();
    assert_eq!(
        [0, 1, 2].map(|floor| game.picture(map, floor)),
        ["4..", ".4", "##"]
    );
}

#[test]
fn a_character_walks_a_floor_that_has_none_below_it() {
    let mut game = Game::new();
    let map = game.spawn(NavTilemap::default());
    game.layer("...", NavFloor(2));
    game.update();
    let walker = game.send(map, at(0, 0).on_floor(2), at(2, 0).on_floor(2));
    assert_eq!(game.walk(walker).len(), 3);
}

#[test]
fn a_link_waits_for_its_floor_and_goes_when_it_is_unlisted() {
    let mut game = Game::new();
    let top = at(3, 0).on_floor(1);
    let map = game.spawn(NavTilemap::default().with_link(stairs("Late stairs", top)));
    game.layer("...S", ());
    game.ticks(3);
    assert!(game.grid(map).links().is_empty());
    logs::assert_once("Late stairs", &format!("of the map {map} is left out"));
    game.layer("...S", NavFloor(1));
    let walker = game.send(map, at(0, 0), at(0, 0).on_floor(1));
    assert_eq!(game.walk(walker).len(), 8);
    game.entity(map).insert(NavTilemap::default());
    game.update();
    assert!(game.grid(map).links().is_empty());
}

#[test]
fn painting_over_stairs_closes_them_and_painting_them_back_opens_them() {
    let mut game = Game::new();
    let top = at(3, 0).on_floor(1);
    let map = game.spawn(NavTilemap::default().with_link(stairs("Stairs", top)));
    let ground = game.layer("...S", ());
    game.layer("...S", NavFloor(1));
    game.update();
    let is_joined = |game: &Game| game.grid(map).find_route(at(0, 0), top, &default()).found();
    assert!(is_joined(&game));
    let boards = game.paint(ground, 3, 0, GRASS);
    game.update();
    assert!(!is_joined(&game));
    game.entity(boards).despawn();
    game.update();
    assert!(is_joined(&game));
}

#[test]
fn a_link_added_to_the_grid_outlasts_edits() {
    let mut game = Game::new();
    let (map, layer) = game.level("..#..");
    let portal = Link::new("Hop", LinkKind::Portal, [at(1, 0), at(3, 0)]);
    game.grid_mut(map).add_link(portal).unwrap();
    game.repaint(layer, 4, 0, crate::level::MARSH);
    let walker = game.send(map, at(0, 0), at(4, 0));
    assert_eq!(game.walk(walker), [0, 1, 3, 4].map(|x| at(x, 0)));
    assert_eq!(game.picture(map, 0), "..#.4");
}
