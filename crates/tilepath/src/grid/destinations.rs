//! The named places of a map: rooms, exits and the stops of stairs and elevators.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::NavGrid;
use super::rooms::Rooms;
use crate::map::{Label, LinkKind, MapError, NavPos, Rect};

/// The type of place that a [`Destination`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DestinationKind {
    /// A connected area of [`Role::Room`](crate::Role::Room) cells.
    Room,
    /// A [`Role::ExitDoor`](crate::Role::ExitDoor) cell.
    Exit,
    /// One stop of a staircase.
    Stairs,
    /// One stop of an elevator.
    Elevator,
}

/// A place that can be looked up by name: a room, an exit, or a stop of stairs or an elevator. See
/// [`NavGrid::destinations`].
#[derive(Clone, Debug, PartialEq)]
pub struct Destination {
    name: String,
    kind: DestinationKind,
    pos: NavPos,
    /// Shared, as one room may have many names.
    doors: Arc<[NavPos]>,
}

impl Destination {
    /// The destination's name, which is unique among the map's destinations.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the destination is a room, an exit, stairs or an elevator.
    pub fn kind(&self) -> DestinationKind {
        self.kind
    }

    /// The cell at which a route to the destination ends.
    pub fn pos(&self) -> NavPos {
        self.pos
    }

    /// The doors of a room. The list is empty for other destinations.
    ///
    /// It has each door cell that shares a side with the room. It also has each cell of the room that has an
    /// [edge](crate::NavEdge) leading into or out of the room.
    pub fn doors(&self) -> &[NavPos] {
        &self.doors
    }
}

#[derive(Clone, Debug, Default)]
struct Listing {
    list: Vec<Destination>,
    by_name: FxHashMap<String, usize>,
}

impl Listing {
    fn find(&self, name: &str) -> Option<&Destination> {
        self.by_name.get(name).map(|&index| &self.list[index])
    }
}

/// A cache of the destinations. An edit invalidates it, and the next lookup rebuilds it.
#[derive(Debug, Default)]
pub(super) struct Directory {
    /// The rooms and the exits. They are cached separately, so that looking one up after a link edit does not list
    /// every stop again.
    places: OnceLock<Listing>,
    /// The rooms and the exits, followed by the stops.
    listing: OnceLock<Listing>,
    rooms: Mutex<Rooms>,
}

impl Directory {
    fn rooms(&self) -> MutexGuard<'_, Rooms> {
        self.rooms.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn note_links(&mut self) {
        self.listing.take();
    }

    /// Invalidates the lists, but not the rooms that have been found.
    pub(super) fn note_names(&mut self) {
        self.places.take();
        self.listing.take();
    }

    /// Invalidates the lists and the rooms near a rectangle, after a change to its cells or their names.
    pub(super) fn note_edit(&mut self, floor: u16, rect: Rect) {
        self.rooms().note_edit(floor, rect);
        self.note_names();
    }

    pub(super) fn note_cell(&mut self, pos: NavPos) {
        self.note_edit(pos.floor, Rect::of_cell(pos));
    }
}

impl Clone for Directory {
    fn clone(&self) -> Self {
        Self {
            places: self.places.clone(),
            listing: self.listing.clone(),
            rooms: Mutex::new(self.rooms().clone()),
        }
    }
}

impl NavGrid {
    /// Lists every room, then every exit, then every stop of stairs and elevators.
    ///
    /// An unnamed room or exit is named after its position, as in "Room at (3, 4, 0)". A stop is named after its link
    /// and floor, as in "Main stairs (Ground)".
    pub fn destinations(&self) -> &[Destination] {
        &self.listing().list
    }

    /// Looks up the destination with exactly this name. If there is none, [`MapError::UnknownName`] lists the near
    /// matches.
    pub fn destination(&self, name: &str) -> Result<&Destination, MapError> {
        let names = || self.destinations().iter().map(Destination::name);
        self.find_destination(name)
            .ok_or_else(|| MapError::unknown_name("destination", name, names()))
    }

    /// Looks up the destination with exactly this name. Unlike [`destination`](Self::destination), it spends no time on
    /// finding near matches for an unknown name.
    pub fn find_destination(&self, name: &str) -> Option<&Destination> {
        (self.places().find(name)).or_else(|| self.listing().find(name))
    }

    fn places(&self) -> &Listing {
        self.directory.places.get_or_init(|| {
            let mut rooms = self.directory.rooms();
            rooms.update(&self.data, &self.terrain);
            let mut builder = Builder::new(self, Listing::default());
            builder.add_rooms(&rooms);
            builder.add_exits(&rooms);
            builder.listing
        })
    }

    fn listing(&self) -> &Listing {
        if self.data.links.is_empty() {
            return self.places();
        }
        self.directory.listing.get_or_init(|| {
            let mut builder = Builder::new(self, self.places().clone());
            builder.add_stops();
            builder.listing
        })
    }
}

struct Builder<'a> {
    grid: &'a NavGrid,
    /// The explicit names of rooms and exits. A generated name must differ from them.
    given: FxHashSet<&'a str>,
    listing: Listing,
}

impl<'a> Builder<'a> {
    fn new(grid: &'a NavGrid, listing: Listing) -> Self {
        let labels = grid.data.rooms.iter().chain(&grid.data.exits);
        Self {
            grid,
            given: labels.map(|label| label.name.as_str()).collect(),
            listing,
        }
    }

    fn add(&mut self, name: String, kind: DestinationKind, pos: NavPos, doors: Arc<[NavPos]>) {
        self.listing
            .by_name
            .insert(name.clone(), self.listing.list.len());
        self.listing.list.push(Destination {
            name,
            kind,
            pos,
            doors,
        });
    }

    fn unique(&self, name: String) -> String {
        let is_taken = |name: &String| {
            self.given.contains(name.as_str()) || self.listing.by_name.contains_key(name)
        };
        if !is_taken(&name) {
            return name;
        }
        let mut numbered = (2..).map(|number| format!("{name} {number}"));
        numbered
            .find(|name| !is_taken(name))
            .expect("there are more numbers than names")
    }

    fn add_rooms(&mut self, rooms: &Rooms) {
        let named = rooms
            .iter()
            .flat_map(|room| room.named.iter().map(move |at| (at, &room.doors)));
        let doors_at: FxHashMap<_, _> = named.collect();
        for Label { name, at } in &self.grid.data.rooms {
            let doors = doors_at
                .get(at)
                .map(|&doors| doors.clone())
                .unwrap_or_default();
            self.add(name.clone(), DestinationKind::Room, *at, doors);
        }
        for room in rooms.iter().filter(|room| room.named.is_empty()) {
            let name = self.unique(format!("Room at {}", room.anchor));
            self.add(name, DestinationKind::Room, room.anchor, room.doors.clone());
        }
    }

    fn add_exits(&mut self, rooms: &Rooms) {
        let grid = self.grid;
        for Label { name, at } in &grid.data.exits {
            self.add(name.clone(), DestinationKind::Exit, *at, Arc::default());
        }
        let named: FxHashSet<_> = grid.data.exits.iter().map(|exit| exit.at).collect();
        for pos in rooms.exits().filter(|pos| !named.contains(pos)) {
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
                if self.listing.by_name.contains_key(&name) {
                    name = format!("{} at {stop}", link.name);
                }
                self.add(self.unique(name), kind, stop, Arc::default());
            }
        }
    }
}
