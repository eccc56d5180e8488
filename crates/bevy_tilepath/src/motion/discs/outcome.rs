//! Applies the move that the solver has given a disc, and records the disc's progress along its corridor.

use bevy::prelude::*;
use tilepath::{Disc, DiscMode};

use super::WalkerItem;
use super::floors::Floor;
use super::ladder::{GIVE_UP, GO_ROUND, LENIENCE};
use crate::components::{Drive, Mode, Place, Purpose};
use crate::kinematics::square;
use crate::map::{FloorView, OFF_MAP};
use crate::motion::apply::Motion;
use crate::motion::character::{MotionContext, Start};

/// Within this many tiles of its aim, a disc picks a new aim each time that it enters a cell.
const NEAR_AIM: f32 = 1.75;
/// The steps of standstill after which a disc stops at the edge of a gathering, however far that is from its goal.
pub(super) const GATHER: f32 = 2.0 * GO_ROUND;

impl WalkerItem<'_, '_> {
    /// The fast path for a disc that walks unhindered inside its cell. Returns whether it applied. It does exactly what
    /// `take_move` and `count_time` would, and reads far less memory.
    #[inline(always)]
    pub(super) fn cruise(&mut self, moved: &Disc, floor: &Floor, seconds: f32) -> bool {
        let (character, own, position) = (&mut self.character, &*self.own, moved.position.into());
        let mut progress = moved.progress;
        progress.lose(own.pace(seconds) / LENIENCE);
        let is_plain = own.purpose == Purpose::Pass
            && own.parts == 1
            && own.place == Place::Unsought
            && !(own.is_direct || own.has_home || own.return_in > 0.0)
            && own.stake.is_none()
            && own.disc.stalled() == 0.0
            && moved.stalled() == 0.0
            && moved.mode == DiscMode::Walking
            && moved.obstacle().is_none()
            && !moved.was_pushed()
            && progress.standstill() < GIVE_UP
            && own.aim.distance_squared(position) > square(moved.max_speed)
            && floor.queues.is_empty()
            && character.trail.is_none()
            && !character.velocity_only
            && character.body.size == 1
            && matches!(character.body.mode, Mode::Avoiding)
            && character.tile.0 == Some(own.tile)
            && floor
                .transform
                .is_some_and(|transform| transform.tile(position) == own.tile);
        if is_plain {
            if moved.position != own.disc.position {
                character
                    .body
                    .set_position(position, &mut character.transform);
            }
            character.set_velocity(Vec2::from(moved.velocity) / seconds, false);
            let disc = &mut self.own.disc;
            *disc = *moved;
            disc.progress = progress;
        }
        is_plain
    }

