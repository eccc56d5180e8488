//! From records to a map, with every check that parsing cannot make.

use super::error::PathSegment::{Cell, Field, Item};
use super::error::SchemaError;
use super::{
    At, EdgeEntry, EdgeKind, FloorEntry, LabelEntry, Layer, LinkEntry, MapFile, OverrideEntry,
    SideEntry, TileEntry,
};
use crate::map::{EMPTY, Floor, Label, MapData, Override, Rect, TileId, weight};
use crate::terrain::Layout;
use crate::{
    GridShape, Link, LinkTravel, MapError, NavEdge, NavGrid, NavPos, Role, Tile, TileSide,
};

impl<const V: u32> MapFile<'_, V> {
    pub(in crate::format) fn into_grid(self) -> Result<NavGrid, SchemaError> {
        self.check_version()?;
        let mut data = MapData::default();
        data.shape = self.shape;
        each("tiles", self.tiles.0, |tile| add_tile(&mut data, tile))?;
        add_floors(&mut data, self.floors.0)?;
        each("overrides", self.overrides, |o| add_override(&mut data, o))?;
        each("edges", self.edges, |edge| add_edge(&mut data, edge))?;
        data.rooms = each("rooms", &self.rooms, |room| label(&mut data, room))?;
        data.exits = each("exits", &self.exits, |exit| label(&mut data, exit))?;
        // Given names are claimed first, so that no generated name takes one of them.
        each("links", &self.links, |link| match link.name.as_str() {
            "" => Ok(()),
            name => data.claim_name(name).map_err(in_field("name")),
        })?;
        each("links", &self.links, |link| add_link(&mut data, link))?;

        let grid = NavGrid::from_data(data).map_err(in_field("floors"))?;
        each("rooms", &self.rooms, |l| check_label(&grid, l, Role::Room))?;
        each("exits", &self.exits, |exit| {
            check_label(&grid, exit, Role::ExitDoor)
        })?;
        let links = self.links.iter().zip(grid.links());
        each("links", links, |(entry, link)| match link.kind.role() {
            Some(role) if !entry.detached => each("stops", &link.stops, |&stop| {
                grid.check_role(&link.name, stop, role)
                    .map_err(SchemaError::new)
            }),
            _ => Ok(Vec::new()),
        })?;
        Ok(grid)
    }

    /// Refuses fields that are newer than the file's version, so that the file opens in every release that reads that
    /// version.
    fn check_version(&self) -> Result<(), SchemaError> {
        let check = |field: &'static str, added: u32, is_used: bool| {
            if is_used && u32::from(self.version) < added {
                let cause =
                    format!("`{field}` is new in version {added}: write `version: {added}`");
                return Err(SchemaError::new(cause).under([Field(field)]));
            }
            Ok(())
        };
        each("tiles", &self.tiles.0, |(_, tile)| {
            check("sides", 2, !tile.sides.is_empty())?;
            check("opaque", 2, tile.opaque.is_some())
        })?;
        each("floors", &self.floors.0, |floor| {
            check("origin", 2, floor.origin != (0, 0))
        })?;
        each("links", &self.links, |link| {
            check("travel", 3, link.travel != LinkTravel::Instant)?;
            check("pause", 3, link.pause.is_some())
        })?;
        check("edges", 2, !self.edges.is_empty())
    }
}

/// Runs `read` on each item of a field's list, and adds the item's path to any error.
fn each<T, U>(
    field: &'static str,
    items: impl IntoIterator<Item = T>,
    mut read: impl FnMut(T) -> Result<U, SchemaError>,
) -> Result<Vec<U>, SchemaError> {
    let placed = |(index, item)| read(item).map_err(|f| f.under([Field(field), Item(index)]));
    items.into_iter().enumerate().map(placed).collect()
}

fn in_field(field: &'static str) -> impl Fn(MapError) -> SchemaError {
    move |error| SchemaError::new(error).under([Field(field)])
}

fn pos((x, y, floor): At) -> NavPos {
    NavPos::new(x, y).on_floor(floor)
}

