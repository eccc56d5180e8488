//! The crates that Tilepath is measured against.

mod astar;
mod northstar;

pub use astar::AStar;
pub use northstar::Northstar;
