//! The intent stage: where a character wants to go now, and where it must stop.

use bevy::prelude::*;
use tilepath::{NavPos, RouteOutcome};

use super::character::{CharacterItem, MotionContext, Start};
use crate::components::{Drive, GivenVelocity, Mode, OrderState, Steering, Target, footprint};
use crate::map::{FloorView, NavMap};

const NO_SPEED: &str =
    "its `MovingBehaviour` has no speed or no force: set `max_speed` and `max_force` above 0";
const NO_PARENT_SIZE: &str =
    "its parent's scale is zero or NaN: give the parent's `Transform` a valid scale";
const NOT_FINITE: &str =
    "its velocity, shove or steering target is not finite: check them for NaN and infinity";

impl CharacterItem<'_, '_> {
    /// Reads the character's current position and size, and returns whether the game has moved it.
    #[inline(always)]
    pub(super) fn notice_push(&mut self, context: &MotionContext) -> bool {
        if !self.is_child {
            self.body.set_world_space(context.maps.plane(self.on_map));
        }
        let is_pushed = self.body.notice_push(&self.transform);
        if self.velocity_only {
            self.body.invalidate();
        }
        if !matches!(self.body.mode, Mode::Walking(_)) {
            self.body.size = footprint(&self.pathfinder.options);
            self.body.turn_distance = self.pathfinder.min_dist_to_move_next_target;
        }
        is_pushed
    }

    /// Works out the character's intent. `is_reserved` says that a crowd keeps it on its corridor.
    pub(super) fn decide(
        &mut self,
        context: &mut MotionContext,
        start: &Start,
        is_pushed: bool,
        is_reserved: bool,
    ) {
        self.note_place(context, start, is_pushed);
        if self.record.is_entering_link {
            self.record.is_entering_link = false;
            context.stale.push(self.entity);
        }
        if !self.moving.velocity.is_finite()
            || !self.moving.shove.length().is_finite()
            || self.moving.steering.is_some_and(|own| !own.is_finite())
        {
            self.moving.stop();
            self.warn(context, NOT_FINITE);
        }
        self.intent.drive = self.choose_drive(context, start, is_reserved);
        if self.intent.drive == Drive::Path {
            // The corridor takes over whatever velocity the character has.
            self.given.set_if_neq(GivenVelocity(self.moving.velocity));
        }
        self.intent.limits = self.body.limits(&self.moving, context.seconds);
        self.check_limits(context);
        (self.intent.leader, self.intent.is_paused) = (self.leader(), self.paused);
        if let Some(view) = start.view() {
            if self.intent.drive == Drive::Path && !is_reserved {
                self.keep_to_corridor(context, view, start);
            }
            if self.is_buried(view, start.tile) {
                context.buried.insert(self.entity);
                self.record.is_buried = true;
            }
            self.find_gate(context, start, is_reserved);
        }
        self.intent.is_passing &= self.exemptions.units().is_some();
        self.intent.precedence = self.precedence();
    }

    /// Notes that the game, a parent or a map has put the character on another tile.
    fn note_place(&mut self, context: &mut MotionContext, start: &Start, is_pushed: bool) {
        let is_new = matches!(self.body.mode, Mode::New);
        if self.has_tiles_left() && (is_new || is_pushed && !self.paused) {
            // The character was loaded, copied or rolled back in mid-walk, so its velocity was not set by the game.
            self.given.0 = self.moving.velocity;
        }
        if is_new {
            self.body.mode = Mode::OnPath;
            self.check_end(start);
        }
        let Some(view) = start.view() else { return };
        let had_tile = self.tile.0.is_some();
        let is_displaced = self.tile.0 != Some(start.tile) && (!is_new || had_tile);
        // The game moves a `VelocityOnly` character onto each cell of its walk, which is not a teleport.
        let is_walking = self.velocity_only && self.intent.drive == Drive::Path;
        if let Some(trail) = self.trail.as_mut().filter(|trail| trail.last.is_none()) {
            trail.last = self.tile.0;
        }
        if is_displaced || is_new {
            self.body.is_placed_in_wall = !view.grid.can_enter(start.tile, view.options)
                && (is_pushed || !self.has_tiles_left() && self.tile.0.is_none());
            self.intent.pays &= is_walking;
            self.set_tile(context, Some(view), start.tile);
        }
        if is_displaced {
            self.body.note_push();
            // A route may exist from the new position. A character that was moved during a pause walks back to its
            // target.
            let was_paused = self.paused || self.intent.is_paused;
            let searches = |state: OrderState| {
                state.has_failed() || was_paused && matches!(state, OrderState::Arrived(_))
            };
            if let Some(path) = self.path.as_mut().filter(|path| {
                searches(path.state()) && !is_walking && had_tile && self.tile.0.is_some()
            }) {
                path.request_search();
                context.stale.push(self.entity);
            }
        }
    }

