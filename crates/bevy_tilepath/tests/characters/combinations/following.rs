//! Followers, parties and hordes of a target that moves.

use RouteOutcome::Found;
use bevy::diagnostic::DiagnosticsStore;

use super::*;
use crate::discs::{block, field};

const ORDERS: [(&str, fn(Entity) -> TargetPos, f32); 4] = [
    ("beside", TargetPos::beside, 1.0),
    ("entity", TargetPos::entity, 1.0),
    ("within", |leader| TargetPos::within(leader, ..=3.0), 3.0),
    ("behind", |leader| TargetPos::behind(leader, 2), 2.0),
];

/// Watches a follower for eight seconds, once it has had time to catch up. `drive` is called before each tick.
#[track_caller]
fn expect_pace(
    game: &mut Game,
    [leader, who]: [Entity; 2],
    most: f32,
    mut drive: impl FnMut(&mut Game),
) {
    for tick in 0..800 {
        let before = game.position(who);
        drive(game);
        game.run(1);
        let (speed, apart) = (
            game.position(who).distance(before) * HZ / TILE,
            game.apart(who, leader),
        );
        if tick == 288 {
            game.forget::<Arrived>();
        } else if tick > 288 {
            assert!(
                (3.6..4.4).contains(&speed),
                "on tick {tick} it walks {speed} tiles a second, {apart} behind"
            );
            assert!(apart < most + 0.15, "on tick {tick} it is {apart} behind");
            assert_eq!(game.state(who), PathState::Walking);
        }
    }
    assert_eq!(game.ends(who), []);
}

test_each!(a_follower_matches_its_leaders_pace_and_arrives_when_that_stops);
fn a_follower_matches_its_leaders_pace_and_arrives_when_that_stops(body: Body) {
    for (name, order, most) in ORDERS {
        for (leads, height, pathfinder) in BODIES
            .into_iter()
            .flat_map(|leads| [(leads, 1, Pathfinder::optimal()), (leads, 5, default())])
        {
            println!("{name}, after {leads:?}, {height} wide");
            let (mut game, y) = (field(60, height), height as i32 / 2);
            let leader = game.body(leads, at(4, y), TargetPos::tile(at(59, y)));
            let who = game.body(
                body,
                at(0, y),
                (order(leader), tiles_a_second(5.0), pathfinder),
            );
            expect_pace(&mut game, [leader, who], most, |_| {});
            game.run(200);
            game.expect_arrived(leader, at(59, y));
            assert_eq!(
                (game.state(who), game.ends(who).len()),
                (PathState::Arrived, 1)
            );
            assert!(game.apart(who, leader) < most + 0.01);
        }
    }
}

test_each!(a_follower_keeps_pace_with_whatever_the_game_moves);
fn a_follower_keeps_pace_with_whatever_the_game_moves(body: Body) {
    for (name, order, most) in ORDERS {
        for way in ["keys", "velocity", "transform"] {
            println!("{name}, by {way}");
            let mut game = field(60, 5);
            let leader = match way {
                "keys" => game.body(body, at(4, 2), NavHeading(Vec2::X)),
                "velocity" => game.body(body, at(4, 2), ()),
                _ => game.spawn(standing_on(at(4, 2))),
            };
            let who = game.body(body, at(0, 2), (order(leader), tiles_a_second(5.0)));
            // A steered occupant holds the tile behind it too.
            let most = most
                + if (body, way) == (Body::Occupant, "velocity") {
                    1.3
                } else {
                    0.3
                };
            expect_pace(&mut game, [leader, who], most, |game| match way {
                "velocity" => game.get_mut::<MovingBehaviour>(leader).velocity = Vec2::X * 64.0,
                "transform" => game.get_mut::<Transform>(leader).translation.x += 1.0,
                _ => {}
            });
        }
    }
}

test_each!(a_follower_keeps_pace_on_a_diagonal);
fn a_follower_keeps_pace_on_a_diagonal(body: Body) {
    for (name, order, most) in ORDERS {
        println!("{name}");
        let mut game = field(45, 45);
        let leader = game.body(body, at(3, 3), TargetPos::tile(at(44, 44)));
        let who = game.body(body, at(0, 0), (order(leader), tiles_a_second(5.0)));
        expect_pace(&mut game, [leader, who], most * 1.75, |_| {});
    }
}

