//! Small LDtk projects.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_ecs_ldtk::ldtk::{FieldInstance, LdtkJson};
use bevy_ecs_ldtk::prelude::*;
use bevy_tilepath::prelude::*;

use super::ldtk_file::*;
use super::{Project, marsh};
use crate::harness::{Game, at};
use crate::logs;
use crate::saving::carry;
use crate::sides::fence;

fn walls() -> NavLdtkWorld {
    NavLdtkWorld::default().with_blocked(LdtkSelector::layer("Walls"))
}

fn picture(layers: Vec<LayerInstance>, settings: NavLdtkWorld) -> String {
    let (game, map) = load(layers, settings);
    game.picture(map, 0)
}

#[test]
fn values_count_whatever_their_auto_tiles() {
    let layer = with_auto_tiles(
        int_grid("Walls", 16, "11 2/   1"),
        &["333 /   3", "3  3/3  3", "3   /    "],
    );
    let settings = walls().with_tile(LdtkSelector::value("Walls", 2), marsh());
    let (game, map) = load(vec![layer], settings);
    assert_eq!(game.all::<LayerMetadata>().len(), 3);
    assert_eq!(game.picture(map, 0), "##.4/...#");
    for cell in game.all::<IntGridCell>() {
        let coords = game.get::<GridCoords>(cell);
        let drawn = game.global(cell).translation().xy();
        assert_eq!(
            game.get::<NavMap>(map)
                .tile_to_world(at(coords.x, coords.y)),
            drawn
        );
    }
}

#[test]
fn values_count_when_the_game_registers_a_bundle_for_them() {
    #[derive(Component)]
    struct Wall;

    impl LdtkIntCell for Wall {
        fn bundle_int_cell(_: IntGridCell, _: &LayerInstance) -> Self {
            Self
        }
    }

    let levels = vec![level("One", (0, 0), vec![int_grid("Walls", 16, " 1 ")])];
    let folder = Project::with("one.ldtk", &json(&project(levels)));
    let mut game = folder.game();
    game.register_ldtk_int_cell::<Wall>(1);
    let map = game.load_ldtk("one.ldtk", &["One"], walls());
    assert_eq!(
        (game.all::<Wall>().len(), game.all::<IntGridCell>().len()),
        (1, 0)
    );
    assert_eq!(game.picture(map, 0), ".#.");
}

#[test]
fn a_finer_layer_makes_finer_cells_unless_the_game_sets_their_size() {
    let layers = vec![
        int_grid("Walls", 8, " 12   /2     "),
        tiles("Ground", "007"),
    ];
    let settings = (walls().with_tile(LdtkSelector::named_value("marsh"), marsh()))
        .with_blocked(LdtkSelector::tag("Solid"));
    let (game, map) = load(layers.clone(), settings.clone());
    assert_eq!(game.picture(map, 0), ".#4.##/4...##");
    assert_eq!(
        game.get::<NavMap>(map).tile_to_world(at(1, 1)),
        vec2(12.0, 12.0)
    );
    assert_eq!(picture(layers, settings.with_cell_size(16)), "#4#");
}

#[test]
fn each_selector_picks_its_own_cells() {
    let mut crate_ = entity("Crate", ivec2(80, 16), ivec2(32, 16));
    crate_.tags.push("heavy".to_owned());
    let layers = vec![
        entities(vec![crate_]),
        int_grid("Walls", 16, "12     "),
        tiles("Things", "  37   "),
    ];
    for (selector, expected) in [
        (LdtkSelector::layer("Walls"), "##....."),
        (LdtkSelector::layer("Things"), "..##..."),
        (LdtkSelector::layer("Entities"), "....##."),
        (LdtkSelector::value("Walls", 0), "..#####"),
        (LdtkSelector::named_value("wall"), "#......"),
        (LdtkSelector::named_value("wet"), ".#....."),
        (LdtkSelector::tag("Solid"), "...#..."),
        (LdtkSelector::tag("heavy"), "....##."),
        (LdtkSelector::entity("Crate"), "....##."),
    ] {
        assert_eq!(
            picture(
                layers.clone(),
                NavLdtkWorld::default().with_blocked(selector)
            ),
            expected
        );
    }
    let islands = NavLdtkWorld::default()
        .with_background(NavTile::blocked().0)
        .with_ignored(LdtkSelector::tag("Solid"))
        .with_tile(LdtkSelector::layer("Things"), marsh());
    assert_eq!(picture(layers, islands), "##4####");
}

