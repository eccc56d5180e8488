//! From a map to its records.

use super::{
    At, EdgeEntry, EdgeKind, FloorEntry, LabelEntry, LinkEntry, List, MapFile, OverrideEntry, Row,
    SideEntry, TileEntry, TileTable, Version,
};
use crate::map::{EMPTY, Floor, Label, MapData, Override, TileId, weight};
use crate::{Link, LinkTravel, NavEdge, NavGrid, NavPos, Role, Tile};

impl Version {
    /// The oldest version that can represent a map, so that older releases can open as many maps as possible.
    pub(super) fn needed_by(grid: &NavGrid) -> Self {
        let says_how = |link: &Link| link.travel != LinkTravel::Instant || link.pause.is_some();
        if grid.links().iter().any(says_how) {
            return Self::Three;
        }
        let is_plain = grid.data.edges.is_empty()
            && grid
                .tiles()
                .all(|(_, tile)| tile.sides.is_empty() && tile.opaque.is_none())
            && grid.floors().iter().all(|floor| origin(floor) == (0, 0));
        if is_plain { Self::One } else { Self::Two }
    }
}

impl<const V: u32> MapFile<'static, V> {
    pub(in crate::format) fn of(grid: &NavGrid) -> Self {
        let data = &grid.data;
        let labels = |labels: &[Label], role| {
            let entry = |label: &Label| LabelEntry {
                name: label.name.clone(),
                at: at(label.at),
                detached: grid.role(label.at) != Some(role),
            };
            labels.iter().map(entry).collect()
        };
        Self {
            version: Version::needed_by(grid),
            shape: data.shape,
            tiles: TileTable(data.tiles.iter().map(tile).collect()),
            floors: List(data.floors.iter().map(|f| floor(f, data)).collect()),
            overrides: data.overrides.iter().map(cell_override).collect(),
            rooms: labels(&data.rooms, Role::Room),
            exits: labels(&data.exits, Role::ExitDoor),
            links: data.links.iter().map(|l| link(l, grid)).collect(),
            edges: grid.edges().map(edge).collect(),
        }
    }
}

fn at(pos: NavPos) -> At {
    (pos.x, pos.y, pos.floor)
}

fn unless<T: PartialEq>(value: T, default: T) -> Option<T> {
    (value != default).then_some(value)
}

fn origin(floor: &Floor) -> (i32, i32) {
    (floor.bounds.x, floor.bounds.y)
}

fn edge_kind(edge: &NavEdge) -> EdgeKind {
    match (edge.forward, edge.backward) {
        (false, false) => EdgeKind::Wall,
        (true, true) => EdgeKind::Open,
        (true, false) => EdgeKind::OneWay,
        (false, true) => EdgeKind::OneWayBack,
    }
}

fn edge((from, to, edge): (NavPos, NavPos, &NavEdge)) -> EdgeEntry {
    EdgeEntry {
        from: at(from),
        to: at(to),
        kind: edge_kind(edge),
        cost: edge.cost,
        key: edge.key.clone(),
        opaque: edge.opaque,
    }
}

fn tile<const V: u32>((symbol, tile): &(char, Tile)) -> (char, TileEntry<V>) {
    let sides = tile.sides().map(|(side, edge)| SideEntry {
        side,
        kind: edge_kind(edge),
        cost: edge.cost,
        key: edge.key.clone(),
        opaque: edge.opaque,
    });
    let entry = TileEntry {
        name: unless(tile.name.clone(), symbol.to_string()),
        collision: tile.collision,
        weight: unless(tile.weight, 1.0),
        role: tile.role,
        outside: tile.outside,
        accessible: tile.accessible,
        key: tile.key.clone(),
        texture: tile.texture,
        sides: sides.collect(),
        opaque: tile.opaque,
    };
    (*symbol, entry)
}

fn floor<const V: u32>(floor: &Floor, data: &MapData) -> FloorEntry<'static, V> {
    let symbol = |&id: &TileId| if id == EMPTY { ' ' } else { data.entry(id).0 };
    let row = |ids: &[TileId]| Row(ids.iter().map(symbol).collect());
    let layer = |ids: &Vec<TileId>| List(ids.rchunks(floor.width() as usize).map(row).collect());
    FloorEntry {
        name: floor.name.clone(),
        layers: List(floor.layers.iter().map(layer).collect()),
        origin: origin(floor),
    }
}

fn cell_override((&pos, custom): (&NavPos, &Override)) -> OverrideEntry {
    OverrideEntry {
        at: at(pos),
        weight: custom.weight.map(weight::to_f64),
        blocked: custom.blocked,
        key: custom.key.clone(),
    }
}

fn link<const V: u32>(link: &Link, grid: &NavGrid) -> LinkEntry<V> {
    LinkEntry {
        name: link.name.clone(),
        kind: link.kind,
        stops: link.stops.iter().copied().map(at).collect(),
        cost: unless(link.cost, link.kind.default_cost()),
        one_way: link.one_way,
        key: link.key.clone(),
        enabled: unless(link.enabled, true),
        detached: grid.check_stops(link).is_err(),
        travel: link.travel,
        pause: link.pause,
    }
}
