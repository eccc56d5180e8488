//! The parts of the schema that check a limit while they are parsed, or avoid a copy.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{FloorEntry, Layer, TileEntry};
use crate::map::limits::MAX_TILES;

/// The known format versions. Any other version is refused as soon as it is read.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(in crate::format) enum Version {
    One = 1,
    Two = 2,
    Three = 3,
}

pub(in crate::format) const LATEST: u32 = Version::Three as u32;

impl From<Version> for u32 {
    fn from(version: Version) -> Self {
        version as Self
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            0 => Err("there is no version 0: write `version: 1`".to_owned()),
            1 => Ok(Self::One),
            2 => Ok(Self::Two),
            3 => Ok(Self::Three),
            _ => Err(format!(
                "this map is version {version}, which is newer than the version {LATEST} that this \
                 release reads: update Tilepath"
            )),
        }
    }
}

/// Reads a field that version `ADDED` added. In a record of an earlier version it takes up no bytes.
pub(super) fn since<
    'de,
    const ADDED: u32,
    const V: u32,
    T: Default + Deserialize<'de>,
    D: Deserializer<'de>,
>(
    deserializer: D,
) -> Result<T, D::Error> {
    if V < ADDED {
        return Ok(T::default());
    }
    T::deserialize(deserializer)
}

/// One row of a layer, borrowed from the input where the format allows.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(in crate::format) struct Row<'a>(#[serde(borrow)] pub(in crate::format) Cow<'a, str>);

/// An item whose number in a map is limited.
trait Counted {
    const PLURAL: &'static str;
}

impl Counted for Row<'_> {
    const PLURAL: &'static str = "rows";
}

impl Counted for Layer<'_> {
    const PLURAL: &'static str = "layers";
}

impl<const V: u32> Counted for FloorEntry<'_, V> {
    const PLURAL: &'static str = "floors";
}

fn too_many<E: Error>(what: &str, limit: usize) -> E {
    E::custom(format_args!("too many {what}: the limit is {limit}"))
}

/// A list that stops the parser once it is longer than `MAX`.
#[derive(Serialize)]
#[serde(transparent)]
pub(in crate::format) struct List<T, const MAX: usize>(pub(in crate::format) Vec<T>);

impl<'de, T: Counted + Deserialize<'de>, const MAX: usize> Deserialize<'de> for List<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Items<T, const MAX: usize>(PhantomData<T>);

        impl<'de, T: Counted + Deserialize<'de>, const MAX: usize> Visitor<'de> for Items<T, MAX> {
            type Value = List<T, MAX>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "a list of {}", T::PLURAL)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
                let mut items = Vec::new();
                while let Some(item) = seq.next_element()? {
                    if items.len() == MAX {
                        return Err(too_many(T::PLURAL, MAX));
                    }
                    items.push(item);
                }
                Ok(List(items))
            }
        }

        deserializer.deserialize_seq(Items(PhantomData))
    }
}

/// The tiles by symbol. Unlike a map type, it keeps their order and keeps duplicates, so that they can be reported.
pub(in crate::format) struct TileTable<const V: u32>(
    pub(in crate::format) Vec<(char, TileEntry<V>)>,
);

impl<const V: u32> Serialize for TileTable<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(symbol, tile)| (symbol, tile)))
    }
}

impl<'de, const V: u32> Deserialize<'de> for TileTable<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<const V: u32>;

        impl<'de, const V: u32> Visitor<'de> for Entries<V> {
            type Value = TileTable<V>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a map from characters to tiles")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<TileTable<V>, A::Error> {
                let mut entries = Vec::new();
                while let Some(entry) = map.next_entry()? {
                    if entries.len() == MAX_TILES {
                        return Err(too_many("tiles", MAX_TILES));
                    }
                    entries.push(entry);
                }
                Ok(TileTable(entries))
            }
        }

        deserializer.deserialize_map(Entries)
    }
}
