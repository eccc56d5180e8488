//! Maps as text.

use crate::map::{Collision, EMPTY, Floor, Plan, Tile};
use crate::{MapError, NavGrid};

/// Why a map could not be read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(transparent)]
pub struct ReadError(#[from] MapError);

impl NavGrid {
    /// Reads one floor from plain text: `.` is floor, `#` is blocked, and `1` to `9` are weights.
    pub fn from_ascii(text: &str) -> Result<Self, ReadError> {
        let rows: Vec<_> = text
            .lines()
            .map(str::trim)
            .filter(|row| !row.is_empty())
            .collect();
        let (width, height) = (rows.first().map_or(0, |row| row.len()), rows.len());
        let mut plan = Plan::default();
        plan.check_new_floor(width as u32, height as u32)?;
        plan.define_tile('.', Tile::new("floor"))?;
        plan.define_tile('#', Tile::new("wall").with_collision(Collision::Block))?;
        for (symbol, weight) in ('1'..='9').zip(1..) {
            plan.define_tile(symbol, Tile::new(symbol).with_weight(f64::from(weight)))?;
        }
        let mut layer = vec![EMPTY; width * height];
        for (ids, row) in layer.chunks_mut(width).zip(rows.iter().rev()) {
            for (id, symbol) in ids.iter_mut().zip(row.chars()) {
                *id = plan.tile_id(symbol)?;
            }
        }
        let (width, height) = (width as u32, height as u32);
        plan.floors.push(Floor {
            name: String::new(),
            width,
            height,
            layers: vec![layer],
        });
        Ok(Self::from_plan(plan)?)
    }
}
