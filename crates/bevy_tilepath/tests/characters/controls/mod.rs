//! What a game adds to a walk: stops, allowances, held keys, speeds, facings and the tiles entered.

mod halts;
mod heading;
#[cfg(feature = "serde")]
mod saving;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

impl Game {
    /// As `new`, with `W` for a wall, `D` for a door and `~` for a swamp of weight 4.
    fn with_kinds(case: &str) -> Self {
        let mut game = Self::new(&case.replace(['W', 'D', '~'], "."));
        let tiles = [
            ('W', Tile::new("wall").with_collision(Collision::Block)),
            ('D', Tile::new("door").with_role(Role::Door)),
            ('~', Tile::new("swamp").with_weight(4.0)),
        ];
        for (symbol, tile) in tiles {
            game.grid_mut().define_tile(symbol, tile).unwrap();
            for (row, y) in case.split('/').map(str::trim).rev().zip(0..) {
                for (x, _) in row.match_indices(symbol) {
                    game.grid_mut()
                        .set_tile(at(x as i32, y), 0, Some(symbol))
                        .unwrap();
                }
            }
        }
        game
    }

    fn entered(&self) -> Vec<NavPos> {
        self.heard::<TileEntered>()
            .iter()
            .map(|entered| entered.tile)
            .collect()
    }
}

#[test]
fn every_tile_of_a_path_is_entered_once_at_any_speed() {
    for_each_sort(|sort| {
        // At the second speed a tick ends exactly on a corner.
        for speed in [100.0, 128.0 * 2.0_f32.sqrt(), 5000.0] {
            let mut game = Game::on(NavGrid::new(12, 9).unwrap());
            let who = game.character(
                sort,
                at(0, 8),
                (
                    TargetPos::tile(at(11, 0)),
                    TileEvents,
                    MovingBehaviour::new(speed, 1e7),
                ),
            );
            game.walk(who);
            assert_eq!(game.entered(), game.get::<Path>(who).tiles()[1..]);
            assert!(
                game.heard::<TileEntered>()
                    .windows(2)
                    .all(|pair| pair[0].tile == pair[1].from)
            );

            game.forget::<TileEntered>();
            game.put(who, centre(at(3, 3)));
            game.run(3);
            assert_eq!(game.entered(), [at(3, 3)]);
        }
    });
}

#[test]
fn a_swamp_is_crossed_slowly_by_those_who_ask() {
    for_each_sort(|sort| {
        let ticks = |speed: TerrainSpeed| {
            let mut game = Game::with_kinds("...~~~~...");
            let who = game.character(
                sort,
                at(0, 0),
                (
                    TargetPos::tile(at(9, 0)),
                    MovingBehaviour::new(128.0, 1e6),
                    speed,
                ),
            );
            game.walk(who).len()
        };
        // A tile takes 8 ticks.
        let plain = ticks(TerrainSpeed::default());
        assert!(ticks(TerrainSpeed::by_weight()).abs_diff(plain + 4 * 24) <= 4);
        assert!(
            ticks(TerrainSpeed::by_weight().with_kind("swamp", 2.0)).abs_diff(plain - 4 * 4) <= 2
        );
    });
}

#[test]
fn one_that_is_steered_is_slowed_too_until_the_component_goes() {
    let mut game = Game::with_kinds("~~~~~~~~");
    let who = game.spawn((standing_on(at(0, 0)), TerrainSpeed::by_weight()));
    game.get_mut::<MovingBehaviour>(who).seek(centre(at(7, 0)));
    game.run(10);
    assert_eq!(game.velocity(who), Vec2::X * 25.0);
    game.entity(who).remove::<TerrainSpeed>();
    game.run(10);
    assert_eq!(game.velocity(who), Vec2::X * 100.0);
}

#[test]
fn a_facing_does_not_flicker_and_is_kept_at_rest() {
    for_each_sort(|sort| {
        for (directions, turns) in [(4, vec![0, 1, 2]), (8, vec![0, 1, 2, 3, 4])] {
            let mut game = Game::on(NavGrid::new(9, 9).unwrap());
            let order = TargetPos::through([at(2, 0), at(5, 3), at(5, 5), at(3, 7), at(0, 7)]);
            let (who, mut seen) = (
                game.character(sort, at(0, 0), (order, NavFacing::new(directions))),
                Vec::new(),
            );
            for _ in 0..250 {
                game.run(1);
                seen.push(game.get::<NavFacing>(who).index());
            }
            seen.dedup();
            assert_eq!((seen, game.state(who)), (turns, PathState::Arrived));
            assert!(
                game.get::<NavFacing>(who)
                    .direction()
                    .abs_diff_eq(Vec2::NEG_X, 1e-6)
            );
        }
    });
}

#[test]
fn a_facing_may_be_turned_and_counted_from_any_direction() {
    let mut facing = NavFacing::new(6).with_first(Vec2::Y);
    for (direction, index) in [
        (Vec2::NEG_Y, 3),
        (Vec2::ZERO, 3),
        (Vec2::NAN, 3),
        (Vec2::new(2.0, 1.0), 5),
    ] {
        facing.look(direction);
        assert_eq!(facing.index(), index);
    }
}
