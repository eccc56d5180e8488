//! Counts the time that a disc loses, and says which remedy is due. Time is in the disc's own steps: one step is the
//! time that it takes to walk one tile.
//!
//! The remedies form a *ladder*: push, take a detour, take turns as occupants do, and rest as blocked. A disc goes back
//! down the ladder only when its potential falls, so it cannot struggle forever.

use bevy::prelude::*;
use tilepath::{NavPos, Progress};

use super::WalkerItem;
use super::floors::Floor;
use crate::components::{DiscBody, Effort, Purpose};
use crate::motion::character::MotionContext;

/// The delay at which a disc first looks for a way round. It looks again each time that the delay has doubled.
pub(super) const GO_ROUND: f32 = 4.0;
/// The standstill at which a disc takes turns. Pushing clears a door sooner than that, and looks better.
pub(in crate::motion) const TAKE_TURNS: f32 = 10.0;
/// The standstill at which a disc gives up, if it cannot take turns.
pub(super) const GIVE_UP: f32 = 3.0 * TAKE_TURNS;
/// Time in which a disc moves forwards is divided by this, as the disc may be coming back from a long push.
pub(super) const LENIENCE: f32 = 8.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Remedy {
    GoRound,
    TakeTurns,
}

impl DiscBody {
    /// Converts seconds to the disc's own steps.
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
        // Returning home after a push does not reset the progress, or two discs could push each other off their places
        // forever.
        if !self.character.has_arrived() && (is_new || own.disc.progress.advance(left)) {
            own.disc.progress = progress;
            own.effort = Effort {
                end: Some(end),
                hindered: own.effort.hindered,
                ..default()
            };
        }
    }

    /// Forgets the remedies that the disc has tried, because the game has moved it or has given it something else to
    /// do.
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

    /// The time for which neither the disc nor its jam has made progress. An endless stream of discs beside it does not
    /// count as its jam.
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
        // A disc that reaches a queue of occupants joins it immediately. If it were pushed into the gaps between them,
        // it would wedge them all.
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
        // A returning disc has inherited its pusher's standstill, and may still find its way free.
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
