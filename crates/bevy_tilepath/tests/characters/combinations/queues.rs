//! Characters that take turns at a desk or a bench.

use RouteOutcome::Found;

use super::*;
use crate::discs::field;

/// Those that arrive are served for a second, and then sent off. Returns them in order, once all have been.
fn serve(game: &mut Game, count: usize, exit: NavPos) -> Vec<(Entity, NavPos)> {
    let mut served: Vec<(Entity, NavPos, u32)> = Vec::new();
    game.until(|game| {
        for arrival in game.heard::<Arrived>() {
            if served.iter().all(|own| own.0 != arrival.entity) {
                assert_eq!(arrival.outcome, Found);
                served.push((arrival.entity, arrival.tile, 0));
            }
        }
        for (who, _, ticks) in &mut served {
            *ticks += 1;
            if *ticks == 64 {
                game.order(*who, exit);
            }
        }
        served.len() == count
    });
    served.into_iter().map(|own| (own.0, own.1)).collect()
}

test_each!(a_queue_stands_in_line_and_moves_up_in_order);
fn a_queue_stands_in_line_and_moves_up_in_order(body: Body) {
    let (mut game, desk) = (field(24, 9), at(20, 4));
    // The first to be spawned is the last to come.
    let mut line =
        [0, 3, 6, 9, 12].map(|x| game.body(body, at(x, 4), TargetPos::tile(desk).queueing()));
    line.reverse();
    for served in 0..line.len() {
        game.run(LONG);
        for (&who, place) in line[served..].iter().zip(0..) {
            assert_eq!(game.tile(who), at(20 - place, 4));
            let expected = if place == 0 {
                (PathState::Arrived, vec![(Found, desk)])
            } else {
                (PathState::Waiting, vec![])
            };
            assert_eq!((game.state(who), game.ends(who)), expected);
        }
        game.entity(line[served]).despawn();
    }
}

test_each!(a_queue_closes_up_when_one_leaves_and_waits_for_one_that_is_paused);
fn a_queue_closes_up_when_one_leaves_and_waits_for_one_that_is_paused(body: Body) {
    let (mut game, desk) = (field(24, 9), at(20, 4));
    let line = [12, 9, 6, 3].map(|x| game.body(body, at(x, 4), TargetPos::tile(desk).queueing()));
    game.run(LONG);
    game.entity(line[0]).insert(PathfindingPaused);
    game.order(line[1], at(0, 0));
    game.run(100);
    assert_eq!(
        [0, 2, 3].map(|index| game.tile(line[index]).x),
        [20, 19, 18]
    );
    assert_eq!(game.state(line[2]), PathState::Waiting);
}

test_each!(a_crowd_is_served_one_to_a_place);
fn a_crowd_is_served_one_to_a_place(body: Body) {
    let corridor = "#########...../............../#########.....";
    let open = [".............."; 9].join("/");
    let cases = [
        (corridor, TargetPos::tile(at(6, 1)), at(13, 0)),
        (&open, TargetPos::beside(at(2, 0)), at(13, 8)),
        (
            &open,
            TargetPos::any_of([at(1, 1), at(1, 3)].map(TargetPos::tile)),
            at(0, 8),
        ),
    ];
    for (map, order, exit) in cases {
        println!("{order:?}");
        let mut game = game(map);
        for tile in crate::discs::block(at(10, 0), 3, 3) {
            game.body(body, tile, order.clone().queueing());
        }
        let served = serve(&mut game, 9, exit);
        assert!(served.iter().all(|(_, tile)| tile.x <= 6), "{served:?}");
    }
}

test_each!(a_queue_may_be_a_waypoint_with_a_rest);
fn a_queue_may_be_a_waypoint_with_a_rest(body: Body) {
    let (mut game, desk) = (field(16, 9), at(12, 4));
    let errand = |exit| {
        TargetPos::through([TargetPos::tile(desk).queueing(), TargetPos::tile(exit)]).with_rest(1.0)
    };
    let line = [0, 1, 2].map(|index| game.body(body, at(6 - 2 * index, 4), errand(at(15, index))));
    game.watch(800, |game| {
        assert!(
            line.iter()
                .filter(|&&who| game.state(who) == PathState::Resting)
                .count()
                <= 1
        )
    });
    let at_desk = game
        .heard::<WaypointReached>()
        .iter()
        .filter(|reached| reached.index == 0);
    assert_eq!(
        Vec::from_iter(at_desk.map(|reached| (reached.entity, reached.tile))),
        line.map(|who| (who, desk))
    );
    line.into_iter()
        .zip(0..)
        .for_each(|(who, y)| game.expect_arrived(who, at(15, y)));
}
