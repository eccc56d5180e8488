//! Crowds saved, or rolled back, in the thick of a jam.

use super::*;
use crate::saving::{load_in_place, reload, save};

/// Four each way through a door, and three sent to one tile.
fn jam() -> (Game, [Entity; 12], Vec<(NavPos, NavPos)>) {
    let mut game = Game::on(two_rooms(5, 1));
    let mut trips = crossings(5, 1, 4);
    trips.extend([0, 1, 2].map(|y| (at(2, y), at(8, 3))));
    let mut entities = [game.map; 12];
    for (entity, &(from, to)) in entities[1..].iter_mut().zip(&trips) {
        *entity = game.trip(from, to, &Pathfinder::optimal());
    }
    (game, entities, trips)
}

#[track_caller]
fn expect_ends(game: &mut Game, crowd: &[Entity], trips: &[(NavPos, NavPos)], arrived: usize) {
    game.settle(crowd);
    for (&who, &(_, to)) in crowd[..8].iter().zip(trips) {
        game.expect_arrived(who, to);
    }
    let gap = |&who: &Entity| game.position(who).distance(centre(at(8, 3))) / TILE;
    assert!(crowd[8..].iter().all(|who| gap(who) < 2.1));
    assert_eq!(arrived + game.heard::<Arrived>().len(), crowd.len());
}

#[test]
fn a_crowd_saved_at_any_tick_never_overlaps_and_each_arrives_once() {
    for ticks in (0..200).step_by(9) {
        println!("tick {ticks}");
        let (mut game, entities, trips) = jam();
        game.run(ticks);
        let (text, arrived) = (save(&game, &entities), game.heard::<Arrived>().len());
        let (mut loaded, twins) = reload(&mut game, entities);
        expect_ends(&mut loaded, &twins[1..], &trips, arrived);

        game.run(23);
        game.forget::<Arrived>();
        load_in_place(&mut game, &text, &entities);
        expect_ends(&mut game, &entities[1..], &trips, arrived);
    }
}

#[test]
fn a_crowd_rolled_back_never_overlaps_and_each_arrives_once() {
    for ticks in (1..200).step_by(13) {
        println!("tick {ticks}");
        let (mut game, entities, trips) = jam();
        game.run(ticks);
        let snapshot = |&who: &Entity| {
            let (place, floor) = (*game.get::<Transform>(who), *game.get::<NavFloor>(who));
            let (target, path) = (
                game.get::<TargetPos>(who).clone(),
                game.get::<Path>(who).clone(),
            );
            (
                place,
                floor,
                target,
                path,
                game.get::<MovingBehaviour>(who).clone(),
            )
        };
        let snapshots: Vec<_> = entities[1..].iter().map(snapshot).collect();
        let arrived = game.heard::<Arrived>().len();
        game.run(1 + ticks % 7);
        game.forget::<Arrived>();
        for (&who, snapshot) in entities[1..].iter().zip(snapshots) {
            game.entity(who).insert(snapshot);
        }
        expect_ends(&mut game, &entities[1..], &trips, arrived);
    }
}

#[test]
fn a_steered_one_is_loaded_where_it_was_left_and_still_holds_its_ground() {
    let mut game = Game::new("......");
    let (player, point) = (game.occupant(at(3, 0), ()), Vec2::new(53.0, 2.0));
    let walker = game.occupant(at(0, 0), ());
    let entities = [game.map, player, walker];
    game.run(1);
    let unsteered = save(&game, &entities);
    game.get_mut::<Occupant>(player).holds_ground = true;
    game.get_mut::<MovingBehaviour>(player).arrive(point);
    game.settle(&[player]);
    let steered = save(&game, &entities);
    let expect_held = |game: &mut Game, player, walker| {
        game.order(walker, at(5, 0));
        game.settle(&[player, walker]);
        assert_eq!(
            (game.position(player), game.state(walker)),
            (point, PathState::Blocked)
        );
    };
    let (mut loaded, [_, twin, other]) = reload(&mut game, entities);
    expect_held(&mut loaded, twin, other);

    load_in_place(&mut game, &unsteered, &entities);
    game.order(walker, at(3, 0));
    game.settle(&[player, walker]);
    game.expect_arrived(walker, at(3, 0));
    load_in_place(&mut game, &steered, &entities);
    expect_held(&mut game, player, walker);
}
