//! A plain, slow statement of the map rules that shares no code with the library.

mod checks;
mod edges;
mod geometry;
mod goals;
mod graph;
mod model;
mod rules;

pub use checks::assert_close;
pub use edges::EdgeDef;
pub use geometry::{
    alignment, distance_squared, edge_touched_by_line, empty_map_steps, neighbours,
    side_crossed_by_line, side_towards, sides_of, touched_by_line,
};
pub use goals::{GoalDef, Stand};
pub use graph::Graph;
pub use model::{CellData, LinkDef, Model, PALETTE};
pub use rules::Rules;
