//! The faces of a hull. Points at one place share a normal, so that hard edges and seams stay closed as they move.

use std::sync::Arc;

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, names};
use kiln_graph::value::{Alpha, Material, Mesh};

use super::effect::HullEffect;
use crate::geometry::rebuild::{Origins, coincident_points, rebuild, weld_tolerance};
use crate::layers;

/// A spike's tip goes no further than this many widths.
pub const MAX_MITRE: f32 = 2.0;

pub struct Hull {
    /// What a layer that covers it takes.
    pub faces: Attribute,
    pub mitres: Attribute,
}

/// Adds it to the mesh, with materials of its own.
pub fn add(mesh: &mut Mesh, material: Material, is_inside_out: bool) -> Result<Hull> {
    Mesh::check_face_count(2 * mesh.faces.len() as u128)?;
    *mesh = mesh.with_normals();
    mesh.ensure_material();
    let material_ids = mesh.ids(names::MATERIAL, Domain::Face);
    let material_of = |face: usize| material_ids.map_or(0, |ids| ids[face] as usize).min(mesh.materials.len() - 1);
    let earlier = Vec::from_iter(
        mesh.layers.iter().filter(|layer| layers::is::<HullEffect>(layer)).filter_map(|layer| layer.copies(mesh)),
    );
    let is_copied = |&face: &usize| {
        !mesh.materials[material_of(face)].is_see_through() && earlier.iter().all(|hull| hull[face] == Attribute::NO_ID)
    };
    let copied = Vec::from_iter((0..mesh.faces.len()).filter(is_copied));

    let mut doubled = with_copies(mesh, &copied, is_inside_out);
    let hull_materials = add_materials(&mut doubled.materials, material);
    let own_ids = (0..mesh.faces.len()).map(|face| material_of(face) as u32);
    let ids = own_ids.chain(copied.iter().map(|&face| hull_materials[material_of(face)])).collect();
    doubled.set(names::MATERIAL, Attribute::ids(Domain::Face, ids));

    let (normals, mitres) = outward(mesh, &copied);
    let point_count = mesh.positions.len();
    let normal_of = |(corner, &point): (usize, &u32), old: &Attribute| match (point as usize).checked_sub(point_count) {
        Some(point) => normals[point],
        None => old.get(corner).truncate(),
    };
    if let Some(old) = doubled.attribute(names::NORMAL).map(|old| doubled.on_corners(old)) {
        let all: Vec<Vec3> = doubled.faces.corners.iter().enumerate().map(|corner| normal_of(corner, &old)).collect();
        doubled.set(names::NORMAL, Attribute::floats(Domain::Corner, all));
    }
    let hull = Hull {
        faces: layers::coverage((0..doubled.faces.len()).map(|face| face >= mesh.faces.len())),
        mitres: Attribute::floats(Domain::Point, [vec![0.0; point_count], mitres].concat()),
    };
    *mesh = doubled;
    Ok(hull)
}

/// The mesh, and then these faces again, on points of their own.
fn with_copies(mesh: &Mesh, copied: &[usize], is_inside_out: bool) -> Mesh {
    let point_count = mesh.positions.len() as u32;
    let points = Vec::from_iter((0..point_count).chain(0..point_count));
    let faces = Vec::from_iter((0..mesh.faces.len()).chain(copied.iter().copied()).map(|face| face as u32));
    let sizes = Vec::from_iter(faces.iter().map(|&face| mesh.faces.range(face as usize).len() as u32));
    let mut corners = Vec::from_iter(0..mesh.faces.corners.len() as u32);
    let mut corner_points = mesh.faces.corners.to_vec();
    for &face in copied {
        let mut order = Vec::from_iter(mesh.faces.range(face));
        if is_inside_out {
            // The first corner stays first, so that a quad is split along the same diagonal.
            order[1..].reverse();
        }
        for corner in order {
            corners.push(corner as u32);
            corner_points.push(mesh.faces.corners[corner] + point_count);
        }
    }
    let origins = Origins { points: Some(&points), faces: Some(&faces), corners: Some(&corners) };
    rebuild(mesh, Faces::from_sizes(&sizes, corner_points), &origins)
}

/// Gives the hull's material for each of the mesh's. One with a cut-out keeps the map that cuts it.
fn add_materials(materials: &mut Vec<Arc<Material>>, plain: Material) -> Vec<u32> {
    let mut added = vec![plain.clone()];
    let mut ids = Vec::new();
    for material in materials.iter() {
        let is_cut = matches!(material.alpha, Alpha::Cutout(_));
        ids.push((materials.len() + if is_cut { added.len() } else { 0 }) as u32);
        if is_cut {
            added.push(Material {
                alpha: material.alpha,
                base_color_map: material.base_color_map.clone(),
                ..plain.clone()
            });
        }
    }
    materials.extend(added.into_iter().map(Arc::new));
    ids
}

/// For each point, the way out of these faces, and how far along that they have all moved by about 1.
fn outward(mesh: &Mesh, faces: &[usize]) -> (Vec<Vec3>, Vec<f32>) {
    let welded = coincident_points(&mesh.positions, weld_tolerance(mesh));
    let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
    let mut weights = vec![0.0; mesh.positions.len()];
    for &face in faces {
        let normal = mesh.face_vector(face).normalize_or_zero();
        let points = mesh.faces.points(face);
        for (corner, &point) in points.iter().enumerate() {
            let side = |step: usize| {
                let other = points[(corner + step) % points.len()];
                (mesh.positions[other as usize] - mesh.positions[point as usize]).normalize_or_zero()
            };
            let angle = libm::acosf(side(1).dot(side(points.len() - 1)).clamp(-1.0, 1.0));
            sums[welded[point as usize] as usize] += normal * angle;
            weights[welded[point as usize] as usize] += normal.length() * angle;
        }
    }
    let of_point = |&point: &u32| {
        let sum = sums[point as usize];
        (sum.normalize_or(Vec3::Y), (weights[point as usize] / sum.length().max(1e-9)).clamp(1.0, MAX_MITRE))
    };
    welded.iter().map(of_point).unzip()
}
