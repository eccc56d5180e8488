//! Plays a game until all are at rest, and counts the motion that they waste on the way.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::Game;
use crate::report::Table;

/// A game is over once nobody has moved or been on its way for this many ticks.
const CALM: usize = 64;
/// Several times what the slowest game takes.
const MOST_TICKS: usize = 100_000;

/// The last two tiles of a character that is watched, and the way that it last faced.
#[derive(Component, Clone, Copy, Default)]
#[require(NavFacing::new(8))]
pub struct Watched {
    tiles: [Option<NavPos>; 2],
    facing: usize,
}

/// What has come of one game, or of several together.
#[derive(Clone, Copy, Default)]
pub struct Score {
    /// The ticks until the last had arrived, and until the last had stopped moving.
    pub last_arrival: usize,
    pub rest: usize,
    /// The sum of the ticks that each took to arrive.
    pub under_way: usize,
    /// Those that have ended as blocked.
    pub blocked: usize,
    steps: usize,
    /// The steps back onto the tile that a character had just left.
    undone: usize,
    /// The changes of facing of those that had yet to arrive.
    turns: usize,
}

impl Score {
    /// Plays a game, and lets on at once whoever halts before a door. It is a fault of the table if one that has an
    /// order does not end as arrived, or if they never all rest.
    pub fn play(game: &mut Game, name: &str, table: &mut Table) -> Self {
        let score = Self::play_to_rest(game, name, table);
        if score.blocked > 0 {
            table.fault(format_args!("{name}: {} ended as blocked", score.blocked));
        }
        score
    }

    /// The same for a game in which the manual lets a character end as blocked.
    pub fn play_to_rest(game: &mut Game, name: &str, table: &mut Table) -> Self {
        let world = game.0.world_mut();
        let mut characters = world.query::<(
            &mut Watched,
            &CurrentTile,
            &NavFacing,
            &MovingBehaviour,
            Option<&PathStatus>,
            Option<&mut StopBefore>,
        )>();
        let (mut score, orders) = (
            Self::default(),
            world.query::<&TargetPos>().iter(world).count(),
        );
        let mut left = orders;
        let end = (1..=MOST_TICKS).find(|&tick| {
            game.tick();
            let arrivals = game.arrivals().len();
            score.under_way += left;
            left = left.saturating_sub(arrivals);
            if arrivals > 0 {
                score.last_arrival = tick;
            }
            for (mut own, tile, facing, moving, status, stop) in
                characters.iter_mut(game.0.world_mut())
            {
                let state = status.map_or(PathState::Idle, PathStatus::state);
                if moving.velocity != Vec2::ZERO
                    || !matches!(
                        state,
                        PathState::Idle | PathState::Arrived | PathState::Blocked
                    )
                {
                    score.rest = tick;
                }
                if tile.get() != own.tiles[1] {
                    score.steps += usize::from(own.tiles[1].is_some());
                    score.undone += usize::from(tile.get() == own.tiles[0]);
                    own.tiles = [own.tiles[1], tile.get()];
                }
                let has_turned =
                    std::mem::replace(&mut own.facing, facing.index()) != facing.index();
                score.turns += usize::from(
                    has_turned && !matches!(state, PathState::Idle | PathState::Arrived),
                );
                stop.filter(|stop| stop.tile().is_some())
                    .into_iter()
                    .for_each(|mut stop| stop.let_on());
            }
            tick > score.rest + CALM
        });
        score.blocked = game.count(|status| status.state() == PathState::Blocked);
        let missing =
            orders - score.blocked - game.count(|status| status.state() == PathState::Arrived);
        if missing > 0 {
            table.fault(format_args!("{name}: {missing} never arrived"));
        } else if end.is_none() {
            table.fault(format_args!("{name}: they never came to rest"));
        }
        score
    }

    /// The changes of facing of one character in a second of its way.
    pub fn turns_a_second(&self) -> f64 {
        self.turns as f64 * 64.0 / self.under_way as f64
    }

    pub fn undone_percent(&self) -> f64 {
        100.0 * self.undone as f64 / self.steps as f64
    }
}

impl std::iter::Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::default(), |a, b| Self {
            last_arrival: a.last_arrival + b.last_arrival,
            rest: a.rest + b.rest,
            under_way: a.under_way + b.under_way,
            blocked: a.blocked + b.blocked,
            steps: a.steps + b.steps,
            undone: a.undone + b.undone,
            turns: a.turns + b.turns,
        })
    }
}
