//! The stages of a search, and the state that they share: the budget, the cap and the restarts.

use super::Request;
use super::passes::ActivePass;
use crate::NavPos;
use crate::accel::Tables;
use crate::query::expander::ExpanderKind;
use crate::query::goal::Goal;
use crate::query::nearest::RingSearch;
use crate::query::pass::PassConfig;
use crate::query::smoothing::Smoother;
use crate::query::view::MapView;
use crate::query::{Route, RouteOutcome};
use crate::terrain::{Cell, Revision};

/// How many times a search restarts for an edit that might have affected its result. After that it accepts any legal
/// route, so that a stream of edits nearby cannot starve it.
pub(super) const MAX_RESTARTS: u32 = 2;
/// How often a search tries JPS before it falls back on a pass that can be repaired. JPS is so much
/// cheaper that it is worth many tries to fit one between two edits.
const MAX_JPS_RESTARTS: u32 = 24;

/// The state that lasts from stage to stage.
#[derive(Clone, Debug)]
pub(super) struct SearchState {
    /// The map's revision at the last `Begin`.
    pub(super) began: Option<Revision>,
    /// All the budget used.
    pub(super) steps: u32,
    /// The extra work that is not counted as search steps.
    pub(super) extra_work: u32,
    /// The budget used since the last `Begin`, which is what `max_steps` limits.
    pub(super) steps_since_begin: u32,
    pub(super) restarts: u32,
    pub(super) config: PassConfig,
    /// The outcome if no route turns up.
    pub(super) failure: RouteOutcome,
    /// Whether the result depends on something that an earlier stage found impossible.
    pub(super) depends_on_failure: bool,
    pub(super) visited: Option<Vec<NavPos>>,
    pub(super) is_repeatable: bool,
}

impl SearchState {
    pub(super) const NEW: Self = Self {
        began: None,
        steps: 0,
        extra_work: 0,
        steps_since_begin: 0,
        restarts: 0,
        config: PassConfig::ALL,
        failure: RouteOutcome::Unreachable,
        depends_on_failure: false,
        visited: None,
        is_repeatable: false,
    };
}

#[derive(Clone, Debug)]
pub(super) enum Stage {
    Begin,
    RingSearch(Box<RingSearch>),
    AStar(Box<ActivePass>),
    Smooth(Box<Smoother>),
    Done(Route),
}

pub(super) enum Transition {
    Continue(Stage),
    Pause(Stage),
}

/// A search with its map and its budget, for one call of `advance`.
pub(super) struct Slice<'a> {
    pub(super) request: &'a Request,
    pub(super) state: &'a mut SearchState,
    pub(super) view: MapView<'a>,
    pub(super) tables: &'a Tables,
    pub(super) budget: u32,
}

impl Slice<'_> {
    pub(super) fn run_stage(&mut self, stage: Stage) -> Transition {
        match stage {
            Stage::Begin => self.begin(),
            Stage::RingSearch(rings) => self.search_rings(rings),
            Stage::AStar(active) => self.run_pass(active),
            Stage::Smooth(smoother) => self.smooth(smoother),
            Stage::Done(route) => self.done(route),
        }
    }

    pub(super) fn done(&self, route: Route) -> Transition {
        Transition::Pause(Stage::Done(Route {
            steps: self.state.steps,
            ..route
        }))
    }

    pub(super) fn fail(&self, outcome: RouteOutcome) -> Transition {
        self.done(Route::empty(outcome))
    }

    pub(super) fn restart(&mut self) -> Transition {
        self.state.restarts += 1;
        if self.state.restarts >= MAX_JPS_RESTARTS {
            self.state.config.forced_expander = Some(ExpanderKind::Neighbours);
        }
        Transition::Continue(Stage::Begin)
    }

    pub(super) fn spend(&mut self, steps: u32) {
        self.budget -= steps;
        self.state.steps = self.state.steps.saturating_add(steps);
    }

    pub(super) fn add_work(&mut self, units: usize) {
        self.state.extra_work = self
            .state
            .extra_work
            .saturating_add(units.try_into().unwrap_or(u32::MAX));
    }

    /// The starts that are on the map. Blocked doors of a room are left out, unless all its doors are blocked.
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
        match &self.request.shapes {
            Some(shapes) => Goal::shaped(&self.view, shapes),
            None => Goal::new(
                &self.view,
                &self.request.targets,
                self.request.options.within,
            ),
        }
    }

    /// The budget that both this slice and `max_steps` allow.
    pub(super) fn allowed_budget(&self) -> u32 {
        let cap = self.request.options.max_steps;
        cap.map_or(self.budget, |cap| {
            self.budget
                .min(cap.saturating_sub(self.state.steps_since_begin))
        })
    }

    pub(super) fn pause_or_give_up(&self, stage: Stage) -> Transition {
        if self
            .request
            .options
            .max_steps
            .is_some_and(|cap| self.state.steps_since_begin >= cap)
        {
            if let Stage::AStar(active) = stage {
                active.pass.recycle(&self.view);
            }
            return self.fail(RouteOutcome::GaveUp);
        }
        Transition::Pause(stage)
    }

    pub(super) fn is_edited(&self) -> bool {
        self.state.began != Some(self.view.grid.journal.now())
    }
}
