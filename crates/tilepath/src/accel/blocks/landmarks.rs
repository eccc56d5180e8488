//! Landmarks whose distances are kept only on the lines between blocks and at the stops of links.
//!
//! As with the landmarks of [cells](crate::accel::landmarks), a lane's values only have to be *consistent*: no route
//! raises the value by more than the route costs. So an edit never raises a value. After an edit, a lane is out of use
//! until the lowered values have been propagated, which usually takes a few blocks.

use std::collections::BinaryHeap;

use prefetch_index::prefetch_index;
use rustc_hash::FxHashMap;

use super::line::{Line, lesser};
use super::queue::BlockQueue;
use super::sweep::{Distance, Field};
use super::tiling::{NODES, SIDE, Spot, Tiling, behind, spot_of};
use super::{BlockGraph, UNITS_PER_SCALAR_SWEEP, units_to_relax};
use crate::engine::Cost;
use crate::terrain::dir::{self, Dir};
use crate::terrain::{Boarding, Cell, Rides, Terrain, Traversal};

const LANES: usize = 16;
/// How many far ends of links are relaxed for one unit of budget.
const HOPS_PER_UNIT: u32 = 4;
/// The units of budget for clearing one line of a lane and finding its farthest node.
const UNITS_PER_LINE: u32 = 2;

#[derive(Clone, Debug)]
struct Lane {
    /// The blocks whose distances have not been propagated yet.
    queue: BlockQueue,
    stops: FxHashMap<Cell, f64>,
    rides: Rides,
    is_filled: bool,
    is_spreading: bool,
}

/// The state of the lane that is being filled.
#[derive(Clone, Debug, Default)]
struct Filling {
    lane: usize,
    /// The lines before this one have been cleared.
    next_line: usize,
    /// For each line: the bits of its greatest distance from the other landmarks, the line's index, and that node.
    candidates: BinaryHeap<(u64, u32, u8)>,
    /// Later landmarks of the lane begin at this distance, so that they fill only what the earlier landmarks cannot
    /// reach.
    farthest: f64,
}

/// The lanes that are in use, each with the least of its values at a search's goal.
#[derive(Clone, Debug, Default)]
pub(crate) struct GoalDistances(Vec<(usize, f64)>);

#[derive(Clone, Debug)]
pub(super) struct LineLandmarks {
    lines: Vec<[Line; LANES]>,
    lanes: Vec<Lane>,
    /// `None` once every lane has been filled.
    filling: Option<Filling>,
    /// The lane whose turn it is to be propagated.
    turn: usize,
    /// Rises whenever a lane has been filled, or a value of a filled lane has fallen.
    pub(super) changes: u64,
}

impl LineLandmarks {
    pub(super) fn new(tiling: Tiling) -> Self {
        let lane = Lane {
            queue: BlockQueue::new(tiling.len()),
            stops: FxHashMap::default(),
            rides: Rides::default(),
            is_filled: false,
            is_spreading: false,
        };
        Self {
            lines: Vec::with_capacity(tiling.line_count()),
            lanes: vec![lane; LANES],
            filling: Some(Filling::default()),
            turn: 0,
            changes: 0,
        }
    }

    /// A bit for each lane that is filled and consistent.
    pub(super) fn in_use(&self) -> u32 {
        let is_in_use = |lane: &Lane| lane.is_filled && !lane.is_spreading;
        (self.lanes.iter().rev()).fold(0, |set, lane| set << 1 | u32::from(is_in_use(lane)))
    }

    pub(super) fn is_ready(&self) -> bool {
        self.filling.is_none() && self.in_use().count_ones() as usize == LANES
    }

    /// Starts to refill the lanes one after another, because edits have left their values lower than necessary.
    pub(super) fn refill(&mut self) {
        self.filling.get_or_insert_default();
    }

