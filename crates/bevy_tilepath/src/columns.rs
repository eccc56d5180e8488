//! Reading whole columns of a table, for the passes that visit every character or tile on every tick.
//! A query's items, each with its change ticks, cost several times what those passes do with them.

use std::ops::Range;

use bevy::ecs::change_detection::{
    ContiguousComponentTicksMut, ContiguousMut, ContiguousRef, Tick,
};

/// Ticks are compared this many at a time with no branch, which the compiler turns into vector code.
const CHUNK: usize = 64;
/// The rows that are finished before the next are begun, while they are still in the cache.
pub(crate) const BATCH: usize = 256;

/// Calls `visit` with each row that has changed since the system last ran.
#[inline]
pub(crate) fn for_changed<T>(column: &ContiguousRef<T>, visit: impl FnMut(usize)) {
    let ticks = column.changed_ticks_slice();
    for_newer(ticks, column.last_run_tick(), column.this_run_tick(), visit);
}

#[inline]
fn for_newer(ticks: &[Tick], last_run: Tick, this_run: Tick, mut visit: impl FnMut(usize)) {
    let age = |tick: Tick| this_run.get().wrapping_sub(tick.get());
    let is_new = |&tick: &Tick| age(tick) < age(last_run);
    for (start, chunk) in (0..).step_by(CHUNK).zip(ticks.chunks(CHUNK)) {
        if !chunk.iter().fold(false, |any, tick| any | is_new(tick)) {
            continue;
        }
        let mark = |rows, tick| rows << 1 | u64::from(is_new(tick));
        let mut rows: u64 = chunk.iter().rev().fold(0, mark);
        while rows != 0 {
            visit(start + rows.trailing_zeros() as usize);
            rows &= rows - 1;
        }
    }
}

/// A column in which only the rows that are written count as changed.
pub(crate) struct Column<'a, T> {
    values: &'a mut [T],
    ticks: ContiguousComponentTicksMut<'a>,
}

impl<'a, T> Column<'a, T> {
    pub(crate) fn new(column: ContiguousMut<'a, T>) -> Self {
        let (values, ticks) = ContiguousMut::bypass_change_detection_split(column);
        Self { values, ticks }
    }

    #[inline]
    pub(crate) fn read(&self, row: usize) -> &T {
        &self.values[row]
    }

    #[inline]
    pub(crate) fn write(&mut self, row: usize) -> &mut T {
        self.ticks.changed_mut()[row] = self.ticks.this_run();
        &mut self.values[row]
    }

    /// Some rows, each with its change tick, and the tick to set for one that is written.
    #[inline]
    pub(crate) fn rows(
        &mut self,
        rows: Range<usize>,
    ) -> (impl Iterator<Item = (&mut T, &mut Tick)>, Tick) {
        let now = self.ticks.this_run();
        let ticks = &mut self.ticks.changed_mut()[rows.clone()];
        (self.values[rows].iter_mut().zip(ticks), now)
    }

    /// As the function [`for_changed`].
    #[inline]
    pub(crate) fn for_changed(&self, visit: impl FnMut(usize)) {
        for_newer(
            self.ticks.changed(),
            self.ticks.last_run(),
            self.ticks.this_run(),
            visit,
        );
    }
}

/// Some rows of one batch.
pub(crate) struct Shortlist {
    rows: [u32; BATCH],
    len: usize,
}

impl Default for Shortlist {
    fn default() -> Self {
        Self {
            rows: [0; BATCH],
            len: 0,
        }
    }
}

impl Shortlist {
    /// With no branch, as none could be predicted.
    #[inline]
    pub(crate) fn push_if(&mut self, row: usize, wanted: bool) {
        self.rows[self.len % BATCH] = row as u32;
        self.len += usize::from(wanted);
    }

    /// Fills two empty lists with the rows that each wants. Their lengths stay in registers meanwhile.
    #[inline(always)]
    pub(crate) fn fill(
        [one, other]: [&mut Self; 2],
        rows: impl Iterator<Item = (usize, [bool; 2])>,
    ) {
        [one.len, other.len] = rows.fold([0; 2], |lens, (row, wanted)| {
            one.rows[lens[0] % BATCH] = row as u32;
            other.rows[lens[1] % BATCH] = row as u32;
            [0, 1].map(|list| lens[list] + usize::from(wanted[list]))
        });
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        self.rows[..self.len].iter().map(|&row| row as usize)
    }

    /// The rows, which it then forgets.
    pub(crate) fn take(&mut self) -> impl Iterator<Item = usize> {
        let len = std::mem::take(&mut self.len);
        self.rows[..len].iter().map(|&row| row as usize)
    }
}
