//! Nothing that a game passes in causes a panic, and a refused edit changes nothing.

use tilepath::{
    FlowField, GridShape, Link, LinkKind, MapError, MovementRange, NavGrid, NavPos, RouteOutcome,
    Search, SearchOptions, Tile,
};

const HOME: NavPos = NavPos::new(1, 1);
const OFF_MAP: [NavPos; 8] = [
    NavPos::new(12, 0),
    NavPos::new(17, 0),
    NavPos::new(-1, 0),
    NavPos::new(0, 12),
    NavPos::new(i32::MIN, i32::MAX),
    NavPos::new(i32::MAX, i32::MIN),
    HOME.on_floor(1),
    HOME.on_floor(u16::MAX),
];
const BAD_WEIGHTS: [f64; 6] = [
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    -1.0,
    0.001,
    10_000.5,
];

fn map() -> NavGrid {
    NavGrid::new(12, 12).unwrap()
}

/// Puts every sort of query, with an edit between slices, and gives the outcome that search and field agree on.
fn ask(grid: &NavGrid, from: NavPos, to: NavPos, options: &SearchOptions) -> RouteOutcome {
    let mut grid = grid.clone();
    let (mut field, mut range) = (
        FlowField::new([to], options),
        MovementRange::new(from, 3.0, options),
    );
    let mut search = Search::new(from, to, options).with_visited(true);
    for steps in [1, u32::MAX] {
        grid.add_obstacle([NavPos::new(7, steps.min(7) as i32)]);
        grid.prepare(steps);
        search.advance(&grid, steps);
        field.advance(&grid, steps);
        range.advance(&grid, steps);
    }
    let outcome = search.finish(&grid).outcome();
    assert_eq!(field.route_from(&grid, from).unwrap().outcome(), outcome);
    let (step, link) = (
        grid.step_weight(from, to, options),
        grid.link_weight(from, to, options),
    );
    let (seen, way) = (
        grid.line_of_sight(from, to, options),
        range.route_to(&grid, to),
    );
    assert!(
        grid.neighbors(from, options)
            .all(|pos| grid.can_enter(pos, options))
    );
    if outcome == RouteOutcome::OutOfBounds {
        assert_eq!((step, link, seen, way), (None, None, false, None));
    }
    outcome
}

#[test]
fn a_position_off_the_map_is_out_of_bounds() {
    for shape in [
        GridShape::Square,
        GridShape::Staggered,
        GridShape::HexEvenRows,
    ] {
        let mut grid = map();
        grid.set_shape(shape).unwrap();
        for off in OFF_MAP {
            for options in [
                SearchOptions::default(),
                SearchOptions::optimal()
                    .with_nearest(true)
                    .with_stop_within(5),
            ] {
                assert_eq!(ask(&grid, HOME, off, &options), RouteOutcome::OutOfBounds);
                assert_eq!(ask(&grid, off, HOME, &options), RouteOutcome::OutOfBounds);
            }
            let route = Search::to_any(HOME, [off, HOME], &SearchOptions::optimal()).finish(&grid);
            assert_eq!(route.target_index(), Some(1));
        }
    }
}

#[test]
fn an_edit_off_the_map_is_refused() {
    let mut grid = map();
    let before = grid.revision();
    for off in OFF_MAP {
        let results = [
            grid.set_blocked(off, true),
            grid.clear_blocked(off),
            grid.set_weight(off, 2.0),
            grid.clear_weight(off),
            grid.set_key(off, "red"),
            grid.clear_key(off),
            grid.set_tile(off, 0, None),
            grid.add_name("Hall", off),
        ];
        for result in results {
            assert!(
                matches!(
                    result,
                    Err(MapError::OutOfBounds { .. } | MapError::NoSuchFloor { .. })
                ),
                "{result:?}"
            );
        }
        assert!(
            grid.add_link(Link::new("Chute", LinkKind::Portal, [HOME, off]))
                .is_err()
        );
        assert_eq!(
            (
                grid.weight(off),
                grid.role(off),
                grid.key(off),
                grid.symbol_at(off, 0)
            ),
            (None, None, None, None)
        );
        let obstacle = grid.add_obstacle([off]);
        grid.remove_obstacle(obstacle).unwrap();
        assert_eq!(
            grid.remove_obstacle(obstacle),
            Err(MapError::UnknownObstacle)
        );
    }
    assert_eq!((grid.revision(), &grid), (before, &map()));
}

