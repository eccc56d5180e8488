//! Movement profiles: separate tables for walkers whose size, diagonals or rules for kinds of tile change the map's
//! graph.
//!
//! A search only registers its profile. [`NavGrid::prepare`] builds the tables. Until then, searches use the map's own
//! tables.

mod key;
mod rules;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) use key::{ProfileCache, ProfileKey};

use super::SearchOptions;
use super::access::{AccessTable, ClassRules};
use super::view::MapView;
use crate::NavGrid;
use crate::accel::{Change, LazyTables, Tables, Upkeep};
use crate::terrain::Terrain;

const MAX_PROFILES: usize = 8;
/// The memory limit for all the profiles of one map, estimated at `BYTES_PER_CELL` for each cell of each profile.
const MAX_BYTES: usize = 256 << 20;
const BYTES_PER_CELL: usize = 80;
/// Updating a larger walker's tables after each edit would cost more than they save.
pub(super) const MAX_SIZE: u32 = 4;
/// How many [`ClassRules`] are kept for searches to share.
const MAX_CLASS_RULES: usize = 16;
/// For how many classes the `ClassRules` are derived in one unit of budget.
const CLASSES_PER_UNIT: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Profile {
    pub(super) options: SearchOptions,
    pub(super) tables: LazyTables,
}

impl Profile {
    /// Calls `work` with the rules that the tables are derived from.
    fn with_rules<T>(&self, grid: &NavGrid, work: impl FnOnce(&MapView<'_>) -> T) -> T {
        let mut access_table = AccessTable::default();
        access_table.update(grid, &self.options);
        work(&MapView::new(grid, &self.options).with_access(&access_table))
    }
}

#[derive(Debug, Default)]
struct State {
    profiles: ProfileCache<Arc<Profile>>,
    class_rules: ProfileCache<Arc<ClassRules>>,
}

#[derive(Debug, Default)]
pub(crate) struct Profiles(Mutex<State>);

impl Clone for Profiles {
    fn clone(&self) -> Self {
        let mut profiles = self.lock().profiles.clone();
        for profile in profiles.values() {
            *profile = Arc::new(Profile::clone(profile));
        }
        Self(Mutex::new(State {
            profiles,
            ..State::default()
        }))
    }
}

impl Profiles {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The rules of some options for the map as it is, and the units of work that it took to get them.
    pub(super) fn class_rules(
        &self,
        grid: &NavGrid,
        options: &SearchOptions,
    ) -> (Arc<ClassRules>, u32) {
        let (cached, mut units) = (&mut self.lock().class_rules, 0);
        cached.retain(|rules| rules.is_current(&grid.terrain));
        let mut derive = || {
            units = grid.terrain.classes().len() / CLASSES_PER_UNIT;
            Arc::new(ClassRules::new(&MapView::new(grid, options)))
        };
        let kept = cached.get(
            ProfileKey::for_classes(options),
            MAX_CLASS_RULES,
            &mut derive,
        );
        (kept.cloned().unwrap_or_else(derive), units as u32)
    }

    /// The walker's profile, if it needs one and the tables are built. With `is_new_search`, a missing profile is
    /// registered to be built.
    pub(super) fn find(&self, view: &MapView<'_>, is_new_search: bool) -> Option<Arc<Profile>> {
        let options = view.options;
        let gains = (2..=MAX_SIZE).contains(&options.size)
            || options.size == 1 && (view.kinds_differ() || view.has_own_diagonals());
        if !gains || options.heuristic.is_some() || options.has_cell_rules() {
            return None;
        }
        let key = ProfileKey::for_movement(view);
        let make = || {
            let (options, tables) = (key.options(), Tables::for_profile(options.size));
            let tables = LazyTables::new(tables);
            Arc::new(Profile { options, tables })
        };
        let profile = match is_new_search && view.check().is_ok() {
            true => self
                .lock()
                .profiles
                .get(key, room(view.terrain), make)?
                .clone(),
            false => self.lock().profiles.peek(key)?.clone(),
        };
        let is_built = profile.tables.peek().is_built();
        is_built.then_some(profile)
    }

    pub(crate) fn update(&mut self, terrain: &Terrain, change: Change<'_>) {
        let profiles = &mut self
            .0
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .profiles;
        profiles.truncate(room(terrain));
        for profile in profiles.values() {
            profile.tables.write().update(terrain, change);
        }
    }

    /// All the profiles, in the order that they were first requested. It returns a copy, because work on their tables
    /// takes the lock too.
    fn all(&self) -> Vec<Arc<Profile>> {
        self.lock()
            .profiles
            .values()
            .map(|profile| profile.clone())
            .collect()
    }

    pub(crate) fn are_prepared(&self) -> bool {
        self.all()
            .iter()
            .all(|profile| profile.tables.peek().is_prepared())
    }

    /// Roughly how many units of work edits have left on the profiles that are built.
    pub(crate) fn backlog(&self, terrain: &Terrain) -> usize {
        let backlog = |tables: &Tables| {
            if tables.is_built() {
                tables.backlog(terrain)
            } else {
                0
            }
        };
        self.all()
            .iter()
            .map(|profile| backlog(&profile.tables.peek()))
            .sum()
    }

    /// Does one sort of upkeep on each profile in turn, for about `budget` units of work. Returns how many it did.
    pub(crate) fn keep_up(&self, grid: &NavGrid, budget: u32, upkeep: Upkeep) -> u32 {
        let mut used = 0_u32;
        for profile in self.all() {
            if let Some(left @ 1..) = budget.checked_sub(used) {
                let work = |rules: &MapView<'_>| profile.tables.keep_up(rules, upkeep, left);
                used = used.saturating_add(profile.with_rules(grid, work));
            }
        }
        used
    }
}

/// How many profiles a map may have.
fn room(terrain: &Terrain) -> usize {
    MAX_PROFILES.min(MAX_BYTES / BYTES_PER_CELL / terrain.layout.len())
}
