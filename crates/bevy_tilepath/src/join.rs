//! Gets a character that is between two centres onto a corridor: either a new corridor, or its own corridor after it
//! has been moved.
//!
//! Every kind of body uses this procedure. They differ only in the number of search steps that they allow.

use bevy::prelude::*;
use tilepath::{MovementRange, NavPos, Search};

use crate::components::{Corridor, MovingBehaviour, Via};
use crate::map::{FloorView, local_options};

/// A character joins a corridor among this many tiles from the cursor.
const JOIN_TILES: usize = 1024;
/// A character that is moved more than this many tiles from a smoothed line is off it.
const LINE_WIDTH: f32 = 1.5;
/// Weighing this many tiles takes as long as one step of a search.
const TILES_PER_STEP: u32 = 4;

/// Where a character is, and how it may move from there.
pub(crate) struct Join<'a> {
    view: FloorView<'a>,
    position: Vec2,
    /// The cell under the character, which may be off the map.
    here: NavPos,
    braking_distance: f32,
    /// Within this distance of a centre, the character counts as on it.
    slack: f32,
    keeps_to_steps: bool,
    /// The search steps that the join may take, and the steps that it has taken.
    allowed_steps: u32,
    steps: u32,
}

impl<'a> Join<'a> {
    pub(crate) fn new(view: FloorView<'a>, position: Vec2, here: NavPos) -> Self {
        Self {
            view,
            position,
            here,
            braking_distance: 0.0,
            slack: view.transform.epsilon(position),
            keeps_to_steps: false,
            allowed_steps: 0,
            steps: 0,
        }
    }

    /// For a character that needs room to brake before a turn.
    pub(crate) fn moving(view: FloorView<'a>, position: Vec2, moving: &MovingBehaviour) -> Self {
        Self {
            braking_distance: moving.velocity.length_squared() / (2.0 * moving.max_force),
            ..Self::new(view, position, view.transform.tile(position))
        }
    }

    pub(crate) fn with_slack(self, slack: f32) -> Self {
        Self {
            slack: self.slack.max(slack),
            ..self
        }
    }

    pub(crate) fn with_keeps_to_steps(self, keeps_to_steps: bool) -> Self {
        Self {
            keeps_to_steps,
            ..self
        }
    }

    pub(crate) fn with_search(self, allowed_steps: u32) -> Self {
        Self {
            allowed_steps,
            ..self
        }
    }

    /// The work done so far, in search steps.
    pub(crate) fn steps(&self) -> u32 {
        self.steps
    }

    /// Sets the cursor of a new corridor that replaces the old corridor. Returns whether the character can get onto the
    /// new corridor.
    pub(crate) fn take_up(&mut self, new: &mut Corridor, old: &Corridor) -> bool {
        // Skip index 0, because stepping back to where the search began is not progress.
        let Some(at) = self.find_place(new, 1) else {
            return false;
        };
        self.choose_waypoint(new, at, old.current());
        if new.via(at + 1) == Via::Link {
            new.keep_waiting(old);
        }
        true
    }

    /// Finds the character's place on its corridor again after it has been moved, and says whether it has one.
    pub(crate) fn rejoin(&mut self, corridor: &mut Corridor) -> bool {
        let is_on_line = corridor.is_line(corridor.cursor())
            && !self.keeps_to_steps
            && !self.has_left_line(corridor);
        let is_off_tiles =
            corridor.find(self.here).is_none() && !corridor.is_line(corridor.cursor());
        if (is_on_line || is_off_tiles || corridor.is_at_link()) && self.can_walk_on(corridor) {
            return true;
        }
        if corridor.is_at_link() && corridor.previous() == Some(self.here) {
            return false;
        }
        let (current, start) = (corridor.current(), corridor.start_of(corridor.cursor()));
        let Some(at) = self.find_place(corridor, start) else {
            return false;
        };
        self.choose_waypoint(corridor, at, current);
        self.can_walk_on(corridor)
    }

