//! Decides whom a character collides with and steps aside for, as part of the intent stage.

use tilepath::{CrowdAgent, Precedence};

use super::character::CharacterItem;
use crate::map::FloorView;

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