test_each!(one_in_range_stands_still_and_silent_while_its_target_walks_by);
fn one_in_range_stands_still_and_silent_while_its_target_walks_by(body: Body) {
    let mut game = field(13, 6);
    let target = game.body(body, at(3, 3), ());
    let who = game.body(body, at(6, 0), TargetPos::within(target, ..=6.0));
    game.run(30);
    game.order(target, at(9, 3));
    game.watch(200, |game| game.expect_rests_on(who, at(6, 0)));
    assert_eq!(game.ends(who), [(Found, at(6, 0))]);
}

test_each!(a_follower_that_stands_still_neither_arrives_again_nor_flickers);
fn a_follower_that_stands_still_neither_arrives_again_nor_flickers(body: Body) {
    for (name, order, _) in ORDERS {
        for leads in BODIES {
            println!("{name}, after {leads:?}");
            let mut game = field(5, 6);
            let leader = game.body(leads, at(4, 4), ());
            let followers = [at(0, 5), at(0, 0)]
                .map(|start| game.body(body, start, (order(leader), tiles_a_second(2.0))));
            // For each follower: its count of arrivals, and where it last arrived if it has not moved since.
            let mut seen = [(0, None); 2];
            let mut states = Vec::new();
            for goal in [at(4, 4), at(4, 0), at(1, 3), at(3, 1)] {
                game.order(leader, goal);
                game.watch(200, |game| {
                    states.push(followers.map(|who| (game.state(who), game.position(who))));
                    for (who, (count, place)) in followers.into_iter().zip(&mut seen) {
                        let (ends, here) = (game.ends(who), game.position(who));
                        place.take_if(|place| *place != here);
                        if ends.len() > *count {
                            let is_repeat = place.is_some() && ends[*count] == ends[*count - 1];
                            assert!(!is_repeat, "it has arrived at {ends:?}");
                            (*count, *place) = (ends.len(), Some(here));
                        }
                    }
                });
            }
            for (tick, [before, now, after]) in states.array_windows().enumerate() {
                let flickers = |own: usize| before[own] == after[own] && before[own] != now[own];
                assert!(
                    !flickers(0) && !flickers(1),
                    "on tick {tick}, {before:?} is {now:?}"
                );
            }
            game.run(LONG);
            let count = game.ends(followers[0]).len();
            game.entity(followers[0]).insert(order(leader));
            game.run(LONG);
            assert!(
                count > 0 && game.ends(followers[0]).len() > count,
                "a new order is answered"
            );
        }
    }
}

test_each!(a_party_walks_in_its_leaders_steps);
fn a_party_walks_in_its_leaders_steps(body: Body) {
    let mut game = field(20, 20);
    let leader = game.body(body, at(3, 1), (NavHeading(Vec2::X), TileEvents));
    let party = [1, 2, 3].map(|number| {
        game.body(
            body,
            at(3 - number, 1),
            (
                TargetPos::behind(leader, number as u32),
                tiles_a_second(5.0),
            ),
        )
    });
    let mut steps = Vec::from_iter((0..48).map(|x| Vec2::new(x as f32, TILE)));
    for heading in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::Y, Vec2::ZERO] {
        game.get_mut::<NavHeading>(leader).0 = heading;
        game.watch(96, |game| {
            steps.push(game.position(leader));
            for who in party {
                let off = steps
                    .iter()
                    .map(|step| step.distance(game.position(who)))
                    .fold(f32::MAX, f32::min)
                    / TILE;
                assert!(
                    off < if body == Body::Disc { 0.5 } else { 0.1 },
                    "it is {off} off the trail"
                );
            }
        });
    }
    let end = game.tile(leader);
    for (who, number) in party.into_iter().zip(1..) {
        game.expect_arrived(who, at(end.x, end.y - number));
        assert!(game.ends(who).len() <= 2, "{:?}", game.ends(who));
    }
}

