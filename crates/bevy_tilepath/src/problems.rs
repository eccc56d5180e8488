//! Warnings that are logged once, so that a crowd with one fault does not flood the log.

use std::fmt::Display;

use bevy::platform::collections::HashSet;
use bevy::prelude::Resource;

/// A game that makes up a new fault on every tick must not fill memory with them.
const MAX_KINDS: usize = 256;

#[derive(Resource, Default)]
pub(crate) struct Problems {
    logged: HashSet<String>,
}

impl Problems {
    /// Logs a message that names a cause and its cure, unless one of this kind has been.
    pub(crate) fn warn(&mut self, kind: &str, message: impl Display) {
        if self.logged.len() < MAX_KINDS && !self.logged.contains(kind) {
            self.logged.insert(kind.to_owned());
            log::warn!("{message} (logged once)");
        }
    }
}
