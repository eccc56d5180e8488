//! The saved forms of the core's structs, and the migrations from their earlier versions.
//!
//! A released version never changes. To save another field, add a version. A map has a separate schema in `format`.
//! `NavPos` and the public enums derive their forms, because the public API already fixes their shapes.

#[cfg(feature = "unstable_serde")]
pub mod shared;
#[doc(hidden)]
pub mod versioning;

use serde::{Deserialize, Deserializer};

use crate::saved_struct;
use crate::{Collision, Heuristic, Link, LinkKind, LinkTravel, NavEdge, NavPos, Role};
use crate::{CornerCutting, ObstacleId, SearchOptions, Tile, TileSide};
use versioning::MARKER;

saved_struct!(SearchOptions {
    defaults: Self::default(),
    marker: size = MARKER as u32,
    version 1 {
        heuristic: Option<Heuristic>,
        diagonals: bool,
        max_steps: Option<u32>,
        accessible_only: bool,
        no_outside: bool,
        prefer_elevator: bool,
        max_floor_changes: Option<u32>,
        nearest: bool,
        within: u32,
        size: u32,
        smoothing: bool,
        keys: Vec<String>,
        kind_weights: Vec<(String, f64)>,
        forbidden_kinds: Vec<String>,
        allowed_kinds: Vec<String>,
        only_kinds: Vec<String>,
    }
    version 2 { breakable_kinds: Vec<String> } then split_off_breakable_kinds
    version 3 { blocked_cells: Vec<NavPos>, allowed_cells: Vec<NavPos>, own_obstacle: Option<ObstacleId> }
    version 4 {
        zones_of_control: Vec<NavPos>,
        pass_through_cells: Vec<NavPos>,
        extra_costs: Vec<(NavPos, f64)>,
        diagonal_cost: f64,
        corner_cutting: CornerCutting,
        fewest_turns: bool,
    }
});

/// Version 1 lists a breakable kind twice in a row among the allowed kinds.
fn split_off_breakable_kinds(options: &mut SearchOptions) {
    for run in std::mem::take(&mut options.allowed_kinds).chunk_by(String::eq) {
        let kind = run[0].clone();
        // A kind that has no weight cannot be breakable. It is listed twice because the game passed it twice, and the
        // first release kept duplicates.
        if run.len() > 1 && options.kind_weights().any(|(other, _)| other == kind) {
            options.breakable_kinds.push(kind);
        } else {
            options.allowed_kinds.push(kind);
        }
    }
}

saved_struct!(Tile {
    blank: Self::new(""),
    marker: weight = f64::from(MARKER),
    version 1 {
        name: String,
        collision: Collision => read_collision,
        weight: f64,
        role: Option<Role>,
        outside: bool,
        accessible: Option<bool>,
        key: Option<String>,
        texture: Option<u32>,
    }
    version 2 { sides: Vec<(TileSide, NavEdge)>, opaque: Option<bool> }
});

/// In binary formats, the second release wrote a tile's sides and opacity inside a sixth variant of its collision.
/// A sixth variant of [`Collision`] itself therefore needs a field in a new version.
fn read_collision<'de, D: Deserializer<'de>>(tile: &mut Tile, from: D) -> Result<(), D::Error> {
    #[derive(Deserialize)]
    enum SavedCollision {
        Passable,
        Wall,
        Block,
        Fence,
        Overlay,
        WithSides(Collision, Vec<(TileSide, NavEdge)>, Option<bool>),
    }
    tile.collision = match SavedCollision::deserialize(from)? {
        SavedCollision::Passable => Collision::Passable,
        SavedCollision::Wall => Collision::Wall,
        SavedCollision::Block => Collision::Block,
        SavedCollision::Fence => Collision::Fence,
        SavedCollision::Overlay => Collision::Overlay,
        SavedCollision::WithSides(collision, sides, opaque) => {
            (tile.sides, tile.opaque) = (sides, opaque);
            collision
        }
    };
    Ok(())
}

saved_struct!(NavEdge {
    blank: Self::wall(),
    marker: cost = f64::from(MARKER),
    version 1 { forward: bool, backward: bool, cost: f64, key: Option<String>, opaque: Option<bool> }
});

saved_struct!(Link {
    blank: Self::new("", LinkKind::Portal, []),
    marker: cost = f64::from(MARKER),
    version 1 {
        name: String,
        kind: LinkKind,
        stops: Vec<NavPos>,
        cost: f64,
        one_way: bool,
        key: Option<String>,
        enabled: bool,
    }
    version 2 { travel: LinkTravel, pause: Option<f32> }
});
