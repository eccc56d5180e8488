//! Seeded maps and queries, for a run with no folder.

use fastrand::Rng;
use tilepath::NavPos;

use super::{BLOCKED, Map, Query, Scenario, rectangle, sides};

const SIDE: i32 = 512;
const QUERIES: usize = 400;

type Draw = fn(&mut Rng) -> Map;

pub const ALL: [(&str, Draw); 4] = [
    ("rooms", rooms),
    ("maze", maze),
    ("random", random),
    ("caves", caves),
];

/// A map, with queries between random cells of its main part.
pub fn scenario(name: &str, draw: Draw) -> Scenario {
    let mut rng = Rng::with_seed(7);
    let map = draw(&mut rng);
    let open: Vec<_> = map.cells().filter(|&pos| map.is_open(pos)).collect();
    let mut parts = (0..20).map(|_| map.reach(open[rng.usize(..open.len())]));
    let mainland = parts
        .find(|part| 2 * part.len() > open.len())
        .expect("most of each map is joined");
    let mut pick = || mainland[rng.usize(..mainland.len())];
    let mut queries: Vec<_> = (0..QUERIES).map(|_| Query::new(pick(), pick())).collect();
    queries
        .sort_by_key(|query| (query.from.x - query.to.x).abs() + (query.from.y - query.to.y).abs());
    Scenario {
        name: name.to_owned(),
        map,
        queries,
        skipped: 0,
    }
}

/// Square rooms. Most walls have a doorway one cell wide.
fn rooms(rng: &mut Rng) -> Map {
    const PITCH: i32 = 32;
    let mut map = Map::filled(SIDE, SIDE, BLOCKED);
    for room in rectangle(NavPos::new(0, 0), SIDE / PITCH, SIDE / PITCH) {
        let (x, y) = (room.x * PITCH, room.y * PITCH);
        rectangle(NavPos::new(x + 1, y + 1), PITCH - 1, PITCH - 1).for_each(|pos| map.set(pos, 1));
        for doorway in [
            NavPos::new(x, y + rng.i32(1..PITCH)),
            NavPos::new(x + rng.i32(1..PITCH), y),
        ] {
            map.set(doorway, u8::from(rng.f32() < 0.8));
        }
    }
    map
}

/// Corridors seven cells wide, with one way between any two places.
fn maze(rng: &mut Rng) -> Map {
    const PITCH: i32 = 8;
    let mut map = Map::filled(SIDE, SIDE, BLOCKED);
    let corner = |junction: NavPos| NavPos::new(junction.x * PITCH + 1, junction.y * PITCH + 1);
    let mut trail = vec![NavPos::new(0, 0)];
    while let Some(&here) = trail.last() {
        let is_new = |&next: &NavPos| map.contains(corner(next)) && !map.is_open(corner(next));
        let ways: Vec<_> = sides(here).into_iter().filter(is_new).collect();
        let Some(next) = rng.choice(ways) else {
            trail.pop();
            continue;
        };
        let span = |a: i32, b: i32| ((a - b).abs() + 1) * PITCH - 1;
        let corridor = rectangle(
            corner(here.min(next)),
            span(here.x, next.x),
            span(here.y, next.y),
        );
        corridor.for_each(|pos| map.set(pos, 1));
        trail.push(next);
    }
    map
}

/// One cell in ten is blocked.
fn random(rng: &mut Rng) -> Map {
    noise(rng, SIDE, 0.1)
}

/// Wide caverns: coarse noise, smoothed each time that it is doubled in size.
fn caves(rng: &mut Rng) -> Map {
    let mut map = noise(rng, SIDE / 8, 0.42);
    while map.width < SIDE {
        let coarse = smooth(&map);
        map = Map::filled(2 * map.width, 2 * map.height, BLOCKED);
        for pos in map.cells() {
            map.set(
                pos,
                u8::from(coarse.is_open(NavPos::new(pos.x / 2, pos.y / 2))),
            );
        }
    }
    smooth(&map)
}

fn noise(rng: &mut Rng, side: i32, blocked: f32) -> Map {
    let mut map = Map::filled(side, side, BLOCKED);
    map.weights.fill_with(|| u8::from(rng.f32() >= blocked));
    map
}

/// Each cell becomes what most of the nine around it are.
fn smooth(map: &Map) -> Map {
    let around = |pos: NavPos| rectangle(NavPos::new(pos.x - 1, pos.y - 1), 3, 3);
    let weight = |pos| u8::from(around(pos).filter(|&near| map.is_open(near)).count() > 4);
    Map {
        weights: map.cells().map(weight).collect(),
        ..*map
    }
}
