//! Picks the point of its corridor that a disc heads for: the farthest, within a few tiles, that it can walk straight to.
//!
//! Looking ahead lets discs that share a route walk side by side, and rounds its corners.

use bevy::prelude::*;
use tilepath::NavPos;

use crate::components::{Corridor, Purpose};
use crate::join::nearest_on_line;
use crate::map::FloorView;

/// How far a disc looks ahead, and how near it must come to a waypoint that other bodies crowd, in tiles.
const LOOKAHEAD: f32 = 3.0;
const NEAR_WAYPOINT: f32 = 1.5;
/// How far a disc may overshoot a centre at which it turns, in tiles.
const TURNING_ROOM: f32 = 0.3;
const MAX_SKIPPED: usize = 6;
/// A disc that cannot stop within this many tiles of its corridor brakes late.
const MAX_BRAKING: usize = 64;

pub(super) struct Pursuit<'a> {
    pub(super) corridor: &'a Corridor,
    pub(super) view: &'a FloorView<'a>,
    pub(super) position: Vec2,
    pub(super) here: NavPos,
    /// The length of a step, and the distance in which the disc can stop.
    pub(super) tile_size: f32,
    pub(super) braking_distance: f32,
    /// The index of the first cell that the disc may not walk to.
    pub(super) end: usize,
    /// How near the disc must come to each centre, if it must enter every cell.
    pub(super) turn_distance: Option<f32>,
    /// Whether the corridor leads round other bodies to a place, so that the disc may cut only small corners.
    pub(super) goes_round: bool,
    /// Whether the disc touches another disc.
    pub(super) is_crowded: bool,
}

pub(super) struct Aim {
    /// Where the corridor's cursor belongs.
    pub(super) index: usize,
    pub(super) purpose: Purpose,
    pub(super) point: Vec2,
    /// How much farther the disc has to go before it must stop.
    pub(super) beyond: f32,
}

