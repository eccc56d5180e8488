//! The game's own steering, and bodies that the game moves.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

#[test]
fn arrive_stops_exactly_and_never_orbits() {
    for (force, push) in [
        (4000.0, Vec2::ZERO),
        (90.0, Vec2::new(0.0, 80.0)),
        (90.0, Vec2::new(-50.0, 0.0)),
    ] {
        let mut game = Game::on(NavGrid::new(20, 20).unwrap());
        let who = game.spawn((standing_on(at(9, 9)), MovingBehaviour::new(100.0, force)));
        let point = centre(at(10, 9)) + Vec2::new(3.3, -1.1);
        let mut moving = game.get_mut::<MovingBehaviour>(who);
        moving.velocity = push;
        moving.arrive(point);
        let mut last = push;
        let ticks = game.until(|game| {
            let velocity = game.velocity(who);
            assert!(
                velocity.distance(last) <= force / HZ * 1.01,
                "from {last} to {velocity}"
            );
            last = game.velocity(who);
            !game.get::<MovingBehaviour>(who).is_steering()
        });
        game.run(5);
        assert_eq!(
            (game.position(who), game.velocity(who)),
            (point, Vec2::ZERO)
        );
        assert!(ticks < 200, "{ticks}");
    }
}

#[test]
fn seek_passes_its_point_at_full_speed_even_with_no_map() {
    let mut game = Game::new(".");
    game.entity(game.map).despawn();
    let who = game.spawn(MovingBehaviour::default());
    game.get_mut::<MovingBehaviour>(who)
        .seek(Vec2::new(0.0, -30.0));
    game.run(64);
    assert!(game.position(who).y < -90.0);
    assert!(game.velocity(who).abs_diff_eq(Vec2::new(0.0, -100.0), 1e-3));
}

#[test]
fn a_set_velocity_slides_along_walls_and_never_tunnels() {
    for speed in [100.0, 1e5] {
        let mut game = Game::new("..#.. / ..#.. / S.#..");
        let who = game.spawn(MovingBehaviour::new(speed, 1.0).with_wall_margin(0.25));
        for _ in 0..64 {
            game.get_mut::<MovingBehaviour>(who).velocity = Vec2::new(0.8, 0.6) * speed;
            game.run(1);
        }
        assert!(
            game.position(who).distance(Vec2::new(20.0, 36.0)) < 0.01,
            "{}",
            game.position(who)
        );
    }
}

#[test]
fn steering_keeps_off_a_rampart_as_a_search_does() {
    let mut game = Game::new("S...");
    game.grid_mut()
        .define_tile('W', Tile::new("rampart").with_collision(Collision::Wall))
        .unwrap();
    for x in [1, 2] {
        game.grid_mut().set_tile(at(x, 0), 0, Some('W')).unwrap();
    }
    let walkers = [0, 1].map(|x| game.spawn((standing_on(at(x, 0)), MovingBehaviour::default())));
    for who in walkers {
        game.get_mut::<MovingBehaviour>(who)
            .seek(Vec2::new(99.0, 0.0));
    }
    game.run(64);
    assert_eq!(walkers.map(|who| game.tile(who)), [at(0, 0), at(2, 0)]);
}

#[test]
fn a_paused_character_is_steered_to_the_exact_point() {
    let mut game = Game::new("S..G");
    let who = game.send(());
    game.walk(who);
    game.entity(who).insert(PathfindingPaused);
    game.get_mut::<MovingBehaviour>(who)
        .arrive(Vec2::new(52.0, 3.0));
    game.run(30);
    game.entity(who).remove::<PathfindingPaused>();
    game.run(30);
    assert_eq!(
        (game.position(who), game.heard::<Arrived>().len()),
        (Vec2::new(52.0, 3.0), 1)
    );
}

#[test]
fn a_knock_is_shed_and_the_walk_goes_on() {
    let mut game = Game::new("........ / ........ / S......G");
    let who = game.send(MovingBehaviour::new(200.0, 600.0));
    game.run(20);
    game.get_mut::<MovingBehaviour>(who).velocity = Vec2::new(0.0, 200.0);
    let trail = game.walk(who);
    assert!(trail.iter().any(|point| point.y > 24.0));
    game.expect_walkable(&trail);
    game.expect_arrived(who, game.goal);
}

/// Moves bodies by this share of their velocity.
pub fn add_physics(game: &mut Game, grip: f32) {
    let integrate = move |mut bodies: Query<(&mut Transform, &MovingBehaviour)>| {
        for (mut transform, moving) in &mut bodies {
            transform.translation += (moving.velocity * grip / HZ).extend(0.0);
        }
    };
    game.app
        .add_systems(FixedUpdate, integrate.after(PathfindingSystems::Move));
}

#[test]
fn with_velocity_only_the_plugin_moves_nothing() {
    let mut game = Game::new("S..G");
    let who = game.send(VelocityOnly);
    game.run(50);
    assert_eq!(
        (game.position(who), game.velocity(who)),
        (Vec2::ZERO, Vec2::new(100.0, 0.0))
    );
}

#[test]
fn a_body_that_the_game_moves_arrives_even_when_shoved() {
    for (grip, speed) in [(1.0, 100.0), (0.7, 100.0), (1.0, 3000.0)] {
        let mut game = Game::new("S......# / ######.# / ...#...# / G#...###");
        add_physics(&mut game, grip);
        let who = game.send((VelocityOnly, MovingBehaviour::new(speed, speed * 40.0)));
        game.until(|game| game.tile(who).y == 1);
        game.put(who, Vec2::new(20.0, 53.0));
        let trail = game.walk(who);
        game.expect_walkable(&trail);
        assert!(game.position(who).distance(centre(game.goal)) <= 0.02);
        assert_eq!(game.heard::<Arrived>().len(), 1);
    }
}

#[test]
fn a_body_that_the_game_moves_does_not_stutter_and_takes_stairs() {
    let mut game = Game::on(crate::floors::house());
    add_physics(&mut game, 1.0);
    let who = game.send((VelocityOnly, TargetPos::tile(at(0, 0).on_floor(1))));
    let strides = strides(&game.walk(who));
    assert!(
        strides[2..28]
            .iter()
            .all(|stride| (stride.x - 100.0 / HZ).abs() < 1e-3),
        "{strides:?}"
    );
    assert_eq!(
        (game.state(who), game.tile(who)),
        (PathState::Arrived, at(0, 0).on_floor(1))
    );
}
