//! Tells each crowd what the game and the searches have changed: who is in it, where, and with what route.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::{CrowdAgent, CrowdAgentId, NavPos};

use super::crowds::Crowds;
use super::member::{Member, MemberItem, Output};
use super::placing::TOLERANCE;
use super::routes;
use crate::components::{
    AgentRef, Control, CrowdMember, NavFloor, Occupant, OnMap, OrderState, Pathfinder,
    PathfindingPaused, Planner, Target, TargetPos, VelocityOnly,
};
use crate::map::{MapChange, MapLookup, MapRef, NavMap, SeenMaps, WorldTransforms};

/// A body that the game moves lags and is jostled. It is placed anew once it is this many tiles from its step.
const PHYSICS_TOLERANCE: f32 = 0.75;

#[derive(QueryData)]
pub(super) struct Settings {
    occupant: Ref<'static, Occupant>,
    pathfinder: Ref<'static, Pathfinder>,
    transform: &'static Transform,
    floor: Ref<'static, NavFloor>,
    target: Option<&'static TargetPos>,
    planner: &'static Planner,
    on_map: Option<&'static OnMap>,
    paused: Has<PathfindingPaused>,
    velocity_only: Has<VelocityOnly>,
    is_child: Has<ChildOf>,
}

/// A load moves many occupants at once, and the crowd learns of them one by one.
#[derive(Clone, Copy, PartialEq)]
enum Try {
    First { has_new_settings: bool },
    Last,
}

#[derive(SystemParam)]
pub(super) struct AdmitParams<'w, 's> {
    crowds: ResMut<'w, Crowds>,
    transforms: WorldTransforms<'w, 's>,
    output: Output<'w>,
    time: Res<'w, Time>,
    /// Those whose `Path` the crowd must take up, each with whether it has been placed anew.
    rerouted: Local<'s, Vec<(Entity, bool)>>,
    /// Steered ones that could not hold the tiles round them, from which others may be about to be moved.
    crowded: Local<'s, Vec<Entity>>,
}

pub(super) fn admit_changes(
    mut occupants: Query<(Member, Settings)>,
    maps: Query<(Entity, &NavMap)>,
    mut seen: Local<SeenMaps>,
    mut params: AdmitParams,
) {
    if occupants.is_empty() || params.time.delta_secs() <= 0.0 {
        return;
    }
    let mut maps = MapLookup::new(maps);
    maps.compare(&mut seen);
    for (mut member, settings) in &mut occupants {
        params.admit(&mut member, &settings, maps.find(settings.on_map));
    }
    for entity in std::mem::take(&mut *params.crowded) {
        if let Ok((mut member, settings)) = occupants.get_mut(entity)
            && let Some(found) = maps.find(settings.on_map)
        {
            params.locate(&mut member, &settings, found, Try::Last);
        }
    }
    // Routes come last, as a follower's names its leader, who may have been added after it.
    for (entity, is_placed) in std::mem::take(&mut *params.rerouted) {
        let Ok((member, settings)) = occupants.get(entity) else {
            continue;
        };
        let target = settings.target.filter(|_| member.path.leg_end.is_none());
        let leader = leader(&member.path.goal, member.path.tiles.last(), target);
        let leader = leader.and_then(|leader| occupants.get(leader).ok()?.0.member.agent);
        if let Ok((mut member, settings)) = occupants.get_mut(entity)
            && let (Some(agent), Some(found)) = (member.member.agent, maps.find(settings.on_map))
        {
            let leader = leader
                .filter(|leader| leader.map == agent.map)
                .map(|leader| leader.id);
            params.take_route(&mut member, agent, leader, is_placed, found.map);
            // With a leg appended, the route's end is not that of the present shape.
            let shape = (settings.planner.shape.as_deref())
                .filter(|_| member.member.has_route && member.path.leg_end.is_none());
            let goals = shape.map_or(&[][..], |shape| &shape.goals);
            params.crowds.of(agent).set_goals(agent.id, goals);
        }
    }
}

