//! The cells that a shape covers. All is in axial coordinates, where the centres of cells are whole numbers.

use bevy::platform::collections::HashSet;
use bevy::prelude::*;

/// Shapes are drawn by hand, so a shape that reaches only into the outer tenth of a cell does not block that cell.
const INNER: f32 = 0.8;

const SQUARE: [Vec2; 4] = [
    vec2(-0.5, -0.5),
    vec2(0.5, -0.5),
    vec2(0.5, 0.5),
    vec2(-0.5, 0.5),
];
const THIRD: f32 = 1.0 / 3.0;
const HEXAGON: [Vec2; 6] = [
    vec2(THIRD, THIRD),
    vec2(-THIRD, 2.0 * THIRD),
    vec2(-2.0 * THIRD, THIRD),
    vec2(-THIRD, -THIRD),
    vec2(THIRD, -2.0 * THIRD),
    vec2(2.0 * THIRD, -THIRD),
];
/// One of each pair of opposite neighbours. A square has the first two.
const NEIGHBOURS: [IVec2; 3] = [IVec2::X, IVec2::Y, ivec2(-1, 1)];

/// A polygon, a line or a point.
#[derive(Clone)]
pub(crate) struct Outline {
    pub(crate) points: Vec<Vec2>,
    pub(crate) is_closed: bool,
}

/// The cells and steps that a blocking shape closes.
pub(super) struct Blocked {
    pub(super) cells: Vec<IVec2>,
    /// The pairs of open cells that the shape passes between.
    pub(super) edges: Vec<[IVec2; 2]>,
}

impl Outline {
    pub(crate) fn rectangle(from: Vec2, to: Vec2) -> Self {
        Self {
            points: vec![from, vec2(to.x, from.y), to, vec2(from.x, to.y)],
            is_closed: true,
        }
    }

    #[cfg(feature = "tiled")]
    pub(crate) fn map(mut self, convert: impl Fn(Vec2) -> Vec2) -> Self {
        for point in &mut self.points {
            *point = convert(*point);
        }
        self
    }

    pub(super) fn is_finite(&self) -> bool {
        !self.points.is_empty() && self.points.iter().all(|point| point.is_finite())
    }

    /// The middle of a closed shape, or the start of a line.
    pub(super) fn middle(&self) -> Vec2 {
        if self.is_closed {
            self.bounds().center()
        } else {
            self.points[0]
        }
    }

    /// The cells whose centres are inside the shape, or that a line runs through. If there are none, the cell at the
    /// shape's middle.
    pub(super) fn covered(&self, within: IRect, is_hex: bool) -> Vec<IVec2> {
        let mut cells = Vec::new();
        if self.is_closed {
            cells.extend(
                self.candidates(within)
                    .filter(|cell| self.contains(cell.as_vec2())),
            );
        } else {
            let blocked = self.blocked(within, is_hex);
            cells.extend(blocked.cells.iter().chain(blocked.edges.as_flattened()));
        }
        if cells.is_empty() {
            cells.push(nearest_cell(self.middle(), is_hex));
        }
        cells
    }

    /// The cells that the shape reaches well into, and the other steps that would cross the shape. If there are none,
    /// the cell at the shape's middle.
    pub(super) fn blocked(&self, within: IRect, is_hex: bool) -> Blocked {
        let (corners, neighbours): (&[Vec2], _) = if is_hex {
            (&HEXAGON, &NEIGHBOURS[..])
        } else {
            (&SQUARE, &NEIGHBOURS[..2])
        };
        let (mut cells, open): (Vec<_>, Vec<_>) = self
            .candidates(within)
            .partition(|cell| self.reaches(cell.as_vec2(), corners));
        let reached: HashSet<_> = cells.iter().copied().collect();
        let mut edges = Vec::new();
        for from in open {
            let others = neighbours.iter().map(|&step| from + step);
            let parted = others
                .filter(|to| !reached.contains(to) && self.crosses(from.as_vec2(), to.as_vec2()));
            edges.extend(parted.map(|to| [from, to]));
        }
        if cells.is_empty() && edges.is_empty() {
            cells.push(nearest_cell(self.middle(), is_hex));
        }
        Blocked { cells, edges }
    }

    fn bounds(&self) -> Rect {
        (self.points.iter()).fold(Rect::EMPTY, |bounds, &point| bounds.union_point(point))
    }

