//! What makes searches fast. All of it follows from the terrain, and none of it changes a route's weight.

mod jumps;
mod landmarks;
mod lanes;
mod regions;

pub(crate) use jumps::{Site, Sites};
pub(crate) use landmarks::{Bearing, Landmarks};

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use regions::Regions;

use crate::map::weight::Weight;
use crate::map::{Link, Plan};
use crate::terrain::{BARRED, Cell, Terrain};

/// Past one edited cell in this many, building everything again is quicker than mending it.
const REBUILD_SHARE: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    pub(crate) sites: Sites,
    regions: Regions,
    /// No walkable cell weighs less.
    pub(crate) least_weight: Weight,
    pub(crate) usual_weight: Weight,
    /// Some walkable cell asks for a key.
    pub(crate) has_locks: bool,
    backlog: Backlog,
}

#[derive(Clone, Debug, Default, PartialEq)]
enum Backlog {
    #[default]
    Everything,
    Cells(Vec<Cell>),
}

impl Tables {
    fn is_fresh(&self) -> bool {
        matches!(&self.backlog, Backlog::Cells(cells) if cells.is_empty())
    }

    fn refresh(&mut self, terrain: &Terrain) {
        if self.is_fresh() {
            return;
        }
        match std::mem::take(&mut self.backlog) {
            Backlog::Everything => {
                self.sites = Sites::new(terrain);
                self.regions = Regions::new(terrain, &self.sites);
            }
            Backlog::Cells(cells) => {
                self.sites.mend(terrain, &cells);
                self.regions.mend(terrain, &self.sites, &cells);
            }
        }
        let classes = terrain.classes().iter();
        let walkable = || {
            classes
                .clone()
                .filter(|class| class.cells > 0 && class.surface != BARRED)
        };
        let weights = walkable().filter_map(|class| match class.weight {
            Some(weight) => Some(weight + class.toll()),
            None => terrain.least_override(),
        });
        self.least_weight = weights.min().unwrap_or(Weight::MAX);
        self.usual_weight = terrain.usual_weight();
        self.has_locks = walkable().any(|class| class.key.is_some());
        self.backlog = Backlog::Cells(Vec::new());
    }

    /// Starts to fetch a cell's site and region.
    pub(crate) fn prefetch(&self, cell: Cell) {
        self.sites.prefetch(cell);
        self.regions.prefetch(cell);
    }

    /// A number that two walkable cells share if any steps and links join them, in either direction.
    pub(crate) fn component(&self, terrain: &Terrain, links: &[Link], cell: Cell) -> Option<u32> {
        let walkable = terrain.surface(cell) != BARRED;
        walkable.then(|| self.regions.component(terrain, links, &self.sites, cell))
    }
}

/// Tables that catch up with edits when they are next read, so that a run of edits is paid for once.
#[derive(Debug, Default)]
pub(crate) struct LazyTables(RwLock<Tables>);

impl LazyTables {
    pub(crate) fn read(&self, terrain: &Terrain) -> RwLockReadGuard<'_, Tables> {
        let read = || self.0.read().unwrap_or_else(PoisonError::into_inner);
        let tables = read();
        if tables.is_fresh() {
            return tables;
        }
        drop(tables);
        // Another reader may get here first and then hold its lock for a whole search. Waiting for
        // the write lock would wait for that search, so look again until one of us has done the work.
        loop {
            match self.0.try_write() {
                Ok(mut tables) => tables.refresh(terrain),
                Err(std::sync::TryLockError::Poisoned(left)) => left.into_inner().refresh(terrain),
                Err(std::sync::TryLockError::WouldBlock) => std::hint::spin_loop(),
            }
            let tables = read();
            if tables.is_fresh() {
                return tables;
            }
        }
    }

    fn get_mut(&mut self) -> &mut Tables {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn cell_changed(&mut self, terrain: &Terrain, cell: Cell) {
        let backlog = &mut self.get_mut().backlog;
        match backlog {
            Backlog::Cells(cells) if cells.len() <= terrain.layout.len() / REBUILD_SHARE + 8 => {
                cells.push(cell);
            }
            _ => *backlog = Backlog::Everything,
        }
    }

    pub(crate) fn links_changed(&mut self) {
        self.get_mut().regions.forget_components();
    }

    /// Does now all that the first query would otherwise pay for.
    pub(crate) fn warm(&self, plan: &Plan, terrain: &Terrain) {
        let tables = self.read(terrain);
        tables
            .regions
            .components(terrain, &plan.links, &tables.sites);
    }
}

impl Clone for LazyTables {
    fn clone(&self) -> Self {
        let tables = self.0.read().unwrap_or_else(PoisonError::into_inner);
        Self(RwLock::new(tables.clone()))
    }
}
