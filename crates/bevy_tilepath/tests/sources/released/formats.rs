//! Each fixture gives the same values in RON, JSON and postcard, and keeps them when it is saved again.

use super::*;

/// `resave` reads bytes in the first format, and writes what it has read in the second.
fn assert_opens_whole(stem: &str, resave: impl Fn(&[u8], Format, Format) -> Vec<u8>) {
    let released: Value = Format::Json.read(&Format::Json.fixture(stem));
    for format in Format::ALL {
        println!("{stem} in {format:?}");
        let fixture = format.fixture(stem);
        let opened: Value = Format::Json.read(&resave(&fixture, format, Format::Json));
        assert_keeps(&opened, &released, stem);

        let saved_again = resave(&fixture, format, format);
        let reopened: Value = Format::Json.read(&resave(&saved_again, format, Format::Json));
        assert_eq!(reopened, opened);
    }
}

fn assert_serde_opens_whole<T: Serialize + DeserializeOwned>(stem: &str) {
    assert_opens_whole(stem, |bytes, from, to| to.write(&from.read::<T>(bytes)));
}

#[test]
fn every_saved_world_opens_whole_in_every_format() {
    let game = new_game();
    for stem in [
        "saves_1/characters",
        "saves_1/map_file",
        "saves_1/tilemap",
        "saves_2/discs",
        "saves_2/edges",
        "saves_2/ground",
        "saves_2/occupants",
        "saves_2/orders",
        #[cfg(all(feature = "ldtk", feature = "tiled"))]
        "saves_2/sources",
        "saves_2/values",
        "saves_4/additions",
    ] {
        assert_opens_whole(stem, |bytes, from, to| {
            to.write_world(&game, &from.read_world(&game, bytes))
        });
    }
}

#[test]
fn all_that_serde_wrote_opens_whole_in_every_format() {
    type Character = (
        TargetPos,
        Path,
        PathStatus,
        Pathfinder,
        MovingBehaviour,
        NavFloor,
        CurrentTile,
    );
    type Others = (
        NavMap,
        OnMap,
        NavObstacle,
        NavRange,
        PathfindingPaused,
        VelocityOnly,
        SearchBudget,
    );
    assert_serde_opens_whole::<(Vec<Character>, Others)>("saves_1/serde");
    assert_serde_opens_whole::<(values::Settings, values::States)>("saves_2/serde");
    assert_serde_opens_whole::<values::Settings>("saves_3/serde");
    assert_serde_opens_whole::<(additions::Additions, additions::AddedStates)>("saves_4/serde");
}
