//! One run of the engine over the map, and how it keeps up with edits made between its slices.
//!
//! A run of single steps is mended: the nodes round a cell that opened are examined again. Its costs are
//! then never too high, so a route that is still legal at its cost is a cheapest one. A run of jumps
//! cannot be mended, and notes how cheap a route would have to be for no edit to lie on its way.

use super::goal::Goal;
use super::guide::Guide;
use super::jumper::Jumps;
use super::stepper::{Stepper, tag};
use super::strider::Strider;
use super::view::{Fit, View};
use super::{Heuristic, Route, RouteOutcome};
use crate::engine::{AStar, Buckets, Cost, Heap, Node, Open};
use crate::map::weight::{STRAIGHT, Weight};
use crate::map::{GridShape, NavPos};
use crate::tables::{Bearing, Tables};
use crate::terrain::{Cell, Layout, Revision, dir};

/// With more targets, testing each run against them all costs more than jumping saves.
const MAX_JUMP_TARGETS: usize = 32;

/// The short cuts that a search may still take. Each is given up once edits have made it a waste.
#[derive(Clone, Copy, Debug)]
pub(super) struct Means {
    pub(super) jumps: bool,
    pub(super) landmarks: bool,
    /// The estimates assume no weight above this.
    pub(super) least_weight: Weight,
    /// The cost of the last route by jumps that an edit cast doubt on. The next will be much the same.
    pub(super) doubted_cost: Option<Cost>,
}

impl Means {
    pub(super) const ALL: Self = Self {
        jumps: true,
        landmarks: true,
        least_weight: Weight::MAX,
        doubted_cost: None,
    };
}

#[derive(Clone, Debug)]
pub(super) struct Attempt {
    astar: AStar,
    pub(super) starts: Vec<Cell>,
    pub(super) goal: Goal,
    guide: Guide,
    bearing: Option<Bearing>,
    least_weight: Weight,
    floor_limit: Option<u32>,
    cost_limit: Cost,
    pub(super) jumps: bool,
    pub(super) began: Revision,
    seen: Revision,
    /// No route that passes an edited cell costs less.
    past_edits: Cost,
}

impl Attempt {
    /// A search for the goal. If `exhaustive`, it fails only after it has examined every reachable cell.
    pub(super) fn new(
        view: &View<'_>,
        tables: &Tables,
        starts: Vec<Cell>,
        goal: Goal,
        means: Means,
        exhaustive: bool,
    ) -> Self {
        let least_weight = view
            .least_weight(tables)
            .min(means.least_weight)
            .min(1_000_000);
        let guide = Guide::new(view, &goal, least_weight, !exhaustive);
        let optimal = view.options.heuristic.is_none();
        let jumps = optimal
            && means.jumps
            && !exhaustive
            && view.layout.shape == GridShape::Square
            && tables.sites.favours_jumps()
            && goal.spots.len() <= MAX_JUMP_TARGETS
            && view.fit(tables, &starts) != Fit::Nowhere;
        let wants_landmarks =
            optimal && means.landmarks && goal.is_small() && view.is_no_better_off(&starts);
        let landmarks = view.grid.landmarks.as_ref().filter(|_| wants_landmarks);
        let bearing =
            landmarks.and_then(|marks| marks.bearing(view.terrain, goal.cells(view.layout)));
        let open = if optimal {
            Open::Buckets(buckets(tables))
        } else {
            Open::Heap(Heap::default())
        };
        // Manhattan with diagonals overestimates; its bound of √2 needs no second look at a node.
        // It may then miss a short cut that an edit opens behind it, as if that had come after it.
        let overestimates = view.options.heuristic == Some(Heuristic::Manhattan)
            && view.options.diagonals
            && !view.layout.shape.is_hex();
        let mut attempt = Self::start(view, starts, goal, guide, open);
        attempt.astar.reopens = !overestimates || attempt.guide.is_coarse;
        Self {
            bearing,
            least_weight,
            jumps,
            ..attempt
        }
    }

    /// A search for every cell within a cost, cheapest first.
    pub(super) fn flood(view: &View<'_>, start: Cell, cost_limit: Cost) -> Self {
        let nowhere = Goal::new(view, &[], 0);
        let attempt = Self::start(
            view,
            vec![start],
            nowhere,
            Guide::blind(),
            Open::Heap(Heap::default()),
        );
        Self {
            cost_limit,
            ..attempt
        }
    }

