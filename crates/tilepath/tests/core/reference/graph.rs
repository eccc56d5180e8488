//! The steps and links that one walker may take, and Dijkstra's search over them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use tilepath::{CornerCutting, LinkKind, NavPos, Role};

use super::model::Access;
use super::{LinkDef, Model, Rules, empty_map_steps, neighbours};

#[derive(Clone, Copy)]
struct Hop {
    to: NavPos,
    cost: f64,
    changes_floor_by_stairs: bool,
}

pub struct Graph<'a> {
    pub model: &'a Model,
    pub rules: &'a Rules,
    footprints: Vec<Option<Access>>,
    /// [`Model::crossing`], for the neighbours that have an edge between them.
    crossings: HashMap<(NavPos, NavPos), Option<f64>>,
    hops: HashMap<NavPos, Vec<Hop>>,
}

impl<'a> Graph<'a> {
    pub fn new(model: &'a Model, rules: &'a Rules) -> Self {
        let footprints = model
            .cells()
            .map(|pos| model.footprint(pos, rules))
            .collect();
        let crossing = |(from, to)| ((from, to), model.crossing(from, to, rules));
        let mut graph = Self {
            model,
            rules,
            footprints,
            crossings: model.pairs_with_edges().into_iter().map(crossing).collect(),
            hops: HashMap::new(),
        };
        for link in &model.links {
            if link.enabled && link.key.is_none_or(|key| rules.keys.contains(&key)) {
                graph.add_link(link);
            }
        }
        graph
    }

    fn add_link(&mut self, link: &LinkDef) {
        let cluster = |&stop: &NavPos| {
            let mut cells = match link.kind {
                LinkKind::Stairs => self.model.patch(stop, Role::Stairs),
                LinkKind::Elevator => self.model.patch(stop, Role::Elevator),
                _ => vec![stop],
            };
            cells.retain(|&cell| self.stands(cell));
            cells
        };
        let clusters: Vec<_> = link.stops.iter().map(cluster).collect();
        let count = clusters.len();
        for (i, j) in (0..count * count).map(|pair| (pair / count, pair % count)) {
            let joined = i.abs_diff(j) == 1 || (i != j && link.kind == LinkKind::Elevator);
            if !joined || (link.one_way && j < i) {
                continue;
            }
            for &from in &clusters[i] {
                self.hops
                    .entry(from)
                    .or_default()
                    .extend(clusters[j].iter().map(|&to| Hop {
                        to,
                        cost: link.cost + self.rules.extra_cost(to),
                        changes_floor_by_stairs: link.kind == LinkKind::Stairs
                            && from.floor != to.floor,
                    }));
            }
        }
    }

    pub fn footprint(&self, pos: NavPos) -> Option<Access> {
        self.footprints[self.model.index(pos)?]
    }

    pub fn stands(&self, pos: NavPos) -> bool {
        self.footprint(pos).is_some()
    }

    pub fn may_end(&self, pos: NavPos) -> bool {
        self.stands(pos) && !self.rules.is_on_any(pos, &self.rules.pass_through)
    }

    /// What the edges add to a move across one side, if every cell of the footprint may make it.
    pub fn crossing(&self, from: NavPos, to: NavPos) -> Option<f64> {
        let of_cell = |from, to| self.crossings.get(&(from, to)).map_or(Some(0.0), |&it| it);
        let inside = 0..=self.rules.extra_size;
        let mut moves = self.rules.cells_under(from).zip(self.rules.cells_under(to));
        moves.try_fold(0.0, |highest: f64, (cell, next)| {
            if !inside.contains(&(next.x - from.x)) || !inside.contains(&(next.y - from.y)) {
                return Some(highest.max(of_cell(cell, next)?));
            }
            // An edge under the walker is paid for, and a wall that was put there does not hold it.
            (of_cell(cell, next).is_some() || of_cell(next, cell).is_none()).then_some(highest)
        })
    }

    fn straight_step(&self, from: NavPos, to: NavPos) -> Option<f64> {
        let rampart = self.footprint(from).and_then(|ground| ground.rampart);
        self.footprint(to)
            .filter(|ground| ground.rampart == rampart)
            .map(|ground| ground.weight)
    }

    /// What a step on foot costs, if it is legal.
    pub fn step(&self, from: NavPos, to: NavPos) -> Option<f64> {
        Some(self.step_by(from, to, self.rules.diagonal_cost())? + self.rules.extra_cost(to))
    }

