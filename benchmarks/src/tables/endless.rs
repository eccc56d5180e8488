//! Whether ticks stay short, and memory level, while a player travels through a world of tilemap chunks.

use std::collections::HashMap;

use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::Bench;
use crate::Result;
use crate::game::{Game, TILE, quantile};
use crate::measure::allocated;
use crate::report::{Table, Target};

const SIDE: i32 = 32;
/// How many chunks are loaded on each side of the player's.
const REACH: i32 = 3;
const SEARCHERS: usize = 30;
const ROCK: u32 = 1;
const MARSH: u32 = 2;
const NOTE: &str = "A steered player crosses a chunk of 32×32 tiles every 8 ticks, with 7×7 tilemaps loaded. Each \
    time 7 are spawned and 7 despawned at once, or on the diagonal 13 every 16 ticks. Thirty characters search across the loaded \
    world all the while. A full tick is one that spends the default search budget and has no chunk. Times are wall \
    time, with the task pool, and leave out the spawning of the tiles. Each tick counts at its best round.";

/// The entities of each chunk.
type Loaded = HashMap<IVec2, Vec<Entity>>;

pub fn run(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(NOTE);
    // The last tick of each crossing has no chunk left to load.
    for (name, heading, chunks, ticks) in [
        ("east", IVec2::X, 10_000, 8),
        ("south-west", IVec2::NEG_ONE, 1000, 16),
    ] {
        table.column(name);
        let chunks = bench.scaled(chunks);
        let mut best = travel(heading, chunks, ticks)?;
        for _ in 1..bench.long_rounds {
            for (best, leg) in best.iter_mut().zip(travel(heading, chunks, ticks)?) {
                for (best, time) in best.ticks.iter_mut().zip(leg.ticks) {
                    *best = best.min(time);
                }
            }
        }
        report(&mut table, &best)?;
    }
    Ok(table)
}

/// The crossing of one chunk.
#[derive(Clone)]
struct Leg {
    /// In milliseconds.
    ticks: Vec<f64>,
    /// Whether the last of them spent its budget.
    is_full: bool,
    megabytes: f64,
}

fn report(table: &mut Table, legs: &[Leg]) -> Result<()> {
    let full = legs.iter().filter(|leg| leg.is_full);
    let mut full: Vec<_> = full.filter_map(|leg| leg.ticks.last().copied()).collect();
    if full.is_empty() {
        return Err("no tick spent its search budget".into());
    }
    let full = quantile(&mut full, 0.5);
    let mut all: Vec<_> = legs.iter().flat_map(|leg| leg.ticks.clone()).collect();
    let mut spawning: Vec<_> = legs.iter().map(|leg| leg.ticks[0]).collect();
    let time = |legs: &[Leg]| {
        let mut times: Vec<f64> = legs.iter().map(|leg| leg.ticks.iter().sum()).collect();
        quantile(&mut times, 0.5)
    };
    let heap = |legs: &[Leg]| legs.iter().map(|leg| leg.megabytes).fold(0.0, f64::max);
    let tenth = legs.len() / 10;
    let (first, last) = (&legs[..tenth], &legs[legs.len() - tenth..]);
    table.count("chunks travelled", legs.len());
    table.figure("full tick, median: ms", full);
    table.figure(
        "tick after the spawning, median: ms",
        quantile(&mut spawning, 0.5),
    );
    table.figure(
        "99th percentile / full tick",
        quantile(&mut all, 0.99) / full,
    );
    let longest = quantile(&mut all, 1.0) / full;
    table.judged("longest tick / full tick", longest, Target::AtMost(3.0));
    let slowing = time(last) / time(first);
    table.judged("time, last tenth / first", slowing, Target::AtMost(1.2));
    table.figure("highest heap: MB", heap(legs));
    let growth = heap(last) / heap(first);
    table.judged("heap, last tenth / first", growth, Target::AtMost(1.2));
    Ok(())
}

