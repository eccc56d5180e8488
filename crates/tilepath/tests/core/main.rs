//! The core against a plain reference, on seeded random maps.
//!
//! `TILEPATH_SEEDS=20` tries twenty times as many seeds. `TILEPATH_SEED=7` tries that one alone.

mod bad_input;
mod blocks;
mod cases;
mod changes;
mod chunks;
mod destinations;
mod discs;
mod edges;
mod field_of_view;
mod flow_fields;
mod goals;
mod harness;
mod large_maps;
mod links;
mod live_edits;
mod preparation;
mod ranges;
mod reachable;
mod reference;
mod routes;
mod sight;
mod streaming;
mod tactics;
mod upkeep;
mod world;
