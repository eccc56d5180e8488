//! Reading what was written gives an equal map, in a file and through serde.

use serde::{Deserialize, Serialize};
use tilepath::{NavGrid, Tile};

use crate::{at, fixture};

/// Checks a file, RON as Bevy writes a scene, and a binary format that has no field names.
pub fn check(grid: &NavGrid) {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Scene {
        maps: Vec<Option<NavGrid>>,
        after: u32,
    }

    let text = grid.to_ron();
    let read = NavGrid::from_ron(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(&read, grid, "{text}");
    assert_eq!(read.to_ron(), text);
    assert_eq!(read.destinations(), grid.destinations(), "{text}");

    let scene = Scene {
        maps: vec![Some(read)],
        after: 7,
    };
    let nested = ron::ser::to_string_pretty(&scene, Default::default()).unwrap();
    assert_eq!(ron::from_str::<Scene>(&nested).unwrap(), scene, "{nested}");
    let bytes = postcard::to_allocvec(&scene).unwrap();
    assert_eq!(
        postcard::from_bytes::<Scene>(&bytes).unwrap(),
        scene,
        "{text}"
    );
}

#[test]
fn every_field_is_kept() {
    check(&fixture());
}

#[test]
fn a_map_with_no_floors_is_kept() {
    check(&NavGrid::default());
}

#[test]
fn obstacles_are_not_saved() {
    let mut grid = NavGrid::new(2, 1).unwrap();
    grid.add_obstacle([at(0, 0, 0)]);
    assert!(
        NavGrid::from_ron(&grid.to_ron())
            .unwrap()
            .is_walkable(at(0, 0, 0))
    );
}

#[test]
fn a_file_has_a_line_for_each_row_and_entry_and_no_needless_escapes() {
    let mut grid = NavGrid::new(3, 2).unwrap();
    grid.define_tile('\'', Tile::new("Zoë's lawn").with_weight(1.5))
        .unwrap();
    grid.set_tile(at(0, 1, 0), 0, Some('\'')).unwrap();
    grid.set_blocked(at(2, 0, 0), true).unwrap();
    let expected = r#"(
    version: 1,
    tiles: {
        '.': (name: "floor"),
        '\'': (name: "Zoë's lawn", weight: 1.5),
    },
    floors: [
        (layers: [
            [
                "'..",
                "...",
            ],
        ]),
    ],
    overrides: [
        (at: (2, 0, 0), blocked: true),
    ],
)
"#;
    assert_eq!(grid.to_ron(), expected);
}

#[test]
fn what_serde_writes_is_a_map_file() {
    let text = ron::to_string(&fixture()).unwrap();
    assert_eq!(NavGrid::from_ron(&text), Ok(fixture()));
}

#[test]
fn serde_makes_the_same_checks_and_names_the_field() {
    let text = r#"(version: 1, tiles: {'.': ()}, floors: [(layers: [["..", ".x"]])])"#;
    let error = ron::from_str::<NavGrid>(text).unwrap_err().to_string();
    assert!(
        error.ends_with("map.floors[0].layers[0][1][1]: no tile is defined for 'x'"),
        "{error}"
    );
}
