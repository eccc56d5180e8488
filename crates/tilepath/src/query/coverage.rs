//! Which of the acceleration tables are valid for one walker.

use super::view::MapView;
use crate::accel::{StepRules, Summary, Tables};
use crate::map::NavPos;
use crate::map::weight::{Diagonal, Weight};
use crate::terrain::Cell;

/// Where the cell table's cached steps and weights are valid for a walker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TableCoverage {
    Everywhere,
    /// The walker differs only in keys and access flags, and those change only at boundary cells.
    ExceptBoundaries,
    Nowhere,
}

impl MapView<'_> {
    /// Whether the walker's rules for kinds of tile may make a difference on this map.
    pub(super) fn kinds_differ(&self) -> bool {
        self.class_rules
            .map_or(self.options.has_kind_rules(), |rules| rules.differ)
    }

    /// Whether the obstacle that the walker carries covers more than its start, so that the walker can pass cells that
    /// others cannot.
    pub(super) fn passes_obstacle(&self, starts: &[Cell]) -> bool {
        let own = self
            .options
            .own_obstacle
            .map_or(&[][..], |id| self.grid.obstacles.positions(id));
        let only_under_start = |pos: NavPos| matches!(*starts, [start] if self.layout.cell(pos) == Some(start) && !self.terrain.is_linked(start));
        !own.iter().copied().all(only_under_start)
    }

    /// Whether the walker can enter cells that the tables count as blocked, other than its start.
    pub(super) fn enters_blocked_cells(&self, tables: &Tables, starts: &[Cell]) -> bool {
        let opens_kinds = || {
            self.class_rules
                .map_or(self.options.opens_kinds(), |rules| rules.open)
        };
        !tables.are_own() && opens_kinds()
            || !self.options.allowed_cells.is_empty()
            || self.passes_obstacle(starts)
    }

    pub(super) fn table_coverage(&self, tables: &Tables, starts: &[Cell]) -> TableCoverage {
        let options = self.options;
        if !tables.is_fresh() || options.has_cell_rules() || self.passes_obstacle(starts) {
            TableCoverage::Nowhere
        } else if tables.are_own() {
            TableCoverage::Everywhere
        } else if self.kinds_differ() || options.size > 1 || self.cuts_corners() {
            TableCoverage::Nowhere
        } else if self.is_restricted(tables) {
            TableCoverage::ExceptBoundaries
        } else {
            TableCoverage::Everywhere
        }
    }

    /// Whether a lock or one of the walker's flags may keep it out of a cell that is walkable in the map's own tables.
    pub(super) fn is_restricted(&self, tables: &Tables) -> bool {
        self.options.no_outside || self.options.accessible_only || tables.summary.has_locks
    }

    /// Whether jump point search (JPS) may prune by the tables. Its rules do not handle the corners of a breakable
    /// tile, and it stops at [marks](super::marks) only on square grids.
    pub(super) fn can_jump(&self, tables: &Tables, starts: &[Cell]) -> bool {
        let is_unknown = self.has_breakables && self.kinds_differ()
            || self.layout.shape.is_hex() && self.options.has_marked_cells();
        !is_unknown && self.table_coverage(tables, starts) != TableCoverage::Nowhere
    }

    /// Whether landmarks are admissible: no step is legal or cheaper for this walker alone.
    pub(super) fn can_use_landmarks(&self, tables: &Tables, starts: &[Cell]) -> bool {
        let lightens = || {
            self.class_rules
                .map_or(self.options.has_kind_rules(), |rules| rules.lighten)
                || self.cuts_corners()
                || Diagonal::USUAL.is_longer_than(self.diagonal)
        };
        tables.is_fresh()
            && !self.enters_blocked_cells(tables, starts)
            && (tables.are_own() || !lightens())
    }

    /// A lower bound on the weight of any cell that the walker can enter.
    pub(super) fn min_weight(&self, tables: &Tables) -> Weight {
        let allowed = self
            .options
            .allowed_cells
            .iter()
            .filter_map(|&pos| self.layout.cell(pos));
        let usual = if tables.is_fresh() {
            tables.summary
        } else {
            self.terrain.summary()
        };
        allowed
            .map(|cell| self.terrain.weights[cell])
            .fold(self.min_class_weight(usual), Weight::min)
    }

    pub(super) fn min_class_weight(&self, usual: Summary) -> Weight {
        match self.class_rules {
            Some(rules) => rules.min_weight(self.terrain),
            None if self.options.has_kind_rules() => 1,
            None => usual.min_weight,
        }
    }
}
