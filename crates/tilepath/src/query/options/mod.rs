//! The options of a query: the walker's rules, and the search method.

mod getters;
mod tactics;

use crate::{CornerCutting, NavPos, ObstacleId};

/// How plain A* estimates the remaining cost to the target. On a hex grid, `Manhattan` and `Diagonal` are both the hex
/// distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Heuristic {
    /// No estimate, which makes the search Dijkstra's algorithm. It always finds a cheapest route, and usually visits
    /// the most cells.
    None,
    /// The number of columns plus the number of rows to the target.
    ///
    /// With diagonal steps it overestimates, so a route may cost up to √2 times as much as the cheapest. It
    /// finds a cheapest route if diagonals are off, if the [diagonal cost](SearchOptions::with_diagonal_cost) is not
    /// the default, or with the [fewest turns](SearchOptions::with_fewest_turns) option.
    #[default]
    Manhattan,
    /// The length of the shortest route on an empty map. It always finds a cheapest route.
    Diagonal,
}

/// The options of a query: the walker's rules, where a route may end, and the search method.
///
/// The *walker* is whoever the query is for. A *search step* is a unit of search work, about that of expanding one
/// cell. A *kind* is the name of a [`Tile`](crate::Tile).
///
/// [`default`](Self::default) is for small maps. [`optimal`](Self::optimal) is for big maps and crowds. A method that
/// takes a list replaces the previous list.
///
/// The methods do not validate their values. A search with an invalid value ends in
/// [`InvalidOptions`](crate::RouteOutcome::InvalidOptions), and [`check_options`](crate::NavGrid::check_options) says
/// why.
///
/// ```
/// use tilepath::SearchOptions;
///
/// let wheelchair = SearchOptions::optimal().with_accessible_only(true).with_prefer_elevator(true);
/// let boat = SearchOptions::optimal().with_only_kinds(["water", "bridge"]);
/// let guard = SearchOptions::default().with_keys(["brass"]).with_kind_weight("road", 0.5);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SearchOptions {
    /// `None` lets the library choose the search method.
    pub(crate) heuristic: Option<Heuristic>,
    pub(crate) diagonals: bool,
    pub(crate) max_steps: Option<u32>,
    pub(crate) accessible_only: bool,
    pub(crate) no_outside: bool,
    pub(crate) prefer_elevator: bool,
    pub(crate) max_floor_changes: Option<u32>,
    pub(crate) nearest: bool,
    pub(crate) within: u32,
    pub(crate) size: u32,
    pub(crate) smoothing: bool,
    pub(crate) keys: Vec<String>,
    pub(crate) kind_weights: Vec<(String, f64)>,
    pub(crate) forbidden_kinds: Vec<String>,
    pub(crate) allowed_kinds: Vec<String>,
    /// No kind is both allowed and breakable.
    pub(crate) breakable_kinds: Vec<String>,
    pub(crate) only_kinds: Vec<String>,
    pub(crate) own_obstacle: Option<ObstacleId>,
    /// The lists of cells are sorted, and name no cell twice.
    pub(crate) blocked_cells: Vec<NavPos>,
    pub(crate) allowed_cells: Vec<NavPos>,
    pub(crate) zones_of_control: Vec<NavPos>,
    pub(crate) pass_through_cells: Vec<NavPos>,
    pub(crate) extra_costs: Vec<(NavPos, f64)>,
    pub(crate) diagonal_cost: f64,
    pub(crate) corner_cutting: CornerCutting,
    pub(crate) fewest_turns: bool,
}

impl Default for SearchOptions {
    /// Plain A* with [`Heuristic::Manhattan`] and diagonal steps. The search gives up after 8000 search steps.
    fn default() -> Self {
        Self {
            heuristic: Some(Heuristic::Manhattan),
            max_steps: Some(8000),
            ..Self::optimal()
        }
    }
}

impl SearchOptions {
    /// Options that always find a cheapest route, by the fastest method that the map allows. There is no limit on
    /// search steps.
    ///
    /// The method is jump point search where weights are uniform. On a [prepared](crate::NavGrid::prepare) map it also
    /// uses landmarks (ALT), and Block A* where weights vary.
    #[doc(alias = "jump point search", alias = "jps", alias = "astar")]
    pub const fn optimal() -> Self {
        Self {
            heuristic: None,
            diagonals: true,
            max_steps: None,
            accessible_only: false,
            no_outside: false,
            prefer_elevator: false,
            max_floor_changes: None,
            nearest: false,
            within: 0,
            size: 1,
            smoothing: false,
            keys: Vec::new(),
            kind_weights: Vec::new(),
            forbidden_kinds: Vec::new(),
            allowed_kinds: Vec::new(),
            breakable_kinds: Vec::new(),
            only_kinds: Vec::new(),
            own_obstacle: None,
            blocked_cells: Vec::new(),
            allowed_cells: Vec::new(),
            zones_of_control: Vec::new(),
            pass_through_cells: Vec::new(),
            extra_costs: Vec::new(),
            diagonal_cost: std::f64::consts::SQRT_2,
            corner_cutting: CornerCutting::Never,
            fewest_turns: false,
        }
    }

