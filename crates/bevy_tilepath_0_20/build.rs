//! Tells the shared source which Bevy it is built for. A feature could be turned off, or on in the other package.

fn main() {
    println!("cargo::rustc-cfg=bevy_0_20");
    println!("cargo::rerun-if-changed=build.rs");
}
