//! The controls that forbid a step until the game allows it: [`StopBefore`] and [`MoveAllowance`].
//!
//! Motion asks only whether a way is closed, and says which steps have been taken. So a new control of this kind
//! needs a rule in [`GatesItem::try_step`] and an event in [`GatesItem::report`], and no change to any solver.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::NavPos;

use crate::columns::Column;
use crate::components::{Corridor, Gate, GateCause, Intent, MoveAllowance, StopBefore};
use crate::events::{AllowanceSpent, AnyEvent, StoppedBefore};
use crate::map::FloorView;

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(crate) struct Gates {
    stop: Option<&'static mut StopBefore>,
    allowance: Option<&'static mut MoveAllowance>,
}

/// The gates of a whole table of characters.
pub(crate) struct GateColumns<'a>(
    Option<Column<'a, StopBefore>>,
    Option<Column<'a, MoveAllowance>>,
);

impl<'a> GateColumns<'a> {
    pub(crate) fn new(table: GatesContiguousItem<'a, '_>) -> Self {
        Self(
            table.stop.map(Column::new),
            table.allowance.map(Column::new),
        )
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, row: usize) -> GatesItem<'_, '_> {
        GatesItem {
            stop: self.0.as_mut().map(|column| column.get_mut(row)),
            allowance: self.1.as_mut().map(|column| column.get_mut(row)),
        }
    }
}

impl GatesItem<'_, '_> {
    /// Whether the game has been told of a halt that has yet to end.
    pub(crate) fn has_reported(&self) -> bool {
        self.stop
            .as_ref()
            .is_some_and(|stop| stop.waiting.is_some())
            || self.allowance.as_ref().is_some_and(|own| own.is_reported)
    }

    /// Whether the allowance, if there is one, covers a step of this weight.
    pub(crate) fn can_pay(&self, weight: f64) -> bool {
        self.allowance
            .as_ref()
            .is_none_or(|own| own.after(weight).and_then(|own| own.after(0.0)).is_some())
    }

    /// Whether there is an allowance, and it cannot pay for a plain step.
    pub(crate) fn is_spent(&self) -> bool {
        self.allowance
            .as_ref()
            .is_some_and(|own| own.after(1.0).is_none())
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.stop.is_none() && self.allowance.is_none()
    }

    /// The first closed step of a corridor that begins within `reach` of the character. The corridor must not be
    /// smoothed.
    pub(crate) fn first_gate(
        &self,
        view: &FloorView,
        corridor: &Corridor,
        (mut point, mut from): (Vec2, NavPos),
        mut reach: f32,
        intent: &Intent,
    ) -> Option<Gate> {
        let (mut left, mut entry) = (self.allowance(intent.pays), None);
        // A unit that has walked onto an ally goes on to a free cell, even if its allowance has since been cut. The
        // ally rests on the centre, and gets no such steps.
        let home = view.transform.centre(from);
        let mut is_amid_allies =
            intent.is_passing || point.distance(home) > view.transform.epsilon(home);
        for (index, (to, is_link)) in
            (corridor.cursor()..).zip(corridor.steps_from(corridor.cursor()))
        {
            let gate = |cause| Gate {
                index,
                from,
                to,
                cause,
            };
            is_amid_allies &= view.must_pass(from);
            if to != from
                && let Some(cause) =
                    self.try_step(view, from, to, view.weight(from, to)?, &mut left)
                && !(is_amid_allies && cause == GateCause::Allowance)
            {
                // A character starts through an ally only if it can pay for the whole way to a free cell.
                return entry
                    .filter(|_| cause == GateCause::Allowance)
                    .or(Some(gate(cause)));
            }
            entry = entry
                .or(Some(gate(GateCause::Allowance)).filter(|_| !is_amid_allies))
                .filter(|_| view.must_pass(to));
            // The character stops at a link anyway.
            if (is_link || reach < 0.0) && entry.is_none() {
                break;
            }
            let centre = view.transform.centre(to);
            (from, point, reach) = (to, centre, reach - point.distance(centre));
        }
        None
    }

    /// Whether a gate closes any of the steps between these cells, if the character takes them in turn.
    pub(crate) fn closes(&self, view: &FloorView, way: &[NavPos], pays: bool) -> bool {
        let mut left = self.allowance(pays);
        way.windows(2).any(|step| {
            let weight = view.weight(step[0], step[1]);
            weight.is_some_and(|weight| {
                self.try_step(view, step[0], step[1], weight, &mut left)
                    .is_some()
            })
        })
    }

