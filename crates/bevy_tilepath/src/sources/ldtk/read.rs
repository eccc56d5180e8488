//! Paints one LDtk level into cells.

use bevy::math::Affine2;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_ecs_ldtk::ldtk::{
    EntityInstance, FieldValue, LayerDefinition, LayerInstance, LdtkJson, Level,
};
use bevy_ecs_tilemap::prelude::TileFlip;
use tilepath::GridShape;

use super::NavLdtkWorld;
use super::select::{self, Item};
use crate::sources::levels::{LevelCells, Meaning, Outline, Strength};

pub(super) fn read(
    project: &LdtkJson,
    level: &Level,
    settings: &NavLdtkWorld,
) -> Result<LevelCells, String> {
    let side = settings.cell_size_in(project);
    if side == 0 {
        return Err("its cell size is 0. Pass a size above 0 to `with_cell_size`".to_owned());
    }
    let pixels = ivec2(level.px_wid, level.px_hei).max(IVec2::ZERO);
    let size = pixels.as_uvec2().map(|length| length.div_ceil(side));
    let side = Vec2::splat(side as f32);
    let placement = Affine2::from_scale_angle_translation(side, 0.0, side / 2.0);
    let mut cells = LevelCells::new(size, GridShape::Square, placement)?;
    for layer in level.layer_instances.iter().flatten().rev() {
        let mut definitions = project.defs.layers.iter();
        let Some(definition) = definitions.find(|found| found.uid == layer.layer_def_uid) else {
            return Err(format!(
                "its layer {:?} has no definition in the project. Save the project again in LDtk",
                layer.identifier
            ));
        };
        if settings.ignores(definition) {
            continue;
        }
        let offset = vec2(
            layer.px_total_offset_x as f32,
            -(layer.px_total_offset_y as f32),
        );
        let mut reader = LayerReader {
            cells: &mut cells,
            settings,
            layer,
            definition,
            offset,
            side,
        };
        reader.read_grid(project)?;
        for entity in &layer.entity_instances {
            reader.read_entity(entity, level);
        }
    }
    Ok(cells.finish(Some(&settings.background)))
}

struct LayerReader<'a> {
    cells: &'a mut LevelCells,
    settings: &'a NavLdtkWorld,
    layer: &'a LayerInstance,
    definition: &'a LayerDefinition,
    /// The layer's offset in pixels, with y up.
    offset: Vec2,
    side: Vec2,
}

impl LayerReader<'_> {
    fn meaning(&mut self, item: Item, flip: TileFlip) -> Option<Meaning> {
        let tile = self.settings.tile_of(self.definition, item, flip)?;
        Some(self.cells.meaning(&tile, Strength::Collision))
    }

    /// Converts a rectangle in pixels, measured from the bottom left of the layer, to an outline.
    fn rectangle(&self, corner: Vec2, size: Vec2) -> Outline {
        let axial = |point| (point + self.offset) / self.side - 0.5;
        Outline::rectangle(axial(corner), axial(corner + size))
    }

    /// Paints the IntGrid values, and then the tiles that are drawn over them.
    fn read_grid(&mut self, project: &LdtkJson) -> Result<(), String> {
        let layer = self.layer;
        let (width, height, values) = (layer.c_wid, layer.c_hei, &layer.int_grid_csv);
        let is_whole =
            values.is_empty() || values.len() as i64 == i64::from(width) * i64::from(height);
        if layer.grid_size <= 0 || width <= 0 || !is_whole {
            return Err(format!(
                "its layer {:?} has {} values for {width}×{height} cells of {} pixels. Save the project again in LDtk",
                layer.identifier,
                values.len(),
                layer.grid_size
            ));
        }
        let mut known = HashMap::new();
        let mut squares = Vec::new();
        for (index, &value) in (0..).zip(values) {
            let meaning = known
                .entry(value)
                .or_insert_with(|| self.meaning(Item::Value(value), default()));
            squares.extend(meaning.map(|meaning| (ivec2(index % width, index / width), meaning)));
        }
        self.paint_squares(squares);

        let tileset = select::tileset(&project.defs, layer.tileset_def_uid);
        let mut known = HashMap::new();
        let mut squares = Vec::new();
        for tile in layer.grid_tiles.iter().chain(&layer.auto_layer_tiles) {
            let item = Item::Tile(tileset, tile.t);
            let flip = TileFlip {
                x: tile.f & 1 != 0,
                y: tile.f & 2 != 0,
                d: false,
            };
            let meaning = known
                .entry((tile.t, flip))
                .or_insert_with(|| self.meaning(item, flip));
            let square = tile.px.div_euclid(IVec2::splat(layer.grid_size));
            squares.extend(meaning.map(|meaning| (square, meaning)));
        }
        self.paint_squares(squares);
        Ok(())
    }

    /// Paints squares of the layer's own grid, whose rows count from the top. If several squares share a cell, a
    /// blocking square wins.
    fn paint_squares(&mut self, mut squares: Vec<(IVec2, Meaning)>) {
        squares.sort_by_key(|&(_, meaning)| self.cells.blocks(meaning));
        let size = Vec2::splat(self.layer.grid_size as f32);
        let are_cells = size == self.side && self.offset == Vec2::ZERO;
        for (square, meaning) in squares {
            // The loader aligns the last row with the level's bottom edge, even if the editor cuts that row short.
            let square = vec2(
                square.x as f32,
                self.layer.c_hei as f32 - 1.0 - square.y as f32,
            );
            if are_cells {
                self.cells.paint_cell(square.as_ivec2(), meaning);
            } else {
                self.cells
                    .paint(&self.rectangle(square * size, size), meaning);
            }
        }
    }

    fn read_entity(&mut self, entity: &EntityInstance, level: &Level) {
        let size = ivec2(entity.width, entity.height).as_vec2();
        let top_left = entity.px.as_vec2() - entity.pivot * size;
        let corner = vec2(top_left.x, level.px_hei as f32 - top_left.y - size.y);
        let outline = self.rectangle(corner, size);
        let item = Item::Entity {
            identifier: &entity.identifier,
            tags: &entity.tags,
        };
        if let Some(meaning) = self.meaning(item, default()) {
            self.cells.paint(&outline, meaning);
        }
        let mut selectors = self.settings.destinations.iter();
        if selectors.any(|selector| selector.matches(self.definition, item)) {
            self.cells.add_destination(name_of(entity), outline);
        }
    }
}

fn name_of(entity: &EntityInstance) -> &str {
    let mut fields = entity.field_instances.iter();
    let field = fields.find(|field| field.identifier.eq_ignore_ascii_case("name"));
    match field.map(|field| &field.value) {
        Some(FieldValue::String(Some(name))) if !name.is_empty() => name,
        _ => &entity.identifier,
    }
}
