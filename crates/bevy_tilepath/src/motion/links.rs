//! How any body takes a link. It waits, and then lands either immediately or at the end of a crossing.
//!
//! During a crossing only the `Transform` moves. For all other code the character still waits at the near end, and the
//! far end is reserved for it. So the solvers' rules for an instant link are valid for the other kinds of link too.

use bevy::prelude::*;
use tilepath::{Link, LinkTravel, NavPos};

use super::character::{CharacterItem, MotionContext, Start};
use super::follow::Limit;
use crate::components::{Crossing, CurrentTile, Mode, NavFloor, OrderState};
use crate::kinematics::BrakingCurve;
use crate::map::{FloorView, NavMap};

impl CharacterItem<'_, '_> {
    /// The two ends of the link that the cursor is at.
    pub(super) fn link_ends(&self) -> Option<(NavPos, NavPos)> {
        self.path.as_ref()?.corridor.current_link()
    }

    /// The seconds that the character waits at the link that its cursor is at.
    pub(super) fn link_pause(&self, view: &FloorView) -> f32 {
        match self.link_ends().and_then(|(from, to)| view.link(from, to)) {
            Some(link) if link.travel() != LinkTravel::Instant => link.pause().unwrap_or(0.0),
            link => link
                .and_then(Link::pause)
                .unwrap_or(self.pathfinder.link_pause),
        }
    }

    /// Counts time at the link that the cursor is at, and says whether the character may now take it.
    pub(super) fn wait_at_link(&mut self, view: &FloorView, seconds: f32) -> bool {
        let pause = self.link_pause(view);
        let has_waited = self
            .path
            .as_mut()
            .is_some_and(|path| path.corridor.wait_at_link(seconds, pause));
        // The report stage reports at most one link in a tick.
        has_waited && self.record.link.is_none()
    }

    /// Takes the link that the cursor is at, to its far end or to a `landing` near the far end. `velocity` is the
    /// character's velocity as it reaches the link.
    pub(super) fn take_link(
        &mut self,
        context: &mut MotionContext,
        map: &NavMap,
        landing: Option<NavPos>,
        velocity: Vec2,
    ) {
        let Some((from, to)) = self.link_ends() else {
            return;
        };
        let landing = landing.unwrap_or(to);
        let view = map.floor_view(to.floor, self.exemptions.options(self.pathfinder));
        let travel = view.link(from, to).map(Link::travel).unwrap_or_default();
        if travel == LinkTravel::Instant {
            return self.land(context, map, (from, to), landing);
        }
        let way = view.transform.centre(landing) - self.body.position(&self.transform);
        self.body.last_local = self.transform.translation;
        self.crossing.0 = Some(Crossing {
            from,
            to,
            landing,
            start: self.transform.translation,
            is_by_game: travel == LinkTravel::ByGame,
            progress: 0.0,
            speed: velocity.dot(way.normalize_or_zero()).max(0.0),
        });
        (self.record.started_link, self.record.delay) = (Some((from, to, travel)), None);
        (self.record.is_entering_link, self.body.mode) = (true, Mode::OnPath);
        context.stale.push(self.entity);
    }

    /// Advances the character's crossing by one tick, if it has one. `has_room` says that the far end is free.
    pub(super) fn cross(&mut self, context: &mut MotionContext, limit: Limit, has_room: bool) {
        let Some(mut crossing) = self.crossing.0 else {
            return;
        };
        let found = context.maps.find(self.on_map).copied();
        if !self.is_child {
            self.body.set_world_space(context.maps.plane(self.on_map));
        }
        // A character that has just been loaded, or has changed its kind of body, has no record of its last position.
        let is_moved_by_plugin =
            !crossing.is_by_game && !self.velocity_only && !matches!(self.body.mode, Mode::New);
        let has_left_map = match (found, self.body.map) {
            (Some(found), map) => map.is_some_and(|map| map != found.entity),
            (None, map) => map.is_some_and(|map| !(context.map_exists)(map)),
        };
        if has_left_map
            || self.floor.0 != crossing.from.floor
            || is_moved_by_plugin && !self.body.is_where_it_was_left(&self.transform)
        {
            return self.abandon(context, crossing);
        }
        let Some(found) = found else { return };
        if is_moved_by_plugin {
            // The game may change the character's distance from the plane, for example to sort sprites.
            crossing.start += self.transform.translation - self.body.last_local;
        }
        (self.body.map, self.body.mode) = (Some(found.entity), Mode::OnPath);
        let options = self.exemptions.options(self.pathfinder);
        let is_open = has_room && found.map.grid().can_enter(crossing.landing, options);
        let mut velocity = Vec2::ZERO;
        if !crossing.is_by_game {
            velocity = self.walk_link(context, found.map, &mut crossing, is_open.then_some(limit));
        }
        let is_over = match crossing.is_by_game || is_open {
            true => crossing.progress >= 1.0,
            false => crossing.progress <= 0.0,
        };
        if self.crossing.0 != Some(crossing) {
            self.crossing.0 = Some(crossing);
        }
        if is_over {
            self.end_crossing(context, found.map, crossing, is_open);
            if !is_open || !self.has_tiles_left() || self.velocity_only {
                velocity = Vec2::ZERO;
            }
        }
        self.set_velocity(velocity, false);
    }

