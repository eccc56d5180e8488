//! Who walks: the options of a search, in a form that the reference can read.

use tilepath::{CornerCutting, NavPos, ObstacleId, SearchOptions};

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub four_way: bool,
    pub accessible_only: bool,
    pub no_outside: bool,
    pub prefer_elevator: bool,
    pub max_floor_changes: Option<u32>,
    pub nearest: bool,
    pub within: u32,
    /// The side of the footprint, less one.
    pub extra_size: i32,
    pub keys: Vec<&'static str>,
    pub weights: Vec<(&'static str, f64)>,
    pub forbidden: Vec<&'static str>,
    pub allowed: Vec<&'static str>,
    pub only: Vec<&'static str>,
    pub breakable: Option<&'static str>,
    pub own_obstacle: Option<ObstacleId>,
    pub blocked_cells: Vec<NavPos>,
    pub diagonal_cost: Option<f64>,
    pub corners: CornerCutting,
    pub extra_costs: Vec<(NavPos, f64)>,
    pub zones: Vec<NavPos>,
    pub pass_through: Vec<NavPos>,
    pub fewest_turns: bool,
}

impl Rules {
    /// The weight of the breakable kind.
    pub const BREAKING: f64 = 3.5;

    /// The cells of the footprint with this bottom left cell.
    pub fn cells_under(&self, pos: NavPos) -> impl Iterator<Item = NavPos> + use<> {
        let side = self.extra_size + 1;
        (0..side * side)
            .map(move |i| NavPos::new(pos.x + i % side, pos.y + i / side).on_floor(pos.floor))
    }

    pub fn diagonal_cost(&self) -> f64 {
        self.diagonal_cost.unwrap_or(std::f64::consts::SQRT_2)
    }

    pub fn is_on_any(&self, pos: NavPos, cells: &[NavPos]) -> bool {
        self.cells_under(pos).any(|cell| cells.contains(&cell))
    }

    /// What a step or a link to a place costs beyond its weight.
    pub fn extra_cost(&self, pos: NavPos) -> f64 {
        let of_cell = |cell| {
            self.extra_costs
                .iter()
                .filter(|own| own.0 == cell)
                .map(|own| own.1)
                .sum()
        };
        self.cells_under(pos).map(of_cell).fold(0.0, f64::max)
    }

    /// The same rules for the library, by the method of `optimal()`.
    pub fn options(&self) -> SearchOptions {
        let options = SearchOptions::optimal()
            .with_diagonals(!self.four_way)
            .with_accessible_only(self.accessible_only)
            .with_no_outside(self.no_outside)
            .with_prefer_elevator(self.prefer_elevator)
            .with_max_floor_changes(self.max_floor_changes)
            .with_nearest(self.nearest)
            .with_stop_within(self.within)
            .with_size(self.extra_size as u32 + 1)
            .with_keys(self.keys.clone())
            .with_forbidden_kinds(self.forbidden.clone())
            .with_allowed_kinds(self.allowed.clone())
            .with_only_kinds(self.only.clone())
            .with_blocked_cells(self.blocked_cells.clone())
            .with_diagonal_cost(self.diagonal_cost())
            .with_corner_cutting(self.corners)
            .with_extra_costs(self.extra_costs.clone())
            .with_zones_of_control(self.zones.clone())
            .with_pass_through_cells(self.pass_through.clone())
            .with_fewest_turns(self.fewest_turns)
            .with_own_obstacle(self.own_obstacle);
        let options = self
            .weights
            .iter()
            .fold(options, |options, &(kind, weight)| {
                options.with_kind_weight(kind, weight)
            });
        self.breakable.into_iter().fold(options, |options, kind| {
            options.with_breakable_kind(kind, Self::BREAKING)
        })
    }
}
