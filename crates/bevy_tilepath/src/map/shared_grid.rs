//! A map's grid, which other threads may read for as long as nobody edits it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock, Weak};

use tilepath::NavGrid;

#[derive(Debug)]
pub(crate) struct SharedGrid {
    /// The other owners of this `Arc` are the loan and the map's clones.
    grid: Arc<NavGrid>,
    loan: Arc<Loan>,
}

/// Other threads' access to a grid.
#[derive(Debug, Default)]
pub(crate) struct Loan {
    grid: RwLock<Option<Arc<NavGrid>>>,
    /// This flag is cleared before the write lock is requested, so that no new reader delays an edit.
    is_open: AtomicBool,
}

impl Loan {
    pub(crate) fn is_open(&self) -> bool {
        self.is_open.load(Ordering::Acquire)
    }

    /// Reads the grid if it is lent. An edit waits for `work`, so that must be brief.
    pub(crate) fn read<T>(&self, work: impl FnOnce(&NavGrid) -> T) -> Option<T> {
        let grid = self.grid.read().unwrap_or_else(PoisonError::into_inner);
        grid.as_deref().map(work)
    }

    fn set(&self, grid: Option<Arc<NavGrid>>) {
        *self.grid.write().unwrap_or_else(PoisonError::into_inner) = grid;
    }
}

impl SharedGrid {
    pub(super) fn new(grid: NavGrid) -> Self {
        Self {
            grid: Arc::new(grid),
            loan: Arc::default(),
        }
    }

    #[inline]
    pub(crate) fn get(&self) -> &NavGrid {
        &self.grid
    }

    /// Whether a clone has the same grid, so that an edit must first copy it.
    fn has_clones(&self) -> bool {
        Arc::strong_count(&self.grid) > 1 + usize::from(self.loan.is_open())
    }

    /// Ends the loan, and waits for the threads that are reading the grid.
    pub(super) fn get_mut(&mut self) -> &mut NavGrid {
        if self.loan.is_open() {
            self.loan.is_open.store(false, Ordering::Release);
            self.loan.set(None);
        }
        if self.has_clones() {
            self.grid = Arc::new(self.grid.fork());
        }
        Arc::get_mut(&mut self.grid).expect("it has no other owner now")
    }

    /// Lets other threads read the grid until its next edit.
    pub(crate) fn lend(&self) {
        if !self.loan.is_open() {
            self.loan.set(Some(self.grid.clone()));
            self.loan.is_open.store(true, Ordering::Release);
        }
    }

    pub(crate) fn loan(&self) -> Weak<Loan> {
        Arc::downgrade(&self.loan)
    }
}

impl Clone for SharedGrid {
    fn clone(&self) -> Self {
        Self {
            grid: self.grid.clone(),
            loan: Arc::default(),
        }
    }
}

impl serde::Serialize for SharedGrid {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl<'de> serde::Deserialize<'de> for SharedGrid {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        NavGrid::deserialize(deserializer).map(Self::new)
    }
}
