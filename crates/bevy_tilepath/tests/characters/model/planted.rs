//! Plants faults behind the model's back, to show that the checks can fail.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::checks::Rule;
use super::play::Play;
use super::script::Script;
use crate::game::{Game, at};

/// Character 0 is sent from one end of a row to the other. After two ticks `tamper` changes the app alone.
#[track_caller]
fn expect_caught(rule: Rule, ground: &str, actions: &str, tamper: impl Fn(&mut Game, Entity)) {
    let text = format!(
        "(size: (6, 1, 1), ground: [{ground}], actions: [{actions}, (0, Tell(0, Go(Tile((5, 0, 0)))))])"
    );
    let script: Script = ron::from_str(&text).unwrap();
    let broken_rule = |is_tampered: bool| {
        let mut play = Play::new(&script);
        play.run_actions().unwrap();
        (0..2).for_each(|_| _ = play.run_tick().unwrap());
        if is_tampered {
            tamper(&mut play.game, play.model.characters[&0].entity);
        }
        let outcome = (0..100).try_for_each(|_| play.run_tick().map(drop));
        outcome
            .and_then(|()| play.check_end(u32::MAX))
            .err()
            .map(|fault| fault.rule)
    };
    assert_eq!([false, true].map(broken_rule), [None, Some(rule)]);
}

const WALKER: &str = "(0, Spawn(0, (0, 0, 0), Walker, 128, [Cautious]))";
const OCCUPANT_AND_SENTRY: &str = "(0, Spawn(0, (0, 0, 0), Occupant, 128, [])),
    (0, Spawn(1, (3, 0, 0), Occupant, 128, [HoldsGround]))";

#[test]
fn unsafe_moves_are_caught() {
    expect_caught(
        Rule::EnteredWall,
        "Paint((3, 0, 0), Wall)",
        WALKER,
        |game, _| game.block(at(3, 0), false),
    );
    expect_caught(
        Rule::CrossedEdge,
        "Edge((3, 0, 0), 2, Some(OneWay))",
        WALKER,
        |game, _| {
            game.grid_mut().clear_edge(at(2, 0), at(3, 0)).unwrap();
        },
    );
    expect_caught(
        Rule::FalseLink,
        "Paint((3, 0, 0), Wall)",
        WALKER,
        |game, _| {
            let link = Link::new("Secret", LinkKind::Portal, [at(2, 0), at(4, 0)]);
            game.grid_mut().add_link(link).unwrap();
        },
    );
    expect_caught(Rule::TooFast, "", WALKER, |game, who| {
        game.get_mut::<MovingBehaviour>(who).max_speed = 135.0
    });
    expect_caught(Rule::LeftPlane, "", WALKER, |game, who| {
        game.get_mut::<Transform>(who).translation.z += 1.0
    });
    expect_caught(
        Rule::DoorUnannounced,
        "Paint((3, 0, 0), Door)",
        WALKER,
        |game, who| {
            game.entity(who).remove::<StopBefore>();
        },
    );
    let in_turns = format!("{WALKER}, (0, Tell(0, Allow(Some(Steps(2)))))");
    expect_caught(Rule::AllowanceExceeded, "", &in_turns, |game, who| {
        game.get_mut::<MoveAllowance>(who).add(1.0)
    });
    expect_caught(Rule::Overlap, "", OCCUPANT_AND_SENTRY, |game, who| {
        game.get_mut::<Occupant>(who).layers = 0b100
    });
}

#[test]
fn false_events_are_caught() {
    expect_caught(Rule::FalseArrival, "", WALKER, |game, who| {
        game.order(who, at(4, 0))
    });
    expect_caught(Rule::ArrivedTwice, "", WALKER, |game, who| {
        game.entity(who)
            .observe(|arrived: On<Arrived>, mut commands: Commands| {
                commands
                    .entity(arrived.entity)
                    .insert(TargetPos::tile(arrived.tile));
            });
    });
    expect_caught(Rule::ReadersDisagree, "", WALKER, |game, who| {
        game.entity(who)
            .observe(|arrived: On<Arrived>, mut again: MessageWriter<Arrived>| {
                _ = again.write(*arrived)
            });
    });
}

#[test]
fn wrong_ends_are_caught() {
    expect_caught(Rule::OrderLost, "", WALKER, |game, who| {
        _ = game.entity(who).remove::<TargetPos>()
    });
    expect_caught(Rule::NoRouteDespiteWay, "", WALKER, |game, _| {
        game.block(at(3, 0), true)
    });
    expect_caught(Rule::NeverRests, "", WALKER, |game, who| {
        game.get_mut::<MovingBehaviour>(who).max_speed = 0.0
    });
    let round_the_sentry = "InsertChunk((0, 1, 0), 6, 1)";
    expect_caught(
        Rule::BlockedDespiteWay,
        round_the_sentry,
        OCCUPANT_AND_SENTRY,
        |game, _| game.block(at(3, 1), true),
    );
}