#[test]
fn the_sides_of_a_tile_follow_its_flip_and_those_of_a_layer_do_not() {
    let mut things = tiles("Things", "   / 7 /   ");
    things.grid_tiles[0].f = 1;
    for (selector, side) in [
        (LdtkSelector::tag("Solid"), TileSide::West),
        (LdtkSelector::layer("Things"), TileSide::East),
    ] {
        let settings = NavLdtkWorld::default().with_tile(selector, fence(TileSide::East));
        let (game, map) = load(vec![things.clone()], settings);
        assert_eq!(game.closed_sides(map, at(1, 1)), [side]);
    }
}

#[test]
fn a_layer_with_an_offset_counts_where_it_is_drawn() {
    let shifted = LayerInstance {
        px_total_offset_x: 16,
        px_total_offset_y: -16,
        ..int_grid("Walls", 16, "   /1  ")
    };
    let (game, map) = load(vec![shifted], walls());
    assert_eq!(game.picture(map, 0), ".#./...");
    let drawn = game.global(game.all::<IntGridCell>()[0]).translation().xy();
    assert_eq!(game.get::<NavMap>(map).tile_to_world(at(1, 1)), drawn);
}

#[test]
fn an_entity_is_a_destination_by_its_name_field_or_its_identifier() {
    let mut bakery = entity("Shop", ivec2(40, 32), IVec2::splat(16));
    bakery.field_instances.push(FieldInstance {
        identifier: "Name".to_owned(),
        field_instance_type: "String".to_owned(),
        value: FieldValue::String(Some("Bakery".to_owned())),
        tile: None,
        def_uid: 0,
        real_editor_values: Vec::new(),
    });
    let shops = entities(vec![bakery, entity("Shop", ivec2(8, 16), IVec2::splat(16))]);
    let settings = walls().with_destinations(LdtkSelector::entity("Shop"));
    let (mut game, map) = load(vec![shops, int_grid("Walls", 16, " 1 /   ")], settings);
    let walker = game.send(map, game.destination(map, "Shop"), at(0, 0));
    game.entity(walker).insert(TargetPos::destination("Bakery"));
    assert_eq!(game.walk(walker), [at(0, 1), at(0, 0), at(1, 0), at(2, 0)]);
}

#[test]
fn what_would_leave_walls_walkable_is_logged() {
    let layers = |name| vec![int_grid(name, 16, "1")];
    load(layers("Unnamed"), NavLdtkWorld::default());
    logs::assert_once("[\"Unnamed\"]", "nothing blocks");
    load(layers("Misspelt"), walls());
    logs::assert_once("[\"Misspelt\"]", "Layer(\"Walls\") matches nothing");
    let (game, map) = load(layers("Walls"), walls().with_cell_size(0));
    assert!(game.world().get::<NavMap>(map).is_none());
    logs::assert_once("its cell size is 0", "left out");
}

/// A level, one to its west and a row lower, and a cellar under the first.
fn three_levels(middle: &str) -> LdtkJson {
    let inn = entities(vec![entity("Inn", ivec2(8, 16), IVec2::splat(16))]);
    let mut cellar = level("Cellar", (0, 0), vec![int_grid("Walls", 16, "1  /1  ")]);
    cellar.world_depth = -1;
    project(vec![
        level("Middle", (0, 0), vec![int_grid("Walls", 16, middle)]),
        level(
            "West",
            (-48, 16),
            vec![inn, int_grid("Walls", 16, "   / 1 ")],
        ),
        cellar,
    ])
}

fn world_game(folder: &Project, levels: &[&str]) -> (Game, Entity) {
    let mut game = folder.game();
    game.use_world_positions();
    let settings = walls().with_destinations(LdtkSelector::entity("Inn"));
    let map = game.load_ldtk("world.ldtk", levels, settings);
    (game, map)
}