    /// The same with no extra cost, where a diagonal has this length.
    pub fn step_by(&self, from: NavPos, to: NavPos, diagonal: f64) -> Option<f64> {
        let apart = |diagonals, from| empty_map_steps(self.model.shape, diagonals, from, to);
        if from.floor != to.floor || apart(!self.rules.four_way, from) != 1 {
            return None;
        }
        let weight = self.straight_step(from, to)?;
        if apart(false, from) == 1 {
            return Some(weight + self.crossing(from, to)?);
        }
        let corners =
            neighbours(self.model.shape, false, from).filter(|&corner| apart(false, corner) == 1);
        let is_breakable =
            |cell| self.model.cell_data[self.model.index(cell).unwrap()].is_breakable(self.rules);
        let is_open = |corner| {
            self.straight_step(from, corner).is_some()
                && !(self.rules.breakable.is_some()
                    && self.rules.cells_under(corner).any(is_breakable))
        };
        let ways: Vec<_> = corners
            .filter(|&corner| self.rules.corners == CornerCutting::Always || is_open(corner))
            .filter_map(|corner| Some(self.crossing(from, corner)? + self.crossing(corner, to)?))
            .collect();
        let added = match (self.rules.corners, &ways[..]) {
            (CornerCutting::Never, &[one, other]) => one.max(other),
            (CornerCutting::Never, _) => return None,
            _ => ways.into_iter().reduce(f64::min)?,
        };
        self.stands(from).then_some(weight * diagonal + added)
    }

    /// The steps and links from a cell, each with its cost and whether it is a link.
    pub fn moves(&self, from: NavPos, stairs: bool) -> impl Iterator<Item = (NavPos, f64, bool)> {
        let steps = neighbours(self.model.shape, true, from)
            .filter_map(move |to| Some((to, self.step(from, to)?, false)));
        steps.chain(self.hops(from, stairs).map(|hop| (hop.to, hop.cost, true)))
    }

    fn hops(&self, from: NavPos, stairs: bool) -> impl Iterator<Item = &Hop> {
        self.hops
            .get(&from)
            .into_iter()
            .flatten()
            .filter(move |hop| stairs || !hop.changes_floor_by_stairs)
    }

    /// What the cheapest link between two cells costs, if there is one.
    pub fn link(&self, from: NavPos, to: NavPos, stairs: bool) -> Option<f64> {
        self.hops(from, stairs)
            .filter(|hop| hop.to == to)
            .map(|hop| hop.cost)
            .min_by(f64::total_cmp)
    }

    /// The cheapest cost of every cell that can be reached, with or without changing floor by stairs.
    pub fn costs(&self, starts: &[NavPos], stairs: bool) -> Vec<(NavPos, f64)> {
        self.measures(starts, stairs, |cost| cost)
    }

    /// The same, where each move counts for what `measure` makes of its cost.
    pub fn measures(
        &self,
        starts: &[NavPos],
        stairs: bool,
        measure: impl Fn(f64) -> f64,
    ) -> Vec<(NavPos, f64)> {
        let limit = self.rules.max_floor_changes;
        // A cell is worth a second, costlier visit only with fewer floor changes.
        let mut fewest = vec![u32::MAX; self.footprints.len()];
        let mut costs = Vec::new();
        // Floats that are not negative sort as their bits do.
        let mut open: BinaryHeap<_> = starts
            .iter()
            .filter(|&&pos| self.model.index(pos).is_some())
            .map(|&pos| Reverse((0, 0, pos)))
            .collect();
        while let Some(Reverse((bits, changes, pos))) = open.pop() {
            let (cost, index) = (f64::from_bits(bits), self.model.index(pos).unwrap());
            if changes >= fewest[index] || limit.is_some_and(|limit| changes > limit) {
                continue;
            }
            if std::mem::replace(&mut fewest[index], changes) == u32::MAX {
                costs.push((pos, cost));
            }
            if !starts.contains(&pos) && self.rules.is_on_any(pos, &self.rules.zones) {
                continue;
            }
            for (to, step, _) in self.moves(pos, stairs) {
                let changes = changes + u32::from(limit.is_some() && to.floor != pos.floor);
                if changes < fewest[self.model.index(to).unwrap()] {
                    open.push(Reverse(((cost + measure(step)).to_bits(), changes, to)));
                }
            }
        }
        costs
    }
}
