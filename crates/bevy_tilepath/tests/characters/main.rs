//! Characters in a headless app, as a game meets them.

mod background;
mod budget;
mod changing_world;
mod combinations;
mod controls;
mod crowds;
mod disabling;
mod discs;
mod edges;
mod fairness;
mod floors;
mod game;
mod goals;
mod groups;
mod imports;
mod interruptions;
mod logs;
mod model;
mod nonsense;
mod obstacles;
mod occupants;
mod orders;
mod placement;
mod planes;
mod random_maps;
mod random_walks;
mod requests;
#[cfg(feature = "serde")]
mod saving;
mod second_tries;
mod soak;
mod steering;
mod tangles;
mod threads;
mod walking;
mod waypoints;