    /// Moves the character along a walked link, and returns its velocity along the plane. `limit` is the limit on its
    /// walk beyond the link. `None` means that the far end is closed, so the character goes back.
    fn walk_link(
        &mut self,
        context: &MotionContext,
        map: &NavMap,
        crossing: &mut Crossing,
        limit: Option<Limit>,
    ) -> Vec2 {
        let (seconds, options) = (context.seconds, self.exemptions.options(self.pathfinder));
        let Some(limits) = self.body.limits(&self.moving, seconds) else {
            return Vec2::ZERO;
        };
        let view = map.floor_view(crossing.landing.floor, options);
        let (near, rise) = (
            self.body.position_at(crossing.start),
            map.rise_between(crossing.from.floor, crossing.landing.floor),
        );
        let way = view.transform.centre(crossing.landing) - near;
        let length = way.extend(rise.unwrap_or(0.0)).length();
        let (sign, left) = match limit {
            Some(_) => (1.0, (1.0 - crossing.progress) * length),
            None => (-1.0, crossing.progress * length),
        };
        let start = Start {
            ground: Some((map, view)),
            position: near,
            tile: crossing.from,
        };
        let walks_on = self.link_ends() == Some((crossing.from, crossing.landing));
        let braking = limit
            .filter(|_| walks_on)
            .and_then(|limit| self.follower(&start, limits, limit, Vec2::ZERO))
            .map_or(BrakingCurve::to_stop(limits), |follower| {
                follower.enter_segment(Vec2::ZERO).braking
            });
        let speed = ((sign * crossing.speed * seconds).max(0.0) + limits.acceleration)
            .min(limits.speed)
            .min(braking.speed(limits, left));
        crossing.speed = sign * speed / seconds;
        crossing.progress = match speed < left {
            true => crossing.progress + sign * speed / length,
            false => sign.max(0.0),
        };
        self.transform.translation = crossing.start;
        if let Some(rise) = rise {
            self.body
                .raise(rise * crossing.progress, &mut self.transform);
        }
        self.body
            .set_position(near + way * crossing.progress, &mut self.transform);
        self.body.last_local = self.transform.translation;
        if length > 0.0 {
            way * (crossing.speed / length)
        } else {
            Vec2::ZERO
        }
    }

    /// Puts the character on the far end if that is open, and otherwise back where it set out.
    fn end_crossing(
        &mut self,
        context: &mut MotionContext,
        map: &NavMap,
        crossing: Crossing,
        is_open: bool,
    ) {
        (self.crossing.0, self.transform.translation) = (None, crossing.start);
        self.body.last_local = crossing.start;
        context.stale.push(self.entity);
        if is_open {
            self.land(context, map, (crossing.from, crossing.to), crossing.landing);
        } else if let Some(path) = &mut self.path {
            path.corridor.restart_wait();
        }
    }

    /// Ends the crossing of a character that the game has moved elsewhere. The next tick reads its new position.
    fn abandon(&mut self, context: &mut MotionContext, crossing: Crossing) {
        let (left_at, across) = (
            self.body.last_local,
            self.body.across(1.0).normalize_or_zero(),
        );
        // If the game moved the character only along the plane, remove the height that the character gained on the
        // link.
        if !crossing.is_by_game && (self.transform.translation - left_at).dot(across).abs() < 1e-4 {
            self.transform.translation -= across * (left_at - crossing.start).dot(across);
        }
        self.crossing.0 = None;
        self.body.note_push();
        self.set_velocity(Vec2::ZERO, false);
        context.stale.push(self.entity);
    }

    /// Puts the character, which is at the near end of a link, on a tile at the far end.
    fn land(
        &mut self,
        context: &mut MotionContext,
        map: &NavMap,
        (from, to): (NavPos, NavPos),
        tile: NavPos,
    ) {
        let view = map.floor_view(to.floor, self.exemptions.options(self.pathfinder));
        let is_on_corridor = self.link_ends() == Some((from, to));
        match &mut self.path {
            Some(path) if is_on_corridor => path.corridor.take_link(tile),
            // The route of an order that was given during the crossing starts at the near end, so search again.
            Some(path) => {
                path.lose(None);
                if !matches!(path.state(), OrderState::Idle | OrderState::Cleared) {
                    path.request_search();
                }
            }
            None => {}
        }
        if let Some(rise) = map.rise_between(self.floor.0, to.floor) {
            self.body.raise(rise, &mut self.transform);
        }
        self.floor.set_if_neq(NavFloor(to.floor));
        self.body.last_floor = to.floor;
        self.body
            .set_position(view.transform.centre(tile), &mut self.transform);
        self.enter(context, tile, |_| {
            view.grid.link_weight(from, to, view.options)
        });
        self.tile.set_if_neq(CurrentTile(Some(tile)));
        (self.record.link, self.body.mode) = (Some((from, to)), Mode::OnPath);
        context.stale.push(self.entity);
    }
}
