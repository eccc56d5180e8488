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
