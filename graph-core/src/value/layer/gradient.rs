//! How fast an attribute changes over the surface, which normals need to follow an offset that reads it.

use std::ops::Range;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::value::Mesh;
use crate::value::field::Column;
use crate::value::mesh::{Attribute, Domain};

/// For each point, the gradient of one number of a column: that of the triangles around it, weighted by their size.
pub(super) fn gradient(mesh: &Mesh, column: &Column, component: usize) -> Column {
    let sources = ("gradient", column.key(), component, mesh.positions.id(), mesh.faces.corners.id());
    let shape = Mesh { positions: mesh.positions.clone(), faces: mesh.faces.clone(), ..Mesh::default() };
    let column = column.clone();
    Column::new(sources, Domain::Point, 3, move || on_points(&shape, column.attribute(), component))
}

fn on_points(mesh: &Mesh, attribute: &Attribute, component: usize) -> Attribute {
    // The weighted gradient, and the weight.
    let mut sums: Vec<Vec4> = bytemuck::zeroed_vec(mesh.positions.len());
    // Each thread looks through all faces for its own points, so the sums keep their order.
    let share = sums.len().div_ceil(rayon::current_num_threads().min(4)).max(1 << 14);
    sums.par_chunks_mut(share).enumerate().for_each(|(chunk, sums)| {
        for face in 0..mesh.faces.len() {
            let corners = mesh.faces.range(face);
            let mut of_face = None;
            for &point in &mesh.faces.corners[corners.clone()] {
                if let Some(sum) = sums.get_mut((point as usize).wrapping_sub(chunk * share)) {
                    *sum += *of_face.get_or_insert_with(|| on_face(mesh, attribute, component, face, corners.clone()));
                }
            }
        }
    });
    let mean = |sum: &Vec4| Some(sum.truncate() / sum.w).filter(|mean| mean.is_finite()).unwrap_or(Vec3::ZERO);
    Attribute::floats(Domain::Point, sums.par_iter().map(mean).collect())
}

#[inline]
fn on_face(mesh: &Mesh, attribute: &Attribute, component: usize, face: usize, corners: Range<usize>) -> Vec4 {
    let numbers: &[f32] = bytemuck::cast_slice(attribute.words());
    let place = |corner: usize| mesh.positions[mesh.faces.corners[corner] as usize];
    let value = |corner: usize| numbers[mesh.element(attribute.domain, face, corner) * attribute.width() + component];
    let (origin, at_origin) = (place(corners.start), value(corners.start));
    let mut sum = Vec4::ZERO;
    for corner in corners.start + 2..corners.end {
        let (along, across) = (place(corner - 1) - origin, place(corner) - origin);
        let (rise_along, rise_across) = (value(corner - 1) - at_origin, value(corner) - at_origin);
        let normal = along.cross(across);
        sum += (across * rise_along - along * rise_across).cross(normal).extend(normal.length_squared());
    }
    sum
}
