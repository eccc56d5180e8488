//! What version 2 adds, and when it is written. No release may change an answer here.

use tilepath::{Collision, GridShape, NavEdge, NavGrid, SearchOptions, Tile, TileSide};

use crate::{VERSION_2, at, mistakes, round_trip};

fn fixture() -> NavGrid {
    NavGrid::from_ron(VERSION_2).unwrap()
}

#[test]
fn a_floor_starts_at_its_origin() {
    let grid = fixture();
    let bounds: Vec<_> = grid
        .floors()
        .iter()
        .map(|f| (f.columns(), f.rows()))
        .collect();
    assert_eq!(bounds, [(-3..2, -1..2), (0..3, 0..1)]);
    assert_eq!(grid.symbol_at(at(-3, 0, 0), 0), Some('v'));
    assert_eq!(grid.weight(at(-2, -1, 0)), Some(2.0));
}

#[test]
fn tiles_have_their_sides() {
    let grid = fixture();
    let ledge = Tile::new("ledge").with_side(TileSide::South, NavEdge::one_way());
    let railing = Tile::new("railing")
        .with_collision(Collision::Overlay)
        .with_side(TileSide::East, NavEdge::wall())
        .with_side(TileSide::North, NavEdge::one_way().reversed())
        .with_side(
            TileSide::West,
            NavEdge::open().with_cost(0.5).with_key("ticket"),
        );
    assert_eq!(
        [grid.tile('v'), grid.tile('|')],
        [Some(&ledge), Some(&railing)]
    );
}

#[test]
fn the_slanted_sides_keep_their_names() {
    use TileSide::*;
    for (name, side) in [
        ("NorthEast", NorthEast),
        ("NorthWest", NorthWest),
        ("SouthWest", SouthWest),
        ("SouthEast", SouthEast),
    ] {
        let tile = format!("(sides: [(side: {name}, kind: Wall)])");
        let text = format!("(version: 2, shape: HexRows, tiles: {{'.': {tile}}}, floors: [])");
        let expected = Tile::new(".").with_side(side, NavEdge::wall());
        assert_eq!(NavGrid::from_ron(&text).unwrap().tile('.'), Some(&expected));
    }
}

#[test]
fn edges_have_their_fields() {
    let grid = fixture();
    assert_eq!(grid.edges().count(), 4);
    for (from, to, edge) in [
        (at(-3, 0, 0), at(-2, 0, 0), NavEdge::wall()),
        (
            at(-1, 1, 0),
            at(-2, 1, 0),
            NavEdge::one_way().with_cost(1.25),
        ),
        (at(0, 0, 1), at(1, 0, 1), NavEdge::open().with_key("brass")),
        (at(2, 0, 1), at(1, 0, 1), NavEdge::one_way()),
    ] {
        assert_eq!(grid.edge(from, to), Some(&edge));
    }
}

#[test]
fn a_route_obeys_what_was_read() {
    let (grid, options) = (fixture(), SearchOptions::optimal().with_keys(["brass"]));
    let (ledge, upstairs) = (at(-3, 0, 0), at(1, 0, 1));
    // Off the ledge, through the hatch, through the door.
    assert_eq!(
        grid.find_route(ledge, upstairs, &options).total_weight(),
        3.0
    );
    // The door, the hatch, the heavy cell, two to the north, one west and one south.
    assert_eq!(
        grid.find_route(upstairs, ledge, &options).total_weight(),
        8.0
    );
}

#[test]
fn every_field_is_kept() {
    round_trip::check(&fixture());
}