fn edge(
    kind: EdgeKind,
    cost: f64,
    key: Option<String>,
    opaque: Option<bool>,
) -> Result<NavEdge, SchemaError> {
    let edge = match kind {
        EdgeKind::Wall => NavEdge::wall(),
        EdgeKind::Open => NavEdge::open(),
        EdgeKind::OneWay => NavEdge::one_way(),
        EdgeKind::OneWayBack => NavEdge::one_way().reversed(),
    };
    let field = if cost == 0.0 { "key" } else { "cost" };
    NavEdge {
        cost,
        key,
        opaque,
        ..edge
    }
    .checked()
    .map_err(in_field(field))
}

fn add_edge(data: &mut MapData, entry: EdgeEntry) -> Result<(), SchemaError> {
    let (from, to) = (pos(entry.from), pos(entry.to));
    data.check_pos(from).map_err(in_field("from"))?;
    data.check_pos(to).map_err(in_field("to"))?;
    data.shape.edge_delta(from, to).map_err(in_field("to"))?;
    let edge = edge(entry.kind, entry.cost, entry.key, entry.opaque)?;
    match data.edges.set(from, to, Some(edge)) {
        Some(_) => Err(SchemaError::new(format!(
            "the edge between {from} and {to} is given twice"
        ))),
        None => Ok(()),
    }
}

fn sides(
    shape: GridShape,
    entries: Vec<SideEntry>,
) -> Result<Vec<(TileSide, NavEdge)>, SchemaError> {
    let mut seen = Vec::new();
    each("sides", entries, |entry| {
        let side = entry.side;
        side.check(shape).map_err(in_field("side"))?;
        if seen.contains(&side) {
            return Err(SchemaError::new(format!(
                "the side {side:?} is given twice"
            )));
        }
        seen.push(side);
        Ok((side, edge(entry.kind, entry.cost, entry.key, entry.opaque)?))
    })
}

fn add_tile<const V: u32>(
    data: &mut MapData,
    (symbol, entry): (char, TileEntry<V>),
) -> Result<(), SchemaError> {
    if data.tile_id(symbol).is_ok() {
        return Err(SchemaError::new(format!(
            "the tile {symbol:?} is defined twice"
        )));
    }
    let tile = Tile {
        name: entry.name.unwrap_or_else(|| symbol.to_string()),
        collision: entry.collision,
        weight: entry.weight.unwrap_or(1.0),
        role: entry.role,
        outside: entry.outside,
        accessible: entry.accessible,
        key: entry.key,
        texture: entry.texture,
        sides: sides(data.shape, entry.sides)?,
        opaque: entry.opaque,
    };
    weight::checked(tile.weight).map_err(in_field("weight"))?;
    data.define_tile(symbol, tile).map_err(SchemaError::new)?;
    Ok(())
}

/// Checks the sizes of all floors before it allocates any.
fn add_floors<const V: u32>(
    data: &mut MapData,
    floors: Vec<FloorEntry<'_, V>>,
) -> Result<(), SchemaError> {
    let sizes = each("floors", &floors, measure)?;
    Layout::new(data.shape, sizes.iter().copied()).map_err(in_field("floors"))?;
    let sized = floors.into_iter().zip(sizes);
    data.floors = each("floors", sized, |(floor, bounds)| {
        let read = |layer| read_layer(data, layer, bounds.width as usize);
        let layers = each("layers", floor.layers.0, read)?;
        Ok(Floor::new(floor.name, bounds, layers))
    })?;
    Ok(())
}

/// The bounds of a floor, whose size all its layers must share.
fn measure<const V: u32>(floor: &FloorEntry<'_, V>) -> Result<Rect, SchemaError> {
    let Some(bottom) = floor.layers.0.first() else {
        return Err(SchemaError::new("a floor needs at least one layer").under([Field("layers")]));
    };
    let width = bottom.0.first().map_or(0, |row| row.0.chars().count());
    let size = (
        u32::try_from(width).unwrap_or(u32::MAX),
        bottom.0.len() as u32,
    );
    Floor::check_size(size.0, size.1)
        .map_err(|error| SchemaError::new(error).under([Field("layers"), Item(0)]))?;
    each("layers", &floor.layers.0, |layer| {
        check_layer(layer, width, bottom.0.len())
    })?;
    let bounds = Rect::new(NavPos::new(floor.origin.0, floor.origin.1), size.0, size.1);
    Floor::check_bounds(bounds).map_err(in_field("origin"))?;
    Ok(bounds)
}

