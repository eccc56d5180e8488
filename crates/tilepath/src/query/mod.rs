//! Queries on a map: routes, reachability, ranges, flow fields and sight.
//!
//! A [`Search`] runs one or more [passes](pass::Pass) of A*. A pass gives the engine an expander,
//! made of a [`MapView`](view::MapView) of the map under the query's options, a goal and a
//! heuristic.
//!
//! In private code a *step* is a move to a neighbouring cell. The steps that the public API counts,
//! each about one expansion, are units of *budget*.

mod access;
mod checks;
mod coverage;
mod edges;
mod expander;
mod field_of_view;
mod flow;
mod footprint;
mod goal;
mod heuristic;
mod links;
mod marks;
mod nav_goal;
mod nearest;
mod options;
mod own_rules;
mod pass;
mod profiles;
mod range;
mod ranking;
mod reachable;
mod relation;
mod route;
mod search;
mod sight;
mod smoothing;
mod view;
mod way_out;

pub(crate) use checks::MAX_SIZE;
pub use flow::FlowField;
pub use nav_goal::NavGoal;
pub use options::{Heuristic, SearchOptions};
pub(crate) use profiles::Profiles;
pub use range::MovementRange;
pub(crate) use reachable::Reachability;
pub use route::{Route, RouteOutcome};
pub use search::Search;
