//! From records to a map, with every check that parsing cannot make.

use super::fault::Fault;
use super::fault::Step::{Cell, Field, Item};
use super::{At, FloorEntry, LabelEntry, Layer, LinkEntry, MapFile, OverrideEntry, TileEntry};
use crate::map::{EMPTY, Floor, Label, Override, Plan, TileId, weight};
use crate::terrain::Layout;
use crate::{Link, MapError, NavGrid, NavPos, Role, Tile};

impl MapFile<'_> {
    pub(in crate::format) fn into_grid(self) -> Result<NavGrid, Fault> {
        let mut plan = Plan::default();
        plan.shape = self.shape;
        each("tiles", self.tiles.0, |tile| add_tile(&mut plan, tile))?;
        add_floors(&mut plan, self.floors.0)?;
        each("overrides", self.overrides, |o| add_override(&mut plan, o))?;
        plan.rooms = each("rooms", &self.rooms, |room| label(&mut plan, room))?;
        plan.exits = each("exits", &self.exits, |exit| label(&mut plan, exit))?;
        // All given names come first, so that none is made up for one link and then given to a later one.
        each("links", &self.links, |link| match link.name.as_str() {
            "" => Ok(()),
            name => plan.claim_name(name).map_err(in_field("name")),
        })?;
        each("links", &self.links, |link| add_link(&mut plan, link))?;

        let grid = NavGrid::from_plan(plan).map_err(in_field("floors"))?;
        each("rooms", &self.rooms, |l| check_label(&grid, l, Role::Room))?;
        each("exits", &self.exits, |exit| {
            check_label(&grid, exit, Role::ExitDoor)
        })?;
        let links = self.links.iter().zip(grid.links());
        each("links", links, |(entry, link)| match link.kind.role() {
            Some(role) if !entry.detached => each("stops", &link.stops, |&stop| {
                grid.check_role(&link.name, stop, role).map_err(Fault::new)
            }),
            _ => Ok(Vec::new()),
        })?;
        Ok(grid)
    }
}

/// Runs `read` on each item of a field's list, and places any fault under its item.
fn each<T, U>(
    field: &'static str,
    items: impl IntoIterator<Item = T>,
    mut read: impl FnMut(T) -> Result<U, Fault>,
) -> Result<Vec<U>, Fault> {
    let placed = |(index, item)| read(item).map_err(|f| f.under([Field(field), Item(index)]));
    items.into_iter().enumerate().map(placed).collect()
}

fn in_field(field: &'static str) -> impl Fn(MapError) -> Fault {
    move |error| Fault::new(error).under([Field(field)])
}

fn pos((x, y, floor): At) -> NavPos {
    NavPos::new(x, y).on_floor(floor)
}

fn add_tile(plan: &mut Plan, (symbol, entry): (char, TileEntry)) -> Result<(), Fault> {
    if plan.tile_id(symbol).is_ok() {
        return Err(Fault::new(format!("the tile {symbol:?} is defined twice")));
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
    };
    weight::checked(tile.weight).map_err(in_field("weight"))?;
    plan.define_tile(symbol, tile).map_err(Fault::new)?;
    Ok(())
}

/// Checks the sizes of all floors before it allocates any.
fn add_floors(plan: &mut Plan, floors: Vec<FloorEntry<'_>>) -> Result<(), Fault> {
    let sizes = each("floors", &floors, measure)?;
    Layout::new(plan.shape, sizes.iter().copied()).map_err(in_field("floors"))?;
    let sized = floors.into_iter().zip(sizes);
    plan.floors = each("floors", sized, |(floor, (width, height))| {
        let read = |layer| read_layer(plan, layer, width as usize);
        Ok(Floor {
            layers: each("layers", floor.layers.0, read)?,
            name: floor.name,
            width,
            height,
        })
    })?;
    Ok(())
}

