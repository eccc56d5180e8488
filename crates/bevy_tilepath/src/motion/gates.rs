//! Finds the first step of a corridor that a control forbids, as part of the intent stage.

use super::character::{CharacterItem, MotionContext, Start};
use crate::components::{Gate, OrderState};
use crate::map::FloorView;

impl CharacterItem<'_, '_> {
    /// Finds the first step that a control forbids, and whether the character has halted before it. A solver that
    /// changes the corridor calls this again.
    pub(super) fn find_gate(
        &mut self,
        context: &mut MotionContext,
        start: &Start,
        is_reserved: bool,
    ) {
        let (mut gate, mut halt) = (None, None);
        if let Some(view) = start.view().filter(|_| !self.gates.is_empty()) {
            let is_making_way = is_reserved
                || !self.has_tiles_left()
                || self.has_arrived()
                || self.is_buried(view, start.tile);
            let is_on_its_way = self.path.as_ref().is_some_and(|path| path.is_on_its_way());
            self.intent.pays =
                !self.intent.drive.is_from_game() && (is_on_its_way || !is_making_way);
            (gate, halt) = self.gate_and_halt(view, start, is_reserved).unzip();
        }
        if self.intent.gate != gate {
            self.intent.gate = gate;
            self.body.invalidate();
        }
        let halt = halt.flatten();
        if self.record.halt != halt || halt.is_some() || self.gates.has_reported() {
            self.record.halt = halt;
            context.stale.push(self.entity);
        }
    }

    fn gate_and_halt(
        &mut self,
        view: &FloorView,
        start: &Start,
        is_reserved: bool,
    ) -> Option<(Gate, Option<Gate>)> {
        let path = self
            .path
            .as_mut()
            .filter(|_| !self.intent.drive.is_from_game())?;
        let here = self
            .trail
            .as_ref()
            .and_then(|trail| trail.last)
            .unwrap_or(start.tile);
        let reach = self.intent.limits.map_or(0.0, |limits| limits.lookahead());
        let first_gate = |corridor: &_| {
            (self.gates).first_gate(view, corridor, (start.position, here), reach, &self.intent)
        };
        let mut gate = first_gate(&path.corridor)?;
        let centre = view.transform.centre(here);
        let is_there = self.record.halt.is_some_and(|halt| halt.from == here)
            || start.position.distance(centre) <= view.transform.epsilon(centre);
        if gate.index == path.corridor.cursor() && !is_there && !is_reserved {
            // The gate has closed, or the route has changed, while the character was between two centres.
            path.corridor.return_to(here);
            gate = first_gate(&path.corridor)?;
            self.body.invalidate();
        }
        if !path.is_on_its_way() && !is_reserved && !matches!(path.state(), OrderState::Arrived(_))
        {
            // The character is only looking for a centre to rest on.
            path.corridor.truncate(gate.index);
            self.body.invalidate();
            return None;
        }
        let is_next = gate.from == here && gate.index <= path.corridor.cursor() + 1;
        Some((gate, Some(gate).filter(|_| is_next && is_there)))
    }
}
