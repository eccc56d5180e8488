//! Reading options back.

use super::{Heuristic, SearchOptions};
use crate::{NavPos, ObstacleId};

impl SearchOptions {
    /// The heuristic of plain A*, or `None` if the search method is that of [`optimal`](Self::optimal).
    pub fn heuristic(&self) -> Option<Heuristic> {
        self.heuristic
    }

    /// Whether diagonal steps are taken.
    pub fn diagonals(&self) -> bool {
        self.diagonals
    }

    /// The number of search steps after which a search gives up, or `None` for no limit.
    pub fn max_steps(&self) -> Option<u32> {
        self.max_steps
    }

    /// Whether cells that are not accessible are avoided.
    pub fn accessible_only(&self) -> bool {
        self.accessible_only
    }

    /// Whether outdoor cells are avoided.
    pub fn no_outside(&self) -> bool {
        self.no_outside
    }

    /// Whether stairs are used only when there is no route without them.
    pub fn prefer_elevator(&self) -> bool {
        self.prefer_elevator
    }

    /// The maximum number of floor changes in a route, or `None` for no limit.
    pub fn max_floor_changes(&self) -> Option<u32> {
        self.max_floor_changes
    }

    /// Whether a route leads as near as possible to a target that cannot be reached.
    pub fn nearest(&self) -> bool {
        self.nearest
    }

    /// How many tiles short of its target a route may end.
    pub fn stop_within(&self) -> u32 {
        self.within
    }

    /// The width and height of the walker's footprint, in cells.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// Whether routes are smoothed.
    pub fn smoothing(&self) -> bool {
        self.smoothing
    }

    /// The keys that the walker holds.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(String::as_str)
    }

    /// Each kind of tile for which the walker has its own weight, with that weight.
    pub fn kind_weights(&self) -> impl Iterator<Item = (&str, f64)> {
        self.kind_weights
            .iter()
            .map(|(kind, weight)| (kind.as_str(), *weight))
    }

    /// The kinds of tile that the walker never enters.
    pub fn forbidden_kinds(&self) -> impl Iterator<Item = &str> {
        self.forbidden_kinds.iter().map(String::as_str)
    }

    /// The kinds of tile that the walker treats as passable, not including the breakable kinds.
    pub fn allowed_kinds(&self) -> impl Iterator<Item = &str> {
        self.allowed_kinds.iter().map(String::as_str)
    }

    /// The kinds of tile that the walker may break through.
    pub fn breakable_kinds(&self) -> impl Iterator<Item = &str> {
        self.breakable_kinds.iter().map(String::as_str)
    }

    /// The only kinds of tile that the walker may enter. If there are none, the walker has no such restriction.
    pub fn only_kinds(&self) -> impl Iterator<Item = &str> {
        self.only_kinds.iter().map(String::as_str)
    }

    /// The obstacle that the walker carries, and so can walk through.
    pub fn own_obstacle(&self) -> Option<ObstacleId> {
        self.own_obstacle
    }

    /// The cells that are blocked for this walker only, sorted.
    pub fn blocked_cells(&self) -> &[NavPos] {
        &self.blocked_cells
    }

    /// The cells that are passable for this walker only, sorted.
    pub fn allowed_cells(&self) -> &[NavPos] {
        &self.allowed_cells
    }
}
