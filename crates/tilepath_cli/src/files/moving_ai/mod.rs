//! The map and scenario formats of the Moving AI benchmarks, whose (0, 0) is the top left.
//!
//! The fuzz targets compile this folder by itself, so it uses nothing else of the command.

mod map;
mod scenario;
mod text;

pub use map::map;
pub use scenario::{Query, scenario};
