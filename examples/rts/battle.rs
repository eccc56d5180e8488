//! Soldiers attack the nearest foe in sight: swordsmen walk up to it, and archers walk until it is in range.
//!
//! No code here forms the front line. The plugin gives each attacker a place round its foe. The remaining attackers
//! wait nearby until a place is free.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::{Army, CAMPS, Kind};

/// How far a soldier sees, in tiles.
const SIGHT: f32 = 7.0;
/// How far an archer shoots, in tiles.
const RANGE: f32 = 5.0;
/// The largest gap between two discs that a blow can cross, in world units.
const REACH: f32 = 5.0;
pub const RELOAD_SECONDS: f32 = 1.0;

/// When a soldier starts a fight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stance {
    /// It fights any foe that it sees.
    Defend,
    /// It ignores foes until it has arrived, so that the player can retreat.
    March,
    /// It fights any foe that it sees on the way. After that it hunts the remaining foes.
    Attack,
}

#[derive(Component)]
pub struct Fighter {
    pub foe: Option<Entity>,
    /// From 1 (unhurt) to 0 (dead).
    pub health: f32,
    toughness: f32,
    /// The seconds until it may strike again.
    pub reload: f32,
    /// The seconds until it next looks for a foe.
    next_look: f32,
    stance: Stance,
}

impl Fighter {
    pub fn new(kind: Kind) -> Self {
        Self {
            foe: None,
            health: 1.0,
            toughness: if kind == Kind::Ogre { 40.0 } else { 8.0 },
            reload: 0.0,
            next_look: 0.0,
            stance: Stance::Defend,
        }
    }

    /// Call this with each new order. The soldier leaves its fight, and starts to walk before it looks for another.
    pub fn obey(&mut self, stance: Stance) {
        (self.foe, self.stance, self.next_look) = (None, stance, 0.2);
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
    if let Ok(mut fighter) = fighters.get_mut(soldier)
        && fighter.stance == Stance::March
    {
        fighter.stance = Stance::Defend;
    }
}

/// Sends the enemy to attack the player's camp.
pub fn charge(mut commands: Commands, mut soldiers: Query<(Entity, &Army, &mut Fighter)>) {
    let mut free = Vec::new();
    for (soldier, army, mut fighter) in &mut soldiers {
        if *army == Army::Enemy && fighter.foe.is_none() {
            fighter.obey(Stance::Attack);
            free.push(soldier);
        }
    }
    let order = GroupOrder::new(free, CAMPS[0]);
    commands.queue(order.with_formation(Formation::Box).with_common_pace(true));
}

fn choose_foes(
    mut commands: Commands,
    mut fighters: Query<(
        Entity,
        &mut Fighter,
        &Army,
        &Kind,
        &CurrentTile,
        Option<&PathStatus>,
    )>,
    others: Query<(Entity, &Army, &CurrentTile)>,
    map: Single<&NavMap>,
    time: Res<Time>,
) {
    for (soldier, mut fighter, army, kind, tile, status) in &mut fighters {
        fighter.next_look -= time.delta_secs();
        let Some(here) = tile
            .get()
            .filter(|_| fighter.next_look <= 0.0 && fighter.stance != Stance::March)
        else {
            continue;
        };
        // The random delay spreads this work over several ticks.
        fighter.next_look = 0.4 + fastrand::f32() * 0.2;
        let distance =
            |there: NavPos| map.tile_to_world(here).distance(map.tile_to_world(there)) / TILE.x;
        let state = status.map_or(PathState::Idle, PathStatus::state);
        let has_stopped = matches!(
            state,
            PathState::Idle | PathState::Arrived | PathState::Blocked
        );
        let is_hunting = fighter.stance == Stance::Attack && fighter.foe.is_none() && has_stopped;
        let foes = others.iter().filter(|(_, other, _)| *other != army);
        let placed = foes.filter_map(|(foe, _, there)| Some((foe, there.get()?)));
        let known = placed.filter(|&(_, there)| {
            is_hunting || distance(there) < SIGHT && map.grid().can_see(here, there)
        });
        // A soldier changes its foe only if another foe is at least a tile nearer.
        let score = |&(foe, there): &(Entity, NavPos)| {
            distance(there) - f32::from(fighter.foe == Some(foe))
        };
        if let Some((foe, _)) = known.min_by(|a, b| score(a).total_cmp(&score(b)))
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
                // Its foe is dead. An enemy soldier that has won a fight hunts the rest of the player's army.
                if fighter.foe.take().is_some() {
                    commands.entity(soldier).try_remove::<TargetPos>();
                    if armies.get(soldier) == Ok(&Army::Enemy) {
                        fighter.stance = Stance::Attack;
                    }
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
        // A soldier in melee holds its ground, so the soldiers behind walk round it instead of pushing it.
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
