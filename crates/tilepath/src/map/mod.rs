//! A map as it is authored and saved: positions, tiles, floors, edges, links and names. Nothing here is derived.

mod chunk;
mod data;
mod edge;
mod edges;
mod error;
mod floor;
pub(crate) mod limits;
mod link;
mod pos;
mod rect;
mod shape;
mod tile;
pub(crate) mod weight;

pub(crate) use chunk::{Cleared, Placement};
pub(crate) use data::{EMPTY, Label, MapData, Override, TileId};
pub use edge::{NavEdge, TileSide};
use edges::Edges;
pub use error::MapError;
pub use floor::Floor;
pub use link::{Link, LinkKind, LinkTravel};
pub use pos::NavPos;
pub(crate) use rect::Rect;
pub use shape::GridShape;
pub use tile::{Collision, Role, Tile};
