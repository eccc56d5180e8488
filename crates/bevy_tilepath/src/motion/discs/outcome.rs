//! Writes the move that the solver has given a disc, and notes what that has come to.

use bevy::prelude::*;
use tilepath::{Disc, DiscMode, DiscWalls, RouteOutcome};

use super::floors::Floor;
use super::{WalkerItem, shaped_goals};
use crate::components::{DiscVelocity, Mode, OrderEvent, OrderState, Purpose};
use crate::events::{AnyEvent, Arrived};
use crate::map::{FloorView, OFF_MAP};
use crate::motion::character::{Motion, MotionContext, Source};

/// Within this many tiles of its aim, it picks another with each tile that it enters.
const NEAR_AIM: f32 = 1.75;
/// The seconds without a push after which one that was pushed off its goal returns.
const CALM: f32 = 0.4;
/// How often one pushes its way back into range. If there are more than there is room for, that must end.
const FORCED_RETURNS: u8 = 10;
/// In the unit of [`Disc::stalled`]: when one gives up returning, and when one gives up a place that meets its order.
const GIVE_UP_RETURN: f32 = 0.5;
const GIVE_UP_PLACE: f32 = 6.0;
/// The same for the time with no headway after which one stops at the edge of a gathering.
const GIVE_UP_PACING: f32 = 14.0;
/// How much longer than its patience one that returns may slide along those in its way.
const GIVE_UP_SLIDING: f32 = 6.0;

impl WalkerItem<'_, '_> {
    #[inline]
    pub(super) fn take_move(&mut self, moved: &Disc, floor: &Floor, context: &mut MotionContext) {
        let map = context
            .maps
            .find(self.character.on_map)
            .map(|found| found.map);
        let pathfinder = self.character.pathfinder;
        let (number, size) = (self.character.floor.0, self.character.body.size);
        let view = || map.map(|map| map.sized_floor_view(number, &pathfinder.options, size));
        let tile_at = |point| match floor.transform {
            Some(transform) if size == 1 => transform.tile(point),
            _ => view().map_or(OFF_MAP, |view| view.transform.tile(point)),
        };
        let own = &mut *self.own;
        let (start, velocity, stalled) = (
            Vec2::from(own.disc.position),
            own.disc.velocity,
            own.disc.stalled(),
        );
        own.disc = *moved;
        let mut motion = Motion {
            position: moved.position.into(),
            velocity: Vec2::from(moved.velocity) / context.seconds,
            tile: tile_at(moved.position.into()),
        };
        // The solver knows the walls of one tile, and none off the map. The map has the last word.
        let is_unchecked = || !moved.walls.is_empty() || self.character.tile.0.is_none();
        if motion.tile != own.tile
            && is_unchecked()
            && view().is_some_and(|view| !view.is_clear(start, motion.position))
        {
            (motion.position, motion.velocity, motion.tile) = (start, Vec2::ZERO, own.tile);
        }
        if self.character.velocity_only {
            (motion.position, motion.tile) = (start, own.tile);
        }
        if own.purpose == Purpose::Coast && moved.velocity == velocity {
            // Converting to ticks and back must not wear away a velocity that the game has set.
            motion.velocity = self
                .character
                .moving
                .velocity
                .clamp_length_max(motion.velocity.length() * 1.001);
        }
        // In the open, with its aim still well ahead, a new tile only brings new walls.
        if motion.tile != own.tile
            && own.purpose == Purpose::Pass
            && own.disc.walls.is_empty()
            && let Some(view) = view().filter(|view| {
                view.transform
                    .to_axial(own.aim - motion.position)
                    .length_squared()
                    > NEAR_AIM.powi(2)
            })
        {
            let centre = view.transform.centre(motion.tile).into();
            own.disc.walls = DiscWalls::new(view.grid, motion.tile, centre, view.options, false);
            own.tile = if own.disc.walls.is_empty() && own.disc.obstacle().is_none() {
                motion.tile
            } else {
                own.tile
            };
        }
        let mut is_stale = motion.tile != own.tile
            || moved.stalled() as u32 != stalled as u32
            || matches!(self.character.body.mode, Mode::Resting);
        if own.purpose != Purpose::Pass || moved.obstacle().is_some() || self.is_at_waypoint() {
            is_stale |= self.note_progress(&mut motion, start, view().as_ref(), floor, context);
        }
        self.write(&motion, start, is_stale, context);
    }

