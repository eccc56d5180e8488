//! Finds the discs near a point: a uniform grid for each size of disc, sorted afresh on every tick.

use bytemuck::cast;
use prefetch_index::prefetch_index;
use wide::{CmpEq, CmpGt, f32x4, i32x4};

use super::Disc;
use super::lanes::{LANES, Vectors};
use super::vector::Vector;

/// Discs look out for each other within this many times the sum of their radii.
pub(super) const RANGE: f32 = 3.0;
/// The side of a cell, in radii.
const CELL: f32 = 6.0;
/// Sizes that differ by more than 2 to this power share the last grid.
const LEVELS: usize = 12;

/// A copy of a disc at the start of the tick. Neighbours read this copy, which causes fewer cache misses.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Entry {
    /// The disc's position and velocity.
    motion: f32x4,
    /// The bits of the disc's radius and maximum speed, then its layers and its index.
    body: i32x4,
}

impl Entry {
    /// An invalid disc gets the default entry, which is on no layer and so meets no disc.
    #[inline]
    pub(super) fn new(disc: &Disc, index: u32) -> Self {
        if !disc.is_valid() {
            return Self::default();
        }
        let (radius, speed) = (disc.radius.to_bits(), disc.max_speed.to_bits());
        Self {
            motion: cast([disc.position, disc.velocity]),
            body: cast([radius, speed, disc.layers, index]),
        }
    }

    #[inline]
    pub(super) fn position(&self) -> Vector {
        let [x, y, ..] = self.motion.to_array();
        Vector::new(x, y)
    }

    #[inline]
    pub(super) fn index(&self) -> u32 {
        self.body.to_array()[3].cast_unsigned()
    }

    /// The larger of the disc's radius and speed, or `None` if it is on no layer. Discs are grouped by this size,
    /// because one large disc among small discs would make all of them search farther.
    #[inline]
    fn size(&self) -> Option<f32> {
        // The bits of a non-negative float sort in the same order as its value.
        let [radius, speed, layers, _] = self.body.to_array();
        (layers != 0).then_some(cast(radius.max(speed)))
    }
}

/// Some entries side by side.
pub(super) struct Others<'a> {
    pub(super) entries: &'a [Entry; LANES],
    pub(super) position: Vectors,
    pub(super) velocity: Vectors,
    pub(super) radius: f32x4,
    pub(super) max_speed: f32x4,
    /// A mask of the lanes that contain another disc that shares a layer with the querying disc.
    pub(super) meets: f32x4,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Neighbours {
    levels: Vec<Level>,
    /// For each entry that is being sorted, its level and its cell there.
    cells: Vec<(u32, u32)>,
}

/// The discs whose sizes are within a factor of two.
#[derive(Clone, Debug, Default)]
struct Level {
    count: usize,
    radius: f32,
    max_speed: f32,
    least: Vector,
    most: Vector,
    cells_per_unit: f32,
    /// Whether any cell contains more discs than could fit in it without overlapping.
    has_heap: bool,
    /// Both are powers of two. Cells wrap round beyond them, so a sparse crowd takes no more memory than a dense crowd.
    columns: usize,
    rows: usize,
    /// Where each cell's entries begin, row by row.
    starts: Vec<u32>,
    /// The entries are followed by padding, so that all lanes can be loaded starting at any entry.
    entries: Vec<Entry>,
}

