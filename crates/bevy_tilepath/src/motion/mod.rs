//! Moves characters. A tick of movement has four stages, and only the second differs between kinds of body.
//!
//! | Stage | Module | Job |
//! |---|---|---|
//! | Intent | `intent`, with `rejoin`, `gates`, `passing` and `precedence` | decides where a character wants to go in this tick, and where it must stop |
//! | Constrain | `occupants`, `discs` | fits the intent to the other characters. A plain walker has no constraints |
//! | Apply | `apply`, with `follow`, `free`, `shove` and `links` | moves the character within the walls, takes links, and writes its components |
//! | Report | `report` | compares the character's state with what the game has been told, and fires every event |
//!
//! In most ticks a character is at rest, or at full speed inside a segment. `cruise` is a fast path for those cases,
//! with the same result. `invalidate` first finds the characters that a change excludes from the fast path.
//!
//! The comments use these terms:
//!
//! - A *corridor* is the list of cells in a character's `Path`. Its *cursor* is the index of the cell that the
//!   character is walking to.
//! - A *segment* is the straight line to the cell at the cursor.
//! - A *gate* is a step that a control forbids until the game allows it.
//! - A *crossing* is a passage over a link that takes time.
//! - A *carrier* is a character that has a `NavObstacle`.

mod apply;
mod character;
mod cruise;
mod discs;
mod follow;
mod free;
mod gates;
mod intent;
mod invalidate;
mod links;
mod occupants;
mod passing;
mod precedence;
mod rejoin;
mod report;
mod segments;
mod shove;
mod table;
mod threads;

pub(crate) use report::report_moves;

use std::sync::Mutex;

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::{ScheduleSystem, SystemChangeTick, SystemParam};
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::compat::{OnAdd, OnRemove};
use crate::components::{
    Avoidance, Body, Carry, CrowdMember, DiscBody, Ids, MapCrowd, Mode, MoveAllowance, MoveRecord,
    Occupant, OnMap, Path, PathfindingPaused, Seen, StaleStatuses, SteeredLast, StopBefore,
    Timestamp,
};
use crate::disabling;
use crate::log_once::LogOnce;
use crate::map::{ExistingMaps, MapLookup, NavMap};
use crate::plan::Buried;
use crate::restores::{Restores, is_by_game};
use crate::schedule::tick_seconds;
use crate::search::BudgetUsage;
use character::{Character, MotionContext};
use discs::{DiscStage, Discs, Guests};
use invalidate::Invalidation;
use occupants::{Crowds, Occupants};

type Walkers<'w, 's> = Query<'w, 's, Character, (Without<DiscBody>, Without<CrowdMember>)>;

#[derive(SystemParam)]
struct Bodies<'w, 's> {
    walkers: Walkers<'w, 's>,
    occupants: Occupants<'w, 's>,
    discs: Discs<'w, 's>,
    guests: Guests<'w, 's>,
}

