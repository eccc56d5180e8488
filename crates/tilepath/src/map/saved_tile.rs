//! A [`Tile`] in a saved world.
//!
//! Formats that go by position, such as postcard, can neither skip a field nor tell that one is missing. So in those
//! a tile keeps its first eight fields, and the later ones lie inside a variant of its collision.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Collision, NavEdge, Role, Tile, TileSide};

type Sides = Vec<(TileSide, NavEdge)>;

#[derive(Serialize, Deserialize)]
#[serde(remote = "Tile", rename = "Tile")]
struct ByName {
    name: String,
    collision: Collision,
    weight: f64,
    role: Option<Role>,
    outside: bool,
    accessible: Option<bool>,
    key: Option<String>,
    texture: Option<u32>,
    #[serde(default)]
    sides: Sides,
    #[serde(default)]
    opaque: Option<bool>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Tile")]
struct ByPosition {
    name: String,
    collision: CollisionAndMore,
    weight: f64,
    role: Option<Role>,
    outside: bool,
    accessible: Option<bool>,
    key: Option<String>,
    texture: Option<u32>,
}

#[derive(Serialize, Deserialize)]
enum CollisionAndMore {
    Passable,
    Wall,
    Block,
    Fence,
    Overlay,
    WithSides(Collision, Sides, Option<bool>),
}

impl Serialize for Tile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return ByName::serialize(self, serializer);
        }
        let Self {
            name,
            collision,
            weight,
            role,
            outside,
            accessible,
            key,
            texture,
            sides,
            opaque,
        } = self.clone();
        let collision = CollisionAndMore::WithSides(collision, sides, opaque);
        ByPosition {
            name,
            collision,
            weight,
            role,
            outside,
            accessible,
            key,
            texture,
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Tile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return ByName::deserialize(deserializer);
        }
        let ByPosition {
            name,
            collision,
            weight,
            role,
            outside,
            accessible,
            key,
            texture,
        } = ByPosition::deserialize(deserializer)?;
        let plain = |collision| (collision, Sides::new(), None);
        let (collision, sides, opaque) = match collision {
            CollisionAndMore::Passable => plain(Collision::Passable),
            CollisionAndMore::Wall => plain(Collision::Wall),
            CollisionAndMore::Block => plain(Collision::Block),
            CollisionAndMore::Fence => plain(Collision::Fence),
            CollisionAndMore::Overlay => plain(Collision::Overlay),
            CollisionAndMore::WithSides(collision, sides, opaque) => (collision, sides, opaque),
        };
        Ok(Self {
            name,
            collision,
            weight,
            role,
            outside,
            accessible,
            key,
            texture,
            sides,
            opaque,
        })
    }
}
