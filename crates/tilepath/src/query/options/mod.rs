//! Who is walking, and how to search.

mod getters;
mod tactics;

use crate::{CornerCutting, NavPos, ObstacleId};

/// How plain A* estimates the cost of the rest of the way. On a hex grid the last two are both the hex distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Heuristic {
    /// No estimate: Dijkstra's search. Always a cheapest route, and the most tiles visited.
    None,
    /// Columns plus rows. With diagonals it visits the fewest tiles, and a route is at most √2 costlier
    /// than the cheapest. Without them it is exact, and so it is with another
    /// [diagonal cost](SearchOptions::with_diagonal_cost) or with the [fewest turns](SearchOptions::with_fewest_turns).
    #[default]
    Manhattan,
    /// The length of the way on an empty map. Always a cheapest route.
    Diagonal,
}

/// Who is walking, what counts as getting there, and how to search.
///
/// [`default`](Self::default) suits small maps. [`optimal`](Self::optimal) is for big maps and crowds.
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
    /// `None` leaves the method to the library.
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
    /// Plain A* with [`Heuristic::Manhattan`] and diagonals, which gives up after 8000 steps.
    fn default() -> Self {
        Self {
            heuristic: Some(Heuristic::Manhattan),
            max_steps: Some(8000),
            ..Self::optimal()
        }
    }
}

impl SearchOptions {
    /// Always a cheapest route, with no cap on steps, by the fastest method that the map allows.
    ///
    /// That is jump point search on even ground. A [prepared](crate::NavGrid::prepare) map adds landmarks (ALT) and,
    /// where weights vary, Block A*.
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

    /// Searches as [`optimal`](Self::optimal) does, by the same rules as before.
    #[doc(hidden)]
    #[must_use]
    pub fn with_optimal_method(self) -> Self {
        Self {
            heuristic: None,
            max_steps: None,
            ..self
        }
    }

    /// Searches by plain A* with this heuristic.
    #[must_use]
    pub fn with_heuristic(self, heuristic: Heuristic) -> Self {
        Self {
            heuristic: Some(heuristic),
            ..self
        }
    }

    /// Whether a square cell has eight neighbours or four. A hex cell always has six.
    #[must_use]
    pub fn with_diagonals(self, diagonals: bool) -> Self {
        Self { diagonals, ..self }
    }

    /// Gives up after this many steps, or with `None` never.
    #[must_use]
    pub fn with_max_steps(self, steps: impl Into<Option<u32>>) -> Self {
        Self {
            max_steps: steps.into(),
            ..self
        }
    }

    /// Never enters a cell that is not accessible, as stairs are not.
    #[must_use]
    pub fn with_accessible_only(self, accessible_only: bool) -> Self {
        Self {
            accessible_only,
            ..self
        }
    }

    /// Never enters an outside cell.
    #[must_use]
    pub fn with_no_outside(self, no_outside: bool) -> Self {
        Self { no_outside, ..self }
    }

    /// Changes floor by stairs only if there is no route without.
    #[must_use]
    pub fn with_prefer_elevator(self, prefer_elevator: bool) -> Self {
        Self {
            prefer_elevator,
            ..self
        }
    }

    /// Takes the cheapest route among those that change floor at most this often, or with `None` of all.
    #[must_use]
    pub fn with_max_floor_changes(self, changes: impl Into<Option<u32>>) -> Self {
        Self {
            max_floor_changes: changes.into(),
            ..self
        }
    }

    /// For a blocked or unreachable target, goes to the reachable cell of its floor that is nearest to it
    /// in a straight line. The outcome is then [`Partial`](crate::RouteOutcome::Partial).
    #[must_use]
    pub fn with_nearest(self, nearest: bool) -> Self {
        Self { nearest, ..self }
    }

    /// Stops within this many tiles of the target, counted as steps on an empty map.
    /// The target itself may then be blocked.
    #[must_use]
    pub fn with_stop_within(self, tiles: u32) -> Self {
        Self {
            within: tiles,
            ..self
        }
    }

