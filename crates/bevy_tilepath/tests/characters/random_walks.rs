//! Seeded walks on every shape of grid, at any speed, force, tile size and tick rate, with the target changed on the way.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use crate::game::*;

pub const SHAPES: [GridShape; 6] = {
    use GridShape::*;
    [Square, Square, Square, Staggered, HexOddRows, HexColumns]
};

/// The usual number of seeds, times `TILEPATH_SEEDS` if that is set.
pub fn seeds(usual: u64) -> u64 {
    usual * std::env::var("TILEPATH_SEEDS").map_or(1, |times| times.parse().unwrap())
}

pub fn pick<T: Copy>(rng: &mut Rng, values: &[T]) -> T {
    values[rng.usize(..values.len())]
}

pub fn any_tile(rng: &mut Rng, side: i32) -> NavPos {
    at(rng.i32(0..side), rng.i32(0..side))
}

pub fn rough_grid(rng: &mut Rng, side: i32) -> NavGrid {
    let mut grid = NavGrid::new(side as u32, side as u32).unwrap();
    grid.set_shape(pick(rng, &SHAPES)).unwrap();
    for _ in 0..side * side / 4 {
        grid.set_blocked(any_tile(rng, side), true).unwrap();
        grid.set_weight(any_tile(rng, side), 2.0).unwrap();
    }
    grid
}

pub fn any_pathfinder(rng: &mut Rng) -> Pathfinder {
    let base = if rng.bool() {
        Pathfinder::default()
    } else {
        Pathfinder::optimal()
    };
    let options = base
        .options
        .clone()
        .with_diagonals(rng.bool())
        .with_smoothing(rng.u8(..3) == 0);
    base.with_options(options).with_flow_field(rng.u8(..5) == 0)
}

fn walk(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let (size, hz) = (
        pick(rng, &[0.25, 16.0, 300.0]),
        pick(rng, &[10.0, 64.0, 144.0]),
    );
    let speed = size * pick(rng, &[9.0, 30.0, 400.0]);
    let mut game = Game::new(".").at_hz(hz);
    let (mut grid, start) = (rough_grid(rng, 10), any_tile(rng, 10));
    grid.set_blocked(start, false).unwrap();
    let map = NavMap::new(grid, Vec2::new(size, size * pick(rng, &[1.0, 0.5])))
        .with_origin(Vec2::splat(size * 33.3));
    game.entity(game.map).insert(map.clone());
    let pathfinder =
        any_pathfinder(rng).with_min_dist(pick(rng, &[0.0, 0.02, size * 0.3, size * 9.0]));
    let options = pathfinder.options.clone();
    let who = game.spawn((
        Transform::from_translation(map.tile_to_world(start).extend(0.0)),
        MovingBehaviour::new(speed, size * pick(rng, &[40.0, 400.0, 1e6])),
        pathfinder,
    ));
    let (mut last, mut goal) = (game.position(who), start);
    let mut check = |game: &mut Game| {
        let stride = game
            .position(who)
            .distance(std::mem::replace(&mut last, game.position(who)));
        assert!(stride <= speed / hz + size * 1e-4, "seed {seed}: too fast");
        assert!(
            map.grid().is_walkable(game.tile(who)),
            "seed {seed}: in a wall"
        );
        assert_eq!(
            game.get::<CurrentTile>(who).get(),
            Some(game.tile(who)),
            "seed {seed}"
        );
        stride == 0.0 && matches!(game.state(who), PathState::Arrived | PathState::NoRoute(_))
    };
    for _ in 0..4 {
        goal = any_tile(rng, 10);
        game.order(who, goal);
        let mut ticks = rng.u32(1..30);
        game.until(|game| {
            ticks -= 1;
            check(game) || ticks == 0
        });
    }
    // One that skids past its last centre stands still for a tick as it turns back.
    let mut still = 0;
    game.until(|game| {
        still = if check(game) { still + 1 } else { 0 };
        still == 3 && game.velocity(who) == Vec2::ZERO
    });
    let reachable = map.grid().find_route(start, goal, &options).found();
    assert_eq!(
        game.state(who) == PathState::Arrived,
        reachable,
        "seed {seed}"
    );
    let rest = if reachable { goal } else { game.tile(who) };
    assert_eq!(game.position(who), map.tile_to_world(rest), "seed {seed}");
}

#[test]
fn it_never_speeds_or_enters_a_wall_and_ends_on_a_centre() {
    (0..seeds(150)).for_each(walk);
}
