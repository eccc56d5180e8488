//! A saved Bevy world may spell out the path of any reflected type. Where a type has no saved form of its own, the
//! world also spells out its fields or variants. None of these may change, wherever the type moves.
#![cfg(feature = "bevy_reflect_0_19")]

use bevy_reflect_0_19::{GetTypeRegistration, ReflectDeserialize, ReflectSerialize};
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
        saved_names::<TileSide>(),
        "tilepath::map::edge::TileSide: East NorthEast North NorthWest West SouthWest South \
         SouthEast"
    );
    assert_eq!(
        saved_names::<Heuristic>(),
        "tilepath::query::options::Heuristic: None Manhattan Diagonal"
    );
    assert_eq!(
        saved_names::<RouteOutcome>(),
        "tilepath::query::route::RouteOutcome: Found Partial Unreachable TargetBlocked \
         OutOfBounds GaveUp InvalidOptions"
    );
}

#[test]
fn structs_with_private_fields_keep_their_paths_and_are_saved_by_their_forms() {
    fn check<T: Typed + GetTypeRegistration>(path: &str) {
        assert_eq!(T::type_path(), path);
        let registration = T::get_type_registration();
        assert!(registration.contains::<ReflectSerialize>(), "{path}");
        assert!(registration.contains::<ReflectDeserialize>(), "{path}");
    }
    check::<Link>("tilepath::map::link::Link");
    check::<NavEdge>("tilepath::map::edge::NavEdge");
    check::<SearchOptions>("tilepath::query::options::SearchOptions");
    check::<Tile>("tilepath::map::tile::Tile");
}
