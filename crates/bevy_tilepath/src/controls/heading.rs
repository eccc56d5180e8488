//! Turns each [`NavHeading`] into a short corridor: the step that the character has begun, and as many further steps as
//! it needs to keep its speed.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::{LinkTravel, NavPos, RouteOutcome, SearchOptions};

use crate::compat::OnRemove;
use crate::components::{
    Body, Corridor, CrowdMember, Exemptions, Footing, HeldHeading, LinkCrossing, MapCrowd,
    MoveRecord, MovingBehaviour, NavFloor, NavHeading, OnMap, OrderEvent, OrderState, Path,
    Pathfinder, PathfindingPaused, Planner, StaleStatuses, Step, TakeLinks, TargetPos, Via,
};
use crate::map::{MapLookup, NavMap, WorldTransforms};
use crate::schedule::tick_seconds;

/// A step must lead within 53° of the heading. That is just enough for a diagonal heading to slide along a wall.
const LEAST_COSINE: f32 = 0.6;
/// A heading that turns by less than 37° counts as unchanged, so that a trembling stick does not cancel an order.
const SAME_COSINE: f32 = 0.8;
const MAX_STEPS_AHEAD: usize = 64;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Headed {
    entity: Entity,
    heading: Option<&'static NavHeading>,
    held: &'static mut HeldHeading,
    path: &'static mut Path,
    planner: &'static Planner,
    body: &'static Body,
    record: &'static MoveRecord,
    moving: &'static MovingBehaviour,
    pathfinder: &'static Pathfinder,
    exemptions: &'static Exemptions,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
    member: Option<&'static CrowdMember>,
    crossing: &'static LinkCrossing,
    takes_links: Has<TakeLinks>,
    has_order: Has<TargetPos>,
}

pub(crate) fn follow_headings(
    mut characters: Query<Headed, Without<PathfindingPaused>>,
    maps: Query<(Entity, &NavMap)>,
    (crowds, planners): (Query<&MapCrowd>, Query<&Planner>),
    (transforms, time): (WorldTransforms, Res<Time>),
    mut stale: ResMut<StaleStatuses>,
    mut commands: Commands,
) {
    if characters.is_empty() {
        return;
    }
    let maps = MapLookup::new(maps);
    for mut own in &mut characters {
        let (heading, state) = (
            own.heading.and_then(|heading| heading.0.try_normalize()),
            own.path.state(),
        );
        let is_under_way = own.path.is_on_its_way() || state.is_searching();
        if own.has_order
            && let Some(heading) = heading
        {
            let is_over = !is_under_way || own.planner.hold.is_some();
            if is_over || heading.dot(own.held.0) < SAME_COSINE {
                commands.entity(own.entity).queue_silenced(end_order);
                own.held.set_if_neq(HeldHeading(heading));
            }
            continue;
        }
        own.held
            .set_if_neq(HeldHeading(heading.unwrap_or_default()));
        let Some(found) = (maps.find(own.on_map))
            .filter(|_| !own.has_order && (is_under_way || heading.is_some()))
        else {
            continue;
        };
        let view = found
            .map
            .floor_view(own.floor.0, own.exemptions.options(own.pathfinder));
        let position = transforms.position(own.entity, found.map);
        let agent = own
            .member
            .and_then(|member| Some((member.agent?.id, crowds.get(member.agent?.map).ok()?)));
        let is_on_steps = own
            .member
            .is_some_and(|member| member.footing == Footing::Steps);
        let here = view.transform.tile(position.unwrap_or(Vec2::NAN));
        let (mut corridor, cursor): (Corridor, _) = match agent.filter(|_| is_on_steps) {
            Some((id, crowd)) => {
                let granted = crowd.steps(id).map(|step| (step.to(), step.is_link()));
                (
                    [(crowd.position(id).unwrap_or(here), false)]
                        .into_iter()
                        .chain(granted)
                        .collect(),
                    1,
                )
            }
            None => own.begun_step(here),
        };
        let begun = corridor.tiles().len();

        let is_free = |tile| agent.is_none_or(|(id, crowd)| crowd.blocker_at(id, tile).is_none());
        let limits = own.body.limits(own.moving, tick_seconds(&time));
        let lookahead = limits.map_or(0.0, |limits| limits.lookahead());
        let count =
            ((lookahead / view.transform.shortest_step()) as usize).min(MAX_STEPS_AHEAD) + 1;
        // The character waits for a follower that is stepping aside, instead of also swerving round that follower.
        let will_be_free = |tile| {
            let blocker = agent.and_then(|(id, crowd)| crowd.entity(crowd.blocker_at(id, tile)?));
            let chase = blocker.and_then(|blocker| planners.get(blocker).ok()?.chase.as_deref());
            is_free(tile)
                || chase.is_some_and(|chase| {
                    chase.target == own.entity
                        && chase.aside.is_some_and(|aside| aside.tile != tile)
                })
        };
        let ways = Ways {
            map: found.map,
            options: view.options,
            takes_links: own.takes_links,
        };
        // A link that the character has reached counts as begun.
        let link = (own.path.corridor.current_link()).filter(|&(from, to)| {
            from == corridor.tiles()[begun - 1]
                && own.path.is_on_its_way()
                && (own.crossing.is_under_way()
                    || own.takes_links && view.can_link(from, to) && is_free(to))
        });
        link.into_iter()
            .for_each(|(_, to)| corridor.push((to, true)));
        let end = corridor.tiles().len() + count;
        loop {
            let heading = heading.filter(|_| corridor.tiles().len() < end);
            match ways.next_step(&corridor, heading, will_be_free) {
                Some(step) if is_free(step.0) => corridor.push(step),
                _ => break,
            }
        }
        corridor.advance_to(cursor.min(corridor.tiles().len() - 1));
        if link.is_some() {
            corridor.keep_waiting(&own.path.corridor);
        }

        let is_known = matches!(state, OrderState::Following(_))
            && own.path.remaining() == corridor.remaining();
        if !is_known && (is_under_way || corridor.tiles().len() > begun) {
            own.path.corridor = corridor;
            own.path.handle(OrderEvent::Replan);
            own.path.handle(OrderEvent::Answer(RouteOutcome::Found));
            stale.push(own.entity);
        }
    }
}

