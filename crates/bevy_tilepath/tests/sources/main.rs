//! The features `asset`, `gizmos`, `tilemap`, `tiled` and `ldtk`, in apps with no window.

mod disabling;
#[cfg(all(feature = "ldtk", feature = "tiled", feature = "serde"))]
mod editors;
mod edits;
mod endless;
mod files;
mod floors;
mod gizmos;
mod harness;
mod joining;
mod layers;
mod level;
mod logs;
mod planes;
mod prelude;
#[cfg(feature = "serde")]
mod released;
#[cfg(feature = "serde")]
mod saving;
mod setup;
mod shapes;
mod sides;
mod streaming;

/// A name in two of these preludes stops this from compiling. The lint only looks at what is exported.
#[deny(ambiguous_glob_reexports)]
pub mod preludes {
    pub use bevy::prelude::*;
    #[cfg(feature = "ldtk")]
    pub use bevy_ecs_ldtk::prelude::*;
    #[cfg(feature = "tiled")]
    pub use bevy_ecs_tiled::prelude::*;
    #[cfg(not(feature = "tiled"))]
    pub use bevy_ecs_tilemap::prelude::*;
    pub use bevy_tilepath::prelude::*;
}
