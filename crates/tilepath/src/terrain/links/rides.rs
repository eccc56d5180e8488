//! Keeps a search from following every pair of an elevator's stops.
//!
//! Every ride of an elevator costs the same. So after a search has boarded at one stop, boarding at another stop at the
//! same or a higher cost gains nothing. The exception is the stops that the first boarding could not ride to.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Hop, Links, Stop};
use crate::terrain::{Cell, Revision, Traversal};

/// The state of a search when it reaches a link's stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Boarding {
    /// The direction in which the search follows links. `None` means both directions.
    pub(crate) traversal: Option<Traversal>,
    pub(crate) cost: u64,
    /// Its floor changes so far, if it counts them.
    pub(crate) floor_changes: Option<u32>,
}

impl Boarding {
    /// For listing the far ends of many cells' links, whatever they cost.
    pub(crate) fn free(traversal: Option<Traversal>) -> Self {
        Self {
            traversal,
            cost: 0,
            floor_changes: None,
        }
    }
}

/// Where one search has boarded each elevator. An edit to the map invalidates this.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rides {
    /// The cost and the stop's index. The key is the link, the number of floor changes and, where it matters, the
    /// floor.
    boarded: FxHashMap<(usize, u32, usize), (u64, usize)>,
    revision: Option<Revision>,
}

impl Rides {
    pub(crate) fn clear(&mut self) {
        self.boarded.clear();
    }

    /// Forgets the rides if the map has been edited since the last call.
    pub(crate) fn follow(&mut self, revision: Revision) {
        if self.revision.replace(revision) != Some(revision) {
            self.clear();
        }
    }

    /// Records a boarding, and returns the indices of the stops for which it may be the cheapest way.
    fn board(&mut self, links: &Links, stop: Stop, boarding: Boarding) -> Range<usize> {
        let reach = links.reach(stop, boarding.traversal);
        if !links.is_elevator(stop.link) {
            return reach;
        }
        // Which rides count as a floor change then depends on the floor that they start from.
        let info = &links.infos[stop.link];
        let is_by_floor = info.repeats_floor && boarding.floor_changes.is_some();
        let floor = usize::from(is_by_floor) * links.cluster_of(stop).floor;
        let key = (stop.link, boarding.floor_changes.unwrap_or(0), floor);
        let known = self.boarded.entry(key).or_insert((u64::MAX, 0));
        let (cost, place) = *known;
        let places = match boarding.traversal.filter(|_| info.one_way) {
            _ if boarding.cost < cost => reach,
            None => return place..place + 1,
            Some(Traversal::Forward) => stop.place + 1..place + 1,
            Some(Traversal::Backward) => place..stop.place,
        };
        if !places.is_empty() {
            *known = (boarding.cost, stop.place);
        }
        places
    }
}

impl Links {
    /// The [`ends`](Self::ends) of all stops at a cell, except those that an earlier ride reached at the same or a
    /// lower cost.
    pub(crate) fn new_ends(
        &self,
        cell: Cell,
        boarding: Boarding,
        rides: &mut Rides,
    ) -> impl Iterator<Item = (Cell, Hop)> {
        self.stops_at(cell)
            .flat_map(move |stop| self.ends_at(stop, rides.board(self, stop, boarding)))
    }
}
