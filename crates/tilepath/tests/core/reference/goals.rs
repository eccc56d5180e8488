//! Sight, and goals with a shape, by looking at every cell.

use tilepath::{CornerCutting, GridShape, NavGoal, NavPos};

use super::{Graph, distance_squared, empty_map_steps, neighbours, side_crossed_by_line};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stand {
    On,
    Beside,
    Within {
        least: f32,
        most: f32,
        in_sight: bool,
    },
}

#[derive(Clone, Debug)]
pub struct GoalDef {
    /// Each rectangle's corner, width and height.
    pub rects: Vec<(NavPos, u32, u32)>,
    pub stand: Stand,
}

impl GoalDef {
    pub fn to_goal(&self) -> NavGoal {
        let rects = self
            .rects
            .iter()
            .map(|&(corner, width, height)| NavGoal::rect(corner, width, height));
        let thing = rects.reduce(NavGoal::and).unwrap();
        match self.stand {
            Stand::On => thing,
            Stand::Beside => thing.beside(),
            Stand::Within {
                least,
                most,
                in_sight: false,
            } => thing.within(least..=most),
            Stand::Within { least, most, .. } => thing.within(least..=most).in_sight(),
        }
    }

    pub fn cells(&self, shape: GridShape) -> Vec<NavPos> {
        let cells = self.rects.iter().flat_map(|&(corner, width, height)| {
            let (q, r) = shape.to_axial(corner.x, corner.y);
            (0..width * height).map(move |n| {
                let (x, y) = shape.from_axial(q + (n % width) as i32, r + (n / width) as i32);
                NavPos { x, y, ..corner }
            })
        });
        cells.collect()
    }
}

impl Graph<'_> {
    pub fn sees(&self, from: NavPos, to: NavPos) -> bool {
        let model = self.model;
        let hides = |cell: NavPos| {
            let on_cell: Vec<_> = model
                .obstacles
                .iter()
                .filter(|(_, cells)| cells.contains(&cell))
                .collect();
            let is_obstructed = match on_cell[..] {
                [] => false,
                [(id, cells)] => {
                    Some(*id) != self.rules.own_obstacle
                        && !cells.contains(&from)
                        && !cells.contains(&to)
                }
                _ => true,
            };
            cell != from
                && cell != to
                && (is_obstructed
                    || model
                        .index(cell)
                        .is_none_or(|index| model.cell_data[index].is_opaque()))
        };
        let around = |a: i32, b: i32| a.min(b) - 2..=a.max(b) + 2;
        let cells = || {
            around(from.x, to.x)
                .flat_map(|x| around(from.y, to.y).map(move |y| NavPos { x, y, ..from }))
        };
        let is_clear = |side| {
            let sides = cells().flat_map(|cell| {
                neighbours(model.shape, false, cell).map(move |next| [cell, next])
            });
            let mut crossed =
                sides.filter(|&cells| side_crossed_by_line(model.shape, [from, to], side, cells));
            !crossed.any(|[cell, next]| {
                hides(cell)
                    || model
                        .edges_between(cell, next)
                        .iter()
                        .any(|edge| !edge.forward && !edge.backward)
            })
        };
        let is_on_map = |pos| model.index(pos).is_some();
        from.floor == to.floor
            && is_on_map(from)
            && is_on_map(to)
            && (is_clear(1.0) || is_clear(-1.0))
    }

    fn pairs(&self, pos: NavPos, thing: &[NavPos]) -> Vec<(f32, NavPos, NavPos)> {
        let shape = self.model.shape;
        let unit = if shape.is_hex() { 2.0 } else { 1.0 };
        let pair = |own, theirs| {
            (
                ((distance_squared(shape, own, theirs) as f64).sqrt() / unit) as f32,
                own,
                theirs,
            )
        };
        let on_floor = || thing.iter().filter(|cell| cell.floor == pos.floor);
        self.rules
            .cells_under(pos)
            .flat_map(|own| on_floor().map(move |&theirs| pair(own, theirs)))
            .collect()
    }

    pub fn distance(&self, pos: NavPos, thing: &[NavPos]) -> f32 {
        self.pairs(pos, thing)
            .iter()
            .map(|pair| pair.0)
            .fold(f32::INFINITY, f32::min)
    }

    fn touches(&self, own: NavPos, theirs: NavPos) -> bool {
        let (model, shape) = (self.model, self.model.shape);
        let is_open =
            |a, b| empty_map_steps(shape, false, a, b) == 1 && !model.is_wall(a, b, self.rules);
        let leads_round = |side| {
            is_open(own, side)
                && (self.rules.corners == CornerCutting::Always
                    || model.access(side, self.rules).is_some())
                && is_open(side, theirs)
        };
        let by_corner = !shape.is_hex()
            && !self.rules.four_way
            && empty_map_steps(shape, true, own, theirs) == 1;
        model.index(theirs).is_some()
            && (is_open(own, theirs) || by_corner && neighbours(shape, false, own).any(leads_round))
    }

    pub fn meets(&self, pos: NavPos, goal: &GoalDef) -> bool {
        let thing = goal.cells(self.model.shape);
        let (pairs, distance) = (self.pairs(pos, &thing), self.distance(pos, &thing));
        self.may_end(pos)
            && match goal.stand {
                Stand::On => distance == 0.0,
                Stand::Beside => {
                    distance > 0.0
                        && pairs
                            .iter()
                            .any(|&(_, own, theirs)| self.touches(own, theirs))
                }
                Stand::Within {
                    least,
                    most,
                    in_sight,
                } => {
                    let sees =
                        |&(length, own, theirs): &_| length == distance && self.sees(own, theirs);
                    (least..=most).contains(&distance) && (!in_sight || pairs.iter().any(sees))
                }
            }
    }
}
