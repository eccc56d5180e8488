//! The move that a disc would make if it were alone. Time is in ticks here.

use bevy::prelude::*;
use tilepath::{DiscMode, DiscWalls};

use super::floors::Floor;
use super::pursuit::Pursuit;
use super::{WalkerItem, shaped_goals};
use crate::components::{Mode, OrderEvent, OrderState, Purpose, Target};
use crate::kinematics::{BrakingCurve, Limits};
use crate::map::{FloorView, NavMap};
use crate::motion::character::{Motion, MotionContext};

/// One that has been pushed more than this many tiles off its goal stays where it is.
const MAX_RETURN: f32 = 8.0;
/// In the unit of [`Disc::stalled`](tilepath::Disc::stalled): when one beside a wall stops cutting corners.
const STUCK_ALONE: f32 = 1.0;
const STUCK_AMONG_OTHERS: f32 = 6.0;
const NO_RADIUS: &str = "give its `Avoidance` a radius that is finite and above 0";

impl WalkerItem<'_, '_> {
    #[inline]
    pub(super) fn is_asleep(&self) -> bool {
        matches!(self.character.body.mode, Mode::Resting) && self.is_undisturbed()
    }

    #[inline]
    fn is_undisturbed(&self) -> bool {
        let (character, body) = (&self.character, &*self.character.body);
        body.is_where_it_was_left(&character.transform)
            && (character.is_child || !body.has_parent)
            && character.paused == self.own.was_paused
    }

    #[inline]
    pub(super) fn choose_move(
        &mut self,
        context: &mut MotionContext,
        map: Option<&NavMap>,
        floor: &Floor,
    ) {
        let body = &*self.character.body;
        // A path limit is set afresh on every tick.
        if !matches!(body.mode, Mode::Avoiding)
            || !self.is_undisturbed()
            || body.path_limit < f32::INFINITY
        {
            self.refresh(context, map, floor);
        }
        let own = &mut *self.own;
        let limits = Limits {
            speed: own.disc.max_speed,
            acceleration: own.disc.max_acceleration,
        };
        let offset = own.aim - Vec2::from(own.disc.position);
        let distance = offset.length();
        let speed = match own.purpose {
            Purpose::Coast => return,
            Purpose::Rest if own.return_in != Some(0.0) => 0.0,
            _ if own.beyond == f32::INFINITY => limits.speed,
            _ => {
                let way = distance + own.beyond;
                BrakingCurve::to_stop(limits)
                    .speed(limits, way)
                    .min(limits.speed)
                    .min(way)
            }
        };
        own.disc.wanted = if speed > 0.0 && distance > 0.0 {
            (offset * (speed / distance)).into()
        } else {
            [0.0; 2]
        };
    }

    /// Works out all that it keeps while it stays in one tile and nothing of it changes.
    fn refresh(&mut self, context: &mut MotionContext, map: Option<&NavMap>, floor: &Floor) {
        let was_avoiding = matches!(self.character.body.mode, Mode::Avoiding | Mode::OnPath);
        let (view, start, is_displaced) = self.character.begin(context, map, None);
        if is_displaced {
            self.own.return_in = self.own.return_in.filter(|_| self.character.velocity_only);
            self.character.note_displacement(context);
        }
        self.own.speed = self.character.body.max_speed(&self.character.moving);
        self.copy_settings(context, floor, &start);
        let purpose = self.choose_purpose(context, view.as_ref(), &start, was_avoiding);
        let pushes_back =
            purpose == Purpose::Rest && view.is_some_and(|view| self.must_push_back(&view, &start));
        let (character, own) = (&mut self.character, &mut *self.own);
        if std::mem::replace(&mut own.purpose, purpose) != purpose {
            context.stale.push(character.entity);
        }
        own.disc.mode = match purpose {
            Purpose::Rest if !pushes_back => DiscMode::Resting,
            _ if character.body.is_halted => DiscMode::Resting,
            Purpose::Coast => DiscMode::Driven,
            _ => DiscMode::Walking,
        };
        own.disc.walls = view.map_or(default(), |view| {
            let walls = |leaves| {
                let centre = view.transform.centre(start.tile).into();
                DiscWalls::new(view.grid, start.tile, centre, view.options, leaves)
            };
            match (walls(false), purpose) {
                (two_way, Purpose::Rest) => two_way,
                (two_way, _) if two_way.is_empty() => two_way,
                (two_way, _) if purpose.is_on_path() && view.is_clear(own.aim, start.position) => {
                    two_way
                }
                _ => walls(true),
            }
        });
        own.disc.wake();
        (own.tile, own.was_paused, character.body.mode) =
            (start.tile, character.paused, Mode::Avoiding);
    }

