//! This compiles only if no name of the prelude is also in one that a game imports beside it. CI checks that none is missing.
#![allow(unused_imports, reason = "importing an ambiguous name is the error")]

mod all {
    pub use bevy::prelude::*;
    #[cfg(feature = "ldtk")]
    pub use bevy_ecs_ldtk::prelude::*;
    #[cfg(feature = "tiled")]
    pub use bevy_ecs_tiled::prelude::*;
    pub use bevy_ecs_tilemap::prelude::*;
    pub use bevy_tilepath::prelude::*;
}

#[cfg(feature = "ggrs")]
use all::PathfindingRollbackPlugin;
use all::{
    AllowanceSpent, Arrived, Avoidance, BackgroundSearch, Collision, ComputedPath, CornerCutting,
    Crowd, CrowdAgent, CrowdAgentId, CrowdState, CurrentTile, Destination, DestinationKind, Disc,
    DiscMode, DiscSolver, DiscWalls, Floor, FloorChanged, FloorHeights, FlowField, Formation,
    GridShape, GroupOrder, Heuristic, Link, LinkCrossing, LinkKind, LinkStarted, LinkTaken,
    LinkTravel, Lockstep, MapError, MoveAllowance, MovementRange, MovingBehaviour, NavChunks,
    NavEdge, NavFacing, NavFloor, NavGoal, NavGrid, NavGridAsset, NavHeading, NavId, NavLayer,
    NavMap, NavMapFile, NavObstacle, NavPos, NavRange, NavTile, NavTilemap, ObstacleId, Occupant,
    OnMap, Path, PathBlocked, PathGizmos, PathGizmosPlugin, PathState, PathStatus, Pathfinder,
    PathfindingDiagnosticsPlugin, PathfindingPaused, PathfindingPlugin, PathfindingSystems,
    ReadError, Revision, Role, Route, RouteOutcome, Search, SearchBudget, SearchOptions,
    StopBefore, StoppedBefore, TakeLinks, TakeShortcuts, TargetPos, TerrainSpeed, Tile,
    TileEntered, TileEvents, TileSide, TurnBased, VelocityOnly, WaypointReached,
};
#[cfg(all(feature = "ldtk", feature = "tiled"))]
use all::{LdtkSelector, NavLdtkWorld, NavTiledMap, TiledSelector};
