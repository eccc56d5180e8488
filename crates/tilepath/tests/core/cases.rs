//! Small maps on which pathfinders are known to go wrong.

use tilepath::{
    GridShape, Link, LinkKind, NavGrid, NavPos, Route, RouteOutcome, Search, SearchOptions,
};

use crate::harness::methods;
use crate::reference::Rules;
use crate::world::World;

struct Case {
    grid: NavGrid,
    start: NavPos,
    goal: NavPos,
}

impl Case {
    /// Rows are parted by ` / `, top first, and floors by ` | `. `S` is the start, `G` the goal and `s` stairs.
    fn new(text: &str) -> Self {
        let floors: Vec<Vec<_>> = text
            .split(" | ")
            .map(|floor| floor.rsplit(" / ").collect())
            .collect();
        let sizes: Vec<_> = floors
            .iter()
            .map(|rows| (rows[0].len() as i32, rows.len() as i32))
            .collect();
        let World {
            mut grid, model, ..
        } = World::open(GridShape::Square, &sizes);
        let (mut start, mut goal) = (NavPos::new(0, 0), NavPos::new(0, 0));
        for (pos, symbol) in model.cells().zip(floors.concat().concat().chars()) {
            match symbol {
                'S' => start = pos,
                'G' => goal = pos,
                _ => grid.set_tile(pos, 1, Some(symbol)).unwrap(),
            }
        }
        Self { grid, start, goal }
    }

    /// The route, on whose outcome and weight every method agrees.
    fn route(&self, rules: &Rules) -> Route {
        let routes = methods(&self.grid, rules)
            .map(|(options, _)| self.grid.find_route(self.start, self.goal, &options));
        for route in &routes {
            assert_eq!(
                (route.outcome(), route.total_weight()),
                (routes[0].outcome(), routes[0].total_weight())
            );
        }
        routes[0].clone()
    }
}

fn four_way() -> Rules {
    Rules {
        four_way: true,
        ..Rules::default()
    }
}

#[test]
fn the_start_as_target_is_one_tile() {
    let route = Case::new("S..").route(&four_way());
    assert_eq!(
        (route.outcome(), route.tiles(), route.total_weight()),
        (RouteOutcome::Found, &[NavPos::new(0, 0)][..], 0.0)
    );
}

#[test]
fn nearest_ends_beside_a_wall() {
    let case = Case {
        goal: NavPos::new(4, 0),
        ..Case::new("S...#")
    };
    let route = case.route(&Rules {
        nearest: true,
        ..four_way()
    });
    assert_eq!(
        (route.outcome(), route.tiles().last()),
        (RouteOutcome::Partial, Some(&NavPos::new(3, 0)))
    );
    assert_eq!(
        case.route(&four_way()).outcome(),
        RouteOutcome::TargetBlocked
    );
}

#[test]
fn a_cheap_row_is_worth_the_detour() {
    assert_eq!(
        Case::new("S.......G / =========")
            .route(&four_way())
            .total_weight(),
        3.25
    );
}

#[test]
fn a_costly_portal_is_not_taken() {
    let mut case = Case::new("S..G");
    case.grid
        .add_link(Link::new("", LinkKind::Portal, [case.start, case.goal]).with_cost(5.0))
        .unwrap();
    let route = case.route(&four_way());
    assert_eq!((route.total_weight(), route.link_steps()), (3.0, &[][..]));
}

#[test]
fn the_highest_weights_add_up() {
    assert_eq!(
        Case::new("SXXXG").route(&four_way()).total_weight(),
        30_001.0
    );
}

#[test]
fn earlier_queries_do_not_tip_a_tie() {
    let (used, fresh) = (Case::new("... / S#G / ..."), Case::new("... / S#G / ..."));
    for (options, _) in methods(&used.grid, &four_way()) {
        assert!(
            used.grid
                .find_route(NavPos::new(1, 2), used.start, &options)
                .found()
        );
    }
    assert_eq!(used.route(&four_way()), fresh.route(&four_way()));
}