    /// Switches to the search method of [`optimal`](Self::optimal), with no limit on search steps. The walker's rules
    /// do not change.
    #[doc(hidden)]
    #[must_use]
    pub fn with_optimal_method(self) -> Self {
        Self {
            heuristic: None,
            max_steps: None,
            ..self
        }
    }

    /// Searches by plain A* with this heuristic, even if the options started from [`optimal`](Self::optimal).
    #[must_use]
    pub fn with_heuristic(self, heuristic: Heuristic) -> Self {
        Self {
            heuristic: Some(heuristic),
            ..self
        }
    }

    /// Sets whether the walker takes diagonal steps. The default is `true`.
    ///
    /// A square cell has eight neighbours with diagonals, and four without. A hex cell always has six.
    #[must_use]
    pub fn with_diagonals(self, diagonals: bool) -> Self {
        Self { diagonals, ..self }
    }

    /// Sets the number of search steps after which a search ends in [`GaveUp`](crate::RouteOutcome::GaveUp). `None`
    /// means no limit.
    ///
    /// This limits the search's work, and not the length of the route. It is 8000 in [`default`](Self::default) and
    /// `None` in [`optimal`](Self::optimal).
    #[must_use]
    pub fn with_max_steps(self, steps: impl Into<Option<u32>>) -> Self {
        Self {
            max_steps: steps.into(),
            ..self
        }
    }

    /// With `true`, the walker never enters a cell that is not [accessible](crate::Tile::with_accessible), such as
    /// stairs. The default is `false`.
    #[must_use]
    pub fn with_accessible_only(self, accessible_only: bool) -> Self {
        Self {
            accessible_only,
            ..self
        }
    }

    /// With `true`, the walker never enters an [outdoor](crate::Tile::with_outside) cell. The default is `false`.
    #[must_use]
    pub fn with_no_outside(self, no_outside: bool) -> Self {
        Self { no_outside, ..self }
    }

    /// With `true`, the walker changes floor by stairs only if there is no route without stairs. The default is
    /// `false`.
    #[must_use]
    pub fn with_prefer_elevator(self, prefer_elevator: bool) -> Self {
        Self {
            prefer_elevator,
            ..self
        }
    }

    /// Limits how many times a route may change floor. The search finds the cheapest route within the limit. The
    /// default is `None`, which means no limit.
    #[must_use]
    pub fn with_max_floor_changes(self, changes: impl Into<Option<u32>>) -> Self {
        Self {
            max_floor_changes: changes.into(),
            ..self
        }
    }

    /// With `true`, a search for a blocked or unreachable target returns a route that leads as near as possible. The
    /// default is `false`.
    ///
    /// The route ends at the reachable cell of the target's floor that is nearest to the target in a straight line. The
    /// outcome is then [`Partial`](crate::RouteOutcome::Partial).
    #[must_use]
    pub fn with_nearest(self, nearest: bool) -> Self {
        Self { nearest, ..self }
    }

    /// Ends the route within this many tiles of the target. The default is 0.
    ///
    /// The distance is counted as moves on an empty map, so walls in between are ignored. With a distance above 0, the
    /// target itself may be blocked.
    #[must_use]
    pub fn with_stop_within(self, tiles: u32) -> Self {
        Self {
            within: tiles,
            ..self
        }
    }

    /// Gives the walker a footprint of `size` × `size` cells. The default is 1.
    ///
    /// The walker's position is the footprint's bottom left cell. A step costs the highest weight under the footprint.
    /// The size must be from 1 to 16, and a size above 1 needs a [`Square`](crate::GridShape::Square) grid.
    #[must_use]
    pub fn with_size(self, size: u32) -> Self {
        Self { size, ..self }
    }

    /// With `true`, [`Route::waypoints`](crate::Route::waypoints) skips cells wherever a straight line is clear and is
    /// not more expensive. This gives any-angle movement. The default is `false`.
    #[doc(alias = "any-angle", alias = "theta", alias = "string pulling")]
    #[must_use]
    pub fn with_smoothing(self, smoothing: bool) -> Self {
        Self { smoothing, ..self }
    }

