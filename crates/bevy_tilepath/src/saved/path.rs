//! A [`Path`] is saved as a separate struct, because its working shape is nothing like its released form.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tilepath::saved_versioning::MARKER;
use tilepath::{NavPos, RouteOutcome, saved_struct};

use super::saved_enum;
use crate::components::{Corridor, OrderState, Path, PathState, PathStatus, Via};

#[derive(Default)]
struct SavedPath {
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

#[derive(Default)]
enum Phase {
    #[default]
    Unplanned,
    Following,
    Ended,
    Cleared,
}

saved_struct!(SavedPath as "Path" {
    defaults: Self::default(),
    marker: waited = MARKER as f32,
    version 1 {
        tiles: Vec<NavPos>,
        vias: Vec<Via>,
        next: usize,
        phase: Phase,
        waited: f32,
        goal: Vec<NavPos>,
        stale: bool,
        outcome: Option<RouteOutcome>,
    }
});

saved_enum!(Via {
    Step,
    Link,
    Skipped
});

saved_enum!(Phase {
    Unplanned,
    Following,
    Ended,
    Cleared
});

saved_struct!(PathStatus {
    blank: Self::default(),
    marker: state = PathState::NoRoute(RouteOutcome::Found),
    version 1 { state: PathState, searching: bool }
});

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        SavedPath::from(self.clone()).serialize(to)
    }
}

impl<'de> Deserialize<'de> for Path {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        SavedPath::deserialize(from).map(Self::from)
    }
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
