//! One floor under one character's rules: legal steps, line casts, and sliding along walls.

use bevy::prelude::*;
use tilepath::{
    DiscWalls, Heuristic, Link, MovementRange, NavGoal, NavGrid, NavPos, SearchOptions,
};

use super::GridTransform;
use crate::components::{Corridor, Zone, footprint};

/// The least gap kept from a wall, in tiles, so that rounding never puts a point inside it.
const SKIN: f32 = 0.002;
/// No line on a map crosses more tiles than this.
const MAX_CROSSINGS: usize = 1 << 16;
/// A point that is less than this many tiles from a line is on it.
const ON_LINE: f32 = 0.1;
/// A move that hits this many walls has ended in a corner.
const MAX_SLIDES: usize = 3;

/// One floor under the rules of one character.
#[derive(Clone, Copy)]
pub(crate) struct FloorView<'a> {
    pub(crate) grid: &'a NavGrid,
    /// Shifted for the character's footprint.
    pub(crate) transform: GridTransform,
    pub(crate) options: &'a SearchOptions,
    /// Returns `true` for the steps that the character may not take at the moment, although the grid allows them.
    pub(crate) closed: Option<&'a dyn Fn(NavPos, NavPos) -> bool>,
}

/// A character's rules, for a short search to exactly one tile.
pub(crate) fn local_options(options: &SearchOptions) -> SearchOptions {
    (options.clone())
        .with_heuristic(Heuristic::Manhattan)
        .with_max_steps(None)
        .with_nearest(false)
        .with_stop_within(0)
        .with_smoothing(false)
}

/// Where a straight move ends.
struct CastResult {
    tile: NavPos,
    /// The fraction of the move that was made.
    fraction: f32,
    /// The normal of the wall that ended it early.
    wall: Option<Vec2>,
}

