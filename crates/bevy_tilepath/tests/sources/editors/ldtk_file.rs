//! Writes small LDtk projects, and loads them.

use bevy::prelude::*;
use bevy_ecs_ldtk::ldtk::*;
use bevy_ecs_ldtk::prelude::{
    LayerMetadata, LdtkSettings, LdtkWorldBundle, LevelSet, LevelSpawnBehavior,
};

use super::Project;
use crate::harness::Game;

const TILESET: i32 = 100;

/// Rows are top first with `/` between them. A digit is a value, and a space is 0.
fn digits(rows: &str) -> impl Iterator<Item = (IVec2, Option<i32>)> {
    (0..).zip(rows.split('/')).flat_map(|(y, row)| {
        (0..)
            .zip(row.chars())
            .map(move |(x, symbol)| (ivec2(x, y), symbol.to_digit(10).map(|digit| digit as i32)))
    })
}

fn layer(name: &str, kind: Type, grid_size: i32, rows: &str) -> LayerInstance {
    let size = digits(rows).last().unwrap().0 + 1;
    LayerInstance {
        identifier: name.to_owned(),
        layer_instance_type: kind,
        grid_size,
        c_wid: size.x,
        c_hei: size.y,
        ..default()
    }
}

fn placed_tiles(grid_size: i32, rows: &str) -> impl Iterator<Item = TileInstance> {
    digits(rows).filter_map(move |(cell, id)| {
        Some(TileInstance {
            px: cell * grid_size,
            t: id?,
            ..default()
        })
    })
}

/// Value 1 is called "wall", and 2 is called "marsh" and is in the group "wet".
pub fn int_grid(name: &str, grid_size: i32, rows: &str) -> LayerInstance {
    LayerInstance {
        int_grid_csv: digits(rows).map(|(_, value)| value.unwrap_or(0)).collect(),
        ..layer(name, Type::IntGrid, grid_size, rows)
    }
}

/// The loader makes a tilemap for each of these pictures.
pub fn with_auto_tiles(layer: LayerInstance, pictures: &[&str]) -> LayerInstance {
    LayerInstance {
        tileset_def_uid: Some(TILESET),
        auto_layer_tiles: pictures
            .iter()
            .flat_map(|rows| placed_tiles(layer.grid_size, rows))
            .collect(),
        ..layer
    }
}

/// Tile 7 has the tag "Solid".
pub fn tiles(name: &str, rows: &str) -> LayerInstance {
    LayerInstance {
        tileset_def_uid: Some(TILESET),
        grid_tiles: placed_tiles(16, rows).collect(),
        ..layer(name, Type::Tiles, 16, rows)
    }
}

/// Its pivot is at the middle of its bottom edge.
pub fn entity(identifier: &str, foot: IVec2, size: IVec2) -> EntityInstance {
    EntityInstance {
        identifier: identifier.to_owned(),
        pivot: vec2(0.5, 1.0),
        px: foot,
        width: size.x,
        height: size.y,
        ..default()
    }
}

pub fn entities(entity_instances: Vec<EntityInstance>) -> LayerInstance {
    LayerInstance {
        entity_instances,
        ..layer("Entities", Type::Entities, 16, " ")
    }
}

/// Layers are top first, and the last gives the size.
pub fn level(name: &str, (world_x, world_y): (i32, i32), layers: Vec<LayerInstance>) -> Level {
    let lowest = layers.last().unwrap();
    Level {
        identifier: name.to_owned(),
        iid: name.to_owned(),
        world_x,
        world_y,
        px_wid: lowest.c_wid * lowest.grid_size,
        px_hei: lowest.c_hei * lowest.grid_size,
        layer_instances: Some(layers),
        ..default()
    }
}

/// A project with the definitions that its levels need.
pub fn project(mut levels: Vec<Level>) -> LdtkJson {
    let tag = EnumTagValue {
        enum_value_id: "Solid".to_owned(),
        tile_ids: vec![7],
    };
    let tileset = TilesetDefinition {
        uid: TILESET,
        rel_path: Some("tiles.png".to_owned()),
        tile_grid_size: 16,
        enum_tags: vec![tag],
        ..default()
    };
    let mut defs = Definitions {
        tilesets: vec![tileset],
        ..default()
    };
    for (uid, level) in (0..).zip(&mut levels) {
        level.uid = uid;
        for layer in level.layer_instances.iter_mut().flatten() {
            let known = defs
                .layers
                .iter()
                .position(|other| other.identifier == layer.identifier);
            layer.layer_def_uid = known.unwrap_or(defs.layers.len()) as i32;
            defs.layers
                .extend(known.is_none().then(|| definition(layer)));
            for entity in &mut layer.entity_instances {
                entity.def_uid = defs.entities.len() as i32;
                entity.iid = entity.def_uid.to_string();
                defs.entities.push(EntityDefinition {
                    uid: entity.def_uid,
                    identifier: entity.identifier.clone(),
                    tags: entity.tags.clone(),
                    width: entity.width,
                    height: entity.height,
                    ..default()
                });
            }
        }
    }
    LdtkJson {
        defs,
        levels,
        default_grid_size: 16,
        ..default()
    }
}

fn definition(layer: &LayerInstance) -> LayerDefinition {
    let value = |(value, name): (i32, &str)| IntGridValueDefinition {
        value,
        identifier: Some(name.to_owned()),
        group_uid: value,
        ..default()
    };
    let values = [(1, "wall"), (2, "marsh")]
        .into_iter()
        .filter(|_| layer.layer_instance_type == Type::IntGrid);
    let wet = IntGridValueGroupDefinition {
        uid: 2,
        identifier: Some("wet".to_owned()),
        color: None,
    };
    LayerDefinition {
        uid: layer.layer_def_uid,
        identifier: layer.identifier.clone(),
        purple_type: layer.layer_instance_type,
        grid_size: layer.grid_size,
        tileset_def_uid: layer.tileset_def_uid,
        int_grid_values: values.map(value).collect(),
        int_grid_values_groups: vec![wet],
        ..default()
    }
}

pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

impl Game {
    pub fn use_world_positions(&mut self) {
        self.insert_resource(LdtkSettings {
            level_spawn_behavior: LevelSpawnBehavior::UseWorldTranslation {
                load_level_neighbors: false,
            },
            ..default()
        });
    }

    pub fn load_ldtk(&mut self, name: &str, levels: &[&str], extra: impl Bundle) -> Entity {
        let ldtk_handle = self.assets().load(name.to_owned()).into();
        let map = self.spawn((
            LdtkWorldBundle {
                ldtk_handle,
                ..default()
            },
            extra,
        ));
        self.select_levels(map, levels);
        map
    }

    /// Returns once the loader has spawned the levels' layers, and a tick has passed.
    pub fn select_levels(&mut self, map: Entity, levels: &[&str]) {
        self.entity(map)
            .insert(LevelSet::from_iids(levels.iter().copied()));
        self.tick_until(|game| !game.all::<LayerMetadata>().is_empty());
        self.ticks(3);
    }
}

/// A project of one level.
pub fn load(layers: Vec<LayerInstance>, extra: impl Bundle) -> (Game, Entity) {
    let project = Project::with(
        "one.ldtk",
        &json(&project(vec![level("One", (0, 0), layers)])),
    );
    let mut game = project.game();
    let map = game.load_ldtk("one.ldtk", &["One"], extra);
    (game, map)
}
