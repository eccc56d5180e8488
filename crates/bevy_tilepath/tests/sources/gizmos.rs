//! What is drawn, read back from the lines that Bevy would hand to its renderer.

use bevy::gizmos::GizmoPlugin;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;

use crate::harness::{Game, at};

#[derive(Default)]
struct Drawn {
    lines: Vec<[Vec2; 2]>,
    line_colors: Vec<LinearRgba>,
    /// The corners of each outline.
    outlines: Vec<Vec<Vec2>>,
    /// The ends of all lines, then all corners.
    points: Vec<Vec3>,
}

impl Drawn {
    fn outline_centres(&self) -> Vec<Vec2> {
        let centre = |corners: &Vec<Vec2>| corners.iter().sum::<Vec2>() / corners.len() as f32;
        self.outlines.iter().map(centre).map(Vec2::round).collect()
    }
}

/// Bevy's gizmos ask for meshes, which the renderer would have registered.
fn meshes(app: &mut App) {
    app.init_asset::<Mesh>()
        .init_asset::<bevy::mesh::skinning::SkinnedMeshInverseBindposes>();
}

fn game() -> Game {
    let bevy = (TransformPlugin, AssetPlugin::default(), meshes, GizmoPlugin);
    Game::with((PathGizmosPlugin, bevy, PathfindingPlugin::default()))
}

/// Draws some frames in which nobody moves, so that the lines of earlier ones have been dropped.
fn draw(game: &mut Game, set: impl FnOnce(&mut PathGizmos)) -> Drawn {
    let mut store = game.world_mut().resource_mut::<GizmoConfigStore>();
    set(store.config_mut().1);
    game.frames_without_a_tick(3);
    let mut drawn = Drawn::default();
    for (_, asset) in game.world().resource::<Assets<GizmoAsset>>().iter() {
        let buffer = asset.buffer().buffer();
        let pairs = buffer.list_positions.chunks(2);
        drawn
            .lines
            .extend(pairs.map(|ends| [ends[0].xy(), ends[1].xy()]));
        drawn.line_colors.extend(buffer.list_colors);
        let points = buffer.list_positions.iter().chain(buffer.strip_positions);
        drawn.points.extend(points.filter(|point| !point.is_nan()));
        let strips = buffer.strip_positions.split(|point| point.is_nan());
        let corners =
            |strip: &[Vec3]| Some(strip.split_last()?.1.iter().map(|at| at.xy()).collect());
        drawn.outlines.extend(strips.filter_map(corners));
    }
    drawn
}

/// Two floors side by side, and a character that has set off from one for the other.
fn house(game: &mut Game) -> Entity {
    let stairs = Link::new("Stairs", LinkKind::Stairs, [at(2, 0), at(0, 0).on_floor(1)]);
    let map = game.spawn(NavTilemap::default().with_link(stairs));
    game.layer("..S#", ());
    game.layer("S.#", (NavFloor(1), Transform::from_xyz(0.0, 100.0, 0.0)));
    game.update();
    let walker = game.send(map, at(0, 0), at(1, 0).on_floor(1));
    game.entity(walker)
        .insert(Pathfinder::default().with_record_visited(true));
    game.ticks(2);
    walker
}

#[test]
fn a_path_is_a_red_line_from_the_character_on_with_a_gap_at_each_link() {
    let mut game = game();
    let walker = house(&mut game);
    let drawn = draw(&mut game, |_| {});
    let expected = [
        [game.position(walker), vec2(16.0, 0.0)],
        [vec2(16.0, 0.0), vec2(32.0, 0.0)],
        [vec2(0.0, 100.0), vec2(16.0, 100.0)],
    ];
    assert_eq!(drawn.lines, expected);
    assert_eq!(drawn.line_colors, [LinearRgba::RED; 6]);
    assert!(drawn.outlines.is_empty());
    assert!(
        draw(&mut game, |gizmos| gizmos.paths = false)
            .lines
            .is_empty()
    );
    game.walk(walker);
    assert!(
        draw(&mut game, |gizmos| gizmos.paths = true)
            .lines
            .is_empty()
    );
}

