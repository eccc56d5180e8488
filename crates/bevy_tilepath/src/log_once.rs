//! Log lines that appear only once, so that a crowd with the same mistake does not flood the log.

use std::fmt::Display;
use std::hash::{BuildHasher, Hash};

use bevy::platform::collections::HashSet;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::Resource;
use log::Level;

/// The limit on remembered keys. A game that causes a new message on every tick must not fill the memory.
const MAX_KEYS: usize = 4096;

/// Logs only the first message with each key. Each message should name the cause and what to do about it.
#[derive(Resource, Default)]
pub(crate) struct LogOnce {
    keys: HashSet<u64>,
}

impl LogOnce {
    pub(crate) fn warn(&mut self, key: impl Hash, message: impl Display) {
        self.log(Level::Warn, key, message);
    }

    /// Whether a message with this key would be logged. Check this before building an expensive message.
    pub(crate) fn is_new(&self, key: impl Hash) -> bool {
        self.keys.len() < MAX_KEYS && !self.keys.contains(&FixedHasher.hash_one(key))
    }

    pub(crate) fn log(&mut self, level: Level, key: impl Hash, message: impl Display) {
        if self.keys.len() < MAX_KEYS && self.keys.insert(FixedHasher.hash_one(key)) {
            log::log!(level, "{message} (logged once)");
            if self.keys.len() == MAX_KEYS {
                log::warn!(
                    "{MAX_KEYS} pathfinding problems have been logged, so no more will be: fix those above first"
                );
            }
        }
    }
}
