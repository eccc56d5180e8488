//! The last resort for a jam: a search over the joint moves of the few agents in it.
//!
//! It begins only when none of them has got nearer to its goal for some time, since pushing and swapping do
//! better wherever they work at all. Each attempt that leads to no progress takes on more tiles and agents.

mod exchange;
mod plans;
mod puzzle;
mod window;

pub(super) use plans::Plans;

use puzzle::{Outcome, Puzzle};
use window::{Effort, Window};

use super::Crowd;
use super::agent::{Cause, Slot};
use super::jobs::Task;
use crate::NavGrid;

/// The steps that an agent loses with no progress before it suspects a jam.
const PATIENCE: f32 = 10.0;
/// The same, for one that waits to change places.
const EXCHANGE_PATIENCE: f32 = 2.0;
/// The steps after which an agent that outranks all round it acts, even though they are making progress.
const STARVING: f32 = 64.0;
/// The attempts after which an agent is blocked, though nothing has proved that there is no way.
const MOST_ATTEMPTS: u8 = 8;

const EFFORTS: [Effort; 4] = [
    Effort {
        tiles: 32,
        agents: 8,
        table_entries: 30_000,
        nodes: 10_000,
    },
    Effort {
        tiles: 64,
        agents: 12,
        table_entries: 150_000,
        nodes: 30_000,
    },
    Effort {
        tiles: 128,
        agents: 16,
        table_entries: 500_000,
        nodes: 100_000,
    },
    Effort {
        tiles: 256,
        agents: 16,
        table_entries: 1_000_000,
        nodes: 200_000,
    },
];

#[derive(Clone, Debug)]
pub(super) struct JointSearch {
    pub(super) plan: u64,
    window: Window,
    puzzle: Puzzle,
    /// This is the last attempt, so its failure is final.
    last: bool,
    /// The pieces that cannot reach their goals, each with the piece that is most in its way.
    losers: Vec<(usize, usize)>,
    /// Each piece's goal, until it has been given back. That happens only once, so that the search ends.
    goals: Vec<Option<puzzle::Tile>>,
}

impl JointSearch {
    /// Lets a piece end anywhere. Those that had lost to it may now have a way.
    fn drop_goal(&mut self, piece: usize) {
        self.puzzle.set_goal(piece, None);
        self.losers.retain(|&(loser, rival)| {
            let goal = self.goals[loser].take_if(|_| rival == piece && loser != piece);
            if goal.is_some() {
                self.puzzle.set_goal(loser, goal);
            }
            goal.is_none()
        });
    }
}

/// How much an agent's goal counts when not all can be reached. The least is dropped first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stake {
    /// Any tile will do.
    Flexible,
    /// The goal is only a tile on its way.
    Passing,
    Travelling,
    Arrived,
}

impl Crowd {
    pub(super) fn check_for_jam(&mut self, slot: Slot) {
        let delays = &self.agents[slot].delays;
        let wait = if self.awaits_exchange(slot) {
            EXCHANGE_PATIENCE
        } else {
            PATIENCE
        };
        if delays.stall >= wait + delays.patience {
            self.queue_job(slot, Task::Joint);
        }
    }

    pub(super) fn begin_joint_search(&mut self, grid: &NavGrid, slot: Slot) -> Option<JointSearch> {
        if self.awaits_exchange(slot) {
            self.retry_exchange(grid, slot);
            return None;
        }
        // To move its leader would give it a new goal, and then the old one again, for ever.
        if self.is_held_up_by_leader(slot) {
            self.settle_here(slot);
            return None;
        }
        let agent = &mut self.agents[slot];
        let woken = agent.block.is_some_and(|block| block.cause == Cause::Jam);
        agent.woken_in_plan |= woken && agent.in_plan;
        if agent.in_plan
            || agent.is_immobile()
            || (!woken && (agent.is_resting() || agent.delays.stall < PATIENCE))
        {
            return None;
        }
        let attempts = if woken {
            MOST_ATTEMPTS - 1
        } else {
            agent.delays.attempts
        };
        agent.delays.patience = agent.delays.stall;
        let effort = EFFORTS[usize::from(attempts).min(EFFORTS.len() - 1)];
        let window = self.window(grid, slot, effort);
        if !woken && !self.is_jammed(&window) {
            return None;
        }
        if attempts >= MOST_ATTEMPTS {
            self.concede(slot, &[&window.members[1..], &window.fixed].concat());
            return None;
        }
        // One that is blocked may look again at every move of the others, and must not put off their own searches.
        for &member in window.members.iter().filter(|_| !woken) {
            let delays = &mut self.agents[member].delays;
            delays.patience = delays.stall + PATIENCE * f32::from(attempts);
        }
        self.agents[slot].delays.attempts = attempts + u8::from(!woken);
        // A corner of a great pack has no room to solve anything in, and to freeze it holds up the rest.
        let is_packed = window.tiles.len() < window.members.len() * 3 / 2;
        // Nor does a window that has been tried before, and ends short of the goal, get an agent into a pack.
        if (is_packed || attempts > 0) && !window.complete && !woken {
            let is_planned = self.plan_exchange(grid, &window.members);
            if is_planned || is_packed {
                return None;
            }
        }
        let pieces = self.pieces(grid, &window);
        let nodes = if window.complete {
            EFFORTS[EFFORTS.len() - 1].nodes
        } else {
            effort.nodes
        };
        Some(JointSearch {
            plan: self.open_plan(&window.members, &window.tiles),
            goals: pieces.iter().map(|piece| piece.goal).collect(),
            puzzle: Puzzle::new(window.tiles.clone(), pieces, nodes),
            window,
            last: attempts + 1 >= MOST_ATTEMPTS,
            losers: Vec::new(),
        })
    }

