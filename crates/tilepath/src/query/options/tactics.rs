//! The options that tactics games and roguelikes need: rules for diagonals, and cells that count for one search alone.

use super::{SearchOptions, sorted};
use crate::{CornerCutting, NavPos};

impl SearchOptions {
    /// Multiplies the weight of a diagonal step by this, from 1 to 2, in place of √2.
    ///
    /// Where it is 1, a route takes no more diagonals than it needs, so it looks straight. Hexagons have no diagonals.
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

    /// Says when a diagonal step may pass the corner of a wall. By default it never does.
    #[must_use]
    pub fn with_corner_cutting(self, corner_cutting: CornerCutting) -> Self {
        Self {
            corner_cutting,
            ..self
        }
    }

    /// Adds a cost, from 0 to 10,000, to each step or link into a cell, as for danger or a dislike.
    ///
    /// The map is not edited, and no speed changes. The costs for one cell add up, and a footprint pays the highest under
    /// it. They count in [`Route::total_weight`](crate::Route::total_weight) and in a range.
    #[doc(alias = "influence map", alias = "danger")]
    #[must_use]
    pub fn with_extra_costs(self, cells: impl IntoIterator<Item = (NavPos, f64)>) -> Self {
        let mut extra_costs: Vec<_> = cells.into_iter().collect();
        extra_costs.sort_by_key(|&(cell, _)| cell);
        extra_costs.dedup_by(|later, kept| {
            if later.0 == kept.0 {
                // A cost that is not allowed must not hide in a sum that is.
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

    /// Lets a route enter these cells only as its last, as those beside an enemy. A walker may leave one that it starts on.
    #[doc(alias = "zoc")]
    #[must_use]
    pub fn with_zones_of_control(self, cells: impl IntoIterator<Item = NavPos>) -> Self {
        Self {
            zones_of_control: sorted(cells),
            ..self
        }
    }

    /// Lets a route cross these cells but never end on one, as those of allies. A range leaves them out.
    #[must_use]
    pub fn with_pass_through_cells(self, cells: impl IntoIterator<Item = NavPos>) -> Self {
        Self {
            pass_through_cells: sorted(cells),
            ..self
        }
    }

    /// Of the cheapest routes, takes one with the fewest turns. The search takes several times as long.
    #[must_use]
    pub fn with_fewest_turns(self, fewest_turns: bool) -> Self {
        Self {
            fewest_turns,
            ..self
        }
    }

    /// Whether the walker lists cells that the map's tables do not hold near.
    pub(in crate::query) fn has_marked_cells(&self) -> bool {
        !self.extra_costs.is_empty() || !self.zones_of_control.is_empty()
    }

    /// What a diagonal step multiplies a weight by.
    pub fn diagonal_cost(&self) -> f64 {
        self.diagonal_cost
    }

    /// When a diagonal step may pass the corner of a wall.
    pub fn corner_cutting(&self) -> CornerCutting {
        self.corner_cutting
    }

    /// The cells that cost the walker more, in order.
    pub fn extra_costs(&self) -> &[(NavPos, f64)] {
        &self.extra_costs
    }

    /// The cells that end a move, in order.
    pub fn zones_of_control(&self) -> &[NavPos] {
        &self.zones_of_control
    }

    /// The cells that no route ends on, in order.
    pub fn pass_through_cells(&self) -> &[NavPos] {
        &self.pass_through_cells
    }

    /// Whether routes have the fewest turns.
    pub fn fewest_turns(&self) -> bool {
        self.fewest_turns
    }
}
