//! Tilemaps that lie side by side, and chunks that load and unload.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;

use crate::harness::{Game, at};
use crate::level::ROCK;
use crate::logs;
use crate::shapes::TYPES;

pub const OPEN: &str = "..../..../..../....";

/// The transform of a tilemap that is this many cells from the origin.
pub fn cells(x: i32, y: i32) -> Transform {
    Transform::from_xyz(x as f32 * 16.0, y as f32 * 16.0, 0.0)
}

impl Game {
    pub fn unload(&mut self, layer: Entity) {
        let tiles: Vec<_> = self
            .get::<TileStorage>(layer)
            .iter()
            .flatten()
            .copied()
            .collect();
        for entity in tiles.into_iter().chain([layer]) {
            self.entity(entity).despawn();
        }
    }

    /// A map of open chunks in a row, the first at the origin, after a tick.
    pub fn row<const N: usize>(&mut self) -> (Entity, [Entity; N]) {
        let map = self.spawn(NavTilemap::default());
        let chunks = std::array::from_fn(|index| self.layer(OPEN, cells(index as i32 * 4, 0)));
        self.update();
        (map, chunks)
    }

    fn count_routes(&mut self) -> impl Fn(&Self) -> usize + use<> {
        #[derive(Resource, Default)]
        struct Routes(usize);
        self.init_resource::<Routes>()
            .add_observer(|_: On<ComputedPath>, mut routes: ResMut<Routes>| routes.0 += 1);
        |game| game.world().resource::<Routes>().0
    }
}

#[test]
fn tilemaps_of_any_size_join_with_their_layers_and_follow_edits() {
    let mut game = Game::new();
    let map = game.spawn(NavTilemap::default());
    let west = game.layer(".4./...", cells(-3, -1));
    game.layer(
        "#  /   ",
        cells(-3, -1).with_translation(vec3(-48.0, -16.0, 1.0)),
    );
    game.layer("../.#", ());
    game.layer("4", cells(3, 0));
    game.update();
    assert_eq!(
        game.picture_of(map, at(-3, -1), 7, 3),
        "###..##/#4..##4/...####"
    );
    game.repaint(west, 2, 0, ROCK);
    game.update();
    assert_eq!(game.picture_of(map, at(-3, -1), 3, 1), "..#");
}

#[test]
fn chunks_of_every_type_join_where_they_are_drawn() {
    for kind in TYPES {
        let mut game = Game::new();
        let turned =
            Transform::from_xyz(300.0, -120.0, 0.0).with_rotation(Quat::from_rotation_z(0.7));
        let map = game.spawn((NavTilemap::default(), turned));
        let (size, grid, tile) = (
            TilemapSize::new(4, 4),
            TilemapGridSize::new(16.0, 16.0),
            TilemapTileSize::new(16.0, 16.0),
        );
        let offset = |x, y| {
            TilePos::new(x, y).center_in_world(&size, &grid, &tile, &kind, &TilemapAnchor::None)
        };
        let chunks = [(0, 0), (-1, 0), (-1, -1), (0, -1), (1, -1)].map(|(x, y)| {
            let position = offset(4, 0) * x as f32 + offset(0, 4) * y as f32;
            let place = (
                kind,
                TilemapAnchor::Center,
                Transform::from_translation(position.extend(0.0)),
            );
            (
                x * 4,
                y * 4,
                game.layer("..../.#../..../....", (place, ChildOf(map))),
            )
        });
        game.update();
        for (x, y, chunk) in chunks {
            let drawing = game.drawing(chunk);
            for cell in drawing.cells() {
                let centre = game
                    .get::<NavMap>(map)
                    .tile_to_world(at(x + cell.x, y + cell.y));
                assert!(
                    centre.distance(drawing.centre(cell)) < 0.01,
                    "{kind:?} {x} {y} {cell}"
                );
            }
            assert_eq!(game.picture_of(map, at(x, y), 4, 4), "..../.#../..../....");
        }
        let walker = game.send(map, at(-4, 3), at(7, -4));
        assert_eq!(game.walk(walker).last(), Some(&at(7, -4)), "{kind:?}");
    }
}

#[test]
fn a_steered_player_crosses_seams_at_an_even_speed() {
    let mut game = Game::new();
    let (_, [first, ..]) = game.row::<2>();
    let player = game.spawn((cells(1, 1), MovingBehaviour::new(128.0, 1.0)));
    for tick in 0..80 {
        let before = game.position(player);
        game.entity(player)
            .get_mut::<MovingBehaviour>()
            .unwrap()
            .velocity = vec2(128.0, 0.0);
        if tick == 40 {
            game.unload(first);
            game.layer(OPEN, cells(8, 0));
        }
        game.update();
        assert!(
            (game.position(player) - before).abs_diff_eq(vec2(2.0, 0.0), 1e-3),
            "tick {tick}"
        );
    }
}

