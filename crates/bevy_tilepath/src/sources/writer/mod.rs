//! How tilemaps and levels are written into a grid: where they lie, their tiles, their links and their names.

mod area;
mod chunks;
mod declared;
mod palette;
mod sides;

pub(super) use area::{Area, Location, is_offset_hex};
pub(super) use chunks::{CellBudget, Chunks, MAX_FLOORS, add_floors, write_cell};
pub(super) use declared::Declared;
pub(super) use palette::{Palette, blocked};
#[cfg(any(feature = "ldtk", feature = "tiled"))]
pub(super) use sides::SIDES;
#[cfg(feature = "tiled")]
pub(super) use sides::turned;
pub(super) use sides::{clear_sides_for, flipped, has_sides};
