//! The features `asset`, `gizmos` and `tilemap`, in apps with no window.

mod disabling;
mod edits;
mod files;
mod floors;
mod gizmos;
mod harness;
mod layers;
mod level;
mod logs;
mod planes;
#[cfg(feature = "serde")]
mod released_saves;
#[cfg(feature = "serde")]
mod saving;
mod setup;
mod shapes;

/// A name in two of these preludes stops this from compiling. The lint only looks at what is exported.
#[deny(ambiguous_glob_reexports)]
pub mod preludes {
    pub use bevy::prelude::*;
    pub use bevy_ecs_tilemap::prelude::*;
    pub use bevy_tilepath::prelude::*;
}
