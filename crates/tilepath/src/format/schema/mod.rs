//! A saved map, field for field. Every map ever saved must keep opening.
//!
//! Versions 2 and 3 add fields to the ends of some records. For those records, the parameter `V` is the newest version
//! whose fields are included.

mod error;
mod grid;
mod load;
mod parts;
mod save;

#[cfg(feature = "ron")]
pub(super) use error::{PathSegment, SchemaError};
pub(super) use parts::{LATEST, Version};
use parts::{List, Row, TileTable, since};

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::map::limits::{MAX_FLOORS, MAX_LAYERS, MAX_SIDE};
use crate::{Collision, GridShape, LinkKind, LinkTravel, Role, TileSide};

/// Declares a record that refuses unknown fields and leaves its `optional` ones out at their defaults.
///
/// `skip_serializing_if` would leave them out of binary formats too, which could then not be read back.
macro_rules! record {
    ($(#[$derive:meta])? $name:ident $([$($parameters:tt)*] [$($arguments:tt)*])? as $saved:literal {
        $($(#[$meta:meta])* $need:ident $field:ident: $type:ty,)*
    }) => {
        #[derive(Deserialize)]
        $(#[$derive])?
        #[serde(rename = $saved, deny_unknown_fields)]
        pub(super) struct $name $(<$($parameters)*>)? {
            $($(#[$meta])* pub(super) $field: $type,)*
        }

        impl $(<$($parameters)*>)? Serialize for $name $(<$($arguments)*>)? {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let all = !serializer.is_human_readable();
                $(let $field = record!(@known $need) && (all || record!(@kept $need self.$field));)*
                let mut fields = serializer.serialize_struct($saved, 0 $(+ usize::from($field))*)?;
                $(if $field {
                    fields.serialize_field(stringify!($field), &self.$field)?;
                })*
                fields.end()
            }
        }
    };
    (@known since_2) => { V >= 2 };
    (@known since_3) => { V >= 3 };
    (@known $need:ident) => { true };
    (@kept since_2 $value:expr) => { !is_default(&$value) };
    (@kept since_3 $value:expr) => { !is_default(&$value) };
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

record!(MapFile['a, const V: u32]['a, V] as "NavGrid" {
    required version: Version,
    #[serde(default)] optional shape: GridShape,
    required tiles: TileTable<V>,
    #[serde(borrow)] required floors: List<FloorEntry<'a, V>, MAX_FLOORS>,
    #[serde(default)] list overrides: Vec<OverrideEntry>,
    #[serde(default)] list rooms: Vec<LabelEntry>,
    #[serde(default)] list exits: Vec<LabelEntry>,
    #[serde(default)] list links: Vec<LinkEntry<V>>,
    #[serde(default, deserialize_with = "since::<2, V, _, _>")] since_2 edges: Vec<EdgeEntry>,
});

impl MapFile<'_, LATEST> {
    const FIELDS: &'static [&'static str] = &[
        "version",
        "shape",
        "tiles",
        "floors",
        "overrides",
        "rooms",
        "exits",
        "links",
        "edges",
    ];
}

record!(TileEntry[const V: u32][V] as "Tile" {
    /// The tile's own character if left out, so that two unnamed tiles are two kinds.
    optional name: Option<String>,
    #[serde(default)] optional collision: Collision,
    optional weight: Option<f64>,
    optional role: Option<Role>,
    #[serde(default)] optional outside: bool,
    optional accessible: Option<bool>,
    optional key: Option<String>,
    optional texture: Option<u32>,
    #[serde(default, deserialize_with = "since::<2, V, _, _>")] since_2 sides: Vec<SideEntry>,
    #[serde(default, deserialize_with = "since::<2, V, _, _>")] since_2 opaque: Option<bool>,
});

record!(FloorEntry['a, const V: u32]['a, V] as "Floor" {
    #[serde(default)] optional name: String,
    #[serde(borrow)] required layers: List<Layer<'a>, MAX_LAYERS>,
    /// The `(x, y)` of the bottom left cell.
    #[serde(default, deserialize_with = "since::<2, V, _, _>")] since_2 origin: (i32, i32),
});

/// The ways in which an edge may be crossed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum EdgeKind {
    Wall,
    Open,
    OneWay,
    OneWayBack,
}

record!(#[derive(PartialEq)] EdgeEntry as "Edge" {
    required from: At,
    required to: At,
    required kind: EdgeKind,
    #[serde(default)] optional cost: f64,
    optional key: Option<String>,
    optional opaque: Option<bool>,
});

record!(#[derive(PartialEq)] SideEntry as "Side" {
    required side: TileSide,
    required kind: EdgeKind,
    #[serde(default)] optional cost: f64,
    optional key: Option<String>,
    optional opaque: Option<bool>,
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
    /// The cell lost its role after it was named, so loading does not check the role.
    #[serde(default)] optional detached: bool,
});

record!(LinkEntry[const V: u32][V] as "Link" {
    #[serde(default)] optional name: String,
    required kind: LinkKind,
    required stops: Vec<At>,
    optional cost: Option<f64>,
    #[serde(default)] optional one_way: bool,
    optional key: Option<String>,
    optional enabled: Option<bool>,
    /// A stop's cell lost its role after the link was added, so loading does not check the roles.
    #[serde(default)] optional detached: bool,
    #[serde(default, deserialize_with = "since::<3, V, _, _>")] since_3 travel: LinkTravel,
    #[serde(default, deserialize_with = "since::<3, V, _, _>")] since_3 pause: Option<f32>,
});
