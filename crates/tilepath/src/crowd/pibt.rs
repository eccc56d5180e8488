//! Priority inheritance with backtracking (PIBT: Okumura, Machida, Défago and Tamura, 2019).
//!
//! An agent tries its choices, best first. An agent that is in the way inherits the pusher's priority and must move
//! first. If it cannot move, the pusher tries its next choice. A chain of pushes can be hundreds of agents long, so the
//! code uses an explicit stack.

use super::agent::Order;
use super::reservations::Conflict;
use super::turn::Turn;
use super::{Crowd, CrowdStep, Slot, geometry};
use crate::NavGrid;

/// The search steps by which a chain of pushes may overrun the budget. Without this, a small budget would finish no
/// chain.
const OVERRUN: i64 = 500;
/// An agent waits for its best step rather than take a step that is worse by this many steps. Dense crowds then take
/// half as long.
const WORSE_THAN_WAITING: f32 = 1.0;
/// The penalty for pushing another agent, in steps. It makes an agent prefer a free cell, and saves a tenth in a maze.
const PUSHING: f32 = 0.2;
/// The penalty for staying on the pusher's route, in steps. It saves 5% on dense maps.
const HINDERING: f32 = 0.6;

/// The agents of one chain of pushes, each pushed by the one before.
#[derive(Clone, Debug, Default)]
pub(super) struct Chain {
    /// Each agent, with the index of its first move.
    frames: Vec<(Slot, usize)>,
    /// The moves that the agents have not tried yet. Each agent's best move comes last.
    moves: Vec<Move>,
    /// Whether any of the agents has moved.
    has_moved: bool,
}

#[derive(Clone, Copy, Debug)]
struct Move {
    step: CrowdStep,
    /// The index of the move among the agent's choices.
    choice: usize,
    score: f32,
}

impl Crowd {
    /// Whether the agent in `slot` must treat `other` as a wall.
    #[inline]
    pub(super) fn is_fixed(&self, slot: Slot, other: Slot) -> bool {
        let agent = &self.agents[other];
        if self.reservations[other].is_immobile() {
            true
        } else if agent.precedence.holds_ground {
            agent.is_resting() || self.is_stalled(other)
        } else {
            !(agent.precedence).yields_to(self.agents[slot].precedence, agent.is_resting())
                && agent.leader != Some(self.id(slot))
        }
    }

    /// Whether `pusher`, with the priority of `root`, may make `other` take a step now.
    fn may_push(&self, root: Slot, pusher: Slot, other: Slot) -> bool {
        let (agent, granted) = (&self.agents[other], self.reservations[other].steps.len());
        // Steps that are granted far ahead would commit the agent to moves that are no longer needed.
        let is_ready = granted < self.reservations.requested(other).max(1);
        is_ready
            && agent.decided_in != self.round
            && !agent.precedence.holds_ground
            && !self.plans.has_member(other)
            && !self.is_fixed(pusher, other)
            && self.agents[root].leader != Some(self.id(other))
            && !self.has_goal_of(other, root)
            // An idle pusher would only be pushed back. If it can return to its cell at all, a joint plan gets it
            // there.
            && (self.agents[root].order == Order::Active || agent.is_flexible() || !agent.route.is_empty())
            && (agent.block.is_none() || self.agents[root].is_travelling())
            && (granted == 0
                || agent.is_resting()
                || agent.leader == Some(self.id(root))
                || self.agents[root].rank(root) < agent.rank(other))
    }

    /// Runs one chain of pushes. Each step is granted once its cell is free, so the last agent of the chain moves
    /// first.
    pub(super) fn push(&mut self, grid: &NavGrid, root: Slot) -> Turn {
        let mut chain = std::mem::take(&mut self.chain);
        let mut turn = Turn::Taken;
        chain.has_moved = false;
        self.extend_chain(grid, &mut chain, root);
        while let Some(&(slot, first)) = chain.frames.last() {
            let Some(&next) = chain.moves[first..].last() else {
                chain.frames.pop();
                continue;
            };
            match self.conflict(slot, next.step) {
                None => self.take_move(grid, &mut chain, next),
                Some(Conflict::Agent(other)) if other == root && self.may_rotate(&chain) => {
                    self.take_move(grid, &mut chain, next);
                }
                Some(Conflict::Agent(other)) if self.may_push(root, slot, other) => {
                    // The rankings are cached, so a chain that is interrupted gets further the next time.
                    if self.budget <= -OVERRUN && !self.has_choices(other) {
                        (turn, chain) = (Turn::NoBudget, Chain::default());
                    } else {
                        self.extend_chain(grid, &mut chain, other);
                    }
                }
                Some(_) => _ = chain.moves.pop(),
            }
        }
        self.chain = chain;
        turn
    }

    /// Whether the chain may close into a ring. In real time a ring would deadlock, as each agent waits for the next.
    fn may_rotate(&self, Chain { frames, moves, .. }: &Chain) -> bool {
        let ends = frames
            .iter()
            .skip(1)
            .map(|&(_, first)| first)
            .chain([moves.len()]);
        self.lockstep
            && frames.len() > 2
            && frames.iter().zip(ends).all(|(&(slot, _), end)| {
                let (track, step) = (&self.reservations[slot], moves[end - 1].step);
                track.size == 1
                    && geometry::corners(self.shape(), track.head, step).is_none()
                    && self.reservations.occupants(slot, step.to()).count() == 1
                    && track.layers == self.reservations[frames[0].0].layers
            })
    }

