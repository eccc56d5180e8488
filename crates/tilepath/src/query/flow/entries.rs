//! What a flow field's tree stores for each node.

use crate::engine::{Cost, Node};

const PAGE: usize = 1024;

/// A node's cost to the goal, and the next node of its route. A goal's next node is itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub(super) cost: Cost,
    pub(super) next: Node,
    pub(super) by_link: bool,
}

pub(super) const NO_ROUTE: Entry = Entry {
    cost: Cost::MAX,
    next: 0,
    by_link: false,
};

/// Allocated a page at a time, so that no one slice pays for the whole map.
#[derive(Clone, Debug)]
pub(super) struct Entries {
    pages: Vec<Option<Box<[Entry; PAGE]>>>,
    allocated: usize,
}

impl Entries {
    pub(super) fn new(node_count: usize) -> Self {
        Self {
            pages: vec![None; node_count.div_ceil(PAGE)],
            allocated: 0,
        }
    }

    pub(super) fn memory(&self) -> usize {
        self.allocated * size_of::<[Entry; PAGE]>()
    }

    /// Every node that has a route, with its entry.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Node, Entry)> {
        let pages = self.pages.iter().zip((0..).step_by(PAGE));
        pages
            .filter_map(|(page, first)| Some((first..).zip(page.as_ref()?.iter().copied())))
            .flatten()
            .filter(|&(_, entry)| entry != NO_ROUTE)
    }

    #[inline]
    pub(super) fn get(&self, node: Node) -> Entry {
        self.pages[node as usize / PAGE]
            .as_ref()
            .map_or(NO_ROUTE, |page| page[node as usize % PAGE])
    }

    #[inline]
    pub(super) fn get_mut(&mut self, node: Node) -> &mut Entry {
        let page = self.pages[node as usize / PAGE].get_or_insert_with(|| {
            self.allocated += 1;
            Box::new([NO_ROUTE; PAGE])
        });
        &mut page[node as usize % PAGE]
    }
}