impl Neighbours {
    /// Replaces all but the first `kept` grids with grids of `entries`, and returns the total number of grids.
    pub(super) fn rebuild(&mut self, kept: usize, entries: &[Entry]) -> usize {
        let smallest = entries.iter().filter_map(Entry::size);
        let smallest = f32::from_bits(smallest.map(f32::to_bits).min().unwrap_or(0));
        self.levels[kept..]
            .iter_mut()
            .for_each(|level| level.count = 0);
        self.cells.clear();
        let mut used = kept;
        self.cells.extend(entries.iter().map(|entry| {
            let Some(size) = entry.size() else {
                return (u32::MAX, 0);
            };
            // The bits above the 23 of the fraction count the doublings.
            let level = kept + (((size.to_bits() - smallest.to_bits()) >> 23) as usize).min(LEVELS);
            used = used.max(level + 1);
            if level >= self.levels.len() {
                self.levels.resize_with(level + 1, Level::default);
            }
            self.levels[level].include(entry);
            (level as u32, 0)
        }));
        self.levels.truncate(used);
        self.levels[kept..].iter_mut().for_each(Level::lay_out);
        // A counting sort: count each cell, sum to its end, and fill it backwards.
        for (entry, (level, cell)) in entries.iter().zip(&mut self.cells) {
            if let Some(level) = self.levels.get_mut(*level as usize) {
                let [column, row, ..] = level.cells(entry.motion);
                *cell = level.index(column, row) as u32;
                level.starts[*cell as usize] += 1;
            }
        }
        for level in &mut self.levels[kept..] {
            let (mut sum, mut most) = (0, 0);
            for start in &mut level.starts {
                most = most.max(*start);
                sum += *start;
                *start = sum;
            }
            level.has_heap = most as f32 > CELL * CELL;
        }
        for (entry, &(level, cell)) in entries.iter().zip(&self.cells).rev() {
            if let Some(level) = self.levels.get_mut(level as usize) {
                let start = &mut level.starts[cell as usize];
                *start -= 1;
                level.entries[*start as usize] = *entry;
            }
        }
        used
    }

    /// Prefetches the entries that a disc's search for contacts will read.
    #[inline(always)]
    pub(super) fn prefetch(&self, disc: &Disc) {
        for level in self.levels.iter().filter(|level| level.count > 0) {
            if let Some([left, bottom, ..]) = level.round(disc, 1.0) {
                for row in [bottom, bottom + 1] {
                    let start = level.starts[level.index(left, row)] as usize;
                    prefetch_index(&level.entries, start);
                    prefetch_index(&level.entries, start + LANES - 1);
                }
            }
        }
    }

    /// Visits at least the discs that could come within `range` times the sum of the radii in this tick.
    /// It stops once `visit` returns false.
    #[inline(always)]
    pub(super) fn for_each(
        &self,
        (disc, index): (&Disc, u32),
        range: f32,
        mut visit: impl FnMut(&Others) -> bool,
    ) {
        let own = (cast([disc.layers; LANES]), cast([index; LANES]));
        for level in self.levels.iter().filter(|level| level.count > 0) {
            let Some([left, bottom, right, top]) = level.round(disc, range) else {
                continue;
            };
            // A disc in a heap stops at the first few that are too near, and finds those soonest in its own cell.
            let home = level.has_heap.then(|| {
                let [column, row, ..] = level.cells(cast([disc.position; 2]));
                let cell = level.index(column, row);
                [level.starts[cell], level.starts[cell + 1]]
            });
            if let Some(home) = home
                && !level.scan(home, own, &mut visit)
            {
                return;
            }
            let first = left & (level.columns - 1);
            let end = first + (right - left + 1).min(level.columns);
            for row in bottom..(top + 1).min(bottom + level.rows) {
                let starts = &level.starts[level.index(0, row)..];
                let (mut from, mut to) = (first, end);
                // The run of cells may go on at the start of the row.
                while to > from {
                    let mut run = [starts[from], starts[to.min(level.columns)]];
                    if let Some([begin, end]) =
                        home.filter(|home| run[0] <= home[0] && home[1] <= run[1])
                    {
                        if !level.scan([run[0], begin], own, &mut visit) {
                            return;
                        }
                        run[0] = end;
                    }
                    if !level.scan(run, own, &mut visit) {
                        return;
                    }
                    (from, to) = (0, to.saturating_sub(level.columns));
                }
            }
        }
    }
}