#[test]
fn a_weight_out_of_range_is_refused() {
    let mut grid = map();
    for weight in BAD_WEIGHTS {
        assert!(matches!(
            grid.set_weight(HOME, weight),
            Err(MapError::BadWeight { .. })
        ));
        assert!(
            grid.define_tile('.', Tile::new("floor").with_weight(weight))
                .is_err()
        );
        let options = SearchOptions::optimal().with_kind_weight("floor", weight);
        assert!(matches!(
            grid.check_options(&options),
            Err(MapError::BadWeight { .. })
        ));
        assert_eq!(
            ask(&grid, HOME, NavPos::new(2, 1), &options),
            RouteOutcome::InvalidOptions
        );
    }
    for cost in [f64::NAN, f64::INFINITY, -1.0, 10_000.5] {
        assert!(
            grid.add_link(
                Link::new("Chute", LinkKind::Portal, [HOME, NavPos::new(5, 5)]).with_cost(cost)
            )
            .is_err()
        );
    }
    for limit in [f64::NAN, -1.0] {
        let mut range = MovementRange::new(HOME, limit, &SearchOptions::default());
        assert!(range.advance(&grid, u32::MAX) && range.cells().next().is_none());
    }
    assert_eq!(grid, map());
}

#[test]
fn extreme_options_get_an_answer() {
    let (mut grid, to, optimal) = (map(), NavPos::new(2, 2), SearchOptions::optimal);
    for size in [0, 17, 1 << 16, u32::MAX] {
        assert_eq!(
            ask(&grid, HOME, to, &optimal().with_size(size)),
            RouteOutcome::InvalidOptions
        );
    }
    assert_eq!(
        ask(&grid, HOME, to, &optimal().with_size(16)),
        RouteOutcome::TargetBlocked
    );
    let boundless = optimal()
        .with_stop_within(u32::MAX)
        .with_max_floor_changes(u32::MAX)
        .with_max_steps(u32::MAX);
    assert_eq!(ask(&grid, HOME, to, &boundless), RouteOutcome::Found);
    let many = (0..144).map(|i| NavPos::new(i % 12, i / 12));
    assert!(Search::to_any(HOME, many, &boundless).finish(&grid).found());
    assert_eq!(
        Search::to_any(HOME, [], &optimal().with_nearest(true))
            .finish(&grid)
            .outcome(),
        RouteOutcome::Unreachable
    );
    assert_eq!(
        grid.find_route(HOME, to, &optimal().with_max_steps(0))
            .outcome(),
        RouteOutcome::GaveUp
    );
    grid.set_shape(GridShape::HexRows).unwrap();
    assert_eq!(
        ask(&grid, HOME, to, &optimal().with_size(2)),
        RouteOutcome::InvalidOptions
    );
}

#[test]
fn a_map_with_no_floors_has_no_cells() {
    let grid = NavGrid::default();
    assert_eq!(
        ask(&grid, HOME, HOME, &SearchOptions::optimal()),
        RouteOutcome::OutOfBounds
    );
    assert!(grid.destinations().is_empty());
}

#[test]
fn an_impossible_floor_layer_or_link_is_refused() {
    let mut grid = map();
    for (width, height) in [
        (0, 4),
        (4, 0),
        (u32::MAX, 1),
        (1, u32::MAX),
        (16_384, 16_384),
    ] {
        assert!(NavGrid::new(width, height).is_err());
        assert!(grid.add_floor("Attic", width, height).is_err());
        assert!(grid.resize_floor(0, width, height).is_err());
    }
    assert!(matches!(
        grid.resize_floor(9, 4, 4),
        Err(MapError::NoSuchFloor { .. })
    ));
    assert!(matches!(
        grid.set_tile(HOME, usize::MAX, Some('.')),
        Err(MapError::TooLarge { .. })
    ));
    assert!(matches!(
        grid.set_tile(HOME, 0, Some('?')),
        Err(MapError::UnknownTile { .. })
    ));
    for stops in [
        &[][..],
        &[HOME],
        &[HOME, NavPos::new(2, 2), NavPos::new(3, 3)],
    ] {
        let link = Link::new("Chute", LinkKind::Portal, stops.to_vec());
        assert!(matches!(grid.add_link(link), Err(MapError::BadLink { .. })));
    }
    let stairs = Link::new("Chute", LinkKind::Stairs, [HOME, NavPos::new(2, 2)]);
    assert!(matches!(
        grid.add_link(stairs),
        Err(MapError::WrongRole { .. })
    ));
    assert_eq!(grid, map());
}