impl FloorView<'_> {
    #[inline]
    pub(crate) fn can_step(&self, from: NavPos, to: NavPos) -> bool {
        self.grid.step_weight(from, to, self.options).is_some() && !self.is_closed(from, to)
    }

    pub(crate) fn can_link(&self, from: NavPos, to: NavPos) -> bool {
        self.grid.link_weight(from, to, self.options).is_some() && !self.is_closed(from, to)
    }

    /// The link that the character would take from one cell to another.
    pub(crate) fn link(&self, from: NavPos, to: NavPos) -> Option<&Link> {
        self.grid
            .links()
            .get(self.grid.link_between(from, to, self.options)?)
    }

    #[inline]
    fn is_closed(&self, from: NavPos, to: NavPos) -> bool {
        self.closed.is_some_and(|is_closed| is_closed(from, to))
    }

    /// What a step or a link costs, if it is legal.
    pub(crate) fn weight(&self, from: NavPos, to: NavPos) -> Option<f64> {
        (self.grid.step_weight(from, to, self.options))
            .or_else(|| self.grid.link_weight(from, to, self.options))
    }

    /// The cells under the character's footprint when it stands on a tile of any floor.
    pub(crate) fn footprint(&self, tile: NavPos) -> impl Iterator<Item = NavPos> + use<> {
        let cells = self
            .transform
            .cells(tile, UVec2::splat(footprint(self.options)));
        cells.map(move |cell| cell.on_floor(tile.floor))
    }

    /// The extra cost that the character's options put on a cell. A zone of control costs more than anything else.
    pub(crate) fn dislike(&self, tile: NavPos) -> f64 {
        let costs = self.options.extra_costs();
        match costs.binary_search_by_key(&tile, |&(cell, _)| cell) {
            _ if self.options.zones_of_control().binary_search(&tile).is_ok() => f64::MAX,
            found => found.map_or(0.0, |index| costs[index].1),
        }
    }

    /// Whether the character may cross a tile, but not stop there.
    pub(crate) fn must_pass(&self, tile: NavPos) -> bool {
        let cells = self.options.pass_through_cells();
        !cells.is_empty()
            && self
                .footprint(tile)
                .any(|cell| cells.binary_search(&cell).is_ok())
    }

    /// The walls that a round body can touch from a tile. See [`DiscWalls::new`].
    pub(crate) fn walls(&self, tile: NavPos, may_leave_for_good: bool) -> DiscWalls {
        let centre = self.transform.centre(tile).into();
        DiscWalls::new(self.grid, tile, centre, self.options, may_leave_for_good)
    }

    /// The way on foot from `from` to the nearest cell for which `suits` is true. Only the `most` nearest cells are
    /// searched.
    pub(crate) fn way_to_nearest(
        &self,
        from: NavPos,
        most: u32,
        suits: impl Fn(NavPos) -> bool,
    ) -> Option<Vec<NavPos>> {
        let mut near = MovementRange::new(from, f64::MAX, self.options);
        near.advance(self.grid, most);
        let mut tiles: Vec<_> = near
            .cells()
            .filter(|(tile, _)| tile.floor == from.floor)
            .collect();
        tiles.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut ways = (tiles.into_iter().filter(|&(tile, _)| suits(tile)))
            .filter_map(|(tile, _)| near.route_to(self.grid, tile));
        Some(ways.find(|way| way.link_steps().is_empty())?.into_tiles())
    }

    /// Roughly how many tiles a character at this position still has to walk in the current leg of its corridor.
    pub(crate) fn tiles_left(&self, corridor: &Corridor, position: Vec2) -> f32 {
        let to_next =
            |next| self.transform.centre(next).distance(position) / self.transform.shortest_step();
        corridor.current().map_or(0.0, to_next) + corridor.steps_in_leg().saturating_sub(1) as f32
    }

    /// Whether a disc at this point of the floor is in a zone. If the zone needs sight, nothing may block the view in
    /// between.
    pub(crate) fn is_in_zone(&self, zone: &Zone, point: Vec2) -> bool {
        let offset = point - zone.centre;
        let [least, most] = zone.bounds(self.transform.tile_length(offset));
        let size = footprint(self.options);
        let shift = self.transform.to_world.matrix2 * Vec2::splat((size - 1) as f32 / 2.0);
        let [own, theirs] = [point, zone.centre].map(|point| self.transform.tile(point + shift));
        // A fence does not block sight, but characters cannot touch through it.
        let is_fenced = || {
            zone.range.is_none()
                && size == 1
                && self
                    .transform
                    .edges()
                    .any(|(side, _)| self.transform.offset(own, side) == theirs)
                && !self
                    .grid
                    .meets_goal(own, &NavGoal::tile(theirs).beside(), self.options)
        };
        own.floor == zone.floor
            && (least..=most).contains(&offset.length())
            && (!zone.needs_sight || self.grid.can_see(own, theirs) && !is_fenced())
    }

    /// A character that is off the map may move freely. The rules apply when it steps onto the map.
    fn can_cross(&self, from: NavPos, to: NavPos) -> bool {
        if self.grid.contains(from) {
            self.can_step(from, to)
        } else {
            !self.grid.contains(to) || self.grid.can_enter(to, self.options)
        }
    }

    /// Whether a character without diagonals must pass the centre of its cell on the way to a neighbour, to stay on the
    /// lines between centres. It must if it is on one of the two lines through the centre, and the neighbour is on the
    /// other line.
    pub(crate) fn must_pass_centre(
        &self,
        position: Vec2,
        neighbour: NavPos,
        turn_distance: f32,
    ) -> bool {
        if self.options.diagonals() || self.grid.shape().is_hex() {
            return false;
        }
        let centre = self.transform.centre(self.transform.tile(position));
        let offset = self.transform.to_axial(position - centre).abs();
        let step = self
            .transform
            .to_axial(self.transform.centre(neighbour) - centre);
        let (along, across) = if step.x.abs() > step.y.abs() {
            offset
        } else {
            offset.yx()
        }
        .into();
        along < ON_LINE
            && across > along + SKIN
            && position.distance(centre) > turn_distance.max(0.0)
    }

    /// Whether a straight line crosses from tile to tile only by legal steps.
    pub(crate) fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let (tile, motion) = (self.transform.tile(from), to - from);
        let passes = |start| self.cast(tile, start, motion, 0.0).fraction == 1.0;
        if !self.grid.shape().is_hex() {
            return passes(from);
        }
        // A line between hexagons' centres may run along an edge, where rounding picks the side.
        let width = self.transform.to_world.matrix2.determinant().abs().sqrt();
        let aside = motion.perp().normalize_or_zero() * width * SKIN / 2.0;
        passes(from + aside) && passes(from - aside)
    }

    /// Moves a point, and slides it along any wall at a distance of `margin` tiles. Removes the part of `velocity` that
    /// leads into those walls.
    pub(crate) fn slide(
        &self,
        from: Vec2,
        mut motion: Vec2,
        margin: f32,
        velocity: &mut Vec2,
    ) -> Vec2 {
        // Far from the origin, rounding errors are larger than `SKIN`.
        let skin = SKIN.max(self.transform.epsilon_in_tiles(from));
        let margin = if margin > skin { margin.min(0.5) } else { skin };
        let (mut point, mut tile) = (from, self.transform.tile(from));
        for slide in 1..=MAX_SLIDES {
            let cast = self.cast(tile, point, motion, margin);
            (point, tile) = (point + motion * cast.fraction, cast.tile);
            let Some(wall) = cast.wall else { break };
            motion = (motion * (1.0 - cast.fraction)).reject_from(wall);
            *velocity = if slide < MAX_SLIDES {
                velocity.reject_from(wall)
            } else {
                Vec2::ZERO
            };
        }
        // A point exactly on a corner may round to the tile across it.
        let is_safe = |&point: &Vec2| {
            let rounded = self.transform.tile(point);
            rounded == tile || self.can_cross(tile, rounded)
        };
        let nudged = point.lerp(self.transform.centre(tile), 0.01);
        [point, nudged].into_iter().find(is_safe).unwrap_or(from)
    }

    /// Follows a move from tile to tile, up to the first edge that it may not cross.
    fn cast(&self, mut tile: NavPos, from: Vec2, motion: Vec2, margin: f32) -> CastResult {
        // A move along an edge must not be mistaken for a move across it.
        let leaves =
            |&(_, normal): &(_, Vec2)| normal.dot(motion) > 1e-5 * normal.abs().dot(motion.abs());
        let edges = self.transform.edges().filter(leaves);
        let mut reached = 0.0_f32;
        for _ in 0..MAX_CROSSINGS {
            let offset = from - self.transform.centre(tile);
            let (mut first, mut exit) = (1.0, None);
            for (step, normal) in edges.clone() {
                let (gap, speed) = (0.5 - normal.dot(offset), normal.dot(motion));
                if (gap - margin) / speed >= first {
                    continue;
                }
                let beyond = self.transform.offset(tile, step);
                let open = self.can_cross(tile, beyond);
                let fraction = if open { gap } else { gap - margin } / speed;
                if fraction < first {
                    (first, exit) = (fraction, Some((beyond, open, normal)));
                }
            }
            reached = reached.max(first);
            match exit {
                Some((beyond, true, _)) => tile = beyond,
                _ => {
                    return CastResult {
                        tile,
                        fraction: reached,
                        wall: exit.map(|(_, _, normal)| normal),
                    };
                }
            }
        }
        CastResult {
            tile,
            fraction: reached,
            wall: None,
        }
    }
}
