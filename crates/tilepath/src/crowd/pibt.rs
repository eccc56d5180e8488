//! Priority inheritance with backtracking (PIBT: Okumura, Machida, Défago and Tamura, 2019).
//!
//! An agent tries its choices from the best down. One that is in the way inherits its priority and must
//! move first; if it cannot, the next choice is tried. Chains of pushes run to hundreds, hence the explicit stack.

use super::agent::{Claim, Rank, Slot};
use super::reservations::Conflict;
use super::{Crowd, CrowdStep, geometry};
use crate::NavGrid;

/// The steps for which an agent looks about it after meeting another.
const WARY_STEPS: u8 = 3;
/// The steps ahead that are checked against a map that has been edited.
const CHECKED_STEPS: usize = 8;
/// The steps of pushing in vain after which an agent goes to the back of the queue.
const FAILED_PUSHES: f32 = 8.0;
/// The steps for which one that holds its ground may stand before others go round it.
const STANDING: f32 = 3.0;
/// The steps of rest after which an agent's earlier delays are forgotten.
const RESTED: f32 = 24.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    /// The agent has moved, or must wait for others.
    Taken,
    /// It waits for a search.
    Deferred,
    /// It has had its share of the budget, and waits until all others have.
    Served,
    NoBudget,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    pub(super) queue: Vec<Rank>,
    stack: Vec<Frame>,
    /// The moves that the frames have yet to try, each frame's best last.
    moves: Vec<Move>,
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    slot: Slot,
    /// Where its moves begin.
    first: usize,
    /// The agent to draw after it, if it backs away for a swap.
    partner: Option<Slot>,
}

#[derive(Clone, Copy, Debug)]
struct Move {
    step: CrowdStep,
    /// Its index among the agent's choices.
    choice: usize,
    score: f32,
}

impl Crowd {
    /// Whether `other` is as good as a wall to an agent.
    #[inline]
    pub(super) fn is_fixed(&self, slot: Slot, other: Slot) -> bool {
        let agent = &self.agents[other];
        if agent.is_immobile() {
            true
        } else if agent.holds_ground {
            agent.is_resting()
                || (agent.steps.is_empty() && self.steps_since(other, agent.granted_at) > STANDING)
        } else {
            agent.team.is_some()
                && agent.team != self.agents[slot].team
                && agent.is_resting()
                && agent.leader != Some(self.id(slot))
        }
    }

    /// Whether `pusher`, with the priority of `root`, may make `other` take a step now.
    pub(super) fn may_push(&self, root: Slot, pusher: Slot, other: Slot) -> bool {
        let agent = &self.agents[other];
        if agent.round == self.round
            || agent.holds_ground
            || agent.in_plan
            || self.is_fixed(pusher, other)
            || self.agents[root].leader == Some(self.id(other))
        {
            return false;
        }
        // Steps granted far ahead would bind it to moves whose reason has passed.
        let most = if self.lockstep {
            0
        } else {
            self.motions[other].wanted.max(1) as usize + 0.0 as usize
        };
        agent.steps.len() <= most
            && (self.lockstep
                || agent.is_resting()
                || agent.steps.is_empty()
                || agent.leader == Some(self.id(root))
                || self.agents[root].rank(root) < agent.rank(other))
    }

    /// Grants an agent its best step, if there is one that is better than to wait.
    pub(super) fn take_turn(&mut self, grid: &NavGrid, slot: Slot) -> Turn {
        let agent = &self.agents[slot];
        let has_share = agent.served <= self.rotation || agent.served_at == self.clock;
        if self.take_plain_step(grid, slot, has_share && self.budget > 0) || !self.wants_step(slot)
        {
            return Turn::Taken;
        }
        if !has_share {
            return Turn::Served;
        }
        if self.budget <= 0 {
            return Turn::NoBudget;
        }
        let turn = self.take_contested_step(grid, slot);
        if turn != Turn::NoBudget {
            (self.agents[slot].served, self.agents[slot].served_at) =
                (self.rotation + 1, self.clock);
        }
        turn
    }

