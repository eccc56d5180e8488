//! One order for a selection.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use crate::discs::{block, field};
use crate::game::*;
use crate::random_maps::{SHAPES, any_cell, any_map};
use crate::random_walks::{any_pathfinder, seeds};

impl Game {
    fn give(&mut self, order: GroupOrder) {
        order.apply(self.app.world_mut());
    }

    fn squad(
        &mut self,
        tiles: impl Iterator<Item = NavPos>,
        with: impl Bundle + Clone,
    ) -> Vec<Entity> {
        tiles
            .map(|tile| self.spawn((standing_on(tile), with.clone())))
            .collect()
    }

    /// Where their routes end, once all have one.
    fn slots(&mut self, squad: &[Entity]) -> Vec<NavPos> {
        self.until(|game| {
            squad
                .iter()
                .all(|&who| !game.get::<PathStatus>(who).is_searching())
        });
        squad
            .iter()
            .map(|&who| *self.get::<Path>(who).tiles().last().unwrap())
            .collect()
    }
}

fn set(tiles: impl IntoIterator<Item = NavPos>) -> BTreeSet<NavPos> {
    tiles.into_iter().collect()
}

#[test]
fn discs_and_occupants_keep_their_arrangement() {
    for is_occupant in [false, true] {
        let mut game = field(40, 20);
        let starts = [at(2, 5), at(3, 5), at(4, 5), at(3, 7), at(3, 3)];
        let squad = match is_occupant {
            true => game.squad(starts.into_iter(), Occupant::default()),
            false => starts.map(|tile| game.disc(tile, ())).to_vec(),
        };
        game.give(GroupOrder::new(squad.clone(), at(33, 12)));
        game.come_to_rest();
        for (who, start) in squad.into_iter().zip(starts) {
            game.expect_arrived(who, at(start.x + 30, start.y + 7));
            assert_eq!(game.arrivals(who), [RouteOutcome::Found]);
        }
    }
}

#[test]
fn a_line_and_a_box_stand_across_their_facing_and_turn_to_it() {
    for (formation, facing, spacing, wanted) in [
        (Formation::Line, Vec2::X, 1, set(block(at(20, 6), 1, 9))),
        (
            Formation::Line,
            Vec2::NEG_Y,
            2,
            set((0..9).map(|index| at(12 + 2 * index, 10))),
        ),
        (Formation::Box, Vec2::Y, 1, set(block(at(19, 9), 3, 3))),
    ] {
        let mut game = field(30, 20);
        let squad: Vec<_> = block(at(1, 1), 3, 3)
            .map(|tile| game.disc(tile, NavFacing::new(4)))
            .collect();
        game.give(
            GroupOrder::new(squad.clone(), at(20, 10))
                .with_formation(formation)
                .with_facing(facing)
                .with_spacing(spacing),
        );
        game.come_to_rest();
        assert_eq!(set(squad.iter().map(|&who| game.tile(who))), wanted);
        assert!(
            squad
                .iter()
                .all(|&who| game.get::<NavFacing>(who).direction().distance(facing) < 1e-5)
        );
    }
}

#[test]
fn slots_are_given_out_so_that_few_ways_cross() {
    let (mut game, mut rng) = (field(60, 60), Rng::with_seed(1));
    let starts = set((0..64).map(|_| at(rng.i32(0..14), rng.i32(20..40))));
    let squad = game.squad(starts.iter().copied(), ());
    game.give(GroupOrder::new(squad.clone(), at(40, 30)).with_formation(Formation::Box));
    let ways: Vec<_> = starts
        .into_iter()
        .zip(game.slots(&squad))
        .map(|(from, to)| [from, to].map(centre))
        .collect();
    // Two that set off together and arrive together come near each other only if they change sides.
    let pairs = ways.iter().flat_map(|one| {
        ways.iter()
            .map(move |other| (one[0] - other[0]).dot(one[1] - other[1]))
    });
    let swapped = pairs.filter(|&agreement| agreement < 0.0).count();
    assert!(swapped * 100 < ways.len().pow(2), "{swapped}");
}

