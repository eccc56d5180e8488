//! The distance heuristic, which stays admissible across links and floors.
//!
//! Each floor has a few *goal boxes*: bounding boxes of its targets and of its links' stops, each
//! with a lower bound on the cost from there to the goal. A cell's estimate is the minimum, over the
//! boxes of its floor, of the distance to the box plus that bound.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::Heuristic;
use super::goal::Goal;
use super::view::MapView;
use crate::engine::{Cost, Node, Successor};
use crate::map::GridShape;
use crate::map::weight::{Diagonal, STRAIGHT, Weight};
use crate::terrain::{Axial, Cell, Layout, Traversal};

/// Any more boxes on a floor are merged, which bounds the time of an expansion.
const MAX_BOXES: usize = 12;
/// On a floor with more clusters, travel between them counts as free, which keeps set-up linear.
const MAX_CLUSTERS: usize = 64;
/// On a map with more hops, the links are not searched at all, which keeps set-up short.
const MAX_HOPS: usize = 1024;
const NO_ROUTE: Cost = Cost::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct GoalBox {
    low: Axial,
    high: Axial,
    /// A lower bound on the cost from the box to the goal.
    remaining: Cost,
}

impl GoalBox {
    fn merge(self, other: Self) -> Self {
        Self {
            low: Axial {
                q: self.low.q.min(other.low.q),
                r: self.low.r.min(other.low.r),
            },
            high: Axial {
                q: self.high.q.max(other.high.q),
                r: self.high.r.max(other.high.r),
            },
            remaining: self.remaining.min(other.remaining),
        }
    }

    fn area(self) -> i64 {
        i64::from(self.high.q - self.low.q + 1) * i64::from(self.high.r - self.low.r + 1)
    }
}

impl MapView<'_> {
    /// Whether the heuristic overestimates. It does not for a walker with a non-default diagonal cost or with the
    /// fewest turns, because those options are about which routes are the cheapest.
    pub(super) fn is_greedy(&self) -> bool {
        let options = self.options;
        options.heuristic == Some(Heuristic::Manhattan)
            && options.diagonals
            && !self.layout.shape.is_hex()
            && self.diagonal == Diagonal::USUAL
            && !options.fewest_turns
    }
}

/// Octile, Manhattan or hex distance, as a cost for each step along the longer axis and the shorter one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Metric {
    long: Cost,
    short: Cost,
    /// On a hex grid, the shorter axis is free where the two differ in sign.
    hex: bool,
}

impl Metric {
    fn new(view: &MapView<'_>, weight: Weight) -> Self {
        let hex = view.layout.shape.is_hex();
        let long = STRAIGHT * Cost::from(weight);
        let is_manhattan = hex
            || view.is_greedy()
            || !view.options.diagonals && view.options.heuristic != Some(Heuristic::Diagonal);
        Self {
            long,
            short: if is_manhattan {
                long
            } else {
                view.diagonal.cost(weight) - long
            },
            hex,
        }
    }

    #[inline(always)]
    pub(super) fn cost(self, dq: i32, dr: i32) -> Cost {
        let (a, b) = (dq.unsigned_abs(), dr.unsigned_abs());
        let short = if self.hex && (dq ^ dr) < 0 {
            0
        } else {
            a.min(b)
        };
        Cost::from(a.max(b)) * self.long + Cost::from(short) * self.short
    }

    /// The distance from a bounding box to a goal box, plus the cost that remains from there.
    #[inline(always)]
    fn via_box(self, low: Axial, high: Axial, goal_box: &GoalBox) -> Cost {
        let gap = |low: i32, high: i32, to_low: i32, to_high: i32| {
            (to_low - high).max(0) + (to_high - low).min(0)
        };
        let dq = gap(low.q, high.q, goal_box.low.q, goal_box.high.q);
        let dr = gap(low.r, high.r, goal_box.low.r, goal_box.high.r);
        self.cost(dq, dr) + goal_box.remaining
    }

