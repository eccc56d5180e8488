//! Who gives way, and what a disc does about those that will not.

use super::*;

fn guard() -> Avoidance {
    Avoidance::new(RADIUS).with_holds_ground(true)
}

#[test]
fn the_higher_priority_goes_first_through_a_tunnel() {
    for winner in [0, 1] {
        let mut game = Game::new("...######... / ............ / ...######...");
        let pair =
            [(0, 11), (11, 0)].map(|(from, to)| game.disc(at(from, 1), TargetPos::tile(at(to, 1))));
        game.get_mut::<Avoidance>(pair[winner]).priority = 1;
        game.come_to_rest();
        game.expect_each_arrived_once(&pair);
        assert_eq!(game.heard::<Arrived>()[0].entity, pair[winner]);
    }
}

#[test]
fn a_high_priority_backs_out_of_a_dead_end_to_let_another_leave() {
    let mut game = Game::new("...#### / S.....G / ...####");
    let (start, end) = (game.start, game.goal);
    let king = game.disc(
        start,
        (
            Avoidance::new(RADIUS).with_priority(9),
            TargetPos::tile(end),
        ),
    );
    let page = game.disc(end, TargetPos::tile(start));
    game.come_to_rest();
    game.expect_arrived(king, end);
    game.expect_arrived(page, start);
}

#[test]
fn those_on_other_layers_pass_through_each_other() {
    let mut game = Game::new("S....G");
    let bird = game.disc(at(3, 0), guard().with_layers(0b10));
    let walker = game.disc(game.start, TargetPos::tile(game.goal));
    game.come_to_rest();
    game.expect_arrived(walker, game.goal);
    assert_eq!(game.position(bird), centre(at(3, 0)));
}

#[test]
fn one_that_will_not_make_way_blocks_a_door_until_it_goes() {
    let ways: [fn(&mut Game, Entity); 4] = [
        |game, who| game.entity(who).despawn(),
        |game, who| _ = game.entity(who).remove::<Avoidance>(),
        |game, who| game.order(who, at(8, 0)),
        |game, who| *game.get_mut::<Avoidance>(who) = Avoidance::new(RADIUS),
    ];
    for (blocker, leave) in [guard(), Avoidance::new(RADIUS).with_team(1)]
        .into_iter()
        .flat_map(|own| ways.map(|way| (own, way)))
    {
        let mut game = Game::new("....#...G / ......... / ....#....");
        let blocker = game.disc(at(4, 1), blocker);
        let walkers = [0, 1, 2].map(|y| game.disc(at(0, y), TargetPos::tile(at(7, y))));
        game.come_to_rest();
        assert_eq!(game.position(blocker), centre(at(4, 1)));
        assert_eq!(walkers.map(|who| game.state(who)), [PathState::Blocked; 3]);
        assert_eq!(
            game.heard::<PathBlocked>()
                .iter()
                .map(|blocked| blocked.blocker)
                .collect::<Vec<_>>(),
            [blocker; 3]
        );
        leave(&mut game, blocker);
        game.run(70);
        game.come_to_rest();
        game.expect_each_arrived_once(&walkers);
    }
}

#[test]
fn a_team_makes_way_for_its_own() {
    let mut game = Game::new("....#.... / S.......G / ....#....");
    let team = Avoidance::new(RADIUS).with_team(1);
    game.disc(at(4, 1), team);
    let walker = game.disc(game.start, (team, TargetPos::tile(game.goal)));
    game.come_to_rest();
    game.expect_arrived(walker, game.goal);
}

#[test]
fn it_takes_a_long_way_round_a_line_of_guards() {
    for smoothing in [false, true] {
        let mut game = field(60, 24);
        for tile in block(at(10, 0), 1, 22).chain(block(at(7, 21), 3, 1)) {
            game.disc(tile, guard());
        }
        let pathfinder =
            Pathfinder::optimal().with_options(SearchOptions::optimal().with_smoothing(smoothing));
        let walker = game.disc(at(2, 4), (pathfinder, TargetPos::tile(at(58, 6))));
        game.come_to_rest();
        game.expect_arrived(walker, at(58, 6));
        assert_eq!(
            (game.outcomes().len(), game.heard::<PathBlocked>().len()),
            (1, 0)
        );
    }
}

#[test]
fn a_guard_on_its_goal_leaves_it_beside_that() {
    let mut game = field(9, 5);
    game.disc(at(6, 2), guard());
    let walker = game.disc(at(0, 2), TargetPos::tile(at(6, 2)));
    game.come_to_rest();
    assert_eq!(game.arrivals(walker), [RouteOutcome::Partial]);
    assert!(game.position(walker).distance(centre(at(6, 2))) < TILE);
}

#[test]
fn one_that_is_nudged_off_its_goal_returns_with_no_second_arrival() {
    let mut game = Game::new("....#.... / S.......G / ....#....");
    let sitter = game.disc(at(5, 0), TargetPos::tile(at(4, 1)));
    game.come_to_rest();
    let walker = game.disc(game.start, TargetPos::tile(game.goal));
    game.come_to_rest();
    game.expect_arrived(sitter, at(4, 1));
    game.expect_each_arrived_once(&[sitter, walker]);
}

#[test]
fn nobody_is_pushed_off_a_ledge_but_a_route_may_take_it() {
    let mut game = field(8, 2);
    for x in 0..8 {
        game.grid_mut()
            .set_edge(at(x, 1), at(x, 0), NavEdge::one_way())
            .unwrap();
    }
    let idle = game.disc(at(2, 1), ());
    game.put(idle, centre(at(2, 1)) - Vec2::Y);
    let walker = game.disc(at(0, 1), TargetPos::through([at(5, 1), at(5, 0)]));
    game.come_to_rest();
    assert_eq!(game.tile(idle).y, 1);
    game.expect_arrived(walker, at(5, 0));
}

#[test]
fn it_keeps_its_radius_from_walls_and_off_a_swamp_that_its_route_goes_round() {
    let mut game = Game::new("....G / .#### / .#... / S#...");
    let walker = game.disc(game.start, TargetPos::tile(game.goal));
    let corner = centre(at(1, 2)) + Vec2::new(-0.5, 0.5) * TILE;
    assert!(
        game.walk(walker)
            .iter()
            .all(|point| point.distance(corner) > 0.98 * RADIUS)
    );

    let mut game = field(7, 7);
    for tile in block(at(1, 0), 6, 6) {
        game.grid_mut().set_weight(tile, 50.0).unwrap();
    }
    let walker = game.disc(at(0, 0), TargetPos::tile(at(6, 6)));
    let depth = |point: Vec2| (point.x / TILE - 0.5).min(5.5 - point.y / TILE);
    assert!(
        game.walk(walker)
            .into_iter()
            .all(|point| depth(point) < 0.35)
    );
}

#[test]
fn a_radius_that_is_none_is_reported_and_it_still_walks() {
    for radius in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        let mut game = Game::new("S....G");
        game.disc(at(3, 0), guard());
        let walker = game.send(Avoidance::new(radius));
        game.walk(walker);
        game.expect_arrived(walker, game.goal);
        crate::logs::expect(&["a radius that is finite and above 0"]);
    }
}
