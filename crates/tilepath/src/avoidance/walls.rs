//! The closed edges round a disc's tile, as line segments.

use super::Disc;
use super::half_planes::{HalfPlane, nearest_allowed};
use super::vector::Vector;
use crate::terrain::dir;
use crate::{GridShape, NavGrid, NavPos, SearchOptions};

/// The axial offsets across a tile's edges, anticlockwise.
const SQUARE: &[(i32, i32)] = &[(1, 0), (0, 1), (-1, 0), (0, -1)];
const HEX: &[(i32, i32)] = &[(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)];
/// The least and the greatest distance that a disc keeps from walls, as fractions of half the narrowest gap that a
/// route may use.
const CLEARANCE: (f32, f32) = (0.04, 0.96);

/// The walls that a [`Disc`](super::Disc) can touch from one cell. The default has no walls.
///
/// Build a new value when the disc enters another cell, or when the map changes there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct DiscWalls {
    centre: Vector,
    /// Three bits for each edge. The first says whether the edge is closed. For an open edge, the other two say whether
    /// the neighbour's edges that begin at its first and second ends are closed.
    closed: u32,
    is_hex: bool,
    /// The side of the footprint, less one.
    overhang: u8,
    /// The least clearance, in 256ths of a tile.
    margin: u8,
    /// The corner that the disc must head straight for.
    rail: Option<Corner>,
}

/// A corner of a square tile, numbered as the edge that ends there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
enum Corner {
    NorthEast,
    NorthWest,
    SouthWest,
    SouthEast,
}

impl DiscWalls {
    /// Finds the walls round the cell `tile`, for a walker with these options. `centre` is the position of the middle
    /// of the walker's footprint on that cell.
    ///
    /// An edge that can be crossed in only one direction counts as a wall, so that a disc is not pushed off a ledge.
    /// Set `may_leave_for_good` to let the disc cross such an edge.
    pub fn new(
        grid: &NavGrid,
        tile: NavPos,
        centre: [f32; 2],
        options: &SearchOptions,
        may_leave_for_good: bool,
    ) -> Self {
        let shape = grid.shape();
        let mut walls = Self {
            centre: centre.into(),
            is_hex: shape.is_hex(),
            overhang: options.size().saturating_sub(1).min(255) as u8,
            ..Self::default()
        };
        let open = |tile| grid.open_dirs(tile, options, !may_leave_for_good);
        let Some(own) = open(tile).filter(|&own| own != dir::ALL) else {
            return walls;
        };
        let (edges, (q, r)) = (walls.edges(), shape.to_axial(tile.x, tile.y));
        let is_open = |dirs, edge: usize| {
            dir::of_delta(edges[edge % edges.len()]).is_some_and(|dir| dir::has(dirs, dir))
        };
        for (edge, (dq, dr)) in edges.iter().enumerate() {
            if !is_open(own, edge) {
                walls.closed |= 1 << (3 * edge);
                continue;
            }
            let (x, y) = shape.from_axial(q + dq, r + dr);
            let beyond = open(NavPos::new(x, y).on_floor(tile.floor)).unwrap_or(0);
            for (end, side) in walls.sides(edge).into_iter().enumerate() {
                walls.closed |= u32::from(!is_open(beyond, side)) << (3 * edge + 1 + end);
            }
        }
        walls
    }

    /// Adds a wall across each step from `tile` for which `is_closed` returns true. `is_closed` is called for routes of
    /// one step and of two steps, each as a list of cells that begins with `tile`.
    #[doc(hidden)]
    pub fn close_steps(
        &mut self,
        shape: GridShape,
        tile: NavPos,
        is_closed: impl Fn(&[NavPos]) -> bool,
    ) {
        let edges = self.edges();
        let across = |from: NavPos, edge: usize| {
            let (q, r) = shape.to_axial(from.x, from.y);
            let (x, y) =
                shape.from_axial(q.wrapping_add(edges[edge].0), r.wrapping_add(edges[edge].1));
            NavPos { x, y, ..from }
        };
        for edge in 0..edges.len() {
            let next = across(tile, edge);
            if self.has(edge, 0) || is_closed(&[tile, next]) {
                self.closed = self.closed & !(0b111 << (3 * edge)) | 1 << (3 * edge);
                continue;
            }
            for (end, side) in self.sides(edge).into_iter().enumerate() {
                let is_closed = is_closed(&[tile, next, across(next, side)]);
                self.closed |= u32::from(is_closed) << (3 * edge + 1 + end);
            }
        }
    }

