//! What version 3 adds, and when it is written. No release may change an answer here.

use tilepath::{Link, LinkKind, LinkTravel, NavGrid};

use crate::{VERSION_3, at, mistakes, round_trip};

#[test]
fn links_say_how_they_are_taken() {
    let grid = NavGrid::from_ron(VERSION_3).unwrap();
    let ways: Vec<_> = grid
        .links()
        .iter()
        .map(|link| (link.travel(), link.pause()))
        .collect();
    assert_eq!(
        ways,
        [
            (LinkTravel::Walked, None),
            (LinkTravel::ByGame, Some(0.25)),
            (LinkTravel::Instant, Some(2.0))
        ]
    );
    round_trip::check(&grid);
}

#[test]
fn only_a_map_with_such_a_link_is_written_as_version_3() {
    let plain = Link::new("", LinkKind::Portal, [at(0, 0, 0), at(2, 0, 0)]);
    for (link, version) in [
        (plain.clone(), 1),
        (plain.clone().with_pause(0.0), 3),
        (plain.with_travel(LinkTravel::Walked), 3),
    ] {
        let bytes = postcard::to_allocvec(&link).unwrap();
        assert_eq!(postcard::from_bytes(&bytes), Ok(link.clone()));
        let mut grid = NavGrid::new(3, 1).unwrap();
        grid.add_link(link).unwrap();
        assert!(grid.to_ron().contains(&format!("version: {version},")));
        assert_eq!(postcard::to_allocvec(&grid).unwrap()[0], version);
    }
}

#[test]
fn earlier_versions_have_none_of_the_new_fields() {
    let base = r#"(version: 2, tiles: {'.': ()}, floors: [(layers: [[".."]])],
        links: [(kind: Portal, stops: [(0, 0, 0), (1, 0, 0)])])"#;
    mistakes::check_in(
        base,
        &[
            (
                "kind",
                "travel: ‸Walked, kind",
                "`travel` is new in version 3: write `version: 3`",
            ),
            ("kind", "pause: ‸1, kind", "`pause` is new in version 3"),
        ],
    );
}

#[test]
fn a_mistake_in_a_new_field_is_named_with_its_place() {
    mistakes::check_in(
        VERSION_3,
        &[
            (
                "Walked",
                "‸Walk",
                "unknown value `Walk`; did you mean `Walked`?",
            ),
            (
                "pause: 0.25",
                "pause: ‸-1",
                "the link \"Leap\" pauses for -1 seconds",
            ),
            (
                "pause: 0.25",
                "pause: ‸NaN",
                "the link \"Leap\" pauses for NaN seconds",
            ),
            (
                "pause: 0.25",
                "pause: ‸inf",
                "the link \"Leap\" pauses for inf seconds",
            ),
        ],
    );
}
