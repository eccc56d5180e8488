//! A disc at rest makes way for others, and then returns to its place.

use bevy::prelude::*;
use tilepath::DiscMode;

use super::WalkerItem;
use crate::components::{OrderState, Purpose};
use crate::map::FloorView;
use crate::motion::character::Start;

/// A disc that has been pushed more than this many tiles off its goal stays where it is.
const MAX_RETURN: f32 = 8.0;
/// The seconds without a push after which a disc returns.
pub(super) const CALM: f32 = 0.4;
/// How often a disc pushes its way back into range. If there are more than there is room for, that must end.
pub(super) const FORCED_RETURNS: u8 = 10;
/// In the unit of [`Disc::stalled`](tilepath::Disc::stalled): when a disc gives up returning, and when it gives up a
/// place that meets its order.
const GIVE_UP_RETURN: f32 = 0.5;
pub(super) const GIVE_UP_PLACE: f32 = 6.0;
/// How much longer than that it may slide along the discs in its way.
const GIVE_UP_SLIDING: f32 = 6.0;

impl WalkerItem<'_, '_> {
    /// The disc keeps the goal that it has come to, so that others gather round it, and returns there if it can see it.
    pub(super) fn prepare_to_rest(&mut self, start: &Start) {
        let (character, own) = (&self.character, &mut *self.own);
        let arrived = character
            .path
            .as_deref()
            .filter(|path| matches!(path.state(), OrderState::Arrived(_)));
        match arrived.and_then(|path| path.end()).zip(start.view()) {
            Some((end, view)) if own.disc.goal.is_none() && character.shaped_goals().is_empty() => {
                own.disc.goal = Some(view.transform.centre(end).into());
            }
            _ if own.purpose.is_walking() || own.purpose == Purpose::AtLink => own.disc.goal = None,
            _ => {}
        }
        let goal = own.disc.goal.map(Vec2::from);
        let can_return = |goal: Vec2| {
            let is_near = |view: &FloorView| {
                view.transform.to_axial(goal - start.position).length() < MAX_RETURN
            };
            !character.paused
                && start
                    .view()
                    .is_none_or(|view| is_near(view) && view.is_clear(start.position, goal))
        };
        own.return_in = own.return_in.filter(|_| goal.is_some_and(can_return));
        (own.aim, own.beyond) = (goal.unwrap_or(start.position), 0.0);
        if own.blocked().is_none() {
            own.headway = default();
        }
    }

    /// Whether the disc is returning from a tile that does not meet its order. On one that does, it has no need to.
    pub(super) fn must_push_back(&mut self, start: &Start) -> bool {
        let (goals, own) = (self.character.shaped_goals(), &mut *self.own);
        let Some(view) = start
            .view()
            .filter(|_| !goals.is_empty() && own.return_in.is_some())
        else {
            return false;
        };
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
        // Each return counts as it begins, since two discs that take one place from each other both succeed every time.
        let left = own
            .forced_returns
            .checked_sub(u8::from(own.disc.mode != DiscMode::Walking));
        own.forced_returns = left.unwrap_or(0);
        left.is_some()
    }

    /// Counts down to the disc's return, and says whether that has just begun or ended.
    pub(super) fn wait_to_return(&mut self, is_there: bool, seconds: f32) -> bool {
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
        // A disc that slides to and fro along another never stalls.
        own.hindered = match own.disc.obstacle() {
            _ if !was_returning => 0.0,
            Some(_) => own.hindered + super::pace(&own.disc),
            None => own.hindered,
        };
        let goes_on = stalled < patience && own.hindered < patience + GIVE_UP_SLIDING;
        own.return_in = own.return_in.filter(|_| goes_on).map(after);
        (own.return_in == Some(0.0)) != was_returning
    }
}
