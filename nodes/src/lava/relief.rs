//! Fits the lava's relief to a model, so that sinking tears nothing.

use glam::{Vec2, Vec3, Vec4Swizzles};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, names};

use super::effect::USUAL_DEPTH;
use crate::geometry::boxes::around;
use crate::geometry::bvh::Bvh;
use crate::geometry::rebuild::{coincident_points, weld_tolerance};

/// The usual depth suits a floor of this many metres.
const ARENA_SIDE: f32 = 20.0;
/// Lava sinks by at most this share of a model's thickness, from either side.
const OF_THICKNESS: f32 = 0.25;
const PROBES: usize = 256;

/// The usual depth, or less where the faces that melt are smaller than an arena, or are the sides of something thin.
pub fn fitting_depth(mesh: &Mesh, melts: impl Fn(usize) -> bool) -> f32 {
    let triangles = mesh.triangles();
    let all = mesh.triangle_points(&triangles).into_iter().zip(&triangles.faces);
    let melting = Vec::from_iter(all.filter(|(_, face)| melts(**face as usize)).map(|(points, _)| points));
    if melting.is_empty() {
        return USUAL_DEPTH;
    }
    let [min, max] = around(melting.iter().flatten().map(|&point| mesh.positions[point as usize]));
    let size = max - min;
    let depth = USUAL_DEPTH * (size.max_element() / ARENA_SIDE).min(1.0);
    if size.min_element() == 0.0 {
        return depth;
    }
    depth.min(OF_THICKNESS * thickness(&mesh.positions, &melting, 1e-3 * depth))
}

/// Three quarters of the area has at least this much room behind it. What is nearer than `least` is a doubled face.
fn thickness(positions: &[Vec3], triangles: &[[u32; 3]], least: f32) -> f32 {
    let surface = Bvh::new(positions, triangles);
    let corners = |triangle: &[u32; 3]| triangle.map(|point| positions[point as usize]);
    let area_vector = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
    let total: f64 = triangles.iter().map(|triangle| f64::from(area_vector(corners(triangle)).length())).sum();
    let mut rooms = Vec::new();
    let mut area = 0.0;
    for corners in triangles.iter().map(corners) {
        area += f64::from(area_vector(corners).length());
        let probes = (area / total * PROBES as f64) as usize;
        if probes > rooms.len() {
            let middle = corners.into_iter().sum::<Vec3>() / 3.0;
            let behind = surface.cast(middle, -area_vector(corners).normalize_or(Vec3::Y), |hit| hit.distance > least);
            rooms.resize(probes, behind.map_or(f32::INFINITY, |hit| hit.distance));
        }
    }
    rooms.sort_by(f32::total_cmp);
    rooms.get(rooms.len() / 4).copied().unwrap_or(f32::INFINITY)
}

/// What the corners that meet at one place have of the things that decide how they sink.
#[derive(Clone, Copy)]
struct Meeting {
    /// These three are the first corner's.
    normal: Vec3,
    uv: Vec2,
    melts: bool,
    normal_sum: Vec3,
    is_hard: bool,
    is_seam: bool,
}

/// For each point, the way that it rises. Corners that meet at a hard edge share one. At a UV seam, or beside a face that
/// does not melt, they would sink by different amounts, so there it is zero. `None` if the normals themselves will do.
pub fn shared_directions(mesh: &Mesh, melts: impl Fn(usize) -> bool) -> Option<Attribute> {
    let mesh = mesh.with_normals();
    let normals = mesh.attribute(names::NORMAL)?;
    let uvs = mesh.attribute(&names::uv(0))?;
    let welded = coincident_points(&mesh.positions, weld_tolerance(&mesh));
    let mut meetings: Vec<Option<Meeting>> = vec![None; welded.len()];
    let mut is_needed = false;
    for face in 0..mesh.faces.len() {
        let melts = melts(face);
        for corner in mesh.faces.range(face) {
            let normal = normals.get(mesh.element(normals.domain, face, corner)).xyz();
            let uv = uvs.get(mesh.element(uvs.domain, face, corner)).xy();
            let first = Meeting { normal, uv, melts, normal_sum: Vec3::ZERO, is_hard: false, is_seam: false };
            let meeting = meetings[welded[mesh.faces.corners[corner] as usize] as usize].get_or_insert(first);
            meeting.normal_sum += normal;
            meeting.is_hard |= !normal.abs_diff_eq(meeting.normal, 1e-3);
            meeting.is_seam |= melts != meeting.melts || !uv.abs_diff_eq(meeting.uv, 1e-5);
            is_needed |= (melts || meeting.melts) && (meeting.is_hard || meeting.is_seam);
        }
    }
    let direction = |&point: &u32| match meetings[point as usize] {
        Some(meeting) if !meeting.is_seam => meeting.normal_sum.try_normalize().unwrap_or(meeting.normal),
        _ => Vec3::ZERO,
    };
    is_needed.then(|| Attribute::floats(Domain::Point, welded.iter().map(direction).collect()))
}
