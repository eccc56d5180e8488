//! What sectors and groups have in common: each is a square *block* of numbered nodes, with edges to other nodes.

use std::collections::BTreeSet;

/// A block, and one of its nodes.
pub(super) type Node = (u32, u16);

/// A step or a link between two nodes.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge<G> {
    pub(super) from: Node,
    pub(super) to: Node,
    pub(super) valve: G,
}

impl<G: Default + PartialEq> Edge<G> {
    /// Whether the edge has no valve, and so merges its ends into one component.
    pub(super) fn joins(&self) -> bool {
        self.valve == G::default()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Block<G, X> {
    pub(super) nodes: u32,
    /// The exits from the block's nodes, in the terms of the level below. They stay valid when other blocks are
    /// labelled.
    pub(super) exits: Vec<X>,
    pub(super) edges: Vec<Edge<G>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Level<G, X> {
    /// Row by row.
    pub(super) blocks: Vec<Block<G, X>>,
    pub(super) columns: usize,
    /// The blocks whose nodes and exits must be recomputed, and the blocks whose edges must be.
    pub(super) to_label: BTreeSet<usize>,
    pub(super) to_connect: BTreeSet<usize>,
}

impl<G: Ord + Default, X: Default> Level<G, X> {
    pub(super) fn unlabelled(columns: usize, rows: usize) -> Self {
        Self {
            blocks: (0..columns * rows).map(|_| Block::default()).collect(),
            columns,
            to_label: (0..columns * rows).collect(),
            to_connect: BTreeSet::new(),
        }
    }

    pub(super) fn is_fresh(&self) -> bool {
        self.to_label.is_empty() && self.to_connect.is_empty()
    }

    /// Notes that a block's nodes were renumbered. The edges of the surrounding blocks may still have the old numbers.
    pub(super) fn mark_renumbered(&mut self, block: usize) {
        let near = (0..9).map(|at| block + at / 3 * self.columns + at % 3);
        let near = near.filter_map(|shifted| shifted.checked_sub(self.columns + 1));
        let has_exits = |&near: &usize| self.blocks.get(near).is_some_and(|b| !b.exits.is_empty());
        self.to_connect.extend(near.filter(has_exits));
    }

    /// Sets a block's edges, and returns whether they changed.
    pub(super) fn set_edges(&mut self, block: usize, mut edges: Vec<Edge<G>>) -> bool {
        edges.retain(|edge| edge.from != edge.to);
        edges.sort_unstable();
        edges.dedup();
        edges.shrink_to_fit();
        std::mem::replace(&mut self.blocks[block].edges, edges) != self.blocks[block].edges
    }
}
