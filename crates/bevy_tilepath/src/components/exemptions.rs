//! The cells that the plugin lets one character through, whatever its `Pathfinder` says.

use bevy::prelude::*;
use tilepath::{NavPos, ObstacleId, SearchOptions};

use super::Pathfinder;

/// The obstacle that a character carries, and its way out of what was built on it. Nearly all have neither.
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
    obstacle: Option<ObstacleId>,
    way_out: Vec<NavPos>,
    /// The character's own options with these two added.
    options: SearchOptions,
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
        self.0.as_ref()?.obstacle
    }

    pub(crate) fn has_way_out(&self) -> bool {
        self.0.as_ref().is_some_and(|own| !own.way_out.is_empty())
    }

    /// The options that hold once the character has walked out.
    pub(crate) fn without_way_out(&self, pathfinder: &Pathfinder) -> SearchOptions {
        let (options, obstacle) = (pathfinder.options.clone(), self.obstacle());
        let obstacle = obstacle.or(options.own_obstacle());
        options.with_own_obstacle(obstacle)
    }

    pub(crate) fn set_obstacle(&mut self, obstacle: Option<ObstacleId>, pathfinder: &Pathfinder) {
        let way_out = self.0.take().map(|own| own.way_out).unwrap_or_default();
        self.set(obstacle, way_out, pathfinder);
    }

    pub(crate) fn set_way_out(&mut self, cells: Vec<NavPos>, pathfinder: &Pathfinder) {
        self.set(self.obstacle(), cells, pathfinder);
    }

    /// Follows a change of the character's own options.
    pub(crate) fn refresh(&mut self, pathfinder: &Pathfinder) {
        self.set_obstacle(self.obstacle(), pathfinder);
    }

    fn set(&mut self, obstacle: Option<ObstacleId>, way_out: Vec<NavPos>, pathfinder: &Pathfinder) {
        let own = &pathfinder.options;
        self.0 = (obstacle.is_some() || !way_out.is_empty()).then(|| {
            let options = (own.clone())
                .with_own_obstacle(obstacle.or(own.own_obstacle()))
                .with_allowed_cells(own.allowed_cells().iter().chain(&way_out).copied());
            Box::new(Exempted {
                obstacle,
                way_out,
                options,
            })
        });
    }
}
