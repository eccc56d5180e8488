//! Makes a disc take turns by the occupants' rules, when it makes no progress by pushing or is in an occupant's way.
//!
//! The disc stakes a free centre, walks there, and becomes a *guest*: a member of the crowd of occupants, which is
//! moved by the same code as they are. It moves as a disc again once the meeting is over.

use bevy::prelude::*;
use tilepath::{Crowd, Disc, NavPos};

use super::floors::{Floor, Floors};
use super::ladder::GO_ROUND;
use super::room::Room;
use super::{Discs, WalkerItem, WalkerReadOnlyItem};
use crate::components::{
    CrowdMember, Effort, Footing, Occupant, Path, PathStatus, Planner, Purpose, Stake, StakeKind,
    SteeredLast,
};
use crate::map::FloorView;
use crate::motion::character::{CharacterItem, MotionContext};
use crate::motion::occupants::{Crowds, Occupants};
use crate::motion::remove_unless;

pub(in crate::motion) type Guests<'w, 's> =
    Query<'w, 's, Entity, (With<CrowdMember>, Without<Occupant>)>;

/// A disc that is to take turns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Request {
    pub(super) disc: Entity,
    /// The occupant that the disc keeps from moving, or `None` if the disc itself is stuck.
    pub(super) hindered: Option<Entity>,
}

impl Effort {
    /// Whether the agent that the disc hindered has still made no progress.
    pub(super) fn is_awaited(&self, crowd: &Crowd) -> bool {
        self.hindered
            .is_some_and(|(id, potential)| crowd.potential(id) >= Some(potential))
    }
}

impl Request {
    pub(super) fn of(disc: Entity) -> Self {
        Self {
            disc,
            hindered: None,
        }
    }

    pub(super) fn serve(self, meeting: &mut Meeting, context: &mut MotionContext) {
        let Some(walker) = meeting
            .discs
            .get(self.disc)
            .ok()
            .filter(|walker| walker.own.staked_centre().is_none())
        else {
            return;
        };
        if let Some(hindered) = self.hindered {
            meeting.make_way(self.disc, hindered, context);
        } else {
            // The discs that it touches take turns too, or they would push it off its centre again.
            let (disc, floor) = (&walker.own.disc, &meeting.floors[walker.own.slot.0]);
            let is_touching = |other: &Disc| {
                Vec2::from(other.position).distance(disc.position.into())
                    < 1.25 * (other.radius + disc.radius)
            };
            let touching = floor
                .discs
                .iter()
                .zip(&floor.entities)
                .filter(|(other, _)| {
                    other.layers & disc.layers != 0
                        && is_touching(other)
                        && other.precedence().yields_to(disc.precedence(), true)
                });
            let touching: Vec<_> = touching.map(|(_, &entity)| entity).collect();
            if meeting.stake_centre(self.disc, context) {
                touching
                    .into_iter()
                    .for_each(|other| _ = meeting.stake_centre(other, context));
            }
        }
    }
}

/// Everything that may have to move when a disc begins to take turns.
pub(super) struct Meeting<'a, 'w, 's, 'c, 'cw, 'cs> {
    pub(super) discs: &'a mut Discs<'w, 's>,
    pub(super) occupants: &'a mut Occupants<'w, 's>,
    pub(super) floors: &'a Floors,
    pub(super) crowds: &'a mut Crowds<'c>,
    pub(super) commands: &'a mut Commands<'cw, 'cs>,
}

