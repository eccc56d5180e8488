//! What lies between two cells, by the edges that are set and the sides that tiles declare.

use tilepath::{NavEdge, NavPos};

use super::{Model, Rules, neighbours, side_towards, sides_of};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EdgeDef {
    pub forward: bool,
    pub backward: bool,
    pub cost: f64,
    pub key: Option<&'static str>,
}

impl EdgeDef {
    pub const OPEN: Self = Self {
        forward: true,
        backward: true,
        cost: 0.0,
        key: None,
    };
    pub const ONE_WAY: Self = Self {
        backward: false,
        ..Self::OPEN
    };
    pub const WALL: Self = Self {
        forward: false,
        ..Self::ONE_WAY
    };

    pub const fn reversed(self) -> Self {
        Self {
            forward: self.backward,
            backward: self.forward,
            ..self
        }
    }

    pub fn to_edge(self) -> NavEdge {
        let edge = match (self.forward, self.backward) {
            (true, true) => NavEdge::open(),
            (true, false) => NavEdge::one_way(),
            (false, true) => NavEdge::one_way().reversed(),
            (false, false) => NavEdge::wall(),
        };
        (self.key.into_iter()).fold(edge.with_cost(self.cost), NavEdge::with_key)
    }
}

impl Model {
    /// What a cell's top tile with that side declares towards a neighbour.
    fn declared_by_tile(&self, from: NavPos, to: NavPos) -> Option<EdgeDef> {
        let (sides, wanted) = (sides_of(self.shape), side_towards(self.shape, from, to));
        let tiles = self.cell_data[self.index(from)?].visible();
        let mut declared = tiles.iter().flat_map(|tile| tile.sides);
        let found = declared.find(|&&(number, _)| sides.get(number) == Some(&wanted));
        found.map(|&(_, edge)| edge)
    }

    /// All that counts between two neighbours, as seen from the first.
    pub fn edges_between(&self, from: NavPos, to: NavPos) -> Vec<EdgeDef> {
        if let Some(&set) = self.edges.get(&(from, to)) {
            return vec![set];
        }
        let theirs = self.declared_by_tile(to, from).map(EdgeDef::reversed);
        (self.declared_by_tile(from, to).into_iter().chain(theirs)).collect()
    }

    /// Every two neighbours that may have an edge between them, in both orders.
    pub fn pairs_with_edges(&self) -> Vec<(NavPos, NavPos)> {
        let mut pairs: Vec<_> = self.edges.keys().copied().collect();
        for (pos, cell) in self.cells().zip(&self.cell_data) {
            if cell.visible().iter().any(|tile| !tile.sides.is_empty()) {
                let around = neighbours(self.shape, false, pos);
                pairs.extend(around.flat_map(|next| [(pos, next), (next, pos)]));
            }
        }
        pairs
    }

    /// What going from a cell to its neighbour adds for a walker of one cell, if the edges allow it.
    pub fn crossing(&self, from: NavPos, to: NavPos, rules: &Rules) -> Option<f64> {
        let edges = self.edges_between(from, to);
        edges.into_iter().try_fold(0.0, |highest: f64, edge| {
            (edge.forward && edge.key.is_none_or(|key| rules.keys.contains(&key)))
                .then(|| highest.max(edge.cost))
        })
    }

    /// Whether a walker may cross between two neighbours in neither direction.
    pub fn is_wall(&self, a: NavPos, b: NavPos, rules: &Rules) -> bool {
        self.crossing(a, b, rules).is_none() && self.crossing(b, a, rules).is_none()
    }
}
