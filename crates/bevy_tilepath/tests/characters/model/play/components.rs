//! Turns a character's settings and goals into the plugin's components.

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::model::rules::Model;
use crate::model::rules::character::Character;
use crate::model::rules::goals::SAFE_DISTANCE;
use crate::model::script::{Body, Goal, Name, Spot, Thing, Trait};

pub const KEY: &str = "brass";

pub fn tile((x, y, floor): Spot) -> NavPos {
    NavPos::new(x.into(), y.into()).on_floor(floor.into())
}

/// Adds or removes a component. One that is already there is left as it is.
pub fn set<C: Component>(entity: &mut EntityWorldMut, wanted: Option<C>) {
    match wanted {
        Some(component) => entity.insert_if_new(component),
        None => entity.remove::<C>(),
    };
}

/// As [`set`], but a component that differs is changed in place, as a game would change its fields.
fn update<C: Component<Mutability = Mutable> + PartialEq>(
    entity: &mut EntityWorldMut,
    wanted: Option<C>,
) {
    match (entity.get_mut::<C>(), wanted) {
        (Some(mut present), Some(wanted)) => _ = present.set_if_neq(wanted),
        (_, wanted) => set(entity, wanted),
    }
}

/// Makes the entity's components agree with the body, the speed and the traits of its character.
pub fn equip(entity: &mut EntityWorldMut, who: &Character) {
    update(entity, Some(pathfinder(who)));

    let mut moving = entity.get::<MovingBehaviour>().cloned().unwrap_or_default();
    let agility = match (who.has(Trait::Heavy), who.has(Trait::Nimble)) {
        (true, _) => 4.0,
        (_, true) => 1e4,
        _ => 40.0,
    };
    (moving.max_speed, moving.max_force) = (who.speed, who.speed * agility);
    moving.wall_margin = if who.has(Trait::WallMargin) { 0.3 } else { 0.0 };
    update(entity, Some(moving));

    let (priority, holds_ground) = (who.has(Trait::Priority).into(), who.has(Trait::HoldsGround));
    let layers = if who.has(Trait::Flies) { 0b10 } else { 0b01 };
    let team = (0..2)
        .find(|&team| who.has(Trait::Team(team)))
        .map(u32::from);
    let occupant = Occupant::default()
        .with_priority(priority)
        .with_layers(layers)
        .with_team(team)
        .with_holds_ground(holds_ground);
    let disc = Avoidance::new(who.radius())
        .with_priority(priority)
        .with_layers(layers)
        .with_team(team)
        .with_holds_ground(holds_ground);
    update(entity, (who.body == Body::Occupant).then_some(occupant));
    update(entity, matches!(who.body, Body::Disc(_)).then_some(disc));

    set(
        entity,
        who.has(Trait::Cautious)
            .then(|| StopBefore::doors().with_kinds(["trap"])),
    );
    set(
        entity,
        who.has(Trait::TerrainSpeed).then(TerrainSpeed::by_weight),
    );
    set(
        entity,
        who.has(Trait::TakeShortcuts).then_some(TakeShortcuts),
    );
    set(entity, who.has(Trait::TileEvents).then_some(TileEvents));
    set(entity, who.has(Trait::Facing).then(|| NavFacing::new(8)));
}

fn pathfinder(who: &Character) -> Pathfinder {
    let base = if who.has(Trait::SlowSearch) {
        Pathfinder::default()
    } else {
        Pathfinder::optimal()
    };
    let options = (base.options.clone())
        .with_size(who.size() as u32)
        .with_diagonals(!who.has(Trait::FourWay))
        .with_smoothing(who.has(Trait::Smoothing))
        .with_nearest(who.has(Trait::Nearest))
        .with_keys(who.has(Trait::HasKey).then_some(KEY))
        .with_allowed_kinds(who.has(Trait::Swims).then_some("water"));
    let pathfinder = base
        .with_options(options)
        .with_flow_field(who.has(Trait::FlowField))
        .with_link_pause(0.1);
    if who.has(Trait::CutsCorners) {
        pathfinder.with_min_dist(6.0)
    } else {
        pathfinder
    }
}

/// The order for a goal, unless it names a leader that this character may not pursue.
///
/// A leader must have a lower name, because two characters that chase each other need never rest.
pub fn target(model: &Model, own: Name, goal: Goal) -> Option<TargetPos> {
    let thing = |thing| match thing {
        Thing::At(spot) => Some(TargetPos::tile(tile(spot))),
        Thing::Character(name) => {
            let leader = model.characters.get(&name).filter(|_| name < own)?;
            Some(TargetPos::entity(leader.entity))
        }
    };
    Some(match goal {
        Goal::Tile(spot) => TargetPos::tile(tile(spot)),
        Goal::AnyOf(one, other) => TargetPos::any_of([one, other].map(tile).map(TargetPos::tile)),
        Goal::Rect(corner) => TargetPos::rect(tile(corner), 2, 2),
        Goal::Follow(name) => thing(Thing::Character(name))?,
        Goal::Beside(what) => TargetPos::beside(thing(what)?),
        Goal::Within(what, least, most, in_sight) => {
            let order = TargetPos::within(thing(what)?, f32::from(least)..=f32::from(most));
            if in_sight { order.in_sight() } else { order }
        }
        Goal::Flee(what) => TargetPos::within(thing(what)?, SAFE_DISTANCE..),
        Goal::Wander(seed) => TargetPos::wander(5.0, seed.into()),
        Goal::WanderRound(seed, home) => TargetPos::wander(5.0, seed.into()).with_home(tile(home)),
        Goal::Behind(name, tiles) => TargetPos::behind(
            model.characters.get(&name).filter(|_| name < own)?.entity,
            tiles.into(),
        ),
        Goal::Queue(spot) => TargetPos::tile(tile(spot)).queueing(),
        Goal::Slot => return None,
    })
}
