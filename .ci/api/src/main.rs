//! Prints the public items in a file of rustdoc's JSON, one to a line.

use std::collections::HashSet;

use public_api::{Builder, PublicItem};

/// Auto traits that no code on stable Rust can name.
const UNSTABLE: [&str; 2] = ["core::marker::Freeze", "core::marker::UnsafeUnpin"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args()
        .nth(1)
        .ok_or("name a file of rustdoc's JSON")?;
    // Derived traits, `Send` and `Sync` are kept: losing one breaks users too.
    let api = Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .build()?;
    let trait_impls: HashSet<_> = api
        .items()
        .filter(is_trait_impl)
        .map(PublicItem::id)
        .collect();
    let mut lines = Vec::new();
    for item in api.items() {
        let line = item.to_string();
        // The line of a trait's `impl` stands for its methods.
        let implied = line.starts_with("pub fn")
            && item.parent_id().is_some_and(|id| trait_impls.contains(&id));
        if !implied && !UNSTABLE.iter().any(|name| line.contains(name)) {
            lines.extend(shorten_prelude(line));
        }
    }
    // The prelude comes first, and repeats the `impl` lines of each of its types.
    let mut seen = HashSet::new();
    lines.reverse();
    lines.retain(|line| seen.insert(line.clone()));
    lines.iter().rev().for_each(|line| println!("{line}"));
    Ok(())
}

/// Lists a type of the prelude by its name alone, because its members are listed under its own path.
fn shorten_prelude(line: String) -> Option<String> {
    let Some((before, rest)) = line.split_once("bevy_tilepath::prelude::") else {
        return Some(line);
    };
    let name = rest.split(|c: char| !c.is_alphanumeric()).next()?;
    let is_member = rest[name.len()..].starts_with("::") || before.starts_with("impl");
    (!is_member).then(|| format!("pub use bevy_tilepath::prelude::{name}"))
}

fn is_trait_impl(item: &&PublicItem) -> bool {
    let line = item.to_string();
    line.starts_with("impl") && line.contains(" for ")
}
