//! The strongly connected components of a directed graph (Tarjan, 1972), and which of them lead to which.

use rustc_hash::FxHashSet;

const UNSET: u32 = u32::MAX;

/// Components are numbered so that an edge never leads to a higher one.
#[derive(Debug)]
pub(super) struct StrongComponents {
    of_node: Vec<u32>,
    /// The edges between components, sorted.
    edges: Vec<(u32, u32)>,
}

impl StrongComponents {
    pub(super) fn new(nodes: usize, mut edges: Vec<(u32, u32)>) -> Self {
        let of_node = label(nodes, &edges);
        for (from, to) in &mut edges {
            (*from, *to) = (of_node[*from as usize], of_node[*to as usize]);
        }
        edges.retain(|(from, to)| from != to);
        edges.sort_unstable();
        edges.dedup();
        edges.shrink_to_fit();
        Self { of_node, edges }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.of_node[..]) + size_of_val(&self.edges[..])
    }

    /// Whether a path leads from one node to another.
    pub(super) fn leads_to(&self, from: u32, to: u32) -> bool {
        let (start, end) = (self.of_node[from as usize], self.of_node[to as usize]);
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

/// Each node's component. It uses an explicit stack, because a path can be as long as the number of regions on the map.
fn label(nodes: usize, edges: &[(u32, u32)]) -> Vec<u32> {
    // The edges of each node form a list, which saves sorting them.
    let mut next_edge = vec![UNSET; nodes];
    let link = |(&(from, to), index)| (to, std::mem::replace(&mut next_edge[from as usize], index));
    let lists: Vec<(u32, u32)> = edges.iter().zip(0..).map(link).collect();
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
            match lists.get(next_edge[node] as usize) {
                Some(&(to, _)) if lowest[to as usize] == UNSET => {
                    path.push((to as usize, unlabelled.len() as u32))
                }
                Some(&(to, next)) => {
                    if component[to as usize] == UNSET {
                        lowest[node] = lowest[node].min(lowest[to as usize]);
                    }
                    next_edge[node] = next;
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
