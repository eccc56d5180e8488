//! Writes and reads a struct by its list of saved fields, in any serde format. The plugin uses this too.
//!
//! Version 1 of a form has no version number, because the first releases wrote none. A later version is written as
//! follows:
//!
//! | Format | Fields |
//! |---|---|
//! | Text, such as RON or JSON | `version`, and then every field by name |
//! | Binary, such as postcard | The fields of version 1, `version`, `displaced`, and then the later fields |
//!
//! A binary format may identify fields by position, and then a reader cannot test whether `version` follows. So one
//! field of version 1 contains a *marker*, a value that no real save has there. That field's real value moves to
//! `displaced`.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeSeed, Error, IgnoredAny, IntoDeserializer, MapAccess, SeqAccess};
use serde::de::{Deserializer, Visitor};
use serde::ser::{SerializeStruct, Serializer};

/// The number used for markers. It is outside every map, and no weight, size or speed can be near it.
pub const MARKER: i32 = -1_414_550_609;

/// The saved form of a struct. [`saved_struct`](crate::saved_struct) implements it.
pub trait Form: Sized {
    const NAME: &str;
    /// The saved names of the fields in order, and then `version` and `displaced`.
    const NAMES: &[&str];
    /// The version that added each field.
    const SINCE: &[u32];
    /// The saved name of the field that holds the marker.
    const MARKED: &str;
    /// Whether a save with named fields may leave out those of version 1.
    const HAS_DEFAULTS: bool;

    /// The value that the saved fields are read into.
    fn blank() -> Self;
    fn marked() -> Self;
    fn is_marked(&self) -> bool;
    /// Writes the field `name` under `key`.
    fn write<S: SerializeStruct>(
        &self,
        name: &str,
        key: &'static str,
        out: &mut S,
    ) -> Result<(), S::Error>;
    fn read<'de, D: Deserializer<'de>>(&mut self, name: &str, from: D) -> Result<(), D::Error>;
    /// Runs the migrations of all versions after the one that was read.
    fn migrate(&mut self, version: u32);

    fn latest_version() -> u32 {
        Self::SINCE.last().copied().unwrap_or(1)
    }
}

/// The saved name of each field, with the version that added it.
fn fields<T: Form>() -> impl Iterator<Item = (&'static str, u32)> {
    T::NAMES.iter().copied().zip(T::SINCE.iter().copied())
}

pub fn serialize<T: Form, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    let (version, is_text) = (T::latest_version(), serializer.is_human_readable());
    let names_version = is_text && version > 1;
    // A value that happens to equal the marker must be displaced too, or a reader would mistake it for the marker.
    let marker = (!is_text && (version > 1 || value.is_marked())).then(T::marked);
    let count = T::SINCE.len() + usize::from(names_version) + 2 * usize::from(marker.is_some());
    let mut out = serializer.serialize_struct(T::NAME, count)?;
    if names_version {
        out.serialize_field("version", &version)?;
    }
    for (name, _) in fields::<T>().filter(|&(_, since)| since == 1) {
        let source = marker.as_ref().filter(|_| name == T::MARKED);
        source.unwrap_or(value).write(name, name, &mut out)?;
    }
    if marker.is_some() {
        out.serialize_field("version", &version)?;
        value.write(T::MARKED, "displaced", &mut out)?;
    }
    for (name, _) in fields::<T>().filter(|&(_, since)| since > 1) {
        value.write(name, name, &mut out)?;
    }
    out.end()
}

pub fn deserialize<'de, T: Form, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_struct(T::NAME, T::NAMES, FormVisitor(PhantomData))
}

fn check_version<T: Form, E: Error>(version: u32) -> Result<u32, E> {
    let (name, latest) = (T::NAME, T::latest_version());
    if (1..=latest).contains(&version) {
        return Ok(version);
    }
    Err(E::custom(format_args!(
        "this `{name}` has version {version}, and this release of Tilepath reads versions 1 to {latest}"
    )))
}

struct FormVisitor<T>(PhantomData<T>);

impl<'de, T: Form> Visitor<'de> for FormVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}", T::NAME)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<T, A::Error> {
        let read = |seq: &mut A, value: &mut T, name| {
            (seq.next_element_seed(Field(value, name))?).ok_or_else(|| Error::missing_field(name))
        };
        let (mut value, mut version) = (T::blank(), 1);
        for (name, _) in fields::<T>().filter(|&(_, since)| since == 1) {
            read(&mut seq, &mut value, name)?;
        }
        if value.is_marked() {
            let saved = seq
                .next_element()?
                .ok_or(A::Error::missing_field("version"))?;
            version = check_version::<T, A::Error>(saved)?;
            read(&mut seq, &mut value, T::MARKED)?;
        }
        for (name, _) in fields::<T>().filter(|(_, since)| (2..=version).contains(since)) {
            read(&mut seq, &mut value, name)?;
        }
        value.migrate(version);
        Ok(value)
    }

    /// The fields may come in any order, as some writers sort them.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        let (mut value, mut version, mut seen) = (T::blank(), 1, Vec::new());
        while let Some(key) = map.next_key_seed(Key(T::NAMES))? {
            match key {
                Some(name) if seen.contains(&name) => return Err(Error::duplicate_field(name)),
                Some("version") => version = check_version::<T, A::Error>(map.next_value()?)?,
                Some("displaced") => map.next_value_seed(Field(&mut value, T::MARKED))?,
                Some(name) if name != T::MARKED || !seen.contains(&"displaced") => {
                    map.next_value_seed(Field(&mut value, name))?;
                }
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
            seen.extend(key);
        }
        for (name, since) in fields::<T>() {
            // Only an `Option` can be read from `()`, and serde allows a missing `Option` field.
            if since == 1 && !T::HAS_DEFAULTS && !seen.contains(&name) {
                (value.read(name, ().into_deserializer()))
                    .map_err(|_: A::Error| A::Error::missing_field(name))?;
            }
        }
        value.migrate(version);
        Ok(value)
    }
}