impl Meeting<'_, '_, '_, '_, '_, '_> {
    /// Makes a disc that keeps an occupant from moving take turns with it, or else makes the occupant go round.
    fn make_way(
        &mut self,
        disc: Entity,
        hindered: Entity,
        context: &mut MotionContext,
    ) -> Option<()> {
        let (mut walker, other) = (
            self.discs.get_mut(disc).ok()?,
            self.occupants.get(hindered).ok()?,
        );
        let (agent, position) = (other.member.agent?, Vec2::from(walker.own.disc.position));
        let (crowd, transform) = (
            self.crowds.of(agent.map)?,
            self.floors[walker.own.slot.0].transform?,
        );
        walker.own.effort.hindered = crowd
            .potential(agent.id)
            .map(|potential| (agent.id, potential));
        // A guest has no more right to move another team's disc than it had as a disc.
        let may_move = other.character.occupant.is_some()
            || walker.own.disc.precedence().yields_to(
                other.character.intent.precedence,
                !walker.own.purpose.is_walking(),
            );
        let cells = |tile: NavPos| {
            transform
                .cells(tile, UVec2::splat(other.character.body.size))
                .map(move |cell| cell.on_floor(tile.floor))
        };
        let here = crowd.position(agent.id)?;
        let entered = crowd
            .steps(agent.id)
            .take(1)
            .flat_map(|step| cells(step.to()))
            .filter(|&cell| cells(here).all(|own| own != cell));
        let cell = entered.min_by_key(|&cell| transform.centre(cell).distance(position).to_bits());
        let (has_stake, was_centring) = (
            walker.own.stake.is_some(),
            other.member.footing != Footing::Steps,
        );
        let cell_is_entered = crowd.progress(agent.id) >= 0.5;
        let will_move = may_move && self.stake_centre(disc, context);
        let (mut walker, mut other) = (
            self.discs.get_mut(disc).ok()?,
            self.occupants.get_mut(hindered).ok()?,
        );
        if !will_move {
            walker.stake_cells(
                cell.filter(|_| has_stake || cell_is_entered),
                self.crowds,
                context,
            );
        }
        // The occupant may be pinning the disc to a wall. A stake on the tile that it is entering turns it round anyway.
        let crowd = self.crowds.of(agent.map)?;
        match other.member.footing {
            Footing::Centring(_) if was_centring => {
                other.centre_elsewhere(crowd, position, context)
            }
            _ if !other.can_turn_back(crowd, context) && crowd.progress(agent.id) > 0.0 => {
                other.centre_elsewhere(crowd, position, context)
            }
            _ if will_move => walker.own.staked_centre() != cell && other.turn_back(crowd, context),
            // The crowd could not turn the occupant round when the stake was made, because another agent was close
            // behind.
            _ => has_stake && other.turn_back(crowd, context),
        };
        Some(())
    }

    /// Stakes a centre for a disc, shifting others if need be, and says whether it has one.
    fn stake_centre(&mut self, entity: Entity, context: &mut MotionContext) -> bool {
        let Some(walker) = self
            .discs
            .get(entity)
            .ok()
            .filter(|walker| walker.may_take_turns(context))
        else {
            return false;
        };
        let (character, own) = (&walker.character, walker.own);
        let Some(found) = context
            .maps
            .find(character.on_map)
            .filter(|_| own.staked_centre().is_none())
        else {
            return own.staked_centre().is_some();
        };
        let (floor, options) = (
            &self.floors[own.slot.0],
            character.exemptions.options(character.pathfinder).clone(),
        );
        let (position, start, view) = (
            own.disc.position.into(),
            own.tile,
            found.map.floor_view(character.floor.0, &options),
        );
        let room = Room::around(
            &own.disc,
            floor,
            self.discs,
            self.occupants,
            self.crowds,
            context,
        );
        let moves = [false, true].into_iter().find_map(|may_halt| {
            room.make(entity, position, start, &view, |mover, tile| {
                self.may_go(mover, tile, may_halt, context)
            })
        });
        context.usage.charge_motion(2 * floor.work());
        moves.is_some_and(|moves| {
            (moves.into_iter().zip(0_u8..))
                .all(|((mover, tile), ahead)| self.shift(mover, tile, ahead, context).is_some())
        })
    }

