//! Makes a follower match the speed of a target that moves away from it.
//!
//! The follower's path then leads to where the target is about to be, so the follower does not brake for the end of the
//! path. Its speed is the target's speed, plus a correction for any distance that it has fallen behind.

use bevy::prelude::*;

use super::{MoverItem, Pair};
use crate::components::{Chase, Drive, OrderState, Relation};

/// A follower starts to keep pace when this many tiles of its path are left. It stops keeping pace when twice as many
/// are left.
const NEAR: f32 = 4.0;
/// The target's position is predicted at least this many tiles ahead. Rounding to a cell loses up to half a tile of
/// that.
const LEAD: f32 = 1.25;
/// The seconds in which a follower corrects most of an error in its distance.
const RESPONSE: f32 = 0.4;
/// The lowest fraction of the target's speed that a follower walks at. If even that is too fast, the follower arrives.
const SLOWEST: f32 = 0.25;
/// A target counts as coming back if the cosine between its heading and the direction to its follower is at least this.
const COMING: f32 = 0.5;
/// The seconds over which the velocity of a target that is not a character is averaged. The game may not move such a
/// target on every tick, so it counts as at rest only after half of this time.
const SMOOTHING: f32 = 0.25;

impl MoverItem<'_, '_> {
    /// The character's velocity, or zero if it is only being pushed about or is stuck in a crowd.
    fn own_velocity(&self) -> Vec2 {
        let is_walking =
            self.intent.drive == Drive::Path && self.path.is_some_and(|path| path.is_on_its_way());
        let has_own = is_walking && self.record.delay.is_none() || self.intent.drive.is_from_game();
        Some(self.moving.velocity)
            .filter(|velocity| has_own && velocity.is_finite())
            .unwrap_or_default()
    }
}

