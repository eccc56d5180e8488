//! The constraints of occupants. Each occupant walks only the steps of its corridor that its map's
//! [`Crowd`](tilepath::Crowd) has granted.
//!
//! | Module | Job |
//! |---|---|
//! | `placing` | puts an occupant into the crowd where the game has it, on its steps or between them |
//! | `route` | keeps an occupant's corridor and its route in the crowd in sync |
//! | `walking` | turns granted steps into a limit on the walk, and reports the progress to the crowd |
//! | `spacing` | keeps an occupant that has been put between centres clear of the others |

mod placing;
mod route;
mod spacing;
mod walking;

use bevy::ecs::entity::EntityIndexSet;
use bevy::ecs::query::QueryData;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use tilepath::{CrowdAgentId, CrowdState};

use super::character::{Character, MotionContext};
use crate::components::{
    AgentRef, CrowdMember, Delay, DiscBody, Footing, Ids, MapCrowd, Mode, OnMap, SteeredLast,
};
use crate::map::GridTransform;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Member {
    pub(super) character: Character,
    pub(super) member: &'static mut CrowdMember,
    pub(super) disc: Option<&'static DiscBody>,
    steered_last: &'static mut SteeredLast,
}

impl MemberReadOnlyItem<'_, '_> {
    /// The centre that the occupant is walking to, if the crowd lets it walk to one.
    pub(super) fn next_centre(&self, transform: &GridTransform) -> Option<Vec2> {
        let corridor = self.character.path.map(|path| &path.corridor);
        let tile = match self.member.footing {
            Footing::Centring(tile) => tile,
            _ => corridor
                .filter(|own| self.member.granted > 0 && !own.is_at_link())?
                .current()?,
        };
        Some(transform.centre(tile))
    }
}

pub(super) type Occupants<'w, 's> = Query<'w, 's, Member>;

/// The occupants in the order of their ids. The list is empty if the query already has that order, as it does in most
/// games.
pub(super) struct Order(Vec<Entity>);

impl Order {
    fn of(occupants: &Occupants, ids: &Ids) -> Self {
        let mut all: Vec<_> = occupants.iter().map(|own| own.character.entity).collect();
        ids.sort(&mut all);
        Self(all)
    }

    pub(super) fn iter<'a, 's>(
        &'a self,
        occupants: &'a Occupants<'_, 's>,
    ) -> impl Iterator<Item = MemberReadOnlyItem<'a, 's>> {
        let as_stored = self
            .0
            .is_empty()
            .then(|| occupants.iter())
            .into_iter()
            .flatten();
        as_stored.chain(
            self.0
                .iter()
                .filter_map(|&entity| occupants.get(entity).ok()),
        )
    }
}

/// The crowd of each map that is enabled, in the order of the maps' entities.
pub(super) struct Crowds<'a>(Vec<(Entity, &'a mut MapCrowd)>);

