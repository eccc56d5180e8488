//! Files as people save and name them, and the Moving AI map reader.

use std::fs::File;

use crate::{Folder, HOUSE, YARD, YARD_SCEN};

fn as_saved(text: &str) -> [Vec<u8>; 6] {
    let text = text.replace("\r\n", "\n");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        format!("\n// café\n{}", text.replace('\n', " // a note\n\n  ")).into(),
    ]
}

#[test]
fn maps_read_alike_however_they_are_saved_and_named() {
    for (name, clean) in [("A.NAV.RON", HOUSE), ("A.MAP", YARD), ("A.Txt", ".#\n.5\n")] {
        let args = format!("route {name} --from 0,0 --to 1,0");
        let expected = Folder::new().with(name, clean).run(&args).out;
        for bytes in as_saved(clean) {
            let run = Folder::new().with(name, &bytes).run(&args);
            assert_eq!(
                (run.status, &run.out),
                (0, &expected),
                "{name}: {}",
                run.err
            );
        }
    }
}

#[test]
fn scenarios_read_alike_however_they_are_saved() {
    for bytes in as_saved(YARD_SCEN) {
        let run = Folder::new()
            .with("A.SCEN", bytes)
            .run("scen yard.map A.SCEN");
        assert!(run.out.contains("10 rows: 9 matched"), "{run:?}");
    }
}

#[test]
fn bytes_that_are_not_text_are_refused_where_they_start() {
    for (bytes, place) in [
        (&b"\n// caf\xe9\n"[..], "line 2, column 7"),
        (b"\xff\xfet\0\0\xd8y\0", "line 1, column 2"),
        // UTF-16 with no byte-order mark.
        (b"t\0y\0", "line 1, column 2"),
        (b"\0t\0y", "line 1, column 1"),
    ] {
        for (name, command) in [
            ("bad.map", "check"),
            ("bad.txt", "check"),
            ("bad.nav.ron", "check"),
            ("bad.scen", "scen yard.map"),
        ] {
            let run = Folder::new()
                .with(name, bytes)
                .run(&format!("{command} {name}"));
            run.assert_refused(&format!(
                "{name}: {place}: this is neither UTF-8 nor UTF-16"
            ));
        }
    }
}

#[test]
fn a_path_that_is_no_map_is_refused_with_the_reason() {
    let folder = Folder::new().with("map.json", "{}");
    folder
        .run("check gone.nav.ron")
        .assert_refused("error: gone.nav.ron: ");
    folder.run("check .").assert_refused("this is a folder");
    folder
        .run("check map.json")
        .assert_refused("must end in .nav.ron, .txt or .map");
}

#[test]
fn a_vast_file_is_refused_unread() {
    let folder = Folder::new();
    let file = File::create(folder.path().join("vast.map")).unwrap();
    file.set_len((1 << 30) + 1).unwrap();
    folder
        .run("check vast.map")
        .assert_refused("the limit is 1073741824");
}

#[test]
fn a_mistake_in_a_map_file_has_the_file_the_place_and_the_cause() {
    let folder = Folder::new().with("bad.nav.ron", HOUSE.replace("outside", "outsde"));
    let message =
        "error: bad.nav.ron: line 5, column 29: unknown field `outsde`; did you mean `outside`?";
    folder
        .run("route bad.nav.ron --from 0,0 --to 1,0")
        .assert_refused(message);
}

#[test]
fn a_mistake_in_a_moving_ai_map_is_named_with_its_place() {
    let too_wide = format!("height 1\nwidth 16385\nmap\n{}", ".".repeat(16_385));
    for (text, message) in [
        ("\n", "line 1, column 1: the file is empty"),
        ("type hex", "line 1, column 6: expected `octile`"),
        (
            "type octile\nhieght 1",
            "line 2, column 1: expected `type octile`, `height N`",
        ),
        (
            "height 0",
            "line 1, column 8: expected a whole number above 0",
        ),
        (
            "width 1\nwidth 2",
            "line 2, column 1: `width` is given twice",
        ),
        (
            "height 1",
            "line 1, column 9: the file ends before the line `map`",
        ),
        (
            "height 1\nmap\n..",
            "line 2, column 1: the header has no `width`",
        ),
        (
            "height 1\nwidth 2\nmap\n...",
            "line 4, column 3: this row is 3 wide, but the header says width 2",
        ),
        (
            "height 1\nwidth 2\nmap\n.█",
            "line 4, column 2: '█' is not a tile",
        ),
        (
            "height 1\nwidth 2\nmap\n..\n..",
            "line 5, column 1: the header says height 1, but there are more rows",
        ),
        (
            "height 4000000000\nwidth 2\nmap\n..",
            "line 4, column 3: the header says height 4000000000, but the rows end after 1",
        ),
        (&too_wide, "line 3, column 1: too many cells along a side"),
    ] {
        let run = Folder::new().with("bad.map", text).run("check bad.map");
        run.assert_refused(&format!("error: bad.map: {message}"));
    }
}
