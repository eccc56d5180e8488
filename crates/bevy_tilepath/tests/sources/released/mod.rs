//! What the releases saved. Every later release must open all of it whole.
//!
//! The folder `fixtures/saves_1` was written by commit 4db587a, and `fixtures/saves_2` by commit a964c00. The folder
//! `fixtures/saves_3` has version 2 of `SearchOptions` and of `Tile`, and `fixtures/saves_4` has what version 0.2
//! added. Files with the same stem hold the same data in different formats. Never edit one: add another.

mod additions;
mod first_form;
mod formats;
mod values;

use bevy::prelude::*;
use bevy::world_serialization::DynamicWorld;
use bevy::world_serialization::serde::{DynamicWorldSerializer, WorldDeserializer};
use bevy_tilepath::prelude::*;
use serde::Serialize;
use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_json::Value;

use crate::harness::Game;

const FIXTURES: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../bevy_tilepath/tests/fixtures"
);

#[derive(Clone, Copy, Debug)]
enum Format {
    Ron,
    Json,
    Postcard,
}

impl Format {
    const ALL: [Self; 3] = [Self::Ron, Self::Json, Self::Postcard];

    fn fixture(self, stem: &str) -> Vec<u8> {
        let extension = format!("{self:?}").to_lowercase();
        std::fs::read(format!("{FIXTURES}/{stem}.{extension}")).unwrap()
    }

    fn write(self, value: &impl Serialize) -> Vec<u8> {
        match self {
            Self::Ron => ron::to_string(value).unwrap().into_bytes(),
            Self::Json => serde_json::to_vec(value).unwrap(),
            Self::Postcard => postcard::to_allocvec(value).unwrap(),
        }
    }

    fn read_seed<'de, S: DeserializeSeed<'de>>(self, bytes: &'de [u8], seed: S) -> S::Value {
        match self {
            Self::Ron => (ron::Options::default().from_bytes_seed(bytes, seed)).unwrap(),
            Self::Json => {
                (seed.deserialize(&mut serde_json::Deserializer::from_slice(bytes))).unwrap()
            }
            Self::Postcard => {
                let mut reader = postcard::Deserializer::from_bytes(bytes);
                let value = seed.deserialize(&mut reader).unwrap();
                assert!(reader.finalize().unwrap().is_empty(), "bytes are left");
                value
            }
        }
    }

    fn read<T: DeserializeOwned>(self, bytes: &[u8]) -> T {
        self.read_seed(bytes, std::marker::PhantomData)
    }

    fn read_world(self, game: &Game, bytes: &[u8]) -> DynamicWorld {
        let reader = WorldDeserializer {
            type_registry: &game.world().resource::<AppTypeRegistry>().read(),
            load_from_path: &mut game.world().resource::<AssetServer>().clone(),
        };
        self.read_seed(bytes, reader)
    }

    fn write_world(self, game: &Game, world: &DynamicWorld) -> Vec<u8> {
        let registry = game.world().resource::<AppTypeRegistry>().read();
        self.write(&DynamicWorldSerializer::new(world, &registry))
    }
}

/// An app that knows every type in the fixtures.
fn new_game() -> Game {
    let assets = AssetPlugin {
        file_path: format!("{FIXTURES}/saves_1"),
        ..default()
    };
    let mut game = Game::with((assets, PathfindingPlugin::default()));
    game.register_type::<(Transform, Name, ChildOf, Children)>();
    game.register_type::<(GlobalTransform, TransformTreeChanged)>();
    values::register(&mut game);
    additions::register(&mut game);
    game
}

fn component<T: FromReflect + TypePath>(world: &DynamicWorld) -> T {
    let mut components = world.entities[0].components.iter();
    let found = components.find(|component| component.represents::<T>());
    T::from_reflect(&**found.unwrap()).unwrap()
}

/// Checks that a new save has every value of an old one in the same place. The new one may have more fields.
fn assert_keeps(new: &Value, old: &Value, place: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            let has_breakable_kinds = old.contains_key("breakable_kinds");
            for (name, old) in old {
                let place = format!("{place}.{name}");
                let value = new.get(name).unwrap_or_else(|| panic!("{place} is lost"));
                match name.as_str() {
                    "version" => assert!(value.as_u64() >= old.as_u64(), "{place}"),
                    "allowed_kinds" if !has_breakable_kinds => {
                        // The old save lists each breakable kind twice among the allowed ones.
                        let breakable = &new["breakable_kinds"];
                        let kinds = sorted_names(&[value, breakable, breakable]);
                        assert_eq!(kinds, sorted_names(&[old]), "{place}");
                    }
                    _ => assert_keeps(value, old, &place),
                }
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            for (index, (new, old)) in new.iter().zip(old).enumerate() {
                assert_keeps(new, old, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(new, old, "{place}"),
    }
}

fn sorted_names<'a>(lists: &[&'a Value]) -> Vec<&'a str> {
    let items = lists.iter().flat_map(|list| list.as_array().unwrap());
    let mut names: Vec<_> = items.map(|name| name.as_str().unwrap()).collect();
    names.sort_unstable();
    names
}
