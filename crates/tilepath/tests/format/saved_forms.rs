//! A saved form can gain versions in named and positional formats, and every earlier version still opens.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tilepath::saved_versioning::MARKER;
use tilepath::{SearchOptions, Tile, saved_struct};

/// A door as a release saved it before it had a form.
#[derive(Serialize)]
struct DerivedDoor {
    width: i32,
    open: bool,
}

#[derive(Debug, Default, PartialEq)]
struct FirstDoor {
    width: i32,
    open: bool,
}

saved_struct!(FirstDoor as "Door" {
    blank: Self::default(),
    marker: width = MARKER,
    version 1 { width: i32, open: bool }
});

#[derive(Debug, Default, PartialEq)]
struct SecondDoor {
    key: Option<u8>,
    open: bool,
    width: i32,
}

saved_struct!(SecondDoor as "Door" {
    blank: Self::default(),
    marker: width = MARKER,
    version 1 { width: i32, open: bool }
    version 2 { key: Option<u8> }
});

#[derive(Debug, Default, PartialEq)]
struct ThirdDoor {
    leaves: u8,
    key: Option<u8>,
    is_open: bool,
    span: i32,
    cache: u8,
}

saved_struct!(ThirdDoor as "Door" {
    blank: Self::default(),
    marker: span as "width" = MARKER,
    unsaved: [cache],
    version 1 { span as "width": i32, is_open as "open": bool }
    version 2 { key: Option<u8> } then lock
    version 3 { leaves: u8 } then count_leaves
});

fn lock(door: &mut ThirdDoor) {
    door.key = Some(1);
}

fn count_leaves(door: &mut ThirdDoor) {
    door.leaves = door.span as u8;
}

/// Reads a value as another type, in both kinds of format. The number after it shows that no byte too many is read.
fn reopen<T: DeserializeOwned + PartialEq + std::fmt::Debug>(value: &impl Serialize) -> T {
    let bytes = postcard::to_allocvec(&(value, 77_u8)).unwrap();
    let by_position: (T, u8) = postcard::from_bytes(&bytes).unwrap();
    let by_name: T = ron::from_str(&ron::to_string(value).unwrap()).unwrap();
    assert_eq!((&by_position.0, by_position.1), (&by_name, 77));
    by_name
}

fn third(key: Option<u8>, leaves: u8) -> ThirdDoor {
    ThirdDoor {
        leaves,
        key,
        is_open: true,
        span: 2,
        cache: 0,
    }
}

#[test]
fn each_version_opens_with_the_migrations_that_came_after_it() {
    let (width, open, key) = (2, true, Some(9));
    assert_eq!(third(Some(1), 2), reopen(&DerivedDoor { width, open }));
    assert_eq!(third(Some(1), 2), reopen(&FirstDoor { width, open }));
    assert_eq!(third(key, 2), reopen(&SecondDoor { width, open, key }));
    assert_eq!(
        third(None, 5),
        reopen(&ThirdDoor {
            cache: 8,
            ..third(None, 5)
        })
    );
}

#[test]
fn a_value_that_equals_the_marker_is_kept() {
    let door = FirstDoor {
        width: MARKER,
        open: true,
    };
    assert_eq!(door, reopen(&door));
    let tile = Tile::new("odd").with_weight(MARKER.into());
    assert_eq!(tile, reopen(&tile));
}

#[test]
fn a_later_version_is_refused() {
    let door = third(None, 5);
    let error = ron::from_str::<SecondDoor>(&ron::to_string(&door).unwrap()).unwrap_err();
    assert!(
        error.to_string().contains("`Door` has version 3"),
        "{error}"
    );
    assert!(postcard::from_bytes::<SecondDoor>(&postcard::to_allocvec(&door).unwrap()).is_err());
}

#[test]
fn named_fields_may_come_in_any_order() {
    for text in [
        "Door(leaves: 5, open: true, unknown: [1], version: 3, width: 2)",
        // A binary format with names, such as CBOR, has the marker too.
        "(width: -1414550609, open: true, version: 3, displaced: 2, key: None, leaves: 5)",
        "(displaced: 2, key: None, leaves: 5, open: true, version: 3, width: -1414550609)",
    ] {
        assert_eq!(ron::from_str(text), Ok(third(None, 5)), "{text}");
    }
}

#[test]
fn a_field_may_be_left_out_only_if_it_is_optional_or_has_a_default() {
    let error = ron::from_str::<FirstDoor>("(open: true)").unwrap_err();
    assert!(error.to_string().contains("`width`"), "{error}");
    let tile = r#"(name: "grass", collision: Passable, weight: 1.0, outside: false)"#;
    assert_eq!(ron::from_str(tile), Ok(Tile::new("grass")));
    assert_eq!(
        ron::from_str("(size: 2)"),
        Ok(SearchOptions::default().with_size(2))
    );
}

#[test]
fn a_kind_that_version_1_lists_twice_is_breakable_if_it_has_a_weight() {
    let text =
        r#"(allowed_kinds: ["wall", "wall", "reeds", "reeds"], kind_weights: [("wall", 30.0)])"#;
    let options = SearchOptions::default().with_allowed_kinds(["reeds"]);
    assert_eq!(
        ron::from_str(text),
        Ok(options.with_breakable_kind("wall", 30.0))
    );
}
