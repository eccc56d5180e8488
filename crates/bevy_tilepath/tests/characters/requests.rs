//! What games ask for beyond a walk from A to B.

use RouteOutcome::*;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

fn with(options: fn(SearchOptions) -> SearchOptions) -> Pathfinder {
    Pathfinder::optimal().with_options(options(SearchOptions::optimal()))
}

#[test]
fn it_walks_up_to_a_wall_and_on_once_that_is_gone() {
    for flow_field in [false, true] {
        let mut game = Game::new("S...#");
        let who = game.send((
            with(|o| o.with_nearest(true)).with_flow_field(flow_field),
            TargetPos::tile(at(4, 0)),
        ));
        game.walk(who);
        game.expect_arrived(who, at(3, 0));
        game.block(at(4, 0), false);
        game.run(30);
        game.expect_arrived(who, at(4, 0));
        let ends: Vec<_> = game
            .heard::<Arrived>()
            .iter()
            .map(|end| end.outcome)
            .collect();
        assert_eq!(ends, [Partial, Found]);
    }
}

#[test]
fn it_stops_within_reach() {
    let mut game = Game::new("S.....G");
    let who = game.send(with(|o| o.with_stop_within(2)));
    game.walk(who);
    game.expect_arrived(who, at(4, 0));
}

#[test]
fn a_big_character_is_steered_by_its_centre_and_goes_only_where_it_fits() {
    let mut game = Game::new("..#.. / ..... / ..#.. / ..... / .....");
    let end = centre(at(3, 3)) + 8.0;
    let who = game.spawn((
        Transform::from_xyz(8.0, 56.0, 0.0),
        with(|o| o.with_size(2)),
        TargetPos::new(end),
    ));
    let trail = game.walk(who);
    for corner in [
        Vec2::ONE,
        Vec2::NEG_ONE,
        Vec2::new(1.0, -1.0),
        Vec2::new(-1.0, 1.0),
    ] {
        game.expect_walkable(
            &trail
                .iter()
                .map(|point| point + corner * 15.9)
                .collect::<Vec<_>>(),
        );
    }
    assert_eq!(
        (game.position(who), game.get::<CurrentTile>(who).get()),
        (end, Some(at(3, 3)))
    );
}

#[test]
fn it_goes_to_the_cheapest_of_many_targets_and_says_which() {
    let mut game = Game::new(".9S...");
    let gone = game.spawn(());
    let targets = [
        TargetPos::entity(gone),
        TargetPos::tile(at(0, 0)),
        TargetPos::new(centre(at(5, 0))),
    ];
    let who = game.send(TargetPos::any_of(targets));
    game.walk(who);
    game.expect_arrived(who, at(5, 0));
    assert_eq!(game.heard::<ComputedPath>()[0].target_index, Some(2));
}

#[test]
fn a_smoothed_walk_is_a_straight_line() {
    let mut game = Game::new("........G / ......... / ......... / S........");
    let who = game.send(with(|o| o.with_smoothing(true)));
    let line = centre(game.goal).normalize();
    assert!(
        game.walk(who)
            .iter()
            .all(|point| point.perp_dot(line).abs() < 1e-3)
    );
    game.expect_arrived(who, game.goal);
}

#[test]
fn a_range_follows_its_character_and_the_map() {
    let mut game = Game::new("......");
    let who = game.spawn((standing_on(at(0, 0)), NavRange::new(2.0)));
    let cells = |game: &mut Game| {
        game.run(1);
        let mut cells: Vec<_> = game
            .get::<NavRange>(who)
            .get()
            .unwrap()
            .cells()
            .map(|(tile, _)| tile.x)
            .collect();
        cells.sort();
        cells
    };
    assert_eq!(cells(&mut game), [0, 1, 2]);
    game.put(who, centre(at(3, 0)));
    assert_eq!(cells(&mut game), [1, 2, 3, 4, 5]);
    game.block(at(2, 0), true);
    assert_eq!(cells(&mut game), [3, 4, 5]);
    game.get_mut::<NavRange>(who).max_weight = 1.0;
    assert!(game.get::<NavRange>(who).get().is_none());
    assert_eq!(cells(&mut game), [3, 4]);
    let changed = game
        .entity(who)
        .get_ref::<NavRange>()
        .unwrap()
        .last_changed();
    game.block(at(0, 0), true);
    game.run(2);
    assert_eq!(
        game.entity(who)
            .get_ref::<NavRange>()
            .unwrap()
            .last_changed(),
        changed
    );
}

#[test]
fn a_crowd_shares_a_flow_field_that_follows_edits() {
    let mut game = Game::on(NavGrid::new(24, 24).unwrap());
    let goal = at(23, 12);
    let member = |y| {
        (
            standing_on(at(0, y)),
            Pathfinder::optimal().with_flow_field(true),
            TargetPos::tile(goal),
        )
    };
    let crowd: Vec<_> = (0..24).map(|y| game.spawn(member(y))).collect();
    game.run(10);
    for path in game.heard::<ComputedPath>() {
        let start = game.get::<Path>(path.entity).tiles()[0];
        assert_eq!(
            path.total_weight,
            game.grid()
                .find_route(start, goal, &SearchOptions::optimal())
                .total_weight()
        );
    }
    (1..24).for_each(|y| game.block(at(12, y), true));
    for who in crowd {
        let trail = game.walk(who);
        game.expect_walkable(&trail);
        game.expect_arrived(who, goal);
    }
    assert!(
        game.heard::<ComputedPath>()
            .iter()
            .all(|path| path.steps == 0)
    );
    assert_eq!(game.outcomes(), [Found; 48]);
}

#[test]
fn more_goals_than_there_are_fields_are_all_served() {
    let mut game = Game::on(NavGrid::new(30, 30).unwrap());
    for x in 0..30 {
        game.send((
            Pathfinder::optimal().with_flow_field(true),
            TargetPos::tile(at(x, 29)),
        ));
    }
    game.run(5);
    assert_eq!(game.outcomes(), [Found; 30]);
}

#[test]
fn a_character_that_has_put_its_obstacle_down_shares_a_flow_field_again() {
    let mut game = Game::new("S....G");
    let who = game.send((
        Pathfinder::optimal().with_flow_field(true),
        NavObstacle::default(),
    ));
    game.walk(who);
    game.entity(who).remove::<NavObstacle>();
    game.order(who, game.start);
    game.walk(who);
    let searched = game
        .heard::<ComputedPath>()
        .iter()
        .map(|path| path.steps > 0);
    assert_eq!(searched.collect::<Vec<_>>(), [true, false]);
}
