//! Whether anything that a game has a lot of makes a tick long.

mod games;

use bevy_tilepath::prelude::*;

use super::Bench;
use crate::Result;
use crate::game::{Game, quantile};
use crate::measure::timed;
use crate::report::{Table, Target};

const TICKS: usize = 300;
const NOTE: &str = "Each game is played for 300 ticks at the size that its row gives, and at ten and a hundred times that. \
    A figure is its longest tick over that of 1000 plain orders on a weighted 256×256 map, in CPU time of one thread. Most \
    games have 1000 orders too. Each tick counts at its best round. The game's own calls between ticks are not counted.";

/// Makes a game of some size, with what it does before each tick.
type SetUp = fn(usize) -> Result<(Game, Script)>;
type Script = Box<dyn FnMut(&mut Game, usize) -> Result<()>>;

pub fn run(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    let plain = longest_tick(bench, games::plain, 1)?;
    table.note(format!(
        "{NOTE} The plain orders' longest tick took {:.1} ms.",
        plain / 1e3
    ));
    for scale in [1, 10, 100] {
        table.column(&format!("{scale}×"));
        for &(name, usual, set_up) in games::ALL {
            let longest = longest_tick(bench, set_up, usual * scale)?;
            table.judged(
                &format!("{name}: {usual}"),
                longest / plain,
                Target::AtMost(3.0),
            );
        }
    }
    Ok(table)
}

fn longest_tick(bench: &Bench, set_up: SetUp, size: usize) -> Result<f64> {
    let mut best = vec![f64::INFINITY; bench.scaled(TICKS)];
    for _ in 0..bench.rounds.min(2) {
        let (mut game, mut script) = set_up(size)?;
        for (tick, best) in best.iter_mut().enumerate() {
            script(&mut game, tick)?;
            *best = best.min(timed(|| game.tick()).1);
        }
    }
    Ok(quantile(&mut best, 1.0))
}

/// A game whose first tick, which sets up Bevy's schedule, is over.
fn started(grid: NavGrid) -> Game {
    let mut game = Game::on(grid).in_line();
    game.tick();
    game
}
