use crate::map::{NavPos, weight};

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum RouteOutcome {
    /// The route leads to the target.
    Found,
    /// The target cannot be reached, and the route leads as near as it can.
    /// See [`SearchOptions::with_nearest`](crate::SearchOptions::with_nearest).
    Partial,
    /// There is no route within the options.
    Unreachable,
    /// The target is blocked, or the options exclude it.
    TargetBlocked,
    /// The start or the target is off the map.
    OutOfBounds,
    /// The search ran out of steps. See [`SearchOptions::with_max_steps`](crate::SearchOptions::with_max_steps).
    GaveUp,
    /// The options are out of range or have no meaning on this map.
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

/// The answer to a search.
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

    /// Every tile from the start to the end, both included. With no route there are none.
    pub fn tiles(&self) -> &[NavPos] {
        &self.tiles
    }

    /// [`tiles`](Self::tiles), without a copy.
    pub fn into_tiles(self) -> Vec<NavPos> {
        self.tiles
    }

    /// The tiles to walk between in straight lines: all of them, unless the options ask for smoothing.
    /// Both ends of every link are among them.
    pub fn waypoints(&self) -> &[NavPos] {
        if self.waypoints.is_empty() {
            &self.tiles
        } else {
            &self.waypoints
        }
    }

    /// The indices in [`tiles`](Self::tiles) of those reached by a link and not on foot, in order.
    pub fn link_steps(&self) -> &[usize] {
        &self.link_steps
    }

    /// For each of the [`link_steps`](Self::link_steps), the link that it takes, by its index in
    /// [`NavGrid::links`](crate::NavGrid::links) when the route was found.
    pub fn links(&self) -> &[usize] {
        &self.links
    }

    /// The sum of the costs of the steps from tile to tile, right to one part in a million.
    pub fn total_weight(&self) -> f64 {
        weight::total(self.cost)
    }

    /// How often the route changes floor.
    pub fn floor_changes(&self) -> u32 {
        let changes = |&&step: &&usize| self.tiles[step].floor != self.tiles[step - 1].floor;
        self.link_steps.iter().filter(changes).count() as u32
    }

    /// The steps that the search took.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// Which of the targets the route leads to or towards, by its place in their list.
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
