//! The settings, bodies and controls of characters.

use bevy::prelude::*;
use tilepath::saved_versioning::MARKER;
use tilepath::{NavPos, SearchOptions, saved_struct};

use super::saved_enum;
use crate::components::{
    Avoidance, Crossing, MoveAllowance, MovingBehaviour, NavFacing, NavId, Occupant, Pathfinder,
    Steering, StopBefore, TerrainSpeed, TurnBased,
};
use crate::search::{NavRange, SearchBudget};

saved_struct!(Pathfinder {
    defaults: Self::default(),
    marker: link_pause = MARKER as f32,
    version 1 {
        options: SearchOptions,
        steps_per_tick: u32,
        min_dist_to_move_next_target: f32,
        link_pause: f32,
        flow_field: bool,
        record_visited: bool,
    }
});

saved_struct!(MovingBehaviour {
    defaults: Self::default(),
    marker: max_speed = MARKER as f32,
    version 1 {
        max_speed: f32,
        max_force: f32,
        velocity: Vec2,
        wall_margin: f32,
        steering: Option<Steering>,
    }
    version 2 { shove: Vec2 }
});

saved_enum!(Steering { Seek(Vec2), Arrive(Vec2), Seek3d(Vec3), Arrive3d(Vec3) });

saved_struct!(Occupant {
    defaults: Self::default(),
    marker: priority = MARKER,
    version 1 { priority: i32, layers: u32, team: Option<u32>, holds_ground: bool }
});

saved_struct!(Avoidance {
    blank: Self::new(0.0),
    marker: radius = MARKER as f32,
    version 1 { radius: f32, priority: i32, layers: u32, team: Option<u32>, holds_ground: bool }
});

saved_struct!(NavFacing {
    blank: Self::new(0),
    marker: first = Vec2::splat(MARKER as f32),
    version 1 { directions: u8, first: Vec2, index: u8 }
});

saved_struct!(TerrainSpeed {
    defaults: Self::default(),
    marker: kinds = vec![(String::new(), MARKER as f32)],
    version 1 { by_weight: bool, kinds: Vec<(String, f32)> }
});

saved_struct!(StopBefore {
    defaults: Self::default(),
    marker: allowed = Some(NavPos::new(MARKER, 0)),
    version 1 {
        doors: bool,
        kinds: Vec<String>,
        waiting: Option<(NavPos, NavPos)>,
        allowed: Option<NavPos>,
    }
});

saved_struct!(MoveAllowance {
    blank: Self::steps(0),
    marker: left = f64::from(MARKER),
    version 1 { left: f64, by_weight: bool, is_reported: bool }
});

saved_struct!(NavRange {
    blank: Self::new(0.0),
    marker: max_weight = f64::from(MARKER),
    unsaved: [search, turn],
    version 1 { max_weight: f64 }
    version 2 { counts_steps: bool }
});

saved_struct!(TurnBased {
    blank: Self::default(),
    marker: has_zones_of_control = true,
    version 1 { has_zones_of_control: bool }
});

saved_struct!(Crossing {
    blank: Self {
        from: NavPos::new(0, 0),
        to: NavPos::new(0, 0),
        landing: NavPos::new(0, 0),
        start: Vec3::ZERO,
        is_by_game: false,
        progress: 0.0,
        speed: 0.0,
    },
    marker: progress = MARKER as f32,
    version 1 {
        from: NavPos,
        to: NavPos,
        landing: NavPos,
        start: Vec3,
        is_by_game: bool,
        progress: f32,
        speed: f32,
    }
});

saved_struct!(SearchBudget {
    defaults: Self::default(),
    marker: steps_per_tick = MARKER as u32,
    version 1 { steps_per_tick: u32 }
});

saved_struct!(NavId {
    blank: Self::new(0),
    marker: number = u64::from(MARKER as u32) << 32,
    version 1 { is_automatic: bool, number: u64 => read_number }
});

fn read_number<'de, D: serde::Deserializer<'de>>(id: &mut NavId, from: D) -> Result<(), D::Error> {
    id.number = serde::Deserialize::deserialize(from)?;
    id.reserve();
    Ok(())
}