fn travel(heading: IVec2, chunks: usize, ticks: usize) -> Result<Vec<Leg>> {
    // Made beforehand, so that the records do not count as growth of the heap.
    let mut legs = vec![
        Leg {
            ticks: vec![0.0; ticks],
            is_full: false,
            megabytes: 0.0
        };
        chunks + 1
    ];
    let (before, mut game) = (allocated(), Game::bare());
    game.0.add_plugins((
        PathfindingPlugin::default(),
        PathfindingDiagnosticsPlugin::default(),
    ));
    let world = game.0.world_mut();
    let endless = NavChunks::default().with_fixed_origin();
    let map = world.spawn((NavTilemap::default(), endless)).id();
    let velocity = (heading * SIDE).as_vec2() * TILE * 64.0 / ticks as f32;
    let mut moving = MovingBehaviour::new(2.0 * velocity.length(), 1.0);
    moving.velocity = velocity;
    let player = world.spawn((place(IVec2::ZERO), moving)).id();
    let searchers = [(); SEARCHERS].map(|()| world.spawn(Pathfinder::optimal()).id());
    let mut loaded = HashMap::new();
    for (index, leg) in (0..).zip(&mut legs) {
        let (middle, world) = (heading * index, game.0.world_mut());
        stream(world, &mut loaded, middle);
        for (row, searcher) in (-2..=2).cycle().zip(searchers) {
            let [from, to] = [ivec2(-2, row), ivec2(2, -row)].map(|end| (middle + end) * SIDE);
            let order = (place(from), TargetPos::tile(cell(to)));
            world
                .entity_mut(searcher)
                .remove::<TargetPos>()
                .insert(order);
        }
        // A whole frame, since that is what clears Bevy's own messages.
        game.0.update();
        leg.ticks.fill_with(|| game.tick() / 1e3);
        check(game.0.world(), [map, player], &loaded, middle + heading)?;
        leg.is_full = spent_budget(&game);
        leg.megabytes = allocated().saturating_sub(before) as f64 / 1e6;
    }
    // The first tick reads the whole world.
    Ok(legs.split_off(1))
}

/// Fails unless the map has kept up with the chunks, and the player has reached the next.
fn check(world: &World, [map, player]: [Entity; 2], loaded: &Loaded, next: IVec2) -> Result<()> {
    let grid = world.get::<NavMap>(map).ok_or("there is no map")?.grid();
    let is_there = |chunk: &IVec2| grid.is_walkable(cell(chunk * SIDE));
    if !loaded.keys().all(is_there) || grid.floors()[0].width() as i32 != (2 * REACH + 1) * SIDE {
        return Err(format!("the map has fallen behind before chunk {next}").into());
    }
    let (tile, goal) = (
        world.get(player).and_then(CurrentTile::get),
        cell(next * SIDE),
    );
    if tile != Some(goal) {
        return Err(format!("the player is at {tile:?}, and should be at {goal}").into());
    }
    Ok(())
}

fn cell(at: IVec2) -> NavPos {
    NavPos::new(at.x, at.y)
}

fn spent_budget(game: &Game) -> bool {
    let store = game.0.world().resource::<DiagnosticsStore>();
    let steps = store.get_measurement(&PathfindingDiagnosticsPlugin::STEPS);
    steps.is_some_and(|steps| steps.value > 0.9 * f64::from(SearchBudget::default().steps_per_tick))
}

fn place(cell: IVec2) -> Transform {
    Transform::from_translation((cell.as_vec2() * TILE).extend(0.0))
}

fn stream(world: &mut World, loaded: &mut Loaded, middle: IVec2) {
    let is_far = |chunk: &IVec2, _: &mut _| chunk.chebyshev_distance(middle) > REACH as u32;
    for entity in loaded.extract_if(is_far).flat_map(|(_, entities)| entities) {
        world.despawn(entity);
    }
    for offset in (-REACH..=REACH).flat_map(|y| (-REACH..=REACH).map(move |x| ivec2(x, y))) {
        let chunk = middle + offset;
        loaded
            .entry(chunk)
            .or_insert_with(|| spawn_chunk(world, chunk));
    }
}

/// Returns its tiles and its tilemap. A tenth is rock and a third marsh, but for the player's two roads.
fn spawn_chunk(world: &mut World, chunk: IVec2) -> Vec<Entity> {
    let layer = NavLayer::default()
        .with_blocked([ROCK])
        .with_tile([MARSH], Tile::new("marsh").with_weight(4.0));
    let sizes = (
        TilemapSize::new(SIDE as u32, SIDE as u32),
        TilemapGridSize::new(TILE, TILE),
        TilemapTileSize::new(TILE, TILE),
    );
    let tilemap = (layer, sizes, TilemapType::Square, place(chunk * SIDE));
    let tilemap = world.spawn(tilemap).id();
    let mut rng = Rng::with_seed(u64::from(chunk.x as u32) << 32 | u64::from(chunk.y as u32));
    let tile = |index: i32| {
        let (x, y) = (index % SIDE, index / SIDE);
        let is_road = y == 0 || (x - y + 1).rem_euclid(SIDE) <= 2;
        let texture = match rng.u32(..10) {
            0 if !is_road => ROCK,
            1..4 => MARSH,
            _ => 0,
        };
        let pos = TilePos::new(x as u32, y as u32);
        (pos, TilemapId(tilemap), TileTextureIndex(texture))
    };
    let tiles = world.spawn_batch((0..SIDE * SIDE).map(tile));
    tiles.chain([tilemap]).collect()
}
