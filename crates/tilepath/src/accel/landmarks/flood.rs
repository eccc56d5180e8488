//! Dijkstra's algorithm for one lane, an expansion at a time.

use prefetch_index::prefetch_index;

use super::Row;
use super::scale::{Distance, Scale};
use crate::accel::CellTable;
use crate::engine::{BucketQueue, Cost, OpenList};
use crate::terrain::{Boarding, Cell, Rides, Terrain, dir};

/// Following this many links takes as long as one expansion.
const HOPS_PER_EXPANSION: usize = 8;

/// Where a flood keeps its distances.
pub(super) trait Distances {
    fn at(&mut self, cell: Cell) -> &mut Distance;
    /// An index out of range is harmless.
    fn prefetch(&self, cell: Cell);
}

/// A new lane is flooded in an array of its own, which is far smaller than the rows.
impl Distances for Vec<Distance> {
    #[inline(always)]
    fn at(&mut self, cell: Cell) -> &mut Distance {
        &mut self[cell]
    }

    #[inline(always)]
    fn prefetch(&self, cell: Cell) {
        prefetch_index(self, cell);
    }
}

/// One lane of the rows.
pub(super) struct Lane<'a>(pub(super) &'a mut [Row], pub(super) usize);

impl Distances for Lane<'_> {
    #[inline(always)]
    fn at(&mut self, cell: Cell) -> &mut Distance {
        &mut self.0[cell].0[self.1]
    }

    #[inline(always)]
    fn prefetch(&self, cell: Cell) {
        prefetch_index(&*self.0, cell);
    }
}

/// The map that a flood crosses, and the lane whose step costs it uses.
#[derive(Clone, Copy)]
pub(super) struct Costs<'a> {
    pub(super) terrain: &'a Terrain,
    pub(super) cell_table: &'a CellTable,
    pub(super) scale: Scale,
    pub(super) lane: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Flood {
    queue: BucketQueue,
    pub(super) rides: Rides,
}

impl Flood {
    /// `step` is the cost of the cheapest usual step, in the units of the scale.
    pub(super) fn new(step: Cost) -> Self {
        Self {
            queue: BucketQueue::new(step),
            rides: Rides::default(),
        }
    }

    pub(super) fn push(&mut self, cell: Cell, distance: Distance) {
        self.queue.push(distance.into(), 0, cell as u32);
    }

    /// Does about `limit` expansions, and calls `visit` with each cell. Returns the number of expansions, which is
    /// lower only if the flood has ended.
    #[inline(never)]
    pub(super) fn expand(
        &mut self,
        costs: Costs<'_>,
        distances: &mut impl Distances,
        limit: usize,
        mut visit: impl FnMut(Cell, Distance),
    ) -> usize {
        let Costs {
            terrain,
            cell_table,
            scale,
            lane,
        } = costs;
        let (layout, mut done) = (&*terrain.layout, 0);
        while done < limit {
            let Some((key, cell)) = self.queue.pop() else {
                self.queue.rewind();
                self.rides.clear();
                break;
            };
            let cell = cell as Cell;
            let distance = *distances.at(cell);
            if key != u64::from(distance) {
                continue;
            }
            done += 1;
            visit(cell, distance);
            let offsets = layout.offsets_at(cell);
            let neighbour = |dir: usize| cell.wrapping_add_signed(offsets[dir]);
            // This test is branchless, because half the neighbours are settled and it is hard to predict which.
            let mut further = 0;
            for dir in 0..8 {
                further |= u8::from(*distances.at(neighbour(dir)) > distance) << dir;
            }
            for dir in dir::each(further & cell_table.adjacent(layout, cell)) {
                let other = neighbour(dir);
                let cost = scale.step(cell_table, layout, [cell, other], dir)[lane % 2];
                if self.relax(distances, other, distance.saturating_add(cost)) {
                    // The flood will most likely go on in the same direction.
                    let ahead = (3 * other).wrapping_sub(2 * cell);
                    distances.prefetch(ahead);
                    cell_table.prefetch(ahead);
                }
            }
            if cell_table[cell].is_linked() {
                done += self.follow_links(costs, distances, cell, distance) / HOPS_PER_EXPANSION;
            }
        }
        done
    }

    /// Relaxes the cells across a cell's links, and returns how many there were. Disabled links count too, so that
    /// enabling one needs no repair.
    fn follow_links(
        &mut self,
        costs: Costs<'_>,
        distances: &mut impl Distances,
        cell: Cell,
        distance: Distance,
    ) -> usize {
        let boarding = Boarding {
            cost: distance.into(),
            ..Boarding::free(None)
        };
        let (mut rides, mut count) = (std::mem::take(&mut self.rides), 0);
        for (far, hop) in costs.terrain.links.new_ends(cell, boarding, &mut rides) {
            if costs.cell_table[far].is_walkable() {
                self.relax(
                    distances,
                    far,
                    distance.saturating_add(costs.scale.hop(hop.cost)),
                );
                count += 1;
            }
        }
        self.rides = rides;
        count
    }

    #[inline(always)]
    fn relax(&mut self, distances: &mut impl Distances, cell: Cell, distance: Distance) -> bool {
        let known = distances.at(cell);
        let is_lower = distance < *known;
        if is_lower {
            *known = distance;
            self.push(cell, distance);
        }
        is_lower
    }
}
