//! The one place that converts between a `Transform` and the grid.
//!
//! `world` and `body` take a `Transform` to a point of a map's plane, and back. `pose` says where that plane lies, and
//! `grid` takes a point of it to a tile, and back. No other code reads or writes a translation.

mod body;
mod grid;
#[cfg(feature = "tilemap")]
mod layer;
mod pose;
mod world;

pub(crate) use grid::{GridTransform, OFF_MAP};
pub(crate) use pose::{Heights, MapPose};
pub(crate) use world::{MAX_DEPTH, WorldTransforms};