    /// Whether the rules of a disc or an occupant let it walk straight to the centre of a cell. With `may_halt`, a
    /// travelling disc may also take a step at which it must wait for the game to allow it to continue.
    fn may_go(
        &mut self,
        entity: Entity,
        tile: NavPos,
        may_halt: bool,
        context: &MotionContext,
    ) -> bool {
        let may_go = |character: CharacterItem, may_halt: bool| {
            let start = character.start(context);
            let may_halt = may_halt
                && start
                    .view()
                    .and_then(|view| view.weight(start.tile, tile))
                    .is_some_and(|weight| character.gates.can_pay(2.0 * weight))
                && character
                    .path
                    .as_ref()
                    .is_some_and(|path| path.is_on_its_way());
            let is_side = |view: &FloorView| {
                view.transform.diagonal(start.tile, tile).is_none()
                    && view.can_step(start.tile, tile)
            };
            start.view().is_some_and(|view| {
                tile == start.tile
                    || character.may_head_for(view, &start, tile)
                    || may_halt && is_side(view)
            })
        };
        self.discs
            .get_mut(entity)
            .is_ok_and(|own| own.own.effort.missed != Some(tile) && may_go(own.character, may_halt))
            || self
                .occupants
                .get_mut(entity)
                .is_ok_and(|own| may_go(own.character, false))
    }

    /// Sends a disc or an occupant to the centre of its own cell or of a neighbour. A disc first waits one step for
    /// each body that is `ahead` of it.
    fn shift(
        &mut self,
        entity: Entity,
        tile: NavPos,
        ahead: u8,
        context: &mut MotionContext,
    ) -> Option<()> {
        if let Ok(mut own) = self.occupants.get_mut(entity) {
            let agent = own.member.agent?;
            own.shift_to(self.crowds.of(agent.map)?, agent.id, tile);
            return Some(());
        }
        let mut walker = self.discs.get_mut(entity).ok()?;
        let (start, map) = (walker.character.start(context), walker.character.body.map?);
        let settings = walker.character.crowd_agent(start.view()?);
        // A gate is reported only if it is on the corridor, so add the step to the corridor.
        if walker.is_gated(start.view()?, &[start.tile, tile]) {
            let corridor = &mut walker.character.path.as_mut()?.corridor;
            if !corridor.remaining().iter().take(2).any(|&own| own == tile) {
                corridor.splice(&[start.tile, tile, start.tile], corridor.cursor());
            }
        }
        walker.drop_stake(self.crowds, self.commands);
        let crowd = self.crowds.of(map)?;
        let id = crowd.admit(entity, settings, tile);
        // With a route the disc counts as moving, so that the guests near it remain guests.
        if let Some(path) = walker
            .character
            .path
            .as_ref()
            .filter(|path| path.has_tiles_left())
        {
            crowd.set_route(id, &path.corridor.remaining()[..1], &[]);
        }
        walker.own.stake = Some(Box::new(Stake {
            map,
            agents: vec![(tile, id)],
            kind: StakeKind::Centre(tile, -f32::from(ahead)),
        }));
        walker.own.hold_up = None;
        walker.character.body.invalidate();
        Some(())
    }
}

impl WalkerReadOnlyItem<'_, '_> {
    /// Whether the plugin may walk the disc from centre to centre, and reservations would keep it clear of others there.
    pub(super) fn may_take_turns(&self, context: &MotionContext) -> bool {
        let (character, own) = (&self.character, self.own);
        let half_tile = context.maps.find(character.on_map).map_or(0.0, |found| {
            found.map.grid_transform(character.floor.0).half_tile()
        });
        own.disc.radius <= character.body.size as f32 * half_tile
            && own.disc.max_speed > 0.0
            && !(character.velocity_only
                || character.paused
                || character.crossing.is_under_way()
                || character.intent.drive.is_from_game())
            && (own.purpose != Purpose::Rest || !own.disc.holds_ground)
    }
}

