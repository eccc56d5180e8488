//! Every type of tilemap, judged by the tilemap crate's own centres, cells and neighbours.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use bevy::prelude::*;
use bevy_ecs_tilemap::helpers::hex_grid::neighbors::HexNeighbors;
use bevy_ecs_tilemap::helpers::square_grid::neighbors::Neighbors;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;

use crate::harness::{Game, at};

pub const TYPES: [TilemapType; 9] = [
    TilemapType::Square,
    TilemapType::Isometric(IsoCoordSystem::Diamond),
    TilemapType::Isometric(IsoCoordSystem::Staggered),
    TilemapType::Hexagon(HexCoordSystem::Row),
    TilemapType::Hexagon(HexCoordSystem::RowOdd),
    TilemapType::Hexagon(HexCoordSystem::RowEven),
    TilemapType::Hexagon(HexCoordSystem::Column),
    TilemapType::Hexagon(HexCoordSystem::ColumnOdd),
    TilemapType::Hexagon(HexCoordSystem::ColumnEven),
];

pub const ANCHORS: [TilemapAnchor; 11] = [
    TilemapAnchor::None,
    TilemapAnchor::Center,
    TilemapAnchor::BottomLeft,
    TilemapAnchor::BottomCenter,
    TilemapAnchor::BottomRight,
    TilemapAnchor::CenterLeft,
    TilemapAnchor::CenterRight,
    TilemapAnchor::TopLeft,
    TilemapAnchor::TopCenter,
    TilemapAnchor::TopRight,
    TilemapAnchor::Custom(Vec2::new(0.3, -0.2)),
];

/// A grid size that is neither square nor the size of the pictures.
const SPACING: (TilemapGridSize, TilemapTileSize) = (
    TilemapGridSize::new(30.0, 22.0),
    TilemapTileSize::new(34.0, 50.0),
);

fn transforms() -> [Transform; 3] {
    let moved = Transform::from_xyz(300.0, -120.0, 0.0);
    let turned = moved.with_rotation(Quat::from_rotation_z(0.7));
    [
        Transform::IDENTITY,
        moved.with_scale(Vec3::new(2.0, 2.0, 1.0)),
        turned.with_scale(Vec3::new(-1.5, 0.75, 1.0)),
    ]
}

fn open(width: usize, height: usize) -> String {
    vec![".".repeat(width); height].join("/")
}

fn neighbours(
    kind: TilemapType,
    size: TilemapSize,
    cell: NavPos,
    diagonals: bool,
) -> BTreeSet<NavPos> {
    let pos = &TilePos::new(cell.x as u32, cell.y as u32);
    let cell = |pos: &TilePos| at(pos.x as i32, pos.y as i32);
    let square = match kind {
        TilemapType::Hexagon(system) => {
            let around = HexNeighbors::get_neighboring_positions(pos, &size, &system);
            return around.iter().map(cell).collect();
        }
        TilemapType::Isometric(IsoCoordSystem::Staggered) => {
            Neighbors::get_staggered_neighboring_positions(pos, &size, diagonals)
        }
        _ => Neighbors::get_square_neighboring_positions(pos, &size, diagonals),
    };
    square.iter().map(cell).collect()
}

#[track_caller]
fn assert_lies_as_drawn(game: &Game, map: Entity, layer: Entity, case: &str) {
    let (map, drawing) = (game.get::<NavMap>(map), game.drawing(layer));
    for cell in drawing.cells() {
        let (ours, drawn) = (map.tile_to_world(cell), drawing.centre(cell));
        assert!(
            ours.distance(drawn) < 0.01,
            "{case}: {cell} at {ours}, not {drawn}"
        );
        assert_eq!(map.world_to_tile(ours, 0), Some(cell), "{case}");
    }
}

