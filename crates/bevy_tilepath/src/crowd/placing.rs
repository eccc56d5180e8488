//! Puts an occupant into the crowd where the game, or a save, has it.

use bevy::prelude::*;
use tilepath::{Crowd, CrowdAgentId, NavPos};

use super::hold::hold;
use super::member::MemberItem;
use super::routes;
use crate::components::{Control, OrderEvent, SteeredLast, Via};
use crate::map::{GridTransform, NavMap};

/// A point that is less than this many tiles from a step is on it.
pub(super) const TOLERANCE: f32 = 0.02;
/// How far along its path an occupant that has been placed is looked for.
const MAX_CATCH_UP: usize = 32;

impl MemberItem<'_, '_> {
    /// Whether it is where its progress along its granted steps says, to within this many tiles.
    pub(super) fn is_on_its_steps(
        &self,
        transform: &GridTransform,
        position: Vec2,
        tolerance: f32,
    ) -> bool {
        let (steps, progress) = (&self.steps.0, self.member.progress);
        let (from, here) = (steps.tiles[0], transform.tile(position));
        if progress < 0.0 {
            return here == from;
        }
        let to = steps.tiles.get(1).filter(|_| steps.via(1) == Via::Step);
        let [start, end] = [from, *to.unwrap_or(&from)].map(|tile| transform.centre(tile));
        let offset = transform.to_axial(position - start.lerp(end, progress));
        here.floor == from.floor && offset.length() < tolerance
    }

    /// In mid-step of its path it goes on with that step. Anywhere else it first walks to its tile's centre.
    pub(super) fn place(
        &mut self,
        crowd: &mut Crowd,
        id: CrowdAgentId,
        transform: &GridTransform,
        position: Vec2,
    ) {
        let here = transform.tile(position);
        let on_step = routes::current_step(&self.path).and_then(|(from, to)| {
            let progress = progress_between(transform, position, from, to)?;
            (from.floor == here.floor).then_some((from, to, progress))
        });
        self.member.progress = if let Some((from, to, progress)) = on_step {
            crowd.place_between(id, from, to, progress);
            crowd.progress(id)
        } else {
            crowd.place(id, here);
            let centre = transform.centre(here);
            if position.distance(centre) > transform.epsilon(centre) {
                -1.0
            } else {
                0.0
            }
        };
        (self.member.control, self.member.has_route) = (Control::Crowd, false);
        self.steered_last.set_if_neq(SteeredLast(false));
        self.steps.link_wait = self.path.link_wait;
        if self.path.has_tiles_left() {
            // The velocity of one that was saved in mid-walk is not the game's steering.
            self.body.path_velocity = Some(self.moving.velocity);
        }
        self.body.note_push();
    }

    /// Hands it to the game, if it can hold the tiles round it, and says whether it can.
    pub(super) fn hold_for_game(
        &mut self,
        crowd: &mut Crowd,
        id: CrowdAgentId,
        transform: &GridTransform,
        position: Vec2,
    ) -> bool {
        let holds = hold(crowd, id, transform, position);
        if holds {
            (self.member.control, self.member.is_moving) = (Control::Game, false);
            self.member.has_route = false;
            self.steered_last.set_if_neq(SteeredLast(true));
        }
        holds
    }

    /// After a placing or a pause, asks for a new search if its path no longer leads from here to its target.
    pub(super) fn check_path_after_placing(&mut self, map: &NavMap, has_leader: bool) {
        let (path, origin) = (&mut self.path, self.steps.tiles[0]);
        let start = path.next.saturating_sub(1);
        let near = || (start..path.tiles.len()).take(MAX_CATCH_UP);
        let is_beside = |index: usize| {
            let transform = map.grid_transform(origin.floor);
            let offset = transform.centre(path.tiles[index]) - transform.centre(origin);
            path.tiles[index].floor == origin.floor && transform.to_axial(offset).length() < 1.5
        };
        if !path.has_tiles_left() {
            return;
        }
        if let Some(index) = near().find(|&index| path.tiles[index] == origin) {
            path.next = (index + 1).min(path.tiles.len() - 1);
        } else if !near().any(is_beside) && !path.is_line(path.next) {
            routes::lose_route(path);
        }
        // The crowd may have ended its route beside its target, and that is now forgotten.
        let ends_elsewhere = path
            .tiles
            .last()
            .is_some_and(|end| !path.goal.contains(end));
        if path.is_on_its_way() && (ends_elsewhere || has_leader) {
            path.handle(OrderEvent::Replan);
        }
    }
}

/// How much of the step between two tiles a point has done, if it is on that step.
fn progress_between(
    transform: &GridTransform,
    position: Vec2,
    from: NavPos,
    to: NavPos,
) -> Option<f32> {
    let start = transform.centre(from);
    let (step, offset) = (
        transform.to_axial(transform.centre(to) - start),
        transform.to_axial(position - start),
    );
    let progress = offset.dot(step) / step.length_squared();
    let is_on_step = step.length() < 1.5 && offset.distance(step * progress) < TOLERANCE;
    (is_on_step && progress > 1e-4 && progress < 1.0).then_some(progress)
}