    /// Requests a new route if a crowd has ended the current route beside its target. No solver has a record of that
    /// any more.
    pub(super) fn check_end(&mut self, start: &Start) {
        if let (Some(path), Some(planner), Some(view)) =
            (&mut self.path, self.planner, start.view())
            && path.state() == OrderState::Following(RouteOutcome::Found)
            && path
                .end()
                .is_some_and(|end| !planner.is_met(&path.goal, end, view.grid, view.options))
        {
            path.request_search();
        }
    }

    fn choose_drive(&mut self, context: &MotionContext, start: &Start, is_reserved: bool) -> Drive {
        let (path, velocity) = (self.path.as_deref(), self.moving.velocity);
        let has_way = self.has_tiles_left() && !self.paused;
        let is_cleared = path.is_some_and(|path| path.state() == OrderState::Cleared) && !has_way;
        // After `Path::clear` a character keeps its velocity, unless it has reserved steps, which it must finish.
        if is_cleared && self.intent.drive == Drive::Path && !is_reserved {
            self.given.0 = Vec2::ZERO;
        }
        let coasts = velocity != Vec2::ZERO
            && velocity != self.given.0
            && !(has_way && path.is_some_and(|path| path.is_on_its_way()));
        let map = start.ground.map(|(map, _)| map);
        let drive = match self.moving.steering {
            _ if self.moving.is_shoved() => self.throw(context.seconds),
            Some(steering) => self.steer_to(map, steering),
            None if coasts => Drive::Coast,
            None if has_way => Drive::Path,
            None => Drive::Rest,
        };
        // A character with no map may move anywhere. But it must not pass through walls whose map is disabled or whose
        // chunk is not loaded.
        let is_in_the_dark = match map {
            Some(map) => {
                drive != Drive::Path
                    && map.changes.is_streamed(self.floor.0)
                    && !map.grid().contains(start.tile)
            }
            None => drive == Drive::Path || self.body.map.is_some_and(context.map_exists),
        };
        self.body.map = context
            .maps
            .find(self.on_map)
            .map(|found| found.entity)
            .or(self.body.map);
        if is_in_the_dark { Drive::Stand } else { drive }
    }

    fn steer_to(&self, map: Option<&NavMap>, steering: Steering) -> Drive {
        let point = match steering {
            Steering::Seek(point) | Steering::Arrive(point) => {
                map.map_or(point, |map| map.project_game(point, self.floor.0))
            }
            Steering::Seek3d(point) | Steering::Arrive3d(point) => {
                self.body.plane().project(point).xy()
            }
        };
        let stops = steering.stops();
        Drive::Steer { point, stops }
    }

    /// Warns if the character has no speed or no force. That is a fault only if it has somewhere to go.
    fn check_limits(&mut self, context: &mut MotionContext) {
        let cannot_move = self.intent.limits.is_none()
            && matches!(self.intent.drive, Drive::Path | Drive::Steer { .. });
        if self.record.cannot_move != cannot_move {
            self.record.cannot_move = cannot_move;
            context.stale.push(self.entity);
        }
        if cannot_move {
            self.warn(
                context,
                if self.body.has_invertible_parent() {
                    NO_SPEED
                } else {
                    NO_PARENT_SIZE
                },
            );
        }
    }

    #[cold]
    fn warn(&self, context: &mut MotionContext, cause: &str) {
        let entity = self.entity;
        (context.warn)(cause, format_args!("{entity} cannot move because {cause}"));
    }

    /// The entity that the character's corridor leads to, if it leads to one.
    fn leader(&self) -> Option<Entity> {
        let (stop, path) = (self.target?.stop(), self.path.as_deref()?);
        let is_aside = self.chase().is_some_and(|chase| chase.aside.is_some());
        let targets = Some(stop.targets).filter(|_| !stop.is_queue && !is_aside)?;
        let leads_to = |tile: &NavPos| targets.len() == 1 || Some(*tile) == path.end();
        match targets.get(path.goal.iter().position(leads_to)?)? {
            &Target::Entity(entity, _) if !path.corridor.has_next_leg() => Some(entity),
            _ => None,
        }
    }

    /// Whether the character may walk straight to the centre of the tile beside its own.
    pub(super) fn may_head_for(&self, view: &FloorView, start: &Start, tile: NavPos) -> bool {
        view.transform.diagonal(start.tile, tile).is_none()
            && view.can_step(start.tile, tile)
            && view.is_clear(start.position, view.transform.centre(tile))
            && !self
                .gates
                .closes(view, &[start.tile, tile], self.intent.pays)
    }

    /// Whether a wall has been built on the character, and the character has not walked out yet.
    pub(super) fn is_buried(&mut self, view: &FloorView, tile: NavPos) -> bool {
        let is_blocked = !view.grid.can_enter(tile, view.options);
        self.body.is_placed_in_wall &= is_blocked;
        // A cell with no tile may only be waiting for its chunk.
        is_blocked && !self.body.is_placed_in_wall && view.grid.has_tile(tile)
            || self.exemptions.has_way_out()
    }

    /// Whether the character is a disc and not also an occupant.
    pub(super) fn is_disc(&self) -> bool {
        self.avoidance.is_some() && self.occupant.is_none()
    }
}
