//! The *memory* of a character or a map: the private state that makes a loaded game move exactly as the saved game did.
//!
//! It is saved as bytes that only the same release can read. Any other release loads only the public components and
//! recomputes the rest, so the solvers may change freely between releases.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_bytes::{ByteBuf, Bytes};

use crate::components::{
    Body, CrowdMember, DiscBody, Exemptions, Intent, MapCrowd, MapState, MoveRecord, Planner, Seen,
    TileTrail,
};
use crate::map::NavMap;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

fn pack<E: ser::Error>(value: &impl Serialize) -> Result<ByteBuf, E> {
    let bytes = postcard::to_allocvec(value).map_err(E::custom)?;
    let packed = (RELEASE, crc32fast::hash(&bytes), Bytes::new(&bytes));
    postcard::to_allocvec(&packed)
        .map(ByteBuf::from)
        .map_err(E::custom)
}

/// Returns `None` for no bytes, and for those of another release.
fn unpack<T: DeserializeOwned, E: de::Error>(packed: &[u8]) -> Result<Option<T>, E> {
    if packed.is_empty() {
        return Ok(None);
    }
    // The solvers trust their state, and damage could make them panic.
    let (release, _, bytes) = postcard::from_bytes::<(&str, u32, &[u8])>(packed)
        .ok()
        .filter(|&(_, checksum, bytes)| checksum == crc32fast::hash(bytes))
        .ok_or_else(|| {
            E::custom("the pathfinding state in this save is damaged: its checksum is wrong")
        })?;
    Ok((release == RELEASE)
        .then(|| postcard::from_bytes(bytes).ok())
        .flatten())
}

/// Implements the serde traits as packed bytes. Each type derives the code for its fields with
/// `#[serde(remote = "Self")]`, which leaves the traits unimplemented.
macro_rules! saved_as_bytes {
    ($($type:ident),+) => {$(
        const _: () = {
            #[derive(Serialize)]
            struct Lent<'a>(#[serde(with = "Fields")] &'a $type);
            #[derive(Deserialize)]
            struct Owned(#[serde(with = "Fields")] $type);
            type Fields = $type;

            impl Serialize for $type {
                fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    pack(&Lent(self))?.serialize(to)
                }
            }

            impl<'de> Deserialize<'de> for $type {
                fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    Ok(unpack(&ByteBuf::deserialize(from)?)?.map_or_else(Self::default, |Owned(value)| value))
                }
            }
        };
    )+};
}

saved_as_bytes!(
    Body,
    CrowdMember,
    DiscBody,
    Exemptions,
    Intent,
    MapCrowd,
    MapState,
    MoveRecord,
    Planner,
    Seen,
    TileTrail
);

/// Packs a map's memory. A map that has not had a tick yet has no memory.
pub(super) fn of_map<E: ser::Error>(map: &NavMap) -> Result<ByteBuf, E> {
    map.changes.seen().map_or(Ok(ByteBuf::new()), |seen| {
        let history = map.grid().history(seen, map.obstacles.ids());
        pack(&(
            history,
            map.pose,
            &map.heights,
            &map.changes,
            &map.obstacles,
        ))
    })
}

pub(super) fn give_to_map<E: de::Error>(mut map: NavMap, packed: &[u8]) -> Result<NavMap, E> {
    if let Some(memory) = unpack(packed)? {
        let history;
        (history, map.pose, map.heights, map.changes, map.obstacles) = memory;
        map.grid_mut().resume(history);
        map.grid().catch_up(u32::MAX);
        map.changes.adopt(map.grid.get());
    }
    Ok(map)
}

#[cfg(test)]
mod tests {
    use serde::de::value::Error;

    use super::*;

    #[test]
    fn damaged_bytes_are_an_error_and_those_of_another_release_are_forgotten() {
        let mut packed = pack::<Error>(&(7_u32, 9_u32)).unwrap();
        assert_eq!(unpack::<_, Error>(&packed), Ok(Some((7_u32, 9_u32))));
        packed[1] ^= 8;
        assert_eq!(unpack::<(u32, u32), Error>(&packed), Ok(None));
        *packed.last_mut().unwrap() ^= 1;
        assert!(
            unpack::<(u32, u32), Error>(&packed)
                .unwrap_err()
                .to_string()
                .contains("damaged")
        );
    }
}
