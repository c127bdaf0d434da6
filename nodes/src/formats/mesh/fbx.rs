//! FBX, binary and text, through `ufbx`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, DMat4, Vec2, Vec3, Vec4};
use kiln_graph::eval::files::Sources;
use kiln_graph::value::mesh::{Attribute, Boundary, Domain, Faces, names};
use kiln_graph::value::{Material, Mesh, Role, Texture, Wrap};
use kiln_graph::{Error, Result};

use super::textures::{Textures, is_normal_map, opacity_channel, pack_maps};
use super::{Scene, flip_transform, flip_v, set_sharpness};
use crate::formats::extension;

/// FBX stores a tenth of the sharpness.
const SHARPNESS_SCALE: f64 = 10.0;

pub fn read(sources: &mut dyn Sources, path: &Path, bytes: &[u8]) -> Result<Mesh> {
    // Deflate shrinks by about a thousand times at best, so a damaged count asks for more than a real file can.
    let limited = || ufbx::AllocatorOpts {
        memory_limit: bytes.len().saturating_mul(4096).saturating_add(1 << 28),
        ..Default::default()
    };
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        ignore_animation: true,
        use_blender_pbr_material: true,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        node_depth_limit: 10_000,
        temp_allocator: limited(),
        result_allocator: limited(),
        ..Default::default()
    };
    let unreadable = |error: ufbx::Error| {
        Error::Failed(format!("not a readable FBX file: {} {}", &*error.description, error.info()).trim().to_owned())
    };
    let file = ufbx::load_memory(bytes, options).map_err(unreadable)?;

    let (mut textures, folder) = (Textures::new(sources), path.parent().unwrap_or(Path::new("")));
    let (mut materials, mut shapes, mut scene) = (HashMap::new(), HashMap::new(), Scene::default());
    for (node, source) in file.nodes.iter().filter_map(|node| Some((node, node.mesh.as_ref()?))) {
        let mut mesh = shapes.entry(source.element.element_id).or_insert_with(|| shape(source)).clone();
        // Instances of one shape can each have their own materials.
        let own = node.materials.iter().map(|material| {
            let made = materials.entry(material.element.element_id);
            made.or_insert_with(|| Arc::new(convert_material(&mut textures, folder, material, source))).clone()
        });
        mesh.materials = own.collect();
        let m = &node.geometry_to_world;
        let columns = [
            [m.m00, m.m10, m.m20, 0.0],
            [m.m01, m.m11, m.m21, 0.0],
            [m.m02, m.m12, m.m22, 0.0],
            [m.m03, m.m13, m.m23, 1.0],
        ];
        scene.place(&node.element.name, &mesh, DMat4::from_cols_array_2d(&columns))?;
    }
    scene.joined()
}

fn vector(v: ufbx::Vec3) -> Vec3 {
    glam::dvec3(v.x, v.y, v.z).as_vec3()
}

fn color(v: ufbx::Vec4) -> Vec4 {
    glam::dvec4(v.x, v.y, v.z, v.w).as_vec4()
}

fn shape(source: &ufbx::Mesh) -> Mesh {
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
        mesh.set(names::NORMAL, on_corners(&corners, |corner| vector(source.vertex_normal[corner])));
    }
    for (set, uvs) in source
        .uv_sets
        .iter()
        .take(names::MAX_UV_SETS)
        .map(|set| &set.vertex_uv)
        .enumerate()
        .filter(|(_, uvs)| uvs.exists)
    {
        mesh.set(
            names::uv(set),
            on_corners(&corners, |corner| flip_v(Vec2::new(uvs[corner].x as f32, uvs[corner].y as f32))),
        );
    }
    for (set, colors) in source
        .color_sets
        .iter()
        .take(names::MAX_COLOR_SETS)
        .map(|set| &set.vertex_color)
        .enumerate()
        .filter(|(_, c)| c.exists)
    {
        // As they are, not as sRGB: games keep masks and ids in them.
        mesh.set(names::color(set), on_corners(&corners, |corner| color(colors[corner]).to_array()));
    }
    if source.face_material.len() == source.faces.len() {
        mesh.set(
            names::MATERIAL,
            Attribute::ids(Domain::Face, faces.iter().map(|&face| source.face_material[face]).collect()),
        );
    }
    if source.face_hole.iter().any(|&hole| hole) {
        mesh.set(
            names::HOLE,
            Attribute::ids(Domain::Face, faces.iter().map(|&face| source.face_hole[face].into()).collect()),
        );
    }

    let point_at = |corner: u32| source.vertex_indices.get(corner as usize).copied();
    let creases = source.edges.iter().zip(source.edge_crease.iter());
    let creases = creases
        .filter_map(|(edge, crease)| Some(([point_at(edge.a)?, point_at(edge.b)?], (crease * SHARPNESS_SCALE) as f32)));
    let sharp_points = corners.iter().filter(|_| source.vertex_crease.exists);
    set_sharpness(
        &mut mesh,
        creases,
        sharp_points.map(|&c| (source.vertex_indices[c], (source.vertex_crease[c] * SHARPNESS_SCALE) as f32)),
    );
    if source.subdivision_boundary == ufbx::SubdivisionBoundary::SharpCorners {
        mesh.rules.boundary = Boundary::EdgesAndCorners;
    }
    mesh
}

