//! Estimates of the cost to the goal, which stay right across links and floors.
//!
//! Each floor has a few *beacons*: boxes round its targets and its links' clusters, each with a bound on
//! the cost from there on. A cell's estimate is the least, over them, of the way there plus that bound.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::Heuristic;
use super::goal::Goal;
use super::view::View;
use crate::engine::{Arrival, Cost, Node};
use crate::map::GridShape;
use crate::map::weight::{DIAGONAL, STRAIGHT, Weight};
use crate::terrain::{Axial, Cell, Layout};

/// More beacons on a floor are merged, so that a step's time has a bound.
const MAX_BEACONS: usize = 12;
/// On a floor with more clusters, the ways between them count as free, which keeps set-up linear.
const MAX_CLUSTERS: usize = 64;
const NO_WAY: Cost = Cost::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Beacon {
    low: Axial,
    high: Axial,
    onward: Cost,
}

impl Beacon {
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
            onward: self.onward.min(other.onward),
        }
    }

    fn area(self) -> i64 {
        i64::from(self.high.q - self.low.q + 1) * i64::from(self.high.r - self.low.r + 1)
    }
}

/// The cost of crossing empty ground: so much for each step along the longer axis, and along the shorter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Metric {
    long: Cost,
    short: Cost,
    /// On a hex grid, the shorter axis is free where the two differ in sign.
    hex: bool,
}

