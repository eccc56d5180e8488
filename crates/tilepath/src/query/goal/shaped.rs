//! Converts [`NavGoal`]s to targets.
//!
//! Each target is a box round the cells that may meet its goal. The heuristic and jump point search use only the box,
//! and a cell in the box is tested only when it is expanded. So a long range costs only as much as the cells that the
//! search reaches.

use std::sync::Arc;

use super::{Goal, MAX_RADIUS, Target};
use crate::map::{GridShape, NavPos, Rect};
use crate::query::nav_goal::{Area, NavGoal, Relation};
use crate::query::relation::{point, position};
use crate::query::view::MapView;
use crate::terrain::dir::{DELTAS, Dir};
use crate::terrain::{Axial, Cell, Edit, Layout};

/// Following a line of sight across this many cells takes as long as one expansion.
const SIGHT_PER_UNIT: u32 = 32;

impl Goal {
    pub(in crate::query) fn shaped(view: &MapView<'_>, shapes: &Arc<[NavGoal]>) -> Self {
        let (radius, mut targets) = (view.options.within, Vec::new());
        for (index, shape) in shapes.iter().enumerate() {
            let areas = shape.areas.iter();
            if shape.relation == Relation::At {
                targets.extend(Target::new(
                    view.layout,
                    index,
                    shape.areas[0].corner,
                    radius,
                ));
            } else if shape.range().1 == f32::INFINITY && !shape.needs_sight() {
                let floors = view.grid.data.floors.iter().zip(0..);
                let anywhere = floors.filter_map(|(floor, number)| {
                    Target::new(view.layout, index, floor.bounds.corner(number), MAX_RADIUS)
                });
                targets.extend(anywhere.map(|target| Target {
                    is_shaped: true,
                    ..target
                }));
            } else {
                targets.extend(
                    areas.filter_map(|&area| Target::round(view, index, area, shape.range().1)),
                );
            }
        }
        Self {
            shapes: Some(shapes.clone()),
            ..Self::of(view, targets, radius)
        }
    }

    /// The index of the first target that a walker on a cell has reached.
    pub(in crate::query) fn reached(
        &self,
        view: &MapView<'_>,
        cell: Cell,
        tests_sight: bool,
    ) -> Option<usize> {
        let at = view.layout.axial(cell);
        let Some(shapes) = &self.shapes else {
            return self.target_for(cell, at).map(|target| target.index);
        };
        // A goal has a target for each of its areas, and one test serves them all.
        let mut tested = None;
        let mut near = self
            .targets
            .iter()
            .filter(|target| self.is_near(target, cell, at));
        let found = near.find(|target| {
            tested.replace(target.index) != Some(target.index)
                && (!target.is_shaped || view.meets(cell, &shapes[target.index], tests_sight))
        });
        found.map(|target| target.index)
    }

    /// The units of budget that an expansion is worth, with its test of sight.
    pub(in crate::query) fn effort(&self, layout: &Layout) -> u32 {
        let seeing = self
            .shapes
            .iter()
            .flat_map(|shapes| shapes.iter())
            .filter(|shape| shape.needs_sight());
        let farthest = seeing.map(|shape| shape.range().1 as u32).max();
        1 + farthest.map_or(0, |tiles| {
            tiles.min(layout.stride.max(layout.rows()) as u32 / 2) / SIGHT_PER_UNIT
        })
    }

    /// Whether an edit may have changed which cells meet a shape.
    pub(in crate::query) fn is_touched_by(&self, layout: &Layout, edit: Edit) -> bool {
        self.targets
            .iter()
            .filter(|target| target.is_shaped)
            .any(|target| {
                // Generous, as rows and columns are not the axes on every shape.
                let (pos, (width, height)) = (layout.pos(target.cell), target.size());
                let margin = (width as u32 + height as u32, width as u32 + height as u32);
                pos.floor == edit.corner.floor && edit.rect().grown(margin, margin).contains(pos)
            })
    }
}

impl Target {
    /// The target for the cells within some distance of an area, or `None` if the area is off the map. Its `cell` is
    /// the middle of the area.
    fn round(view: &MapView<'_>, index: usize, area: Area, distance: f32) -> Option<Self> {
        let shape = view.layout.shape;
        let floor = view.grid.data.floors.get(usize::from(area.corner.floor))?;
        let pos = middle_on_floor(area, shape, floor.bounds)?;
        let ([low, high], (q, r)) = (area.bounds(shape), point(shape, pos));
        let target = Self::new(view.layout, index, pos, 0)?;
        // Along an axis of a hex grid, a distance reaches 2/√3 as many cells.
        let stretch = if shape.is_hex() { 1.16 } else { 1.0 };
        let reach = ((distance * stretch) as u32).min(MAX_RADIUS) as i32;
        let corner = |(own_q, own_r): (i64, i64), beyond: i32| Axial {
            q: target.at.q + (own_q - q) as i32 + beyond,
            r: target.at.r + (own_r - r) as i32 + beyond,
        };
        let overhang = view.options.size as i32 - 1;
        Some(Self {
            bounds: [corner(low, -reach - overhang), corner(high, reach)],
            is_shaped: true,
            ..target
        })
    }
}

/// A cell near the middle of an area that is within a floor's bounds, if any of the area's cells is.
fn middle_on_floor(area: Area, shape: GridShape, bounds: Rect) -> Option<NavPos> {
    let [low, high] = area.bounds(shape);
    let middle = (low.0.midpoint(high.0), low.1.midpoint(high.1));
    let clamped = |at| {
        let pos = nearest_within(bounds, position(shape, at, area.corner.floor));
        let (q, r) = point(shape, pos);
        ((low.0..=high.0).contains(&q) && (low.1..=high.1).contains(&r)).then_some(pos)
    };
    clamped(middle).or_else(|| {
        // Where the axes are skewed against the floor's sides, clamping the middle can miss the area. Either its
        // rows or its columns still run along those sides, and clamping the middle of one of those is exact.
        let rows = low.1.max(bounds.y.into())..=high.1.min(i64::from(bounds.top()) - 1);
        let columns = low.0.max(bounds.x.into())..=high.0.min(i64::from(bounds.right()) - 1);
        let middles = (rows.map(|r| (middle.0, r))).chain(columns.map(|q| (q, middle.1)));
        middles.filter_map(clamped).min_by_key(|&pos| {
            let (q, r) = point(shape, pos);
            q.abs_diff(middle.0) + r.abs_diff(middle.1)
        })
    })
}

fn nearest_within(bounds: Rect, pos: NavPos) -> NavPos {
    NavPos {
        x: pos.x.clamp(bounds.x, bounds.right() - 1),
        y: pos.y.clamp(bounds.y, bounds.top() - 1),
        ..pos
    }
}

/// The steps in a direction to the first cell that is in a box.
pub(super) fn first_in_box(bounds: [Axial; 2], from: Axial, dir: Dir) -> Option<i32> {
    let (uq, ur) = DELTAS[dir];
    let [a, b] = bounds.map(|corner| ((corner.q - from.q) * uq, (corner.r - from.r) * ur));
    let steps = a.0.min(b.0).max(a.1.min(b.1)).max(1);
    super::is_inside(bounds, from.toward(dir, steps)).then_some(steps)
}
