//! What differs between a desktop and a browser: arguments, input, and the user's files.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "desktop.rs")]
mod own;

pub use own::{FileRequest, asset_folder, chosen_demo, save_file};
pub(crate) use own::{is_touch_screen, is_traced, set_unsaved, shipped_file};
