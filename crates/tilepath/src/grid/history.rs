//! Copies and saves of a map that keep its past, so that the plugin can roll a game back and carry on exactly.

use super::{NavGrid, ObstacleId};
use crate::NavPos;
use crate::terrain::{Edit, Journal, Revision};

/// What a map file leaves out, and the characters on a map depend on.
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
    /// A copy to which this map's revisions apply as well, unlike a clone.
    pub fn fork(&self) -> Self {
        Self {
            journal: self.journal.fork(),
            ..self.clone()
        }
    }

    /// The edits since a revision, and these obstacles.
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

    /// Gives a map that has just been read the history that was saved with it.
    pub fn resume(&mut self, history: GridHistory) {
        for (id, cells) in history.obstacles {
            self.restore_obstacle(id, cells);
        }
        self.journal = Journal::resume(history.revision, history.recent);
    }

    /// Translates a revision that was saved along with this map.
    pub fn adopt(&self, saved: Revision) -> Revision {
        self.journal.adopt(saved)
    }
}
