//! The open and closed lists of a best-first search over cells. Memory is proportional to the cells reached.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::CrowdStep;
use super::geometry::Cost;
use crate::NavPos;

/// The budget that one cell costs. Expanding a cell takes about as long as this many steps of a route search.
pub(super) const TILE_WORK: i64 = 3;

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Flood {
    nodes: FxHashMap<NavPos, Node>,
    /// Ordered by estimated total and then by estimate, so that ties go to the cell nearer the end.
    open: BinaryHeap<Reverse<(Cost, Cost, NavPos)>>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
struct Node {
    cost: Cost,
    /// The cell from which this cell was reached, and whether that was by a link.
    parent: Option<CrowdStep>,
    closed: bool,
}

impl Flood {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.open.clear();
    }

    #[inline]
    pub(super) fn reach(
        &mut self,
        tile: NavPos,
        parent: Option<CrowdStep>,
        cost: Cost,
        estimate: Cost,
    ) {
        let node = self.nodes.entry(tile).or_insert(Node {
            cost: Cost::MAX,
            parent,
            closed: false,
        });
        if cost < node.cost && !node.closed {
            (node.cost, node.parent) = (cost, parent);
            self.open.push(Reverse((cost + estimate, estimate, tile)));
        }
    }

    /// Closes the most promising tile, and returns it with its cost.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<(NavPos, Cost)> {
        loop {
            let Reverse((_, _, tile)) = self.open.pop()?;
            let node = self.nodes.get_mut(&tile)?;
            if !std::mem::replace(&mut node.closed, true) {
                return Some((tile, node.cost));
            }
        }
    }

    pub(super) fn cost(&self, tile: NavPos) -> Option<Cost> {
        self.nodes.get(&tile).map(|node| node.cost)
    }

    /// The steps from a tile back to where the search began.
    pub(super) fn trace(&self, tile: NavPos) -> impl Iterator<Item = CrowdStep> {
        let parent = |tile| self.nodes.get(&tile)?.parent;
        std::iter::successors(parent(tile), move |step| parent(step.to()))
    }
}
