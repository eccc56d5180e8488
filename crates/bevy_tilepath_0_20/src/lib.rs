#![doc = include_str!("../README.md")]

// The modules and exports of `bevy_tilepath`, as `build.rs` lists them.
include!(concat!(env!("OUT_DIR"), "/shared.rs"));