    #[inline]
    fn is_at_waypoint(&self) -> bool {
        let own = &*self.own;
        own.aim.distance_squared(own.disc.position.into()) <= own.disc.max_speed.powi(2)
    }

    #[inline]
    fn write(&mut self, motion: &Motion, start: Vec2, is_stale: bool, context: &mut MotionContext) {
        let (character, own) = (&mut self.character, &mut *self.own);
        own.disc.position = motion.position.into();
        let is_waiting =
            own.purpose.is_on_path() && own.purpose != Purpose::AtLink && own.disc.stalled() > 0.0;
        if std::mem::replace(&mut own.is_waiting, is_waiting) != is_waiting {
            context.stale.push(character.entity);
        }
        let given = if own.purpose == Purpose::Coast {
            Vec2::ZERO
        } else {
            motion.velocity
        };
        self.velocity.set_if_neq(DiscVelocity(given));
        let map = context.maps.find(character.on_map).map(|found| found.map);
        character.apply(motion, start, map);
        if character.trail.is_some() {
            character.extend_trail(if own.purpose.is_on_path() {
                Source::Path
            } else {
                Source::Free
            });
        }
        let is_home = own.return_in.is_none() || own.disc.goal == Some(own.disc.position);
        character.body.mode = match is_stale {
            true => Mode::OnPath,
            false if own.disc.is_asleep() && own.purpose == Purpose::Rest && is_home => {
                Mode::Resting
            }
            false => Mode::Avoiding,
        };
    }

    /// Says whether its purpose must be chosen again.
    fn note_progress(
        &mut self,
        motion: &mut Motion,
        start: Vec2,
        view: Option<&FloorView>,
        floor: &Floor,
        context: &mut MotionContext,
    ) -> bool {
        let (aim, disc) = (self.own.aim, self.own.disc);
        let is_there = self.character.is_at(motion.position, aim);
        let stops = matches!(
            self.own.purpose,
            Purpose::End | Purpose::Arrive | Purpose::Rest
        );
        if is_there
            && stops
            && (self.own.purpose != Purpose::Rest || self.own.return_in == Some(0.0))
        {
            motion.position = if self.character.velocity_only {
                start
            } else {
                aim
            };
            (motion.velocity, self.own.disc.velocity) = (Vec2::ZERO, [0.0; 2]);
            self.own.return_in = Some(CALM).filter(|_| !self.character.velocity_only);
        }
        match self.own.purpose {
            Purpose::Rest => self.wait_to_return(is_there, context.seconds),
            Purpose::Coast => disc.velocity != disc.wanted || disc.velocity == [0.0; 2],
            Purpose::Seek if start.distance(aim) <= disc.max_speed => {
                (self.character.moving.steering, self.own.purpose) = (None, Purpose::Coast);
                true
            }
            Purpose::Arrive if is_there || disc.has_gathered() => {
                (self.character.moving.steering, self.own.purpose) = (None, Purpose::Rest);
                true
            }
            Purpose::Seek | Purpose::Arrive | Purpose::AtLink => false,
            Purpose::ToLink => {
                let (Some(path), Some(view)) = (&mut self.character.path, view) else {
                    return true;
                };
                let is_beside =
                    disc.obstacle().is_some() && view.can_step(motion.tile, path.tiles[path.next]);
                let is_near = is_there
                    || is_beside
                    || disc.obstacle().is_some() && motion.tile == path.tiles[path.next];
                if is_near {
                    path.next += 1;
                }
                is_near
            }
            Purpose::End if is_there => self.arrive(motion, None, context),
            Purpose::End | Purpose::Pass => {
                view.is_some_and(|view| self.stop_short(motion, view, floor, context))
                    || self.is_at_waypoint()
            }
        }
    }

