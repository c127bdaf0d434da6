//! The mesh that particles are drawn with: a copy of one shape for each slot, all at the origin.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::field::{Column, Field};
use kiln_graph::value::layer::Layer;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, names};
use kiln_graph::value::{Footprint, Material, Mesh, Stored};
use kiln_graph::{Result, fail, memory};
use kiln_shaders::table::{MAX_IN_HALF_FLOATS, Table};

/// As many as a UV set in half floats can number.
pub const MAX_PARTICLES: usize = MAX_IN_HALF_FLOATS;
const MAX_TRIANGLES: usize = 8 * MAX_PARTICLES;
/// The attributes that the layer keeps: the UV of each point's entry in a table of the slots, and the first UV set.
const SLOT: &str = "slot";
const UV: &str = "uv";

pub struct Slots {
    pub mesh: Mesh,
    pub count: usize,
    entries: Attribute,
}

impl Slots {
    pub fn new(shape: &Mesh, count: usize) -> Result<Self> {
        let triangles = count.saturating_mul(shape.faces.triangle_count().max(shape.positions.len() / 2));
        if triangles > MAX_TRIANGLES {
            fail!(
                "{} would have {} triangles, which is past the limit of {}; use fewer, or a simpler shape",
                counted(count, "particle"),
                grouped(triangles),
                grouped(MAX_TRIANGLES)
            );
        }
        memory::check(count, 2 * shape.geometry_bytes())?;
        let points = shape.positions.len();
        let mut corners = Vec::with_capacity(count * shape.faces.corners.len());
        for slot in 0..count {
            corners.extend(shape.faces.corners.iter().map(|corner| corner + (slot * points) as u32));
        }
        let faces = match shape.faces.uniform_size() {
            Some(size) => Faces::uniform(size, corners),
            None => Faces::from_sizes(
                &Vec::from_iter(shape.faces.iter().map(|face| face.len() as u32)).repeat(count),
                corners,
            ),
        };
        let mut mesh = Mesh { positions: shape.positions.repeat(count).into(), faces, ..shape.clone() };
        mesh.edges = Default::default();
        mesh.attributes.retain(|_, attribute| attribute.domain != Domain::Edge);
        for attribute in mesh.attributes.values_mut() {
            *attribute = attribute.with_words(attribute.domain, attribute.words().repeat(count));
        }
        let table = Table::for_entries(count);
        let mut entries = Vec::with_capacity(count * points);
        for slot in 0..count {
            entries.resize(entries.len() + points, table.uv(slot));
        }
        Ok(Self { mesh, count, entries: Attribute::floats(Domain::Point, entries) })
    }

    /// For `layers::add`.
    pub fn attributes(&self) -> Vec<(String, Attribute)> {
        let uvs = self.mesh.attribute(&names::uv(0)).map(|uvs| (UV.to_owned(), uvs.clone()));
        uvs.into_iter().chain([(SLOT.to_owned(), self.entries.clone())]).collect()
    }
}

impl Stored for Slots {
    fn measure(&self, footprint: &mut Footprint) {
        self.mesh.measure(footprint);
        self.entries.measure(footprint);
    }
}

/// For each vertex, the number of its slot among so many, and its UV.
pub fn read(mesh: &Mesh, layer: &Layer, count: usize) -> [Field; 2] {
    let column = |name| layer.attribute(mesh, name).map_or(Field::from(0.0).widened(2), |kept| Column::of(kept).into());
    [Table::for_entries(count).entry_field(&column(SLOT)), column(UV)]
}

/// A square of side 1 that faces +Z, with the image upright on it.
pub fn sprite() -> Mesh {
    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(Vec2::from);
    let uvs = corners.map(|corner| Vec2::new(0.5 + corner.x, 0.5 - corner.y));
    sheet(corners.to_vec(), uvs.to_vec(), vec![0, 1, 2, 3])
}

/// A band along X from 0 to 1, one wide, whose U runs along it. Its far end is drawn first.
pub fn strip(segments: usize) -> Mesh {
    let mut places = Vec::new();
    for joint in 0..=segments {
        places.extend([-0.5, 0.5].map(|side| Vec2::new(joint as f32 / segments as f32, side)));
    }
    let uvs = places.iter().map(|place| Vec2::new(place.x, 0.5 - place.y)).collect();
    let corners = (0..segments as u32).rev().flat_map(|segment| [0, 2, 3, 1].map(|corner| 2 * segment + corner));
    sheet(places, uvs, corners.collect())
}

fn sheet(places: Vec<Vec2>, uvs: Vec<Vec2>, corners: Vec<u32>) -> Mesh {
    let mut mesh = Mesh::new(places.iter().map(|place| place.extend(0.0)).collect(), Faces::uniform(4, corners));
    mesh.set(names::NORMAL, Attribute::floats(Domain::Point, vec![Vec3::Z; places.len()]));
    mesh.set(names::uv(0), Attribute::floats(Domain::Point, uvs));
    let material = Material {
        name: "Particles".into(),
        base_color: Vec4::ONE,
        roughness: 1.0,
        two_sided: true,
        ..Material::default()
    };
    mesh.materials.push(Arc::new(material));
    mesh
}
