//! Occupants that the game steers, pauses, moves or stops.

use super::*;

#[test]
fn a_steered_one_is_stopped_by_the_others_at_any_speed() {
    for speed in [100.0, 1e4] {
        let mut game = Game::new("........");
        let idle = game.occupant(at(5, 0), ());
        let player = game.occupant(at(0, 0), MovingBehaviour::new(speed, 1e6));
        for _ in 0..80 {
            game.get_mut::<MovingBehaviour>(player).velocity = Vec2::X * speed;
            game.run_apart(&[idle, player], 1);
        }
        assert_eq!(game.position(idle), centre(at(5, 0)));
        assert_eq!(
            (game.tile(player), game.velocity(player)),
            (at(4, 0), Vec2::ZERO)
        );
    }
}

#[test]
fn a_steered_one_slides_along_the_others() {
    let mut game = Game::on(NavGrid::new(6, 6).unwrap());
    let mut crowd: Vec<_> = (0..3).map(|y| game.occupant(at(2, y), ())).collect();
    let player = game.occupant(at(0, 0), MovingBehaviour::default());
    crowd.push(player);
    game.apart_until(&crowd, |game| {
        game.get_mut::<MovingBehaviour>(player).velocity = Vec2::new(80.0, 40.0);
        game.tile(player).x == 4
    });
}

#[test]
fn others_go_round_a_steered_one_and_it_rejoins_them_when_given_an_order() {
    let mut game = Game::on(NavGrid::new(9, 4).unwrap());
    let player = game.occupant(at(4, 0), ());
    let point = centre(at(4, 1)) + Vec2::new(6.0, 7.0);
    game.get_mut::<MovingBehaviour>(player).arrive(point);
    game.run(30);
    let mut crowd = vec![player];
    crowd.extend((0..4).map(|y| game.trip(at(0, y), at(8, y), &Pathfinder::optimal())));
    game.settle(&crowd);
    assert_eq!(
        (game.position(player), game.heard::<Arrived>().len()),
        (point, 4)
    );
    game.order(player, at(0, 3));
    game.settle(&crowd);
    game.expect_arrived(player, at(0, 3));
}

#[test]
fn one_of_a_file_is_steered_away_at_any_tick_and_then_goes_on() {
    for ticks in 1..14 {
        let mut game = Game::on(NavGrid::new(14, 3).unwrap());
        let file = [0, 1, 2].map(|x| game.trip(at(x, 0), at(11 + x, 0), &pathfinders()[0]));
        game.run_apart(&file, ticks);
        game.get_mut::<MovingBehaviour>(file[1])
            .arrive(centre(at(4, 2)));
        game.apart_until(&file, |game| game.position(file[1]) == centre(at(4, 2)));
        game.settle(&file);
        for (who, x) in file.into_iter().zip(11..) {
            game.expect_arrived(who, at(x, 0));
        }
    }
}

#[test]
fn a_paused_one_stops_on_a_centre_holds_its_ground_and_goes_on() {
    for ticks in 1..12 {
        let mut game = Game::new("............");
        let file = [0, 1].map(|x| game.trip(at(x, 0), at(10 + x, 0), &Pathfinder::optimal()));
        game.run_apart(&file, ticks);
        game.entity(file[1]).insert(PathfindingPaused);
        game.settle(&file);
        assert_eq!(
            file.map(|who| game.state(who)),
            [PathState::Blocked, PathState::Paused]
        );
        assert_eq!(game.position(file[1]), centre(game.tile(file[1])));
        game.entity(file[1]).remove::<PathfindingPaused>();
        game.settle(&file);
        game.expect_arrived(file[0], at(10, 0));
        assert_eq!(
            (game.outcomes().len(), game.heard::<Arrived>().len()),
            (2, 2)
        );
    }
}

