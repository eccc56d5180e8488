//! Five demos in one program, for a browser. `web/build.sh` builds it, and the page says which to run.
//!
//! On a desktop an argument selects the demo: `cargo run --example web -- rts`.

#[path = "building/main.rs"]
mod building;
#[path = "colony/main.rs"]
mod colony;
#[path = "demo5/main.rs"]
mod demo5;
#[path = "rts/main.rs"]
mod rts;
#[path = "tactics/main.rs"]
mod tactics;

use bevy::prelude::*;

fn main() -> AppExit {
    match tilepath_examples::chosen_demo().as_deref() {
        None | Some("demo5") => demo5::main(),
        Some("building") => building::main(),
        Some("colony") => colony::main(),
        Some("rts") => rts::main(),
        Some("tactics") => tactics::main(),
        Some("checksum") => log_checksum(),
        Some(other) => {
            eprintln!(
                "There is no demo {other:?}. They are demo5, building, colony, rts and tactics."
            );
            AppExit::error()
        }
    }
}

/// Logs the checksum of a scripted game, which must be the same on every platform.
fn log_checksum() -> AppExit {
    App::new().add_plugins(bevy::log::LogPlugin::default());
    match tilepath_examples::scripted_checksum() {
        Ok(checksum) => info!("the checksum is {checksum:016x}"),
        Err(error) => {
            error!("{error}");
            return AppExit::error();
        }
    }
    AppExit::Success
}
