//! Turns a disc's intent into the move that it would make if it were alone. Time is in ticks here.

use bevy::prelude::*;
use tilepath::DiscMode;

use super::WalkerItem;
use super::pursuit::{Aim, Pursuit};
use crate::components::{Avoidance, Delay, DiscBody, Drive, Mode, Place, Purpose, StakeKind};
use crate::kinematics::{BrakingCurve, Limits};
use crate::map::FloorView;
use crate::motion::character::{MotionContext, Start};

/// The values of [`Disc::stalled`](tilepath::Disc::stalled) at which a disc beside a wall stops cutting corners.
const STUCK_ALONE: f32 = 1.0;
const STUCK_AMONG_OTHERS: f32 = 6.0;
/// The steps that such a disc then takes from centre to centre.
const CAREFUL_STEPS: usize = 4;
/// A disc's tick is split into enough parts to keep each move under half a tile, but into no more than this many.
const MAX_PARTS: u8 = 16;
const NO_RADIUS: &str = "give its `Avoidance` a radius that is finite and above 0";

impl DiscBody {
    /// Points the disc at its aim, as fast as it may go there.
    #[inline(always)]
    pub(super) fn choose_move(&mut self) {
        let limits = Limits {
            speed: self.disc.max_speed,
            acceleration: self.disc.max_acceleration,
        };
        let offset = self.aim - Vec2::from(self.disc.position);
        let distance = offset.length();
        let speed = match self.purpose {
            _ if self.disc.mode == DiscMode::Driven => return,
            Purpose::Rest => 0.0,
            _ if self.beyond == f32::INFINITY => limits.speed,
            _ => {
                let way = distance + self.beyond;
                BrakingCurve::to_stop(limits)
                    .speed(limits, way)
                    .min(limits.speed)
                    .min(way)
            }
        };
        self.disc.wanted = if speed > 0.0 && distance > 0.0 {
            (offset * (speed / distance)).into()
        } else {
            [0.0; 2]
        };
    }
}

impl WalkerItem<'_, '_> {
    #[inline(always)]
    pub(super) fn is_asleep(&self) -> bool {
        matches!(self.character.body.mode, Mode::Resting) && self.character.is_undisturbed()
    }

    /// Whether the disc's cached aim and walls are still valid.
    #[inline(always)]
    pub(super) fn is_current(&self) -> bool {
        matches!(self.character.body.mode, Mode::Avoiding) && self.character.is_undisturbed()
    }

    /// Does some work for one part of the disc's tick.
    #[inline(always)]
    pub(super) fn in_part<T>(
        &mut self,
        context: &mut MotionContext,
        work: impl FnOnce(&mut Self, &mut MotionContext) -> T,
    ) -> T {
        let tick = context.seconds;
        context.seconds = tick / f32::from(self.own.parts);
        let result = work(self, context);
        context.seconds = tick;
        result
    }

    /// Begins the tick of a disc that is awake, and is not current.
    #[inline(never)]
    pub(super) fn begin_tick(&mut self, context: &mut MotionContext) {
        if self.character.is_crossing() {
            return self.in_part(context, Self::hold_near_end);
        }
        self.own.parts = self.count_parts(context);
        self.in_part(context, Self::refresh);
    }

    /// Begins any part of the disc's tick other than the first.
    pub(super) fn begin_part(&mut self, context: &mut MotionContext) {
        if !self.is_current() && !self.is_asleep() {
            self.in_part(context, Self::refresh);
        }
        self.own.choose_move();
    }

    pub(super) fn count_parts(&self, context: &MotionContext) -> u8 {
        let character = &self.character;
        let speed = match character.moving.is_shoved() {
            true => character.moving.shove.length(),
            false => character.body.max_speed(&character.moving),
        };
        context.maps.find(character.on_map).map_or(1, |found| {
            let parts =
                speed * context.seconds / found.map.grid_transform(character.floor.0).half_tile();
            // `ceil` is a library call on plain x86-64, and most discs are slow.
            if parts > 1.0 {
                (parts.ceil() as u8).min(MAX_PARTS)
            } else {
                1
            }
        })
    }