impl<'a> Crowds<'a> {
    pub(super) fn new(crowds: impl IntoIterator<Item = (Entity, Mut<'a, MapCrowd>)>) -> Self {
        let mut crowds: Vec<_> = (crowds.into_iter())
            .map(|(map, crowd)| (map, crowd.into_inner()))
            .collect();
        crowds.sort_unstable_by_key(|&(map, _)| map);
        crowds
            .iter_mut()
            .for_each(|(_, crowd)| crowd.remove_released());
        Self(crowds)
    }

    #[inline]
    pub(super) fn of(&mut self, map: Entity) -> Option<&mut MapCrowd> {
        let index = self.0.binary_search_by_key(&map, |&(map, _)| map).ok()?;
        Some(self.0[index].1)
    }

    /// Frees an agent's cells. If its map is disabled, this is done by a command.
    pub(super) fn remove(&mut self, agent: AgentRef, commands: &mut Commands) {
        match self.of(agent.map) {
            Some(crowd) => _ = crowd.remove(agent.id),
            None => commands.queue(move |world: &mut World| {
                if let Some(mut crowd) = world.get_mut::<MapCrowd>(agent.map) {
                    crowd.remove(agent.id);
                }
            }),
        }
    }
}

/// Gives each crowd the intents that have changed, runs its solver, and reads the steps that it grants.
pub(super) fn reserve_steps(
    occupants: &mut Occupants,
    crowds: &mut Crowds,
    context: &mut MotionContext,
    commands: &mut Commands,
) -> Order {
    if occupants.is_empty() {
        return Order(Vec::new());
    }
    let (mut disturbed, mut unsettled) = (Vec::new(), EntityIndexSet::new());
    let (mut last, mut is_in_order) = (None, true);
    for own in occupants.iter_mut() {
        is_in_order &= last.replace(own.character.id) <= Some(own.character.id);
        if own.member.is_unsettled {
            unsettled.insert(own.character.entity);
        }
        let is_settled = matches!(own.character.body.mode, Mode::Walking(_) | Mode::Resting)
            && !own.character.velocity_only;
        if is_settled
            && own.member.footing != Footing::Steered
            && !own.member.awaits_blocker
            && own.character.is_undisturbed()
        {
            continue;
        }
        disturbed.push((*own.character.id, own.character.entity));
    }
    disturbed.sort_by_key(|&(id, _)| id);
    let mut changed = Vec::new();
    for (_, entity) in disturbed {
        let Ok(mut own) = occupants.get_mut(entity) else {
            continue;
        };
        // A crossing occupant keeps its intent and its position until it lands, but the crowd must be told of a new
        // route.
        if own.character.is_crossing() {
            changed.extend(own.member.agent.map(|agent| (entity, agent)));
            continue;
        }
        let is_pushed = own.character.notice_push(context);
        let start = own.character.start(context);
        own.character
            .decide(context, &start, is_pushed, own.member.agent.is_some());
        changed.extend(
            own.locate(crowds, context, &start, is_pushed, commands)
                .map(|agent| (own.character.entity, agent)),
        );
    }
    // A load moves many occupants in one tick, so cells are held and leaders are set only after all have been placed.
    for (entity, agent) in changed {
        let Some(crowd) = crowds.of(agent.map) else {
            continue;
        };
        let leader = occupants
            .get(entity)
            .ok()
            .and_then(|own| own.character.intent.leader);
        let leader = leader.and_then(|leader| occupants.get(leader).ok()?.member.agent);
        let leader = leader
            .filter(|leader| leader.map == agent.map)
            .map(|leader| leader.id);
        if let Ok(mut own) = occupants.get_mut(entity) {
            own.share_intent(crowd, agent.id, leader, context);
            unsettled.extend(own.member.is_unsettled.then_some(entity));
        }
        read_state(occupants, crowd, agent.id, context);
    }
    update_crowds(occupants, crowds, context, &mut unsettled);
    unsettled.sort_by_cached_key(|&entity| context.ids.of(entity));
    spacing::keep_apart(&unsettled, occupants, crowds, context);
    if is_in_order {
        Order(Vec::new())
    } else {
        Order::of(occupants, context.ids)
    }
}

/// The crowds share their part of the budget in turn.
fn update_crowds(
    occupants: &mut Occupants,
    crowds: &mut Crowds,
    context: &mut MotionContext,
    unsettled: &mut EntityIndexSet,
) {
    let (began, mut left) = (Instant::now(), context.usage.for_crowds());
    let mut crowds: Vec<_> = crowds
        .0
        .iter_mut()
        .filter(|(_, crowd)| !crowd.is_empty())
        .collect();
    crowds.sort_by_key(|(map, _)| context.ids.of(*map));
    let mut count = crowds.len() as u32;
    for (map, crowd) in crowds {
        let Some(&found) = context.maps.find(Some(&OnMap(*map))) else {
            continue;
        };
        let used = crowd.update(found.map.grid(), left.div_ceil(count));
        (left, count) = (left - used, count - 1);
        context.usage.charge_motion(used);
        for index in 0..crowd.changes().len() {
            let change = crowd.changes()[index];
            if let Some(mut own) = crowd
                .entity(change.agent())
                .and_then(|entity| occupants.get_mut(entity).ok())
            {
                let may_be_new = own.take_change(crowd, change, context);
                unsettled.extend(own.member.is_unsettled.then_some(own.character.entity));
                if may_be_new {
                    read_state(occupants, crowd, change.agent(), context);
                }
            }
        }
    }
    context.usage.time += began.elapsed();
}

/// Makes an occupant read its state in the crowd.
fn read_state(
    occupants: &mut Occupants,
    crowd: &mut MapCrowd,
    id: CrowdAgentId,
    context: &mut MotionContext,
) {
    let blocker = match crowd.state(id) {
        Some(CrowdState::Blocked { by }) => crowd.entity(by),
        _ => None,
    };
    // An occupant that is only off its centre makes way as soon as it is back there.
    let will_make_way = |own: MemberReadOnlyItem| {
        own.member.footing != Footing::Steps && own.character.intent.would_make_way()
    };
    let delay = blocker
        .filter(|&blocker| !occupants.get(blocker).is_ok_and(will_make_way))
        .map(Delay::Blocked);
    if let Some(mut own) = crowd
        .entity(id)
        .and_then(|entity| occupants.get_mut(entity).ok())
    {
        own.read_state(crowd, id, delay, context);
    }
}

/// The apply stage of occupants. Each occupant gets the room that earlier occupants have left, so their order matters.
pub(super) fn walk(
    occupants: &mut Occupants,
    order: &Order,
    crowds: &mut Crowds,
    context: &mut MotionContext,
) {
    if order.0.is_empty() {
        for own in occupants.iter_mut() {
            walk_one(own, crowds, context);
        }
    }
    for &entity in &order.0 {
        if let Ok(own) = occupants.get_mut(entity) {
            walk_one(own, crowds, context);
        }
    }
}

#[inline(always)]
fn walk_one(mut own: MemberItem, crowds: &mut Crowds, context: &mut MotionContext) {
    if matches!(own.character.body.mode, Mode::Resting)
        && !matches!(own.member.footing, Footing::Centring(_))
    {
        return;
    }
    let mut agent = own
        .member
        .agent
        .and_then(|agent| Some((crowds.of(agent.map)?, agent.id)));
    if let Some((crowd, id)) = &mut agent
        && own.cruise(crowd, *id)
    {
        return;
    }
    // The query item is large. With a new binding, it is written to the stack only for the few occupants that get here.
    let mut own = own;
    match agent {
        Some((crowd, id)) => own.walk(crowd, id, context),
        None if own.character.is_crossing() => {
            own.character.cross(context, own.character.limit(), true)
        }
        None => {
            let start = own.character.start(context);
            own.character.move_alone(context, &start);
        }
    }
    if own.member.room.take().is_none() || own.member.hindered == 0.0 {
        own.member.hindered = 0.0;
        own.note_wedged(None, context);
    }
}