#[test]
fn no_corner_is_cut_smoothed_or_not() {
    let case = Case::new("S# / .G");
    let way = [case.start, NavPos::new(0, 0), case.goal];
    assert_eq!(case.route(&Rules::default()).tiles(), way);
    let smoothed = SearchOptions::default().with_smoothing(true);
    assert_eq!(
        case.grid
            .find_route(case.start, case.goal, &smoothed)
            .waypoints(),
        way
    );
    assert_eq!(
        Case::new("S# / #G").route(&Rules::default()).outcome(),
        RouteOutcome::Unreachable
    );
}

#[test]
fn rows_do_not_wrap() {
    assert_eq!(
        Case::new(".#S / G#.").route(&four_way()).outcome(),
        RouteOutcome::Unreachable
    );
}

#[test]
fn a_wide_walker_goes_round_a_narrow_gap() {
    let case = Case::new("..#.. / S..G. / ..#.. / ..... / .....");
    assert_eq!(case.route(&four_way()).total_weight(), 3.0);
    let wide = case.route(&Rules {
        extra_size: 1,
        ..four_way()
    });
    assert_eq!(wide.total_weight(), 9.0);
    assert!(wide.tiles().contains(&NavPos::new(2, 0)));
}

#[test]
fn a_door_costs_three_more_unless_it_is_forbidden() {
    let case = Case::new("S.D.G");
    assert_eq!(case.route(&four_way()).total_weight(), 7.0);
    assert_eq!(
        case.route(&Rules {
            forbidden: vec!["door"],
            ..four_way()
        })
        .outcome(),
        RouteOutcome::Unreachable
    );
}

#[test]
fn a_walled_in_start_is_left() {
    let mut case = Case::new("S..G");
    case.grid.set_blocked(case.start, true).unwrap();
    assert_eq!(case.route(&four_way()).total_weight(), 3.0);
}

#[test]
fn stairs_above_each_other_are_one_floor_change() {
    let mut case = Case::new("S..s | G..s");
    let foot = NavPos::new(3, 0);
    case.grid
        .add_link(Link::new("", LinkKind::Stairs, [foot, foot.on_floor(1)]))
        .unwrap();
    let route = case.route(&four_way());
    assert_eq!(
        (
            route.floor_changes(),
            route.link_steps(),
            route.total_weight()
        ),
        (1, &[4][..], 16.0)
    );
}

#[test]
fn a_stop_off_a_smaller_floor_is_refused_by_name() {
    let mut case = Case::new("S..s | G.");
    let foot = NavPos::new(3, 0);
    let error = case
        .grid
        .add_link(Link::new(
            "Back stairs",
            LinkKind::Stairs,
            [foot, foot.on_floor(1)],
        ))
        .unwrap_err();
    assert!(error.to_string().contains("Back stairs"), "{error}");
    assert!(case.grid.links().is_empty());
}

#[test]
fn a_hexagon_has_six_neighbours() {
    let grid = World::open(GridShape::HexOddRows, &[(3, 3)]).grid;
    let mut around: Vec<_> = grid
        .neighbors(NavPos::new(1, 1), &SearchOptions::default())
        .map(|pos| (pos.x, pos.y))
        .collect();
    around.sort_unstable();
    assert_eq!(around, [(0, 1), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2)]);
}

#[test]
fn an_unlinked_floor_is_unreachable_at_once() {
    let grid = World::open(GridShape::Square, &[(256, 256), (256, 256)]).grid;
    let mut search = Search::new(
        NavPos::new(3, 3),
        NavPos::new(9, 9).on_floor(1),
        &SearchOptions::default(),
    );
    assert_eq!(
        search.advance(&grid, 0).map(Route::outcome),
        Some(RouteOutcome::Unreachable)
    );
}
