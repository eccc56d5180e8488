//! A plain, slow statement of the map rules that shares no code with the library.

mod geometry;
mod graph;
mod judge;
mod model;
mod rules;

pub use geometry::{distance_squared, empty_map_steps, neighbours, touched_by_line};
pub use graph::Graph;
pub use judge::assert_close;
pub use model::{LinkDef, Model, PALETTE, Spot};
pub use rules::Rules;
