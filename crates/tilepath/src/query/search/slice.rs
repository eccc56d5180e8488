//! The stages of a search and what they share: its count of steps, its cap and its restarts.

use super::Request;
use super::run::Run;
use crate::NavPos;
use crate::query::attempt::Means;
use crate::query::goal::Goal;
use crate::query::nearest::Scan;
use crate::query::sight::Smoother;
use crate::query::view::View;
use crate::query::{Route, RouteOutcome};
use crate::tables::Tables;
use crate::terrain::{Cell, Revision};

/// How often a search starts again for an edit that only may have mattered. After that it accepts a legal
/// route, so that no stream of edits beside its route can starve it.
pub(super) const PATIENCE: u32 = 2;
/// A run of jumps that an edit may have misled is never accepted. It is so much cheaper than a run of
/// steps, which can take edits in, that it is worth this many tries for one that fits between two edits.
const JUMP_PATIENCE: u32 = 24;

/// What lasts from stage to stage.
#[derive(Clone, Debug)]
pub(super) struct Work {
    /// The map's revision at the last `Begin`.
    pub(super) began: Option<Revision>,
    pub(super) steps: u32,
    /// The steps since the last `Begin`, which are those that the cap counts.
    pub(super) spent: u32,
    pub(super) restarts: u32,
    pub(super) means: Means,
    /// The outcome if no route turns up.
    pub(super) failure: RouteOutcome,
    /// Whether the answer rests on something that a finished stage found to be impossible.
    pub(super) rests_on_failure: bool,
    pub(super) visited: Option<Vec<NavPos>>,
}

impl Work {
    pub(super) const NEW: Self = Self {
        began: None,
        steps: 0,
        spent: 0,
        restarts: 0,
        means: Means::ALL,
        failure: RouteOutcome::Unreachable,
        rests_on_failure: false,
        visited: None,
    };
}

#[derive(Clone, Debug)]
pub(super) enum Stage {
    Begin,
    Scan(Box<Scan>),
    Run(Box<Run>),
    Smooth(Box<Smoother>),
    Done(Route),
}

pub(super) enum Next {
    Go(Stage),
    Stop(Stage),
}

/// A search at work on a map, for one call.
pub(super) struct Slice<'a> {
    pub(super) request: &'a Request,
    pub(super) work: &'a mut Work,
    pub(super) view: View<'a>,
    pub(super) tables: &'a Tables,
    pub(super) left: u32,
}

impl Slice<'_> {
    pub(super) fn work(&mut self, stage: Stage) -> Next {
        match stage {
            Stage::Begin => self.begin(),
            Stage::Scan(scan) => self.scan(scan),
            Stage::Run(run) => self.run(run),
            Stage::Smooth(smoother) => self.smooth(smoother),
            Stage::Done(route) => self.done(route),
        }
    }

    pub(super) fn done(&self, route: Route) -> Next {
        Next::Stop(Stage::Done(Route {
            steps: self.work.steps,
            ..route
        }))
    }

    pub(super) fn fail(&self, outcome: RouteOutcome) -> Next {
        self.done(Route::empty(outcome))
    }

    pub(super) fn restart(&mut self) -> Next {
        self.work.restarts += 1;
        self.work.means.jumps &= self.work.restarts < JUMP_PATIENCE;
        Next::Go(Stage::Begin)
    }

    pub(super) fn spend(&mut self, steps: u32) {
        self.left -= steps;
        self.work.steps = self.work.steps.saturating_add(steps);
    }

    /// The starts on the map. Of a room's doors, a blocked one is used only if all are.
    pub(super) fn starts(&self) -> Vec<Cell> {
        let mut starts: Vec<_> = self
            .request
            .starts
            .iter()
            .filter_map(|&pos| self.view.layout.cell(pos))
            .collect();
        if starts.len() > 1 && starts.iter().any(|&cell| self.view.can_stand(cell)) {
            starts.retain(|&cell| self.view.can_stand(cell));
        }
        starts
    }

    pub(super) fn target_goal(&self) -> Goal {
        Goal::new(
            &self.view,
            &self.request.targets,
            self.request.options.within,
        )
    }

    /// The steps that both this slice and the cap allow.
    pub(super) fn allowance(&self) -> u32 {
        let cap = self.request.options.max_steps;
        cap.map_or(self.left, |cap| {
            self.left.min(cap.saturating_sub(self.work.spent))
        })
    }

    pub(super) fn pause_or_give_up(&self, stage: Stage) -> Next {
        if self
            .request
            .options
            .max_steps
            .is_some_and(|cap| self.work.spent >= cap)
        {
            if let Stage::Run(run) = stage {
                run.attempt.recycle(&self.view);
            }
            return self.fail(RouteOutcome::GaveUp);
        }
        Next::Stop(stage)
    }

    pub(super) fn is_edited(&self) -> bool {
        self.work.began != Some(self.view.grid.journal.now())
    }
}
