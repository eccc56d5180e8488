//! The ways to generate a node's successors for A*.

pub(super) mod grid;
pub(super) mod jps;
pub(super) mod square;
