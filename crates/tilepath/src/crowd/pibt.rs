//! Priority inheritance with backtracking (PIBT: Okumura, Machida, Défago and Tamura, 2019).
//!
//! An agent tries its choices from the best down. One that is in the way inherits its priority and must
//! move first; if it cannot, the next choice is tried. Chains of pushes run to hundreds, hence the explicit stack.

use super::agent::{Rank, Slot};
use super::reservations::Conflict;
use super::turn::Turn;
use super::{Crowd, CrowdStep, geometry};
use crate::NavGrid;

/// The steps for which an agent looks about it after meeting another.
const WARY_STEPS: u8 = 3;
/// The steps of pushing in vain after which an agent goes to the back of the queue.
const FAILED_PUSHES: f32 = 8.0;
/// The steps for which one that holds its ground may stand before others go round it.
const STANDING: f32 = 3.0;
/// The steps of rest after which an agent's earlier delays are forgotten.
const RESTED: f32 = 24.0;
/// The work by which a chain of pushes may overrun the budget.
const OVERRUN: i64 = 500;
/// The steps without progress after which an agent shoves those ahead of it out of their queue.
const POLITE_STEPS: f32 = 32.0;
/// The steps for which one that is nearly home waits for others to move by themselves.
const PATIENT_STEPS: f32 = 8.0;
/// An agent waits for its best step rather than take one that is worse by this many steps.
const WORSE_THAN_WAITING: f32 = 1.0;
/// The same, for one that is pushed from behind in a queue.
const WORSE_THAN_QUEUEING: f32 = 0.5;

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
        } else if agent.precedence.holds_ground {
            agent.is_resting()
                || (agent.steps.is_empty() && self.steps_since(other, agent.granted_at) > STANDING)
        } else {
            !(agent.precedence).yields_to(self.agents[slot].precedence, agent.is_resting())
                && agent.leader != Some(self.id(slot))
        }
    }

    /// Whether `pusher`, with the priority of `root`, may make `other` take a step now.
    pub(super) fn may_push(&self, root: Slot, pusher: Slot, other: Slot) -> bool {
        let agent = &self.agents[other];
        if agent.round == self.round
            || agent.precedence.holds_ground
            || agent.in_plan
            || self.is_fixed(pusher, other)
            || self.agents[root].leader == Some(self.id(other))
            || self.has_goal_of(other, root)
        {
            return false;
        }
        // Steps granted far ahead would bind it to moves whose reason has passed.
        let ready = agent.steps.is_empty() || (!self.lockstep && self.has_asked_for_step(other));
        ready
            && (self.lockstep
                || agent.is_resting()
                || agent.steps.is_empty()
                || agent.leader == Some(self.id(root))
                || self.agents[root].rank(root) < agent.rank(other))
    }

    /// Runs one chain of pushes. Each step is granted once its tile is free, so the furthest comes first.
    pub(super) fn push(&mut self, grid: &NavGrid, root: Slot) -> Turn {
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
                    // The rankings are kept, so a chain that is cut short gets further the next time.
                    if self.budget <= -OVERRUN && !self.has_choices(other) {
                        self.scratch.stack.clear();
                        self.scratch.moves.clear();
                        return Turn::NoBudget;
                    }
                    pushed = true;
                    self.open_frame(grid, other);
                }
                Some(Conflict::Agent(other)) if self.queues_behind(root, other) => {
                    let moves = &mut self.scratch.moves;
                    moves.pop();
                    let worse = moves[frame.first..]
                        .partition_point(|found| found.score >= next.score + WORSE_THAN_QUEUEING);
                    moves.drain(frame.first..frame.first + worse);
                    self.agents[frame.slot].queued_at = self.clock;
                }
                Some(_) => _ = self.scratch.moves.pop(),
            }
        }
        let (pace, agent) = (self.pace(root).min(1.0), &mut self.agents[root]);
        if agent.moved_in == self.round {
            agent.delays.failed_pushes = 0.0;
        } else if pushed && agent.queued_at != self.clock {
            // Those that it is packing into a dead end may need it to give way.
            agent.delays.failed_pushes += pace;
            if agent.delays.failed_pushes >= FAILED_PUSHES {
                (agent.delays.failed_pushes, agent.since) = (0.0, self.clock);
            }
        }
        Turn::Taken
    }

    fn is_polite(&self, root: Slot) -> bool {
        self.agents[root].delays.stall < POLITE_STEPS
    }

    /// Whether the top frame's agent had better wait behind another than be shoved out of the queue.
    fn queues_behind(&self, root: Slot, other: Slot) -> bool {
        let (found, stack) = (&self.agents[other], &self.scratch.stack);
        let slot = stack[stack.len() - 1].slot;
        self.is_polite(root)
            && (!found.steps.is_empty() || found.queued_at == self.clock)
            && self.is_walking_away(slot, other)
            && stack
                .len()
                .checked_sub(2)
                .is_none_or(|below| self.goes_same_way(stack[below].slot, slot))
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
                    && agent.precedence.layers == self.agents[stack[0].slot].precedence.layers
            })
    }

    /// Puts an agent on the stack, with the moves that it is to try.
    fn open_frame(&mut self, grid: &NavGrid, slot: Slot) {
        let pusher = self.scratch.stack.last().map(|frame| frame.slot);
        // One that is pushed gets no turn of its own in this round.
        if pusher.is_some() && self.agents[slot].block.is_none() && self.must_yield_goal(slot) {
            self.claim_nearby_tile(grid, slot);
        }
        self.trade_with_next(slot);
        if !self.has_choices(slot) {
            self.rank_choices(grid, slot);
            if self.agents[slot].detached && self.join_route(grid, slot) {
                self.trade_with_next(slot);
                self.rank_choices(grid, slot);
            }
        }
        if pusher.is_some()
            && self.agents[slot].block.is_none()
            && (self.agents[slot].detached || self.is_obstructed(slot))
        {
            self.seek_detour(slot);
        }
        let queues = pusher.is_some_and(|pusher| {
            self.is_polite(self.scratch.stack[0].slot) && self.goes_same_way(pusher, slot)
        }) && self.must_queue(grid, slot, false);
        let frame = Frame {
            slot,
            first: self.scratch.moves.len(),
            partner: self.swap_partner(grid, slot),
        };
        (self.agents[slot].round, self.agents[slot].contested) = (self.round, WARY_STEPS);
        self.budget -= 3;
        if !queues {
            self.list_moves(frame, pusher);
        }
        self.scratch.stack.push(frame);
    }

    /// Lists the choices of a frame's agent that are better than to wait, the best last.
    fn list_moves(&mut self, frame: Frame, pusher: Option<Slot>) {
        let Frame {
            slot,
            first,
            partner,
        } = frame;
        let mut moves = std::mem::take(&mut self.scratch.moves);
        let agent = &self.agents[slot];
        let wanted = pusher
            .zip(moves.last())
            .map(|(pusher, last)| (last.step.to(), self.agents[pusher].size));
        let must_move = pusher.is_some() || partner.is_some() || agent.block.is_some();
        // The score of waiting, which a move must beat.
        let mut stay = f32::MAX;
        let choices = agent.choices.iter().flat_map(|choices| &choices.list);
        for (choice, found) in choices.enumerate() {
            let step = found.step;
            if wanted.is_some_and(|wanted| geometry::overlap(wanted, (step.to(), agent.size)))
                || self.is_contended_diagonal(slot, step)
            {
                continue;
            }
            let conflict = self.conflict(slot, step);
            let score = self.friction(slot, step, conflict, pusher.or(partner))
                + match partner {
                    // For a swap it backs away, and goes on only if it cannot.
                    Some(_) if agent.next() == Some(step) => 100.0,
                    Some(_) => f32::from(step.is_link()) + found.extra / 64.0,
                    None => found.extra,
                };
            if !must_move && self.is_worth_waiting_for(slot, step, conflict) {
                stay = stay.min(score);
            } else if conflict != Some(Conflict::Crossing)
                && (must_move || !self.disturbs_gathering(slot, step, conflict))
            {
                moves.push(Move {
                    step,
                    choice,
                    score,
                });
            }
        }
        moves[first..].sort_by(|a, b| b.score.total_cmp(&a.score));
        if let Some(best) = moves[first..].last().filter(|_| !must_move) {
            stay = stay.min(best.score + WORSE_THAN_WAITING);
        }
        let worse = moves[first..].partition_point(|found| found.score >= stay);
        moves.drain(first..first + worse);
        self.scratch.moves = moves;
    }

    /// Whether a step will soon be open with no push.
    fn is_worth_waiting_for(
        &self,
        slot: Slot,
        step: CrowdStep,
        conflict: Option<Conflict>,
    ) -> bool {
        let agent = &self.agents[slot];
        let is_nearly_home = !agent.is_travelling() || agent.is_displaced();
        match conflict {
            None => !agent.is_travelling() && self.is_in_anothers_way(slot, step),
            // In a pack, each push unsettles several who then push their own way back, and none ever rests.
            Some(Conflict::Agent(other)) => {
                self.is_passing(slot, other)
                    || self.awaits_exchange(slot)
                    || (is_nearly_home
                        && !self.lockstep
                        && self.is_patient(slot)
                        && self.will_make_way(slot, other))
            }
            Some(_) => false,
        }
    }

    /// Whether a step would leave an agent's route only to push one with which it could trade places.
    fn disturbs_gathering(&self, slot: Slot, step: CrowdStep, conflict: Option<Conflict>) -> bool {
        matches!(conflict, Some(Conflict::Agent(other)) if self.may_trade(slot, other))
            && self.agents[slot].next() != Some(step)
            && self.is_patient(slot)
    }

    fn is_patient(&self, slot: Slot) -> bool {
        self.steps_since(slot, self.agents[slot].granted_at) < PATIENT_STEPS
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
        self.note_passage(grid, slot, lost == 0.0);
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
                let delays = &mut agent.delays;
                (delays.stall, delays.patience) = (0.0, 0.0);
                (delays.attempts, delays.exchange_tries) = (0, 0);
            }
        }
    }
}
