//! Saves what an `Arc` holds, for `#[serde(with)]`. Serde's `rc` feature would do the same, but for every crate of a game.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Writes the value once for each of its owners.
pub fn serialize<T: Serialize + ?Sized, S: Serializer>(
    value: &Option<Arc<T>>,
    to: S,
) -> Result<S::Ok, S::Error> {
    value.as_deref().serialize(to)
}

/// Reads a separate copy of the value for each owner.
pub fn deserialize<'de, T: ?Sized, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<Arc<T>>, D::Error>
where
    Box<T>: Deserialize<'de>,
{
    Ok(Option::<Box<T>>::deserialize(from)?.map(Arc::from))
}
