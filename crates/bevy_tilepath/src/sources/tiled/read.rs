//! Paints one Tiled map into cells.

use std::collections::BTreeMap;

use bevy::math::Affine2;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_ecs_tiled::prelude::tiled::{self, LayerType};
use bevy_ecs_tiled::prelude::{TileFlip, TiledMapAsset, TilemapAnchor};

use super::NavTiledMap;
use super::geometry::Geometry;
use super::select::{self, Item, Verdict};
use super::shapes::{self, Picture};
use crate::sources::levels::{LevelCells, Meaning, Outline, Strength};
use crate::sources::writer::flipped;

pub(super) fn read(
    asset: &TiledMapAsset,
    anchor: &TilemapAnchor,
    settings: &NavTiledMap,
) -> Result<LevelCells, String> {
    let geometry = Geometry::new(asset)?;
    let placement = geometry.placement(anchor, None, Vec2::ZERO);
    let mut reader = Reader {
        cells: LevelCells::new(asset.tilemap_size.into(), geometry.shape, placement)?,
        asset,
        settings,
        geometry,
    };
    select::check_selectors(&asset.map, settings, &mut reader.cells);
    if reader.geometry.is_drawn_wrongly() {
        let fault = "bevy_ecs_tiled shifts the wrong rows of a hex map whose height is odd, and characters walk \
                     what it draws. Add a row";
        reader.cells.fault(fault.to_owned());
    }
    let mut layers = Vec::new();
    for layer in asset.map.layers() {
        reader.flatten(layer, &Verdict::default(), Vec2::ZERO, false, &mut layers);
    }
    // The cells lie where the ground is drawn, and the other layers count from there.
    let ground = layers
        .iter()
        .find_map(|layer| Some((reader.main_tileset(layer)?, layer.offset)));
    let (tileset, origin) = (
        ground.map(|ground| ground.0),
        ground.map_or(Vec2::ZERO, |ground| ground.1),
    );
    reader.cells.placement = reader.geometry.placement(anchor, tileset, origin);
    for layer in &layers {
        let offset = layer.offset - origin;
        match &layer.content {
            LayerType::Tiles(tiles) => reader.read_tiles(tiles, &layer.verdict, offset),
            LayerType::Objects(objects) => {
                let to_axial = reader.geometry.to_axial * Affine2::from_translation(offset);
                for object in objects.objects() {
                    reader.read_object(&object, &layer.verdict, to_axial);
                }
            }
            _ => {}
        }
    }
    Ok(reader.cells.finish(settings.background.as_ref()))
}

/// A layer that counts, with all that its groups add.
struct Layer<'a> {
    content: LayerType<'a>,
    verdict: Verdict,
    offset: Vec2,
}

/// What one tile paints wherever it is put.
#[derive(Default)]
struct Stamp {
    own: Option<Meaning>,
    /// In axial coordinates, from its cell.
    shapes: Vec<(Outline, Meaning)>,
}

struct Reader<'a> {
    cells: LevelCells,
    asset: &'a TiledMapAsset,
    settings: &'a NavTiledMap,
    geometry: Geometry<'a>,
}

impl<'a> Reader<'a> {
    fn refine(&mut self, outer: &Verdict, item: Item) -> Option<Verdict> {
        outer.refine(item, self.settings, &mut self.cells)
    }