#[test]
fn a_chunk_that_loads_to_the_west_disturbs_nobody() {
    let walk = |loads: bool| {
        let mut game = Game::new();
        let (map, _) = game.row::<2>();
        let routes = game.count_routes();
        let walker = game.send(map, at(0, 0), at(7, 3));
        game.ticks(5);
        if loads {
            for (x, y) in [(-4, 0), (-4, -4), (-8, -4)] {
                game.layer(OPEN, cells(x, y));
            }
        }
        let mut positions = Vec::new();
        game.walk_checking(walker, |position| positions.push(position));
        assert_eq!(routes(&game), 1);
        (game, walker, positions)
    };
    let (mut game, walker, positions) = walk(true);
    assert_eq!(positions, walk(false).2);
    game.entity(walker).insert(TargetPos::tile(at(-6, -3)));
    game.walk(walker);
    assert_eq!(game.position(walker), vec2(-96.0, -48.0));
}

#[test]
fn a_target_in_a_chunk_that_is_not_loaded_is_tried_again() {
    for target in [
        TargetPos::tile(at(-6, 1)),
        TargetPos::new(vec2(-96.0, 16.0)),
    ] {
        let mut game = Game::new();
        let (map, _) = game.row::<1>();
        let walker = game.send(map, at(0, 0), at(0, 0));
        game.entity(walker).insert(target);
        for x in [-8, -4] {
            game.ticks(5);
            assert!(matches!(game.state(walker), PathState::NoRoute(_)));
            game.layer(OPEN, cells(x, 0));
        }
        assert_eq!(game.walk(walker).last(), Some(&at(-6, 1)));
    }
}

#[test]
fn a_character_whose_chunk_unloads_waits_for_it() {
    // Its chunk is at the floor's edge or in its middle, and it is beside a seam or not.
    for (index, x) in [(0, 1), (0, 3), (1, 4), (1, 6)] {
        let mut game = Game::new();
        let (map, chunks) = game.row::<3>();
        let walker = game.send(map, at(x, 1), at(11, 1));
        game.entity(walker)
            .insert(MovingBehaviour::new(40.0, 20_000.0));
        game.ticks(3);
        game.unload(chunks[index]);
        game.ticks(60);
        let waiting = game.position(walker);
        assert!(
            (waiting.x / 16.0 - x as f32).abs() < 0.5,
            "from {x} it went to {waiting}"
        );
        game.ticks(60);
        assert_eq!(game.position(walker), waiting);
        game.layer(OPEN, cells(index as i32 * 4, 0));
        assert_eq!(game.walk(walker).last(), Some(&at(11, 1)));
    }
}

#[test]
fn the_floor_travels_with_its_chunks_and_no_cell_shifts() {
    let mut game = Game::new();
    let (map, [mut behind, mut ahead]) = game.row();
    for x in (8..400).step_by(4) {
        game.unload(std::mem::replace(&mut behind, ahead));
        game.update();
        ahead = game.layer("..../..../..../#...", cells(x, 0));
        game.update();
        assert_eq!(game.picture_of(map, at(x, 0), 4, 1), "#...");
        assert!(!game.grid(map).contains(at(x - 8, 0)));
    }
    game.unload(behind);
    game.unload(ahead);
    game.layer(".#", cells(-100_000, 70_000));
    game.update();
    assert_eq!(game.picture_of(map, at(-100_000, 70_000), 2, 1), ".#");
    assert_eq!(game.get::<NavMap>(map).tile_to_world(at(0, 0)), Vec2::ZERO);
}

#[test]
fn a_fixed_origin_counts_from_the_map_whichever_chunk_is_first() {
    let mut game = Game::new();
    let map = game.spawn((
        NavTilemap::default(),
        NavChunks::default().with_fixed_origin(),
    ));
    let chunk = game.layer(".#", (cells(96, -32), TilemapAnchor::BottomLeft));
    game.update();
    assert_eq!(game.picture_of(map, at(96, -32), 2, 1), ".#");
    assert_eq!(
        game.get::<NavMap>(map).tile_to_world(at(0, 0)),
        vec2(8.0, 8.0)
    );
    game.entity(chunk).insert(cells(-50_000, 4));
    game.update();
    assert_eq!(game.picture_of(map, at(-50_000, 4), 2, 1), ".#");
    assert!(!game.grid(map).contains(at(96, -32)));
}

