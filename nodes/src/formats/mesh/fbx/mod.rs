//! FBX, binary and text, through `ufbx`.

mod geometry;
mod materials;
mod nodes;
mod rig;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{DMat4, Vec3, Vec4};
use kiln_graph::eval::files::Sources;
use kiln_graph::value::Mesh;
use kiln_graph::{Error, Result};

use super::Selection;
use super::scene::{Object, Scene};
use super::textures::Textures;
use rig::RigReader;

pub fn read(sources: &mut dyn Sources, path: &Path, bytes: &[u8], selection: &Selection) -> Result<Mesh> {
    let mut file = parse(bytes, selection, ufbx::InheritModeHandling::Preserve)?;
    let keeps_rig = selection.keeps_rig && rig::can_move(&file);
    if keeps_rig && file.nodes.iter().any(|node| node.inherit_mode == ufbx::InheritMode::IgnoreParentScale) {
        // Maya's joints ignore their parent's scale, which a plain tree of transforms needs further nodes for.
        file = parse(bytes, selection, ufbx::InheritModeHandling::Compensate)?;
    }
    let mut rig = keeps_rig.then(|| RigReader::new(&file)).transpose()?;
    if !file.nurbs_surfaces.is_empty() {
        sources.warn("NURBS surfaces are left out".into());
    }
    if !file.cache_deformers.is_empty() {
        sources.warn("geometry caches are not applied".into());
    }
    let objects = selection.choose(nodes::objects(&file, selection), sources)?;

    let (mut textures, folder) = (Textures::new(sources), path.parent().unwrap_or(Path::new("")));
    let (mut materials, mut shapes, mut scene) = (HashMap::new(), HashMap::new(), Scene::default());
    for Object { name, source: node, .. } in objects {
        let Some(source) = &node.mesh else { continue };
        let mut shape = shapes.entry(source.element.element_id).or_insert_with(|| geometry::shape(source)).clone();
        if let Some(rig) = &mut rig {
            rig.bind(&mut shape, source, node).map_err(|error| error.at(format_args!("object \"{name}\"")))?;
        }
        let (mut mesh, transform) = match geometry::posed(&shape, source, node) {
            Some(in_the_world) => (in_the_world, DMat4::IDENTITY),
            None => (shape, matrix(&node.geometry_to_world)),
        };
        // Instances of one shape can each have their own materials.
        let converted = node.materials.iter().map(|material| {
            let made = materials.entry(material.element.element_id);
            made.or_insert_with(|| Arc::new(materials::convert(&mut textures, folder, material, source))).clone()
        });
        mesh.materials = converted.collect();
        scene.place(&name, &mesh, transform)?;
    }
    for texture in file.textures.iter() {
        textures.mention(folder, &texture.relative_filename);
    }
    textures.warn_of_losses();
    scene.joined(rig.map(|rig| rig.finish(&file)).transpose()?)
}

fn parse(
    bytes: &[u8],
    selection: &Selection,
    inherit_mode_handling: ufbx::InheritModeHandling,
) -> Result<ufbx::SceneRoot> {
    // Deflate shrinks by about a thousand times at best, so a damaged count asks for more than a real file can.
    let limited = || ufbx::AllocatorOpts {
        memory_limit: bytes.len().saturating_mul(4096).saturating_add(1 << 28),
        ..Default::default()
    };
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        ignore_animation: !selection.keeps_rig,
        inherit_mode_handling,
        // Otherwise a bone that is missing would go unnoticed.
        connect_broken_elements: selection.keeps_rig,
        use_blender_pbr_material: true,
        // Maya gives the corners of a face that has no UVs or colours the index -1. A bad point is still refused.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        node_depth_limit: 10_000,
        temp_allocator: limited(),
        result_allocator: limited(),
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(explain)
}

fn explain(error: ufbx::Error) -> Error {
    Error::Failed(format!("not a readable FBX file: {} {}", &*error.description, error.info()).trim().to_owned())
}

fn vector(v: ufbx::Vec3) -> Vec3 {
    glam::dvec3(v.x, v.y, v.z).as_vec3()
}

fn color(v: ufbx::Vec4) -> Vec4 {
    glam::dvec4(v.x, v.y, v.z, v.w).as_vec4()
}

fn matrix(m: &ufbx::Matrix) -> DMat4 {
    DMat4::from_cols_array_2d(&[
        [m.m00, m.m10, m.m20, 0.0],
        [m.m01, m.m11, m.m21, 0.0],
        [m.m02, m.m12, m.m22, 0.0],
        [m.m03, m.m13, m.m23, 1.0],
    ])
}

/// The first number of a property, if the element or its template has that.
fn property(element: &ufbx::Element, name: &str) -> Option<f32> {
    element.props.find_prop(name).map(|found| found.value_vec4.x as f32)
}
