//! How far a character can move.

use std::collections::VecDeque;

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::{MovementRange, NavGrid, NavPos, Revision, SearchOptions};

use super::budget::{BudgetUsage, OVERHEAD};
use crate::components::{Exemptions, Ids, NavFloor, NavId, OnMap, Pathfinder};
use crate::map::{MapLookup, WorldTransforms};

/// A character's movement range: every cell that it can reach within a total weight, under its own
/// [`Pathfinder::options`].
///
/// The plugin updates the range when the character moves or the map is edited. Only the shared
/// [`SearchBudget`](crate::SearchBudget) limits that work.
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
#[require(Transform, Pathfinder, NavFloor, NavId)]
#[reflect(Component, Clone, Debug, Serialize, Deserialize)]
pub struct NavRange {
    /// The highest total weight that a route may have. In a range made by [`steps`](Self::steps), it is the highest
    /// number of steps instead.
    pub max_weight: f64,
    pub(crate) counts_steps: bool,
    #[reflect(ignore, clone)]
    pub(crate) search: Option<Box<RangeSearch>>,
    /// The number of this range's last turn at the budget.
    #[reflect(ignore, clone)]
    pub(crate) turn: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct RangeSearch {
    range: MovementRange,
    from: NavPos,
    limit: (u64, bool),
    options: SearchOptions,
    /// The map revision for which the range is complete.
    complete: Option<Revision>,
}

impl NavRange {
    /// Creates a range of the cells that can be reached within this total weight.
    pub const fn new(max_weight: f64) -> Self {
        Self {
            max_weight,
            counts_steps: false,
            search: None,
            turn: 0,
        }
    }

    /// Creates a range of the cells that can be reached within this number of steps, counted as in
    /// [`MoveAllowance::steps`](crate::MoveAllowance::steps).
    ///
    /// The cheapest route to one of these cells may take more steps. So take the route from the range, and send the
    /// character [`along`](crate::TargetPos::along) it.
    pub const fn steps(steps: u32) -> Self {
        Self {
            max_weight: steps as f64,
            counts_steps: true,
            search: None,
            turn: 0,
        }
    }

    fn limit(&self) -> (u64, bool) {
        (self.max_weight.to_bits(), self.counts_steps)
    }

    /// Returns the reachable cells, each with its cost and its route. It returns `None` while the range is being
    /// computed, or if the character has no map.
    pub fn get(&self) -> Option<&MovementRange> {
        let search = self
            .search
            .as_ref()
            .filter(|search| search.complete.is_some())?;
        (search.limit == self.limit()).then_some(&search.range)
    }

    /// Advances the range by the steps left in this turn, and returns whether the result of [`get`](Self::get) has
    /// changed.
    fn update(
        &mut self,
        from: NavPos,
        options: &SearchOptions,
        grid: &NavGrid,
        usage: &mut BudgetUsage,
    ) -> bool {
        let (max_weight, limit, was_complete) =
            (self.max_weight, self.limit(), self.get().is_some());
        let outdated = self.search.take_if(|search| {
            (search.from, search.limit) != (from, limit) || search.options != *options
        });
        let search = self.search.get_or_insert_with(|| {
            Box::new(RangeSearch {
                range: match self.counts_steps {
                    true => MovementRange::within_steps(from, max_weight as u32, options),
                    false => MovementRange::new(from, max_weight, options),
                },
                from,
                limit,
                options: options.clone(),
                complete: None,
            })
        });
        if search.complete == Some(grid.revision()) {
            return false;
        }
        let before = search.range.steps();
        let complete = search.range.advance(grid, usage.left());
        let taken = search.range.steps() - before;
        search.complete = complete.then(|| grid.revision());
        usage.spend(taken);
        usage.charge(taken.min(OVERHEAD));
        complete != was_complete || complete && (taken > 0 || outdated.is_some())
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
struct RangeOwner {
    entity: Entity,
    range: &'static mut NavRange,
    pathfinder: &'static Pathfinder,
    exemptions: Option<&'static Exemptions>,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
}

impl RangeOwnerItem<'_, '_> {
    /// Advances the range by the steps left in this turn, and returns whether it needs more.
    fn update(
        &mut self,
        maps: &MapLookup,
        transforms: &WorldTransforms,
        usage: &mut BudgetUsage,
    ) -> bool {
        let range = self.range.bypass_change_detection();
        let found = maps.find(self.on_map);
        let position = found.and_then(|found| transforms.position(self.entity, found.map));
        let changed = match found.zip(position) {
            Some((found, position)) => {
                let options = (self.exemptions)
                    .map_or(&self.pathfinder.options, |own| own.options(self.pathfinder));
                let view = found.map.floor_view(self.floor.0, options);
                let from = view.transform.tile(position);
                range.update(from, view.options, view.grid, usage)
            }
            None => range.search.take().is_some(),
        };
        if changed {
            self.range.set_changed();
        }
        position.is_some() && self.range.get().is_none()
    }
}

#[derive(SystemParam)]
pub(super) struct Ranges<'w, 's> {
    owners: Query<'w, 's, RangeOwner>,
    transforms: WorldTransforms<'w, 's>,
    ids: Ids<'w, 's>,
    queue: Local<'s, VecDeque<Entity>>,
    turns: Local<'s, u64>,
}

impl Ranges<'_, '_> {
    /// Completes every range, for a lockstep game. A half-finished range is not saved, and one player's ranges must not
    /// delay those of the other players.
    pub(super) fn finish(&mut self, maps: &MapLookup) {
        for mut owner in &mut self.owners {
            owner.update(maps, &self.transforms, &mut BudgetUsage::unlimited());
        }
    }

    /// Queues the ranges that are out of date. The range that has waited longest goes first.
    pub(super) fn line_up(&mut self, maps: &MapLookup) {
        let mut queue = Vec::new();
        for mut owner in &mut self.owners {
            if owner.update(maps, &self.transforms, &mut BudgetUsage::default()) {
                queue.push((owner.range.turn, self.ids.of(owner.entity), owner.entity));
            }
        }
        queue.sort_unstable();
        *self.queue = queue.into_iter().map(|(.., entity)| entity).collect();
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Works on each range until it is complete, because a moving character would invalidate a range that was computed
    /// in small shares. But a range that has used a whole turn goes to the back of the queue, so that a huge range does
    /// not starve the others.
    pub(super) fn run(&mut self, maps: &MapLookup, usage: &mut BudgetUsage) {
        let whole = usage.left();
        while let left @ 1.. = usage.left()
            && let Some(entity) = self.queue.pop_front()
            && let Ok(mut owner) = self.owners.get_mut(entity)
        {
            let needs_more = owner.update(maps, &self.transforms, usage);
            if needs_more && left < whole {
                return self.queue.push_front(entity);
            }
            *self.turns += 1;
            owner.range.bypass_change_detection().turn = *self.turns;
            if needs_more {
                return self.queue.push_back(entity);
            }
        }
    }
}