    /// Notes that the character has entered a tile. `weight` is what the step cost, if the character pays for it.
    pub(crate) fn note_step(&mut self, weight: Option<f64>) {
        if let Some((allowance, weight)) = self.allowance.as_mut().zip(weight) {
            **allowance = allowance.after(weight).unwrap_or(allowance.emptied());
        }
        if let Some(allowance) = self.allowance.as_mut().filter(|own| own.is_reported) {
            allowance.is_reported = false;
        }
        if let Some(stop) = self
            .stop
            .as_mut()
            .filter(|stop| stop.allowed.is_some() || stop.waiting.is_some())
        {
            (stop.allowed, stop.waiting) = (None, None);
        }
    }

    /// Records the gate that the character has halted at, if any, and returns the event if that halt is new. An
    /// allowance stays spent while the character has no route.
    pub(crate) fn report(
        &mut self,
        entity: Entity,
        halt: Option<Gate>,
        has_no_route: bool,
    ) -> Option<AnyEvent> {
        let (waiting, spent_on) = match halt.map(|gate| (gate.cause, gate)) {
            Some((GateCause::Cell(cell), gate)) => (Some((gate.to, cell)), None),
            Some((GateCause::Allowance, gate)) => (None, Some(gate.from)),
            None => (None, None),
        };
        let mut event = None;
        if let Some(stop) = self.stop.as_mut().filter(|stop| stop.waiting != waiting) {
            stop.waiting = waiting;
            event =
                waiting.map(|(_, tile)| AnyEvent::StoppedBefore(StoppedBefore { entity, tile }));
        }
        if let Some(allowance) = self
            .allowance
            .as_mut()
            .filter(|own| own.is_reported != spent_on.is_some() && !has_no_route)
        {
            allowance.is_reported = spent_on.is_some();
            event = event
                .or(spent_on.map(|tile| AnyEvent::AllowanceSpent(AllowanceSpent { entity, tile })));
        }
        event
    }

    fn allowance(&self, pays: bool) -> Option<MoveAllowance> {
        self.allowance.as_deref().copied().filter(|_| pays)
    }

    /// Why a legal step is closed, if it is. An open step is paid for out of `left`.
    fn try_step(
        &self,
        view: &FloorView,
        from: NavPos,
        to: NavPos,
        weight: f64,
        left: &mut Option<MoveAllowance>,
    ) -> Option<GateCause> {
        if let Some(allowance) = left {
            let Some(after) = allowance.after(weight) else {
                return Some(GateCause::Allowance);
            };
            *allowance = after;
        }
        let stop = self
            .stop
            .as_deref()
            .filter(|stop| stop.allowed != Some(to))?;
        let on_step = |from, to| cell_to_stop_before(stop, view, from, to);
        // A diagonal may pass a door by either way round the corner, and a large footprint sweeps the cells there too.
        let round_corner = || {
            let (q, r) = view.transform.diagonal(from, to)?;
            let by = |side| view.transform.offset(from, side);
            let on_side = |from, to| {
                on_step(from, to).filter(|_| {
                    view.options.size() > 1 || stop.doors && view.grid.passes_door(from, to)
                })
            };
            let [one, other] = [(q, 0), (0, r)]
                .map(|side| on_side(from, by(side)).or_else(|| on_side(by(side), to)));
            one.and(other)
        };
        on_step(from, to).or_else(round_corner).map(GateCause::Cell)
    }
}

/// The first cell that a step newly covers, and that is a door or of a kind to stop before.
fn cell_to_stop_before(
    stop: &StopBefore,
    view: &FloorView,
    from: NavPos,
    to: NavPos,
) -> Option<NavPos> {
    let stops = |&(before, cell): &(NavPos, NavPos)| {
        let is_listed = |kind| stop.kinds.iter().any(|own| own == kind);
        (stop.doors && view.grid.passes_door(before, cell)
            || view.grid.kinds_at(cell).any(is_listed))
            && !view.footprint(from).any(|under| under == cell)
    };
    let found = view.footprint(from).zip(view.footprint(to)).find(stops);
    found.map(|(_, cell)| cell)
}
