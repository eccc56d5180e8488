//! Copies and saves of a map that keep its edit history, so that the plugin can roll a game back and continue exactly.

use super::{NavGrid, ObstacleId};
use crate::NavPos;
use crate::terrain::{Edit, Journal, Revision};

/// The state that a map file omits but that characters depend on: the revision, the recent edits and the obstacles.
#[doc(hidden)]
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct GridHistory {
    revision: Revision,
    recent: Vec<Edit>,
    obstacles: Vec<(ObstacleId, Vec<NavPos>)>,
}

#[doc(hidden)]
impl NavGrid {
    /// Copies the map. Unlike with a clone, this map's revisions are also valid for the copy.
    pub fn fork(&self) -> Self {
        Self {
            journal: self.journal.fork(),
            ..self.clone()
        }
    }

    /// Collects the edits since a revision, and the cells of these obstacles, for saving.
    pub fn history(
        &self,
        since: Revision,
        obstacles: impl Iterator<Item = ObstacleId>,
    ) -> GridHistory {
        let placed = obstacles.filter(|&id| self.obstacles.contains(id));
        GridHistory {
            revision: self.revision(),
            recent: self.journal.since(since).into_iter().flatten().collect(),
            obstacles: placed
                .map(|id| (id, self.obstacles.positions(id).to_vec()))
                .collect(),
        }
    }

    /// Restores the history that was saved with a map. Call it just after loading the map.
    pub fn resume(&mut self, history: GridHistory) {
        for (id, cells) in history.obstacles {
            self.restore_obstacle(id, cells);
        }
        self.journal = Journal::resume(history.revision, history.recent);
    }

    /// Converts a revision that was saved with this map to one that is valid for the loaded map.
    pub fn adopt(&self, saved: Revision) -> Revision {
        self.journal.adopt(saved)
    }
}
