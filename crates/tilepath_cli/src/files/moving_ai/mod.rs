//! The map and scenario formats of the Moving AI benchmarks, whose (0, 0) is the top left.

mod map;
mod scenario;

use super::text;

pub use map::map;
pub use scenario::{Query, scenario};
