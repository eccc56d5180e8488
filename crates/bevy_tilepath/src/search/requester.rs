//! What a character's search is to find.

use std::borrow::Cow;
use std::sync::Arc;

use tilepath::{NavPos, Search, SearchOptions};

use super::job::Request;
use crate::components::{Pathfinder, Shape};
use crate::map::MapRef;

/// A character on a map, as its search needs it.
pub(super) struct Requester<'a, 'm> {
    pub(super) pathfinder: &'a Pathfinder,
    /// The options of the character's `Pathfinder`, with its exemptions added.
    pub(super) rules: &'a SearchOptions,
    pub(super) map: MapRef<'m>,
    pub(super) tile: NavPos,
    pub(super) goal: &'a [NavPos],
    pub(super) shape: Option<&'a Arc<Shape>>,
    pub(super) is_lockstep: bool,
    /// Whether the target is an entity, which may move soon.
    pub(super) chases: bool,
    /// For `TargetPos::along`: the number of cells that the character has passed.
    pub(super) passed: usize,
}

impl Requester<'_, '_> {
    pub(super) fn request(&self) -> Request {
        Request {
            from: self.tile,
            goal: self.goal.to_vec(),
            shape: self.shape.cloned(),
            edited: self.map.map.changes.edited,
        }
    }

    pub(super) fn options(&self) -> Cow<'_, SearchOptions> {
        let options = self.rules;
        if self.shape.is_some_and(|shape| shape.nearest) {
            Cow::Owned(options.clone().with_nearest(true))
        } else {
            Cow::Borrowed(options)
        }
    }

    pub(super) fn search(&self) -> Search {
        let mut options = self.options();
        if self.is_lockstep && self.may_share_field() {
            // This search replaces a flow field, so it must also have no step limit and find a cheapest route.
            options = Cow::Owned(options.into_owned().with_optimal_method());
        }
        let (from, options) = (self.tile, &*options);
        let search = match self.shape.map(Arc::as_ref) {
            Some(&Shape {
                wander: Some((max_weight, seed, home)),
                ..
            }) => Search::wander(from, max_weight, seed, options).with_home(home),
            Some(Shape { along, .. }) if !along.is_empty() => {
                let left = along.get(self.passed..).filter(|left| left.contains(&from));
                Search::along(from, left.unwrap_or(along), options)
            }
            Some(Shape { goals, .. })
                if let [danger] = &goals[..]
                    && danger.flees() =>
            {
                Search::flee(self.map.map.grid(), from, danger, options)
            }
            Some(Shape { goals, .. }) if !goals.is_empty() => {
                Search::to_goals(from, goals.iter().cloned(), options)
            }
            _ => Search::to_any(from, self.goal.iter().copied(), options),
        };
        search
            .with_visited(self.pathfinder.record_visited)
            .with_repeatable(self.is_lockstep)
    }

    /// The centre of the character's formation, if the character may share a route with the other members.
    pub(super) fn group(&self) -> Option<NavPos> {
        let options = self.rules;
        let is_plain = self.goal.len() == 1
            && is_common(options)
            && options.extra_costs().is_empty()
            && options.zones_of_control().is_empty()
            && self.pathfinder.steps_per_tick > 0;
        self.shape?.group.filter(|_| is_plain)
    }

    /// Whether the character can use a shared flow field. A field leads only to plain cells, and is worthwhile only if
    /// other characters can have the same options.
    pub(super) fn may_share_field(&self) -> bool {
        let options = self.rules;
        self.pathfinder.flow_field
            && is_common(options)
            && options.allowed_cells().is_empty()
            && self.shape.is_none_or(|shape| {
                shape.goals.is_empty()
                    && shape.wander.is_none()
                    && shape.group.is_none()
                    && shape.along.is_empty()
            })
    }
}

/// Whether a character with these options can use a route that was found for another character.
fn is_common(options: &SearchOptions) -> bool {
    options.own_obstacle().is_none()
        && !options.fewest_turns()
        && options.pass_through_cells().is_empty()
}
