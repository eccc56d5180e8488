//! `bevy_northstar`'s hierarchical search, under the same rules of movement.

use std::hint::black_box;

use bevy::math::UVec3;
use bevy_northstar::prelude::{
    Grid, GridSettingsBuilder, Nav, Neighborhood, OrdinalGrid, Path, PathfindArgs, PathfindMode,
    filter,
};
use tilepath::NavPos;

use crate::Result;
use crate::maps::{BLOCKED, Map, Query};
use crate::measure::{Answer, Lap};

const CHUNK: u32 = 16;

pub struct Northstar(OrdinalGrid);

impl Northstar {
    pub const MODES: [(&str, PathfindMode); 2] = [
        ("`bevy_northstar` refined", PathfindMode::Refined),
        ("`bevy_northstar` coarse", PathfindMode::Coarse),
    ];

    pub fn new(map: &Map) -> Result<Self> {
        if map.width.min(map.height) < 3 {
            return Err("`bevy_northstar` needs a map of at least 3×3; pass --no-peers".into());
        }
        Ok(Self(grid(map)))
    }

    /// One edit, and the rebuild without which the grid answers no query.
    pub fn set_blocked(&mut self, pos: NavPos, blocked: bool) {
        self.0.set_nav(
            point(pos),
            if blocked {
                Nav::Impassable
            } else {
                Nav::Passable(1)
            },
        );
        self.0.build();
    }

    /// Times only. Its costs count a diagonal as 1, so [`weight`](Self::weight) measures the routes apart.
    pub fn lap(&self, queries: &[Query], mode: PathfindMode) -> Lap {
        Lap::run(queries, |query| {
            black_box(self.path(query, mode));
            Answer {
                weight: None,
                steps: 0,
            }
        })
    }

    /// The weight of its route on a map, as Tilepath counts it. A step through a wall counts at the lowest weight.
    pub fn weight(&self, map: &Map, query: &Query, mode: PathfindMode) -> Option<f64> {
        let (mut at, mut total) = (point(query.from), 0.0);
        let mut path = self.path(query, mode)?;
        while let Some(next) = path.pop() {
            let weight = map.weights[map.index(NavPos::new(next.x as i32, next.y as i32))];
            total += at.as_dvec3().distance(next.as_dvec3()) * f64::from(weight.max(1));
            at = next;
        }
        Some(total)
    }

    fn path(&self, query: &Query, mode: PathfindMode) -> Option<Path> {
        self.0
            .pathfind(&mut PathfindArgs::new(point(query.from), point(query.to)).mode(mode))
    }
}

pub fn grid<N: Neighborhood + Default>(map: &Map) -> Grid<N> {
    let settings = GridSettingsBuilder::new_2d(map.width as u32, map.height as u32)
        .chunk_size(CHUNK)
        .add_neighbor_filter(filter::NoCornerCutting)
        .build();
    let mut grid = Grid::new(&settings);
    for (pos, &weight) in map.cells().zip(&map.weights) {
        match weight {
            BLOCKED => grid.set_nav(point(pos), Nav::Impassable),
            1 => {}
            _ => grid.set_nav(point(pos), Nav::Passable(weight.into())),
        }
    }
    grid.build();
    grid
}

pub fn point(pos: NavPos) -> UVec3 {
    UVec3::new(pos.x as u32, pos.y as u32, 0)
}
