//! Paints one Tiled map into cells.

use std::collections::{BTreeMap, BTreeSet};

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_ecs_tiled::prelude::tiled::{self, LayerType};
use bevy_ecs_tiled::prelude::{TiledMapAsset, TilemapAnchor};
use tilepath::Collision;

use super::NavTiledMap;
use super::geometry::Geometry;
use super::placed::{Placed, Rotation, flip_of};
use super::select::{self, Item, Verdict};
use super::shapes::{self, Picture};
use crate::sources::levels::{LevelCells, Meaning, Outline, Strength};
use crate::sources::writer::{flipped, turned};

pub(super) fn read(
    asset: &TiledMapAsset,
    anchor: &TilemapAnchor,
    settings: &NavTiledMap,
) -> Result<LevelCells, String> {
    let geometry = Geometry::new(asset, *anchor)?;
    let placement = geometry.placement();
    let mut reader = Reader {
        cells: LevelCells::new(asset.tilemap_size.into(), geometry.shape, placement)?,
        asset,
        settings,
        geometry,
        bare_classes: BTreeSet::new(),
    };
    select::check_selectors(&asset.map, settings, &mut reader.cells);
    if reader.geometry.is_drawn_wrongly() {
        let fault = "bevy_ecs_tiled shifts the wrong rows of a hex map whose height is odd, and characters follow \
                     what it draws. Add a row to make the height even";
        reader.cells.fault(fault.to_owned());
    }
    let mut layers = Vec::new();
    for layer in asset.map.layers() {
        reader.flatten(layer, &Verdict::default(), Vec2::ZERO, false, &mut layers);
    }
    // The cells are aligned with the ground as it is drawn, and the other layers are measured from there.
    let ground = layers
        .iter()
        .find_map(|layer| Some((Some(reader.main_tileset(layer)?), layer.offset)));
    reader.geometry.ground = ground.unwrap_or_default();
    reader.cells.placement = reader.geometry.placement();
    // So far the set has only the classes of layers that are left out.
    reader.bare_classes.clear();
    for layer in &layers {
        match &layer.content {
            LayerType::Tiles(tiles) => reader.read_tiles(tiles, layer),
            LayerType::Objects(objects) => {
                for object in objects.objects() {
                    reader.read_object(&object, layer);
                }
            }
            _ => {}
        }
    }
    if !reader.bare_classes.is_empty() {
        let classes = &reader.bare_classes;
        reader.cells.fault(format!(
            "the classes {classes:?} do not block, and class members that are only in Tiled's project file are not read. \
             If a class should block, select it with `with_blocked(TiledSelector::class(..))`"
        ));
    }
    Ok(reader.cells.finish(settings.background.as_ref()))
}

/// A layer that is used, with the settings and offsets of its groups applied.
struct Layer<'a> {
    content: LayerType<'a>,
    verdict: Verdict,
    offset: Vec2,
}

/// What one tile paints wherever it is put.
#[derive(Default)]
struct Stamp {
    own: Option<Meaning>,
    /// How far `own` has moved together with the image, in axial coordinates.
    drift: Vec2,
    /// The collision shapes, in axial coordinates relative to the tile's cell.
    shapes: Vec<(Outline, Meaning)>,
}

struct Reader<'a> {
    cells: LevelCells,
    asset: &'a TiledMapAsset,
    settings: &'a NavTiledMap,
    geometry: Geometry<'a>,
    /// The classes that no selector or property covers, and that have left something walkable.
    bare_classes: BTreeSet<String>,
}

impl<'a> Reader<'a> {
    fn refine(&mut self, outer: &Verdict, item: Item) -> Option<Verdict> {
        outer.refine(item, self.settings, &mut self.cells)
    }

    /// A tile's sides flip and turn with its image, unless they were set for the whole layer.
    fn meaning(&mut self, verdict: &Verdict, layer: &Verdict, rotation: Rotation) -> Meaning {
        if verdict.tile.sides().eq(layer.tile.sides()) {
            return self.cells.meaning(&verdict.tile, verdict.strength);
        }
        let tile = flipped(&verdict.tile, rotation.flip, self.geometry.is_isometric());
        let tile = turned(&tile, rotation.degrees, self.geometry.shape);
        self.cells.meaning(&tile, verdict.strength)
    }

    /// Records the uncovered classes of a tile or an object that has no collision shapes.
    fn note_classes(&mut self, verdict: Verdict) {
        let is_open = matches!(
            verdict.tile.collision(),
            Collision::Passable | Collision::Overlay
        );
        if is_open && !verdict.is_destination {
            self.bare_classes.extend(verdict.bare_classes);
        }
    }

