//! Finds the rooms and exits from the cells' roles. After an edit, only the rooms near the edit are flood-filled again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::map::{MapData, NavPos, Rect, Role};
use crate::terrain::{BLOCKED, Cell, Terrain, dir};

/// With more edits than this, comparing each edit with every room would take longer than flood-filling all the rooms.
const MAX_EDITS: usize = 256;

/// Sorts positions in the order of their cell indices, which is the same in every layout.
type CellOrder = (u16, i32, i32);

fn order(pos: NavPos) -> CellOrder {
    (pos.floor, pos.y, pos.x)
}

fn position((floor, y, x): CellOrder) -> NavPos {
    NavPos { x, y, floor }
}

#[derive(Clone, Debug)]
pub(super) struct Room {
    bounds: Rect,
    /// The walkable cell nearest the centroid, or the nearest of all if none is walkable.
    pub(super) anchor: NavPos,
    pub(super) doors: Arc<[NavPos]>,
    /// The room's cells that have a name.
    pub(super) named: Vec<NavPos>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rooms {
    /// Keyed by each room's first cell.
    rooms: BTreeMap<CellOrder, Room>,
    exits: BTreeSet<CellOrder>,
    /// The edited rectangles with their neighbours, or `None` if any cell may have changed.
    edited: Option<Vec<(u16, Rect)>>,
}

impl Rooms {
    /// In the order of their first cells.
    pub(super) fn iter(&self) -> impl Iterator<Item = &Room> {
        self.rooms.values()
    }

    pub(super) fn exits(&self) -> impl Iterator<Item = NavPos> {
        self.exits.iter().copied().map(position)
    }

    pub(super) fn note_edit(&mut self, floor: u16, rect: Rect) {
        self.edited.take_if(|edited| edited.len() == MAX_EDITS);
        if let Some(edited) = &mut self.edited {
            edited.push((floor, rect.with_neighbours()));
        }
    }

    /// Applies the edits that have been noted.
    pub(super) fn update(&mut self, data: &MapData, terrain: &Terrain) {
        let layout = &terrain.layout;
        let Some(edited) = self.edited.replace(Vec::new()) else {
            (self.rooms, self.exits) = Default::default();
            let is_sought = |role| matches!(role, Some(Role::Room | Role::ExitDoor));
            if terrain
                .classes()
                .iter()
                .any(|class| is_sought(class.role) && class.cell_count > 0)
            {
                self.find(data, terrain, layout.cells());
            }
            return;
        };
        let is_edited = |floor: u16, bounds: Rect| {
            edited
                .iter()
                .any(|edit| edit.0 == floor && edit.1.intersection(bounds).is_some())
        };
        self.exits
            .retain(|&exit| !is_edited(exit.0, Rect::of_cell(position(exit))));
        // If an edit split or joined rooms, each resulting part has a cell beside the edit. A room whose bounding box
        // merely overlaps an edit is found again from its first cell.
        let dropped = self
            .rooms
            .extract_if(.., |first, room| is_edited(first.0, room.bounds));
        let firsts: Vec<_> = dropped
            .filter_map(|(first, _)| layout.cell(position(first)))
            .collect();
        let near = edited
            .iter()
            .flat_map(|&(floor, rect)| layout.cells_in(floor, rect));
        self.find(data, terrain, near.chain(firsts));
    }

    /// Adds the rooms and the exits that contain any of these cells.
    fn find(&mut self, data: &MapData, terrain: &Terrain, cells: impl Iterator<Item = Cell>) {
        let layout = &terrain.layout;
        let named: FxHashSet<_> = data
            .rooms
            .iter()
            .map(|room| layout.cell_unchecked(room.at))
            .collect();
        let mut seen = vec![false; layout.len()];
        for seed in cells {
            match terrain.class(seed).role {
                Some(Role::ExitDoor) => _ = self.exits.insert(order(layout.pos(seed))),
                Some(Role::Room) if !seen[seed] => {
                    let cells = terrain.flood_role(seed, Role::Room);
                    cells.iter().for_each(|&cell| seen[cell] = true);
                    let positions = || cells.iter().map(|&cell| layout.pos(cell));
                    let own_names = cells.iter().filter(|cell| named.contains(cell));
                    let room = Room {
                        bounds: positions()
                            .map(Rect::of_cell)
                            .fold(Rect::of_cell(layout.pos(seed)), Rect::union),
                        anchor: anchor_of(terrain, &cells),
                        doors: doors_of(terrain, &cells),
                        named: own_names.map(|&cell| layout.pos(cell)).collect(),
                    };
                    self.rooms.insert(
                        order(layout.pos(cells.iter().copied().fold(seed, Cell::min))),
                        room,
                    );
                }
                _ => {}
            }
        }
    }
}

fn doors_of(terrain: &Terrain, room: &[Cell]) -> Arc<[NavPos]> {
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

fn anchor_of(terrain: &Terrain, room: &[Cell]) -> NavPos {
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