#[test]
fn one_whose_order_ends_stops_on_a_centre() {
    let ends: [fn(&mut Game, Entity); 3] = [
        |game, who| _ = game.entity(who).remove::<TargetPos>(),
        |game, who| game.get_mut::<Path>(who).clear(),
        |game, who| game.order(who, at(-1, 0)),
    ];
    for end in ends {
        for ticks in 1..9 {
            let mut game = Game::new("S..........G");
            let who = game.send((Occupant::default(), brisk()));
            game.run(ticks);
            let before = game.tile(who).x;
            end(&mut game, who);
            game.settle(&[who]);
            assert!(game.tile(who).x <= before + 2 && game.heard::<Arrived>().is_empty());
            assert_eq!(game.position(who), centre(game.tile(who)));
        }
    }
}

#[test]
fn one_that_loses_its_speed_in_mid_step_is_walked_round() {
    let mut game = Game::on(NavGrid::new(12, 2).unwrap());
    let file = [0, 1].map(|x| game.trip(at(x, 0), at(10 + x, 0), &pathfinders()[0]));
    game.run_apart(&file, 10);
    game.get_mut::<MovingBehaviour>(file[1]).max_speed = 0.0;
    game.settle(&file);
    assert_eq!(
        file.map(|who| game.state(who)),
        [PathState::Arrived, PathState::CannotMove]
    );
    game.get_mut::<MovingBehaviour>(file[1]).max_speed = 200.0;
    game.settle(&file);
    game.expect_arrived(file[1], at(11, 0));
}

#[test]
fn put_elsewhere_it_goes_on_from_there_unless_it_has_arrived() {
    let mut game = Game::new("S.......G / .#######. / .........");
    let who = game.send((Occupant::default(), brisk()));
    game.run(9);
    game.put(who, centre(at(3, 0)) + Vec2::new(2.0, 3.0));
    let trail = game.walk(who);
    game.expect_walkable(&trail);
    game.expect_arrived(who, game.goal);
    game.put(who, centre(at(1, 0)));
    game.settle(&[who]);
    assert_eq!((game.tile(who), game.arrivals(who).len()), (at(1, 0), 1));
}

#[test]
fn one_at_rest_that_is_moved_however_little_walks_back_to_the_centre() {
    for shift in [0.01, 0.1, 1.0, 7.0] {
        let mut game = Game::new("....");
        let who = game.trip(at(0, 0), at(2, 0), &Pathfinder::optimal());
        game.settle(&[who]);
        game.put(who, centre(at(2, 0)) + Vec2::X * shift);
        game.settle(&[who]);
        game.expect_arrived(who, at(2, 0));
        assert_eq!(game.heard::<Arrived>().len(), 1);
    }
}

#[test]
fn it_may_become_an_occupant_and_cease_to_be_one_at_any_tick() {
    let smooth = Pathfinder::optimal().with_options(SearchOptions::optimal().with_smoothing(true));
    for ticks in 1..14 {
        let mut game = Game::new("...........G / ............ / ....#....... / S...........");
        let who = game.send((brisk(), smooth.clone()));
        game.run(ticks);
        game.entity(who).insert(Occupant::default());
        game.run(ticks);
        game.entity(who).remove::<Occupant>();
        let trail = game.walk(who);
        game.expect_walkable(&trail);
        game.expect_arrived(who, game.goal);
        assert_eq!(game.arrivals(who).len(), 1);
    }
}

#[test]
fn bodies_that_the_game_moves_take_turns_at_a_door() {
    let mut game = Game::on(two_rooms(5, 1));
    crate::steering::add_physics(&mut game, 1.0);
    let send = |&(from, to): &(_, _)| game.occupant(from, (VelocityOnly, TargetPos::tile(to)));
    let crowd: Vec<_> = crossings(5, 1, 4).iter().map(send).collect();
    game.until(|game| {
        assert!(game.least_gap(&crowd) > 0.6);
        game.heard::<Arrived>().len() == crowd.len()
    });
}
