//! How the shared budget is shared.

use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

type Measures = PathfindingDiagnosticsPlugin;

fn measured(grid: NavGrid, budget: u32) -> Game {
    let mut game = Game::on(grid);
    game.app.insert_resource(SearchBudget::new(budget));
    Measures::default().build(&mut game.app);
    game
}

fn read(game: &Game, path: &DiagnosticPath) -> u32 {
    let store = game.app.world().resource::<DiagnosticsStore>();
    store.get_measurement(path).unwrap().value as u32
}

fn dijkstra() -> Pathfinder {
    Pathfinder::optimal().with_options(SearchOptions::optimal().with_heuristic(Heuristic::None))
}

#[test]
fn no_tick_exceeds_the_budget_and_all_are_served() {
    for (budget, count) in [(1, 8), (100, 40), (5000, 400)] {
        let mut game = measured(maze(17), budget);
        let kinds = [
            Pathfinder::default(),
            Pathfinder::optimal(),
            dijkstra(),
            Pathfinder::optimal().with_flow_field(true),
        ];
        for index in 0..count {
            game.send((
                kinds[index % 4].clone(),
                TargetPos::tile(at(index as i32 % 17, 16)),
            ));
        }
        let ranger = game.spawn((standing_on(at(0, 0)), NavRange::new(90.0)));
        let mut searches = 0;
        game.until(|game| {
            assert!(read(game, &Measures::STEPS) <= budget);
            searches += read(game, &Measures::SEARCHES) as usize;
            assert_eq!(read(game, &Measures::QUEUE) as usize, count - searches);
            searches == count && game.get::<NavRange>(ranger).get().is_some()
        });
        assert_eq!(game.outcomes(), vec![RouteOutcome::Found; count]);
    }
}

/// Each kind of work is asked for again as soon as it is done, so all of them compete until the end.
#[test]
fn no_tick_of_every_kind_of_work_exceeds_the_budget_and_no_kind_starves() {
    for budget in [100, 2000] {
        let mut game = measured(NavGrid::new(48, 48).unwrap(), budget);
        let kinds = [
            (dijkstra(), 12),
            (Pathfinder::default(), 2),
            (Pathfinder::optimal(), 2),
            (Pathfinder::optimal().with_flow_field(true), 5),
            // These are a group.
            (dijkstra(), 5),
        ];
        let mut kinds = kinds.map(|(pathfinder, count)| {
            let crawler = (pathfinder, MovingBehaviour::new(0.01, 1.0));
            let spawn = |x| game.spawn((standing_on(at(x, 0)), crawler.clone()));
            ((0..count).map(spawn).collect::<Vec<_>>(), 0)
        });
        let fidgets = [(); 20].map(|()| game.spawn((standing_on(at(0, 9)), dijkstra())));
        let ranger = game.spawn((standing_on(at(20, 20)), NavRange::new(12.0)));
        // Two occupants must get past each other, and a disc round a row that holds its ground.
        let mut bodies = vec![];
        for (from, to) in [(at(2, 44), at(9, 44)), (at(9, 44), at(2, 44))] {
            bodies.push(game.spawn((standing_on(from), TargetPos::tile(to), Occupant::default())));
        }
        let disc = Avoidance::new(0.45 * TILE);
        for y in 28..35 {
            game.spawn((standing_on(at(6, y)), disc.with_holds_ground(true)));
        }
        bodies.push(game.spawn((standing_on(at(2, 31)), TargetPos::tile(at(10, 31)), disc)));

        let (mut tick, mut ranges, mut was_prepared) = (0, 0, false);
        game.until(|game| {
            assert!(read(game, &Measures::STEPS) <= budget);
            tick += 1;
            was_prepared |= game.grid().is_prepared();
            game.block(at(47, 0), tick / 10 % 2 == 0);
            (fidgets.iter()).for_each(|&who| game.order(who, at(2 + tick % 3, 9)));
            for (index, (members, orders)) in kinds.iter_mut().enumerate() {
                let is_searching = |&who: &Entity| game.get::<PathStatus>(who).is_searching();
                if *orders == 0 || !members.iter().any(is_searching) {
                    *orders += 1;
                    let target = at(30 + *orders % 12, 40);
                    match index {
                        4 => GroupOrder::new(members.clone(), target).apply(game.app.world_mut()),
                        _ => members.iter().for_each(|&who| game.order(who, target)),
                    }
                }
            }
            if game.get::<NavRange>(ranger).get().is_some() {
                ranges += 1;
                game.get_mut::<NavRange>(ranger).max_weight = f64::from(12 + ranges % 2);
            }
            was_prepared
                && ranges > 3
                && kinds.iter().all(|&(_, orders)| orders > 3)
                && (bodies.iter()).all(|&who| game.state(who) == PathState::Arrived)
        });
    }
}

#[test]
fn a_short_search_passes_long_ones() {
    for long in [5, 100] {
        let mut game = measured(maze(201), 4000);
        for _ in 0..long {
            game.send((dijkstra(), TargetPos::tile(at(0, 200))));
        }
        game.run(1);
        let short = game.send((dijkstra(), TargetPos::tile(at(3, 0))));
        let ticks = game.until(|game| !game.outcomes().is_empty());
        assert_eq!(game.heard::<ComputedPath>()[0].entity, short);
        assert!(ticks <= 4, "{ticks}");
    }
}

