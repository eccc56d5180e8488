//! The moves that walls and neighbours leave a disc: a convex region that always includes standing still.

use super::vector::Vector;

/// Allows the moves that go at most `room` against `normal`.
#[derive(Clone, Copy, Debug)]
pub(super) struct HalfPlane {
    pub(super) normal: Vector,
    pub(super) room: f32,
}

impl HalfPlane {
    fn slack(self, motion: Vector) -> f32 {
        self.normal.dot(motion) + self.room
    }
}

/// The allowed move that is nearest to `wanted`. It is never longer than `wanted`.
///
/// Whenever the best move so far breaks the next limit, the new best move is on that limit's line.
pub(super) fn nearest_allowed(limits: &[HalfPlane], wanted: Vector) -> Vector {
    let mut best = wanted;
    for (index, limit) in limits.iter().enumerate() {
        if limit.slack(best) >= 0.0 {
            continue;
        }
        let (foot, along) = (limit.normal * -limit.room, limit.normal.left());
        let (mut least, mut most) = (f32::NEG_INFINITY, f32::INFINITY);
        for earlier in &limits[..index] {
            let slope = earlier.normal.dot(along);
            if slope > 1e-4 {
                least = least.max(-earlier.slack(foot) / slope);
            } else if slope < -1e-4 {
                most = most.min(-earlier.slack(foot) / slope);
            }
        }
        // Only rounding can leave the line no room.
        best = if least <= most {
            foot + along * wanted.dot(along).clamp(least, most)
        } else {
            Vector::ZERO
        };
    }
    best
}

/// The share of a move that can be made without turning.
pub(super) fn allowed_share(limits: &[HalfPlane], motion: Vector) -> f32 {
    let broken = limits.iter().filter(|limit| limit.slack(motion) < 0.0);
    let shares = broken.map(|limit| limit.room / -limit.normal.dot(motion));
    shares.fold(1.0, f32::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_sampled_move_is_allowed_and_nearer() {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut vector = move || Vector::new(rng.f32() * 2.0 - 1.0, rng.f32() * 2.0 - 1.0);
        for count in (0..400).map(|case| case % 8) {
            let limit = |_| HalfPlane {
                normal: vector().direction().unwrap(),
                room: vector().x.max(0.0),
            };
            let limits: Vec<_> = (0..count).map(limit).collect();
            let wanted = vector();
            let best = nearest_allowed(&limits, wanted);
            assert!(limits.iter().all(|limit| limit.slack(best) > -1e-3));
            for other in (0..200).map(|_| vector()) {
                let is_allowed = limits.iter().all(|limit| limit.slack(other) >= 0.0);
                assert!(!is_allowed || (other - wanted).length() > (best - wanted).length() - 1e-3);
            }
        }
    }
}
