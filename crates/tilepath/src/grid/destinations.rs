//! The named places of a map: rooms, exits and the stops of stairs and elevators.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::NavGrid;
use crate::map::{Label, LinkKind, MapError, NavPos, Role};
use crate::terrain::{BLOCKED, Cell, dir};

/// What sort of place a [`Destination`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DestinationKind {
    /// A patch of [`Role::Room`] cells.
    Room,
    /// A [`Role::ExitDoor`] cell.
    Exit,
    /// One stop of a staircase.
    Stairs,
    /// One stop of an elevator.
    Elevator,
}

/// A place that can be asked for by name. See [`NavGrid::destinations`].
#[derive(Clone, Debug, PartialEq)]
pub struct Destination {
    name: String,
    kind: DestinationKind,
    pos: NavPos,
    /// Shared, as one room may have many names.
    doors: Arc<[NavPos]>,
}

impl Destination {
    /// The name, which no other destination of the map has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What sort of place it is.
    pub fn kind(&self) -> DestinationKind {
        self.kind
    }

    /// The cell that a route to it ends at.
    pub fn pos(&self) -> NavPos {
        self.pos
    }

    /// The door cells that share a side with a room, and its own cells at an [edge](crate::NavEdge)
    /// that leads in or out. Other destinations have none.
    pub fn doors(&self) -> &[NavPos] {
        &self.doors
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Directory {
    list: Vec<Destination>,
    by_name: FxHashMap<String, usize>,
}

impl NavGrid {
    /// Every room, then every exit, then every stop of stairs and elevators.
    ///
    /// A room or exit that the map has not named is called after its position, as in "Room at (3, 4, 0)".
    /// A stop is called after its link and floor, as in "Main stairs (Ground)".
    pub fn destinations(&self) -> &[Destination] {
        &self.directory().list
    }

    /// The destination of exactly this name. The error lists near matches.
    pub fn destination(&self, name: &str) -> Result<&Destination, MapError> {
        let Directory { list, by_name } = self.directory();
        let unknown =
            || MapError::unknown_name("destination", name, list.iter().map(Destination::name));
        by_name
            .get(name)
            .map(|&index| &list[index])
            .ok_or_else(unknown)
    }

    fn directory(&self) -> &Directory {
        self.directory.get_or_init(|| {
            let labels = self.data.rooms.iter().chain(&self.data.exits);
            let mut builder = Builder {
                grid: self,
                given: labels.map(|label| label.name.as_str()).collect(),
                directory: Directory::default(),
            };
            builder.add_rooms();
            builder.add_exits();
            builder.add_stops();
            builder.directory
        })
    }
}

struct Builder<'a> {
    grid: &'a NavGrid,
    /// The names that the map gives, which no generated name may take.
    given: FxHashSet<&'a str>,
    directory: Directory,
}

impl<'a> Builder<'a> {
    fn add(&mut self, name: String, kind: DestinationKind, pos: NavPos, doors: Arc<[NavPos]>) {
        self.directory
            .by_name
            .insert(name.clone(), self.directory.list.len());
        self.directory.list.push(Destination {
            name,
            kind,
            pos,
            doors,
        });
    }

    fn unique(&self, name: String) -> String {
        let is_taken = |name: &String| {
            self.given.contains(name.as_str()) || self.directory.by_name.contains_key(name)
        };
        if !is_taken(&name) {
            return name;
        }
        let mut numbered = (2..).map(|number| format!("{name} {number}"));
        numbered
            .find(|name| !is_taken(name))
            .expect("there are more numbers than names")
    }

    fn cells_of(&self, role: Role) -> impl Iterator<Item = Cell> + use<'a> {
        let terrain = &self.grid.terrain;
        let present = terrain
            .classes()
            .iter()
            .any(|class| class.role == Some(role) && class.cell_count > 0);
        let cells = if present { terrain.layout.len() } else { 0 };
        (0..cells).filter(move |&cell| terrain.class(cell).role == Some(role))
    }

