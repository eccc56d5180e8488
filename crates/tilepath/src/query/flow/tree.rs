//! A shortest-path tree rooted at the goal, and its incremental repair.
//!
//! A repair checks the nodes round each edit, detaches every subtree whose first step has changed,
//! attaches each detached node to its best neighbour, and propagates the improvements by Dijkstra's
//! algorithm.

use std::ops::Range;

use super::entries::{Entries, Entry, NO_ROUTE};
use crate::accel::Tables;
use crate::engine::{BucketQueue, Cost, Node, OpenList};
use crate::query::coverage::TableCoverage;
use crate::query::goal::Goal;
use crate::query::pass::bucket_queue;
use crate::query::view::MapView;
use crate::query::{Route, RouteOutcome};
use crate::terrain::dir::{self, Dir};
use crate::terrain::{BLOCKED, Boarding, Cell, Layout, Rides, Traversal};

/// How many cells are tested for being in a large goal for one unit of budget.
const CELLS_PER_UNIT: usize = 16;

/// Under a limit on floor changes, layer `n` of nodes holds the routes with exactly `n` of them.
#[derive(Clone, Debug)]
pub(super) struct Tree {
    pub(super) stairs: bool,
    cells: Node,
    layers: Node,
    counts_floors: bool,
    entries: Entries,
    /// The cells still to be tested for being in a goal that is too large to list.
    unseeded: Range<Cell>,
    /// Nodes whose first step an edit may have changed.
    to_check: Vec<Node>,
    /// Detached nodes whose children are still attached.
    to_detach: Vec<Node>,
    /// Nodes that need their best neighbour.
    to_attach: Vec<Node>,
    queue: BucketQueue,
    /// The elevators that this round has expanded, and the elevators whose stops it has queued for a detached node.
    rides: Rides,
    queued_rides: Rides,
    /// The cost of the node that was expanded last. In the first round, every cost up to this one is final.
    frontier: Cost,
    is_settled: bool,
}

impl Tree {
    pub(super) fn new(view: &MapView<'_>, tables: &Tables, goal: &Goal, stairs: bool) -> Self {
        let (cells, limit) = (view.layout.len(), view.floor_limit());
        let layers = limit.map_or(1, |limit| limit + 1);
        let listed = goal.is_small();
        Self {
            stairs,
            cells: cells as Node,
            layers,
            counts_floors: limit.is_some(),
            entries: Entries::new(cells * layers as usize),
            unseeded: 0..if listed { 0 } else { cells },
            to_check: Vec::new(),
            to_detach: Vec::new(),
            to_attach: if listed {
                goal.cells(view.layout).map(|cell| cell as Node).collect()
            } else {
                Vec::new()
            },
            queue: bucket_queue(tables),
            rides: Rides::default(),
            queued_rides: Rides::default(),
            frontier: 0,
            is_settled: false,
        }
    }

