//! Meetings in the open, doors, and crowded goals.

use std::f32::consts::TAU;

use super::*;
use crate::occupants::{crossings, two_rooms};

fn ticks_alone(tiles: i32) -> u32 {
    let mut game = field(32, 3);
    let who = game.disc(at(0, 1), TargetPos::tile(at(tiles, 1)));
    let ticks = game.come_to_rest();
    game.expect_arrived(who, at(tiles, 1));
    ticks
}

#[test]
fn one_alone_takes_as_long_as_a_plain_character() {
    let mut game = Game::new("S..........G");
    let plain = game.send(());
    assert!(ticks_alone(11).abs_diff(game.walk(plain).len() as u32) <= 4);
}

#[test]
fn two_that_meet_exactly_head_on_pass_without_touching() {
    for (from, to) in [
        (at(1, 6), at(11, 6)),
        (at(6, 1), at(6, 11)),
        (at(2, 2), at(9, 9)),
    ] {
        let mut game = field(13, 13);
        let pair = [(from, to), (to, from)].map(|(from, to)| game.disc(from, TargetPos::tile(to)));
        let ticks = game.until(|game| {
            game.expect_apart(APART);
            pair.iter()
                .all(|&who| game.state(who) == PathState::Arrived)
        });
        assert!(ticks * 2 <= ticks_alone(10) * 3, "{ticks}");
        game.expect_arrived(pair[0], to);
        game.expect_arrived(pair[1], from);
    }
}

#[test]
fn a_ring_of_forty_crosses_to_the_far_side() {
    for radius in [7, 12] {
        let (mut game, middle) = (field(31, 31), centre(at(15, 15)));
        let ring = (0..40).map(|index| {
            let offset = Vec2::from_angle(index as f32 * TAU / 40.0) * radius as f32 * TILE;
            game.disc(
                at(0, 0),
                (
                    Transform::from_translation((middle + offset).extend(0.0)),
                    TargetPos::new(middle - offset),
                ),
            )
        });
        let ring: Vec<_> = ring.collect();
        let ticks = game.come_to_rest();
        game.expect_each_arrived_once(&ring);
        assert!(ticks * 2 <= ticks_alone(2 * radius) * 5, "{ticks}");
    }
}

#[test]
fn fifty_each_way_pass_a_door_and_a_tunnel_no_slower_than_occupants() {
    for passage in [1, 8] {
        let (mut discs, mut occupants) = (
            Game::on(two_rooms(10, passage)),
            Game::on(two_rooms(10, passage)),
        );
        let moving = MovingBehaviour::new(200.0, 8000.0);
        let mut crowd = Vec::new();
        for (from, to) in crossings(10, passage, 50) {
            crowd.push(discs.disc(from, (TargetPos::tile(to), moving.clone())));
            occupants.spawn((
                standing_on(from),
                Occupant::default(),
                Pathfinder::optimal(),
                TargetPos::tile(to),
                moving.clone(),
            ));
        }
        let ticks = discs.come_to_rest();
        discs.expect_each_arrived_once(&crowd);
        let theirs = occupants.until(|game| game.heard::<Arrived>().len() == 100);
        assert!(ticks <= 2 * theirs, "{ticks} against {theirs}");
    }
}

#[test]
fn two_hundred_gather_round_one_tile_and_each_arrives_once() {
    let (mut game, goal) = (field(44, 30), at(30, 15));
    let crowd: Vec<_> = block(at(2, 5), 10, 20)
        .map(|tile| game.disc(tile, TargetPos::tile(goal)))
        .collect();
    game.come_to_rest();
    game.expect_each_arrived_once(&crowd);
    let found = game
        .heard::<Arrived>()
        .iter()
        .filter(|arrived| arrived.outcome == RouteOutcome::Found);
    assert_eq!(found.count(), 1);
    // Packed as tightly as can be, they would fill a circle of 5.2 tiles.
    let offsets = || {
        crowd
            .iter()
            .map(|&who| (game.position(who) - centre(goal)) / TILE)
    };
    assert!(offsets().all(|offset| offset.length() < 7.8));
    assert!((offsets().sum::<Vec2>() / 200.0).length() < 1.5);

    // An opening of the map is no reason to set off again.
    game.block(at(0, 0), true);
    game.run(1);
    game.block(at(0, 0), false);
    assert!((0..20).all(|_| !game.checked_tick()));
}

#[test]
fn a_gathering_fills_a_dead_end_and_queues_back_from_it() {
    let mut game = Game::new("......##### / .........G# / ......##### / ......#####");
    let goal = game.goal;
    let crowd: Vec<_> = block(at(0, 0), 5, 4)
        .map(|tile| game.disc(tile, TargetPos::tile(goal)))
        .collect();
    game.come_to_rest();
    game.expect_each_arrived_once(&crowd);
}

