//! Which part an event struck. Its name says so, unless Break Up has cut the model anew since.

use glam::Vec3;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::Attribute;
use rustc_hash::FxHashMap;

use super::boxes::{Bounds, BoxTree, gap};
use super::parts::Parts;

/// A point is on a part within this share of the part's size.
const SLACK: f32 = 0.02;

pub struct Targets<'a> {
    names: &'a [String],
    by_name: FxHashMap<&'a str, u32>,
    objects: Parts,
    object_of_parts: Vec<u32>,
    pub bounds: Vec<Bounds>,
    pub tree: BoxTree,
}

/// Whether Break Up could have given this name to a piece of that object.
fn is_piece_of(name: &str, object: &str) -> bool {
    let Some(numbers) = name.strip_prefix(object).and_then(|rest| rest.strip_prefix('_')) else { return false };
    numbers.split('_').all(|number| number.parse::<u32>().is_ok())
}

impl<'a> Targets<'a> {
    pub fn new(mesh: &Mesh, parts: &'a Parts) -> Self {
        let objects = Parts::by_object(mesh);
        let mut object_of_parts = vec![Attribute::NO_ID; parts.names.len()];
        for (&part, &object) in parts.of_faces.iter().zip(&objects.of_faces) {
            if let Some(slot) = object_of_parts.get_mut(part as usize) {
                *slot = object;
            }
        }
        let bounds = parts.bounds(mesh);
        let by_name = parts.names.iter().map(String::as_str).zip(0..).collect();
        Self { names: &parts.names, by_name, objects, object_of_parts, tree: BoxTree::new(&bounds), bounds }
    }

    /// `None` for an event that was made on another mesh.
    pub fn struck(&self, name: &str, point: Vec3) -> Option<u32> {
        let named = self.by_name.get(name).copied();
        // An event that is written by hand names its part, and leaves its point at the origin.
        if point == Vec3::ZERO || named.is_some_and(|part| self.holds(part, point)) {
            return named;
        }
        self.heir(name, point).or(named)
    }

    fn holds(&self, part: u32, point: Vec3) -> bool {
        let [min, max] = self.bounds[part as usize];
        gap([min, max], [point; 2]) <= SLACK * min.distance(max)
    }

    /// The piece of the same object that is now at the point.
    fn heir(&self, name: &str, point: Vec3) -> Option<u32> {
        let mut heirs = Vec::new();
        self.tree.near([point; 2], 1e-4 * point.abs().max_element(), |part| {
            if let Some(object) = self.objects.names.get(self.object_of_parts[part as usize] as usize)
                && is_piece_of(&self.names[part as usize], object)
                && (name == object || is_piece_of(name, object))
            {
                let [min, max] = self.bounds[part as usize];
                heirs.push((min.midpoint(max).distance(point), part));
            }
        });
        heirs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, part)| part)
    }
}
