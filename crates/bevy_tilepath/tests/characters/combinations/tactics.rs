//! The rules of turn-based games, as characters walk by them.

use std::collections::BTreeSet;

use RouteOutcome::{Found, TargetBlocked, Unreachable};

use super::*;
use crate::discs::field;

impl Game {
    fn unit(&mut self, team: u32, tile: NavPos, with: impl Bundle) -> Entity {
        let who = self.body(
            Body::Occupant,
            tile,
            (
                Occupant::default().with_team(team),
                TurnBased::default(),
                TileEvents,
            ),
        );
        self.entity(who).insert(with).id()
    }

    fn range(&mut self, who: Entity) -> MovementRange {
        self.run(3);
        self.get::<NavRange>(who).get().unwrap().clone()
    }

    /// The tiles that a character has entered.
    fn steps_of(&self, who: Entity) -> Vec<NavPos> {
        let own = self
            .heard::<TileEntered>()
            .iter()
            .filter(|event| event.entity == who);
        own.map(|event| event.tile).collect()
    }
}

fn by(options: SearchOptions) -> Pathfinder {
    Pathfinder::optimal().with_options(options)
}

fn tiles(list: &[(i32, i32)]) -> Vec<NavPos> {
    list.iter().map(|&(x, y)| at(x, y)).collect()
}

test_each!(a_given_route_is_walked_exactly_even_where_it_crosses_itself);
fn a_given_route_is_walked_exactly_even_where_it_crosses_itself(body: Body) {
    let route = tiles(&[
        (0, 1),
        (1, 1),
        (2, 1),
        (3, 1),
        (3, 2),
        (2, 2),
        (2, 1),
        (2, 0),
        (3, 1),
        (4, 2),
        (3, 2),
        (2, 2),
        (1, 2),
        (0, 1),
    ]);
    for replans in [false, true] {
        let mut game = field(5, 3);
        let smooth = by(SearchOptions::optimal().with_smoothing(true));
        let who = game.body(
            body,
            route[0],
            (TargetPos::along(&route), TileEvents, smooth),
        );
        if replans {
            game.until(|game| game.steps_of(who).len() == 8);
            game.get_mut::<Path>(who).replan();
        }
        game.run(LONG);
        assert_eq!(game.steps_of(who), route[1..]);
        assert_eq!(game.ends(who), [(Found, route[0])]);
    }
}

test_each!(an_edit_that_breaks_a_given_route_stops_the_walk_until_it_is_mended);
fn an_edit_that_breaks_a_given_route_stops_the_walk_until_it_is_mended(body: Body) {
    let (mut game, route) = (field(8, 3), Vec::from_iter((0..8).map(|x| at(x, 1))));
    let who = game.body(body, route[0], (TargetPos::along(&route), TileEvents));
    game.run(20);
    game.block(at(5, 1), true);
    game.run(100);
    assert_eq!(game.state(who), PathState::NoRoute(Unreachable));
    game.block(at(5, 1), false);
    game.run(LONG);
    assert_eq!(
        (game.steps_of(who), game.ends(who)),
        (route[1..].to_vec(), vec![(Found, at(7, 1))])
    );
}

#[test]
fn a_given_route_takes_its_link_and_one_with_a_gap_is_refused() {
    let (mut game, upstairs) = (field(4, 1), at(2, 0).on_floor(1));
    game.add_upper_floor(4, 1, [at(1, 0), upstairs]);
    let climber = game.body(
        Body::Walker,
        at(0, 0),
        TargetPos::along([at(0, 0), at(1, 0), upstairs]),
    );
    let jumper = game.body(
        Body::Walker,
        at(0, 0),
        TargetPos::along([at(0, 0), at(3, 0)]),
    );
    game.run(LONG);
    assert_eq!(game.ends(climber), [(Found, upstairs)]);
    assert_eq!(game.state(jumper), PathState::NoRoute(Unreachable));
}

#[test]
fn an_occupant_on_a_given_route_nudges_those_who_make_way_and_goes_round_nobody() {
    let (mut game, route) = (field(8, 3), Vec::from_iter((0..8).map(|x| at(x, 1))));
    game.body(Body::Occupant, at(2, 1), ());
    let sentry = game.body(
        Body::Occupant,
        at(5, 1),
        Occupant::default().with_holds_ground(true),
    );
    let who = game.body(
        Body::Occupant,
        route[0],
        (TargetPos::along(&route), TileEvents),
    );
    game.run(LONG);
    assert_eq!(
        (game.state(who), game.tile(who)),
        (PathState::Blocked, at(4, 1))
    );
    game.entity(sentry).despawn();
    game.run(LONG);
    assert_eq!(game.steps_of(who), route[1..]);
}

