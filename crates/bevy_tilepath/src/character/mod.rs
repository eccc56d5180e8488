//! The components of a character.

mod join;
mod moving;
mod path;
mod pathfinder;
mod setbacks;
mod status;
mod target;
mod walker;
mod whereabouts;

pub(crate) use join::{Effort, Stance};
pub(crate) use moving::Steering;
pub use moving::{MovingBehaviour, VelocityOnly};
pub use path::Path;
pub(crate) use path::{Phase, Via};
pub use pathfinder::{Pathfinder, PathfindingPaused};
pub use status::{PathState, PathStatus};
pub(crate) use target::Aim;
pub use target::TargetPos;
pub(crate) use walker::{Alert, Walker};
pub use whereabouts::{CurrentTile, NavFloor};

use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<CurrentTile>()
        .register_type::<MovingBehaviour>()
        .register_type::<NavFloor>()
        .register_type::<Path>()
        .register_type::<PathStatus>()
        .register_type::<Pathfinder>()
        .register_type::<PathfindingPaused>()
        .register_type::<TargetPos>()
        .register_type::<VelocityOnly>();
}
