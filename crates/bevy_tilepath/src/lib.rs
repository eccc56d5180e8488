//! Walks characters over tile maps: round walls, through doors, up stairs, on a map that changes under them.
//!
//! # A first walk
//!
//! Add [`PathfindingPlugin`], spawn a [`NavMap`], and put a [`TargetPos`] on anything with a `Transform`.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_tilepath::prelude::*;
//!
//! fn main() {
//!     App::new()
//!         .add_plugins((DefaultPlugins, PathfindingPlugin::default()))
//!         .add_systems(Startup, setup)
//!         .run();
//! }
//!
//! fn setup(mut commands: Commands) -> Result {
//!     let grid = NavGrid::from_ascii(
//!         ".....
//!          .###.
//!          .....",
//!     )?;
//!     commands.spawn(NavMap::new(grid, Vec2::splat(16.0)));
//!     commands
//!         .spawn((Transform::default(), TargetPos::new(Vec2::new(64.0, 32.0))))
//!         .observe(|arrived: On<Arrived>| println!("at {}", arrived.tile));
//!     Ok(())
//! }
//! ```
//!
//! # Speed, and big maps
//!
//! [`MovingBehaviour`] sets how fast a character walks. [`Pathfinder`] sets where it may walk and how it searches.
//! The default search takes only 10 steps a tick, which suits small maps. For big maps and crowds, use
//! [`Pathfinder::optimal`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_tilepath::prelude::*;
//! fn send_guard(mut commands: Commands) {
//!     commands.spawn((
//!         TargetPos::destination("Armoury"),
//!         MovingBehaviour::new(120.0, 2000.0),
//!         Pathfinder::optimal().with_options(SearchOptions::optimal().with_keys(["brass"])),
//!     ));
//! }
//! ```
//!
//! # Changing the map
//!
//! Edit the grid whenever you like. If an edit blocks a character's path, the character finds a new one.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_tilepath::prelude::*;
//! fn collapse_bridge(mut map: Single<&mut NavMap>) -> Result {
//!     map.grid_mut().set_blocked(NavPos::new(4, 2), true)?;
//!     Ok(())
//! }
//! ```
//!
//! # Where to go next
//!
//! | To | Use |
//! |---|---|
//! | follow an entity, or go to the nearest of several | [`TargetPos`] |
//! | stand beside a thing, get in range of it, flee or wander | [`TargetPos::beside`], [`TargetPos::within`], [`TargetPos::wander`] |
//! | patrol, or visit waypoints in order | [`TargetPos::through`] |
//! | stop before doors, or limit the distance walked in a turn | [`StopBefore`], [`MoveAllowance`] |
//! | follow a leader in single file, or queue at a desk | [`TargetPos::behind`], [`TargetPos::queueing`] |
//! | move turn-based units past allies and enemies | [`TurnBased`], [`TargetPos::along`] |
//! | walk from tile to tile by held keys | [`NavHeading`], [`TakeLinks`] |
//! | walk up a ramp, or animate a jump or a climb | [`LinkTravel`], [`LinkCrossing`] |
//! | turn a sprite, slow down in a swamp, or get an event for each tile | [`NavFacing`], [`TerrainSpeed`], [`TileEvents`] |
//! | learn what a character is doing, or why it is not moving | [`PathStatus`] |
//! | react to a route, an arrival, a link or a floor change | [`ComputedPath`], [`Arrived`], [`LinkTaken`], [`FloorChanged`] |
//! | keep characters from overlapping | [`Occupant`] on the grid, or [`Avoidance`] off it |
//! | send a selection somewhere, in formation | [`GroupOrder`] |
//! | walk on x and z, or on floors at different heights | [`NavMap`](NavMap#in-3d), [`FloorHeights`] |
//! | steer a character yourself | [`PathfindingPaused`], [`MovingBehaviour`] |
//! | let a physics engine move it | [`VelocityOnly`] |
//! | block the cells under a crate | [`NavObstacle`] |
//! | show how far a unit can move | [`NavRange`] |
//! | search from your own code | [`NavGrid::find_route`], [`Search`] |
//! | search on every core | [`BackgroundSearch`] |
//! | play over a network, or keep replays | [`Lockstep`], [`NavId`] |
//! | limit or measure the cost of a tick | [`SearchBudget`], [`PathfindingDiagnosticsPlugin`] |

// `clippy.toml` lists the arithmetic that differs between platforms.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

// Each module imports only from the modules above it. `tests/characters/imports.rs` checks that.
mod compat;

mod columns;

mod kinematics;

mod space;

mod log_once;

mod schedule;

mod restores;

mod disabling;

mod events;

mod components;

mod map;

mod sources;

mod join;

mod search;

mod plan;

mod group;

mod controls;

mod motion;

mod saved;

mod loading;

mod checksum;

#[cfg(feature = "ggrs")]
mod rollback;

