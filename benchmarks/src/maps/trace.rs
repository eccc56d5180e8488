//! The edit traces of the Grid-based Path Planning Competition: a `*.scen` file and its `*.patch`.

use std::path::Path;

use tilepath::NavPos;

use super::movingai::{Words, parse};
use super::{Map, Query};
use crate::Result;

/// Queries on a map that is edited between them.
pub struct Trace {
    pub name: String,
    /// The map before the first command.
    pub map: Map,
    pub commands: Vec<Command>,
}

pub enum Command {
    Paste {
        patch: Map,
        corner: NavPos,
    },
    /// A length below zero means that there is no route.
    Ask(Query),
}

impl Trace {
    pub(super) fn read(name: &str, path: &Path) -> Result<Self> {
        let patches: Vec<_> = parse(&path.with_extension("patch"), |words| {
            let count: usize = words.pass("patches")?.number()?;
            (0..count).map(|_| words.map()).collect()
        })?;
        parse(path, |words| {
            let (width, height) = words.size()?;
            words.pass("commands")?;
            let mut commands = Vec::new();
            while !words.is_empty() {
                commands.push(command(words, &patches)?);
            }
            Ok(Self {
                name: name.to_owned(),
                map: Map::filled(width, height, 1),
                commands,
            })
        })
    }
}

fn command(words: &mut Words<'_>, patches: &[Map]) -> Result<Command> {
    let (kind, _bucket) = (words.word()?, words.word()?);
    match kind {
        "Q" => Ok(Command::Ask(words.query()?)),
        "P" => {
            let id: usize = words.number()?;
            let patch = patches.get(id).ok_or(format!("there is no patch {id}"))?;
            Ok(Command::Paste {
                patch: patch.clone(),
                corner: words.pos()?,
            })
        }
        _ => Err(format!("`{kind}` is neither `P` nor `Q`").into()),
    }
}
