//! Orders and their targets.

use bevy::prelude::*;
use tilepath::saved_versioning::MARKER;
use tilepath::{NavPos, saved_struct};

use super::saved_enum;
use crate::components::{GroupKey, Progress, Relation, Repeat, Slot, Target, TargetPos, Waypoints};

saved_struct!(TargetPos {
    blank: Self::any_of([]),
    marker: targets as "aims" = vec![Target::Wander(f64::from(MARKER), 0)],
    version 1 { targets as "aims": Vec<Target>, assumed_floor: Option<u16> }
    version 2 { group: Option<GroupKey> }
});

saved_struct!(GroupKey {
    blank: Self::default(),
    marker: pace = Some(MARKER as f32),
    version 1 { settings: u64, pace: Option<f32> }
});

saved_enum!(Target {
    Point(Vec2, Option<u16>),
    Tile(NavPos),
    Entity(#[serde(with = "entity_bits")] Entity, Option<u16>),
    Destination(String),
    Point3d(Vec3, Option<u16>),
    Rect(NavPos, UVec2),
    Thing(Vec<Target>, Relation),
    Wander(f64, u64),
    Waypoints(Waypoints),
    Slot(Slot),
    WanderRound(f64, u64, NavPos),
    Queue(Vec<Target>),
    Along(Vec<NavPos>),
});

saved_enum!(Relation { On, Beside, Within { least: f32, most: Option<f32>, in_sight: bool }, Behind(u32) });

saved_struct!(Waypoints {
    blank: Self::default(),
    marker: stops = vec![vec![Target::Wander(f64::from(MARKER), 0)]],
    version 1 { stops: Vec<Vec<Target>>, repeat: Repeat, progress: Progress }
    version 2 { rest: f32 }
});

saved_enum!(Repeat {
    Never,
    Loop,
    ToAndFro
});

saved_struct!(Progress {
    blank: Self::default(),
    marker: index = MARKER as u32,
    version 1 { index: u32, is_reached: bool, is_returning: bool, passed: u32 }
    version 2 { rested: f32 }
});

saved_struct!(Slot {
    blank: Self::default(),
    marker: tile = NavPos::new(MARKER, 0),
    version 1 { tile: NavPos, centre: NavPos, pace: Option<f32>, facing: Option<Vec2> }
});

/// Saves an entity as Bevy does. Bevy's own code for that needs its `serialize` feature, which may be off.
mod entity_bits {
    use bevy::ecs::entity::Entity;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(entity: &Entity, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_u64(entity.to_bits())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Entity, D::Error> {
        let entity = Entity::try_from_bits(u64::deserialize(from)?);
        entity.ok_or_else(|| Error::custom("this number is not the id of an entity"))
    }
}
