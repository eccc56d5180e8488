//! What version 1 means. No release may change an answer here.

use tilepath::{Collision, GridShape, Link, LinkKind, NavGrid, Role, SearchOptions, Tile};

use crate::{VERSION_1, at, fixture};

#[test]
fn tiles_have_their_fields() {
    let (tile, grid) = (Tile::new, fixture());
    let overlay = |name| tile(name).with_collision(Collision::Overlay);
    let expected = [
        ('.', tile("floor").with_texture(7)),
        (',', tile("dirt path").with_outside(true)),
        (
            '≈',
            tile("marécage").with_weight(5.25).with_accessible(false),
        ),
        ('#', tile("wall").with_collision(Collision::Block)),
        ('|', tile("fence").with_collision(Collision::Fence)),
        ('W', tile("rampart").with_collision(Collision::Wall)),
        (
            'S',
            tile("stairs").with_role(Role::Stairs).with_accessible(true),
        ),
        ('L', tile("lift").with_role(Role::Elevator)),
        ('D', tile("door").with_role(Role::Door).with_key("brass")),
        ('E', overlay("exit").with_role(Role::ExitDoor)),
        ('r', overlay("room").with_role(Role::Room)),
        ('?', tile("?")),
    ];
    let found: Vec<_> = grid
        .tiles()
        .map(|(symbol, tile)| (symbol, tile.clone()))
        .collect();
    assert_eq!(found, expected);
}

#[test]
fn rows_are_top_first_and_layers_bottom_first() {
    let grid = fixture();
    assert_eq!(grid.shape(), GridShape::HexOddRows);
    let floors = grid.floors().iter();
    let floors: Vec<_> = floors
        .map(|f| (f.name(), f.width(), f.height(), f.layers()))
        .collect();
    assert_eq!(floors, [("Ground", 6, 3, 2), ("", 5, 2, 1)]);
    let row = |y, floor, layer| -> String {
        (0..6)
            .map(|x| grid.symbol_at(at(x, y, floor), layer).unwrap_or('_'))
            .collect()
    };
    assert_eq!(
        [row(2, 0, 0), row(1, 0, 0), row(0, 0, 0)],
        [",#WW|?", ",#..SL", "≈#D##_"]
    );
    assert_eq!(row(1, 0, 1), "_Err__");
    assert_eq!([row(1, 1, 0), row(0, 1, 0)], ["#####_", "L...S_"]);
}

#[test]
fn overrides_take_effect() {
    let grid = fixture();
    assert_eq!(grid.weight(at(3, 1, 0)), Some(2.0));
    assert!(grid.is_walkable(at(4, 0, 0)));
    assert_eq!(grid.key(at(4, 0, 0)), Some("iron"));
    assert!(!grid.is_walkable(at(2, 0, 1)));
}

#[test]
fn names_lead_to_their_cells() {
    let grid = fixture();
    let pos = |name| grid.destination(name).unwrap().pos();
    assert_eq!(pos("Café 入口"), at(2, 1, 0));
    assert_eq!(pos("Old attic"), at(3, 0, 1));
    assert_eq!(pos("Front door"), at(1, 1, 0));
    assert_eq!(pos("Old gate"), at(0, 1, 0));
}

#[test]
fn links_have_their_fields() {
    let mut grid = fixture();
    let enabled: Vec<_> = grid.links().iter().map(Link::is_enabled).collect();
    assert_eq!(enabled, [true, false, true, true]);
    grid.set_link_enabled("Lift", true).unwrap();
    let expected = [
        Link::new("Main stairs", LinkKind::Stairs, [at(4, 1, 0), at(4, 0, 1)]).with_cost(10.0),
        Link::new("Lift", LinkKind::Elevator, [at(5, 1, 0), at(0, 0, 1)]).with_key("card"),
        Link::new("Chute", LinkKind::Portal, [at(1, 0, 1), at(0, 2, 0)])
            .with_cost(2.5)
            .with_one_way(true),
        Link::new("Stairs 4", LinkKind::Stairs, [at(0, 0, 0), at(3, 0, 1)]),
    ];
    assert_eq!(grid.links(), expected);
}

#[test]
fn a_route_obeys_what_was_read() {
    let route = fixture().find_route(at(0, 1, 0), at(3, 0, 1), &SearchOptions::optimal());
    // The exit door, the room, its heavy cell, the foot of the stairs, the stairs, one more cell.
    assert_eq!(route.total_weight(), 4.0 + 1.0 + 2.0 + 1.0 + 10.0 + 1.0);
}

#[test]
fn every_shape_keeps_its_name() {
    for (name, shape) in [
        ("Square", GridShape::Square),
        ("Staggered", GridShape::Staggered),
        ("HexRows", GridShape::HexRows),
        ("HexOddRows", GridShape::HexOddRows),
        ("HexEvenRows", GridShape::HexEvenRows),
        ("HexColumns", GridShape::HexColumns),
        ("HexOddColumns", GridShape::HexOddColumns),
        ("HexEvenColumns", GridShape::HexEvenColumns),
    ] {
        let grid = NavGrid::from_ron(&VERSION_1.replace("HexOddRows", name)).unwrap();
        assert_eq!(grid.shape(), shape);
    }
}

#[test]
fn only_the_version_tiles_floors_and_layers_are_required() {
    let text = r#"(version: 1, tiles: {'.': (name: "floor")}, floors: [(layers: [[".."]])])"#;
    assert_eq!(
        NavGrid::from_ron(text).unwrap(),
        NavGrid::new(2, 1).unwrap()
    );
}
