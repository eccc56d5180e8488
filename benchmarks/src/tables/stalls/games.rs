//! Games that each have a lot of one thing.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::{Script, SetUp, started};
use crate::Result;
use crate::game::{Game, TILE};
use crate::maps::{Map, rectangle, variants};

const ORDERS: usize = 1000;
const SIDE: i32 = 256;

/// Each with its usual size.
pub const ALL: &[(&str, usize, SetUp)] = &[
    ("rooms, while doors are locked", 65, rooms),
    ("unknown destinations, amid edits", 10, unknown_destinations),
    ("portals", 10, portals),
    ("floors with an elevator", 4, floors),
    ("cut-off targets, with nearest", 10, cut_off_targets),
    ("tile symbols", 100, symbols),
    ("keys set and cleared", 500, keys),
    ("maps with ten obstacles each", 10, maps),
    ("cells under a character", 3, large_characters),
    ("cells of a map whose tile is redefined", 10_486, redefined),
    ("the same, on 30 ticks in a row", 10_486, redefined_again),
    ("cells of a map that is resized", 10_486, resized),
    ("cells edited at once on 1024×1024", 1000, bulk_edit),
    ("the same, on two ticks in a row", 1000, bulk_edit_again),
    ("obstacles that 50 wait beside any of", 10, beside_any),
    ("moving ranges", 10, ranges),
    ("tiles of a new tilemap", 10_486, tilemap),
];

fn weighted() -> Result<NavGrid> {
    variants::weighted(&Map::filled(SIDE, SIDE, 1), 16).grid()
}

fn anywhere(rng: &mut Rng, side: i32) -> NavPos {
    NavPos::new(rng.i32(0..side), rng.i32(0..side))
}

fn with_orders(grid: NavGrid, side: i32, options: SearchOptions) -> Game {
    let (floors, mut rng) = (grid.floors().len() as u16, Rng::with_seed(1));
    let mut game = started(grid);
    for _ in 0..ORDERS {
        let (from, to) = (
            anywhere(&mut rng, side),
            anywhere(&mut rng, side).on_floor(rng.u16(..floors)),
        );
        game.send(
            from,
            to,
            Pathfinder::optimal().with_options(options.clone()),
        );
    }
    game
}

fn unedited(grid: NavGrid, side: i32, options: SearchOptions) -> Result<(Game, Script)> {
    Ok((with_orders(grid, side, options), Box::new(|_, _| Ok(()))))
}

pub fn plain(_: usize) -> Result<(Game, Script)> {
    unedited(weighted()?, SIDE, SearchOptions::optimal())
}

/// Rooms of 9×9 cells, each with a door in two of its walls.
fn building(rooms: usize) -> Result<NavGrid> {
    let side = 10 * rooms.isqrt() as i32;
    let mut grid = NavGrid::new(side as u32, side as u32)?;
    grid.define_tile('r', Tile::new("room").with_role(Role::Room))?;
    grid.define_tile('D', Tile::new("door").with_role(Role::Door))?;
    for pos in rectangle(NavPos::new(0, 0), side, side) {
        let symbol = match (pos.x % 10, pos.y % 10) {
            (9, 4) | (4, 9) => Some('D'),
            (9, _) | (_, 9) => None,
            _ => Some('r'),
        };
        grid.set_tile(pos, 0, symbol)?;
    }
    grid.add_name("Hall", NavPos::new(44, 44))?;
    grid.destinations();
    Ok(grid)
}

fn to_destination(grid: NavGrid, name: &'static str, count: usize) -> Result<(Game, Script)> {
    let mut game = started(grid);
    for _ in 0..count {
        game.0
            .world_mut()
            .spawn((TargetPos::destination(name), Pathfinder::optimal()));
    }
    let lock = |game: &mut Game, tick: usize| {
        Ok(game
            .map()
            .grid_mut()
            .set_key(NavPos::new(9, 4), tick.to_string())?)
    };
    Ok((game, Box::new(lock)))
}

fn rooms(count: usize) -> Result<(Game, Script)> {
    to_destination(building(count)?, "Hall", ORDERS)
}

