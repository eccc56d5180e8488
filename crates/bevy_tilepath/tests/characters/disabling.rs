//! Characters and maps that are disabled for a while, by Bevy's component or by a game's own.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

#[derive(Component, Default)]
struct Hidden;

/// Runs a test with each kind of disabling component. It gets a game and a switch for one entity.
fn with_each_kind(case: &str, test: fn(Game, fn(&mut Game, Entity, bool))) {
    fn switch<C: Component + Default>(game: &mut Game, entity: Entity, enabled: bool) {
        if enabled {
            game.entity(entity).remove::<C>();
        } else {
            game.entity(entity).insert(C::default());
        }
    }
    test(Game::new(case), switch::<Disabled>);
    let mut game = Game::new(case);
    let map = game.get::<NavMap>(game.map).clone();
    game.app = new_app_with(|app| {
        app.add_plugins(PathfindingPlugin::default());
        app.world_mut().register_disabling_component::<Hidden>();
    });
    game.map = game.spawn(map);
    test(game, switch::<Hidden>);
}

#[test]
fn one_that_is_steered_while_disabled_moves_once_it_is_enabled() {
    with_each_kind("....", |mut game, set_enabled| {
        let who = game.spawn(MovingBehaviour::default());
        game.run(3);
        set_enabled(&mut game, who, false);
        (game.get_mut::<MovingBehaviour>(who)).arrive(centre(at(2, 0)));
        game.run(3);
        set_enabled(&mut game, who, true);
        game.run(60);
        assert_eq!(game.position(who), centre(at(2, 0)));
    });
}

#[test]
fn a_wall_painted_ahead_of_a_disabled_walker_is_not_entered() {
    with_each_kind("S...G / .....", |mut game, set_enabled| {
        let who = game.send(());
        game.until(|game| game.position(who).x > 20.0);
        set_enabled(&mut game, who, false);
        game.block(at(2, 1), true);
        game.run(3);
        set_enabled(&mut game, who, true);
        let trail = game.walk(who);
        game.expect_walkable(&trail);
        game.expect_arrived(who, game.goal);
    });
}

#[test]
fn orders_changed_or_removed_while_disabled_count() {
    with_each_kind("S...G", |mut game, set_enabled| {
        let [changed, removed] = [(); 2].map(|()| game.send(()));
        game.run(9);
        let stopped_at = game.position(removed);
        for who in [changed, removed] {
            set_enabled(&mut game, who, false);
        }
        *game.get_mut(changed) = TargetPos::tile(at(2, 0));
        game.entity(removed).remove::<TargetPos>();
        game.run(3);
        for who in [changed, removed] {
            set_enabled(&mut game, who, true);
        }
        game.walk(changed);
        game.expect_arrived(changed, at(2, 0));
        let end = (game.state(removed), game.position(removed));
        assert_eq!(end, (PathState::Idle, stopped_at));
    });
}

#[test]
fn an_obstacle_moved_while_it_or_its_map_is_disabled_blocks_where_it_then_is() {
    with_each_kind("...", |mut game, set_enabled| {
        let cart = game.spawn((NavObstacle::default(), standing_on(at(0, 0))));
        for (x, disabled) in [(1, vec![game.map]), (2, vec![game.map, cart])] {
            game.run(2);
            (disabled.iter()).for_each(|&entity| set_enabled(&mut game, entity, false));
            game.put(cart, centre(at(x, 0)));
            game.run(2);
            (disabled.iter()).for_each(|&entity| set_enabled(&mut game, entity, true));
            game.run(1);
            let blocked = (0..3).filter(|&x| !game.grid().is_walkable(at(x, 0)));
            assert_eq!(blocked.collect::<Vec<_>>(), [x]);
        }
    });
}

#[test]
fn a_map_that_is_disabled_for_a_while_causes_no_second_search_or_arrival() {
    with_each_kind("S...G", |mut game, set_enabled| {
        let (who, map) = (game.send(()), game.map);
        for ticks in [9, 100] {
            game.run(ticks);
            let position = game.position(who);
            set_enabled(&mut game, map, false);
            game.run(5);
            let rest = (game.state(who), game.position(who), game.velocity(who));
            assert_eq!(rest, (PathState::NoMap, position, Vec2::ZERO));
            set_enabled(&mut game, map, true);
        }
        game.run(20);
        game.expect_arrived(who, game.goal);
        let events = (game.heard::<Arrived>().len(), game.outcomes().len());
        assert_eq!(events, (1, 1));
    });
}
