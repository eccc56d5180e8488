//! How far a character can move.

use bevy::platform::time::Instant;
use bevy::prelude::*;
use tilepath::{MovementRange, NavGrid, NavPos, Revision, SearchOptions};

use super::budget::{HANDLING, Tally};
use super::queue::Queue;
use crate::map::{Atlas, Places};
use crate::{NavFloor, NavMap, OnMap, Pathfinder};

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

    /// Takes steps down to `reserve`, and says whether [`get`](Self::get) now gives something else.
    fn update(
        &mut self,
        from: NavPos,
        options: &SearchOptions,
        grid: &NavGrid,
        tally: &mut Tally,
        reserve: u32,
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
        let whole = flood
            .range
            .advance(grid, tally.left().saturating_sub(reserve));
        let taken = flood.range.steps() - before;
        flood.whole = whole.then(|| grid.revision());
        tally.spend(taken);
        tally.charge(taken.min(HANDLING));
        whole != was_whole || whole && (taken > 0 || outdated.is_some())
    }
}

pub(super) fn update_ranges(
    mut ranges: Query<(
        Entity,
        &mut NavRange,
        &Pathfinder,
        &NavFloor,
        Option<&OnMap>,
    )>,
    maps: Query<(Entity, &NavMap)>,
    places: Places,
    queue: Res<Queue>,
    mut tally: ResMut<Tally>,
) {
    if ranges.is_empty() {
        return;
    }
    let (began, atlas) = (Instant::now(), Atlas::new(maps));
    let reserve = tally.reserve(queue.len() > 0);
    for (entity, mut range, pathfinder, floor, on_map) in &mut ranges {
        let inner = range.bypass_change_detection();
        let changed = match atlas.find(on_map).zip(places.position(entity)) {
            Some((sheet, position)) => {
                let ground = sheet.map.ground(floor.0, &pathfinder.options);
                inner.update(
                    ground.frame.tile(position),
                    ground.options,
                    ground.grid,
                    &mut tally,
                    reserve,
                )
            }
            None => inner.flood.take().is_some(),
        };
        if changed {
            range.set_changed();
        }
    }
    tally.time += began.elapsed();
}
