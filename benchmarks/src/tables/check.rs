//! Holds answers to the optimum: a quick wrong route counts for nothing.

use super::Bench;
use crate::maps::{Map, Query};
use crate::measure::Lap;
use crate::peers::AStar;
use crate::report::Table;

/// Published lengths are rounded.
const PUBLISHED_ERROR: f64 = 0.006;

/// The least weight of each of some queries.
pub struct Optima<'a> {
    queries: &'a [Query],
    pub weights: Vec<Option<f64>>,
    slack: f64,
    /// False if the weights are Tilepath's own, which shows only that its methods agree.
    independent: bool,
}

impl<'a> Optima<'a> {
    /// Weights that Tilepath had no part in.
    pub fn known(queries: &'a [Query], weights: Vec<Option<f64>>) -> Self {
        Self {
            queries,
            weights,
            slack: 0.0,
            independent: true,
        }
    }

    /// The weights of one of Tilepath's laps, for want of better.
    pub fn own(queries: &'a [Query], lap: &Lap) -> Self {
        Self {
            independent: false,
            ..Self::known(queries, lap.weights())
        }
    }

    /// The published lengths, if each query has one.
    pub fn published(queries: &'a [Query]) -> Option<Self> {
        let weight = |query: &Query| query.length.map(|length| (length >= 0.0).then_some(length));
        let weights = queries.iter().map(weight).collect::<Option<_>>()?;
        Some(Self {
            slack: PUBLISHED_ERROR,
            ..Self::known(queries, weights)
        })
    }

    /// What the `pathfinding` crate finds on a map with diagonals.
    pub fn searched(map: &Map, queries: &'a [Query]) -> Self {
        Self::known(queries, AStar::new(map, true).lap(queries).weights())
    }

    /// The same, unless the run has no peers.
    pub fn searched_or_own(bench: &Bench, map: &Map, queries: &'a [Query], lap: &Lap) -> Self {
        if bench.peers {
            Self::searched(map, queries)
        } else {
            Self::own(queries, lap)
        }
    }

    /// For queries on their scenario's own map.
    pub fn of_scenario(bench: &Bench, map: &Map, queries: &'a [Query], lap: &Lap) -> Self {
        Self::published(queries).unwrap_or_else(|| Self::searched_or_own(bench, map, queries, lap))
    }

    /// Records a fault for each weight that is not the least, and returns how many those are.
    pub fn check(&self, table: &mut Table, who: &str, weights: &[Option<f64>]) -> usize {
        assert_eq!(
            weights.len(),
            self.weights.len(),
            "each query has an answer"
        );
        let show = |weight: Option<f64>| {
            weight.map_or("no route".to_owned(), |weight| format!("{weight:.4}"))
        };
        let mut wrong = 0;
        for ((query, &optimum), &weight) in self.queries.iter().zip(&self.weights).zip(weights) {
            if !agree(weight, optimum, self.slack) {
                let (Query { from, to, .. }, weight, optimum) =
                    (query, show(weight), show(optimum));
                table.fault(format!(
                    "{who}: {from} to {to} gave {weight}, not {optimum}"
                ));
                wrong += 1;
            }
        }
        wrong
    }

    /// Checks a lap, and shows its time, steps and length.
    pub fn show(&self, table: &mut Table, who: &str, lap: &Lap) {
        table.figure(&format!("{who}: µs a query"), lap.micros);
        table.figure(&format!("{who}: steps a query"), lap.mean_steps());
        self.check(table, who, &lap.weights());
        self.show_length(table, who, &lap.weights());
    }

    pub fn show_length(&self, table: &mut Table, who: &str, weights: &[Option<f64>]) {
        if self.independent {
            table.length(who, weights, &self.weights);
        }
    }
}

/// Whether two weights are the same to one part in a million, give or take `slack`.
pub fn agree(ours: Option<f64>, theirs: Option<f64>, slack: f64) -> bool {
    match (ours, theirs) {
        (Some(ours), Some(theirs)) => (ours - theirs).abs() <= slack + theirs * 1e-6,
        _ => ours == theirs,
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::SQRT_2;

    use tilepath::NavPos;

    use super::*;

    #[test]
    fn a_dearer_route_a_lost_one_and_an_impossible_one_each_fail_the_table() {
        let query = |length| Query {
            length: Some(length),
            ..Query::new(NavPos::new(0, 0), NavPos::new(1, 1))
        };
        let queries = [query(1.41), query(1.41), query(-1.0)];
        let (optima, mut table) = (Optima::published(&queries).unwrap(), Table::default());
        assert_eq!(
            optima.check(
                &mut table,
                "right",
                &[Some(SQRT_2 - 1e-5), Some(1.41), None]
            ),
            0
        );
        assert!(table.is_right());
        assert_eq!(
            optima.check(&mut table, "wrong", &[Some(1.42), None, Some(2.0)]),
            3
        );
        assert!(!table.is_right());
    }
}
