//! A tree of cheapest ways to the goal, and its repair.
//!
//! A round of repair checks the cells round each edit, cuts off every branch whose first step has changed,
//! joins each of those cells to its best neighbour, and spreads the gains by Dijkstra's method.

use std::ops::Range;

use crate::engine::{Buckets, Cost, Node, Queue};
use crate::query::attempt::buckets;
use crate::query::goal::Goal;
use crate::query::view::{Fit, View};
use crate::query::{Route, RouteOutcome};
use crate::tables::Tables;
use crate::terrain::{Cell, dir};

const PAGE: usize = 1024;
/// How many cells are tested for being in a wide goal for the price of one step.
const CELLS_A_STEP: usize = 16;

/// A node's way to the goal. A goal's next node is itself.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Way {
    cost: Cost,
    next: Node,
    by_link: bool,
}

const NO_WAY: Way = Way {
    cost: Cost::MAX,
    next: 0,
    by_link: false,
};

/// Allocated a page at a time, so that no one step pays for the whole map.
#[derive(Clone, Debug)]
struct Ways {
    pages: Vec<Option<Box<[Way; PAGE]>>>,
    allocated: usize,
}

impl Ways {
    #[inline]
    fn get(&self, node: Node) -> Way {
        self.pages[node as usize / PAGE]
            .as_ref()
            .map_or(NO_WAY, |page| page[node as usize % PAGE])
    }

    #[inline]
    fn get_mut(&mut self, node: Node) -> &mut Way {
        let page = self.pages[node as usize / PAGE].get_or_insert_with(|| {
            self.allocated += 1;
            Box::new([NO_WAY; PAGE])
        });
        &mut page[node as usize % PAGE]
    }
}

/// Under a limit on floor changes, copy `n` of the map holds the ways with exactly `n` of them.
#[derive(Clone, Debug)]
pub(super) struct Tree {
    pub(super) stairs: bool,
    cells: Node,
    copies: Node,
    counts_floors: bool,
    ways: Ways,
    /// Cells still to be tested for being in a goal too wide to list.
    unseeded: Range<Cell>,
    suspects: Vec<Node>,
    cut: Vec<Node>,
    loose: Vec<Node>,
    queue: Buckets,
    drained: bool,
}

impl Tree {
    pub(super) fn new(view: &View<'_>, goal: &Goal, stairs: bool) -> Self {
        let (cells, limit) = (view.layout.len(), view.floor_limit());
        let copies = limit.map_or(1, |limit| limit + 1);
        let listed = goal.is_small();
        Self {
            stairs,
            cells: cells as Node,
            copies,
            counts_floors: limit.is_some(),
            ways: Ways {
                pages: vec![None; (cells * copies as usize).div_ceil(PAGE)],
                allocated: 0,
            },
            unseeded: 0..if listed { 0 } else { cells },
            suspects: Vec::new(),
            cut: Vec::new(),
            loose: if listed {
                goal.cells(view.layout).map(|cell| cell as Node).collect()
            } else {
                Vec::new()
            },
            queue: buckets(&view.grid.tables()),
            drained: false,
        }
    }

    pub(super) fn memory(&self) -> usize {
        self.ways.allocated * size_of::<[Way; PAGE]>() + self.queue.memory()
    }

    pub(super) fn is_settled(&self) -> bool {
        self.drained
    }

    fn nodes_of(&self, cell: Cell) -> impl Iterator<Item = Node> + use<> {
        let cells = self.cells;
        (0..self.copies).map(move |copy| copy * cells + cell as Node)
    }

    #[inline]
    fn cell_of(&self, node: Node) -> Cell {
        (if node < self.cells {
            node
        } else {
            node % self.cells
        }) as Cell
    }

    /// Notes cells whose steps may have changed.
    pub(super) fn suspect(&mut self, cells: impl Iterator<Item = Cell>) {
        for cell in cells {
            self.suspects.extend(self.nodes_of(cell));
            self.drained = false;
        }
    }

    /// Takes at most `steps` steps, and returns how many it did.
    pub(super) fn advance(
        &mut self,
        view: &View<'_>,
        tables: &Tables,
        goal: &Goal,
        steps: u32,
    ) -> u32 {
        let view = &view.with_stairs(self.stairs);
        let fit = view.fit(tables, &[]);
        let mut taken = 0;
        while taken < steps && !self.drained {
            taken += 1;
            if !self.unseeded.is_empty() {
                let cells = self.unseeded.by_ref().take(CELLS_A_STEP);
                let goals = cells.filter(|&cell| goal.contains(cell, view.layout.axial(cell)));
                self.loose.extend(goals.map(|cell| cell as Node));
            } else if let Some(node) = self.suspects.pop() {
                self.check(view, node);
            } else if let Some(node) = self.cut.pop() {
                self.cut_children(view, node);
            } else if let Some(node) = self.loose.pop() {
                self.rejoin(view, goal, node);
            } else if let Some(node) = self.next_improved() {
                self.spread(view, tables, fit, node);
            } else {
                self.queue.rewind();
                self.drained = true;
            }
        }
        taken
    }