/// The entity that a route leads to, if it leads to one.
fn leader(goal: &[NavPos], end: Option<&NavPos>, target: Option<&TargetPos>) -> Option<Entity> {
    let targets = target?.stop().targets;
    let index = goal
        .iter()
        .position(|tile| Some(tile) == end || targets.len() == 1)?;
    match targets.get(index)? {
        &Target::Entity(entity, _) => Some(entity),
        _ => None,
    }
}

impl AdmitParams<'_, '_> {
    /// This runs for every occupant on every tick, so it only compares until it finds a change.
    #[inline]
    fn admit(&mut self, member: &mut MemberItem, settings: &SettingsItem, found: Option<&MapRef>) {
        let map = found.map(|found| found.entity);
        if let Some(agent) = member.member.agent.filter(|agent| Some(agent.map) != map) {
            self.leave(member, agent);
        }
        let Some(found) = found else { return };
        let may_have_moved = !member.body.is_where_it_was_left(settings.transform)
            || settings.is_child
            || member.body.has_parent
            || settings.floor.is_changed()
            || found.change == MapChange::All;
        let has_new_settings = settings.paused != member.member.paused
            || settings.occupant.is_changed()
            || settings.pathfinder.is_changed();
        if member.member.agent.is_none() || may_have_moved || has_new_settings {
            self.locate(member, settings, found, Try::First { has_new_settings });
        }
        let Some(agent) = member.member.agent else {
            return;
        };
        // Others must go round one that waits for the game.
        let limits = member
            .limits(self.time.delta_secs())
            .filter(|_| !member.body.is_halted);
        let speed = limits.map_or(0.0, |limits| limits.speed / member.member.shortest_step);
        if std::mem::replace(&mut member.member.speed, speed) != speed {
            self.crowds.of(agent).set_speed(agent.id, speed);
        }
        if member.member.control != Control::Crowd || member.is_steered() {
            self.pass_control(member, settings, agent, found.map);
        }
        if member.is_routed() && member.path.last_changed() != member.member.path_changed {
            self.rerouted.push((member.entity, false));
        }
    }

    fn leave(&mut self, member: &mut MemberItem, agent: AgentRef) {
        self.crowds.remove(agent);
        *member.member = CrowdMember::default();
        member.body.note_push();
        self.output.stale.push(member.entity);
    }

    fn position(&self, member: &MemberItem, map: &NavMap) -> Vec2 {
        self.transforms
            .position(member.entity, map)
            .unwrap_or(Vec2::NAN)
    }

    /// Adds it to the crowd, updates its settings there, and places it anew if the game has moved it.
    fn locate(
        &mut self,
        member: &mut MemberItem,
        settings: &SettingsItem,
        found: &MapRef,
        attempt: Try,
    ) {
        member.body.size = settings.pathfinder.options.size();
        let transform = member.grid_transform(found.map, settings.floor.0);
        let position = self.position(member, found.map);
        let tile = transform.tile(position);
        let known = member.member.agent;
        if !found.map.grid().contains(tile) {
            if let Some(agent) = known {
                self.leave(member, agent);
            }
            return;
        }
        let agent = known.unwrap_or_else(|| {
            self.crowds
                .add(found.entity, member.entity, settings.agent(), tile)
        });
        (member.member.agent, member.member.shortest_step) =
            (Some(agent), transform.shortest_step());
        let crowd = self.crowds.of(agent);
        let was_paused = std::mem::replace(&mut member.member.paused, settings.paused);
        if let Try::First {
            has_new_settings: true,
        } = attempt
        {
            crowd.set_agent(agent.id, settings.agent());
        }
        if settings.paused && !was_paused {
            member.stop_asking(crowd, agent.id);
        }
        let tolerance = if settings.velocity_only {
            PHYSICS_TOLERANCE
        } else if member.member.is_moving || member.body.is_where_it_was_left(settings.transform) {
            TOLERANCE
        } else {
            // One that was moved while at rest has no step to bring it back onto the centre.
            transform.epsilon_in_tiles(position)
        };
        // A load may have changed `SteeredLast`, and then that counts.
        let is_in_place = match member.member.control {
            Control::Returning => member.steps.tiles == [tile],
            _ if member.steered_last.0 => {
                let holds = member.hold_for_game(crowd, agent.id, &transform, position);
                if !holds && attempt != Try::Last {
                    crowd.place(agent.id, tile);
                    return self.crowded.push(member.entity);
                }
                holds
            }
            Control::Game => false,
            Control::Crowd => {
                known.is_some() && member.is_on_its_steps(&transform, position, tolerance)
            }
        };
        if !is_in_place {
            member.place(crowd, agent.id, &transform, position);
        }
        if member.member.control == Control::Crowd
            && (!is_in_place || found.change == MapChange::All)
        {
            member.copy_steps(crowd, agent.id, found.map);
        }
        if member.is_routed() && (!is_in_place || was_paused) {
            self.rerouted.push((member.entity, true));
        }
    }

