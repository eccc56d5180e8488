//! Orders to stand beside a thing, in range of it or away from it; wandering, short cuts, and walking out.

use bevy::prelude::*;
use bevy_tilepath::prelude::RouteOutcome::{Found, Partial, Unreachable};
use bevy_tilepath::prelude::*;

use crate::game::*;
use crate::logs;

const WORKSHOP: &str =
    "......... / .#######. / .#.....#. / .#....... / .#.....#. / .#######. / .........";

impl Game {
    pub fn building(&mut self, corner: NavPos, width: u32, height: u32) -> Entity {
        let middle = centre(corner) + (UVec2::new(width, height).as_vec2() - 1.0) * TILE / 2.0;
        self.spawn((
            NavObstacle::new(width, height),
            Transform::from_translation(middle.extend(0.0)),
        ))
    }

    fn gap(&self, who: Entity, other: Entity) -> f32 {
        self.position(who).distance(self.position(other)) / TILE
    }
}

#[test]
fn a_bench_is_reached_by_the_door_and_not_through_the_wall() {
    for_each_sort(|sort| {
        for (follows, outcome) in [(false, Found), (true, Partial)] {
            let mut game = Game::new(WORKSHOP);
            let bench = game.building(at(2, 2), 2, 2);
            let order = if follows {
                TargetPos::entity(bench)
            } else {
                TargetPos::beside(bench)
            };
            game.block(at(7, 3), true);
            let who = game.character(sort, at(0, 3), order);
            game.walk(who);
            assert_eq!(
                (game.state(who), game.tile(who)),
                (PathState::NoRoute(Unreachable), at(0, 3))
            );

            game.block(at(7, 3), false);
            game.until(|game| game.state(who) == PathState::Arrived);
            game.expect_arrived(who, at(4, 3));
            assert_eq!(game.arrivals(who), [outcome]);
        }
    });
}

#[test]
fn one_that_touches_a_building_stays_and_one_on_a_blueprint_steps_off() {
    for_each_sort(|sort| {
        let mut game = Game::on(NavGrid::new(12, 8).unwrap());
        let hall = game.building(at(2, 2), 7, 2);
        let idler = game.character(sort, at(8, 4), TargetPos::beside(hall));
        let builder = game.character(sort, at(3, 6), TargetPos::beside(at(3, 6)));
        let giant = game.character(
            sort,
            at(10, 6),
            TargetPos::beside(TargetPos::rect(at(0, 0), 3, 1)),
        );
        game.change_options(giant, |options| options.with_size(2));
        game.put(giant, centre(at(10, 6)) + TILE / 2.0);
        game.until(|game| game.heard::<Arrived>().len() == 3);
        assert!(
            game.heard::<Arrived>()
                .iter()
                .all(|arrived| arrived.outcome == Found)
        );
        game.expect_arrived(idler, at(8, 4));
        assert_eq!(game.position(builder).distance(centre(at(3, 6))), TILE);
        assert!(
            [at(3, 0), at(0, 1)]
                .map(Some)
                .contains(&game.get::<CurrentTile>(giant).get())
        );
    });
}

#[test]
fn occupants_share_out_the_places_beside_a_thing_and_none_waits_on_it() {
    let mut game = Game::on(NavGrid::new(16, 9).unwrap());
    let sort = Sort {
        is_occupant: true,
        is_optimal: true,
    };
    let site = at(11, 4);
    let crowd: Vec<_> = (0..12)
        .map(|n| game.character(sort, at(n / 6, n % 6), TargetPos::beside(site)))
        .collect();
    game.settle(&crowd);
    let outcome = |&who: &Entity| {
        let gap = game.position(who).distance(centre(site)) / TILE;
        assert!(gap >= 1.0);
        assert_eq!(
            game.arrivals(who),
            [if gap < 1.5 { Found } else { Partial }]
        );
        gap < 1.5
    };
    assert_eq!(crowd.iter().filter(|who| outcome(who)).count(), 8);
}

#[test]
fn an_archer_walks_until_it_has_a_shot_and_keeps_it() {
    for_each_sort(|sort| {
        let mut game =
            Game::new("............ / ............ / ....#....... / ....#....... / ....#.......");
        let ogre = game.building(at(6, 0), 1, 1);
        let archer = game.character(
            sort,
            at(2, 0),
            TargetPos::within(ogre, 2.0..=5.0).in_sight(),
        );
        let expect_shot = |game: &mut Game| {
            game.run(2);
            game.walk(archer);
            let there = game
                .get::<NavMap>(game.map)
                .world_to_tile(game.position(ogre), 0)
                .unwrap();
            assert!(
                game.grid().can_see(game.tile(archer), there)
                    && (2.0..=5.0).contains(&game.gap(archer, ogre))
            );
            assert_eq!(game.heard::<Arrived>().last().unwrap().outcome, Found);
        };
        expect_shot(&mut game);
        let first = game.tile(archer);
        assert!(first.y >= 3);

        for x in 4..7 {
            game.block(at(x, 2), true);
        }
        expect_shot(&mut game);
        assert_ne!(game.tile(archer), first);

        game.put(ogre, game.position(archer) + Vec2::X * TILE);
        expect_shot(&mut game);
    });
}

