//! Edits to links, and to the names of rooms and exits.

use super::NavGrid;
use crate::accel::Change;
use crate::map::{Label, Link, MapError, NavPos, Role};
use crate::terrain::Cell;

impl NavGrid {
    /// The map's stairs, elevators and portals.
    ///
    /// A new link is added at the end. When a link is removed, the last link takes its index.
    pub fn links(&self) -> &[Link] {
        &self.data.links
    }

    /// Adds stairs, an elevator or a portal. Each stop of stairs or of an elevator must be on a cell with the matching
    /// [`Role`].
    ///
    /// If a stop's cell later loses the role, the stop cannot be used until the cell has the role again.
    ///
    /// Returns an error if the name is taken, if a stop is off the map, repeated or on a cell with the wrong role, or
    /// if the cost or the pause is out of range. A portal needs exactly two stops, and other links need at least two.
    pub fn add_link(&mut self, link: Link) -> Result<(), MapError> {
        self.data.push_link(link)?;
        let index = self.data.links.len() - 1;
        if let Err(error) = self.check_stops(&self.data.links[index]) {
            self.data.swap_remove_link(index);
            return Err(error);
        }
        let cells = self.terrain.push_link(&self.data.links[index], index);
        self.links_changed(&cells, true);
        self.directory.note_links();
        Ok(())
    }

    /// Removes the link with this name, and returns it. The last of the [`links`](Self::links) takes its index.
    ///
    /// Returns [`MapError::UnknownName`] if there is no such link.
    pub fn remove_link(&mut self, name: &str) -> Result<Link, MapError> {
        let index = self.data.link_index(name)?;
        let cells = self.terrain.swap_remove_link(index);
        self.links_changed(&cells, false);
        self.directory.note_links();
        Ok(self.data.swap_remove_link(index))
    }

    /// Enables or disables the link with this name. Routes do not use a disabled link.
    ///
    /// Returns [`MapError::UnknownName`] if there is no such link.
    pub fn set_link_enabled(&mut self, name: &str, enabled: bool) -> Result<(), MapError> {
        let index = self.data.link_index(name)?;
        if std::mem::replace(&mut self.data.links[index].enabled, enabled) != enabled {
            self.terrain.links.set_enabled(index, enabled);
            let cells: &Vec<_> = &self.terrain.links.cells_of(index).collect();
            self.record_cells(cells, enabled);
            self.update_tables(Change::LinkToggled { cells });
        }
        Ok(())
    }

    /// Updates the clusters of the stops, after a change to a cell's role or edges.
    pub(super) fn regroup_stops(&mut self, cell: Cell) {
        let (cells, opens) = self.terrain.regroup_stops(cell);
        if !cells.is_empty() {
            self.links_changed(&cells, opens);
        }
    }

    fn links_changed(&mut self, cells: &[Cell], opens: bool) {
        self.record_cells(cells, opens);
        self.update_tables(Change::Links { cells });
    }

    fn record_cells(&mut self, cells: &[Cell], opens: bool) {
        for &cell in cells {
            self.journal.record(self.terrain.layout.pos(cell), opens);
        }
    }

    /// Names the room or the exit door at a cell. Routes to the named [`Destination`](crate::Destination) end at that
    /// cell.
    ///
    /// Returns an error if the cell is off the map, if it is neither a room nor an exit door, or if the name is taken.
    pub fn add_name(&mut self, name: impl Into<String>, at: NavPos) -> Result<(), MapError> {
        let name = name.into();
        self.data.check_pos(at)?;
        let is_exit = self.role(at) == Some(Role::ExitDoor);
        if !is_exit {
            self.check_role(&name, at, Role::Room)?;
        }
        self.data.claim_name(&name)?;
        let labels = if is_exit {
            &mut self.data.exits
        } else {
            &mut self.data.rooms
        };
        labels.push(Label { name, at });
        self.directory.note_cell(at);
        Ok(())
    }

    /// Removes the name of a room or an exit. A room or exit that is left with no name gets a generated one.
    ///
    /// Returns [`MapError::UnknownName`] if no room or exit was given this name.
    pub fn remove_name(&mut self, name: &str) -> Result<(), MapError> {
        let given = || {
            self.data
                .rooms
                .iter()
                .chain(&self.data.exits)
                .map(|label| label.name.as_str())
        };
        if !given().any(|other| other == name) {
            return Err(MapError::unknown_name("room or exit", name, given()));
        }
        for label in self.data.rooms.extract_if(.., |label| label.name == name) {
            self.directory.note_cell(label.at);
        }
        self.data.exits.retain(|label| label.name != name);
        self.data.release_name(name);
        self.directory.note_names();
        Ok(())
    }

    pub(crate) fn check_stops(&self, link: &Link) -> Result<(), MapError> {
        let Some(role) = link.kind.role() else {
            return Ok(());
        };
        link.stops
            .iter()
            .try_for_each(|&stop| self.check_role(&link.name, stop, role))
    }

    pub(crate) fn check_role(&self, name: &str, pos: NavPos, role: Role) -> Result<(), MapError> {
        if self.role(pos) == Some(role) {
            return Ok(());
        }
        Err(MapError::WrongRole {
            name: name.to_owned(),
            pos,
            role,
        })
    }
}