#[test]
fn a_group_gets_through_an_idle_crowd_that_fills_the_way() {
    let mut game = field(30, 6);
    let idle: Vec<_> = block(at(12, 0), 5, 6)
        .map(|tile| game.disc(tile, ()))
        .collect();
    let group =
        block(at(0, 1), 3, 4).map(|tile| game.disc(tile, TargetPos::tile(at(tile.x + 26, tile.y))));
    let group: Vec<_> = group.collect();
    game.come_to_rest();
    game.expect_each_arrived_once(&group);
    assert!(idle.iter().all(|&who| game.velocity(who) == Vec2::ZERO));
    assert_eq!(game.heard::<Arrived>().len(), group.len());
}

#[test]
fn a_hundred_chasers_surround_a_player_and_do_not_move_it_or_hold_it() {
    let mut game = field(40, 24);
    let player = game.disc(at(24, 12), ());
    let chasers: Vec<_> = block(at(1, 7), 10, 10)
        .map(|tile| game.disc(tile, TargetPos::entity(player)))
        .collect();
    game.come_to_rest();
    assert_eq!(game.position(player), centre(at(24, 12)));
    for side in (0..8).map(|index| Vec2::from_angle(index as f32 * TAU / 8.0)) {
        let offsets = chasers
            .iter()
            .map(|&who| game.position(who) - game.position(player));
        assert!(
            offsets
                .into_iter()
                .any(|offset| offset.length() < 2.5 * TILE && offset.normalize().dot(side) > 0.85),
            "{side}"
        );
    }
    game.order(player, at(5, 5));
    game.come_to_rest();
    game.expect_arrived(player, at(5, 5));
}

#[test]
fn archers_all_get_in_range() {
    let mut game = field(40, 20);
    let foe = game.disc(at(30, 10), ());
    let order = TargetPos::within(foe, ..=6.0).in_sight();
    let archers: Vec<_> = block(at(1, 8), 6, 5)
        .map(|tile| game.disc(tile, order.clone()))
        .collect();
    game.come_to_rest();
    for &who in &archers {
        assert_eq!(
            game.arrivals(who),
            [RouteOutcome::Found],
            "at {}",
            game.position(who) / TILE
        );
    }
    assert!(
        archers
            .iter()
            .all(|&who| game.position(who).distance(game.position(foe)) <= 6.0 * TILE)
    );
}

#[test]
fn those_put_on_one_point_spread_out_within_the_walls() {
    let mut game = field(9, 9);
    let heap: Vec<_> = (0..80).map(|_| game.disc(at(1, 1), ())).collect();
    game.run(400);
    game.come_to_rest();
    game.expect_walkable(
        &heap
            .iter()
            .map(|&who| game.position(who))
            .collect::<Vec<_>>(),
    );
}

#[test]
fn one_put_on_a_guard_gets_off_on_the_side_that_has_room() {
    // The guard stands in a corner, by a straight wall, in a dead end, in a corridor, and at a bend.
    let maps = [
        "S.... / ..... / ....G",
        "..S.. / ..... / ....G",
        "#S### / ..... / ....G",
        "..S.. / .###. / ....G",
        "S.... / .###. / ....G",
    ];
    let cases = maps.into_iter().flat_map(|map| {
        [0.22, 0.35, 0.45]
            .into_iter()
            .flat_map(move |radius| (0..8).map(move |side| (map, radius * TILE, side)))
    });
    for case @ (map, radius, side) in cases {
        for has_order in [false, true] {
            let mut game = Game::new(map);
            let (post, goal, body) = (game.start, game.goal, Avoidance::new(radius));
            let guard = game.disc(post, body.with_holds_ground(true));
            game.run(2);
            let who = game.disc(post, body);
            let offset = Vec2::from_angle(side as f32 * TAU / 8.0) * 0.1 * TILE;
            game.put(who, centre(post) + offset);
            if has_order {
                game.order(who, goal);
            }
            game.run(64);
            let gap = game.position(who).distance(centre(post)) / (2.0 * radius);
            assert!(gap >= APART, "{gap} in {case:?}, order: {has_order}");
            game.come_to_rest();
            assert_eq!(game.position(guard), centre(post));
            if has_order {
                assert_eq!(game.state(who), PathState::Arrived, "{case:?}");
            }
        }
    }
}

