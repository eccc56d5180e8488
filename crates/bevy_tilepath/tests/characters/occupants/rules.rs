//! Priorities, layers, teams, footprints, links and edits.

use super::*;

const DOOR: &str = "...#... / ....... / ...#...";

#[test]
fn alone_it_walks_as_any_character_does() {
    for (speed, force) in [(100.0, 4000.0), (3000.0, 1e6), (60.0, 300.0)] {
        let walk = |is_occupant| {
            let mut game = Game::new("S......# / ######.# / ...#...# / G#...###");
            let who = game.send(MovingBehaviour::new(speed, force));
            if is_occupant {
                game.entity(who).insert(Occupant::default());
            }
            (
                game.walk(who),
                game.get::<Path>(who).tiles().to_vec(),
                game.outcomes(),
            )
        };
        let (ours, plain) = (walk(true), walk(false));
        assert!(
            ours.0.len().abs_diff(plain.0.len()) <= 1,
            "{speed}: {} {}",
            ours.0.len(),
            plain.0.len()
        );
        assert_eq!((ours.1, ours.2), (plain.1, plain.2));
    }
}

#[test]
fn the_higher_priority_takes_a_door_first() {
    for first in [0, 1] {
        let mut game = Game::new(DOOR);
        let pair = [0, 2].map(|y| game.trip(at(1, y), at(6, y), &Pathfinder::optimal()));
        game.get_mut::<Occupant>(pair[first]).priority = 1;
        game.apart_until(&pair, |game| game.heard::<Arrived>().len() == 2);
        assert_eq!(game.heard::<Arrived>()[0].entity, pair[first]);
    }
}

#[test]
fn those_that_share_no_layer_pass_through_each_other() {
    for (layers, end) in [(0b10, PathState::Arrived), (0b11, PathState::Blocked)] {
        let mut game = Game::new("S...G");
        game.occupant(at(2, 0), Occupant::default().with_holds_ground(true));
        let who = game.send((Occupant::default().with_layers(layers), brisk()));
        game.settle(&[who]);
        assert_eq!(game.state(who), end);
    }
}

#[test]
fn only_its_own_team_nudges_one_that_has_a_team() {
    for (team, end) in [
        (Some(1), PathState::Arrived),
        (Some(2), PathState::Blocked),
        (None, PathState::Blocked),
    ] {
        let mut game = Game::new(DOOR);
        let guard = game.occupant(at(3, 1), Occupant::default().with_team(1));
        let who = game.occupant(
            at(0, 1),
            (
                Occupant::default().with_team(team),
                TargetPos::tile(at(6, 1)),
            ),
        );
        game.settle(&[guard, who]);
        assert_eq!(game.state(who), end);
    }
}

#[test]
fn it_goes_the_long_way_round_one_that_holds_its_ground_and_its_path_says_so() {
    let mut game = Game::new("....... / .#####. / .#####. / S.....G");
    let guard = game.occupant(at(3, 0), Occupant::default().with_holds_ground(true));
    let who = game.send((Occupant::default(), brisk()));
    game.apart_until(&[guard, who], |game| game.tile(who).y == 2);
    assert!(game.get::<Path>(who).remaining().contains(&at(3, 3)));
    game.settle(&[guard, who]);
    game.expect_arrived(who, game.goal);
    let tiles = game.get::<Path>(who).tiles();
    let is_step = |pair: &[NavPos]| {
        game.grid()
            .step_weight(pair[0], pair[1], &four_way().options)
            .is_some()
    };
    assert!(tiles.windows(2).all(is_step), "{tiles:?}");
}

#[test]
fn a_big_one_nudges_small_ones_and_none_is_under_it() {
    let mut game = Game::on(NavGrid::new(12, 4).unwrap());
    let small = [0, 1, 2, 3].map(|y| game.occupant(at(5, y), ()));
    let options = SearchOptions::optimal().with_size(2);
    let big = game.trip(
        at(0, 1),
        at(10, 1),
        &Pathfinder::optimal().with_options(options),
    );
    game.put(big, centre(at(0, 1)) + TILE / 2.0);
    game.apart_until(&small, |game| {
        for who in small {
            let apart = (game.position(who) - game.position(big))
                .abs()
                .max_element();
            assert!(apart >= 0.99 * TILE, "{apart}");
        }
        game.state(big) == PathState::Arrived
    });
    game.settle(&small);
    assert_eq!(
        small.map(|who| game.tile(who)),
        [0, 1, 2, 3].map(|y| at(5, y))
    );
}

#[test]
fn two_files_pass_on_the_stairs() {
    let mut grid = NavGrid::new(5, 3).unwrap();
    grid.add_floor("First", 5, 3).unwrap();
    for index in 0..15 {
        grid.set_tile(at(index % 5, index / 5).on_floor(1), 0, Some('.'))
            .unwrap();
    }
    let stops = [at(4, 1), at(4, 1).on_floor(1)];
    grid.add_link(Link::new("Stairs", LinkKind::Portal, stops))
        .unwrap();
    let mut game = Game::on(grid);
    let ways = |y| {
        [
            (at(0, y), at(0, y).on_floor(1)),
            (at(0, y).on_floor(1), at(0, y)),
        ]
    };
    let trips: Vec<_> = (0..3).flat_map(ways).collect();
    game.expect_trips(&trips, &Pathfinder::optimal().with_link_pause(0.1));
    assert!(game.heard::<FloorChanged>().len() >= 6);
}

#[test]
fn a_wall_built_ahead_of_a_file_at_any_tick_is_never_entered() {
    for ticks in 1..30 {
        let mut game = Game::on(NavGrid::new(10, 2).unwrap());
        let file = [0, 1, 2].map(|x| game.trip(at(x, 0), at(7 + x, 0), &pathfinders()[0]));
        game.run_apart(&file, ticks);
        let wall = at(game.tile(file[2]).x + 1, 0);
        if wall.x >= 7 {
            break;
        }
        game.block(wall, true);
        game.apart_until(&file, |game| {
            assert!(file.iter().all(|&who| game.tile(who) != wall), "{ticks}");
            game.heard::<Arrived>().len() == 3
        });
    }
}

#[test]
fn a_map_that_moves_carries_its_crowd() {
    let mut game = Game::new(DOOR);
    let pair = [(0, 6), (6, 0)]
        .map(|(from, to)| game.trip(at(from, 1), at(to, 1), &Pathfinder::optimal()));
    for who in pair {
        let map = game.map;
        game.entity(who).insert(ChildOf(map));
    }
    game.apart_until(&pair, |game| {
        let mut transform = game.get_mut::<Transform>(game.map);
        transform.translation.x += 3.0;
        transform.rotate_z(0.01);
        game.heard::<Arrived>().len() == 2
    });
    assert_eq!(game.outcomes().len(), 2);
    assert!(game.position(pair[0]).distance(centre(at(6, 1))) < 0.01);
}

#[test]
fn crowds_on_two_maps_do_not_meet() {
    let mut game = Game::new("S...G");
    let other = game.get::<NavMap>(game.map).clone();
    let other = game.spawn(other);
    game.occupant(
        at(2, 0),
        (Occupant::default().with_holds_ground(true), OnMap(other)),
    );
    let who = game.send((Occupant::default(), OnMap(game.map)));
    game.walk(who);
    game.expect_arrived(who, game.goal);
}
