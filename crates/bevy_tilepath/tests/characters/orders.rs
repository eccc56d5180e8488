//! Giving, changing, pausing and taking back orders.

use RouteOutcome::*;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;
use crate::logs;

/// A character whose search needs some fifty ticks.
fn long_search() -> (Game, Entity) {
    let mut game = Game::on(maze(33));
    let who = game.spawn((standing_on(at(0, 0)), TargetPos::tile(at(0, 32))));
    game.run(5);
    assert!(game.get::<PathStatus>(who).is_searching() && game.state(who) == PathState::Searching);
    (game, who)
}

#[test]
fn a_search_takes_ten_steps_a_tick() {
    let (mut game, who) = long_search();
    game.until(|game| game.state(who) == PathState::Walking);
    let [path] = game.heard::<ComputedPath>() else {
        panic!()
    };
    assert_eq!(path.ticks, path.steps.div_ceil(10));
    assert!(!game.get::<PathStatus>(who).is_searching());
}

#[test]
fn a_request_that_is_dropped_fires_nothing() {
    let drops: [fn(&mut Game, Entity); 5] = [
        |game, who| game.entity(who).despawn(),
        |game, _| game.entity(game.map).despawn(),
        |game, who| _ = game.entity(who).remove::<TargetPos>(),
        |game, who| _ = game.entity(who).insert(PathfindingPaused),
        |game, who| game.get_mut::<Path>(who).clear(),
    ];
    for drop in drops {
        let (mut game, who) = long_search();
        drop(&mut game, who);
        game.run(100);
        assert_eq!(game.outcomes(), []);
    }
}

#[test]
fn a_new_target_replaces_the_search_in_progress() {
    let (mut game, who) = long_search();
    game.order(who, at(3, 0));
    game.walk(who);
    game.run(100);
    let [path] = game.heard::<ComputedPath>() else {
        panic!()
    };
    assert_eq!((path.length, path.ticks), (4, 1));
}

#[test]
fn moving_the_target_within_a_tile_starts_nothing() {
    let mut game = Game::new("S..G");
    let who = game.send(());
    for tick in 0..100 {
        *game.get_mut(who) = TargetPos::new(centre(game.goal) + (tick % 7) as f32);
        game.run(1);
    }
    assert_eq!(
        (game.outcomes(), game.heard::<Arrived>().len()),
        (vec![Found], 1)
    );
}

#[test]
fn inserting_the_same_target_is_a_new_order_only_once_the_last_is_over() {
    let mut game = Game::new("S..G#");
    let who = game.send(());
    game.run(5);
    game.order(who, game.goal);
    game.walk(who);
    assert_eq!(game.outcomes(), [Found]);
    game.put(who, Vec2::ZERO);
    let same = game.get::<TargetPos>(who).clone();
    game.entity(who).insert(same);
    game.walk(who);
    game.expect_arrived(who, game.goal);
    for _ in 0..2 {
        game.order(who, at(4, 0));
        game.run(3);
    }
    assert_eq!(
        game.outcomes(),
        [Found, Found, TargetBlocked, TargetBlocked]
    );
}

#[test]
fn clearing_the_path_keeps_the_velocity_until_the_next_order() {
    let mut game = Game::new("S.........G");
    let who = game.send(());
    game.run(10);
    game.get_mut::<Path>(who).clear();
    game.run(10);
    assert_eq!(
        (game.velocity(who), game.state(who)),
        (Vec2::new(100.0, 0.0), PathState::Idle)
    );
    game.order(who, game.goal);
    game.walk(who);
    game.expect_arrived(who, game.goal);
    assert_eq!(game.outcomes(), [Found, Found]);
}

#[test]
fn removing_the_target_stops_it() {
    let mut game = Game::new("S.........G");
    let who = game.send(());
    game.run(10);
    let position = game.position(who);
    game.entity(who).remove::<TargetPos>();
    game.run(10);
    assert_eq!(
        (game.position(who), game.velocity(who)),
        (position, Vec2::ZERO)
    );
    assert_eq!(
        (game.state(who), game.get::<Path>(who).tiles()),
        (PathState::Idle, &[][..])
    );
}

#[test]
fn a_pause_brakes_it_and_it_then_goes_on_from_wherever_it_is() {
    let mut game = Game::new("S.....G / .###### / .......");
    let who = game.send(());
    game.run(10);
    game.entity(who).insert(PathfindingPaused);
    game.run(5);
    assert_eq!(
        (game.velocity(who), game.state(who)),
        (Vec2::ZERO, PathState::Paused)
    );
    for _ in 0..2 {
        game.entity(who).insert(PathfindingPaused);
        game.put(who, centre(at(4, 0)));
        game.run(5);
        game.entity(who).remove::<PathfindingPaused>();
        game.walk(who);
        game.expect_arrived(who, game.goal);
    }
}

#[test]
fn what_happens_while_it_is_disabled_is_seen_afterwards() {
    let (mut game, who) = long_search();
    game.entity(who).insert(Disabled);
    game.run(5);
    *game.get_mut(who) = TargetPos::tile(at(3, 0));
    game.run(5);
    game.entity(who).remove::<Disabled>();
    game.walk(who);
    game.expect_arrived(who, at(3, 0));
}

