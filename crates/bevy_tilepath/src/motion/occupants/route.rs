//! Keeps an occupant's corridor and its route in the crowd in sync.
//!
//! The cell before the cursor is the cell that the occupant is leaving. Its granted steps come next, and then the rest
//! of its route. So `Follower`, the game, the gizmos and a save all see where the occupant is really going.

use bevy::prelude::*;
use tilepath::{Crowd, CrowdAgentId, CrowdChange, CrowdState, CrowdStep, NavPos};

use super::MemberItem;
use super::walking::ALMOST_ONE;
use crate::components::{Delay, Footing, OrderEvent, OrderState, SharedRoute, Step};
use crate::map::FloorView;
use crate::motion::character::{MotionContext, Start};

fn as_step(step: CrowdStep) -> Step {
    (step.to(), step.is_link())
}

/// An agent's granted steps, and then its route.
fn ahead(crowd: &Crowd, id: CrowdAgentId) -> impl Iterator<Item = Step> {
    crowd.steps(id).chain(crowd.route(id)).map(as_step)
}

impl MemberItem<'_, '_> {
    /// Tells the crowd what the occupant wants. `leader` is the agent that it follows, if any.
    pub(super) fn share_intent(
        &mut self,
        crowd: &mut Crowd,
        id: CrowdAgentId,
        leader: Option<CrowdAgentId>,
        context: &mut MotionContext,
    ) {
        let start = self.character.start(context);
        let Some(view) = start.view() else { return };
        self.member.waits_for_passer &= self.character.exemptions.units().is_some();
        self.choose_footing(crowd, id, view, &start);
        self.share_route(crowd, id, leader, context, &start);
        if !self.character.gates.is_empty() {
            self.stop_at_gate(crowd, context, &start, false);
            self.share_route(crowd, id, leader, context, &start);
            crowd.set_agent(id, self.character.crowd_agent(view));
        }
        // Others must go round an occupant that waits for the game.
        let limits =
            self.character.intent.limits.filter(|_| {
                self.character.record.halt.is_none() && self.member.wedged_by.is_none()
            });
        crowd.set_speed(
            id,
            limits.map_or(0.0, |limits| limits.speed / self.member.shortest_step),
        );
        self.request_steps(crowd, id);
    }

    /// Applies a change that the solver has made. Returns whether the occupant's state in the crowd may have changed.
    pub(super) fn take_change(
        &mut self,
        crowd: &mut Crowd,
        change: CrowdChange,
        context: &mut MotionContext,
    ) -> bool {
        let id = change.agent();
        self.copy_steps(crowd, id, change.rerouted(), context);
        self.character.body.invalidate();
        if change.revoked() && crowd.progress(id) > 0.0 {
            self.member.is_unsettled = true;
        }
        if !self.character.gates.is_empty() {
            let start = self.character.start(context);
            self.stop_at_gate(crowd, context, &start, change.revoked());
        }
        self.character.record.delay.is_some()
            || crowd.state(id) != Some(CrowdState::Walking)
            || self.character.has_arrived()
    }

    /// Finds the gate on the occupant's actual steps. If the occupant has begun a closed step, it turns back. If the
    /// crowd has just turned it round, it cannot turn again, and halts where it is.
    fn stop_at_gate(
        &mut self,
        crowd: &mut Crowd,
        context: &mut MotionContext,
        start: &Start,
        is_turned: bool,
    ) {
        self.character.find_gate(context, start, true);
        let cursor = self
            .character
            .path
            .as_ref()
            .map(|path| path.corridor.cursor());
        let is_closed = self
            .character
            .intent
            .gate
            .is_some_and(|gate| Some(gate.index) == cursor);
        if is_closed && is_turned {
            self.character.note_stop(context);
        } else if is_closed
            && self.character.record.halt.is_none()
            && self.turn_back(crowd, context)
        {
            self.character.find_gate(context, start, true);
        }
    }

    /// Whether the occupant is in mid-step, and may walk back to the start of that step.
    pub(in crate::motion) fn can_turn_back(&self, crowd: &Crowd, context: &MotionContext) -> bool {
        let start = self.character.start(context);
        self.begun_step(crowd).is_some_and(|(_, from, to)| {
            start.tile == from || start.view().is_some_and(|view| view.can_step(to, from))
        })
    }

    /// The occupant's agent, and the two ends of the step that it is in.
    fn begun_step(&self, crowd: &Crowd) -> Option<(CrowdAgentId, NavPos, NavPos)> {
        let id = self.member.agent?.id;
        (crowd.progress(id) > 0.0).then_some((
            id,
            crowd.position(id)?,
            crowd.steps(id).next()?.to(),
        ))
    }

