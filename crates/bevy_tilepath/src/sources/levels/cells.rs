//! One level as cells, painted from its lowest layer up.

use std::collections::BTreeMap;

use bevy::math::Affine2;
use bevy::prelude::*;
use tilepath::{Collision, GridShape, NavEdge, NavPos, Role, Tile};

use super::outline::{self, Outline};
use crate::sources::writer::SIDES;

/// A grid would also reject more cells, but only after the memory had been allocated here.
const MAX_CELLS: u64 = 1 << 27;

/// Decides which tiles a newly painted tile replaces.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    not(feature = "tiled"),
    expect(dead_code, reason = "in LDtk only rules count")
)]
pub(crate) enum Strength {
    /// The tile has no settings, and only fills an empty cell.
    Plain,
    /// The tile has a kind, and replaces a tile that has at most a kind.
    Kind,
    /// The tile has a weight, and replaces any passable tile.
    Weight,
    /// The tile has a collision setting, and replaces any tile.
    Collision,
}

/// A tile of one level, from [`LevelCells::meaning`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Meaning {
    tile: u32,
    strength: Strength,
}

pub(crate) struct LevelCells {
    pub(super) size: UVec2,
    pub(super) shape: GridShape,
    /// From axial coordinates to the space of the level's entity.
    pub(crate) placement: Affine2,
    pub(super) tiles: Vec<Tile>,
    pub(super) names: Vec<(String, UVec2)>,
    /// A message for each thing that could not be used, with the cause.
    pub(super) faults: Vec<String>,
    deciding: Vec<Option<Meaning>>,
    /// The overlays above the deciding tile of a cell, from the bottom up.
    overlays: BTreeMap<usize, Vec<u32>>,
    /// The destinations. They get their cells after the last layer, which may block some of those cells.
    places: Vec<(String, Outline)>,
}

impl LevelCells {
    pub(crate) fn new(size: UVec2, shape: GridShape, placement: Affine2) -> Result<Self, String> {
        let count = size.as_u64vec2().element_product();
        if count == 0 || count > MAX_CELLS {
            let UVec2 { x, y } = size;
            return Err(format!(
                "it is {x}×{y} cells, but a level must have from 1 to {MAX_CELLS} cells. Resize it"
            ));
        }
        if !placement.matrix2.determinant().is_normal() {
            return Err(
                "its cells have no size. Give its tiles a width and a height above 0".to_owned(),
            );
        }
        Ok(Self {
            size,
            shape,
            placement,
            tiles: Vec::new(),
            names: Vec::new(),
            faults: Vec::new(),
            deciding: vec![None; count as usize],
            overlays: BTreeMap::new(),
            places: Vec::new(),
        })
    }

