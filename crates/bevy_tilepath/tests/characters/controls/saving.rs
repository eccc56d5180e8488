//! Every sort of order and control, saved under way.

use std::collections::BTreeMap;

use super::*;
use crate::saving::{load_fixture, save};

/// Lanes of one row each, with walls between. The character of lane `n` starts on `(0, 2n)`.
fn lanes(sort: Sort) -> (Game, Vec<Entity>) {
    let mut rows = ["............"; 10];
    (rows[5], rows[8]) = ("...D...W....", ".~~.........");
    rows.reverse();
    let mut game = Game::with_kinds(&rows.join("/WWWWWWWWWWWW/"));
    let lane = |x, lane: i32| at(x, 2 * lane);
    let chest = game.building(lane(9, 0), 2, 1);
    let orders = [
        ("beside", TargetPos::beside(chest)),
        (
            "within",
            TargetPos::within(lane(11, 1), 2.0..=4.0).in_sight(),
        ),
        ("flees", TargetPos::within(lane(0, 2), 9.0..)),
        (
            "cells",
            TargetPos::any_of([
                TargetPos::cells([lane(10, 3)]),
                TargetPos::rect(lane(7, 3), 2, 1),
            ]),
        ),
        (
            "waypoints",
            TargetPos::through([lane(3, 4), lane(1, 4), lane(6, 4)]),
        ),
        ("raider", TargetPos::tile(lane(11, 5))),
        ("in turns", TargetPos::tile(lane(11, 6))),
        (
            "patrols",
            TargetPos::through([lane(0, 7), lane(2, 7)]).to_and_fro(),
        ),
        (
            "wades",
            TargetPos::through([TargetPos::wander(0.5, 7), lane(5, 8).into()]),
        ),
        ("heading", TargetPos::tile(lane(0, 9))),
    ];
    let mut entities = Vec::new();
    for ((name, order), index) in orders.into_iter().zip(0..) {
        entities.push(game.character(sort, lane(0, index), (Name::new(name), order)));
    }
    game.change_options(entities[5], |options| {
        options.with_breakable_kind("wall", 30.0)
    });
    game.entity(entities[5])
        .insert(StopBefore::doors().with_kinds(["wall"]));
    game.entity(entities[6])
        .insert((MoveAllowance::steps(5), TileEvents));
    let swamp = TerrainSpeed::by_weight().with_kind("swamp", 0.5);
    game.entity(entities[8]).insert((swamp, TakeShortcuts));
    game.entity(entities[9])
        .insert((NavHeading(Vec2::X), NavFacing::new(4).with_first(Vec2::Y)));
    for (entity, name) in [(game.map, "map"), (chest, "chest")] {
        entities.push(game.entity(entity).insert(Name::new(name)).id());
    }
    (game, entities)
}

fn expect_ends(mut game: Game, named: &BTreeMap<String, Entity>) {
    use PathState::{Arrived, Halted, Walking};
    game.run(150);
    let raider = named["raider"];
    assert_eq!(game.get::<StopBefore>(raider).tile(), Some(at(3, 10)));
    game.get_mut::<StopBefore>(raider).let_on();
    game.run(60);
    for (name, state, x) in [
        ("beside", Arrived, 8),
        ("within", Arrived, 7),
        ("flees", Arrived, 9),
        ("cells", Arrived, 7),
        ("waypoints", Arrived, 6),
        ("raider", Halted, 6),
        ("in turns", Halted, 5),
        ("wades", Arrived, 5),
        ("heading", Arrived, 11),
    ] {
        assert_eq!(
            (game.state(named[name]), game.tile(named[name]).x),
            (state, x),
            "{name}"
        );
    }
    assert_eq!(game.get::<NavFacing>(named["heading"]).index(), 3);
    game.until(|game| game.state(named["patrols"]) == Walking);
}

#[test]
fn a_save_at_any_time_leads_to_the_same_ends() {
    for_each_sort(|sort| {
        for ticks in [0, 1, 9, 23, 36, 70] {
            let (mut game, entities) = lanes(sort);
            game.run(ticks);
            let text = save(&game, &entities);
            let (game, named) = load_fixture(&text);
            expect_ends(game, &named);
        }
    });
}

#[test]
fn the_fixture_leads_to_the_same_ends() {
    let (game, named) = load_fixture(include_str!("../../fixtures/saves_2/orders.ron"));
    expect_ends(game, &named);
}
