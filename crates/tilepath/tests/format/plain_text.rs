//! `NavGrid::from_ascii`.

use tilepath::NavGrid;

use crate::{at, encodings};

const CLEAN: &str = "..#\n19.\n";

#[test]
fn the_last_row_is_the_bottom_and_digits_are_weights() {
    let grid = NavGrid::from_ascii(CLEAN).unwrap();
    let row = |y| [0, 1, 2, 3].map(|x| grid.weight(at(x, y, 0)));
    assert_eq!(row(1), [Some(1.0), Some(1.0), None, None]);
    assert_eq!(row(0), [Some(1.0), Some(9.0), Some(1.0), None]);
}

#[test]
fn layout_and_comments_are_ignored() {
    for text in [
        "..#\n19.",
        "\n\n    ..#  \n \n\t19.\t\n\n",
        "// a map\n..# // top\n19.//é",
    ] {
        assert_eq!(
            NavGrid::from_ascii(text),
            NavGrid::from_ascii(CLEAN),
            "{text:?}"
        );
    }
}

#[test]
fn every_encoding_and_line_end_reads_alike() {
    let clean = NavGrid::from_ascii(CLEAN).unwrap();
    for (name, bytes) in encodings(CLEAN) {
        assert_eq!(
            NavGrid::from_ascii_bytes(&bytes).as_ref(),
            Ok(&clean),
            "{name}"
        );
    }
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (text, expected) in [
        ("...\n  .x.", "line 2, column 4: 'x' is not a tile"),
        ("..0", "line 1, column 3: '0' is not a tile"),
        (". .", "line 1, column 2: ' ' is not a tile"),
        ("\u{a0}.█", "line 1, column 3: '█' is not a tile"),
        ("../..", "line 1, column 3: '/' is not a tile"),
        (
            "...\n\n..",
            "line 3, column 3: this row is 2 wide, but the rows above are 3 wide",
        ),
        ("..\n...", "line 2, column 3: this row is 3 wide"),
        (" \n// nothing\n", "line 1, column 1: the map is empty"),
    ] {
        let error = NavGrid::from_ascii(text).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{text:?}: {error}");
    }
}