    /// Turns the occupant round if it can, and says whether it has.
    pub(in crate::motion) fn turn_back(
        &mut self,
        crowd: &mut Crowd,
        context: &MotionContext,
    ) -> bool {
        let Some((id, from, to)) = self
            .begun_step(crowd)
            .filter(|_| self.can_turn_back(crowd, context))
        else {
            return false;
        };
        crowd.place_between(id, to, from, (1.0 - crowd.progress(id)).min(ALMOST_ONE));
        self.set_footing(Footing::Steps);
        self.member.is_unsettled = true;
        self.copy_steps(crowd, id, true, context);
        true
    }

    /// Gives the crowd the corridor's route if the crowd does not have it yet. While the occupant may not walk, takes
    /// its route away instead.
    fn share_route(
        &mut self,
        crowd: &mut Crowd,
        id: CrowdAgentId,
        leader: Option<CrowdAgentId>,
        context: &mut MotionContext,
        start: &Start,
    ) {
        let (character, before) = (&mut self.character, self.member.route);
        let (Some(path), Some(view)) = (&character.path, start.view()) else {
            return;
        };
        let is_known = || {
            let is_given = before == SharedRoute::Given;
            let has_same_order =
                matches!(path.state(), OrderState::Arrived(_)) || is_given == path.is_on_its_way();
            has_same_order && ahead(crowd, id).eq(path.corridor.steps_from(path.corridor.cursor()))
        };
        let is_withheld = self.member.footing != Footing::Steps
            || character.paused
            || character.record.halt.is_some()
            || character.intent.drive.is_from_game();
        let is_new =
            !is_withheld && (before == SharedRoute::Withheld || path.is_changed() && !is_known());
        if is_withheld && before != SharedRoute::Withheld {
            crowd.clear_route(id);
            self.member.route = SharedRoute::Withheld;
        } else if is_new {
            if before == SharedRoute::Withheld {
                if self.member.granted == 0
                    && character.has_tiles_left()
                    && !character.rejoin(context, view, start, true)
                {
                    character.lose_corridor(context, view, start.tile);
                }
                character.check_end(start);
            }
            self.give_route(crowd, id, leader, view, start);
            context.stale.push(self.character.entity);
        } else if before == SharedRoute::Given && character.has_arrived() {
            // A goal may move and still be met where the occupant stands.
            crowd.set_goals(id, character.shaped_goals());
        }
        self.copy_steps(crowd, id, is_new, context);
    }

    fn give_route(
        &mut self,
        crowd: &mut Crowd,
        id: CrowdAgentId,
        leader: Option<CrowdAgentId>,
        view: &FloorView,
        start: &Start,
    ) {
        let resumes = self.member.route == SharedRoute::Withheld
            || self.character.has_arrived()
            || self.character.is_buried(view, start.tile);
        let Some(path) = &self.character.path else {
            return;
        };
        let (corridor, head) = (
            &path.corridor,
            crowd
                .steps(id)
                .last()
                .map(CrowdStep::to)
                .or(crowd.position(id)),
        );
        // An occupant also resumes its return from a nudge, and its claim to the cell that it has arrived on.
        let is_home = matches!(path.state(), OrderState::Arrived(_)) && path.end() == head;
        if !(path.is_on_its_way() || resumes && path.has_tiles_left() || is_home) {
            self.member.route = SharedRoute::Idle;
            return crowd.clear_route(id);
        }
        // The granted steps may pass their last tile twice, as when held keys turn the occupant round.
        let granted = (corridor.cursor() + crowd.steps(id).count()).checked_sub(1);
        let first = granted
            .filter(|&index| corridor.tiles().get(index) == head.as_ref())
            .or_else(|| corridor.find(head?))
            .unwrap_or(corridor.start_of(corridor.cursor()));
        let links: Vec<_> = corridor
            .links()
            .filter(|&index| index > first)
            .map(|index| index - first)
            .collect();
        match leader.filter(|_| path.is_on_its_way() || self.member.route != SharedRoute::Withheld)
        {
            Some(leader) => crowd.follow(id, leader, &corridor.tiles()[first..], &links),
            None => crowd.set_route(id, &corridor.tiles()[first..], &links),
        }
        // With another leg appended, the route does not end at the current goals.
        crowd.set_goals(
            id,
            if corridor.has_next_leg() {
                &[]
            } else {
                self.character.shaped_goals()
            },
        );
        self.member.route = SharedRoute::Given;
    }