#[test]
fn it_keeps_to_its_old_path_and_joins_the_new_one_ahead() {
    for (target, smoothing) in [(at(63, 0), false), (at(63, 9), false), (at(63, 9), true)] {
        let mut game = Game::on(NavGrid::new(64, 10).unwrap());
        let options = SearchOptions::default().with_smoothing(smoothing);
        let who = game.send((
            Pathfinder::optimal().with_options(options),
            TargetPos::tile(at(60, 0)),
        ));
        game.run(20);
        game.get_mut::<Pathfinder>(who).steps_per_tick = 1;
        game.order(who, target);
        let strides = strides(&game.walk(who));
        assert!(
            strides[..strides.len() - 3]
                .iter()
                .all(|stride| stride.x > 0.0),
            "{strides:?}"
        );
        game.expect_arrived(who, target);
        assert_eq!(game.outcomes(), [Found, Found]);
    }
}

#[test]
fn one_that_has_strayed_too_far_to_join_searches_again() {
    let mut game = Game::on(NavGrid::new(90, 90).unwrap());
    let who = game.send((
        Pathfinder::optimal(),
        MovingBehaviour::new(900.0, 9e4),
        TargetPos::tile(at(89, 0)),
    ));
    game.run(2);
    game.entity(who).insert((
        four_way().with_steps_per_tick(1),
        TargetPos::tile(at(0, 89)),
    ));
    game.walk(who);
    game.expect_arrived(who, at(0, 89));
}

#[test]
fn a_chaser_closes_in_on_a_target_that_never_waits_for_its_search() {
    let mut game = Game::on(maze(21));
    let prey = game.spawn(standing_on(at(9, 20)));
    let who = game.spawn((
        standing_on(at(0, 0)),
        MovingBehaviour::new(400.0, 4e4),
        TargetPos::entity(prey),
    ));
    let mut path = (5..15).chain((5..15).rev()).cycle();
    let ticks = game.until(|game| {
        game.put(prey, centre(at(path.next().unwrap(), 20)));
        game.tile(who).y == 20
    });
    assert!(ticks < 900, "{ticks}");
}

#[test]
fn a_target_that_is_despawned_stops_its_follower() {
    let mut game = Game::new("S.......G");
    let prey = game.spawn(standing_on(game.goal));
    let who = game.send(TargetPos::entity(prey));
    game.run(14);
    game.entity(prey).despawn();
    game.run(50);
    assert_eq!(
        (game.state(who), game.position(who)),
        (PathState::NoTarget, centre(at(2, 0)))
    );
    logs::expect(&["is gone"]);
}

#[test]
fn new_options_search_again_at_once() {
    let mut game = Game::new("S.... / ..... / ....G");
    let who = game.send(());
    game.run(3);
    game.entity(who)
        .insert(Pathfinder::optimal().with_record_visited(true));
    game.run(1);
    assert_eq!(game.outcomes(), [Found, Found]);
    assert!(game.get::<Path>(who).visited().contains(&game.start));
    game.get_mut::<Pathfinder>(who).link_pause = 0.0;
    game.walk(who);
    assert_eq!(game.outcomes(), [Found, Found]);
}

#[test]
fn giving_up_is_logged_once_with_the_setting_to_change() {
    let mut game = Game::on(maze(151));
    for _ in 0..3 {
        game.send((
            Pathfinder::default().with_steps_per_tick(1000),
            TargetPos::tile(at(0, 150)),
        ));
    }
    game.run(20);
    assert_eq!(game.outcomes(), [GaveUp; 3]);
    assert_eq!(game.heard::<ComputedPath>()[0].steps, 8000);
    logs::expect(&["max_steps"]);
}

#[test]
fn events_reach_readers_and_the_characters_own_observers() {
    #[derive(Resource, Default)]
    struct Told(Vec<&'static str>);
    let mut game = Game::new("S.G");
    let read = |mut paths: MessageReader<ComputedPath>,
                mut ends: MessageReader<Arrived>,
                mut told: ResMut<Told>| {
        told.0.extend(
            paths
                .read()
                .map(|_| "read path")
                .chain(ends.read().map(|_| "read end")),
        );
    };
    game.app.init_resource::<Told>().add_systems(Update, read);
    let who = game.send(());
    game.entity(who).observe(
        |event: On<ComputedPath>, paths: Query<&Path>, mut told: ResMut<Told>| {
            assert_eq!(paths.get(event.entity).unwrap().tiles().len(), 3);
            told.0.push("saw path");
        },
    );
    game.walk(who);
    assert_eq!(
        game.app.world().resource::<Told>().0,
        ["saw path", "read path", "read end"]
    );
}

#[test]
fn an_observer_of_arrival_may_give_the_next_order_or_despawn() {
    let mut game = Game::new("S..G");
    let who = game.send(());
    game.entity(who)
        .observe(|arrived: On<Arrived>, mut commands: Commands| {
            let mut who = commands.entity(arrived.entity);
            if arrived.tile.x == 0 {
                who.despawn()
            } else {
                _ = who.insert(TargetPos::tile(at(0, 0)))
            }
        });
    game.until(|game| game.app.world().get_entity(who).is_err());
    game.run(2);
    assert_eq!(game.heard::<Arrived>().len(), 2);
}

#[test]
fn replanning_takes_a_short_cut_and_wakes_a_cleared_path() {
    for cleared in [false, true] {
        let mut game = Game::new("S...#.G / .####.. / .......");
        let who = game.send(());
        game.get_mut::<Path>(who).replan();
        game.run(5);
        game.block(at(4, 2), false);
        if cleared {
            game.get_mut::<Path>(who).clear();
            game.run(1);
        }
        game.get_mut::<Path>(who).replan();
        assert!(game.walk(who).iter().all(|point| point.y > TILE));
        game.expect_arrived(who, game.goal);
        assert_eq!(game.outcomes(), [Found, Found]);
    }
}