    /// The estimate for a cell on the floor that has these boxes.
    #[inline(always)]
    fn estimate(self, boxes: &[GoalBox], at: Axial) -> Cost {
        match boxes {
            [only] => self.via_box(at, at, only),
            _ => boxes
                .iter()
                .map(|goal_box| self.via_box(at, at, goal_box))
                .min()
                .unwrap_or(0),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Estimator {
    pub(super) metric: Metric,
    boxes: Vec<GoalBox>,
    floors: Vec<Range<usize>>,
    /// Whether floors with no box are left unsearched.
    prunes: bool,
    /// Whether boxes were merged, which can make the heuristic inconsistent across a link.
    pub(super) has_merged_boxes: bool,
    /// How many boxes and hops its set-up looked at.
    pub(super) work: usize,
}

impl Estimator {
    /// The zero heuristic, which turns A* into Dijkstra's algorithm.
    pub(super) fn zero() -> Self {
        let metric = Metric {
            long: 0,
            short: 0,
            hex: false,
        };
        Self {
            metric,
            boxes: Vec::new(),
            floors: Vec::new(),
            prunes: false,
            has_merged_boxes: false,
            work: 0,
        }
    }

    /// `weight` is the lowest that a cell can have.
    pub(super) fn new(view: &MapView<'_>, goal: &Goal, weight: Weight, prunes: bool) -> Self {
        if view.options.heuristic == Some(Heuristic::None) {
            return Self::zero();
        }
        let mut estimator = Self {
            metric: Metric::new(view, weight),
            prunes,
            ..Self::zero()
        };
        let mut floors = vec![Vec::new(); view.layout.floors()];
        for target in &goal.targets {
            let [low, high] = target.bounds;
            floors[target.floor].push(GoalBox {
                low,
                high,
                remaining: 0,
            });
        }
        floors
            .iter_mut()
            .for_each(|boxes| estimator.merge_excess(boxes));
        estimator.work = floors.len() + goal.targets.len() * MAX_BOXES.min(goal.targets.len());
        match view.terrain.links.hop_count {
            0 => {}
            1..=MAX_HOPS => estimator.work += estimator.add_links(view, &mut floors),
            _ => estimator.add_links_by_floor(view, &mut floors),
        }
        for mut boxes in floors {
            estimator.merge_excess(&mut boxes);
            estimator
                .floors
                .push(estimator.boxes.len()..estimator.boxes.len() + boxes.len());
            estimator.boxes.append(&mut boxes);
        }
        estimator
    }

    /// The same heuristic for the map's present layout and links.
    pub(super) fn renewed(&self, view: &MapView<'_>, goal: &Goal, weight: Weight) -> Self {
        if self.floors.is_empty() {
            return Self::zero();
        }
        Self::new(view, goal, weight, self.prunes)
    }

    /// The boxes of a floor, or `None` if no route leads from it to the goal.
    #[inline]
    pub(super) fn boxes(&self, floor: usize) -> Option<&[GoalBox]> {
        let boxes = self
            .floors
            .get(floor)
            .map_or(&[][..], |range| &self.boxes[range.clone()]);
        (!self.prunes || !boxes.is_empty()).then_some(boxes)
    }

    /// Whether every cell's estimate is at most its estimate by `other`, which must be for the same goal.
    pub(super) fn is_never_above(&self, other: &Self) -> bool {
        (0..other.floors.len()).all(|floor| {
            let [ours, theirs] = [self, other].map(|own| own.boxes(floor).unwrap_or_default());
            theirs
                .iter()
                .all(|goal_box| self.is_dominated(goal_box, ours))
        })
    }

    /// A lower bound on the cost from a cell to the goal by way of a box, unless no route leads that way.
    pub(super) fn estimate_via(
        &self,
        view: &MapView<'_>,
        start: Cell,
        floor: usize,
        [low, high]: [Axial; 2],
    ) -> Option<Cost> {
        let between = |[from_low, from_high]: [Axial; 2], [low, high]: [Axial; 2]| {
            let remaining = 0;
            let to = GoalBox {
                low,
                high,
                remaining,
            };
            self.metric.via_box(from_low, from_high, &to)
        };
        let (links, first_floor) = (&view.terrain.links, view.layout.floor(start));
        let start = [view.layout.axial(start); 2];
        let on_foot = (first_floor == floor).then(|| between(start, [low, high]));
        let by_link = || {
            let (first, last) = (links.floor_bounds(first_floor)?, links.floor_bounds(floor)?);
            Some(between(start, first) + links.min_cost()? + between(last, [low, high]))
        };
        let before = on_foot.into_iter().chain(by_link()).min()?;
        let boxes = self.boxes(floor)?.iter();
        let after = boxes.map(|goal_box| self.metric.via_box(low, high, goal_box));
        Some(before + after.min().unwrap_or(0))
    }

    /// Sets `h` for each successor.
    #[inline(always)]
    pub(super) fn estimate(
        &self,
        layout: &Layout,
        successors: &mut [Successor],
        cell_of: impl Fn(Node) -> Cell,
    ) {
        // Most searches have one target, and never leave its floor.
        if let ([goal_box], true, GridShape::Square) = (&self.boxes[..], self.prunes, layout.shape)
        {
            let (metric, goal_box) = (
                Metric {
                    hex: false,
                    ..self.metric
                },
                *goal_box,
            );
            for successor in successors {
                let at = layout.square_axial(cell_of(successor.node));
                successor.h = metric.via_box(at, at, &goal_box);
            }
            return;
        }
        for successor in successors {
            successor.h = self.at(layout, cell_of(successor.node));
        }
    }

    /// Sets the estimates for some cells that follow each other along a row or a column of a square grid.
    #[inline(always)]
    pub(super) fn along<const N: usize>(
        &self,
        layout: &Layout,
        cell_at: impl Fn(usize) -> Option<Cell>,
        estimates: &mut [f64; N],
    ) {
        let on_one_floor = |&(first, last): &(Cell, Cell)| {
            let floor = layout.floor_cells(layout.floor(first));
            floor.contains(&first) && floor.contains(&last)
        };
        let Some((first, last)) = cell_at(0).zip(cell_at(N - 1)).filter(on_one_floor) else {
            for (index, estimate) in estimates.iter_mut().enumerate() {
                *estimate = cell_at(index).map_or(0, |cell| self.at(layout, cell)) as f64;
            }
            return;
        };
        // In doubles, and with no branch, the compiler does several cells at once.
        let greater = |a: f64, b: f64| if a > b { a } else { b };
        let lesser = |a: f64, b: f64| if a < b { a } else { b };
        let (at, is_row) = (layout.square_axial(first), last - first == N - 1);
        let turned = |Axial { q, r }| if is_row { (q, r) } else { (r, q) };
        let (long, short) = (self.metric.long as f64, self.metric.short as f64);
        let boxes = self.boxes(layout.floor(first)).unwrap_or_default();
        estimates.fill(if boxes.is_empty() { 0.0 } else { f64::INFINITY });
        for goal_box in boxes {
            let (at, low, high) = (turned(at), turned(goal_box.low), turned(goal_box.high));
            let aside = f64::from((low.1 - at.1).max(at.1 - high.1).max(0));
            let (low, high) = (f64::from(low.0 - at.0), f64::from(high.0 - at.0));
            for (index, estimate) in estimates.iter_mut().enumerate() {
                let ahead = greater(greater(low - index as f64, index as f64 - high), 0.0);
                let cost = greater(ahead, aside) * long + lesser(ahead, aside) * short;
                *estimate = lesser(*estimate, cost + goal_box.remaining as f64);
            }
        }
    }

    /// The estimate for one cell.
    #[inline(always)]
    pub(super) fn at(&self, layout: &Layout, cell: Cell) -> Cost {
        let boxes = self.boxes(layout.floor(cell)).unwrap_or_default();
        self.metric.estimate(boxes, layout.axial(cell))
    }

    /// Adds a box for each cluster whose link leads towards the goal, by a backward search over the
    /// links. Disabled links count, so that the heuristic stays admissible if they are enabled.
    /// Returns how many bounds it tried.
    fn add_links(&self, view: &MapView<'_>, floors: &mut [Vec<GoalBox>]) -> usize {
        let links = &view.terrain.links;
        let mut on_floor = vec![Vec::new(); floors.len()];
        for (index, cluster) in links.clusters.iter().enumerate() {
            on_floor[cluster.floor].push(index);
        }
        // Each cluster is two nodes: arriving at it, and leaving by it.
        let mut bounds = vec![[NO_ROUTE; 2]; links.clusters.len()];
        let (mut queue, mut tried) = (BinaryHeap::new(), 0);
        let mut relax = |queue: &mut BinaryHeap<_>, cost: Cost, cluster: usize, leaving: bool| {
            tried += 1;
            let bound = &mut bounds[cluster][usize::from(leaving)];
            if cost < *bound {
                *bound = cost;
                // Ties go by the key, as the clusters' numbers depend on the order of past edits.
                queue.push(Reverse((
                    cost,
                    links.clusters[cluster].key,
                    leaving,
                    cluster,
                )));
            }
        };
        let via = |cluster: usize, goal_box: &GoalBox| {
            let [low, high] = links.clusters[cluster].bounds;
            self.metric.via_box(low, high, goal_box)
        };
        for (index, cluster) in links.clusters.iter().enumerate() {
            let direct = floors[cluster.floor]
                .iter()
                .map(|goal_box| via(index, goal_box))
                .min();
            relax(&mut queue, direct.unwrap_or(NO_ROUTE), index, false);
        }
        let mut settled = vec![[false; 2]; links.clusters.len()];
        while let Some(Reverse((cost, _, leaving, index))) = queue.pop() {
            if std::mem::replace(&mut settled[index][usize::from(leaving)], true) {
                continue;
            }
            if !leaving {
                for hop in links
                    .hops(index, Traversal::Backward)
                    .filter(|&hop| view.permits(hop))
                {
                    relax(&mut queue, cost + hop.cost, hop.far, true);
                }
                continue;
            }
            let cluster = &links.clusters[index];
            let goal_box = GoalBox {
                low: cluster.bounds[0],
                high: cluster.bounds[1],
                remaining: cost,
            };
            let others = &mut on_floor[cluster.floor];
            if others.len() > MAX_CLUSTERS {
                others
                    .drain(..)
                    .for_each(|other| relax(&mut queue, cost, other, false));
            }
            others
                .iter()
                .for_each(|&other| relax(&mut queue, via(other, &goal_box), other, false));
            if !self.is_dominated(&goal_box, &floors[cluster.floor]) {
                floors[cluster.floor].push(goal_box);
            }
        }
        tried
    }

    /// Adds one box round all the clusters of each floor, as if the cheapest link led from any to any other.
    fn add_links_by_floor(&self, view: &MapView<'_>, floors: &mut [Vec<GoalBox>]) {
        let links = &view.terrain.links;
        let bounds: Vec<_> = (0..floors.len())
            .filter_map(|floor| Some((floor, links.floor_bounds(floor)?)))
            .collect();
        let from_clusters = bounds.iter().flat_map(|&(floor, [low, high])| {
            floors[floor]
                .iter()
                .map(move |goal_box| self.metric.via_box(low, high, goal_box))
        });
        let Some((after, link)) = from_clusters.min().zip(links.min_cost()) else {
            return;
        };
        for (floor, [low, high]) in bounds {
            let remaining = link + after;
            floors[floor].push(GoalBox {
                low,
                high,
                remaining,
            });
        }
    }

    /// Whether one of the first few boxes gives every cell of this one an estimate at least as low.
    fn is_dominated(&self, goal_box: &GoalBox, others: &[GoalBox]) -> bool {
        let GoalBox {
            low,
            high,
            remaining,
        } = *goal_box;
        let corners = [
            low,
            high,
            Axial {
                q: low.q,
                r: high.r,
            },
            Axial {
                q: high.q,
                r: low.r,
            },
        ];
        let dominates = |other| {
            corners
                .iter()
                .all(|&at| self.metric.via_box(at, at, other) <= remaining)
        };
        others.iter().take(MAX_BOXES).any(dominates)
    }

    /// Reduces the boxes to [`MAX_BOXES`], merging each into the one that grows least.
    fn merge_excess(&mut self, boxes: &mut Vec<GoalBox>) {
        if boxes.len() <= MAX_BOXES {
            return;
        }
        self.has_merged_boxes = true;
        let spacing = boxes.len() / MAX_BOXES;
        let mut kept: Vec<_> = boxes
            .iter()
            .step_by(spacing)
            .take(MAX_BOXES)
            .copied()
            .collect();
        for &goal_box in boxes.iter() {
            let growth = |kept: &&mut GoalBox| kept.merge(goal_box).area() - kept.area();
            let nearest = kept
                .iter_mut()
                .min_by_key(growth)
                .expect("some boxes are kept");
            *nearest = nearest.merge(goal_box);
        }
        *boxes = kept;
    }
}
