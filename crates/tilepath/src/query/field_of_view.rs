//! The field of view, by shadow casting with exact fractions.
//!
//! The plane round the viewer is cut into *sectors*, each between the directions `a` and `b` of two sides of a cell.
//! Ring `k` of a sector has the cells `(k - j) × a + j × b`, and the centre of each is on the *bearing* `j / k`. A line
//! to a centre crosses only earlier rings, so one sweep outwards works for both squares and hexagons.

use std::ops::Range;

use super::SearchOptions;
use super::view::MapView;
use crate::terrain::Cell;
use crate::terrain::dir::{self, DELTAS, Dir};
use crate::{GridShape, NavGrid, NavPos};

/// A larger radius is clamped to this. No map is this wide, so the result is the same.
const MAX_RADIUS: f64 = 131_072.0;
/// The coordinates of a cell's corners are in units of one step divided by this.
const PARTS: i64 = 6;

/// The corners of a cell along `a` and `b`. The sides between them face `a`, `b` and, on a hexagon, `b - a`.
const SQUARE: &[(i64, i64)] = &[(3, -3), (3, 3), (-3, 3)];
const HEXAGON: &[(i64, i64)] = &[(2, -4), (4, -2), (2, 2), (-2, 4), (-4, 2)];

impl NavGrid {
    /// Lists the cells that are visible from `from`, within a radius. `from` is first in the list.
    ///
    /// The radius is in tiles, measured between cell centres. The list is empty if `from` is off the map, or if the
    /// radius is negative or NaN.
    ///
    /// A cell that does not block sight is listed exactly when [`can_see`](Self::can_see) is true for it, so the field
    /// of view is symmetric. A wall is listed if any part of it is visible. The wall cell in the corner of a room is
    /// listed too.
    ///
    /// ```
    /// use tilepath::{NavGrid, NavPos};
    ///
    /// let grid = NavGrid::from_ascii("...#..")?;
    /// let seen = grid.field_of_view(NavPos::new(0, 0), 8);
    /// assert!(seen.contains(&NavPos::new(3, 0)) && !seen.contains(&NavPos::new(4, 0)));
    /// # Ok::<(), tilepath::ReadError>(())
    /// ```
    #[doc(alias = "fov", alias = "fog of war", alias = "shadowcasting")]
    pub fn field_of_view(&self, from: NavPos, radius: impl Into<f64>) -> Vec<NavPos> {
        let (options, radius) = (SearchOptions::optimal(), radius.into());
        let view = MapView::new(self, &options);
        let Some(cell) = view.layout.cell(from).filter(|_| radius >= 0.0) else {
            return Vec::new();
        };
        let radius = radius.min(MAX_RADIUS);
        let mut sweep = Sweep {
            view,
            from,
            cell,
            // The margin accepts a distance that a game has computed as an `f32`.
            reach: (2.0 * radius * radius * (1.0 + 2e-7)) as i64,
            seen: Vec::with_capacity((4.0 * radius * radius).min(4096.0) as usize + 1),
            axis_walls: Vec::new(),
            spans: Default::default(),
        };
        sweep.seen.push(from);
        let sides: &[Dir] = match view.layout.shape.is_hex() {
            true => &[0, 1, dir::NORTH_WEST, 2, 3, 7, 0],
            false => &[0, 1, 2, 3, 0],
        };
        for &[a, b] in sides.array_windows() {
            match view.layout.shape {
                GridShape::Square => sweep.sector::<true>(a, b),
                _ => sweep.sector::<false>(a, b),
            }
        }
        sweep.axis_walls.sort_unstable();
        sweep.axis_walls.dedup();
        sweep.seen.append(&mut sweep.axis_walls);
        sweep.seen
    }
}

/// A direction within a sector, as a fraction with a denominator above 0. It is 0 along `a`, and 1 along `b`.
#[derive(Clone, Copy, Debug)]
struct Bearing(i64, i64);

impl Bearing {
    /// The bearing of one corner of cell `j` of ring `k`.
    #[inline]
    fn of_corner(k: i64, j: i64, (along_a, along_b): (i64, i64)) -> Self {
        Self(PARTS * j + along_b, PARTS * k + along_a + along_b)
    }

    #[inline]
    fn is_before(self, other: Self) -> bool {
        self.0 * other.1 < other.0 * self.1
    }
}

/// The range between two bearings.
#[derive(Clone, Copy, Debug)]
struct Span(Bearing, Bearing);

