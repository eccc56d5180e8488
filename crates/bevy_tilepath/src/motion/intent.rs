//! The intent stage: where a character wants to go now, and where it must stop.

use bevy::prelude::*;
use tilepath::{CrowdAgent, NavPos, Precedence, RouteOutcome};

use super::character::{CharacterItem, MotionContext, Start};
use crate::components::{
    Drive, Gate, GivenVelocity, Mode, OrderState, Steering, Target, footprint,
};
use crate::join::Join;
use crate::map::{FloorView, NavMap};

/// The most search steps that a disc spends to rejoin its corridor after a push. Other bodies leave their corridors
/// only when the game moves them, and then get a new route.
const DISC_REJOIN_STEPS: u32 = 256;

/// A turn-based unit stops reserving cells this many steps before an ally. That is further than a crowd looks ahead for
/// the unit.
const PASSING_STEPS: usize = 8;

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
        self.intent.is_passing = start.view().is_some_and(|view| self.is_passing(view));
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

    pub(super) fn precedence(&self) -> Precedence {
        let own = match (self.occupant, self.avoidance) {
            (Some(occupant), _) => occupant.precedence(),
            (None, Some(avoidance)) => avoidance.precedence(),
            (None, None) => Precedence::default(),
        };
        let is_on_its_way = self.path.as_ref().is_some_and(|path| path.is_on_its_way());
        // A nudge would be a move for which the character has no allowance left.
        let is_spent = !is_on_its_way && self.gates.is_spent();
        Precedence {
            holds_ground: own.holds_ground
                || self.paused
                || self.record.halt.is_some()
                || is_spent
                || self.exemptions.units().is_some()
                || self.keeps_to_route() && is_on_its_way,
            layers: if self.intent.is_passing {
                0
            } else {
                own.layers
            },
            ..own
        }
    }

    /// Whether the character is an occupant that no crowd may lead off its route.
    fn keeps_to_route(&self) -> bool {
        self.occupant.is_some() && (self.has_given_route() || self.exemptions.units().is_some())
    }

    /// Whether the character is turn-based, and is about to walk through an ally or to cut the corner of another unit.
    fn is_passing(&self, view: &FloorView) -> bool {
        let Some((units, path)) = self.exemptions.units().zip(self.path.as_ref()) else {
            return false;
        };
        let is_on = |cells: &[NavPos], tile| {
            view.footprint(tile)
                .any(|cell| cells.binary_search(&cell).is_ok())
        };
        let (corridor, first) = (&path.corridor, path.corridor.cursor().saturating_sub(1));
        let ahead = corridor.tiles().get(first..).unwrap_or_default();
        ahead.windows(2).take(PASSING_STEPS).any(|step| {
            let sides = view
                .transform
                .diagonal(step[0], step[1])
                .map(|(q, r)| [(q, 0), (0, r)]);
            let mut corners = sides
                .into_iter()
                .flatten()
                .map(|side| view.transform.offset(step[0], side));
            step.iter().any(|&tile| is_on(&units.allies, tile))
                || corners.any(|tile| is_on(&units.allies, tile) || is_on(&units.enemies, tile))
        })
    }

    /// The character's settings in a crowd of occupants.
    pub(super) fn crowd_agent(&self, view: &FloorView) -> CrowdAgent {
        // Occupants come as near as 0.7 tiles. Discs may come as near as 84% of the sum of their radii, and that is 0.7
        // tiles when each radius is 5/6 of half a tile.
        let most = (self.body.size as f32 - 1.0 / 6.0) * view.transform.least_stretch() / 2.0;
        let is_wide = self.is_disc() && self.avoidance.is_some_and(|own| own.radius > most);
        (CrowdAgent::new(view.options.clone()).with_precedence(self.precedence()))
            .with_wide_body(is_wide)
            .with_keeps_to_route(self.keeps_to_route())
            .with_follows(self.chase().is_some())
            .with_keeps_pace(self.chase().is_some_and(|chase| chase.ahead.is_some()))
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
    fn is_disc(&self) -> bool {
        self.avoidance.is_some() && self.occupant.is_none()
    }

    /// Finds the character's position on its corridor again, and returns whether it succeeded.
    pub(super) fn rejoin(
        &mut self,
        context: &mut MotionContext,
        view: &FloorView,
        start: &Start,
        keeps_to_steps: bool,
    ) -> bool {
        let steps = if self.is_disc() { DISC_REJOIN_STEPS } else { 0 };
        let mut join = self
            .join(view, start)
            .with_keeps_to_steps(keeps_to_steps)
            .with_search(steps);
        let has_place = self
            .path
            .as_mut()
            .is_some_and(|path| join.rejoin(&mut path.corridor));
        context.usage.charge_motion(join.steps());
        has_place
    }

    fn join<'a>(&self, view: &FloorView<'a>, start: &Start) -> Join<'a> {
        // A `VelocityOnly` character is never exactly on a line, and without slack would be sent back to the line
        // forever.
        let slack = match (self.velocity_only, self.keeps_to_steps()) {
            (true, _) => f32::INFINITY,
            (false, true) => 0.0,
            (false, false) => self.body.turn_distance,
        };
        Join::new(*view, start.position, start.tile)
            .with_slack(slack)
            .with_keeps_to_steps(self.keeps_to_steps())
    }

    /// Gives up a corridor that the character cannot walk. It waits for its next route on the centre of its tile.
    pub(super) fn lose_corridor(
        &mut self,
        context: &mut MotionContext,
        view: &FloorView,
        here: NavPos,
    ) {
        if let Some(path) = &mut self.path {
            path.lose(Some(here).filter(|&here| view.grid.contains(here)));
        }
        self.body.invalidate();
        context.stale.push(self.entity);
    }

    /// Makes sure that the way from where the character is to the tile at its cursor is legal.
    fn keep_to_corridor(&mut self, context: &mut MotionContext, view: &FloorView, start: &Start) {
        let (keeps_to_steps, is_disc) = (self.keeps_to_steps(), self.is_disc());
        // A disc that need not keep to steps steers by sight, and rejoins only when it has lost sight of its corridor.
        if is_disc && !keeps_to_steps {
            return;
        }
        let join = self.join(view, start);
        let Some(path) = &mut self.path else { return };
        if keeps_to_steps && path.corridor.is_smoothed() {
            let (cursor, corridor) = (path.corridor.cursor(), &mut path.corridor);
            let first = corridor
                .is_line(cursor)
                .then(|| corridor.start_of(cursor) + 1);
            corridor.unsmooth(0..usize::MAX);
            if let Some(first) = first {
                corridor.head_for(first);
            }
        }
        let corridor = &path.corridor;
        let is_skidding = matches!(self.body.mode, Mode::Skidding);
        let has_strayed = match is_disc {
            true => ![corridor.previous(), corridor.current()].contains(&Some(start.tile)),
            false => is_skidding || matches!(self.body.mode, Mode::Resting | Mode::Free),
        };
        if (has_strayed || !join.can_walk_on(corridor))
            && !self.rejoin(context, view, start, keeps_to_steps)
        {
            if is_skidding && self.moving.velocity != Vec2::ZERO {
                // The skid may yet end within reach of the corridor.
                self.intent.drive = Drive::Rest;
                return;
            }
            self.lose_corridor(context, view, start.tile);
        }
        if let Some(path) = self
            .path
            .as_mut()
            .filter(|_| !is_disc && !matches!(self.body.mode, Mode::Walking(_)))
            && let Some(to) = path.corridor.current()
            && !path.corridor.is_at_link()
            && !path.corridor.is_line(path.corridor.cursor())
            && join.must_pass_centre(to)
        {
            path.corridor.return_to(start.tile);
        }
    }

    /// Finds the first step that a control forbids, and whether the character has halted before it. A solver that
    /// changes the corridor calls this again.
    pub(super) fn find_gate(
        &mut self,
        context: &mut MotionContext,
        start: &Start,
        is_reserved: bool,
    ) {
        let (mut gate, mut halt) = (None, None);
        if let Some(view) = start.view().filter(|_| !self.gates.is_empty()) {
            let is_making_way = is_reserved
                || !self.has_tiles_left()
                || self.has_arrived()
                || self.is_buried(view, start.tile);
            let is_on_its_way = self.path.as_ref().is_some_and(|path| path.is_on_its_way());
            self.intent.pays =
                !self.intent.drive.is_from_game() && (is_on_its_way || !is_making_way);
            (gate, halt) = self.gate_and_halt(view, start, is_reserved).unzip();
        }
        if self.intent.gate != gate {
            self.intent.gate = gate;
            self.body.invalidate();
        }
        let halt = halt.flatten();
        if self.record.halt != halt || halt.is_some() || self.gates.has_reported() {
            self.record.halt = halt;
            context.stale.push(self.entity);
        }
    }

    fn gate_and_halt(
        &mut self,
        view: &FloorView,
        start: &Start,
        is_reserved: bool,
    ) -> Option<(Gate, Option<Gate>)> {
        let path = self
            .path
            .as_mut()
            .filter(|_| !self.intent.drive.is_from_game())?;
        let here = self
            .trail
            .as_ref()
            .and_then(|trail| trail.last)
            .unwrap_or(start.tile);
        let reach = self.intent.limits.map_or(0.0, |limits| limits.lookahead());
        let first_gate = |corridor: &_| {
            (self.gates).first_gate(
                view,
                corridor,
                (start.position, here),
                reach,
                self.intent.pays,
            )
        };
        let mut gate = first_gate(&path.corridor)?;
        let centre = view.transform.centre(here);
        let is_there = self.record.halt.is_some_and(|halt| halt.from == here)
            || start.position.distance(centre) <= view.transform.epsilon(centre);
        if gate.index == path.corridor.cursor() && !is_there && !is_reserved {
            // The gate has closed, or the route has changed, while the character was between two centres.
            path.corridor.return_to(here);
            gate = first_gate(&path.corridor)?;
            self.body.invalidate();
        }
        if !path.is_on_its_way() && !is_reserved && !matches!(path.state(), OrderState::Arrived(_))
        {
            // The character is only looking for a centre to rest on.
            path.corridor.truncate(gate.index);
            self.body.invalidate();
            return None;
        }
        let is_next = gate.from == here && gate.index <= path.corridor.cursor() + 1;
        Some((gate, Some(gate).filter(|_| is_next && is_there)))
    }
}