#[test]
fn slots_are_distinct_and_on_the_targets_side_of_a_wall() {
    let mut game = field(30, 21);
    block(at(21, 0), 1, 20).for_each(|tile| game.block(tile, true));
    let squad = game.squad(block(at(1, 8), 5, 5), Pathfinder::optimal());
    // The target is in the wall.
    game.give(GroupOrder::new(squad.clone(), at(21, 5)).with_formation(Formation::Box));
    let slots = set(game.slots(&squad));
    assert_eq!(slots.len(), 25);
    assert!(
        slots
            .iter()
            .all(|slot| (14..21).contains(&slot.x) && slot.y < 12),
        "{slots:?}"
    );
}

#[test]
fn a_group_sent_where_it_cannot_go_forms_up_as_near_as_it_can() {
    let mut game = field(40, 9);
    block(at(20, 0), 1, 9).for_each(|tile| game.block(tile, true));
    let squad = game.squad(block(at(1, 3), 3, 3), ());
    game.give(GroupOrder::new(squad.clone(), at(30, 4)));
    let slots = set(game.slots(&squad));
    assert!(
        slots.len() == 9 && slots.iter().all(|slot| (16..20).contains(&slot.x)),
        "{slots:?}"
    );
}

#[test]
fn they_keep_to_the_slowest_pace_until_another_order() {
    let mut game = field(60, 5);
    let squad = [(1, 40.0), (3, 200.0)]
        .map(|(y, speed)| game.disc(at(0, y), MovingBehaviour::new(speed, 8000.0)));
    game.give(GroupOrder::new(squad, at(50, 2)).with_common_pace(true));
    game.run(100);
    assert!((game.position(squad[0]).x - game.position(squad[1]).x).abs() < 2.0);
    game.order(squad[1], at(59, 3));
    game.run(20);
    assert!((game.velocity(squad[1]).length() - 200.0).abs() < 0.1);
}

#[test]
fn queued_orders_are_waypoints() {
    for is_occupant in [false, true] {
        let mut game = field(24, 24);
        let squad = match is_occupant {
            true => game.squad(block(at(1, 1), 3, 3), Occupant::default()),
            false => block(at(1, 1), 3, 3)
                .map(|tile| game.disc(tile, ()))
                .collect(),
        };
        for target in [at(20, 2), at(20, 20), at(4, 20)] {
            game.give(GroupOrder::new(squad.clone(), target).with_queued(true));
            game.run(7);
        }
        game.come_to_rest();
        assert_eq!(
            set(squad.iter().map(|&who| game.tile(who))),
            set(block(at(3, 19), 3, 3))
        );
        assert_eq!(
            (
                game.heard::<WaypointReached>().len(),
                game.heard::<Arrived>().len()
            ),
            (27, 9)
        );
    }
}

#[test]
fn two_hundred_set_off_at_once_across_weighted_ground_on_one_search() {
    let (mut grid, mut rng) = (NavGrid::new(256, 256).unwrap(), Rng::with_seed(1));
    for tile in block(at(0, 0), 256, 256) {
        grid.set_weight(tile, rng.u8(1..=4).into()).unwrap();
    }
    let alone = grid.find_route(at(12, 12), at(240, 240), &SearchOptions::optimal());
    let mut game = Game::on(grid);
    let squad: Vec<_> = block(at(5, 5), 10, 20)
        .map(|tile| game.disc(tile, ()))
        .collect();
    game.run(1);
    game.give(GroupOrder::new(squad.clone(), at(240, 240)));
    game.run(3);
    assert!(
        squad
            .iter()
            .all(|&who| game.velocity(who) != Vec2::ZERO && game.state(who) == PathState::Walking)
    );
    assert_eq!(set(game.slots(&squad)).len(), 200);
    let routes = game.heard::<ComputedPath>();
    assert_eq!(routes.len(), 200);
    assert!(routes.iter().map(|route| route.steps).sum::<u32>() < 2 * alone.steps());
    assert!(
        routes
            .iter()
            .all(|route| route.ticks < 20 && route.total_weight < 1.15 * alone.total_weight())
    );
}

