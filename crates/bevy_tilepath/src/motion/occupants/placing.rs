//! Puts an occupant into the crowd where the game, or a save, has it.

use bevy::prelude::*;
use tilepath::{Crowd, CrowdAgentId, NavPos};

use super::{Crowds, MemberItem};
use crate::components::{AgentRef, CrowdMember, Drive, Footing, SharedRoute, SteeredLast};
use crate::map::{FloorView, GridTransform};
use crate::motion::character::{MotionContext, Start};
use crate::motion::discs::TAKE_TURNS;

/// A point that is less than this many tiles from a step is on it.
const TOLERANCE: f32 = 0.02;
/// A `VelocityOnly` body lags and is jostled. It is placed again once it is this many tiles from its step.
const PHYSICS_TOLERANCE: f32 = 0.75;
/// How many tiles an occupant may be from a line of centres without holding the cells of the next line. Two occupants
/// on neighbouring lines then stay 0.7 tiles apart. A hex grid's lines are closer.
const SQUARE_SLACK: f32 = 0.14;
const HEX_SLACK: f32 = 0.08;

impl MemberItem<'_, '_> {
    /// Makes the occupant an agent of its map's crowd, at its current position. An occupant that is off every map has
    /// no agent.
    pub(super) fn locate(
        &mut self,
        crowds: &mut Crowds,
        context: &mut MotionContext,
        start: &Start,
        is_pushed: bool,
        commands: &mut Commands,
    ) -> Option<AgentRef> {
        let view = start.view().filter(|view| view.grid.contains(start.tile));
        let map = view.and(self.character.body.map);
        if let Some(agent) = self.member.agent.filter(|agent| Some(agent.map) != map) {
            crowds.remove(agent, commands);
            *self.member = CrowdMember::default();
            self.character.body.note_push();
            self.character.set_delay(None, context);
        }
        let (view, map) = view.zip(map)?;
        let crowd = crowds.of(map)?;
        let known = self.member.agent.map(|agent| agent.id);
        let id = known.unwrap_or_else(|| {
            crowd.admit(
                self.character.entity,
                self.character.crowd_agent(view),
                start.tile,
            )
        });
        (self.member.agent, self.member.shortest_step) =
            (Some(AgentRef { map, id }), view.transform.shortest_step());
        crowd.set_agent(id, self.character.crowd_agent(view));
        // A load may have changed `SteeredLast`, which then overrides the footing.
        let is_in_place = match self.member.footing {
            _ if self.steered_last.0 => self.hold_for_game(crowd, id, view, start),
            Footing::Steered => false,
            Footing::Centring(tile) => {
                tile == start.tile || !is_pushed && self.character.may_head_for(view, start, tile)
            }
            Footing::Steps => {
                known.is_some() && self.is_on_its_steps(crowd, id, view, start, is_pushed)
            }
        };
        if !is_in_place {
            self.place(crowd, id, view, start);
        }
        self.member.agent
    }

    /// Whether the occupant is where its progress along its granted steps says.
    fn is_on_its_steps(
        &self,
        crowd: &Crowd,
        id: CrowdAgentId,
        view: &FloorView,
        start: &Start,
        is_pushed: bool,
    ) -> bool {
        let (transform, Some(from)) = (&view.transform, crowd.position(id)) else {
            return false;
        };
        let to = crowd
            .steps(id)
            .next()
            .filter(|step| !step.is_link())
            .map_or(from, |step| step.to());
        let tolerance = match (self.character.velocity_only, is_pushed && to == from) {
            (true, _) => PHYSICS_TOLERANCE,
            // An occupant that was moved while at rest has no step to bring it back onto the centre.
            (false, true) => transform.epsilon_in_tiles(start.position),
            (false, false) => TOLERANCE,
        };
        let point = transform
            .centre(from)
            .lerp(transform.centre(to), crowd.progress(id));
        start.tile.floor == from.floor
            && transform.to_axial(start.position - point).length() < tolerance
    }

    /// Places the occupant in the crowd. If it is in the middle of a step of its corridor, it continues that step.
    /// Anywhere else, it first walks to the centre of its cell.
    fn place(&mut self, crowd: &mut Crowd, id: CrowdAgentId, view: &FloorView, start: &Start) {
        let step = self
            .character
            .path
            .as_ref()
            .and_then(|path| path.corridor.current_step());
        let on_step = step
            .filter(|_| !self.steered_last.0)
            .and_then(|(from, to)| {
                let progress = progress_between(&view.transform, start.position, from, to)?;
                let may_finish =
                    start.tile == to || start.tile.floor == to.floor && view.can_step(from, to);
                may_finish.then_some((from, to, progress))
            });
        let (from, to, progress) = on_step.unwrap_or((start.tile, start.tile, 0.0));
        crowd.place_between(id, from, to, progress);
        let centre = view.transform.centre(from);
        let is_on_steps =
            on_step.is_some() || start.position.distance(centre) <= view.transform.epsilon(centre);
        self.set_footing(if is_on_steps {
            Footing::Steps
        } else {
            Footing::Centring(start.tile)
        });
        self.member.granted = u32::from(on_step.is_some());
        self.member.is_unsettled |= on_step.is_some();
    }