    /// Keeps the disc on the straight line to the corner that a diagonal step passes, so that it enters neither of
    /// the tiles beside that step. The step is given in axial coordinates.
    ///
    /// The line takes the place of the walls, because the disc could not leave it to keep its distance from them.
    #[doc(hidden)]
    pub fn keep_to_diagonal(&mut self, (dq, dr): (i32, i32)) {
        self.closed = 0;
        self.rail = Some(match (dq > 0, dr > 0) {
            (true, true) => Corner::NorthEast,
            (false, true) => Corner::NorthWest,
            (false, false) => Corner::SouthWest,
            (true, false) => Corner::SouthEast,
        });
    }

    /// Keeps the disc at least this many tiles from the walls, as far as a gap of one tile allows.
    #[doc(hidden)]
    pub fn set_margin(&mut self, tiles: f32) {
        self.margin = (tiles * 256.0).ceil() as u8;
    }

    /// The part of a short move of a point that keeps `margin` tiles from the walls and from their ends.
    #[doc(hidden)]
    pub fn deflect(
        &self,
        axes: [[f32; 2]; 2],
        margin: f32,
        point: [f32; 2],
        motion: [f32; 2],
    ) -> [f32; 2] {
        let (tiles, mut limits) = (Tiles::new(axes), Vec::new());
        // A point that has slid along a wall at exactly this margin must not be turned by rounding.
        let clearance = margin.min(0.5) * 1.998 * tiles.outline(self).half_gap;
        self.for_each(&tiles, point.into(), |normal, distance| {
            let room = (distance - clearance).max(0.0);
            limits.push(HalfPlane { normal, room });
        });
        nearest_allowed(&limits, motion.into()).into()
    }

    /// Whether a disc could rest on a point of this cell without being pushed away by the walls.
    #[doc(hidden)]
    pub fn has_room(&self, axes: [[f32; 2]; 2], radius: f32, point: [f32; 2]) -> bool {
        let (tiles, mut has_room) = (Tiles::new(axes), true);
        let clearance = self.clearance(&tiles, radius);
        self.for_each(&tiles, point.into(), |_, distance| {
            has_room &= distance >= clearance
        });
        has_room
    }

    /// Whether there are no walls.
    pub fn is_empty(&self) -> bool {
        self.closed == 0 && self.rail.is_none()
    }

    /// If the walls leave a disc no room for a move, returns the direction to the open neighbouring cell that is most
    /// nearly ahead. The centre of a cell always has room.
    pub(super) fn open_side(&self, tiles: &Tiles, disc: &Disc, motion: Vector) -> Option<Vector> {
        let (clearance, mut is_stopped) = (self.clearance(tiles, disc.radius), false);
        self.for_each(tiles, disc.centre(), |normal, distance| {
            is_stopped |= normal.dot(motion) < (clearance - distance).min(0.0);
        });
        let step = (0..self.edges().len())
            .filter(|&edge| is_stopped && !self.has(edge, 0))
            .map(|edge| tiles.outline(self).steps[edge])
            .max_by(|a, b| a.dot(motion).total_cmp(&b.dot(motion)))?;
        (self.centre + step - disc.centre()).direction()
    }

    /// The two limits that keep a point on the line to the `rail` corner, if that corner is set.
    pub(super) fn rail(&self, tiles: &Tiles, point: Vector) -> Option<[HalfPlane; 2]> {
        let corner = tiles.outline(self).ends[self.rail? as usize][1];
        let ahead = self.centre + corner - point;
        // On the corner itself, rounding would decide the direction.
        let is_on_corner = ahead.length_squared() < 1e-6 * corner.length_squared();
        let normal = if is_on_corner { corner } else { ahead }
            .direction()?
            .left();
        Some([normal, -normal].map(|normal| HalfPlane { normal, room: 0.0 }))
    }

