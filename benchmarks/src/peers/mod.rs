//! The crates that Tilepath is measured against.

mod astar;
mod dodgy;
mod fov;
mod northstar;
pub mod northstar_crowd;

pub use astar::AStar;
pub use dodgy::Dodgy;
pub use fov::Viewers;
pub use northstar::Northstar;
