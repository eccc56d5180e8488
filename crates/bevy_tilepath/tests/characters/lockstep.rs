//! What makes two machines, or a game and its save, move alike.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

#[derive(Component)]
struct Selected;

/// The places of two that swap ends through a door, on every tick. `equip` gets the first to be spawned.
fn swap_ends(body: impl Bundle + Clone, equip: impl Fn(&mut EntityWorldMut)) -> Vec<[Vec2; 2]> {
    let mut game = Game::new("...#.../......./...#...");
    let pair = [(0, 6), (6, 0)].map(|(from, to)| {
        game.spawn((
            standing_on(at(from, 1)),
            TargetPos::tile(at(to, 1)),
            body.clone(),
        ))
    });
    equip(&mut game.entity(pair[0]));
    let mut trail = Vec::new();
    game.until(|game| {
        trail.push(pair.map(|who| game.position(who)));
        pair.iter()
            .all(|&who| game.state(who) == PathState::Arrived)
    });
    trail
}

#[test]
fn a_component_that_one_machine_has_does_not_decide_who_wins_a_door() {
    let select = |entity: &mut EntityWorldMut| _ = entity.insert(Selected);
    assert_eq!(
        swap_ends(Occupant::default(), select),
        swap_ends(Occupant::default(), |_| {})
    );
    assert_eq!(
        swap_ends(Avoidance::new(6.0), select),
        swap_ends(Avoidance::new(6.0), |_| {})
    );
}

#[test]
fn the_ids_of_a_game_count_and_not_its_order_of_spawning() {
    let play = |order: [u64; 2]| {
        let mut game = Game::new("...#.../......./...#...");
        let mut pair = order.map(|id| {
            let [from, to] = [id, 1 - id].map(|side| at(6 * side as i32, 1));
            (
                id,
                game.spawn((
                    standing_on(from),
                    TargetPos::tile(to),
                    Occupant::default(),
                    NavId::new(id),
                )),
            )
        });
        pair.sort();
        let mut trail = Vec::new();
        for _ in 0..200 {
            game.run(1);
            trail.push((
                pair.map(|(_, who)| game.position(who)),
                Lockstep::checksum(game.app.world_mut()),
            ));
        }
        trail
    };
    let trail = play([0, 1]);
    assert_eq!(trail, play([1, 0]));
    assert_ne!(trail[20].1, trail[21].1);
}

#[test]
fn a_search_ends_in_its_tick_and_its_debt_holds_back_the_next() {
    let mut game = Game::on(maze(21));
    game.app
        .insert_resource(Lockstep::default())
        .insert_resource(SearchBudget::new(100));
    let pair = [(); 2].map(|()| game.spawn((standing_on(at(0, 0)), TargetPos::tile(at(20, 20)))));
    game.until(|game| game.heard::<ComputedPath>().len() == 2);
    let [first, second] = [0, 1].map(|index| game.heard::<ComputedPath>()[index]);
    assert_eq!([first.entity, second.entity], pair);
    assert_eq!((first.ticks, second.ticks), (1, 1 + first.steps / 100));
}

#[test]
fn a_horde_shares_one_field_and_gets_its_routes_in_one_tick() {
    let mut game = Game::on(maze(41));
    game.app.insert_resource(Lockstep::default());
    for x in 0..400 {
        game.spawn((
            standing_on(at(x % 40, 0)),
            TargetPos::tile(at(40, 40)),
            Pathfinder::default().with_flow_field(true),
        ));
    }
    game.run(1);
    assert_eq!(game.outcomes(), [RouteOutcome::Found; 400]);
    assert_eq!(
        game.heard::<ComputedPath>()
            .iter()
            .filter(|path| path.steps > 0)
            .count(),
        1
    );
}

#[test]
fn background_search_is_refused_with_an_error() {
    let mut game = Game::on(maze(41));
    game.app
        .insert_resource(Lockstep::default())
        .insert_resource(BackgroundSearch::default());
    game.spawn((standing_on(at(0, 0)), TargetPos::tile(at(40, 40))));
    game.run(1);
    assert_eq!(game.outcomes(), [RouteOutcome::Found]);
    crate::logs::expect(&["would break `Lockstep`"]);
}

#[test]
fn a_clone_of_a_map_is_edited_apart_and_is_a_new_map_when_it_is_put_back_alone() {
    let mut game = Game::new("S....G");
    game.block(at(3, 0), true);
    game.run(1);
    let walled = game.get::<NavMap>(game.map).clone();
    game.block(at(3, 0), false);
    assert!(!walled.grid().is_walkable(at(3, 0)));
    let who = game.send(());
    game.run(5);
    *game.get_mut::<NavMap>(game.map) = walled;
    let trail = game.walk(who);
    game.expect_walkable(&trail);
    assert_eq!(
        game.state(who),
        PathState::NoRoute(RouteOutcome::Unreachable)
    );
}

