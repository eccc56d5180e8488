//! On tiny maps with weights, doors and sentries, occupants all arrive exactly when a search of every joint position
//! says that they can.

use std::collections::HashSet;

use fastrand::Rng;

use super::*;
use crate::discs::block;

const SCENES: u64 = 100;

/// Whether moves of one at a time, round the sentries, can bring each that has a goal to it.
fn is_solvable(
    grid: &NavGrid,
    sentries: &[NavPos],
    starts: &[NavPos],
    goals: &[Option<NavPos>],
    options: &[SearchOptions],
) -> bool {
    let (mut seen, mut open) = (HashSet::from([starts.to_vec()]), vec![starts.to_vec()]);
    while let Some(tiles) = open.pop() {
        if tiles
            .iter()
            .zip(goals)
            .all(|(&tile, goal)| goal.is_none_or(|goal| goal == tile))
        {
            return true;
        }
        for (mover, &from) in tiles.iter().enumerate() {
            for to in grid
                .neighbors(from, &options[mover])
                .filter(|to| !tiles.contains(to) && !sentries.contains(to))
            {
                let mut next = tiles.clone();
                next[mover] = to;
                open.extend(seen.insert(next.clone()).then_some(next));
            }
        }
    }
    false
}

/// Returns whether the scene can be solved.
fn play(seed: u64) -> bool {
    let rng = &mut Rng::with_seed(seed);
    let (width, height) = rng.choice([(6, 4), (4, 3), (7, 2), (5, 3)]).unwrap();
    let mut row = |_| {
        (0..width)
            .map(|_| {
                rng.choice(['#', '#', '3', '+', '.', '.', '.', '.'])
                    .unwrap()
            })
            .collect()
    };
    let case = (0..height).map(&mut row).collect::<Vec<String>>().join("/");
    let mut game = game(&case);
    let mut tiles: Vec<_> = block(at(0, 0), width, height)
        .filter(|&tile| game.grid().is_walkable(tile))
        .collect();
    rng.shuffle(&mut tiles);
    let sentries: Vec<_> = (0..rng.usize(..=2)).filter_map(|_| tiles.pop()).collect();
    for &tile in &sentries {
        game.body(
            Body::Occupant,
            tile,
            Occupant::default().with_holds_ground(true),
        );
    }
    let starts = tiles[..rng.usize(2..=4).min(tiles.len())].to_vec();
    rng.shuffle(&mut tiles);
    let (mut goals, mut movers, mut options) = (Vec::new(), Vec::new(), Vec::new());
    for (&start, &goal) in starts.iter().zip(&tiles) {
        let speed = 64.0 * rng.choice([2.0, 3.0, 5.0]).unwrap();
        let own = SearchOptions::optimal().with_diagonals(rng.bool());
        let pathfinder = Pathfinder::optimal().with_options(own.clone());
        let who = game.body(
            Body::Occupant,
            start,
            (pathfinder, MovingBehaviour::new(speed, 40.0 * speed)),
        );
        if rng.u8(..3) == 0 {
            game.entity(who).insert(StopBefore::doors());
        }
        let goal = Some(goal)
            .filter(|&goal| rng.u8(..5) > 0 && game.grid().find_route(start, goal, &own).found());
        options.push(own);
        goal.into_iter().for_each(|goal| game.order(who, goal));
        goals.push(goal);
        movers.push(who);
    }
    game.finish();
    let is_there = |(&who, goal): (&Entity, &Option<NavPos>)| {
        goal.is_none_or(|goal| {
            game.ends(who) == [(RouteOutcome::Found, goal)] && game.position(who) == centre(goal)
        })
    };
    let is_solvable = is_solvable(game.grid(), &sentries, &starts, &goals, &options);
    assert_eq!(
        movers.iter().zip(&goals).all(is_there),
        is_solvable,
        "seed {seed}: {case}, sentries {sentries:?}, from {starts:?} to {goals:?}"
    );
    is_solvable
}

#[test]
fn occupants_arrive_exactly_when_they_can() {
    let times = std::env::var("TILEPATH_SEEDS").map_or(1, |text| text.parse().unwrap());
    let solvable = (0..SCENES * times).filter(|&seed| play(seed)).count() as u64;
    assert!(
        (SCENES * times / 10..SCENES * times * 9 / 10).contains(&solvable),
        "one case is too rare: {solvable}"
    );
}