    /// Makes an occupant leave its step, if it is in one, and walk to a nearby free centre in a direction away from
    /// `from`. Returns whether there is such a centre.
    pub(in crate::motion) fn centre_elsewhere(
        &mut self,
        crowd: &mut Crowd,
        from: Vec2,
        context: &MotionContext,
    ) -> bool {
        let start = self.character.start(context);
        let agent = (self.member.agent).filter(|_| self.member.footing != Footing::Steered);
        let Some((view, agent)) = start.view().zip(agent) else {
            return false;
        };
        let way = |tile| view.transform.centre(tile) - start.position;
        let is_free = |tile| crowd.blocker_at(agent.id, tile).is_none();
        // Two agents that are put on the same cell spread out, so an occupant that a disc has wedged may take an
        // occupied cell.
        let is_wedged = self.member.hindered >= TAKE_TURNS;
        let suits = |&tile: &NavPos| {
            way(tile).dot(start.position - from) > 0.0
                && (is_free(tile) || is_wedged)
                && self.character.may_head_for(view, &start, tile)
        };
        let nearest = view
            .grid
            .neighbors(start.tile, view.options)
            .filter(suits)
            .min_by_key(|&tile| (!is_free(tile), way(tile).length().to_bits()));
        if let Some(tile) = nearest {
            self.shift_to(crowd, agent.id, tile);
        }
        nearest.is_some()
    }

    /// Makes the occupant walk straight to a centre. An occupant that has arrived then returns, as it does after a
    /// nudge.
    pub(in crate::motion) fn shift_to(
        &mut self,
        crowd: &mut Crowd,
        id: CrowdAgentId,
        tile: NavPos,
    ) {
        crowd.place(id, tile);
        self.set_footing(Footing::Centring(tile));
        if self.character.has_arrived()
            && let Some(path) = &mut self.character.path
            && !path.has_tiles_left()
            && let Some(home) = path.end().filter(|&home| home != tile)
        {
            path.corridor.rest_on([home]);
        }
    }

    /// Call this after the crowd has dropped the occupant's route and steps. The corridor keeps the route for later.
    pub(in crate::motion) fn set_footing(&mut self, footing: Footing) {
        (self.member.footing, self.member.route, self.member.granted) =
            (footing, SharedRoute::Withheld, 0);
        self.member.is_unsettled = matches!(footing, Footing::Centring(_));
        self.character.body.note_push();
    }

    /// Hands the occupant to the game when the game steers it, and back to the crowd when it has to walk or make way.
    pub(super) fn choose_footing(
        &mut self,
        crowd: &mut Crowd,
        id: CrowdAgentId,
        view: &FloorView,
        start: &Start,
    ) {
        let intent = &*self.character.intent;
        let is_still = self.character.moving.velocity == Vec2::ZERO;
        if self.member.footing == Footing::Steered {
            if intent.drive == Drive::Path
                || is_still && intent.would_make_way() && crowd.is_in_the_way(id)
            {
                self.set_footing(Footing::Centring(start.tile));
            }
        } else if intent.drive.is_from_game() || self.steered_last.0 {
            // Until the occupant can hold the cells round it, it walks on to where its granted steps end.
            let is_hemmed_in =
                !self.hold_for_game(crowd, id, view, start) && self.member.granted == 0;
            if is_hemmed_in && self.character.moving.is_shoved() {
                self.character.moving.shove = Vec2::ZERO;
                self.character.intent.drive = Drive::Rest;
            }
        }
        if self.member.footing == Footing::Centring(start.tile) {
            hold(crowd, id, &view.transform, start.position);
        }
        self.steered_last
            .set_if_neq(SteeredLast(self.member.footing == Footing::Steered));
    }

    /// Hands the occupant to the game if it can hold the tiles round it, and says whether it can.
    fn hold_for_game(
        &mut self,
        crowd: &mut Crowd,
        id: CrowdAgentId,
        view: &FloorView,
        start: &Start,
    ) -> bool {
        let holds = hold(crowd, id, &view.transform, start.position);
        if holds && self.member.footing != Footing::Steered {
            self.set_footing(Footing::Steered);
            // The occupant does not need to return from a nudge any more.
            if let Some(path) = self
                .character
                .path
                .as_mut()
                .filter(|path| path.has_tiles_left() && !path.is_on_its_way())
            {
                path.corridor.advance_to(usize::MAX);
            }
        }
        holds
    }
}

/// Holds exactly the cells whose centres surround a point, unless another occupant has one of them. Returns whether it
/// did.
pub(super) fn hold(
    crowd: &mut Crowd,
    id: CrowdAgentId,
    transform: &GridTransform,
    point: Vec2,
) -> bool {
    let slack = if transform.is_hex() {
        HEX_SLACK
    } else {
        SQUARE_SLACK
    };
    let tile = transform.tile(point);
    let offset = transform.to_axial(point - transform.centre(tile));
    let [dq, dr] = offset
        .to_array()
        .map(|off| i32::from(off > slack) - i32::from(off < -slack));
    let mut tiles = vec![tile];
    for step in [(dq, 0), (0, dr), (dq, dr)] {
        let beside = transform.offset(tile, step);
        if !tiles.contains(&beside) {
            tiles.push(beside);
        }
    }
    crowd.hold(id, &tiles)
}

/// The fraction of the step between two cells at which a point is, if the point is on that step.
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
