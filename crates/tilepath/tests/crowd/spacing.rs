//! Where agents are in the plane, worked out apart from the crowd's own geometry.

use tilepath::{Crowd, CrowdAgentId, GridShape, NavPos};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    pub x: f32,
    pub y: f32,
    floor: u16,
    size: f32,
    layers: u32,
}

/// A tile's centre, with neighbours across an edge 1 apart.
fn centre(shape: GridShape, tile: NavPos) -> (f32, f32) {
    let (q, r) = shape.to_axial(tile.x, tile.y);
    let (q, r) = (q as f32, r as f32);
    if shape.is_hex() {
        (q + r / 2.0, r * 0.75_f32.sqrt())
    } else {
        (q, r)
    }
}

impl Body {
    pub fn of(crowd: &Crowd, shape: GridShape, id: CrowdAgentId) -> Self {
        let (from, settings) = (crowd.position(id).unwrap(), crowd.agent(id).unwrap());
        let to = crowd.steps(id).next().map_or(from, |step| step.to());
        let (a, b, part) = (centre(shape, from), centre(shape, to), crowd.progress(id));
        Self {
            x: a.0 + (b.0 - a.0) * part,
            y: a.1 + (b.1 - a.1) * part,
            floor: from.floor,
            size: settings.options().size() as f32,
            layers: settings.layers(),
        }
    }

    pub fn distance(self, other: Self) -> f32 {
        (self.x - other.x).hypot(self.y - other.y)
    }

    pub fn hits(self, other: Self) -> bool {
        let overlap = |a: f32, b: f32| a + self.size > b + 0.002 && b + other.size > a + 0.002;
        if self.floor != other.floor || self.layers & other.layers == 0 {
            false
        } else if self.size == 1.0 && other.size == 1.0 {
            self.distance(other) < 0.7
        } else {
            overlap(self.x, other.x) && overlap(self.y, other.y)
        }
    }
}
