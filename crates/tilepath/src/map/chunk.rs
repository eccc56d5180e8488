//! Pasting one map's data into another's, and clearing a rectangle of it.

use super::limits::{MAX_FLOORS, MAX_TILES};
use super::{EMPTY, Floor, GridShape, Label, Link, MapData, MapError, NavPos, Rect, TileId};

/// This many of a map's first tiles stay defined even if no cell uses them.
const PERMANENT_TILES: usize = 256;

/// A chunk with its place on a map, once it is known to fit there.
pub(crate) struct Placement<'a> {
    chunk: &'a MapData,
    corner: NavPos,
    /// The rectangle that each of the chunk's floors covers, with the number of the map's floor that it goes to.
    pub(crate) areas: Vec<(u16, Rect)>,
    /// The bounds that each of the map's floors will have.
    pub(crate) bounds: Vec<Rect>,
    /// For each of the chunk's tiles, the id of an equal tile that the map already has, if any.
    known_tiles: Vec<Option<TileId>>,
}

/// The effects that clearing some rectangles had outside those rectangles.
pub(crate) struct Cleared {
    /// For each link that the map had, whether it remains.
    pub(crate) kept_links: Vec<bool>,
    /// The cells outside that had an edge to a cell inside.
    pub(crate) lost_edge: Vec<NavPos>,
}

impl<'a> Placement<'a> {
    /// Makes every check, so that pasting cannot fail halfway.
    pub(crate) fn new(
        map: &MapData,
        shape: GridShape,
        corner: NavPos,
        chunk: &'a MapData,
    ) -> Result<Self, MapError> {
        if chunk.floors.is_empty() {
            return Err(MapError::bad_chunk("has no floors"));
        }
        if ![shape, GridShape::Square].contains(&chunk.shape) {
            let problem = format!("is {:?}, but the map is {shape:?}", chunk.shape);
            return Err(MapError::bad_chunk(problem));
        }
        if usize::from(corner.floor) != map.floors.len() {
            map.floor(corner.floor)?;
        }
        let floors = usize::from(corner.floor) + chunk.floors.len();
        MapError::check_limit("floors", floors as u64, MAX_FLOORS as u64)?;
        Floor::check_bounds(Rect::of_cell(corner))?;
        let mut placement = Self {
            chunk,
            corner,
            areas: Vec::new(),
            bounds: map.floors.iter().map(|floor| floor.bounds).collect(),
            known_tiles: map.equal_tiles(chunk),
        };
        for (floor, number) in chunk.floors.iter().zip(0..) {
            let at = placement.place(floor.bounds.corner(number));
            placement.add_area(map, at.floor, Rect::new(at, floor.width(), floor.height()))?;
        }
        chunk.check_edges(shape, |pos| placement.place(pos))?;
        let new = placement.known_tiles.iter().filter(|id| id.is_none());
        let tiles = map.tiles.len() + new.count();
        MapError::check_limit("tiles", tiles as u64, MAX_TILES as u64)?;
        Ok(placement)
    }

    fn add_area(&mut self, map: &MapData, floor: u16, area: Rect) -> Result<(), MapError> {
        self.areas.push((floor, area));
        match self.bounds.get_mut(usize::from(floor)) {
            None => self.bounds.push(area),
            // An emptied floor keeps one placeholder cell. Leave that cell out of the new bounds.
            Some(bounds) if bounds.area() == 1 && map.used_bounds(floor).is_none() => {
                *bounds = area;
            }
            Some(bounds) => *bounds = bounds.union(area),
        }
        Floor::check_bounds(self.bounds[usize::from(floor)])
    }

    /// Converts a position in the chunk to a position on the map.
    fn place(&self, pos: NavPos) -> NavPos {
        let first = self.chunk.floors[0].bounds;
        NavPos {
            x: pos.x - first.x + self.corner.x,
            y: pos.y - first.y + self.corner.y,
            floor: pos.floor + self.corner.floor,
        }
    }

    /// Adds the floors that the map lacks, with no tiles, and gives every floor its new bounds.
    pub(crate) fn grow_floors(&self, map: &mut MapData) {
        for (number, &bounds) in self.bounds.iter().enumerate() {
            if let Some(floor) = map.floors.get_mut(number) {
                floor.set_bounds(bounds);
            } else {
                let theirs = &self.chunk.floors[number - usize::from(self.corner.floor)];
                map.floors
                    .push(Floor::filled(theirs.name.clone(), bounds, EMPTY));
            }
        }
    }

    /// Copies the chunk into a map whose floors have grown and whose areas have been cleared.
    pub(crate) fn paste(&self, map: &mut MapData) {
        let chunk = self.chunk;
        let ids = self.import_tiles(map);
        for (&(floor, area), theirs) in self.areas.iter().zip(&chunk.floors) {
            map.floors[usize::from(floor)].paste(area, theirs, &ids);
        }
        for (&pos, custom) in &chunk.overrides {
            map.overrides.insert(self.place(pos), custom.clone());
        }
        for (from, to, edge) in chunk.edges.iter() {
            map.edges
                .set(self.place(from), self.place(to), Some(edge.clone()));
        }
        let mut labels = |labels: &[Label]| -> Vec<_> {
            let placed = |label: &Label| Label {
                name: self.claim_name(map, &label.name),
                at: self.place(label.at),
            };
            labels.iter().map(placed).collect()
        };
        let (rooms, exits) = (labels(&chunk.rooms), labels(&chunk.exits));
        map.rooms.extend(rooms);
        map.exits.extend(exits);
        for link in &chunk.links {
            let link = Link {
                name: self.claim_name(map, &link.name),
                stops: link.stops.iter().map(|&stop| self.place(stop)).collect(),
                ..link.clone()
            };
            map.links.push(link);
        }
    }

