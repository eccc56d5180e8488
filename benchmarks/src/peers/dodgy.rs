//! `dodgy_2d`'s velocity obstacles. Its own simulator compares every pair, so a uniform grid finds the neighbours here.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};

pub struct Dodgy {
    agents: Vec<Agent>,
    goals: Vec<Vec2>,
    speed: f32,
    /// How far each looks for neighbours, which is also the side of a cell.
    range: f32,
    columns: usize,
    /// For each cell its last agent, and for each agent the one before it in its cell.
    heads: Vec<u32>,
    links: Vec<u32>,
}

impl Dodgy {
    /// Agents on a square of this side, each with its start and its goal.
    pub fn new(
        trips: impl Iterator<Item = [[f32; 2]; 2]>,
        side: f32,
        radius: f32,
        speed: f32,
        range: f32,
    ) -> Self {
        let agent = |[from, to]: [[f32; 2]; 2]| {
            let agent = Agent {
                position: from.into(),
                velocity: Vec2::ZERO,
                radius,
                avoidance_responsibility: 1.0,
            };
            (agent, Vec2::from(to))
        };
        let ((agents, goals), columns): ((Vec<_>, _), _) =
            (trips.map(agent).unzip(), (side / range) as usize + 3);
        Self {
            links: vec![0; agents.len()],
            heads: vec![0; columns * columns],
            agents,
            goals,
            speed,
            range,
            columns,
        }
    }

    fn cell(&self, point: Vec2) -> usize {
        let index = |at: f32| ((at / self.range) as usize + 1).min(self.columns - 2);
        index(point.y) * self.columns + index(point.x)
    }

    pub fn tick(&mut self, seconds: f32) {
        self.heads.fill(u32::MAX);
        for index in 0..self.agents.len() {
            let cell = self.cell(self.agents[index].position);
            self.links[index] = std::mem::replace(&mut self.heads[cell], index as u32);
        }
        let options = AvoidanceOptions {
            obstacle_margin: 0.0,
            time_horizon: self.range / self.speed,
            obstacle_time_horizon: 1.0,
        };
        let mut near = Vec::new();
        let velocity = |(index, agent): (usize, &Agent)| {
            near.clear();
            let cell = self.cell(agent.position);
            for cell in [cell - self.columns, cell, cell + self.columns]
                .into_iter()
                .flat_map(|cell| cell - 1..=cell + 1)
            {
                let mut next = self.heads[cell] as usize;
                while let Some(other) = self.agents.get(next) {
                    if next != index
                        && other.position.distance_squared(agent.position) < self.range.powi(2)
                    {
                        near.push(Cow::Borrowed(other));
                    }
                    next = self.links[next] as usize;
                }
            }
            let wanted = (self.goals[index] - agent.position).normalize_or_zero() * self.speed;
            agent.compute_avoiding_velocity(&near, &[], wanted, self.speed, seconds, &options)
        };
        let velocities: Vec<_> = self.agents.iter().enumerate().map(velocity).collect();
        for (agent, velocity) in self.agents.iter_mut().zip(velocities) {
            (agent.position, agent.velocity) = (agent.position + velocity * seconds, velocity);
        }
    }
}
