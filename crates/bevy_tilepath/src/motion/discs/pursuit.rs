//! Picks the point of its path that a disc heads for: the farthest, within a few tiles, that it can walk straight to.
//!
//! Looking ahead lets those who share a route walk side by side, and rounds its corners.

use bevy::prelude::*;
use tilepath::{NavPos, Search};

use crate::components::{Path, Purpose, Via};
use crate::map::{FloorView, local_options};

/// In tiles: how far it looks ahead, and how near it must come to a waypoint that others crowd.
const LOOKAHEAD: f32 = 3.0;
const NEAR_WAYPOINT: f32 = 1.5;
const MAX_SKIPPED: usize = 6;
/// One that has been pushed out of sight of its path takes at most this many steps to find it again.
const REJOIN_STEPS: u32 = 256;
/// Whoever cannot stop within this many waypoints brakes late.
const MAX_BRAKING: usize = 64;

pub(super) struct Pursuit<'a> {
    pub(super) path: Mut<'a, Path>,
    pub(super) view: &'a FloorView<'a>,
    pub(super) position: Vec2,
    pub(super) here: NavPos,
    /// The length of a step, and the distance in which it can stop.
    pub(super) tile_size: f32,
    pub(super) braking_distance: f32,
    /// See [`Body::path_limit`](crate::components::Body::path_limit).
    pub(super) path_limit: f32,
    /// If it is to enter every tile: how near to each centre it comes.
    pub(super) turn_distance: Option<f32>,
    /// Whether it touches another disc.
    pub(super) is_crowded: bool,
    /// The steps of search that it has taken.
    pub(super) steps: u32,
}

pub(super) struct Aim {
    pub(super) purpose: Purpose,
    pub(super) point: Vec2,
    pub(super) beyond: f32,
}

