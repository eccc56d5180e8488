//! Brings a character back onto its corridor when it has strayed, as part of the intent stage.

use bevy::prelude::*;
use tilepath::NavPos;

use super::character::{CharacterItem, MotionContext, Start};
use crate::components::{Drive, Mode};
use crate::join::Join;
use crate::map::FloorView;

/// The most search steps that a disc spends to rejoin its corridor after a push. Other bodies leave their corridors
/// only when the game moves them, and then get a new route.
const DISC_REJOIN_STEPS: u32 = 256;

impl CharacterItem<'_, '_> {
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
    pub(super) fn keep_to_corridor(
        &mut self,
        context: &mut MotionContext,
        view: &FloorView,
        start: &Start,
    ) {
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
}
