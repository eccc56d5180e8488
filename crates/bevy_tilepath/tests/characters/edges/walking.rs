//! Characters on their paths.

use super::*;

#[test]
fn a_ledge_is_walked_down_and_gone_round_on_the_way_up() {
    let mut game = Game::new("S.... / .###. / G....");
    game.set_edge(at(0, 1), at(0, 0), NavEdge::one_way());
    let who = game.send(());
    let down = strides(&game.walk(who));
    assert!(down.iter().all(|stride| stride.length() < 101.0 / HZ));
    game.expect_arrived(who, game.goal);
    game.order(who, game.start);
    assert_eq!(game.walk_tiles(who).len(), 11);
    assert!(game.heard::<LinkTaken>().is_empty());
}

#[test]
fn an_edge_put_across_the_path_is_gone_round() {
    let smoothed =
        Pathfinder::optimal().with_options(SearchOptions::optimal().with_smoothing(true));
    let by_field = Pathfinder::optimal().with_flow_field(true);
    let closed = [
        NavEdge::wall(),
        NavEdge::one_way().reversed(),
        NavEdge::open().with_key("brass"),
    ];
    for pathfinder in [four_way(), smoothed, by_field] {
        // Far ahead of the character, and just before its feet.
        for (edge, x) in closed.iter().flat_map(|edge| [(edge, 20.0), (edge, 69.0)]) {
            let mut game = Game::new("....... / S.....G");
            let who = game.send(pathfinder.clone());
            game.until(|game| game.position(who).x > x);
            game.fence(4, [0], edge.clone());
            let tiles = game.walk_tiles(who);
            assert!(tiles.windows(2).any(|step| step == [at(4, 1), at(5, 1)]));
            game.expect_arrived(who, game.goal);
        }
    }
}

#[test]
fn a_character_waits_at_a_shut_door_until_it_opens_or_has_the_key() {
    for has_key in [false, true] {
        let mut game = Game::new("S...G");
        let who = game.send(());
        game.run(8);
        game.fence(2, [0], NavEdge::open().with_key("brass"));
        assert!(game.walk_tiles(who).iter().all(|tile| tile.x <= 2));
        assert_eq!(
            game.state(who),
            PathState::NoRoute(RouteOutcome::Unreachable)
        );
        if has_key {
            game.get_mut::<Pathfinder>(who).options = SearchOptions::default().with_keys(["brass"]);
        } else {
            game.grid_mut().clear_edge(at(2, 0), at(3, 0)).unwrap();
        }
        game.until(|game| game.state(who) == PathState::Arrived);
        game.expect_arrived(who, game.goal);
    }
}

#[test]
fn one_that_is_put_beside_its_path_does_not_rejoin_it_through_a_wall() {
    for smoothing in [false, true] {
        let mut game = Game::new("........ / S......G");
        for x in 1..8 {
            game.set_edge(at(x, 0), at(x, 1), NavEdge::wall());
        }
        let options = SearchOptions::optimal().with_smoothing(smoothing);
        let who = game.send(Pathfinder::optimal().with_options(options));
        game.until(|game| game.tile(who) == at(3, 0));
        game.put(who, Vec2::new(3.0, 0.55) * TILE);
        assert!(game.walk_tiles(who).contains(&at(0, 1)));
        game.expect_arrived(who, game.goal);
    }
}

#[test]
fn one_that_drops_down_a_ledge_during_a_search_takes_no_route_from_above() {
    for ticks in [0, 4, 8] {
        let mut game = Game::on(NavGrid::new(30, 30).unwrap());
        game.fence(1, 0..29, NavEdge::one_way());
        let slow = SearchOptions::default().with_heuristic(Heuristic::None);
        game.goal = at(4, 0);
        let who = game.send(Pathfinder::default().with_options(slow));
        game.until(|game| game.position(who).x > 8.0);
        game.run(ticks);
        game.order(who, at(0, 28));
        let mut last = game.tile(who);
        game.until(|game| {
            game.expect_legal_move(who, std::mem::replace(&mut last, game.tile(who)));
            game.state(who) == PathState::Arrived
        });
        assert_eq!(game.tile(who), at(0, 28));
    }
}

#[test]
fn a_big_character_takes_the_gap_that_fits_it() {
    let mut game = Game::on(NavGrid::new(6, 6).unwrap());
    game.fence(2, [1, 2, 3], NavEdge::wall());
    let who = game.spawn((
        Transform::from_xyz(8.0, 8.0, 0.0),
        Pathfinder::optimal().with_options(SearchOptions::optimal().with_size(2)),
        TargetPos::tile(at(4, 0)),
    ));
    let trail = game.walk(who);
    let mut in_gap = trail.iter().filter(|point| (point.x - 40.0).abs() < 15.0);
    assert!(in_gap.all(|point| point.y == 72.0));
    assert_eq!(game.position(who), Vec2::new(72.0, 8.0));
}
