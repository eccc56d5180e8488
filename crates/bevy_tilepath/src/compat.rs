//! All that differs between the versions of Bevy. The package `bevy_tilepath_0_20` builds this source with `cfg(bevy_0_20)`.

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
