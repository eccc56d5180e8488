//! How a character searches.

use bevy::prelude::*;
use tilepath::SearchOptions;

/// A character's search settings: where it may walk, and how its routes are found.
///
/// By default, a search takes 10 search steps per tick and gives up after 8000, which suits small maps. For big maps
/// and crowds, use [`optimal`](Self::optimal).
#[doc(alias = "agent")]
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_tilepath::character::pathfinder"]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pathfinder {
    /// The rules for where the character may walk, and the search method.
    ///
    /// Changing them starts a new search, unless the character has arrived at its target.
    pub options: SearchOptions,
    /// The most search steps that the character's search takes in one tick. The default is 10.
    ///
    /// The shared [`SearchBudget`](crate::SearchBudget) may allow fewer. With 0, the character gets no route and a
    /// warning is logged.
    pub steps_per_tick: u32,
    /// How near the character must come to a cell's centre before it turns towards the next cell, in world units.
    ///
    /// The default is 0.02. A larger distance makes the character cut corners.
    pub min_dist_to_move_next_target: f32,
    /// How long the character waits at an instant link, in seconds. The default is 0.5.
    ///
    /// A link that has [its own pause](tilepath::Link::with_pause) uses that pause instead.
    pub link_pause: f32,
    /// Whether the character reads its route from a shared [`FlowField`](crate::FlowField). The default is `false`.
    ///
    /// All characters with the same targets and options share one field, which saves time for a crowd. Building a field
    /// takes a search of the whole map. Only the shared [`SearchBudget`](crate::SearchBudget) limits that search.
    pub flow_field: bool,
    /// Whether searches record the cells that they examine in [`Path::visited`](crate::Path::visited). The default is
    /// `false`.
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
    /// Creates settings that always find a cheapest route, as fast as the shared [`SearchBudget`](crate::SearchBudget)
    /// allows.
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

/// Pauses a character: while it has this component, it neither searches nor follows its path.
///
/// The character brakes, unless the game steers it through its [`MovingBehaviour`](crate::MovingBehaviour). When the
/// component is removed, the character continues to its target from wherever it is.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath::character::pathfinder"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PathfindingPaused;

/// Makes a character search again when an edit may have opened a cheaper route, and switch to that route if there is
/// one.
///
/// The character keeps walking during the search. It searches at most once for each cell that it walks, and only while
/// the search would not delay other requests. [`ComputedPath`](crate::ComputedPath) fires only if the character
/// switches to the new route.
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