    /// Queues a block that has changed, in every lane that has values.
    pub(super) fn reopen(&mut self, tiling: Tiling, block: usize) {
        let flooding = (self.filling.as_ref())
            .filter(|filling| filling.next_line == tiling.line_count())
            .map(|filling| filling.lane);
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            if lane.is_filled || flooding == Some(index) {
                lane.queue.push(block, 0.0, u64::MAX);
                lane.rides.clear();
                lane.is_spreading = true;
            }
        }
    }

    /// Propagates the values that edits have lowered, for about `budget` units of work. Returns the units used.
    pub(super) fn repair(&mut self, terrain: &Terrain, graph: BlockGraph<'_>, budget: u32) -> u32 {
        let (mut used, mut idle) = (0, 0);
        // The lanes take turns, so that a lane with much to propagate does not keep the others out of use.
        while used < budget && idle < LANES {
            self.turn = (self.turn + 1) % LANES;
            let lane = &self.lanes[self.turn];
            if lane.is_filled && lane.is_spreading {
                (used, idle) = (used + self.spread(terrain, graph, self.turn).0, 0);
            } else {
                idle += 1;
            }
        }
        used
    }

    /// Fills lanes for about `budget` units of work, and returns how many it did.
    pub(super) fn fill(&mut self, terrain: &Terrain, graph: BlockGraph<'_>, budget: u32) -> u32 {
        let mut used = 0_u32;
        while used < budget
            && let Some(mut filling) = self.filling.take()
        {
            let lane = filling.lane;
            let mut units = 1;
            if filling.next_line < graph.tiling.line_count() {
                self.clear_line(graph, &mut filling);
                units = UNITS_PER_LINE;
            } else if self.lanes[lane].is_spreading {
                let key;
                (units, key) = self.spread(terrain, graph, lane);
                filling.farthest = filling.farthest.max(key);
            } else if let Some((_, line, along)) = filling.candidates.pop() {
                self.place(graph.tiling, &filling, line as usize, along.into());
            } else {
                (self.lanes[lane].is_filled, self.changes) = (true, self.changes + 1);
                filling = Filling {
                    lane: lane + 1,
                    ..Filling::default()
                };
            }
            self.filling = (filling.lane < LANES).then_some(filling);
            used = used.saturating_add(units);
        }
        used
    }

    fn clear_line(&mut self, graph: BlockGraph<'_>, filling: &mut Filling) {
        let (line, lane) = (filling.next_line, filling.lane);
        filling.next_line += 1;
        if line == 0 {
            let lane = &mut self.lanes[lane];
            (lane.is_filled, lane.is_spreading) = (false, false);
            (lane.queue, lane.stops, lane.rides) = (
                BlockQueue::new(graph.tiling.len()),
                FxHashMap::default(),
                Rides::default(),
            );
        }
        if line == self.lines.len() {
            self.lines.push([Line::FAR; LANES]);
        }
        let (block, side) = Tiling::side_of(line);
        let (lanes, mut nearest) = (&mut self.lines[line], Line::FAR);
        lanes[lane] = Line::FAR;
        let Some(table) = graph.blocks.get(block).and_then(|block| block.table()) else {
            return;
        };
        lanes[..lane]
            .iter()
            .for_each(|other| _ = nearest.lower(other));
        let is_open = |&along: &usize| table.steps.weights[spot_of(side * SIDE + along)] != 0;
        let candidate = |along: usize| (nearest.costs()[along].to_bits(), line as u32, along as u8);
        (filling.candidates).extend((0..SIDE).filter(is_open).map(candidate).max());
    }

    /// Puts a landmark on a node, unless an earlier landmark of the lane has reached that node.
    fn place(&mut self, tiling: Tiling, filling: &Filling, line: usize, along: usize) {
        let distance = &mut self.lines[line][filling.lane].costs_mut()[along];
        if *distance == f64::INFINITY {
            *distance = filling.farthest;
            let (lane, (block, side)) = (&mut self.lanes[filling.lane], Tiling::side_of(line));
            lane.queue
                .push(block, *distance, 1 << (side * SIDE + along));
            (lane.queue).push_beyond(tiling.beyond(block, side), side, *distance, 1 << along);
            lane.is_spreading = true;
        }
    }

    /// Visits a lane's next block. Returns the units of work that it took, and the block's key.
    fn spread(&mut self, terrain: &Terrain, graph: BlockGraph<'_>, index: usize) -> (u32, f64) {
        let (lane, tiling) = (&mut self.lanes[index], graph.tiling);
        let Some((block, key, nodes)) = lane.queue.pop() else {
            lane.is_spreading = false;
            return (1, 0.0);
        };
        let Some(table) = graph.blocks[block].table() else {
            return (1, key);
        };
        let lines = tiling.lines(block);
        let sides = lines.map(|line| &self.lines[line][index]);
        let (mut border, mut units) = ([Line::FAR; 4], units_to_relax(nodes));
        if graph.blocks[block].stops.is_empty() {
            table.prefetch(nodes);
            if let Some((next, _, nodes)) = lane.queue.peek() {
                graph.blocks[next].prefetch(nodes);
            }
            table.relax(nodes, sides, &mut border);
        } else {
            (border, units) = lane.cross_linked(terrain, graph, block, sides);
            self.changes += u64::from(lane.is_filled);
        }
        for (side, new) in border.iter().enumerate() {
            let line = &mut self.lines[lines[side]][index];
            let lowered = line.lower(new);
            self.changes += u64::from(lane.is_filled && lowered != 0);
            if lowered != 0
                && let due @ 1.. = lowered & !table.dominated(side, line)
            {
                let key = line.least_key(&Line::ZERO, due);
                (lane.queue).push_beyond(tiling.beyond(block, side), side, key, due);
            }
        }
        (units, key)
    }

    /// The distances to a goal, which is given as spots of blocks, and the units of work used.
    pub(super) fn goal_distances<'a>(
        &self,
        graph: BlockGraph<'_>,
        goal: impl Iterator<Item = (usize, &'a [Spot])>,
    ) -> (GoalDistances, u32) {
        let (in_use, mut units) = (self.in_use(), 0);
        let in_use = (0..LANES).filter(|lane| in_use >> lane & 1 != 0);
        let mut distances: Vec<_> = in_use.map(|lane| (lane, f64::INFINITY)).collect();
        if distances.is_empty() {
            return Default::default();
        }
        for (block, spots) in goal {
            let Some(table) = graph.blocks[block].table() else {
                continue;
            };
            // A route to the goal ends with a part in this block, from its border or from a link.
            let mut onward = Field::<Cost>::FAR;
            spots.iter().for_each(|&spot| onward.0[spot] = 0);
            let out_of = |spot: Spot| {
                move |dir: Dir| {
                    let next = behind(spot, dir);
                    (table.steps).costs_into(next, graph.diagonal, Cost::FAR)(dir::rotate(dir, 2))
                }
            };
            units += (2 + onward.settle(true, out_of)) * UNITS_PER_SCALAR_SWEEP;
            let (border, lines) = (onward.border(), graph.tiling.lines(block));
            for (lane, least) in &mut distances {
                let by_side = (0..NODES / SIDE)
                    .map(|side| self.lines[lines[side]][*lane].least_of_sums(&border[side]));
                let by_stop = graph.blocks[block]
                    .stops
                    .iter()
                    .filter_map(|&(spot, cell)| {
                        Some(self.lanes[*lane].stops.get(&cell)? + onward.at(spot))
                    });
                *least = by_side.chain(by_stop).fold(*least, lesser);
            }
        }
        distances.retain(|&(_, distance)| distance < f64::INFINITY);
        (GoalDistances(distances), units)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, goal: &GoalDistances, line: usize) {
        for &(lane, _) in &goal.0 {
            let parts = &self.lines[line][lane % LANES].0;
            prefetch_index(parts, 0);
            prefetch_index(parts, 2);
        }
    }

    /// Raises the estimates of a line's nodes to the landmarks' lower bounds.
    #[inline(always)]
    pub(super) fn raise(&self, goal: &GoalDistances, line: usize, estimates: &mut Line) {
        for &(lane, distance) in &goal.0 {
            estimates.raise(&self.lines[line][lane % LANES], distance);
        }
    }

    /// A lower bound on the cost from a linked cell to the goal.
    pub(super) fn estimate_stop(&self, goal: &GoalDistances, cell: Cell) -> f64 {
        let bound =
            |&(lane, distance): &(usize, f64)| Some(distance - self.lanes[lane].stops.get(&cell)?);
        goal.0.iter().filter_map(bound).fold(0.0, f64::max)
    }
}

