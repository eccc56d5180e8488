//! How a character that is already under way takes up a new route, or gives up its old one.

use bevy::prelude::*;
use tilepath::{MovementRange, NavPos, Search};

use crate::components::{MovingBehaviour, Path, Via};
use crate::map::{FloorView, local_options};

/// The character was on the route's first tile when the search began, so it joins among the first few.
const JOIN_TILES: usize = 1024;

/// Weighing this many tiles takes as long as one step of a search.
const TILES_PER_STEP: u32 = 4;

/// The steps that may go on looking round a character for a way to its new route, and those that have.
pub(super) struct JoinBudget {
    allowed: u32,
    pub(super) taken: u32,
}

impl JoinBudget {
    pub(super) fn new(allowed: u32) -> Self {
        Self { allowed, taken: 0 }
    }
}

/// Where a character is, and how soon it can stop.
pub(crate) struct Join<'a> {
    view: FloorView<'a>,
    position: Vec2,
    braking_distance: f32,
    /// It may be off the map.
    here: NavPos,
}

impl<'a> Join<'a> {
    pub(crate) fn new(view: FloorView<'a>, position: Vec2, moving: &MovingBehaviour) -> Self {
        Self {
            view,
            position,
            braking_distance: moving.velocity.length_squared() / (2.0 * moving.max_force),
            here: view.transform.tile(position),
        }
    }

    /// Cuts a path down to the first centre that the character has room to stop on.
    pub(crate) fn stop(&self, path: &mut Path) {
        let mut kept = Vec::new();
        let (mut point, mut room) = (self.position, 0.0);
        let on_foot = |&index: &usize| path.via(index) == Via::Step && !path.is_line(index);
        let ahead = (path.next..path.tiles.len()).take_while(on_foot);
        for index in ahead {
            let centre = self.view.transform.centre(path.tiles[index]);
            (point, room) = (centre, room + centre.distance(point));
            kept.push(path.tiles[index]);
            if room >= self.braking_distance {
                break;
            }
        }
        path.rest_on(Some(self.here).filter(|&here| self.view.grid.contains(here)));
        if path.has_tiles_left() && !kept.is_empty() {
            path.tiles = kept;
        }
    }

    /// Whether a short way leads to the character from a tile, so that what is cut off from there is from here.
    pub(super) fn is_reached_from(&self, start: NavPos, budget: &mut JoinBudget) -> bool {
        if start == self.here || self.view.can_step(start, self.here) {
            return true;
        }
        let mut search = Search::new(start, self.here, &local_options(self.view.options));
        let route = search.advance(self.view.grid, budget.allowed);
        let found = route.is_some_and(|route| route.found());
        budget.taken += search.steps();
        found
    }

    /// Whether what is left of one path to the present target costs less than what is left of another.
    pub(super) fn is_cheaper(&self, path: &Path, other: &Path, budget: &mut JoinBudget) -> bool {
        let FloorView { grid, options, .. } = self.view;
        let mut weight_left = |path: &Path| {
            let end = path
                .leg_end
                .map_or(path.tiles.len(), |(index, _)| index + 1)
                .min(path.tiles.len());
            let mut start = path.next;
            while path.is_line(start) {
                start -= 1;
            }
            let tiles = &path.tiles[start.min(end)..end];
            budget.taken += tiles.len() as u32 / TILES_PER_STEP;
            // On a smoothed line it may be beside all of the tiles, or already past some.
            let nearest = (0..=path.next - start).min_by_key(|&index| {
                tiles.get(index).map_or(u32::MAX, |tile| {
                    tile.x
                        .abs_diff(self.here.x)
                        .saturating_add(tile.y.abs_diff(self.here.y))
                })
            });
            let (mut from, mut weight) = (self.here, 0.0);
            for &to in tiles.iter().skip(nearest.unwrap_or(0)) {
                let link = || grid.link_weight(from, to, options);
                weight += grid
                    .step_weight(from, to, options)
                    .or_else(link)
                    .unwrap_or(0.0);
                from = to;
            }
            weight
        };
        weight_left(path) < weight_left(other) - 1e-6
    }