#[test]
fn a_range_holds_exactly_the_tiles_that_a_unit_can_walk_to() {
    let rules = [
        (SearchOptions::optimal().with_diagonals(false), false),
        (SearchOptions::optimal().with_diagonal_cost(1.0), true),
        (
            SearchOptions::optimal().with_corner_cutting(CornerCutting::Always),
            false,
        ),
    ];
    for ((options, has_zones), counts_steps) in rules
        .into_iter()
        .flat_map(|own| [(own.clone(), false), (own, true)])
    {
        let scene = || {
            let mut game = game("..#..../.3...../...#.../.......");
            let limits = match counts_steps {
                true => (NavRange::steps(4), MoveAllowance::steps(4)),
                false => (NavRange::new(4.0), MoveAllowance::weight(4.0)),
            };
            let who = game.unit(
                0,
                at(0, 1),
                (
                    limits,
                    by(options.clone()),
                    TurnBased::default().with_zones_of_control(has_zones),
                ),
            );
            let others = [(0, at(1, 1)), (0, at(1, 0)), (1, at(2, 1))]
                .map(|(team, tile)| (game.unit(team, tile, MoveAllowance::steps(0)), tile));
            (game, who, others)
        };
        let (mut game, who, _) = scene();
        let range = game.range(who);
        assert!(range.cells().count() > 5);
        for tile in crate::discs::block(at(0, 0), 7, 4) {
            let (mut game, who, others) = scene();
            let route = game.range(who).route_to(game.grid(), tile);
            game.entity(who)
                .insert(route.as_ref().map_or(TargetPos::tile(tile), |route| {
                    TargetPos::along(route.tiles())
                }));
            game.run(150);
            assert_eq!(
                game.ends(who) == [(Found, tile)],
                route.is_some(),
                "{tile} by {options:?}"
            );
            assert!(
                route.is_none_or(|route| game.steps_of(who) == route.tiles()[1..]),
                "{tile} by {options:?}"
            );
            assert!(range.weight_to(game.tile(who)).is_some());
            others
                .into_iter()
                .for_each(|(other, tile)| game.expect_rests_on(other, tile));
        }
    }
}

#[test]
fn a_unit_walks_through_an_ally_and_never_stops_on_it() {
    for (steps, end) in [(4, 4), (3, 3), (2, 0), (1, 0)] {
        let mut game = game("......");
        let allies = [1, 2].map(|x| (game.unit(0, at(x, 0), MoveAllowance::steps(0)), at(x, 0)));
        let who = game.unit(
            0,
            at(0, 0),
            (MoveAllowance::steps(steps), TargetPos::tile(at(5, 0))),
        );
        game.run(LONG);
        assert_eq!(
            (game.state(who), game.heard::<AllowanceSpent>().len()),
            (PathState::Halted, 1)
        );
        game.expect_rests_on(who, at(end, 0));
        allies
            .into_iter()
            .for_each(|(ally, tile)| game.expect_rests_on(ally, tile));
        game.order(who, at(2, 0));
        game.run(20);
        assert_eq!(game.state(who), PathState::NoRoute(TargetBlocked));
    }
}

#[test]
fn a_unit_that_is_stopped_on_an_ally_steps_off_it() {
    for has_arrived in [false, true] {
        for short in [12.0, 6.0, 0.0] {
            let mut game = game("......");
            let ally = game.unit(0, at(2, 0), ());
            if has_arrived {
                game.order(ally, at(2, 0));
            }
            let who = game.unit(0, at(0, 0), TargetPos::tile(at(5, 0)));
            game.until(|game| game.position(who).x >= centre(at(2, 0)).x - short);
            game.entity(who).remove::<TargetPos>();
            game.run(LONG);
            assert!(game.apart(who, ally) > 0.99, "{has_arrived}, {short}");
            game.expect_rests_on(ally, at(2, 0));
        }
    }
}

