//! The fallback for an agent that makes no progress by pushing: a plan of joint moves, or a proof that no plan exists.
//!
//! A plan brings one agent, its *owner*, further along its route. Every agent that was on its goal ends there again. On
//! two-way ground every move can be undone. So no plan spoils a solution, and if there is a solution for all agents,
//! there is a plan for each agent.
//!
//! | Module | Job |
//! |---|---|
//! | `window` | cuts the cells and agents round the owner out of the map. The window doubles until it contains a plan |
//! | `puzzle` | searches every joint position in a window |
//! | `exchange` | builds a plan by push and swap, for packs and corridors that are too large to search |
//! | `plans` | grants the moves of a plan |

mod exchange;
mod plans;
mod puzzle;
mod window;

pub(super) use plans::Plans;

use plans::PlanId;
use puzzle::{Outcome, Puzzle};
use window::Window;

use super::agent::Cause;
use super::jobs::Task;
use super::{Crowd, Slot};
use crate::NavGrid;

/// The number of failed plans after which an agent is blocked. Only the game or a map edit can make a plan fail.
const MOST_PLANS: u8 = 16;
/// A search times out after this many updates, as its members stand still meanwhile. Only a small budget reaches this
/// limit.
const MOST_UPDATES: u64 = 256;

#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct JointSearch {
    plan: PlanId,
    /// The update in which the search of the first window began.
    began: u64,
    window: Window,
    puzzle: Puzzle,
    /// The pieces whose goals the plan need not reach, the least important last.
    optional: Vec<usize>,
}

impl JointSearch {
    pub fn plan(&self) -> PlanId {
        self.plan
    }
}

impl Crowd {
    pub(super) fn begin_joint_search(&mut self, grid: &NavGrid, slot: Slot) -> Option<JointSearch> {
        let is_interrupted = std::mem::take(&mut self.agents[slot].trip.is_interrupted);
        let agent = &self.agents[slot];
        let is_woken = agent.is_blocked_by(Cause::Jam)
            || is_interrupted
                && self.is_stalled(slot)
                && !agent.is_resting()
                && !agent.route.is_detached();
        if is_woken && agent.route.is_empty() {
            self.unblock(slot);
            return None;
        }
        if self.plans.has_member(slot) || self.reservations[slot].is_immobile() {
            self.try_later(slot);
            return None;
        }
        let is_held_up = !agent.is_resting()
            && !agent.route.is_empty()
            && !agent.route.is_detached()
            && (self.is_stalled(slot) || self.is_starving(slot));
        // A queue in front of an immovable agent is not a jam, and the detour round it may be long.
        if !is_woken && (!is_held_up || self.is_obstructed(slot)) {
            return None;
        }
        let window = self.window(grid, slot, 0);
        let is_moving = |other: Slot| self.is_under_way(other) && !self.is_stalled(other);
        // Pushing untangles most of a pack sooner than plans would, unless the pack is in a corridor.
        let is_pack = window.is_crowded()
            && !self
                .graph
                .is_narrow(grid, self.agents[slot].profile, self.head(slot));
        let is_early = (is_pack || self.reservations.is_stacked(slot)) && !self.is_jammed(slot);
        let outranks = |other: Slot| {
            self.agents[slot].rank(slot) < self.agents[other].rank(other)
                || self.agents[other].is_resting()
        };
        let is_due = self.is_jammed(slot)
            || self.is_stalled(slot) && !window.others().any(is_moving)
            || !window.is_crowded() && window.others().all(outranks) && self.is_starving(slot);
        if !is_woken && (is_early || !is_due) {
            return None;
        }
        if self.agents[slot].trip.plans >= MOST_PLANS || self.keeps_to_route(slot) {
            self.concede(slot, &window, None);
            return None;
        }
        if is_pack && self.try_exchange(grid, slot) {
            return None;
        }
        self.search_window(grid, slot, window)
    }

    fn search_window(&mut self, grid: &NavGrid, slot: Slot, window: Window) -> Option<JointSearch> {
        let Some((puzzle, optional)) = self.puzzle(grid, &window) else {
            return self.widen_search(grid, slot, &window, None);
        };
        let tiles = window
            .tiles()
            .iter()
            .flat_map(|&tile| window.members().iter().map(move |&member| (member, tile)));
        let plan = self.plans.open(&self.reservations, window.members(), tiles);
        Some(JointSearch {
            plan,
            began: self.clock,
            window,
            puzzle,
            optional,
        })
    }

