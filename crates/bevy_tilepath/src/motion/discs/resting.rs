//! A disc at rest makes way for other bodies. If it has arrived, its corridor then leads back to its home.

use bevy::prelude::*;

use super::WalkerItem;
use super::ladder::{GIVE_UP, GO_ROUND};
use crate::components::{Drive, Effort, Place, Purpose};
use crate::motion::character::{MotionContext, Start};

/// The seconds without a push after which a disc returns home. If it returned immediately, it would only jostle the
/// disc that is passing.
const CALM: f32 = 0.4;

impl WalkerItem<'_, '_> {
    /// The disc keeps the goal that it has reached, so that other discs gather round it.
    pub(super) fn prepare_to_rest(&mut self, start: &Start) {
        let (character, own) = (&self.character, &mut *self.own);
        let end = character
            .path
            .as_ref()
            .and_then(|path| path.end())
            .filter(|_| character.has_arrived());
        // Any place beside a target or in range of it will do, so the disc claims no goal that other discs are heading
        // for.
        own.disc.goal = (end.zip(start.view()))
            .filter(|_| !own.has_home || character.shaped_goals().is_empty())
            .map(|(end, view)| view.transform.centre(end).into());
        (own.aim, own.beyond) = (start.position, 0.0);
        if let Some(view) = start.view().filter(|_| own.place.is_sought()) {
            self.own.disc.goal = self.middle_of_places(view).map(Vec2::into);
        }
    }

    /// Keeps the corridor of an arrived disc leading to its home, for as long as the disc is away from it.
    pub(super) fn keep_way_home(&mut self, context: &mut MotionContext, start: &Start) {
        let has_hope = self.time_stuck() < GIVE_UP || self.own.staked_centre().is_some();
        let (character, own) = (&mut self.character, &mut *self.own);
        let (has_arrived, goals) = (character.has_arrived(), character.shaped_goals());
        let end = character.path.as_ref().and_then(|path| path.end());
        let (Some(end), Some(view), true) = (
            end,
            start.view(),
            has_arrived && !character.intent.drive.is_from_game(),
        ) else {
            own.has_home &= !character.has_tiles_left() && character.intent.drive == Drive::Rest;
            own.return_in = 0.0;
            return;
        };
        let place = match own.place {
            Place::Own(point) => Some(point),
            _ => None,
        };
        let is_met = own.place == Place::Unsought
            && goals
                .iter()
                .any(|goal| view.grid.meets_goal(start.tile, goal, view.options));
        let is_home = is_met
            || !own.place.is_sought()
                && character.is_at(start.position, place.unwrap_or(view.transform.centre(end)));
        own.has_home |= is_home || character.has_tiles_left();
        let Some(corridor) = character.path.as_mut().filter(|_| own.has_home) else {
            return;
        };
        if is_met && (end != start.tile || corridor.has_tiles_left()) {
            corridor.corridor.rest_on([start.tile]);
            corridor.corridor.advance_to(usize::MAX);
        } else if !is_home && has_hope && !corridor.has_tiles_left() {
            let last = corridor.corridor.tiles().len() - 1;
            corridor.corridor.head_for(last);
            corridor.corridor.forget_walked();
            (own.return_in, own.effort) = (
                CALM,
                Effort {
                    hindered: own.effort.hindered,
                    ..default()
                },
            );
        }
        if own.return_in > 0.0
            && character.has_tiles_left()
            && !character.rejoin(context, view, start, false)
        {
            self.seek_home(context);
        }
    }

    /// Drops a route home that an edit has cut. Each try counts as lost time, so that the disc gives up a home that is
    /// walled in.
    pub(super) fn seek_home(&mut self, context: &mut MotionContext) {
        if let Some(path) = &mut self.character.path {
            let home = path.end();
            path.corridor.rest_on(home);
            path.corridor.advance_to(usize::MAX);
        }
        self.own.disc.progress.lose(GO_ROUND);
        self.character.body.invalidate();
        context.stale.push(self.character.entity);
    }

    /// Leaves a disc that cannot return home where it is, until a disc that is making progress pushes it again.
    pub(super) fn give_up_home(&mut self, context: &mut MotionContext) {
        if let Some(path) = &mut self.character.path {
            path.corridor.advance_to(usize::MAX);
        }
        (self.own.return_in, self.own.hold_up) = (0.0, None);
        self.lose_place();
        self.own.disc.progress.lose(GIVE_UP);
        self.character.body.invalidate();
        context.stale.push(self.character.entity);
    }

    /// Counts down to the return of a disc that has a home, and says whether its purpose must be chosen again.
    pub(super) fn wait_to_return(&mut self, has_moved: bool, seconds: f32) -> bool {
        let (own, is_away) = (&mut *self.own, self.character.has_tiles_left());
        let was_waiting = own.return_in > 0.0;
        let is_disturbed = own.disc.was_pushed() && is_away && own.purpose != Purpose::Centre;
        own.return_in = if is_disturbed {
            CALM
        } else {
            (own.return_in - seconds).max(0.0)
        };
        let has_one_spot =
            self.character.shaped_goals().is_empty() || matches!(own.place, Place::Own(_));
        if was_waiting && own.return_in == 0.0 && has_one_spot {
            // Otherwise two discs with the same home would take it from each other many times before either gave up.
            own.disc.progress.lose(GO_ROUND / 2.0);
        }
        (own.return_in > 0.0) != was_waiting || has_moved && !is_away
    }
}
