//! Derives one member's route from its group's shared route, with almost no searching.
//!
//! The member's route runs parallel to the shared route, at the member's distance from it, wherever that is open and
//! costs little more. Elsewhere it moves closer, or uses the shared route itself.

use bevy::prelude::*;
use tilepath::{NavGrid, NavPos, RouteOutcome, Search, SearchOptions};

use super::job::Answer;
use crate::components::Corridor;
use crate::map::local_options;

/// The tiles of the shared route between two decisions.
const STRIDE: usize = 12;
/// The most that a straight line may cost, as a multiple of the shared route's weight for the same length. `BESIDE`
/// applies to lines parallel to that route, and `JOINING` to lines onto it or off it.
const BESIDE: f64 = 1.1;
const JOINING: f64 = 1.6;
/// A member joins and leaves the shared route within this many cells of its ends.
const END_TILES: usize = 64;
/// The step limit of a search round an obstruction of a straight line.
const LOCAL_STEPS: u32 = 1024;
/// Checking this many tiles takes as long as one step of a search.
const TILES_PER_STEP: u32 = 4;

pub(super) struct ParallelRoute<'a> {
    grid: &'a NavGrid,
    options: &'a SearchOptions,
    corridor: Corridor,
    weight: f64,
    floor_changes: u32,
    tiles_checked: u32,
    steps: u32,
}

impl<'a> ParallelRoute<'a> {
    pub(super) fn new(grid: &'a NavGrid, options: &'a SearchOptions, from: NavPos) -> Self {
        Self {
            grid,
            options,
            corridor: Corridor::from_iter([(from, false)]),
            weight: 0.0,
            floor_changes: 0,
            tiles_checked: 0,
            steps: 0,
        }
    }

    /// The work done so far, in search steps.
    pub(super) fn work(&self) -> u32 {
        self.steps + self.tiles_checked / TILES_PER_STEP
    }

    /// Draws straight lines across the finished route, if the options ask for that.
    pub(super) fn smooth(&mut self) {
        if self.options.smoothing() {
            let (tiles, links) = (
                self.corridor.tiles().to_vec(),
                self.corridor.links().collect(),
            );
            self.tiles_checked += tiles.len() as u32 * TILES_PER_STEP;
            self.corridor = self.grid.smooth(tiles, links, self.options).into();
        }
    }

    pub(super) fn into_answer(self, shared_steps: u32) -> Answer {
        Answer {
            outcome: RouteOutcome::Found,
            total_weight: self.weight,
            floor_changes: self.floor_changes,
            target_index: Some(0),
            steps: self.steps + shared_steps,
            corridor: self.corridor,
        }
    }

    /// Returns a corridor from the member's cell, with at most `count` legal steps straight towards `to`.
    pub(super) fn head_for(mut self, to: NavPos, count: usize) -> Corridor {
        for tile in self.line(self.end(), to).into_iter().flatten().take(count) {
            if self.step(tile).is_none() {
                break;
            }
        }
        self.smooth();
        self.corridor
    }

    /// Builds the route to the member's slot. Returns `None` if the member is too far from the shared route, or an edit
    /// has broken that route.
    pub(super) fn follow(&mut self, shared: &Answer, slot: NavPos) -> Option<()> {
        let (tiles, links) = (shared.corridor.tiles(), || shared.corridor.links());
        let first_part = 0..links().next().unwrap_or(tiles.len()).min(END_TILES);
        let mut at = self.nearest(tiles, first_part, self.end())?;
        let last_part = links()
            .next_back()
            .unwrap_or(0)
            .max(tiles.len().saturating_sub(END_TILES))
            .max(at)..tiles.len();
        let (first, last) = (at, self.nearest(tiles, last_part, slot)?);
        let offsets = [(self.end(), tiles[first]), (slot, tiles[last])]
            .map(|(own, on)| (self.axial(own) - self.axial(on)).as_vec2());
        // The shared route's weight per tile of length.
        let length = tiles
            .windows(2)
            .map(|pair| self.length(pair[0], pair[1]))
            .sum::<f64>();
        let rate = if length > 0.0 {
            shared.total_weight / length
        } else {
            f64::INFINITY
        };
        self.tiles_checked += tiles.len() as u32 / 4;
        if self.go_straight(slot, BESIDE * rate).is_some() {
            return Some(());
        }
        loop {
            let link = links().find(|&index| index > at);
            let next = (at + STRIDE).min(link.map_or(usize::MAX, |link| link - 1));
            if link.is_none() && next + offsets[1].length() as usize / 2 >= last {
                let is_on_route = self.end() == tiles[at];
                return self
                    .go_straight(slot, if is_on_route { BESIDE } else { JOINING } * rate)
                    .or_else(|| {
                        if is_on_route {
                            tiles
                                .get(at + 1..=last)
                                .unwrap_or_default()
                                .iter()
                                .try_for_each(|&tile| self.step(tile))?;
                        }
                        self.go_straight(slot, JOINING * rate)
                            .or_else(|| self.search(slot))
                    });
            }
            let offset = offsets[0].lerp(offsets[1], (next - first) as f32 / (last - first) as f32);
            let is_at_link = link == Some(next + 1);
            let is_beside = !is_at_link
                && [offset, offset / 2.0]
                    .into_iter()
                    .any(|offset| self.go_beside(tiles[next], offset, rate));
            if !is_beside && self.end() == tiles[at] {
                tiles[at + 1..=next]
                    .iter()
                    .try_for_each(|&tile| self.step(tile))?;
            } else if !is_beside {
                self.go_straight(tiles[next], JOINING * rate)
                    .or_else(|| self.search(tiles[next]))?;
            }
            at = next + usize::from(is_at_link);
            if is_at_link {
                self.weight += self
                    .grid
                    .link_weight(tiles[next], tiles[at], self.options)?;
                self.floor_changes += u32::from(tiles[next].floor != tiles[at].floor);
                self.corridor.push((tiles[at], true));
            }
        }
    }

