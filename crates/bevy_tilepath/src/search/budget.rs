//! The steps that a tick may take, and those that it has taken.

use std::time::Duration;

use bevy::prelude::*;

use crate::log_once::LogOnce;

/// The cost of resuming and suspending a search, in search steps.
pub(super) const OVERHEAD: u32 = 8;
/// The search steps of a first slice. A smaller slice would not be worth the overhead.
pub(super) const MIN_SLICE: u32 = 64;

/// The number of search steps that all searches, ranges, flow fields and map preparation share in one tick.
///
/// The default is 10,000 search steps, which take about 2 ms in a release build. Each request soon gets a small first
/// slice of the budget, which is enough for a short search. Longer searches then take turns.
///
/// Two kinds of work cannot wait for searches, so they have additional steps: updating a map after edits, and getting
/// occupants and discs past each other. If the second kind overdraws the budget, the excess is taken from the searches
/// of the next tick, up to half of the budget.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[type_path = "bevy_tilepath::search::budget"]
#[reflect(Resource, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SearchBudget {
    /// The limit, in search steps per tick. Starting searches and delivering routes use up part of it.
    ///
    /// No tick exceeds the limit for this work, except with [`Lockstep`](crate::Lockstep). With 0, no search runs and a
    /// warning is logged.
    pub steps_per_tick: u32,
}

impl SearchBudget {
    /// Creates a budget of this many search steps per tick.
    pub const fn new(steps_per_tick: u32) -> Self {
        Self { steps_per_tick }
    }
}

impl Default for SearchBudget {
    fn default() -> Self {
        Self::new(10_000)
    }
}

/// What this tick has used of the budget.
#[derive(Resource, Debug, Default)]
pub(crate) struct BudgetUsage {
    pub(crate) searches: u32,
    pub(crate) steps: u32,
    pub(crate) queue: usize,
    pub(crate) time: Duration,
    pub(super) budget: u32,
    /// The search steps taken, plus other work converted to steps. Any excess over the budget is carried to the next
    /// tick.
    pub(super) charged: u64,
    /// The part of `charged` that motion has used.
    by_motion: u32,
    /// The value of `charged` at which the current turn ends.
    turn_end: u64,
}

impl BudgetUsage {
    /// A budget with no limit, for work that must finish in this tick.
    pub(super) fn unlimited() -> Self {
        Self {
            budget: u32::MAX,
            turn_end: u32::MAX.into(),
            ..default()
        }
    }

    /// Begins the turn of one job, out of `sharers` jobs that share the rest of the budget. Returns `false` if no
    /// budget is left.
    pub(super) fn begin_turn(&mut self, sharers: usize) -> bool {
        let rest = u64::from(self.budget).saturating_sub(self.charged);
        self.turn_end = self.charged + (rest / sharers as u64).max(MIN_SLICE.into()).min(rest);
        rest > 0
    }

    /// The steps that are left in the current turn.
    pub(super) fn left(&self) -> u32 {
        self.turn_end.saturating_sub(self.charged) as u32
    }

    pub(super) fn spend(&mut self, steps: u32) {
        self.steps += steps;
        self.charge(steps);
    }

    /// Charges for work that takes time but no search steps.
    pub(super) fn charge(&mut self, worth: u32) {
        self.charged += u64::from(worth);
    }

    /// Whether work other than search steps has brought this tick to twice its budget.
    pub(super) fn is_overdrawn(&self) -> bool {
        self.charged > 2 * u64::from(self.budget)
    }

    pub(crate) fn by_motion(&self) -> u32 {
        self.by_motion
    }

    /// Charges for work that moves characters. Any overdraft is taken from the searches of the next tick.
    pub(crate) fn charge_motion(&mut self, worth: u32) {
        self.by_motion = self.by_motion.saturating_add(worth);
        self.charge(worth);
    }

    /// The steps that a crowd solver may use: the budget minus what motion has used, but at least a quarter of the
    /// budget. Searches are not subtracted, because their steps depend on preparation, which is not saved.
    pub(crate) fn for_crowds(&self) -> u32 {
        self.budget
            .saturating_sub(self.by_motion)
            .max(self.budget.div_ceil(4))
    }
}

pub(super) fn begin_tick(
    budget: Res<SearchBudget>,
    mut usage: ResMut<BudgetUsage>,
    mut log: ResMut<LogOnce>,
) {
    let budget = budget.steps_per_tick;
    if budget == 0 {
        log.warn(
            "no budget",
            "no search can run, because `SearchBudget::steps_per_tick` is 0: raise it",
        );
    }
    let debt = usage.charged.saturating_sub(usage.budget.into());
    *usage = BudgetUsage {
        budget,
        charged: debt.min(u64::from(budget / 2)),
        ..default()
    };
}
