//! How fast an attribute changes over the surface, which normals need to follow an offset that reads it.

use std::cell::RefCell;

use glam::{Vec3, Vec3A, Vec4};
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
    let line = Line { origin, start: attribute.get(0), rises: [x, y, z] };
    let tolerance = 1e-5 * rise(along).abs().max(rise(across).abs());
    let own_numbers = (1 << column.width()) - 1;
    let fit = |errors: Vec4| errors.cmple(tolerance).bitmask() & own_numbers;

    let mut fitting = sample().fold(own_numbers, |all, own| all & fit(line.error(positions[own], attribute.get(own))));
    if fitting != 0 {
        let numbers: &[f32] = bytemuck::cast_slice(attribute.words());
        let worst = [Line::worst::<1>, Line::worst::<2>, Line::worst::<3>, Line::worst::<4>][column.width() - 1];
        let batches = positions.par_chunks(BATCH).zip(numbers.par_chunks(BATCH * column.width()));
        fitting &= batches.map(|(places, numbers)| fit(worst(&line, places, numbers))).reduce(|| !0, |a, b| a & b);
    }
    Some([0, 1, 2, 3].map(|component| (fitting >> component & 1 == 1).then_some(gradients[component])))
}

/// Four numbers that are linear in the position.
struct Line {
    origin: Vec3,
    start: Vec4,
    /// Along each axis.
    rises: [Vec4; 3],
}

impl Line {
    #[inline]
    fn error(&self, place: Vec3, numbers: Vec4) -> Vec4 {
        let way = Vec3A::from(place) - Vec3A::from(self.origin);
        (self.rises[0] * way.x + self.rises[1] * way.y + self.rises[2] * way.z - (numbers - self.start)).abs()
    }

    fn worst<const WIDTH: usize>(&self, places: &[Vec3], numbers: &[f32]) -> Vec4 {
        let mut worst = Vec4::ZERO;
        for (&place, own) in places.iter().zip(numbers.as_chunks::<WIDTH>().0) {
            let padded = std::array::from_fn(|component| own[component.min(WIDTH - 1)]);
            worst = worst.max(self.error(place, Vec4::from_array(padded)));
        }
        worst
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
