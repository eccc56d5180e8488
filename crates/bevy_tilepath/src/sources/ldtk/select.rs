//! What the selectors of a `NavLdtkWorld` match.

use std::borrow::Cow;

use bevy_ecs_ldtk::ldtk::{Definitions, LayerDefinition, LdtkJson, TilesetDefinition, Type};
use bevy_ecs_tilemap::prelude::TileFlip;
use tilepath::Tile;

use super::components::{LdtkSelector, NavLdtkWorld, Selector};
use crate::sources::writer::flipped;

/// One thing in a layer.
#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Value(i32),
    Tile(Option<&'a TilesetDefinition>, i32),
    Entity {
        identifier: &'a str,
        tags: &'a [String],
    },
}

impl LdtkSelector {
    pub(super) fn matches(&self, layer: &LayerDefinition, item: Item) -> bool {
        match (&self.0, item) {
            (Selector::Layer(_), Item::Value(0)) => false,
            // The auto-tiles of an IntGrid layer only illustrate its values, and spill over into other cells.
            (Selector::Layer(_), Item::Tile(..)) if layer.purple_type == Type::IntGrid => false,
            (Selector::Layer(name), _) => *name == layer.identifier,
            (Selector::Value(name, wanted), Item::Value(value)) => {
                *name == layer.identifier && *wanted == value
            }
            (Selector::NamedValue(name), Item::Value(value)) => {
                names_of(layer, value).any(|other| other == name)
            }
            (Selector::Tag(tag), Item::Tile(Some(tileset), id)) => (tileset.enum_tags.iter())
                .any(|other| other.enum_value_id == *tag && other.tile_ids.contains(&id)),
            (Selector::Tag(tag), Item::Entity { tags, .. }) => tags.contains(tag),
            (Selector::Entity(name), Item::Entity { identifier, .. }) => name == identifier,
            _ => false,
        }
    }

    /// Whether this selector could match anything in this layer of some level.
    fn can_match(&self, layer: &LayerDefinition, defs: &Definitions) -> bool {
        let values = layer.int_grid_values.iter().map(|value| value.value);
        let values = values.chain((layer.purple_type == Type::IntGrid).then_some(0));
        let tileset = tileset(defs, layer.tileset_def_uid.or(layer.auto_tileset_def_uid));
        let tags = tileset.into_iter().flat_map(|tileset| &tileset.enum_tags);
        let tiles = tags.flat_map(|tag| tag.tile_ids.first());
        let entities = (defs.entities.iter()).filter(|_| layer.purple_type == Type::Entities);
        let mut items = (values.map(Item::Value))
            .chain(tiles.map(|&id| Item::Tile(tileset, id)))
            .chain(entities.map(|entity| Item::Entity {
                identifier: &entity.identifier,
                tags: &entity.tags,
            }));
        self.names(layer) || items.any(|item| self.matches(layer, item))
    }

    fn names(&self, layer: &LayerDefinition) -> bool {
        matches!(&self.0, Selector::Layer(name) if *name == layer.identifier)
    }
}

/// The identifiers of a value and of its group.
fn names_of(layer: &LayerDefinition, value: i32) -> impl Iterator<Item = &String> {
    let found = (layer.int_grid_values.iter()).filter(move |other| other.value == value);
    found.flat_map(|value| {
        let mut groups = layer.int_grid_values_groups.iter();
        let group = groups.find(|group| group.uid == value.group_uid);
        (value.identifier.iter()).chain(group.and_then(|group| group.identifier.as_ref()))
    })
}

pub(super) fn tileset(defs: &Definitions, uid: Option<i32>) -> Option<&TilesetDefinition> {
    defs.tilesets.iter().find(|found| Some(found.uid) == uid)
}

impl NavLdtkWorld {
    pub(super) fn ignores(&self, layer: &LayerDefinition) -> bool {
        let rule = self.rules.iter().rfind(|rule| rule.0.names(layer));
        rule.is_some_and(|(_, tile)| tile.is_none())
    }

    pub(super) fn tile_of(
        &self,
        layer: &LayerDefinition,
        item: Item,
        flip: TileFlip,
    ) -> Option<Cow<'_, Tile>> {
        let matching = self.rules.iter().filter(|rule| rule.0.matches(layer, item));
        // `max_by_key` returns the last of several equal rules.
        let (selector, tile) = matching.max_by_key(|rule| !rule.0.names(layer))?;
        // Sides that are set for a whole layer do not flip with a tile's image.
        let flip = if selector.names(layer) {
            TileFlip::default()
        } else {
            flip
        };
        Some(flipped(tile.as_ref()?, flip, false))
    }

    /// The side of a cell, in pixels. It depends only on the project, so it is the same for all levels.
    pub(super) fn cell_size_in(&self, project: &LdtkJson) -> u32 {
        let counts = |layer: &&LayerDefinition| {
            let mut rules = self.rules.iter().filter(|(_, tile)| tile.is_some());
            layer.purple_type != Type::Entities
                && !self.ignores(layer)
                && rules.any(|rule| rule.0.can_match(layer, &project.defs))
        };
        let layers = project.defs.layers.iter().filter(counts);
        let sizes = layers.map(|layer| layer.grid_size.unsigned_abs());
        (self.cell_size)
            .or_else(|| sizes.reduce(greatest_common_divisor))
            .unwrap_or(project.default_grid_size.unsigned_abs())
    }

    /// Reports the selectors that match nothing, because a misspelt name would leave walls walkable.
    pub(super) fn faults_in(&self, defs: &Definitions) -> Vec<String> {
        let layers: Vec<_> = defs.layers.iter().map(|layer| &layer.identifier).collect();
        let is_idle = |selector: &&LdtkSelector| {
            !(defs.layers.iter()).any(|layer| selector.can_match(layer, defs))
        };
        let selectors = self.rules.iter().map(|rule| &rule.0);
        let idle = selectors.chain(&self.destinations).filter(is_idle);
        let mut faults: Vec<_> = idle
            .map(|idle| {
                format!(
                    "the selector {:?} matches nothing. The layers are {layers:?}. \
                     Check the selector's spelling and case",
                    idle.0
                )
            })
            .collect();
        if self.rules.is_empty() {
            faults.push(format!(
                "nothing blocks movement. Select the walls with `with_blocked`. The layers are {layers:?}"
            ));
        }
        faults
    }
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}
