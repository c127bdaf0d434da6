//! How fast an attribute changes over the surface, which normals need to follow an offset that reads it.

use std::cell::RefCell;

use glam::{BVec4A, Vec3, Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::eval::Key;
use crate::value::Mesh;
use crate::value::field::{Column, Field};
use crate::value::mesh::{Attribute, Domain};

/// How many points a thread takes at a time.
const BATCH: usize = 1 << 14;

/// Those of one mesh. Each takes a pass over all points, and is asked for along both axes of every layer.
#[derive(Default)]
pub(super) struct Gradients(RefCell<FxHashMap<Key, Vec<Field>>>);

impl Gradients {
    pub fn of(&self, mesh: &Mesh, column: &Column, component: usize) -> Field {
        let mut known = self.0.borrow_mut();
        known.entry(column.key()).or_insert_with(|| gradients(mesh, column))[component].clone()
    }
}

/// For each point, the gradient of each number of a column: that of the faces around it, weighted by their size.
fn gradients(mesh: &Mesh, column: &Column) -> Vec<Field> {
    let uniform = uniform(mesh, column).unwrap_or_default();
    let gradient = |component: usize| {
        if let Some(everywhere) = uniform[component] {
            return Field::triple(everywhere);
        }
        let sources = ("gradient", column.key(), component, mesh.positions.id(), mesh.faces.corners.id());
        let shape = Mesh { positions: mesh.positions.clone(), faces: mesh.faces.clone(), ..Mesh::default() };
        let column = column.clone();
        Column::new(sources, Domain::Point, 3, move || on_points(&shape, column.attribute(), component)).into()
    };
    (0..column.width()).map(gradient).collect()
}

/// The one gradient of each number that is linear in the position, as a plane's UVs are. It takes no UV set in a game.
fn uniform(mesh: &Mesh, column: &Column) -> Option<[Option<Vec3>; 4]> {
    if column.domain() != Domain::Point {
        return None;
    }
    let positions = &mesh.positions[..];
    let attribute = column.attribute();
    let origin = *positions.first()?;
    let way = |point: usize| positions[point] - origin;
    let rise = |point: usize| attribute.get(point) - attribute.get(0);
    // Three points far apart give it to the most digits.
    let sample = || (0..positions.len()).step_by(positions.len() / 1021 + 1);
    let furthest = |by: &dyn Fn(Vec3) -> f32| sample().max_by(|&a, &b| by(way(a)).total_cmp(&by(way(b))));
    let along = furthest(&Vec3::length_squared)?;
    let across = furthest(&|own| own.cross(way(along)).length_squared())?;
    let gradients = [0, 1, 2, 3].map(|component| {
        let [along, across] = [along, across].map(|point| way(point).extend(rise(point)[component]));
        let weighted = weighted_gradient(along, across);
        weighted.truncate() / weighted.w
    });
    let [x, y, z] = [0, 1, 2].map(|axis| Vec4::from_array(gradients.map(|gradient| gradient[axis])));
    let tolerance = 1e-5 * rise(along).abs().max(rise(across).abs());
    let line = Line { origin, start: attribute.get(0), rises: [x, y, z], tolerance };

    let mut fits = sample().fold(BVec4A::TRUE, |all, point| all & line.fits(positions[point], attribute.get(point)));
    if (0..column.width()).any(|component| fits.test(component)) {
        let numbers: &[f32] = bytemuck::cast_slice(attribute.words());
        let all_fit =
            [Line::all_fit::<1>, Line::all_fit::<2>, Line::all_fit::<3>, Line::all_fit::<4>][column.width() - 1];
        let batches = positions.par_chunks(BATCH).zip(numbers.par_chunks(BATCH * column.width()));
        fits &= batches.map(|(places, numbers)| all_fit(&line, places, numbers)).reduce(|| BVec4A::TRUE, |a, b| a & b);
    }
    Some([0, 1, 2, 3].map(|component| fits.test(component).then_some(gradients[component])))
}

/// Four numbers that are linear in the position.
struct Line {
    origin: Vec3,
    start: Vec4,
    /// Along each axis.
    rises: [Vec4; 3],
    tolerance: Vec4,
}

impl Line {
    #[inline]
    fn fits(&self, place: Vec3, numbers: Vec4) -> BVec4A {
        let way = Vec3A::from(place) - Vec3A::from(self.origin);
        let rise = self.rises[0] * way.x + self.rises[1] * way.y + self.rises[2] * way.z;
        (rise - (numbers - self.start)).abs().cmple(self.tolerance)
    }

    fn all_fit<const WIDTH: usize>(&self, places: &[Vec3], numbers: &[f32]) -> BVec4A {
        let mut all = BVec4A::TRUE;
        for (&place, of_point) in places.iter().zip(numbers.as_chunks::<WIDTH>().0) {
            let padded = std::array::from_fn(|component| of_point[component.min(WIDTH - 1)]);
            all &= self.fits(place, Vec4::from_array(padded));
        }
        all
    }
}

fn on_points(mesh: &Mesh, attribute: &Attribute, component: usize) -> Attribute {
    let numbers: &[f32] = bytemuck::cast_slice(attribute.words());
    let (width, domain) = (attribute.width(), attribute.domain);
    let (positions, corners) = (&mesh.positions[..], &mesh.faces.corners[..]);
    // The weighted gradient, and the weight.
    let mut sums: Vec<Vec4> = bytemuck::zeroed_vec(positions.len());
    // Each thread looks through all faces for its own points, so the sums keep their order.
    let share = sums.len().div_ceil(rayon::current_num_threads().min(4)).max(BATCH);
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
    Attribute::floats(Domain::Point, sums.par_iter().with_min_len(BATCH).map(mean).collect())
}

/// From a quad's diagonals or two sides of a triangle, each with its rise.
#[inline]
fn weighted_gradient(along: Vec4, across: Vec4) -> Vec4 {
    let normal = Vec3A::from_vec4(along).cross(Vec3A::from_vec4(across));
    Vec3A::from_vec4(across * along.w - along * across.w).cross(normal).extend(normal.length_squared())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_point_off_the_line_or_with_no_number_denies_that_component_its_one_gradient() {
        let positions = Vec::from_iter((0..4096).map(|point| Vec3::new((point % 64) as f32, 0.0, (point / 64) as f32)));
        let mesh = Mesh { positions: positions.clone().into(), ..Mesh::default() };
        for stray in [7.0, f32::NAN] {
            let mut numbers = Vec::from_iter(positions.iter().map(|place| [2.0 * place.x, place.z]));
            // The sample leaves this point out.
            numbers[1][1] = stray;
            let [u, v, ..] = uniform(&mesh, &Column::of(&Attribute::floats(Domain::Point, numbers))).unwrap();
            assert!(u.unwrap().abs_diff_eq(Vec3::X * 2.0, 1e-5) && v.is_none(), "{stray}: {u:?}, {v:?}");
        }
    }
}
