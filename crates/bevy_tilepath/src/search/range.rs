//! How far a character can move.

use bevy::ecs::query::QueryData;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use tilepath::{MovementRange, NavGrid, NavPos, Revision, SearchOptions};

use super::budget::{BudgetUsage, MIN_SLICE, OVERHEAD};
use super::scheduler::Scheduler;
use crate::components::{NavFloor, OnMap, Pathfinder};
use crate::map::{MapLookup, NavMap, WorldTransforms};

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
#[type_path = "bevy_tilepath::search::range"]
#[require(Transform, Pathfinder, NavFloor)]
#[reflect(Component, Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavRange {
    /// The most that a route may cost.
    pub max_weight: f64,
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    search: Option<Box<RangeSearch>>,
}

#[derive(Clone, Debug)]
struct RangeSearch {
    range: MovementRange,
    from: NavPos,
    max_weight: f64,
    options: SearchOptions,
    /// The state of the map that it is complete for.
    complete: Option<Revision>,
}

impl NavRange {
    /// A range of this total weight.
    pub const fn new(max_weight: f64) -> Self {
        Self {
            max_weight,
            search: None,
        }
    }

    /// The cells, each with its cost and its route. `None` while they are being worked out.
    pub fn get(&self) -> Option<&MovementRange> {
        let search = self
            .search
            .as_ref()
            .filter(|search| search.complete.is_some())?;
        (search.max_weight.to_bits() == self.max_weight.to_bits()).then_some(&search.range)
    }

    /// Takes at most `steps` steps, and says whether [`get`](Self::get) now gives something else.
    fn update(
        &mut self,
        from: NavPos,
        options: &SearchOptions,
        grid: &NavGrid,
        usage: &mut BudgetUsage,
        steps: u32,
    ) -> bool {
        let (max_weight, was_complete) = (self.max_weight, self.get().is_some());
        let outdated = self.search.take_if(|search| {
            (search.from, search.max_weight.to_bits()) != (from, max_weight.to_bits())
                || search.options != *options
        });
        let search = self.search.get_or_insert_with(|| {
            Box::new(RangeSearch {
                range: MovementRange::new(from, max_weight, options),
                from,
                max_weight,
                options: options.clone(),
                complete: None,
            })
        });
        if search.complete == Some(grid.revision()) {
            return false;
        }
        let before = search.range.steps();
        let complete = search.range.advance(grid, steps);
        let taken = search.range.steps() - before;
        search.complete = complete.then(|| grid.revision());
        usage.spend(taken);
        usage.charge(taken.min(OVERHEAD));
        complete != was_complete || complete && (taken > 0 || outdated.is_some())
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct RangeOwner {
    entity: Entity,
    range: &'static mut NavRange,
    pathfinder: &'static Pathfinder,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
}

/// Each range gets an equal share before any gets more, so that one which never completes starves no other.
pub(super) fn update_ranges(
    mut owners: Query<RangeOwner>,
    maps: Query<(Entity, &NavMap)>,
    transforms: WorldTransforms,
    scheduler: Res<Scheduler>,
    mut usage: ResMut<BudgetUsage>,
) {
    if owners.is_empty() {
        return;
    }
    let (began, maps) = (Instant::now(), MapLookup::new(maps));
    let reserve = usage.reserve(scheduler.len() > 0);
    let share = ((usage.left() - reserve) / owners.count() as u32).max(MIN_SLICE);
    for most in [share, u32::MAX] {
        let mut all_complete = true;
        for mut owner in &mut owners {
            let steps = usage.left().saturating_sub(reserve).min(most);
            let range = owner.range.bypass_change_detection();
            let found = maps.find(owner.on_map);
            let position = found.and_then(|found| transforms.position(owner.entity, found.map));
            let changed = match found.zip(position) {
                Some((found, position)) => {
                    let view = found
                        .map
                        .floor_view(owner.floor.0, &owner.pathfinder.options);
                    let from = view.transform.tile(position);
                    range.update(from, view.options, view.grid, &mut usage, steps)
                }
                None => range.search.take().is_some(),
            };
            all_complete &= range.get().is_some();
            if changed {
                owner.range.set_changed();
            }
        }
        if all_complete {
            break;
        }
    }
    usage.time += began.elapsed();
}
