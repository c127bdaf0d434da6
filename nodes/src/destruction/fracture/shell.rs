//! One connected surface of triangles on shared points, and its measures.

use std::sync::OnceLock;

use glam::{DMat3, DVec3, Vec3};

use super::polygons::unmatched;
use super::solid::{Origin, Solid};
use super::space::{Bounds, area_vector, middle};
use crate::geometry::bvh::Bvh;
use crate::geometry::rebuild::sides;
use crate::random::Random;

#[derive(Clone, Copy)]
pub struct Triangle {
    pub points: [u32; 3],
    pub origin: Origin,
}

impl Triangle {
    /// The model's triangle that gives it its look.
    pub fn source(&self) -> u32 {
        self.origin.triangle().unwrap_or(0) as u32
    }

    pub fn turned(self) -> Self {
        let [a, b, c] = self.points;
        let origin = match self.origin {
            Origin::Front(source) => Origin::Back(source),
            Origin::Back(source) => Origin::Front(source),
            other => other,
        };
        Self { points: [a, c, b], origin }
    }
}

#[derive(Default)]
pub struct Shell {
    points: Vec<DVec3>,
    triangles: Vec<Triangle>,
    /// Such as a leaf, whose outline is in its texture. It stays open.
    pub is_card: bool,
    bvh: OnceLock<Bvh>,
}

/// The directions in which a shell is longest, less long and shortest.
pub struct Axes {
    pub directions: [DVec3; 3],
    pub lengths: [f64; 3],
    pub centre: DVec3,
}

impl Shell {
    pub fn new(points: Vec<DVec3>, triangles: Vec<Triangle>) -> Self {
        Self { points, triangles, ..Self::default() }
    }

    pub fn joined<'a>(shells: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut joined = Self::default();
        for shell in shells {
            let first = joined.points.len() as u32;
            joined.points.extend_from_slice(&shell.points);
            let moved =
                |triangle: &Triangle| Triangle { points: triangle.points.map(|point| point + first), ..*triangle };
            joined.triangles.extend(shell.triangles.iter().map(moved));
        }
        joined
    }

    pub fn with_triangles(&self, triangles: Vec<Triangle>) -> Self {
        Self::new(self.points.clone(), triangles)
    }

    pub fn transformed(&self, matrix: DMat3) -> Self {
        let points = self.points.iter().map(|&point| matrix * point).collect();
        Self { is_card: self.is_card, ..Self::new(points, self.triangles.clone()) }
    }

    pub fn points(&self) -> &[DVec3] {
        &self.points
    }

    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    pub fn corners(&self, triangle: &Triangle) -> [DVec3; 3] {
        triangle.points.map(|point| self.points[point as usize])
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(&self.points)
    }

    pub fn bounds_of<'a>(shells: impl IntoIterator<Item = &'a Self>) -> Bounds {
        shells.into_iter().map(Self::bounds).fold(Bounds::EMPTY, Bounds::and)
    }

    pub fn area(&self) -> f64 {
        self.triangles.iter().map(|triangle| area_vector(self.corners(triangle)).length()).sum()
    }

    /// Negative if it is inside out.
    pub fn volume(&self) -> f64 {
        let cone = |corners: [DVec3; 3]| area_vector(corners).dot(corners[0] - self.points[0]) / 3.0;
        self.triangles.iter().map(|triangle| cone(self.corners(triangle))).sum()
    }

    /// That of a slab with the same volume and area. A cube's is a third of its side.
    pub fn thickness(&self) -> f64 {
        2.0 * self.volume() / self.area().max(f64::MIN_POSITIVE)
    }

    pub fn open_edges(&self) -> Vec<[u32; 2]> {
        unmatched(self.triangles.iter().flat_map(|triangle| sides(&triangle.points)))
    }

    pub fn bvh(&self) -> &Bvh {
        built_once(&self.bvh, || {
            let points = Vec::from_iter(self.points.iter().map(|point| point.as_vec3()));
            Bvh::new(&points, &Vec::from_iter(self.triangles.iter().map(|triangle| triangle.points)))
        })
    }

    pub fn holds(&self, point: Vec3) -> bool {
        let ray = Vec3::new(0.31, 0.87, 0.38);
        let Some(contact) = self.bvh().cast(point, ray, |_| true) else { return false };
        area_vector(self.corners(&self.triangles[contact.triangle])).dot(ray.as_dvec3()) > 0.0
    }

    pub fn solid(&self) -> Solid {
        let mut solid = Solid::on_points(self.points.clone(), self.is_card);
        for triangle in &self.triangles {
            let normal = area_vector(self.corners(triangle)).normalize_or(DVec3::Y);
            solid.add_face(sides(&triangle.points), normal, triangle.origin);
        }
        solid
    }

    /// The principal axes of its surface.
    pub fn axes(&self) -> Axes {
        let outer = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
        let origin = self.bounds().centre();
        let (mut area, mut first_moment, mut second_moment) = (f64::MIN_POSITIVE, DVec3::ZERO, DMat3::ZERO);
        for triangle in &self.triangles {
            let corners @ [a, b, c] = self.corners(triangle).map(|corner| corner - origin);
            let weight = area_vector(corners).length();
            area += weight;
            first_moment += middle(corners) * weight;
            second_moment += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (weight / 12.0);
        }
        let spread = second_moment * (1.0 / area) - outer(first_moment / area);
        let longest = strongest_direction(spread).unwrap_or(DVec3::X);
        let across = DMat3::IDENTITY - outer(longest);
        let second = strongest_direction(across * spread * across).and_then(|second| (across * second).try_normalize());
        let second = second.unwrap_or(longest.any_orthonormal_vector());
        let frame = DMat3::from_cols(longest, second, longest.cross(second));
        let extent = Bounds::of(&Vec::from_iter(self.points.iter().map(|&point| frame.transpose() * point)));
        Axes {
            directions: [frame.x_axis, frame.y_axis, frame.z_axis],
            lengths: (extent.max - extent.min).to_array(),
            centre: frame * extent.centre(),
        }
    }

    /// Points spread evenly over the surface, each with its normal.
    pub fn scatter(&self, count: usize, random: &mut Random) -> Vec<(DVec3, DVec3)> {
        let step = self.area() / count as f64;
        let mut samples = Vec::with_capacity(count);
        let mut passed = 0.0;
        for triangle in &self.triangles {
            let corners @ [a, b, c] = self.corners(triangle);
            let vector = area_vector(corners);
            passed += vector.length();
            while samples.len() < count && (samples.len() as f64 + 0.5) * step < passed {
                let (outward, across) = (f64::from(random.unit()).sqrt(), f64::from(random.unit()));
                samples.push((a.lerp(b.lerp(c, across), outward), vector.normalize_or(DVec3::Y)));
            }
        }
        samples
    }
}

/// Builds outside the lock. Building runs on the thread pool, where a thread may take up a task that needs the same
/// tree, and would then wait for itself.
pub fn built_once(slot: &OnceLock<Bvh>, build: impl FnOnce() -> Bvh) -> &Bvh {
    slot.get().unwrap_or_else(|| {
        let built = build();
        slot.get_or_init(|| built)
    })
}

/// The eigenvector of a symmetric matrix's greatest eigenvalue, which is all that repeated squaring leaves.
fn strongest_direction(mut matrix: DMat3) -> Option<DVec3> {
    for _ in 0..12 {
        matrix *= 1.0 / (matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z);
        matrix *= matrix;
    }
    let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    columns.into_iter().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?.try_normalize()
}