    fn meaning(&mut self, verdict: &Verdict) -> Meaning {
        self.cells.meaning(&verdict.tile, verdict.strength)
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
            LayerType::Image(_) => "it is an image, and has no cells",
            _ if scrolls => "it scrolls by parallax, and so lies on no cell",
            _ if !offset.is_finite() => {
                return self.cells.fault(format!(
                    "the layer {name:?} is left out: its offset is {offset}"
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
            self.cells.fault(format!("the layer {name:?} is left out: {cause}. If that is meant, name it in `with_ignored`"));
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
        self.asset.for_each_tile(tiles, |tile, _, _, _| {
            *counts.entry(tile.tileset_index()).or_default() += 1;
        });
        let (index, _) = counts.into_iter().rev().max_by_key(|&(_, count)| count)?;
        self.asset
            .map
            .tilesets()
            .get(index)
            .map(|tileset| &**tileset)
    }

    fn read_tiles(&mut self, tiles: &tiled::TileLayer<'a>, layer: &Verdict, offset: Vec2) {
        let shift = self.geometry.to_axial.transform_vector2(offset);
        // A tile that is drawn halfway between two cells stays on its own.
        let whole = (shift - shift.signum() * 0.01).round().as_ivec2();
        let mut shapes = Vec::new();
        self.for_each_stamp(tiles, layer, |cells, cell, stamp| {
            if let Some(own) = stamp.own {
                cells.paint_cell(cell.saturating_add(whole), own);
            }
            shapes.extend(stamp.shapes.iter().map(|(outline, meaning)| {
                (
                    outline.clone().map(|point| point + cell.as_vec2() + shift),
                    *meaning,
                )
            }));
        });
        // Last, as a shape may reach into the cells of other tiles.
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
        self.asset.for_each_tile(tiles, |tile, data, pos, _| {
            if !pos.within_map_bounds(&self.asset.tilemap_size) {
                let fault =
                    "tiles of a group lie beyond the chunks of all other layers, and are left out";
                return self.cells.fault(fault.to_owned());
            }
            let flip = TileFlip {
                x: data.flip_h,
                y: data.flip_v,
                d: data.flip_d,
            };
            let stamp = stamps
                .entry((tile.tileset_index(), tile.id(), flip))
                .or_insert_with(|| self.stamp(&tile, flip, layer).unwrap_or_default());
            visit(
                &mut self.cells,
                self.geometry.axial(pos.x as i32, pos.y as i32),
                stamp,
            );
        });
    }

    fn stamp(
        &mut self,
        placed: &tiled::LayerTile,
        flip: TileFlip,
        layer: &Verdict,
    ) -> Option<Stamp> {
        let (tileset, id) = (placed.get_tileset(), placed.id());
        let Some(tile) = placed.get_tile() else {
            let name = &tileset.name;
            self.cells.fault(format!(
                "tile {id} is left out: the tileset {name:?} has no such tile"
            ));
            return None;
        };
        let mut verdict = self.refine(layer, Item::Tile(tileset, id, &tile))?;
        // The sides that a whole layer has are no part of a picture.
        if verdict.tile.sides().ne(layer.tile.sides()) {
            verdict.tile = flipped(&verdict.tile, flip, self.geometry.is_isometric()).into_owned();
        }
        let picture = Picture::on_cell(&tile, flip, self.geometry.cell_size);
        let to_axial = Affine2::from_mat2(self.geometry.to_axial.matrix2);
        Some(Stamp {
            own: Some(self.meaning(&verdict)),
            shapes: self.collision_shapes(&tile, &verdict, &picture, to_axial, Vec2::ZERO),
        })
    }

    /// `foot` is the cell that the tile stands on.
    fn collision_shapes(
        &mut self,
        tile: &tiled::Tile,
        verdict: &Verdict,
        picture: &Picture,
        to_axial: Affine2,
        foot: Vec2,
    ) -> Vec<(Outline, Meaning)> {
        if verdict.is_opened {
            return Vec::new();
        }
        let mut found = Vec::new();
        for shape in tile.collision.iter().flat_map(|layer| layer.object_data()) {
            let Some(verdict) = self.refine(&verdict.blocking(), Item::CollisionShape(shape))
            else {
                continue;
            };
            // The loader does not say whether these shapes were drawn flat or along the isometric axes.
            let outline = if self.geometry.is_isometric() {
                Outline::rectangle(foot, foot)
            } else {
                picture
                    .collision_shape(shape)
                    .map(|point| to_axial.transform_point2(point))
            };
            found.push((outline, self.meaning(&verdict)));
        }
        found
    }

    fn read_object(
        &mut self,
        object: &tiled::Object,
        layer: &Verdict,
        to_axial: Affine2,
    ) -> Option<()> {
        let tile = object
            .get_tile()
            .and_then(|placed| Some((placed.id(), placed.get_tile()?)));
        let outer = match &tile {
            Some((id, tile)) => self.refine(layer, Item::Tile(tile.tileset(), *id, tile))?,
            None => layer.clone(),
        };
        let verdict = self.refine(&outer, Item::Object(object))?;
        let project = |point| self.geometry.project(point);
        let convert = |point| to_axial.transform_point2(point);
        let (outline, shapes) = match &tile {
            None => (shapes::outline(object, project).map(convert), Vec::new()),
            Some((_, tile)) => {
                let is_isometric = self.geometry.is_isometric();
                let picture = Picture::of_object(object, tile, is_isometric, project);
                // An isometric picture stands upright, with its position at the near corner of its cell.
                let foot = convert(
                    project(vec2(object.x, object.y)) - Vec2::Y * self.geometry.cell_size.y / 2.0,
                );
                let outline = if is_isometric {
                    Outline::rectangle(foot, foot)
                } else {
                    picture.frame().map(convert)
                };
                (
                    outline,
                    self.collision_shapes(tile, &verdict, &picture, to_axial, foot),
                )
            }
        };
        // An object is no ground, and one with collision shapes blocks only there.
        if verdict.strength >= Strength::Weight && shapes.is_empty() {
            let meaning = self.meaning(&verdict);
            self.cells.paint(&outline, meaning);
        }
        for (outline, meaning) in shapes {
            self.cells.paint(&outline, meaning);
        }
        if verdict.is_destination && !object.name.is_empty() {
            self.cells.add_destination(&object.name, outline);
        }
        Some(())
    }
}