    /// Lists a layer, or those in a group, from the bottom up.
    fn flatten(
        &mut self,
        layer: tiled::Layer<'a>,
        outer: &Verdict,
        offset: Vec2,
        scrolls: bool,
        layers: &mut Vec<Layer<'a>>,
    ) {
        let Some(verdict) = self.refine(outer, Item::Layer(&layer)) else {
            return;
        };
        let offset = offset + vec2(layer.offset_x, layer.offset_y);
        let scrolls = scrolls || (layer.parallax_x, layer.parallax_y) != (1.0, 1.0);
        let name = &layer.name;
        let cause = match layer.layer_type() {
            LayerType::Group(group) => {
                for inner in group.layers() {
                    self.flatten(inner, &verdict, offset, scrolls, layers);
                }
                return;
            }
            LayerType::Image(_) => "it is an image layer, which has no cells",
            _ if scrolls => "it scrolls by parallax, so it has no fixed cells",
            _ if !offset.is_finite() => {
                return self.cells.fault(format!(
                    "the layer {name:?} is left out: its offset is {offset}. Give it a finite offset"
                ));
            }
            content => {
                return layers.push(Layer {
                    content,
                    verdict,
                    offset,
                });
            }
        };
        if verdict.strength >= Strength::Weight
            || verdict.is_destination
            || self.has_walls(&layer, &verdict)
        {
            self.cells.fault(format!("the layer {name:?} is left out: {cause}. If that is intended, select it with `with_ignored`"));
        }
    }

    fn has_walls(&mut self, layer: &tiled::Layer<'a>, verdict: &Verdict) -> bool {
        let mut found = false;
        if let LayerType::Tiles(tiles) = layer.layer_type() {
            self.for_each_stamp(&tiles, verdict, |cells, _, stamp| {
                found |= !stamp.shapes.is_empty() || stamp.own.is_some_and(|own| cells.blocks(own));
            });
        }
        found
    }

    /// The tileset that most of a layer's tiles are from.
    fn main_tileset(&self, layer: &Layer<'a>) -> Option<&'a tiled::Tileset> {
        let LayerType::Tiles(tiles) = &layer.content else {
            return None;
        };
        let mut counts = BTreeMap::<_, usize>::new();
        self.asset.for_each_tile(tiles, |_, tile, _, _| {
            let placed = Placed::new(&self.asset.map, tile);
            *counts.entry(placed.tileset).or_default() += 1;
        });
        let (index, _) = counts.into_iter().rev().max_by_key(|&(_, count)| count)?;
        self.asset
            .map
            .tilesets()
            .get(index)
            .map(|tileset| &**tileset)
    }

    fn read_tiles(&mut self, tiles: &tiled::TileLayer<'a>, layer: &Layer) {
        let offset = layer.offset - self.geometry.ground.1;
        let shift = self.geometry.drawn_to_axial().transform_vector2(offset);
        let (mut moved, mut shapes) = (Vec::new(), Vec::new());
        self.for_each_stamp(tiles, &layer.verdict, |cells, cell, stamp| {
            let drawn_on = cell.saturating_add(whole_cells(shift + stamp.drift).as_ivec2());
            match stamp.own {
                Some(own) if stamp.drift == Vec2::ZERO => cells.paint_cell(drawn_on, own),
                own => moved.extend(own.map(|own| (drawn_on, own))),
            }
            shapes.extend(stamp.shapes.iter().map(|(outline, meaning)| {
                (
                    outline.clone().map(|point| point + cell.as_vec2() + shift),
                    *meaning,
                )
            }));
        });
        // Paint these last, because they may reach into the cells of other tiles.
        for (cell, meaning) in moved {
            self.cells.paint_cell(cell, meaning);
        }
        for (outline, meaning) in shapes {
            self.cells.paint(&outline, meaning);
        }
    }

    fn for_each_stamp(
        &mut self,
        tiles: &tiled::TileLayer<'a>,
        layer: &Verdict,
        mut visit: impl FnMut(&mut LevelCells, IVec2, &Stamp),
    ) {
        let mut stamps = HashMap::new();
        self.asset.for_each_tile(tiles, |_, tile, pos, _| {
            if !pos.within_map_bounds(&self.asset.tilemap_size) {
                let fault =
                    "some tiles of a group are left out, because they are beyond the chunks of all other layers. \
                     Move their layer out of the group";
                return self.cells.fault(fault.to_owned());
            }
            let stamp = stamps
                .entry((tile.tileset_index(), tile.id(), flip_of(tile)))
                .or_insert_with(|| self.stamp(tile, layer).unwrap_or_default());
            visit(
                &mut self.cells,
                self.geometry.axial(pos.x as i32, pos.y as i32),
                stamp,
            );
        });
    }

    fn stamp(&mut self, data: &tiled::LayerTileData, layer: &Verdict) -> Option<Stamp> {
        let Placed {
            tileset,
            id,
            rotation,
        } = Placed::new(&self.asset.map, data);
        let tileset = &self.asset.map.tilesets()[tileset];
        let Some(tile) = tileset.get_tile(id) else {
            let name = &tileset.name;
            self.cells.fault(format!(
                "tile {id} is left out: the tileset {name:?} has no such tile. Erase or replace it"
            ));
            return None;
        };
        let verdict = self.refine(layer, Item::Tile(tileset, id, &tile))?;
        if rotation.degrees != 0.0 {
            let fault = "bevy_ecs_tiled draws a turned hex tile mirrored or not at all, and characters follow what \
                         the editor shows. Use a separate tile for each direction";
            self.cells.fault(fault.to_owned());
        }
        let to_axial = self.geometry.drawn_to_axial().matrix2;
        let drift = self.geometry.drift(tileset);
        let corner = drift + self.geometry.cell_size * vec2(-0.5, 0.5);
        let (picture, drift) = (Picture::on_cell(&tile, rotation, corner), to_axial * drift);
        let shapes = self.collision_shapes(&tile, &verdict).into_iter();
        let shapes = shapes.map(|(shape, verdict)| {
            let outline = self.on_ground(whole_cells(drift), || {
                picture.collision_shape(shape).map(|point| to_axial * point)
            });
            (outline, self.meaning(&verdict, layer, rotation))
        });
        let shapes: Vec<_> = shapes.collect();
        // A ground tile stays on its cell, which its image still covers. Moving it would leave a hole there.
        let is_ground = verdict.tile.collision() == Collision::Passable;
        let own = self.meaning(&verdict, layer, rotation);
        if shapes.is_empty() {
            self.note_classes(verdict);
        }
        Some(Stamp {
            own: Some(own),
            drift: if is_ground { Vec2::ZERO } else { drift },
            shapes,
        })
    }

    /// The collision shapes of a tile that are in effect.
    fn collision_shapes<'t>(
        &mut self,
        tile: &'t tiled::TileData,
        verdict: &Verdict,
    ) -> Vec<(&'t tiled::ObjectData, Verdict)> {
        let shapes = tile.collision.iter().flat_map(|layer| layer.object_data());
        let judge = |shape| {
            let verdict = self.refine(&verdict.blocking(), Item::CollisionShape(shape))?;
            Some((shape, verdict))
        };
        let shapes = shapes.filter(|_| !verdict.is_opened);
        shapes.filter_map(judge).collect()
    }

