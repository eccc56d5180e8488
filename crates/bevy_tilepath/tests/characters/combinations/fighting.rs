//! Attackers that share the places round a target, and shoves.

use RouteOutcome::{Found, Partial};

use super::*;
use crate::discs::{block, field};

impl Game {
    fn outcomes_of(&self, who: Entity) -> Vec<RouteOutcome> {
        self.ends(who).into_iter().map(|end| end.0).collect()
    }

    fn count_found(&self, all: &[Entity]) -> usize {
        all.iter()
            .filter(|&&who| self.outcomes_of(who).last() == Some(&Found))
            .count()
    }

    fn hold_ground(&mut self, who: Entity) {
        let mut entity = self.entity(who);
        entity
            .get_mut::<Occupant>()
            .into_iter()
            .for_each(|mut own| own.holds_ground = true);
        entity
            .get_mut::<Avoidance>()
            .into_iter()
            .for_each(|mut own| own.holds_ground = true);
    }

    /// Has each hold its ground as soon as it is in place, as a soldier that strikes does.
    fn fight(&mut self, all: &[Entity], ticks: u32) {
        self.watch(ticks, |game| {
            let found: Vec<_> = game
                .heard::<Arrived>()
                .iter()
                .filter(|e| e.outcome == Found && all.contains(&e.entity))
                .map(|e| e.entity)
                .collect();
            for who in found {
                if game.app.world().get_entity(who).is_ok() {
                    game.hold_ground(who);
                }
            }
        });
    }
}

test_each!(the_next_steps_up_when_a_place_is_freed if solid);
fn the_next_steps_up_when_a_place_is_freed(body: Body) {
    let mut game = game("........");
    let player = game.body(body, at(7, 0), ());
    let file = [2, 1, 0].map(|x| game.body(body, at(x, 0), TargetPos::beside(player)));
    game.run(LONG);
    assert_eq!(
        file.map(|who| game.outcomes_of(who)),
        [[Found], [Partial], [Partial]]
    );
    for [first, next] in [[file[0], file[1]], [file[1], file[2]]] {
        game.entity(first).despawn();
        game.run(150);
        assert_eq!(game.outcomes_of(next), [Partial, Found]);
        assert!(game.apart(next, player) <= 1.0);
        game.expect_rests_on(player, at(7, 0));
    }
}

test_each!(one_whose_place_in_range_is_taken_finds_another if solid);
fn one_whose_place_in_range_is_taken_finds_another(body: Body) {
    for is_entity in [false, true] {
        let mut game = field(21, 11);
        let sentry = game.body(body, at(10, 5), ());
        game.hold_ground(sentry);
        let target = game.body(body, at(15, 5), ());
        let thing = if is_entity {
            TargetPos::entity(target)
        } else {
            at(15, 5).into()
        };
        let who = game.body(body, at(0, 5), TargetPos::within(thing, ..=5.0));
        game.run(250);
        assert_eq!(game.outcomes_of(who), [Found]);
        assert!(game.apart(who, target) <= 5.0);
    }
}

#[test]
fn a_disc_goes_by_the_true_distance_to_its_target() {
    for (from, point) in [at(0, 0), at(20, 20), at(0, 10)]
        .into_iter()
        .flat_map(|from| [(from, 10.4), (from, 10.45), (from, 9.55)])
    {
        for (range, least, most) in [
            (None, 0.68, 0.75),
            (Some(0.0..=5.0), 4.5, 5.0),
            (Some(2.0..=2.5), 2.0, 2.5),
        ] {
            let mut game = field(21, 21);
            let target = game.body(Body::Disc, at(10, 10), ());
            game.put(target, Vec2::splat(point * TILE));
            let order = range.map_or(TargetPos::beside(target), |range| {
                TargetPos::within(target, range)
            });
            let who = game.body(Body::Disc, from, order);
            game.run(LONG);
            assert_eq!(game.outcomes_of(who), [Found]);
            assert!(
                (least..=most).contains(&game.apart(who, target)),
                "{} apart",
                game.apart(who, target)
            );
            assert_eq!(game.position(target), Vec2::splat(point * TILE));

            // The target is still in its tile.
            let away = (game.position(target) - game.position(who)).normalize();
            game.put(target, game.position(target) + away * 0.3 * TILE);
            game.run(60);
            assert_eq!(game.outcomes_of(who), [Found, Found]);
            assert!(game.apart(who, target) <= most);
        }
    }
}

/// Sends an army at a target, and checks that 95% of those that there is room for are in place in good time.
fn attack(
    body: Body,
    target: impl Bundle + Clone,
    order: fn(Entity) -> TargetPos,
    [count, room]: [usize; 2],
    far_side: i32,
) {
    for holds_ground in [false, true] {
        let mut game = field(44, 31);
        let target = game.body(body, at(25, 15), target.clone());
        game.hold_ground(target);
        let army: Vec<_> = block(at(5, 13), 6, 10)
            .take(count)
            .map(|tile| game.body(body, tile, order(target)))
            .collect();
        let holders = if holds_ground { &army[..] } else { &[] };
        // A lone one walks a tile in 16 ticks, and the front rank is 15 tiles off.
        game.fight(holders, 2 * 16 * (15 + far_side as u32));
        let found = game.count_found(&army);
        assert!(
            found * 100 >= room.min(count) * 95,
            "{found} are in place, holding their ground: {holds_ground}"
        );
        game.fight(holders, LONG);
        let (placed, others): (Vec<_>, Vec<_>) =
            army.iter().partition(|&&who| game.count_found(&[who]) == 1);
        assert!(
            army.iter()
                .all(|&who| game.state(who) == PathState::Arrived
                    && game.velocity(who) == Vec2::ZERO)
        );
        if others.len() >= 4 {
            let left: Vec<_> = army
                .iter()
                .copied()
                .filter(|who| !placed[..4].contains(who))
                .collect();
            placed[..4]
                .iter()
                .for_each(|&who| game.entity(who).despawn());
            game.fight(if holds_ground { &left } else { &[] }, LONG);
            assert!(
                game.count_found(&left) >= placed.len(),
                "holding their ground: {holds_ground}"
            );
        }
    }
}

