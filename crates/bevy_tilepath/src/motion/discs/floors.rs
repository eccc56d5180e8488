//! The discs of each floor of each map, side by side as the solver takes them.

use std::ops::{Index, IndexMut};

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use tilepath::{Disc, DiscMode, DiscSolver, DiscWorkers, NavPos};

use crate::components::Ids;
use crate::kinematics::hash;
use crate::map::{GridTransform, MapRef};
use crate::motion::threads;

/// Passing over this many discs takes as long as one step of a search.
const DISCS_PER_STEP: usize = 32;

/// A map, if there is one, and a floor.
type Key = (Option<Entity>, u16);

#[derive(Default)]
pub(super) struct Floors {
    /// The entries past `indices.len()` are kept only to reuse their allocations.
    floors: Vec<Floor>,
    indices: HashMap<Key, u32>,
    /// A cache of the last floor found, which is nearly always the next floor wanted.
    last: Option<(Key, u32)>,
    obstructions: u64,
}

#[derive(Default)]
pub(super) struct Floor {
    /// For a footprint of one cell.
    pub(super) transform: Option<GridTransform>,
    pub(super) discs: Vec<Disc>,
    pub(super) entities: Vec<Entity>,
    /// The cells round the occupants that are held up, each with the layers of those occupants.
    pub(super) queues: HashMap<NavPos, u32>,
    pub(super) claims: Vec<Claim>,
    /// The fast discs that have begun their tick before the other discs, and how many of them have already moved for a
    /// part.
    pub(super) movers: Vec<u32>,
    known_movers: usize,
    solver: DiscSolver,
}

/// The place that a disc has taken, or is walking to, beside a target or in range of it.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub(super) point: Vec2,
    pub(super) radius: f32,
    pub(super) layers: u32,
}

impl Floors {
    pub(super) fn clear(&mut self) {
        self.floors.truncate(self.indices.len());
        self.indices.clear();
        (self.last, self.obstructions) = (None, 0);
    }

    /// A hash of the claims and of the bodies that rest or cannot move. It changes when any of them appears,
    /// disappears, falls asleep, or changes its cell or its settings.
    pub(super) fn obstructions(&self) -> u64 {
        self.obstructions
    }

    /// The index of a floor, if it has discs.
    pub(super) fn get(&self, map: Entity, floor: u16) -> Option<u32> {
        self.indices.get(&(Some(map), floor)).copied()
    }

    /// The index of a floor, which is added if need be.
    #[inline]
    pub(super) fn find(&mut self, found: Option<&MapRef>, floor: u16) -> u32 {
        let key = (found.map(|found| found.entity), floor);
        match self.last {
            Some((last, index)) if last == key => index,
            _ => self.look_up(key, found),
        }
    }

    #[cold]
    fn look_up(&mut self, key: Key, found: Option<&MapRef>) -> u32 {
        let count = self.indices.len();
        let index = *self.indices.entry(key).or_insert(count as u32);
        if index as usize == count {
            self.floors
                .resize_with(self.floors.len().max(count + 1), default);
            let floor = &mut self.floors[count];
            floor.transform = found.map(|found| found.map.grid_transform(key.1));
            floor.discs.clear();
            floor.entities.clear();
            floor.queues.clear();
            floor.claims.clear();
            floor.movers.clear();
            floor.known_movers = 0;
        }
        self.last = Some((key, index));
        index
    }

    /// Adds a disc to a floor. Returns the floor's index and the disc's index on that floor.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        index: u32,
        entity: Entity,
        disc: &Disc,
        tile: NavPos,
    ) -> (u32, u32) {
        if disc.mode == DiscMode::Resting || disc.max_speed == 0.0 {
            let parts = [
                tile.x as u32,
                tile.y as u32,
                tile.floor.into(),
                disc.team.map_or(0, |team| !team),
                disc.holds_ground.into(),
                disc.layers,
                disc.is_asleep().into(),
            ];
            self.obstructions = self.obstructions.wrapping_add(hash(parts.map(u64::from)));
        }
        let floor = &mut self[index];
        floor.discs.push(*disc);
        floor.entities.push(entity);
        (index, floor.discs.len() as u32 - 1)
    }

    pub(super) fn claim(&mut self, index: u32, point: Vec2, disc: &Disc) {
        self.obstructions = self.obstructions.wrapping_add(1);
        self[index].claims.push(Claim {
            point,
            radius: disc.radius,
            layers: disc.layers,
        });
    }

    /// Sorts the discs of each floor by id. Returns the new index of each disc.
    pub(super) fn sort(&mut self, ids: &Ids) -> Vec<Vec<u32>> {
        let sort = |floor: &mut Floor| {
            let mut order: Vec<_> = (0..floor.discs.len()).collect();
            order.sort_by_cached_key(|&old| ids.of(floor.entities[old]));
            (floor.discs, floor.entities) = order
                .iter()
                .map(|&old| (floor.discs[old], floor.entities[old]))
                .unzip();
            let mut places = vec![0; order.len()];
            order
                .into_iter()
                .zip(0..)
                .for_each(|(old, new)| places[old] = new);
            places
        };
        self.iter_mut().map(sort).collect()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Floor> {
        self.floors[..self.indices.len()].iter_mut()
    }
}

impl Floor {
    /// The cost of one pass over all the floor's discs, in search steps.
    pub(super) fn work(&self) -> u32 {
        self.discs.len().div_ceil(DISCS_PER_STEP) as u32
    }

    /// Moves the fast discs for one of the parts that come before the last.
    pub(super) fn step_movers(&mut self) {
        if !self.movers.is_empty() {
            let is_same =
                std::mem::replace(&mut self.known_movers, self.movers.len()) == self.movers.len();
            let axes = self.axes();
            self.solver
                .step_some(&mut self.discs, axes, &self.movers, is_same);
        }
    }

    pub(super) fn step(&mut self) {
        let axes = self.axes();
        self.solver
            .step_with(&mut self.discs, axes, DiscWorkers(&threads::on_each));
    }

    pub(super) fn axes(&self) -> [[f32; 2]; 2] {
        let axes = self.transform.map(|transform| transform.to_world.matrix2);
        axes.unwrap_or_default().to_cols_array_2d()
    }
}

impl Index<u32> for Floors {
    type Output = Floor;

    fn index(&self, index: u32) -> &Floor {
        &self.floors[index as usize]
    }
}

impl IndexMut<u32> for Floors {
    fn index_mut(&mut self, index: u32) -> &mut Floor {
        &mut self.floors[index as usize]
    }
}
