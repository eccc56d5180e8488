//! The saved forms of the plugin's types, and the migrations from their earlier versions.
//!
//! Both serde and Bevy's world serialization go through these forms, so a type's own fields are free to change. A
//! released version never changes: to save another field, add a version. The core's `saved` module has the macro.

mod characters;
mod maps;
#[cfg(feature = "serde")]
mod memory;
mod orders;
mod path;

/// Implements `Serialize` and `Deserialize` for an enum from the list of its saved variants.
///
/// Some formats save a variant's number, so a new variant goes last in this list. The enum's own order is free. To
/// rename a variant, keep its saved name with `#[serde(rename)]`.
macro_rules! saved_enum {
    ($type:ty { $($variants:tt)+ }) => {
        const _: () = {
            use ::core::result::Result;
            use ::serde::{Deserialize, Deserializer, Serialize, Serializer};

            type Working = $type;

            #[derive(Serialize, Deserialize)]
            #[serde(remote = "Working")]
            enum Saved { $($variants)+ }

            impl Serialize for Working {
                fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    Saved::serialize(self, to)
                }
            }

            impl<'de> Deserialize<'de> for Working {
                fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    Saved::deserialize(from)
                }
            }
        };
    };
}
use saved_enum;