mod diagnostics;

#[cfg(feature = "gizmos")]
mod gizmos;

mod plugin;

pub use components::{
    Avoidance, CurrentTile, FloorHeights, LinkCrossing, MoveAllowance, MovingBehaviour, NavFacing,
    NavFloor, NavHeading, NavId, NavObstacle, Occupant, OnMap, Path, PathState, PathStatus,
    Pathfinder, PathfindingPaused, StopBefore, TakeLinks, TakeShortcuts, TargetPos, TerrainSpeed,
    TileEvents, TurnBased, VelocityOnly,
};
pub use diagnostics::PathfindingDiagnosticsPlugin;
pub use events::{
    AllowanceSpent, Arrived, ComputedPath, FloorChanged, LinkStarted, LinkTaken, PathBlocked,
    StoppedBefore, TileEntered, WaypointReached,
};
#[cfg(feature = "gizmos")]
pub use gizmos::{PathGizmos, PathGizmosPlugin};
pub use group::{Formation, GroupOrder};
pub use map::NavMap;
pub use plugin::PathfindingPlugin;
#[cfg(feature = "ggrs")]
pub use rollback::PathfindingRollbackPlugin;
pub use schedule::PathfindingSystems;
pub use search::{BackgroundSearch, Lockstep, NavRange, SearchBudget};
#[cfg(feature = "ldtk")]
pub use sources::{LdtkSelector, NavLdtkWorld};
#[cfg(feature = "tilemap")]
pub use sources::{NavChunks, NavLayer, NavTile, NavTilemap};
#[cfg(feature = "asset")]
pub use sources::{NavGridAsset, NavMapFile};
#[cfg(feature = "tiled")]
pub use sources::{NavTiledMap, TiledSelector};
pub use tilepath::*;

/// The names that a game needs to follow the manual. Import any other name from the root of this crate.
///
/// No name here clashes with the prelude of Bevy, of `bevy_ecs_tilemap` or of a level loader. If your game defines or
/// imports its own `Tile`, `Floor` or `Link`, yours takes precedence, and ours is still there as `bevy_tilepath::Tile`.
pub mod prelude {
    // The plugin and its settings.
    #[doc(no_inline)]
    pub use crate::{
        BackgroundSearch, Lockstep, NavId, PathfindingDiagnosticsPlugin, PathfindingPlugin,
        PathfindingSystems, SearchBudget,
    };

    // Maps.
    #[doc(no_inline)]
    pub use crate::{
        Collision, Destination, DestinationKind, Floor, FloorHeights, GridShape, Link, LinkKind,
        LinkTravel, MapError, NavEdge, NavGrid, NavMap, NavObstacle, NavPos, ObstacleId, ReadError,
        Revision, Role, Tile, TileSide,
    };

    // Characters and their orders.
    #[doc(no_inline)]
    pub use crate::{
        Avoidance, CurrentTile, Formation, GroupOrder, LinkCrossing, MoveAllowance,
        MovingBehaviour, NavFacing, NavFloor, NavHeading, NavRange, Occupant, OnMap, Path,
        PathState, PathStatus, Pathfinder, PathfindingPaused, StopBefore, TakeLinks, TakeShortcuts,
        TargetPos, TerrainSpeed, TileEvents, TurnBased, VelocityOnly,
    };

    // Events.
    #[doc(no_inline)]
    pub use crate::{
        AllowanceSpent, Arrived, ComputedPath, FloorChanged, LinkStarted, LinkTaken, PathBlocked,
        StoppedBefore, TileEntered, WaypointReached,
    };

    // Queries.
    #[doc(no_inline)]
    pub use crate::{
        CornerCutting, FlowField, Heuristic, MovementRange, NavGoal, Route, RouteOutcome, Search,
        SearchOptions,
    };

    // The crowd solvers, for a game that calls them itself.
    #[doc(no_inline)]
    pub use crate::{
        Crowd, CrowdAgent, CrowdAgentId, CrowdState, Disc, DiscMode, DiscSolver, DiscWalls,
    };

    #[cfg(feature = "ggrs")]
    #[doc(no_inline)]
    pub use crate::PathfindingRollbackPlugin;
    #[cfg(feature = "ldtk")]
    #[doc(no_inline)]
    pub use crate::{LdtkSelector, NavLdtkWorld};
    #[cfg(feature = "tilemap")]
    #[doc(no_inline)]
    pub use crate::{NavChunks, NavLayer, NavTile, NavTilemap};
    #[cfg(feature = "asset")]
    #[doc(no_inline)]
    pub use crate::{NavGridAsset, NavMapFile};
    #[cfg(feature = "tiled")]
    #[doc(no_inline)]
    pub use crate::{NavTiledMap, TiledSelector};
    #[cfg(feature = "gizmos")]
    #[doc(no_inline)]
    pub use crate::{PathGizmos, PathGizmosPlugin};
}
