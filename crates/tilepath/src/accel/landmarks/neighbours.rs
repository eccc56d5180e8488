//! How a cell's distances compare with those of the cells that a step or a link joins to it.

use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::scale::{Distance, Scale};
use super::{LANES, Lanes, Row, UNREACHED};
use crate::terrain::{Cell, Terrain, dir};

pub(super) struct Neighbours<'a, G> {
    terrain: &'a Terrain,
    graph: &'a G,
    scale: Scale,
    /// For each elevator, the least and the greatest distances at its stops when it was first met. They represent all
    /// its stops, which avoids comparing each stop with every other.
    elevators: FxHashMap<usize, [Lanes; 2]>,
}

impl<'a, G: Graph> Neighbours<'a, G> {
    pub(super) fn new(terrain: &'a Terrain, graph: &'a G, scale: Scale) -> Self {
        Self {
            terrain,
            graph,
            scale,
            elevators: FxHashMap::default(),
        }
    }

    /// By lane, the most by which a move from a walkable cell raises the value beyond its cost.
    pub(super) fn excess(&mut self, rows: &[Row], cell: Cell) -> Lanes {
        let (ours, mut excess) = (rows[cell].0, [0; LANES]);
        self.for_each(rows, cell, |[_, theirs], costs| {
            excess = std::array::from_fn(|lane| {
                let allowed = ours[lane].saturating_add(costs[lane % 2]);
                Distance::max(excess[lane], theirs[lane].saturating_sub(allowed))
            });
        });
        excess
    }

    /// By lane, the least value that a move to a walkable cell gives it.
    pub(super) fn least(&mut self, rows: &[Row], cell: Cell) -> Lanes {
        let mut least = [UNREACHED; LANES];
        self.for_each(rows, cell, |[theirs, _], costs| {
            least = std::array::from_fn(|lane| {
                least[lane].min(theirs[lane].saturating_add(costs[1 - lane % 2]))
            });
        });
        least
    }

    /// Calls `visit` with the least and the greatest distances at the other end of each move, and with the costs of
    /// [`Scale::step`]. Disabled links count too, so that enabling one needs no repair.
    #[inline]
    fn for_each(
        &mut self,
        rows: &[Row],
        cell: Cell,
        mut visit: impl FnMut([&Lanes; 2], [Distance; 2]),
    ) {
        let (layout, links, graph) = (&*self.terrain.layout, &self.terrain.links, self.graph);
        for dir in dir::each(graph.adjacent(layout, cell)) {
            let other = layout.neighbour(cell, dir);
            let costs = self.scale.step(graph, layout, [cell, other], dir);
            visit([&rows[other].0; 2], costs);
        }
        if !graph.is_linked(cell) {
            return;
        }
        let row = |cell: Cell| graph.is_walkable(cell).then(|| &rows[cell].0);
        for stop in links.stops_at(cell) {
            let costs = [self.scale.hop(links.cost(stop.link)); 2];
            if links.is_elevator(stop.link) {
                let cells = || links.cells_of(stop.link).filter(|&at| graph.is_linked(at));
                let known = self.elevators.entry(stop.link);
                let range = known.or_insert_with(|| range_of(cells().filter_map(row)));
                visit(range.each_ref(), costs);
            } else {
                let theirs = links.ends(stop, None).filter_map(|(far, _)| row(far));
                theirs.for_each(|theirs| visit([theirs; 2], costs));
            }
        }
    }
}

fn range_of<'a>(rows: impl Iterator<Item = &'a Lanes>) -> [Lanes; 2] {
    rows.fold([[UNREACHED; LANES], [0; LANES]], |[low, high], row| {
        [
            std::array::from_fn(|lane| low[lane].min(row[lane])),
            std::array::from_fn(|lane| high[lane].max(row[lane])),
        ]
    })
}
