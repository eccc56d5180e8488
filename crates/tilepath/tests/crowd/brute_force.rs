//! On tiny maps, agents are blocked only if a search of every joint position finds no way.

use std::collections::HashSet;

use fastrand::Rng;
use tilepath::{CrowdAgent, CrowdState, GridShape, Link, LinkKind, NavGrid, NavPos, SearchOptions};

use crate::game::{Game, Mode, at};
use crate::seeds::{for_seeds, pick};

struct Trip {
    options: SearchOptions,
    start: NavPos,
    goal: Option<NavPos>,
}

fn overlap((a, a_size): (NavPos, u32), (b, b_size): (NavPos, u32)) -> bool {
    let near = |a: i32, b: i32| a < b + b_size as i32 && b < a + a_size as i32;
    near(a.x, b.x) && near(a.y, b.y)
}

/// Whether moves of one agent at a time can bring all that have goals to them.
fn is_solvable(grid: &NavGrid, trips: &[Trip]) -> bool {
    let start: Vec<_> = trips.iter().map(|trip| trip.start).collect();
    let (mut seen, mut open) = (HashSet::from([start.clone()]), vec![start]);
    while let Some(tiles) = open.pop() {
        if trips
            .iter()
            .zip(&tiles)
            .all(|(trip, &tile)| trip.goal.is_none_or(|goal| goal == tile))
        {
            return true;
        }
        for (mover, Trip { options, .. }) in trips.iter().enumerate() {
            let from = tiles[mover];
            let stops = grid.links().iter().flat_map(|link| link.stops()).copied();
            let by_link = stops.filter(|&to| grid.link_weight(from, to, options).is_some());
            for to in grid
                .neighbors(from, &options.clone().with_diagonals(false))
                .chain(by_link)
            {
                let hits = |other: usize| {
                    other != mover
                        && overlap(
                            (to, options.size()),
                            (tiles[other], trips[other].options.size()),
                        )
                };
                let mut next = tiles.clone();
                next[mover] = to;
                if !(0..trips.len()).any(hits) && seen.insert(next.clone()) {
                    open.push(next);
                }
            }
        }
    }
    false
}

fn random_puzzle(rng: &mut Rng) -> (NavGrid, Vec<Trip>) {
    let (width, height) = pick(rng, &[(3, 3), (4, 3), (5, 2), (7, 2), (4, 4), (5, 3)]);
    let mut grid = NavGrid::new(width, height).unwrap();
    grid.set_shape(pick(
        rng,
        &[
            GridShape::Square,
            GridShape::Square,
            GridShape::Staggered,
            GridShape::HexOddRows,
        ],
    ))
    .unwrap();
    let any = |rng: &mut Rng| at(rng.i32(0..width as i32), rng.i32(0..height as i32));
    for _ in 0..rng.u32(1..=width * height / 2) {
        grid.set_blocked(any(rng), true).unwrap();
    }
    let stops = [any(rng), any(rng)];
    if rng.u8(..4) == 0 && stops[0] != stops[1] {
        grid.add_link(Link::new("", LinkKind::Portal, stops))
            .unwrap();
    }
    let (mut trips, count) = (Vec::<Trip>::new(), rng.usize(2..=5));
    for _ in 0..40 {
        let size = if grid.shape() == GridShape::Square && rng.u8(..4) == 0 {
            2
        } else {
            1
        };
        let options = SearchOptions::optimal()
            .with_size(size)
            .with_diagonals(rng.bool());
        let (start, goal) = (any(rng), any(rng));
        let apart = |other: &Trip| {
            let theirs = other.options.size();
            !overlap((start, size), (other.start, theirs))
                && other
                    .goal
                    .is_none_or(|end| !overlap((goal, size), (end, theirs)))
        };
        if trips.len() < count
            && grid.can_enter(start, &options)
            && grid.find_route(start, goal, &options).found()
            && trips.iter().all(apart)
        {
            trips.push(Trip {
                options,
                start,
                goal: (rng.u8(..6) > 0).then_some(goal),
            });
        }
    }
    (grid, trips)
}

/// Returns whether the puzzle can be solved.
fn play(rng: &mut Rng, mode: Mode) -> bool {
    let (grid, trips) = random_puzzle(rng);
    let solvable = is_solvable(&grid, &trips);
    let mut game = Game::new(grid, mode);
    for trip in &trips {
        let id = game.add_with(CrowdAgent::new(trip.options.clone()), trip.start);
        game.set_speed(id, pick(rng, &[0.15, 0.25, 0.7]));
        trip.goal.into_iter().for_each(|goal| game.send(id, goal));
    }
    if solvable {
        game.assert_all_arrive(1000);
    } else {
        game.settle(1000);
        let rests = |id| {
            matches!(
                game.state(id),
                CrowdState::Arrived | CrowdState::Idle | CrowdState::Blocked { .. }
            )
        };
        assert!(game.ids().into_iter().all(rests), "{}", game.report());
    }
    solvable
}

fn compare(mode: Mode) {
    let counts = std::cell::Cell::new([0; 2]);
    for_seeds(200, |rng| {
        let solvable = play(rng, mode);
        counts.update(|mut counts| {
            counts[usize::from(solvable)] += 1;
            counts
        });
    });
    let counts = counts.get();
    assert!(
        counts[0] + counts[1] == 1 || counts[0].min(counts[1]) >= 10,
        "a case is too rare: {counts:?}"
    );
}

#[test]
fn turn_by_turn_every_solvable_puzzle_is_solved() {
    compare(Mode::Turns);
}

#[test]
fn in_real_time_every_solvable_puzzle_is_solved() {
    compare(Mode::RealTime);
}

/// One idle agent gives up its way home on the tile that another is returning to.
#[test]
fn two_idle_ones_do_not_fight_over_a_tile() {
    assert!(!play(&mut Rng::with_seed(3774), Mode::RealTime));
}