#[test]
fn levels_are_joined_as_they_lie_whichever_comes_first() {
    let folder = Project::with("world.ldtk", &json(&three_levels(" 1 /   ")));
    for first in ["Middle", "West", "Cellar"] {
        let (mut game, map) = world_game(&folder, &[first]);
        game.select_levels(map, &["Middle", "West", "Cellar"]);
        assert_eq!(
            game.picture_of(map, at(-3, -3), 6, 3),
            "###.#./....../.#.###"
        );
        assert_eq!(game.picture_of(map, at(0, -2).on_floor(1), 3, 2), "#../#..");
        assert_eq!(
            game.get::<NavMap>(map).tile_to_world(at(0, -1)),
            vec2(8.0, -8.0)
        );
    }
}

#[test]
fn occupants_and_steered_characters_cross_between_levels() {
    let folder = Project::with("world.ldtk", &json(&three_levels("   /   ")));
    let (mut game, map) = world_game(&folder, &["Middle", "West"]);
    let trips = [(at(2, -2), at(-3, -2)), (at(-3, -2), at(2, -2))];
    let walkers = trips.map(|(from, to)| game.send(map, from, to));
    for walker in walkers {
        game.entity(walker).insert(Occupant::default());
    }
    for _ in 0..300 {
        game.update();
        let [one, other] = walkers.map(|walker| game.get::<CurrentTile>(walker).get());
        assert_ne!(one, other);
    }
    assert_eq!(walkers.map(|walker| game.position(walker).x), [-40.0, 40.0]);

    let mut moving = MovingBehaviour::new(200.0, 2000.0);
    moving.velocity = vec2(-128.0, 0.0);
    let player = game.spawn((Transform::from_xyz(24.0, -24.0, 0.0), moving));
    game.ticks(20);
    assert_eq!(game.position(player), vec2(-16.0, -24.0));
    game.select_levels(map, &["Middle"]);
    let waiting = game.position(player);
    game.ticks(20);
    assert_eq!(game.position(player), waiting);
}

#[test]
fn a_saved_world_keeps_its_cells_its_edits_and_its_destinations() {
    let folder = Project::with("world.ldtk", &json(&three_levels("   /   ")));
    let (mut game, map) = world_game(&folder, &["Middle", "West"]);
    game.grid_mut(map).set_weight(at(2, -1), 7.0).unwrap();
    let walker = game.send(map, at(2, -2), at(2, -2));
    game.entity(walker).insert(TargetPos::destination("Inn"));
    game.ticks(3);
    // A game saves its own state, and has the loader spawn the levels again.
    game.entity(map)
        .detach_all_children()
        .retain::<(NavLdtkWorld, NavMap, Transform)>();
    let mut other = folder.game();
    other.use_world_positions();
    let [map, walker] = carry(&game, [map, walker], &mut other);
    let ldtk_handle = other.assets().load("world.ldtk").into();
    other.entity(map).insert(LdtkWorldBundle {
        ldtk_handle,
        ..default()
    });
    other.select_levels(map, &["Middle", "West"]);
    assert_eq!(
        other.picture_of(map, at(-3, -3), 6, 3),
        "###..7/....../.#.###"
    );
    assert_eq!(other.walk(walker).last(), Some(&at(-3, -2)));
}

#[test]
fn a_level_that_is_no_whole_number_of_cells_counts_where_it_is_drawn() {
    let mut short = level("One", (0, 0), vec![int_grid("Walls", 16, "1  /  1")]);
    (short.px_wid, short.px_hei) = (44, 20);
    let folder = Project::with("short.ldtk", &json(&project(vec![short])));
    let mut game = folder.game();
    let map = game.load_ldtk("short.ldtk", &["One"], walls());
    assert_eq!(game.picture(map, 0), "#../..#");
    for cell in game.all::<IntGridCell>() {
        let coords = game.get::<GridCoords>(cell);
        let centre = game
            .get::<NavMap>(map)
            .tile_to_world(at(coords.x, coords.y));
        assert_eq!(centre, game.global(cell).translation().xy());
    }
}

