//! Small scenes from random games, in which bodies once never came to rest, lost their homes or overlapped.

use super::*;
use crate::discs::field;

fn big() -> Pathfinder {
    Pathfinder::optimal().with_options(SearchOptions::optimal().with_size(2))
}

impl Game {
    fn big_body(&mut self, body: Body, tile: NavPos, with: impl Bundle) -> Entity {
        let who = self.body(body, tile, big());
        self.put(who, centre(tile) + TILE / 2.0);
        self.entity(who).insert(with).id()
    }

    #[track_caller]
    fn expect_stillness(&mut self, all: &[Entity]) {
        self.run(2500);
        let places = |game: &Game| Vec::from_iter(all.iter().map(|&who| game.position(who)));
        let before = places(self);
        self.watch(300, |game| assert_eq!(places(game), before));
    }
}

#[test]
fn one_that_is_left_over_stops_stepping_up_to_a_place_that_a_cornered_disc_is_on() {
    let mut game = field(11, 11);
    let small = game.body(Body::Occupant, at(8, 4), TargetPos::rect(at(10, 7), 2, 2));
    let disc = game.big_body(Body::Disc, at(9, 9), Avoidance::new(14.0));
    let large = game.big_body(Body::Occupant, at(6, 5), TargetPos::rect(at(10, 8), 2, 2));
    game.expect_stillness(&[small, disc, large]);
    assert_eq!(game.ends(large).len(), 1);
}

#[test]
fn a_disc_that_is_walking_out_of_a_wall_does_not_circle_an_occupant_in_its_way() {
    let mut game = field(7, 7);
    let disc = game.big_body(
        Body::Disc,
        at(4, 2),
        (
            Avoidance::new(14.0),
            MovingBehaviour::new(64.0, 192.0),
            MoveAllowance::steps(1000),
        ),
    );
    game.run(2);
    game.block(at(5, 3), true);
    let occupant = game.body(Body::Occupant, at(4, 2), ());
    game.expect_stillness(&[disc, occupant]);
}

#[test]
fn a_disc_whose_home_was_taken_for_a_while_returns_there_after_the_next_push() {
    let mut game = field(14, 1);
    let who = game.body(Body::Disc, at(5, 0), TargetPos::tile(at(4, 0)));
    game.run(50);
    let halted = game.body(
        Body::Disc,
        at(3, 0),
        (MoveAllowance::steps(1), TargetPos::tile(at(7, 0))),
    );
    game.run(200);
    assert!(game.position(who) != centre(at(4, 0)));
    game.entity(halted).despawn();
    let passer = game.body(Body::Disc, at(0, 0), TargetPos::tile(at(10, 0)));
    game.until(|game| game.state(passer) == PathState::Arrived);
    game.entity(passer).despawn();
    game.run(LONG);
    game.expect_rests_on(who, at(4, 0));
}

#[test]
fn one_that_is_turned_back_in_a_new_wall_does_not_walk_into_another() {
    for ticks in 1..32 {
        let mut game = game(".....");
        let ahead = game.body(Body::Occupant, at(1, 0), TargetPos::tile(at(4, 0)));
        let behind = game.body(Body::Occupant, at(0, 0), TargetPos::tile(at(3, 0)));
        game.run(ticks);
        let [wall, other] = [game.tile(behind), at(game.tile(behind).x + 2, 0)];
        [wall, other]
            .into_iter()
            .for_each(|tile| game.block(tile, true));
        game.watch(200, |game| {
            assert!(game.apart(ahead, behind) > 0.68, "after {ticks} ticks")
        });
    }
}

#[test]
fn an_occupant_returns_to_its_target_when_one_that_was_put_there_has_left() {
    let mut game = field(7, 10);
    let holder = Occupant::default().with_holds_ground(true);
    let holder = game.body(
        Body::Occupant,
        at(5, 9),
        (holder, TargetPos::tile(at(6, 6))),
    );
    let who = game.body(Body::Occupant, at(5, 1), TargetPos::tile(at(6, 1)));
    game.run(18);
    game.put(holder, centre(at(6, 1)));
    game.run(LONG);
    game.expect_rests_on(who, at(6, 1));
    assert_eq!(game.ends(who).len(), 1);
}

#[test]
fn an_occupant_returns_to_a_target_that_was_shut_while_it_made_way() {
    let mut game = game("...../.#.##/.#.##");
    let who = game.body(Body::Occupant, at(2, 2), TargetPos::tile(at(2, 1)));
    game.run(50);
    let passer = game.body(Body::Occupant, at(2, 0), TargetPos::tile(at(4, 2)));
    game.until(|game| game.position(passer).y >= centre(at(2, 2)).y);
    game.block(at(2, 1), true);
    game.run(LONG);
    game.block(at(2, 1), false);
    game.run(LONG);
    game.expect_rests_on(who, at(2, 1));
    assert_eq!(game.ends(who).len(), 1);
}

/// The fastest disc that is awake decides how a tick is cut into parts, so a load must wake none.
#[cfg(feature = "serde")]
#[test]
fn a_load_does_not_wake_a_paused_disc_that_has_a_control() {
    let positions = [false, true].map(|is_loaded| {
        let mut game = game("........./........./.........");
        let sleeper = game.body(
            Body::Disc,
            at(0, 2),
            (StopBefore::doors(), tiles_a_second(200.0)),
        );
        let runner = game.body(
            Body::Disc,
            at(0, 0),
            (TargetPos::tile(at(8, 0)), MovingBehaviour::new(64.0, 64.0)),
        );
        game.run(5);
        game.entity(sleeper).insert(PathfindingPaused);
        game.run(5);
        if is_loaded {
            let entities = [game.map, sleeper, runner];
            let text = crate::saving::save(&game, &entities);
            crate::saving::load_in_place(&mut game, &text, &entities);
        }
        game.run(5);
        game.position(runner)
    });
    assert!(positions[0].x > 0.0);
    assert_eq!(positions[0], positions[1]);
}