fn check_layer(layer: &Layer<'_>, width: usize, height: usize) -> Result<(), SchemaError> {
    if layer.0.len() != height {
        return Err(SchemaError::new(format!(
            "this layer is {} high, but the floor's first layer is {height} high",
            layer.0.len()
        )));
    }
    for (index, row) in layer.0.iter().enumerate() {
        let found = row.0.chars().count();
        if found != width {
            let cause =
                format!("this row is {found} wide, but the floor's first row is {width} wide");
            return Err(SchemaError::new(cause).under([Item(index), Cell(found.min(width))]));
        }
    }
    Ok(())
}

fn read_layer(data: &MapData, layer: Layer<'_>, width: usize) -> Result<Vec<TileId>, SchemaError> {
    let mut ids = vec![EMPTY; width * layer.0.len()];
    for (index, (ids, row)) in ids.rchunks_mut(width).zip(layer.0).enumerate() {
        for (column, (id, symbol)) in ids.iter_mut().zip(row.0.chars()).enumerate() {
            if symbol != ' ' {
                *id = data
                    .tile_id(symbol)
                    .map_err(|error| SchemaError::new(error).under([Item(index), Cell(column)]))?;
            }
        }
    }
    Ok(ids)
}

fn add_override(data: &mut MapData, entry: OverrideEntry) -> Result<(), SchemaError> {
    let at = pos(entry.at);
    data.check_pos(at).map_err(in_field("at"))?;
    let weight = entry.weight.map(weight::checked).transpose();
    let custom = Override {
        weight: weight.map_err(in_field("weight"))?,
        blocked: entry.blocked,
        key: entry.key,
    };
    if custom != Override::default() && data.overrides.insert(at, custom).is_some() {
        let cause = format!("{at} has two overrides: put their fields in one");
        return Err(SchemaError::new(cause).under([Field("at")]));
    }
    Ok(())
}

fn label(data: &mut MapData, entry: &LabelEntry) -> Result<Label, SchemaError> {
    let (name, at) = (entry.name.clone(), pos(entry.at));
    data.check_pos(at).map_err(|error| {
        SchemaError::new(format!("{name:?} has a bad position: {error}")).under([Field("at")])
    })?;
    data.claim_name(&name).map_err(in_field("name"))?;
    Ok(Label { name, at })
}

fn check_label(grid: &NavGrid, entry: &LabelEntry, role: Role) -> Result<(), SchemaError> {
    if entry.detached {
        return Ok(());
    }
    grid.check_role(&entry.name, pos(entry.at), role)
        .map_err(in_field("at"))
}

fn add_link<const V: u32>(data: &mut MapData, entry: &LinkEntry<V>) -> Result<(), SchemaError> {
    let stops = entry.stops.iter().copied().map(pos);
    let link = Link {
        cost: entry.cost.unwrap_or(entry.kind.default_cost()),
        one_way: entry.one_way,
        key: entry.key.clone(),
        enabled: entry.enabled.unwrap_or(true),
        travel: entry.travel,
        pause: entry.pause,
        ..Link::new(&entry.name, entry.kind, stops.clone())
    };
    if !entry.name.is_empty() {
        data.release_name(&entry.name);
    }
    let has_bad_pause = link.pause_problem().is_some();
    data.push_link(link).map_err(|error| {
        let error = SchemaError::new(error);
        if has_bad_pause {
            return error.under([Field("pause")]);
        }
        if entry
            .cost
            .is_some_and(|cost| !(0.0..=10_000.0).contains(&cost))
        {
            return error.under([Field("cost")]);
        }
        match stops.clone().position(|stop| data.check_pos(stop).is_err()) {
            Some(stop) => error.under([Field("stops"), Item(stop)]),
            None => error.under([Field("stops")]),
        }
    })
}
