//! Runs a `Crowd` step by step, four-way, and checks every move against the benchmark's own map.

use std::collections::{HashMap, HashSet};

use tilepath::{Crowd, CrowdAgent, NavPos, SearchOptions};

use crate::Result;
use crate::maps::crowds::Instance;
use crate::maps::{Map, Query, sides};
use crate::measure::timed;
use crate::report::Table;

/// Far more steps than any instance needs.
pub const FOUR_WAY_STEPS: usize = 10_000;

#[derive(Default)]
pub struct Run {
    /// The agents that end on their goals.
    pub arrived: usize,
    /// The last step on which any moved.
    pub makespan: usize,
    pub sum_of_costs: usize,
    pub micros: f64,
}

fn four_way() -> SearchOptions {
    SearchOptions::optimal().with_diagonals(false)
}

/// Steps until all are at rest. An illegal move, a goal that nobody ends on, or a crowd that never rests is a fault of the table.
pub fn run(instance: &Instance, steps: usize, table: &mut Table) -> Result<Run> {
    let (grid, mut crowd) = (instance.map.grid()?, Crowd::new());
    for trip in &instance.trips {
        let id = crowd.add(CrowdAgent::new(four_way()), trip.from);
        crowd.send(id, trip.to);
    }
    let positions =
        |crowd: &Crowd| -> Vec<_> { crowd.ids().filter_map(|id| crowd.position(id)).collect() };
    let mut tiles = positions(&crowd);
    let (mut costs, mut micros) = (vec![0; tiles.len()], 0.0);
    for step in 1..=steps {
        if crowd.is_settled() {
            break;
        }
        micros += timed(|| crowd.step(&grid)).1;
        let next = positions(&crowd);
        if let Some(fault) = illegal_move(&instance.map, &tiles, &next) {
            table.fault(format_args!("step {step}: {fault}"));
        }
        for agent in (0..tiles.len()).filter(|&agent| tiles[agent] != next[agent]) {
            costs[agent] = step;
        }
        tiles = next;
    }
    if !crowd.is_settled() {
        table.fault(format_args!("not at rest after {steps} steps"));
    }
    let ends = tiles.iter().zip(&instance.trips);
    let arrived = ends.filter(|(tile, trip)| **tile == trip.to).count();
    let goals: HashSet<_> = instance.trips.iter().map(|trip| trip.to).collect();
    if arrived < goals.len() {
        table.fault(format_args!("{} never arrived", goals.len() - arrived));
    }
    Ok(Run {
        arrived,
        makespan: costs.iter().copied().max().unwrap_or(0),
        sum_of_costs: costs.iter().sum(),
        micros,
    })
}

/// The sum of the shortest distances.
pub fn lower_bound(instance: &Instance) -> Result<usize> {
    let (grid, options) = (instance.map.grid()?, four_way());
    let steps = |trip: &Query| grid.find_route(trip.from, trip.to, &options).total_weight();
    Ok(instance.trips.iter().map(steps).sum::<f64>() as usize)
}

fn illegal_move(map: &Map, before: &[NavPos], after: &[NavPos]) -> Option<String> {
    let mut came_from = HashMap::new();
    for (&from, &to) in before.iter().zip(after) {
        if from != to && !(map.is_open(to) && sides(from).contains(&to)) {
            return Some(format!("no step leads from {from} to {to}"));
        }
        if came_from.insert(to, from).is_some() {
            return Some(format!("two are on {to}"));
        }
        if from != to && came_from.get(&from) == Some(&to) {
            return Some(format!("two exchange {from} and {to}"));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maps::BLOCKED;

    #[test]
    fn jumps_walls_meetings_and_exchanges_are_faults_and_following_is_not() {
        let mut map = Map::filled(4, 1, 1);
        map.set(NavPos::new(3, 0), BLOCKED);
        let is_legal = |before: [i32; 2], after: [i32; 2]| {
            let [before, after] = [before, after].map(|all| all.map(|x| NavPos::new(x, 0)));
            illegal_move(&map, &before, &after).is_none()
        };
        assert!(is_legal([0, 1], [1, 2]) && is_legal([0, 1], [0, 1]));
        assert!(!is_legal([0, 1], [2, 1]) && !is_legal([0, 2], [0, 3]));
        assert!(!is_legal([0, 2], [1, 1]) && !is_legal([0, 1], [1, 0]));
    }
}
