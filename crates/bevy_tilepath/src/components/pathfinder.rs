//! How a character searches.

use bevy::prelude::*;
use tilepath::SearchOptions;

/// Where a character may walk, and how it searches.
///
/// The default takes 10 steps a tick and gives up after 8000, which suits small maps.
/// [`optimal`](Self::optimal) is for big maps and crowds.
#[doc(alias = "agent")]
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_tilepath::character::pathfinder"]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pathfinder {
    /// The character's rules and method. A change starts a new search, unless it has arrived at its target.
    pub options: SearchOptions,
    /// The most steps that its search takes in a tick, if the [`SearchBudget`](crate::SearchBudget) has them.
    pub steps_per_tick: u32,
    /// How near to a tile's centre, in world units, it turns to the next. More than the default cuts corners.
    pub min_dist_to_move_next_target: f32,
    /// The seconds that it waits at an instant link that has no [pause](tilepath::Link::with_pause) of its own.
    pub link_pause: f32,
    /// Whether it reads its route from a [`FlowField`](crate::FlowField) shared with all who have the same
    /// targets and options. That pays for a crowd. It costs a search of the whole map, which only the shared
    /// budget bounds.
    pub flow_field: bool,
    /// Whether [`Path::visited`](crate::Path::visited) is kept.
    pub record_visited: bool,
}

impl Default for Pathfinder {
    fn default() -> Self {
        Self {
            options: SearchOptions::default(),
            steps_per_tick: 10,
            min_dist_to_move_next_target: 0.02,
            link_pause: 0.5,
            flow_field: false,
            record_visited: false,
        }
    }
}

impl Pathfinder {
    /// Always a cheapest route, as soon as the shared [`SearchBudget`](crate::SearchBudget) allows.
    pub fn optimal() -> Self {
        Self::default()
            .with_options(SearchOptions::optimal())
            .with_steps_per_tick(u32::MAX)
    }

    /// Sets [`options`](Self::options).
    #[must_use]
    pub fn with_options(self, options: SearchOptions) -> Self {
        Self { options, ..self }
    }

    /// Sets [`steps_per_tick`](Self::steps_per_tick).
    #[must_use]
    pub fn with_steps_per_tick(self, steps_per_tick: u32) -> Self {
        Self {
            steps_per_tick,
            ..self
        }
    }

    /// Sets [`min_dist_to_move_next_target`](Self::min_dist_to_move_next_target).
    #[must_use]
    pub fn with_min_dist(self, distance: f32) -> Self {
        Self {
            min_dist_to_move_next_target: distance,
            ..self
        }
    }

    /// Sets [`link_pause`](Self::link_pause).
    #[must_use]
    pub fn with_link_pause(self, link_pause: f32) -> Self {
        Self { link_pause, ..self }
    }

    /// Sets [`flow_field`](Self::flow_field).
    #[must_use]
    pub fn with_flow_field(self, flow_field: bool) -> Self {
        Self { flow_field, ..self }
    }

    /// Sets [`record_visited`](Self::record_visited).
    #[must_use]
    pub fn with_record_visited(self, record_visited: bool) -> Self {
        Self {
            record_visited,
            ..self
        }
    }
}

/// While a character has this, it neither searches nor follows its path.
///
/// It brakes, unless the game steers its [`MovingBehaviour`](crate::MovingBehaviour). Once this is
/// removed it goes on to its target from wherever it then is.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath::character::pathfinder"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PathfindingPaused;

/// Makes a character search again when an edit may have opened a cheaper route, and take that if there is one.
///
/// It walks on meanwhile, and searches at most once for each tile and only when no other request waits.
/// [`ComputedPath`](crate::ComputedPath) fires only for a route that it takes.
///
/// ```
/// # use bevy_tilepath::prelude::*;
/// let raider = (TargetPos::destination("Store"), Pathfinder::optimal(), TakeShortcuts);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TakeShortcuts;
