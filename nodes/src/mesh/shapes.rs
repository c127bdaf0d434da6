//! Simple shapes, as quads with normals and UVs.

use glam::{Vec2, Vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, names};

/// A grid on the ground around the origin. An image on it reads upright from +Z.
pub fn plane(size: Vec2, columns: u32, rows: u32) -> Mesh {
    let cells = Vec2::new(columns as f32, rows as f32);
    let uvs: Vec<Vec2> =
        (0..=rows).flat_map(|y| (0..=columns).map(move |x| Vec2::new(x as f32, y as f32) / cells)).collect();
    let positions = uvs.iter().map(|&uv| (uv - 0.5) * size).map(|at| Vec3::new(at.x, 0.0, at.y)).collect();
    let stride = columns + 1;
    let firsts = (0..rows).flat_map(|y| (0..columns).map(move |x| y * stride + x));
    let corners = firsts.flat_map(|first| [first, first + stride, first + stride + 1, first + 1]).collect();
    let mut mesh = Mesh::new(positions, Faces::uniform(4, corners));
    mesh.set(names::NORMAL, Attribute::floats(Domain::Point, vec![Vec3::Y; uvs.len()]));
    mesh.set(names::uv(0), Attribute::floats(Domain::Point, uvs));
    mesh
}