impl Metric {
    fn new(view: &View<'_>, weight: Weight) -> Self {
        let hex = view.layout.shape.is_hex();
        let short = match view.options.heuristic {
            Some(Heuristic::Manhattan) => STRAIGHT,
            None if !view.options.diagonals => STRAIGHT,
            _ if hex => STRAIGHT,
            _ => DIAGONAL - STRAIGHT,
        };
        Self {
            long: STRAIGHT * Cost::from(weight),
            short: short * Cost::from(weight),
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

    /// The way from a box to a beacon, and on.
    #[inline(always)]
    fn through(self, low: Axial, high: Axial, beacon: &Beacon) -> Cost {
        let gap = |low: i32, high: i32, to_low: i32, to_high: i32| {
            (to_low - high).max(0) + (to_high - low).min(0)
        };
        let dq = gap(low.q, high.q, beacon.low.q, beacon.high.q);
        let dr = gap(low.r, high.r, beacon.low.r, beacon.high.r);
        self.cost(dq, dr) + beacon.onward
    }

    /// The estimate for a cell on the floor that has these beacons.
    #[inline(always)]
    pub(super) fn estimate(self, beacons: &[Beacon], at: Axial) -> Cost {
        match beacons {
            [only] => self.through(at, at, only),
            _ => beacons
                .iter()
                .map(|beacon| self.through(at, at, beacon))
                .min()
                .unwrap_or(0),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Guide {
    pub(super) metric: Metric,
    beacons: Vec<Beacon>,
    floors: Vec<Range<usize>>,
    /// Whether a floor with no beacon may be left unsearched.
    prunes: bool,
    /// Whether beacons were merged, after which an estimate may fall by more than a link costs.
    pub(super) is_coarse: bool,
}

impl Guide {
    /// A guide that estimates every way as free.
    pub(super) fn blind() -> Self {
        let metric = Metric {
            long: 0,
            short: 0,
            hex: false,
        };
        Self {
            metric,
            beacons: Vec::new(),
            floors: Vec::new(),
            prunes: false,
            is_coarse: false,
        }
    }

    /// `weight` is the least that a cell can have.
    pub(super) fn new(view: &View<'_>, goal: &Goal, weight: Weight, prunes: bool) -> Self {
        if view.options.heuristic == Some(Heuristic::None) {
            return Self::blind();
        }
        let mut guide = Self {
            metric: Metric::new(view, weight),
            prunes,
            ..Self::blind()
        };
        let mut floors = vec![Vec::new(); view.layout.floors()];
        for spot in &goal.spots {
            let corner = |side: i32| Axial {
                q: spot.at.q + side,
                r: spot.at.r + side,
            };
            floors[spot.floor].push(Beacon {
                low: corner(-goal.reach),
                high: corner(goal.reach),
                onward: 0,
            });
        }
        floors
            .iter_mut()
            .for_each(|beacons| guide.thin_out(beacons));
        if !view.terrain.links.is_empty() {
            guide.add_links(view, &mut floors);
        }
        for mut beacons in floors {
            guide.thin_out(&mut beacons);
            guide
                .floors
                .push(guide.beacons.len()..guide.beacons.len() + beacons.len());
            guide.beacons.append(&mut beacons);
        }
        guide
    }

    /// The beacons of a floor, or `None` if no way leads from it to the goal.
    #[inline]
    pub(super) fn beacons(&self, floor: usize) -> Option<&[Beacon]> {
        let beacons = self
            .floors
            .get(floor)
            .map_or(&[][..], |range| &self.beacons[range.clone()]);
        (!self.prunes || !beacons.is_empty()).then_some(beacons)
    }

    /// Sets the estimate of each of some nodes.
    #[inline(always)]
    pub(super) fn estimate(
        &self,
        layout: &Layout,
        arrivals: &mut [Arrival],
        cell_of: impl Fn(Node) -> Cell,
    ) {
        // Most searches have one target, and never leave its floor.
        if let ([beacon], true, GridShape::Square) = (&self.beacons[..], self.prunes, layout.shape)
        {
            let (metric, beacon) = (
                Metric {
                    hex: false,
                    ..self.metric
                },
                *beacon,
            );
            for arrival in arrivals {
                let at = layout.square_axial(cell_of(arrival.node));
                arrival.rest = metric.through(at, at, &beacon);
            }
            return;
        }
        for arrival in arrivals {
            let cell = cell_of(arrival.node);
            let beacons = self.beacons(layout.floor(cell)).unwrap_or_default();
            arrival.rest = self.metric.estimate(beacons, layout.axial(cell));
        }
    }

    /// Adds a beacon for each cluster from which a link is of use, by a search back from the goal.
    /// Links that are out of service count, so that the estimates hold when they come back.
    fn add_links(&self, view: &View<'_>, floors: &mut [Vec<Beacon>]) {
        let links = &view.terrain.links;
        let mut on_floor = vec![Vec::new(); floors.len()];
        for (index, cluster) in links.clusters.iter().enumerate() {
            on_floor[cluster.floor].push(index);
        }
        // Each cluster is two nodes: arriving at it, and leaving by it.
        let mut bounds = vec![[NO_WAY; 2]; links.clusters.len()];
        let mut queue = BinaryHeap::new();
        let mut offer = |queue: &mut BinaryHeap<_>, cost: Cost, cluster: usize, leaving: bool| {
            let bound = &mut bounds[cluster][usize::from(leaving)];
            if cost < *bound {
                *bound = cost;
                queue.push(Reverse((cost, cluster, leaving)));
            }
        };
        let via = |cluster: usize, beacon: &Beacon| {
            let [low, high] = links.clusters[cluster].bounds;
            self.metric.through(low, high, beacon)
        };
        for (index, cluster) in links.clusters.iter().enumerate() {
            let direct = floors[cluster.floor]
                .iter()
                .map(|beacon| via(index, beacon))
                .min();
            offer(&mut queue, direct.unwrap_or(NO_WAY), index, false);
        }
        let mut settled = vec![[false; 2]; links.clusters.len()];
        while let Some(Reverse((cost, index, leaving))) = queue.pop() {
            if std::mem::replace(&mut settled[index][usize::from(leaving)], true) {
                continue;
            }
            if !leaving {
                for hop in links.hops(index, false).filter(|&hop| view.permits(hop)) {
                    offer(&mut queue, cost + hop.cost, hop.far, true);
                }
                continue;
            }
            let cluster = &links.clusters[index];
            let beacon = Beacon {
                low: cluster.bounds[0],
                high: cluster.bounds[1],
                onward: cost,
            };
            let others = &mut on_floor[cluster.floor];
            if others.len() > MAX_CLUSTERS {
                others
                    .drain(..)
                    .for_each(|other| offer(&mut queue, cost, other, false));
            }
            others
                .iter()
                .for_each(|&other| offer(&mut queue, via(other, &beacon), other, false));
            if !self.is_outshone(&beacon, &floors[cluster.floor]) {
                floors[cluster.floor].push(beacon);
            }
        }
    }

    /// Whether one of the first few beacons gives every cell of this one as low an estimate.
    fn is_outshone(&self, beacon: &Beacon, others: &[Beacon]) -> bool {
        let Beacon { low, high, onward } = *beacon;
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
        let outshines = |other| {
            corners
                .iter()
                .all(|&at| self.metric.through(at, at, other) <= onward)
        };
        others.iter().take(MAX_BEACONS).any(outshines)
    }

    /// Merges beacons until few are left, each into the one whose box grows least.
    fn thin_out(&mut self, beacons: &mut Vec<Beacon>) {
        if beacons.len() <= MAX_BEACONS {
            return;
        }
        self.is_coarse = true;
        let spacing = beacons.len() / MAX_BEACONS;
        let mut kept: Vec<_> = beacons
            .iter()
            .step_by(spacing)
            .take(MAX_BEACONS)
            .copied()
            .collect();
        for &beacon in beacons.iter() {
            let growth = |kept: &&mut Beacon| kept.merge(beacon).area() - kept.area();
            let host = kept
                .iter_mut()
                .min_by_key(growth)
                .expect("some beacons are kept");
            *host = host.merge(beacon);
        }
        *beacons = kept;
    }
}