    /// Counts down to its return, and says whether that has just begun or ended.
    fn wait_to_return(&mut self, is_there: bool, seconds: f32) -> bool {
        let own = &mut *self.own;
        let was_returning = own.return_in == Some(0.0);
        let patience = if own.disc.mode == DiscMode::Walking {
            GIVE_UP_PLACE
        } else {
            GIVE_UP_RETURN
        };
        let (is_disturbed, stalled) = (own.disc.was_pushed() || is_there, own.disc.stalled());
        let after = |left: f32| {
            if is_disturbed {
                CALM
            } else {
                (left - seconds).max(0.0)
            }
        };
        // One that slides to and fro along another never stalls.
        own.hindered = match own.disc.obstacle() {
            _ if !was_returning => 0.0,
            Some(_) => own.hindered + super::pace(&own.disc),
            None => own.hindered,
        };
        let goes_on = stalled < patience && own.hindered < patience + GIVE_UP_SLIDING;
        own.return_in = own.return_in.filter(|_| goes_on).map(after);
        (own.return_in == Some(0.0)) != was_returning
    }

    /// Ends its walk if others leave it no better place, and says whether it has.
    fn stop_short(
        &mut self,
        motion: &Motion,
        view: &FloorView,
        floor: &Floor,
        context: &mut MotionContext,
    ) -> bool {
        let (disc, goals) = (&self.own.disc, shaped_goals(self.planner));
        let Some(path) = self
            .character
            .path
            .as_mut()
            .filter(|path| path.leg_end.is_none() && disc.obstacle().is_some())
        else {
            return false;
        };
        if goals
            .iter()
            .any(|goal| view.grid.meets_goal(motion.tile, goal, view.options))
        {
            path.rest_on(Some(motion.tile));
            return self.arrive(motion, None, context);
        }
        // The goal may be near and yet behind a wall, with a long way still to go.
        let is_near = |goal: [f32; 2]| {
            let tiles = view
                .transform
                .to_axial(Vec2::from(goal) - motion.position)
                .length();
            path.remaining().len() as f32 <= 2.0 * tiles + 3.0 || disc.stalled() > GIVE_UP_PLACE
        };
        let has_gathered = disc.has_gathered()
            && disc.goal.is_some_and(is_near)
            && (goals.is_empty() || disc.stalled() > GIVE_UP_PLACE);
        // Where walls cramp a gathering, one may pace to and fro before it and never stall.
        let is_gathered = |other: &Disc| {
            other.mode == DiscMode::Resting && other.goal.is_some() && other.goal == disc.goal
        };
        let is_left_over = self.own.headway.since > GIVE_UP_PACING
            && disc
                .obstacle()
                .is_some_and(|index| is_gathered(&floor.discs[index as usize]));
        (has_gathered || is_left_over) && self.arrive(motion, Some(RouteOutcome::Partial), context)
    }

    /// Its order keeps its route's outcome, or else each opening of the map would set a gathered crowd off again.
    fn arrive(
        &mut self,
        motion: &Motion,
        outcome: Option<RouteOutcome>,
        context: &mut MotionContext,
    ) -> bool {
        let (entity, tile) = (self.character.entity, motion.tile);
        if let Some(path) = &mut self.character.path {
            let before = path.state();
            path.next = path.tiles.len();
            path.handle(OrderEvent::ReachedEnd);
            if let OrderState::Following(own) = before {
                let outcome = outcome.unwrap_or(own);
                (context.events).push(AnyEvent::Arrived(Arrived {
                    entity,
                    outcome,
                    tile,
                }));
            }
        }
        // Any place beside a thing or in range of it will do, so it claims none that others are bound for.
        if outcome.is_none() && !shaped_goals(self.planner).is_empty() {
            let home =
                Some(motion.position.into()).filter(|&home| Some(home) != self.own.disc.goal);
            (self.own.disc.goal, self.own.return_in) = (home, home.map(|_| CALM));
            self.own.forced_returns = FORCED_RETURNS;
        }
        self.own.purpose = Purpose::Rest;
        context.stale.push(entity);
        true
    }
}