    /// Walks a footprint of `size` × `size` cells, up to 16, addressed by its bottom left cell.
    /// A step costs the highest weight under it. Only square grids have footprints above 1.
    #[must_use]
    pub fn with_size(self, size: u32) -> Self {
        Self { size, ..self }
    }

    /// Lets [`Route::waypoints`](crate::Route::waypoints) skip tiles where a straight line is clear and no costlier.
    #[doc(alias = "any-angle", alias = "theta", alias = "string pulling")]
    #[must_use]
    pub fn with_smoothing(self, smoothing: bool) -> Self {
        Self { smoothing, ..self }
    }

    /// Holds these keys, and no others, to locked cells and links.
    #[must_use]
    pub fn with_keys(self, keys: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            keys: names(keys),
            ..self
        }
    }

    /// Pays this weight for a kind of tile in place of the tile's own. A cell's override still wins.
    #[must_use]
    pub fn with_kind_weight(mut self, kind: impl Into<String>, weight: f64) -> Self {
        let kind = kind.into();
        self.kind_weights.retain(|(other, _)| *other != kind);
        self.kind_weights.push((kind, weight));
        self
    }

    /// Never enters a cell whose deciding tile, or an overlay above it, is of one of these kinds.
    #[must_use]
    pub fn with_forbidden_kinds(self, kinds: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            forbidden_kinds: names(kinds),
            ..self
        }
    }

    /// Treats tiles of these kinds as passable, as a ghost does walls. Obstacles and
    /// [`set_blocked`](crate::NavGrid::set_blocked) still block.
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

    /// Goes through tiles of this kind at this weight, as a raider does walls that it must first break.
    ///
    /// Unlike an [allowed](Self::with_allowed_kinds) kind, it keeps its corners: no diagonal step slips past it.
    #[must_use]
    pub fn with_breakable_kind(mut self, kind: impl Into<String>, weight: f64) -> Self {
        let kind = kind.into();
        self.allowed_kinds.retain(|other| *other != kind);
        self.breakable_kinds.retain(|other| *other != kind);
        self.breakable_kinds.push(kind.clone());
        self.with_kind_weight(kind, weight)
    }

    /// Treats tiles of these kinds as passable and all others as blocked, as a boat does water.
    /// An empty list lifts the rule.
    #[must_use]
    pub fn with_only_kinds(self, kinds: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            only_kinds: names(kinds),
            ..self
        }
    }

    /// Walks through this obstacle, which the walker itself carries.
    #[must_use]
    pub fn with_own_obstacle(self, obstacle: impl Into<Option<ObstacleId>>) -> Self {
        Self {
            own_obstacle: obstacle.into(),
            ..self
        }
    }

    /// Treats these cells as blocked, to learn what building on them would do with no edit.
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

    /// Treats these cells as passable whatever blocks them, as those of a [`way_out`](crate::NavGrid::way_out).
    #[must_use]
    pub fn with_allowed_cells(self, cells: impl IntoIterator<Item = NavPos>) -> Self {
        Self {
            allowed_cells: sorted(cells),
            ..self
        }
    }

    /// Whether the walker has rules of its own for some cells.
    pub(in crate::query) fn has_cell_rules(&self) -> bool {
        !self.blocked_cells.is_empty() || !self.allowed_cells.is_empty()
    }

    /// Whether the walker has rules of its own for some kind of tile.
    pub(in crate::query) fn has_kind_rules(&self) -> bool {
        self.opens_kinds() || !self.kind_weights.is_empty() || !self.forbidden_kinds.is_empty()
    }

    /// Whether the walker may enter cells that others may not.
    pub(in crate::query) fn opens_kinds(&self) -> bool {
        !self.allowed_kinds.is_empty()
            || !self.breakable_kinds.is_empty()
            || !self.only_kinds.is_empty()
    }

    /// How many times as long as a small walker's a step takes with no table, for the cells under the footprint.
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
