//! Saved Bevy worlds spell out the path of each reflected type and the names of its fields and
//! variants, private ones included. None of them may change, wherever the type moves.
#![cfg(feature = "bevy_reflect_0_19")]

use bevy_reflect_0_19::{TypeInfo, Typed};
use tilepath::{
    Collision, GridShape, Heuristic, Link, LinkKind, NavEdge, NavPos, Role, RouteOutcome,
    SearchOptions, Tile, TileSide,
};

/// A type's path, followed by the names of its fields or variants.
fn saved_names<T: Typed>() -> String {
    let names = match T::type_info() {
        TypeInfo::Struct(info) => info.field_names(),
        TypeInfo::Enum(info) => info.variant_names(),
        other => panic!("{other:?} is neither a struct nor an enum"),
    };
    format!("{}: {}", T::type_path(), names.join(" "))
}

#[test]
fn reflected_types_keep_the_names_that_saves_hold() {
    assert_eq!(
        saved_names::<LinkKind>(),
        "tilepath::map::link::LinkKind: Stairs Elevator Portal"
    );
    assert_eq!(
        saved_names::<Link>(),
        "tilepath::map::link::Link: name kind stops cost one_way key enabled"
    );
    assert_eq!(
        saved_names::<NavPos>(),
        "tilepath::map::pos::NavPos: x y floor"
    );
    assert_eq!(
        saved_names::<GridShape>(),
        "tilepath::map::shape::GridShape: Square Staggered HexRows HexOddRows HexEvenRows \
         HexColumns HexOddColumns HexEvenColumns"
    );
    assert_eq!(
        saved_names::<Collision>(),
        "tilepath::map::tile::Collision: Passable Wall Block Fence Overlay"
    );
    assert_eq!(
        saved_names::<Role>(),
        "tilepath::map::tile::Role: Door ExitDoor Stairs Elevator Room"
    );
    assert_eq!(
        saved_names::<Tile>(),
        "tilepath::map::tile::Tile: name collision weight role outside accessible key texture \
         sides opaque"
    );
    assert_eq!(
        saved_names::<NavEdge>(),
        "tilepath::map::edge::NavEdge: forward backward cost key opaque"
    );
    assert_eq!(
        saved_names::<TileSide>(),
        "tilepath::map::edge::TileSide: East NorthEast North NorthWest West SouthWest South \
         SouthEast"
    );
    assert_eq!(
        saved_names::<Heuristic>(),
        "tilepath::query::options::Heuristic: None Manhattan Diagonal"
    );
    assert_eq!(
        saved_names::<SearchOptions>(),
        "tilepath::query::options::SearchOptions: heuristic diagonals max_steps \
         accessible_only no_outside prefer_elevator max_floor_changes nearest within size \
         smoothing keys kind_weights forbidden_kinds allowed_kinds only_kinds"
    );
    assert_eq!(
        saved_names::<RouteOutcome>(),
        "tilepath::query::route::RouteOutcome: Found Partial Unreachable TargetBlocked \
         OutOfBounds GaveUp InvalidOptions"
    );
}