#[test]
fn queues_at_both_ends_of_stairs_change_places() {
    let mut game = Game::on(crate::floors::house());
    let trips = [0, 1]
        .into_iter()
        .flat_map(|floor| [0, 1].map(|x| (at(x, 0).on_floor(floor), at(0, 0).on_floor(1 - floor))));
    let crowd: Vec<_> = trips
        .map(|(from, to)| (game.disc(from, TargetPos::tile(to)), to))
        .collect();
    game.come_to_rest();
    for (who, to) in crowd {
        game.expect_each_arrived_once(&[who]);
        assert_eq!(game.get::<NavFloor>(who).0, to.floor);
    }
    assert_eq!(game.heard::<FloorChanged>().len(), 4);
}

#[test]
fn the_same_orders_give_the_same_moves() {
    let run = || {
        let mut game = Game::on(two_rooms(6, 2));
        for (from, to) in crossings(6, 2, 18) {
            game.disc(from, TargetPos::tile(to));
        }
        game.run(300);
        game.places()
    };
    assert_eq!(run(), run());
}

#[test]
fn a_very_fast_disc_cuts_no_tick_but_its_own() {
    let play = |has_fast: bool| {
        let mut game = field(200, 24);
        let crowd: Vec<_> = block(at(0, 0), 5, 5)
            .map(|tile| game.disc(tile, TargetPos::tile(at(9 - tile.x, 4 - tile.y))))
            .collect();
        game.run(5);
        let fast = has_fast.then(|| {
            game.disc(
                at(0, 20),
                (
                    MovingBehaviour::new(4000.0, 1e7),
                    TargetPos::tile(at(199, 20)),
                ),
            )
        });
        game.run(30);
        assert!(fast.is_none_or(|fast| game.tile(fast).x > 100));
        crowd
            .iter()
            .map(|&who| game.position(who))
            .collect::<Vec<_>>()
    };
    assert_eq!(play(true), play(false));
}

#[test]
fn discs_of_all_speeds_cross_a_crowd_and_keep_apart() {
    let mut game = field(40, 9);
    block(at(16, 0), 8, 9)
        .step_by(2)
        .for_each(|tile| _ = game.disc(tile, ()));
    let speeds = [100.0, 700.0, 1500.0, 4000.0].into_iter().cycle();
    let all: Vec<_> = (speeds.zip(block(at(0, 1), 2, 7)))
        .map(|(speed, tile)| {
            let [from, to] = [tile.x, 1 - tile.x].map(|side| at(39 * side, tile.y));
            game.disc(
                from,
                (
                    MovingBehaviour::new(speed, 400.0 * speed),
                    TargetPos::tile(to),
                ),
            )
        })
        .collect();
    game.come_to_rest();
    game.expect_each_arrived_once(&all);
}

#[test]
fn any_number_of_threads_gives_the_same_moves() {
    let test = "discs::crowds::any_number_of_threads_gives_the_same_moves";
    crate::threads::expect_same_on_any_threads(test, || {
        let mut game = field(70, 70);
        game.app.insert_resource(SearchBudget::new(2_000_000));
        log::set_max_level(log::LevelFilter::Trace);
        for (index, tile) in block(at(2, 2), 64, 64).enumerate() {
            let mut pathfinder = Pathfinder::optimal();
            // Only long searches are spread over threads.
            if index % 64 == 0 {
                pathfinder.options = pathfinder.options.with_heuristic(Heuristic::None);
            }
            let speed = if index % 500 == 0 { 2000.0 } else { 100.0 };
            let moving = MovingBehaviour::new(speed, 40.0 * speed);
            game.disc(
                tile,
                (pathfinder, moving, TargetPos::tile(at(tile.y, tile.x))),
            );
        }
        game.run(40);
        let world = game.app.world_mut();
        let mut statuses = world.query::<&PathStatus>();
        let waits = statuses
            .iter(world)
            .filter(|status| status.state() == PathState::Waiting)
            .count();
        assert!(waits > 20, "only {waits} wait");
        format!("{} with {waits} waiting", Lockstep::checksum(world))
    });
}

/// A disc that reports its tiles never takes the fast path.
#[test]
fn the_fast_path_changes_no_move() {
    let play = |reports: bool| {
        let mut game = field(40, 20);
        let discs: Vec<_> = (block(at(0, 0), 2, 20)
            .chain(block(at(38, 0), 2, 20))
            .step_by(3))
        .map(|tile| game.disc(tile, TargetPos::tile(at(39 - tile.x, 19 - tile.y))))
        .collect();
        for &who in discs.iter().filter(|_| reports) {
            game.entity(who).insert(TileEvents);
        }
        let mut states = Vec::new();
        for _ in 0..600 {
            game.run(1);
            let state = |&who| {
                (
                    game.position(who),
                    game.get::<MovingBehaviour>(who).velocity,
                    game.tile(who),
                )
            };
            states.extend(discs.iter().map(state));
        }
        assert!(game.tile(discs[0]).x > 20);
        states
    };
    assert!(play(false) == play(true));
}
