//! Traces the route of a search by blocks back from its goal. No parents are kept, as the costs imply them.

use rustc_hash::FxHashSet;

use super::{BlockSearch, BlockState, Context};
use crate::NavPos;
use crate::accel::tiling::{SIDE, Spot, each_node, node_of, spot_of};
use crate::accel::{Leg, trace_legs};
use crate::engine::Cost;
use crate::query::{Route, RouteOutcome};
use crate::terrain::Cell;

/// How many tiles of a route are traced for one unit of work.
const TILES_PER_UNIT: usize = 2;

/// The part of a route that leads to a cell.
enum Part<'a> {
    Start,
    /// From a cell that was reached at a cost.
    Link(Cell, Cost),
    /// Across a block by its table, from a spot that was reached at a cost.
    Leg(usize, Leg<'a>, Spot, Cost),
    /// Across a swept block, to this spot.
    Swept(usize, Spot),
}

/// A route from its end back.
#[derive(Default)]
struct Trail<'a> {
    tiles: Vec<NavPos>,
    /// The indices of the tiles that a link leads to.
    by_link: Vec<usize>,
    /// The legs whose tiles come next. They wait to be traced together.
    legs: Vec<Leg<'a>>,
    blocks: Vec<usize>,
}

impl Trail<'_> {
    fn trace_legs(&mut self, cx: &Context<'_, '_>) {
        if self.legs.is_empty() {
            return;
        }
        let layout = cx.base.view.layout;
        self.tiles.reserve((self.legs.len() + 2) * SIDE);
        let cells: Vec<_> = (self.blocks.drain(..))
            .map(|block| cx.blocks.tiling.cells(block))
            .collect();
        trace_legs(&self.legs, cx.blocks.diagonal, |leg, spot| {
            self.tiles
                .extend(cells[leg](spot).map(|cell| layout.pos(cell)));
        });
        self.legs.clear();
    }
}

impl BlockSearch {
    /// The result of a search that has nothing cheaper left to visit, with the work of tracing it added to `units`.
    pub(super) fn finish(&self, cx: &Context<'_, '_>, units: u32) -> (BlockState, u32) {
        match self.best.map(|(cost, cell)| self.route_to(cx, cell, cost)) {
            None => (BlockState::Finished(None), units),
            Some(None) => (BlockState::Broken, units),
            Some(Some(route)) => {
                let units = units.saturating_add((route.tiles.len() / TILES_PER_UNIT) as u32);
                (BlockState::Finished(Some(route)), units)
            }
        }
    }

    /// Returns `None` if an edit has made a recorded cost along the route too low.
    fn route_to(&self, cx: &Context<'_, '_>, goal: Cell, total: Cost) -> Option<Route> {
        let (view, tiling) = (&cx.base.view, cx.blocks.tiling);
        let (mut trail, mut cell, mut cost) = (Trail::default(), goal, total);
        let mut arrived = FxHashSet::default();
        loop {
            let part = self.part_to(cx, cell, cost)?;
            if !matches!(part, Part::Leg(..)) {
                trail.trace_legs(cx);
            }
            (cell, cost) = match part {
                Part::Start => break,
                // After an edit, a cycle of links may be the only thing that leads to the cells in the cycle.
                Part::Link(..) if !arrived.insert(cell) => return None,
                Part::Link(source, before) => {
                    trail.by_link.push(trail.tiles.len());
                    trail.tiles.push(view.layout.pos(cell));
                    (source, before)
                }
                Part::Leg(block, leg, first, before) => {
                    trail.legs.push(leg);
                    trail.blocks.push(block);
                    (tiling.cells(block)(first)?, before)
                }
                Part::Swept(block, last) => {
                    let (patch, cell_at) =
                        (self.swept[&block].patch.as_ref()?, tiling.cells(block));
                    let first = patch.trace_back(last, |spot| {
                        (trail.tiles).extend(cell_at(spot).map(|cell| view.layout.pos(cell)));
                    });
                    (cell_at(first)?, patch.costs.0[first])
                }
            };
        }
        let Trail {
            mut tiles, by_link, ..
        } = trail;
        tiles.push(view.layout.pos(cell));
        tiles.reverse();
        Some(Route {
            link_steps: (by_link.iter().rev().map(|back| tiles.len() - 1 - back)).collect(),
            tiles,
            cost: total,
            target: cx.base.goal.reached(view, goal, true),
            ..Route::empty(RouteOutcome::Found)
        })
    }

    /// How a cell was reached at a cost.
    fn part_to<'a>(&self, cx: &Context<'a, '_>, cell: Cell, cost: Cost) -> Option<Part<'a>> {
        let (blocks, tiling) = (cx.blocks, cx.blocks.tiling);
        let in_block = |(block, spot): (usize, Spot)| {
            if let Some(patch) = (self.swept.get(&block)).and_then(|swept| swept.patch.as_ref()) {
                let is_entered = patch.costs.0[spot] == cost && patch.is_entered(spot);
                return is_entered.then_some(Part::Swept(block, spot));
            }
            let (nodes, table) = (*self.relaxed.get(block)?, blocks[block].table()?);
            let (to, sides) = (
                node_of(spot)?,
                tiling.lines(block).map(|line| self.costs.get(line)),
            );
            each_node(nodes).find_map(|from| {
                let before = sides[from / SIDE]?.costs()[from % SIDE];
                (before < cost as f64 && before + table.cost(from, to) == cost as f64).then(|| {
                    Part::Leg(
                        block,
                        Leg::new(table, from, to),
                        spot_of(from),
                        before as Cost,
                    )
                })
            })
        };
        let by_arrival = || {
            let (home, spot) = tiling.home(cx.base.view.layout, cell);
            let mut arrivals = self.swept.get(&home)?.arrivals.iter();
            let arrival = arrivals.find(|at| (at.spot, at.cost) == (spot, cost))?;
            Some((arrival.source).map_or(Part::Start, |from| Part::Link(from.0, from.1)))
        };
        // Steps come first, as links that cost nothing may lead round in a circle.
        let by_steps = tiling.holders(cx.base.view.layout, cell).find_map(in_block);
        by_steps.or_else(by_arrival)
    }
}