    #[inline]
    pub(super) fn take_move(&mut self, moved: &Disc, floor: &Floor, context: &mut MotionContext) {
        let (own, size) = (&*self.own, self.character.body.size);
        let (position, velocity, stalled) =
            (moved.position.into(), own.disc.velocity, own.disc.stalled());
        let transform = floor.transform.map(|own| {
            if size == 1 {
                own
            } else {
                own.for_footprint(UVec2::splat(size))
            }
        });
        let mut motion = Motion {
            position,
            velocity: Vec2::from(moved.velocity) / context.seconds,
            tile: transform.map_or(OFF_MAP, |transform| transform.tile(position)),
            coasts: self.character.intent.drive == Drive::Coast && moved.mode == DiscMode::Driven,
        };
        let is_at_aim = own.aim.distance_squared(position) <= square(moved.max_speed);
        let is_eventful = own.purpose != Purpose::Pass
            || moved.obstacle().is_some()
            || is_at_aim
            || own.place != Place::Unsought
            || own.is_direct;
        // Most moves need no look at the map.
        let needs_map = is_eventful || motion.tile != own.tile || self.character.trail.is_some();
        let start = Start {
            ground: needs_map
                .then(|| self.character.start(context).ground)
                .flatten(),
            position: own.disc.position.into(),
            tile: own.tile,
        };
        if motion.tile != start.tile {
            self.check_crossing(&start, &mut motion);
        }
        let before = std::mem::replace(&mut self.own.disc, *moved).progress;
        if self.own.staked_centre().is_some() {
            // The disc rests only while it waits to take turns, so a push must not reset its delay and standstill.
            self.own.disc.progress = before;
        } else if self.own.return_in > 0.0 {
            // A later push by a disc with a long standstill must not undo the reset that the first push gave.
            self.own.disc.progress.share(&before);
        }
        if self.character.velocity_only {
            (motion.position, motion.tile) = (start.position, start.tile);
        }
        if motion.coasts && moved.velocity == velocity {
            // Rounding in the conversion to ticks and back must not erode a velocity that the game has set.
            motion.velocity = self
                .character
                .moving
                .velocity
                .clamp_length_max(motion.velocity.length() * 1.001);
        }
        let mut is_stale = moved.stalled() as u32 != stalled as u32
            || matches!(self.character.body.mode, Mode::Resting)
            || motion.tile != start.tile
                && !start
                    .view()
                    .is_some_and(|view| self.keeps_aim(view, &motion));
        if is_eventful {
            is_stale |= self.note_progress(&start, &mut motion, floor, context)
                || is_at_aim && self.own.purpose.is_walking();
        }
        if self.own.has_home && self.character.has_arrived() {
            is_stale |= self.wait_to_return(motion.position != start.position, context.seconds);
        }
        if (moved.stalled() > 0.0) != (stalled > 0.0) {
            self.note_delay(context);
        }
        let (character, own) = (&mut self.character, &mut *self.own);
        own.disc.position = motion.position.into();
        character.commit(context, &start, &motion);
        character.wear_off_shove(motion.velocity, context);
        let is_home = own.return_in == 0.0;
        character.body.mode = match is_stale {
            true => Mode::OnPath,
            false if own.disc.is_asleep() && own.purpose == Purpose::Rest && is_home => {
                Mode::Resting
            }
            false => Mode::Avoiding,
        };
    }

    /// Whether a disc that has entered a tile is still in the open with its aim well ahead, so that nothing changes.
    fn keeps_aim(&mut self, view: &FloorView, motion: &Motion) -> bool {
        let own = &mut *self.own;
        let keeps_aim = own.purpose == Purpose::Pass
            && own.disc.walls.is_empty()
            && own.disc.obstacle().is_none()
            && view
                .transform
                .to_axial(own.aim - motion.position)
                .length_squared()
                > square(NEAR_AIM)
            && view.walls(motion.tile, false).is_empty();
        if keeps_aim {
            own.tile = motion.tile;
        }
        keeps_aim
    }

    /// Says whether the disc's purpose must be chosen again.
    fn note_progress(
        &mut self,
        start: &Start,
        motion: &mut Motion,
        floor: &Floor,
        context: &mut MotionContext,
    ) -> bool {
        let (aim, disc, drive) = (self.own.aim, self.own.disc, self.character.intent.drive);
        let is_there = self.character.is_at(motion.position, aim);
        let stops = match self.own.purpose {
            Purpose::Free => disc.goal.is_some(),
            purpose => matches!(purpose, Purpose::End | Purpose::Stop | Purpose::Centre),
        };
        if is_there && stops {
            motion.position = if self.character.velocity_only {
                start.position
            } else {
                aim
            };
            (motion.velocity, self.own.disc.velocity) = (Vec2::ZERO, [0.0; 2]);
        }
        match (self.own.purpose, start.view()) {
            (Purpose::Free, _) if drive.is_thrown() => true,
            (Purpose::Free, _) if drive == Drive::Coast => {
                disc.velocity != disc.wanted || disc.velocity == [0.0; 2]
            }
            (Purpose::Free, _) => {
                let is_over = if stops {
                    is_there || disc.has_gathered()
                } else {
                    start.position.distance(aim) <= disc.max_speed
                };
                if is_over {
                    (self.character.moving.steering, motion.coasts) = (None, !stops);
                }
                is_over
            }
            (Purpose::Stop, Some(view)) => self.reach_stop(view, motion, is_there, context),
            (Purpose::End | Purpose::Pass, Some(view))
                if self.own.is_direct || self.has_places() && !self.character.has_arrived() =>
            {
                self.take_place(view, motion, is_there && stops, floor, context)
            }
            (Purpose::End, _) if is_there => self.finish(false, context),
            // A disc that is walking out of a wall would only be sent on its way again.
            (Purpose::End | Purpose::Pass, Some(view)) if !self.character.record.is_buried => {
                self.stop_short(motion, view, floor, context)
            }
            _ => false,
        }
    }

