//! Decides whom a character collides with and steps aside for, as part of the intent stage.

use tilepath::{CrowdAgent, NavPos, Precedence};

use super::character::CharacterItem;
use crate::map::FloorView;

/// A turn-based unit stops reserving cells this many steps before an ally. That is further than a crowd looks ahead for
/// the unit.
const PASSING_STEPS: usize = 8;

impl CharacterItem<'_, '_> {
    pub(super) fn precedence(&self) -> Precedence {
        let own = match (self.occupant, self.avoidance) {
            (Some(occupant), _) => occupant.precedence(),
            (None, Some(avoidance)) => avoidance.precedence(),
            (None, None) => Precedence::default(),
        };
        let is_on_its_way = self.path.as_ref().is_some_and(|path| path.is_on_its_way());
        // A nudge would be a move for which the character has no allowance left.
        let is_spent = !is_on_its_way && self.gates.is_spent();
        Precedence {
            holds_ground: own.holds_ground
                || self.paused
                || self.record.halt.is_some()
                || is_spent
                || self.exemptions.units().is_some()
                || self.keeps_to_route() && is_on_its_way,
            layers: if self.intent.is_passing {
                0
            } else {
                own.layers
            },
            ..own
        }
    }

    /// Whether the character is an occupant that no crowd may lead off its route.
    fn keeps_to_route(&self) -> bool {
        self.occupant.is_some() && (self.has_given_route() || self.exemptions.units().is_some())
    }

    /// Whether the character is turn-based, and is about to walk through an ally or to cut the corner of another unit.
    pub(super) fn is_passing(&self, view: &FloorView) -> bool {
        let Some((units, path)) = self.exemptions.units().zip(self.path.as_ref()) else {
            return false;
        };
        let is_on = |cells: &[NavPos], tile| {
            view.footprint(tile)
                .any(|cell| cells.binary_search(&cell).is_ok())
        };
        let (corridor, first) = (&path.corridor, path.corridor.cursor().saturating_sub(1));
        let ahead = corridor.tiles().get(first..).unwrap_or_default();
        ahead.windows(2).take(PASSING_STEPS).any(|step| {
            let sides = view
                .transform
                .diagonal(step[0], step[1])
                .map(|(q, r)| [(q, 0), (0, r)]);
            let mut corners = sides
                .into_iter()
                .flatten()
                .map(|side| view.transform.offset(step[0], side));
            // The last cell of the corridor starts no step. An ally there is not passed, so the crowd keeps the unit off it.
            is_on(&units.allies, step[0])
                || corners.any(|tile| is_on(&units.allies, tile) || is_on(&units.enemies, tile))
        })
    }

    /// The character's settings in a crowd of occupants.
    pub(super) fn crowd_agent(&self, view: &FloorView) -> CrowdAgent {
        // Occupants come as near as 0.7 tiles. Discs may come as near as 84% of the sum of their radii, and that is 0.7
        // tiles when each radius is 5/6 of half a tile.
        let most = (self.body.size as f32 - 1.0 / 6.0) * view.transform.least_stretch() / 2.0;
        let is_wide = self.is_disc() && self.avoidance.is_some_and(|own| own.radius > most);
        (CrowdAgent::new(view.options.clone()).with_precedence(self.precedence()))
            .with_wide_body(is_wide)
            .with_keeps_to_route(self.keeps_to_route())
            .with_follows(self.chase().is_some())
            .with_keeps_pace(self.chase().is_some_and(|chase| chase.ahead.is_some()))
    }
}
