//! Giving agents routes, and ending them.

use std::cmp::Reverse;

use super::agent::{Claim, Order, Trip};
use super::itinerary::Itinerary;
use super::jobs::Task;
use super::{Crowd, CrowdAgentId, Slot};
use crate::{NavGoal, NavPos, Progress};

impl Crowd {
    /// Sends an agent to the cell `target`. The crowd finds the route, and searches again if a map edit breaks it.
    ///
    /// If several agents are sent to the same cell, the first to arrive gets it. The others rest on the nearest free
    /// cells. The call does nothing if the agent is already on its way to `target`.
    pub fn send(&mut self, id: CrowdAgentId, target: NavPos) {
        if let Some(slot) = self.slot(id) {
            let agent = &self.agents[slot];
            if agent.target != Some(target) || !agent.is_travelling() {
                self.search_again(slot, target);
            }
        }
    }

    /// Gives an agent a route that you have found. Pass the `tiles` and `link_steps` of a [`Route`](crate::Route).
    ///
    /// The agent keeps its granted steps, and joins the route from where they end. If a map edit breaks the route, the
    /// agent's state becomes [`NoRoute`](super::CrowdState::NoRoute). An empty `tiles` has the effect of
    /// [`clear_route`](Self::clear_route).
    pub fn set_route(&mut self, id: CrowdAgentId, tiles: &[NavPos], link_steps: &[usize]) {
        if let Some(slot) = self.slot(id) {
            self.adopt_route(slot, None, tiles, link_steps);
        }
    }

    /// Makes an agent follow `leader`. This is like [`set_route`](Self::set_route), for a route that ends on the
    /// leader's cell.
    ///
    /// The agent stops beside that cell, and makes way for its leader. Call this again as the leader moves.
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

    /// Tells the crowd which goals an agent's route was [found for](crate::Search::to_goals). The goals apply until the
    /// agent gets another route.
    ///
    /// If another agent has taken the end of the route, this agent rests on a nearby free cell that also meets one of
    /// the goals, and its state is `Arrived`. If there is no such cell, the agent rests nearby, and moves to such a
    /// cell when one becomes free.
    pub fn set_goals(&mut self, id: CrowdAgentId, goals: &[NavGoal]) {
        if let Some(slot) = self.slot(id)
            && self.agents[slot].shapes.as_deref().unwrap_or_default() != goals
        {
            let agent = &mut self.agents[slot];
            agent.shapes = (!goals.is_empty()).then(|| goals.into());
            self.seek_place(slot);
        }
    }

    /// Cancels an agent's order, and leaves the agent idle where its granted steps end.
    ///
    /// If another agent nudges it off that cell, it returns there.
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

    /// Makes an agent idle. Its head becomes its goal, but it does not claim that cell yet.
    pub(super) fn drop_order(&mut self, slot: Slot) {
        self.leave_plan(slot);
        // Only the end of an order resets `step_ups`. If a nudge did so too, a left-over agent and the agents that it
        // nudges would never come to rest.
        if self.agents[slot].order == Order::Active {
            for waiter in self.agents[slot].waiters.clone() {
                if let Some(waiter) = self.slot(waiter) {
                    self.agents[waiter].step_ups = 0;
                }
            }
        }
        self.wake_waiters(slot);
        self.clear_order(slot);
    }

    fn clear_order(&mut self, slot: Slot) {
        self.release_claim(slot);
        self.traffic.uncount(self.shape(), slot);
        let (head, agent) = (self.head(slot), &mut self.agents[slot]);
        if agent.order == Order::Active {
            agent.trip.left = agent.route.len() + self.reservations[slot].steps.len();
        }
        (agent.order, agent.version) = (Order::None, agent.version.wrapping_add(1));
        (agent.target, agent.leader, agent.block, agent.choices) = (None, None, None, None);
        (agent.arrived, agent.waiting, agent.falls_short) = (false, false, false);
        (agent.step_ups, agent.had_goal) = (0, false);
        (agent.route, agent.goal, agent.shapes) = (Itinerary::default(), head, None);
        self.note_change(slot);
    }