    pub(crate) fn fault(&mut self, fault: String) {
        if !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    pub(crate) fn meaning(&mut self, tile: &Tile, strength: Strength) -> Meaning {
        let known = self.tiles.iter().position(|other| other == tile);
        let index = known.unwrap_or_else(|| {
            self.tiles.push(tile.clone());
            self.tiles.len() - 1
        });
        Meaning {
            tile: index as u32,
            strength,
        }
    }

    pub(crate) fn blocks(&self, meaning: Meaning) -> bool {
        !matches!(
            self.tile(meaning.tile).collision(),
            Collision::Passable | Collision::Overlay
        )
    }

    /// Paints the cell at these axial coordinates, if the level has it.
    pub(crate) fn paint_cell(&mut self, axial: IVec2, meaning: Meaning) {
        let Some(slot) = self.cell(axial).map(|cell| self.slot(cell)) else {
            return;
        };
        if self.tile(meaning.tile).collision() == Collision::Overlay {
            let overlays = self.overlays.entry(slot).or_default();
            overlays.retain(|&tile| tile != meaning.tile);
            return overlays.push(meaning.tile);
        }
        let replaces = self.deciding[slot].is_none_or(|old| match meaning.strength {
            Strength::Plain => false,
            Strength::Kind => old.strength <= Strength::Kind,
            Strength::Weight => !self.blocks(old),
            Strength::Collision => true,
        });
        if replaces {
            self.deciding[slot] = Some(meaning);
            if meaning.strength == Strength::Collision {
                self.overlays.remove(&slot);
            }
        }
    }

    pub(crate) fn paint(&mut self, outline: &Outline, meaning: Meaning) {
        if !outline.is_finite() {
            return self.fault(
                "a shape is left out, because its points are not finite numbers. Redraw it"
                    .to_owned(),
            );
        }
        let (within, is_hex) = (self.axial_bounds(), self.shape.is_hex());
        let cells = if self.blocks(meaning) {
            let blocked = outline.blocked(within, is_hex);
            for [a, b] in blocked.edges {
                self.close_side(a, b);
                self.close_side(b, a);
            }
            blocked.cells
        } else {
            outline.covered(within, is_hex)
        };
        for cell in cells {
            self.paint_cell(cell, meaning);
        }
    }

    /// Puts a thin wall on the side of a cell that faces a neighbour. The wall is an overlay tile, so it is loaded and
    /// unloaded with its level, and a bridge over both cells opens it.
    fn close_side(&mut self, cell: IVec2, neighbour: IVec2) {
        let [from, to] = [cell, neighbour].map(|axial| {
            let (x, y) = self.shape.from_axial(axial.x, axial.y);
            NavPos::new(x, y)
        });
        let side = SIDES
            .into_iter()
            .find(|side| side.neighbor(self.shape, from) == Some(to));
        let wall = Tile::new("thin wall")
            .with_collision(Collision::Overlay)
            .with_side(side.expect("neighbours share a side"), NavEdge::wall());
        let wall = self.meaning(&wall, Strength::Collision);
        self.paint_cell(cell, wall);
    }

    pub(crate) fn add_destination(&mut self, name: &str, outline: Outline) {
        if self.places.iter().any(|place| place.0 == name) {
            let cure = "Only the first is used: give each a different name";
            return self.fault(format!("the destination {name:?} is repeated. {cure}"));
        }
        self.places.push((name.to_owned(), outline));
    }

    /// Fills the empty cells, and finds a cell for each destination.
    pub(crate) fn finish(mut self, background: Option<&Tile>) -> Self {
        if let Some(tile) = background {
            let meaning = self.meaning(tile, Strength::Plain);
            for cell in &mut self.deciding {
                cell.get_or_insert(meaning);
            }
        }
        for (name, outline) in std::mem::take(&mut self.places) {
            match self.place(&outline) {
                Ok(cell) => self.names.push((name, cell)),
                Err(cause) => self.fault(format!("the destination {name:?} is left out: {cause}")),
            }
        }
        self
    }

    /// The tiles of a cell from the bottom up, as indices into `tiles`.
    pub(super) fn stack(&self, cell: UVec2) -> impl Iterator<Item = u32> {
        let slot = self.slot(cell);
        let overlays = self.overlays.get(&slot).into_iter().flatten().copied();
        let deciding = self.deciding[slot].map(|meaning| meaning.tile);
        deciding.into_iter().chain(overlays)
    }

    /// Picks the walkable cell nearest to the middle of a shape. A grid can name only rooms and exits, so this gives
    /// the cell the role of a room if it has no role.
    fn place(&mut self, outline: &Outline) -> Result<UVec2, &'static str> {
        if !outline.is_finite() {
            return Err("its position is not a number. Place it again");
        }
        let (middle, is_hex) = (outline.middle(), self.shape.is_hex());
        let covered = outline.covered(self.axial_bounds(), is_hex).into_iter();
        let cells: Vec<_> = covered
            .filter_map(|at| Some((at, self.cell(at)?)))
            .collect();
        let rank = |&(axial, cell): &(IVec2, UVec2)| {
            let is_blocked = self.deciding[self.slot(cell)].is_none_or(|tile| self.blocks(tile));
            let distance = outline::distance_squared(axial.as_vec2(), middle, is_hex);
            (is_blocked, distance.to_bits())
        };
        if cells.is_empty() {
            return Err("it is outside the level. Move it inside");
        }
        let fits =
            |&(_, cell): &_| matches!(self.role(cell), None | Some(Role::Room | Role::ExitDoor));
        let (axial, cell) = (cells.into_iter().filter(fits).min_by_key(rank))
            .ok_or("it is on a door, stairs or an elevator. Move it to a cell next to them")?;
        if self.role(cell).is_none() {
            let marker = Tile::new("destination").with_collision(Collision::Overlay);
            let marker = self.meaning(&marker.with_role(Role::Room), Strength::Collision);
            self.paint_cell(axial, marker);
        }
        Ok(cell)
    }

    fn role(&self, cell: UVec2) -> Option<Role> {
        let roles = self.stack(cell).filter_map(|tile| self.tile(tile).role());
        roles.last()
    }

    fn tile(&self, index: u32) -> &Tile {
        &self.tiles[index as usize]
    }

    /// Wide enough for the slant of a hex grid's axes, and for a step onto the level from outside.
    fn axial_bounds(&self) -> IRect {
        let size = self.size.as_ivec2();
        let corners = [(-1, -1), (size.x, -1), (-1, size.y), (size.x, size.y)];
        (corners.into_iter()).fold(IRect::EMPTY, |bounds, (x, y)| {
            bounds.union_point(self.shape.to_axial(x, y).into())
        })
    }

    fn cell(&self, axial: IVec2) -> Option<UVec2> {
        let near = self.axial_bounds().contains(axial).then_some(axial)?;
        let cell = UVec2::try_from(IVec2::from(self.shape.from_axial(near.x, near.y))).ok()?;
        cell.cmplt(self.size).all().then_some(cell)
    }

    fn slot(&self, cell: UVec2) -> usize {
        cell.y as usize * self.size.x as usize + cell.x as usize
    }
}
