//! Every field and variant that the second form could save, each with a value that is not its default.
//!
//! `saves_2/values` holds the four components below as a world. `saves_2/serde` holds the first two, by plain serde,
//! and `saves_3/serde` the first.

use serde::Deserialize;

use super::*;
use crate::harness::at;

/// The values that a game can build through the public API.
#[derive(Component, Reflect, Serialize, Deserialize, Debug, PartialEq)]
#[type_path = "fixtures"]
#[reflect(Component)]
pub struct Settings {
    shapes: Vec<GridShape>,
    link_kinds: Vec<LinkKind>,
    states: Vec<PathState>,
    tiles: Vec<Tile>,
    options: Vec<SearchOptions>,
    pathfinder: Pathfinder,
    targets: Vec<TargetPos>,
    movers: Vec<MovingBehaviour>,
    bodies: (Occupant, Avoidance, NavObstacle),
    controls: (NavHeading, NavFacing, TerrainSpeed, StopBefore),
    allowances: Vec<MoveAllowance>,
    place: (OnMap, NavFloor, FloorHeights),
    markers: (PathfindingPaused, TakeShortcuts, TileEvents, VelocityOnly),
    budget: SearchBudget,
}

/// The values that only the plugin writes, and those that cannot be compared.
#[derive(Component, Reflect, Serialize, Deserialize)]
#[type_path = "fixtures"]
#[reflect(Component)]
pub struct States {
    patrol: TargetPos,
    slot: TargetPos,
    paths: Vec<Path>,
    status: PathStatus,
    tile: CurrentTile,
    halt: StopBefore,
    allowance: MoveAllowance,
    range: NavRange,
    maps: Vec<NavMap>,
}

/// The sources of maps, which the second form saved by reflection only.
#[derive(Component, Reflect)]
#[type_path = "fixtures"]
#[reflect(Component)]
struct Sources {
    tilemap: NavTilemap,
    layer: NavLayer,
    link_out_of_service: Link,
    chunks: NavChunks,
    files: Vec<NavMapFile>,
}

/// A game may keep an event in a component of its own.
#[derive(Component, Reflect)]
#[type_path = "fixtures"]
#[reflect(Component)]
struct Events {
    routes: (ComputedPath, Arrived, PathBlocked),
    steps: (LinkTaken, FloorChanged, WaypointReached, TileEntered),
    halts: (StoppedBefore, AllowanceSpent),
}

pub fn register(game: &mut Game) {
    game.register_type::<(Settings, States, Sources, Events)>();
}

fn tiles() -> Vec<Tile> {
    use {Collision::*, Role::*, TileSide::*};
    let gate = NavEdge::one_way().with_cost(2.5).with_key("iron");
    let full = Tile::new("gatehouse")
        .with_weight(4.25)
        .with_outside(true)
        .with_accessible(false)
        .with_key("brass")
        .with_texture(9)
        .with_opaque(true)
        .with_side(East, gate.with_opaque(false));
    let sides = [
        NorthEast, North, NorthWest, West, SouthWest, South, SouthEast,
    ];
    let back = NavEdge::one_way().reversed();
    let full = (sides.into_iter()).fold(full, |tile, side| tile.with_side(side, back.clone()));
    let plain = [Passable, Wall, Block, Fence, Overlay]
        .into_iter()
        .zip([Door, ExitDoor, Stairs, Elevator, Room])
        .map(|(collision, role)| Tile::new("").with_collision(collision).with_role(role));
    plain.chain([full.with_collision(Fence)]).collect()
}

/// Each flag is set in a value of its own, so that two flags cannot change places unnoticed.
fn options() -> Vec<SearchOptions> {
    let optimal = SearchOptions::optimal;
    vec![
        (optimal().with_heuristic(Heuristic::None)).with_diagonals(false),
        (optimal().with_heuristic(Heuristic::Manhattan)).with_accessible_only(true),
        (optimal().with_heuristic(Heuristic::Diagonal)).with_no_outside(true),
        optimal().with_prefer_elevator(true),
        optimal().with_nearest(true),
        optimal().with_smoothing(true),
        optimal()
            .with_max_steps(500)
            .with_max_floor_changes(4)
            .with_stop_within(3)
            .with_size(2)
            .with_keys(["brass", "iron"])
            .with_kind_weight("road", 0.5)
            .with_forbidden_kinds(["lava"])
            .with_breakable_kind("wall", 30.0)
            .with_allowed_kinds(["water", "reeds"])
            .with_breakable_kind("gate", 12.0)
            .with_only_kinds(["road", "bridge"]),
    ]
}

fn targets(prey: Entity) -> Vec<TargetPos> {
    let stops = [at(1, 2), at(-3, 4).on_floor(1)];
    vec![
        TargetPos::new(Vec2::new(1.5, -2.0)).on_floor(3),
        TargetPos::new_3d(Vec3::new(1.0, 2.0, 3.0)).on_floor(2),
        TargetPos::any_of([TargetPos::tile(stops[1]), TargetPos::destination("Inn")]),
        TargetPos::entity(prey).on_floor(1),
        TargetPos::rect(at(4, 5), 2, 3),
        TargetPos::beside(TargetPos::cells(stops)),
        TargetPos::within(prey, 2.0..=5.5).in_sight(),
        TargetPos::within(prey, 8.0..),
        TargetPos::wander(6.5, u64::MAX),
        TargetPos::through(stops),
        TargetPos::through(stops).looping(),
        TargetPos::through(stops).to_and_fro(),
    ]
}

