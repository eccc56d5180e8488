//! What the examples share, so that the code of each example is only about pathfinding. A game needs none of it.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_tilepath::prelude::*;
//! use tilepath_examples::*;
//!
//! fn main() -> AppExit {
//!     window_app("A stroll")
//!         .add_plugins(PathfindingPlugin::default())
//!         .add_systems(Startup, setup)
//!         .run()
//! }
//!
//! fn setup(mut commands: Commands, art: Res<Art>, mut view: ResMut<View>) -> Result {
//!     let map = NavMap::new(shipped_map("village")?, TILE);
//!     let start = Transform::from_translation(map.tile_to_world(NavPos::new(24, 14)).extend(0.0));
//!     commands.spawn((map, MapPicture::default()));
//!     let target = TargetPos::tile(NavPos::new(13, 11));
//!     view.follow = Some(commands.spawn((art.figure(Costume::Hero), start, target)).id());
//!     Ok(())
//! }
//! ```

mod app;
mod art;
mod blocks;
mod cursor;
mod editor;
mod errand;
mod figure;
mod level_file;
#[cfg(doctest)]
mod manual;
mod painter;
mod picture;
mod platform;
mod pointer;
mod scripted_game;
mod trace;
pub mod ui;
mod unsaved;
mod view;

pub use app::{explain_missing_display, shipped_map, try_window_app, window_app};
pub use art::{Art, Costume, Prop, TILE};
pub use blocks::Blocks;
pub use cursor::{Cursor, Drag, Spot};
pub use editor::{Editor, EditorPlugin};
pub use errand::{ErrandPlugin, click_to_walk};
pub use figure::Figure;
pub use level_file::LevelFile;
pub use picture::MapPicture;
pub use platform::{FileRequest, asset_folder, chosen_demo, save_file};
pub use scripted_game::scripted_checksum;
pub use unsaved::Unsaved;
pub use view::View;
