//! The map's rules for movement that does not keep to tile centres.

use bevy::prelude::*;
use tilepath::{NavGrid, NavPos, SearchOptions};

use super::Frame;

/// The least gap kept from a wall, in tiles, so that rounding never puts a point inside it.
const SKIN: f32 = 0.002;
/// No line on a map crosses more tiles than this.
const MAX_CROSSINGS: usize = 1 << 16;
/// Whoever meets this many walls in one move is in a corner.
const MAX_BUMPS: usize = 3;

/// One floor as one character meets it.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    pub(crate) grid: &'a NavGrid,
    /// Shifted for the character's footprint.
    pub(crate) frame: Frame,
    pub(crate) options: &'a SearchOptions,
}

/// The end of a straight move.
struct Halt {
    tile: NavPos,
    /// The share of the move that was made.
    share: f32,
    /// The normal of the wall that ended it early.
    wall: Option<Vec2>,
}

impl Ground<'_> {
    #[inline]
    pub(crate) fn can_step(&self, from: NavPos, to: NavPos) -> bool {
        self.grid.step_weight(from, to, self.options).is_some()
    }

    pub(crate) fn can_link(&self, from: NavPos, to: NavPos) -> bool {
        self.grid.link_weight(from, to, self.options).is_some()
    }

    /// Whoever is off the map has no rules to keep until it steps on.
    fn can_cross(&self, from: NavPos, to: NavPos) -> bool {
        if self.grid.contains(from) {
            self.can_step(from, to)
        } else {
            !self.grid.contains(to) || self.grid.can_enter(to, self.options)
        }
    }

    /// Whether a straight line crosses from tile to tile only by legal steps.
    pub(crate) fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let (tile, motion) = (self.frame.tile(from), to - from);
        let passes = |start| self.cast(tile, start, motion, 0.0).share == 1.0;
        if !self.grid.shape().is_hex() {
            return passes(from);
        }
        // A line between hexagons' centres may run along an edge, where rounding picks the side.
        let width = self.frame.to_world.matrix2.determinant().abs().sqrt();
        let aside = motion.perp().normalize_or_zero() * width * SKIN / 2.0;
        passes(from + aside) && passes(from - aside)
    }

    /// Moves a point, sliding it along walls that it keeps `margin` tiles from. They take their share of `velocity`.
    pub(crate) fn slide(
        &self,
        from: Vec2,
        mut motion: Vec2,
        margin: f32,
        velocity: &mut Vec2,
    ) -> Vec2 {
        let margin = if margin > SKIN { margin.min(0.5) } else { SKIN };
        let (mut point, mut tile) = (from, self.frame.tile(from));
        for bump in 1..=MAX_BUMPS {
            let halt = self.cast(tile, point, motion, margin);
            (point, tile) = (point + motion * halt.share, halt.tile);
            let Some(wall) = halt.wall else { break };
            motion = (motion * (1.0 - halt.share)).reject_from(wall);
            *velocity = if bump < MAX_BUMPS {
                velocity.reject_from(wall)
            } else {
                Vec2::ZERO
            };
        }
        // A point exactly on a corner may round to the tile across it.
        let is_safe = |&point: &Vec2| {
            let rounded = self.frame.tile(point);
            rounded == tile || self.can_cross(tile, rounded)
        };
        let nudged = point.lerp(self.frame.centre(tile), 0.01);
        [point, nudged].into_iter().find(is_safe).unwrap_or(from)
    }

    /// Follows a move from tile to tile, up to the first edge that it may not cross.
    fn cast(&self, mut tile: NavPos, from: Vec2, motion: Vec2, margin: f32) -> Halt {
        // A move along an edge must not be taken for one into it.
        let leaves =
            |&(_, normal): &(_, Vec2)| normal.dot(motion) > 1e-5 * normal.abs().dot(motion.abs());
        let edges = self.frame.edges().filter(leaves);
        let mut reached = 0.0_f32;
        for _ in 0..MAX_CROSSINGS {
            let offset = from - self.frame.centre(tile);
            let (mut first, mut exit) = (1.0, None);
            for (step, normal) in edges.clone() {
                let (gap, speed) = (0.5 - normal.dot(offset), normal.dot(motion));
                if (gap - margin) / speed >= first {
                    continue;
                }
                let beyond = self.frame.offset(tile, step);
                let open = self.can_cross(tile, beyond);
                let share = if open { gap } else { gap - margin } / speed;
                if share < first {
                    (first, exit) = (share, Some((beyond, open, normal)));
                }
            }
            reached = reached.max(first);
            match exit {
                Some((beyond, true, _)) => tile = beyond,
                _ => {
                    return Halt {
                        tile,
                        share: reached,
                        wall: exit.map(|(_, _, normal)| normal),
                    };
                }
            }
        }
        Halt {
            tile,
            share: reached,
            wall: None,
        }
    }
}
