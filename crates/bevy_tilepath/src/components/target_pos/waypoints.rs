//! Orders with several waypoints, which the code calls *stops*, and a character's progress along them.

use bevy::prelude::*;

use super::{Target, TargetPos};

#[derive(Reflect, Clone, Debug, Default)]
#[reflect(no_field_bounds)]
pub(crate) struct Waypoints {
    /// The targets of each stop.
    pub(crate) stops: Vec<Vec<Target>>,
    pub(crate) repeat: Repeat,
    pub(crate) progress: Progress,
    /// The seconds that the character waits at each stop.
    pub(crate) rest: f32,
}

#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Repeat {
    #[default]
    Never,
    Loop,
    ToAndFro,
}

#[derive(Reflect, Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    /// The index of the stop that the character is heading for, and whether it has reached that stop.
    pub(crate) index: u32,
    pub(crate) is_reached: bool,
    pub(crate) is_returning: bool,
    /// The total number of stops that the character has passed.
    pub(crate) passed: u32,
    /// The seconds that the character has waited at the stop that it has reached.
    pub(crate) rested: f32,
}

/// Progress is ignored, so that giving the same order again does not count as a new order.
impl PartialEq for Waypoints {
    fn eq(&self, other: &Self) -> bool {
        self.stops == other.stops && self.repeat == other.repeat && self.rest == other.rest
    }
}

/// The targets of one stop.
#[derive(Clone, Copy)]
pub(crate) struct Stop<'a> {
    pub(crate) targets: &'a [Target],
    /// The number of stops passed before this stop. It gives a wandering character a different seed each time.
    pub(crate) number: u32,
    pub(crate) is_queue: bool,
}

impl<'a> Stop<'a> {
    pub(crate) fn new(targets: &'a [Target], number: u32) -> Self {
        match targets {
            [Target::Queue(targets)] => Self {
                targets,
                number,
                is_queue: true,
            },
            _ => Self {
                targets,
                number,
                is_queue: false,
            },
        }
    }
}

impl Waypoints {
    fn stop(&self, progress: Progress) -> Stop<'_> {
        let targets = self.stops.get(progress.index as usize);
        Stop::new(targets.map_or(&[], Vec::as_slice), progress.passed)
    }

    /// The progress after the character has passed its current stop, or `None` if that stop is the last.
    fn onward(&self) -> Option<Progress> {
        let Progress {
            index,
            is_returning,
            passed,
            ..
        } = self.progress;
        let last = (self.stops.len() as u32).checked_sub(1)?;
        let wanders = matches!(self.stop(self.progress).targets, [one] if one.wander().is_some());
        let (index, is_returning) = match self.repeat {
            Repeat::ToAndFro if index > 0 && (is_returning || index >= last) => (index - 1, true),
            _ if index < last => (index + 1, false),
            Repeat::Loop | Repeat::ToAndFro if last > 0 || wanders => (0, false),
            _ => return None,
        };
        Some(Progress {
            index,
            is_reached: false,
            is_returning,
            passed: passed.wrapping_add(1),
            rested: 0.0,
        })
    }
}

impl TargetPos {
    /// Passes through each of the targets in turn without stopping, and stops at the last one. The targets are the
    /// order's *waypoints*.
    ///
    /// [`WaypointReached`](crate::WaypointReached) fires at each waypoint, and [`Arrived`](crate::Arrived) only at the
    /// last. If there is no route to a waypoint, the character waits for one, as it does for any other target.
    #[doc(alias = "waypoints", alias = "patrol")]
    pub fn through(targets: impl IntoIterator<Item: Into<Self>>) -> Self {
        let mut order = Self::from_targets(vec![Target::Waypoints(Waypoints::default())]);
        targets.into_iter().for_each(|target| order.push(target));
        order
    }

    /// Adds a waypoint at the end, as a shift-click does in a strategy game. If the order has no waypoints yet, its
    /// current target becomes the first waypoint.
    pub fn push(&mut self, target: impl Into<Self>) {
        let mut added = target.into();
        self.edit_waypoints(|own| added.edit_waypoints(|added| own.stops.append(&mut added.stops)));
    }

    /// Repeats the waypoints endlessly: after the last waypoint, the character goes to the first.
    #[must_use]
    pub fn looping(mut self) -> Self {
        self.edit_waypoints(|waypoints| waypoints.repeat = Repeat::Loop);
        self
    }