impl HeadedItem<'_, '_> {
    /// The cells that the character must walk whatever its heading is, and the index of the cell that it is walking to.
    fn begun_step(&self, here: NavPos) -> (Corridor, usize) {
        let (corridor, cursor) = (&self.path.corridor, self.path.corridor.cursor());
        let (tiles, cursor) = if self.record.halt.is_some() {
            (&[here][..], 1)
        } else if self.path.is_on_its_way()
            && corridor.via(cursor) == Via::Step
            && !corridor.is_line(cursor)
        {
            (
                &corridor.tiles()[cursor.saturating_sub(1)..=cursor],
                cursor.min(1),
            )
        } else {
            (&[here][..], 0)
        };
        (tiles.iter().map(|&tile| (tile, false)).collect(), cursor)
    }
}

/// The steps and links that a character can take by its heading.
struct Ways<'a> {
    map: &'a NavMap,
    options: &'a SearchOptions,
    takes_links: bool,
}

impl Ways<'_> {
    /// The step after the last of a corridor. A link that the character steps onto is taken whatever its heading.
    fn next_step(
        &self,
        corridor: &Corridor,
        heading: Option<Vec2>,
        is_free: impl Fn(NavPos) -> bool,
    ) -> Option<Step> {
        let last = corridor.tiles().len() - 1;
        let (here, before) = (
            corridor.tiles()[last],
            corridor.tiles().get(last.wrapping_sub(1)),
        );
        let links = self.links_from(here);
        match before {
            // After a link, the character lands at rest. Only then does its heading apply again.
            Some(&before) if corridor.via(last) == Via::Link => {
                let link = self.map.grid().link_between(before, here, self.options)?;
                if !self.is_ramp(before, (here, link)) {
                    return None;
                }
            }
            Some(&before) if before != here => {
                if let Some(far_end) = self.entered_link(before, here, &links) {
                    return Some((far_end, true));
                }
            }
            _ => {}
        }
        let heading = heading?;
        let on_foot = self
            .map
            .grid()
            .neighbors(here, self.options)
            .map(|to| (to, false));
        let ramps = links
            .iter()
            .filter(|&&end| self.is_ramp(here, end))
            .map(|&(to, _)| (to, true));
        let steps = on_foot.chain(ramps).map(|step| {
            (
                self.way(here, step.0).normalize_or_zero().dot(heading),
                step,
            )
        });
        // Rounding errors must not decide between two equally good steps, or the choice would change from cell to cell.
        let best = steps
            .filter(|&(cosine, (to, _))| cosine > LEAST_COSINE && is_free(to))
            .max_by_key(|(cosine, _)| (cosine * 200.0).round() as i32);
        best.map(|(_, step)| step)
    }

    /// The nearest far end of the link that the step from `before` to `here` enters, if it enters exactly one link.
    fn entered_link(
        &self,
        before: NavPos,
        here: NavPos,
        links: &[(NavPos, usize)],
    ) -> Option<NavPos> {
        let ramps = links.iter().copied().filter(|&end| self.is_ramp(here, end));
        let passed: Vec<_> = ramps
            .chain(self.links_from(before))
            .map(|(_, link)| link)
            .collect();
        let ends = || links.iter().filter(|(_, link)| !passed.contains(link));
        let &(nearest, link) =
            ends().min_by_key(|(to, _)| self.way(here, *to).length().to_bits())?;
        ends()
            .all(|&(to, other)| (to.floor, other) == (nearest.floor, link))
            .then_some(nearest)
    }

    fn links_from(&self, tile: NavPos) -> Vec<(NavPos, usize)> {
        match self.takes_links {
            true => self.map.grid().links_from(tile, self.options),
            false => Vec::new(),
        }
    }

    /// Whether a link is walked, and leads to a cell beside this one as seen from above.
    fn is_ramp(&self, from: NavPos, (to, link): (NavPos, usize)) -> bool {
        let cells = self
            .map
            .grid_transform(from.floor)
            .to_axial(self.way(from, to));
        self.map.grid().links()[link].travel() == LinkTravel::Walked
            && cells.abs().max_element().round() == 1.0
    }

    fn way(&self, from: NavPos, to: NavPos) -> Vec2 {
        let centre = |tile: NavPos| self.map.grid_transform(tile.floor).centre(tile);
        centre(to) - centre(from)
    }
}

/// Removes a character's order but keeps its path and velocity, so that it finishes its step. A plain removal would
/// stop it immediately.
fn end_order(mut entity: EntityWorldMut) {
    let walk = entity
        .get::<Path>()
        .cloned()
        .zip(entity.get::<MovingBehaviour>().cloned());
    entity.remove::<TargetPos>();
    if let Some((mut path, moving)) = walk {
        path.goal.clear();
        entity.insert((path, moving));
    }
}

/// Resumes a character with no order after a pause. For a character with an order, the review does this.
pub(super) fn resume(
    resumed: OnRemove<PathfindingPaused>,
    mut walkers: Query<(&mut Path, &mut MovingBehaviour), Without<TargetPos>>,
) {
    if let Ok((mut path, mut moving)) = walkers.get_mut(resumed.entity)
        && path.is_on_its_way()
    {
        moving.steering = None;
        path.note_change();
    }
}
