//! The steps and links of a walker that holds every key, and the keys that each of them needs.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::accel::{Directions, Ground};
use crate::query::view::MapView;
use crate::terrain::dir::{self, Dir, EAST, NORTH};
use crate::terrain::{Cell, Cluster, ClusterKey, Layout, Traversal};

/// The [`Directions`] of all a cell's steps, those of its free steps, and its flags. It is plain bytes, because zeroed
/// memory is nearly free to allocate.
pub(super) type Record = [u8; 3];

pub(super) const WALKABLE: u8 = 1;
/// It takes a key to stand on the cell.
pub(super) const LOCKED: u8 = 2;
pub(super) const LINKED: u8 = 4;

/// Gives each lock a number. A lock is a list of key sets, and a walker needs all the keys of any one set. A diagonal
/// has two ways round it, and so may have two sets.
pub(super) type Locks = FxHashMap<Vec<BTreeSet<String>>, u32>;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Valve {
    #[default]
    None,
    /// Has the number of its lock, which may need no key.
    OneWay(u32),
    /// A cluster that no single component can represent. Its links are followed cell by cell.
    Cluster(ClusterKey),
}

impl<'a> MapView<'a> {
    /// Whether a cell, or an edge of it, asks for a key.
    pub(super) fn has_lock(&self, cell: Cell) -> bool {
        let is_locked = |dir| self.terrain.edge_keys(cell, dir).next().is_some();
        self.terrain.class(cell).key.is_some()
            || self.terrain.declares_edge(cell) && dir::each(self.layout.edge_dirs).any(is_locked)
    }

    /// The keys that it takes to stand somewhere: those of the cells under the footprint, and of the edges between them.
    pub(super) fn keys_at(&self, corner: Cell) -> impl Iterator<Item = &'a str> {
        let terrain = self.terrain;
        let sides = [EAST, NORTH].into_iter();
        let sides = sides.filter(|_| self.options.size > 1 && terrain.has_edges());
        let of_edges = sides.flat_map(move |dir| {
            let inner = self
                .footprint_cells(corner, dir)
                .filter(|&(_, leaves)| !leaves);
            inner.flat_map(move |(cell, _)| terrain.edge_keys(cell, dir))
        });
        let cells = self.cells_under(corner);
        (cells.filter_map(|cell| terrain.class(cell).key.as_deref())).chain(of_edges)
    }

    /// For each way of making a legal step, the keys of the edges that it crosses and of the place that it ends on.
    fn keys_of_step(&self, cell: Cell, dir: Dir) -> impl Iterator<Item: Iterator<Item = &'a str>> {
        let [left, right] = dir::components(dir);
        let ways = match dir::has(self.layout.edge_dirs, dir) {
            true => [Some((dir, None)), None],
            false => [Some((left, Some(right))), Some((right, Some(left)))],
        };
        ways.into_iter().flatten().filter_map(move |(first, then)| {
            let second = then.map(|then| (self.layout.neighbour(cell, first), then));
            let legs = std::iter::once((cell, first)).chain(second);
            let is_open = legs.clone().all(|(at, dir)| self.cross(at, dir).is_some());
            let of_edges = legs.flat_map(|(at, dir)| self.terrain.edge_keys(at, dir));
            is_open.then(|| of_edges.chain(self.keys_at(self.layout.neighbour(cell, dir))))
        })
    }

    /// `is_near_lock` may be false only if no step from the cell touches a lock.
    pub(super) fn derive_record(&self, cell: Cell, is_near_lock: bool) -> Record {
        let mut flags = LINKED * u8::from(self.terrain.is_linked(cell));
        if !self.can_stand(cell) {
            return [0, 0, flags];
        }
        let all = self.steps_from(cell).outgoing;
        let mut free = all;
        if is_near_lock {
            let is_held = |key| self.keys_at(cell).any(|held| held == key);
            let is_free = |dir| self.keys_of_step(cell, dir).any(|mut way| way.all(is_held));
            free = dir::set_where(|dir| dir::has(all, dir) && is_free(dir));
            flags |= LOCKED * u8::from(self.keys_at(cell).next().is_some());
        }
        [all, free, flags | WALKABLE]
    }
}

/// A table's records, with the view that they were derived from.
pub(super) struct KeyedGround<'a> {
    pub(super) view: MapView<'a>,
    pub(super) records: &'a [Record],
    pub(super) locks: &'a RefCell<Locks>,
}

impl KeyedGround<'_> {
    /// The number of the lock that any one of these sets of keys opens.
    pub(super) fn lock<'k>(&self, ways: impl IntoIterator<Item: Iterator<Item = &'k str>>) -> u32 {
        let ways = ways
            .into_iter()
            .map(|keys| keys.map(String::from).collect());
        let mut locks = self.locks.borrow_mut();
        let next = locks.len() as u32;
        *locks.entry(ways.collect()).or_insert(next)
    }

    fn is_locked(&self, cell: Cell) -> bool {
        self.records[cell][2] & LOCKED != 0
    }

    /// The keys that a walker needs on a cell. The table does not check them, so each query must.
    pub(super) fn keys_at(&self, cell: Cell) -> impl Iterator<Item = &str> {
        let keys = self.is_locked(cell).then(|| self.view.keys_at(cell));
        keys.into_iter().flatten()
    }
}

impl Ground for KeyedGround<'_> {
    type Valve = Valve;

    #[inline]
    fn steps(&self, _: &Layout, cell: Cell) -> Option<Directions> {
        let [all, free, flags] = self.records[cell];
        (flags & WALKABLE != 0).then_some(Directions { all, free })
    }

    fn step_valve(&self, from: Cell, dir: Dir) -> Valve {
        // Leaving a door needs its key too, so a door that the walker cannot open adds no edge to the graph.
        Valve::OneWay(match dir::has(self.records[from][1], dir) {
            true => self.lock([self.keys_at(from)]),
            false => self.lock(self.view.keys_of_step(from, dir)),
        })
    }

    fn hop_valve(&self, link: usize, way: Traversal, to: Cell) -> Valve {
        let link = &self.view.grid.data.links[link];
        if !link.one_way && link.key().is_none() && !self.is_locked(to) {
            return Valve::None;
        }
        let is_open = !link.one_way || way == Traversal::Forward;
        Valve::OneWay(self.lock(is_open.then(|| self.keys_at(to).chain(link.key()))))
    }

    fn cluster_valve(&self, cluster: &Cluster, is_split: bool) -> Valve {
        match is_split || cluster.cells.iter().any(|&cell| self.is_locked(cell)) {
            true => Valve::Cluster(cluster.key),
            false => Valve::None,
        }
    }
}
