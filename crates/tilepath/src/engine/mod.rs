//! A* over numbered nodes, which can pause after any expansion. It knows nothing of tiles.

mod astar;
mod open_list;
mod store;

pub(crate) use astar::{AStar, AnyOpenList, Expander, Frontier, Successor};
pub(crate) use open_list::{BucketQueue, HeapQueue, OpenList};
pub(crate) use store::{IMPLIED_PARENT, NodeRecord, NodeStore, StorePool};

pub(crate) type Node = u32;
pub(crate) type Cost = u64;

/// Every edge costs less than this, so that no route's cost overflows a [`NodeRecord`].
const MAX_EDGE: Cost = 1 << 32;