fn unknown_destinations(count: usize) -> Result<(Game, Script)> {
    to_destination(building(400)?, "Kitchen", count)
}

fn portals(count: usize) -> Result<(Game, Script)> {
    let (mut grid, mut rng) = (weighted()?, Rng::with_seed(2));
    for _ in 0..count {
        let ends = [anywhere(&mut rng, SIDE), anywhere(&mut rng, SIDE)];
        grid.add_link(Link::new("", LinkKind::Portal, ends).with_cost(20.0))?;
    }
    unedited(grid, SIDE, SearchOptions::optimal())
}

fn floors(count: usize) -> Result<(Game, Script)> {
    let (mut floor, mut grid) = (NavGrid::new(32, 32)?, NavGrid::default());
    floor.define_tile('E', Tile::new("lift").with_role(Role::Elevator))?;
    floor.set_tile(NavPos::new(9, 9), 0, Some('E'))?;
    for _ in 0..count {
        let number = grid.add_floor("", 32, 32)?;
        grid.insert_chunk(NavPos::new(0, 0).on_floor(number), &floor)?;
    }
    let stops = (0..count as u16).map(|floor| NavPos::new(9, 9).on_floor(floor));
    grid.add_link(Link::new("", LinkKind::Elevator, stops))?;
    unedited(grid, 32, SearchOptions::optimal())
}

fn cut_off_targets(count: usize) -> Result<(Game, Script)> {
    let (mut grid, mut rng) = (weighted()?, Rng::with_seed(3));
    (0..SIDE).try_for_each(|y| grid.set_blocked(NavPos::new(SIDE / 2, y), true))?;
    let beyond = |_| TargetPos::tile(NavPos::new(rng.i32(SIDE / 2 + 1..SIDE), rng.i32(0..SIDE)));
    let targets = TargetPos::any_of((0..count).map(beyond));
    let mut game = started(grid);
    for _ in 0..20 {
        let nearest =
            Pathfinder::optimal().with_options(SearchOptions::optimal().with_nearest(true));
        game.0.world_mut().spawn((targets.clone(), nearest));
    }
    Ok((game, Box::new(|_, _| Ok(()))))
}

fn symbols(count: usize) -> Result<(Game, Script)> {
    let mut grid = weighted()?;
    for (symbol, pos) in ('\u{4e00}'..)
        .zip(rectangle(NavPos::new(0, 0), SIDE, SIDE))
        .take(count)
    {
        grid.define_tile(symbol, Tile::new(symbol))?;
        grid.set_tile(pos, 0, Some(symbol))?;
    }
    unedited(
        grid,
        SIDE,
        SearchOptions::optimal().with_forbidden_kinds(["\u{4e00}"]),
    )
}

fn keys(count: usize) -> Result<(Game, Script)> {
    let mut grid = weighted()?;
    (0..count).try_for_each(|key| grid.set_key(NavPos::new(0, 0), key.to_string()))?;
    grid.clear_key(NavPos::new(0, 0))?;
    unedited(grid, SIDE, SearchOptions::optimal())
}

fn maps(count: usize) -> Result<(Game, Script)> {
    let mut game = started(NavGrid::new(32, 32)?);
    for _ in 1..count {
        let world = game.0.world_mut();
        let map = world
            .spawn(NavMap::new(NavGrid::new(32, 32)?, Vec2::splat(TILE)))
            .id();
        for x in 0..10_u8 {
            world.spawn((
                NavObstacle::default(),
                Transform::from_xyz(f32::from(x) * TILE, 0.0, 0.0),
                OnMap(map),
            ));
        }
    }
    // They are idle from now on.
    game.tick();
    Ok((game, Box::new(|_, _| Ok(()))))
}

fn large_characters(cells: usize) -> Result<(Game, Script)> {
    unedited(
        weighted()?,
        SIDE - 16,
        SearchOptions::optimal().with_size(cells.isqrt().min(16) as u32),
    )
}

