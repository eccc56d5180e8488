//! The components of characters and obstacles. This module has data only, and no systems.
//!
//! A saved world contains each component's type path, so each component pins the `type_path` that it was released with.
//! The fields of public components are saved through the forms in `saved`. The private components under
//! `bevy_tilepath::memory` are saved as opaque bytes, as `saved::memory` explains, so their fields may change freely.

mod avoidance;
mod backoff;
mod body;
mod carry;
mod chase;
mod corridor;
mod crossing;
mod crowd_member;
mod disc_body;
mod exemptions;
mod facing;
mod floor_heights;
mod halt;
mod heading;
mod id;
mod intent;
mod location;
mod move_record;
mod moving;
mod next_leg;
mod obstacle;
mod occupant;
mod order_state;
mod path;
mod pathfinder;
mod planner;
mod seen;
mod status;
mod target_pos;
mod terrain_speed;
mod tile_events;
mod timestamp;
mod turn_based;
mod zone;

pub use avoidance::Avoidance;
pub(crate) use body::{Body, GivenVelocity, Mode, footprint};
pub(crate) use carry::{Carry, MapState};
pub(crate) use chase::{Aside, Chase};
pub(crate) use corridor::{Corridor, Step, Via};
pub(crate) use crossing::Crossing;
pub use crossing::LinkCrossing;
pub(crate) use crowd_member::{AgentRef, CrowdMember, Footing, MapCrowd, SharedRoute, SteeredLast};
pub(crate) use disc_body::{
    Blocked, DiscBody, Effort, HoldUp, Obstacles, Place, Purpose, Stake, StakeKind,
};
pub(crate) use exemptions::{Exemptions, Units};
pub use facing::NavFacing;
pub use floor_heights::FloorHeights;
pub use halt::{MoveAllowance, StopBefore};
pub(crate) use heading::HeldHeading;
pub use heading::{NavHeading, TakeLinks};
pub(crate) use id::Ids;
pub use id::NavId;
pub(crate) use intent::{Drive, Gate, GateCause, Intent};
pub use location::{CurrentTile, NavFloor, OnMap};
pub(crate) use move_record::{Delay, MoveRecord};
pub(crate) use moving::Steering;
pub use moving::{MovingBehaviour, VelocityOnly};
pub(crate) use next_leg::{LegAnswer, NextLeg};
pub use obstacle::NavObstacle;
pub use occupant::Occupant;
pub(crate) use order_state::{OrderEvent, OrderState};
pub use path::Path;
pub use pathfinder::{Pathfinder, PathfindingPaused, TakeShortcuts};
pub(crate) use planner::{GiveWay, GoalCheck, Hold, Planner, QueueTicket, Queued, Shape};
pub(crate) use seen::Seen;
pub(crate) use status::StaleStatuses;
pub use status::{PathState, PathStatus};
pub use target_pos::TargetPos;
pub(crate) use target_pos::{GroupKey, Progress, Relation, Repeat, Slot, Stop, Target, Waypoints};
pub use terrain_speed::TerrainSpeed;
pub use tile_events::TileEvents;
pub(crate) use tile_events::TileTrail;
pub(crate) use timestamp::Timestamp;
pub use turn_based::TurnBased;
pub(crate) use zone::Zone;

// A cloned entity must get its own id and private state. `clone_behavior = Ignore` would also make a load skip them.
use bevy::ecs::component::component_clone_ignore as leave_out;
use bevy::prelude::*;

use crate::disabling::{self, mark_changed};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<StaleStatuses>()
        .init_resource::<Carry>()
        .register_type::<Avoidance>()
        .register_type::<CurrentTile>()
        .register_type::<FloorHeights>()
        .register_type::<GivenVelocity>()
        .register_type::<HeldHeading>()
        .register_type::<LinkCrossing>()
        .register_type::<MoveAllowance>()
        .register_type::<MovingBehaviour>()
        .register_type::<NavFacing>()
        .register_type::<NavFloor>()
        .register_type::<NavHeading>()
        .register_type::<NavId>()
        .register_type::<NavObstacle>()
        .register_type::<Occupant>()
        .register_type::<OnMap>()
        .register_type::<Path>()
        .register_type::<PathStatus>()
        .register_type::<Pathfinder>()
        .register_type::<PathfindingPaused>()
        .register_type::<SteeredLast>()
        .register_type::<StopBefore>()
        .register_type::<TakeLinks>()
        .register_type::<TakeShortcuts>()
        .register_type::<TurnBased>()
        .register_type::<TargetPos>()
        .register_type::<TerrainSpeed>()
        .register_type::<TileEvents>()
        .register_type::<VelocityOnly>();
    // Planning and motion both reread a character when its `Pathfinder` is marked as changed.
    disabling::observe(app, mark_changed::<Pathfinder>);
    disabling::observe(app, mark_changed::<NavObstacle>);
    disabling::observe(app, mark_changed::<MovingBehaviour>);
    disabling::observe(app, mark_changed::<Avoidance>);
    disabling::observe(app, mark_changed::<Occupant>);
    disabling::observe(app, mark_changed::<StopBefore>);
    disabling::observe(app, mark_changed::<OnMap>);
}
