//! The eight directions, and sets of them as bit masks.
//!
//! The straight ones come first, anticlockwise from east. Diagonal `4 + d` lies between `d` and `d + 1`.

pub(crate) type Dir = usize;

pub(crate) const EAST: Dir = 0;
pub(crate) const NORTH: Dir = 1;
pub(crate) const WEST: Dir = 2;
pub(crate) const SOUTH: Dir = 3;
pub(crate) const NORTH_WEST: Dir = 5;
const SOUTH_EAST: Dir = 7;

/// Each direction in axial coordinates.
pub(crate) const DELTAS: [(i32, i32); 8] = [
    (1, 0),
    (0, 1),
    (-1, 0),
    (0, -1),
    (1, 1),
    (-1, 1),
    (-1, -1),
    (1, -1),
];

pub(crate) const ALL: u8 = 0xff;
pub(crate) const STRAIGHTS: u8 = 0x0f;
/// A hexagon has an edge to the north-west and to the south-east as well.
pub(crate) const HEX_EDGES: u8 = 0xaf;
/// The six directions of a hexagon alternate between those that jump point search (JPS) scans and those that it jumps.
pub(crate) const HEX_SCANS: [Dir; 3] = [NORTH, WEST, SOUTH_EAST];
pub(crate) const HEX_JUMPS: [Dir; 3] = [EAST, NORTH_WEST, SOUTH];

/// The direction of a step in axial coordinates, if it leads to a neighbour.
#[inline]
pub(crate) fn of_delta(delta: (i32, i32)) -> Option<Dir> {
    DELTAS.iter().position(|&known| known == delta)
}

/// Rotates a direction anticlockwise by quarter turns.
#[inline]
pub(crate) const fn rotate(dir: Dir, quarters: usize) -> Dir {
    dir & 4 | (dir + quarters) & 3
}

/// The straight directions to the left and right of a straight one, each with the diagonal between.
#[inline]
pub(crate) const fn sides(dir: Dir) -> [(Dir, Dir); 2] {
    [
        (rotate(dir, 1), 4 + dir),
        (rotate(dir, 3), 4 + rotate(dir, 3)),
    ]
}

/// The directions a sixth of a turn to the left and right of one of a hexagon's.
#[inline(always)]
pub(crate) const fn hex_sides(dir: Dir) -> [Dir; 2] {
    match dir {
        EAST => [NORTH, SOUTH_EAST],
        NORTH => [NORTH_WEST, EAST],
        NORTH_WEST => [WEST, NORTH],
        WEST => [SOUTH, NORTH_WEST],
        SOUTH => [SOUTH_EAST, WEST],
        _ => [EAST, SOUTH],
    }
}

/// The steps between two hexagons that are this far apart in axial coordinates.
#[inline]
pub(crate) fn hex_distance(dq: i32, dr: i32) -> i32 {
    dq.abs().max(dr.abs()).max((dq + dr).abs())
}

/// The two straight directions that a diagonal lies between.
#[inline(always)]
pub(crate) const fn components(diagonal: Dir) -> [Dir; 2] {
    [diagonal & 3, (diagonal + 1) & 3]
}

/// The two directions in which JPS jumps from each cell of a scan: the components of a diagonal, or
/// east and west for the vertical scans of four-way movement.
#[inline(always)]
pub(crate) const fn jump_dirs(dir: Dir) -> [Dir; 2] {
    if dir >= 4 {
        components(dir)
    } else {
        [EAST, WEST]
    }
}

/// The set of the directions that pass a test.
#[inline(always)]
pub(crate) fn set_where(test: impl Fn(Dir) -> bool) -> u8 {
    (0..8).fold(0, |set, dir| set | u8::from(test(dir)) << dir)
}

#[inline]
pub(crate) const fn has(set: u8, dir: Dir) -> bool {
    set >> dir & 1 != 0
}

#[inline]
pub(crate) fn each(mut set: u8) -> impl Iterator<Item = Dir> {
    std::iter::from_fn(move || {
        (set != 0).then(|| {
            let dir = set.trailing_zeros() as Dir & 7;
            set &= set - 1;
            dir
        })
    })
}
