//! `tilepath check`.

use crate::{Folder, HOUSE, Run};

/// Checks the house with one more field.
fn house_with(field: &str) -> Run {
    let text = HOUSE.replace("version: 1,", &format!("version: 1, {field},"));
    Folder::new()
        .with("new.nav.ron", text)
        .run("check new.nav.ron")
}

#[test]
fn a_sound_map_has_its_destinations_listed() {
    let run = Folder::new().run("check house.nav.ron");
    let expected = r#"house.nav.ron: 2 floors (10×3, 10×1), 2 links, 7 destinations
  room      (0, 2, 0)      "Kitchen"
  room      (9, 0, 0)      "Study"
  room      (0, 0, 1)      "Bedroom"
  stairs    (4, 2, 0)      "Stairs (Ground)"
  stairs    (4, 0, 1)      "Stairs (First)"
  elevator  (9, 2, 0)      "Lift (Ground)"
  elevator  (9, 0, 1)      "Lift (First)"
"#;
    assert_eq!((run.status, &*run.out, &*run.err), (0, expected, ""));
}

#[test]
fn only_the_room_that_is_cut_off_is_warned_of_even_if_it_comes_first() {
    let run = house_with("overrides: [(at: (2, 2, 0), blocked: true)]");
    let expected =
        "warning: new.nav.ron: \"Kitchen\" at (0, 2, 0) cannot be reached from \"Study\"\n";
    assert_eq!((run.status, &*run.err), (1, expected));
}

#[test]
fn a_destination_on_a_blocked_cell_is_warned_of() {
    let run = house_with("overrides: [(at: (9, 0, 0), blocked: true)]");
    let expected =
        "warning: new.nav.ron: \"Study\" at (9, 0, 0) cannot be reached: its cell is blocked\n";
    assert_eq!((run.status, &*run.err), (1, expected));
}

#[test]
fn a_name_whose_cell_has_lost_its_role_is_warned_of() {
    let run = house_with("exits: [(name: \"Gate\", at: (0, 0, 0), detached: true)]");
    assert_eq!(run.status, 1);
    assert!(
        run.err
            .contains("\"Gate\" at (0, 0, 0) is on a cell that has lost the role ExitDoor")
    );
}

#[test]
fn a_locked_room_is_no_mistake() {
    let run = house_with("overrides: [(at: (2, 2, 0), key: \"brass\")]");
    assert_eq!((run.status, &*run.err), (0, ""));
}

#[test]
fn a_floor_with_no_way_back_is_warned_of() {
    let text = HOUSE.replace("stops:", "one_way: true, stops:");
    let run = Folder::new()
        .with("trap.nav.ron", text)
        .run("check trap.nav.ron");
    assert_eq!((run.status, run.err.lines().count()), (1, 3));
    assert!(
        run.err
            .contains("\"Bedroom\" at (0, 0, 1) has no way back to \"Kitchen\"")
    );
}

#[test]
fn a_map_with_no_floors_is_not_called_well() {
    let folder = Folder::new().with("void.nav.ron", "(version: 1, tiles: {}, floors: [])");
    assert_eq!(folder.run("check void.nav.ron").status, 1);
    folder
        .run("scen void.nav.ron yard.map.scen")
        .assert_refused("the map has no floors");
}

#[test]
fn a_bad_map_does_not_hide_the_next() {
    let run = Folder::new()
        .with("bad.txt", ".x")
        .run("check bad.txt yard.map");
    assert_eq!(run.status, 2);
    assert!(
        run.err
            .starts_with("error: bad.txt: line 1, column 2: 'x' is not a tile")
    );
    assert_eq!(
        run.out,
        "yard.map: 1 floor (10×6), 0 links, 0 destinations\n"
    );
}
