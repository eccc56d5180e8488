//! The rules that the plugin adds to the options of a character's `Pathfinder`.

use bevy::prelude::*;
use tilepath::{CornerCutting, NavPos, ObstacleId, SearchOptions};

use super::Pathfinder;

/// Search rules that follow from the state of a character and of the characters round it. Most characters have none.
#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Custom(super::leave_out))]
#[cfg_attr(
    feature = "serde",
    derive(Reflect, serde::Serialize, serde::Deserialize),
    serde(remote = "Self")
)]
#[cfg_attr(
    feature = "serde",
    type_path = "bevy_tilepath::memory",
    reflect(opaque, Component, Clone, Serialize, Deserialize)
)]
pub(crate) struct Exemptions(Option<Box<Exempted>>);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Exempted {
    rules: Rules,
    /// The character's own options with the rules added.
    options: SearchOptions,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Rules {
    /// The character's own obstacle, which does not block it.
    obstacle: Option<ObstacleId>,
    /// The blocked cells that the character may cross to leave a wall that was built on it.
    way_out: Vec<NavPos>,
    units: Option<Units>,
    /// Whether corner cutting is turned off because the character is a disc, although its options allow it. A disc
    /// cannot squeeze past a corner.
    keeps_off_corners: bool,
}

/// The cells of the other occupants and their zones of control, as a [`TurnBased`](super::TurnBased) character sees
/// them.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Units {
    pub(crate) allies: Vec<NavPos>,
    pub(crate) enemies: Vec<NavPos>,
    pub(crate) zones: Vec<NavPos>,
    /// A hash of all the inputs that these cells were computed from.
    pub(crate) stamp: u64,
}

impl Exemptions {
    /// The options that the character searches and walks by.
    #[inline]
    pub(crate) fn options<'a>(&'a self, pathfinder: &'a Pathfinder) -> &'a SearchOptions {
        self.0
            .as_ref()
            .map_or(&pathfinder.options, |own| &own.options)
    }

    pub(crate) fn obstacle(&self) -> Option<ObstacleId> {
        self.0.as_ref()?.rules.obstacle
    }

    /// `None` unless the character is turn-based.
    pub(crate) fn units(&self) -> Option<&Units> {
        self.0.as_ref()?.rules.units.as_ref()
    }

    pub(crate) fn has_way_out(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|own| !own.rules.way_out.is_empty())
    }

    /// The options that apply after the character has walked out of a wall.
    pub(crate) fn without_way_out(&self, pathfinder: &Pathfinder) -> SearchOptions {
        let allowed = pathfinder.options.allowed_cells().iter().copied();
        self.options(pathfinder).clone().with_allowed_cells(allowed)
    }

    pub(crate) fn set_obstacle(&mut self, obstacle: Option<ObstacleId>, pathfinder: &Pathfinder) {
        self.edit(pathfinder, |rules| rules.obstacle = obstacle);
    }

    pub(crate) fn set_way_out(&mut self, cells: Vec<NavPos>, pathfinder: &Pathfinder) {
        self.edit(pathfinder, |rules| rules.way_out = cells);
    }

    pub(crate) fn set_units(&mut self, units: Option<Units>, pathfinder: &Pathfinder) {
        self.edit(pathfinder, |rules| rules.units = units);
    }

    /// Recomputes the options after a change to the character's own options, or to its kind of body.
    pub(crate) fn refresh(&mut self, pathfinder: &Pathfinder, is_disc: bool) {
        let cuts_corners = pathfinder.options.corner_cutting() != CornerCutting::Never;
        self.edit(pathfinder, |rules| {
            rules.keeps_off_corners = is_disc && cuts_corners
        });
    }

    fn edit(&mut self, pathfinder: &Pathfinder, edit: impl FnOnce(&mut Rules)) {
        let mut rules = self.0.take().map(|own| own.rules).unwrap_or_default();
        edit(&mut rules);
        self.0 = (rules != Rules::default()).then(|| {
            let options = rules.added_to(&pathfinder.options);
            Box::new(Exempted { rules, options })
        });
    }
}

impl Rules {
    fn added_to(&self, own: &SearchOptions) -> SearchOptions {
        let both = |own: &[NavPos], added: &[NavPos]| [own, added].concat();
        let mut options = (own.clone())
            .with_own_obstacle(self.obstacle.or(own.own_obstacle()))
            .with_allowed_cells(both(own.allowed_cells(), &self.way_out));
        if self.keeps_off_corners {
            options = options.with_corner_cutting(CornerCutting::Never);
        }
        match &self.units {
            Some(units) => options
                .with_blocked_cells(both(own.blocked_cells(), &units.enemies))
                .with_pass_through_cells(both(own.pass_through_cells(), &units.allies))
                .with_zones_of_control(both(own.zones_of_control(), &units.zones)),
            None => options,
        }
    }
}
