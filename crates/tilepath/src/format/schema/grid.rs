//! `Serialize` and `Deserialize` for a map, in text and in binary formats.
//!
//! A binary format may have no field names. There the version, which comes first, says which fields follow.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, U32Deserializer};
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{LATEST, MapFile, Version};
use crate::NavGrid;

/// Saves a map with the fields of a `*.nav.ron` file.
impl Serialize for NavGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Version::needed_by(self) {
            Version::One => MapFile::<1>::of(self).serialize(serializer),
            Version::Two => MapFile::<2>::of(self).serialize(serializer),
            Version::Three => MapFile::<3>::of(self).serialize(serializer),
        }
    }
}

/// Restores a map, with all the checks that a `*.nav.ron` file gets.
impl<'de> Deserialize<'de> for NavGrid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return read::<LATEST, D>(deserializer);
        }
        deserializer.deserialize_struct("NavGrid", MapFile::<LATEST>::FIELDS, BinaryMap)
    }
}

fn read<'de, const V: u32, D: Deserializer<'de>>(deserializer: D) -> Result<NavGrid, D::Error> {
    let file = MapFile::<V>::deserialize(deserializer)?;
    file.into_grid().map_err(Error::custom)
}

struct BinaryMap;

impl<'de> Visitor<'de> for BinaryMap {
    type Value = NavGrid;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<NavGrid, A::Error> {
        read::<LATEST, _>(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rest: A) -> Result<NavGrid, A::Error> {
        let version = rest.next_element()?;
        let fields = SeqAccessDeserializer::new(Fields { version, rest });
        match version {
            Some(Version::Three) => read::<3, _>(fields),
            Some(Version::Two) => read::<2, _>(fields),
            _ => read::<1, _>(fields),
        }
    }
}

/// A map's fields, with the version that has been read put back before the rest.
struct Fields<A> {
    version: Option<Version>,
    rest: A,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Fields<A> {
    type Error = A::Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, A::Error> {
        match self.version.take() {
            Some(version) => seed
                .deserialize(U32Deserializer::new(version.into()))
                .map(Some),
            None => self.rest.next_element_seed(seed),
        }
    }
}
