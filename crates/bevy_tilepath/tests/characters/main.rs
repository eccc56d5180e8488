//! Characters in a headless app, as a game meets them.

mod budget;
mod changing_world;
mod floors;
mod game;
mod logs;
mod nonsense;
mod orders;
mod placement;
mod random_walks;
mod requests;
#[cfg(feature = "serde")]
mod saving;
mod soak;
mod steering;
mod walking;
