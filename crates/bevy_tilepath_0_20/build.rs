//! Builds the source of `bevy_tilepath` for Bevy 0.20.
//!
//! Cargo packs only the targets that lie in a package's own folder. So this package has a `src/lib.rs` of its own, which
//! includes the shared one, and `shared` is a symbolic link that `cargo package` turns into a copy of the shared source.

use std::path::{Path, PathBuf};
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    // A feature would not do, because a game could turn it off, or turn it on in the other package.
    println!("cargo::rustc-cfg=bevy_0_20");

    // Git on Windows checks a symbolic link out as a text file, but a checkout also has the source itself.
    let is_shared = Path::new("shared").is_dir();
    let folder = if is_shared {
        "shared"
    } else {
        "../bevy_tilepath/src"
    };
    let source = env::current_dir()?.join(folder);
    println!("cargo::rerun-if-changed={folder}/lib.rs");

    let root = fs::read_to_string(source.join("lib.rs"))?;
    // `include!` accepts no inner attributes and no inner doc comments.
    let items: String = root
        .lines()
        .filter(|line| !line.starts_with("//!") && !line.starts_with("#!["))
        .map(|line| with_module_path(line, &source) + "\n")
        .collect();
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("shared.rs"), items)?;
    Ok(())
}

/// Tells a `mod name;` line where its file is, because the compiler would look beside the generated file.
fn with_module_path(line: &str, source: &Path) -> String {
    let Some(name) = line
        .strip_prefix("mod ")
        .and_then(|rest| rest.strip_suffix(';'))
    else {
        return line.to_owned();
    };
    let folder = source.join(name);
    let file = if folder.is_dir() {
        folder.join("mod.rs")
    } else {
        folder.with_extension("rs")
    };
    format!("#[path = {file:?}] {line}")
}