    fn candidates(&self, within: IRect) -> impl Iterator<Item = IVec2> + use<> {
        let bounds = self.bounds();
        let min = bounds.min.floor().as_ivec2().max(within.min);
        let max = bounds.max.ceil().as_ivec2().min(within.max);
        (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| ivec2(x, y)))
    }

    fn sides(&self) -> impl Iterator<Item = (Vec2, Vec2)> {
        let count = self.points.len();
        (0..count - usize::from(!self.is_closed))
            .map(move |index| (self.points[index], self.points[(index + 1) % count]))
    }

    /// Whether a point is inside the shape, by the even-odd rule.
    fn contains(&self, point: Vec2) -> bool {
        let is_to_the_right = |&(a, b): &(Vec2, Vec2)| {
            (a.y > point.y) != (b.y > point.y)
                && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
        };
        self.is_closed && self.sides().filter(is_to_the_right).count() % 2 == 1
    }

    fn crosses(&self, from: Vec2, to: Vec2) -> bool {
        self.sides().any(|(a, b)| {
            let (step, side, gap) = (to - from, b - a, a - from);
            let along = vec2(gap.perp_dot(side), gap.perp_dot(step)) / step.perp_dot(side);
            along.cmpge(Vec2::ZERO).all() && along.cmple(Vec2::ONE).all()
        })
    }

    /// Whether it overlaps the inner part of a cell with these corners.
    fn reaches(&self, centre: Vec2, corners: &[Vec2]) -> bool {
        let corner = |index: usize| centre + corners[index % corners.len()] * INNER;
        let mut sides = (0..corners.len()).map(|index| (corner(index), corner(index + 1)));
        let holds_start = |(a, b): (Vec2, Vec2)| (b - a).perp_dot(self.points[0] - a) > 0.0;
        self.contains(centre)
            || sides.clone().all(holds_start)
            || sides.any(|(a, b)| self.crosses(a, b))
    }
}

/// The square of the distance between two points, in cells.
pub(super) fn distance_squared(a: Vec2, b: Vec2, is_hex: bool) -> f32 {
    let gap = a - b;
    gap.length_squared() + if is_hex { gap.x * gap.y } else { 0.0 }
}

/// A point on a border is in the cell to its right and below, as in both editors.
pub(super) fn nearest_cell(point: Vec2, is_hex: bool) -> IVec2 {
    let point = point + vec2(1e-3, -1e-3);
    let around = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| point.floor() + step);
    let distance = |cell: &Vec2| distance_squared(*cell, point, is_hex);
    let nearest = (around.into_iter()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.unwrap_or(point).as_ivec2()
}

#[cfg(test)]
mod tests {
    use super::*;

    const AREA: IRect = IRect {
        min: IVec2::splat(-9),
        max: IVec2::splat(9),
    };

    #[test]
    fn a_rectangle_that_is_drawn_a_little_too_large_blocks_no_more() {
        let drawn = Outline::rectangle(vec2(0.45, 0.45), vec2(2.55, 1.55));
        let Blocked { cells, edges } = drawn.blocked(AREA, false);
        assert_eq!((cells, edges), (vec![ivec2(1, 1), ivec2(2, 1)], vec![]));
    }

    #[test]
    fn no_step_crosses_a_blocking_line_wherever_it_lies() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..400 {
            // Every other line ends on the borders between cells, where it is in none of them.
            let grain = if round % 2 == 0 { 2 } else { 97 };
            let mut value = || random.i32(-5 * grain..5 * grain) as f32 / grain as f32;
            let line = Outline {
                points: vec![vec2(value(), value()), vec2(value(), value())],
                is_closed: false,
            };
            for (is_hex, steps) in [(false, &NEIGHBOURS[..2]), (true, &NEIGHBOURS[..])] {
                let Blocked { cells, edges } = line.blocked(AREA, is_hex);
                for from in (-7..7).flat_map(|x| (-7..7).map(move |y| ivec2(x, y))) {
                    for to in steps.iter().map(|&step| from + step) {
                        let is_open = !cells.contains(&from)
                            && !cells.contains(&to)
                            && !edges.contains(&[from, to]);
                        let is_crossed = line.crosses(from.as_vec2(), to.as_vec2());
                        assert!(!(is_open && is_crossed), "{:?}: {from} {to}", line.points);
                    }
                }
            }
        }
    }
}