    fn start(view: &View<'_>, starts: Vec<Cell>, goal: Goal, guide: Guide, open: Open) -> Self {
        let floor_limit = view.floor_limit();
        let copies = floor_limit.map_or(1, |limit| limit as usize + 1);
        let mut astar = AStar::new(view.layout.len() * copies, open, true);
        for &start in &starts {
            if guide.beacons(view.layout.floor(start)).is_some() {
                astar.seed(start as Node, tag::START);
            }
        }
        let now = view.grid.journal.now();
        Self {
            astar,
            starts,
            goal,
            guide,
            bearing: None,
            least_weight: 0,
            floor_limit,
            cost_limit: Cost::MAX,
            jumps: false,
            began: now,
            seen: now,
            past_edits: Cost::MAX,
        }
    }

    /// The engine and the graph for it.
    fn parts<'a>(
        &'a mut self,
        view: &View<'a>,
        tables: &'a Tables,
        log: Option<&'a mut Vec<Node>>,
    ) -> (&'a mut AStar, Stepper<'a>) {
        let limited = self.cost_limit != Cost::MAX;
        let stepper = Stepper {
            view: *view,
            sites: &tables.sites,
            fit: if limited {
                Fit::Nowhere
            } else {
                view.fit(tables, &self.starts)
            },
            goal: &self.goal,
            guide: &self.guide,
            landmarks: view.grid.landmarks.as_ref().zip(self.bearing.as_ref()),
            floor_limit: self.floor_limit,
            cost_limit: self.cost_limit,
            log,
        };
        (&mut self.astar, stepper)
    }

    /// Takes in the edits since the last slice. If it cannot, it narrows `means` and returns false.
    pub(super) fn catch_up(&mut self, view: &View<'_>, tables: &Tables, means: &mut Means) -> bool {
        let journal = &view.grid.journal;
        let upheld = |bearing| {
            view.grid
                .landmarks
                .as_ref()
                .is_some_and(|marks| marks.upholds(bearing))
        };
        if !self.bearing.as_ref().is_none_or(upheld) {
            means.landmarks = false;
            return false;
        }
        if journal.now() == self.seen {
            return true;
        }
        let Some(edits) = journal.since(self.seen) else {
            return false;
        };
        self.seen = journal.now();
        if view.least_weight(tables) < self.least_weight {
            means.least_weight = view.least_weight(tables);
            return false;
        }
        if self.bearing.is_some() && !view.is_no_better_off(&self.starts) {
            return false;
        }
        if self.jumps {
            let cheapest = edits
                .map(|edit| self.least_cost_past(view, edit.cell()))
                .min();
            self.past_edits = self.past_edits.min(cheapest.unwrap_or(Cost::MAX));
            // A run that will end in doubt starts again now, with the whole of this slice to finish in.
            let is_doomed = means
                .doubted_cost
                .is_some_and(|cost| self.past_edits <= cost);
            return !is_doomed && view.fit(tables, &self.starts) != Fit::Nowhere;
        }
        let (copies, starts) = (
            self.floor_limit.map_or(1, |limit| limit + 1),
            self.starts.clone(),
        );
        let (astar, mut stepper) = self.parts(view, tables, None);
        // A start that has been blocked has new ways out.
        let opened = edits
            .filter(|edit| edit.opens)
            .flat_map(|edit| view.affected_by(edit.cell()));
        for cell in opened.chain(starts) {
            for node in (0..copies).map(|copy| copy * view.layout.len() as Node + cell as Node) {
                // The tag may no longer rule out any step, and then it no longer implies the parent.
                if let Some((tag, parent)) = arrival(astar, view.layout, node, false) {
                    astar.revisit(&mut stepper, node, tag.max(tag::ANY), parent);
                }
            }
        }
        true
    }

    /// A bound on the cost of any route through a cell or its neighbours.
    fn least_cost_past(&self, view: &View<'_>, cell: Cell) -> Cost {
        let (layout, metric) = (view.layout, self.guide.metric);
        let (at, floor) = (layout.axial(cell), layout.floor(cell));
        let Some(beacons) = self.guide.beacons(floor) else {
            return Cost::MAX;
        };
        let from_start = |&start: &Cell| match layout.axial(start) {
            _ if !view.terrain.links.is_empty() => 0,
            start => metric.cost(at.q - start.q, at.r - start.r),
        };
        let before = self.starts.iter().map(from_start).min().unwrap_or(0);
        (before + metric.estimate(beacons, at)).saturating_sub(metric.cost(4, 4))
    }

    /// Examines at most `steps` nodes, and returns how many it did.
    pub(super) fn advance(
        &mut self,
        view: &View<'_>,
        tables: &Tables,
        steps: u32,
        log: Option<&mut Vec<Node>>,
    ) -> u32 {
        let jumps = self.jumps;
        let (astar, mut stepper) = self.parts(view, tables, log);
        if jumps {
            astar.advance(&mut Jumps::new(stepper), steps, &view.grid.pool)
        } else if Strider::suits(&stepper) {
            astar.advance(&mut Strider::new(stepper), steps, &view.grid.pool)
        } else {
            astar.advance(&mut stepper, steps, &view.grid.pool)
        }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.astar.is_finished()
    }

    /// Whether an edit may have misled a finished run of jumps.
    pub(super) fn is_in_doubt(&self) -> bool {
        let cost = self.astar.best().map_or(Cost::MAX, |(cost, _)| cost);
        self.past_edits != Cost::MAX && self.past_edits <= cost
    }

    /// The route to the goal of a finished run, if there is one.
    pub(super) fn best_route(&self, view: &View<'_>) -> Option<Route> {
        let (_, node) = self.astar.best()?;
        let cell = node as Cell % view.layout.len();
        let target = self
            .goal
            .spot_for(cell, view.layout.axial(cell))
            .map(|spot| spot.index);
        Some(Route {
            target,
            ..self.route_to(view, node)
        })
    }

    pub(super) fn cost(&self, node: Node) -> Option<Cost> {
        self.astar.record(node).map(|record| record.cost())
    }

    /// The route to a node that has been reached.
    pub(super) fn route_to(&self, view: &View<'_>, node: Node) -> Route {
        let len = view.layout.len() as Node;
        let mut turns = Vec::with_capacity(64);
        let mut next = Some(node);
        while let Some(node) = next
            && let Some((tag, parent)) = arrival(&self.astar, view.layout, node, self.jumps)
        {
            let cell = if node < len { node } else { node % len };
            turns.push((view.layout.pos(cell as Cell), tag == tag::LINK));
            next = (parent != node).then_some(parent);
        }
        let mut route = Route {
            cost: self.cost(node).unwrap_or(0),
            ..Route::empty(RouteOutcome::Found)
        };
        let span = |pair: &[(NavPos, bool)]| {
            pair[0].0.x.abs_diff(pair[1].0.x) + pair[0].0.y.abs_diff(pair[1].0.y)
        };
        let filled = if self.jumps {
            turns.windows(2).map(span).sum()
        } else {
            0
        };
        route
            .tiles
            .reserve_exact(turns.len().max(filled as usize + 1));
        for (to, by_link) in turns.into_iter().rev() {
            match route.tiles.last() {
                Some(&from) if self.jumps && !by_link => {
                    fill_jump(&mut route.tiles, from, to, view.options.diagonals)
                }
                _ => route.push(to, by_link),
            }
        }
        route
    }

    pub(super) fn memory(&self) -> usize {
        self.astar.memory()
    }

    pub(super) fn recycle(self, view: &View<'_>) {
        self.astar.recycle(&view.grid.pool);
    }
}

