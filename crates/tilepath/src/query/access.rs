//! What each class of cell is to one walker, given its keys, its flags and its rules for kinds of tile.

use super::SearchOptions;
use crate::NavGrid;
use crate::map::TileId;
use crate::map::weight::{self, Weight};
use crate::terrain::{BLOCKED, CellClass, GROUND, Surface, Terrain};

/// What a class of cell is to one walker.
#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub(super) surface: Surface,
    /// The walker's own weight for it, with any door.
    pub(super) weight: Option<Weight>,
}

impl Access {
    pub(super) fn new(grid: &NavGrid, options: &SearchOptions, class: &CellClass) -> Self {
        let excluded = options.no_outside && class.outside
            || options.accessible_only && !class.accessible
            || !options.holds(class.key.as_deref());
        if excluded {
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
        } else if is_one_of(&options.allowed_kinds) || is_one_of(&options.only_kinds) {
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

/// The [`Access`] of each class, cached so that an expansion compares no strings.
#[derive(Clone, Debug, Default)]
pub(super) struct AccessTable {
    by_class: Vec<Access>,
    /// The terrain's numbering that the classes are of.
    numbering: u64,
}

impl AccessTable {
    /// By class. It is empty for a walker that needs no table, and once the classes are numbered anew.
    pub(super) fn as_slice(&self, terrain: &Terrain) -> &[Access] {
        if self.numbering == terrain.numbering {
            &self.by_class
        } else {
            &[]
        }
    }

    /// Adds the classes that edits have created. The grid must be in the same epoch as before.
    pub(super) fn update(&mut self, grid: &NavGrid, options: &SearchOptions) {
        if options.has_kind_rules() || !options.keys.is_empty() {
            self.by_class.truncate(self.as_slice(&grid.terrain).len());
            self.numbering = grid.terrain.numbering;
            let new = &grid.terrain.classes()[self.by_class.len()..];
            self.by_class
                .extend(new.iter().map(|class| Access::new(grid, options, class)));
        }
    }
}
