//! Giving agents routes, and keeping those legal.

use super::agent::{Claim, Delays, Order, Slot};
use super::jobs::Task;
use super::{Crowd, CrowdAgentId, CrowdStep, geometry};
use crate::{NavGoal, NavGrid, NavPos};

/// How far along a route to look for the place to join it.
const JOIN_STEPS: usize = 32;

impl Crowd {
    /// Sends an agent to a tile. The crowd finds its route, and finds another if an edit breaks that.
    ///
    /// Of the agents sent to one tile, the first to come gets it, and the others rest on the nearest free tiles.
    pub fn send(&mut self, id: CrowdAgentId, target: NavPos) {
        if let Some(slot) = self.slot(id) {
            let agent = &self.agents[slot];
            if agent.target != Some(target) || !agent.is_travelling() {
                self.search_again(slot, target);
            }
        }
    }

    /// Gives an agent a route that you have found: a [`Route`](crate::Route)'s `tiles` and `link_steps`.
    ///
    /// The agent keeps its granted steps, and joins the route from where they end. If an edit breaks the
    /// route, its state becomes [`NoRoute`](super::CrowdState::NoRoute).
    pub fn set_route(&mut self, id: CrowdAgentId, tiles: &[NavPos], link_steps: &[usize]) {
        if let Some(slot) = self.slot(id) {
            self.adopt_route(slot, None, tiles, link_steps);
        }
    }

    /// Like [`set_route`](Self::set_route), for a route whose last tile is where `leader` stands.
    ///
    /// The agent stops beside that tile, and makes way for its leader. Call it again as the leader moves.
    pub fn follow(
        &mut self,
        id: CrowdAgentId,
        leader: CrowdAgentId,
        tiles: &[NavPos],
        link_steps: &[usize],
    ) {
        if let Some(slot) = self.slot(id) {
            self.adopt_route(
                slot,
                Some(leader).filter(|_| leader != id),
                tiles,
                link_steps,
            );
        }
    }

    /// Says which goals an agent's route was [found for](crate::Search::to_goals), until it gets another route.
    ///
    /// If another agent has the route's end, it then rests on a free tile that meets one of them too, if there is one
    /// near, and its state is `Arrived`.
    pub fn set_goals(&mut self, id: CrowdAgentId, goals: &[NavGoal]) {
        if let Some(slot) = self.slot(id)
            && self.agents[slot].shapes.as_deref().unwrap_or_default() != goals
        {
            self.agents[slot].shapes = (!goals.is_empty()).then(|| goals.into());
        }
    }

    /// Leaves an agent idle where its granted steps end. If it is nudged from there, it returns.
    pub fn clear_route(&mut self, id: CrowdAgentId) {
        if let Some(slot) = self
            .slot(id)
            .filter(|&slot| self.agents[slot].order != Order::None)
        {
            self.drop_order(slot);
            self.claim_goal(slot);
            self.enlist(slot);
        }
    }

    /// Makes an agent idle, with its head for its goal and no claim on that as yet.
    pub(super) fn drop_order(&mut self, slot: Slot) {
        self.leave_plan(slot);
        self.release_claim(slot);
        self.wake_waiters(slot);
        self.uncount_route(slot);
        let agent = &mut self.agents[slot];
        (agent.order, agent.version) = (Order::None, agent.version.wrapping_add(1));
        (agent.target, agent.leader, agent.block, agent.choices) = (None, None, None, None);
        (
            agent.arrived,
            agent.waiting,
            agent.detached,
            agent.falls_short,
        ) = (false, false, false, false);
        (agent.route, agent.goal, agent.shapes) = (Vec::new(), agent.head, None);
        (agent.since, agent.priority) = (self.clock, self.settings[slot].priority());
        (agent.right_of_way, agent.urgency) = (0, 0);
        (agent.delays, agent.queued) = (Delays::default(), 0);
        self.note_change(slot);
    }

    pub(super) fn search_again(&mut self, slot: Slot, target: NavPos) {
        let (travelling, since) = (self.agents[slot].is_travelling(), self.agents[slot].since);
        let same = travelling && self.agents[slot].target == Some(target);
        self.drop_order(slot);
        let agent = &mut self.agents[slot];
        (agent.order, agent.target) = (Order::Searching, Some(target));
        if same {
            agent.since = since;
        }
        self.queue_job(slot, Task::Route);
    }