    fn end(&self) -> NavPos {
        self.corridor.tiles()[self.corridor.tiles().len() - 1]
    }

    fn axial(&self, tile: NavPos) -> IVec2 {
        self.grid.shape().to_axial(tile.x, tile.y).into()
    }

    fn shifted(&self, tile: NavPos, offset: IVec2) -> NavPos {
        let IVec2 { x: q, y: r } = self.axial(tile) + offset;
        let (x, y) = self.grid.shape().from_axial(q, r);
        NavPos::new(x, y).on_floor(tile.floor)
    }

    /// A straight line between two cells uses steps in two directions. This returns each direction with its number of
    /// steps.
    fn line_steps(&self, from: NavPos, to: NavPos) -> [(IVec2, i32); 2] {
        let offset = self.axial(to) - self.axial(from);
        let (sign, size) = (offset.signum(), offset.abs());
        let has_diagonal = if self.grid.shape().is_hex() {
            sign.x == -sign.y
        } else {
            self.options.diagonals()
        };
        if !has_diagonal {
            return [(sign.with_y(0), size.x), (sign.with_x(0), size.y)];
        }
        let along = if size.x > size.y {
            sign.with_y(0)
        } else {
            sign.with_x(0)
        };
        [(sign, size.min_element()), (along, (size.x - size.y).abs())]
    }

    /// The weight of a straight line between two cells, on ground of weight 1.
    fn length(&self, from: NavPos, to: NavPos) -> f64 {
        let each = |step: IVec2| {
            if self.grid.shape().is_hex() {
                1.0
            } else {
                step.as_dvec2().length()
            }
        };
        self.line_steps(from, to)
            .into_iter()
            .map(|(step, count)| each(step) * f64::from(count))
            .sum()
    }

    /// The cells of a straight line, without the first. It is `None` unless both ends are on the same floor of the map.
    fn line(&self, from: NavPos, to: NavPos) -> Option<impl Iterator<Item = NavPos> + use<>> {
        if from.floor != to.floor || !self.grid.contains(from) || !self.grid.contains(to) {
            return None;
        }
        let ([(one, ones), (other, others)], start, shape) = (
            self.line_steps(from, to),
            self.axial(from),
            self.grid.shape(),
        );
        Some((1..=ones + others).map(move |count| {
            let taken = (count * ones + (ones + others) / 2) / (ones + others);
            let IVec2 { x: q, y: r } = start + one * taken + other * (count - taken);
            let (x, y) = shape.from_axial(q, r);
            NavPos::new(x, y).on_floor(from.floor)
        }))
    }

    fn nearest(
        &self,
        tiles: &[NavPos],
        among: std::ops::Range<usize>,
        to: NavPos,
    ) -> Option<usize> {
        let on_floor =
            among.filter(|&index| tiles[index].floor == to.floor && self.grid.contains(to));
        on_floor.min_by_key(|&index| (self.axial(tiles[index]) - self.axial(to)).length_squared())
    }

    fn step(&mut self, to: NavPos) -> Option<()> {
        self.tiles_checked += 1;
        self.weight += self.grid.step_weight(self.end(), to, self.options)?;
        self.corridor.push((to, false));
        Some(())
    }

    /// Adds a straight line if it is legal and weighs at most `rate` per tile of length.
    fn go_straight(&mut self, to: NavPos, rate: f64) -> Option<()> {
        let (from, count, weight) = (self.end(), self.corridor.tiles().len(), self.weight);
        let mut line = self.line(from, to)?;
        let most = weight + rate * self.length(from, to);
        if !line.all(|tile| self.step(tile).is_some() && self.weight <= most) {
            self.corridor.truncate(count);
            self.weight = weight;
            return None;
        }
        Some(())
    }

    /// Goes straight to a cell at an offset from a cell of the shared route, unless a wall is between those two cells.
    fn go_beside(&mut self, tile: NavPos, offset: Vec2, rate: f64) -> bool {
        let beside = self.shifted(tile, offset.round().as_ivec2());
        self.tiles_checked += offset.length() as u32;
        beside != tile
            && self.grid.line_of_sight(beside, tile, self.options)
            && self.go_straight(beside, BESIDE * rate).is_some()
    }

    fn search(&mut self, to: NavPos) -> Option<()> {
        let mut search = Search::new(self.end(), to, &local_options(self.options));
        let way = search.advance(self.grid, LOCAL_STEPS).cloned();
        self.steps += search.steps();
        let way = way.filter(|way| way.found() && way.link_steps().is_empty())?;
        way.tiles()[1..]
            .iter()
            .try_for_each(|&tile| self.step(tile))
    }
}
