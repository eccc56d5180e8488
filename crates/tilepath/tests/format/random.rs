//! Seeded properties: any map that edits can build is kept, and no damage to a file causes a panic.

use fastrand::Rng;
use tilepath::{
    Collision, GridShape, Link, LinkKind, MapError, NavEdge, NavGrid, NavPos, ReadError, Role,
    Tile, TileSide,
};

use crate::{VERSION_1, VERSION_2, at, encodings, round_trip};

const SYMBOLS: [char; 12] = [
    '.', '#', 'r', '"', '\'', '\\', '/', '*', 'é', '\u{301}', '\u{feff}', '🌲',
];
const PIECES: [&str; 16] = [
    "Hall", "Stairs 1", "Portal 2", ".", "\"", "'", "\\", "\n", "\r", "\0", "\u{2028}", "//",
    ": r#", "門", " ", "#",
];

fn pick<T: Copy, const N: usize>(rng: &mut Rng, items: [T; N]) -> T {
    items[rng.usize(..N)]
}

fn name(rng: &mut Rng) -> String {
    (0..rng.usize(..4)).map(|_| pick(rng, PIECES)).collect()
}

fn weight(rng: &mut Rng) -> f64 {
    let any = rng.f64() * 20.0;
    pick(rng, [any, any, 0.0, 0.01, 1.0, 10.0, 10_000.0])
}

fn tile(rng: &mut Rng) -> Tile {
    use {Collision::*, Role::*};
    (0..rng.usize(..6)).fold(Tile::new(name(rng)), |tile, _| match rng.u8(..9) {
        0 => tile.with_collision(pick(rng, [Passable, Wall, Block, Fence, Overlay])),
        1 => tile.with_weight(weight(rng)),
        2 => tile.with_outside(rng.bool()),
        3 => tile.with_accessible(rng.bool()),
        4 => tile.with_key(name(rng)),
        5 => tile.with_texture(rng.u32(..)),
        _ => tile.with_role(pick(rng, [Door, ExitDoor, Stairs, Elevator, Room])),
    })
}

fn pos(rng: &mut Rng, grid: &NavGrid) -> NavPos {
    let floor = rng.usize(..grid.floors().len());
    let size = &grid.floors()[floor];
    at(rng.i32(size.columns()), rng.i32(size.rows()), floor as u16)
}

fn link(rng: &mut Rng, grid: &NavGrid) -> Link {
    let (kind, role) = pick(
        rng,
        [
            (LinkKind::Stairs, Some(Role::Stairs)),
            (LinkKind::Elevator, Some(Role::Elevator)),
            (LinkKind::Portal, None),
        ],
    );
    let mut stops: Vec<_> = (0..30).map(|_| pos(rng, grid)).collect();
    stops.retain(|&stop| role.is_none() || grid.role(stop) == role);
    stops.truncate(rng.usize(2..4));
    (0..rng.usize(..3)).fold(Link::new(name(rng), kind, stops), |link, _| {
        match rng.u8(..3) {
            0 => link.with_cost(weight(rng)),
            1 => link.with_one_way(true),
            _ => link.with_key(name(rng)),
        }
    })
}

fn edit(rng: &mut Rng, grid: &mut NavGrid) -> Result<(), MapError> {
    use GridShape::*;
    let pos = pos(rng, grid);
    let some_link = rng.choice(grid.links()).map_or("", Link::name).to_owned();
    match rng.u8(..40) {
        0..4 => grid.define_tile(pick(rng, SYMBOLS), tile(rng)),
        4 => grid.set_tile(pos, rng.usize(..3), None),
        5 => grid.set_blocked(pos, rng.bool()),
        6 => grid.set_weight(pos, weight(rng)),
        7 => grid.set_key(pos, name(rng)),
        8 => grid
            .clear_blocked(pos)
            .and(grid.clear_weight(pos))
            .and(grid.clear_key(pos)),
        9 => grid
            .add_floor(name(rng), rng.u32(1..4), rng.u32(1..4))
            .map(drop),
        10 => grid.resize_floor(pos.floor, rng.u32(1..6), rng.u32(1..6)),
        11 => grid.set_shape(pick(rng, [Square, Staggered, HexRows, HexEvenColumns])),
        12..17 => grid.add_link(link(rng, grid)),
        17 => grid.remove_link(&some_link).map(drop),
        18 => grid.set_link_enabled(&some_link, rng.bool()),
        19..24 => grid.add_name(name(rng), pos),
        24 => grid.remove_name(&name(rng)),
        _ => grid.set_tile(pos, rng.usize(..3), Some(pick(rng, SYMBOLS))),
    }
}

