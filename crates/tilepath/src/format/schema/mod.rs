//! Version 1 of a saved map, field for field. Every map ever saved in it must keep opening.

mod error;
mod load;
mod parts;
mod save;

#[cfg(feature = "ron")]
pub(super) use error::{PathSegment, SchemaError};
pub(super) use parts::Version;
use parts::{List, Row, TileTable};

use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::map::limits::{MAX_FLOORS, MAX_LAYERS, MAX_SIDE};
use crate::{Collision, GridShape, LinkKind, NavGrid, Role};

/// Saves a map with the fields of a `*.nav.ron` file.
impl Serialize for NavGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        MapFile::of(self).serialize(serializer)
    }
}

/// Restores a map, with all the checks that a `*.nav.ron` file gets.
impl<'de> Deserialize<'de> for NavGrid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let file = MapFile::deserialize(deserializer)?;
        file.into_grid().map_err(de::Error::custom)
    }
}

/// Declares a record that refuses unknown fields and leaves its `optional` ones out at their defaults.
///
/// `skip_serializing_if` would leave them out of binary formats too, which could then not be read back.
macro_rules! record {
    ($name:ident $(<$text:lifetime>)? as $saved:literal {
        $($(#[$meta:meta])* $need:ident $field:ident: $type:ty,)*
    }) => {
        #[derive(Deserialize)]
        #[serde(rename = $saved, deny_unknown_fields)]
        pub(super) struct $name $(<$text>)? {
            $($(#[$meta])* pub(super) $field: $type,)*
        }

        impl $(<$text>)? Serialize for $name $(<$text>)? {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let all = !serializer.is_human_readable();
                $(let $field = all || record!(@kept $need self.$field);)*
                let mut fields = serializer.serialize_struct($saved, 0 $(+ usize::from($field))*)?;
                $(if $field {
                    fields.serialize_field(stringify!($field), &self.$field)?;
                })*
                fields.end()
            }
        }
    };
    (@kept required $value:expr) => { true };
    (@kept optional $value:expr) => { !is_default(&$value) };
    (@kept list $value:expr) => { !$value.is_empty() };
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// `(x, y, floor)`.
type At = (i32, i32, u16);
/// Rows, top first.
type Layer<'a> = List<Row<'a>, { MAX_SIDE as usize }>;

record!(MapFile<'a> as "NavGrid" {
    required version: Version,
    #[serde(default)] optional shape: GridShape,
    required tiles: TileTable,
    #[serde(borrow)] required floors: List<FloorEntry<'a>, MAX_FLOORS>,
    #[serde(default)] list overrides: Vec<OverrideEntry>,
    #[serde(default)] list rooms: Vec<LabelEntry>,
    #[serde(default)] list exits: Vec<LabelEntry>,
    #[serde(default)] list links: Vec<LinkEntry>,
});

record!(TileEntry as "Tile" {
    /// The tile's own character if left out, so that two unnamed tiles are two kinds.
    optional name: Option<String>,
    #[serde(default)] optional collision: Collision,
    optional weight: Option<f64>,
    optional role: Option<Role>,
    #[serde(default)] optional outside: bool,
    optional accessible: Option<bool>,
    optional key: Option<String>,
    optional texture: Option<u32>,
});

record!(FloorEntry<'a> as "Floor" {
    #[serde(default)] optional name: String,
    #[serde(borrow)] required layers: List<Layer<'a>, MAX_LAYERS>,
});

record!(OverrideEntry as "Override" {
    required at: At,
    optional weight: Option<f64>,
    optional blocked: Option<bool>,
    optional key: Option<String>,
});

record!(LabelEntry as "Name" {
    required name: String,
    required at: At,
    /// The cell has lost its role, and that is no mistake.
    #[serde(default)] optional detached: bool,
});

record!(LinkEntry as "Link" {
    #[serde(default)] optional name: String,
    required kind: LinkKind,
    required stops: Vec<At>,
    optional cost: Option<f64>,
    #[serde(default)] optional one_way: bool,
    optional key: Option<String>,
    optional enabled: Option<bool>,
    /// A stop's cell has lost its role, and that is no mistake.
    #[serde(default)] optional detached: bool,
});
