//! Random maps, agents and events. The game checks every tick, and in the end all must come to rest.

use fastrand::Rng;
use tilepath::{
    CrowdAgent, CrowdAgentId, CrowdState, GridShape, Link, LinkKind, NavGrid, NavPos, SearchOptions,
};

use crate::game::{Game, Mode, at};
use crate::oracle::why_not_blocked;
use crate::seeds::{for_seeds, pick};

const SHAPES: [GridShape; 10] = {
    use GridShape::*;
    [
        Square,
        Square,
        Square,
        Staggered,
        HexRows,
        HexOddRows,
        HexEvenRows,
        HexColumns,
        HexOddColumns,
        HexEvenColumns,
    ]
};

fn any_tile(rng: &mut Rng, grid: &NavGrid) -> NavPos {
    let floor = &grid.floors()[0];
    at(
        rng.i32(0..floor.width() as i32),
        rng.i32(0..floor.height() as i32),
    )
}

fn random_game(rng: &mut Rng, mode: Mode) -> Game {
    let mut grid = NavGrid::new(rng.u32(4..16), rng.u32(3..12)).unwrap();
    grid.set_shape(if rng.bool() {
        GridShape::Square
    } else {
        pick(rng, &SHAPES)
    })
    .unwrap();
    let cells = grid.floors()[0].width() * grid.floors()[0].height();
    for _ in 0..cells * pick(rng, &[0, 1, 2, 4]) / 10 {
        grid.set_blocked(any_tile(rng, &grid), true).unwrap();
    }
    for _ in 0..pick(rng, &[0, 0, 10]) {
        grid.set_weight(any_tile(rng, &grid), pick(rng, &[0.5, 3.0, 20.0]))
            .unwrap();
    }
    for _ in 0..pick(rng, &[0, 0, 1, 3]) {
        let stops = [any_tile(rng, &grid), any_tile(rng, &grid)];
        if stops[0] != stops[1] {
            grid.add_link(Link::new("", LinkKind::Portal, stops).with_one_way(rng.u8(..4) == 0))
                .unwrap();
        }
    }
    let mut game = Game::new(grid, mode);
    game.budget = pick(rng, &[300, 5000, 5000]);
    for _ in 0..rng.u32(2..=(cells / 4).clamp(2, 20)) {
        spawn(rng, &mut game);
    }
    game
}

/// Whether nobody is on, or has been granted, a cell within a tile of this footprint.
fn is_clear(game: &Game, tile: NavPos, size: u32, margin: i32) -> bool {
    let near =
        |cell: i32, corner: i32| (corner - margin..corner + size as i32 + margin).contains(&cell);
    game.ids()
        .into_iter()
        .flat_map(|id| game.crowd.held_cells(id))
        .all(|cell| !near(cell.x, tile.x) || !near(cell.y, tile.y))
}

fn spawn(rng: &mut Rng, game: &mut Game) {
    let size = if game.grid.shape() == GridShape::Square {
        pick(rng, &[1, 1, 1, 1, 1, 1, 1, 2, 2, 3])
    } else {
        1
    };
    let options = SearchOptions::optimal()
        .with_size(size)
        .with_diagonals(rng.bool());
    let tile = any_tile(rng, &game.grid);
    if game.grid.can_enter(tile, &options) && is_clear(game, tile, size, i32::from(game.ticks > 0))
    {
        let settings = CrowdAgent::new(options)
            .with_layers(pick(rng, &[1, 1, 1, 1, 1, 2, 3]))
            .with_priority(pick(rng, &[0, 0, 0, 1, -1]))
            .with_team(pick(rng, &[None, None, None, None, Some(1), Some(2)]))
            .with_holds_ground(rng.u8(..20) == 0);
        let id = game.add_with(settings, tile);
        game.set_speed(id, pick(rng, &[0.1, 0.17, 0.25, 0.4, 1.0, 3.3]));
        if rng.u8(..4) > 0 {
            game.send(id, any_tile(rng, &game.grid));
        }
    }
}

fn is_steered(game: &Game, id: CrowdAgentId) -> bool {
    let size = game.crowd.agent(id).unwrap().options().size() as usize;
    game.crowd.steps(id).next().is_none() && game.crowd.held_cells(id).count() > size * size
}

fn forget_order(game: &mut Game, id: CrowdAgentId) {
    (game.walker(id).goal, game.walker(id).leader) = (None, None);
}