    fn add_rooms(&mut self) {
        let (data, terrain) = (&self.grid.data, &self.grid.terrain);
        let mut doors_at: FxHashMap<Cell, Arc<[NavPos]>> = data
            .rooms
            .iter()
            .map(|room| (terrain.layout.cell_unchecked(room.at), Arc::default()))
            .collect();
        let mut seen = vec![false; terrain.layout.len()];
        let mut unnamed = Vec::new();
        for seed in self.cells_of(Role::Room) {
            if seen[seed] {
                continue;
            }
            let room = terrain.flood_role(seed, Role::Room);
            let doors = self.doors_of(&room);
            let mut named = false;
            for &cell in &room {
                seen[cell] = true;
                if let Some(slot) = doors_at.get_mut(&cell) {
                    (*slot, named) = (doors.clone(), true);
                }
            }
            if !named {
                unnamed.push((self.anchor_of(&room), doors));
            }
        }
        for Label { name, at } in &data.rooms {
            let doors = doors_at[&terrain.layout.cell_unchecked(*at)].clone();
            self.add(name.clone(), DestinationKind::Room, *at, doors);
        }
        for (anchor, doors) in unnamed {
            self.add(
                self.unique(format!("Room at {anchor}")),
                DestinationKind::Room,
                anchor,
                doors,
            );
        }
    }

    fn doors_of(&self, room: &[Cell]) -> Arc<[NavPos]> {
        let terrain = &self.grid.terrain;
        let inside: FxHashSet<_> = room.iter().filter(|_| terrain.has_edges()).collect();
        let door = |cell, dir| {
            let next = terrain.layout.neighbour(cell, dir);
            let (beyond, has_edge) = (terrain.class(next), terrain.has_edge(cell, dir));
            if has_edge && terrain.is_wall(cell, dir, |_| true) {
                None
            } else if beyond.role.is_some_and(Role::is_door) {
                Some(next)
            } else {
                (has_edge && beyond.surface != BLOCKED && !inside.contains(&next)).then_some(cell)
            }
        };
        let dirs = || dir::each(terrain.layout.edge_dirs);
        let mut doors: Vec<_> = room
            .iter()
            .flat_map(|&cell| dirs().filter_map(move |dir| door(cell, dir)))
            .collect();
        doors.sort_unstable();
        doors.dedup();
        doors
            .into_iter()
            .map(|cell| terrain.layout.pos(cell))
            .collect()
    }

    /// The walkable cell nearest the centroid, or the nearest of all if none is walkable.
    fn anchor_of(&self, room: &[Cell]) -> NavPos {
        let terrain = &self.grid.terrain;
        let coords = |cell| {
            let at = terrain.layout.axial(cell);
            (i128::from(at.q), i128::from(at.r))
        };
        let count = room.len() as i128;
        let sum = room
            .iter()
            .map(|&cell| coords(cell))
            .fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        let skew = i128::from(terrain.layout.shape.is_hex());
        let rank = |&cell: &Cell| {
            let (q, r) = (
                coords(cell).0 * count - sum.0,
                coords(cell).1 * count - sum.1,
            );
            (
                terrain.class(cell).surface == BLOCKED,
                q * q + r * r + skew * q * r,
                cell,
            )
        };
        terrain.layout.pos(
            room.iter()
                .copied()
                .min_by_key(rank)
                .expect("a room has a cell"),
        )
    }

    fn add_exits(&mut self) {
        let grid = self.grid;
        for Label { name, at } in &grid.data.exits {
            self.add(name.clone(), DestinationKind::Exit, *at, Arc::default());
        }
        let named: FxHashSet<_> = grid.data.exits.iter().map(|exit| exit.at).collect();
        let exits = self
            .cells_of(Role::ExitDoor)
            .map(|cell| grid.terrain.layout.pos(cell));
        for pos in exits.filter(|pos| !named.contains(pos)) {
            self.add(
                self.unique(format!("Exit at {pos}")),
                DestinationKind::Exit,
                pos,
                Arc::default(),
            );
        }
    }

    fn add_stops(&mut self) {
        let data = &self.grid.data;
        for link in &data.links {
            let kind = match link.kind {
                LinkKind::Stairs => DestinationKind::Stairs,
                LinkKind::Elevator => DestinationKind::Elevator,
                LinkKind::Portal => continue,
            };
            for &stop in &link.stops {
                let mut name = match data.floors[usize::from(stop.floor)].name.as_str() {
                    "" => format!("{} (floor {})", link.name, stop.floor),
                    floor => format!("{} ({floor})", link.name),
                };
                if self.directory.by_name.contains_key(&name) {
                    name = format!("{} at {stop}", link.name);
                }
                self.add(self.unique(name), kind, stop, Arc::default());
            }
        }
    }
}
