//! How fast an attribute changes over the surface, which normals need to follow an offset that reads it.

use glam::{Vec3, Vec4};

use crate::value::Mesh;
use crate::value::field::Column;
use crate::value::mesh::{Attribute, Domain};

/// For each point, the gradient of one number of a column: that of the triangles around it, weighted by area.
pub(super) fn gradient(mesh: &Mesh, column: &Column, component: usize) -> Column {
    let sources = ("gradient", column.key(), component, mesh.positions.id(), mesh.faces.corners.id());
    let shape = Mesh { positions: mesh.positions.clone(), faces: mesh.faces.clone(), ..Mesh::default() };
    let column = column.clone();
    Column::new(sources, Domain::Point, 3, move || on_points(&shape, column.attribute(), component))
}

fn on_points(mesh: &Mesh, attribute: &Attribute, component: usize) -> Attribute {
    let numbers: &[f32] = bytemuck::cast_slice(attribute.words());
    let width = attribute.width();
    // The weighted gradient, and the weight.
    let mut sums = vec![Vec4::ZERO; mesh.positions.len()];
    for face in 0..mesh.faces.len() {
        let corners = mesh.faces.range(face);
        let place = |corner: usize| mesh.positions[mesh.faces.corners[corner] as usize];
        let value = |corner: usize| numbers[mesh.element(attribute.domain, face, corner) * width + component];
        let first = corners.start;
        let mut sum = Vec4::ZERO;
        for corner in corners.clone().skip(2) {
            let [along, across] = [corner - 1, corner].map(|other| place(other) - place(first));
            let [rise_along, rise_across] = [corner - 1, corner].map(|other| value(other) - value(first));
            let normal = along.cross(across);
            let area = normal.length();
            if area > 0.0 {
                sum += ((across * rise_along - along * rise_across).cross(normal) / area).extend(area);
            }
        }
        for &point in &mesh.faces.corners[corners] {
            sums[point as usize] += sum;
        }
    }
    let mean = |sum: &Vec4| Some(sum.truncate() / sum.w).filter(|mean| mean.is_finite()).unwrap_or(Vec3::ZERO);
    Attribute::floats(Domain::Point, sums.iter().map(mean).collect())
}
