//! Reflection for each version of Bevy. Any number of them may be on at once.
//!
//! Bevy's macros name the crate `bevy_reflect`, so each version gets the same declarations in a module of its own.
#![allow(clippy::duplicate_mod, reason = "that is the point")]

#[cfg(feature = "bevy_reflect_0_19")]
#[path = "."]
mod v0_19 {
    use bevy_reflect_0_19 as bevy_reflect;
    mod types;
}

#[cfg(feature = "bevy_reflect_0_20")]
#[path = "."]
mod v0_20 {
    use bevy_reflect_0_20 as bevy_reflect;
    mod types;
}