#[test]
fn a_team_that_moves_together_enters_no_enemy_and_rests_on_cells_of_its_own() {
    // In the last four, the game cuts a unit's allowance while it is on an ally.
    for seed in (0..80).chain([318, 391, 399, 912]) {
        println!("seed {seed}");
        let (mut game, mut random) = (field(5, 4), fastrand::Rng::with_seed(seed));
        let mut cells = Vec::from_iter(crate::discs::block(at(0, 0), 5, 4));
        random.shuffle(&mut cells);
        let corners = random.choice([
            CornerCutting::Never,
            CornerCutting::PastOneWall,
            CornerCutting::Always,
        ]);
        let options = SearchOptions::optimal()
            .with_diagonals(random.u8(..4) > 0)
            .with_corner_cutting(corners.unwrap());
        let enemies = [0, 1, 2].map(|own| (game.unit(1, cells[own], ()), cells[own]));
        let team = [3, 4, 5, 6, 7].map(|own| {
            let with = (by(options.clone()), tiles_a_second(random.u8(2..8).into()));
            game.unit(0, cells[own], with)
        });
        // The goal of each unit that must get there if it can.
        let mut goals = [None; 5];
        for round in 0..4 {
            for (who, goal) in team.into_iter().zip(&mut goals) {
                let (tile, mut unit) = (cells[random.usize(3..cells.len())], game.entity(who));
                let order = TargetPos::tile(tile);
                let choice = random.u8(..6);
                match choice {
                    0 => unit.remove::<TargetPos>(),
                    1 => unit.insert((order, MoveAllowance::steps(random.u32(..4)))),
                    2 | 3 => unit.remove::<MoveAllowance>().insert(order),
                    _ => continue,
                };
                *goal = (choice > 1).then_some(tile);
            }
            game.watch(
                if round < 3 {
                    random.u32(1..60)
                } else {
                    2 * LONG
                },
                |game| {
                    for who in team {
                        for (enemy, _) in enemies {
                            assert!(game.apart(who, enemy) > 0.68, "it has entered an enemy");
                        }
                    }
                },
            );
        }
        let ends = BTreeSet::from(team.map(|who| game.tile(who)));
        assert_eq!(ends.len(), team.len(), "two units rest on one cell");
        for (who, goal) in team.into_iter().zip(goals) {
            game.expect_rests_on(who, game.tile(who));
            let state = game.state(who);
            // An ally may have reserved the goal first, and left it since.
            let gave_way = game
                .ends(who)
                .last()
                .is_some_and(|end| end.0 == RouteOutcome::Partial);
            assert!(
                goal.is_none_or(|goal| ends.contains(&goal))
                    || gave_way
                    || state == PathState::NoRoute(Unreachable),
                "{goal:?} is free, but the unit that was sent there is {state:?}"
            );
        }
        for (enemy, tile) in enemies {
            game.expect_rests_on(enemy, tile);
        }
    }
}

#[test]
fn a_unit_that_passes_an_ally_never_meets_an_enemy_that_moves_at_the_same_time() {
    for delay in (0..48).step_by(4) {
        let mut game = game("###.#/###.#/...../###.#");
        game.unit(0, at(1, 1), ());
        let enemy = game.unit(1, at(3, 3), ());
        let who = game.unit(0, at(0, 1), TargetPos::tile(at(4, 1)));
        game.run(delay);
        game.order(enemy, at(3, 0));
        game.watch(LONG, |game| {
            assert!(game.apart(who, enemy) > 0.68, "{delay}")
        });
        assert_eq!(
            [game.ends(who), game.ends(enemy)],
            [[(Found, at(4, 1))], [(Found, at(3, 0))]]
        );
    }
}

#[test]
fn an_enemy_is_a_wall_until_it_moves_and_one_that_has_arrived_is_not_told_twice() {
    let mut game = game("..../##.#");
    let enemy = game.unit(1, at(2, 1), ());
    let who = game.unit(0, at(0, 1), TargetPos::tile(at(3, 1)));
    game.run(50);
    assert_eq!(game.state(who), PathState::NoRoute(Unreachable));
    game.order(enemy, at(2, 0));
    game.run(LONG);
    assert_eq!(
        [game.ends(who), game.ends(enemy)],
        [[(Found, at(3, 1))], [(Found, at(2, 0))]]
    );
}

#[test]
fn a_unit_that_is_turn_based_no_more_is_an_occupant_like_any_other() {
    let mut game = game("..../#.##");
    game.body(Body::Occupant, at(1, 1), ());
    let who = game.unit(0, at(0, 1), TargetPos::tile(at(3, 1)));
    game.run(50);
    game.entity(who).remove::<TurnBased>();
    game.run(LONG);
    assert_eq!(game.ends(who), [(Found, at(3, 1))]);
}

