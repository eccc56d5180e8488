//! Edits that a character cannot see at once, and walls that are built on it.

use bevy::ecs::entity_disabling::Disabled;

use super::*;
use crate::discs::{block, field};

/// Sends a character along a row, and after five ticks lets `interrupt` set a wall edge east of a column.
/// The character must stop short of that edge.
fn expect_stopped_by_edge(body: Body, interrupt: impl Fn(&mut Game, Entity, i32) -> Entity) {
    for column in [0, 1] {
        println!("the edge is east of column {column}");
        let mut game = game("......");
        let who = game.body(body, at(0, 0), TargetPos::tile(at(5, 0)));
        game.run(5);
        let who = interrupt(&mut game, who, column);
        game.watch(200, |game| assert!(game.tile(who).x <= column));
        assert_eq!(
            game.state(who),
            PathState::NoRoute(RouteOutcome::Unreachable)
        );
        game.expect_rests_on(who, game.tile(who));
        assert_eq!(game.ends(who), []);
    }
}

fn fence_while_disabled(game: &mut Game, hidden: Entity, column: i32) {
    game.entity(hidden).insert(Disabled);
    game.run(2);
    game.fence(column, [0], NavEdge::wall());
    game.run(2);
    game.entity(hidden).remove::<Disabled>();
}

test_each!(an_edge_set_while_a_character_is_disabled_stops_it);
fn an_edge_set_while_a_character_is_disabled_stops_it(body: Body) {
    expect_stopped_by_edge(body, |game, who, column| {
        fence_while_disabled(game, who, column);
        who
    });
}

test_each!(an_edge_set_while_the_map_is_disabled_stops_a_character);
fn an_edge_set_while_the_map_is_disabled_stops_a_character(body: Body) {
    expect_stopped_by_edge(body, |game, who, column| {
        fence_while_disabled(game, game.map, column);
        who
    });
}

test_each!(an_edge_set_just_before_a_change_of_body_stops_a_character);
fn an_edge_set_just_before_a_change_of_body_stops_a_character(body: Body) {
    for former in BODIES.into_iter().filter(|&former| former != body) {
        println!("it was {former:?}");
        expect_stopped_by_edge(former, |game, who, column| {
            game.fence(column, [0], NavEdge::wall());
            game.set_body(who, body);
            who
        });
    }
}

#[cfg(feature = "serde")]
test_each!(an_edge_set_just_before_a_load_stops_a_character);
#[cfg(feature = "serde")]
fn an_edge_set_just_before_a_load_stops_a_character(body: Body) {
    use crate::saving::{load_in_place, reload, save};

    expect_stopped_by_edge(body, |game, who, column| {
        let text = save(game, &[who]);
        game.fence(column, [0], NavEdge::wall());
        game.run(2);
        load_in_place(game, &text, &[who]);
        who
    });
    expect_stopped_by_edge(body, |game, who, column| {
        game.fence(column, [0], NavEdge::wall());
        let (loaded, [_, twin]) = reload(game, [game.map, who]);
        *game = loaded;
        twin
    });
}

test_each!(a_disabled_map_stops_a_character_at_once);
fn a_disabled_map_stops_a_character_at_once(body: Body) {
    let mut game = game("......");
    let who = game.body(body, at(0, 0), TargetPos::tile(at(5, 0)));
    // A heavy character would need a tile to brake in.
    game.get_mut::<MovingBehaviour>(who).max_force = 128.0;
    game.run(40);
    let place = game.position(who);
    assert_ne!(game.velocity(who), Vec2::ZERO);
    game.entity(game.map).insert(Disabled);
    game.watch(40, |game| assert_eq!(game.position(who), place));
    assert_eq!(game.state(who), PathState::NoMap);

    game.entity(game.map).remove::<Disabled>();
    game.run(200);
    game.expect_arrived(who, at(5, 0));
    assert_eq!(game.ends(who), [(RouteOutcome::Found, at(5, 0))]);
}

test_each!(the_pass_out_of_a_wall_ends_for_a_clone_too);
fn the_pass_out_of_a_wall_ends_for_a_clone_too(body: Body) {
    let mut game = field(9, 5);
    let who = game.body(body, at(2, 2), TargetPos::tile(at(8, 2)));
    game.run(2);
    block(at(1, 1), 3, 3).for_each(|tile| game.block(tile, true));
    game.run(10);
    assert!(!game.grid().is_walkable(game.tile(who)));
    let clone = game.entity(who).clone_and_spawn();
    game.order(clone, at(8, 4));
    game.run(LONG);
    for (who, goal) in [(who, at(8, 2)), (clone, at(8, 4))] {
        game.expect_arrived(who, goal);
        game.order(who, at(3, 2));
        game.run(100);
        assert_eq!(
            game.state(who),
            PathState::NoRoute(RouteOutcome::TargetBlocked)
        );
        game.expect_rests_on(who, goal);
    }
}

test_each!(walking_out_of_a_wall_leaves_the_options_alone);
fn walking_out_of_a_wall_leaves_the_options_alone(body: Body) {
    let mut game = field(9, 5);
    let who = game.body(body, at(2, 2), TargetPos::tile(at(8, 2)));
    game.run(2);
    block(at(1, 1), 3, 3).for_each(|tile| game.block(tile, true));
    game.watch(200, |game| {
        assert_eq!(game.get::<Pathfinder>(who), &Pathfinder::optimal());
    });
    game.expect_arrived(who, at(8, 2));
}

test_each!(an_idle_character_steps_out_of_a_new_wall);
fn an_idle_character_steps_out_of_a_new_wall(body: Body) {
    let mut game = game("....");
    let who = game.body(body, at(0, 0), ());
    game.run(5);
    game.block(at(0, 0), true);
    game.watch(100, |game| {
        // A character that has never had an order may have no status.
        let status = game.app.world().get::<PathStatus>(who).copied();
        assert_eq!(status.unwrap_or_default().state(), PathState::Idle);
    });
    game.expect_rests_on(who, at(1, 0));
    assert_eq!(game.ends(who), []);
}

#[test]
fn many_that_are_built_over_at_once_step_out_in_turns() {
    let mut game = Game::on(NavGrid::new(400, 2).unwrap());
    let crowd: Vec<_> = (0..400)
        .map(|x| game.spawn((standing_on(at(x, 0)), MovingBehaviour::default())))
        .collect();
    game.run(2);
    (0..400).for_each(|x| game.block(at(x, 0), true));
    let moved = |game: &Game| {
        crowd
            .iter()
            .filter(|&&who| game.position(who).y > 0.0)
            .count()
    };
    game.until(|game| moved(game) > 0);
    assert!(moved(&game) < crowd.len());
    game.until(|game| crowd.iter().all(|&who| game.position(who).y == TILE));
}

test_each!(an_arrived_character_steps_out_of_a_new_wall);
fn an_arrived_character_steps_out_of_a_new_wall(body: Body) {
    let mut game = game("....");
    let who = game.body(body, at(2, 0), TargetPos::tile(at(0, 0)));
    game.walk(who);
    game.block(at(0, 0), true);
    game.watch(100, |game| assert_eq!(game.state(who), PathState::Arrived));
    game.expect_rests_on(who, at(1, 0));
    assert_eq!(game.ends(who), [(RouteOutcome::Found, at(0, 0))]);
}