fn convert_material(textures: &mut Textures, folder: &Path, source: &ufbx::Material, mesh: &ufbx::Mesh) -> Material {
    let (pbr, legacy) = (&source.pbr, &source.fbx);
    let value = |map: &ufbx::MaterialMap, default: f32| {
        if map.has_value { color(map.value_vec4) } else { Vec4::splat(default) }
    };
    let mut map = |maps: &[&ufbx::MaterialMap], role| {
        texture(textures, folder, maps.iter().find_map(|map| map.texture.as_ref())?, mesh, role)
    };
    let (base_color_map, emissive_map) =
        (map(&[&pbr.base_color], Role::Color), map(&[&pbr.emission_color], Role::Color));
    let base_color = if base_color_map.is_some() { Vec4::ONE } else { value(&pbr.base_color, 0.8) };
    let mut material = Material {
        name: source.element.name.to_string(),
        base_color: base_color.with_w(Some(value(&pbr.opacity, 1.0).x).filter(|&opacity| opacity > 0.0).unwrap_or(1.0)),
        base_color_map,
        roughness: value(&pbr.roughness, 0.7).x,
        metallic: value(&pbr.metalness, 0.0).x,
        normal_map: map(&[&pbr.normal_map, &legacy.normal_map, &legacy.bump], Role::Data).filter(is_normal_map),
        emissive: if emissive_map.is_some() {
            Vec3::ONE
        } else {
            value(&pbr.emission_color, 0.0).truncate() * value(&pbr.emission_factor, 1.0).x
        },
        emissive_map,
        ..Material::default()
    };
    let opacity =
        map(&[&pbr.opacity, &legacy.transparency_color, &legacy.transparency_factor], Role::Color).map(opacity_channel);
    let [roughness, metallic] =
        [&pbr.roughness, &pbr.metalness].map(|slot| map(&[slot], Role::Data).map(|texture| (texture, 0)));
    pack_maps(&mut material, opacity, roughness, metallic);
    material
}

fn texture(
    textures: &mut Textures,
    folder: &Path,
    slot: &ufbx::Texture,
    mesh: &ufbx::Mesh,
    role: Role,
) -> Option<Texture> {
    let source = slot.file_textures.iter().next()?;
    let texture = match &source.content[..] {
        [] => textures.open(folder, &[&source.relative_filename, &source.absolute_filename], role),
        bytes => {
            let name = format!("{} (embedded {})", &*source.relative_filename, source.file_index);
            textures.get(&name, role, |_| Some((extension(&*source.relative_filename), bytes.to_vec())))
        }
    }?;
    let moved = &source.uv_transform;
    let angle = 2.0 * libm::atan2(moved.rotation.z, moved.rotation.w) as f32;
    let transform = Affine2::from_scale_angle_translation(
        vector(moved.scale).truncate(),
        angle,
        vector(moved.translation).truncate(),
    );
    Some(Texture {
        uv_set: mesh.uv_sets.iter().position(|set| *set.name == *source.uv_set).unwrap_or(0),
        transform: if source.has_uv_transform { flip_transform(transform) } else { Affine2::IDENTITY },
        wrap: [source.wrap_u, source.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
        ..texture
    })
}