    /// Calls `visit` with each way on from a node: its first step, at that step's cost.
    fn steps_from(&self, view: &View<'_>, node: Node, mut visit: impl FnMut(Way)) {
        let cell = self.cell_of(node);
        let (around, copy_start) = (view.around(cell), node - cell as Node);
        for dir in dir::each(around.moves) {
            let next = copy_start + view.layout.neighbour(cell, dir) as Node;
            visit(Way {
                cost: Cost::from(around.weights[dir]) * view.layout.lengths[dir],
                next,
                by_link: false,
            });
        }
        for (far, hop) in view.hops(cell, true).filter(|_| around.standing) {
            let counted = self.counts_floors && hop.changes_floor;
            if let Some(copy_start) = copy_start.checked_sub(if counted { self.cells } else { 0 }) {
                visit(Way {
                    cost: hop.cost,
                    next: copy_start + far as Node,
                    by_link: true,
                });
            }
        }
    }

    /// The best way from a node by what its neighbours hold.
    fn best_way(&self, view: &View<'_>, node: Node) -> Way {
        let mut best = NO_WAY;
        self.steps_from(view, node, |step| {
            let cost = step.cost.saturating_add(self.ways.get(step.next).cost);
            if cost < best.cost {
                best = Way { cost, ..step };
            }
        });
        best
    }

    fn check(&mut self, view: &View<'_>, node: Node) {
        let way = self.ways.get(node);
        if way != NO_WAY {
            let standing = view.can_stand(self.cell_of(node));
            let mut holds = way.next == node;
            let rest = self.ways.get(way.next).cost;
            self.steps_from(view, node, |step| {
                holds |= Way {
                    cost: step.cost.saturating_add(rest),
                    ..step
                } == way
            });
            if !(standing && holds) {
                return self.cut_off(node);
            }
        }
        self.loose.push(node);
    }

    fn cut_off(&mut self, node: Node) {
        *self.ways.get_mut(node) = NO_WAY;
        self.cut.push(node);
        self.loose.push(node);
    }

    fn cut_children(&mut self, view: &View<'_>, node: Node) {
        let cell = self.cell_of(node);
        let by_link = view.terrain.links.ends(cell, false).map(|(far, _)| far);
        for near in view.layout.block(cell).chain(by_link) {
            for child in self.nodes_of(near) {
                if self.ways.get(child).next == node {
                    self.cut_off(child);
                }
            }
        }
    }

    fn rejoin(&mut self, view: &View<'_>, goal: &Goal, node: Node) {
        let cell = self.cell_of(node);
        if !view.can_stand(cell) {
            return;
        }
        let is_goal = node < self.cells && goal.contains(cell, view.layout.axial(cell));
        let way = if is_goal {
            Way {
                cost: 0,
                next: node,
                by_link: false,
            }
        } else {
            self.best_way(view, node)
        };
        self.offer(node, way);
    }

    #[inline]
    fn offer(&mut self, node: Node, way: Way) {
        let known = self.ways.get_mut(node);
        if way.cost < known.cost {
            *known = way;
            self.queue.push(way.cost, 0, node);
        }
    }

    #[inline]
    fn next_improved(&mut self) -> Option<Node> {
        let queued = std::iter::from_fn(|| self.queue.pop());
        queued
            .into_iter()
            .find(|&(cost, node)| cost == self.ways.get(node).cost)
            .map(|(_, node)| node)
    }

    /// Offers the way through a node to all that can step or hop to it.
    #[inline]
    fn spread(&mut self, view: &View<'_>, tables: &Tables, fit: Fit, node: Node) {
        let (cell, cost) = (self.cell_of(node), self.ways.get(node).cost);
        let site = tables.sites[cell];
        // A step between two cells that can be stood on is legal both ways or neither.
        let (moves, weight) = if fit == Fit::Everywhere {
            (site.moves() & view.directions, site.weight())
        } else if view.can_stand(cell) {
            (view.around(cell).moves, view.footing(cell).1)
        } else {
            return;
        };
        let offsets = view.layout.offsets_at(cell);
        for dir in dir::each(moves) {
            let way = Way {
                cost: cost + Cost::from(weight) * view.layout.lengths[dir],
                next: node,
                by_link: false,
            };
            self.offer(node.wrapping_add_signed(offsets[dir] as i32), way);
        }
        if view.terrain.is_linked(cell) {
            for (far, hop) in view.hops(cell, false) {
                let copy = node / self.cells + Node::from(self.counts_floors && hop.changes_floor);
                if copy < self.copies {
                    self.offer(
                        copy * self.cells + far as Node,
                        Way {
                            cost: cost + hop.cost,
                            next: node,
                            by_link: true,
                        },
                    );
                }
            }
        }
    }

    /// The tiles from a cell to the goal, by what the tree holds now.
    pub(super) fn route_from(&self, view: &View<'_>, start: Cell) -> Option<Route> {
        let standing = view.can_stand(start);
        let way_from = |node| {
            (
                node,
                if standing {
                    self.ways.get(node)
                } else {
                    self.best_way(view, node)
                },
            )
        };
        let (mut node, mut way) = self
            .nodes_of(start)
            .map(way_from)
            .min_by_key(|(_, way)| way.cost)?;
        let mut route = Route {
            cost: way.cost,
            ..Route::empty(RouteOutcome::Found)
        };
        route.push(view.layout.pos(start), false);
        while way.next != node {
            if way == NO_WAY {
                return None;
            }
            route.push(view.layout.pos(self.cell_of(way.next)), way.by_link);
            (node, way) = (way.next, self.ways.get(way.next));
        }
        Some(route)
    }
}
