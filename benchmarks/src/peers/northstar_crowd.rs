//! `bevy_northstar`'s plugin and its collision avoidance, with all agents stepping together.

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy_northstar::prelude::{
    AgentPos, AvoidanceFailed, Blocking, Neighborhood, NextPos, NorthstarPlugin, Pathfind,
    PathfindMode, PathfindingFailed, RerouteFailed,
};
use tilepath::NavPos;

use super::northstar::{grid, point};
use crate::maps::Map;

/// Its plugin takes a frame to find a route, and another to go round somebody. These cost an agent no time.
const FRAMES_A_STEP: usize = 4;

pub struct NorthstarCrowd {
    app: App,
    /// Each with its goal.
    agents: Vec<(Entity, NavPos)>,
}

impl NorthstarCrowd {
    pub fn new<N: Neighborhood + Default + 'static>(map: &Map, avoids: bool) -> Self {
        let (mut app, mut grid) = (App::new(), grid::<N>(map));
        grid.set_collision(avoids);
        app.add_plugins(NorthstarPlugin::<N>::default())
            .edit_schedule(Update, |schedule| {
                schedule.set_executor(SingleThreadedExecutor::new());
            });
        app.world_mut().spawn(grid);
        let agents = Vec::new();
        Self { app, agents }
    }

    /// Agents are numbered from 0 as they are added.
    pub fn add(&mut self, from: NavPos, to: NavPos) {
        let agent = (AgentPos(point(from)), Blocking, order(to));
        let entity = self.app.world_mut().spawn(agent).id();
        self.agents.push((entity, to));
    }

    pub fn send(&mut self, agent: usize, to: NavPos) {
        self.agents[agent].1 = to;
        let world = self.app.world_mut();
        world.entity_mut(self.agents[agent].0).insert(order(to));
    }

    pub fn has_arrived(&self, agent: usize) -> bool {
        let (entity, goal) = self.agents[agent];
        let at = self.app.world().get::<AgentPos>(entity);
        at.is_some_and(|at| at.0 == point(goal))
    }

    pub fn step(&mut self) {
        let world = self.app.world_mut();
        for _ in 0..FRAMES_A_STEP {
            world.run_schedule(Update);
        }
        for &(entity, goal) in &self.agents {
            let mut agent = world.entity_mut(entity);
            if let Some(NextPos(next)) = agent.take() {
                agent.insert(AgentPos(next));
            }
            // It leaves a failure to the game, which here always tries again.
            if agent.contains::<RerouteFailed>() || agent.contains::<PathfindingFailed>() {
                agent.remove::<(AvoidanceFailed, RerouteFailed, PathfindingFailed)>();
                agent.insert(order(goal));
            }
        }
    }
}

/// Plain A* is its most exact search, and suits maps as small as these.
fn order(to: NavPos) -> Pathfind {
    Pathfind::new(point(to)).mode(PathfindMode::AStar)
}
