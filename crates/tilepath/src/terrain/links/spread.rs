//! A multiset that gives its minimum and maximum as values are inserted and removed.

use std::collections::BTreeMap;

/// How often each value occurs.
#[derive(Clone, Debug, Default)]
pub(super) struct Spread<T>(BTreeMap<T, u32>);

impl<T: Copy + Ord> Spread<T> {
    pub(super) fn insert(&mut self, value: T) {
        *self.0.entry(value).or_default() += 1;
    }

    pub(super) fn remove(&mut self, value: T) {
        let count = self.0.get_mut(&value).expect("the value was inserted");
        *count -= 1;
        if *count == 0 {
            self.0.remove(&value);
        }
    }

    pub(super) fn ends(&self) -> Option<[T; 2]> {
        Some([*self.0.first_key_value()?.0, *self.0.last_key_value()?.0])
    }
}
