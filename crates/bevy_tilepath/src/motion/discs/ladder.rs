//! Counts the time that a disc loses, and says which remedy has fallen due. Time is in the disc's own steps.
//!
//! The rungs are to push, to go round, to take turns as occupants do, and to rest as blocked. A disc climbs down only
//! when its potential falls, so it cannot struggle for ever.

use bevy::prelude::*;
use tilepath::{NavPos, Progress};

use super::WalkerItem;
use super::floors::Floor;
use crate::components::{DiscBody, Effort, Purpose};
use crate::motion::character::MotionContext;

/// The delay at which a disc first looks for a way round. It looks again each time that the delay has doubled.
pub(super) const GO_ROUND: f32 = 4.0;
/// The standstill at which it takes turns. Pushing clears a door sooner than that, and looks better.
pub(in crate::motion) const TAKE_TURNS: f32 = 10.0;
/// The standstill at which it gives up, if it cannot take turns.
pub(super) const GIVE_UP: f32 = 3.0 * TAKE_TURNS;
/// Time in which a disc moves forwards counts this many times less, as it may be coming back from a long push.
pub(super) const LENIENCE: f32 = 8.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Remedy {
    GoRound,
    TakeTurns,
}

impl DiscBody {
    /// Some seconds, in the disc's own steps.
    #[inline(always)]
    pub(super) fn pace(&self, seconds: f32) -> f32 {
        self.speed * seconds / 2.0
    }
}

impl WalkerItem<'_, '_> {
    /// The length of this tick, in the disc's own steps.
    #[inline]
    pub(super) fn pace(&self, context: &MotionContext) -> f32 {
        self.own.pace(context.seconds)
    }

    /// Notes how many steps the disc has left to the end of its corridor.
    pub(super) fn note_distance(&mut self, end: NavPos, left: u32) {
        let (own, progress) = (&mut *self.own, Progress::new(left));
        let is_new = own.effort.end != Some(end);
        // The way home from a push gives no fresh hope, or two could push each other off their places for ever.
        if !self.character.has_arrived() && (is_new || own.disc.progress.advance(left)) {
            own.disc.progress = progress;
            own.effort = Effort {
                end: Some(end),
                hindered: own.effort.hindered,
                ..default()
            };
        }
    }

    /// Forgets what the disc has tried, as the game has moved it or has something else for it to do.
    pub(super) fn start_afresh(&mut self) {
        let own = &mut *self.own;
        (own.effort, own.disc.progress) = (
            Effort {
                hindered: own.effort.hindered,
                ..default()
            },
            default(),
        );
    }

    /// The time for which the disc and its jam have got nowhere. An endless stream beside it does not count as its jam.
    pub(super) fn time_stuck(&self) -> f32 {
        let progress = self.own.disc.progress;
        progress
            .standstill()
            .max(progress.delay() / (LENIENCE * LENIENCE))
    }

    /// Counts a tick in which the disc has been awake.
    #[inline]
    pub(super) fn count_time(
        &mut self,
        floor: &Floor,
        context: &mut MotionContext,
    ) -> Option<Remedy> {
        let (pace, is_hindered) = (
            self.pace(context),
            self.is_crowded() || self.own.disc.stalled() > 0.0,
        );
        let own = &mut *self.own;
        if !own.purpose.is_walking() {
            let is_restless =
                matches!(own.purpose, Purpose::Rest | Purpose::Centre) && !own.disc.is_asleep();
            own.disc.progress.lose(if is_restless { pace } else { 0.0 });
            return None;
        }
        own.disc.progress.lose(if own.disc.stalled() > 0.0 {
            pace
        } else {
            pace / LENIENCE
        });
        // A disc that comes to a queue of occupants joins it at once. Pushed into the gaps between them, it would wedge them all.
        if !floor.queues.is_empty()
            && floor
                .queues
                .get(&own.tile)
                .is_some_and(|layers| layers & own.disc.layers != 0)
        {
            own.effort.is_queuing = true;
            if own.disc.progress.standstill() < GIVE_UP && own.ask_for_turn() {
                return Some(Remedy::TakeTurns);
            }
        }
        if !is_hindered && own.disc.progress.standstill() < GIVE_UP || own.hold_up.is_some() {
            return None;
        }
        self.choose_remedy(context)
    }

    fn choose_remedy(&mut self, context: &mut MotionContext) -> Option<Remedy> {
        let (stuck, delay) = (self.time_stuck(), self.own.disc.progress.delay());
        let is_near_home = self.character.has_arrived()
            && self
                .character
                .path
                .as_ref()
                .is_some_and(|path| path.end() == Some(self.own.tile));
        if is_near_home && delay >= GO_ROUND && stuck >= GO_ROUND
            || self.character.has_arrived() && stuck >= GIVE_UP
        {
            self.give_up_home(context);
            return None;
        }
        let own = &mut *self.own;
        // One that is returning has taken on its pusher's standstill, and may yet find its way free.
        let is_held_up = own.disc.is_travelling || own.disc.stalled() > 0.0;
        if is_held_up && (TAKE_TURNS..GIVE_UP).contains(&stuck) && own.ask_for_turn() {
            return Some(Remedy::TakeTurns);
        }
        (stuck >= GIVE_UP || delay >= GO_ROUND.max(2.0 * own.effort.looked)).then(|| {
            (own.effort.looked, own.hold_up) = (delay, Some(default()));
            Remedy::GoRound
        })
    }
}
