//! What an effect gives a game's player beside its shader: tables for its queries, and facts for the manifest.

mod box_trees;

use std::collections::BTreeMap;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use bytemuck::Pod;
use flate2::write::GzEncoder;
use glam::Vec3;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_graph::{Error, Result};
use kiln_shaders::engines::{Engine, Package};
use kiln_shaders::runtime::Module;
use rustc_hash::FxHashMap;

pub use box_trees::BoxTrees;

use crate::geometry::boxes::around;

const TRIANGLES_A_LEAF: usize = 8;

/// An effect's part in every player.
pub struct Plugin {
    pub module: Module,
    /// Adds the tables that the module reads, if the mesh has the effect.
    pub add_tables: fn(&Mesh, &mut Package, &mut Tables, &Progress) -> Result<()>,
}

/// The arrays of the run-time, by their names there. Places are in the engine's axes and units.
pub struct Tables {
    pub engine: Engine,
    pub trees: BoxTrees,
    corners: Vec<[u32; 3]>,
    points: Vec<Vec3>,
    arrays: BTreeMap<&'static str, Vec<u8>>,
}

/// Triangles that the run-time can search.
pub struct TriangleTree {
    pub root: u32,
    pub first_triangle: u32,
    /// For each of its triangles in the tables: which it was as it was given, and the order of its corners.
    pub order: Vec<(usize, [usize; 3])>,
}

impl Tables {
    pub fn new(engine: Engine) -> Self {
        Self { engine, trees: BoxTrees::default(), corners: Vec::new(), points: Vec::new(), arrays: BTreeMap::new() }
    }

    pub fn numbers(&mut self, name: &'static str, numbers: impl IntoIterator<Item = f64>) {
        self.append(name, &Vec::from_iter(numbers));
    }

    pub fn integers(&mut self, name: &'static str, integers: impl IntoIterator<Item = u32>) {
        self.append(name, &Vec::from_iter(integers));
    }

    pub fn vectors(&mut self, name: &'static str, vectors: impl IntoIterator<Item = Vec3>) {
        self.append(name, &Vec::from_iter(vectors));
    }

    fn append<T: Pod>(&mut self, name: &'static str, items: &[T]) {
        self.arrays.entry(name).or_default().extend_from_slice(bytemuck::cast_slice(items));
    }

    /// Takes triangles in Kiln's axes. They stay counter-clockwise from outside, even in an engine that mirrors those.
    pub fn add_surface(&mut self, triangles: impl IntoIterator<Item = [Vec3; 3]>) -> TriangleTree {
        let winding = if self.engine.is_mirror() { [2, 1, 0] } else { [0, 1, 2] };
        // Copies of a point along seams and hard edges are one here.
        let mut numbers = FxHashMap::default();
        let mut items = Vec::new();
        for (index, triangle) in triangles.into_iter().enumerate() {
            let places = winding.map(|corner| self.engine.place(triangle[corner]));
            let points = places.map(|place| {
                *numbers.entry(place.to_array().map(f32::to_bits)).or_insert_with(|| {
                    self.points.push(place);
                    self.points.len() as u32 - 1
                })
            });
            items.push((around(places), (index, points)));
        }
        let first_triangle = self.corners.len();
        let root = self.trees.add(&mut items, TRIANGLES_A_LEAF, first_triangle) as u32;
        self.corners.extend(items.iter().map(|(_, (_, points))| *points));
        let order = items.iter().map(|(_, (index, _))| (*index, winding)).collect();
        TriangleTree { root, first_triangle: first_triangle as u32, order }
    }

    /// JSON, which every engine packs into a game unasked. Each array is little-endian, gzipped and in base64.
    pub fn encode(mut self) -> Result<Vec<u8>> {
        let Self { trees, corners, points, arrays, .. } = &mut self;
        let surfaces: [(_, &[u8]); 4] = [
            ("boxes", bytemuck::cast_slice(&trees.boxes)),
            ("links", bytemuck::cast_slice(&trees.links)),
            ("corners", bytemuck::cast_slice(corners)),
            ("points", bytemuck::cast_slice(points)),
        ];
        let mut entries = BTreeMap::new();
        for (name, bytes) in arrays.iter().map(|(name, bytes)| (*name, &bytes[..])).chain(surfaces) {
            if !bytes.is_empty() {
                let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::new(2));
                let packed = encoder.write_all(bytes).and_then(|()| encoder.finish()).map_err(Error::from_cause)?;
                entries.insert(name, BASE64_STANDARD.encode(packed));
            }
        }
        serde_json::to_vec_pretty(&entries).map_err(Error::from_cause)
    }
}