fn random_event(rng: &mut Rng, game: &mut Game) {
    let (ids, tile) = (game.ids(), any_tile(rng, &game.grid));
    if ids.is_empty() {
        return spawn(rng, game);
    }
    let (id, other) = (pick(rng, &ids), pick(rng, &ids));
    let options = game.crowd.agent(id).unwrap().options().clone();
    if is_steered(game, id) {
        return game.crowd.place(id, game.tile(id));
    }
    match rng.u8(..20) {
        0..=5 => game.send(id, tile),
        6 => game.send(id, game.walkers[&other].goal.unwrap_or(game.tile(other))),
        7 if other < id => game.follow(id, other),
        8 => {
            forget_order(game, id);
            game.crowd.clear_route(id);
        }
        9 => game.remove(id),
        10 | 11 => spawn(rng, game),
        12 | 13 => {
            // One that is turned round can only go back where it came from, so that must stay open.
            let leaves = |id| {
                game.crowd.progress(id) > 0.0
                    && !game
                        .grid
                        .can_enter(game.tile(id), game.crowd.agent(id).unwrap().options())
            };
            if !ids.into_iter().any(leaves) {
                game.grid.set_blocked(tile, true).unwrap();
                game.lenient |= game.ids().into_iter().any(|id| {
                    game.crowd.progress(id) > 0.0
                        && !game
                            .grid
                            .can_enter(game.tile(id), game.crowd.agent(id).unwrap().options())
                });
                if game.lenient && rng.u8(..8) > 0 {
                    game.grid.clear_blocked(tile).unwrap();
                    game.lenient = false;
                }
            }
        }
        14 => game.grid.clear_blocked(tile).unwrap(),
        15 => game.set_speed(id, pick(rng, &[0.0, 0.1, 0.3, 2.0])),
        16 => {
            let paused = !game.walkers[&id].paused;
            game.walker(id).paused = paused;
            game.change(id, |settings| settings.with_holds_ground(paused));
        }
        17 if game.crowd.progress(id) == 0.0 => {
            let here = game.tile(id);
            let beside = game
                .grid
                .neighbors(here, &options.with_diagonals(false))
                .next();
            if beside.is_some_and(|beside| game.crowd.hold(id, &[here, beside])) {
                forget_order(game, id);
            }
        }
        18 if game.grid.can_enter(tile, &options) && is_clear(game, tile, options.size(), 1) => {
            game.crowd.place(id, tile);
            game.send(id, any_tile(rng, &game.grid));
        }
        19 if game.mode == Mode::RealTime => restore(rng, game),
        _ => {}
    }
}

/// Places every agent anew where it is, in random order, as the loading of a save does.
fn restore(rng: &mut Rng, game: &mut Game) {
    let save = |id| {
        (
            id,
            game.tile(id),
            game.crowd.steps(id).next().map(|step| step.to()),
            game.crowd.progress(id),
        )
    };
    let mut saved: Vec<_> = game.ids().into_iter().map(save).collect();
    rng.shuffle(&mut saved);
    for (id, from, to, progress) in saved {
        game.crowd
            .place_between(id, from, to.unwrap_or(from), progress);
        match game.walkers[&id].clone() {
            walker if walker.goal.is_some() => game.send(id, walker.goal.unwrap()),
            walker => walker
                .leader
                .into_iter()
                .for_each(|(leader, _)| game.follow(id, leader)),
        }
    }
}

fn soak(rng: &mut Rng, mode: Mode) -> Game {
    let mut game = random_game(rng, mode);
    let calm = pick(rng, &[1, 3, 10]);
    for _ in 0..60 * game.ticks_a_step() {
        if rng.u32(..calm) == 0 && !game.lenient {
            random_event(rng, &mut game);
        }
        game.tick();
    }
    for id in game.ids() {
        game.walker(id).paused = false;
        if game.walkers[&id].speed == 0.0 {
            game.set_speed(id, 0.25);
        }
    }
    game.settle(5000);
    for (&id, walker) in &game.walkers {
        let fine = match (game.state(id), walker.goal) {
            (CrowdState::Walking | CrowdState::Waiting, _) => false,
            (CrowdState::Arrived, Some(goal)) => game.tile(id) == goal,
            (CrowdState::Blocked { .. }, Some(goal)) => {
                let reason = why_not_blocked(&game, id, goal);
                reason.inspect(|reason| println!("{reason}")).is_none()
            }
            (CrowdState::NoRoute, Some(goal)) => !game.route(id, goal).found(),
            _ => true,
        };
        assert!(fine, "{id:?} rests wrongly\n{}", game.report());
    }
    let work = game.crowd.update(&game.grid, u32::MAX / 2);
    game.crowd.update(&game.grid, 1000);
    assert!(
        game.crowd.update(&game.grid, 1000) == 0 && game.crowd.changes().is_empty(),
        "it works on at rest: {work}"
    );
    game
}

#[test]
fn turn_by_turn_all_come_to_rest_with_no_overlap() {
    for_seeds(100, |rng| _ = soak(rng, Mode::Turns));
}

#[test]
fn in_real_time_all_come_to_rest_with_no_overlap() {
    for_seeds(100, |rng| _ = soak(rng, Mode::RealTime));
}

#[test]
fn the_same_calls_give_the_same_moves_and_so_does_a_clone() {
    for_seeds(10, |rng| {
        let mode = pick(rng, &[Mode::Turns, Mode::RealTime]);
        let [mut first, mut second] =
            [rng.clone(), rng.clone()].map(|mut rng| random_game(&mut rng, mode));
        for _ in 0..100 {
            random_event(&mut rng.clone(), &mut first);
            random_event(rng, &mut second);
            first.tick();
            second.tick();
            second.crowd = second.crowd.clone();
            assert_eq!(first.report(), second.report());
        }
    });
}
