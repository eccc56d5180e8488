//! What a layer, a tile or an object means, by the selectors of a `NavTiledMap` and by its own properties.

use bevy_ecs_tiled::prelude::tiled::{
    self, LayerType, ObjectData, Properties, PropertyValue, TileData, Tileset,
};
use tilepath::{Collision, Tile};

use super::components::{NavTiledMap, Selector, TiledSelector};
use crate::sources::levels::{LevelCells, Strength};

/// Anything that has a class and properties.
#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Layer(&'a tiled::LayerData),
    Tile(&'a Tileset, u32, &'a TileData),
    Object(&'a ObjectData),
    CollisionShape(&'a ObjectData),
}

impl<'a> Item<'a> {
    fn class(self) -> &'a str {
        match self {
            Self::Layer(layer) => &layer.user_type,
            Self::Tile(.., tile) => &tile.user_type,
            Self::Object(object) | Self::CollisionShape(object) => &object.user_type,
        }
    }

    fn properties(self) -> &'a Properties {
        match self {
            Self::Layer(layer) => &layer.properties,
            Self::Tile(.., tile) => &tile.properties,
            Self::Object(object) | Self::CollisionShape(object) => &object.properties,
        }
    }

    /// Looks up a property. The name's case is ignored if there is no exact match, because files capitalise names in
    /// different ways.
    fn property(self, name: &str) -> Option<&'a PropertyValue> {
        let all = self.properties();
        let alike = all.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
        (all.get(name)).or_else(|| Some(alike.min_by_key(|&(key, _)| key)?.1))
    }

    fn label(self) -> String {
        match self {
            Self::Layer(layer) => format!("the layer {:?}", layer.name),
            Self::Tile(tileset, id, _) => format!("tile {id} of {:?}", tileset.name),
            Self::Object(object) => format!("object {}", object.id()),
            Self::CollisionShape(_) => "a collision shape".to_owned(),
        }
    }
}

fn text(value: &PropertyValue) -> Option<String> {
    match value {
        PropertyValue::BoolValue(value) => Some(value.to_string()),
        PropertyValue::FloatValue(value) => Some(value.to_string()),
        PropertyValue::IntValue(value) => Some(value.to_string()),
        PropertyValue::StringValue(value) => Some(value.trim().to_owned()),
        _ => None,
    }
}

fn is_false(value: &PropertyValue) -> bool {
    text(value).is_some_and(|text| matches!(&*text.to_lowercase(), "" | "0" | "false" | "no"))
}

fn collision(value: &PropertyValue) -> Option<Collision> {
    match &*text(value)?.to_lowercase() {
        _ if is_false(value) => Some(Collision::Passable),
        "passable" | "none" => Some(Collision::Passable),
        "true" | "1" | "yes" | "block" => Some(Collision::Block),
        "fence" => Some(Collision::Fence),
        "wall" => Some(Collision::Wall),
        "overlay" => Some(Collision::Overlay),
        _ => None,
    }
}

impl TiledSelector {
    fn matches(&self, item: Item) -> bool {
        match (&self.0, item) {
            (Selector::Layer(name), Item::Layer(layer)) => *name == layer.name,
            (Selector::Class(class), _) => class == item.class(),
            (Selector::Property(name), _) => item.property(name).is_some_and(|set| !is_false(set)),
            (Selector::PropertyValue(name, value), _) => {
                item.property(name).and_then(text).as_ref() == Some(value)
            }
            (Selector::Terrain(name), Item::Tile(tileset, id, _)) => {
                (tileset.wang_sets.iter()).any(|set| is_half_terrain(set, id, name))
            }
            (Selector::Tiles(name, ids), Item::Tile(tileset, id, _)) => {
                *name == tileset.name && ids.contains(&id)
            }
            (Selector::CollisionShapes, Item::CollisionShape(_)) => true,
            _ => false,
        }
    }
}

fn is_half_terrain(set: &tiled::WangSet, id: u32, name: &str) -> bool {
    let parts = set
        .wang_tiles
        .get(&id)
        .map_or([0; 8], |tile| tile.wang_id.0);
    let terrains = parts
        .iter()
        .filter_map(|&part| set.wang_colors.get(usize::from(part).checked_sub(1)?));
    let all = if set.wang_set_type == tiled::WangSetType::Mixed {
        8
    } else {
        4
    };
    2 * terrains.filter(|terrain| terrain.name == name).count() >= all
}

/// The combined settings of an item and of everything that contains it.
#[derive(Clone)]
pub(super) struct Verdict {
    pub(super) tile: Tile,
    pub(super) strength: Strength,
    pub(super) is_destination: bool,
    /// Whether a tile or an object was itself set not to block. A layer's setting does not disable collision shapes.
    pub(super) is_opened: bool,
    /// The classes that no selector or property covers. Their members may be in Tiled's project file, which no loader
    /// reads.
    pub(super) bare_classes: Vec<String>,
    /// Whether a selector has set the tile. The tile then keeps its kind, whatever the classes of the items inside are.
    has_own_kind: bool,
}

