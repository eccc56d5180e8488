//! Discs among occupants, which have right of way.

use super::*;

/// With `Avoidance` of the radius that discs see anyway, so that the checks see it too.
fn occupant(game: &mut Game, tile: NavPos, with: impl Bundle) -> Entity {
    game.disc(tile, (Occupant::default(), with))
}

#[test]
fn a_disc_gives_way_to_an_occupant_even_if_it_is_slow_or_in_a_tunnel() {
    for (case, speed) in [
        ("............ / ............ / ............", 20.0),
        ("...######... / ............ / ...######...", 60.0),
    ] {
        let mut game = Game::new(case);
        let walker = occupant(&mut game, at(0, 1), TargetPos::tile(at(11, 1)));
        let disc = game.disc(
            at(7, 1),
            (
                MovingBehaviour::new(speed, 4000.0),
                TargetPos::tile(at(0, 1)),
            ),
        );
        game.come_to_rest();
        game.expect_arrived(walker, at(11, 1));
        game.expect_arrived(disc, at(0, 1));
    }
}

#[test]
fn a_disc_goes_round_occupants_that_hold_their_ground_or_is_blocked_by_them() {
    let mut game = field(9, 5);
    let line: Vec<_> = (0..5)
        .map(|y| {
            game.spawn((
                standing_on(at(4, y)),
                Occupant::default().with_holds_ground(true),
            ))
        })
        .collect();
    let disc = game.disc(at(0, 0), TargetPos::tile(at(8, 0)));
    game.come_to_rest();
    assert_eq!(game.state(disc), PathState::Blocked);
    assert!(line.contains(&game.heard::<PathBlocked>()[0].blocker));
    game.entity(line[4]).despawn();
    game.run(70);
    game.come_to_rest();
    game.expect_arrived(disc, at(8, 0));
}

#[test]
fn an_occupant_goes_round_a_disc_that_holds_its_ground_or_is_blocked_by_it() {
    let mut game = Game::new("....#.... / S.......G / ....#....");
    let holds = Avoidance::new(RADIUS).with_holds_ground(true);
    let guards = [at(2, 1), at(4, 1)].map(|tile| game.disc(tile, holds));
    let (start, goal) = (game.start, game.goal);
    let walker = occupant(&mut game, start, TargetPos::tile(goal));
    game.come_to_rest();
    assert_eq!(game.state(walker), PathState::Blocked);
    assert!(guards.contains(&game.heard::<PathBlocked>()[0].blocker));
    game.entity(guards[1]).despawn();
    game.come_to_rest();
    game.expect_arrived(walker, goal);
    assert_eq!(game.position(guards[0]), centre(at(2, 1)));
}
