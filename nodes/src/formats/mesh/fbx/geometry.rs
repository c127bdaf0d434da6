//! A mesh's shape, with its saved shape weights and pose.

use glam::{Vec3, Vec4, dvec2};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Boundary, Domain, Faces, names};

use super::{color, matrix, vector};
use crate::formats::mesh::scene::deform::{reshaped, skinned};
use crate::formats::mesh::{flip_v, set_sharpness};

/// FBX stores a tenth of the sharpness.
const SHARPNESS_SCALE: f64 = 10.0;

/// With its shape weights applied.
pub fn shape(source: &ufbx::Mesh) -> Mesh {
    let faces: Vec<usize> = (0..source.faces.len()).filter(|&face| source.faces[face].num_indices >= 3).collect();
    let sizes: Vec<u32> = faces.iter().map(|&face| source.faces[face].num_indices).collect();
    let runs = faces
        .iter()
        .map(|&face| source.faces[face])
        .flat_map(|face| face.index_begin..face.index_begin + face.num_indices);
    let corners: Vec<usize> = runs.map(|corner| corner as usize).collect();
    let points = corners.iter().map(|&corner| source.vertex_indices[corner]).collect();
    let mut mesh = Mesh::new(source.vertices.iter().map(|&at| vector(at)).collect(), Faces::from_sizes(&sizes, points));

    fn on_corners<T: bytemuck::Pod>(corners: &[usize], value: impl Fn(usize) -> T) -> Attribute {
        Attribute::floats(Domain::Corner, corners.iter().map(|&corner| value(corner)).collect())
    }
    if source.vertex_normal.exists {
        let normals = &source.vertex_normal;
        // One that is missing is computed later.
        let normal = |corner| mapped(&normals.values, &normals.indices, corner).map_or(Vec3::ZERO, vector);
        mesh.set(names::NORMAL, on_corners(&corners, normal));
        if source.vertex_tangent.exists && source.vertex_bitangent.exists {
            let tangent = |corner| {
                let [along_u, along_v] = [&source.vertex_tangent, &source.vertex_bitangent]
                    .map(|vectors| mapped(&vectors.values, &vectors.indices, corner).map_or(Vec3::ZERO, vector));
                along_u.normalize_or(Vec3::X).extend(normal(corner).cross(along_u).dot(along_v).signum()).to_array()
            };
            mesh.set(names::TANGENT, on_corners(&corners, tangent));
        }
    }
    let uv_sets = source.uv_sets.iter().take(names::MAX_UV_SETS).map(|set| &set.vertex_uv);
    for (set, uvs) in uv_sets.enumerate().filter(|(_, uvs)| uvs.exists) {
        let uv = |corner| mapped(&uvs.values, &uvs.indices, corner).unwrap_or_default();
        mesh.set(names::uv(set), on_corners(&corners, |corner| flip_v(dvec2(uv(corner).x, uv(corner).y).as_vec2())));
    }
    let color_sets = source.color_sets.iter().take(names::MAX_COLOR_SETS).map(|set| &set.vertex_color);
    for (set, colors) in color_sets.enumerate().filter(|(_, colors)| colors.exists) {
        // Colours are not decoded as sRGB, since games keep masks and ids in them.
        let painted = |corner| mapped(&colors.values, &colors.indices, corner).map_or(Vec4::ONE, color).to_array();
        mesh.set(names::color(set), on_corners(&corners, painted));
    }
    let on_faces = |id: &dyn Fn(usize) -> u32| Attribute::ids(Domain::Face, faces.iter().copied().map(id).collect());
    if source.face_material.len() == source.faces.len() {
        mesh.set(names::MATERIAL, on_faces(&|face| source.face_material[face]));
    }
    if source.face_hole.iter().any(|&hole| hole) {
        mesh.set(names::HOLE, on_faces(&|face| source.face_hole[face].into()));
    }

    let point_at = |corner: u32| source.vertex_indices.get(corner as usize).copied();
    let creases = source.edges.iter().zip(source.edge_crease.iter());
    let creases = creases
        .filter_map(|(edge, crease)| Some(([point_at(edge.a)?, point_at(edge.b)?], (crease * SHARPNESS_SCALE) as f32)));
    let sharp_points = corners.iter().filter(|_| source.vertex_crease.exists);
    let sharp_points = sharp_points.filter_map(|&corner| {
        let crease = mapped(&source.vertex_crease.values, &source.vertex_crease.indices, corner)?;
        Some((source.vertex_indices[corner], (crease * SHARPNESS_SCALE) as f32))
    });
    set_sharpness(&mut mesh, creases, sharp_points);
    if source.subdivision_boundary == ufbx::SubdivisionBoundary::SharpCorners {
        mesh.rules.boundary = Boundary::EdgesAndCorners;
    }
    if source.blend_deformers.is_empty() {
        return mesh;
    }
    let mut positions = source.vertices.to_vec();
    for shapes in source.blend_deformers.iter() {
        shapes.add_vertex_offsets(&mut positions, 1.0);
    }
    reshaped(&mesh, positions.into_iter().map(vector).collect())
}

/// `None` at a corner that the file leaves unmapped.
fn mapped<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

pub fn skin_of(source: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    (&source.skin_deformers).into_iter().find(|skin| !skin.weights.is_empty())
}

/// The shape in the world, where its bones hold it. `None` if it has no skin.
pub fn posed(shape: &Mesh, source: &ufbx::Mesh, node: &ufbx::Node) -> Option<Mesh> {
    let skin = skin_of(source)?;
    let unbound = &node.geometry_to_world;
    let transform = |point: usize| {
        let to_world = if point < skin.vertices.len() { skin.get_skin_vertex_matrix(point, unbound) } else { *unbound };
        matrix(&to_world).as_mat4()
    };
    Some(skinned(shape, &Vec::from_iter((0..shape.positions.len()).map(transform))))
}