    fn copy_settings(&mut self, context: &mut MotionContext, floor: &Floor, start: &Motion) {
        let (character, avoidance, disc) =
            (&mut self.character, self.avoidance, &mut self.own.disc);
        let limits = character
            .limits(context)
            .filter(|_| !character.is_on_unloaded_chunk(context, start.tile));
        let max_move = floor
            .transform
            .map_or(f32::INFINITY, |transform| transform.half_tile());
        (disc.max_speed, disc.max_acceleration) = limits.map_or((0.0, 0.0), |limits| {
            (limits.speed.min(max_move), limits.acceleration)
        });
        disc.position = start.position.into();
        disc.velocity = (start.velocity * context.seconds)
            .clamp_length_max(disc.max_speed)
            .into();
        (disc.priority, disc.layers, disc.team) =
            (avoidance.priority, avoidance.layers, avoidance.team);
        disc.holds_ground = avoidance.holds_ground || character.paused || character.body.is_halted;
        disc.radius = avoidance.radius;
        if !(disc.radius.is_finite() && disc.radius > 0.0) {
            let entity = character.entity;
            (context.log).warn(
                NO_RADIUS,
                format_args!("{entity} avoids nobody: {NO_RADIUS}"),
            );
            (disc.radius, disc.layers) = (max_move.min(1.0) / 2.0, 0);
        }
    }

    fn choose_purpose(
        &mut self,
        context: &mut MotionContext,
        view: Option<&FloorView>,
        start: &Motion,
        was_avoiding: bool,
    ) -> Purpose {
        let (character, own) = (&self.character, &mut *self.own);
        let path = character.path.as_deref();
        let end = path.and_then(|path| path.tiles.last().copied());
        let has_path = character.has_tiles_left() && !character.paused;
        if own
            .blocked
            .take_if(|blocked| !has_path || blocked.end != end)
            .is_some()
        {
            context.stale.push(character.entity);
        }
        own.leader = match self.target.map(|target| target.stop().targets) {
            Some(&[Target::Entity(leader, _)]) => Some(leader),
            _ => None,
        };
        if let Some(steering) = character.moving.steering {
            let aim = character.aim(context, steering);
            (own.aim, own.return_in) = (aim.point, None);
            own.beyond = if aim.stops { 0.0 } else { f32::INFINITY };
            own.disc.goal = aim.stops.then_some(aim.point.into());
            return if aim.stops {
                Purpose::Arrive
            } else {
                Purpose::Seek
            };
        }
        if let Some(view) = view.filter(|_| has_path && own.blocked.is_none()) {
            own.return_in = None;
            own.disc.goal = end
                .filter(|end| end.floor == start.tile.floor)
                .map(|end| view.transform.centre(end).into());
            return self.pursue(context, view, start).unwrap_or(Purpose::Rest);
        }
        let is_cleared = path.is_some_and(|path| path.state() == OrderState::Cleared);
        let is_games = start.velocity != self.velocity.0
            || is_cleared && was_avoiding && own.purpose.is_on_path();
        if is_games && start.velocity != Vec2::ZERO && !has_path {
            (own.disc.wanted, own.disc.goal, own.return_in) = (own.disc.velocity, None, None);
            return Purpose::Coast;
        }
        own.headway = default();
        self.prepare_to_rest(view, start);
        Purpose::Rest
    }