#[cfg(feature = "serde")]
mod saves {
    use super::*;
    use crate::saving::{load_in_place, reload, save};

    /// Checks that the next ticks are the same in a new app and after a rollback. The map comes first.
    fn expect_exact<const N: usize>(game: &mut Game, entities: [Entity; N], ticks: u32) {
        let play = |game: &mut Game, entities: [Entity; N]| -> Vec<_> {
            let tick = |_| {
                game.run(1);
                entities.map(|entity| game.position(entity))
            };
            (0..ticks).map(tick).collect()
        };
        let (text, (mut loaded, twins)) = (save(game, &entities), reload(game, entities));
        let trail = play(game, entities);
        assert_ne!(trail.first(), trail.last());
        assert_eq!(play(&mut loaded, twins), trail);
        load_in_place(game, &text, &entities);
        assert_eq!(play(game, entities), trail);
    }

    #[test]
    fn a_lone_character_of_any_body_repeats_every_bit() {
        for (body, ticks) in (0..3).flat_map(|body| [3, 20, 57].map(|ticks| (body, ticks))) {
            let mut game = Game::on(NavGrid::new(20, 8).unwrap()).at_hz(60.0);
            let who = game.spawn((standing_on(at(0, 0)), TargetPos::tile(at(19, 7))));
            match body {
                1 => _ = game.entity(who).insert(Occupant::default()),
                2 => _ = game.entity(who).insert(Avoidance::new(6.0)),
                _ => {}
            }
            game.until(|game| game.state(who) == PathState::Walking);
            game.run(ticks);
            let entities = [game.map, who];
            let (text, mut trails) = (save(&game, &entities), Vec::new());
            for _ in 0..2 {
                trails.push(game.walk(who));
                load_in_place(&mut game, &text, &entities);
            }
            assert_eq!(trails[0], trails[1]);
        }
    }

    #[test]
    fn a_disc_that_is_being_nudged_returns_as_if_there_had_been_no_save() {
        let mut game = Game::new("......./......./.......");
        let rester = game.spawn((
            standing_on(at(3, 0)),
            TargetPos::tile(at(3, 1)),
            Avoidance::new(7.0),
        ));
        game.walk(rester);
        let passer = game.spawn((
            standing_on(at(0, 1)),
            TargetPos::tile(at(6, 1)),
            Avoidance::new(15.0),
        ));
        game.until(|game| game.position(rester).distance(centre(at(3, 1))) > 1.0);
        let entities = [game.map, rester, passer];
        expect_exact(&mut game, entities, 300);
        game.expect_arrived(rester, at(3, 1));
    }

    #[test]
    fn blocked_cells_are_saved() {
        let mut game = Game::new("...../S...G");
        let who = game.send(());
        game.change_options(who, |options| options.with_blocked_cells([at(2, 0)]));
        let entities = [game.map, who];
        let (mut loaded, [_, twin]) = reload(&mut game, entities);
        assert_eq!(
            loaded.get::<Pathfinder>(twin).options.blocked_cells(),
            [at(2, 0)]
        );
        assert!(
            loaded
                .walk(twin)
                .iter()
                .all(|point| point.distance(centre(at(2, 0))) > TILE / 2.0)
        );
    }

    #[test]
    fn a_character_that_is_walking_out_of_a_building_gets_out() {
        let mut game = Game::on(NavGrid::new(9, 9).unwrap());
        let who = game.spawn((standing_on(at(4, 4)), MovingBehaviour::default()));
        game.run(2);
        (0..25).for_each(|cell| game.block(at(2 + cell % 5, 2 + cell / 5), true));
        game.until(|game| game.position(who) != centre(at(4, 4)));
        let entities = [game.map, who];
        expect_exact(&mut game, entities, 200);
        assert!(game.grid().is_walkable(game.tile(who)));
    }

    #[test]
    fn characters_that_are_loaded_without_their_map_carry_on_and_leave_no_reservations() {
        let mut game = Game::new("...#.../S.....G/...#...");
        let pair = [
            game.send(Occupant::default()),
            game.spawn((
                standing_on(at(6, 1)),
                TargetPos::tile(at(0, 1)),
                Occupant::default(),
            )),
        ];
        game.run(20);
        let text = save(&game, &pair);
        game.run(60);
        load_in_place(&mut game, &text, &pair);
        game.run(600);
        game.expect_arrived(pair[0], at(6, 1));
        game.expect_arrived(pair[1], at(0, 1));
    }
}
