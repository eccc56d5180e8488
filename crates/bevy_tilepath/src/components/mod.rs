//! The components of characters and obstacles. They hold data, and no systems.
//!
//! A saved world spells out each component's type path and field names. So every reflected type pins the
//! `type_path` that it was released with, wherever its file now is.

mod backoff;
mod body;
mod floor_heights;
mod location;
mod moving;
mod obstacle;
mod occupant;
mod order_state;
mod path;
mod pathfinder;
mod planner;
mod saved_path;
mod status;
mod target;
mod timestamp;

pub(crate) use body::{Body, Mode};
pub use floor_heights::FloorHeights;
pub use location::{CurrentTile, NavFloor, OnMap};
pub(crate) use moving::Steering;
pub use moving::{MovingBehaviour, VelocityOnly};
pub use obstacle::NavObstacle;
pub use occupant::Occupant;
pub(crate) use occupant::{AgentRef, Control, CrowdMember, Delay, GrantedSteps, SteeredLast};
pub(crate) use order_state::{OrderEvent, OrderState};
pub use path::Path;
pub(crate) use path::Via;
pub use pathfinder::{Pathfinder, PathfindingPaused};
pub(crate) use planner::{GiveWay, Hold, Planner};
pub(crate) use status::StaleStatuses;
pub use status::{PathState, PathStatus};
pub(crate) use target::Target;
pub use target::TargetPos;
pub(crate) use timestamp::Timestamp;

use bevy::prelude::*;

use crate::disabling::{self, mark_changed};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<StaleStatuses>()
        .register_type::<CurrentTile>()
        .register_type::<FloorHeights>()
        .register_type::<MovingBehaviour>()
        .register_type::<NavFloor>()
        .register_type::<NavObstacle>()
        .register_type::<Occupant>()
        .register_type::<OnMap>()
        .register_type::<Path>()
        .register_type::<PathStatus>()
        .register_type::<Pathfinder>()
        .register_type::<PathfindingPaused>()
        .register_type::<SteeredLast>()
        .register_type::<TargetPos>()
        .register_type::<VelocityOnly>();
    // Planning and motion both read a character afresh when its `Pathfinder` has changed.
    disabling::observe(app, mark_changed::<Pathfinder>);
    disabling::observe(app, mark_changed::<NavObstacle>);
}