test_each!(followers_make_way_for_a_player_that_turns_back if solid);
fn followers_make_way_for_a_player_that_turns_back(body: Body) {
    let maps = [
        ("...../...../.....", 1),
        ("#..##...../........../#..##.....", 3),
        ("..######../........../..######..", 3),
    ];
    for (name, order, _) in [
        ORDERS[0],
        ORDERS[1],
        ("behind", |leader| TargetPos::behind(leader, 1), 0.0),
    ] {
        for ((map, count), leads, by_keys) in maps.into_iter().flat_map(|map| {
            SOLID
                .into_iter()
                .flat_map(move |leads| [(map, leads, true), (map, leads, false)])
        }) {
            println!("{name}, on {map}, after {leads:?}, by keys: {by_keys}");
            let mut game = game(map);
            let east = map.len() as i32 / 3;
            let player = game.body(leads, at(east - 1, 1), ());
            for number in 1..=count {
                let order = if name == "behind" {
                    TargetPos::behind(player, number as u32)
                } else {
                    order(player)
                };
                game.body(body, at(east - 1 - number, 1), order);
            }
            game.run(60);
            let has_passed = (0..600).any(|_| {
                // The player may swerve round a follower, and then steers back to the middle row.
                let heading = Vec2::new(-TILE, TILE - game.position(player).y).normalize();
                if by_keys {
                    game.entity(player).insert(NavHeading(heading));
                } else {
                    game.get_mut::<MovingBehaviour>(player).velocity = heading * 64.0;
                }
                game.run(1);
                game.tile(player).x == 0
            });
            assert!(has_passed, "it is on {}", game.tile(player));
        }
    }
}

#[test]
fn a_pursuer_of_another_team_makes_no_way() {
    let mut game = game(".....");
    let player = game.body(Body::Occupant, at(4, 0), Occupant::default().with_team(1));
    let foe = game.body(
        Body::Occupant,
        at(3, 0),
        (Occupant::default().with_team(2), TargetPos::beside(player)),
    );
    game.run(10);
    game.entity(player).insert(NavHeading(Vec2::NEG_X));
    game.watch(100, |game| game.expect_rests_on(foe, at(3, 0)));
}

/// Returns the steps of search in the ticks after the horde has had its first routes.
fn chase_by_flow_field(side: i32, body: Body, tiles: impl Iterator<Item = NavPos>) -> f64 {
    let mut game = field(side as u32, side as u32);
    game.app
        .add_plugins(PathfindingDiagnosticsPlugin::default());
    let start = at(side / 2 - 20, side / 2);
    let player = game.body(
        Body::Walker,
        start,
        (NavHeading(Vec2::X), tiles_a_second(8.0)),
    );
    let chaser = (
        TargetPos::entity(player),
        Pathfinder::optimal().with_flow_field(true),
    );
    let horde: Vec<_> = tiles
        .map(|tile| game.body(body, at(start.x + tile.x, start.y + tile.y), chaser.clone()))
        .collect();
    game.until(|game| {
        horde
            .iter()
            .all(|&who| game.state(who) != PathState::Searching)
    });
    let mut steps = 0.0;
    game.watch(300, |game| {
        let store = game.app.world().resource::<DiagnosticsStore>();
        steps += store
            .get_measurement(&PathfindingDiagnosticsPlugin::STEPS)
            .unwrap()
            .value;
        for &who in &horde {
            let end = *game.get::<Path>(who).tiles().last().unwrap();
            let behind = centre(end).distance(game.position(player)) / TILE;
            assert!(behind < 2.0, "a path ends {behind} tiles from the player");
        }
    });
    steps
}

test_each!(a_horde_keeps_up_at_a_cost_that_does_not_grow_with_the_map);
fn a_horde_keeps_up_at_a_cost_that_does_not_grow_with_the_map(body: Body) {
    let horde = || block(at(0, 0), 10, 50).map(|tile| at(2 * tile.x - 40, 2 * tile.y - 50));
    let [small, large] = [256, 1024].map(|side| chase_by_flow_field(side, body, horde()));
    assert!(
        small > 0.0 && large < 1.1 * small,
        "{small} steps, and {large} on the large map"
    );
}

#[test]
fn a_horde_from_all_over_a_large_map_keeps_up() {
    let horde = block(at(0, 0), 25, 20).map(|tile| at(40 * tile.x - 470, 50 * tile.y - 475));
    chase_by_flow_field(1024, Body::Walker, horde);
}