/// The tag and the parent of a node, if it has been reached.
#[inline]
fn arrival(astar: &AStar, layout: &Layout, node: Node, jumps: bool) -> Option<(u8, Node)> {
    let tag = astar.record(node)?.tag();
    if jumps || tag >= tag::ANY {
        return Some((tag, astar.parent(node)));
    }
    let back = layout.offsets_at(node as Cell % layout.len())[dir::turn(tag.into(), 2)];
    Some((tag, node.wrapping_add_signed(back as i32)))
}

/// A bucket is a small part of a usual step, so that few nodes are examined out of turn.
pub(super) fn buckets(tables: &Tables) -> Buckets {
    Buckets::new(Cost::from(tables.usual_weight) * STRAIGHT / 4)
}

/// Adds the tiles of a sweep and then a run.
fn fill_jump(tiles: &mut Vec<NavPos>, from: NavPos, to: NavPos, diagonals: bool) {
    let mut line = |from: NavPos, dx: i32, dy: i32, steps: i32| {
        let at = |step| NavPos {
            x: from.x + dx.signum() * step,
            y: from.y + dy.signum() * step,
            ..from
        };
        tiles.extend((1..steps + 1).map(at));
        at(steps)
    };
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let bend = if diagonals {
        line(from, dx, dy, dx.abs().min(dy.abs()))
    } else {
        line(from, 0, dy, dy.abs())
    };
    let (dx, dy) = (to.x - bend.x, to.y - bend.y);
    line(bend, dx, dy, dx.abs().max(dy.abs()));
}
