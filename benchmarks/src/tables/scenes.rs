//! Tiny random scenes with weights, doors and `StopBefore`, in which all can arrive.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::Bench;
use crate::Result;
use crate::game::{Game, TILE, pace};
use crate::maps::{rectangle, sides};
use crate::motion::{Score, Watched};
use crate::report::Table;

const SCENES: usize = 1500;
const NOTE: &str = "1,500 maps of 6×4, with walls, swamps and doors, and two to five characters at 10 to 30 ticks a step. \
    A third stop before doors and are let on at once. Random legal moves lead from the starts to the goals, so all can arrive.";

pub fn run(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(NOTE);
    for (name, discs) in [("occupants", 0.0), ("discs", 1.0), ("both", 0.5)] {
        table.column(name);
        let mut scores = Vec::new();
        for seed in 0..bench.scaled(SCENES) {
            let mut game = scene(&mut Rng::with_seed(seed as u64), discs)?;
            // Discs alone are not complete: two that rest between doors which they stop before cannot be moved.
            let play = if discs == 1.0 {
                Score::play_to_rest
            } else {
                Score::play
            };
            scores.push(play(&mut game, &format!("seed {seed}"), &mut table));
        }
        let score: Score = scores.iter().copied().sum();
        table.figure(
            "ticks until all rest",
            score.rest as f64 / scores.len() as f64,
        );
        table.count(
            "the same for the slowest scene",
            scores.iter().map(|score| score.rest).max().unwrap_or(0),
        );
        table.count("characters that end as blocked", score.blocked);
        table.figure("% of steps that are undone", score.undone_percent());
        table.figure("changes of facing a second", score.turns_a_second());
    }
    Ok(table)
}

/// `discs` is the share of the characters that are discs.
fn scene(rng: &mut Rng, discs: f64) -> Result<Game> {
    let row = |rng: &mut Rng| -> String {
        (0..6)
            .filter_map(|_| rng.choice("###....3+.".as_bytes()))
            .map(|&byte| char::from(byte))
            .collect()
    };
    let rows: Vec<_> = (0..4).map(|_| row(rng)).collect();
    let mut grid = NavGrid::from_ascii(&rows.join("\n").replace('+', "."))?;
    grid.define_tile('+', Tile::new("door").with_role(Role::Door))?;
    let mut tiles: Vec<_> = rectangle(NavPos::new(0, 0), 6, 4)
        .filter(|&tile| grid.is_walkable(tile))
        .collect();
    for &tile in tiles
        .iter()
        .filter(|tile| rows[3 - tile.y as usize].as_bytes()[tile.x as usize] == b'+')
    {
        grid.set_tile(tile, 0, Some('+'))?;
    }
    rng.shuffle(&mut tiles);
    let starts = &tiles[..rng.usize(2..=5).min(tiles.len())];
    let mut goals = starts.to_vec();
    for _ in 0..2000 {
        let mover = rng.usize(..goals.len());
        let to = sides(goals[mover])[rng.usize(..4)];
        if grid.is_walkable(to) && !goals.contains(&to) {
            goals[mover] = to;
        }
    }
    let mut game = Game::on(grid).in_line();
    for (&from, &to) in starts.iter().zip(&goals) {
        let mut character = game.send(
            from,
            to,
            (
                Pathfinder::optimal(),
                pace(rng.u8(10..=30)),
                Watched::default(),
            ),
        );
        if rng.f64() < discs {
            character.insert(Avoidance::new(0.35 * TILE));
        } else {
            character.insert(Occupant::default());
        }
        if rng.u8(..3) == 0 {
            character.insert(StopBefore::doors());
        }
    }
    Ok(game)
}
