//! A small game that drives a crowd, and checks on every tick that nobody overlaps, jumps or enters a wall.

use std::collections::BTreeMap;

use fastrand::Rng;
use tilepath::{
    Crowd, CrowdAgent, CrowdAgentId, CrowdState, CrowdStep, NavGrid, NavPos, SearchOptions,
};

use crate::spacing::Body;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Turns,
    RealTime,
}

#[derive(Clone, Debug)]
pub struct Walker {
    /// Steps for each tick.
    pub speed: f32,
    pub paused: bool,
    pub goal: Option<NavPos>,
    /// Its leader, and where that stood when the route was found.
    pub leader: Option<(CrowdAgentId, Option<NavPos>)>,
    /// The steps that it has finished.
    pub steps: u32,
    /// How often its state has become one of arrival.
    pub arrivals: u32,
    state: CrowdState,
}

#[derive(Clone)]
pub struct Game {
    pub grid: NavGrid,
    pub crowd: Crowd,
    pub mode: Mode,
    pub options: SearchOptions,
    pub walkers: BTreeMap<CrowdAgentId, Walker>,
    pub budget: u32,
    /// The game has put agents on top of each other, or walled one in at both ends of its step.
    pub lenient: bool,
    pub ticks: u32,
    rng: Rng,
}

pub fn at(x: i32, y: i32) -> NavPos {
    NavPos::new(x, y)
}

/// Runs a claim in both modes, four-way and eight-way. The map's rows are split at `/`.
pub fn each_way(map: &str, claim: impl Fn(&mut Game)) {
    let grid = NavGrid::from_ascii(&map.replace('/', "\n")).unwrap();
    for mode in [Mode::Turns, Mode::RealTime] {
        for options in [
            SearchOptions::optimal().with_diagonals(false),
            SearchOptions::optimal(),
            SearchOptions::default(),
        ] {
            println!(
                "{mode:?}, diagonals {}, {:?}",
                options.diagonals(),
                options.heuristic()
            );
            claim(&mut Game {
                options,
                ..Game::new(grid.clone(), mode)
            });
        }
    }
}

pub fn open(width: usize, height: usize) -> String {
    vec![".".repeat(width); height].join("/")
}

impl Game {
    pub fn new(grid: NavGrid, mode: Mode) -> Self {
        Self {
            grid,
            crowd: Crowd::new(),
            mode,
            options: SearchOptions::optimal(),
            walkers: BTreeMap::new(),
            budget: 5000,
            lenient: false,
            ticks: 0,
            rng: Rng::with_seed(0),
        }
    }

    pub fn settings(&self) -> CrowdAgent {
        CrowdAgent::new(self.options.clone())
    }

    pub fn add(&mut self, tile: NavPos) -> CrowdAgentId {
        self.add_with(self.settings(), tile)
    }

    pub fn add_with(&mut self, settings: CrowdAgent, tile: NavPos) -> CrowdAgentId {
        let id = self.crowd.add(settings, tile);
        let walker = Walker {
            speed: 0.0,
            paused: false,
            goal: None,
            leader: None,
            steps: 0,
            arrivals: 0,
            state: CrowdState::Idle,
        };
        self.walkers.insert(id, walker);
        self.set_speed(id, 0.25);
        id
    }

    /// Adds an agent, and sends it somewhere.
    pub fn trip(&mut self, from: NavPos, to: NavPos) -> CrowdAgentId {
        let id = self.add(from);
        self.send(id, to);
        id
    }

    pub fn remove(&mut self, id: CrowdAgentId) {
        assert!(self.crowd.remove(id));
        self.walkers.remove(&id);
    }

    pub fn walker(&mut self, id: CrowdAgentId) -> &mut Walker {
        self.walkers.get_mut(&id).unwrap()
    }

    pub fn set_speed(&mut self, id: CrowdAgentId, speed: f32) {
        self.walker(id).speed = speed;
        self.crowd.set_speed(id, speed);
    }

    pub fn change(&mut self, id: CrowdAgentId, change: impl FnOnce(CrowdAgent) -> CrowdAgent) {
        self.crowd
            .set_agent(id, change(self.crowd.agent(id).unwrap().clone()));
    }

    /// In turns the crowd finds the route, and in real time the game does.
    pub fn send(&mut self, id: CrowdAgentId, goal: NavPos) {
        (self.walker(id).goal, self.walker(id).leader) = (Some(goal), None);
        if self.mode == Mode::Turns {
            return self.crowd.send(id, goal);
        }
        let route = self.route(id, goal);
        self.crowd.set_route(id, route.tiles(), route.link_steps());
    }

    pub fn follow(&mut self, id: CrowdAgentId, leader: CrowdAgentId) {
        (self.walker(id).goal, self.walker(id).leader) = (None, Some((leader, None)));
    }

    pub fn route(&self, id: CrowdAgentId, goal: NavPos) -> tilepath::Route {
        self.grid
            .find_route(self.tile(id), goal, self.crowd.agent(id).unwrap().options())
    }