    /// Walks the waypoints back and forth endlessly: the character turns round at the first and at the last waypoint.
    #[must_use]
    #[doc(alias = "ping_pong")]
    pub fn to_and_fro(mut self) -> Self {
        self.edit_waypoints(|waypoints| waypoints.repeat = Repeat::ToAndFro);
        self
    }

    /// Makes the character wait for this many seconds at each waypoint before it continues.
    ///
    /// Its state is [`Resting`](crate::PathState::Resting) while it waits. A character that [wanders](Self::wander) in
    /// a loop rests between its walks. A negative time or NaN is treated as 0.
    #[must_use]
    #[doc(alias = "wait", alias = "pause", alias = "idle")]
    pub fn with_rest(mut self, seconds: f32) -> Self {
        // Not every format can save infinity or NaN.
        let seconds = if seconds > 0.0 {
            seconds.min(f32::MAX)
        } else {
            0.0
        };
        self.edit_waypoints(|waypoints| waypoints.rest = seconds);
        self
    }

    /// Returns the index of the waypoint that the character is heading for, or has finished at. It returns `None` if
    /// the order has no waypoints.
    pub fn waypoint_index(&self) -> Option<usize> {
        Some(self.waypoints()?.progress.index as usize)
    }

    fn waypoints(&self) -> Option<&Waypoints> {
        match &self.targets[..] {
            [Target::Waypoints(waypoints)] => Some(waypoints),
            _ => None,
        }
    }

    /// Edits the waypoints. An order without waypoints is first turned into an order with a single waypoint.
    fn edit_waypoints(&mut self, edit: impl FnOnce(&mut Waypoints)) {
        if self.waypoints().is_none() {
            let stops = vec![std::mem::take(&mut self.targets)];
            self.targets
                .push(Target::Waypoints(Waypoints { stops, ..default() }));
        }
        if let [Target::Waypoints(waypoints)] = &mut self.targets[..] {
            edit(waypoints);
        }
    }

    /// Edits the targets of each waypoint, or else those of the whole order.
    pub(crate) fn edit_stops(&mut self, edit: &mut dyn FnMut(&mut Vec<Target>)) {
        match &mut self.targets[..] {
            [Target::Waypoints(waypoints)] => waypoints.stops.iter_mut().for_each(edit),
            _ => edit(&mut self.targets),
        }
    }

    /// The stop that the character is heading for.
    pub(crate) fn stop(&self) -> Stop<'_> {
        let whole = Stop::new(&self.targets, 0);
        self.waypoints()
            .map_or(whole, |waypoints| waypoints.stop(waypoints.progress))
    }

    /// The stop at which the order ends.
    pub(crate) fn last_stop(&self) -> Stop<'_> {
        let stops = self.waypoints().map(|waypoints| &waypoints.stops);
        Stop::new(
            stops
                .and_then(|stops| stops.last())
                .unwrap_or(&self.targets),
            0,
        )
    }

    pub(crate) fn next_stop(&self) -> Option<Stop<'_>> {
        let waypoints = self.waypoints()?;
        Some(waypoints.stop(waypoints.onward()?))
    }

    /// Whether the character has reached its current waypoint.
    pub(crate) fn has_reached_stop(&self) -> bool {
        self.waypoints()
            .is_some_and(|waypoints| waypoints.progress.is_reached)
    }

    /// Whether the character waits at each waypoint.
    pub(crate) fn has_rests(&self) -> bool {
        self.waypoints()
            .is_some_and(|waypoints| waypoints.rest > 0.0)
    }

    /// Whether the character has reached a waypoint, and has not waited there long enough yet.
    pub(crate) fn is_resting(&self) -> bool {
        self.waypoints().is_some_and(|own| {
            own.progress.is_reached && own.progress.rested < own.rest && own.onward().is_some()
        })
    }

    pub(crate) fn count_rest(&mut self, seconds: f32) {
        self.edit_waypoints(|waypoints| waypoints.progress.rested += seconds);
    }

    /// Records that the character has reached its waypoint. Returns whether the order has moved on to the next
    /// waypoint, which happens after the rest.
    pub(crate) fn pass_stop(&mut self) -> bool {
        self.edit_waypoints(|waypoints| waypoints.progress.is_reached = true);
        let onward = self
            .waypoints()
            .and_then(Waypoints::onward)
            .filter(|_| !self.is_resting());
        self.edit_waypoints(|waypoints| waypoints.progress = onward.unwrap_or(waypoints.progress));
        onward.is_some()
    }
}