    /// Returns whether the search is over.
    pub(super) fn advance_joint_search(
        &mut self,
        grid: &NavGrid,
        slot: Slot,
        search: &mut JointSearch,
    ) -> bool {
        if !self.plans.contains(search.plan) {
            self.try_later(slot);
            return true;
        }
        if self.clock - search.began > MOST_UPDATES {
            self.dissolve_plan(search.plan);
            self.agents[slot].trip.plans = MOST_PLANS;
            self.concede(slot, &search.window, None);
            return true;
        }
        let Some(outcome) = search.puzzle.advance(&mut self.budget) else {
            // Under a small budget the search is most of the time that is lost.
            for &member in search.window.members() {
                if !self.agents[member].is_resting() {
                    self.lose_time(member, self.pace(member) / 2.0);
                }
            }
            return false;
        };
        let optional = &mut search.optional;
        let dropped = match outcome {
            Outcome::Solved(ref moves) => {
                let (members, tiles) = (search.window.members(), search.window.tiles());
                let moves = moves
                    .iter()
                    .map(|&(piece, tile)| (members[piece], tiles[usize::from(tile)]));
                self.start_plan(slot, search.plan, moves.collect());
                return true;
            }
            Outcome::Opposed(a, b) => Vec::from_iter(
                optional
                    .iter()
                    .rposition(|&piece| piece == a || piece == b)
                    .map(|index| optional.remove(index)),
            ),
            Outcome::Impossible => Vec::from_iter(optional.pop()),
            // A search that gave up would most likely do so again with one goal fewer.
            Outcome::GaveUp => std::mem::take(optional),
        };
        if !dropped.is_empty() {
            search.puzzle.drop_goals(&dropped);
            return false;
        }
        self.dissolve_plan(search.plan);
        let next = self.widen_search(grid, slot, &search.window, Some(outcome));
        next.map(|next| {
            *search = JointSearch {
                began: search.began,
                ..next
            }
        })
        .is_none()
    }

    /// Continues after a window was found to contain no plan. `outcome` is `None` if the window contained no goal for
    /// its owner.
    fn widen_search(
        &mut self,
        grid: &NavGrid,
        slot: Slot,
        window: &Window,
        outcome: Option<Outcome>,
    ) -> Option<JointSearch> {
        let is_proved = window.is_complete()
            && !self.has_unused_moves(window)
            && outcome != Some(Outcome::GaveUp);
        if window.is_busy() {
            self.try_later(slot);
        } else if is_proved || window.level() != 1 || !self.try_exchange(grid, slot) {
            if let Some(level) = window.next_level().filter(|_| !is_proved) {
                let window = self.window(grid, slot, level);
                return self.search_window(grid, slot, window);
            }
            let rival = match outcome {
                Some(Outcome::Opposed(0, other)) if other > 0 => Some(window.members()[other]),
                _ => None,
            };
            self.concede(slot, window, rival);
        }
        None
    }

    /// Queues the search again for a blocked agent, which gets no turns in which it could request a plan.
    pub(super) fn try_later(&mut self, slot: Slot) {
        if self.agents[slot].block.is_some() && !self.reservations[slot].is_immobile() {
            self.postpone_job(slot, Task::Joint);
        }
    }

    /// Makes an agent that cannot get through rest. If any cell will do, it settles where it is. Otherwise it is
    /// blocked, and its last chance is a detour that leaves the window.
    fn concede(&mut self, slot: Slot, window: &Window, rival: Option<Slot>) {
        if self.agents[slot].is_flexible() {
            return self.settle_here(slot);
        }
        let ahead = self.agents[slot].route.tiles().take(window.tiles().len());
        let named = rival.or_else(|| {
            ahead
                .flat_map(|tile| self.reservations.occupants_under(slot, tile))
                .next()
        });
        let others: Vec<_> = named.into_iter().chain(window.others()).collect();
        self.block(slot, Cause::Jam, &others);
        self.queue_job(slot, Task::Detour);
    }
}
