//! Orders of several stops, and how far along them a character is.

use bevy::prelude::*;

use super::{Target, TargetPos};

#[derive(Reflect, Clone, Debug, Default)]
#[reflect(no_field_bounds)]
pub(crate) struct Waypoints {
    /// The targets of each.
    pub(crate) stops: Vec<Vec<Target>>,
    pub(crate) repeat: Repeat,
    pub(crate) progress: Progress,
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
    /// The stop that it is bound for, and whether it has been there.
    pub(crate) index: u32,
    pub(crate) is_reached: bool,
    pub(crate) is_returning: bool,
    /// How many it has passed in all.
    pub(crate) passed: u32,
}

/// The same order given again is no new one, however far it has got.
impl PartialEq for Waypoints {
    fn eq(&self, other: &Self) -> bool {
        self.stops == other.stops && self.repeat == other.repeat
    }
}

/// The targets of one stop.
#[derive(Clone, Copy)]
pub(crate) struct Stop<'a> {
    pub(crate) targets: &'a [Target],
    /// How many stops came before it, so that one which wanders has another seed each time.
    pub(crate) number: u32,
}

impl Waypoints {
    fn stop(&self, progress: Progress) -> Stop<'_> {
        Stop {
            targets: self
                .stops
                .get(progress.index as usize)
                .map_or(&[], Vec::as_slice),
            number: progress.passed,
        }
    }

    /// Its progress once it has passed the stop that it is bound for, unless that is the end.
    fn onward(&self) -> Option<Progress> {
        let Progress {
            index,
            is_returning,
            passed,
            ..
        } = self.progress;
        let last = (self.stops.len() as u32).checked_sub(1)?;
        let wanders = matches!(self.stop(self.progress).targets, [Target::Wander(..)]);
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
        })
    }
}

impl TargetPos {
    /// Passes each of some targets in turn with no stop, and comes to rest at the last.
    ///
    /// [`WaypointReached`](crate::WaypointReached) fires at each, and [`Arrived`](crate::Arrived) only at the last. While
    /// there is no route to one, the character waits as for any target.
    #[doc(alias = "waypoints", alias = "patrol")]
    pub fn through(targets: impl IntoIterator<Item: Into<Self>>) -> Self {
        let mut order = Self::from_targets(vec![Target::Waypoints(Waypoints::default())]);
        targets.into_iter().for_each(|target| order.push(target));
        order
    }

    /// Adds a waypoint after the last, as a shift-click does. Any other order becomes the first of two.
    pub fn push(&mut self, target: impl Into<Self>) {
        let mut added = target.into();
        self.edit_waypoints(|own| added.edit_waypoints(|added| own.stops.append(&mut added.stops)));
    }

    /// After the last waypoint it goes on to the first, for ever.
    #[must_use]
    pub fn looping(mut self) -> Self {
        self.edit_waypoints(|waypoints| waypoints.repeat = Repeat::Loop);
        self
    }

    /// At either end of its waypoints it turns back, for ever.
    #[must_use]
    #[doc(alias = "ping_pong")]
    pub fn to_and_fro(mut self) -> Self {
        self.edit_waypoints(|waypoints| waypoints.repeat = Repeat::ToAndFro);
        self
    }

    /// Which waypoint the character is bound for, or has ended at. `None` for an order that has none.
    pub fn waypoint_index(&self) -> Option<usize> {
        Some(self.waypoints()?.progress.index as usize)
    }

    fn waypoints(&self) -> Option<&Waypoints> {
        match &self.targets[..] {
            [Target::Waypoints(waypoints)] => Some(waypoints),
            _ => None,
        }
    }

    /// An order that has none becomes the only one.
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

    /// What the character is bound for now.
    pub(crate) fn stop(&self) -> Stop<'_> {
        let whole = Stop {
            targets: &self.targets,
            number: 0,
        };
        self.waypoints()
            .map_or(whole, |waypoints| waypoints.stop(waypoints.progress))
    }

    /// Where its order ends.
    pub(crate) fn last_stop(&self) -> Stop<'_> {
        let stops = self.waypoints().map(|waypoints| &waypoints.stops);
        Stop {
            targets: stops
                .and_then(|stops| stops.last())
                .unwrap_or(&self.targets),
            number: 0,
        }
    }

    pub(crate) fn next_stop(&self) -> Option<Stop<'_>> {
        let waypoints = self.waypoints()?;
        Some(waypoints.stop(waypoints.onward()?))
    }

    /// Whether it has been to the waypoint that it is bound for.
    pub(crate) fn has_reached_stop(&self) -> bool {
        self.waypoints()
            .is_some_and(|waypoints| waypoints.progress.is_reached)
    }

    /// Notes that it has, and moves on to the next if there is one.
    pub(crate) fn pass_stop(&mut self) {
        self.edit_waypoints(|waypoints| {
            waypoints.progress.is_reached = true;
            waypoints.progress = waypoints.onward().unwrap_or(waypoints.progress);
        });
    }
}
