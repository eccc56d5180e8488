//! How far a character can move.

use bevy::ecs::query::QueryData;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use tilepath::{MovementRange, NavGrid, NavPos, Revision, SearchOptions};

use super::budget::{HANDLING, Tally};
use super::queue::Queue;
use crate::map::{Atlas, Places};
use crate::{NavFloor, NavMap, OnMap, Pathfinder};

/// The least that is worth a turn.
const SLICE: u32 = 64;

/// Keeps every cell that a character can reach within a total weight, under its own [`Pathfinder::options`].
///
/// It follows the character and the map's edits, bound only by the shared [`SearchBudget`](crate::SearchBudget).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn shade(units: Query<&NavRange, Changed<NavRange>>) {
///     for range in units.iter().filter_map(NavRange::get) {
///         for (tile, weight) in range.cells() {
///             println!("{tile} costs {weight}");
///         }
///     }
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug)]
#[require(Transform, Pathfinder, NavFloor)]
#[reflect(Component, Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavRange {
    /// The most that a route may cost.
    pub max_weight: f64,
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    flood: Option<Box<Flood>>,
}

#[derive(Clone, Debug)]
struct Flood {
    range: MovementRange,
    from: NavPos,
    max_weight: f64,
    options: SearchOptions,
    /// The state of the map that it is whole for.
    whole: Option<Revision>,
}

impl NavRange {
    /// A range of this total weight.
    pub const fn new(max_weight: f64) -> Self {
        Self {
            max_weight,
            flood: None,
        }
    }

    /// The cells, each with its cost and its route. `None` while they are being worked out.
    pub fn get(&self) -> Option<&MovementRange> {
        let flood = self.flood.as_ref().filter(|flood| flood.whole.is_some())?;
        (flood.max_weight.to_bits() == self.max_weight.to_bits()).then_some(&flood.range)
    }

    /// Takes at most `steps` steps, and says whether [`get`](Self::get) now gives something else.
    fn update(
        &mut self,
        from: NavPos,
        options: &SearchOptions,
        grid: &NavGrid,
        tally: &mut Tally,
        steps: u32,
    ) -> bool {
        let (max_weight, was_whole) = (self.max_weight, self.get().is_some());
        let outdated = self.flood.take_if(|flood| {
            (flood.from, flood.max_weight.to_bits()) != (from, max_weight.to_bits())
                || flood.options != *options
        });
        let flood = self.flood.get_or_insert_with(|| {
            Box::new(Flood {
                range: MovementRange::new(from, max_weight, options),
                from,
                max_weight,
                options: options.clone(),
                whole: None,
            })
        });
        if flood.whole == Some(grid.revision()) {
            return false;
        }
        let before = flood.range.steps();
        let whole = flood.range.advance(grid, steps);
        let taken = flood.range.steps() - before;
        flood.whole = whole.then(|| grid.revision());
        tally.spend(taken);
        tally.charge(taken.min(HANDLING));
        whole != was_whole || whole && (taken > 0 || outdated.is_some())
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Ranger {
    entity: Entity,
    range: &'static mut NavRange,
    pathfinder: &'static Pathfinder,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
}

/// Each range gets an equal share before any gets more, so that one which never settles starves no other.
pub(super) fn update_ranges(
    mut rangers: Query<Ranger>,
    maps: Query<(Entity, &NavMap)>,
    places: Places,
    queue: Res<Queue>,
    mut tally: ResMut<Tally>,
) {
    if rangers.is_empty() {
        return;
    }
    let (began, atlas) = (Instant::now(), Atlas::new(maps));
    let reserve = tally.reserve(queue.len() > 0);
    let share = ((tally.left() - reserve) / rangers.count() as u32).max(SLICE);
    for most in [share, u32::MAX] {
        let mut all_whole = true;
        for mut ranger in &mut rangers {
            let steps = tally.left().saturating_sub(reserve).min(most);
            let range = ranger.range.bypass_change_detection();
            let changed = match atlas
                .find(ranger.on_map)
                .zip(places.position(ranger.entity))
            {
                Some((sheet, position)) => {
                    let ground = sheet.map.ground(ranger.floor.0, &ranger.pathfinder.options);
                    let from = ground.frame.tile(position);
                    range.update(from, ground.options, ground.grid, &mut tally, steps)
                }
                None => range.flood.take().is_some(),
            };
            all_whole &= range.get().is_some();
            if changed {
                ranger.range.set_changed();
            }
        }
        if all_whole {
            break;
        }
    }
    tally.time += began.elapsed();
}