#[test]
fn one_flees_from_all_at_once_or_as_far_as_it_can() {
    for_each_sort(|sort| {
        let mut game = Game::on(NavGrid::new(15, 9).unwrap());
        let wolves = [at(4, 0), at(10, 0)].map(|tile| game.spawn(standing_on(tile)));
        let flee =
            |tiles| TargetPos::within(TargetPos::any_of(wolves.map(TargetPos::entity)), tiles..);
        let hare = game.character(sort, at(7, 1), flee(5.0));
        game.walk(hare);
        game.expect_arrived(hare, at(7, 4));

        game.entity(hare).insert(flee(50.0));
        game.walk(hare);
        assert_eq!(
            (game.tile(hare).y, game.arrivals(hare)),
            (8, vec![Found, Partial])
        );
    });
}

#[test]
fn a_wanderer_goes_where_its_seed_says_and_keeps_to_its_side_of_a_wall() {
    for_each_sort(|sort| {
        let stroll = |seed| {
            let mut game = Game::new(".....#.. / .....#.. / .....#..");
            let who = game.character(sort, at(2, 1), TargetPos::wander(3.0, seed).looping());
            game.until(|game| game.heard::<WaypointReached>().len() == 12);
            assert_eq!(game.arrivals(who), []);
            game.heard::<WaypointReached>()
                .iter()
                .map(|reached| reached.tile)
                .collect::<Vec<_>>()
        };
        let tiles = stroll(1);
        assert!(
            tiles.iter().all(|tile| tile.x < 5) && tiles.windows(2).all(|pair| pair[0] != pair[1])
        );
        assert_eq!(stroll(1), tiles);
        assert_ne!(stroll(2), tiles);
    });
}

#[test]
fn a_creep_walks_out_from_under_a_tower() {
    for_each_sort(|sort| {
        for by_obstacle in [true, false] {
            let mut game = Game::on(NavGrid::new(14, 7).unwrap());
            let creep = game.character(sort, at(0, 3), TargetPos::tile(at(13, 3)));
            game.until(|game| game.tile(creep) == at(6, 3));
            if by_obstacle {
                game.building(at(5, 2), 3, 3);
            } else {
                (0..9).for_each(|n| game.block(at(5 + n % 3, 2 + n / 3), true));
            }
            game.walk(creep);
            game.expect_arrived(creep, at(13, 3));
            assert!(game.outcomes().iter().all(|&outcome| outcome == Found));

            game.order(creep, at(0, 3));
            let trail = game.walk(creep);
            game.expect_walkable(&trail);
            assert_eq!(game.get::<Pathfinder>(creep).options.allowed_cells(), []);
        }
    });
}

#[test]
fn nobody_walks_out_through_an_older_wall() {
    for_each_sort(|sort| {
        let mut game = Game::on(NavGrid::new(9, 1).unwrap());
        let prisoner = game.character(sort, at(2, 0), ());
        [1, 3, 5, 6, 7]
            .into_iter()
            .for_each(|x| game.block(at(x, 0), true));
        game.run(2);
        game.block(at(2, 0), true);
        game.order(prisoner, at(0, 0));
        game.run(100);
        assert_eq!(game.tile(prisoner), at(2, 0));

        let mut game = Game::on(NavGrid::from_ascii(".###.").unwrap());
        let buried = game.character(sort, at(2, 0), TargetPos::tile(at(0, 0)));
        game.run(100);
        assert_eq!(game.tile(buried), at(2, 0));
    });
}

#[test]
fn those_who_ask_take_a_short_cut_and_nobody_stops() {
    for_each_sort(|sort| {
        let mut game = Game::on(NavGrid::new(24, 16).unwrap());
        (0..15)
            .filter(|&y| y != 1)
            .for_each(|y| game.block(at(20, y), true));
        let tower = game.building(at(20, 1), 1, 1);
        let keen = game.character(sort, at(0, 0), (TargetPos::tile(at(23, 0)), TakeShortcuts));
        let other = game.character(sort, at(0, 3), TargetPos::tile(at(23, 3)));
        game.until(|game| game.tile(keen).x == 2 && game.tile(other).x >= 2);
        // An opening that is no short cut changes nothing.
        game.block(at(0, 15), true);
        game.block(at(0, 15), false);
        game.run(30);
        assert_eq!(game.outcomes(), [Found; 2]);

        game.entity(tower).despawn();
        game.until(|game| {
            assert_ne!(game.velocity(other), Vec2::ZERO);
            assert!(game.velocity(keen) != Vec2::ZERO || game.state(keen) == PathState::Arrived);
            game.state(keen) == PathState::Arrived
        });
        assert_eq!(game.outcomes(), [Found; 3]);
        assert!(game.get::<Path>(keen).tiles().contains(&at(20, 1)));
        assert!(game.get::<Path>(other).tiles().contains(&at(20, 15)));
    });
}

#[test]
fn orders_that_make_no_sense_are_named_in_the_log() {
    let mut game = Game::new("....");
    let (tile, gone) = (TargetPos::tile(at(3, 0)), game.spawn(()));
    for (order, cause) in [
        (
            TargetPos::within(tile.clone(), f32::NAN..),
            "is empty or NaN",
        ),
        (
            TargetPos::beside(TargetPos::rect(at(1, 0), 0, 1)),
            "has no cells",
        ),
        (
            TargetPos::any_of([tile.clone(), TargetPos::wander(2.0, 0)]),
            "cannot be inside",
        ),
        (TargetPos::through([tile; 0]), "is empty"),
        (TargetPos::beside(gone), "is gone"),
        (TargetPos::beside(TargetPos::destination("Well")), "Well"),
    ] {
        let who = game.send(order);
        game.run(2);
        assert_eq!(game.state(who), PathState::NoTarget);
        logs::expect(&[cause]);
    }
}