impl Level {
    /// Visits a run of entries for a disc with these layers and this index, and says whether `visit` wants more.
    #[inline(always)]
    fn scan(
        &self,
        [mut next, stop]: [u32; 2],
        (own_layers, own_index): (i32x4, i32x4),
        visit: &mut impl FnMut(&Others) -> bool,
    ) -> bool {
        // Most runs fit in the lanes. Visiting an empty run too avoids a branch misprediction.
        while let Some(entries) = self.entries[next as usize..].first_chunk() {
            let [a, b, c, d]: &[Entry; LANES] = entries;
            let [x, y, dx, dy] = f32x4::transpose([a.motion, b.motion, c.motion, d.motion]);
            let [radius, max_speed, layers, indices] =
                f32x4::transpose(cast([a.body, b.body, c.body, d.body]));
            let [layers, indices]: [i32x4; 2] = cast([layers, indices]);
            let is_missed = (layers & own_layers).cmp_eq(i32x4::ZERO) | indices.cmp_eq(own_index);
            let is_in_run = i32x4::splat((stop - next) as i32).cmp_gt(i32x4::new([0, 1, 2, 3]));
            let others = Others {
                entries,
                position: Vectors { x, y },
                velocity: Vectors { x: dx, y: dy },
                radius,
                max_speed,
                meets: cast(is_in_run & !is_missed),
            };
            if !visit(&others) {
                return false;
            }
            next += LANES as u32;
            if next >= stop {
                break;
            }
        }
        true
    }

    #[inline]
    fn include(&mut self, entry: &Entry) {
        let (centre, [radius, speed, ..]): (_, [f32; 4]) = (entry.position(), cast(entry.body));
        if self.count == 0 {
            (self.least, self.most, self.radius, self.max_speed) = (centre, centre, 0.0, 0.0);
        }
        self.count += 1;
        let min = |own: f32, new: f32| if own < new { own } else { new };
        let max = |own: f32, new: f32| if own > new { own } else { new };
        self.least = Vector::new(min(self.least.x, centre.x), min(self.least.y, centre.y));
        self.most = Vector::new(max(self.most.x, centre.x), max(self.most.y, centre.y));
        (self.radius, self.max_speed) = (max(self.radius, radius), max(self.max_speed, speed));
    }

    fn lay_out(&mut self) {
        self.starts.clear();
        self.entries.resize(self.count + LANES, Entry::default());
        if self.count == 0 {
            return;
        }
        self.cells_per_unit = 1.0 / (CELL * self.radius);
        let [right, top, ..] = self.cells(f32x4::new([self.most.x, self.most.y, 0.0, 0.0]));
        (self.columns, self.rows) = (
            (right + 1).next_power_of_two(),
            (top + 1).next_power_of_two(),
        );
        while self.columns.saturating_mul(self.rows) > 8 * self.count {
            if self.columns > self.rows {
                self.columns /= 2;
            } else {
                self.rows /= 2;
            }
        }
        self.starts.resize(self.columns * self.rows + 1, 0);
    }

    /// The corner cells of the square that a disc must search, or `None` if the square is clear of all discs.
    #[inline(always)]
    fn round(&self, disc: &Disc, range: f32) -> Option<[usize; 4]> {
        let reach = range * (disc.radius + self.radius) + disc.max_speed + self.max_speed;
        let corners =
            cast::<_, f32x4>([disc.position; 2]) + f32x4::new([-1.0, -1.0, 1.0, 1.0]) * reach;
        let [left, bottom, right, top] = corners.to_array();
        let is_clear = left > self.most.x
            || bottom > self.most.y
            || right < self.least.x
            || top < self.least.y;
        (!is_clear).then(|| self.cells(corners))
    }

    /// The columns and rows of two points. A point to the left of all discs, or below them, is in the first column or
    /// row.
    #[inline(always)]
    fn cells(&self, points: f32x4) -> [usize; 4] {
        let Vector { x, y } = self.least;
        let offsets = (points - f32x4::new([x, y, x, y])) * self.cells_per_unit;
        let offsets = super::lanes::min(
            super::lanes::max(offsets, f32x4::ZERO),
            f32x4::splat((1 << 30) as f32),
        );
        let [a, b, c, d]: [u32; 4] = cast(offsets.fast_trunc_int());
        [a as usize, b as usize, c as usize, d as usize]
    }

    #[inline(always)]
    fn index(&self, column: usize, row: usize) -> usize {
        (row & (self.rows - 1)) * self.columns + (column & (self.columns - 1))
    }
}
