//! The named places of a map: rooms, exits and the stops of stairs and elevators.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::NavGrid;
use super::rooms::Rooms;
use crate::map::{Label, LinkKind, MapError, NavPos, Rect};

/// What sort of place a [`Destination`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DestinationKind {
    /// A patch of [`Role::Room`](crate::Role::Room) cells.
    Room,
    /// A [`Role::ExitDoor`](crate::Role::ExitDoor) cell.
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
struct Listing {
    list: Vec<Destination>,
    by_name: FxHashMap<String, usize>,
}

impl Listing {
    fn find(&self, name: &str) -> Option<&Destination> {
        self.by_name.get(name).map(|&index| &self.list[index])
    }
}

/// The destinations, which are listed again when they are next asked for after a change.
#[derive(Debug, Default)]
pub(super) struct Directory {
    /// The rooms and the exits, which can thus be found after an edit of the links without listing every stop again.
    places: OnceLock<Listing>,
    /// Those, and then the stops.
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

    /// For a change to names that leaves each cell with a name as it is.
    pub(super) fn note_names(&mut self) {
        self.places.take();
        self.listing.take();
    }

    /// For a change to the cells of a rectangle, or to their names.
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
    /// Every room, then every exit, then every stop of stairs and elevators.
    ///
    /// A room or exit that the map has not named is called after its position, as in "Room at (3, 4, 0)".
    /// A stop is called after its link and floor, as in "Main stairs (Ground)".
    pub fn destinations(&self) -> &[Destination] {
        &self.listing().list
    }

    /// The destination of exactly this name. The error lists near matches.
    pub fn destination(&self, name: &str) -> Result<&Destination, MapError> {
        let names = || self.destinations().iter().map(Destination::name);
        self.find_destination(name)
            .ok_or_else(|| MapError::unknown_name("destination", name, names()))
    }

    /// The destination of exactly this name, if there is one. It takes no time to look for near matches.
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
    /// The names that the map gives, which no generated name may take.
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