    fn edges(&self) -> &'static [(i32, i32)] {
        if self.is_hex { HEX } else { SQUARE }
    }

    /// The edges of the neighbour across an edge that begin at that edge's two ends.
    fn sides(&self, edge: usize) -> [usize; 2] {
        let count = self.edges().len();
        let turn = count / 2 - 1;
        [(edge + count - turn) % count, (edge + turn) % count]
    }

    fn has(&self, edge: usize, part: usize) -> bool {
        self.closed >> (3 * (edge % self.edges().len()) + part) & 1 != 0
    }

    /// Calls `visit` with the direction and the distance to a point from the nearest point of each wall.
    pub(super) fn for_each(
        &self,
        tiles: &Tiles,
        point: Vector,
        mut visit: impl FnMut(Vector, f32),
    ) {
        let (outline, count) = (tiles.outline(self), self.edges().len());
        let point = point - self.centre;
        // `centre` is that of the tile whose edge the wall is.
        let mut wall = |[from, to]: [Vector; 2], centre: Vector| {
            let along = to - from;
            let share = (point - from).dot(along) / along.length_squared();
            let nearest = from + along * share.clamp(0.0, 1.0);
            let (offset, distance) = (point - nearest, (point - nearest).length());
            // On a wall, rounding may give an offset that points through it.
            if distance > 0.01 * outline.half_gap {
                visit(offset * distance.recip(), distance);
            } else if let Some(inward) = along.left().direction() {
                visit(inward * (centre - from).dot(inward).signum(), 0.0);
            }
        };
        for edge in 0..count {
            let (before, after) = (edge + count - 1, edge + 1);
            if self.has(edge, 0) {
                let [from, to] = outline.ends[edge];
                // A joint in a straight wall would deflect a disc that slides along it.
                let goes_on = |edge, part| f32::from(!self.is_hex && self.has(edge, part));
                let along = to - from;
                wall(
                    [
                        from - along * goes_on(before, 2),
                        to + along * goes_on(after, 1),
                    ],
                    Vector::ZERO,
                );
                continue;
            }
            for (end, (side, own)) in self
                .sides(edge)
                .into_iter()
                .zip([before, after])
                .enumerate()
            {
                if self.has(edge, 1 + end) && (self.is_hex || !self.has(own, 0)) {
                    wall(
                        outline.ends[side].map(|end| end + outline.steps[edge]),
                        outline.steps[edge],
                    );
                }
            }
        }
    }

    /// The distance that the centre of a disc keeps from the walls. It is less than the radius if the disc would
    /// otherwise not fit through a door.
    pub(super) fn clearance(&self, tiles: &Tiles, radius: f32) -> f32 {
        let half_gap = tiles.outline(self).half_gap;
        let beyond_footprint = radius - f32::from(self.overhang) * half_gap;
        beyond_footprint
            .max(f32::from(self.margin) / 128.0 * half_gap)
            .max(CLEARANCE.0 * half_gap)
            .min(CLEARANCE.1 * half_gap)
    }
}

/// The geometry of a square cell and of a hex cell on the plane.
pub(super) struct Tiles([Outline; 2]);

struct Outline {
    /// For each edge, the offsets of its ends and of the next tile's centre.
    ends: [[Vector; 2]; 6],
    steps: [Vector; 6],
    /// The least distance from a step to a corner.
    half_gap: f32,
}

impl Tiles {
    pub(super) fn new(axes: [[f32; 2]; 2]) -> Self {
        let [x, y] = axes.map(Vector::from);
        Self([SQUARE, HEX].map(|edges| {
            let step = |edge: usize| {
                let (q, r) = edges[edge % edges.len()];
                x * q as f32 + y * r as f32
            };
            let corner = |edge| (step(edge) + step(edge + 1)) * (2.0 / edges.len() as f32);
            let gap = |edge| (step(edge).left().dot(corner(edge)) / step(edge).length()).abs();
            Outline {
                ends: std::array::from_fn(|edge| [corner(edge + edges.len() - 1), corner(edge)]),
                steps: std::array::from_fn(step),
                half_gap: (0..edges.len()).map(gap).fold(f32::INFINITY, f32::min),
            }
        }))
    }

    fn outline(&self, walls: &DiscWalls) -> &Outline {
        &self.0[usize::from(walls.is_hex)]
    }
}