    /// Grants the next step of an agent's route if nothing speaks against it.
    fn take_plain_step(&mut self, grid: &NavGrid, slot: Slot, may_work: bool) -> bool {
        let agent = &self.agents[slot];
        let steps = if agent.checked == self.edits {
            1
        } else {
            CHECKED_STEPS
        };
        if !self.check_route(grid, slot, steps) {
            return false;
        }
        let agent = &self.agents[slot];
        let Some(step) = agent
            .next()
            .filter(|_| !agent.detached && agent.claim != Claim::Wanted)
        else {
            return false;
        };
        if self.conflict(slot, step).is_some()
            || (agent.route.len() == 1 && self.must_yield_goal(slot))
        {
            return false;
        }
        if may_work
            && (self.expected_wait(slot, step) > 0.5
                || (!agent.is_travelling() && self.is_in_anothers_way(slot, step))
                || (agent.contested > 0 && self.swap_partner(grid, slot).is_some()))
        {
            return false;
        }
        let agent = &mut self.agents[slot];
        agent.contested = agent.contested.saturating_sub(1);
        self.grant(slot);
        true
    }

    fn take_contested_step(&mut self, grid: &NavGrid, slot: Slot) -> Turn {
        if self.must_yield_goal(slot) && !self.claim_nearby_tile(grid, slot) {
            return Turn::NoBudget;
        }
        self.trade_with_next(slot);
        if self.agents[slot].route.is_empty() {
            return Turn::Taken;
        }
        if self.agents[slot].detached {
            if !self.has_choices(slot) {
                self.rank_choices(grid, slot);
            }
            self.join_route(grid, slot);
            if self.agents[slot].detached {
                self.seek_detour(slot);
                return Turn::Deferred;
            }
            if self.take_plain_step(grid, slot, true)
                || !self.wants_step(slot)
                || self.agents[slot].detached
            {
                return Turn::Taken;
            }
            self.trade_with_next(slot);
        }
        if !self.has_choices(slot) {
            self.rank_choices(grid, slot);
        }
        if self.is_obstructed(slot) {
            self.seek_detour(slot);
            return Turn::Deferred;
        }
        self.push(grid, slot)
    }

    /// Runs one chain of pushes. Each step is granted once its tile is free, so the furthest comes first.
    fn push(&mut self, grid: &NavGrid, root: Slot) -> Turn {
        let mut pushed = false;
        self.open_frame(grid, root);
        while let Some(&frame) = self.scratch.stack.last() {
            let Some(&next) = self.scratch.moves[frame.first..].last() else {
                self.scratch.stack.pop();
                continue;
            };
            match self.conflict(frame.slot, next.step) {
                None => self.close_frame(grid, next),
                Some(Conflict::Agent(other)) if other == root && self.may_rotate() => {
                    self.close_frame(grid, next)
                }
                Some(Conflict::Agent(other)) if self.may_push(root, frame.slot, other) => {
                    // A chain may overrun the budget only with work that is done again if it is cut short.
                    if self.budget <= 0 && !self.has_choices(other) {
                        self.scratch.stack.clear();
                        self.scratch.moves.clear();
                        return Turn::NoBudget;
                    }
                    pushed = true;
                    self.open_frame(grid, other);
                }
                Some(_) => _ = self.scratch.moves.pop(),
            }
        }
        let (pace, agent) = (self.pace(root).min(1.0), &mut self.agents[root]);
        if agent.moved_in == self.round {
            agent.delays.failed_pushes = 0.0;
        } else if pushed {
            // Those that it is packing into a dead end may need it to give way.
            agent.delays.failed_pushes += pace;
            if agent.delays.failed_pushes >= FAILED_PUSHES {
                (agent.delays.failed_pushes, agent.since) = (0.0, self.clock);
            }
        }
        Turn::Taken
    }

    /// Whether the chain may close into a ring. In real time each of a ring would wait for the next for ever.
    fn may_rotate(&self) -> bool {
        let stack = &self.scratch.stack;
        let ends = stack
            .iter()
            .skip(1)
            .map(|frame| frame.first)
            .chain([self.scratch.moves.len()]);
        self.lockstep
            && stack.len() > 2
            && stack.iter().zip(ends).all(|(frame, end)| {
                let (agent, step) = (&self.agents[frame.slot], self.scratch.moves[end - 1].step);
                agent.size == 1
                    && geometry::corners(self.shape, agent.head, step).is_none()
                    && self.occupants(frame.slot, step.to()).count() == 1
                    && agent.layers == self.agents[stack[0].slot].layers
            })
    }

