//! Finds a character's place on its path again, after a push, a skid, a pause or an edit.

use super::follow::Follower;
use crate::components::{Timestamp, Via};

/// How far along its path a character that has been moved is looked for.
const MAX_CATCH_UP: usize = 32;
/// Whoever is moved more than this many tiles from a smoothed line is off it.
const LINE_WIDTH: f32 = 1.5;

impl Follower<'_> {
    /// Chooses the tile to walk to, and says whether there is a legal way to it.
    pub(super) fn rejoin(&mut self, strayed: bool, skidding: bool) -> bool {
        if strayed || skidding {
            self.catch_up();
        }
        let has_way =
            !(strayed && self.has_left_line()) && self.is_on_path() || skidding && self.fall_back();
        if has_way {
            self.keep_to_grid_lines();
        }
        has_way
    }

    /// Whether the way from where it is to its current tile is legal.
    pub(super) fn is_on_path(&self) -> bool {
        let (path, view, here) = (&self.path, self.view, self.here);
        let to = path.tiles[path.next];
        if path.via(path.next) == Via::Link {
            path.tiles[..path.next].last() == Some(&here) && view.can_link(here, to)
        } else if here == to || !path.is_line(path.next) {
            here == to || view.can_step(here, to)
        } else {
            to.floor == here.floor
                && view.grid.contains(here)
                && view.is_clear(self.position, view.transform.centre(to))
        }
    }

    /// The end of a smoothed line is in sight from far and wide, yet only the line is known to lead on.
    fn has_left_line(&self) -> bool {
        let (path, transform) = (&self.path, &self.view.transform);
        if !path.is_line(path.next) {
            return false;
        }
        let start = (0..path.next).rfind(|&index| path.via(index) != Via::Skipped);
        let [start, end] =
            [start.unwrap_or(0), path.next].map(|index| transform.centre(path.tiles[index]));
        let fraction = (self.position - start).dot(end - start) / start.distance_squared(end);
        let aside = self.position - start.lerp(end, fraction.clamp(0.0, 1.0));
        transform.to_axial(aside).length() > LINE_WIDTH
    }

    /// Skips the tiles that it has been carried past.
    fn catch_up(&mut self) {
        let path = &self.path;
        let is_step = |index: usize| index < path.tiles.len() && path.via(index) == Via::Step;
        let mut ahead = (path.next..)
            .take(MAX_CATCH_UP)
            .take_while(|&index| is_step(index));
        let Some(mut next) = ahead.find(|&index| path.tiles[index] == self.here) else {
            return;
        };
        if is_step(next + 1) {
            let [centre, onward] =
                [next, next + 1].map(|index| self.view.transform.centre(path.tiles[index]));
            let past = (self.position - centre).dot((onward - centre).normalize_or_zero());
            next += usize::from(past > self.view.transform.epsilon(centre));
        }
        if next != self.path.next {
            self.path.next = next;
        }
    }

    /// Heads for the tile before the current one, if a skid has left it beside that.
    fn fall_back(&mut self) -> bool {
        let path = &self.path;
        let before = path.next.wrapping_sub(1);
        let by_step = path.via(path.next) == Via::Step
            && path.via(before) == Via::Step
            && !path.is_line(before);
        let is_beside = (path.tiles.get(before))
            .is_some_and(|&tile| by_step && self.view.can_step(self.here, tile));
        if is_beside {
            // The step that this adds has not been validated.
            (self.path.next, self.path.validated) = (before, Timestamp::default());
        }
        is_beside
    }

    /// Sends a four-way character by its tile's centre, where the straight way would be diagonal.
    fn keep_to_grid_lines(&mut self) {
        let (path, here) = (&self.path, self.here);
        let to = path.tiles[path.next];
        let is_step = to != here && path.via(path.next) == Via::Step && !path.is_line(path.next);
        // A body that the game moves is never exactly on a line, and would be sent back for ever.
        let slack = self
            .turn_distance
            .max(self.view.transform.epsilon(self.position));
        if !is_step || self.velocity_only || !self.view.must_pass_centre(self.position, to, slack) {
            return;
        }
        let path = &mut *self.path;
        if path.tiles[..path.next].last() == Some(&here) && !path.is_line(path.next - 1) {
            path.next -= 1;
        } else {
            path.replace_start(&[here], path.next);
            path.next = 0;
        }
        path.validated = Timestamp::default();
    }
}