    /// It keeps the goal that it has come to, so that others gather round it, and returns there if it can see it.
    fn prepare_to_rest(&mut self, view: Option<&FloorView>, start: &Motion) {
        let (path, own) = (self.character.path.as_deref(), &mut *self.own);
        match (path.map(|path| (path.state(), path.tiles.last())), view) {
            (Some((OrderState::Arrived(_), Some(&end))), Some(view))
                if own.disc.goal.is_none() && shaped_goals(self.planner).is_empty() =>
            {
                own.disc.goal = Some(view.transform.centre(end).into());
            }
            _ if own.purpose.is_on_path() => own.disc.goal = None,
            _ => {}
        }
        let goal = own.disc.goal.map(Vec2::from);
        let can_return = |goal: Vec2| {
            let is_near = |view: &FloorView| {
                view.transform.to_axial(goal - start.position).length() < MAX_RETURN
            };
            !self.character.paused
                && view.is_none_or(|view| is_near(view) && view.is_clear(start.position, goal))
        };
        own.return_in = own.return_in.filter(|_| goal.is_some_and(can_return));
        (own.aim, own.beyond) = (goal.unwrap_or(start.position), 0.0);
    }

    /// Whether it is returning from a tile that does not meet its order. On one that does, it has no need to return.
    fn must_push_back(&mut self, view: &FloorView, start: &Motion) -> bool {
        let (goals, own) = (shaped_goals(self.planner), &mut *self.own);
        if goals.is_empty() || own.return_in.is_none() {
            return false;
        }
        if goals
            .iter()
            .any(|goal| view.grid.meets_goal(start.tile, goal, view.options))
        {
            (own.aim, own.disc.goal) = (start.position, Some(start.position.into()));
            return false;
        }
        if own.return_in != Some(0.0) {
            return false;
        }
        // Each counts as it begins. Two who take one place from each other both succeed every time.
        let left = own
            .forced_returns
            .checked_sub(u8::from(own.disc.mode != DiscMode::Walking));
        own.forced_returns = left.unwrap_or(0);
        left.is_some()
    }

    fn pursue(
        &mut self,
        context: &mut MotionContext,
        view: &FloorView,
        start: &Motion,
    ) -> Option<Purpose> {
        let (character, own) = (&mut self.character, &mut *self.own);
        let (path, path_limit) = (character.path.as_mut()?, character.body.path_limit);
        let (tile_size, speed) = (view.transform.shortest_step(), own.disc.max_speed);
        own.detour_end
            .take_if(|end| !path.remaining().contains(end));
        // Doors, allowances and held keys are all counted in steps from centre to centre.
        let counts_steps = path_limit < f32::INFINITY || self.target.is_none();
        let turn_distance = match own.detour_end {
            _ if counts_steps => Some(speed.max(character.body.turn_distance)),
            Some(_) => Some(tile_size),
            None => None,
        };
        let limits = Limits {
            speed,
            acceleration: own.disc.max_acceleration,
        };
        let mut pursuit = Pursuit {
            path: path.reborrow(),
            view,
            position: start.position,
            here: start.tile,
            tile_size,
            braking_distance: limits.lookahead(),
            path_limit,
            turn_distance,
            is_crowded: own.disc.obstacle().is_some() || own.disc.was_pushed(),
            steps: 0,
        };
        // A gap that a line passes through may be too narrow for it, while a step between centres always has room.
        let patience = if own.disc.obstacle().is_some() {
            STUCK_AMONG_OTHERS
        } else {
            STUCK_ALONE
        };
        if own.disc.stalled() >= patience && !own.disc.walls.is_empty() && turn_distance.is_none() {
            own.detour_end = pursuit.keep_to_steps();
        }
        let aim = pursuit.aim();
        context.usage.charge(pursuit.steps);
        let Some(aim) = aim else {
            path.rest_on(None);
            let has_failed = path.state().has_failed();
            path.handle(if has_failed {
                OrderEvent::Displaced
            } else {
                OrderEvent::PathLost
            });
            context.stale.push(character.entity);
            own.disc.goal = None;
            return None;
        };
        if let [next, .., end] | [next @ end] = *path.remaining() {
            let to_next = view.transform.centre(next).distance(start.position) / tile_size;
            own.headway
                .note(end, path.remaining().len() as f32 + to_next);
        }
        (own.aim, own.beyond) = (aim.point, aim.beyond);
        Some(aim.purpose)
    }
}
