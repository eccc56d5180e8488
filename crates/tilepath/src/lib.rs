//! Exact, fast pathfinding on layered tile maps that change while you search.
//!
//! This crate contains the maps, their rules, the searches and the file formats, and depends on no game
//! engine. To walk characters in Bevy, use `bevy_tilepath`, which re-exports all of it.
//!
//! # A first route
//!
//! ```
//! use tilepath::{NavGrid, NavPos, SearchOptions};
//!
//! let mut grid = NavGrid::from_ascii(
//!     ".....
//!      .###.
//!      .....",
//! )?;
//! let (from, to) = (NavPos::new(0, 1), NavPos::new(4, 1));
//! let route = grid.find_route(from, to, &SearchOptions::optimal());
//! assert_eq!(route.total_weight(), 6.0);
//!
//! grid.set_blocked(NavPos::new(2, 0), true)?;
//! grid.set_blocked(NavPos::new(2, 2), true)?;
//! assert!(!grid.find_route(from, to, &SearchOptions::optimal()).found());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to go next
//!
//! | To | Use |
//! |---|---|
//! | build or edit a map | [`NavGrid`], [`Tile`], [`Link`] |
//! | put a thin wall, a ledge or a door between two cells | [`NavEdge`] |
//! | load and unload parts of an endless world | [`NavGrid::insert_chunk`] |
//! | set a walker's size, keys and rules, and the method of search | [`SearchOptions`] |
//! | spread a search over frames, or aim at several targets | [`Search`] |
//! | end beside a thing, in range of it or away from it | [`NavGoal`] |
//! | learn whether there is a route, with no search | [`NavGrid::reachable`] |
//! | list the cells within a cost | [`MovementRange`] |
//! | list the cells that can be seen | [`NavGrid::field_of_view`] |
//! | serve a crowd with one search | [`FlowField`] |
//! | move many agents with no overlap | [`Crowd`] |
//! | move round bodies past each other, off the grid | [`DiscSolver`] |
//! | go to a room by name | [`Destination`] |

// `clippy.toml` lists the arithmetic that differs between platforms.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod accel;
mod avoidance;
mod crowd;
mod engine;
mod format;
mod grid;
mod map;
mod precedence;
mod progress;
mod query;
mod reflect;
#[cfg(feature = "serde")]
mod saved;
mod terrain;

pub use avoidance::{Disc, DiscMode, DiscSolver, DiscWalls, DiscWorkers};
pub use crowd::{Crowd, CrowdAgent, CrowdAgentId, CrowdChange, CrowdState, CrowdStep};
pub use format::ReadError;
#[doc(hidden)]
pub use grid::GridHistory;
pub use grid::{Destination, DestinationKind, NavGrid, ObstacleId};
pub use map::{
    Collision, Floor, GridShape, Link, LinkKind, LinkTravel, MapError, NavEdge, NavPos, Role, Tile,
    TileSide,
};
#[doc(hidden)]
pub use precedence::Precedence;
#[doc(hidden)]
pub use progress::Progress;
pub use query::{
    FlowField, Heuristic, MovementRange, NavGoal, Route, RouteOutcome, Search, SearchOptions,
};
// The plugin declares its saved forms with this. It is no part of the public API.
#[cfg(feature = "unstable_serde")]
#[doc(hidden)]
pub use saved::shared as saved_shared;
#[cfg(feature = "serde")]
#[doc(hidden)]
pub use saved::versioning as saved_versioning;
pub use terrain::{CornerCutting, Revision};
