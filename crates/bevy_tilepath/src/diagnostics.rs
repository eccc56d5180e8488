//! What searching costs, as Bevy diagnostics.

use bevy::diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy::prelude::*;

use crate::motion::report_moves;
use crate::schedule::{PathfindingSystems, TickSchedule};
use crate::search::BudgetUsage;

/// Reports the search work of each tick as Bevy diagnostics. If a frame has several ticks, it reports the last one.
///
/// Add it after [`PathfindingPlugin`](crate::PathfindingPlugin). Otherwise it logs an error and measures nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PathfindingDiagnosticsPlugin {}

impl PathfindingDiagnosticsPlugin {
    /// The number of searches that finished in the tick.
    pub const SEARCHES: DiagnosticPath = DiagnosticPath::const_new("tilepath/searches");
    /// The number of search steps taken in the tick, including map preparation.
    ///
    /// It never exceeds the [`SearchBudget`](crate::SearchBudget), except with [`Lockstep`](crate::Lockstep).
    pub const STEPS: DiagnosticPath = DiagnosticPath::const_new("tilepath/steps");
    /// The number of search requests that are still queued or running.
    pub const QUEUE: DiagnosticPath = DiagnosticPath::const_new("tilepath/queue");
    /// The time spent on searching in the tick, in milliseconds.
    pub const TIME: DiagnosticPath = DiagnosticPath::const_new("tilepath/time");
}

impl Plugin for PathfindingDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        app.register_diagnostic(Diagnostic::new(Self::SEARCHES))
            .register_diagnostic(Diagnostic::new(Self::STEPS))
            .register_diagnostic(Diagnostic::new(Self::QUEUE))
            .register_diagnostic(Diagnostic::new(Self::TIME).with_suffix("ms"));
        let Some(&TickSchedule(schedule)) = app.world().get_resource() else {
            log::error!(
                "pathfinding diagnostics will not be recorded: add `PathfindingPlugin` before `PathfindingDiagnosticsPlugin`"
            );
            return;
        };
        app.add_systems(
            schedule,
            measure.in_set(PathfindingSystems::Move).after(report_moves),
        );
    }
}

fn measure(usage: Res<BudgetUsage>, mut diagnostics: Diagnostics) {
    type Paths = PathfindingDiagnosticsPlugin;
    diagnostics.add_measurement(&Paths::SEARCHES, || usage.searches.into());
    diagnostics.add_measurement(&Paths::STEPS, || usage.steps.into());
    diagnostics.add_measurement(&Paths::QUEUE, || usage.queue as f64);
    diagnostics.add_measurement(&Paths::TIME, || usage.time.as_secs_f64() * 1000.0);
}