#[test]
fn discs_surround_a_large_one_and_step_up() {
    let large = (
        Avoidance::new(21.0),
        Pathfinder::optimal().with_options(SearchOptions::optimal().with_size(3)),
    );
    attack(Body::Disc, large, TargetPos::beside, [24, 15], 3);
    attack(
        Body::Disc,
        Avoidance::new(21.0),
        TargetPos::beside,
        [24, 15],
        3,
    );
}

test_each!(attackers_surround_their_target_and_step_up if solid);
fn attackers_surround_their_target_and_step_up(body: Body) {
    attack(
        body,
        (),
        TargetPos::beside,
        [30, if body == Body::Disc { 6 } else { 8 }],
        2,
    );
}

test_each!(archers_all_get_in_range if solid);
fn archers_all_get_in_range(body: Body) {
    attack(
        body,
        (),
        |target| TargetPos::within(target, ..=5.0),
        [30, 30],
        5,
    );
    attack(
        body,
        (),
        |_| TargetPos::within(at(25, 15), 2.0..=5.0),
        [30, 30],
        5,
    );
}

test_each!(attackers_surround_a_building if solid);
fn attackers_surround_a_building(body: Body) {
    attack(
        body,
        (),
        |_| TargetPos::beside(TargetPos::rect(at(24, 14), 3, 3)),
        [24, 16],
        3,
    );
}

test_each!(a_shove_throws_a_character_which_then_carries_on);
fn a_shove_throws_a_character_which_then_carries_on(body: Body) {
    for (order, ticks) in [(None, 5), (Some(at(19, 1)), 40), (Some(at(10, 1)), 40)] {
        println!("bound for {order:?}");
        let mut game = field(20, 3);
        let who = game.body(body, at(10, 1), MovingBehaviour::new(64.0, 800.0));
        order.into_iter().for_each(|tile| game.order(who, tile));
        game.run(ticks);
        let start = game.position(who);
        game.get_mut::<MovingBehaviour>(who)
            .shove(Vec2::new(-300.0, 0.0));
        game.until(|game| !game.get::<MovingBehaviour>(who).is_shoved());
        let thrown = (start.x - game.position(who).x) / TILE;
        assert!((3.3..3.5).contains(&thrown), "it is thrown {thrown} tiles");
        game.run(LONG);
        match order {
            Some(tile) => game.expect_arrived(who, tile),
            None if body == Body::Occupant => game.expect_rests_on(who, at(7, 1)),
            None => assert_eq!((game.tile(who), game.velocity(who)), (at(7, 1), Vec2::ZERO)),
        }
    }
}

test_each!(a_shove_ends_at_a_wall_a_shut_door_or_a_body);
fn a_shove_ends_at_a_wall_a_shut_door_or_a_body(body: Body) {
    for case in ["..#...", "..+...", "......"] {
        let mut game = game(case);
        let who = game.body(body, at(5, 0), StopBefore::doors());
        let last = if case == "......" && body == Body::Walker {
            0
        } else {
            3
        };
        if case == "......" {
            let sentry = game.body(body, at(2, 0), ());
            game.hold_ground(sentry);
        }
        game.run(2);
        game.get_mut::<MovingBehaviour>(who)
            .shove(Vec2::new(-5000.0, 0.0));
        game.watch(60, |game| assert!(game.tile(who).x >= last, "{case}"));
        assert_eq!(
            (game.tile(who).x, game.velocity(who)),
            (last, Vec2::ZERO),
            "{case}"
        );
    }
}

test_each!(a_shove_outlasts_a_target_that_moves);
fn a_shove_outlasts_a_target_that_moves(body: Body) {
    let mut game = field(40, 3);
    let prey = game.body(
        body,
        at(14, 1),
        (TargetPos::tile(at(39, 1)), tiles_a_second(12.0)),
    );
    let who = game.body(
        body,
        at(10, 1),
        (TargetPos::beside(prey), MovingBehaviour::new(64.0, 800.0)),
    );
    game.run(3);
    game.get_mut::<MovingBehaviour>(who)
        .shove(Vec2::new(-300.0, 0.0));
    game.run(24);
    assert_eq!(game.tile(who), at(7, 1));
}

#[test]
fn more_archers_than_fit_on_the_rim_of_their_range_do_not_wall_each_other_out() {
    let mut game = field(50, 31);
    let target = game.body(Body::Occupant, at(35, 15), ());
    let order = TargetPos::within(target, ..=10.0);
    let army: Vec<_> = block(at(0, 10), 10, 10)
        .map(|tile| game.body(Body::Occupant, tile, order.clone()))
        .collect();
    game.fight(&army, 3000);
    assert_eq!(game.count_found(&army), army.len());
}
