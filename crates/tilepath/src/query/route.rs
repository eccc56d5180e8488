use crate::map::{NavPos, weight};

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum RouteOutcome {
    /// The route leads to the target.
    Found,
    /// The target cannot be reached, and the route leads as near to it as possible. See
    /// [`SearchOptions::with_nearest`](crate::SearchOptions::with_nearest).
    Partial,
    /// There is no route that the options allow.
    Unreachable,
    /// The target is blocked, or the options exclude it.
    TargetBlocked,
    /// The start or the target is off the map.
    OutOfBounds,
    /// The search reached its limit on search steps, so a route may still exist. See
    /// [`SearchOptions::with_max_steps`](crate::SearchOptions::with_max_steps).
    GaveUp,
    /// An option is out of range, or is not available on this map.
    /// [`NavGrid::check_options`](crate::NavGrid::check_options) says why.
    InvalidOptions,
}

impl std::fmt::Display for RouteOutcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Found => "a route was found",
            Self::Partial => "the route only leads near the target",
            Self::Unreachable => "no route leads to the target",
            Self::TargetBlocked => "the target is blocked, or excluded by the options",
            Self::OutOfBounds => "the start or the target is off the map",
            Self::GaveUp => "the search ran out of steps",
            Self::InvalidOptions => "the search options do not suit the map",
        })
    }
}

/// The result of a search: its outcome and, if it found a route, the route's cells and cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub(super) outcome: RouteOutcome,
    pub(super) tiles: Vec<NavPos>,
    pub(super) link_steps: Vec<usize>,
    pub(super) links: Vec<usize>,
    /// Empty unless the route was smoothed.
    pub(super) waypoints: Vec<NavPos>,
    pub(super) cost: u64,
    pub(super) steps: u32,
    pub(super) target: Option<usize>,
}

impl Route {
    pub(super) fn empty(outcome: RouteOutcome) -> Self {
        let (tiles, link_steps, links, waypoints) = Default::default();
        Self {
            outcome,
            tiles,
            link_steps,
            links,
            waypoints,
            cost: 0,
            steps: 0,
            target: None,
        }
    }

    /// How the search ended.
    pub fn outcome(&self) -> RouteOutcome {
        self.outcome
    }

    /// Whether the route leads all the way to the target.
    pub fn found(&self) -> bool {
        self.outcome == RouteOutcome::Found
    }

    /// Every cell of the route, including the start and the end. It is empty if there is no route.
    pub fn tiles(&self) -> &[NavPos] {
        &self.tiles
    }

    /// Returns the [`tiles`](Self::tiles) as a `Vec`, without copying them.
    pub fn into_tiles(self) -> Vec<NavPos> {
        self.tiles
    }

    /// The cells to walk between in straight lines. Without [smoothing](crate::SearchOptions::with_smoothing), they are
    /// the same as [`tiles`](Self::tiles). Both ends of every link are included.
    pub fn waypoints(&self) -> &[NavPos] {
        if self.waypoints.is_empty() {
            &self.tiles
        } else {
            &self.waypoints
        }
    }

    /// The indices in [`tiles`](Self::tiles) of the cells that are reached by a link and not on foot, in ascending
    /// order.
    pub fn link_steps(&self) -> &[usize] {
        &self.link_steps
    }

    /// The link that each of the [`link_steps`](Self::link_steps) takes. Each is an index into
    /// [`NavGrid::links`](crate::NavGrid::links) as that list was when the route was found.
    pub fn links(&self) -> &[usize] {
        &self.links
    }

    /// The total cost of the route's steps and links, accurate to one part in a million. Smoothing does not change it.
    pub fn total_weight(&self) -> f64 {
        weight::total(self.cost)
    }

    /// How many times the route changes floor.
    pub fn floor_changes(&self) -> u32 {
        let changes = |&&step: &&usize| self.tiles[step].floor != self.tiles[step - 1].floor;
        self.link_steps.iter().filter(changes).count() as u32
    }

    /// The number of search steps that the search took. This is a measure of work, and not the length of the route.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// The index of the target or goal that the route leads to or towards, in the list that was given to the search. It
    /// is `None` if there is no route, or if the route came from a [`MovementRange`](crate::MovementRange).
    pub fn target_index(&self) -> Option<usize> {
        self.target
    }

    /// Adds a tile to the end.
    pub(super) fn push(&mut self, tile: NavPos, by_link: bool) {
        if by_link {
            self.link_steps.push(self.tiles.len());
        }
        self.tiles.push(tile);
    }

    /// Each pair of consecutive tiles, and whether a link joins them.
    pub(super) fn moves(&self) -> impl Iterator<Item = (NavPos, NavPos, bool)> {
        let by_link = |step: usize| self.link_steps.binary_search(&step).is_ok();
        (1..self.tiles.len())
            .map(move |step| (self.tiles[step - 1], self.tiles[step], by_link(step)))
    }
}