    /// Advances the cursor to the link or the gate, once the disc is as near to it as other bodies allow. Returns
    /// whether it did.
    fn reach_stop(
        &mut self,
        view: &FloorView,
        motion: &Motion,
        is_there: bool,
        context: &mut MotionContext,
    ) -> bool {
        let (character, is_touching) = (&mut self.character, self.own.disc.obstacle().is_some());
        let Some(path) = &mut character.path else {
            return true;
        };
        let is_near = |stop| {
            stop == motion.tile || character.gates.is_empty() && view.can_step(motion.tile, stop)
        };
        let has_reached = is_there || is_touching && path.corridor.current().is_some_and(is_near);
        if has_reached {
            let after = path.corridor.after(path.corridor.cursor());
            path.corridor.advance_to(after);
            character.note_stop(context);
        }
        has_reached
    }

    /// Ends the disc's walk if other bodies leave it no better place. Returns whether it did.
    fn stop_short(
        &mut self,
        motion: &Motion,
        view: &FloorView,
        floor: &Floor,
        context: &mut MotionContext,
    ) -> bool {
        let (disc, goals, stuck) = (
            &self.own.disc,
            self.character.shaped_goals(),
            self.time_stuck(),
        );
        let Some(path) = self
            .character
            .path
            .as_mut()
            .filter(|path| !path.corridor.has_next_leg() && disc.obstacle().is_some())
        else {
            return false;
        };
        if self.own.place == Place::Unsought
            && goals
                .iter()
                .any(|goal| view.grid.meets_goal(motion.tile, goal, view.options))
        {
            path.corridor.rest_on(Some(motion.tile));
            return self.finish(false, context);
        }
        // The goal may be near and yet behind a wall, with a long way still to go.
        let is_near = |goal: [f32; 2]| {
            let tiles = view
                .transform
                .to_axial(Vec2::from(goal) - motion.position)
                .length();
            path.remaining().len() as f32 <= 2.0 * tiles + 3.0
        };
        let has_gathered =
            disc.has_gathered() && disc.goal.is_some_and(is_near) && goals.is_empty();
        // Where walls confine a gathering, a disc cannot get inside the circle that the gathering would fill on open
        // ground.
        let is_gathered = |other: &Disc| {
            other.mode == DiscMode::Resting && other.goal.is_some() && other.goal == disc.goal
        };
        let is_left_over = stuck > GATHER
            && (disc.has_gathered()
                || disc
                    .obstacle()
                    .is_some_and(|index| is_gathered(&floor.discs[index as usize])));
        let stops = has_gathered || is_left_over;
        if stops && self.character.has_arrived() {
            // The body that stands on the disc's home may leave, and a later push then sends the disc back there.
            self.give_up_home(context);
            return true;
        }
        stops && self.finish(true, context)
    }

    /// Moves the cursor past the end of the corridor. The report stage treats that as an arrival.
    pub(super) fn finish(&mut self, is_short: bool, context: &mut MotionContext) -> bool {
        let (character, own) = (&mut self.character, &mut *self.own);
        if let Some(path) = &mut character.path {
            path.corridor.advance_to(usize::MAX);
        }
        own.has_home = !is_short;
        (own.purpose, character.record.has_stopped_short) = (Purpose::Rest, is_short);
        context.stale.push(character.entity);
        true
    }
}
