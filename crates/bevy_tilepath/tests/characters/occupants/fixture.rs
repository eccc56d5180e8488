//! A saved world with occupants. Every later release must load it whole, and walk it to the same ends.

use super::*;
use crate::saving::load_fixture;

#[test]
fn saved_occupants_in_every_state_keep_apart_and_walk_to_the_same_ends() {
    let (mut game, named) = load_fixture(include_str!("../../fixtures/saves_2/occupants.ron"));
    let is_walker = |&who: &Entity| who != game.map && who != named["bird"];
    let crowd: Vec<_> = named.values().copied().filter(is_walker).collect();
    assert_eq!(game.state(named["blocked"]), PathState::Blocked);
    assert!(
        crowd
            .iter()
            .any(|&who| game.state(who) == PathState::Waiting)
    );
    game.settle(&crowd);

    for (name, tile) in [
        ("east 0", at(10, 4)),
        ("east 1", at(10, 5)),
        ("east 2", at(10, 6)),
        ("west 0", at(0, 4)),
        ("west 1", at(0, 5)),
        ("west 2", at(0, 6)),
        ("bird", at(10, 0)),
    ] {
        game.expect_arrived(named[name], tile);
        assert_eq!(game.arrivals(named[name]), [RouteOutcome::Found], "{name}");
    }
    let gap = game.position(named["follower"]) - game.position(named["east 0"]);
    assert!(gap.length() < 1.5 * TILE, "{gap}");
    assert_eq!(game.state(named["paused"]), PathState::Paused);
    assert_eq!(game.position(named["steered"]), Vec2::new(20.0, 35.0));

    let (guard, blocked) = (named["guard"], named["blocked"]);
    let settings = Occupant::default().with_priority(2).with_team(7);
    assert_eq!(
        *game.get::<Occupant>(guard),
        settings.with_holds_ground(true)
    );
    assert_eq!(game.state(blocked), PathState::Blocked);
    game.entity(guard).despawn();
    game.settle(&[blocked]);
    game.expect_arrived(blocked, at(9, 0));
}
