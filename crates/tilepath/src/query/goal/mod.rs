//! The goal of a search: its targets, and the cells near enough to them to stop at.

mod lines;
mod shaped;

use std::ops::Range;
use std::sync::Arc;

use lines::LineIndex;

use super::NavGoal;
use super::view::MapView;
use crate::map::{GridShape, NavPos};
use crate::terrain::dir::{DELTAS, Dir, hex_distance};
use crate::terrain::{Axial, Cell, Layout};

/// A larger radius is clamped to this. No map is this wide, so the result is the same.
const MAX_RADIUS: u32 = 1 << 16;
/// A goal with more cells than this is too slow to list within one unit of budget.
const MAX_LISTED_CELLS: u64 = 1024;
/// More single cells than this are indexed by their lines.
const MAX_UNINDEXED: usize = 4;
/// With more targets that have no such index, testing each jump against them all costs more than JPS saves.
const MAX_JPS_TARGETS: usize = 32;

#[derive(Clone, Debug)]
pub(in crate::query) struct Target {
    pub(in crate::query) cell: Cell,
    pub(in crate::query) at: Axial,
    pub(in crate::query) floor: usize,
    /// The target's index in the user's list.
    pub(in crate::query) index: usize,
    floor_cells: Range<Cell>,
    /// The corners of a box round the cells that may meet this target.
    pub(in crate::query) bounds: [Axial; 2],
    /// Whether a [`NavGoal`] decides which cells in the box meet the target. Otherwise the radius decides.
    pub(in crate::query) is_shaped: bool,
}

impl Target {
    /// A plain target, if it is on the map.
    fn new(layout: &Layout, index: usize, pos: NavPos, radius: u32) -> Option<Self> {
        let (cell, floor) = (layout.cell(pos)?, usize::from(pos.floor));
        let (at, radius) = (layout.axial(cell), radius.min(MAX_RADIUS) as i32);
        Some(Self {
            cell,
            at,
            floor,
            index,
            floor_cells: layout.floor_cells(floor),
            bounds: [-radius, radius].map(|side| Axial {
                q: at.q + side,
                r: at.r + side,
            }),
            is_shaped: false,
        })
    }

    /// The columns and rows of its box.
    fn size(&self) -> (i32, i32) {
        let [low, high] = self.bounds;
        (high.q - low.q + 1, high.r - low.r + 1)
    }
}

/// Which neighbours a cell has, and so how many steps apart two cells are on an empty map.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Connectivity {
    Eight,
    Four,
    Hex,
}

/// The cells within `radius` steps of any of the plain targets, and those that meet any of the shaped ones.
#[derive(Clone, Debug)]
pub(in crate::query) struct Goal {
    /// With no shapes they are sorted by cell, and of several on one cell only the first is kept.
    pub(in crate::query) targets: Vec<Target>,
    pub(in crate::query) radius: i32,
    /// By the index of a target.
    pub(in crate::query) shapes: Option<Arc<[NavGoal]>>,
    connectivity: Connectivity,
    lines: Option<Box<LineIndex>>,
    /// The corners of the bounding box of all its cells.
    low: Axial,
    high: Axial,
}

impl Goal {
    /// Targets off the map are left out.
    pub(in crate::query) fn new(view: &MapView<'_>, targets: &[NavPos], radius: u32) -> Self {
        Self::numbered(view, targets.iter().copied().enumerate(), radius)
    }

    /// The same goal in the view's layout, if all its targets are still on the map.
    pub(in crate::query) fn moved(&self, view: &MapView<'_>, old: &Layout) -> Option<Self> {
        let targets = self.targets.iter();
        let targets = targets.map(|target| (target.index, old.pos(target.cell)));
        let moved = match &self.shapes {
            Some(shapes) => Self::shaped(view, shapes),
            None => Self::numbered(view, targets, self.radius as u32),
        };
        (moved.targets.len() == self.targets.len()).then_some(moved)
    }

    fn numbered(
        view: &MapView<'_>,
        targets: impl Iterator<Item = (usize, NavPos)>,
        radius: u32,
    ) -> Self {
        let target = |(index, pos)| Target::new(view.layout, index, pos, radius);
        let mut targets: Vec<_> = targets.filter_map(target).collect();
        targets.sort_by_key(|target| target.cell);
        targets.dedup_by_key(|target| target.cell);
        let is_indexed =
            targets.len() > MAX_UNINDEXED && radius == 0 && view.layout.shape == GridShape::Square;
        Self {
            lines: is_indexed
                .then(|| Box::new(LineIndex::new(targets.iter().map(|target| target.at)))),
            ..Self::of(view, targets, radius)
        }
    }

    fn of(view: &MapView<'_>, targets: Vec<Target>, radius: u32) -> Self {
        let corner = |value| Axial { q: value, r: value };
        let (mut low, mut high) = (corner(i32::MAX), corner(i32::MIN));
        for Target {
            bounds: [first, last],
            ..
        } in &targets
        {
            (low.q, low.r) = (low.q.min(first.q), low.r.min(first.r));
            (high.q, high.r) = (high.q.max(last.q), high.r.max(last.r));
        }
        let connectivity = match view.options.diagonals {
            _ if view.layout.shape.is_hex() => Connectivity::Hex,
            true => Connectivity::Eight,
            false => Connectivity::Four,
        };
        Self {
            targets,
            radius: radius.min(MAX_RADIUS) as i32,
            shapes: None,
            connectivity,
            lines: None,
            low,
            high,
        }
    }

