//! Reading options back.

use super::{Heuristic, SearchOptions};
use crate::{NavPos, ObstacleId};

impl SearchOptions {
    /// The heuristic of plain A*, or `None` where the method is [`optimal`](Self::optimal)'s.
    pub fn heuristic(&self) -> Option<Heuristic> {
        self.heuristic
    }

    /// Whether diagonal steps are taken.
    pub fn diagonals(&self) -> bool {
        self.diagonals
    }

    /// The steps after which a search gives up.
    pub fn max_steps(&self) -> Option<u32> {
        self.max_steps
    }

    /// Whether cells that are not accessible are avoided.
    pub fn accessible_only(&self) -> bool {
        self.accessible_only
    }

    /// Whether outside cells are avoided.
    pub fn no_outside(&self) -> bool {
        self.no_outside
    }

    /// Whether stairs are a last resort.
    pub fn prefer_elevator(&self) -> bool {
        self.prefer_elevator
    }

    /// The most that a route changes floor.
    pub fn max_floor_changes(&self) -> Option<u32> {
        self.max_floor_changes
    }

    /// Whether a target that cannot be reached is approached.
    pub fn nearest(&self) -> bool {
        self.nearest
    }

    /// How many tiles short of its target a route may end.
    pub fn stop_within(&self) -> u32 {
        self.within
    }

    /// The side of the footprint.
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

    /// The kinds that the walker has a weight of its own for.
    pub fn kind_weights(&self) -> impl Iterator<Item = (&str, f64)> {
        self.kind_weights
            .iter()
            .map(|(kind, weight)| (kind.as_str(), *weight))
    }

    /// The kinds that the walker never enters.
    pub fn forbidden_kinds(&self) -> impl Iterator<Item = &str> {
        self.forbidden_kinds.iter().map(String::as_str)
    }

    /// The kinds that are passable to the walker, but for the breakable ones.
    pub fn allowed_kinds(&self) -> impl Iterator<Item = &str> {
        self.allowed_kinds.iter().map(String::as_str)
    }

    /// The kinds that the walker may break through.
    pub fn breakable_kinds(&self) -> impl Iterator<Item = &str> {
        self.breakable_kinds.iter().map(String::as_str)
    }

    /// The kinds that the walker keeps to. With none, it keeps to no kind.
    pub fn only_kinds(&self) -> impl Iterator<Item = &str> {
        self.only_kinds.iter().map(String::as_str)
    }

    /// The obstacle that the walker carries.
    pub fn own_obstacle(&self) -> Option<ObstacleId> {
        self.own_obstacle
    }

    /// The cells that are blocked to the walker alone.
    pub fn blocked_cells(&self) -> &[NavPos] {
        &self.blocked_cells
    }

    /// The cells that are passable to the walker alone.
    pub fn allowed_cells(&self) -> &[NavPos] {
        &self.allowed_cells
    }
}
