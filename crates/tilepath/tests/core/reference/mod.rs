//! A plain, slow statement of the map rules that shares no code with the library.

mod checks;
mod geometry;
mod graph;
mod model;
mod rules;

pub use checks::assert_close;
pub use geometry::{distance_squared, empty_map_steps, neighbours, touched_by_line};
pub use graph::Graph;
pub use model::{CellData, LinkDef, Model, PALETTE};
pub use rules::Rules;
