//! A map as it is authored and saved: positions, tiles, floors, links and names. Nothing here is derived.

mod data;
mod error;
pub(crate) mod limits;
mod link;
mod pos;
mod shape;
mod tile;
pub(crate) mod weight;

pub use data::Floor;
pub(crate) use data::{EMPTY, Label, MapData, Override, TileId};
pub use error::MapError;
pub use link::{Link, LinkKind};
pub use pos::NavPos;
pub use shape::GridShape;
pub use tile::{Collision, Role, Tile};
