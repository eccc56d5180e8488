//! Soldiers attack the nearest foe in sight: swordsmen walk up to it, and archers close to range.
//!
//! The front forms by itself. The plugin shares out the places round each foe, and those left over step up in turn.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::{Army, CAMPS, Kind};

/// In tiles: how far a soldier sees, and an archer shoots.
const SIGHT: f32 = 7.0;
const RANGE: f32 = 5.0;
/// How near the edges of two must be for a blow, in world units.
const REACH: f32 = 5.0;
pub const RELOAD_SECONDS: f32 = 1.0;

#[derive(Component)]
pub struct Fighter {
    pub foe: Option<Entity>,
    /// What is left, from 1 to 0.
    pub health: f32,
    toughness: f32,
    /// The seconds until it may strike again, and until it looks round.
    pub reload: f32,
    next_look: f32,
    /// Whether it is under the player's order, and so starts no fight before it has arrived.
    is_marching: bool,
}

impl Fighter {
    pub fn new(kind: Kind) -> Self {
        Self {
            foe: None,
            health: 1.0,
            toughness: if kind == Kind::Ogre { 40.0 } else { 8.0 },
            reload: 0.0,
            next_look: 0.0,
            is_marching: false,
        }
    }

    pub fn march(&mut self) {
        (self.foe, self.is_marching) = (None, true);
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(FixedPreUpdate, (choose_foes, strike).chain())
        .add_observer(|arrived: On<Arrived>, mut fighters: Query<&mut Fighter>| {
            end_march(&mut fighters, arrived.entity)
        })
        .add_observer(
            |blocked: On<PathBlocked>, mut fighters: Query<&mut Fighter>| {
                end_march(&mut fighters, blocked.entity)
            },
        );
}

fn end_march(fighters: &mut Query<&mut Fighter>, soldier: Entity) {
    if let Ok(mut fighter) = fighters.get_mut(soldier) {
        fighter.is_marching = false;
    }
}

/// Sends the enemy to the player's camp. They fight whoever they meet on the way.
pub fn charge(mut commands: Commands, soldiers: Query<(Entity, &Army, &Fighter)>) {
    let free = soldiers
        .iter()
        .filter(|(_, army, fighter)| **army == Army::Enemy && fighter.foe.is_none());
    let order = GroupOrder::new(free.map(|(soldier, ..)| soldier), CAMPS[0]);
    commands.queue(order.with_formation(Formation::Box).with_common_pace(true));
}

fn choose_foes(
    mut commands: Commands,
    mut fighters: Query<(Entity, &mut Fighter, &Army, &Kind, &CurrentTile)>,
    others: Query<(Entity, &Army, &CurrentTile)>,
    map: Single<&NavMap>,
    time: Res<Time>,
) {
    for (soldier, mut fighter, army, kind, tile) in &mut fighters {
        fighter.next_look -= time.delta_secs();
        let Some(here) = tile
            .get()
            .filter(|_| fighter.next_look <= 0.0 && !fighter.is_marching)
        else {
            continue;
        };
        // They do not all look on one tick.
        fighter.next_look = 0.4 + fastrand::f32() * 0.2;
        let distance =
            |there: NavPos| map.tile_to_world(here).distance(map.tile_to_world(there)) / TILE.x;
        let foes = others.iter().filter(|(_, other, _)| *other != army);
        let near = foes.filter_map(|(foe, _, there)| {
            Some((foe, there.get().filter(|&there| distance(there) < SIGHT)?))
        });
        let seen = near.filter(|&(_, there)| map.grid().can_see(here, there));
        // It changes foe only for one that is clearly nearer.
        let score = |&(foe, there): &(Entity, NavPos)| {
            distance(there) - f32::from(fighter.foe == Some(foe))
        };
        if let Some((foe, _)) = seen.min_by(|a, b| score(a).total_cmp(&score(b)))
            && fighter.foe.replace(foe) != Some(foe)
        {
            commands.entity(soldier).insert(match kind {
                Kind::Archer => TargetPos::within(foe, ..=RANGE - 1.0).in_sight(),
                _ => TargetPos::beside(foe),
            });
        }
    }
}

fn strike(
    mut commands: Commands,
    mut fighters: Query<(
        Entity,
        &mut Fighter,
        &mut Avoidance,
        &Kind,
        &Transform,
        &CurrentTile,
    )>,
    armies: Query<&Army>,
    map: Single<&NavMap>,
    time: Res<Time>,
) {
    let pairs: Vec<_> = fighters
        .iter()
        .map(|(soldier, fighter, ..)| (soldier, fighter.foe))
        .collect();
    for (soldier, foe) in pairs {
        let Some(Ok([own, other])) = foe.map(|foe| fighters.get_many_mut([soldier, foe])) else {
            if let Ok((_, mut fighter, mut avoidance, ..)) = fighters.get_mut(soldier) {
                avoidance.set_if_neq(avoidance.with_holds_ground(false));
                match (fighter.foe.take(), armies.get(soldier)) {
                    (None, _) => {}
                    (_, Ok(Army::Enemy)) => {
                        _ = commands
                            .entity(soldier)
                            .try_insert(TargetPos::tile(CAMPS[0]))
                    }
                    _ => _ = commands.entity(soldier).try_remove::<TargetPos>(),
                }
            }
            continue;
        };
        let (
            (_, mut fighter, mut avoidance, kind, place, tile),
            (foe, mut victim, body, _, there, their_tile),
        ) = (own, other);
        let gap = place.translation.xy().distance(there.translation.xy())
            - avoidance.radius
            - body.radius;
        let is_in_sight = tile
            .get()
            .zip(their_tile.get())
            .is_some_and(|(from, to)| map.grid().can_see(from, to));
        let can_strike = is_in_sight
            && gap
                < if *kind == Kind::Archer {
                    RANGE * TILE.x
                } else {
                    REACH
                };
        // Those behind then go round a front line, and do not shove it.
        avoidance.set_if_neq(avoidance.with_holds_ground(can_strike && *kind != Kind::Archer));
        fighter.reload -= time.delta_secs();
        if can_strike && fighter.reload <= 0.0 && victim.health > 0.0 {
            fighter.reload = RELOAD_SECONDS;
            victim.health -= if *kind == Kind::Ogre { 4.0 } else { 1.0 } / victim.toughness;
            debug!("a {kind:?} strikes from {:.1} tiles", gap / TILE.x);
            if victim.health <= 0.0 {
                commands.entity(foe).despawn();
            }
        }
    }
}
