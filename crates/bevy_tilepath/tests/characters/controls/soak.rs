//! Every sort of order and control at once, on maps that change.

use fastrand::Rng;

use super::*;
use crate::random_walks::seeds;

const SIDE: i32 = 12;

fn any_tile(rng: &mut Rng) -> NavPos {
    at(rng.i32(0..SIDE), rng.i32(0..SIDE))
}

/// One that ends, as none of its targets moves.
fn any_order(rng: &mut Rng) -> TargetPos {
    let stop = |rng: &mut Rng| match rng.u8(..6) {
        0 => TargetPos::beside(TargetPos::rect(any_tile(rng), 2, 1)),
        1 => TargetPos::within(any_tile(rng), 2.0..=4.0).in_sight(),
        2 => TargetPos::within(any_tile(rng), 5.0..),
        3 => TargetPos::wander(6.0, rng.u64(..)),
        _ => TargetPos::tile(any_tile(rng)),
    };
    match rng.bool() {
        true => stop(rng),
        false => TargetPos::through((0..rng.u8(1..5)).map(|_| stop(rng))),
    }
}

fn disturb(rng: &mut Rng, game: &mut Game, who: Entity) {
    let tile = any_tile(rng);
    match rng.u8(..12) {
        0..3 => {
            _ = game
                .entity(who)
                .insert((any_order(rng), NavHeading::default()))
        }
        3 => {
            let order = any_order(rng);
            game.entity(who)
                .get_mut::<TargetPos>()
                .into_iter()
                .for_each(|mut own| own.push(order.clone()));
        }
        4 => {
            _ = game
                .entity(who)
                .insert(NavHeading(Vec2::from_angle(rng.f32() * 7.0)))
        }
        5 => _ = game.entity(who).insert(PathfindingPaused),
        6 | 7 => _ = game.entity(who).remove::<PathfindingPaused>(),
        _ => {
            let symbol = rng.choice(['.', '.', 'W', 'D', '~']);
            game.grid_mut().set_tile(tile, 0, symbol).unwrap();
        }
    }
}

/// Lets on, or gives another turn to, some of those that wait.
fn serve(rng: &mut Rng, game: &mut Game, crowd: &[Entity]) {
    for &who in crowd {
        if game.state(who) == PathState::Halted && rng.u8(..6) == 0 {
            let mut entity = game.entity(who);
            entity
                .get_mut::<StopBefore>()
                .into_iter()
                .for_each(|mut stop| stop.let_on());
            entity
                .get_mut::<MoveAllowance>()
                .into_iter()
                .for_each(|mut allowance| allowance.add(3.0));
        }
    }
}

#[test]
fn all_keep_apart_and_come_to_rest_and_no_door_is_passed_unannounced() {
    let (mut doors, mut waypoints) = (0, 0);
    for seed in 0..seeds(15) {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let row = |rng: &mut Rng| {
            (0..SIDE)
                .map(|_| {
                    rng.choice("..........WD~".chars().collect::<Vec<_>>())
                        .unwrap()
                })
                .collect()
        };
        let rows: Vec<String> = (0..SIDE).map(|_| row(rng)).collect();
        let mut game = Game::with_kinds(&rows.join("/"));
        let spawn = |index: i32| {
            let sort = Sort {
                is_occupant: index < 6,
                is_optimal: rng.bool(),
            };
            let speed = rng.choice([90.0, 200.0, 700.0]).unwrap();
            let who = game.character(
                sort,
                at(index, index),
                (
                    any_order(rng),
                    MovingBehaviour::new(speed, 40.0 * speed),
                    TileEvents,
                ),
            );
            let mut entity = game.entity(who);
            match index % 3 {
                0 => entity.insert((StopBefore::doors(), TakeShortcuts)),
                1 => entity.insert((MoveAllowance::weight(4.0), NavFacing::new(8))),
                _ => entity.insert((TerrainSpeed::by_weight(), TakeShortcuts)),
            };
            who
        };
        let crowd: Vec<_> = (0..9).map(spawn).collect();
        for _ in 0..300 {
            if rng.u8(..4) == 0 {
                let who = crowd[rng.usize(..crowd.len())];
                disturb(rng, &mut game, who);
            }
            serve(rng, &mut game, &crowd);
            game.forget::<TileEntered>();
            let is_door = |game: &Game, tile| game.grid().role(tile) == Some(Role::Door);
            let old_doors: Vec<_> = (0..SIDE * SIDE)
                .map(|n| at(n % SIDE, n / SIDE))
                .filter(|&tile| is_door(&game, tile))
                .collect();
            game.run_apart(&crowd[..6], 1);
            for entered in game
                .heard::<TileEntered>()
                .iter()
                .filter(|entered| old_doors.contains(&entered.tile))
            {
                let is_announced = |stop: &StoppedBefore| {
                    (stop.entity, stop.tile) == (entered.entity, entered.tile)
                };
                // One that is no occupant may cut a corner of a door's tile as it joins a new route.
                let route = game.get::<Path>(entered.entity).tiles();
                let is_corner = entered.entity == crowd[6]
                    && !route.iter().skip(1).any(|&tile| tile == entered.tile);
                if !is_corner && crowd.iter().step_by(3).any(|&who| who == entered.entity) {
                    assert!(
                        game.heard::<StoppedBefore>().iter().any(is_announced),
                        "{entered:?}"
                    );
                    doors += 1;
                }
            }
        }
        for &who in &crowd {
            game.entity(who)
                .remove::<PathfindingPaused>()
                .insert(NavHeading::default());
        }
        game.apart_until(&crowd[..6], |game| {
            serve(rng, game, &crowd);
            use PathState::{Arrived, Blocked, Idle, NoRoute};
            let rests = |&who: &Entity| {
                matches!(game.state(who), Arrived | Blocked | Idle | NoRoute(_))
                    && game.velocity(who) == Vec2::ZERO
            };
            crowd.iter().all(rests)
        });
        waypoints += game.heard::<WaypointReached>().len();
    }
    assert!(
        doors > 15 && waypoints > 50,
        "{doors} doors, {waypoints} waypoints"
    );
}