    /// Recomputes everything that the disc caches while it stays in one cell and none of its settings change.
    fn refresh(&mut self, context: &mut MotionContext) {
        let is_pushed = self.character.notice_push(context);
        let start = self.character.start(context);
        self.character.decide(context, &start, is_pushed, false);
        if is_pushed && !self.character.velocity_only {
            (self.own.has_home, self.own.place) = (false, Place::Unsought);
            self.start_afresh();
        }
        self.copy_intent(context, &start);
        self.review_place(context, &start);
        self.keep_way_home(context, &start);
        let purpose = self.choose_purpose(context, &start);
        let middle = start
            .view()
            .filter(|_| self.has_places())
            .and_then(|view| self.middle_of_places(view));
        let (character, own) = (&mut self.character, &mut *self.own);
        own.disc.places = middle.map(|middle| (middle.into(), matches!(own.place, Place::Own(_))));
        if std::mem::replace(&mut own.purpose, purpose) != purpose {
            context.stale.push(character.entity);
        }
        own.disc.mode = match purpose {
            Purpose::Rest => DiscMode::Resting,
            _ if matches!(character.intent.drive, Drive::Coast | Drive::Thrown(_)) => {
                DiscMode::Driven
            }
            _ => DiscMode::Walking,
        };
        own.disc.set_precedence(character.precedence());
        match purpose {
            Purpose::Centre => own.disc.priority = i32::MAX,
            _ if purpose.is_walking() && character.has_arrived() => own.disc.priority = i32::MIN,
            _ => {}
        }
        own.disc.is_travelling = purpose.is_walking() && !character.has_arrived();
        own.disc.is_following = own.disc.is_travelling && character.intent.leader.is_some();
        own.disc.wake();
        (own.tile, character.body.mode) = (start.tile, Mode::Avoiding);
        if character
            .avoidance
            .and_then(Avoidance::valid_radius)
            .is_none()
        {
            let entity = character.entity;
            (context.warn)(
                NO_RADIUS,
                format_args!("{entity} does not avoid other characters: {NO_RADIUS}"),
            );
            own.disc.layers = 0;
        }
        self.read_walls(&start);
        self.note_delay(context);
    }

    pub(super) fn copy_intent(&mut self, context: &MotionContext, start: &Start) {
        let (character, own) = (&self.character, &mut *self.own);
        let limits = character
            .intent
            .limits
            .filter(|_| character.intent.drive != Drive::Stand);
        let (velocity, (speed, acceleration)) = match character.intent.drive {
            Drive::Thrown(velocity) => (
                velocity,
                (velocity.length() * context.seconds, f32::INFINITY),
            ),
            _ => (
                character.moving.velocity,
                limits.map_or((0.0, 0.0), |limits| (limits.speed, limits.acceleration)),
            ),
        };
        let max_move = (start.view()).map_or(f32::INFINITY, |view| view.transform.half_tile());
        // A disc never pushes an entity that it must stand beside or behind, just as it never pushes an entity that it
        // follows.
        let chase = character
            .chase()
            .filter(|chase| chase.zone.is_some() || chase.tiles_behind().is_some());
        own.leader = character.intent.leader.or(chase.map(|chase| chase.target));
        own.speed = speed / context.seconds / max_move;
        let disc = &mut own.disc;
        (disc.max_speed, disc.max_acceleration) = (speed.min(max_move), acceleration);
        (disc.position, disc.leader) = (start.position.into(), None);
        disc.velocity = (velocity * context.seconds)
            .clamp_length_max(disc.max_speed)
            .into();
        disc.radius = character
            .avoidance
            .and_then(Avoidance::valid_radius)
            .unwrap_or(max_move.min(1.0) / 2.0);
    }

    #[inline]
    pub(super) fn note_delay(&mut self, context: &mut MotionContext) {
        let is_waiting = self.own.purpose.is_walking() && self.own.disc.stalled() > 0.0;
        let blocked = self.own.blocked().map(|blocked| Delay::Blocked(blocked.by));
        self.character
            .set_delay(blocked.or(is_waiting.then_some(Delay::Waiting)), context);
    }

