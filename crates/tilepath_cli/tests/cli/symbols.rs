//! What the symbols of Moving AI maps and of roguelikes' maps mean.

use crate::{Folder, Run};

const DUNGEON: &str = "
  ┌──┐
  │<·+##
  └──┘ #  ---
       ###+>|

";

fn moving_ai(row: &str, args: &str) -> Run {
    let text = format!("type octile\nheight 1\nwidth {}\nmap\n{row}\n", row.len());
    Folder::new().with("a.map", text).run(args)
}

fn roguelike(text: &str, args: &str) -> Run {
    Folder::new().with("a.txt", text).run(args)
}

#[test]
fn water_is_walkable_only_from_water() {
    let route = |from, to| {
        moving_ai(
            ".WWWW.",
            &format!("route a.map --from {from},0 --to {to},0"),
        )
    };
    let swim = route(1, 3);
    assert!(swim.out.starts_with(".S*G~.\n"), "{swim:?}");
    assert_eq!(
        [swim, route(0, 1), route(1, 0), route(0, 5)].map(|run| run.status),
        [0, 1, 1, 1]
    );
}

#[test]
fn the_robot_runners_cells_are_walkable() {
    let run = moving_ai("ES.G@OT", "route a.map --from 0,0 --to 3,0");
    assert_eq!((run.status, &*run.err), (0, ""));
    assert!(run.out.starts_with("S**G###\n"), "{run:?}");
}

#[test]
fn a_moving_ai_symbol_means_the_same_in_lower_case() {
    for (flags, drawing) in [("", "S**G###~\n"), ("--walkable T", "S**G##.~\n")] {
        let args = format!("route a.map --from 0,0 --to 3,0 {flags}");
        let run = moving_ai("es.g@otw", &args);
        assert_eq!((run.status, &*run.err), (0, ""));
        assert!(run.out.starts_with(drawing), "{run:?}");
    }
}

#[test]
fn an_unknown_symbol_is_blocked_with_a_warning_until_it_is_named() {
    let warning = "warning: a.map: line 5, column 2: 'x' is not a Moving AI symbol, so it is read \
                   as blocked (2 in all); if it is ground, name it with --walkable\n";
    for command in ["route a.map --from 0,0 --to 3,0", "check a.map"] {
        let run = moving_ai(".xx.", command);
        assert_eq!((run.status, &*run.err), (1, warning));
        let run = moving_ai(".xx.", &format!("{command} --walkable x"));
        assert_eq!((run.status, &*run.err), (0, ""));
    }
}

#[test]
fn a_roguelikes_map_keeps_its_indentation_and_its_ragged_rows() {
    let commented = format!(
        "// level 1{}// the end",
        DUNGEON.replace("##\n", "## // a corridor\n")
    );
    for text in [DUNGEON, &DUNGEON.replace('\n', "\r\n"), &commented] {
        let run = roguelike(text, "route a.txt --walkable #·+<> --from 3,2 --to 11,0");
        let drawing = "  ####\n  #S****\n  #### *  ###\n       ****G#\n";
        assert!(run.status == 0 && run.out.starts_with(drawing), "{run:?}");
    }
}

#[test]
fn a_blank_row_parts_two_rooms_unless_a_space_is_walkable() {
    let folder = Folder::new().with("a.txt", "..\n\n..\n");
    let status = |walkable| {
        let mut command = folder.command("route a.txt --from 0,0 --to 1,2 --walkable");
        Run::of(command.arg(walkable)).status
    };
    assert_eq!([".", ". "].map(status), [1, 0]);
}

#[test]
fn a_roguelikes_map_that_cannot_be_read_is_refused_with_the_remedy() {
    roguelike(DUNGEON, "check a.txt").assert_refused("name its walkable symbols with --walkable");
    roguelike(" #\n#.#", "check a.txt").assert_refused("with --walkable");
    for (text, message) in [
        ("..\n\t.", "line 2, column 1: '\\t' is not a cell"),
        ("\n \n", "the file is empty"),
        (&".".repeat(16_385), "too many cells along a side"),
    ] {
        roguelike(text, "check a.txt --walkable .").assert_refused(message);
    }
    let run = Folder::new().run("check house.nav.ron --walkable .");
    run.assert_refused("--walkable is for text maps");
}

#[test]
fn a_table_of_values_is_not_read_as_a_roguelikes_map() {
    for (text, place, separators) in [
        ("1,1,1\n1,0,1\n1,1,1\n", "line 1, column 2", "commas"),
        ("12,0,\n-1,0,\n305,7", "line 1, column 3", "commas"),
        ("Level,,\n1, 0, 1\n1,,1", "line 2, column 2", "commas"),
        (
            "\"1\";\"0\"\r\n\"0\";\"0\"",
            "line 1, column 4",
            "semicolons",
        ),
        ("1\t0\n0\t0\n", "line 1, column 2", "tabs"),
        ("10  0  0\n 1  0 12\n", "line 1, column 3", "spaces"),
        ("#;.;#\n#;.;#\n", "line 1, column 2", "semicolons"),
        ("# . #\n# . #\n", "line 1, column 2", "spaces"),
    ] {
        for walkable in ["0.", "0,1"] {
            roguelike(text, &format!("check a.txt --walkable {walkable}")).assert_refused(
                &format!("{place}: these rows are values separated by {separators}"),
            );
        }
    }
}

#[test]
fn a_header_or_a_caption_is_not_read_as_walls() {
    let check = |text: &str| roguelike(text, "check a.txt --walkable .0");
    for rows in ["#####\n#.d.#\n#####\n", "11111\n10001\n11111\n"] {
        for (above, below, line) in [
            ("Level 1\n\n", "", "Level 1"),
            ("Caves\n", "", "Caves"),
            ("# The cave, v1.2\n", "", "# The cave, v1.2"),
            ("=====\nname: cave\n=====\n", "", "name: cave"),
            ("width=5\nheight=3\n", "", "width=5"),
            ("5 3\n", "", "5 3"),
            ("5x3\n", "", "5x3"),
            ("3\n", "", "3"),
            ("", "Dlvl:1 HP:12(12)\n", "Dlvl:1 HP:12(12)"),
        ] {
            check(&format!("{above}{rows}{below}"))
                .assert_refused(&format!("{line:?} looks like a header or a caption"));
        }
    }
    let run = check(crate::YARD);
    run.assert_refused("line 1, column 1: \"type octile\" looks like a header");
    run.assert_refused("end its name in .map");
}

#[test]
fn letters_digits_and_commas_that_are_terrain_are_read() {
    for (text, walkable) in [
        ("MMMWWW\nT....T\nTTTTTT", "."),
        ("mwhm\nggwg\nhgmg\nwhmw", "g"),
        ("mwg\nggh", "g"),
        ("######\n#.orc#\n#kobd#\n#....#\n######", "."),
        ("  111\n11101\n10001\n11111", "0"),
        ("111 111\n101 101\n111 111", "0"),
        ("#,,.#\n#.,,#", "."),
        (".,.,.\n.,.,.", ".,"),
    ] {
        let run = roguelike(text, &format!("check a.txt --walkable {walkable}"));
        assert_eq!((run.status, &*run.err), (0, ""), "{text}");
    }
}