    /// The rules that the tree is grown by.
    fn view<'a>(&self, view: &MapView<'a>) -> MapView<'a> {
        view.with_stairs(self.stairs)
            .with_diagonal(view.diagonal.with_bias())
    }

    /// Whether a route may pass through a node or end there. A zone of control stops a route, unless the node is a
    /// goal.
    fn is_open(&self, view: &MapView<'_>, node: Node) -> bool {
        !view.is_in_zone(self.cell_of(node)) || self.entries.get(node).next == node
    }

    pub(super) fn memory(&self) -> usize {
        self.entries.memory() + self.queue.memory()
    }

    pub(super) fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Whether the first round has found the cheapest route from a cell.
    pub(super) fn has_reached(&self, cell: Cell) -> bool {
        self.nodes_of(cell)
            .any(|node| self.entries.get(node).cost <= self.frontier)
    }

    fn nodes_of(&self, cell: Cell) -> impl Iterator<Item = Node> + use<> {
        let cells = self.cells;
        (0..self.layers).map(move |layer| layer * cells + cell as Node)
    }

    #[inline]
    fn cell_of(&self, node: Node) -> Cell {
        (if node < self.cells {
            node
        } else {
            node % self.cells
        }) as Cell
    }

    /// Queues a cell whose steps may have changed, to be checked.
    pub(super) fn invalidate(&mut self, cell: Cell) {
        self.to_check.extend(self.nodes_of(cell));
        self.is_settled = false;
    }

    /// Whether the tree has the layers that the view's limit on floor changes needs. Layers that are no longer needed
    /// do no harm, unless the map has grown too large for them.
    pub(super) fn has_layers_for(&self, view: &MapView<'_>) -> bool {
        match view.floor_limit() {
            Some(_) => self.counts_floors,
            None => !self.counts_floors || self.cells as usize == view.layout.len(),
        }
    }

    /// Moves every node from an old layout to the view's, and detaches those whose next node is gone.
    pub(super) fn renumber(&mut self, view: &MapView<'_>, old: &Layout) {
        let (cells, moved) = (view.layout.len(), |node| {
            view.layout.translate_node(old, node)
        });
        for list in [&mut self.to_check, &mut self.to_detach, &mut self.to_attach] {
            *list = list.iter().copied().filter_map(moved).collect();
        }
        let queued: Vec<_> = std::iter::from_fn(|| self.queue.pop()).collect();
        self.queue.rewind();
        for (cost, node) in queued {
            if let Some(node) = moved(node) {
                self.queue.push(cost, 0, node);
            }
        }
        if !self.unseeded.is_empty() {
            self.unseeded = 0..cells;
        }
        self.cells = cells as Node;
        let entries = Entries::new(cells * self.layers as usize);
        for (node, entry) in std::mem::replace(&mut self.entries, entries).iter() {
            let Some(node) = moved(node) else { continue };
            match moved(entry.next) {
                Some(next) => self.entries.set(node, Entry { next, ..entry }),
                None => {
                    self.detach(node);
                    self.is_settled = false;
                }
            }
        }
    }

    /// Does at most `budget` units of work, and returns how many it did.
    pub(super) fn advance(
        &mut self,
        view: &MapView<'_>,
        tables: &Tables,
        goal: &Goal,
        budget: u32,
    ) -> u32 {
        let view = &self.view(view);
        let coverage = view.table_coverage(tables, &[]);
        self.rides.follow(view.grid.revision());
        self.queued_rides.follow(view.grid.revision());
        let mut used = 0;
        while used < budget && !self.is_settled {
            used += 1;
            if !self.unseeded.is_empty() {
                let cells = self.unseeded.by_ref().take(CELLS_PER_UNIT);
                let goals = cells.filter(|&cell| goal.contains(cell, view.layout.axial(cell)));
                self.to_attach.extend(goals.map(|cell| cell as Node));
            } else if let Some(node) = self.to_check.pop() {
                self.check(view, node);
            } else if let Some(node) = self.to_detach.pop() {
                self.detach_children(view, node);
            } else if let Some(node) = self.to_attach.pop() {
                self.attach(view, goal, node);
            } else if let Some(node) = self.next_improved() {
                self.expand(view, tables, coverage, node);
            } else {
                self.queue.rewind();
                self.rides.clear();
                self.queued_rides.clear();
                self.is_settled = true;
            }
        }
        used
    }

    /// Calls `visit` with each step on foot out of a node, at the cost of that step alone.
    fn for_each_step(&self, view: &MapView<'_>, node: Node, mut visit: impl FnMut(Entry)) {
        let cell = self.cell_of(node);
        let mut visit = |step: Entry| {
            if self.is_open(view, step.next) {
                visit(step)
            }
        };
        let (steps, layer_start) = (view.steps_from(cell), node - cell as Node);
        for dir in dir::each(steps.outgoing) {
            let next = layer_start + view.layout.neighbour(cell, dir) as Node;
            visit(Entry {
                cost: steps.cost(view, cell, dir),
                next,
                by_link: false,
            });
        }
    }

    /// The best entry for a node that begins on foot, given those of its neighbours.
    fn best_entry(&self, view: &MapView<'_>, node: Node) -> Entry {
        let mut best = NO_ROUTE;
        self.for_each_step(view, node, |step| {
            let cost = step.cost.saturating_add(self.entries.get(step.next).cost);
            if cost < best.cost {
                best = Entry { cost, ..step };
            }
        });
        best
    }

    fn check(&mut self, view: &MapView<'_>, node: Node) {
        let entry = self.entries.get(node);
        if entry != NO_ROUTE {
            let (cell, rest) = (self.cell_of(node), self.entries.get(entry.next).cost);
            let adds_up = |cost: Cost| cost.saturating_add(rest) == entry.cost;
            let mut is_valid = entry.next == node;
            if entry.by_link {
                let mut hops = view.hops_between(cell, self.cell_of(entry.next));
                is_valid = self.is_open(view, entry.next) && hops.any(|hop| adds_up(hop.cost));
            } else {
                self.for_each_step(view, node, |step| {
                    is_valid |= step.next == entry.next && adds_up(step.cost);
                });
            }
            if !(view.can_stand(cell) && is_valid) {
                return self.detach(node);
            }
        }
        self.to_attach.push(node);
    }

    fn detach(&mut self, node: Node) {
        self.entries.set(node, NO_ROUTE);
        self.to_detach.push(node);
        self.to_attach.push(node);
    }

    fn detach_children(&mut self, view: &MapView<'_>, node: Node) {
        for child in self.entries.linked_to(node).collect::<Vec<_>>() {
            self.detach(child);
        }
        for near in view.layout.with_neighbours(self.cell_of(node)) {
            for child in self.nodes_of(near) {
                if self.entries.get(child).next == node {
                    self.detach(child);
                }
            }
        }
    }

    fn attach(&mut self, view: &MapView<'_>, goal: &Goal, node: Node) {
        let cell = self.cell_of(node);
        if !view.can_stand(cell) {
            return;
        }
        let is_goal = node < self.cells
            && goal.contains(cell, view.layout.axial(cell))
            && !view.must_pass(cell);
        let entry = if is_goal {
            Entry {
                cost: 0,
                next: node,
                by_link: false,
            }
        } else {
            self.best_entry(view, node)
        };
        self.relax(node, entry);
        if !is_goal && view.terrain.is_linked(cell) {
            self.queue_far_ends(view, cell);
        }
    }

    /// Queues the far ends of a cell's links to be expanded again, which relaxes this cell from each of them. If every
    /// stop of an elevator looked for its best ride instead, each stop would try all the others.
    fn queue_far_ends(&mut self, view: &MapView<'_>, cell: Cell) {
        let (links, boarding) = (
            &view.terrain.links,
            Boarding::free(Some(Traversal::Forward)),
        );
        let ends: Vec<_> = (links.new_ends(cell, boarding, &mut self.queued_rides)).collect();
        for (far, _) in ends {
            for node in self.nodes_of(far) {
                let entry = self.entries.get(node);
                if entry != NO_ROUTE {
                    self.queue.push(entry.cost, 0, node);
                }
            }
        }
    }

    #[inline]
    fn relax(&mut self, node: Node, entry: Entry) {
        if self.entries.improve(node, entry) {
            self.queue.push(entry.cost, 0, node);
        }
    }

    #[inline]
    fn next_improved(&mut self) -> Option<Node> {
        let queued = std::iter::from_fn(|| self.queue.pop());
        queued
            .into_iter()
            .find(|&(cost, node)| cost == self.entries.get(node).cost)
            .map(|(_, node)| node)
    }

    /// Offers a node as the next one to its neighbours in some directions.
    #[inline(always)]
    fn relax_steps(
        &mut self,
        layout: &Layout,
        (node, cell): (Node, Cell),
        dirs: u8,
        cost_from: impl Fn(Dir) -> Cost,
    ) {
        let offsets = layout.offsets_at(cell);
        for dir in dir::each(dirs) {
            let entry = Entry {
                cost: cost_from(dir),
                next: node,
                by_link: false,
            };
            self.relax(node.wrapping_add_signed(offsets[dir] as i32), entry);
        }
    }

    /// Relaxes every step and hop that leads into a node.
    #[inline]
    fn expand(&mut self, view: &MapView<'_>, tables: &Tables, coverage: TableCoverage, node: Node) {
        let (cell, cost) = (self.cell_of(node), self.entries.get(node).cost);
        self.frontier = cost;
        if !self.is_open(view, node) {
            return;
        }
        let extra = view.extra_cost(|| cell);
        if coverage == TableCoverage::Everywhere
            && let info = tables.cell_table[cell]
            && !info.is_near_edge()
        {
            let incoming = info.outgoing() & view.directions;
            self.relax_steps(view.layout, (node, cell), incoming, |dir| {
                cost + view.cost_of_step(dir, info.weight(), extra)
            });
        } else if let (surface, weight) = view.footprint(cell)
            && surface != BLOCKED
        {
            let (incoming, added) = view.steps_into(cell);
            self.relax_steps(view.layout, (node, cell), incoming, |dir| {
                cost + view.cost_of_step(dir, weight, added[dir] + extra)
            });
        } else {
            return;
        }
        if view.terrain.is_linked(cell) {
            self.relax_hops(view, node, cost);
        }
    }

    #[inline(never)]
    fn relax_hops(&mut self, view: &MapView<'_>, node: Node, cost: Cost) {
        let boarding = Boarding {
            traversal: Some(Traversal::Backward),
            cost,
            floor_changes: self.counts_floors.then_some(node / self.cells),
        };
        let mut rides = std::mem::take(&mut self.rides);
        for (far, hop) in view.hops(self.cell_of(node), boarding, &mut rides) {
            let layer = node / self.cells + Node::from(self.counts_floors && hop.changes_floor);
            let entry = Entry {
                cost: cost + hop.cost,
                next: node,
                by_link: true,
            };
            if layer < self.layers {
                self.relax(layer * self.cells + far as Node, entry);
            }
        }
        self.rides = rides;
    }

    /// The route from a cell to the goal, as the tree stands now.
    pub(super) fn route_from(&self, view: &MapView<'_>, start: Cell) -> Option<Route> {
        let (view, can_stand) = (&self.view(view), view.can_stand(start));
        let entry_from = |node| {
            (
                node,
                if can_stand {
                    self.entries.get(node)
                } else {
                    self.best_entry(view, node)
                },
            )
        };
        let (mut node, mut entry) = self
            .nodes_of(start)
            .map(entry_from)
            .min_by_key(|(_, entry)| entry.cost)?;
        let mut route = Route {
            cost: entry.cost,
            ..Route::empty(RouteOutcome::Found)
        };
        route.push(view.layout.pos(start), false);
        while entry.next != node {
            if entry == NO_ROUTE {
                return None;
            }
            route.push(view.layout.pos(self.cell_of(entry.next)), entry.by_link);
            (node, entry) = (entry.next, self.entries.get(entry.next));
        }
        view.name_links(&mut route);
        route.cost = view.unbiased_cost(&route);
        Some(route)
    }
}
