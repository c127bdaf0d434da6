//! How fast an attribute changes over the surface, which normals need to follow an offset that reads it.

use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::value::Mesh;
use crate::value::field::Column;
use crate::value::mesh::{Attribute, Domain};

/// For each point, the gradient of one number of a column: that of the faces around it, weighted by their size.
pub(super) fn gradient(mesh: &Mesh, column: &Column, component: usize) -> Column {
    let sources = ("gradient", column.key(), component, mesh.positions.id(), mesh.faces.corners.id());
    let shape = Mesh { positions: mesh.positions.clone(), faces: mesh.faces.clone(), ..Mesh::default() };
    let column = column.clone();
    Column::new(sources, Domain::Point, 3, move || on_points(&shape, column.attribute(), component))
}

fn on_points(mesh: &Mesh, attribute: &Attribute, component: usize) -> Attribute {
    let numbers: &[f32] = bytemuck::cast_slice(attribute.words());
    let (width, domain) = (attribute.width(), attribute.domain);
    let (positions, corners) = (&mesh.positions[..], &mesh.faces.corners[..]);
    // The weighted gradient, and the weight.
    let mut sums: Vec<Vec4> = bytemuck::zeroed_vec(positions.len());
    // Each thread looks through all faces for its own points, so the sums keep their order.
    let share = sums.len().div_ceil(rayon::current_num_threads().min(4)).max(1 << 14);
    sums.par_chunks_mut(share).enumerate().for_each(|(chunk, sums)| {
        let own = |point: &u32| (*point as usize).wrapping_sub(chunk * share);
        for face in 0..mesh.faces.len() {
            let range = mesh.faces.range(face);
            let points = &corners[range.clone()];
            if points.iter().all(|point| own(point) >= sums.len()) {
                continue;
            }
            // A place, with the attribute's number as its fourth.
            let quarter = |quarter: usize| {
                let side = quarter * points.len() / 4;
                let element = if domain == Domain::Point { points[side] as usize } else { range.start + side };
                positions[points[side] as usize].extend(numbers[element * width + component])
            };
            let of_face = weighted_gradient(quarter(2) - quarter(0), quarter(3) - quarter(1));
            for point in points {
                if let Some(sum) = sums.get_mut(own(point)) {
                    *sum += of_face;
                }
            }
        }
    });
    let mean = |sum: &Vec4| Some(sum.truncate() / sum.w).filter(|mean| mean.is_finite()).unwrap_or(Vec3::ZERO);
    Attribute::floats(Domain::Point, sums.par_iter().with_min_len(1 << 14).map(mean).collect())
}

/// From a quad's diagonals or two sides of a triangle, each with its rise.
#[inline]
fn weighted_gradient(along: Vec4, across: Vec4) -> Vec4 {
    let normal = Vec3A::from_vec4(along).cross(Vec3A::from_vec4(across));
    Vec3A::from_vec4(across * along.w - along * across.w).cross(normal).extend(normal.length_squared())
}
