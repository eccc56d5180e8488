//! All conversions between a `Transform` and the grid.
//!
//! `world` and `body` convert between a `Transform` and a point of a map's plane. `pose` gives the position of that
//! plane, and `grid` converts between a point of the plane and a cell. No other code reads or writes a translation.

mod body;
mod grid;
#[cfg(feature = "tilemap")]
mod layer;
mod pose;
mod world;

pub(crate) use grid::{GridTransform, OFF_MAP};
pub(crate) use pose::{Heights, MapPose};
pub(crate) use world::{MAX_DEPTH, WorldTransforms};
