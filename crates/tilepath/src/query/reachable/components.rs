//! The strongly connected components of a directed graph (Tarjan, 1972), and which of them lead to which.

use rustc_hash::FxHashSet;

const UNSET: u32 = u32::MAX;

/// Components are numbered so that an edge never leads to a higher one.
#[derive(Debug, Default)]
pub(super) struct Components {
    of_node: Vec<u32>,
    /// The edges between components, sorted.
    edges: Vec<(u32, u32)>,
}

impl Components {
    pub(super) fn new(nodes: u32, mut edges: Vec<(u32, u32)>) -> Self {
        edges.sort_unstable();
        let of_node = label(nodes as usize, &edges);
        for (from, to) in &mut edges {
            (*from, *to) = (of_node[*from as usize], of_node[*to as usize]);
        }
        edges.retain(|(from, to)| from != to);
        edges.sort_unstable();
        edges.dedup();
        edges.shrink_to_fit();
        Self { of_node, edges }
    }

    #[inline]
    pub(super) fn of(&self, node: u32) -> u32 {
        self.of_node[node as usize]
    }

    #[inline]
    pub(super) fn leads_to(&self, start: u32, end: u32) -> bool {
        start == end || start > end && !self.edges.is_empty() && self.search(start, end)
    }

    fn search(&self, start: u32, end: u32) -> bool {
        let (mut open, mut seen, mut next) = (Vec::new(), FxHashSet::default(), Some(start));
        while let Some(from) = next {
            let first = self.edges.partition_point(|&edge| edge < (from, end));
            for &(_, to) in self.edges[first..].iter().take_while(|edge| edge.0 == from) {
                if to == end {
                    return true;
                }
                open.extend(seen.insert(to).then_some(to));
            }
            next = open.pop();
        }
        false
    }
}

/// Each node's component, for sorted edges. Paths run to a whole map's regions, hence the explicit stack.
fn label(nodes: usize, edges: &[(u32, u32)]) -> Vec<u32> {
    let mut next_edge = vec![edges.len(); nodes];
    for (index, &(from, _)) in edges.iter().enumerate().rev() {
        next_edge[from as usize] = index;
    }
    // The lowest place on `unlabelled` that each node is known to lead to.
    let (mut lowest, mut component) = (vec![UNSET; nodes], vec![UNSET; nodes]);
    let (mut path, mut unlabelled, mut count) = (Vec::new(), Vec::new(), 0);
    for root in 0..nodes {
        path.extend((lowest[root] == UNSET).then_some((root, 0)));
        while let Some(&(node, place)) = path.last() {
            if lowest[node] == UNSET {
                lowest[node] = place;
                unlabelled.push(node);
            }
            match edges
                .get(next_edge[node])
                .filter(|edge| edge.0 as usize == node)
            {
                Some(&(_, to)) if lowest[to as usize] == UNSET => {
                    path.push((to as usize, unlabelled.len() as u32))
                }
                Some(&(_, to)) => {
                    if component[to as usize] == UNSET {
                        lowest[node] = lowest[node].min(lowest[to as usize]);
                    }
                    next_edge[node] += 1;
                }
                None => {
                    if lowest[node] == place {
                        unlabelled
                            .drain(place as usize..)
                            .for_each(|member| component[member] = count);
                        count += 1;
                    }
                    path.pop();
                }
            }
        }
    }
    component
}
