//! Planes and boxes, in double precision.

use glam::DVec3;

#[derive(Clone, Copy)]
pub struct Plane {
    pub origin: DVec3,
    pub normal: DVec3,
}

impl Plane {
    /// Halfway between two points, with the first behind it.
    pub fn between(behind: DVec3, other: DVec3) -> Self {
        Self { origin: (behind + other) / 2.0, normal: (other - behind).normalize_or(DVec3::Y) }
    }

    pub fn height(self, point: DVec3) -> f64 {
        (point - self.origin).dot(self.normal)
    }
}

#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn of(points: &[DVec3]) -> Self {
        points.iter().fold(Self::EMPTY, |bounds, &point| bounds.and(Self { min: point, max: point }))
    }

    pub fn and(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn centre(self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    pub fn diagonal(self) -> f64 {
        (self.max - self.min).max(DVec3::ZERO).length()
    }

    pub fn holds(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all()
    }

    pub fn meets(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && self.max.cmpge(other.min).all()
    }

    pub fn distance_squared(self, point: DVec3) -> f64 {
        point.distance_squared(point.max(self.min).min(self.max))
    }

    /// They face outward.
    pub fn planes(self) -> impl Iterator<Item = Plane> {
        let pair =
            move |axis: DVec3| [Plane { origin: self.max, normal: axis }, Plane { origin: self.min, normal: -axis }];
        DVec3::AXES.into_iter().flat_map(pair)
    }
}

/// The normal of a triangle times its area.
pub fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

pub fn middle([a, b, c]: [DVec3; 3]) -> DVec3 {
    (a + b + c) / 3.0
}

pub fn distance_to_segment(point: DVec3, [from, to]: [DVec3; 2]) -> f64 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
