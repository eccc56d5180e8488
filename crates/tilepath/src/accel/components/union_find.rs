//! Union-find, whose cost is proportional to the number of unions and not to the number of elements.

/// Each set is a tree whose root is its lowest element.
#[derive(Clone, Debug)]
pub(super) struct UnionFind {
    /// Each element minus its parent. A root is then zero, and zeroed memory is nearly free to allocate.
    parent_offsets: Vec<u32>,
    /// The elements that are no longer roots.
    joined: Vec<u32>,
}

impl UnionFind {
    pub(super) fn new(count: u32) -> Self {
        Self {
            parent_offsets: vec![0; count as usize],
            joined: Vec::new(),
        }
    }

    /// After [`flatten`](Self::flatten), this is the root.
    pub(super) fn parent(&self, element: u32) -> u32 {
        element - self.parent_offsets[element as usize]
    }

    fn root(&mut self, mut element: u32) -> u32 {
        while self.parent_offsets[element as usize] != 0 {
            let grandparent = self.parent(self.parent(element));
            self.parent_offsets[element as usize] = element - grandparent;
            element = grandparent;
        }
        element
    }

    pub(super) fn union(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.parent_offsets[a.max(b) as usize] = a.abs_diff(b);
            self.joined.push(a.max(b));
        }
    }

    /// Points every element straight at its root.
    pub(super) fn flatten(&mut self) {
        for element in std::mem::take(&mut self.joined).into_iter().rev() {
            self.parent_offsets[element as usize] = element - self.root(element);
        }
    }
}