impl Pursuit<'_> {
    /// `None` if it has lost its path.
    pub(super) fn aim(&mut self) -> Option<Aim> {
        if self.path.via(self.path.next) == Via::Link {
            let start = *self.path.tiles[..self.path.next].last()?;
            if self.here == start || self.view.can_step(self.here, start) {
                return Some(Aim {
                    purpose: Purpose::AtLink,
                    point: self.view.transform.centre(start),
                    beyond: 0.0,
                });
            }
            self.path.next -= 1;
        }
        if self.path.tiles[self.path.next].floor != self.here.floor {
            return None;
        }
        if !self.skip_ahead() && !self.is_in_reach(self.path.next) {
            self.rejoin()?;
            self.skip_ahead();
        }
        let (path, point) = (&*self.path, self.point(self.path.next));
        let (after, centre) = (path.waypoint_from(path.next + 1), self.centre(path.next));
        let purpose = match path.tiles.get(after) {
            _ if point != centre => Purpose::Pass,
            None => Purpose::End,
            Some(_) if path.via(after) == Via::Link => Purpose::ToLink,
            Some(_) => Purpose::Pass,
        };
        let to_limit = (self.path_limit - self.position.distance(point)).max(0.0);
        let beyond = (point.distance(centre) + self.way_to_stop()).min(to_limit);
        Some(Aim {
            purpose,
            point,
            beyond,
        })
    }

    /// Puts steps from centre to centre in place of its straight way, and returns the tile that they lead to.
    pub(super) fn keep_to_steps(&mut self) -> Option<NavPos> {
        if self.path.via(self.path.next) == Via::Link {
            return None;
        }
        let end = self.rejoin()?;
        self.turn_distance = Some(self.tile_size);
        Some(end)
    }

    fn centre(&self, index: usize) -> Vec2 {
        self.view.transform.centre(self.path.tiles[index])
    }

    /// The index at which the smoothed line to a waypoint begins.
    fn line_start(&self, index: usize) -> usize {
        (0..index)
            .rfind(|&index| self.path.via(index) != Via::Skipped)
            .unwrap_or(0)
    }

    /// What it heads for on its way to a waypoint. The end of a line may be too far off to check the way to.
    fn point(&self, index: usize) -> Vec2 {
        let end = self.centre(index);
        if !self.path.is_line(index) {
            return end;
        }
        let start = self.centre(self.line_start(index));
        let (direction, length) = (end - start).normalize_and_length();
        let along = (self.position - start).dot(direction).max(0.0) + LOOKAHEAD * self.tile_size;
        if along < length {
            start + direction * along
        } else {
            end
        }
    }

    fn is_in_reach(&self, index: usize) -> bool {
        self.path.tiles[index] == self.here && !self.path.is_line(index)
            || self.view.is_clear(self.position, self.point(index))
    }

    /// The waypoint after this one, if it may turn to that from where it is.
    fn onward(&self, index: usize) -> Option<usize> {
        let (path, after) = (&*self.path, self.path.waypoint_from(index + 1));
        if after >= path.tiles.len() || path.via(after) == Via::Link {
            return None;
        }
        let (distance, is_here) = (
            self.position.distance(self.centre(index)),
            path.tiles[index] == self.here,
        );
        let may_turn = if let Some(near) = self.turn_distance {
            let is_limit = self.path_limit <= distance + 0.01 * self.tile_size;
            is_here && !is_limit && (distance <= near || self.is_crowded)
        } else if path.leg_end.is_some_and(|(end, _)| end == index) {
            is_here || self.is_crowded && distance < NEAR_WAYPOINT * self.tile_size
        } else {
            distance < LOOKAHEAD * self.tile_size
                || !path.is_line(index) && self.position.distance(self.centre(after)) < distance
        };
        may_turn.then_some(after)
    }

    /// Moves on to the farthest waypoint that it may, and says whether there is one.
    fn skip_ahead(&mut self) -> bool {
        let (mut ahead, mut count) = ([0; MAX_SKIPPED], 0);
        let onward =
            std::iter::successors(self.onward(self.path.next), |&index| self.onward(index));
        for (place, index) in ahead.iter_mut().zip(onward) {
            (*place, count) = (index, count + 1);
        }
        let is_good = |&&index: &&usize| self.is_in_reach(index) && self.is_no_heavier(index);
        let found = ahead[..count].iter().rfind(is_good).copied();
        // In the tile that it was heading for, the way on is its route's own.
        let is_here = self.path.tiles[self.path.next] == self.here && count > 0;
        let Some(next) = found.or(is_here.then_some(ahead[0])) else {
            return false;
        };
        self.path.next = next;
        found.is_some()
    }

    /// Whether the straight way keeps off ground that is heavier than the route's, which may have gone round it.
    fn is_no_heavier(&self, index: usize) -> bool {
        let weight = |tile| {
            self.view
                .grid
                .weight_for(tile, self.view.options)
                .unwrap_or(0.0)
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
        let mut route = self.path.tiles[self.path.next..=index]
            .iter()
            .take(MAX_SKIPPED);
        heaviest <= own || route.any(|&tile| weight(tile) >= heaviest)
    }

    /// Puts a short way back to its path in front of that, and returns the tile at which the two meet.
    fn rejoin(&mut self) -> Option<NavPos> {
        let mut at = self.path.next;
        if self.path.is_line(at) {
            let line = self.line_start(at)..at;
            let distance = |&index: &usize| self.centre(index).distance_squared(self.position);
            let nearest = line
                .clone()
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
            self.path.vias[line.start + 1..line.end].fill(Via::Step);
            at = at.min(nearest + 2);
        }
        let mut search = Search::new(
            self.here,
            self.path.tiles[at],
            &local_options(self.view.options),
        );
        let way = search.advance(self.view.grid, REJOIN_STEPS);
        let way = way
            .filter(|way| way.found() && way.link_steps().is_empty())
            .map(|way| way.tiles().to_vec());
        self.steps += search.steps();
        let way = way?;
        self.path.replace_start(&way[..way.len() - 1], at);
        self.path.next = usize::from(way.len() > 1);
        way.last().copied()
    }

    /// How far it is from its waypoint to where it must stop, unless that is too far to matter.
    fn way_to_stop(&self) -> f32 {
        let (mut index, mut way) = (self.path.next, 0.0);
        let near = self.braking_distance - self.position.distance(self.point(index));
        for _ in 0..MAX_BRAKING {
            let after = self.path.waypoint_from(index + 1);
            if after >= self.path.tiles.len() || self.path.via(after) == Via::Link {
                return way;
            }
            if way > near + 2.0 * self.tile_size {
                break;
            }
            (index, way) = (after, way + self.centre(index).distance(self.centre(after)));
        }
        f32::INFINITY
    }
}