    pub(in crate::query) fn suits_jps(&self) -> bool {
        let most = match self.connectivity {
            // Scans there pass every cell, and test both of its jumps.
            Connectivity::Hex => MAX_UNINDEXED,
            _ => MAX_JPS_TARGETS,
        };
        self.lines.is_some() || self.targets.len() <= most
    }

    /// Whether the goal is only the cells of its targets, with no radius or shape. The targets are then sorted.
    #[inline]
    pub(in crate::query) fn is_exact(&self) -> bool {
        self.radius == 0 && self.shapes.is_none()
    }

    fn steps_between(&self, a: Axial, b: Axial) -> i32 {
        let (dq, dr) = (b.q - a.q, b.r - a.r);
        match self.connectivity {
            Connectivity::Eight => dq.abs().max(dr.abs()),
            Connectivity::Four => dq.abs() + dr.abs(),
            Connectivity::Hex => hex_distance(dq, dr),
        }
    }

    /// Whether a cell may meet the goal. With no shapes it does meet it, provided that the walker can stand there.
    #[inline(always)]
    pub(in crate::query) fn contains(&self, cell: Cell, at: Axial) -> bool {
        is_inside([self.low, self.high], at) && self.target_for(cell, at).is_some()
    }

    /// Whether a cell is within this many columns and rows of the box round all its cells.
    pub(in crate::query) fn is_within(&self, at: Axial, reach: i32) -> bool {
        let gap =
            |low: i32, at: i32, high: i32| low.saturating_sub(at).max(at.saturating_sub(high));
        gap(self.low.q, at.q, self.high.q).max(gap(self.low.r, at.r, self.high.r)) <= reach
    }

    fn is_near(&self, target: &Target, cell: Cell, at: Axial) -> bool {
        target.floor_cells.contains(&cell)
            && is_inside(target.bounds, at)
            && (target.is_shaped || self.steps_between(at, target.at) <= self.radius)
    }

    /// The nearest target that a cell may meet.
    pub(in crate::query) fn target_for(&self, cell: Cell, at: Axial) -> Option<&Target> {
        if self.is_exact() {
            let found = self
                .targets
                .binary_search_by_key(&cell, |target| target.cell);
            return found.ok().map(|found| &self.targets[found]);
        }
        let near = self
            .targets
            .iter()
            .filter(|target| self.is_near(target, cell, at));
        near.min_by_key(|target| (self.steps_between(at, target.at), target.index))
    }

    /// The distance to the first goal cell on a straight jump of this length, on a square grid.
    #[inline]
    pub(in crate::query) fn first_on_jump(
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

    /// The distance to the first cell that may meet the goal on a jump of this length, on a hex grid.
    #[inline(always)]
    pub(in crate::query) fn first_on_hex_jump(
        &self,
        from: Axial,
        dir: Dir,
        length: i32,
    ) -> Option<i32> {
        let first =
            |bounds| shaped::first_in_box(bounds, from, dir).filter(|&steps| steps <= length);
        first([self.low, self.high])?;
        self.targets
            .iter()
            .filter_map(|target| first(target.bounds))
            .min()
    }

    /// Bit `n` is set if, after `n` steps of a scan on a square grid, a jump may hit the goal. The
    /// highest bit is meaningless.
    #[inline(always)]
    pub(in crate::query) fn scan_crossings(&self, from: Axial, scan: Dir) -> u64 {
        if let Some(lines) = &self.lines {
            return lines.scan_crossings(from, scan);
        }
        let (dq, dr) = DELTAS[scan & 7];
        let rows = steps_within(from.r, dr, self.low.r, self.high.r);
        let columns = steps_within(from.q, dq, self.low.q, self.high.q);
        if dq == 0 { rows } else { rows | columns }
    }

    #[inline(never)]
    fn first_ahead(&self, cell: Cell, from: Axial, dir: Dir) -> Option<i32> {
        if let Some(lines) = &self.lines {
            return lines.first_ahead(from, dir);
        }
        let (uq, ur) = DELTAS[dir];
        let first = |target: &Target| {
            if target.is_shaped {
                return shaped::first_in_box(target.bounds, from, dir);
            }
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
    pub(in crate::query) fn is_small(&self) -> bool {
        let area = |(width, height): (i32, i32)| width as u64 * height as u64;
        let cells = self.targets.iter().map(|target| area(target.size()));
        self.is_exact() || cells.fold(0, u64::saturating_add) <= MAX_LISTED_CELLS
    }

    /// Every cell that may meet the goal, some more than once. Call this only if the goal [is small](Self::is_small).
    pub(in crate::query) fn cells(&self, layout: &Layout) -> impl Iterator<Item = Cell> {
        self.targets.iter().flat_map(move |target| {
            let ([low, _], (width, height)) = (target.bounds, target.size());
            (0..width * height).filter_map(move |n| {
                let at = Axial {
                    q: low.q + n % width,
                    r: low.r + n / width,
                };
                (layout.cell_at(target.floor, at)).filter(|&cell| self.is_near(target, cell, at))
            })
        })
    }
}

#[inline(always)]
fn is_inside([low, high]: [Axial; 2], at: Axial) -> bool {
    // One sign test for all four sides, as each comparison alone would often be mispredicted.
    let inside = |low: i32, at: i32, high: i32| at.wrapping_sub(low) | high.wrapping_sub(at);
    inside(low.q, at.q, high.q) | inside(low.r, at.r, high.r) >= 0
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
