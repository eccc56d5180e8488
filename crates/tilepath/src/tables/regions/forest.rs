//! Disjoint sets of numbers, at a cost that follows the joins and not the count of numbers.

/// Each set is a tree whose root is its lowest member.
#[derive(Clone, Debug)]
pub(super) struct Forest {
    /// How far below each number its parent is. Zeros come from the allocator for next to nothing.
    gaps: Vec<u32>,
    /// The numbers that are no longer roots.
    joined: Vec<u32>,
}

impl Forest {
    pub(super) fn new(count: u32) -> Self {
        Self {
            gaps: vec![0; count as usize],
            joined: Vec::new(),
        }
    }

    /// After [`flatten`](Self::flatten), this is the root.
    pub(super) fn parent(&self, member: u32) -> u32 {
        member - self.gaps[member as usize]
    }

    fn root(&mut self, mut member: u32) -> u32 {
        while self.gaps[member as usize] != 0 {
            let grandparent = self.parent(self.parent(member));
            self.gaps[member as usize] = member - grandparent;
            member = grandparent;
        }
        member
    }

    pub(super) fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.gaps[a.max(b) as usize] = a.abs_diff(b);
            self.joined.push(a.max(b));
        }
    }

    /// Points every number straight at its root.
    pub(super) fn flatten(&mut self) {
        for member in std::mem::take(&mut self.joined).into_iter().rev() {
            self.gaps[member as usize] = member - self.root(member);
        }
    }
}