    fn choose_purpose(&mut self, context: &mut MotionContext, start: &Start) -> Purpose {
        let (drive, own) = (self.character.intent.drive, &mut *self.own);
        own.is_direct = false;
        let end = self
            .character
            .path
            .as_ref()
            .and_then(|path| path.corridor.tiles().last().copied());
        let leg_end = self
            .character
            .path
            .as_ref()
            .and_then(|path| path.corridor.leg().last().copied());
        if drive != Drive::Path || own.effort.end != leg_end && !self.character.has_arrived() {
            own.hold_up = None;
        }
        // The game has ended the disc's walk, or has given it a different walk.
        if drive.is_from_game()
            || own.effort.end.is_some() && drive != Drive::Path && !self.character.has_arrived()
        {
            self.start_afresh();
        }
        let is_gated = (self.own.staked_centre().zip(start.view()))
            .is_some_and(|(tile, view)| self.is_gated(view, &[start.tile, tile]));
        let own = &mut *self.own;
        match (drive, start.view()) {
            (Drive::Steer { point, stops }, _) => {
                (own.aim, own.disc.goal) = (point, stops.then_some(point.into()));
                own.beyond = if stops { 0.0 } else { f32::INFINITY };
                return Purpose::Free;
            }
            (Drive::Coast | Drive::Thrown(_), _) => {
                (own.disc.wanted, own.disc.goal) = (own.disc.velocity, None);
                return Purpose::Free;
            }
            (_, Some(view))
                if !is_gated
                    && let Some(&StakeKind::Centre(tile, time)) =
                        own.stake.as_ref().map(|stake| &stake.kind) =>
            {
                if time < 0.0 {
                    own.disc.goal = None;
                    return Purpose::Rest;
                }
                (own.aim, own.beyond) = (view.transform.centre(tile), 0.0);
                own.disc.goal = Some(own.aim.into());
                return Purpose::Centre;
            }
            (Drive::Path, Some(view)) if own.blocked().is_none() && own.return_in == 0.0 => {
                own.disc.goal = end
                    .filter(|end| end.floor == start.tile.floor)
                    .map(|end| view.transform.centre(end).into());
                if self.head_for_target(view, start) {
                    return Purpose::Pass;
                }
                if let Some(purpose) = self.pursue(context, view, start) {
                    self.head_for_place(view, start, purpose);
                    return purpose;
                }
            }
            _ => {}
        }
        self.prepare_to_rest(start);
        Purpose::Rest
    }

    /// Aims the disc along its corridor, unless it has halted or has lost the corridor.
    fn pursue(
        &mut self,
        context: &mut MotionContext,
        view: &FloorView,
        start: &Start,
    ) -> Option<Purpose> {
        let (own, path) = (&mut *self.own, self.character.path.as_ref()?);
        own.detour_end
            .take_if(|end| !path.corridor.remaining().contains(end));
        // A gap that a line passes through may be too narrow for the disc, while a step between centres always has room.
        let patience = if own.disc.obstacle().is_some() {
            STUCK_AMONG_OTHERS
        } else {
            STUCK_ALONE
        };
        let cuts_corners = !self.character.keeps_to_steps()
            && own.detour_end.is_none()
            && !path.corridor.is_at_link();
        let is_stuck = cuts_corners && own.disc.stalled() >= patience && !own.disc.walls.is_empty();
        if is_stuck && self.character.rejoin(context, view, start, true) {
            self.own.detour_end = self
                .character
                .path
                .as_ref()?
                .corridor
                .remaining()
                .iter()
                .take(CAREFUL_STEPS)
                .next_back()
                .copied();
        }
        let mut aim = self.aim(view, start, true)?;
        if aim.is_none() && self.character.rejoin(context, view, start, false) {
            self.character.find_gate(context, start, false);
            aim = self.aim(view, start, false)?;
        }
        let Some(aim) = aim else {
            match self.character.has_arrived() {
                true => self.seek_home(context),
                false => self.character.lose_corridor(context, view, start.tile),
            }
            return None;
        };
        let path = self.character.path.as_mut()?;
        if path.corridor.cursor() != aim.index {
            path.corridor.advance_to(aim.index);
        }
        if let Some((next, &end)) = path.corridor.current().zip(path.corridor.leg().last()) {
            let to_next = view.transform.centre(next).distance(start.position)
                / view.transform.shortest_step();
            let left = path.corridor.steps_in_leg() as u32 + to_next as u32;
            self.note_distance(end, left);
        }
        (self.own.aim, self.own.beyond) = (aim.point, aim.beyond);
        Some(aim.purpose)
    }

    /// Returns `None` if the disc is to stand, and an inner `None` if it has lost sight of its corridor.
    fn aim(&self, view: &FloorView, start: &Start, needs_sight: bool) -> Option<Option<Aim>> {
        let (character, disc) = (&self.character, &self.own.disc);
        let path = character
            .path
            .as_ref()
            .filter(|path| path.has_tiles_left() && character.record.halt.is_none())?;
        let tile_size = view.transform.shortest_step();
        let limits = Limits {
            speed: disc.max_speed,
            acceleration: disc.max_acceleration,
        };
        let pursuit = Pursuit {
            corridor: &path.corridor,
            view,
            position: start.position,
            here: start.tile,
            tile_size,
            braking_distance: limits.lookahead(),
            end: character.limit().end(),
            turn_distance: match self.own.detour_end {
                _ if character.keeps_to_steps() => {
                    Some(disc.max_speed.max(character.body.turn_distance))
                }
                end => end.map(|_| tile_size),
            },
            goes_round: self.own.goes_round && self.own.place != Place::Unsought,
            is_crowded: self.is_crowded(),
        };
        Some(pursuit.aim(needs_sight))
    }

    pub(super) fn is_crowded(&self) -> bool {
        self.own.disc.obstacle().is_some() || self.own.disc.was_pushed()
    }
}
