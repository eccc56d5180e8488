//! Finds where in the text a value starts, by parsing up to it again.
//!
//! Only a file with a mistake is parsed again, and the schema does not have to store positions.

use std::cell::Cell;
use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::PathSegment;

/// The byte at which the value at the end of `path` starts.
pub(super) fn offset(text: &str, path: &[PathSegment]) -> Option<usize> {
    let mut parser = ron::Deserializer::from_str_with_options(text, &super::options()).ok()?;
    let found = &Cell::new(false);
    Seek { path, found }.deserialize(&mut parser).err()?;
    let rest = parser.remainder();
    let inside = match path.last() {
        Some(&PathSegment::Cell(index)) => offset_in_string(rest, index),
        _ => 0,
    };
    found.get().then_some(text.len() - rest.len() + inside)
}

/// Where the character of this index is in the string literal that `literal` starts with.
fn offset_in_string(literal: &str, index: usize) -> usize {
    let raw = literal.starts_with('r');
    let mut rest = literal.split_once('"').map_or(literal, |(_, rest)| rest);
    for _ in 0..index {
        let length = match rest.as_bytes() {
            [b'\\', b'u', ..] if !raw => rest.find('}').map_or(0, |brace| brace + 1),
            [b'\\', b'x', ..] if !raw => 4,
            [b'\\', ..] if !raw => 2,
            _ => 1,
        };
        rest = &rest[rest.ceil_char_boundary(length)..];
    }
    literal.len() - rest.len()
}

/// Follows a path, and fails at its end so that the parser stays there.
#[derive(Clone, Copy)]
struct Seek<'a> {
    path: &'a [PathSegment],
    found: &'a Cell<bool>,
}

impl Seek<'_> {
    fn deeper(self) -> Self {
        let path = &self.path[1..];
        Self { path, ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if let [] | [PathSegment::Cell(_)] = self.path {
            self.found.set(true);
            return Err(D::Error::custom("found"));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list, a map or a record")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<(), A::Error> {
        if let PathSegment::Item(index) = self.path[0] {
            for _ in 0..index {
                seq.next_element::<IgnoredAny>()?;
            }
            seq.next_element_seed(self.deeper())?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        match self.path[0] {
            PathSegment::Field(field) => {
                while map.next_key::<String>()?.is_some_and(|key| key != field) {
                    map.next_value::<IgnoredAny>()?;
                }
            }
            PathSegment::Item(index) | PathSegment::Cell(index) => {
                for _ in 0..index {
                    map.next_entry::<IgnoredAny, IgnoredAny>()?;
                }
                // An error about a whole entry points at its key.
                if self.path.len() == 1 {
                    return map.next_key_seed(self.deeper()).map(drop);
                }
                map.next_key::<IgnoredAny>()?;
            }
        }
        map.next_value_seed(self.deeper())
    }
}
