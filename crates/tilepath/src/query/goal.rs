//! The goal of a search: its targets, and the cells near enough to them to stop at.

use std::ops::Range;

use super::view::MapView;
use crate::map::NavPos;
use crate::terrain::dir::{DELTAS, Dir};
use crate::terrain::{Axial, Cell, Layout};

/// No map is this wide, so a larger radius means the same.
const MAX_RADIUS: u32 = 1 << 16;
/// A goal with more cells than this is too slow to list within one unit of budget.
const MAX_LISTED_CELLS: usize = 1024;

#[derive(Clone, Debug)]
pub(super) struct Target {
    pub(super) cell: Cell,
    pub(super) at: Axial,
    pub(super) floor: usize,
    /// The target's index in the user's list.
    pub(super) index: usize,
    floor_cells: Range<Cell>,
}

/// Which neighbours a cell has, and so how many steps apart two cells are on an empty map.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Connectivity {
    Eight,
    Four,
    Hex,
}

/// The cells within `radius` steps of any of the targets.
#[derive(Clone, Debug)]
pub(super) struct Goal {
    /// Sorted by cell. Of several on one cell, only the first is kept.
    pub(super) targets: Vec<Target>,
    pub(super) radius: i32,
    connectivity: Connectivity,
    /// The corners of the bounding box of all its cells.
    low: Axial,
    high: Axial,
}

impl Goal {
    /// Targets off the map are left out.
    pub(super) fn new(view: &MapView<'_>, targets: &[NavPos], radius: u32) -> Self {
        Self::numbered(view, targets.iter().copied().enumerate(), radius)
    }

    /// The same goal in the view's layout, if all its targets are still on the map.
    pub(super) fn moved(&self, view: &MapView<'_>, old: &Layout) -> Option<Self> {
        let targets = self.targets.iter();
        let targets = targets.map(|target| (target.index, old.pos(target.cell)));
        Some(Self::numbered(view, targets, self.radius as u32))
            .filter(|moved| moved.targets.len() == self.targets.len())
    }

    fn numbered(
        view: &MapView<'_>,
        targets: impl Iterator<Item = (usize, NavPos)>,
        radius: u32,
    ) -> Self {
        let layout = view.layout;
        let target = |(index, pos): (usize, NavPos)| {
            let (cell, floor) = (layout.cell(pos)?, usize::from(pos.floor));
            Some(Target {
                cell,
                at: layout.axial(cell),
                floor,
                index,
                floor_cells: layout.floor_cells(floor),
            })
        };
        let mut targets: Vec<_> = targets.filter_map(target).collect();
        targets.sort_by_key(|target| target.cell);
        targets.dedup_by_key(|target| target.cell);
        let radius = radius.min(MAX_RADIUS) as i32;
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
        for Target { at, .. } in &targets {
            low = Axial {
                q: low.q.min(at.q - radius),
                r: low.r.min(at.r - radius),
            };
            high = Axial {
                q: high.q.max(at.q + radius),
                r: high.r.max(at.r + radius),
            };
        }
        let connectivity = match view.options.diagonals {
            _ if layout.shape.is_hex() => Connectivity::Hex,
            true => Connectivity::Eight,
            false => Connectivity::Four,
        };
        Self {
            targets,
            radius,
            connectivity,
            low,
            high,
        }
    }

    fn steps_between(&self, a: Axial, b: Axial) -> i32 {
        let (dq, dr) = (b.q - a.q, b.r - a.r);
        match self.connectivity {
            Connectivity::Eight => dq.abs().max(dr.abs()),
            Connectivity::Four => dq.abs() + dr.abs(),
            Connectivity::Hex => dq.abs().max(dr.abs()).max((dq + dr).abs()),
        }
    }

    #[inline(always)]
    pub(super) fn contains(&self, cell: Cell, at: Axial) -> bool {
        // One sign test for all four sides, as each comparison alone would often be mispredicted.
        let inside = |low: i32, at: i32, high: i32| at.wrapping_sub(low) | high.wrapping_sub(at);
        let boxed =
            inside(self.low.q, at.q, self.high.q) | inside(self.low.r, at.r, self.high.r) >= 0;
        boxed && self.target_for(cell, at).is_some()
    }

    /// The nearest target that has this cell within the radius.
    pub(super) fn target_for(&self, cell: Cell, at: Axial) -> Option<&Target> {
        if self.radius == 0 {
            let found = self
                .targets
                .binary_search_by_key(&cell, |target| target.cell);
            return found.ok().map(|found| &self.targets[found]);
        }
        let steps = |target: &Target| self.steps_between(at, target.at);
        let near = self
            .targets
            .iter()
            .filter(|target| target.floor_cells.contains(&cell) && steps(target) <= self.radius);
        near.min_by_key(|target| (steps(target), target.index))
    }

    /// The distance to the first goal cell on a straight jump of this length, on a square grid.
    #[inline]
    pub(super) fn first_on_jump(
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

    /// Bit `n` is set if, after `n` steps of a scan on a square grid, a jump may hit the goal. The
    /// highest bit is meaningless.
    #[inline(always)]
    pub(super) fn scan_crossings(&self, from: Axial, scan: Dir) -> u64 {
        let (dq, dr) = DELTAS[scan & 7];
        let rows = steps_within(from.r, dr, self.low.r, self.high.r);
        let columns = steps_within(from.q, dq, self.low.q, self.high.q);
        if dq == 0 { rows } else { rows | columns }
    }

    #[inline(never)]
    fn first_ahead(&self, cell: Cell, from: Axial, dir: Dir) -> Option<i32> {
        let (uq, ur) = DELTAS[dir];
        let first = |target: &Target| {
            let (dq, dr) = (target.at.q - from.q, target.at.r - from.r);
            let (along, aside) = (dq * uq + dr * ur, (dq * ur + dr * uq).abs());
            let slack = if self.connectivity == Connectivity::Four {
                self.radius - aside
            } else {
                self.radius
            };
            (aside <= self.radius && along + slack >= 1).then_some((along - slack).max(1))
        };
        self.targets
            .iter()
            .filter(|target| target.floor_cells.contains(&cell))
            .filter_map(first)
            .min()
    }

    /// Whether listing every cell is quick.
    pub(super) fn is_small(&self) -> bool {
        let side = 2 * self.radius as usize + 1;
        self.radius == 0
            || self.targets.len().saturating_mul(side.saturating_mul(side)) <= MAX_LISTED_CELLS
    }

    /// Every cell, some more than once. Ask only if the goal [is small](Self::is_small).
    pub(super) fn cells(&self, layout: &Layout) -> impl Iterator<Item = Cell> {
        let side = 2 * self.radius + 1;
        self.targets.iter().flat_map(move |target| {
            (0..side * side).filter_map(move |n| {
                let at = Axial {
                    q: target.at.q - self.radius + n % side,
                    r: target.at.r - self.radius + n / side,
                };
                layout
                    .cell_at(target.floor, at)
                    .filter(|_| self.steps_between(at, target.at) <= self.radius)
            })
        })
    }
}

/// Bit `n` is set if `from + n * step` is between `low` and `high`, where `step` is 1 or -1.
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