test_each!(one_with_no_allowance_left_is_never_shoved if solid);
fn one_with_no_allowance_left_is_never_shoved(body: Body) {
    let mut game = game("......");
    let spent = game.body(body, at(1, 0), MoveAllowance::steps(0));
    game.body(
        body,
        at(0, 0),
        (MoveAllowance::steps(4), TargetPos::tile(at(4, 0))),
    );
    game.run(LONG);
    game.expect_rests_on(spent, at(1, 0));
}

test_each!(a_corner_is_cut_by_all_but_a_disc_and_no_wall_is_entered);
fn a_corner_is_cut_by_all_but_a_disc_and_no_wall_is_entered(body: Body) {
    for (rule, case) in [
        (CornerCutting::PastOneWall, "##../#..#/..##/.###"),
        (CornerCutting::Always, "###./##.#/#.##/.###"),
    ] {
        for (from, to) in [(at(0, 0), at(3, 3)), (at(3, 3), at(0, 0))] {
            let mut game = game(case);
            let who = game.body(
                body,
                from,
                (
                    by(SearchOptions::optimal().with_corner_cutting(rule)),
                    TargetPos::tile(to),
                    TileEvents,
                ),
            );
            game.watch(LONG, |game| {
                assert!(game.grid().can_enter(
                    game.get::<CurrentTile>(who).get().unwrap(),
                    &SearchOptions::optimal()
                ))
            });
            match (body, rule) {
                (Body::Disc, CornerCutting::Always) => {
                    assert_eq!(game.state(who), PathState::NoRoute(Unreachable))
                }
                (Body::Disc, _) => assert_eq!(game.ends(who), [(Found, to)]),
                _ => assert_eq!(
                    (game.steps_of(who).len(), game.ends(who)),
                    (3, vec![(Found, to)])
                ),
            }
        }
    }
}

#[test]
fn occupants_that_cut_every_corner_pass_each_other_where_only_diagonals_lead() {
    let mut game = game("####./#.#.#/##.##/#.###/.####");
    let ends = [at(0, 0), at(4, 4)];
    let cutter = by(SearchOptions::optimal().with_corner_cutting(CornerCutting::Always));
    let pair = [0, 1].map(|own| {
        game.body(
            Body::Occupant,
            ends[own],
            (cutter.clone(), TargetPos::tile(ends[1 - own])),
        )
    });
    game.watch(2 * LONG, |game| {
        assert!(game.apart(pair[0], pair[1]) > 0.68)
    });
    assert_eq!(pair.map(|who| game.tile(who)), [ends[1], ends[0]]);
}

test_each!(an_extra_cost_changes_the_route_and_not_the_speed);
fn an_extra_cost_changes_the_route_and_not_the_speed(body: Body) {
    let walk = |height, cost| {
        let mut game = field(7, height);
        let options = SearchOptions::optimal()
            .with_diagonals(false)
            .with_extra_costs([(at(3, 0), cost)]);
        let who = game.body(
            body,
            at(0, 0),
            (
                by(options),
                TerrainSpeed::by_weight(),
                TileEvents,
                TargetPos::tile(at(6, 0)),
            ),
        );
        (
            game.until(|game| game.state(who) == PathState::Arrived),
            BTreeSet::from_iter(game.steps_of(who)).contains(&at(3, 0)),
        )
    };
    assert_eq!(walk(1, 20.0), walk(1, 0.0));
    assert!(!walk(3, 20.0).1);
}

#[test]
fn a_unit_goes_on_through_its_ally_after_a_load_on_any_tick() {
    let route = tiles(&[(0, 0), (1, 1), (2, 1), (3, 0), (4, 0)]);
    let rules = SearchOptions::optimal()
        .with_diagonal_cost(1.0)
        .with_corner_cutting(CornerCutting::Always);
    for tick in (0..80).step_by(5) {
        let mut game = game("#..../.#...");
        let ally = game.unit(0, at(2, 1), ());
        let unit = (
            by(rules.clone()),
            NavRange::steps(1),
            TargetPos::along(&route),
        );
        let who = game.unit(0, route[0], unit);
        game.run(tick);
        let (map, before) = (game.map, game.steps_of(who));
        let (mut game, [_, who, ally]) = crate::saving::reload(&mut game, [map, who, ally]);
        game.run(LONG);
        assert_eq!([before, game.steps_of(who)].concat(), route[1..], "{tick}");
        game.expect_rests_on(ally, at(2, 1));
        assert!(game.range(who).route_to(game.grid(), at(3, 1)).is_some());
    }
}