#[test]
fn a_stream_of_short_searches_does_not_starve_a_long_one() {
    let mut game = measured(maze(41), 200);
    let long = game.send((dijkstra(), TargetPos::tile(at(0, 40))));
    let fidgets: Vec<_> = (0..50).map(|_| game.send(dijkstra())).collect();
    let mut columns = (3..6).cycle();
    let ticks = game.until(|game| {
        let tile = at(columns.next().unwrap(), 0);
        fidgets.iter().for_each(|&who| game.order(who, tile));
        game.state(long) == PathState::Walking
    });
    assert!(ticks < 40, "{ticks}");
}

#[test]
fn every_chaser_of_a_crowd_sets_off_though_the_budget_is_short() {
    let mut game = measured(maze(21), 500);
    let prey = game.spawn(standing_on(at(9, 20)));
    let crowd: Vec<_> = (0..60)
        .map(|_| game.send((dijkstra(), TargetPos::entity(prey))))
        .collect();
    let mut columns = (5..15).chain((5..15).rev()).cycle();
    let ticks = game.until(|game| {
        game.put(prey, centre(at(columns.next().unwrap(), 20)));
        crowd.iter().all(|&who| game.position(who) != Vec2::ZERO)
    });
    assert!(ticks < 150, "{ticks}");
}

#[test]
fn chasers_learn_at_once_that_another_floor_is_cut_off() {
    let mut grid = NavGrid::new(256, 256).unwrap();
    grid.add_floor("Attic", 256, 256).unwrap();
    grid.set_blocked(at(5, 5).on_floor(1), false).unwrap();
    let mut game = Game::on(grid);
    let prey = game.spawn(standing_on(at(5, 5).on_floor(1)));
    for _ in 0..50 {
        game.send(TargetPos::entity(prey));
    }
    game.run(1);
    assert_eq!(game.outcomes(), [RouteOutcome::Unreachable; 50]);
    assert!(
        game.heard::<ComputedPath>()
            .iter()
            .all(|path| path.steps == 0)
    );
}

#[test]
fn spare_steps_prepare_a_map_only_where_that_helps() {
    for (pathfinder, prepared) in [
        (Pathfinder::default(), false),
        (Pathfinder::optimal(), true),
    ] {
        let mut game = measured(maze(41), 2000);
        game.send((pathfinder, TargetPos::tile(at(3, 0))));
        game.run(100);
        assert_eq!(
            (game.grid().is_prepared(), read(&game, &Measures::STEPS)),
            (prepared, 0)
        );
    }
}

#[test]
fn the_schedule_has_no_ambiguities() {
    use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings};
    let mut game = measured(maze(5), 100);
    game.app
        .world_mut()
        .schedule_scope(FixedUpdate, |world, schedule| {
            schedule.set_build_settings(ScheduleBuildSettings {
                ambiguity_detection: LogLevel::Error,
                ..default()
            });
            schedule.add_systems(|| {});
            if let Err(error) = schedule.initialize(world) {
                panic!("{}", error.to_string(schedule.graph(), world));
            }
        });
}

#[test]
fn a_chaser_keeps_to_its_own_steps_a_tick() {
    let mut game = measured(maze(11), 4000);
    let prey = game.spawn(standing_on(at(0, 10)));
    game.send(TargetPos::entity(prey));
    for x in (0..10).chain((0..10).rev()).cycle().take(100) {
        game.put(prey, centre(at(x, 10)));
        game.run(1);
        assert!(read(&game, &Measures::STEPS) <= 10);
    }
}

#[test]
fn a_range_that_never_settles_does_not_starve_another() {
    let mut game = measured(NavGrid::new(64, 64).unwrap(), 500);
    let restless = game.spawn((standing_on(at(0, 0)), NavRange::new(1000.0)));
    let small = game.spawn((standing_on(at(9, 9)), NavRange::new(3.0)));
    for x in 0..3 {
        game.put(restless, centre(at(x, 0)));
        game.run(1);
    }
    assert!(game.get::<NavRange>(small).get().is_some());
}

#[test]
fn a_link_added_far_away_on_every_second_tick_does_not_delay_a_search() {
    let ticks = |edited: bool| {
        let mut game = measured(NavGrid::new(200, 200).unwrap(), 200);
        let who = game.send((dijkstra(), TargetPos::tile(at(30, 30))));
        let mut tick = 0;
        game.until(|game| {
            tick += 1;
            if edited && tick % 2 == 0 {
                let stops = [at(190, tick % 200), at(199, tick % 200)];
                let portal = Link::new("", LinkKind::Portal, stops);
                game.grid_mut().add_link(portal).unwrap();
            }
            game.state(who) == PathState::Walking
        })
    };
    assert!(ticks(false) >= 5);
    assert_eq!(ticks(true), ticks(false));
}

#[test]
fn a_stream_of_edits_slows_a_crowds_searches_only_a_little() {
    let ticks = |edited: bool| {
        let mut game = measured(maze(129), 2000);
        for x in 0..100 {
            game.send((Pathfinder::optimal(), TargetPos::tile(at(x, 126))));
        }
        // A niche in a wall, which no route uses.
        game.block(at(60, 128), true);
        let mut blocked = true;
        game.until(|game| {
            blocked ^= edited;
            game.block(at(60, 127), blocked);
            game.outcomes().len() == 100
        })
    };
    let (calm, edited) = (ticks(false), ticks(true));
    assert!(edited <= 3 * calm, "{edited} against {calm}");
}
