//! Where a search may end.

use std::ops::Range;

use super::view::View;
use crate::map::NavPos;
use crate::terrain::dir::{DELTAS, Dir};
use crate::terrain::{Axial, Cell, Layout};

/// No map is this wide, so a longer reach means the same.
const MAX_REACH: u32 = 1 << 16;
/// A goal with more cells than this is not listed cell by cell within one step.
const FEW_CELLS: usize = 1024;

#[derive(Clone, Debug)]
pub(super) struct Spot {
    pub(super) cell: Cell,
    pub(super) at: Axial,
    pub(super) floor: usize,
    /// The target's place in the user's list.
    pub(super) index: usize,
    span: Range<Cell>,
}

/// How many steps apart two cells are on an empty map.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Gait {
    Eight,
    Four,
    Hex,
}

/// The cells within some steps of any of the targets.
#[derive(Clone, Debug)]
pub(super) struct Goal {
    /// Sorted by cell, with the first of any repeats.
    pub(super) spots: Vec<Spot>,
    pub(super) reach: i32,
    gait: Gait,
    /// The corners of a box round all its cells.
    low: Axial,
    high: Axial,
}

impl Goal {
    /// Targets off the map are left out.
    pub(super) fn new(view: &View<'_>, targets: &[NavPos], reach: u32) -> Self {
        let layout = view.layout;
        let spot = |(index, &pos): (usize, &NavPos)| {
            let (cell, floor) = (layout.cell(pos)?, usize::from(pos.floor));
            Some(Spot {
                cell,
                at: layout.axial(cell),
                floor,
                index,
                span: layout.span(floor),
            })
        };
        let mut spots: Vec<_> = targets.iter().enumerate().filter_map(spot).collect();
        spots.sort_by_key(|spot| spot.cell);
        spots.dedup_by_key(|spot| spot.cell);
        let reach = reach.min(MAX_REACH) as i32;
        let (mut low, mut high) = (
            Axial {
                q: i32::MAX,
                r: i32::MAX,
            },
            Axial {
                q: i32::MIN,
                r: i32::MIN,
            },
        );
        for Spot { at, .. } in &spots {
            low = Axial {
                q: low.q.min(at.q - reach),
                r: low.r.min(at.r - reach),
            };
            high = Axial {
                q: high.q.max(at.q + reach),
                r: high.r.max(at.r + reach),
            };
        }
        let gait = match view.options.diagonals {
            _ if layout.shape.is_hex() => Gait::Hex,
            true => Gait::Eight,
            false => Gait::Four,
        };
        Self {
            spots,
            reach,
            gait,
            low,
            high,
        }
    }

    fn steps_between(&self, a: Axial, b: Axial) -> i32 {
        let (dq, dr) = (b.q - a.q, b.r - a.r);
        match self.gait {
            Gait::Eight => dq.abs().max(dr.abs()),
            Gait::Four => dq.abs() + dr.abs(),
            Gait::Hex => dq.abs().max(dr.abs()).max((dq + dr).abs()),
        }
    }

    #[inline(always)]
    pub(super) fn contains(&self, cell: Cell, at: Axial) -> bool {
        // One test of signs, since each comparison alone would be mispredicted half of the time.
        let inside = |low: i32, at: i32, high: i32| at.wrapping_sub(low) | high.wrapping_sub(at);
        let boxed =
            inside(self.low.q, at.q, self.high.q) | inside(self.low.r, at.r, self.high.r) >= 0;
        boxed && self.spot_for(cell, at).is_some()
    }

    /// The nearest target that has this cell within reach.
    pub(super) fn spot_for(&self, cell: Cell, at: Axial) -> Option<&Spot> {
        if self.reach == 0 {
            let found = self.spots.binary_search_by_key(&cell, |spot| spot.cell);
            return found.ok().map(|found| &self.spots[found]);
        }
        let steps = |spot: &Spot| self.steps_between(at, spot.at);
        let near = self
            .spots
            .iter()
            .filter(|spot| spot.span.contains(&cell) && steps(spot) <= self.reach);
        near.min_by_key(|spot| (steps(spot), spot.index))
    }

    /// How far along a straight run on a square grid its first goal cell is.
    #[inline]
    pub(super) fn first_on_run(
        &self,
        cell: Cell,
        from: Axial,
        dir: Dir,
        length: i32,
    ) -> Option<i32> {
        let (across, low, high) = if dir & 1 == 0 {
            (from.r, self.low.r, self.high.r)
        } else {
            (from.q, self.low.q, self.high.q)
        };
        if across.wrapping_sub(low) as u32 > high.wrapping_sub(low) as u32 {
            return None;
        }
        self.first_ahead(cell, from, dir)
            .filter(|&steps| steps <= length)
    }

    /// Bit `n` is set if a sweep on a square grid may be in line with a goal cell after `n` steps.
    /// The last bit means nothing.
    #[inline(always)]
    pub(super) fn crossings(&self, from: Axial, sweep: Dir) -> u64 {
        let (dq, dr) = DELTAS[sweep & 7];
        let rows = steps_within(from.r, dr, self.low.r, self.high.r);
        let columns = steps_within(from.q, dq, self.low.q, self.high.q);
        if dq == 0 { rows } else { rows | columns }
    }

    #[inline(never)]
    fn first_ahead(&self, cell: Cell, from: Axial, dir: Dir) -> Option<i32> {
        let (uq, ur) = DELTAS[dir];
        let first = |spot: &Spot| {
            let (dq, dr) = (spot.at.q - from.q, spot.at.r - from.r);
            let (along, aside) = (dq * uq + dr * ur, (dq * ur + dr * uq).abs());
            let slack = if self.gait == Gait::Four {
                self.reach - aside
            } else {
                self.reach
            };
            (aside <= self.reach && along + slack >= 1).then_some((along - slack).max(1))
        };
        self.spots
            .iter()
            .filter(|spot| spot.span.contains(&cell))
            .filter_map(first)
            .min()
    }

    /// Whether listing every cell is quick.
    pub(super) fn is_small(&self) -> bool {
        let side = 2 * self.reach as usize + 1;
        self.reach == 0 || self.spots.len().saturating_mul(side.saturating_mul(side)) <= FEW_CELLS
    }

    /// Every cell, some more than once. Ask only if the goal [is small](Self::is_small).
    pub(super) fn cells(&self, layout: &Layout) -> impl Iterator<Item = Cell> {
        let side = 2 * self.reach + 1;
        self.spots.iter().flat_map(move |spot| {
            (0..side * side).filter_map(move |n| {
                let at = Axial {
                    q: spot.at.q - self.reach + n % side,
                    r: spot.at.r - self.reach + n / side,
                };
                layout
                    .cell_at(spot.floor, at)
                    .filter(|_| self.steps_between(at, spot.at) <= self.reach)
            })
        })
    }
}

/// Bit `n` is set if `n` steps of one, up or down, lead from a number to one between `low` and `high`.
#[inline(always)]
fn steps_within(from: i32, step: i32, low: i32, high: i32) -> u64 {
    let steps_to = |end: i32| end.wrapping_sub(from).wrapping_mul(step);
    if low == high {
        return 1 << (steps_to(low) as u32).min(63);
    }
    let (a, b) = (steps_to(low), steps_to(high));
    let from_on = |steps: i32| u64::MAX << steps.clamp(0, 63);
    from_on(a.min(b)) & !from_on(a.max(b).wrapping_add(1))
}
