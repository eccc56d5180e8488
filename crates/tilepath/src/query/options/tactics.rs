//! The options that tactics games and roguelikes need: rules for diagonals, and rules for cells that apply to one query
//! only.

use super::{SearchOptions, sorted};
use crate::{CornerCutting, NavPos};

impl SearchOptions {
    /// Sets the factor by which a diagonal step multiplies a cell's weight. It must be from 1 to 2, and the default is
    /// √2.
    ///
    /// With a factor of 1, a route takes no more diagonal steps than it needs, so it looks straight. This has no effect
    /// on hex grids, which have no diagonals.
    ///
    /// ```
    /// # use tilepath::{NavGrid, NavPos, SearchOptions};
    /// let king = SearchOptions::optimal().with_diagonal_cost(1.0);
    /// let route = NavGrid::new(8, 8)?.find_route(NavPos::new(0, 0), NavPos::new(7, 4), &king);
    /// assert_eq!(route.total_weight(), 7.0);
    /// # Ok::<(), tilepath::MapError>(())
    /// ```
    #[doc(alias = "chebyshev")]
    #[must_use]
    pub fn with_diagonal_cost(self, diagonal_cost: f64) -> Self {
        Self {
            diagonal_cost,
            ..self
        }
    }

    /// Sets when a diagonal step may pass the corner of a wall. The default is [`CornerCutting::Never`].
    #[must_use]
    pub fn with_corner_cutting(self, corner_cutting: CornerCutting) -> Self {
        Self {
            corner_cutting,
            ..self
        }
    }

    /// Adds a cost to each step or link that ends on one of these cells, for example to avoid danger. Each cost must be
    /// from 0 to 10,000.
    ///
    /// The map is not edited, and walking speeds do not change. If a cell is listed more than once, its costs add up. A
    /// large walker pays the highest extra cost under its footprint. Extra costs count in
    /// [`Route::total_weight`](crate::Route::total_weight) and in a [`MovementRange`](crate::MovementRange).
    #[doc(alias = "influence map", alias = "danger")]
    #[must_use]
    pub fn with_extra_costs(self, cells: impl IntoIterator<Item = (NavPos, f64)>) -> Self {
        let mut extra_costs: Vec<_> = cells.into_iter().collect();
        extra_costs.sort_by_key(|&(cell, _)| cell);
        extra_costs.dedup_by(|later, kept| {
            if later.0 == kept.0 {
                // Keep a negative cost, so that validation sees it. Adding it could give a valid sum.
                kept.1 = if later.1.min(kept.1) < 0.0 {
                    later.1.min(kept.1)
                } else {
                    later.1 + kept.1
                };
            }
            later.0 == kept.0
        });
        Self {
            extra_costs,
            ..self
        }
    }

    /// Sets the cells that stop a walker, such as the cells beside an enemy. A route may end on such a cell, but may
    /// not pass through it. A walker that starts on one may leave it.
    #[doc(alias = "zoc")]
    #[must_use]
    pub fn with_zones_of_control(self, cells: impl IntoIterator<Item = NavPos>) -> Self {
        Self {
            zones_of_control: sorted(cells),
            ..self
        }
    }

    /// Sets the cells that a route may cross but never end on, such as the cells of allies. A
    /// [`MovementRange`](crate::MovementRange) does not list them.
    #[must_use]
    pub fn with_pass_through_cells(self, cells: impl IntoIterator<Item = NavPos>) -> Self {
        Self {
            pass_through_cells: sorted(cells),
            ..self
        }
    }

    /// With `true`, the search chooses a route with the fewest turns among the cheapest routes. The search takes
    /// several times as long. The default is `false`.
    #[must_use]
    pub fn with_fewest_turns(self, fewest_turns: bool) -> Self {
        Self {
            fewest_turns,
            ..self
        }
    }

    /// Whether the options list cells near which the map's tables are not valid.
    pub(in crate::query) fn has_marked_cells(&self) -> bool {
        !self.extra_costs.is_empty() || !self.zones_of_control.is_empty()
    }

    /// The factor by which a diagonal step multiplies a cell's weight.
    pub fn diagonal_cost(&self) -> f64 {
        self.diagonal_cost
    }

    /// When a diagonal step may pass the corner of a wall.
    pub fn corner_cutting(&self) -> CornerCutting {
        self.corner_cutting
    }

    /// Each cell that has an extra cost, with that cost, sorted by position.
    pub fn extra_costs(&self) -> &[(NavPos, f64)] {
        &self.extra_costs
    }

    /// The cells that a route may end on but not pass through, sorted.
    pub fn zones_of_control(&self) -> &[NavPos] {
        &self.zones_of_control
    }

    /// The cells that a route may cross but not end on, sorted.
    pub fn pass_through_cells(&self) -> &[NavPos] {
        &self.pass_through_cells
    }

    /// Whether a search chooses the route with the fewest turns among the cheapest routes.
    pub fn fewest_turns(&self) -> bool {
        self.fewest_turns
    }
}
