//! Fifty characters with endless orders, among doors and one-tile corridors.

use bevy::prelude::*;
use bevy_northstar::prelude::OrdinalNeighborhood;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::Bench;
use crate::Result;
use crate::game::{Game, pace};
use crate::maps::Map;
use crate::maps::crowds::{colony, joined_rooms, stations};
use crate::peers::northstar_crowd::NorthstarCrowd;
use crate::report::{Table, Target};

const HAULERS: usize = 50;
const TICKS: usize = 20_000;
const TICKS_A_STEP: u8 = 10;
const NOTE: &str = "Fifty haulers walk eight-way at 10 ticks a step for 20,000 ticks. Each is sent on as it arrives, to a \
    random tile in a room. Ghosts pass through each other. `bevy_northstar`'s agents step together for 2,000 steps, and \
    each that fails is given its order again.";

pub fn run(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(NOTE);
    let ticks = bench.scaled(TICKS);
    for (name, map) in [
        ("12 rooms, doors", joined_rooms(4, 3, 9, 1)),
        ("12 rooms, corridors", joined_rooms(4, 3, 9, 5)),
        ("9 small rooms", joined_rooms(3, 3, 7, 3)),
        ("24 rooms off corridors", colony(3, 2, 9)),
    ] {
        table.column(name);
        let (ghosts, occupants) = (
            haul(&map, ticks, ())?,
            haul(&map, ticks, Occupant::default())?,
        );
        table.count("ghosts: trips", ghosts.total());
        table.count("occupants: trips", occupants.total());
        let share = occupants.share_of(&ghosts);
        table.judged("occupants / ghosts", share, Target::AtLeast(0.8));
        table.count("fewest trips of one ghost", ghosts.fewest());
        table.count("fewest trips of one occupant", occupants.fewest());
        if occupants.fewest() == 0 {
            table.fault("an occupant never arrived");
        }
        if bench.peers {
            let steps = ticks / usize::from(TICKS_A_STEP);
            let [ghosts, avoiders] = [false, true].map(|avoids| peer(&map, steps, avoids));
            let share = avoiders.share_of(&ghosts);
            table.figure("`bevy_northstar`: avoiding / ghosts", share);
            table.count("`bevy_northstar`: fewest trips of one", avoiders.fewest());
        }
    }
    Ok(table)
}

/// Gives each hauler the same goals in every run, and counts its trips.
struct Orders {
    stations: Vec<NavPos>,
    goals: Vec<Rng>,
    trips: Vec<usize>,
}

impl Orders {
    fn on(map: &Map) -> Self {
        let mut stations = stations(map);
        Rng::with_seed(1).shuffle(&mut stations);
        Self {
            stations,
            goals: (0..HAULERS as u64).map(Rng::with_seed).collect(),
            trips: vec![0; HAULERS],
        }
    }

    fn first(&self, hauler: usize) -> (NavPos, NavPos) {
        (self.stations[hauler], self.stations[HAULERS + hauler])
    }

    fn next(&mut self, hauler: usize) -> NavPos {
        self.trips[hauler] += 1;
        self.stations[self.goals[hauler].usize(..self.stations.len())]
    }

    fn total(&self) -> usize {
        self.trips.iter().sum()
    }

    fn fewest(&self) -> usize {
        self.trips.iter().copied().min().unwrap_or(0)
    }

    fn share_of(&self, other: &Self) -> f64 {
        self.total() as f64 / other.total() as f64
    }
}

#[derive(Component)]
struct Hauler(usize);

fn haul(map: &Map, ticks: usize, with: impl Bundle + Clone) -> Result<Orders> {
    let (mut game, mut orders) = (Game::on(map.grid()?).in_line(), Orders::on(map));
    for hauler in 0..HAULERS {
        let (from, to) = orders.first(hauler);
        let walker = (Hauler(hauler), Pathfinder::optimal(), pace(TICKS_A_STEP));
        game.send(from, to, (walker, with.clone()));
    }
    for _ in 0..ticks {
        game.tick();
        for entity in game.arrivals() {
            let mut entity = game.0.world_mut().entity_mut(entity);
            let &Hauler(hauler) = entity.get().ok_or("somebody else has arrived")?;
            entity.insert(TargetPos::tile(orders.next(hauler)));
        }
    }
    Ok(orders)
}

fn peer(map: &Map, steps: usize, avoids: bool) -> Orders {
    let mut crowd = NorthstarCrowd::new::<OrdinalNeighborhood>(map, avoids);
    let mut orders = Orders::on(map);
    for (from, to) in (0..HAULERS).map(|hauler| orders.first(hauler)) {
        crowd.add(from, to);
    }
    for _ in 0..steps {
        crowd.step();
        for hauler in 0..HAULERS {
            if crowd.has_arrived(hauler) {
                crowd.send(hauler, orders.next(hauler));
            }
        }
    }
    orders
}
