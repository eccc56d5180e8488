//! The one place that converts between a `Transform` and the grid.
//!
//! `world` takes a `Transform` to a point of the world's x and y plane, and back. `grid` takes such a point to a
//! tile, and back. No other code reads or writes a translation.

mod grid;
mod world;

pub(crate) use grid::{GridTransform, OFF_MAP};
#[cfg(feature = "gizmos")]
pub(crate) use world::drawn_position;
pub(crate) use world::{MAX_DEPTH, WorldTransforms, local_position};
