//! What it costs to go after a target that moves, and how well that keeps up.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::Bench;
use crate::Result;
use crate::game::{Game, TILE, pace};
use crate::maps::rectangle;
use crate::report::{Table, Target};

const NOTE: &str = "On open ground, on one thread. The horde is 500 who chase a player by a flow field, from up to 64 tiles off. \
    The followers are 1,000, each `beside` a leader of its own that walks at a slant. The attackers are 100, sent `within` 10 tiles \
    of one target from 30 tiles off, and they hold their ground once they are in range.";

pub fn run(_: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(NOTE);
    let bodies: [(_, Body); 3] = [
        ("plain", |_| {}),
        ("occupants", |own| _ = own.insert(Occupant::default())),
        ("discs", |own| _ = own.insert(Avoidance::new(0.35 * TILE))),
    ];
    for (name, body) in bodies {
        table.column(name);
        let (small, large) = (horde(256, body)?, horde(2048, body)?);
        table.figure("horde on 256×256: mean tick, µs", small.0);
        table.judged(
            "the same on 2048×2048, over that",
            large.0 / small.0,
            Target::AtMost(1.25),
        );
        table.judged(
            "most tiles from a path's end to the player",
            small.1.max(large.1),
            Target::AtMost(2.0),
        );
        let (micros, error) = followers(body)?;
        table.figure("a follower and its leader: ns a tick", micros);
        table.judged(
            "mean error of a follower's speed, %",
            100.0 * error,
            Target::AtMost(10.0),
        );
        let (ticks, longest) = attackers(body)?;
        table.judged(
            "until 95 attackers are in range, over a walk to the far side",
            ticks,
            Target::AtMost(2.0),
        );
        table.figure("longest of those ticks, µs", longest);
    }
    Ok(table)
}

/// Gives a character its kind of body.
type Body = fn(&mut EntityWorldMut);

fn spawn(game: &mut Game, body: Body, tile: NavPos, with: impl Bundle) -> Entity {
    let mut own = game.send(tile, tile, Pathfinder::optimal());
    body(own.insert(with));
    own.id()
}

fn position(game: &Game, who: Entity) -> Vec2 {
    game.0
        .world()
        .get::<Transform>(who)
        .map_or(Vec2::NAN, |own| own.translation.xy() / TILE)
}

/// The mean tick, and the furthest that a path has ended from the player.
fn horde(side: i32, body: Body) -> Result<(f64, f64)> {
    let mut game = Game::on(NavGrid::new(side as u32, side as u32)?).in_line();
    let (x, y) = (side / 2 - 30, side / 2);
    let player = game
        .send(
            NavPos::new(x, y),
            NavPos::new(x + 100, y),
            (Pathfinder::default().with_steps_per_tick(1000), pace(8)),
        )
        .id();
    let chaser = (
        TargetPos::entity(player),
        Pathfinder::optimal().with_flow_field(true),
        pace(16),
    );
    let tiles = rectangle(NavPos::new(0, 0), 20, 25)
        .map(|tile| NavPos::new(x - 50 + 2 * tile.x, y - 36 + 3 * tile.y));
    let all: Vec<_> = tiles
        .map(|tile| spawn(&mut game, body, tile, chaser.clone()))
        .collect();
    (0..30).for_each(|_| _ = game.tick());
    let (mut micros, mut lag) = (0.0, 0.0_f32);
    for _ in 0..600 {
        micros += game.tick() / 600.0;
        for end in all
            .iter()
            .filter_map(|&who| game.0.world().get::<Path>(who)?.tiles().last())
        {
            lag = lag.max(position(&game, player).distance(Vec2::new(end.x as f32, end.y as f32)));
        }
    }
    Ok((micros, lag.into()))
}

/// The nanoseconds that a pair takes in a tick, and by what share a follower's speed is off its leader's.
fn followers(body: Body) -> Result<(f64, f64)> {
    let mut game = Game::on(NavGrid::new(512, 512)?).in_line();
    let smoothed =
        Pathfinder::optimal().with_options(SearchOptions::optimal().with_smoothing(true));
    let pair = |tile: NavPos| {
        let (x, y) = (10 * tile.x + 3, 10 * tile.y);
        let leader = spawn(
            &mut game,
            body,
            NavPos::new(x, y),
            (
                TargetPos::tile(NavPos::new(x + 60, y + 20)),
                smoothed.clone(),
                pace(16),
            ),
        );
        spawn(
            &mut game,
            body,
            NavPos::new(x - 2, y),
            (TargetPos::beside(leader), pace(12)),
        )
    };
    let all: Vec<_> = rectangle(NavPos::new(0, 0), 25, 40).map(pair).collect();
    (0..200).for_each(|_| _ = game.tick());
    let (mut micros, mut error) = (0.0, 0.0);
    for _ in 0..600 {
        micros += game.tick() / 600.0;
        let speeds = all
            .iter()
            .filter_map(|&who| game.0.world().get::<MovingBehaviour>(who));
        error += speeds
            .map(|own| f64::from((own.velocity.length() / pace(16).max_speed - 1.0).abs()))
            .sum::<f64>();
    }
    Ok((
        1000.0 * micros / all.len() as f64,
        error / 600.0 / all.len() as f64,
    ))
}

/// The ticks until 95 are in range, over those of a walk from the front rank to the far side, and the longest tick.
fn attackers(body: Body) -> Result<(f64, f64)> {
    let mut game = Game::on(NavGrid::new(80, 60)?).in_line();
    let target = spawn(&mut game, body, NavPos::new(50, 30), ());
    let order = (TargetPos::within(target, ..=10.0), pace(16));
    let all: Vec<_> = rectangle(NavPos::new(11, 25), 10, 10)
        .map(|tile| spawn(&mut game, body, tile, order.clone()))
        .collect();
    let (mut ticks, mut longest) = (0, 0.0_f64);
    loop {
        (ticks, longest) = (ticks + 1, longest.max(game.tick()));
        let is_in_range =
            |who: &&Entity| position(&game, **who).distance(position(&game, target)) <= 10.0;
        let has_arrived = |who: &&Entity| {
            game.0
                .world()
                .get::<PathStatus>(**who)
                .is_some_and(|own| own.state() == PathState::Arrived)
        };
        let placed: Vec<_> = all
            .iter()
            .filter(is_in_range)
            .filter(has_arrived)
            .copied()
            .collect();
        if placed.len() >= 95 || ticks == 20_000 {
            return Ok((f64::from(ticks) / (16.0 * 40.0), longest));
        }
        for who in placed {
            let mut own = game.0.world_mut().entity_mut(who);
            own.get_mut::<Occupant>()
                .into_iter()
                .for_each(|mut own| own.holds_ground = true);
            own.get_mut::<Avoidance>()
                .into_iter()
                .for_each(|mut own| own.holds_ground = true);
        }
    }
}