#[test]
fn blocked_and_visited_cells_are_outlined_on_request() {
    let mut game = game();
    let walker = house(&mut game);
    let blocked = draw(&mut game, |gizmos| gizmos.blocked = true);
    assert_eq!(
        blocked.outline_centres(),
        [vec2(48.0, 0.0), vec2(32.0, 100.0)]
    );
    let visited = draw(&mut game, |gizmos| {
        (gizmos.blocked, gizmos.visited) = (false, true)
    });
    assert_eq!(
        visited.outlines.len(),
        game.get::<Path>(walker).visited().len()
    );
    assert!(visited.outline_centres().contains(&vec2(16.0, 0.0)));
}

#[test]
fn all_drawing_can_be_limited_to_one_floor() {
    let mut game = game();
    house(&mut game);
    for (floor, y, lines) in [(0, 0.0, 2), (1, 100.0, 1)] {
        let drawn = draw(&mut game, |gizmos| {
            (gizmos.floor, gizmos.blocked, gizmos.visited) = (Some(floor), true, true);
        });
        assert_eq!(drawn.lines.len(), lines);
        assert!(drawn.outlines.len() >= 2);
        let mut points = drawn
            .outline_centres()
            .into_iter()
            .chain(drawn.lines.concat());
        assert!(points.all(|point| point.y == y), "floor {floor}");
    }
}

#[test]
fn an_outline_has_the_shape_of_its_cell() {
    let diamond = TilemapType::Isometric(IsoCoordSystem::Diamond);
    let hexagon = TilemapType::Hexagon(HexCoordSystem::ColumnOdd);
    for (kind, count) in [(diamond, 4), (hexagon, 6)] {
        let mut game = game();
        let (_, layer) = game.level(".../.#./...");
        game.entity(layer).insert(kind);
        game.update();
        let (drawn, drawing) = (
            draw(&mut game, |gizmos| gizmos.blocked = true),
            game.drawing(layer),
        );
        assert_eq!(drawn.outlines[0].len(), count);
        for &corner in &drawn.outlines[0] {
            let beyond = drawing.centre(at(1, 1)).lerp(corner, 1.3);
            assert_eq!(drawing.cell(corner), Some(at(1, 1)));
            assert_ne!(drawing.cell(beyond), Some(at(1, 1)));
        }
    }
}

#[test]
fn a_big_characters_line_runs_through_the_middle_of_its_footprint() {
    let mut game = game();
    let (map, _) = game.level("..../....");
    let ogre = game.send(map, at(0, 0), at(2, 0));
    let pathfinder = Pathfinder::optimal().with_options(SearchOptions::optimal().with_size(2));
    game.entity(ogre)
        .insert((pathfinder, Transform::from_xyz(8.0, 8.0, 0.0)));
    game.ticks(2);
    let drawn = draw(&mut game, |_| {});
    assert_eq!(
        drawn.lines.last(),
        Some(&[vec2(24.0, 8.0), vec2(40.0, 8.0)])
    );
}

#[test]
fn paths_and_visited_cells_can_be_limited_to_one_character() {
    let mut game = game();
    let (walker, other) = (house(&mut game), game.spawn(()));
    for (character, shown) in [(other, false), (walker, true)] {
        let drawn = draw(&mut game, |gizmos| {
            (gizmos.character, gizmos.visited) = (Some(character), true)
        });
        assert_eq!(
            (drawn.lines.is_empty(), drawn.outlines.is_empty()),
            (!shown, !shown)
        );
    }
}

#[track_caller]
fn run_until(game: &mut Game, who: Entity, state: PathState) {
    let is_so = |_| {
        game.update();
        game.state(who) == state
    };
    assert!((0..500).any(is_so), "it is never {state:?}");
}

#[test]
fn one_that_waits_has_a_ring_and_no_line() {
    let mut game = game();
    let (map, _) = game.level("..#../...../..#..");
    let trips = [0, 1, 2].map(|y| [(at(1, y), at(4, y)), (at(3, y), at(0, y))]);
    let send = |&(from, to): &_| {
        let who = game.send(map, from, to);
        game.entity(who).insert(Occupant::default()).id()
    };
    let crowd: Vec<_> = trips.concat().iter().map(send).collect();
    game.ticks(6);
    let waits = |&&who: &&Entity| game.state(who) == PathState::Waiting;
    let waiting = crowd.iter().filter(waits);
    let places: Vec<_> = waiting.map(|&who| game.position(who)).collect();
    let drawn = draw(&mut game, |gizmos| {
        (gizmos.paths, gizmos.waiting) = (false, true)
    });
    let rings = drawn.outline_centres();
    assert!(rings.len() == places.len() && (1..crowd.len()).contains(&rings.len()));
    assert!((places.iter()).all(|place| rings.iter().any(|ring| ring.distance(*place) < 1.0)));
    assert!(drawn.lines.is_empty());
}

