//! Adds the links and names that a source lists, each as soon as the tiles allow.

use bevy::prelude::Entity;
use tilepath::{Link, MapError, NavGrid, NavPos, Revision};

use super::Area;
use crate::log_once::LogOnce;

#[derive(Default)]
pub(crate) struct Declared {
    entries: Vec<Entry>,
    /// The entries that the source has stopped listing, until they have been removed from the grid.
    unlisted: Vec<Entry>,
    /// Whether an entry may have to be added although the grid has not changed.
    is_due: bool,
}

struct Entry {
    item: Item,
    /// The entry's name in the grid, once it has been added. If the game then removes the entry, it is not added again.
    added_as: Option<String>,
}

#[derive(Debug, PartialEq)]
enum Item {
    Link(Link),
    Name(String, NavPos),
}

impl Declared {
    /// Replaces the list. An entry that is still in it stays as it is.
    pub(crate) fn list(&mut self, links: &[Link], names: &[(String, NavPos)]) {
        self.is_due = true;
        let mut old = std::mem::take(&mut self.entries);
        let links = links.iter().cloned().map(Item::Link);
        let names = names.iter().cloned();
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
        self.unlisted.append(&mut old);
    }

    /// Notes that the grid has lost some areas, so that what was in them is added again when they are back.
    pub(crate) fn forget(&mut self, lost: &[Area]) {
        for entry in &mut self.entries {
            let cells = match &entry.item {
                Item::Link(link) => link.stops(),
                Item::Name(_, at) => std::slice::from_ref(at),
            };
            let is_lost = |&pos| lost.iter().any(|area| area.cell(pos).is_some());
            if cells.iter().any(is_lost) {
                entry.added_as = None;
            }
        }
    }

    /// Returns whether the grid has changed. `seen` is the grid's revision after the last call.
    pub(crate) fn apply(
        &mut self,
        grid: &mut NavGrid,
        seen: Option<Revision>,
        map: Entity,
        log: &mut LogOnce,
    ) -> bool {
        if !std::mem::take(&mut self.is_due) && seen == Some(grid.revision()) {
            return false;
        }
        let mut changed =
            (self.unlisted.drain(..)).fold(false, |any, entry| entry.remove(grid) | any);
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| entry.added_as.is_none())
        {
            match entry.item.add(grid) {
                Ok(name) => (entry.added_as, changed) = (Some(name), true),
                Err(error) => log.warn(
                    (map, format!("{:?}", entry.item)),
                    format_args!(
                        "a link or name of the map {map} is left out until its tiles allow it: {error}"
                    ),
                ),
            }
        }
        changed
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
    /// Adds the item and returns its name. If the grid came from a saved game and already has the item, nothing is
    /// added.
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