/// Reads the named field into a value.
struct Field<'a, T>(&'a mut T, &'static str);

impl<'de, T: Form> DeserializeSeed<'de> for Field<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.0.read(self.1, deserializer)
    }
}

/// Reads a field's name, and looks it up among these names.
struct Key(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Option<&'static str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Key {
    type Value = Option<&'static str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        self.visit_bytes(name.as_bytes())
    }

    fn visit_bytes<E: Error>(self, name: &[u8]) -> Result<Self::Value, E> {
        Ok(self.0.iter().copied().find(|own| own.as_bytes() == name))
    }
}

/// Implements `Serialize` and `Deserialize` for a struct from the list of its saved fields.
///
/// ```text
/// saved_struct!(Door as "Gate" {              // `as` gives the saved name, where it differs.
///     blank: Self::new(0.0),                  // With `defaults:`, a text save may leave out any field.
///     marker: width = MARKER as f32,
///     unsaved: [cache],
///     version 1 { width: f32, is_open as "open": bool }
///     version 2 { key: Option<String> } then lock_closed_doors
/// });
/// ```
///
/// A field that a save lacks keeps its blank value. The function after `then` takes `&mut Self`, and migrates a value
/// that was read from an earlier version. `field: Type => function` reads a field by a function like [`Form::read`].
#[doc(hidden)]
#[macro_export]
macro_rules! saved_struct {
    ($type:ident $(as $type_name:literal)? {
        $start:ident: $blank:expr,
        marker: $marked:ident $(as $marked_name:literal)? = $marker:expr,
        $(unsaved: [$($unsaved:ident),+],)?
        $(version $version:literal {
            $($field:ident $(as $name:literal)?: $field_type:ty $(=> $reader:path)?),+ $(,)?
        } $(then $migration:ident)?)+
    }) => {
        #[doc(hidden)]
        impl $crate::saved_versioning::Form for $type {
            const NAME: &str = $crate::saved_struct!(@name $type $($type_name)?);
            const NAMES: &[&str] =
                &[$($($crate::saved_struct!(@name $field $($name)?),)+)+ "version", "displaced"];
            const SINCE: &[u32] = &[$($($crate::saved_struct!(@since $field $version),)+)+];
            const MARKED: &str = $crate::saved_struct!(@name $marked $($marked_name)?);
            const HAS_DEFAULTS: bool = $crate::saved_struct!(@has $start);

            fn blank() -> Self {
                $blank
            }

            fn marked() -> Self {
                let mut value = Self::blank();
                value.$marked = $marker;
                value
            }

            fn is_marked(&self) -> bool {
                self.$marked == $marker
            }

            fn write<S: ::serde::ser::SerializeStruct>(
                &self,
                name: &str,
                key: &'static str,
                out: &mut S,
            ) -> ::core::result::Result<(), S::Error> {
                // This fails to compile until a new field is listed as saved or as unsaved.
                let Self { $($($field,)+)+ $($($unsaved: _,)+)? } = self;
                match name {
                    $($($crate::saved_struct!(@name $field $($name)?) => {
                        out.serialize_field::<$field_type>(key, $field)
                    })+)+
                    _ => unreachable!("`{name}` is not a saved field"),
                }
            }

            fn read<'de, D: ::serde::Deserializer<'de>>(
                &mut self,
                name: &str,
                from: D,
            ) -> ::core::result::Result<(), D::Error> {
                match name {
                    $($($crate::saved_struct!(@name $field $($name)?) => {
                        $crate::saved_struct!(@read self $field from $($reader)?)
                    })+)+
                    _ => unreachable!("`{name}` is not a saved field"),
                }
            }

            fn migrate(&mut self, _version: u32) {
                $($(if _version < $version {
                    $migration(self);
                })?)+
            }
        }

        impl ::serde::Serialize for $type {
            fn serialize<S: ::serde::Serializer>(&self, to: S) -> ::core::result::Result<S::Ok, S::Error> {
                $crate::saved_versioning::serialize(self, to)
            }
        }

        impl<'de> ::serde::Deserialize<'de> for $type {
            fn deserialize<D: ::serde::Deserializer<'de>>(from: D) -> ::core::result::Result<Self, D::Error> {
                $crate::saved_versioning::deserialize(from)
            }
        }
    };
    (@name $own:ident) => { stringify!($own) };
    (@name $own:ident $saved:literal) => { $saved };
    (@since $field:ident $version:literal) => { $version };
    (@has blank) => { false };
    (@has defaults) => { true };
    (@read $value:ident $field:ident $from:ident) => {
        ::serde::Deserialize::deserialize($from).map(|saved| $value.$field = saved)
    };
    (@read $value:ident $field:ident $from:ident $reader:path) => { $reader($value, $from) };
}
