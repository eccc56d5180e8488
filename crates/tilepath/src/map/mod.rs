//! What a map's author says: positions, tiles, floors, links and names. Nothing here is derived.

mod error;
pub(crate) mod limits;
mod link;
mod plan;
mod pos;
mod shape;
mod tile;
pub(crate) mod weight;

pub use error::MapError;
pub use link::{Link, LinkKind};
pub use plan::Floor;
pub(crate) use plan::{EMPTY, Label, Override, Plan, TileId};
pub use pos::NavPos;
pub use shape::GridShape;
pub use tile::{Collision, Role, Tile};
