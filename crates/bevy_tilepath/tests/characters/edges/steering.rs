//! Characters that the game steers.

use super::*;

fn push(game: &mut Game, who: Entity, velocity: Vec2) -> Vec2 {
    for _ in 0..64 {
        game.get_mut::<MovingBehaviour>(who).velocity = velocity;
        game.run(1);
    }
    game.position(who)
}

#[test]
fn a_steered_character_slides_along_a_thin_wall_at_any_speed() {
    for speed in [100.0, 1e5] {
        let mut game = Game::new("..... / ..... / S....");
        game.fence(1, 0..3, NavEdge::wall());
        let who = game.spawn(MovingBehaviour::new(speed, 1.0).with_wall_margin(0.25));
        let end = push(&mut game, who, Vec2::new(0.8, 0.6) * speed);
        assert!(end.distance(Vec2::new(20.0, 36.0)) < 0.01, "{end}");
    }
}

#[test]
fn a_steered_character_drops_down_a_ledge_and_cannot_climb_it() {
    let mut game = Game::new("S...");
    game.fence(1, [0], NavEdge::one_way());
    let who = game.spawn(MovingBehaviour::default());
    for (velocity, tile) in [(100.0, at(3, 0)), (-100.0, at(2, 0))] {
        push(&mut game, who, Vec2::X * velocity);
        assert_eq!(game.tile(who), tile);
    }
}

#[test]
fn a_steered_character_passes_a_locked_door_only_with_its_key() {
    let mut game = Game::new("S...");
    game.fence(1, [0], NavEdge::open().with_key("brass"));
    for (key, tile) in [("iron", at(1, 0)), ("brass", at(3, 0))] {
        let options = SearchOptions::default().with_keys([key]);
        let pathfinder = Pathfinder::default().with_options(options);
        let who = game.spawn((MovingBehaviour::default(), pathfinder));
        push(&mut game, who, Vec2::X * 100.0);
        assert_eq!(game.tile(who), tile);
    }
}

#[test]
fn a_steered_character_does_not_slip_through_the_corner_where_two_walls_meet() {
    for direction in [
        Vec2::ONE,
        Vec2::new(1.0, -1.0),
        -Vec2::ONE,
        Vec2::new(-1.0, 1.0),
    ] {
        let mut game = Game::new("... / ... / ...");
        for next in [at(0, 1), at(2, 1), at(1, 0), at(1, 2)] {
            game.set_edge(at(1, 1), next, NavEdge::wall());
        }
        let who = game.spawn((standing_on(at(1, 1)), MovingBehaviour::new(512.0, 1.0)));
        // Each tick's move ends exactly on a corner, or on the way to it.
        push(&mut game, who, direction * 256.0);
        assert_eq!(game.tile(who), at(1, 1));
    }
}
