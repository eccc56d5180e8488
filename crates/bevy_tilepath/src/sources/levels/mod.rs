//! What Tiled and LDtk share. A reader paints a level's file into [`LevelCells`], and [`LevelSync`] keeps a map in
//! step with the levels that are loaded.
//!
//! Files are read, and not the loaders' tilemaps: those are split, shifted and scrolled to suit the renderer.
//!
//! A reader's system runs in each tick, and also in each frame before the loader spawns anything. So a game that sets up a
//! new level's doors as they are spawned edits that level's cells, however many frames pass between two ticks.

mod cells;
mod claims;
mod layout;
mod level;
mod level_writer;
mod outline;
mod reloads;
mod sync;

pub(super) use cells::{LevelCells, Meaning, Strength};
pub(super) use level::{Level, LevelId};
pub(super) use level_writer::LevelWriter;
pub(super) use outline::Outline;
pub(super) use reloads::{Reloads, count_reloads};
pub(super) use sync::LevelSync;