#[test]
fn with_no_map_yet_or_members_that_are_gone_the_rest_still_go() {
    let mut game = Game::new("S......G");
    let map = game.entity(game.map).take::<NavMap>().unwrap();
    let squad = game.squad(block(at(0, 0), 2, 1), ());
    game.entity(squad[1]).despawn();
    game.give(GroupOrder::new([], game.goal));
    game.give(GroupOrder::new([squad[0], squad[1], squad[0]], game.goal));
    game.entity(game.map).insert(map);
    game.walk(squad[0]);
    game.expect_arrived(squad[0], game.goal);
}

#[test]
fn on_any_map_each_route_is_legal_and_weighs_what_is_reported() {
    let mut checked = 0;
    for seed in 0..seeds(60) {
        println!("seed {seed}");
        let (mut game, mut rng) = (Game::new("."), Rng::with_seed(seed));
        let map = any_map(&mut rng, SHAPES[seed as usize % SHAPES.len()]);
        let pathfinder = any_pathfinder(&mut rng);
        let starts = set((0..12)
            .map(|_| any_cell(&mut rng))
            .filter(|&tile| map.grid().is_walkable(tile)));
        let place = |&tile: &NavPos| {
            (
                Transform::from_translation(map.tile_to_world(tile).extend(0.0)),
                NavFloor(tile.floor),
            )
        };
        // They have no speed, so that each route stays as it was given.
        let squad: Vec<_> = starts
            .iter()
            .map(|tile| {
                game.spawn((
                    place(tile),
                    pathfinder.clone(),
                    MovingBehaviour::new(1e-3, 1.0),
                ))
            })
            .collect();
        game.entity(game.map).insert(map);
        game.run(1);
        game.give(
            GroupOrder::new(squad.clone(), any_cell(&mut rng)).with_formation(Formation::Line),
        );
        game.until(|game| game.heard::<ComputedPath>().len() == squad.len());
        for route in game
            .heard::<ComputedPath>()
            .iter()
            .filter(|route| route.length > 0)
        {
            let (tiles, grid, options) = (
                game.get::<Path>(route.entity).tiles(),
                game.grid(),
                &pathfinder.options,
            );
            let weight = |pair: &[NavPos]| {
                grid.step_weight(pair[0], pair[1], options)
                    .or(grid.link_weight(pair[0], pair[1], options))
            };
            let total = tiles
                .windows(2)
                .map(weight)
                .sum::<Option<f64>>()
                .expect("every step is legal");
            assert!(
                (total - route.total_weight).abs() < 1e-3,
                "{total} {route:?}"
            );
            checked += 1;
        }
    }
    assert!(checked > 400, "{checked}");
}

#[test]
fn one_giant_gets_room_of_its_own_and_does_not_spread_the_rest_out() {
    let mut game = field(30, 20);
    let mut squad = game.squad(block(at(2, 7), 3, 5), ());
    let big = Pathfinder::optimal().with_options(SearchOptions::optimal().with_size(2));
    squad.extend(game.squad([at(0, 9)].into_iter(), big));
    game.give(GroupOrder::new(squad.clone(), at(20, 11)).with_formation(Formation::Box));
    let slots = game.slots(&squad);
    let cells = set(slots[..15].iter().copied().chain(block(slots[15], 2, 2)));
    assert_eq!(cells.len(), 19);
    let side =
        |along: fn(&NavPos) -> i32| slots[..15].iter().map(along).collect::<BTreeSet<_>>().len();
    assert_eq!((side(|slot| slot.x), side(|slot| slot.y)), (4, 4));
}