impl Pair<'_> {
    /// Updates the chase with the target's position in this tick.
    pub(super) fn note_move(&self, chase: &mut Chase, seen: &Chase) {
        let (motion, before) = (seen.point - chase.point, chase.velocity);
        chase.still_for = if motion == Vec2::ZERO {
            (chase.still_for + self.seconds).min(SMOOTHING)
        } else {
            0.0
        };
        // A target that jumps from cell to cell has no meaningful velocity.
        let has_jumped = motion.length() > 0.7 * self.view.transform.shortest_step()
            || seen.floor != chase.floor;
        chase.velocity = match self.other {
            _ if chase.still_for > SMOOTHING / 2.0 || self.seconds == 0.0 => Vec2::ZERO,
            Some(other) => other.own_velocity(),
            None if has_jumped => Vec2::ZERO,
            None if before == Vec2::ZERO => motion / self.seconds,
            None => before.lerp(motion / self.seconds, (self.seconds / SMOOTHING).min(1.0)),
        };
        chase.has_moved = motion != Vec2::ZERO || before != chase.velocity;
        (chase.point, chase.floor, chase.is_new) = (seen.point, seen.floor, false);
    }

    /// `is_interim` says that the character's path was last sent to an interim goal.
    pub(super) fn keep_pace(&self, chase: &mut Chase, is_interim: bool) {
        let (state, served) = (self.path.state(), chase.ahead.take());
        let most = if served.is_some() { 2.0 * NEAR } else { NEAR }
            + self.touching().unwrap_or(0.0) / self.view.transform.shortest_step();
        let has_way = self.path.has_tiles_left() || !state.is_searching() || chase.is_near;
        chase.is_near = state.has_route()
            && has_way
            && self.view.tiles_left(&self.path.corridor, self.position) <= most;
        if matches!(state, OrderState::Arrived(_) | OrderState::Failed(_)) {
            chase.is_settling = is_interim && served.is_some();
        }
        chase.is_settling &= chase.is_near || state.has_failed();
        let may_keep_pace = chase.is_near
            && !(chase.is_new || chase.is_settling || chase.aside.is_some())
            && !chase.relation.is_some_and(Relation::flees)
            && chase.floor == self.own.floor.0
            && matches!(self.own.intent.drive, Drive::Path | Drive::Rest)
            && self
                .own
                .target
                .is_some_and(|order| order.next_stop().is_none());
        let Some(heading) = chase
            .velocity
            .try_normalize()
            .filter(|&heading| may_keep_pace && self.recedes(chase, heading))
        else {
            return chase.pace = None;
        };
        let (speed, step) = (chase.velocity.length(), self.view.transform.shortest_step());
        let (along, slack) = if self.own.is_disc() && chase.tiles_behind().is_none() {
            let (along, slack) = self.disc_slack(chase);
            if slack < -step / 2.0 {
                return chase.pace = None;
            }
            (along, Some(slack))
        } else {
            let served = served.filter(|_| is_interim && matches!(state, OrderState::Following(_)));
            (
                speed,
                served.map(|served| self.way_left() - self.way_to_keep(chase, served, heading)),
            )
        };
        // While the path is being replaced, keep the last pace.
        chase.pace = slack
            .map(|slack| (along + slack / RESPONSE).max(SLOWEST * speed))
            .or(chase.pace)
            .or(Some(speed));
        chase.ahead = Some(self.look_ahead(chase, heading));
    }

    fn recedes(&self, chase: &Chase, heading: Vec2) -> bool {
        let offset = chase.point - self.position;
        let is_on_it =
            !self.collides() && offset.length() < self.view.transform.shortest_step() / 2.0;
        // A follower that walks in the target's footsteps may be on the other side of a bend.
        let is_in_its_steps = chase
            .tiles_behind()
            .is_some_and(|tiles| tiles < chase.trail.len() && tiles > 1);
        // The target is on the last cell of its path, so it will not vacate that cell for the follower.
        let end = self
            .other
            .filter(|other| other.intent.drive == Drive::Path)
            .and_then(|other| other.path?.tiles().last());
        if chase.tiles_behind().is_some() && end.is_some_and(|end| Some(end) == chase.trail.last())
        {
            return false;
        }
        is_on_it || is_in_its_steps || offset.normalize_or_zero().dot(heading) > -COMING
    }

    /// For a disc that heads straight for its target: the speed at which the target moves away, and the distance by
    /// which the disc lags behind.
    fn disc_slack(&self, chase: &Chase) -> (f32, f32) {
        let direction = (chase.aim() - self.position).normalize_or_zero();
        let tile = self.view.transform.tile_length(direction);
        let kept = match chase.zone {
            Some(zone) => zone.stand(tile)[1],
            None if self.collides() => self.touching().unwrap_or(0.0) + tile / 4.0,
            None if chase.relation == Some(Relation::Beside) => {
                tile * (self.own.size() + self.other_size.x) as f32 / 2.0
            }
            None => 0.0,
        };
        let kept = kept.max(self.view.options.stop_within() as f32 * tile);
        let offset = chase.point - self.position;
        (
            chase.velocity.dot(direction),
            offset.length().copysign(offset.dot(direction)) - kept,
        )
    }

    /// The length of the rest of the character's path.
    fn way_left(&self) -> f32 {
        let centres = self
            .path
            .waypoints()
            .map(|(tile, _)| self.view.transform.centre(tile));
        centres
            .fold((0.0, self.position), |(way, from), to| {
                (way + from.distance(to), to)
            })
            .0
    }

    /// The length of path that a follower has left when it is at the right distance. `served` is the target position
    /// that the path was found for.
    fn way_to_keep(&self, chase: &Chase, served: Vec2, heading: Vec2) -> f32 {
        let (transform, offset) = (&self.view.transform, served - chase.point);
        let lead = offset.length().copysign(offset.dot(heading));
        let last_step = || {
            let &[from, to] = self.path.tiles().last_chunk()?;
            Some(transform.centre(from).distance(transform.centre(to)))
        };
        let kept = match chase.relation {
            Some(Relation::Behind(_)) => 1.0,
            // The crowd stops an occupant beside its leader, although its route leads onto the leader's cell.
            None if self.collides() && self.other.is_some_and(|other| !other.is_disc()) => {
                (self.own.size() + self.other_size.x) as f32 / 2.0
            }
            _ => 0.0,
        };
        let step = last_step().unwrap_or(transform.shortest_step());
        // An occupant is granted a diagonal step only after the occupant ahead has finished its own, and must not have
        // begun to brake by then.
        let is_diagonal = self.own.occupant.is_some() && step > 1.1 * transform.longest_axis();
        lead + kept * step
            + self.wake(chase)
            + if is_diagonal {
                2.0 * self.braking_distance(chase)
            } else {
                0.0
            }
    }

    /// The extra distance that an occupant keeps from an occupant that the game steers, which also reserves the cell
    /// behind it.
    fn wake(&self, chase: &Chase) -> f32 {
        let is_steered = self
            .other
            .is_some_and(|other| other.occupant.is_some() && other.intent.drive.is_from_game());
        let is_close = !matches!(chase.relation, Some(Relation::Within { .. }));
        f32::from(is_steered && is_close && self.own.occupant.is_some() && self.collides())
            * LEAD
            * self.view.transform.longest_axis()
    }

    /// The follower's braking distance at the target's speed, including two ticks of reaction time.
    fn braking_distance(&self, chase: &Chase) -> f32 {
        let speed = chase.velocity.length();
        speed * (speed / (2.0 * self.own.moving.max_force) + 2.0 * self.seconds)
    }

    /// The cell centre that the target will be nearest to, after the time that the follower needs to brake and find a
    /// new route.
    fn look_ahead(&self, chase: &Chase, heading: Vec2) -> Vec2 {
        let (transform, braking) = (&self.view.transform, self.braking_distance(chase));
        let mut lead = (LEAD * transform.longest_axis() + braking)
            .min(NEAR * transform.shortest_step())
            - self.wake(chase);
        let size = match chase.relation {
            None | Some(Relation::Behind(_)) => UVec2::ONE * self.own.size(),
            _ => self.other_size,
        };
        // The view is shifted for the follower's footprint.
        let shifted = |size: UVec2| {
            let mut own = *transform;
            own.to_world.translation +=
                own.to_world.matrix2 * (size.as_vec2() - self.own.size() as f32) / 2.0;
            own
        };
        let mut point = chase.point;
        match self
            .other
            .filter(|other| other.intent.drive == Drive::Path)
            .and_then(|other| other.path)
        {
            _ if chase.tiles_behind().is_some() => {}
            Some(path) => {
                for (tile, _) in path.waypoints().take_while(|&(_, is_link)| !is_link) {
                    let next = point.move_towards(shifted(self.other_size).centre(tile), lead);
                    (lead, point) = (lead - point.distance(next), next);
                    if lead < 1e-3 {
                        break;
                    }
                }
            }
            None => point = self.view.slide(point, heading * lead, 0.0, &mut default()),
        }
        shifted(size).centre(shifted(size).tile(point))
    }
}