#[derive(SystemParam)]
struct Surroundings<'w, 's> {
    maps: Query<'w, 's, (Entity, &'static NavMap)>,
    crowds: Query<'w, 's, (Entity, &'static mut MapCrowd)>,
    existing: ExistingMaps<'w, 's>,
    time: Res<'w, Time>,
    ids: Ids<'w, 's>,
    carry: ResMut<'w, Carry>,
    stale: ResMut<'w, StaleStatuses>,
    buried: ResMut<'w, Buried>,
    log: ResMut<'w, LogOnce>,
    usage: ResMut<'w, BudgetUsage>,
}

pub(crate) fn plugin(app: &mut App) {
    type BodyStates = (CrowdMember, DiscBody);
    let added = |on: OnAdd<BodyStates>, world: DeferredWorld| change_body(on.entity, world);
    let removed = |on: OnRemove<BodyStates>, world: DeferredWorld| change_body(on.entity, world);
    // A pause or a removal changes no component that change detection watches, so observers wake the character.
    let paused = |on: OnAdd<PathfindingPaused>, world: DeferredWorld| wake(on.entity, world);
    let freed = |on: OnRemove<(PathfindingPaused, StopBefore, MoveAllowance, Path, OnMap)>,
                 world: DeferredWorld| wake(on.entity, world);
    app.add_observer(drop_state::<Occupant, (CrowdMember, SteeredLast)>.run_if(is_by_game))
        .add_observer(drop_state::<Avoidance, DiscBody>.run_if(is_by_game))
        .add_observer(added.run_if(is_by_game))
        .add_observer(removed.run_if(is_by_game))
        .add_observer(paused.run_if(is_by_game))
        .add_observer(freed.run_if(is_by_game));
    forget_seen::<StopBefore>(app, |seen| seen.stop = None);
    forget_seen::<OnMap>(app, |seen| seen.on_map = None);
    disabling::observe(app, || {
        Observer::new(|on: OnAdd, world: DeferredWorld| change_body(on.entity, world))
            .run_if(is_by_game)
    });
}

pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (
        invalidate::copy_parents,
        passing::choose_passers,
        move_characters,
    )
        .chain()
}

/// Runs the first three stages. They are one system, so that change detection does not show them each other's writes.
fn move_characters(
    mut passes: ParamSet<(Invalidation, Bodies, Query<&mut Path>)>,
    mut around: Surroundings,
    mut disc_stage: Local<DiscStage>,
    (mut restores, ticks): (ResMut<Restores>, SystemChangeTick),
    mut commands: Commands,
) {
    // A path that a load has only restored must count as unchanged for motion, but as changed for the game.
    let mut seen_paths = std::mem::take(&mut restores.seen_paths);
    seen_paths.retain(|&(entity, loaded)| {
        let mut paths = passes.p2();
        let path = paths
            .get_mut(entity)
            .ok()
            .filter(|path| path.last_changed() == loaded);
        path.map(|mut path| path.set_last_changed(ticks.last_run()))
            .is_some()
    });
    let (mut maps, seconds) = (MapLookup::new(around.maps), tick_seconds(&around.time));
    passes.p0().run(&mut maps, seconds, &mut around.carry);
    let (log, existing) = (Mutex::new(&mut *around.log), around.existing.list());
    let context = &mut MotionContext {
        maps: &maps,
        map_exists: &|map| existing.contains(&map),
        seconds,
        ids: &around.ids,
        entered: default(),
        stale: &mut around.stale,
        buried: &mut around.buried,
        warn: &|cause, message| threads::lock(&log).warn(cause, message),
        usage: &mut around.usage,
    };
    if context.seconds > 0.0 {
        let (mut bodies, crowds) = (passes.p1(), &mut Crowds::new(&mut around.crowds));
        let (occupants, discs) = (&mut bodies.occupants, &mut bodies.discs);
        // Discs need to know the steps of occupants, and may then slow those occupants down.
        let order = occupants::reserve_steps(occupants, crowds, context, &mut commands);
        disc_stage.run(discs, (occupants, &order), crowds, context, &mut commands);
        occupants::walk(occupants, &order, crowds, context);
        discs::end_turns(&bodies.guests, occupants, crowds, &mut commands);
        move_walkers(&mut bodies.walkers, context);
    }
    let mut paths = passes.p2();
    for (entity, _) in seen_paths {
        paths
            .get_mut(entity)
            .into_iter()
            .for_each(|mut path| path.set_changed());
    }
}

fn move_walkers(walkers: &mut Walkers, context: &mut MotionContext) {
    let mut carriers = Vec::new();
    if let Ok(tables) = walkers.contiguous_iter_mut() {
        tables.for_each(|table| table::tick_table(table, context, &mut carriers));
    } else {
        // The game disables entities with a sparse component, so not every row of a table matches the query.
        for mut walker in &mut *walkers {
            match walker.obstacle {
                Some(_) => carriers.push(walker.entity),
                None => walker.tick_alone(context),
            }
        }
    }
    context.ids.sort(&mut carriers);
    for entity in carriers {
        if let Ok(mut carrier) = walkers.get_mut(entity) {
            carrier.tick_alone(context);
        }
    }
}

/// Removes the motion state for a kind of body, after a character has lost the component `Kind`.
fn drop_state<Kind: Component, State: Bundle>(removed: OnRemove<Kind>, mut commands: Commands) {
    commands
        .entity(removed.entity)
        .queue_silenced(remove_unless::<Kind, State>);
}

/// Checks first, because the game may have added `Kind` again by the time that the command runs.
fn remove_unless<Kind: Component, State: Bundle>(mut entity: EntityWorldMut) {
    if !entity.contains::<Kind>() {
        entity.remove::<State>();
    }
}

/// Frees the cells of a character that is despawned, is disabled or gets another kind of body. If the character
/// continues, it joins its corridor again.
fn change_body(entity: Entity, mut world: DeferredWorld) {
    let member = world
        .get_mut::<CrowdMember>(entity)
        .and_then(|mut own| std::mem::take(&mut *own).agent);
    let stake = world
        .get_mut::<DiscBody>(entity)
        .and_then(|mut own| own.restart());
    let staked = stake
        .iter()
        .flat_map(|stake| stake.agents.iter().map(|&(_, id)| (stake.map, id)));
    for (map, id) in staked.chain(member.map(|agent| (agent.map, agent.id))) {
        if let Some(mut crowd) = world.get_mut::<MapCrowd>(map) {
            crowd.release(id, entity);
        }
    }
    let mut character = world.entity_mut(entity);
    let Ok((mut body, mut record, path)) =
        character.get_components_mut::<(&mut Body, &mut MoveRecord, Option<&mut Path>)>()
    else {
        return;
    };
    (body.mode, record.delay, record.home) = (Mode::New, None, None);
    // A crowd may have left a gap in the corridor that it would have closed later, so the corridor must be validated
    // again.
    if let Some(mut path) = path.filter(|_| member.is_some()) {
        path.corridor.set_validated(Timestamp::default());
    }
    world.resource_mut::<StaleStatuses>().push(entity);
}

fn wake(entity: Entity, mut world: DeferredWorld) {
    if let Some(mut body) = world.get_mut::<Body>(entity) {
        body.invalidate();
    }
}

/// Clears the copy of a component in `Seen` when the component is removed, as the game may add the same value again.
/// While the component exists its copy must stay, or a load would treat the component as new.
fn forget_seen<C: Component>(app: &mut App, forget: fn(&mut Seen)) {
    let removed = move |on: OnRemove<C>, mut world: DeferredWorld| {
        if let Some(mut seen) = world.get_mut::<Seen>(on.entity) {
            forget(&mut seen);
        }
    };
    app.add_observer(removed.run_if(is_by_game));
}