/// The edit is made before so many ticks in a row, and is told which that is.
fn edited(
    side: usize,
    ticks: usize,
    edit: impl Fn(&mut NavGrid, usize) -> Result<()> + 'static,
) -> Result<(Game, Script)> {
    let game = with_orders(
        NavGrid::new(side as u32, side as u32)?,
        side as i32,
        SearchOptions::optimal(),
    );
    Ok((
        game,
        Box::new(move |game, tick| {
            if (1..=ticks).contains(&tick) {
                edit(game.map().grid_mut(), tick)
            } else {
                Ok(())
            }
        }),
    ))
}

fn redefine(grid: &mut NavGrid, tick: usize) -> Result<()> {
    Ok(grid.define_tile('.', Tile::new("mud").with_weight(1.0 + tick as f64))?)
}

fn redefined(cells: usize) -> Result<(Game, Script)> {
    edited(cells.isqrt(), 1, redefine)
}

fn redefined_again(cells: usize) -> Result<(Game, Script)> {
    edited(cells.isqrt(), 30, redefine)
}

fn resized(cells: usize) -> Result<(Game, Script)> {
    let side = cells.isqrt();
    edited(side, 1, move |grid, _| {
        Ok(grid.resize_floor(0, side as u32 + 1, side as u32)?)
    })
}

fn bulk_edits(cells: usize, ticks: usize) -> Result<(Game, Script)> {
    edited(1024, ticks, move |grid, tick| {
        let mut rng = Rng::with_seed(3 + tick as u64);
        Ok((0..cells).try_for_each(|_| grid.set_blocked(anywhere(&mut rng, 1024), true))?)
    })
}

fn bulk_edit(cells: usize) -> Result<(Game, Script)> {
    bulk_edits(cells, 1)
}

fn bulk_edit_again(cells: usize) -> Result<(Game, Script)> {
    bulk_edits(cells, 2)
}

/// All have arrived before the first tick that counts.
fn beside_any(count: usize) -> Result<(Game, Script)> {
    let mut game = started(weighted()?);
    let place = |index: usize, right: usize| {
        let (x, y) = (index % 32 * 4 + right, index / 32 * 4);
        Transform::from_xyz(x as f32 * TILE, y as f32 * TILE, 0.0)
    };
    let world = game.0.world_mut();
    let beside = |index| {
        let obstacle = world.spawn((NavObstacle::default(), place(index, 1)));
        TargetPos::beside(TargetPos::entity(obstacle.id()))
    };
    let targets = TargetPos::any_of((0..count).map(beside));
    for index in 0..50 {
        let from = place(index * count / 50, 0);
        world.spawn((from, targets.clone(), Pathfinder::optimal()));
    }
    while game.count(|status| status.state() == PathState::Arrived) < 50 {
        game.tick();
    }
    Ok((game, Box::new(|_, _| Ok(()))))
}

fn ranges(count: usize) -> Result<(Game, Script)> {
    let (mut game, mut rng) = (started(weighted()?), Rng::with_seed(5));
    for _ in 0..count {
        let (from, to) = (anywhere(&mut rng, SIDE), anywhere(&mut rng, SIDE));
        game.send(from, to, (Pathfinder::optimal(), NavRange::new(20.0)));
    }
    Ok((game, Box::new(|_, _| Ok(()))))
}

fn tilemap(tiles: usize) -> Result<(Game, Script)> {
    use bevy_ecs_tilemap::prelude::*;

    let (mut game, side) = (Game::bare(), tiles.isqrt() as u32);
    game.0.add_plugins(PathfindingPlugin::default());
    let mut game = game.in_line();
    game.tick();
    let world = game.0.world_mut();
    let sizes = (
        TilemapSize::new(side, side),
        TilemapGridSize::new(TILE, TILE),
        TilemapTileSize::new(TILE, TILE),
    );
    let layer = world
        .spawn((
            NavTilemap::default(),
            NavLayer::default().with_blocked([0]),
            sizes,
            TilemapType::Square,
        ))
        .id();
    let tile = move |index| {
        (
            TilePos::new(index % side, index / side),
            TilemapId(layer),
            TileTextureIndex(index % 11),
        )
    };
    world.spawn_batch((0..side * side).map(tile));
    Ok((game, Box::new(|_, _| Ok(()))))
}