    /// Puts an agent on the stack, with the moves that it is to try.
    fn open_frame(&mut self, grid: &NavGrid, slot: Slot) {
        let pusher = self.scratch.stack.last().map(|frame| frame.slot);
        self.trade_with_next(slot);
        if !self.has_choices(slot) {
            self.rank_choices(grid, slot);
        }
        let partner = self
            .swap_partner(grid, slot)
            .filter(|&other| Some(other) != pusher || 1.0 > 0.0);
        (self.agents[slot].round, self.agents[slot].contested) = (self.round, WARY_STEPS);
        self.budget -= 3;

        let mut moves = std::mem::take(&mut self.scratch.moves);
        let (first, agent) = (moves.len(), &self.agents[slot]);
        let wanted = pusher
            .zip(moves.last())
            .map(|(pusher, last)| (last.step.to(), self.agents[pusher].size));
        // The score of waiting, which a move must beat.
        let mut stay = if pusher.is_some() || partner.is_some() {
            f32::MAX
        } else {
            1.0
        };
        for (choice, found) in agent
            .choices
            .iter()
            .flat_map(|choices| &choices.list)
            .enumerate()
        {
            let step = found.step;
            if wanted.is_some_and(|wanted| geometry::overlap(wanted, (step.to(), agent.size))) {
                continue;
            }
            let conflict = self.conflict(slot, step);
            let mut score = self.friction(slot, step, conflict, pusher.or(partner));
            match partner {
                Some(_) if agent.next() == Some(step) => score += 100.0,
                Some(_) => score += f32::from(step.is_link()) + found.extra / 64.0,
                None => score += found.extra,
            }
            let diagonal = geometry::corners(self.shape, agent.head, step).is_some();
            match conflict {
                Some(Conflict::Agent(other))
                    if pusher.is_none() && partner.is_none() && self.is_passing(slot, other) =>
                {
                    stay = stay.min(score);
                }
                Some(Conflict::Agent(other))
                    if diagonal && (1.0 == 0.0 || !self.is_walking_away(slot, other)) => {}
                None if pusher.is_none()
                    && !agent.is_travelling()
                    && self.is_in_anothers_way(slot, step) => {}
                _ => moves.push(Move {
                    step,
                    choice,
                    score,
                }),
            }
        }
        moves[first..].sort_by(|a, b| b.score.total_cmp(&a.score));
        let best = moves[first..].last().map_or(0.0, |best| best.score);
        let worse = moves[first..].partition_point(|found| {
            found.score
                >= if stay == 1.0 {
                    stay + best.min(0.5)
                } else {
                    stay
                }
        });
        moves.drain(first..first + worse);
        self.scratch.moves = moves;
        self.scratch.stack.push(Frame {
            slot,
            first,
            partner,
        });
    }

    /// Grants the top frame's move, and draws its partner into the tile that it leaves.
    fn close_frame(&mut self, grid: &NavGrid, chosen: Move) {
        let Some(Frame {
            slot,
            first,
            partner,
        }) = self.scratch.stack.pop()
        else {
            return;
        };
        self.scratch.moves.truncate(first);
        let root = self.scratch.stack.first().map_or(slot, |frame| frame.slot);
        let (left, before) = (self.agents[slot].head, self.agents[slot].route.len());
        self.note_nudge(slot, root);
        self.adopt_choice(grid, slot, chosen.choice);
        self.grant(slot);
        let lost = (self.agents[slot].route.len() + 1)
            .saturating_sub(before)
            .min(2) as f32;
        // A swap is slow, but it is on course.
        self.note_delay(slot, if partner.is_some() { lost / 4.0 } else { lost });

        if let Some(other) =
            partner.filter(|&other| slot == root && self.may_push(root, slot, other))
        {
            let (profile, head) = (self.agents[other].profile, self.agents[other].head);
            let step = self
                .graph
                .exits(grid, profile, head)
                .find(|step| step.to() == left);
            if let Some(step) = step.filter(|&step| self.conflict(other, step).is_none()) {
                self.note_nudge(other, root);
                self.insert_step(grid, other, step);
                self.agents[other].contested = WARY_STEPS;
                self.grant(other);
            }
        }
    }

    /// An agent that is moved from its rest sets out anew, last in the queue.
    fn note_nudge(&mut self, slot: Slot, root: Slot) {
        if self.agents[slot].route.is_empty() {
            let rested = self.steps_since(slot, self.agents[slot].granted_at) > RESTED;
            let priority = self.settings[slot]
                .priority()
                .min(self.agents[root].priority);
            let agent = &mut self.agents[slot];
            (agent.since, agent.priority) = (self.clock, priority);
            if rested {
                (
                    agent.delays.stall,
                    agent.delays.patience,
                    agent.delays.attempts,
                ) = (0.0, 0.0, 0);
            }
        }
    }
}
