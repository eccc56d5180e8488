//! Which options make two walkers equivalent, and a cache with one entry for each such profile.

use std::f64::consts::SQRT_2;

use crate::CornerCutting;
use crate::query::SearchOptions;
use crate::query::view::MapView;

/// An entry can be evicted once this many lookups in a row have not used it. A game that uses more profiles than fit
/// thus keeps some of them cached. Plain LRU eviction would keep rebuilding all of them.
const IDLE_USES: u64 = 256;

/// The options that decide which steps are legal all over the map, and what they cost.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::query) struct ProfileKey<'a> {
    size: u32,
    diagonal_cost: f64,
    corner_cutting: CornerCutting,
    accessible_only: bool,
    no_outside: bool,
    keys: &'a [String],
    kind_weights: &'a [(String, f64)],
    /// The forbidden, the allowed, the breakable and the only kinds.
    kinds: [&'a [String]; 4],
}

impl<'a> ProfileKey<'a> {
    #[inline]
    fn new(options: &'a SearchOptions) -> Self {
        Self {
            size: options.size,
            diagonal_cost: options.diagonal_cost,
            corner_cutting: options.corner_cutting,
            accessible_only: options.accessible_only,
            no_outside: options.no_outside,
            keys: &options.keys,
            kind_weights: &options.kind_weights,
            kinds: [
                &options.forbidden_kinds,
                &options.allowed_kinds,
                &options.breakable_kinds,
                &options.only_kinds,
            ],
        }
    }

    /// All that the cost of a step depends on.
    pub(super) fn for_movement(view: &MapView<'a>) -> Self {
        let mut key = Self::new(view.options);
        if !view.has_own_diagonals() {
            (key.diagonal_cost, key.corner_cutting) = (SQRT_2, CornerCutting::Never);
        }
        key
    }

    /// The options that decide a class's surface and weight for a walker.
    pub(super) fn for_classes(options: &'a SearchOptions) -> Self {
        Self {
            size: 1,
            diagonal_cost: SQRT_2,
            corner_cutting: CornerCutting::Never,
            ..Self::new(options)
        }
    }

    /// All that decides where a walker can go, with or without its keys.
    #[inline]
    pub(in crate::query) fn for_reachability(view: &MapView<'a>, with_keys: bool) -> Self {
        Self {
            size: view.options.size,
            // Any other diagonal has a legal way round it.
            corner_cutting: match view.corners {
                CornerCutting::Always => CornerCutting::Always,
                _ => CornerCutting::Never,
            },
            keys: if with_keys { &view.options.keys } else { &[] },
            kind_weights: &[],
            ..Self::for_classes(view.options)
        }
    }

    /// Options with these rules and no others.
    pub(in crate::query) fn options(self) -> SearchOptions {
        let [forbidden_kinds, allowed_kinds, breakable_kinds, only_kinds] =
            self.kinds.map(<[_]>::to_vec);
        SearchOptions {
            size: self.size,
            diagonal_cost: self.diagonal_cost,
            corner_cutting: self.corner_cutting,
            accessible_only: self.accessible_only,
            no_outside: self.no_outside,
            keys: self.keys.to_vec(),
            kind_weights: self.kind_weights.to_vec(),
            forbidden_kinds,
            allowed_kinds,
            breakable_kinds,
            only_kinds,
            ..SearchOptions::optimal()
        }
    }
}

/// A value for each of a few profiles, in the order that they were first asked for.
#[derive(Clone, Debug)]
pub(in crate::query) struct ProfileCache<T> {
    /// Each with the options of its key, and the number of its last use.
    entries: Vec<(T, SearchOptions, u64)>,
    uses: u64,
}

impl<T> Default for ProfileCache<T> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            uses: 0,
        }
    }
}

impl<T> ProfileCache<T> {
    #[inline]
    fn position(&self, key: ProfileKey<'_>) -> Option<usize> {
        (self.entries.iter()).position(|(_, known, _)| ProfileKey::new(known) == key)
    }

    /// A profile's value. This does not count as a use.
    pub(super) fn peek(&self, key: ProfileKey<'_>) -> Option<&T> {
        Some(&self.entries[self.position(key)?].0)
    }

    /// A profile's value. A missing value is created if the cache has fewer than `room` entries, or if an entry can be
    /// evicted.
    #[inline]
    pub(in crate::query) fn get(
        &mut self,
        key: ProfileKey<'_>,
        room: usize,
        make: impl FnOnce() -> T,
    ) -> Option<&mut T> {
        self.uses += 1;
        let index = self.position(key).or_else(|| {
            let last_use = |&index: &usize| self.entries[index].2;
            if self.entries.len() >= room {
                let idlest = (0..self.entries.len()).min_by_key(last_use);
                let idle = idlest.filter(|index| self.uses - last_use(index) >= IDLE_USES)?;
                self.entries.remove(idle);
            }
            self.entries.push((make(), key.options(), 0));
            Some(self.entries.len() - 1)
        })?;
        let (value, _, last_use) = &mut self.entries[index];
        *last_use = self.uses;
        Some(value)
    }

    pub(in crate::query) fn values(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().map(|entry| &mut entry.0)
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.entries.retain(|entry| keep(&entry.0));
    }

    pub(super) fn truncate(&mut self, room: usize) {
        self.entries.truncate(room);
    }
}