    pub fn tile(&self, id: CrowdAgentId) -> NavPos {
        self.crowd.position(id).unwrap()
    }

    pub fn state(&self, id: CrowdAgentId) -> CrowdState {
        self.crowd.state(id).unwrap()
    }

    pub fn body(&self, id: CrowdAgentId) -> Body {
        Body::of(&self.crowd, self.grid.shape(), id)
    }

    pub fn ids(&self) -> Vec<CrowdAgentId> {
        self.walkers.keys().copied().collect()
    }

    pub fn tick(&mut self) {
        self.ticks += 1;
        self.renew_routes();
        match self.mode {
            Mode::Turns => self.take_turn(),
            Mode::RealTime => self.walk(),
        }
        for (&id, walker) in &mut self.walkers {
            let state = self.crowd.state(id).unwrap();
            let arrived = matches!(state, CrowdState::Arrived | CrowdState::ArrivedNearby);
            walker.arrivals +=
                u32::from(std::mem::replace(&mut walker.state, state) != state && arrived);
        }
        if let Some((a, b)) = self.overlap().filter(|_| !self.lenient) {
            panic!("{a:?} and {b:?} overlap\n{}", self.report());
        }
    }

    pub fn overlap(&self) -> Option<(CrowdAgentId, CrowdAgentId)> {
        let bodies: Vec<_> = self.walkers.keys().map(|&id| (id, self.body(id))).collect();
        let hit = |(index, &(id, body)): (usize, &(CrowdAgentId, Body))| {
            bodies[..index]
                .iter()
                .find(|other| body.hits(other.1))
                .map(|other| (other.0, id))
        };
        bodies.iter().enumerate().find_map(hit)
    }

    fn renew_routes(&mut self) {
        for id in self.ids() {
            let Walker { goal, leader, .. } = self.walkers[&id];
            let broken = self.state(id) == CrowdState::NoRoute;
            if let Some((leader, seen)) = leader
                && let Some(tile) = self
                    .crowd
                    .position(leader)
                    .filter(|&tile| broken || seen != Some(tile))
            {
                let route = self.route(id, tile);
                self.crowd
                    .follow(id, leader, route.tiles(), route.link_steps());
                self.walker(id).leader = Some((leader, Some(tile)));
            } else if let Some(goal) = goal.filter(|_| broken && self.mode == Mode::RealTime) {
                self.send(id, goal);
            }
        }
    }

    fn take_turn(&mut self) {
        let before: Vec<_> = self.walkers.keys().map(|&id| (id, self.tile(id))).collect();
        self.crowd.step(&self.grid);
        let moves: Vec<_> = before
            .into_iter()
            .map(|(id, from)| (id, from, self.tile(id)))
            .filter(|found| found.1 != found.2)
            .collect();
        for &(id, from, to) in &moves {
            let settings = self.crowd.agent(id).unwrap();
            let on_foot = self
                .grid
                .step_weight(from, to, settings.options())
                .is_some();
            assert!(
                on_foot
                    || self
                        .grid
                        .link_weight(from, to, settings.options())
                        .is_some(),
                "{id:?} jumped from {from} to {to}"
            );
            assert!(
                self.crowd
                    .changes()
                    .iter()
                    .any(|change| change.agent() == id),
                "{id:?} moved unreported"
            );
            let middle = |a: NavPos, b: NavPos| {
                let [a, b] = [a, b].map(|tile| self.grid.shape().to_axial(tile.x, tile.y));
                (a.0 + b.0, a.1 + b.1)
            };
            for &(other, start, end) in moves.iter().filter(|other| other.0 < id) {
                let theirs = self.crowd.agent(other).unwrap();
                let walks = on_foot
                    && self
                        .grid
                        .step_weight(start, end, theirs.options())
                        .is_some();
                let meet = (start, end) == (to, from)
                    || (walks && start.floor == to.floor && middle(start, end) == middle(from, to));
                assert!(
                    !meet || theirs.layers() & settings.layers() == 0 || self.lenient,
                    "{id:?} and {other:?} passed through each other"
                );
            }
            self.walker(id).steps += 1;
        }
    }

