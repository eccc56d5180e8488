//! The surface and weight of each class of cell for one walker, given its keys, its flags and its rules for kinds of
//! tile.

use std::sync::Arc;

use super::SearchOptions;
use super::view::MapView;
use crate::NavGrid;
use crate::map::TileId;
use crate::map::weight::{self, Weight};
use crate::terrain::{BLOCKED, CellClass, GROUND, Surface, Terrain};

/// The surface and weight of a class of cell for one walker.
#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub(super) surface: Surface,
    /// The walker's own weight for the class, including any door.
    pub(super) weight: Option<Weight>,
}

impl Access {
    pub(super) fn new(view: &MapView<'_>, class: &CellClass) -> Self {
        let (grid, options) = (view.grid, view.options);
        if excludes(view, class) {
            return Self {
                surface: BLOCKED,
                weight: None,
            };
        }
        if !options.has_kind_rules() {
            return Self {
                surface: class.surface,
                weight: None,
            };
        }
        let kind = |id: TileId| &grid.data.entry(id).1.name;
        let is_one_of = |kinds: &[String]| {
            class
                .deciding_tile
                .is_some_and(|id| kinds.contains(kind(id)))
        };
        let surface = if class
            .stack
            .iter()
            .any(|&id| options.forbidden_kinds.contains(kind(id)))
        {
            BLOCKED
        } else if is_one_of(&options.allowed_kinds)
            || is_one_of(&options.breakable_kinds)
            || is_one_of(&options.only_kinds)
        {
            GROUND
        } else if options.only_kinds.is_empty() {
            class.surface
        } else {
            BLOCKED
        };
        let own = |&id: &TileId| {
            options
                .kind_weights
                .iter()
                .find(|(name, _)| name == kind(id))
        };
        let own = class
            .stack
            .iter()
            .find_map(own)
            .filter(|_| class.weight.is_some());
        Self {
            surface,
            weight: own
                .map(|&(_, own)| weight::hundredths(own).clamp(1, 1_000_000) + class.door_weight()),
        }
    }
}

/// The [`Access`] of each class under some options, with a summary over the classes that the map uses.
#[derive(Debug)]
pub(super) struct ClassRules {
    /// The terrain's [class revision](Terrain::class_revision) that these rules are valid for.
    revision: u64,
    by_class: Vec<Access>,
    /// Whether the rules for kinds make any cell differ.
    pub(super) differ: bool,
    /// Whether the rules let the walker onto a cell, or a surface, that other walkers cannot use.
    pub(super) open: bool,
    /// Whether the rules make any cell cheaper.
    pub(super) lighten: bool,
    /// The lowest weight that the walker pays for any tile, and whether it can enter a cell that has an override.
    min_weight: Weight,
    meets_overrides: bool,
}

impl ClassRules {
    pub(super) fn new(view: &MapView<'_>) -> Self {
        let (grid, options) = (view.grid, view.options);
        let classes = grid.terrain.classes();
        let mut rules = Self {
            revision: grid.terrain.class_revision(),
            by_class: classes
                .iter()
                .map(|class| Access::new(view, class))
                .collect(),
            differ: false,
            open: false,
            lighten: false,
            min_weight: Weight::MAX,
            meets_overrides: false,
        };
        let is_breakable = |class: &CellClass| {
            let kind = class.deciding_tile.map(|id| grid.data.entry(id).1.name());
            options.breakable_kinds().any(|own| Some(own) == kind)
        };
        for (class, own) in classes.iter().zip(&rules.by_class) {
            if class.cell_count == 0 || excludes(view, class) {
                continue;
            }
            rules.differ |= own.surface != class.surface;
            if own.surface != BLOCKED {
                let (usual, weight) = (class.full_weight(), own.weight.or(class.full_weight()));
                rules.differ |= weight != usual || is_breakable(class);
                rules.open |= own.surface != class.surface;
                rules.lighten |= weight < usual;
                rules.min_weight = rules.min_weight.min(weight.unwrap_or(Weight::MAX));
                rules.meets_overrides |= weight.is_none();
            }
        }
        rules
    }

    pub(super) fn is_current(&self, terrain: &Terrain) -> bool {
        self.revision == terrain.class_revision()
    }

    pub(super) fn by_class(&self) -> &[Access] {
        &self.by_class
    }

    /// A lower bound on the weight of any cell that the walker can enter.
    pub(super) fn min_weight(&self, terrain: &Terrain) -> Weight {
        let overridden = terrain.min_override().filter(|_| self.meets_overrides);
        self.min_weight.min(overridden.unwrap_or(Weight::MAX))
    }
}

/// A query's cached [`ClassRules`], so that expanding a node does not compare the names of kinds.
#[derive(Clone, Debug, Default)]
pub(super) struct AccessTable(Option<Arc<ClassRules>>);

impl AccessTable {
    /// `None` for a walker that has no rules for kinds, and once the classes have changed.
    pub(super) fn rules(&self, terrain: &Terrain) -> Option<&ClassRules> {
        self.0.as_deref().filter(|rules| rules.is_current(terrain))
    }

    /// Updates the rules after edits to the map. Returns the units of work that this took.
    pub(super) fn update(&mut self, grid: &NavGrid, options: &SearchOptions) -> u32 {
        if !options.has_kind_rules() || self.rules(&grid.terrain).is_some() {
            return 0;
        }
        let (rules, units) = grid.profiles.class_rules(grid, options);
        self.0 = Some(rules);
        units
    }

    /// Like `update`, for a view that its options do not fully describe. No other query can share its rules.
    pub(super) fn update_unshared(&mut self, view: &MapView<'_>) {
        if view.options.has_kind_rules() && self.rules(view.terrain).is_none() {
            self.0 = Some(Arc::new(ClassRules::new(view)));
        }
    }
}

/// Whether a walker's keys or flags keep it out of a class.
#[inline]
fn excludes(view: &MapView<'_>, class: &CellClass) -> bool {
    view.options.no_outside && class.outside
        || view.options.accessible_only && !class.accessible
        || !view.holds(class.key.as_deref())
}
