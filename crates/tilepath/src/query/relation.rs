//! Whether a walker at some position meets a [`NavGoal`]: its distance from the goal's object, and whether they touch.

use super::SearchOptions;
use super::goal::Goal;
use super::nav_goal::{Area, NavGoal, Relation};
use super::view::MapView;
use crate::terrain::dir::{self, Dir};
use crate::terrain::{BLOCKED, Cell, CornerCutting};
use crate::{GridShape, NavGrid, NavPos};

/// Axial coordinates of the map, wide enough for any position and its distance from any other.
pub(super) type Point = (i64, i64);

impl NavGrid {
    /// Whether a walker with these options can end a route at `pos`, and meets the goal there. It is false if the
    /// options are invalid.
    pub fn meets_goal(&self, pos: NavPos, goal: &NavGoal, options: &SearchOptions) -> bool {
        let view = MapView::new(self, options);
        let cell = view.layout.cell(pos);
        let Some(cell) = cell.filter(|&cell| view.check().is_ok() && view.can_end(cell)) else {
            return false;
        };
        if goal.relation == Relation::At {
            let plain = Goal::new(&view, &[goal.areas[0].corner], options.within);
            return plain.contains(cell, view.layout.axial(cell));
        }
        view.meets(cell, goal, true)
    }

    /// Whether a walker at `pos` would be on top of an object that it must stand beside.
    pub(crate) fn stands_on_thing(
        &self,
        pos: NavPos,
        goal: &NavGoal,
        options: &SearchOptions,
    ) -> bool {
        goal.relation == Relation::Beside && MapView::new(self, options).distance(pos, goal) == 0.0
    }
}

pub(super) fn point(shape: GridShape, pos: NavPos) -> Point {
    let (q, r) = shape.to_axial(pos.x, pos.y);
    (q.into(), r.into())
}

/// The position of a point. A point that is outside the range of `i32` gets a position that is off every map.
pub(super) fn position(shape: GridShape, (q, r): Point, floor: u16) -> NavPos {
    let narrow = |value: i64| i32::try_from(value).unwrap_or(i32::MIN);
    let (x, y) = shape.from_axial(narrow(q), narrow(r));
    NavPos { x, y, floor }
}

impl Area {
    /// Its lowest and its highest point.
    pub(super) fn bounds(self, shape: GridShape) -> [Point; 2] {
        let (q, r) = point(shape, self.corner);
        [
            (q, r),
            (
                q + i64::from(self.width) - 1,
                r + i64::from(self.height) - 1,
            ),
        ]
    }
}

impl MapView<'_> {
    /// Whether a walker on `cell` meets a goal. The walker must be able to stand there, and the goal must not be a
    /// plain target. Sight is the expensive part to test.
    pub(super) fn meets(&self, cell: Cell, goal: &NavGoal, tests_sight: bool) -> bool {
        let pos = self.layout.pos(cell);
        let distance = self.distance(pos, goal);
        match goal.relation {
            Relation::At | Relation::On => distance == 0.0,
            Relation::Beside => distance > 0.0 && distance < 1.5 && self.touches(cell, goal),
            Relation::Within {
                least,
                most,
                in_sight,
            } => {
                (least..=most).contains(&distance)
                    && !(in_sight && tests_sight && !self.sees(pos, goal, distance))
            }
        }
    }

    /// The distance in tiles between the nearest cells of the walker and of the goal's object.
    pub(super) fn distance(&self, pos: NavPos, goal: &NavGoal) -> f32 {
        let mut least = f32::INFINITY;
        self.for_each_near_pair(pos, goal, |own, theirs| {
            least = least.min(self.length(own, theirs))
        });
        least
    }

    fn sees(&self, pos: NavPos, goal: &NavGoal, distance: f32) -> bool {
        let at = |point| position(self.layout.shape, point, pos.floor);
        let mut sees = distance == 0.0;
        self.for_each_near_pair(pos, goal, |own, theirs| {
            sees =
                sees || self.length(own, theirs) == distance && self.can_see(at(own), at(theirs));
        });
        sees
    }

    fn length(&self, a: Point, b: Point) -> f32 {
        let (dq, dr) = ((b.0 - a.0) as f64, (b.1 - a.1) as f64);
        let skew = if self.layout.shape.is_hex() {
            dq * dr
        } else {
            0.0
        };
        (dq * dq + dr * dr + skew).sqrt() as f32
    }

    /// Visits a few pairs of a walker's cell and an object's cell. They include all the nearest pairs.
    fn for_each_near_pair(&self, pos: NavPos, goal: &NavGoal, mut visit: impl FnMut(Point, Point)) {
        let (shape, overhang) = (self.layout.shape, i64::from(self.options.size) - 1);
        let (q, r) = point(shape, pos);
        for area in goal
            .areas
            .iter()
            .filter(|area| area.corner.floor == pos.floor)
        {
            let [low, high] = area.bounds(shape);
            let clamp = |(q, r): Point| (q.clamp(low.0, high.0), r.clamp(low.1, high.1));
            // The part of the footprint's side that faces the area, or else its nearer end.
            let facing = |own: i64, low: i64, high: i64| {
                low.clamp(own, own + overhang)..=high.clamp(own, own + overhang)
            };
            for own_q in facing(q, low.0, high.0) {
                facing(r, low.1, high.1)
                    .for_each(|own_r| visit((own_q, own_r), clamp((own_q, own_r))));
            }
            // Between hexagons the axes are not square, so the nearest cell of each side lies half as far along it.
            if shape.is_hex() && low != high {
                for (side, round) in [(low, 0), (low, 1), (high, 0), (high, 1)] {
                    visit((q, r), clamp((side.0, r + ((q - side.0 + round) >> 1))));
                    visit((q, r), clamp((q + ((r - side.1 + round) >> 1), side.1)));
                }
            }
        }
    }

    /// Whether a cell of the object is one step from a cell of the footprint, with no wall or closed corner between
    /// them.
    fn touches(&self, corner: Cell, goal: &NavGoal) -> bool {
        let (layout, size) = (self.layout, self.options.size as usize);
        let is_thing = |cell: Cell| {
            let pos = layout.pos(cell);
            let (q, r) = point(layout.shape, pos);
            let covers = |area: &Area| {
                let [low, high] = area.bounds(layout.shape);
                area.corner.floor == pos.floor
                    && (low.0..=high.0).contains(&q)
                    && (low.1..=high.1).contains(&r)
            };
            layout.cell(pos) == Some(cell) && goal.areas.iter().any(covers)
        };
        let is_open = |cell, dir| !self.terrain.is_wall(cell, dir, |key| self.holds(key));
        let way_round = |cell, first: Dir, then: Dir| {
            let side = layout.neighbour(cell, first);
            is_open(cell, first)
                && (self.corners == CornerCutting::Always || self.cell_access(side).0 != BLOCKED)
                && is_open(side, then)
        };
        let reaches = |cell, dir| {
            let [left, right] = dir::components(dir);
            if dir::has(layout.edge_dirs, dir) {
                is_open(cell, dir)
            } else {
                !layout.shape.is_hex()
                    && (way_round(cell, left, right) || way_round(cell, right, left))
            }
        };
        let mut under = (0..size * size).map(|at| corner + at / size * layout.stride + at % size);
        under.any(|cell| {
            dir::each(self.directions)
                .any(|dir| is_thing(layout.neighbour(cell, dir)) && reaches(cell, dir))
        })
    }
}
