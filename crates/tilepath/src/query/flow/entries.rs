//! What a flow field's tree stores for each node.

use std::collections::BTreeSet;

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

/// The entries are allocated a page at a time, so that no single slice allocates memory for the whole map.
#[derive(Clone, Debug)]
pub(super) struct Entries {
    pages: Vec<Option<Box<[Entry; PAGE]>>>,
    allocated: usize,
    /// A pair `(next, node)` for each node whose route begins with a link to `next`. The map cannot list those nodes
    /// once the link is removed, and for an elevator it would have to try every stop.
    by_link: BTreeSet<(Node, Node)>,
}

impl Entries {
    pub(super) fn new(node_count: usize) -> Self {
        Self {
            pages: vec![None; node_count.div_ceil(PAGE)],
            allocated: 0,
            by_link: BTreeSet::new(),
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

    /// The nodes whose routes begin with a link to a node.
    pub(super) fn linked_to(&self, next: Node) -> impl Iterator<Item = Node> {
        let pairs = self.by_link.range((next, 0)..=(next, Node::MAX));
        pairs.map(|&(_, node)| node)
    }

    pub(super) fn set(&mut self, node: Node, entry: Entry) {
        let old = std::mem::replace(self.get_mut(node), entry);
        self.note_links(node, old, entry);
    }

    /// Stores an entry if it is cheaper than the node's, and returns whether it did.
    #[inline]
    pub(super) fn improve(&mut self, node: Node, entry: Entry) -> bool {
        let known = self.get_mut(node);
        let is_cheaper = entry.cost < known.cost;
        if is_cheaper {
            let old = std::mem::replace(known, entry);
            if old.by_link | entry.by_link {
                self.note_links(node, old, entry);
            }
        }
        is_cheaper
    }

    #[inline(never)]
    fn note_links(&mut self, node: Node, old: Entry, new: Entry) {
        if old.by_link {
            self.by_link.remove(&(old.next, node));
        }
        if new.by_link {
            self.by_link.insert((new.next, node));
        }
    }

    #[inline]
    fn get_mut(&mut self, node: Node) -> &mut Entry {
        let page = self.pages[node as usize / PAGE].get_or_insert_with(|| {
            self.allocated += 1;
            Box::new([NO_ROUTE; PAGE])
        });
        &mut page[node as usize % PAGE]
    }
}