    pub(super) fn search_again(&mut self, slot: Slot, target: NavPos) {
        self.drop_order(slot);
        (self.agents[slot].order, self.agents[slot].target) = (Order::Searching, Some(target));
        self.queue_job(slot, Task::Route);
    }

    pub(super) fn adopt_route(
        &mut self,
        slot: Slot,
        leader: Option<CrowdAgentId>,
        tiles: &[NavPos],
        links: &[usize],
    ) {
        let Some(&goal) = tiles
            .last()
            .filter(|_| self.reservations[slot].held.is_empty())
        else {
            return self.clear_route(self.id(slot));
        };
        let agent = &self.agents[slot];
        let follows_on = leader.is_some() && agent.leader == leader;
        if agent.order == Order::Active
            && (follows_on || agent.leader == leader && agent.goal == goal)
        {
            // The agent's joint plan is still valid, and nothing has changed for the agents that it blocks.
            self.clear_order(slot);
        } else {
            self.drop_order(slot);
        }
        // A follower's progress is not reset if its leader has moved only because it was pushed.
        let is_lost = |leader: Slot| self.agents[leader].trip.progress.delay() > 0.0;
        let follows_in_vain = follows_on
            && leader
                .and_then(|leader| self.slot(leader))
                .is_some_and(is_lost);
        let route = Itinerary::new(self.shape(), self.head(slot), tiles, links);
        let (left, agent) = (route.len(), &mut self.agents[slot]);
        // A paused trip resumes within a step of where it stopped. Anything else is a new trip.
        if !(agent.trip.goal == Some(goal) && left <= agent.trip.left + 2 || follows_in_vain) {
            // A follower must not go to the back of the queue whenever its leader moves.
            let began = if follows_on {
                agent.trip.began
            } else {
                (self.clock, Reverse(left as u32))
            };
            agent.trip = Trip {
                began,
                progress: Progress::new(left as u32),
                ..Trip::default()
            };
        }
        (agent.order, agent.leader, agent.goal, agent.trip.goal) =
            (Order::Active, leader, goal, Some(goal));
        (agent.route, agent.checked) = (route, self.edits);
        self.reservations.hurry(slot);
        if self.traffic.note_order(slot) {
            self.queue_job(slot, Task::Replan);
        }
        self.review(slot);
    }

    /// Ends an order whose route is no longer usable. If the crowd found that route, it searches again.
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

    /// Replaces an agent's route with only a destination. The steps that lead there are found when they are needed.
    pub(super) fn head_for(&mut self, slot: Slot, tile: NavPos) {
        self.leave_plan(slot);
        let (head, agent) = (self.head(slot), &mut self.agents[slot]);
        (agent.route, agent.choices, agent.block) = (Itinerary::towards(head, tile), None, None);
        self.note_change(slot).rerouted = true;
        self.review(slot);
    }

    /// Reacts to a change of an agent's route or steps: the agent claims its goal, arrives, or requests a step.
    pub(super) fn review(&mut self, slot: Slot) {
        self.claim_goal(slot);
        self.check_arrival(slot);
        self.enlist(slot);
    }

    /// Marks an agent as arrived if it stands on the tile that it has claimed.
    pub(super) fn check_arrival(&mut self, slot: Slot) {
        let (agent, track) = (&mut self.agents[slot], &self.reservations[slot]);
        if track.steps.is_empty()
            && agent.route.is_empty()
            && agent.claim == Claim::Held(track.head)
        {
            (agent.arrived, agent.waiting, agent.block, agent.route) =
                (true, false, None, Itinerary::default());
            agent.had_goal |= agent.order == Order::Active && track.head == agent.goal;
            self.traffic.uncount(self.shape(), slot);
            self.note_change(slot);
            self.seek_place(slot);
        }
    }
}