#[test]
fn held_tiles_and_those_who_are_held_up_are_drawn_on_request() {
    let mut game = game();
    let (map, _) = game.level("......");
    let guard = Occupant::default().with_holds_ground(true);
    game.spawn((guard, Transform::from_xyz(48.0, 0.0, 0.0)));
    let walker = game.send(map, at(0, 0), at(5, 0));
    game.entity(walker).insert(Occupant::default());
    game.ticks(2);
    assert!(draw(&mut game, |_| {}).outlines.is_empty());
    let held = draw(&mut game, |gizmos| {
        (gizmos.paths, gizmos.held, gizmos.waiting) = (false, true, true)
    });
    let centres = held.outline_centres();
    assert!(
        [0.0, 16.0, 48.0]
            .iter()
            .all(|&x| centres.contains(&vec2(x, 0.0))),
        "{centres:?}"
    );
    assert!(held.lines.is_empty() && held.outlines.iter().all(|corners| corners.len() == 4));

    run_until(&mut game, walker, PathState::Blocked);
    game.ticks(10);
    let drawn = draw(&mut game, |gizmos| gizmos.held = false);
    assert_eq!(drawn.outline_centres(), [game.position(walker)]);
    assert_eq!(drawn.lines, [[game.position(walker), vec2(48.0, 0.0)]]);

    let elsewhere = draw(&mut game, |gizmos| {
        (gizmos.held, gizmos.floor) = (true, Some(1))
    });
    assert!(elsewhere.outlines.is_empty() && elsewhere.lines.is_empty());
    let own = draw(&mut game, |gizmos| {
        (gizmos.floor, gizmos.waiting, gizmos.character) = (None, false, Some(walker))
    });
    assert_eq!(own.outline_centres(), [game.position(walker)]);
}

#[test]
fn everything_is_drawn_on_its_floor_on_any_plane() {
    let draw_all = |pose: Transform| {
        let mut game = game();
        let map = game.spawn((NavTilemap::default(), pose, FloorHeights::new([20.0])));
        game.layer("#####/.....", ChildOf(map));
        let over = |x| Transform::from_translation(pose * vec3(x, 0.0, 27.0));
        game.spawn((Occupant::default().with_holds_ground(true), over(48.0)));
        let [walker, _] = [(0.0, 0b01), (16.0, 0b10)].map(|(x, layers)| {
            let occupant = Occupant::default().with_layers(layers);
            let speed = MovingBehaviour::new(if x == 0.0 { 100.0 } else { 1.0 }, 4000.0);
            game.spawn((occupant, speed, over(x), TargetPos::tile(at(4, 0))))
        });
        run_until(&mut game, walker, PathState::Blocked);
        let drawn = draw(&mut game, |gizmos| {
            (gizmos.blocked, gizmos.held, gizmos.waiting) = (true, true, true)
        });
        let to_map = pose.compute_affine().inverse();
        let points = drawn.points.iter().map(|&at| to_map.transform_point3(at));
        (points.collect::<Vec<_>>(), drawn.outlines.len())
    };
    let (flat, outlines) = draw_all(Transform::IDENTITY);
    // Five walls, three held tiles and a ring.
    assert_eq!(outlines, 9);
    let rotation = Quat::from_scaled_axis(vec3(0.9, -1.7, 0.4));
    let (turned, _) = draw_all(Transform::from_xyz(5.0, 6.0, 7.0).with_rotation(rotation));
    assert_eq!(turned.len(), flat.len());
    assert!(turned.iter().all(|point| (point.z - 20.0).abs() < 1e-3));
    // The ring comes last, and may start anywhere on its circle.
    for (point, wanted) in turned.iter().zip(&flat).rev().skip(17) {
        assert!(point.distance(*wanted) < 0.1, "{point} is not {wanted}");
    }
}
