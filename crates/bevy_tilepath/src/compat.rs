//! All that differs between the versions of Bevy. The package `bevy_tilepath_0_20` builds this source with `cfg(bevy_0_20)`.

use std::panic::Location;

use bevy::ecs::change_detection::{MaybeLocation, Tick};
use bevy::prelude::*;

macro_rules! lifecycle_observers {
    ($($alias:ident: $event:ident),+) => {$(
        #[cfg(not(bevy_0_20))]
        pub(crate) type $alias<'w, 't, B = ()> = On<'w, 't, $event, B>;
        #[cfg(bevy_0_20)]
        pub(crate) type $alias<'w, 't, B = ()> = On<'w, 't, $event<B>>;
    )+};
}

lifecycle_observers!(OnAdd: Add, OnInsert: Insert, OnRemove: Remove);

#[inline]
pub(crate) fn new_mut<'w, T: Component>(
    value: &'w mut T,
    [added, changed]: [&'w mut Tick; 2],
    [last_run, this_run]: [Tick; 2],
    caller: MaybeLocation<&'w mut &'static Location<'static>>,
) -> Mut<'w, T> {
    #[cfg(not(bevy_0_20))]
    return Mut::new(value, added, changed, last_run, this_run, caller);
    #[cfg(bevy_0_20)]
    {
        const {
            assert!(
                !T::HAS_SUMMARY_TICK,
                "Bevy lends no column's summary tick to update"
            )
        };
        Mut::new(value, added, changed, None, last_run, this_run, caller)
    }
}

/// Whether `bevy_ecs_tiled` aligns the bottom of an isometric image with its cell, as Tiled does. Otherwise it centres
/// the image on the cell.
#[cfg(feature = "tiled")]
pub(crate) const TILED_STANDS_ISOMETRIC_PICTURES: bool = cfg!(bevy_0_20);