    /// Sets where the character takes up a new path, and says whether it can.
    pub(super) fn join(&self, old: &Path, new: &mut Path, budget: &mut JoinBudget) -> bool {
        let on_route = new.tiles.iter().position(|&tile| tile == self.here);
        let at = on_route
            .or_else(|| self.join_by_step(new))
            .or_else(|| self.join_by_search(new, budget));
        at.map(|at| self.choose_waypoint(old, new, at)).is_some()
    }

    /// Chooses the first waypoint, for a character in the tile at the index `at`.
    fn choose_waypoint(&self, old: &Path, new: &mut Path, at: usize) {
        new.next = at;
        if let Some(via) = new.vias.get_mut(at) {
            *via = Via::Step;
        }
        let mut after = new.waypoint_from(at + 1);
        let Some(&ahead) = new.tiles.get(after) else {
            return;
        };
        let old_waypoint = old.tiles.get(old.next);
        if new.via(after) == Via::Link {
            if old_waypoint == Some(&ahead) && old.via(old.next) == Via::Link {
                (new.next, new.link_wait) = (after, old.link_wait);
            }
            return;
        }
        if new.is_line(after) {
            if self
                .view
                .is_clear(self.position, self.view.transform.centre(ahead))
            {
                new.next = after;
                return;
            }
            new.vias[at..after].fill(Via::Step);
            after = at + 1;
        }
        let ahead = new.tiles[after];
        let passes_centre = old_waypoint == Some(&self.here) && self.can_turn_at_centre(ahead)
            || self.view.must_pass_centre(
                self.position,
                ahead,
                self.view.transform.epsilon(self.position),
            );
        if !passes_centre {
            new.next = after;
        }
    }

    /// Whether the centre that it is heading for is on the way to a neighbour, with room to brake.
    fn can_turn_at_centre(&self, neighbour: NavPos) -> bool {
        let centre = self.view.transform.centre(self.here);
        let (inward, onward) = (
            centre - self.position,
            self.view.transform.centre(neighbour) - centre,
        );
        let alignment = inward.normalize_or_zero().dot(onward.normalize_or_zero());
        alignment > -0.01 && inward.length() >= self.braking_distance
    }

    /// Joins at the farthest tile that is one step away, unless that is where the search began.
    fn join_by_step(&self, new: &mut Path) -> Option<usize> {
        let here = self.here;
        let is_beside = |tile: &NavPos| {
            tile.x.abs_diff(here.x) <= 2
                && tile.y.abs_diff(here.y) <= 2
                && self.view.can_step(here, *tile)
        };
        let first = &new.tiles[..new.tiles.len().min(JOIN_TILES)];
        let at = first.iter().rposition(is_beside).filter(|&at| at > 0)?;
        new.replace_start(&[here], at);
        Some(0)
    }

    /// Joins where the way there and the rest of the route cost least together.
    fn join_by_search(&self, new: &mut Path, budget: &mut JoinBudget) -> Option<usize> {
        let FloorView { grid, options, .. } = self.view;
        let mut near = MovementRange::new(self.here, f64::MAX, options);
        near.advance(grid, budget.allowed);
        budget.taken += near.steps();
        let (mut passed, mut best) = (0.0, None::<(f64, usize)>);
        for (index, &tile) in new.tiles.iter().enumerate().take(JOIN_TILES) {
            if let Some(&before) = new.tiles[..index].last() {
                let link = || grid.link_weight(before, tile, options);
                passed += grid.step_weight(before, tile, options).or_else(link)?;
            }
            let cost = near.weight_to(tile).map(|weight| weight - passed);
            if let Some(cost) = cost.filter(|&cost| best.is_none_or(|best| cost <= best.0 + 1e-6)) {
                best = Some((cost, index));
            }
        }
        let (_, at) = best?;
        // A link taken here could be one floor change too many.
        let way = near
            .route_to(grid, new.tiles[at])
            .filter(|way| way.link_steps().is_empty())?;
        if new.via(at) == Via::Skipped {
            let waypoint = new.waypoint_from(at);
            new.vias[at..waypoint].fill(Via::Step);
        }
        new.replace_start(way.tiles().split_last()?.1, at);
        Some(0)
    }
}
