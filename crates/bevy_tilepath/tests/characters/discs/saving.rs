//! Discs and groups in saved worlds.

use super::*;
use crate::occupants::{crossings, two_rooms};
use crate::saving::{load_fixture, load_in_place, reload, save};

#[test]
fn a_jam_saved_at_any_tick_comes_to_rest_and_each_arrives_once() {
    for ticks in (0..240).step_by(17) {
        println!("tick {ticks}");
        let mut game = Game::on(two_rooms(5, 1));
        let mut entities = [game.map; 10];
        for (entity, (from, to)) in entities[2..].iter_mut().zip(crossings(5, 1, 4)) {
            *entity = game.disc(from, TargetPos::tile(to));
        }
        // It is pushed, and must not take that for a velocity to coast at.
        entities[1] = game.disc(at(5, 2), ());
        game.run(ticks);
        let (text, arrived) = (save(&game, &entities), game.heard::<Arrived>().len());
        let (mut loaded, _) = reload(&mut game, entities);
        game.run(23);
        game.forget::<Arrived>();
        load_in_place(&mut game, &text, &entities);
        for game in [&mut game, &mut loaded] {
            game.come_to_rest();
            assert_eq!(arrived + game.heard::<Arrived>().len(), 8);
        }
    }
}

/// Every later release must load this world whole, and walk it to the same ends.
#[test]
fn a_saved_group_of_discs_keeps_its_pace_and_forms_up() {
    let (mut game, named) = load_fixture(include_str!("../../fixtures/saves_2/discs.ron"));
    let settings = Avoidance::new(7.0)
        .with_priority(2)
        .with_layers(3)
        .with_team(7);
    assert_eq!(
        *game.get::<Avoidance>(named["guard"]),
        settings.with_holds_ground(true)
    );
    game.run(5);
    assert!(game.velocity(named["fast"]).length() < 50.1);
    game.come_to_rest();
    let mut ends = ["fast", "slow", "third"].map(|name| game.tile(named[name]));
    ends.sort_unstable();
    assert_eq!(ends, [at(9, 8), at(10, 8), at(11, 8)]);
    let facing = game.get::<NavFacing>(named["fast"]).direction();
    assert!(facing.abs_diff_eq(Vec2::Y, 1e-6), "{facing}");
}