fn movers() -> Vec<MovingBehaviour> {
    let mover = MovingBehaviour::new(120.0, 900.0).with_wall_margin(1.5);
    let mut movers = vec![mover; 5];
    movers[0].velocity = Vec2::new(3.0, -4.0);
    movers[1].seek(Vec2::new(1.0, 2.0));
    movers[2].arrive(Vec2::new(3.0, 4.0));
    movers[3].seek_3d(Vec3::new(5.0, 6.0, 7.0));
    movers[4].arrive_3d(Vec3::new(8.0, 9.0, 10.0));
    movers
}

fn path_states() -> Vec<PathState> {
    use {PathState::*, RouteOutcome::*};
    let outcomes = [
        Found,
        Partial,
        Unreachable,
        TargetBlocked,
        OutOfBounds,
        GaveUp,
        InvalidOptions,
    ];
    let plain = [
        Idle, Paused, Searching, Walking, AtLink, Arrived, NoMap, NoTarget, CannotMove, Waiting,
        Blocked, Halted,
    ];
    plain.into_iter().chain(outcomes.map(NoRoute)).collect()
}

fn settings() -> Settings {
    use GridShape::*;
    let entity = Entity::from_bits(0xffff_fff0);
    let mut facing = NavFacing::new(8).with_first(Vec2::Y);
    facing.look(Vec2::X);
    Settings {
        shapes: vec![
            Square,
            Staggered,
            HexRows,
            HexOddRows,
            HexEvenRows,
            HexColumns,
            HexOddColumns,
            HexEvenColumns,
        ],
        link_kinds: vec![LinkKind::Stairs, LinkKind::Elevator, LinkKind::Portal],
        states: path_states(),
        tiles: tiles(),
        options: options(),
        pathfinder: Pathfinder::optimal()
            .with_steps_per_tick(77)
            .with_min_dist(0.25)
            .with_link_pause(1.5)
            .with_flow_field(true),
        targets: targets(entity),
        movers: movers(),
        bodies: (
            (Occupant::default().with_priority(-2).with_layers(6))
                .with_team(7)
                .with_holds_ground(true),
            (Avoidance::new(4.5).with_priority(3).with_layers(5))
                .with_team(8)
                .with_holds_ground(true),
            NavObstacle::new(2, 3),
        ),
        controls: (
            NavHeading(Vec2::new(0.0, -1.0)),
            facing,
            TerrainSpeed::by_weight().with_kind("ice", 2.0),
            StopBefore::doors().with_kinds(["wall"]),
        ),
        allowances: vec![MoveAllowance::steps(3), MoveAllowance::weight(4.5)],
        place: (OnMap(entity), NavFloor(2), FloorHeights::new([0.0, 3.5])),
        markers: default(),
        budget: SearchBudget::new(1234),
    }
}

fn chute() -> Link {
    Link::new("Chute", LinkKind::Portal, [at(1, 1).on_floor(1), at(0, 2)])
        .with_cost(2.5)
        .with_one_way(true)
        .with_key("brass")
}

fn tilemap() -> NavTilemap {
    (NavTilemap::default().with_link(chute()))
        .with_name("Den", at(5, 1))
        .with_change_detection(false)
}

fn layer() -> NavLayer {
    let unlisted = NavLayer::new(Tile::new("grass"));
    (tiles().into_iter().zip(0..)).fold(unlisted, |layer, (tile, n)| layer.with_tile([n], tile))
}

fn assert_states(states: &States) {
    assert_eq!(states.patrol.waypoint_index(), Some(1));
    assert_eq!(states.paths[1].tiles().last(), Some(&at(3, 0).on_floor(1)));
    assert_eq!(states.status.state(), PathState::Walking);
    assert!(states.status.is_searching());
    assert_eq!(states.tile.get(), Some(at(1, -2).on_floor(3)));
    assert_eq!(states.halt.tile(), Some(at(3, 2)));
    assert_eq!(states.allowance.left(), 0.5);
    assert_eq!(states.range.max_weight, 7.5);
    let map = &states.maps[0];
    assert_eq!(map.tile_to_world(at(1, 0)), Vec2::new(10.0, 5.0));
    assert!(states.maps[1].grid().edges().count() > 0);
}

#[test]
fn a_saved_world_gives_back_every_value() {
    let game = new_game();
    for format in Format::ALL {
        let world = format.read_world(&game, &format.fixture("saves_2/values"));
        assert_eq!(component::<Settings>(&world), settings(), "{format:?}");
        assert_states(&component(&world));

        let sources: Sources = component(&world);
        assert_eq!((sources.tilemap, sources.layer), (tilemap(), layer()));
        assert!(!sources.link_out_of_service.is_enabled());
        let file = sources.files[0].handle().path().unwrap();
        assert_eq!(file.to_string(), "yard.nav.ron");
        assert_eq!(component::<Events>(&world).routes.1.tile, at(4, 5));
    }
}

#[test]
fn serde_gives_back_every_value() {
    for format in Format::ALL {
        let saved: (Settings, States) = format.read(&format.fixture("saves_2/serde"));
        assert_eq!(saved.0, settings(), "{format:?}");
        assert_states(&saved.1);
        let saved: Settings = format.read(&format.fixture("saves_3/serde"));
        assert_eq!(saved, settings(), "{format:?}");
    }
}
