//! Gives a sheet a back and a rim, behind its faces.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::loose::Loose;
use super::model::Model;
use super::shell::{Shell, Triangle};
use super::solid::Origin;
use super::space::area_vector;
use crate::geometry::rebuild::sides;

/// How far the rim leans in, for each unit of depth. A square one would lie in the face of a wall that meets this one.
const LEAN: f64 = 0.6;

#[derive(Clone, Copy)]
struct Around {
    normal: DVec3,
    /// Of the angles between `normal` and the faces' normals, the least cosine.
    cosine: f64,
    /// At the rim, the way into the sheet.
    inward: DVec3,
    /// How far the point can move in the sheet before a triangle turns over.
    room: f64,
}

/// `rim` gives the rim its look from the triangle beside it.
pub fn thickened(sheet: &Loose, thickness: f64, rim: fn(u32) -> Origin, model: &Model) -> Shell {
    let front = &sheet.shell;
    let open_edges = front.open_edges();
    let owners: FxHashMap<[u32; 2], &Triangle> = front
        .triangles()
        .iter()
        .flat_map(|triangle| sides(&triangle.points).map(move |side| (side, triangle)))
        .collect();

    let mut points = front.points().to_vec();
    for (&point, around) in front.points().iter().zip(surroundings(front, &open_edges, &owners)) {
        // At a fold the point goes further, so that both faces get the whole thickness.
        let depth = thickness / around.cosine.max(0.5);
        let lean = around.inward.clamp_length_max(1.5) * (LEAN * thickness).min(0.2 * around.room);
        let step = lean - around.normal * depth;
        points.push(point + step * model.room_behind(point, step));
    }

    let count = front.points().len() as u32;
    let behind = |triangle: Triangle| Triangle { points: triangle.points.map(|point| point + count), ..triangle };
    let mut triangles = front.triangles().to_vec();
    if sheet.back.is_empty() {
        triangles.extend(front.triangles().iter().map(|triangle| behind(triangle.turned())));
    } else {
        triangles.extend(sheet.back.iter().copied().map(behind));
    }
    for [a, b] in open_edges {
        let origin = rim(owners[&[a, b]].source());
        triangles.extend([[b, a, a + count], [b, a + count, b + count]].map(|points| Triangle { points, origin }));
    }
    Shell::new(points, triangles)
}

fn surroundings(sheet: &Shell, open_edges: &[[u32; 2]], owners: &FxHashMap<[u32; 2], &Triangle>) -> Vec<Around> {
    let nothing = Around { normal: DVec3::ZERO, cosine: 1.0, inward: DVec3::ZERO, room: f64::INFINITY };
    let mut all = vec![nothing; sheet.points().len()];
    // Stitches have no area, and so no direction.
    let faces = || sheet.triangles().iter().filter(|triangle| !matches!(triangle.origin, Origin::Patch(_)));
    let normal_of = |triangle: &Triangle| area_vector(sheet.corners(triangle)).normalize_or_zero();
    for triangle in faces() {
        let corners = sheet.corners(triangle);
        let twice_area = 2.0 * area_vector(corners).length();
        for (corner, &point) in triangle.points.iter().enumerate() {
            let [next, last] = [1, 2].map(|step| corners[(corner + step) % 3] - corners[corner]);
            let around = &mut all[point as usize];
            around.normal += normal_of(triangle) * libm::atan2(twice_area, next.dot(last));
            around.room = around.room.min(twice_area / next.distance(last));
        }
    }
    for around in &mut all {
        around.normal = around.normal.normalize_or(DVec3::Y);
    }
    for triangle in faces() {
        for point in triangle.points {
            let around = &mut all[point as usize];
            around.cosine = around.cosine.min(around.normal.dot(normal_of(triangle)));
        }
    }
    for edge in open_edges {
        let [from, to] = edge.map(|point| sheet.points()[point as usize]);
        let inward = normal_of(owners[edge]).cross(to - from).normalize_or_zero();
        for &point in edge {
            all[point as usize].inward += inward;
        }
    }
    all
}
