//! A real mistake is refused with its place and its cause.

use tilepath::NavGrid;

use crate::VERSION_1;

fn check(cases: &[(&str, &str, &str)]) {
    check_in(VERSION_1, cases);
}

/// Each case spoils a file in one way. `‸` marks the place that the error must name.
pub fn check_in(file: &str, cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (sound, spoilt, cause) in cases {
        assert!(file.contains(sound), "{sound:?}");
        let marked = file.replacen(sound, spoilt, 1);
        let (before, after) = marked.split_once('‸').unwrap();
        let line = before.split('\n').count();
        let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
        let expected = format!("line {line}, column {column}: {cause}");
        let found =
            NavGrid::from_ron(&format!("{before}{after}")).map_err(|error| error.to_string());
        if !found
            .as_ref()
            .is_err_and(|found| found.starts_with(&expected))
        {
            wrong.push(format!(
                "{spoilt}\n  expected {expected}\n  found    {found:?}"
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_misspelt_word_gets_the_right_one() {
    check(&[
        (
            "weight: 5.25",
            "‸wieght: 5.25",
            "unknown field `wieght`; did you mean `weight`?",
        ),
        (
            "rooms:",
            "‸room:",
            "unknown field `room`; did you mean `rooms`?",
        ),
        (
            "one_way:",
            "‸oneway :",
            "unknown field `oneway`; did you mean `one_way`?",
        ),
        (
            "blocked: true",
            "‸solid: true",
            "unknown field `solid`; use `at`, `weight`, `blocked`, `key`",
        ),
        (
            "collision: Block",
            "collision: ‸block",
            "unknown value `block`; did you mean `Block`?",
        ),
        (
            "role: Door",
            "role: ‸Dor",
            "unknown value `Dor`; did you mean `Door`?",
        ),
    ]);
}

#[test]
fn a_bad_row_is_named_to_the_cell() {
    check(&[
        ("≈#D## ", "≈#‸x## ", "no tile is defined for 'x'"),
        (
            "≈#D## ",
            "\\u{2248}\\x23‸x## ",
            "no tile is defined for 'x'",
        ),
        (
            "\"L...S\"",
            "r#\"L..‸\\S\"#",
            "no tile is defined for '\\\\'",
        ),
        (" Err  ", " Err‸\t ", "no tile is defined for '\\t'"),
        (
            ",#..SL",
            ",#..S‸",
            "this row is 5 wide, but the floor's first row is 6 wide",
        ),
        (
            " Err  ",
            " Err  ‸ ",
            "this row is 7 wide, but the floor's first row is 6 wide",
        ),
        (
            "[\"      \",",
            "‸[",
            "this layer is 2 high, but the floor's first layer is 3 high",
        ),
        (
            "[[\"#####\", \"L...S\"]]",
            "‸[]",
            "a floor needs at least one layer",
        ),
        (
            "[\"#####\", \"L...S\"]",
            "‸[\"\"]",
            "a floor of 0×1 has no cells",
        ),
    ]);
}

#[test]
fn a_bad_number_is_named() {
    check(&[
        ("5.25", "‸0", "the weight 0 is not between 0.01 and 10000"),
        ("5.25", "‸-1", "the weight -1 is not"),
        ("5.25", "‸NaN", "the weight NaN is not"),
        (
            "weight: 2.0",
            "weight: ‸10000.5",
            "the weight 10000.5 is not",
        ),
        ("5.25", "‸\"5\"", "expected a number, but found '\"'"),
        ("5.25", "‸1e", "expected a number"),
        (
            "5.25",
            "5,‸25",
            "expected a name, but found a number: write decimals with a point",
        ),
        (
            "cost: 2.5",
            "cost: ‸-2",
            "the link \"Chute\" costs -2, which is not between 0 and 10000",
        ),
        ("texture: 7", "texture: ‸-7", "this number is out of range"),
        ("(3, 1, 0)", "(3, 1, ‸70000)", "this number is out of range"),
        ("(3, 1, 0)", "(‸3.5, 1, 0)", "expected a whole number"),
    ]);
}

#[test]
fn a_bad_position_is_named() {
    check(&[
        (
            "(3, 1, 0)",
            "‸(6, 1, 0)",
            "(6, 1, 0) is off the map: floor 0 is 6×3",
        ),
        ("(3, 1, 0)", "‸(3, 1, 2)", "there is no floor 2"),
        ("(3, 1, 0)", "(3, 1‸)", "a position is `(x, y, floor)`"),
        ("(4, 0, 0)", "‸(3, 1, 0)", "(3, 1, 0) has two overrides"),
        (
            "(2, 1, 0)",
            "‸(-1, 1, 0)",
            "\"Café 入口\" has a bad position",
        ),
        (
            "(2, 1, 0)",
            "‸(0, 0, 0)",
            "\"Café 入口\" is at (0, 0, 0), which does not have the role Room",
        ),
        (
            "(1, 1, 0)",
            "‸(2, 0, 0)",
            "\"Front door\" is at (2, 0, 0), which does not have the role ExitDoor",
        ),
    ]);
}

#[test]
fn a_bad_link_is_refused_by_name() {
    check(&[
        (
            "(4, 0, 1)",
            "‸(3, 0, 1)",
            "\"Main stairs\" is at (3, 0, 1), which does not have the role Stairs",
        ),
        (
            "(4, 0, 1)",
            "‸(4, 2, 1)",
            "the link \"Main stairs\" has a bad stop: (4, 2, 1) is off the map: floor 1 is 5×2",
        ),
        (
            "[(4, 1, 0), (4, 0, 1)]",
            "‸[(4, 1, 0)]",
            "the link \"Main stairs\" needs at least 2 stops",
        ),
        (
            "[(4, 1, 0), (4, 0, 1)]",
            "‸[(4, 1, 0), (4, 1, 0)]",
            "the link \"Main stairs\" lists the stop (4, 1, 0) twice",
        ),
    ]);
}

#[test]
fn a_repeat_is_named_at_its_second_use() {
    check(&[
        (
            "\"Old attic\"",
            "‸\"Café 入口\"",
            "the name \"Café 入口\" is used twice",
        ),
        (
            "\"Chute\"",
            "‸\"Front door\"",
            "the name \"Front door\" is used twice",
        ),
        ("'?': ()", "‸'#': ()", "the tile '#' is defined twice"),
        (
            "texture: 7",
            "texture: 7, ‸texture: 8",
            "the field `texture` is given twice",
        ),
    ]);
}

#[test]
fn another_version_is_named_whatever_else_has_changed() {
    check(&[
        (
            "version: 1,",
            "version: ‸4,",
            "this map is version 4, which is newer",
        ),
        (
            "version: 1,",
            "chunks: [(1, 2)], version: ‸4,",
            "this map is version 4, which is newer",
        ),
        ("version: 1,", "version: ‸0,", "there is no version 0"),
    ]);
}

#[test]
fn broken_syntax_is_put_in_plain_words() {
    check(&[
        (
            "\"floor\", ",
            "\"floor\" ‸",
            "expected a comma or a closing bracket",
        ),
        ("\"floor\"", "‸floor", "expected text in double quotes"),
        (
            "\"floor\"",
            "‸“floor”",
            "expected text in double quotes, but found '“'",
        ),
        (
            "'?': ()",
            "‸\"?\": ()",
            "expected one character in single quotes",
        ),
        (
            "'?': ()",
            "'❤‸\u{fe0f}': ()",
            "expected one character in single quotes",
        ),
        ("'?': ()", "‸' ': ()", "' ' cannot stand for a tile"),
        (
            "outside: true",
            "outside: ‸yes",
            "expected `true` or `false`",
        ),
        (
            "kind: Stairs, stops: [(4, 1, 0), (4, 0, 1)]",
            "kind: Stairs‸",
            "the field `stops` is missing",
        ),
        (
            "[[\"#####\", \"L...S\"]]",
            "[‸\"#####\", \"L...S\"]",
            "expected a list in `[ ]`",
        ),
    ]);
}

#[test]
fn a_file_that_is_empty_or_cut_short_says_so() {
    let cause = |text: &str| NavGrid::from_ron(text).unwrap_err().cause().to_owned();
    assert_eq!(cause(" \n"), "the file is empty");
    assert_eq!(
        cause("(version: 1, tiles: {"),
        "the file ends before the map does"
    );
    assert_eq!(
        cause(&format!("{VERSION_1})")),
        "there is text after the map's last `)`"
    );
    let whole = VERSION_1.trim_end();
    for (end, _) in whole.char_indices() {
        assert!(NavGrid::from_ron(&whole[..end]).is_err(), "cut at {end}");
    }
}