#[test]
fn one_chunk_moves_to_other_cells_and_all_together_move_the_floor() {
    let mut game = Game::new();
    let (map, [first, second]) = game.row();
    game.entity(second).insert(cells(-4, 0));
    game.update();
    assert_eq!(game.picture_of(map, at(-4, 0), 12, 1), "........####");
    for chunk in [first, second] {
        game.entity(chunk)
            .get_mut::<Transform>()
            .unwrap()
            .translation
            .y += 100.0;
    }
    game.update();
    assert_eq!(game.picture_of(map, at(-4, 0), 12, 1), "........####");
    assert_eq!(
        game.get::<NavMap>(map).tile_to_world(at(0, 0)),
        vec2(0.0, 100.0)
    );
}

#[test]
fn overrides_outlast_a_disabled_chunk_and_not_a_despawned_one() {
    let mut game = Game::new();
    let (map, [_, chunk]) = game.row();
    game.grid_mut(map).set_weight(at(5, 0), 7.0).unwrap();
    game.entity(chunk).insert(Disabled);
    game.update();
    assert_eq!(game.picture_of(map, at(3, 0), 3, 1), ".##");
    game.entity(chunk).remove::<Disabled>();
    game.update();
    assert_eq!(game.picture_of(map, at(3, 0), 3, 1), "..7");
    game.entity(chunk).insert(Disabled);
    game.update();
    game.unload(chunk);
    game.update();
    assert!(!game.grid(map).contains(at(5, 0)));
    game.layer(OPEN, cells(4, 0));
    game.update();
    assert_eq!(game.picture_of(map, at(3, 0), 3, 1), "...");
}

#[test]
fn links_and_names_come_back_with_their_chunk() {
    let mut game = Game::new();
    let portal = Link::new("Ferry", LinkKind::Portal, [at(0, 0), at(-8, 0)]);
    let map = game.spawn(
        NavTilemap::default()
            .with_link(portal)
            .with_name("Inn", at(-7, 0)),
    );
    game.layer("..", ());
    for _ in 0..2 {
        let island = game.layer(".r", cells(-8, 0));
        game.update();
        let walker = game.send(map, at(1, 0), at(1, 0));
        game.entity(walker).insert(TargetPos::destination("Inn"));
        assert_eq!(game.walk(walker).last(), Some(&at(-7, 0)));
        game.unload(island);
        game.update();
        assert!(game.grid(map).destination("Inn").is_err());
    }
}

#[test]
fn a_name_comes_back_after_a_rollback_to_before_its_chunk() {
    let mut game = Game::new();
    let map = game.spawn(NavTilemap::default().with_name("Inn", at(-7, 0)));
    game.layer(".r", ());
    game.layer("..", cells(2, 0));
    game.update();
    let before = game.get::<NavMap>(map).clone();
    game.layer(".r", cells(-8, 0));
    game.update();
    game.entity(map).insert(before);
    game.update();
    assert_eq!(game.grid(map).destination("Inn").unwrap().pos(), at(-7, 0));
}

#[test]
fn a_chunk_that_does_not_fit_is_left_out_and_logged_once() {
    let hex = TilemapType::Hexagon(HexCoordSystem::RowOdd);
    for (name, kind, position, cause) in [
        (
            "astride",
            TilemapType::Square,
            vec2(136.0, 0.0),
            "between the cells",
        ),
        (
            "intruder",
            TilemapType::Square,
            vec2(32.0, 16.0),
            "they overlap",
        ),
        ("remote", TilemapType::Square, vec2(1e6, 1e6), "limit"),
        (
            "endless",
            TilemapType::Square,
            vec2(1e30, 0.0),
            "too far away",
        ),
        ("odd rows", hex, vec2(8.0, 60.0), "odd number"),
    ] {
        let mut game = Game::new();
        let map = game.spawn(NavTilemap::default());
        game.layer(OPEN, kind);
        game.layer(OPEN, (kind, cells(4, 0)));
        game.update();
        let below = Transform::from_translation(position.extend(-1.0));
        game.layer("####/####/####/####", (Name::new(name), kind, below));
        game.ticks(3);
        assert_eq!(
            game.picture(map, 0),
            "......../......../......../........",
            "{name}"
        );
        logs::assert_once(&format!("NavLayer \"{name}\""), cause);
    }
}