#[test]
fn centres_are_the_tilemaps_own_under_every_anchor_and_transform() {
    let mut game = Game::new();
    let sizes = [(4, 4), (5, 5), (1, 1), (2, 3)];
    for (kind, (width, height)) in TYPES
        .into_iter()
        .flat_map(|kind| sizes.map(|size| (kind, size)))
    {
        let (map, layer) = game.level(&open(width, height));
        for (anchor, transform) in ANCHORS.into_iter().zip(transforms().into_iter().cycle()) {
            game.entity(layer)
                .insert((kind, SPACING, anchor, transform));
            game.update();
            assert_lies_as_drawn(&game, map, layer, &format!("{kind:?} {anchor:?}"));
        }
        game.entity(layer).despawn();
        game.entity(map).despawn();
    }
}

#[test]
fn a_map_lies_where_its_layers_do_wherever_its_own_entity_is() {
    let [_, scaled, turned] = transforms();
    for is_child in [false, true] {
        let mut game = Game::new();
        let parent = game.spawn(turned);
        let map = game.spawn((NavTilemap::default(), scaled, ChildOf(parent)));
        let layer = game.layer(&open(4, 4), (turned, TilemapAnchor::Center));
        if is_child {
            game.entity(layer).insert(ChildOf(map));
        }
        game.update();
        assert_lies_as_drawn(&game, map, layer, "at first");
        game.entity(parent).insert(scaled);
        game.update();
        assert_lies_as_drawn(&game, map, layer, "moved");
    }
}

#[test]
fn a_point_is_in_the_cell_that_the_tilemap_says() {
    let mut random = fastrand::Rng::with_seed(1);
    for kind in TYPES {
        let mut game = Game::new();
        let (map, layer) = game.level(&open(5, 4));
        game.entity(layer)
            .insert((kind, SPACING, TilemapAnchor::Center, transforms()[2]));
        game.update();
        let (map, drawing) = (game.get::<NavMap>(map), game.drawing(layer));
        let mut inside = 0;
        for _ in 0..1000 {
            let point = drawing.centre(at(2, 2)) + (vec2(random.f32(), random.f32()) - 0.5) * 260.0;
            assert_eq!(
                map.world_to_tile(point, 0),
                drawing.cell(point),
                "{kind:?} {point}"
            );
            inside += usize::from(drawing.cell(point).is_some());
        }
        assert!((50..950).contains(&inside), "{kind:?}: {inside}");
    }
}

#[test]
fn steps_lead_to_the_tilemaps_own_neighbours() {
    let size = TilemapSize::new(6, 7);
    for (kind, diagonals) in TYPES
        .into_iter()
        .flat_map(|kind| [(kind, false), (kind, true)])
    {
        let mut game = Game::new();
        let (map, layer) = game.level(&open(6, 7));
        game.entity(layer).insert(kind);
        game.update();
        let (grid, drawing) = (game.grid(map), game.drawing(layer));
        let options = SearchOptions::optimal().with_diagonals(diagonals);
        let is_hex = matches!(kind, TilemapType::Hexagon(_));
        for from in drawing.cells() {
            let one_step = |&to: &NavPos| grid.find_route(from, to, &options).tiles().len() == 2;
            let ours: BTreeSet<_> = drawing.cells().filter(one_step).collect();
            let mut theirs = neighbours(kind, size, from, diagonals);
            // On a staggered map's edge, a diagonal may have only one way round it.
            let straight = |cell| neighbours(kind, size, cell, false);
            let ways_round = |to| straight(from).intersection(&straight(to)).count();
            theirs.retain(|&to| is_hex || straight(from).contains(&to) || ways_round(to) == 2);
            assert_eq!(ours, theirs, "{kind:?} from {from}");
            if from == at(3, 3) {
                let count = [[4, 8], [6, 6]][usize::from(is_hex)][usize::from(diagonals)];
                assert_eq!(ours.len(), count, "{kind:?}");
            }
        }
    }
}

