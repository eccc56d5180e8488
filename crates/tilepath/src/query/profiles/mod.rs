//! Movement profiles: tables of their own for walkers whose size, diagonals or rules for kinds of tile make the map another graph.
//!
//! A search only notes its profile. [`NavGrid::prepare`] builds the tables, and until then the search makes do with
//! the map's own.

mod rules;

use std::f64::consts::SQRT_2;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::SearchOptions;
use super::access::{AccessTable, ClassRules};
use super::view::MapView;
use crate::NavGrid;
use crate::accel::{Change, LazyTables, Tables, Upkeep};
use crate::terrain::{CornerCutting, Terrain};

const MAX_PROFILES: usize = 8;
/// The profiles of one map together take no more than this, at this much for each cell.
const MAX_BYTES: usize = 256 << 20;
const BYTES_PER_CELL: usize = 80;
/// Updating a larger walker's tables after each edit would cost more than they save.
const MAX_SIZE: u32 = 4;
/// A profile makes room for another once this many searches have asked for others alone. A game that uses more than
/// there is room for thus keeps some of them, where it would otherwise keep building and dropping all.
const IDLE_SEARCHES: u64 = 256;
/// How many [`ClassRules`] are kept for searches to share.
const MAX_CLASS_RULES: usize = 16;
/// How many classes those are derived for in one unit of budget.
const CLASSES_PER_UNIT: usize = 4;

#[derive(Debug)]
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
    /// Each with the number of the last search that asked for it.
    profiles: Vec<(Arc<Profile>, u64)>,
    searches: u64,
    /// The most lately used first.
    class_rules: Vec<(SearchOptions, Arc<ClassRules>)>,
}

#[derive(Debug, Default)]
pub(crate) struct Profiles(Mutex<State>);

impl Clone for Profiles {
    fn clone(&self) -> Self {
        let copy = |(profile, used): &(Arc<Profile>, u64)| {
            let (options, tables) = (profile.options.clone(), profile.tables.clone());
            (Arc::new(Profile { options, tables }), *used)
        };
        let state = self.lock();
        Self(Mutex::new(State {
            profiles: state.profiles.iter().map(copy).collect(),
            searches: state.searches,
            class_rules: Vec::new(),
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
        let cached = &mut self.lock().class_rules;
        cached.retain(|(_, rules)| rules.is_current(&grid.terrain));
        let found = cached
            .iter()
            .position(|(known, _)| known.has_same_access(options));
        let units = found.map_or(grid.terrain.classes().len() / CLASSES_PER_UNIT, |_| 0);
        let index = found.unwrap_or_else(|| {
            cached.truncate(MAX_CLASS_RULES - 1);
            cached.push((
                options.step_rules(),
                Arc::new(ClassRules::new(grid, options)),
            ));
            cached.len() - 1
        });
        cached[..=index].rotate_right(1);
        (cached[0].1.clone(), units as u32)
    }

    /// The profile of a walker that would gain by one, once its tables are built. `is_new_search` asks for that.
    pub(super) fn find(&self, view: &MapView<'_>, is_new_search: bool) -> Option<Arc<Profile>> {
        let options = view.options;
        let gains = (2..=MAX_SIZE).contains(&options.size)
            || options.size == 1 && (view.kinds_differ() || view.has_own_diagonals());
        if !gains || options.heuristic.is_some() || options.has_cell_rules() {
            return None;
        }
        let mut state = self.lock();
        let State {
            profiles, searches, ..
        } = &mut *state;
        *searches += u64::from(is_new_search);
        let serves = |known: &SearchOptions| {
            let theirs = MapView::new(view.grid, known);
            (known.size, theirs.diagonal, theirs.corners)
                == (options.size, view.diagonal, view.corners)
                && known.has_same_access(options)
        };
        if let Some((profile, used)) = profiles
            .iter_mut()
            .find(|(profile, _)| serves(&profile.options))
        {
            if is_new_search {
                *used = *searches;
            }
            let profile = profile.clone();
            drop(state);
            let is_built = profile.tables.peek().is_built();
            return is_built.then_some(profile);
        }
        if is_new_search && view.check().is_ok() && make_room(profiles, *searches, view.terrain) {
            let tables = LazyTables::new(Tables::for_profile(options.size));
            let mut options = options.step_rules();
            if !view.has_own_diagonals() {
                options = options
                    .with_diagonal_cost(SQRT_2)
                    .with_corner_cutting(CornerCutting::Never);
            }
            profiles.push((Arc::new(Profile { options, tables }), *searches));
        }
        None
    }

    pub(crate) fn update(&mut self, terrain: &Terrain, change: Change<'_>) {
        let profiles = &mut self
            .0
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .profiles;
        profiles.truncate(room(terrain));
        for (profile, _) in profiles {
            profile.tables.write().update(terrain, change);
        }
    }

    /// In the order that they were first asked for. The lock is not held, as work on their tables takes it.
    fn all(&self) -> Vec<Arc<Profile>> {
        self.lock()
            .profiles
            .iter()
            .map(|(profile, _)| profile.clone())
            .collect()
    }

    pub(crate) fn are_prepared(&self) -> bool {
        self.all()
            .iter()
            .all(|profile| profile.tables.peek().is_prepared())
    }

    /// Roughly the units of work that edits have left on those that are built.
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

/// Drops an idle profile if need be, and returns whether there is room for another.
fn make_room(profiles: &mut Vec<(Arc<Profile>, u64)>, searches: u64, terrain: &Terrain) -> bool {
    let idlest = (0..profiles.len()).min_by_key(|&index| profiles[index].1);
    if let Some(index) = idlest.filter(|&index| searches - profiles[index].1 >= IDLE_SEARCHES)
        && profiles.len() >= room(terrain)
    {
        profiles.remove(index);
    }
    profiles.len() < room(terrain)
}