impl Lane {
    /// Sweeps a block that has stops, and follows their links. Disabled links count too, so that enabling a link lowers
    /// no value. Returns the distances at the block's border, and the units of work used.
    fn cross_linked(
        &mut self,
        terrain: &Terrain,
        graph: BlockGraph<'_>,
        block: usize,
        sides: [&Line; 4],
    ) -> ([Line; 4], u32) {
        let (stops, mut field) = (&graph.blocks[block].stops, Field::<Cost>::FAR);
        let steps = &graph.blocks[block]
            .table()
            .expect("stops are walkable")
            .steps;
        for (side, line) in sides.into_iter().enumerate() {
            field.seed_side(side, line);
        }
        for &(spot, cell) in stops {
            (self.stops.get(&cell).into_iter()).for_each(|&known| _ = field.seed(spot, known));
        }
        let sweeps = field.settle(true, |spot| {
            steps.costs_into(spot, graph.diagonal, Cost::FAR)
        });
        let mut hops = 0;
        for &(spot, cell) in stops.iter().filter(|stop| field.0[stop.0] < Cost::FAR) {
            // A link within the block may just have lowered this stop's distance further.
            let known = self.stops.entry(cell).or_insert(f64::INFINITY);
            *known = lesser(*known, field.at(spot));
            let boarding = Boarding {
                cost: field.0[spot],
                ..Boarding::free(Some(Traversal::Forward))
            };
            for (far, hop) in terrain.links.new_ends(cell, boarding, &mut self.rides) {
                let distance = (boarding.cost + hop.cost) as f64;
                let known = self.stops.entry(far).or_insert(f64::INFINITY);
                if distance < *known {
                    *known = distance;
                    (self.queue).push(graph.tiling.home(&terrain.layout, far).0, distance, 0);
                }
                hops += 1;
            }
        }
        let units = (1 + sweeps) * UNITS_PER_SCALAR_SWEEP + hops / HOPS_PER_UNIT;
        (field.border(), units)
    }
}