    fn is_held_up_by_leader(&self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        let is_leader =
            |other| agent.leader == Some(self.id(other)) && self.agents[other].is_resting();
        !agent.in_plan
            && agent.is_flexible()
            && agent
                .next()
                .is_some_and(|next| self.occupants_under(slot, next.to()).any(is_leader))
    }

    /// Whether the agents in a window are stuck, and not merely in a slow queue.
    fn is_jammed(&self, window: &Window) -> bool {
        let (slot, others) = (window.members[0], &window.members[1..]);
        let agent = &self.agents[slot];
        let advances = |&other: &Slot| {
            // To keep up with a leader that is itself in the jam is no progress.
            let leader = self.agents[other]
                .leader
                .and_then(|leader| self.slot(leader));
            self.steps_since(other, self.agents[other].delays.advanced_at) < PATIENCE
                && leader.is_none_or(|leader| !window.members.contains(&leader))
        };
        let is_slow = |&other: &Slot| {
            !self.agents[other].steps.is_empty()
                && self.steps_since(slot, self.agents[other].granted_at) > PATIENCE / 2.0
        };
        let outranks = |&other: &Slot| agent.rank(slot) < self.agents[other].rank(other);
        !others.iter().any(is_slow)
            && (!others.iter().any(advances)
                || (agent.delays.stall >= STARVING
                    && agent.delays.attempts < 4
                    && others.iter().all(outranks)))
    }

    /// Returns whether the search is over.
    pub(super) fn advance_joint_search(&mut self, slot: Slot, search: &mut JointSearch) -> bool {
        if !self.plans.contains(search.plan) {
            return true;
        }
        let Some(outcome) = search.puzzle.advance(&mut self.budget) else {
            return false;
        };
        let pieces = &search.puzzle.pieces;
        let stake = |piece: usize| self.stake(search, piece);
        let weight = |&piece: &usize| {
            let member = search.window.members[piece];
            let in_place = pieces[piece].goal == Some(pieces[piece].start);
            (
                stake(piece),
                in_place,
                std::cmp::Reverse(self.agents[member].rank(member)),
            )
        };
        let has_goal = |&piece: &usize| pieces[piece].goal.is_some();
        let (loser, rival) = match outcome {
            Outcome::Solved(moves) => {
                self.adopt_solution(slot, search, &moves);
                return true;
            }
            Outcome::Opposed(a, b) => {
                let loser = [a, b].into_iter().filter(has_goal).min_by_key(weight);
                (loser, Some(if loser == Some(a) { b } else { a }))
            }
            Outcome::Impossible | Outcome::GaveUp => {
                ((0..pieces.len()).filter(has_goal).min_by_key(weight), None)
            }
        };
        let proved = search.window.complete && outcome != Outcome::GaveUp;
        // A search that gave up would most likely do so again with one goal fewer.
        let loser = match loser {
            Some(loser)
                if proved
                    || (loser > 0
                        && stake(loser) < Stake::Travelling
                        && outcome != Outcome::GaveUp) =>
            {
                loser
            }
            _ if search.last
                || (stake(0) == Stake::Flexible && self.agents[slot].delays.attempts > 3) =>
            {
                search.losers = vec![(0, rival.filter(|&rival| rival > 0).or(loser).unwrap_or(0))];
                self.adopt_solution(slot, search, &[]);
                return true;
            }
            _ => {
                self.dissolve_plan(search.plan);
                return true;
            }
        };
        if (proved || search.last) && (stake(loser) != Stake::Passing || loser == 0) {
            search.losers.push((loser, rival.unwrap_or(loser)));
        }
        // To move the others for one that stays blocked would only make it look again.
        if loser == 0 && self.agents[slot].block.is_some() {
            search.losers.retain(|&(loser, _)| loser == 0);
            self.adopt_solution(slot, search, &[]);
            return true;
        }
        search.drop_goal(loser);
        false
    }

    fn stake(&self, search: &JointSearch, piece: usize) -> Stake {
        let agent = &self.agents[search.window.members[piece]];
        let goal = search.puzzle.pieces[piece]
            .goal
            .map(|goal| search.window.tiles[usize::from(goal)]);
        if agent.is_flexible() {
            Stake::Flexible
        } else if piece > 0 && (goal != Some(agent.destination()) || agent.leader.is_some()) {
            Stake::Passing
        } else if agent.arrived && agent.block.is_none() {
            Stake::Arrived
        } else {
            Stake::Travelling
        }
    }

    fn adopt_solution(
        &mut self,
        slot: Slot,
        search: &JointSearch,
        moves: &[(usize, puzzle::Tile)],
    ) {
        let Window {
            members,
            tiles,
            fixed,
            ..
        } = &search.window;
        let moves = moves
            .iter()
            .map(|&(piece, tile)| (members[piece], tiles[usize::from(tile)]))
            .collect();
        let with_others = |&(loser, rival): &(usize, usize)| {
            let in_front = self.agents[members[loser]]
                .ahead()
                .take(tiles.len())
                .find_map(|tile| self.occupants_under(members[loser], tile).next());
            let named = if rival == loser {
                in_front
            } else {
                Some(members[rival])
            };
            let others = named.iter().chain(members).chain(fixed).copied();
            (
                members[loser],
                others.filter(|&other| other != members[loser]).collect(),
            )
        };
        let losers = search.losers.iter().map(with_others).collect();
        if search.losers.iter().all(|&(loser, _)| loser != 0) && self.agents[slot].block.is_some() {
            self.agents[slot].delays.attempts = MOST_ATTEMPTS / 2;
            self.unblock(slot);
        }
        self.start_plan(search.plan, moves, losers);
    }
}