impl Pursuit<'_> {
    /// Returns `None` if the disc must rejoin its corridor. A disc that has just rejoined it needs no line of sight to
    /// it.
    pub(super) fn aim(&self, needs_sight: bool) -> Option<Aim> {
        let (corridor, cursor) = (self.corridor, self.corridor.cursor());
        if corridor.is_at_link() {
            let start = corridor
                .previous()
                .filter(|&start| self.here == start || self.view.can_step(self.here, start))?;
            return Some(Aim {
                index: cursor,
                purpose: Purpose::AtLink,
                point: self.view.transform.centre(start),
                beyond: 0.0,
            });
        }
        corridor
            .current()
            .filter(|tile| tile.floor == self.here.floor)?;
        // After an edit, only a route that is being followed is validated. The way to a resting place is not, so it is
        // checked here.
        let is_broken = || {
            let after = corridor
                .after_on_foot(cursor, self.end)
                .filter(|&after| after == cursor + 1);
            corridor.current() == Some(self.here)
                && after.is_some_and(|after| {
                    !self.view.can_step(self.here, corridor.tiles()[after])
                        && corridor.tiles()[after] != self.here
                })
        };
        let index = self.skip_ahead().or_else(|| {
            ((!needs_sight || self.is_in_reach(cursor)) && !is_broken()).then_some(cursor)
        })?;
        let (point, centre) = (self.point(index), self.centre(index));
        let purpose = if point != centre || corridor.after_on_foot(index, self.end).is_some() {
            Purpose::Pass
        } else if corridor.after(index) < corridor.tiles().len() {
            Purpose::Stop
        } else {
            Purpose::End
        };
        let beyond = point.distance(centre) + self.way_to_stop(index);
        Some(Aim {
            index,
            purpose,
            point,
            beyond,
        })
    }

    fn centre(&self, index: usize) -> Vec2 {
        self.view.transform.centre(self.corridor.tiles()[index])
    }

    /// The point that the disc heads for on its way to a cell. The end of a smoothed line may be too far away to check.
    fn point(&self, index: usize) -> Vec2 {
        let end = self.centre(index);
        if !self.corridor.is_line(index) {
            return end;
        }
        let start = self.centre(self.corridor.start_of(index));
        let (direction, length) = (end - start).normalize_and_length();
        let along = (self.position - start).dot(direction).max(0.0) + LOOKAHEAD * self.tile_size;
        if along < length {
            start + direction * along
        } else {
            end
        }
    }

    fn is_in_reach(&self, index: usize) -> bool {
        self.corridor.tiles()[index] == self.here && !self.corridor.is_line(index)
            || self.view.is_clear(self.position, self.point(index))
    }

    /// The index after `index`, if the disc may turn towards that cell from where it is.
    fn onward(&self, index: usize) -> Option<usize> {
        let (corridor, after) = (self.corridor, self.corridor.after_on_foot(index, self.end)?);
        let (distance, is_here) = (
            self.position.distance(self.centre(index)),
            corridor.tiles()[index] == self.here,
        );
        let may_turn = if let Some(near) = self.turn_distance {
            is_here && (distance <= near || self.is_crowded)
        } else if corridor.is_leg_end(index) {
            is_here || self.is_crowded && distance < NEAR_WAYPOINT * self.tile_size
        } else {
            // A disc that has been carried past a turn goes on from where it is.
            let gap = |other| {
                nearest_on_line(self.position, self.centre(index), self.centre(other))
                    .distance(self.position)
            };
            let ahead = match self.goes_round {
                true if after + 1 == corridor.tiles().len() => 0.5,
                true => 1.0,
                false => LOOKAHEAD,
            };
            is_here
                || distance < ahead * self.tile_size
                || gap(after) < gap(corridor.start_of(index))
        };
        may_turn.then_some(after)
    }

    /// The farthest index that the cursor may move on to, if there is one.
    fn skip_ahead(&self) -> Option<usize> {
        let (mut ahead, mut count) = ([0; MAX_SKIPPED], 0);
        let onward = std::iter::successors(self.onward(self.corridor.cursor()), |&index| {
            self.onward(index)
        });
        for (place, index) in ahead.iter_mut().zip(onward) {
            (*place, count) = (index, count + 1);
        }
        let is_good = |&&index: &&usize| self.is_in_reach(index) && self.is_no_heavier(index);
        // Inside the cell that the disc was heading for, it may always take the next step of its route.
        let is_own_way = |&&index: &&usize| {
            let is_step = || self.view.can_step(self.here, self.corridor.tiles()[index]);
            self.corridor.current() == Some(self.here) && (is_step() || self.is_in_reach(index))
        };
        let ahead = &ahead[..count];
        ahead
            .iter()
            .rfind(is_good)
            .or_else(|| ahead.first().filter(is_own_way))
            .copied()
    }

    /// Whether the straight line avoids ground that is more expensive than the route's. The route may have gone round
    /// that ground on purpose.
    fn is_no_heavier(&self, index: usize) -> bool {
        let weight = |tile| {
            self.view
                .grid
                .weight_for(tile, self.view.options)
                .unwrap_or(0.0)
                + self.view.dislike(tile)
        };
        let (point, own) = (self.point(index), weight(self.here));
        let samples = (self.position.distance(point) / self.tile_size * 1.5) as u32;
        let sample = |count| {
            self.position
                .lerp(point, count as f32 / (samples + 1) as f32)
        };
        let heaviest = (1..=samples)
            .map(|count| weight(self.view.transform.tile(sample(count))))
            .fold(0.0, f64::max);
        let mut route = self.corridor.tiles()[self.corridor.cursor()..=index]
            .iter()
            .take(MAX_SKIPPED);
        heaviest <= own || route.any(|&tile| weight(tile) >= heaviest)
    }

    /// How far it is from a tile to where the disc must stop, unless that is too far to matter.
    fn way_to_stop(&self, mut index: usize) -> f32 {
        let (near, mut way) = (
            self.braking_distance - self.position.distance(self.point(index)),
            0.0,
        );
        let mut heading = self.centre(index)
            - index
                .checked_sub(1)
                .map_or(self.position, |before| self.centre(before));
        for _ in 0..MAX_BRAKING {
            let Some(after) = self.corridor.after_on_foot(index, self.end) else {
                return way;
            };
            if way > near + 2.0 * self.tile_size {
                break;
            }
            let step = self.centre(after) - self.centre(index);
            // A disc that is to enter every tile must be slow enough at a turn to stay in the tile there.
            if self.turn_distance.is_some()
                && step.normalize_or_zero().dot(heading.normalize_or_zero()) < 0.9
            {
                return way + TURNING_ROOM * self.tile_size;
            }
            (index, way, heading) = (after, way + step.length(), step);
        }
        f32::INFINITY
    }
}
