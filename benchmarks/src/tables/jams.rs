//! Small maps that are made to jam a crowd, with all stepping together.

use bevy_northstar::prelude::CardinalNeighborhood;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::Bench;
use super::lockstep::{self, FOUR_WAY_STEPS};
use crate::Result;
use crate::game::{Game, pace};
use crate::maps::crowds::{Instance, PUZZLES};
use crate::maps::rectangle;
use crate::motion::{Score, Watched};
use crate::peers::northstar_crowd::NorthstarCrowd;
use crate::report::{Table, Target};

const SEEDS: u64 = 5;
/// About ten times what Tilepath takes at the door.
const PEER_STEPS: usize = 2000;

pub fn puzzles(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    let Some(folder) = bench.library.crowds(&mut table) else {
        return Ok(table);
    };
    for name in PUZZLES {
        table.column(name);
        let instance = Instance::read(folder, name, name)?;
        let run = lockstep::run(&instance, FOUR_WAY_STEPS, &mut table)?;
        table.count("agents", instance.trips.len());
        table.count("on their goals", run.arrived);
        table.count("steps", run.makespan);
    }
    Ok(table)
}

pub fn door(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(
        "Two 15×15 rooms and a one-tile door. Fifty cross each way, four-way, between random tiles. \
        `bevy_northstar` has collision avoidance on, and each agent that fails is given its order again.",
    );
    for seed in 1..=SEEDS {
        table.column(&format!("seed {seed}"));
        let instance = Instance::crossing(15, 1, 50, seed);
        let run = lockstep::run(&instance, FOUR_WAY_STEPS, &mut table)?;
        table.count("on their goals", run.arrived);
        let steps = run.makespan as f64;
        table.judged("steps until at rest", steps, Target::AtMost(210.0));
        if bench.peers {
            let mut peer = NorthstarCrowd::new::<CardinalNeighborhood>(&instance.map, true);
            for trip in &instance.trips {
                peer.add(trip.from, trip.to);
            }
            (0..PEER_STEPS).for_each(|_| peer.step());
            let arrived = (0..instance.trips.len()).filter(|&agent| peer.has_arrived(agent));
            let label = format!("`bevy_northstar`: on their goals after {PEER_STEPS} steps");
            table.count(&label, arrived.count());
        }
    }
    Ok(table)
}

pub fn gathering(_: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(
        "Two hundred from the western 20 columns of an open 64×40 are sent to (45, 20), four-way. \
        In the plugin, a block of 120 occupants walks 40 tiles there, eight-way.",
    );
    for seed in 1..=SEEDS {
        table.column(&format!("seed {seed}"));
        let run = lockstep::run(&Instance::gathering(seed), FOUR_WAY_STEPS, &mut table)?;
        let steps = run.makespan as f64;
        table.judged("steps until at rest", steps, Target::AtMost(80.0));
        let mut game = Game::on(NavGrid::new(64, 40)?).in_line();
        let mut starts: Vec<_> = rectangle(NavPos::new(0, 14), 10, 12).collect();
        Rng::with_seed(seed).shuffle(&mut starts);
        for from in starts {
            game.send(
                from,
                NavPos::new(45, 20),
                (
                    Occupant::default(),
                    Pathfinder::optimal(),
                    pace(10),
                    Watched::default(),
                ),
            );
        }
        let steps = Score::play(&mut game, "120 occupants", &mut table).rest as f64 / 10.0;
        table.judged("120 in the plugin: the same", steps, Target::AtMost(90.0));
    }
    Ok(table)
}
