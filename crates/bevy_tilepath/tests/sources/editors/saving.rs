//! What a game puts on its maps and layers, as a release saved it.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::world_serialization::serde::WorldDeserializer;
use bevy_tilepath::prelude::*;

use crate::harness::{Game, at};

#[test]
fn saved_selectors_chunks_and_sides_load_as_they_were() {
    let marsh = || Tile::new("marsh").with_weight(4.0);
    let link = || Link::new("Jump", LinkKind::Portal, [at(0, 0), at(3, 1)]);
    let tiled = NavTiledMap::default()
        .with_blocked(TiledSelector::layer("Walls"))
        .with_blocked(TiledSelector::collision_shapes())
        .with_blocked(TiledSelector::terrain("Water"))
        .with_blocked(TiledSelector::tiles("Rocks", [3, 4]))
        .with_tile(TiledSelector::class("marsh"), marsh())
        .with_tile(TiledSelector::property_value("wet", true), marsh())
        .with_ignored(TiledSelector::property("decal"))
        .with_destinations(TiledSelector::layer("Shops"))
        .with_background(marsh())
        .with_link(link());
    let ldtk = NavLdtkWorld::default()
        .with_blocked(LdtkSelector::layer("Collisions"))
        .with_blocked(LdtkSelector::tag("Solid"))
        .with_tile(LdtkSelector::value("Collisions", 2), marsh())
        .with_ignored(LdtkSelector::named_value("Ladder"))
        .with_destinations(LdtkSelector::entity("Shop"))
        .with_background(marsh())
        .with_cell_size(8)
        .with_link(link());
    let chunks = NavChunks::default()
        .with_fixed_origin()
        .with_cells_per_tick(4096);
    let gate = NavEdge::one_way().with_cost(2.0).with_key("brass");
    let tile = NavTile(marsh().with_side(TileSide::North, gate).with_opaque(true));

    let mut game = Game::with((AssetPlugin::default(), PathfindingPlugin::default()));
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let reader = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut game.world().resource::<AssetServer>().clone(),
    };
    let saved = ron::Options::default()
        .from_str_seed(include_str!("../../fixtures/saves_2/sources.ron"), reader);
    let mut ids = EntityHashMap::default();
    saved
        .unwrap()
        .write_to_world(game.world_mut(), &mut ids)
        .unwrap();
    let entity = *ids.values().next().unwrap();
    assert_eq!((game.get(entity), game.get(entity)), (&tiled, &ldtk));
    assert_eq!((game.get(entity), game.get(entity)), (&chunks, &tile));
}
