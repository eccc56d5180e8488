//! The apply stage: makes a character's move, and writes it to the character's components.

use bevy::prelude::*;
use tilepath::NavPos;

use super::character::{CharacterItem, MotionContext, Start};
use super::follow::{Follower, Limit, WalkOutcome};
use crate::components::{CurrentTile, Drive, GivenVelocity, Mode, Via};
use crate::kinematics::{Limits, epsilon};
use crate::map::FloorView;

/// The result of a character's tick, after the constraints have been applied.
pub(super) struct Motion {
    pub(super) position: Vec2,
    /// In world units per second.
    pub(super) velocity: Vec2,
    /// The tile under `position`, which may be off the map.
    pub(super) tile: NavPos,
    /// Whether the game set the velocity, so that it is kept until the game changes it.
    pub(super) coasts: bool,
}

impl Motion {
    pub(super) fn at_rest(position: Vec2, tile: NavPos) -> Self {
        Self {
            position,
            velocity: Vec2::ZERO,
            tile,
            coasts: false,
        }
    }
}

impl CharacterItem<'_, '_> {
    /// Carries out the intent of a character that only walls constrain.
    #[inline]
    pub(super) fn move_alone(&mut self, context: &mut MotionContext, start: &Start) {
        if matches!(self.body.mode, Mode::Walking(_)) || self.intent.drive == Drive::Path {
            self.walk(context, start, self.limit());
        } else {
            self.move_freely(context, start, None);
        }
    }

    pub(super) fn stand(&mut self, context: &mut MotionContext, start: &Start) {
        self.body.mode = if self.watches_gates() {
            Mode::OnPath
        } else {
            Mode::Resting
        };
        self.commit(context, start, &Motion::at_rest(start.position, start.tile));
    }

    /// Follows the corridor from centre to centre, as far as a limit allows.
    #[inline]
    pub(super) fn walk(&mut self, context: &mut MotionContext, start: &Start, limit: Limit) {
        let (seconds, mut mode) = (context.seconds, self.body.mode);
        let velocity = self.moving.velocity;
        let follower = (self.limits())
            .and_then(|limits| self.follower(start, limits, limit, velocity * seconds));
        let (Some((map, view)), Some(mut follower)) = (&start.ground, follower) else {
            return self.stand(context, start);
        };
        let first = follower.path.corridor.cursor();
        let outcome = follower.follow(&mut mode);
        let mut motion = Motion {
            velocity: follower.velocity / seconds,
            ..Motion::at_rest(follower.position, follower.here)
        };
        self.body.mode = mode;
        if self.velocity_only {
            motion.velocity = (motion.position - start.position) / seconds;
            (motion.position, motion.tile) = (start.position, start.tile);
        } else if self.trail.is_some() {
            self.enter_passed_tiles(context, view, first);
        }
        if outcome == WalkOutcome::Lost {
            self.lose_corridor(context, view, motion.tile);
        }
        self.commit(context, start, &motion);
        match outcome {
            WalkOutcome::Walking => {}
            WalkOutcome::EnteringLink => self.record.is_entering_link = true,
            WalkOutcome::AtLink
                if self.wait_at_link(view, seconds) && limit.room() != Some(0.0) =>
            {
                self.take_link(context, map, None, velocity);
                self.cross(context, limit, true);
            }
            _ => self.note_stop(context),
        }
    }

