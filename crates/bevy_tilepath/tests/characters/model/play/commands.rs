//! Spawns characters, and gives them orders and controls.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::Command as _;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::Play;
use super::components::{equip, set, target, tile};
use crate::model::rules::character::{Character, Itinerary, Key, Order, Purse};
use crate::model::rules::geometry::BLUR;
use crate::model::rules::terrain::UNIT;
use crate::model::script::{
    Allowance, Body, Command, Direction, Goal, Group, Name, Repeat, Spot, Trait, Travel,
};

fn vector((x, y): Direction) -> Vec2 {
    Vec2::new(x.into(), y.into())
}

impl Play<'_> {
    fn allows(&self, wanted: Trait) -> bool {
        wanted != Trait::Big || self.script.shape.grid_shape() == GridShape::Square
    }

    pub(super) fn spawn(
        &mut self,
        name: Name,
        spot: Spot,
        body: Body,
        speed: u16,
        traits: &[Trait],
    ) {
        let traits = traits
            .iter()
            .copied()
            .filter(|&own| self.allows(own))
            .collect();
        let mut who = Character::new(Entity::PLACEHOLDER, body, speed.into(), traits);
        let place = self.script.shape.spot(spot);
        if self.model.names.contains(&name) || !self.model.terrain.can_stand(&who, place) {
            return;
        }
        let position = Transform::from_translation(self.position_of(place, who.size()));
        who.entity = self.game.spawn((position, NavFloor(place.floor)));
        equip(&mut self.game.entity(who.entity), &who);
        self.locate(&mut who);
        self.model.names.push(name);
        self.model.characters.insert(name, who);
    }

    /// Takes a character to be wherever the game has just put it.
    fn locate(&self, who: &mut Character) {
        let (shape, floor) = (self.script.shape, self.game.get::<NavFloor>(who.entity).0);
        who.point = self.local_position(who.entity).xy();
        who.places = shape.cells_at(shape.in_tiles(who.point, who.size()), floor, BLUR);
        who.moved_on = self.tick + 1;
        who.settle_purse();
        who.displace();
    }

    pub(super) fn tell(&mut self, name: Name, command: &Command) {
        let Some(mut who) = self.model.characters.remove(&name) else {
            return;
        };
        // What one character is told may be a new cause for it to block another.
        self.model
            .characters
            .values_mut()
            .for_each(|other| other.heard.blocker = None);
        if *command == Command::Despawn {
            return self.game.entity(who.entity).despawn();
        }
        if self.try_command(name, &mut who, command).is_some() {
            who.disturb();
        }
        self.model.characters.insert(name, who);
    }

    /// Returns `None` for a command that makes no sense now, and has changed nothing.
    fn try_command(&mut self, name: Name, who: &mut Character, command: &Command) -> Option<()> {
        let entity = who.entity;
        match *command {
            Command::Go(goal) => {
                let order = target(&self.model, name, goal)?;
                self.game.entity(entity).insert(order);
                begin(who, Itinerary::new(vec![goal], Repeat::Once, false));
            }
            Command::Through(ref goals, repeat) => {
                let stops = goals.iter().map(|&goal| target(&self.model, name, goal));
                let order = TargetPos::through(stops.collect::<Option<Vec<_>>>()?);
                let order = order.with_rest(if who.has(Trait::Rests) { 0.2 } else { 0.0 });
                self.game.entity(entity).insert(match repeat {
                    Repeat::Once => order,
                    Repeat::Looping => order.looping(),
                    Repeat::ToAndFro => order.to_and_fro(),
                });
                begin(who, Itinerary::new(goals.clone(), repeat, true));
            }
            Command::Push(goal) => {
                let stop = target(&self.model, name, goal).filter(|_| can_queue(who))?;
                self.game.entity(entity).get_mut::<TargetPos>()?.push(stop);
                queue(who, goal);
            }
            Command::RemoveOrder => {
                self.game.entity(entity).take::<TargetPos>()?;
                // A key that has just been released may still have a step to finish.
                who.order = if who.key.is_some() || matches!(who.order, Order::Keys) {
                    Order::Keys
                } else {
                    Order::None
                };
                who.heard.arrival = None;
            }
            Command::ClearPath => {
                self.game.entity(entity).get_mut::<Path>()?.clear();
                if let Order::Given(itinerary) = &mut who.order {
                    itinerary.was_cleared = true;
                }
                (who.is_steered, who.heard.arrival) = (true, None);
            }
            Command::Replan => {
                self.game.entity(entity).get_mut::<Path>()?.replan();
                if let Some(arrival) = &mut who.heard.arrival {
                    arrival.may_repeat = true;
                }
            }
            Command::Pause(is_paused) => {
                set(
                    &mut self.game.entity(entity),
                    is_paused.then_some(PathfindingPaused),
                );
                who.is_paused = is_paused;
            }
            Command::Disable(is_disabled) => {
                set(
                    &mut self.game.entity(entity),
                    is_disabled.then_some(Disabled),
                );
                who.is_disabled = is_disabled;
                // Those that pursue it lose their target, and find it again.
                who.moved_on = self.tick + 1;
            }
            Command::Teleport(spot) => {
                let place = self.script.shape.spot(spot);
                self.model.terrain.can_stand(who, place).then_some(())?;
                self.game.get_mut::<Transform>(entity).translation =
                    self.position_of(place, who.size());
                self.game
                    .get_mut::<NavFloor>(entity)
                    .set_if_neq(NavFloor(place.floor));
                let mut crossing = self.game.get_mut::<LinkCrossing>(entity);
                if self.script.travel == Travel::ByGame {
                    crossing.cancel();
                }
                self.locate(who);
            }
            Command::Become(body) => {
                who.body = body;
                equip(&mut self.game.entity(entity), who);
                who.outdate_arrival();
            }
            Command::Toggle(toggled) => self.toggle(who, toggled)?,
            Command::Speed(speed) => {
                who.speed = speed.into();
                equip(&mut self.game.entity(entity), who);
            }
            Command::Allow(allowance) => self.allow(who, allowance),
            Command::Hold(direction) => self.hold(who, direction)?,
            Command::Arrive(_) | Command::Seek(_) | Command::Velocity(_)
                if self.model.is_map_disabled =>
            {
                return None;
            }
            Command::Arrive(spot) | Command::Seek(spot) => {
                let point = self.position_of(self.script.shape.spot(spot), who.size());
                match command {
                    Command::Arrive(_) => self.steer(who).arrive_3d(point),
                    _ => self.steer(who).seek_3d(point),
                }
            }
            Command::Velocity(direction) => {
                let velocity = vector(direction).normalize_or_zero() * who.speed;
                self.steer(who).velocity = velocity;
            }
            Command::Shove(direction, times) => {
                let velocity = vector(direction).normalize_or_zero() * who.speed * f32::from(times);
                self.game.get_mut::<MovingBehaviour>(entity).shove(velocity);
                who.thrown += velocity.length();
                who.displace();
            }
            Command::Despawn => unreachable!("the caller despawns"),
        }
        Some(())
    }

    fn steer(&mut self, who: &mut Character) -> Mut<'_, MovingBehaviour> {
        who.is_steered = true;
        who.displace();
        self.game.get_mut(who.entity)
    }

    fn toggle(&mut self, who: &mut Character, toggled: Trait) -> Option<()> {
        self.allows(toggled).then_some(())?;
        match who.traits.iter().position(|&own| own == toggled) {
            Some(index) => _ = who.traits.remove(index),
            None => who.traits.push(toggled),
        }
        equip(&mut self.game.entity(who.entity), who);
        who.settle_purse();
        who.outdate_arrival();
        match toggled {
            Trait::Big => {
                self.locate(who);
                (who.heard.tile, who.resized_on) = (None, Some(self.tick));
            }
            Trait::Cautious => who.door = None,
            _ => {}
        }
        Some(())
    }

    fn allow(&mut self, who: &mut Character, allowance: Option<Allowance>) {
        let mut entity = self.game.entity(who.entity);
        who.purse = allowance.map(|allowance| {
            let (component, amount, by_weight) = match allowance {
                Allowance::Steps(steps) => (MoveAllowance::steps(steps.into()), steps, false),
                Allowance::Weight(weight) => (MoveAllowance::weight(weight.into()), weight, true),
            };
            entity.insert(component);
            Purse {
                left: i64::from(amount) * i64::from(UNIT),
                by_weight,
                paid_to: None,
                shown: amount.into(),
            }
        });
        if allowance.is_none() {
            entity.remove::<MoveAllowance>();
        }
        who.settle_purse();
    }

    fn hold(&mut self, who: &mut Character, direction: Option<Direction>) -> Option<()> {
        let pressed = direction.filter(|&direction| direction != (0, 0));
        if pressed.is_some() && pressed == who.key.map(|key| key.direction) {
            return None;
        }
        let mut entity = self.game.entity(who.entity);
        match direction {
            Some(direction) => entity.insert(NavHeading(vector(direction))),
            None => entity.remove::<NavHeading>(),
        };
        who.key = pressed.map(|direction| Key {
            direction,
            is_seen: false,
        });
        if pressed.is_some() {
            who.order = Order::Keys;
        }
        Some(())
    }

    pub(super) fn order_group(&mut self, group: &Group) {
        let mut entities = Vec::new();
        for (name, who) in &mut self.model.characters {
            let is_ready = !who.is_disabled
                && !self.model.is_map_disabled
                && (!group.queued || can_queue(who));
            if is_ready && group.members.contains(name) {
                entities.push(who.entity);
                if group.queued {
                    queue(who, Goal::Slot);
                } else {
                    begin(who, Itinerary::new(vec![Goal::Slot], Repeat::Once, false));
                }
                who.disturb();
            }
        }
        let formations = [Formation::Keep, Formation::Line, Formation::Box];
        GroupOrder::new(entities, tile(group.to))
            .with_formation(formations[usize::from(group.formation)])
            .with_common_pace(group.common_pace)
            .with_queued(group.queued)
            .apply(self.game.app.world_mut());
    }
}

fn begin(who: &mut Character, itinerary: Itinerary) {
    // The plugin cannot tell whether a key or an order came first, if it finds both new on the same tick.
    let is_tied = who.key.is_some_and(|key| !key.is_seen);
    who.order = if is_tied {
        Order::Keys
    } else {
        Order::Given(itinerary)
    };
    (who.heard.arrival, who.ticks_in_state) = (None, 0);
}

/// Whether the character has an order with an end, to which a waypoint can be added.
fn can_queue(who: &Character) -> bool {
    who.itinerary()
        .is_some_and(|itinerary| itinerary.repeat == Repeat::Once)
}

fn queue(who: &mut Character, goal: Goal) {
    if let Order::Given(itinerary) = &mut who.order {
        itinerary.goals.push(goal);
        itinerary.has_waypoints = true;
    }
    (who.heard.arrival, who.ticks_in_state) = (None, 0);
}
