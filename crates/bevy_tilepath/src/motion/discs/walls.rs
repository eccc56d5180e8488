//! The edges that a disc may not cross, whether it walks, swerves or is pushed: walls, and its gates.

use bevy::prelude::*;
use tilepath::NavPos;

use super::WalkerItem;
use crate::components::Purpose;
use crate::map::FloorView;
use crate::motion::apply::Motion;
use crate::motion::character::Start;

/// A move along a diagonal that rounding has put in a third tile is corrected by this many tiles.
const NUDGE: f32 = 0.01;

impl WalkerItem<'_, '_> {
    pub(super) fn read_walls(&mut self, start: &Start) {
        let (own, Some(view)) = (&*self.own, start.view()) else {
            self.own.disc.walls = default();
            return;
        };
        // A disc crosses a one-way edge only on purpose, and is never pushed over one.
        let mut walls = view.walls(start.tile, false);
        // A line exactly through the end of a one-way edge would leave the disc pressing on that end.
        let aside = (own.aim - start.position).perp().normalize_or_zero()
            * NUDGE
            * view.transform.shortest_step();
        let keeps_to_two_way = || {
            own.purpose != Purpose::Free
                && [aside, -aside]
                    .iter()
                    .all(|&aside| view.is_clear(own.aim + aside, start.position + aside))
        };
        if !walls.is_empty() && own.purpose != Purpose::Rest && !keeps_to_two_way() {
            walls = view.walls(start.tile, true);
        }
        if self.is_steered() {
            walls.set_margin(self.character.moving.wall_margin);
        } else if let Some(diagonal) = self
            .rail(view, start.tile)
            .and_then(|to| view.transform.diagonal(start.tile, to))
        {
            walls.keep_to_diagonal(diagonal);
        } else if !self.character.gates.is_empty() {
            walls.close_steps(view.grid.shape(), start.tile, |way| {
                self.is_gated(view, way)
            });
        }
        self.own.disc.walls = walls;
    }

    /// Whether the game steers the disc. Gates do not stop a steered disc, but they do stop a shoved disc.
    fn is_steered(&self) -> bool {
        self.own.purpose == Purpose::Free && !self.character.intent.drive.is_thrown()
    }

    pub(super) fn is_gated(&self, view: &FloorView, way: &[NavPos]) -> bool {
        !self.is_steered()
            && self
                .character
                .gates
                .closes(view, way, self.character.intent.pays)
    }

    /// The end of the diagonal step that the disc must follow exactly, if there is one. Gates count the cells that a
    /// disc enters. So the disc leaves that line only when other bodies are in its way and the cells beside the line
    /// are open.
    fn rail(&self, view: &FloorView, here: NavPos) -> Option<NavPos> {
        let path = self
            .character
            .path
            .as_ref()
            .filter(|_| !self.character.gates.is_empty() && self.own.purpose.is_walking())?;
        let to = path.corridor.current()?;
        let (q, r) = view.transform.diagonal(here, to)?;
        let is_gated = |side| self.is_gated(view, &[here, view.transform.offset(here, side), to]);
        (!self.is_crowded() || is_gated((q, 0)) || is_gated((0, r))).then_some(to)
    }

    /// Undoes a move into another cell unless it is legal. The solver knows the walls of only one cell, and no walls
    /// off the map.
    pub(super) fn check_crossing(&self, start: &Start, motion: &mut Motion) {
        let is_unchecked = !self.own.disc.walls.is_empty() || self.character.tile.0.is_none();
        let Some(view) = start.view().filter(|_| is_unchecked) else {
            return;
        };
        if let Some(to) = self.rail(view, start.tile) {
            let nudge = |towards| {
                let point = motion.position.move_towards(
                    view.transform.centre(towards),
                    NUDGE * view.transform.shortest_step(),
                );
                start.position.move_towards(point, self.own.disc.max_speed)
            };
            let points = [motion.position, nudge(to), nudge(start.tile)]
                .map(|point| (point, view.transform.tile(point)));
            if let Some(&place) = points
                .iter()
                .find(|(_, tile)| [start.tile, to].contains(tile))
            {
                return (motion.position, motion.tile) = place;
            }
        }
        let is_closed = |from, to| self.is_gated(view, &[from, to]);
        let gated = FloorView {
            closed: Some(&is_closed),
            ..*view
        };
        if is_closed(start.tile, motion.tile) || !gated.is_clear(start.position, motion.position) {
            *motion = Motion::at_rest(start.position, start.tile);
        }
    }
}