#[test]
fn a_destination_comes_and_goes_with_its_level() {
    let folder = Project::with("world.ldtk", &json(&three_levels("   /   ")));
    let (mut game, map) = world_game(&folder, &["Middle"]);
    let walker = game.send(map, at(2, -1), at(2, -1));
    game.entity(walker).insert(TargetPos::destination("Inn"));
    game.ticks(3);
    assert_eq!(game.state(walker), PathState::NoTarget);
    game.select_levels(map, &["Middle", "West"]);
    assert_eq!(game.walk(walker).last(), Some(&at(-3, -2)));
    game.select_levels(map, &["Middle"]);
    assert!(game.grid(map).destinations().is_empty() && !game.grid(map).contains(at(-3, -2)));
    game.select_levels(map, &["West"]);
    assert_eq!(game.destination(map, "Inn"), at(-3, -2));
}

#[test]
fn a_reload_and_a_disabled_level_keep_overrides() {
    let folder = Project::with("world.ldtk", &json(&three_levels("   /   ")));
    let (mut game, map) = world_game(&folder, &["Middle", "West"]);
    game.grid_mut(map).set_weight(at(2, -1), 7.0).unwrap();
    folder.save("world.ldtk", &json(&three_levels(" 1 /   ")));
    game.assets().reload("world.ldtk");
    game.tick_until(|game| !game.grid(map).is_walkable(at(1, -1)));
    game.ticks(4);
    assert_eq!(game.picture_of(map, at(0, -2), 3, 2), ".#7/...");

    let is_middle = |&level: &Entity| game.get::<LevelIid>(level).as_str() == "Middle";
    let middle = game.all::<LevelIid>().into_iter().find(is_middle).unwrap();
    // The loader would spawn a level again that it wants and cannot see.
    game.entity(map).insert(LevelSet::from_iids(["West"]));
    game.entity(middle).insert(Disabled);
    game.ticks(2);
    assert_eq!(game.picture_of(map, at(0, -2), 3, 2), "###/###");
    game.entity(middle).remove::<Disabled>();
    game.select_levels(map, &["Middle", "West"]);
    assert_eq!(game.picture_of(map, at(0, -2), 3, 2), ".#7/...");
}

#[test]
fn levels_that_overlap_or_lie_between_cells_are_logged() {
    let room = |name, x| level(name, (x, 0), vec![int_grid("Walls", 16, "1  /   ")]);
    let levels = vec![room("Hall", 0), room("Annex", 16), room("Shed", 70)];
    let folder = Project::with("world.ldtk", &json(&project(levels)));
    let (game, map) = world_game(&folder, &["Hall", "Annex", "Shed"]);
    assert_eq!(game.picture_of(map, at(0, -1), 7, 1), "#...#..");
    logs::assert_once("level \"Annex\"", "\"Hall\" overlaps it");
    logs::assert_once("level \"Shed\"", "half a cell aside");
}

#[test]
fn a_level_in_a_file_of_its_own_is_read_and_reloaded() {
    let with_rows = |rows| {
        project(vec![level(
            "Apart",
            (0, 0),
            vec![int_grid("Walls", 16, rows)],
        )])
    };
    let mut parent = with_rows("   ");
    parent.external_levels = true;
    parent.levels[0].layer_instances = None;
    parent.levels[0].external_rel_path = Some("apart.ldtkl".to_owned());
    let folder = Project::with("world.ldtk", &json(&parent));
    folder.save("apart.ldtkl", &json(&with_rows(" 1 ").levels[0]));
    let mut game = folder.game();
    let map = game.load_ldtk("world.ldtk", &["Apart"], walls());
    assert_eq!(game.picture(map, 0), ".#.");
    folder.save("apart.ldtkl", &json(&with_rows("1  ").levels[0]));
    game.assets().reload("apart.ldtkl");
    game.tick_until(|game| game.picture(map, 0) == "#..");
}

#[test]
fn the_recipe_that_marks_the_loaders_tilemaps_still_works() {
    let (mut game, map) = load(
        vec![int_grid("Walls", 16, " 1 "), tiles("Ground", "000")],
        NavTilemap::default(),
    );
    for layer in game.all::<LayerMetadata>() {
        game.entity(layer).insert(NavLayer::default());
    }
    for cell in game.all::<IntGridCell>() {
        game.entity(cell).insert(NavTile::blocked());
    }
    game.update();
    assert_eq!(game.picture(map, 0), ".#.");
}