#[test]
fn only_a_map_that_uses_something_new_is_written_as_version_2() {
    let version = |grid: &NavGrid| {
        let (text, bytes) = (grid.to_ron(), postcard::to_allocvec(grid).unwrap());
        assert!(text.contains(&format!("version: {},", bytes[0])), "{text}");
        bytes[0]
    };
    let (mut grid, cells) = (NavGrid::new(2, 1).unwrap(), (at(0, 0, 0), at(1, 0, 0)));
    grid.set_shape(GridShape::HexRows).unwrap();
    grid.set_edge(cells.0, cells.1, NavEdge::open()).unwrap();
    assert_eq!(version(&grid), 2);
    grid.clear_edge(cells.0, cells.1).unwrap();
    assert_eq!(version(&grid), 1);

    let chunk = NavGrid::new(2, 1).unwrap();
    grid.insert_chunk(at(2, 0, 0), &chunk).unwrap();
    assert_eq!(version(&grid), 1);
    grid.insert_chunk(at(-2, 0, 0), &chunk).unwrap();
    assert_eq!(version(&grid), 2);
    grid.remove_chunk(at(-2, 0, 0), 2, 1).unwrap();
    assert_eq!(version(&grid), 1);

    let fenced = Tile::new("fenced").with_side(TileSide::East, NavEdge::wall());
    grid.define_tile('f', fenced).unwrap();
    assert_eq!(version(&grid), 2);
}

#[test]
fn a_tile_or_an_edge_may_say_whether_it_blocks_sight() {
    let text = r#"(
        version: 2,
        tiles: {'.': (), 's': (opaque: true), '~': (collision: Block, opaque: false)},
        floors: [(layers: [["..~.s."]])],
        edges: [(from: (0, 0, 0), to: (1, 0, 0), kind: Wall, opaque: false)],
    )"#;
    let grid = NavGrid::from_ron(text).unwrap();
    let sees = |x| grid.can_see(at(0, 0, 0), at(x, 0, 0));
    assert_eq!([sees(3), sees(5)], [true, false]);
    round_trip::check(&grid);

    let mut grid = NavGrid::new(2, 1).unwrap();
    grid.define_tile('s', Tile::new("smoke").with_opaque(true))
        .unwrap();
    assert!(grid.to_ron().contains("version: 2,"));
    round_trip::check(&grid);
}

#[test]
fn version_1_has_none_of_the_new_fields() {
    let base = r#"(version: 1, tiles: {'.': ()}, floors: [(layers: [[".."]])])"#;
    mistakes::check_in(
        base,
        &[
            (
                "()",
                "(sides: ‸[(side: East, kind: Wall)])",
                "`sides` is new in version 2",
            ),
            ("()", "(opaque: ‸true)", "`opaque` is new in version 2"),
            (
                "(layers",
                "(origin: ‸(1, 0), layers",
                "`origin` is new in version 2",
            ),
            (
                "tiles",
                "edges: ‸[(from: (0, 0, 0), to: (1, 0, 0), kind: Wall)], tiles",
                "`edges` is new in version 2: write `version: 2`",
            ),
        ],
    );
}

#[test]
fn a_mistake_in_a_new_field_is_named_with_its_place() {
    mistakes::check_in(
        VERSION_2,
        &[
            (
                "kind: OneWay)",
                "kind: ‸Oneway)",
                "unknown value `Oneway`; did you mean `OneWay`?",
            ),
            (
                "side: South",
                "side: ‸SouthEast",
                "the edge is on a tile's SouthEast side",
            ),
            (
                "(side: North,",
                "‸(side: East,",
                "the side East is given twice",
            ),
            ("cost: 0.5", "cost: ‸-0.5", "the edge costs -0.5"),
            (
                "East, kind: Wall",
                "East, kind: Wall, key: ‸\"k\"",
                "the edge is a wall",
            ),
            (
                "origin: (-3, -1)",
                "origin: ‸(-2147483648, 2147483647)",
                "too many cells from (0, 0)",
            ),
            (
                "from: (-3, 0, 0)",
                "from: ‸(-4, 0, 0)",
                "(-4, 0, 0) is off the map",
            ),
            (
                "to: (-2, 0, 0)",
                "to: ‸(-2, 1, 0)",
                "the edge from (-3, 0, 0) to (-2, 1, 0) is between cells that share no side",
            ),
            (
                "(from: (1, 0, 1), to: (2, 0, 1)",
                "‸(from: (1, 0, 1), to: (0, 0, 1)",
                "the edge between (1, 0, 1) and (0, 0, 1) is given twice",
            ),
        ],
    );
    let error = NavGrid::from_ron(&VERSION_2.replace("(-3, -1)", "(-3, -1, 0)")).unwrap_err();
    assert_eq!(error.line(), 14, "{error}");
}
