//! Adds the links and names that a `NavTilemap` lists, each as soon as the tiles allow.

use tilepath::{Link, MapError, NavGrid, NavPos};

use super::NavTilemap;
use crate::log_once::LogOnce;

#[derive(Default)]
pub(super) struct Declared {
    entries: Vec<Entry>,
    /// Whether the entries are those of the `NavTilemap` as it is now.
    pub(super) is_current: bool,
}

struct Entry {
    item: Item,
    /// The name that the grid knows it by, once it is there. If the game then removes it, it stays away.
    added_as: Option<String>,
}

#[derive(Debug, PartialEq)]
enum Item {
    Link(Link),
    Name(String, NavPos),
}

impl Declared {
    /// Returns whether the grid has changed.
    pub(super) fn apply(
        &mut self,
        grid: &mut NavGrid,
        settings: &NavTilemap,
        log: &mut LogOnce,
    ) -> bool {
        let mut changed = !self.is_current && self.update_entries(grid, settings);
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| entry.added_as.is_none())
        {
            match entry.item.add(grid) {
                Ok(name) => (entry.added_as, changed) = (Some(name), true),
                Err(error) => log.warn(
                    format!("{:?}", entry.item),
                    format_args!("a link or name of a NavTilemap is left out until its tiles allow it: {error}"),
                ),
            }
        }
        changed
    }

    /// Keeps the entries that are still listed, and takes the others off the grid.
    fn update_entries(&mut self, grid: &mut NavGrid, settings: &NavTilemap) -> bool {
        self.is_current = true;
        let mut old = std::mem::take(&mut self.entries);
        let links = settings.links.iter().cloned().map(Item::Link);
        let names = settings.names.iter().cloned();
        for item in links.chain(names.map(|(name, at)| Item::Name(name, at))) {
            self.entries
                .push(match old.iter().position(|entry| entry.item == item) {
                    Some(place) => old.remove(place),
                    None => Entry {
                        item,
                        added_as: None,
                    },
                });
        }
        old.iter()
            .fold(false, |any, entry| entry.remove(grid) | any)
    }
}

impl Entry {
    fn remove(&self, grid: &mut NavGrid) -> bool {
        self.added_as.as_ref().is_some_and(|name| match self.item {
            Item::Link(_) => grid.remove_link(name).is_ok(),
            Item::Name(..) => grid.remove_name(name).is_ok(),
        })
    }
}

impl Item {
    /// Adds the item, unless the grid came from a saved game and has it, and returns its name.
    fn add(&self, grid: &mut NavGrid) -> Result<String, MapError> {
        match self {
            Self::Link(link) => {
                let same = |other: &&Link| {
                    (other.kind(), other.stops()) == (link.kind(), link.stops())
                        && (link.name().is_empty() || link.name() == other.name())
                };
                if let Some(saved) = grid.links().iter().find(same) {
                    return Ok(saved.name().to_owned());
                }
                grid.add_link(link.clone())?;
                let added = grid.links().last().expect("a link was just added");
                Ok(added.name().to_owned())
            }
            Self::Name(name, at) => match grid.add_name(name, *at) {
                Err(MapError::RepeatedName { .. })
                    if grid.destination(name).is_ok_and(|saved| saved.pos() == *at) =>
                {
                    Ok(name.clone())
                }
                result => result.map(|()| name.clone()),
            },
        }
    }
}
