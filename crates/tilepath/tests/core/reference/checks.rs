//! What the answer to a query must be, and whether a route is that answer.

use tilepath::{NavPos, Route, RouteOutcome};

use super::{
    Graph, alignment, distance_squared, edge_touched_by_line, empty_map_steps, neighbours,
    touched_by_line,
};

#[track_caller]
pub fn assert_close(got: f64, wanted: f64) {
    assert!(
        (got - wanted).abs() <= wanted * 1e-6,
        "the weight is {got}, not {wanted}"
    );
}

#[derive(Debug)]
pub struct Answer {
    pub outcome: RouteOutcome,
    pub weight: f64,
    /// Whether the route may change floor by stairs.
    pub stairs: bool,
    starts: Vec<NavPos>,
    targets: Vec<NavPos>,
    /// How far from its target a partial route ends, squared.
    gap: i64,
}

impl Graph<'_> {
    fn is_within(&self, pos: NavPos, target: NavPos) -> bool {
        let steps = empty_map_steps(self.model.shape, !self.rules.four_way, pos, target);
        self.model.index(target).is_some()
            && pos.floor == target.floor
            && steps <= self.rules.within.into()
    }

    fn gap(&self, pos: NavPos, target: NavPos) -> Option<i64> {
        (self.model.index(target).is_some() && pos.floor == target.floor)
            .then(|| distance_squared(self.model.shape, pos, target))
    }

    pub fn answer(&self, starts: &[NavPos], targets: &[NavPos]) -> Answer {
        let mut answer = Answer {
            outcome: RouteOutcome::OutOfBounds,
            weight: 0.0,
            stairs: true,
            starts: starts.to_vec(),
            targets: targets.to_vec(),
            gap: 0,
        };
        let all_off_map =
            |cells: &[NavPos]| cells.iter().all(|&pos| self.model.index(pos).is_none());
        if all_off_map(starts) || all_off_map(targets) {
            return answer;
        }
        let reached = self.costs(starts, true);
        let by_elevator = if self.rules.prefer_elevator {
            self.costs(starts, false)
        } else {
            Vec::new()
        };
        // The costs come cheapest first.
        let cheapest = |is_end: &dyn Fn(NavPos) -> bool| {
            let first = |costs: &[(NavPos, f64)]| {
                costs.iter().find(|&&(pos, _)| is_end(pos)).map(|end| end.1)
            };
            first(&by_elevator)
                .map(|cost| (cost, false))
                .or(first(&reached).map(|cost| (cost, true)))
        };
        let is_goal =
            |pos| self.may_end(pos) && targets.iter().any(|&target| self.is_within(pos, target));
        let gap = |pos| {
            targets
                .iter()
                .filter_map(|&target| self.gap(pos, target))
                .min()
                .filter(|_| self.may_end(pos))
        };
        if let Some(best) = cheapest(&is_goal) {
            (answer.outcome, (answer.weight, answer.stairs)) = (RouteOutcome::Found, best);
        } else if self.rules.nearest
            && let Some(least) = reached.iter().filter_map(|&(pos, _)| gap(pos)).min()
        {
            (answer.weight, answer.stairs) = cheapest(&|pos| gap(pos) == Some(least)).unwrap();
            (answer.outcome, answer.gap) = (RouteOutcome::Partial, least);
        } else if self.model.cells().any(is_goal) {
            answer.outcome = RouteOutcome::Unreachable;
        } else {
            answer.outcome = RouteOutcome::TargetBlocked;
        }
        answer
    }

    /// Asserts that a route is the answer, or at most `slack` times as costly.
    pub fn assert_answers(&self, route: &Route, answer: &Answer, slack: f64) {
        assert_eq!(route.outcome(), answer.outcome, "{route:?} for {answer:?}");
        assert_eq!(route.found(), answer.outcome == RouteOutcome::Found);
        if !matches!(answer.outcome, RouteOutcome::Found | RouteOutcome::Partial) {
            return assert!(
                route.tiles().is_empty()
                    && route.waypoints().is_empty()
                    && route.target_index().is_none()
            );
        }
        self.assert_legal_by(route, answer.stairs);
        let allowed = answer.weight * (1.0 - 1e-6)..=answer.weight * slack * (1.0 + 1e-6);
        assert!(
            allowed.contains(&route.total_weight()),
            "{} by {route:?} for {answer:?}",
            route.total_weight()
        );
        assert!(answer.starts.contains(&route.tiles()[0]));
        let (end, target) = (
            *route.tiles().last().unwrap(),
            answer.targets[route.target_index().unwrap()],
        );
        assert!(self.may_end(end));
        if route.found() {
            assert!(self.is_within(end, target), "{end} is not at {target}");
        } else {
            assert_eq!(self.gap(end, target), Some(answer.gap));
        }
    }

    /// What a route's steps cost, if they are all legal.
    fn route_cost(&self, route: &Route, stairs: bool) -> Option<f64> {
        let cost = |(pair, index): (&[NavPos], usize)| {
            if route.link_steps().contains(&index) {
                self.link(pair[0], pair[1], stairs)
            } else {
                self.step(pair[0], pair[1])
            }
        };
        route.tiles().windows(2).zip(1..).map(cost).sum()
    }

    /// Asserts that every step of a route is legal, and that its figures are those of its steps.
    pub fn assert_legal(&self, route: &Route) {
        // Where stairs and a costlier link join the same cells, the tiles do not say which was taken.
        let without_stairs = self
            .route_cost(route, false)
            .is_some_and(|weight| route.total_weight() >= weight * (1.0 - 1e-6));
        self.assert_legal_by(route, !(self.rules.prefer_elevator && without_stairs));
    }

    fn assert_legal_by(&self, route: &Route, stairs: bool) {
        let weight = self.route_cost(route, stairs);
        let weight = weight.unwrap_or_else(|| panic!("a step is not legal in {route:?}"));
        assert_close(route.total_weight(), weight);
        let steps = route.tiles().windows(2);
        let changes = steps.filter(|pair| pair[0].floor != pair[1].floor).count() as u32;
        assert_eq!(route.floor_changes(), changes);
        assert!(
            self.rules
                .max_floor_changes
                .is_none_or(|limit| changes <= limit)
        );
        assert!(route.link_steps().is_sorted_by(|a, b| a < b));
        assert!(
            route
                .link_steps()
                .iter()
                .all(|step| (1..route.tiles().len()).contains(step))
        );
        let passed = route.tiles().iter().skip(1).rev().skip(1);
        assert!(
            !passed
                .copied()
                .any(|pos| self.rules.is_on_any(pos, &self.rules.zones)),
            "a zone does not end {route:?}"
        );
        self.assert_waypoints(route);
        assert_eq!(route.links().len(), route.link_steps().len());
        for (&step, &link) in route.link_steps().iter().zip(route.links()) {
            let cost = self.link(route.tiles()[step - 1], route.tiles()[step], stairs);
            let link = &self.model.links[link];
            assert!(
                link.enabled
                    && (Some(link.cost + self.rules.extra_cost(route.tiles()[step])) == cost
                        || self.rules.prefer_elevator)
            );
        }
    }

    /// The highest weight that a straight line enters and the highest cost of an edge that it touches,
    /// if it is clear.
    pub fn line(&self, from: NavPos, to: NavPos) -> Option<(f64, f64)> {
        let rampart = self
            .footprint(from)
            .filter(|_| from.floor == to.floor)?
            .rampart;
        let around = |a: i32, b: i32| a.min(b) - 2..=a.max(b) + 2;
        let cells = around(from.x, to.x).flat_map(|x| {
            around(from.y, to.y).map(move |y| NavPos::new(x, y).on_floor(from.floor))
        });
        let (shape, mut weight, mut edge_cost) = (self.model.shape, 0.0_f64, 0.0_f64);
        for cell in cells.filter(|&cell| from != to && touched_by_line(shape, from, to, cell)) {
            let ground = self
                .footprint(cell)
                .filter(|ground| ground.rampart == rampart)?;
            if cell != from {
                weight = weight.max(ground.weight);
            }
            // A line that runs along an edge crosses it both ways.
            let is_crossed = |&next: &NavPos| {
                alignment(shape, [from, to], [cell, next]) >= 0
                    && edge_touched_by_line(shape, [from, to], [cell, next])
            };
            for next in neighbours(shape, false, cell).filter(is_crossed) {
                edge_cost = edge_cost.max(self.crossing(cell, next)?);
            }
        }
        Some((weight, edge_cost))
    }

    /// Each waypoint is a later tile, and a line that skips tiles is clear and no costlier than they are.
    fn assert_waypoints(&self, route: &Route) {
        let (tiles, mut at) = (route.tiles(), 0);
        assert_eq!(route.waypoints().first(), tiles.first());
        for &next in route.waypoints().iter().skip(1) {
            let span = 1 + tiles[at + 1..]
                .iter()
                .position(|&tile| tile == next)
                .unwrap();
            if span > 1 {
                let steps = tiles[at..=at + span].windows(2);
                assert!(
                    !route
                        .link_steps()
                        .iter()
                        .any(|step| (at + 1..=at + span).contains(step)),
                    "a line skips a link"
                );
                let walked: f64 = steps
                    .map(|step| {
                        self.step_by(step[0], step[1], std::f64::consts::SQRT_2)
                            .unwrap()
                    })
                    .sum();
                let unit = if self.model.shape.is_hex() { 2.0 } else { 1.0 };
                let length =
                    (distance_squared(self.model.shape, tiles[at], next) as f64).sqrt() / unit;
                let (weight, edge_cost) = self.line(tiles[at], next).expect("the line is clear");
                assert!(
                    length * weight <= walked * (1.0 + 1e-6) && edge_cost == 0.0,
                    "a line is costlier in {route:?}"
                );
            }
            at += span;
        }
        assert_eq!(at + 1, tiles.len());
    }
}