    #[inline(always)]
    pub(super) fn follower<'a>(
        &'a mut self,
        start: &'a Start,
        limits: Limits,
        limit: Limit,
        velocity: Vec2,
    ) -> Option<Follower<'a>> {
        let (map, view) = start.ground.as_ref()?;
        Some(Follower {
            path: self.path.as_mut()?.reborrow(),
            map,
            view,
            limits,
            limit,
            size: self.body.size,
            turn_distance: self.body.turn_distance,
            velocity_only: self.velocity_only,
            position: start.position,
            velocity,
            here: start.tile,
        })
    }

    /// Enters each cell whose centre the character passed in this tick. A fast character passes several.
    fn enter_passed_tiles(&mut self, context: &mut MotionContext, view: &FloorView, first: usize) {
        let mut index = first;
        while let Some(corridor) = self
            .path
            .as_ref()
            .map(|path| &path.corridor)
            .filter(|own| index < own.cursor())
        {
            let tile = corridor.tiles()[index];
            index = corridor.after(index);
            self.enter(context, tile, |from| view.weight(from, tile));
        }
    }

    /// Notes that the character has stopped: at a gate, at a link or at the end of its corridor.
    pub(super) fn note_stop(&mut self, context: &mut MotionContext) {
        let cursor = self.path.as_ref().map(|path| path.corridor.cursor());
        if let Some(gate) = self.intent.gate.filter(|gate| Some(gate.index) == cursor) {
            self.record.halt = Some(gate);
        }
        context.stale.push(self.entity);
    }

    /// Writes the move to the components. Only changed values are written, so that the game's change detection sees
    /// only real changes.
    #[inline]
    pub(super) fn commit(&mut self, context: &mut MotionContext, start: &Start, motion: &Motion) {
        if motion.position != start.position && motion.position.is_finite() {
            self.body.set_position(motion.position, &mut self.transform);
        }
        self.set_velocity(motion.velocity, motion.coasts);
        if self.tile.0 != Some(motion.tile) || self.trail.is_some() {
            self.set_tile(context, start.view(), motion.tile);
        }
    }

    #[inline(always)]
    pub(super) fn set_velocity(&mut self, velocity: Vec2, coasts: bool) {
        self.body.last_velocity = velocity;
        let is_new = self.moving.velocity != velocity;
        if is_new {
            self.moving.velocity = velocity;
        }
        if is_new || !matches!(self.body.mode, Mode::Walking(_)) {
            self.given
                .set_if_neq(GivenVelocity(if coasts { Vec2::ZERO } else { velocity }));
        }
    }

    /// Notes the tile that the character is in, which may be off the map.
    #[inline]
    pub(super) fn set_tile(
        &mut self,
        context: &mut MotionContext,
        view: Option<&FloorView>,
        tile: NavPos,
    ) {
        let (has_map, keeps_to_steps) = (view.is_some(), self.keeps_to_steps());
        let view = view
            .filter(|view| matches!(self.body.mode, Mode::Walking(_)) || view.grid.contains(tile));
        let was_off_map =
            self.tile.replace_if_neq(CurrentTile(view.map(|_| tile))) == Some(CurrentTile(None));
        if let Some(path) = self
            .path
            .as_mut()
            .filter(|path| was_off_map && self.body.map.is_some() && path.state().has_failed())
        {
            // The character has just entered its map, so a route may exist.
            path.request_search();
            context.stale.push(self.entity);
        }
        let Some(trail) = self
            .trail
            .as_mut()
            .filter(|trail| trail.last != view.map(|_| tile))
        else {
            return;
        };
        let Some(view) = view else {
            return trail.last = trail.last.filter(|_| has_map);
        };
        // A diagonal step passes through a corner, where rounding may put a walker in a third tile.
        let is_on_line =
            matches!(self.body.mode, Mode::Walking(_)) || self.velocity_only && keeps_to_steps;
        let corridor = self
            .path
            .as_ref()
            .map(|path| &path.corridor)
            .filter(|own| is_on_line && own.via(own.cursor()) == Via::Step);
        let step = corridor
            .and_then(|corridor| corridor.current_step())
            .filter(|&(from, _)| Some(from) == trail.last);
        if !step.is_some_and(|step| view.transform.passes_corner(step, tile)) {
            // A disc may round a corner within one tick, where its options have no diagonal step.
            self.enter(context, tile, |from| {
                view.weight(from, tile)
                    .or(view.grid.weight_for(tile, view.options))
            });
        }
    }

    /// Adds a cell to the character's trail, and charges the step from the previous cell to its controls.
    pub(super) fn enter(
        &mut self,
        context: &mut MotionContext,
        tile: NavPos,
        weight_from: impl Fn(NavPos) -> Option<f64>,
    ) {
        let Some(trail) = &mut self.trail else { return };
        if let Some(from) = trail.last.replace(tile).filter(|&from| from != tile) {
            trail.entries.push((from, tile));
            self.gates.note_step(
                Some(from)
                    .filter(|_| self.intent.pays)
                    .and_then(weight_from),
            );
            context.stale.push(self.entity);
        }
    }

    /// Whether a position counts as being on a point. A `VelocityOnly` character only has to be near the point.
    pub(super) fn is_at(&self, position: Vec2, point: Vec2) -> bool {
        let slack = if self.velocity_only {
            self.body.turn_distance
        } else {
            0.0
        };
        position.distance(point) <= slack.max(epsilon(point))
    }
}