/// The straight steps from a cell to each that can be reached.
fn flood(
    kind: TilemapType,
    size: TilemapSize,
    from: NavPos,
    is_open: impl Fn(NavPos) -> bool,
) -> BTreeMap<NavPos, usize> {
    let (mut steps, mut queue) = (BTreeMap::from([(from, 0)]), VecDeque::from([from]));
    while let Some(cell) = queue.pop_front() {
        for next in neighbours(kind, size, cell, false) {
            if is_open(next) && !steps.contains_key(&next) {
                steps.insert(next, steps[&cell] + 1);
                queue.push_back(next);
            }
        }
    }
    steps
}

#[test]
fn characters_walk_every_type_without_touching_a_rock() {
    let mut random = fastrand::Rng::with_seed(2);
    let (size, start) = (TilemapSize::new(9, 8), at(1, 1));
    for (kind, round) in TYPES
        .into_iter()
        .flat_map(|kind| (0..6).map(move |round| (kind, round)))
    {
        let (rocks, steps) = loop {
            let cells = std::iter::repeat_with(|| at(random.i32(0..9), random.i32(0..8)));
            let rocks: BTreeSet<_> = cells.filter(|&cell| cell != start).take(18).collect();
            let steps = flood(kind, size, start, |cell| !rocks.contains(&cell));
            if steps.len() > 40 {
                break (rocks, steps);
            }
        };
        let (&goal, &distance) = steps.iter().max_by_key(|&(_, steps)| steps).unwrap();

        let mut game = Game::new();
        let (map, layer) = game.level(&open(9, 8));
        let parent = game.spawn(Transform::from_xyz(-40.0, 75.0, 0.0));
        let (anchor, transform) = (ANCHORS[random.usize(..11)], transforms()[round % 3]);
        game.entity(layer)
            .insert((kind, SPACING, anchor, transform, ChildOf(parent)));
        for rock in &rocks {
            game.repaint(layer, rock.x as u32, rock.y as u32, crate::level::ROCK);
        }
        game.update();

        let (walker, diagonals) = (game.send(map, start, goal), round >= 3);
        let options = SearchOptions::optimal().with_diagonals(diagonals);
        game.entity(walker)
            .insert(Pathfinder::optimal().with_options(options));
        let drawing = game.drawing(layer);
        let tiles = game.walk_checking(walker, |point| {
            let cell = drawing.cell(point).expect("it stays on the map");
            assert!(!rocks.contains(&cell), "{kind:?}: in the rock at {cell}");
        });
        assert!(
            game.position(walker).distance(drawing.centre(goal)) < 0.01,
            "{kind:?}"
        );
        if !diagonals || matches!(kind, TilemapType::Hexagon(_)) {
            assert_eq!(tiles.len(), distance + 1, "{kind:?}: {tiles:?}");
        }
    }
}

#[test]
fn a_big_character_on_hexagons_is_refused() {
    let mut game = Game::new();
    let (map, layer) = game.level(&open(6, 6));
    game.entity(layer).insert(TYPES[4]);
    game.update();
    let ogre = game.send(map, at(0, 0), at(3, 3));
    let options = SearchOptions::optimal().with_size(2);
    game.entity(ogre)
        .insert(Pathfinder::optimal().with_options(options));
    game.ticks(5);
    assert_eq!(
        game.state(ogre),
        PathState::NoRoute(RouteOutcome::InvalidOptions)
    );
}

#[test]
fn a_map_with_no_tilemap_spaces_its_cells_as_a_tilemap_would() {
    for kind in TYPES.into_iter().filter(|&kind| kind != TYPES[1]) {
        let mut game = Game::new();
        let (map, layer) = game.level(&open(4, 5));
        game.entity(layer).insert((kind, SPACING));
        game.update();
        let plain = game.spawn(NavMap::new(NavGrid::default(), SPACING.0.into()));
        *game.grid_mut(plain) = game.grid(map).clone();
        assert_lies_as_drawn(&game, plain, layer, &format!("{kind:?}"));
    }
}