impl Span {
    /// The bearings that some corners of a cell cover.
    #[inline]
    fn of_corners(k: i64, j: i64, corners: &[(i64, i64)]) -> Self {
        let first = Bearing::of_corner(k, j, corners[0]);
        corners[1..]
            .iter()
            .fold(Self(first, first), |Self(low, high), &corner| {
                let own = Bearing::of_corner(k, j, corner);
                Self(
                    if own.is_before(low) { own } else { low },
                    if high.is_before(own) { own } else { high },
                )
            })
    }

    #[inline]
    fn overlaps(self, other: Self) -> bool {
        self.0.is_before(other.1) && other.0.is_before(self.1)
    }
}

struct Sweep<'a> {
    view: MapView<'a>,
    from: NavPos,
    cell: Cell,
    /// Twice the square of the radius.
    reach: i64,
    seen: Vec<NavPos>,
    /// The walls on the border between two sectors, which both sectors may list.
    axis_walls: Vec<NavPos>,
    /// Scratch memory: the lit spans of this ring, the lit spans of the next ring, and the shadows that this ring
    /// casts.
    spans: [Vec<Span>; 3],
}

impl Sweep<'_> {
    fn sector<const IS_SQUARE: bool>(&mut self, a: Dir, b: Dir) {
        let (layout, terrain) = (self.view.layout, self.view.terrain);
        let is_hex = !IS_SQUARE && layout.shape.is_hex();
        let has_edges = terrain.has_edges();
        let [mut lit, mut next, mut shadows] = std::mem::take(&mut self.spans);
        lit.clear();
        // An edge of the viewer's own cell hides the half of the sector that lies behind it.
        let [low, high] = [(a, 0), (b, 2)].map(|(side, end)| {
            Bearing(
                if terrain.is_opaque_edge(self.cell, side) {
                    1
                } else {
                    end
                },
                2,
            )
        });
        lit.extend(low.is_before(high).then_some(Span(low, high)));
        let (mut k, mut outermost) = (0, 0);
        while !lit.is_empty() {
            k += 1;
            // The cells of the ring that are within the radius lie round its middle.
            let distance =
                |j: i64| 2 * (j * j + (k - j) * (k - j) + i64::from(is_hex) * j * (k - j));
            match (outermost..=k / 2).find(|&j| distance(j) <= self.reach) {
                Some(j) => outermost = j,
                None => break,
            }
            let covered = |j| match is_hex {
                true => Span::of_corners(k, j, HEXAGON),
                false => Span(Bearing(2 * j - 1, 2 * k), Bearing(2 * j + 1, 2 * k)),
            };
            let mut last_wall = -2;
            for span in lit.drain(..) {
                let centres = (span.0.0 * k + span.0.1 - 1) / span.0.1..span.1.0 * k / span.1.1 + 1;
                let mut follows_wall = false;
                shadows.clear();
                let end = k - outermost + 1;
                let mut cells = (centres.start - 1).max(outermost)..(centres.end + 1).min(end);
                while let Some(j) = cells.next() {
                    let is_centred = centres.contains(&j);
                    if IS_SQUARE && is_centred && !has_edges {
                        let run = self.add_clear_run(a, b, k, j..centres.end.min(end));
                        if run > 0 {
                            (cells.start, follows_wall) = (j + run, false);
                            continue;
                        }
                    }
                    if !is_centred && !covered(j).overlaps(span) {
                        continue;
                    }
                    let (cell, pos) = self.locate::<IS_SQUARE>(a, b, k, j);
                    let Some(cell) = cell.filter(|&cell| !self.view.hides(cell, [self.from; 2]))
                    else {
                        shadows.push(covered(j));
                        if std::mem::replace(&mut last_wall, j) != j {
                            self.add_wall(pos, j == 0 || j == k);
                        }
                        if std::mem::replace(&mut follows_wall, true)
                            && !is_hex
                            && 2 * (j * j + (k + 1 - j) * (k + 1 - j)) <= self.reach
                        {
                            self.add_corner::<IS_SQUARE>(a, b, k + 1, j);
                        }
                        continue;
                    };
                    follows_wall = false;
                    // The next sector lists the cells along `b`.
                    if is_centred && j < k {
                        self.seen.push(pos);
                    }
                    if has_edges {
                        self.cast_edges(cell, [a, b], (k, j), &mut shadows);
                    }
                }
                if has_edges {
                    shadows.sort_unstable_by(|a, b| (a.0.0 * b.0.1).cmp(&(b.0.0 * a.0.1)));
                }
                subtract(span, &shadows, &mut next);
            }
            std::mem::swap(&mut lit, &mut next);
        }
        self.spans = [lit, next, shadows];
    }

    /// Lists the leading cells of part of a ring of squares, up to the first that may cast a shadow. Returns their
    /// number.
    #[inline(always)]
    fn add_clear_run(&mut self, a: Dir, b: Dir, k: i64, part: Range<i64>) -> i64 {
        let (Some(first), pos) = self.locate::<true>(a, b, k, part.start) else {
            return 0;
        };
        let (dx, dy) = (DELTAS[b].0 - DELTAS[a].0, DELTAS[b].1 - DELTAS[a].1);
        let offset = dx as isize + dy as isize * self.view.layout.stride as isize;
        let run = self
            .view
            .terrain
            .count_clear(first, offset, (part.end - part.start) as usize) as i64;
        // The next sector lists the cells along `b`.
        let listed = 0..run.min(k - part.start) as i32;
        self.seen.extend(listed.map(|n| NavPos {
            x: pos.x + n * dx,
            y: pos.y + n * dy,
            ..pos
        }));
        run
    }

    /// The cell `j` of ring `k`, and its position. On squares, light comes no further than the padding round a floor.
    #[inline(always)]
    fn locate<const IS_SQUARE: bool>(
        &self,
        a: Dir,
        b: Dir,
        k: i64,
        j: i64,
    ) -> (Option<Cell>, NavPos) {
        let (layout, (i, j)) = (self.view.layout, ((k - j) as i32, j as i32));
        let (dq, dr) = (
            i * DELTAS[a].0 + j * DELTAS[b].0,
            i * DELTAS[a].1 + j * DELTAS[b].1,
        );
        if IS_SQUARE {
            let cell = self
                .cell
                .wrapping_add_signed(dq as isize + dr as isize * layout.stride as isize);
            return (
                Some(cell),
                NavPos {
                    x: self.from.x + dq,
                    y: self.from.y + dr,
                    ..self.from
                },
            );
        }
        let (q, r) = layout.shape.to_axial(self.from.x, self.from.y);
        let (x, y) = layout.shape.from_axial(q + dq, r + dr);
        let pos = NavPos { x, y, ..self.from };
        (layout.cell(pos), pos)
    }

    fn add_wall(&mut self, pos: NavPos, is_on_axis: bool) {
        if self.view.layout.cell(pos).is_some() {
            if is_on_axis {
                &mut self.axis_walls
            } else {
                &mut self.seen
            }
            .push(pos);
        }
    }

    /// Adds the wall behind two walls that meet at a corner. No light reaches it, but without it a room seems to have a
    /// gap.
    fn add_corner<const IS_SQUARE: bool>(&mut self, a: Dir, b: Dir, k: i64, j: i64) {
        let (_, pos) = self.locate::<IS_SQUARE>(a, b, k, j);
        if self
            .view
            .layout
            .cell(pos)
            .is_some_and(|cell| self.view.terrain.class(cell).opaque)
        {
            self.seen.push(pos);
        }
    }

    /// Adds the shadows of the opaque edges by which light would leave a cell.
    #[inline(never)]
    fn cast_edges(
        &self,
        cell: Cell,
        [a, b]: [Dir; 2],
        (k, j): (i64, i64),
        shadows: &mut Vec<Span>,
    ) {
        let between = |to: Dir, from: Dir| {
            dir::of_delta((DELTAS[to].0 - DELTAS[from].0, DELTAS[to].1 - DELTAS[from].1))
        };
        let (sides, corners) = match self.view.layout.shape.is_hex() {
            true => ([between(a, b), Some(a), Some(b), between(b, a)], HEXAGON),
            false => ([Some(a), Some(b), None, None], SQUARE),
        };
        for (side, ends) in sides.into_iter().flatten().zip(corners.windows(2)) {
            let shadow = Span::of_corners(k, j, ends);
            // An edge that points at the viewer hides nothing.
            if self.view.terrain.is_opaque_edge(cell, side) && shadow.0.is_before(shadow.1) {
                shadows.push(shadow);
            }
        }
    }
}

/// Adds the parts of a span that no shadow covers. The shadows are sorted by where they begin.
#[inline]
fn subtract(Span(mut low, high): Span, shadows: &[Span], lit: &mut Vec<Span>) {
    for shadow in shadows.iter().take_while(|shadow| shadow.0.is_before(high)) {
        if low.is_before(shadow.0) {
            lit.push(Span(low, shadow.0));
        }
        if low.is_before(shadow.1) {
            low = shadow.1;
        }
    }
    if low.is_before(high) {
        lit.push(Span(low, high));
    }
}
