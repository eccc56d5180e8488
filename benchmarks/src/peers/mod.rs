//! The crates that Tilepath is measured against.

mod astar;
mod northstar;
pub mod northstar_crowd;

pub use astar::AStar;
pub use northstar::Northstar;
