//! The geometry that takes points of the 3D world to a map's plane, and back.
//!
//! Everything else in the plugin works in the two coordinates of that plane, which are in world units.

mod parent;
mod plane;

pub(crate) use parent::ParentSpace;
pub(crate) use plane::{Plane, flatten};
