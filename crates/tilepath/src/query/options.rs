use crate::ObstacleId;

/// How plain A* estimates the cost of the rest of the way. On a hex grid the last two are both the hex distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "bevy_reflect_0_19", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "bevy_reflect_0_19", type_path = "tilepath::query::options")]
#[non_exhaustive]
pub enum Heuristic {
    /// No estimate: Dijkstra's search. Always a cheapest route, and the most tiles visited.
    None,
    /// Columns plus rows. With diagonals it visits the fewest tiles, and a route is at most √2 costlier
    /// than the cheapest. Without them it is exact.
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
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default)
)]
#[cfg_attr(feature = "bevy_reflect_0_19", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "bevy_reflect_0_19", type_path = "tilepath::query::options")]
pub struct SearchOptions {
    /// `None` leaves the method to the library.
    pub(super) heuristic: Option<Heuristic>,
    pub(super) diagonals: bool,
    pub(super) max_steps: Option<u32>,
    pub(super) accessible_only: bool,
    pub(super) no_outside: bool,
    pub(super) prefer_elevator: bool,
    pub(super) max_floor_changes: Option<u32>,
    pub(super) nearest: bool,
    pub(super) within: u32,
    pub(super) size: u32,
    pub(super) smoothing: bool,
    pub(super) keys: Vec<String>,
    pub(super) kind_weights: Vec<(String, f64)>,
    pub(super) forbidden_kinds: Vec<String>,
    pub(super) allowed_kinds: Vec<String>,
    pub(super) only_kinds: Vec<String>,
    /// Obstacles are never saved, so neither is this.
    #[cfg_attr(feature = "serde", serde(skip))]
    #[cfg_attr(feature = "bevy_reflect_0_19", reflect(ignore, clone))]
    pub(super) own_obstacle: Option<ObstacleId>,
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
            only_kinds: Vec::new(),
            own_obstacle: None,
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
        Self {
            allowed_kinds: names(kinds),
            ..self
        }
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

    /// Whether a target that cannot be reached is approached.
    pub fn nearest(&self) -> bool {
        self.nearest
    }

    /// The side of the footprint.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The obstacle that the walker carries.
    pub fn own_obstacle(&self) -> Option<ObstacleId> {
        self.own_obstacle
    }

    /// Whether the walker has rules of its own for some kind of tile.
    pub(super) fn has_kind_rules(&self) -> bool {
        self.opens_kinds() || !self.kind_weights.is_empty() || !self.forbidden_kinds.is_empty()
    }

    /// Whether the walker may enter cells that others may not.
    pub(super) fn opens_kinds(&self) -> bool {
        !self.allowed_kinds.is_empty() || !self.only_kinds.is_empty()
    }

    pub(super) fn holds(&self, key: Option<&str>) -> bool {
        key.is_none_or(|key| self.keys.iter().any(|held| held == key))
    }
}

fn names(names: impl IntoIterator<Item: Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}