    /// Sets the keys that the walker holds. They open locked cells, edges and links.
    #[must_use]
    pub fn with_keys(self, keys: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            keys: names(keys),
            ..self
        }
    }

    /// Sets the weight that this walker pays for one kind of tile, instead of the tile's weight.
    ///
    /// It applies where the cell's [deciding tile](crate::Collision), or an overlay above it, is of this kind. A weight
    /// from [`set_weight`](crate::NavGrid::set_weight) takes precedence. The weight must be from 0.01 to 10,000.
    #[must_use]
    pub fn with_kind_weight(mut self, kind: impl Into<String>, weight: f64) -> Self {
        let kind = kind.into();
        self.kind_weights.retain(|(other, _)| *other != kind);
        self.kind_weights.push((kind, weight));
        self
    }

    /// Sets the kinds of tile that the walker never enters. A cell is forbidden if its
    /// [deciding tile](crate::Collision), or an overlay above it, is of one of these kinds.
    #[must_use]
    pub fn with_forbidden_kinds(self, kinds: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            forbidden_kinds: names(kinds),
            ..self
        }
    }

    /// Treats tiles of these kinds as passable, for example walls for a ghost. Obstacles and
    /// [`set_blocked`](crate::NavGrid::set_blocked) still block the walker.
    #[must_use]
    pub fn with_allowed_kinds(self, kinds: impl IntoIterator<Item: Into<String>>) -> Self {
        let mut allowed_kinds = Vec::new();
        for kind in names(kinds) {
            if !allowed_kinds.contains(&kind) && !self.breakable_kinds.contains(&kind) {
                allowed_kinds.push(kind);
            }
        }
        Self {
            allowed_kinds,
            ..self
        }
    }

    /// Lets the walker pass through tiles of this kind at this weight, for example walls that a raider must first
    /// break.
    ///
    /// Unlike an [allowed](Self::with_allowed_kinds) kind, a breakable tile still counts as a wall for
    /// [corner cutting](Self::with_corner_cutting). So by default no diagonal step passes its corner.
    #[must_use]
    pub fn with_breakable_kind(mut self, kind: impl Into<String>, weight: f64) -> Self {
        let kind = kind.into();
        self.allowed_kinds.retain(|other| *other != kind);
        self.breakable_kinds.retain(|other| *other != kind);
        self.breakable_kinds.push(kind.clone());
        self.with_kind_weight(kind, weight)
    }

    /// Treats tiles of these kinds as passable and all other tiles as blocked, for example water for a boat. An empty
    /// list removes the restriction.
    #[must_use]
    pub fn with_only_kinds(self, kinds: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            only_kinds: names(kinds),
            ..self
        }
    }

    /// Lets the walker pass through this obstacle, which the walker itself carries. A cell that another obstacle also
    /// covers stays blocked.
    #[must_use]
    pub fn with_own_obstacle(self, obstacle: impl Into<Option<ObstacleId>>) -> Self {
        Self {
            own_obstacle: obstacle.into(),
            ..self
        }
    }

    /// Treats these cells as blocked for this walker only. Use it to test the effect of building on them without
    /// editing the map.
    ///
    /// ```
    /// # use tilepath::{NavGrid, NavPos, SearchOptions};
    /// let grid = NavGrid::new(5, 2)?;
    /// let (gate, keep) = (NavPos::new(0, 0), NavPos::new(4, 0));
    /// let tower = [NavPos::new(2, 0), NavPos::new(2, 1)];
    /// assert!(!grid.reachable(gate, keep, &SearchOptions::optimal().with_blocked_cells(tower)));
    /// # Ok::<(), tilepath::MapError>(())
    /// ```
    #[must_use]
    pub fn with_blocked_cells(self, cells: impl IntoIterator<Item = NavPos>) -> Self {
        Self {
            blocked_cells: sorted(cells),
            ..self
        }
    }

    /// Treats these cells as passable for this walker only, whatever blocks them on the map.
    /// [`way_out`](crate::NavGrid::way_out) returns such cells.
    ///
    /// [`with_blocked_cells`](Self::with_blocked_cells) takes precedence.
    #[must_use]
    pub fn with_allowed_cells(self, cells: impl IntoIterator<Item = NavPos>) -> Self {
        Self {
            allowed_cells: sorted(cells),
            ..self
        }
    }

    /// Whether the options list any blocked or allowed cells.
    pub(in crate::query) fn has_cell_rules(&self) -> bool {
        !self.blocked_cells.is_empty() || !self.allowed_cells.is_empty()
    }

    /// Whether the options have a rule for any kind of tile.
    pub(in crate::query) fn has_kind_rules(&self) -> bool {
        self.opens_kinds() || !self.kind_weights.is_empty() || !self.forbidden_kinds.is_empty()
    }

    /// Whether the walker may enter cells that others may not.
    pub(in crate::query) fn opens_kinds(&self) -> bool {
        !self.allowed_kinds.is_empty()
            || !self.breakable_kinds.is_empty()
            || !self.only_kinds.is_empty()
    }

    /// How many times as long a search step takes for this footprint as for a one-cell walker, when no table can be
    /// used.
    pub(in crate::query) fn work_per_step(&self) -> u32 {
        match self.size.min(super::checks::MAX_SIZE) {
            0 | 1 => 1,
            size => 1 + (size + 2).pow(2) / 16,
        }
    }
}

fn names(names: impl IntoIterator<Item: Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

fn sorted(cells: impl IntoIterator<Item = NavPos>) -> Vec<NavPos> {
    let cells: std::collections::BTreeSet<_> = cells.into_iter().collect();
    cells.into_iter().collect()
}