    fn walk(&mut self) {
        let mut ids = self.ids();
        let known: Vec<_> = ids
            .iter()
            .map(|&id| (self.body(id), self.state(id), self.granted(id)))
            .collect();
        assert!(self.crowd.update(&self.grid, self.budget) <= self.budget);
        for (&id, (body, state, granted)) in ids.iter().zip(known) {
            assert!(self.body(id).distance(body) < 0.001, "{id:?} jumped");
            let change = self
                .crowd
                .changes()
                .iter()
                .find(|change| change.agent() == id);
            assert!(
                change.is_some() || (self.state(id) == state && self.granted(id) == granted),
                "{id:?} changed unreported"
            );
            assert!(
                change.is_some_and(|change| change.revoked())
                    || self.granted(id).starts_with(&granted)
            );
        }
        self.rng.shuffle(&mut ids);
        for id in ids {
            let Walker { speed, paused, .. } = self.walkers[&id];
            let (granted, limit) = (self.granted(id), self.crowd.limit(id));
            assert!(limit >= self.crowd.progress(id) && limit <= granted.len() as f32);
            let mut progress = (self.crowd.progress(id) + speed).min(limit);
            if speed > 0.0
                && granted
                    .get(progress as usize)
                    .is_some_and(|step| step.is_link())
            {
                assert_eq!(
                    limit.min(progress.floor() + 1.0).fract(),
                    0.0,
                    "a limit lies within a link"
                );
                progress = progress.ceil();
            }
            self.check_walls(id, &granted[..progress.ceil() as usize]);
            self.walker(id).steps += self.crowd.set_progress(id, progress);
            let wanted = (self.crowd.progress(id) + 1.5 * speed).ceil() as u32;
            self.crowd
                .request_steps(id, if paused { 0 } else { wanted });
        }
    }

    fn granted(&self, id: CrowdAgentId) -> Vec<CrowdStep> {
        self.crowd.steps(id).collect()
    }

    fn check_walls(&self, id: CrowdAgentId, steps: &[CrowdStep]) {
        let (options, mut from) = (self.crowd.agent(id).unwrap().options(), self.tile(id));
        for (index, step) in steps.iter().enumerate() {
            let legal = if index == 0 && self.crowd.progress(id) > 0.0 {
                self.grid.can_enter(step.to(), options)
                    || !self.grid.can_enter(from, options)
                    || self.lenient
            } else if step.is_link() {
                self.grid.link_weight(from, step.to(), options).is_some()
            } else {
                self.grid.step_weight(from, step.to(), options).is_some()
            };
            assert!(
                legal,
                "{id:?} enters a wall at {}\n{}",
                step.to(),
                self.report()
            );
            from = step.to();
        }
    }

    /// Ticks for the time of this many steps at the usual speed.
    pub fn run(&mut self, steps: u32) {
        (0..steps * self.ticks_a_step()).for_each(|_| self.tick());
    }

    pub fn ticks_a_step(&self) -> u32 {
        if self.mode == Mode::Turns { 1 } else { 4 }
    }

    /// Ticks until all are at rest, which must be within the time of this many steps.
    #[track_caller]
    pub fn settle(&mut self, steps: u32) {
        let (end, mut quiet) = (self.ticks + steps * self.ticks_a_step() + 2, 0);
        while quiet < 2 {
            assert!(
                self.ticks < end,
                "not at rest after {steps} steps\n{}",
                self.report()
            );
            self.tick();
            quiet = if self.crowd.is_settled() {
                quiet + 1
            } else {
                0
            };
        }
    }

    #[track_caller]
    pub fn assert_all_arrive(&mut self, steps: u32) {
        self.settle(steps);
        for (&id, walker) in &self.walkers {
            let there = walker
                .goal
                .is_none_or(|goal| self.tile(id) == goal && self.state(id) == CrowdState::Arrived);
            assert!(there, "{id:?} has not arrived\n{}", self.report());
        }
    }

    /// The map and every agent, for a failure's message.
    pub fn report(&self) -> String {
        let mut text = format!(
            "{:?}, {:?}, tick {}, budget {}, {:?}\n",
            self.mode,
            self.grid.shape(),
            self.ticks,
            self.budget,
            self.grid
                .links()
                .iter()
                .map(|link| link.stops())
                .collect::<Vec<_>>()
        );
        let floor = &self.grid.floors()[0];
        for y in (0..floor.height() as i32).rev() {
            let symbol = |x| match self.walkers.keys().find(|&&id| self.tile(id) == at(x, y)) {
                Some(id) => char::from_digit(id.index() as u32 % 36, 36).unwrap(),
                None if self.grid.is_walkable(at(x, y)) => '.',
                None => '#',
            };
            text.extend((0..floor.width() as i32).map(symbol).chain(['\n']));
        }
        for (&id, walker) in self.walkers.iter().take(36) {
            let settings = self.crowd.agent(id).unwrap();
            let list = |steps: Vec<CrowdStep>| {
                steps
                    .iter()
                    .take(6)
                    .map(|step| step.to().to_string())
                    .collect::<String>()
            };
            text += &format!(
                "{}: {:?} {}+{:.2} [{}] {} goal {:?} leader {:?} size {} layers {} team {:?} holds {} priority {} speed {}\n",
                id.index(),
                self.state(id),
                self.tile(id),
                self.crowd.progress(id),
                list(self.granted(id)),
                list(self.crowd.route(id).collect()),
                walker.goal.map(|goal| goal.to_string()),
                walker.leader.map(|leader| leader.0.index()),
                settings.options().size(),
                settings.layers(),
                settings.team(),
                settings.holds_ground(),
                settings.priority(),
                walker.speed,
            );
        }
        text
    }
}