impl WalkerItem<'_, '_> {
    /// Counts one tick of the walk to the staked centre, and makes the disc a guest if it is there. Returns false if
    /// the disc gives up.
    pub(super) fn walk_to_centre(
        &mut self,
        floor: &Floor,
        context: &mut MotionContext,
        commands: &mut Commands,
    ) -> bool {
        let (start, pace) = (self.character.start(context), self.pace(context));
        let Some(view) = start
            .view()
            .filter(|_| !self.character.paused && !self.character.intent.drive.is_from_game())
        else {
            return false;
        };
        let own = &mut *self.own;
        let Some(StakeKind::Centre(tile, time)) = own.stake.as_mut().map(|stake| &mut stake.kind)
        else {
            return false;
        };
        if (-pace..0.0).contains(time) {
            self.character.body.invalidate();
        }
        *time += pace;
        // Reservations keep two bodies apart only if they are apart to begin with.
        let reach = self.character.body.size as f32 * view.transform.half_tile() * 1.4;
        let is_near = |other: &Disc| {
            other.is_reserved
                && other.layers & own.disc.layers != 0
                && start.position.distance(other.position.into()) < reach
        };
        if *tile != start.tile
            || !self
                .character
                .is_at(start.position, view.transform.centre(*tile))
            || floor.discs.iter().any(is_near)
        {
            let goes_on = *time < GO_ROUND && tile.floor == start.tile.floor;
            own.effort.missed = Some(*tile).filter(|_| !goes_on).or(own.effort.missed);
            return goes_on;
        }
        // A crowd may take any route to the end of the corridor, so the corridor must end at the next waypoint.
        if let Some(path) = self
            .character
            .path
            .as_mut()
            .filter(|path| path.corridor.has_next_leg())
        {
            path.drop_next_leg();
        }
        if self.character.has_tiles_left() {
            self.character.rejoin(context, view, &start, true);
        }
        self.own.effort.target = self
            .character
            .path
            .as_ref()
            .and_then(|path| path.goal.first().copied());
        let order = (Path::default(), PathStatus::default(), Planner::default());
        commands.entity(self.character.entity).try_insert_if_new((
            order,
            CrowdMember::default(),
            SteeredLast(false),
        ));
        true
    }
}

/// Turns each guest back into a disc if its meeting is over, or if the game has taken control of it.
pub(in crate::motion) fn end_turns(
    guests: &Guests,
    occupants: &Occupants,
    crowds: &mut Crowds,
    commands: &mut Commands,
) {
    for entity in guests {
        let Ok(own) = occupants.get(entity) else {
            continue;
        };
        let (intent, agent) = (own.character.intent, own.member.agent);
        // Between centres, reservations do not keep a wide disc far enough from others.
        let mut is_narrow = || {
            agent.and_then(|agent| Some(!crowds.of(agent.map)?.agent(agent.id)?.is_wide()))
                == Some(true)
        };
        let is_centring = matches!(own.member.footing, Footing::Centring(_))
            && own.member.hindered == 0.0
            && is_narrow();
        let is_free = (is_centring || own.member.footing == Footing::Steps)
            && !intent.drive.is_from_game()
            && !intent.is_paused;
        let stays = own
            .disc
            .zip(agent)
            .filter(|_| is_free)
            .is_some_and(|(disc, agent)| {
                let is_stuck = |path: &Path| {
                    let has_advanced = path.corridor.leg().last().copied() == disc.effort.end
                        && path.corridor.steps_in_leg() + 1
                            < disc.disc.progress.potential() as usize;
                    let has_same_target = path.goal.first().copied() == disc.effort.target;
                    path.has_tiles_left() && !path.is_on_its_way()
                        || has_same_target
                            && (path.state().is_searching()
                                || path.has_tiles_left() && !has_advanced)
                };
                is_centring
                    || own.character.path.is_some_and(is_stuck)
                    || crowds.of(agent.map).is_none_or(|crowd| {
                        crowd.is_meeting(agent.id) || disc.effort.is_awaited(crowd)
                    })
            });
        if !stays && !own.character.crossing.is_under_way() {
            commands
                .entity(entity)
                .queue_silenced(remove_unless::<Occupant, (CrowdMember, SteeredLast)>);
        }
    }
}
