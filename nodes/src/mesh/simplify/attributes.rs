//! What a mesh's attributes ask of the simplifier: seams that stay, and values that should change little.

use glam::Vec4;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, Rig, Vertices, names};

use crate::geometry::weights::influences;
use crate::random::Random;

const NORMAL_WEIGHT: f32 = 0.25;
const BONE_WEIGHT: f32 = 0.25;
/// meshoptimizer's limit, less the normal's three.
const MAX_CHANNELS: usize = 29;

/// One number of an attribute.
struct Channel {
    column: Attribute,
    index: usize,
    weight: f32,
}

/// Each has a value for every vertex.
pub struct Attributes {
    normals: Option<Attribute>,
    /// Ids and UVs, which mean nothing when blended across a seam. A jump in any other only costs error, or a mesh that
    /// is flat-shaded or coloured by face could not be simplified at all.
    seamed: Vec<Attribute>,
    channels: Vec<Channel>,
}

/// A layer's copy of an attribute has the original's name at its end.
fn is_any_of(name: &str, sets: usize, name_of: fn(usize) -> String) -> bool {
    (0..sets).any(|set| name.rsplit('.').next() == Some(&name_of(set)))
}

impl Attributes {
    pub fn of(mesh: &Mesh, vertices: &Vertices) -> Self {
        let mut seamed = Vec::new();
        let mut channels = Vec::new();
        if mesh.rig.is_some() {
            channels.extend(varying_channels(&bone_colors(mesh, vertices), vertices.points.len(), true));
        }
        let mut known = Vec::new();
        // The mesh's own come first, in case there are too many.
        let hidden = mesh.attributes.iter().filter(|(name, _)| name.starts_with('.'));
        for (name, attribute) in mesh.visible_attributes().chain(hidden) {
            if [names::NORMAL, names::TANGENT, Rig::BONES, Rig::WEIGHTS].contains(&name.as_str())
                || known.contains(&attribute.id())
            {
                continue;
            }
            known.push(attribute.id());
            let Some(column) = vertices.gather(attribute) else { continue };
            if column.as_ids().is_none() {
                let is_color = is_any_of(name, names::MAX_COLOR_SETS, names::color);
                channels.extend(varying_channels(&column, vertices.points.len(), is_color));
            }
            if column.as_ids().is_some() || is_any_of(name, names::MAX_UV_SETS, names::uv) {
                seamed.push(column);
            }
        }
        channels.truncate(MAX_CHANNELS);
        Self { normals: mesh.attribute(names::NORMAL).and_then(|normals| vertices.gather(normals)), seamed, channels }
    }

    pub fn have_seam_between(&self, a: u32, b: u32) -> bool {
        self.seamed.iter().any(|column| column.get(a as usize) != column.get(b as usize))
    }

    /// Whether anything varies but the normals.
    pub fn have_values(&self) -> bool {
        !self.channels.is_empty()
    }

    /// One for each of a vertex's [`Self::values`]. All but the normal's are multiplied by `care`.
    pub fn weights(&self, care: f32) -> Vec<f32> {
        [NORMAL_WEIGHT; 3].into_iter().chain(self.channels.iter().map(|channel| care * channel.weight)).collect()
    }

    pub fn values(&self, vertex: u32) -> impl Iterator<Item = f32> {
        let normal = self.normals.as_ref().map_or(Vec4::ZERO, |normals| normals.get(vertex as usize));
        let others = self.channels.iter().map(move |channel| channel.column.get(vertex as usize)[channel.index]);
        normal.truncate().to_array().into_iter().chain(others)
    }
}

/// Each bone has a colour, and each vertex the mean of its bones'. Keeping those keeps the points that a joint bends at.
fn bone_colors(mesh: &Mesh, vertices: &Vertices) -> Attribute {
    let influences = influences(mesh);
    let color = |&point: &u32| influences[point as usize].mean(|bone| Random::new(bone as u64).in_cube() * BONE_WEIGHT);
    Attribute::floats(Domain::Point, vertices.points.iter().map(color).collect())
}

/// Colours count as they are. Any other attribute has no known scale, so its range counts as that from black to white.
fn varying_channels(column: &Attribute, count: usize, is_color: bool) -> impl Iterator<Item = Channel> {
    let values = || (0..count).map(|vertex| column.get(vertex));
    let ranges = values().fold(Vec4::NEG_INFINITY, Vec4::max) - values().fold(Vec4::INFINITY, Vec4::min);
    let weight = 1.0 / if is_color { ranges.max_element().max(1.0) } else { ranges.max_element() };
    let is_usable = weight.is_normal() && values().all(Vec4::is_finite);
    let varying = (0..column.width()).filter(move |&index| is_usable && ranges[index] > 0.0);
    varying.map(move |index| Channel { column: column.clone(), index, weight })
}