impl Default for Verdict {
    fn default() -> Self {
        Self {
            tile: Tile::new("floor"),
            strength: Strength::Plain,
            is_destination: false,
            is_opened: false,
            bare_classes: Vec::new(),
            has_own_kind: false,
        }
    }
}

impl Verdict {
    /// The initial settings of a tile's collision shapes.
    pub(super) fn blocking(&self) -> Self {
        Self {
            tile: self.tile.clone().with_collision(Collision::Block),
            strength: Strength::Collision,
            ..self.clone()
        }
    }

    /// Adds the settings of an item that is inside this item. Returns `None` if the item is ignored.
    pub(super) fn refine(
        &self,
        item: Item,
        settings: &NavTiledMap,
        cells: &mut LevelCells,
    ) -> Option<Self> {
        let mut verdict = self.clone();
        verdict.is_destination |= settings.destinations.iter().any(|one| one.matches(item));
        if let Some((_, tile)) = settings.rules.iter().rfind(|rule| rule.0.matches(item)) {
            verdict.set_tile(tile.clone()?, item);
            verdict.has_own_kind = true;
            return Some(verdict);
        }
        if !item.class().is_empty() {
            verdict.bare_classes.push(item.class().to_owned());
        }
        if !item.class().is_empty() && !verdict.has_own_kind {
            verdict.tile = Tile::new(item.class())
                .with_collision(self.tile.collision())
                .with_weight(self.tile.weight());
            verdict.strength = verdict.strength.max(Strength::Kind);
        }
        if let Err(cause) = verdict.read_properties(item) {
            cells.fault(format!("{} blocks, because {cause}", item.label()));
            return Some(verdict.blocking());
        }
        Some(verdict)
    }

    fn set_tile(&mut self, tile: Tile, item: Item) {
        let is_open = matches!(tile.collision(), Collision::Passable | Collision::Overlay);
        self.is_opened = is_open && !matches!(item, Item::Layer(_));
        (self.tile, self.strength) = (tile, Strength::Collision);
        self.bare_classes.clear();
    }

    fn read_properties(&mut self, item: Item) -> Result<(), String> {
        if let Some(value) = item.property("collision") {
            let words = "true, false, block, fence, wall, passable or overlay";
            let collision = collision(value)
                .ok_or_else(|| format!("its `collision` is {value:?}. Make it {words}"))?;
            self.set_tile(self.tile.clone().with_collision(collision), item);
        }
        if let Some(value) = item.property("weight") {
            let weight = text(value).and_then(|text| text.parse::<f64>().ok());
            let weight = (weight.filter(|weight| weight.is_finite()))
                .ok_or_else(|| format!("its `weight` is {value:?}. Make it a number"))?;
            self.tile = self.tile.clone().with_weight(weight);
            self.strength = self.strength.max(Strength::Weight);
            self.bare_classes.clear();
        }
        Ok(())
    }
}

/// Reports the selectors that match nothing, because a misspelt name would leave walls walkable. Every tile of a
/// tileset counts, even if the map does not use it.
pub(super) fn check_selectors(map: &tiled::Map, settings: &NavTiledMap, cells: &mut LevelCells) {
    let selectors = settings.rules.iter().map(|rule| &rule.0);
    let mut idle: Vec<_> = selectors.chain(&settings.destinations).collect();
    let mut says_collision = false;
    let mut visit = |item: Item| {
        idle.retain(|selector| !selector.matches(item));
        says_collision |=
            matches!(item, Item::CollisionShape(_)) || item.property("collision").is_some();
    };
    for tileset in map.tilesets() {
        for (id, tile) in tileset.tiles() {
            visit(Item::Tile(tileset, id, &tile));
            let shapes = tile.collision.iter().flat_map(|layer| layer.object_data());
            shapes.map(Item::CollisionShape).for_each(&mut visit);
        }
    }
    let mut layers: Vec<_> = map.layers().collect();
    let mut names = Vec::new();
    while let Some(layer) = layers.pop() {
        visit(Item::Layer(&layer));
        names.push(layer.name.clone());
        match layer.layer_type() {
            LayerType::Group(group) => layers.extend(group.layers()),
            LayerType::Objects(objects) => {
                objects.objects().for_each(|one| visit(Item::Object(&one)))
            }
            _ => {}
        }
    }
    for TiledSelector(selector) in idle {
        cells.fault(format!(
            "the selector {selector:?} matches nothing. The layers are {names:?}. \
             Check the selector's spelling and case"
        ));
    }
    if settings.rules.is_empty() && !says_collision {
        cells.fault(format!(
            "no tile blocks movement. Select the walls with `with_blocked`. The layers are {names:?}"
        ));
    }
}