    pub(super) fn adopt_route(
        &mut self,
        slot: Slot,
        leader: Option<CrowdAgentId>,
        tiles: &[NavPos],
        links: &[usize],
    ) {
        let agent = &self.agents[slot];
        let Some(&goal) = tiles.last().filter(|_| agent.held.is_empty()) else {
            return self.clear_route(self.id(slot));
        };
        // A fresh route to the same end must not send an agent to the back of the queue.
        let same_end = agent.leader == leader && (leader.is_some() || agent.goal == goal);
        let continues = agent.order == Order::Searching || (agent.is_travelling() && same_end);
        let kept =
            continues.then_some((agent.since, agent.delays, agent.right_of_way, agent.urgency));
        let keeps_plan = same_end && agent.in_plan && agent.order == Order::Active;
        self.agents[slot].in_plan &= !keeps_plan;
        self.drop_order(slot);
        self.agents[slot].in_plan |= keeps_plan;

        let (shape, agent) = (self.shape, &mut self.agents[slot]);
        agent.route = tiles
            .iter()
            .rev()
            .map(|&tile| CrowdStep::new(tile, false))
            .collect();
        for &index in links.iter().filter(|&&index| index < tiles.len()) {
            agent.route[tiles.len() - 1 - index] = CrowdStep::new(tiles[index], true);
        }
        // A route may pass a tile twice on purpose, so one that begins at the head is taken whole.
        if tiles[0] == agent.head {
            agent.route.pop();
        } else if !agent.skip_to_head() {
            let first = agent.route.iter().rev().take(JOIN_STEPS).enumerate();
            let nearest = first
                .filter(|(_, step)| step.to().floor == agent.head.floor)
                .min_by_key(|(_, step)| geometry::distance(shape, true, agent.head, step.to()));
            agent
                .route
                .truncate(tiles.len() - nearest.map_or(0, |(index, _)| index));
            agent.detached = true;
        }
        (agent.order, agent.leader, agent.goal) = (Order::Active, leader, goal);
        if let Some(kept) = kept {
            (agent.since, agent.delays, agent.right_of_way, agent.urgency) = kept;
        }
        if kept.is_none() || leader.is_some() || agent.delays.nearest == 0 {
            agent.delays.advanced_at = self.clock;
        }
        agent.delays.nearest = agent.route.len();
        agent.tie_break = u32::MAX - agent.route.len() as u32;
        agent.checked = self.edits;
        if agent.wary_routes > 0 {
            agent.wary_routes -= 1;
            self.queue_job(slot, Task::Replan);
        }
        self.claim_goal(slot);
        self.check_arrival(slot);
        self.enlist(slot);
    }

    /// Checks the first steps of an agent's route against the map, and says whether they are legal.
    pub(super) fn check_route(&mut self, grid: &NavGrid, slot: Slot, steps: usize) -> bool {
        let agent = &self.agents[slot];
        let mut ahead = agent.route.iter().rev().copied();
        let start = if agent.detached {
            ahead.next().map(CrowdStep::to)
        } else {
            None
        };
        let mut from = start.unwrap_or(agent.head);
        let legal = ahead.take(steps).all(|step| {
            let from = std::mem::replace(&mut from, step.to());
            self.graph.cost(grid, agent.profile, from, step).is_some()
        });
        if !legal {
            self.replace_broken_route(slot);
        } else if steps >= agent.route.len() {
            self.agents[slot].checked = self.edits;
        }
        legal
    }

    /// Whoever made a route makes the next: the game, or the crowd for the way back to a claimed tile.
    fn replace_broken_route(&mut self, slot: Slot) {
        let agent = &self.agents[slot];
        if agent.is_travelling() && !agent.is_displaced() {
            self.give_up_route(slot);
        } else {
            self.head_for(slot, agent.destination());
        }
    }

    /// Ends an order whose route is of no more use.
    pub(super) fn give_up_route(&mut self, slot: Slot) {
        match self.agents[slot].target {
            Some(target) => self.search_again(slot, target),
            None => self.fail_order(slot),
        }
    }

    pub(super) fn fail_order(&mut self, slot: Slot) {
        let target = self.agents[slot].target;
        self.drop_order(slot);
        (self.agents[slot].order, self.agents[slot].target) = (Order::Failed, target);
        self.claim_goal(slot);
        self.enlist(slot);
    }

    /// Replaces an agent's route with the bare tile that it is to reach. The way there is found when needed.
    pub(super) fn head_for(&mut self, slot: Slot, tile: NavPos) {
        self.leave_plan(slot);
        let agent = &mut self.agents[slot];
        agent.detached = tile != agent.head;
        agent.route.clear();
        agent
            .route
            .extend(agent.detached.then(|| CrowdStep::new(tile, false)));
        (agent.choices, agent.block) = (None, None);
        self.note_change(slot).rerouted = true;
        self.check_arrival(slot);
        self.enlist(slot);
    }

    /// Marks an agent as arrived if it stands on the tile that it has claimed.
    pub(super) fn check_arrival(&mut self, slot: Slot) {
        let agent = &mut self.agents[slot];
        if agent.steps.is_empty()
            && agent.route.is_empty()
            && agent.claim == Claim::Held(agent.head)
        {
            (agent.arrived, agent.waiting, agent.block) = (true, false, None);
            (agent.route, agent.delays.nearest) = (Vec::new(), 0);
            (agent.right_of_way, agent.urgency) = (0, 0);
            self.uncount_route(slot);
            self.note_change(slot);
        }
    }
}