    /// Whether the way from where the character is to the tile at the cursor is legal.
    pub(crate) fn can_walk_on(&self, corridor: &Corridor) -> bool {
        let (view, here) = (&self.view, self.here);
        match corridor.current() {
            None => false,
            Some(to) if corridor.is_at_link() => {
                corridor.previous() == Some(here) && view.can_link(here, to)
            }
            Some(to) if here == to || !corridor.is_line(corridor.cursor()) => {
                here == to || view.can_step(here, to)
            }
            Some(to) => {
                to.floor == here.floor
                    && view.grid.contains(here)
                    && view.is_clear(self.position, view.transform.centre(to))
            }
        }
    }

    /// Whether the character must go by its tile's centre to a neighbour, to stay on the lines between centres.
    pub(crate) fn must_pass_centre(&self, neighbour: NavPos) -> bool {
        let transform = &self.view.transform;
        if self.keeps_to_steps && transform.diagonal(self.here, neighbour).is_some() {
            // Off the line between the centres, the character would pass through a cell beside the step.
            let [centre, end] = [self.here, neighbour].map(|tile| transform.centre(tile));
            let aside = (self.position - centre).perp_dot((end - centre).normalize_or_zero());
            return aside.abs() > self.slack;
        }
        neighbour != self.here
            && self
                .view
                .must_pass_centre(self.position, neighbour, self.slack)
    }

    /// Cuts a corridor down to the first centre that the character has room to stop on.
    pub(crate) fn stop(&self, corridor: &mut Corridor) {
        let mut kept = Vec::new();
        let (mut point, mut room) = (self.position, 0.0);
        let is_step = |&index: &usize| corridor.via(index) == Via::Step && !corridor.is_line(index);
        for index in (corridor.cursor()..corridor.tiles().len()).take_while(is_step) {
            let centre = self.view.transform.centre(corridor.tiles()[index]);
            (point, room) = (centre, room + centre.distance(point));
            kept.push(corridor.tiles()[index]);
            if room >= self.braking_distance {
                break;
            }
        }
        if kept.is_empty() {
            kept.push(self.here);
        }
        corridor.rest_on(
            kept.into_iter()
                .filter(|_| self.view.grid.contains(self.here)),
        );
    }

    /// Whether a short route leads from `start` to the character. If so, a target that is unreachable from `start` is
    /// also unreachable for the character.
    pub(crate) fn is_reached_from(&mut self, start: NavPos) -> bool {
        if start == self.here || self.view.can_step(start, self.here) {
            return true;
        }
        let mut search = Search::new(start, self.here, &local_options(self.view.options));
        let found =
            (search.advance(self.view.grid, self.allowed_steps)).is_some_and(|route| route.found());
        self.steps += search.steps();
        found
    }

    /// The cost of the rest of a corridor's current leg.
    pub(crate) fn weight_left(&mut self, corridor: &Corridor) -> f64 {
        let (leg, cursor) = (corridor.leg(), corridor.cursor());
        // On a smoothed line the character may be beside all of the tiles, or already past some.
        let line = (corridor.start_of(cursor) + 1).min(cursor)..(cursor + 1).min(leg.len());
        let distance = |&index: &usize| {
            leg[index]
                .x
                .abs_diff(self.here.x)
                .saturating_add(leg[index].y.abs_diff(self.here.y))
        };
        let tiles = &leg[line.min_by_key(distance).unwrap_or(leg.len())..];
        self.steps += tiles.len() as u32 / TILES_PER_STEP;
        let starts = [&self.here].into_iter().chain(tiles);
        starts
            .zip(tiles)
            .filter_map(|(&from, &to)| self.view.weight(from, to))
            .sum()
    }

    /// Whether the character is too far from its smoothed line. The end of the line may be visible from far away, but
    /// only the line itself is known to be a legal way there.
    fn has_left_line(&self, corridor: &Corridor) -> bool {
        let (transform, cursor) = (&self.view.transform, corridor.cursor());
        let [start, end] = [corridor.start_of(cursor), cursor]
            .map(|index| transform.centre(corridor.tiles()[index]));
        let aside = self.position - nearest_on_line(self.position, start, end);
        transform.to_axial(aside).length() > LINE_WIDTH
    }

