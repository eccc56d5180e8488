//! Discs with the other ways to move a character.

use super::*;

#[test]
fn steered_discs_pass_each_other_and_stop_on_their_points() {
    let mut game = field(12, 5);
    let points = [Vec2::new(163.0, 32.0), Vec2::new(5.0, 32.0)];
    let pair = [at(0, 2), at(10, 2)].map(|tile| game.disc(tile, ()));
    for (who, point) in pair.into_iter().zip(points) {
        game.get_mut::<MovingBehaviour>(who).arrive(point);
    }
    game.come_to_rest();
    assert_eq!(pair.map(|who| game.position(who)), points);
    assert!(!game.get::<MovingBehaviour>(pair[0]).is_steering());
}

#[test]
fn it_coasts_at_the_games_velocity_and_after_a_seek_or_a_cleared_path() {
    let starts: [fn(&mut Game, Entity); 3] = [
        |game, who| game.get_mut::<MovingBehaviour>(who).velocity = Vec2::X * 100.0,
        |game, who| {
            game.get_mut::<MovingBehaviour>(who)
                .seek(Vec2::new(20.0, 16.0))
        },
        |game, who| {
            game.order(who, at(4, 1));
            game.run(10);
            game.get_mut::<Path>(who).clear();
        },
    ];
    for start in starts {
        let mut game = field(12, 3);
        let who = game.disc(at(0, 1), ());
        start(&mut game, who);
        game.run(70);
        assert!(
            game.velocity(who).distance(Vec2::X * 100.0) < 0.01,
            "{}",
            game.velocity(who)
        );
        game.come_to_rest();
        assert!((game.position(who).x - (11.5 * TILE - RADIUS)).abs() < 0.1);
    }
}

#[test]
fn a_driven_disc_nudges_the_idle_and_is_stopped_by_a_guard() {
    let mut game = Game::new("........");
    let player = game.disc(at(0, 0), ());
    let idle = game.disc(at(2, 0), ());
    let guard = game.disc(at(6, 0), Avoidance::new(RADIUS).with_holds_ground(true));
    for _ in 0..200 {
        game.get_mut::<MovingBehaviour>(player).velocity = Vec2::X * 100.0;
        game.checked_tick();
    }
    assert!(game.position(idle).x > 5.0 * TILE && game.position(player).x > 4.0 * TILE);
    assert_eq!(game.position(guard), centre(at(6, 0)));
}

#[test]
fn a_paused_disc_brakes_holds_its_ground_and_goes_on() {
    let mut game = field(14, 3);
    let who = game.disc(at(3, 1), TargetPos::tile(at(13, 1)));
    game.run(20);
    game.entity(who).insert(PathfindingPaused);
    game.run(5);
    let place = game.position(who);
    let other = game.disc(at(0, 1), TargetPos::tile(at(11, 1)));
    game.come_to_rest();
    assert_eq!(
        (game.position(who), game.state(who)),
        (place, PathState::Paused)
    );
    game.entity(who).remove::<PathfindingPaused>();
    game.come_to_rest();
    game.expect_each_arrived_once(&[who, other]);
}

#[test]
fn bodies_that_the_game_moves_keep_apart_and_arrive() {
    let mut game = Game::on(crate::occupants::two_rooms(5, 1));
    let body = (VelocityOnly, Pathfinder::optimal().with_min_dist(0.5));
    let crowd = crate::occupants::crossings(5, 1, 8)
        .into_iter()
        .map(|(from, to)| game.disc(from, (body.clone(), TargetPos::tile(to))));
    let crowd: Vec<_> = crowd.collect();
    let integrate = |mut bodies: Query<(&mut Transform, &MovingBehaviour)>| {
        for (mut transform, moving) in &mut bodies {
            transform.translation += moving.velocity.extend(0.0) / HZ;
        }
    };
    game.app
        .add_systems(FixedUpdate, integrate.after(PathfindingSystems::Move));
    game.come_to_rest();
    game.expect_each_arrived_once(&crowd);
}

#[test]
fn a_crowd_passes_its_waypoints_with_no_stop_and_arrives_once() {
    let mut game = field(24, 24);
    let order = TargetPos::through([at(18, 4), at(18, 18), at(5, 18)]);
    let crowd: Vec<_> = block(at(0, 2), 5, 5)
        .map(|tile| game.disc(tile, order.clone()))
        .collect();
    game.come_to_rest();
    game.expect_each_arrived_once(&crowd);
    assert_eq!(game.heard::<WaypointReached>().len(), 3 * crowd.len());
}

#[test]
fn it_stops_before_a_door_and_where_its_allowance_ends() {
    let mut game = Game::new("S......G");
    game.grid_mut()
        .define_tile('+', Tile::new("door").with_role(Role::Door))
        .unwrap();
    game.grid_mut().set_tile(at(5, 0), 0, Some('+')).unwrap();
    let who = game.disc(
        game.start,
        (TargetPos::tile(game.goal), StopBefore::doors()),
    );
    game.come_to_rest();
    assert_eq!(
        (
            game.state(who),
            game.tile(who),
            game.heard::<StoppedBefore>().len()
        ),
        (PathState::Halted, at(4, 0), 1)
    );
    game.entity(who).remove::<StopBefore>();
    game.come_to_rest();
    game.expect_arrived(who, game.goal);

    let mut game = field(9, 9);
    let who = game.disc(
        at(0, 0),
        (
            TargetPos::tile(at(8, 8)),
            MoveAllowance::weight(4.5),
            TileEvents,
        ),
    );
    game.come_to_rest();
    assert_eq!(
        (
            game.state(who),
            game.tile(who),
            game.heard::<TileEntered>().len()
        ),
        (PathState::Halted, at(3, 3), 3)
    );
}

#[test]
fn a_held_heading_ends_on_the_next_centre() {
    let mut game = field(12, 3);
    let who = game.disc(at(0, 1), NavHeading(Vec2::X));
    game.run(25);
    game.entity(who).insert(NavHeading(Vec2::ZERO));
    game.come_to_rest();
    assert_eq!(game.position(who), centre(at(3, 1)));
}

#[test]
fn avoidance_may_come_and_go_in_mid_walk() {
    let mut game = Game::new("S....#.... / ...#.#.#.. / ...#...#.G");
    let who = game.send(());
    for _ in 0..8 {
        game.run(9);
        game.entity(who).insert(Avoidance::new(RADIUS));
        game.run(9);
        game.entity(who).remove::<Avoidance>();
    }
    let trail = game.walk(who);
    game.expect_walkable(&trail);
    game.expect_each_arrived_once(&[who]);
}

#[test]
fn very_fast_discs_keep_their_speed_and_pass_through_nothing() {
    let mut game = Game::on(crate::occupants::two_rooms(9, 1));
    let fast = MovingBehaviour::new(4000.0, 1e7);
    let pair = [(0, 18), (18, 0)]
        .map(|(from, to)| game.disc(at(from, 4), (fast.clone(), TargetPos::tile(at(to, 4)))));
    assert!(game.come_to_rest() < 12);
    game.expect_each_arrived_once(&pair);
}
