//! Access to whole table columns, for the passes that visit every character or tile on every tick. Iterating over query
//! items, each with its change ticks, costs several times as much as the work of those passes.

use std::panic::Location;

use bevy::ecs::change_detection::{
    ContiguousComponentTicksMut, ContiguousMut, MaybeLocation, Tick,
};
use bevy::ecs::query::ArchetypeFilter;
use bevy::prelude::*;

use crate::compat;

/// Change ticks are compared this many at a time with no branch, which the compiler turns into vector code.
const CHUNK: usize = 64;

/// Every entity with the component, for [`for_changed`].
pub(crate) type Changes<'w, 's, C, F = ()> = Query<'w, 's, (Entity, Ref<'static, C>), F>;

/// Visits what `Changed<C>` would find, in the same order.
#[inline]
pub(crate) fn for_changed<C: Component, F: ArchetypeFilter>(
    query: &Changes<C, F>,
    mut visit: impl FnMut(Entity, &C),
) {
    let Ok(tables) = query.contiguous_iter() else {
        // The game disables entities by a sparse component, so a table's rows do not all match.
        let changed = query.iter().filter(|(_, component)| component.is_changed());
        return changed.for_each(|(entity, component)| visit(entity, &component));
    };
    for (entities, column) in tables {
        let age = |tick: Tick| column.this_run_tick().get().wrapping_sub(tick.get());
        let last_run = age(column.last_run_tick());
        let is_changed = |&tick: &Tick| age(tick) < last_run;
        let chunks = column.changed_ticks_slice().chunks(CHUNK);
        for (start, ticks) in (0..).step_by(CHUNK).zip(chunks) {
            if !ticks.iter().fold(false, |any, tick| any | is_changed(tick)) {
                continue;
            }
            let push_bit = |rows, tick| rows << 1 | u64::from(is_changed(tick));
            let mut rows: u64 = ticks.iter().rev().fold(0, push_bit);
            while rows != 0 {
                let row = start + rows.trailing_zeros() as usize;
                visit(entities[row], &column[row]);
                rows &= rows - 1;
            }
        }
    }
}

/// A column in which only the rows that are written count as changed.
pub(crate) struct Column<'a, T> {
    values: &'a mut [T],
    ticks: ContiguousComponentTicksMut<'a>,
    /// A `Mut` also needs an added tick and a caller, which Bevy will not lend along with the change ticks.
    unused: (Tick, &'static Location<'static>),
}

impl<'a, T: Component> Column<'a, T> {
    pub(crate) fn new(column: ContiguousMut<'a, T>) -> Self {
        let (values, ticks) = ContiguousMut::bypass_change_detection_split(column);
        Self {
            values,
            ticks,
            unused: (Tick::new(0), Location::caller()),
        }
    }

    #[inline]
    pub(crate) fn values(&self) -> &[T] {
        self.values
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, row: usize) -> Mut<'_, T> {
        let runs = [self.ticks.last_run(), self.ticks.this_run()];
        let (value, changed) = (&mut self.values[row], &mut self.ticks.changed_mut()[row]);
        let (added, caller) = &mut self.unused;
        compat::new_mut(
            value,
            [added, changed],
            runs,
            MaybeLocation::new_with(|| caller),
        )
    }
}