    /// Returns the index of the character's cell in the corridor. If the cell is not on the corridor, a way from it is
    /// spliced in first. A way of one step may join the corridor only at the index `first` or later.
    fn find_place(&mut self, corridor: &mut Corridor, first: usize) -> Option<usize> {
        if let Some(at) = corridor.find(self.here) {
            return Some(at);
        }
        let start = corridor.start_of(corridor.cursor());
        let near = start..corridor.leg().len().min(start + JOIN_TILES);
        let is_beside = |&index: &usize| {
            let (here, tile) = (self.here, corridor.tiles()[index]);
            tile.x.abs_diff(here.x) <= 2
                && tile.y.abs_diff(here.y) <= 2
                && self.view.can_step(here, tile)
        };
        let (way, at) = match (first..near.end).rfind(is_beside) {
            Some(at) => (vec![self.here], at),
            None => self.search(corridor, near)?,
        };
        corridor.splice(&way, at);
        Some(0)
    }

    /// Finds a way onto the corridor that minimises the cost of the way plus the cost of the rest of the corridor.
    fn search(
        &mut self,
        corridor: &Corridor,
        among: std::ops::Range<usize>,
    ) -> Option<(Vec<NavPos>, usize)> {
        if self.allowed_steps == 0 {
            return None;
        }
        let (FloorView { grid, options, .. }, tiles) = (self.view, corridor.tiles());
        let mut near = MovementRange::new(self.here, f64::MAX, options);
        near.advance(grid, self.allowed_steps);
        self.steps += near.steps();
        let (mut passed, mut best) = (0.0, None::<(f64, usize)>);
        for index in among.clone() {
            if index > among.start {
                let Some(weight) = self.view.weight(tiles[index - 1], tiles[index]) else {
                    break;
                };
                passed += weight;
            }
            let cost = near.weight_to(tiles[index]).map(|weight| weight - passed);
            if let Some(cost) = cost.filter(|&cost| best.is_none_or(|best| cost <= best.0 + 1e-6)) {
                best = Some((cost, index));
            }
        }
        let (_, at) = best?;
        // A link taken here could be one floor change too many.
        let way = near
            .route_to(grid, tiles[at])
            .filter(|way| way.link_steps().is_empty())?;
        Some((way.tiles().split_last()?.1.to_vec(), at))
    }

    /// Sets the cursor for a character that is in the tile at the index `at`, and was walking to the tile `current`.
    fn choose_waypoint(&self, corridor: &mut Corridor, at: usize, current: Option<NavPos>) {
        let Some(after) = corridor.after_on_foot(at, usize::MAX) else {
            return corridor.head_for(at);
        };
        let end = self.view.transform.centre(corridor.tiles()[after]);
        if corridor.is_line(after) && !self.keeps_to_steps && self.view.is_clear(self.position, end)
        {
            return corridor.follow_line(at);
        }
        corridor.unsmooth(at..after);
        let ahead = corridor.tiles()[at + 1];
        let passes_centre = current == Some(self.here) && self.can_turn_at_centre(ahead)
            || self.must_pass_centre(ahead);
        corridor.head_for(if passes_centre { at } else { at + 1 });
    }

    /// Whether the centre that the character is heading for is on the way to a neighbour, with room to brake.
    fn can_turn_at_centre(&self, neighbour: NavPos) -> bool {
        let centre = self.view.transform.centre(self.here);
        let (inward, onward) = (
            centre - self.position,
            self.view.transform.centre(neighbour) - centre,
        );
        let alignment = inward.normalize_or_zero().dot(onward.normalize_or_zero());
        alignment > -0.01 && inward.length() >= self.braking_distance
    }
}

/// The point of the line between two points that is nearest to a third.
pub(crate) fn nearest_on_line(point: Vec2, start: Vec2, end: Vec2) -> Vec2 {
    let fraction =
        (point - start).dot(end - start) / start.distance_squared(end).max(f32::MIN_POSITIVE);
    start.lerp(end, fraction.clamp(0.0, 1.0))
}