    /// Defines the tiles that the map lacks, and returns the map's id for each id of the chunk.
    fn import_tiles(&self, map: &mut MapData) -> Vec<TileId> {
        // The private use planes hold more symbols than a map may have tiles.
        let mut spare = '\u{F0000}'..;
        let mut ids = vec![EMPTY];
        for ((symbol, tile), known) in self.chunk.tiles.iter().zip(&self.known_tiles) {
            ids.push(known.unwrap_or_else(|| {
                let mut symbols = std::iter::once(*symbol).chain(&mut spare);
                let free = symbols.find(|&symbol| map.tile_id(symbol).is_err());
                let symbol = free.expect("there are more symbols than tiles");
                let id = map.define_tile(symbol, tile.clone());
                map.imported.insert(symbol);
                id.expect("the tile and the number of tiles have been checked")
            }));
        }
        ids
    }

    /// Claims a name or, if it is taken, the name with the chunk's corner after it.
    fn claim_name(&self, map: &mut MapData, name: &str) -> String {
        let mut names = (0..).map(|attempt| match attempt {
            0 => name.to_owned(),
            1 => format!("{name} at {}", self.corner),
            _ => format!("{name} at {} {attempt}", self.corner),
        });
        let free = names.find(|name| map.claim_name(name).is_ok());
        free.expect("there are more numbers than names")
    }
}

impl MapData {
    /// For each of a chunk's tiles, finds an equal tile of this map.
    fn equal_tiles(&self, chunk: &Self) -> Vec<Option<TileId>> {
        let mut found: Vec<Option<TileId>> = Vec::with_capacity(chunk.tiles.len());
        for (symbol, tile) in &chunk.tiles {
            let is_equal = |&id: &TileId| self.entry(id).1 == *tile;
            // Each unnamed tile is a separate kind, so two unnamed tiles must not be merged.
            let is_free = |&id: &TileId| !tile.name.is_empty() || !found.contains(&Some(id));
            let id = self.tile_id(*symbol).ok().and_then(|same_symbol| {
                let mut ids = std::iter::once(same_symbol).chain(1..=self.tiles.len() as TileId);
                ids.find(|id| is_equal(id) && is_free(id))
            });
            found.push(id);
        }
        found
    }

    /// Removes everything inside some rectangles of the map.
    pub(crate) fn clear_areas(&mut self, areas: &[(u16, Rect)]) -> Cleared {
        let mut lost_edge = Vec::new();
        for &(floor, rect) in areas {
            self.floors[usize::from(floor)].clear(rect);
            for column in rect.column_ranges(floor) {
                let on_floor = |pos: &NavPos, _: &mut _| pos.floor == floor;
                self.overrides.extract_if(column, on_floor).for_each(drop);
            }
            for (from, to) in self.edges.in_area(floor, rect).collect::<Vec<_>>() {
                self.edges.set(from, to, None);
                lost_edge.extend((!rect.contains(to)).then_some(to));
            }
        }
        let is_cleared = |pos: NavPos| {
            let mut areas = areas.iter();
            areas.any(|&(floor, rect)| floor == pos.floor && rect.contains(pos))
        };
        let has_cleared_stop = |link: &Link| link.stops.iter().any(|&stop| is_cleared(stop));
        let kept = self.links.iter().map(|link| !has_cleared_stop(link));
        let kept_links = kept.collect();
        let mut names = Vec::new();
        for labels in [&mut self.rooms, &mut self.exits] {
            let cleared = labels.extract_if(.., |label| is_cleared(label.at));
            names.extend(cleared.map(|label| label.name));
        }
        let cleared = self.links.extract_if(.., |link| has_cleared_stop(link));
        names.extend(cleared.map(|link| link.name));
        names.iter().for_each(|name| self.release_name(name));
        Cleared {
            kept_links,
            lost_edge,
        }
    }

    /// The smallest rectangle that contains everything on a floor, or `None` if the floor is empty.
    pub(crate) fn used_bounds(&self, floor: u16) -> Option<Rect> {
        let referenced = self.referenced_positions().filter(|pos| pos.floor == floor);
        self.floors[usize::from(floor)].used_bounds(referenced.map(Rect::of_cell))
    }

    /// Drops the tiles that were imported from chunks and that no cell uses. Returns the new id for each old id.
    pub(crate) fn drop_unused_tiles(&mut self) -> Vec<TileId> {
        let mut is_used = vec![false; self.tiles.len() + 1];
        for &id in self.floors.iter().flat_map(|floor| &floor.layers).flatten() {
            is_used[usize::from(id)] = true;
        }
        let mut ids = vec![EMPTY];
        for (symbol, tile) in self.take_tiles() {
            let old = ids.len();
            let is_kept = old <= PERMANENT_TILES || is_used[old];
            if is_kept || !self.imported.remove(&symbol) {
                ids.push(self.push_tile(symbol, tile));
            } else {
                ids.push(EMPTY);
            }
        }
        let layers = self.floors.iter_mut().flat_map(|floor| &mut floor.layers);
        layers.flatten().for_each(|id| *id = ids[usize::from(*id)]);
        ids
    }
}