    /// The ground that a part of an image covers. An isometric image stands upright, so it covers only the cell at its
    /// foot.
    fn on_ground(&self, foot: Vec2, flat: impl FnOnce() -> Outline) -> Outline {
        if self.geometry.is_isometric() {
            Outline::rectangle(foot, foot)
        } else {
            flat()
        }
    }

    fn read_object(&mut self, object: &tiled::Object, layer: &Layer) -> Option<()> {
        let tile = object
            .get_tile()
            .and_then(|placed| Some((placed.id(), placed.get_tile()?)));
        let outer = match &tile {
            Some((id, tile)) => {
                self.refine(&layer.verdict, Item::Tile(tile.tileset(), *id, tile))?
            }
            None => layer.verdict.clone(),
        };
        let verdict = self.refine(&outer, Item::Object(object))?;
        let (geometry, rotation) = (&self.geometry, Rotation::of_object(object));
        let mut shapes = Vec::new();
        let outline = if let Some((_, tile)) = &tile {
            let position = geometry.drawn_position(object) + layer.offset;
            let picture = Picture::of_object(object, tile, position, geometry.is_isometric());
            let to_axial = geometry.drawn_to_axial();
            let convert = |point| to_axial.transform_point2(point);
            // The position of an isometric picture is at the near corner of its cell.
            let foot = convert(position - Vec2::Y * geometry.cell_size.y / 2.0);
            for (shape, verdict) in self.collision_shapes(tile, &verdict) {
                let outline = self.on_ground(foot, || picture.collision_shape(shape).map(convert));
                shapes.push((outline, self.meaning(&verdict, &layer.verdict, rotation)));
            }
            self.on_ground(foot, || picture.frame().map(convert))
        } else {
            // This object is invisible in the game, so it stays aligned with the ground that it was traced over.
            let offset = layer.offset - geometry.ground.1;
            shapes::outline(object, |point| geometry.project(point))
                .map(|point| geometry.to_axial.transform_point2(point + offset))
        };
        for (outline, meaning) in &shapes {
            self.cells.paint(outline, *meaning);
        }
        // An object does not add ground. An object with collision shapes blocks only within those shapes.
        if verdict.strength >= Strength::Weight && shapes.is_empty() {
            let meaning = self.meaning(&verdict, &layer.verdict, rotation);
            self.cells.paint(&outline, meaning);
        }
        if verdict.is_destination && !object.name.is_empty() {
            self.cells.add_destination(&object.name, outline);
        }
        if shapes.is_empty() {
            self.note_classes(verdict);
        }
        Some(())
    }
}

/// Rounds a shift in axial coordinates. A tile that is drawn halfway between two cells stays nearer its own.
fn whole_cells(shift: Vec2) -> Vec2 {
    (shift - shift.signum() * 0.01).round()
}