    /// Puts the granted steps at the front of the corridor. `is_rerouted` says that the rest of the route is new too.
    pub(super) fn copy_steps(
        &mut self,
        crowd: &Crowd,
        id: CrowdAgentId,
        is_rerouted: bool,
        context: &MotionContext,
    ) {
        self.character.record.home = None;
        let (member, granted) = (&mut *self.member, || crowd.steps(id).map(as_step));
        let (Some(path), Some(origin), Footing::Steps) =
            (&mut self.character.path, crowd.position(id), member.footing)
        else {
            return;
        };
        member.granted = granted().count() as u32;
        let first = granted().next().filter(|&(_, is_link)| !is_link);
        member.step_length =
            first
                .zip(context.maps.find(self.character.on_map))
                .map_or(0.0, |((to, _), found)| {
                    let transform = found.map.grid_transform(origin.floor);
                    transform.centre(origin).distance(transform.centre(to))
                });
        let corridor = &path.corridor;
        let shown = || {
            corridor
                .steps_from(corridor.cursor())
                .take(member.granted as usize)
        };
        let is_shown =
            corridor.previous() == Some(origin) && !corridor.is_smoothed() && shown().eq(granted());
        if member.route != SharedRoute::Withheld && (is_rerouted || !is_shown) {
            path.corridor.replace_ahead(origin, ahead(crowd, id));
            // The corridor of an occupant that is nudged repeatedly must not grow without bound.
            if path.has_tiles_left() && !path.is_on_its_way() {
                path.corridor.forget_walked();
            }
        } else if let Some((head, _)) = granted().last().filter(|_| !is_shown) {
            let rest: Vec<_> = corridor
                .steps_from(
                    corridor
                        .find(head)
                        .map_or(corridor.cursor(), |index| index + 1),
                )
                .collect();
            path.corridor.replace_ahead(origin, granted().chain(rest));
        }
        if path.has_tiles_left()
            && !path.is_on_its_way()
            && !matches!(crowd.state(id), Some(CrowdState::Blocked { .. }))
        {
            self.character.record.home = path.corridor.tiles().last().copied();
        }
        if !path.has_tiles_left() && matches!(path.state(), OrderState::Following(_)) {
            match crowd
                .state(id)
                .filter(|_| member.route == SharedRoute::Given)
            {
                Some(CrowdState::Arrived) => {}
                Some(CrowdState::ArrivedNearby) => self.character.record.has_stopped_short = true,
                // The route is followed until the crowd has found the occupant a tile to rest on.
                _ => {
                    let last = path.corridor.tiles().len().saturating_sub(1);
                    path.corridor.head_for(last);
                }
            }
        }
    }

    /// Whether the occupant stands on a cell that meets its goals. An occupant that found no free place may do so after
    /// a nudge.
    fn rests_in_place(&self, context: &MotionContext) -> bool {
        let (character, start) = (&self.character, self.character.start(context));
        let is_met = || {
            let (view, path) = (start.view()?, character.path.as_ref()?);
            Some(
                character
                    .planner?
                    .is_met(&path.goal, start.tile, view.grid, view.options),
            )
        };
        !character.has_tiles_left()
            && !character.shaped_goals().is_empty()
            && is_met() == Some(true)
    }

    /// Reads the occupant's state in the crowd. `block` names its blocker, unless the blocker is about to make way.
    pub(super) fn read_state(
        &mut self,
        crowd: &mut Crowd,
        id: CrowdAgentId,
        block: Option<Delay>,
        context: &mut MotionContext,
    ) {
        let state = crowd
            .state(id)
            .filter(|_| self.member.route == SharedRoute::Given);
        let is_left_over = self.character.occupant.is_some()
            && self.character.planner.is_some_and(|own| own.is_left_over);
        let steps_up = is_left_over && (crowd.has_found_place(id) || self.rests_in_place(context));
        if let Some(path) = self.character.path.as_mut().filter(|_| state.is_some()) {
            if let OrderState::Arrived(outcome) = path.state()
                && steps_up
            {
                // The occupant had arrived without a place. It moves to the free place, and arrives again.
                path.handle(OrderEvent::Answer(outcome));
                self.character.record.home = None;
                context.stale.push(self.character.entity);
            }
            let has_order = matches!(
                path.state(),
                OrderState::Following(_) | OrderState::Arrived(_)
            );
            let is_over = !has_order && !path.has_tiles_left();
            if state == Some(CrowdState::NoRoute) || is_over {
                if !is_over {
                    path.lose(None);
                }
                crowd.clear_route(id);
                self.member.route = SharedRoute::Idle;
                self.copy_steps(crowd, id, true, context);
            }
            if !self.character.has_tiles_left() || self.member.route == SharedRoute::Idle {
                context.stale.push(self.character.entity);
            }
        }
        let delay = match state {
            Some(CrowdState::Blocked { .. }) => block.or(Some(Delay::Waiting)),
            Some(CrowdState::Waiting) => Some(Delay::Waiting),
            _ if self.member.waits_for_passer && self.member.granted == 0 => Some(Delay::Waiting),
            // Whether an occupant with granted steps is held up shows only as it moves.
            _ => self
                .character
                .record
                .delay
                .filter(|&delay| delay == Delay::Waiting && self.member.granted > 0),
        };
        self.member.awaits_blocker =
            matches!(state, Some(CrowdState::Blocked { .. })) && block.is_none();
        self.character
            .set_delay(self.member.wedged_by.map(Delay::Blocked).or(delay), context);
    }
}
