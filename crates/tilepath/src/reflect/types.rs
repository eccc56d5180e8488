//! The types as Bevy's inspectors see them.
//!
//! A struct with private fields is saved through its form in `saved`. Bevy copies a loaded value field by field, so
//! every saved field must be reflected here. Saves hold the numbers of the enums' variants, so a new variant goes last.

use super::bevy_reflect::{self, ReflectDeserialize, ReflectSerialize, impl_reflect};
use crate::{
    Collision, CornerCutting, GridShape, Heuristic, Link, LinkKind, LinkTravel, NavEdge, NavPos,
    Role, RouteOutcome, SearchOptions, Tile, TileSide,
};

/// The closure fails to compile if a variant is left out, which Bevy would find only by a panic.
macro_rules! reflect_enum {
    ($path:literal, $name:ident: $($variant:ident),+) => {
        impl_reflect!(#[type_path = $path] enum $name { $($variant),+ });
        const _: fn($name) = |($($name::$variant)|+)| {};
    };
}

reflect_enum!("tilepath::map::edge", TileSide: East, NorthEast, North, NorthWest, West, SouthWest, South, SouthEast);
reflect_enum!("tilepath::map::link", LinkKind: Stairs, Elevator, Portal);
reflect_enum!("tilepath::map::link", LinkTravel: Instant, Walked, ByGame);
reflect_enum!("tilepath::map::shape", GridShape:
    Square, Staggered, HexRows, HexOddRows, HexEvenRows, HexColumns, HexOddColumns, HexEvenColumns);
reflect_enum!("tilepath::map::tile", Collision: Passable, Wall, Block, Fence, Overlay);
reflect_enum!("tilepath::map::tile", Role: Door, ExitDoor, Stairs, Elevator, Room);
reflect_enum!("tilepath::terrain::step", CornerCutting: Never, PastOneWall, Always);
reflect_enum!("tilepath::query::options", Heuristic: None, Manhattan, Diagonal);
reflect_enum!("tilepath::query::route", RouteOutcome:
    Found, Partial, Unreachable, TargetBlocked, OutOfBounds, GaveUp, InvalidOptions);

impl_reflect!(
    #[type_path = "tilepath::map::pos"]
    struct NavPos {
        x: i32,
        y: i32,
        floor: u16,
    }
);

impl_reflect!(
    #[type_path = "tilepath::map::tile"]
    #[reflect(Serialize, Deserialize)]
    struct Tile {
        name: String,
        collision: Collision,
        weight: f64,
        role: Option<Role>,
        outside: bool,
        accessible: Option<bool>,
        key: Option<String>,
        texture: Option<u32>,
        sides: Vec<(TileSide, NavEdge)>,
        opaque: Option<bool>,
    }
);

impl_reflect!(
    #[type_path = "tilepath::map::edge"]
    #[reflect(Serialize, Deserialize)]
    struct NavEdge {
        forward: bool,
        backward: bool,
        cost: f64,
        key: Option<String>,
        opaque: Option<bool>,
    }
);

impl_reflect!(
    #[type_path = "tilepath::map::link"]
    #[reflect(Serialize, Deserialize)]
    struct Link {
        name: String,
        kind: LinkKind,
        stops: Vec<NavPos>,
        cost: f64,
        one_way: bool,
        key: Option<String>,
        enabled: bool,
        travel: LinkTravel,
        pause: Option<f32>,
    }
);

impl_reflect!(
    #[type_path = "tilepath::query::options"]
    #[reflect(Serialize, Deserialize)]
    struct SearchOptions {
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
        breakable_kinds: Vec<String>,
        only_kinds: Vec<String>,
        #[reflect(ignore, clone)]
        own_obstacle: Option<crate::ObstacleId>,
        blocked_cells: Vec<NavPos>,
        allowed_cells: Vec<NavPos>,
        zones_of_control: Vec<NavPos>,
        pass_through_cells: Vec<NavPos>,
        extra_costs: Vec<(NavPos, f64)>,
        diagonal_cost: f64,
        corner_cutting: CornerCutting,
        fewest_turns: bool,
    }
);
