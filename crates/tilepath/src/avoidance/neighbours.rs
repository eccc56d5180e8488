//! Finds the discs near a point: a uniform grid for each size of disc, sorted afresh on every tick.

use super::Disc;
use super::vector::Vector;

/// Discs look out for each other within this many times the sum of their radii.
pub(super) const RANGE: f32 = 3.0;
/// The side of a cell, in radii.
const CELL: f32 = 6.0;
/// Radii that differ by more than 2 to this power share the last grid.
const LEVELS: usize = 12;

/// A disc as the tick began. Its neighbours read this, and so miss the cache less often.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub(super) position: Vector,
    pub(super) velocity: Vector,
    pub(super) radius: f32,
    pub(super) max_speed: f32,
    pub(super) layers: u32,
    pub(super) index: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Neighbours {
    levels: Vec<Level>,
    /// For each disc, its level and its cell there.
    cells: Vec<(u32, u32)>,
}

/// The discs whose radii are within a factor of two.
#[derive(Clone, Debug, Default)]
struct Level {
    count: usize,
    radius: f32,
    max_speed: f32,
    least: Vector,
    most: Vector,
    cells_per_unit: f32,
    /// Powers of two. Cells repeat beyond them, so that a sparse crowd takes no more memory than a dense one.
    columns: usize,
    rows: usize,
    /// Where each cell's entries begin, row by row.
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

impl Neighbours {
    pub(super) fn rebuild(&mut self, discs: &[Disc]) {
        let smallest = discs.iter().filter(|disc| disc.is_valid());
        let smallest = smallest.fold(f32::MAX, |least, disc| least.min(disc.radius));
        self.levels.iter_mut().for_each(|level| level.count = 0);
        self.cells.clear();
        for disc in discs {
            if !disc.is_valid() {
                self.cells.push((u32::MAX, 0));
                continue;
            }
            let level = (((disc.radius / smallest) as u32).max(1).ilog2() as usize).min(LEVELS);
            if level >= self.levels.len() {
                self.levels.resize_with(level + 1, Level::default);
            }
            self.levels[level].include(disc);
            self.cells.push((level as u32, 0));
        }
        self.levels.iter_mut().for_each(Level::lay_out);
        // A counting sort: count each cell, sum to its end, and fill it backwards.
        for (disc, (level, cell)) in discs.iter().zip(&mut self.cells) {
            if let Some(level) = self.levels.get_mut(*level as usize) {
                let (column, row) = level.cell(disc.centre());
                *cell = ((row & (level.rows - 1)) * level.columns + (column & (level.columns - 1)))
                    as u32;
                level.starts[*cell as usize] += 1;
            }
        }
        for level in &mut self.levels {
            let mut sum = 0;
            for start in &mut level.starts {
                sum += *start;
                *start = sum;
            }
        }
        for (index, (disc, &(level, cell))) in discs.iter().zip(&self.cells).enumerate().rev() {
            if let Some(level) = self.levels.get_mut(level as usize) {
                let start = &mut level.starts[cell as usize];
                *start -= 1;
                level.entries[*start as usize] = Entry {
                    position: disc.centre(),
                    velocity: disc.velocity.into(),
                    radius: disc.radius,
                    max_speed: disc.max_speed,
                    layers: disc.layers,
                    index: index as u32,
                };
            }
        }
    }

    /// Visits at least the discs that could come within `range` times the sum of the radii in this tick.
    /// It stops once `visit` returns false.
    #[inline(always)]
    pub(super) fn for_each(&self, disc: &Disc, range: f32, mut visit: impl FnMut(&Entry) -> bool) {
        for level in self.levels.iter().filter(|level| level.count > 0) {
            let radii = disc.radius + level.radius;
            let reach = range * radii + disc.max_speed + level.max_speed;
            let reach = Vector::new(reach, reach);
            let (left, bottom) = level.cell(disc.centre() - reach);
            let (right, top) = level.cell(disc.centre() + reach);
            let first = left & (level.columns - 1);
            let end = first + (right - left + 1).min(level.columns);
            for row in (bottom..=top).take(level.rows) {
                let starts = &level.starts[(row & (level.rows - 1)) * level.columns..];
                let (mut from, mut to) = (first, end);
                // The run of cells may go on at the start of the row.
                while to > from {
                    let run = starts[from] as usize..starts[to.min(level.columns)] as usize;
                    if !level.entries[run].iter().all(&mut visit) {
                        return;
                    }
                    (from, to) = (0, to.saturating_sub(level.columns));
                }
            }
        }
    }
}

impl Level {
    #[inline]
    fn include(&mut self, disc: &Disc) {
        let Vector { x, y } = disc.centre();
        if self.count == 0 {
            (self.least, self.most) = (disc.centre(), disc.centre());
            (self.radius, self.max_speed) = (0.0, 0.0);
        }
        self.count += 1;
        self.least = Vector::new(self.least.x.min(x), self.least.y.min(y));
        self.most = Vector::new(self.most.x.max(x), self.most.y.max(y));
        self.radius = self.radius.max(disc.radius);
        self.max_speed = self.max_speed.max(disc.max_speed);
    }

    fn lay_out(&mut self) {
        self.starts.clear();
        self.entries.resize(self.count, Entry::default());
        if self.count == 0 {
            return;
        }
        self.cells_per_unit = 1.0 / (CELL * self.radius);
        let (right, top) = self.cell(self.most);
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

    /// A point to the left of all discs, or below them, is in the first column or row.
    #[inline(always)]
    fn cell(&self, point: Vector) -> (usize, usize) {
        let offset = (point - self.least) * self.cells_per_unit;
        let index = |offset: f32| (offset as i32).clamp(0, 1 << 30) as usize;
        (index(offset.x), index(offset.y))
    }
}
