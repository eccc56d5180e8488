//! Questions put to a map.
//!
//! [`Search`] runs one [`Attempt`](attempt::Attempt) after another. An attempt hands the engine a graph,
//! made of a [`View`](view::View) of the map under the query's options, a goal and a guide to it.

mod attempt;
mod checks;
mod flow;
mod footprint;
mod goal;
mod guide;
mod jumper;
mod nearest;
mod options;
mod range;
mod route;
mod search;
mod sight;
mod stepper;
mod strider;
mod view;

pub use flow::FlowField;
pub use options::{Heuristic, SearchOptions};
pub use range::MovementRange;
pub use route::{Route, RouteOutcome};
pub use search::Search;
