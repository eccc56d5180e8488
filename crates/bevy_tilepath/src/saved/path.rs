//! A [`Path`] is saved through a separate struct, because its fields differ greatly from the released save format.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tilepath::saved_versioning::MARKER;
use tilepath::{NavPos, RouteOutcome, saved_struct};

use super::saved_enum;
use crate::components::{Corridor, OrderState, Path, PathState, PathStatus, Timestamp, Via};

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
    /// `None` in version 1, where the state is derived from `phase`, `stale` and `outcome`.
    state: Option<OrderState>,
    leg_end: Option<(usize, NavPos)>,
    validated: Timestamp,
    searched: Timestamp,
    changes: u32,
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
    version 2 {
        state: Option<OrderState>,
        leg_end: Option<(usize, NavPos)>,
        validated: Timestamp,
        searched: Timestamp,
        changes: u32,
    }
});

saved_enum!(OrderState {
    Idle,
    Cleared,
    Searching(Option<RouteOutcome>),
    Following(RouteOutcome),
    Arrived(RouteOutcome),
    Failed(RouteOutcome),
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
    fn from(path: Path) -> Self {
        let phase = match path.state() {
            OrderState::Cleared => Phase::Cleared,
            OrderState::Arrived(_) => Phase::Ended,
            _ if path.has_tiles_left() => Phase::Following,
            state if state.outcome().is_none() && path.corridor.tiles().is_empty() => {
                Phase::Unplanned
            }
            _ => Phase::Ended,
        };
        let (state, leg_end, validated) = (
            path.state(),
            path.corridor.leg_end(),
            path.corridor.validated(),
        );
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
            state: Some(state),
            leg_end,
            validated,
            searched: path.searched,
            changes: path.changes,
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
        let mut path = Self::in_state(saved.state.unwrap_or(state));
        path.corridor = Corridor::from_parts(saved.tiles, saved.vias, saved.next, saved.waited)
            .with_leg_end(saved.leg_end);
        path.corridor.set_validated(saved.validated);
        (path.goal, path.searched, path.changes) = (saved.goal, saved.searched, saved.changes);
        path
    }
}
