//! One walker's view of the map, as the rules that a profile's tables are derived from.

use crate::accel::{CellInfo, StepRules, Summary};
use crate::map::weight::ONE;
use crate::query::view::MapView;
use crate::terrain::{BLOCKED, Cell, EdgeEffect, Terrain, dir};

impl StepRules for MapView<'_> {
    fn terrain(&self) -> &Terrain {
        self.terrain
    }

    fn record(&self, cell: Cell) -> CellInfo {
        let (surface, weight) = self.footprint(cell);
        if surface == BLOCKED {
            return CellInfo::blocked(ONE);
        }
        let steps = self.steps_from(cell);
        let (by_surface, outgoing, effect) = match steps.edge_costs {
            None => (steps.outgoing, steps.outgoing, EdgeEffect::Regular),
            Some(_) if self.options.size > 1 || self.has_breakables || self.cuts_corners() => {
                (steps.outgoing, steps.outgoing, EdgeEffect::Irregular)
            }
            // The search checks the keys of edges itself, at each irregular cell.
            Some(_) => {
                let by_surface = self.steps_by_surface(cell);
                let (outgoing, effect) = self.terrain.edge_effect(cell, by_surface);
                (by_surface, outgoing, effect)
            }
        };
        let mut compared = dir::each(effect.compared(by_surface, outgoing));
        // JPS prunes as if no corner were cut, so it must stop where one is.
        let is_boundary = compared.any(|dir| steps.weights[dir] != weight)
            || self.cuts_corners() && self.without_cutting().steps_by_surface(cell) != outgoing;
        CellInfo::walkable(
            weight,
            outgoing,
            effect,
            is_boundary,
            self.terrain.is_linked(cell),
        )
    }

    fn effort(&self) -> u32 {
        2 * self.options.size
    }

    fn summary(&self) -> Summary {
        let usual = self.terrain.summary();
        Summary {
            min_weight: self.min_class_weight(usual),
            has_locks: false,
            diagonal: self.diagonal,
            ..usual
        }
    }
}
