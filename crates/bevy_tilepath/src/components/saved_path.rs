//! The form in which a [`Path`] is saved. It is fixed by released saves, and `Path` itself is free to change.

use serde::{Deserialize, Serialize};
use tilepath::{NavPos, RouteOutcome};

use super::{Corridor, OrderState, Path, Via};

#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "Path", default)]
pub(super) struct SavedPath {
    tiles: Vec<NavPos>,
    vias: Vec<Via>,
    next: usize,
    phase: Phase,
    waited: f32,
    goal: Vec<NavPos>,
    /// Whether it needs a search.
    stale: bool,
    outcome: Option<RouteOutcome>,
}

#[derive(Default, Serialize, Deserialize)]
enum Phase {
    #[default]
    Unplanned,
    Following,
    Ended,
    Cleared,
}

impl From<Path> for SavedPath {
    fn from(mut path: Path) -> Self {
        path.drop_next_leg();
        let phase = match path.state() {
            OrderState::Cleared => Phase::Cleared,
            OrderState::Arrived(_) => Phase::Ended,
            _ if path.has_tiles_left() => Phase::Following,
            state if state.outcome().is_none() && path.corridor.tiles().is_empty() => {
                Phase::Unplanned
            }
            _ => Phase::Ended,
        };
        let state = path.state();
        let (tiles, vias, next, waited) = path.corridor.into_parts();
        Self {
            tiles,
            vias,
            next,
            phase,
            waited,
            goal: path.goal,
            stale: state.is_searching(),
            outcome: state.outcome(),
        }
    }
}

impl From<SavedPath> for Path {
    fn from(saved: SavedPath) -> Self {
        let state = match (saved.phase, saved.outcome) {
            (Phase::Cleared, _) => OrderState::Cleared,
            (_, outcome) if saved.stale => OrderState::Searching(outcome),
            (_, None) => OrderState::Idle,
            (_, Some(outcome)) if OrderState::Failed(outcome).has_failed() => {
                OrderState::Failed(outcome)
            }
            (Phase::Ended, Some(outcome)) => OrderState::Arrived(outcome),
            (_, Some(outcome)) => OrderState::Following(outcome),
        };
        let mut path = Self::in_state(state);
        path.corridor = Corridor::from_parts(saved.tiles, saved.vias, saved.next, saved.waited);
        path.goal = saved.goal;
        path
    }
}