fn edge(rng: &mut Rng) -> NavEdge {
    let edge = pick(rng, [NavEdge::wall, NavEdge::one_way, NavEdge::open])();
    (0..rng.usize(..3)).fold(edge, |edge, _| match rng.u8(..4) {
        0 => edge.with_cost(weight(rng)),
        1 => edge.with_key(name(rng)),
        2 => edge.with_opaque(rng.bool()),
        _ => edge.reversed(),
    })
}

/// An edit that version 1 may be unable to hold.
fn newer_edit(rng: &mut Rng, grid: &mut NavGrid) -> Result<(), MapError> {
    use TileSide::*;
    let from = pos(rng, grid);
    let to = at(
        from.x + rng.i32(-1..=1),
        from.y + rng.i32(-1..=1),
        from.floor,
    );
    let side = pick(rng, [East, North, South, NorthWest, SouthEast]);
    match rng.u8(..10) {
        0 => grid.define_tile(pick(rng, SYMBOLS), tile(rng).with_side(side, edge(rng))),
        1 => grid.insert_chunk(at(from.x - 2, from.y - 2, from.floor), &NavGrid::new(2, 3)?),
        2 => grid.remove_chunk(from, rng.u32(..3), rng.u32(..3)),
        3 => grid.clear_edge(from, to),
        4 => {
            use tilepath::LinkTravel::*;
            let link = link(rng, grid).with_travel(pick(rng, [Instant, Walked, ByGame]));
            grid.add_link(if rng.bool() {
                link.with_pause(rng.f32() * 3.0)
            } else {
                link
            })
        }
        _ => grid.set_edge(from, to, edge(rng)),
    }
}

#[test]
fn any_map_that_edits_can_build_is_kept() {
    let mut written = String::new();
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let mut grid = NavGrid::new(4, 3).unwrap();
        for _ in 0..rng.usize(..250) {
            // A refused edit is part of the history too: it must leave nothing that cannot be saved.
            let is_newer = seed % 2 == 1 && rng.u8(..5) == 0;
            let _ = if is_newer { newer_edit } else { edit }(&mut rng, &mut grid);
        }
        round_trip::check(&grid);
        assert!(seed % 2 == 1 || grid.to_ron().contains("version: 1,"));
        written += &grid.to_ron();
    }
    for field in [
        "shape:",
        "exits:",
        "rooms:",
        "detached:",
        "enabled:",
        "cost:",
        "kind: Elevator",
        "origin:",
        "sides:",
        "kind: OneWayBack",
        "travel: ByGame",
        "pause:",
    ] {
        assert!(written.contains(field), "no map had {field}");
    }
}

fn damage(rng: &mut Rng, bytes: &mut Vec<u8>) {
    let start = rng.usize(..bytes.len());
    let span = start..bytes.len().min(start + rng.usize(1..6));
    match rng.u8(..4) {
        0 => bytes[start] = rng.u8(..),
        1 => bytes[start] = pick(rng, *b"0129.#,\"'()[] \n"),
        2 => drop(bytes.drain(span)),
        _ => drop(bytes.splice(start..start, bytes[span].to_vec())),
    }
}

fn check_damaged(clean: &str, read: fn(&[u8]) -> Result<NavGrid, ReadError>) {
    let files = encodings(clean);
    let (mut kept, mut refused) = (0, 0);
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = if rng.bool() {
            clean.into()
        } else {
            files[rng.usize(..files.len())].1.clone()
        };
        (0..rng.usize(1..3)).for_each(|_| damage(&mut rng, &mut bytes));
        match read(&bytes) {
            Ok(grid) => {
                round_trip::check(&grid);
                kept += 1;
            }
            Err(error) => {
                let ends = bytes.iter().filter(|byte| b"\r\n".contains(byte)).count();
                assert!(
                    (1..=ends + 1).contains(&error.line()),
                    "seed {seed}: {error}"
                );
                assert!(!error.cause().is_empty(), "seed {seed}");
                refused += 1;
            }
        }
    }
    assert!(
        kept > 100 && refused > 100,
        "{kept} kept, {refused} refused"
    );
}

#[test]
fn a_damaged_map_file_is_refused_or_is_a_sound_map() {
    check_damaged(VERSION_1, NavGrid::from_ron_bytes);
    check_damaged(VERSION_2, NavGrid::from_ron_bytes);
}

#[test]
fn damaged_plain_text_is_refused_or_is_a_sound_map() {
    check_damaged(
        "  ..#.9 // top\n\n  .5#..\n  ....1\n",
        NavGrid::from_ascii_bytes,
    );
}