    /// Hands it to the game when that steers it, and back to the crowd when it has a route to walk again.
    fn pass_control(
        &mut self,
        member: &mut MemberItem,
        settings: &SettingsItem,
        agent: AgentRef,
        map: &NavMap,
    ) {
        let (position, transform) = (
            self.position(member, map),
            member.grid_transform(map, settings.floor.0),
        );
        let crowd = self.crowds.of(agent);
        let has_way_to_go = member.path.is_on_its_way() && !settings.paused;
        match member.member.control {
            Control::Game if member.is_steered() || !has_way_to_go => return,
            Control::Game => {
                member.steps.rest_on(Some(transform.tile(position)));
                (member.member.control, member.member.is_moving) = (Control::Returning, true);
                member.body.path_limit = f32::MAX;
            }
            Control::Returning if member.is_steered() => member.member.control = Control::Game,
            Control::Returning if member.steps.has_tiles_left() => return,
            Control::Returning => {
                member.place(crowd, agent.id, &transform, position);
                member.copy_steps(crowd, agent.id, map);
                self.rerouted.push((member.entity, true));
            }
            // Until it can hold the tiles round it, it walks on to where its granted steps end.
            Control::Crowd => {
                member.stop_asking(crowd, agent.id);
                // Its route is taken up again if the steering ends first.
                member.member.path_changed = default();
                member.hold_for_game(crowd, agent.id, &transform, position);
            }
        }
        member.body.note_push();
    }

    /// Gives the crowd the route of its `Path`, or takes away the one that it had.
    fn take_route(
        &mut self,
        member: &mut MemberItem,
        agent: AgentRef,
        leader: Option<CrowdAgentId>,
        is_placed: bool,
        map: &NavMap,
    ) {
        let (crowd, id) = (self.crowds.of(agent), agent.id);
        let is_seen = member.path.last_changed() == member.member.path_changed;
        if !member.is_routed() || member.is_steered() || is_seen && !is_placed {
            return;
        }
        if is_placed {
            member.check_path_after_placing(map, leader.is_some());
            self.output.stale.push(member.entity);
        }
        let (path, has_route) = (&mut member.path, member.member.has_route);
        let has_arrived = matches!(path.state(), OrderState::Arrived(_));
        // A placed one also takes up its way back from a nudge, or its claim to the tile that it arrived on.
        let is_wanted = path.is_on_its_way()
            || is_placed && path.has_tiles_left()
            || has_arrived && path.tiles.last().copied() == crowd.position(id);
        // Many changes of a path leave its tiles alone, and giving it again would undo the crowd's work on it.
        let is_known =
            routes::is_shown(path, crowd, id) && (has_arrived || has_route == path.is_on_its_way());
        if is_placed || !is_known {
            if is_wanted {
                routes::give_route(path, crowd, id, leader);
            } else {
                crowd.clear_route(id);
            }
            member.member.has_route = is_wanted;
            routes::show_route(path, crowd, id);
        }
        if let Some(limits) = member.limits(self.time.delta_secs()) {
            member.request_steps(crowd, id, limits);
        }
        member.read_state(crowd, id, &mut self.output);
        member.note_path_seen();
    }
}

impl SettingsItem<'_, '_> {
    fn agent(&self) -> CrowdAgent {
        CrowdAgent::new(self.pathfinder.options.clone())
            .with_priority(self.occupant.priority)
            .with_layers(self.occupant.layers)
            .with_team(self.occupant.team)
            .with_holds_ground(self.occupant.holds_ground || self.paused)
    }
}