/// The width and height of a floor, which all its layers must share.
fn measure(floor: &FloorEntry<'_>) -> Result<(u32, u32), Fault> {
    let Some(bottom) = floor.layers.0.first() else {
        return Err(Fault::new("a floor needs at least one layer").under([Field("layers")]));
    };
    let width = bottom.0.first().map_or(0, |row| row.0.chars().count());
    let size = (
        u32::try_from(width).unwrap_or(u32::MAX),
        bottom.0.len() as u32,
    );
    Floor::check_size(size.0, size.1)
        .map_err(|error| Fault::new(error).under([Field("layers"), Item(0)]))?;
    each("layers", &floor.layers.0, |layer| {
        check_layer(layer, width, bottom.0.len())
    })?;
    Ok(size)
}

fn check_layer(layer: &Layer<'_>, width: usize, height: usize) -> Result<(), Fault> {
    if layer.0.len() != height {
        return Err(Fault::new(format!(
            "this layer is {} high, but the floor's first layer is {height} high",
            layer.0.len()
        )));
    }
    for (index, row) in layer.0.iter().enumerate() {
        let found = row.0.chars().count();
        if found != width {
            let cause =
                format!("this row is {found} wide, but the floor's first row is {width} wide");
            return Err(Fault::new(cause).under([Item(index), Cell(found.min(width))]));
        }
    }
    Ok(())
}

fn read_layer(plan: &Plan, layer: Layer<'_>, width: usize) -> Result<Vec<TileId>, Fault> {
    let mut ids = vec![EMPTY; width * layer.0.len()];
    for (index, (ids, row)) in ids.rchunks_mut(width).zip(layer.0).enumerate() {
        for (column, (id, symbol)) in ids.iter_mut().zip(row.0.chars()).enumerate() {
            if symbol != ' ' {
                *id = plan
                    .tile_id(symbol)
                    .map_err(|error| Fault::new(error).under([Item(index), Cell(column)]))?;
            }
        }
    }
    Ok(ids)
}

fn add_override(plan: &mut Plan, entry: OverrideEntry) -> Result<(), Fault> {
    let at = pos(entry.at);
    plan.check_pos(at).map_err(in_field("at"))?;
    let weight = entry.weight.map(weight::checked).transpose();
    let set = Override {
        weight: weight.map_err(in_field("weight"))?,
        blocked: entry.blocked,
        key: entry.key,
    };
    if set != Override::default() && plan.overrides.insert(at, set).is_some() {
        let cause = format!("{at} has two overrides: put their fields in one");
        return Err(Fault::new(cause).under([Field("at")]));
    }
    Ok(())
}

fn label(plan: &mut Plan, entry: &LabelEntry) -> Result<Label, Fault> {
    let (name, at) = (entry.name.clone(), pos(entry.at));
    plan.check_pos(at).map_err(|error| {
        Fault::new(format!("{name:?} has a bad position: {error}")).under([Field("at")])
    })?;
    plan.claim_name(&name).map_err(in_field("name"))?;
    Ok(Label { name, at })
}

fn check_label(grid: &NavGrid, entry: &LabelEntry, role: Role) -> Result<(), Fault> {
    if entry.detached {
        return Ok(());
    }
    grid.check_role(&entry.name, pos(entry.at), role)
        .map_err(in_field("at"))
}

fn add_link(plan: &mut Plan, entry: &LinkEntry) -> Result<(), Fault> {
    let stops = entry.stops.iter().copied().map(pos);
    let link = Link {
        cost: entry.cost.unwrap_or(entry.kind.default_cost()),
        one_way: entry.one_way,
        key: entry.key.clone(),
        enabled: entry.enabled.unwrap_or(true),
        ..Link::new(&entry.name, entry.kind, stops.clone())
    };
    if !entry.name.is_empty() {
        plan.release_name(&entry.name);
    }
    plan.push_link(link).map_err(|error| {
        let fault = Fault::new(error);
        if entry
            .cost
            .is_some_and(|cost| !(0.0..=10_000.0).contains(&cost))
        {
            return fault.under([Field("cost")]);
        }
        match stops.clone().position(|stop| plan.check_pos(stop).is_err()) {
            Some(stop) => fault.under([Field("stops"), Item(stop)]),
            None => fault.under([Field("stops")]),
        }
    })
}