    /// Adds an agent to the chain, with those of its choices that are better than waiting.
    fn extend_chain(&mut self, grid: &NavGrid, chain: &mut Chain, slot: Slot) {
        let pusher = chain.frames.last().map(|&(pusher, _)| pusher);
        // A pushed agent gets no turn of its own in this round, so the work of its turn is done here.
        let acts_for_itself = pusher.is_some() && self.agents[slot].block.is_none();
        if acts_for_itself && self.must_yield_goal(slot) {
            self.claim_nearby_tile(grid, slot);
        }
        self.prepare_choices(grid, slot);
        if acts_for_itself && (self.agents[slot].route.is_detached() || self.is_obstructed(slot)) {
            self.seek_detour(slot);
        }
        if let Some(&(root, _)) = chain.frames.first() {
            let theirs = self.agents[root].trip.progress;
            self.agents[slot].note_disturbance(&theirs);
        }
        self.agents[slot].decided_in = self.round;
        self.budget -= 3;

        let (agent, size, first) = (
            &self.agents[slot],
            self.reservations[slot].size,
            chain.moves.len(),
        );
        let wanted = pusher
            .zip(chain.moves.last())
            .map(|(pusher, last)| (last.step.to(), self.reservations[pusher].size));
        chain.frames.push((slot, first));
        // The agent could not return past a pusher that will not make way for it later. A joint plan handles that case.
        let is_shut_in = agent.arrived
            && !agent.is_flexible()
            && pusher.is_some_and(|pusher| {
                !self.agents[pusher]
                    .precedence
                    .yields_to(agent.precedence, true)
            });
        let choices = agent.choices.iter().flat_map(|choices| choices.list());
        for (choice, (step, extra)) in choices.enumerate() {
            let conflict = self.conflict(slot, step);
            if conflict == Some(Conflict::Crossing)
                || wanted.is_some_and(|wanted| geometry::overlap(wanted, (step.to(), size)))
                || self.is_contended_diagonal(slot, step)
                || is_shut_in && self.hinders(slot, step, pusher)
            {
                continue;
            }
            let score = extra
                + f32::from(conflict.is_some()) * PUSHING
                + self.hindrance(slot, step, pusher);
            chain.moves.push(Move {
                step,
                choice,
                score,
            });
        }
        chain.moves[first..].sort_by(|a, b| b.score.total_cmp(&a.score));
        if let Some(best) = chain.moves[first..]
            .last()
            .filter(|_| pusher.is_none() && agent.block.is_none())
        {
            let stay = best.score + WORSE_THAN_WAITING;
            let worse = chain.moves[first..].partition_point(|found| found.score >= stay);
            chain.moves.drain(first..first + worse);
        }
    }

    /// Whether a step would keep an agent in its pusher's way.
    fn hinders(&self, slot: Slot, step: CrowdStep, pusher: Option<Slot>) -> bool {
        pusher.is_some_and(|pusher| {
            let (size, footprint) = (
                self.reservations[pusher].size,
                (step.to(), self.reservations[slot].size),
            );
            (self.agents[pusher].route.tiles().take(2 + size as usize))
                .any(|tile| geometry::overlap((tile, size), footprint))
        })
    }

    /// The penalty, in steps, for a step that keeps an agent in its pusher's way or behind a slower agent.
    fn hindrance(&self, slot: Slot, step: CrowdStep, pusher: Option<Slot>) -> f32 {
        let (agent, hinders) = (&self.agents[slot], self.hinders(slot, step, pusher));
        // Ties must not be broken the same way every time, or two agents could mirror each other.
        let seed = [
            self.clock,
            slot as u64,
            step.to().x as u64,
            step.to().y as u64,
        ];
        let noise = seed.iter().fold(0_u64, |hash, part| {
            (hash.rotate_left(23) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        f32::from(hinders) * HINDERING
            + f32::from(self.is_behind_slower(slot, step)) * WORSE_THAN_WAITING
            + f32::from(agent.route.next() != Some(step)) * (1.0 + (noise >> 56) as f32) / 8192.0
    }

    /// Grants the last agent of the chain its move.
    fn take_move(&mut self, grid: &NavGrid, chain: &mut Chain, chosen: Move) {
        let Some((slot, first)) = chain.frames.pop() else {
            return;
        };
        chain.moves.truncate(first);
        let has_pushed = std::mem::replace(&mut chain.has_moved, true) && chain.frames.is_empty();
        let (before, mark) = (
            self.agents[slot].route.len(),
            self.agents[slot].trip.progress.mark(),
        );
        if before == 0 && !self.agents[slot].is_travelling() {
            self.agents[slot].trip.began.0 = self.clock;
        }
        self.adopt_choice(grid, slot, chosen.choice);
        self.grant(slot);
        if self.agents[slot].route.len() >= before {
            // Otherwise a line of agents that is pushed out of a tunnel would count as stuck all the way back in.
            let is_forgiven = |&&(root, _): &&(Slot, usize)| {
                let (own, theirs) = (&self.agents[slot], &self.agents[root]);
                own.is_travelling()
                    && theirs.trip.progress.delay() < 1.0
                    && theirs.rank(root) < own.rank(slot)
            };
            if chain.frames.first().filter(is_forgiven).is_some() {
                let agent = &mut self.agents[slot];
                agent.trip.progress.forgive(agent.route.len() as u32);
            }
            self.lose_time(slot, 1.0);
        } else if has_pushed && self.agents[slot].route.len() as u32 >= mark {
            // The agent has only regained lost ground. If that cost no time, two agents could push each other back and
            // forth and their standstill would never grow.
            self.lose_time(slot, 1.0);
        }
    }
}
