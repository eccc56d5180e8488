//! Files as people and their editors save them read as the clean file does.

use tilepath::NavGrid;

use crate::{VERSION_1, encodings, fixture};

#[test]
fn every_encoding_and_line_end_reads_alike() {
    for (name, bytes) in encodings(VERSION_1) {
        assert_eq!(NavGrid::from_ron_bytes(&bytes), Ok(fixture()), "{name}");
    }
}

#[test]
fn a_mistake_has_the_same_place_in_every_encoding() {
    let text = VERSION_1.replace("≈#D## ", "≈#x## ");
    for (name, bytes) in encodings(&text) {
        let error = NavGrid::from_ron_bytes(&bytes).unwrap_err();
        assert_eq!(
            error.to_string(),
            "line 23, column 17: no tile is defined for 'x'",
            "{name}"
        );
    }
}

#[test]
fn other_spellings_read_alike() {
    for (clean, typed) in [
        ("// Every", "\u{feff}// Every"),
        ("weight: 2.0", "weight: 2"),
        ("weight: 2.0", "weight: 2."),
        ("weight: 2.0", "weight: 2.001"),
        ("weight: 2.0", "weight: Some(2.0)"),
        ("'?': ()", "'?': (role: None, weight: 1,)"),
        ("\n", "\n\n \t\n"),
        ("\n", " // it's a \"comment\" (café\n"),
        ("\n", " /* one /* in */ another */\n"),
        ("\n    ", "\n\t"),
        (": ", ":"),
        ("\"#####\"", "r\"#####\""),
        ("≈", "\\u{2248}"),
        (
            "(\n    version",
            "#![enable(implicit_some)]\nNavGrid(\n    version",
        ),
        ("],\n)\n", "]\n) // the end"),
    ] {
        let text = VERSION_1.replace("\r\n", "\n");
        assert!(text.contains(clean), "{clean:?}");
        let read = NavGrid::from_ron(&text.replace(clean, typed));
        assert_eq!(read, Ok(fixture()), "{typed:?}");
    }
}

#[test]
fn fields_may_come_in_any_order() {
    let text = r#"(floors: [(layers: [[".."]])], tiles: {'.': (name: "floor")}, version: 1)"#;
    assert_eq!(
        NavGrid::from_ron(text).unwrap(),
        NavGrid::new(2, 1).unwrap()
    );
}

#[test]
fn bytes_that_are_not_text_are_refused_where_they_start() {
    for (bytes, place) in [
        (&b"(\n  // caf\xe9\n)"[..], (2, 9)),
        (b"\x89PNG\r\n", (1, 1)),
        (b"\xff\xfe(\0\n\0\0\xd8)\0", (2, 1)),
        (b"\xff\xfe(\0)", (1, 2)),
        (b"\xff\xfe\0\0(\0\0\0", (1, 1)),
        // UTF-16 with no byte-order mark.
        (b"(\0)\0", (1, 2)),
        (b"\0(\0)", (1, 1)),
    ] {
        let error = NavGrid::from_ron_bytes(bytes).unwrap_err();
        assert_eq!((error.line(), error.column()), place, "{bytes:?}");
        assert!(error.cause().contains("save the file as UTF-8"), "{error}");
    }
}

#[test]
fn a_replacement_character_that_was_typed_is_text() {
    let text = VERSION_1.replace("// Every", "// \u{fffd} Every");
    assert_ne!(text, VERSION_1);
    assert_eq!(NavGrid::from_ron_bytes(text.as_bytes()), Ok(fixture()));
}
