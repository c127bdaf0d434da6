//! The file from which a player knows the parts: their shapes, their bonds, and what the timeline does to them.
//!
//! It is JSON, which every engine packs into a game unasked. Each entry is an array of little-endian 32-bit numbers in
//! base64, which a script decodes in one call.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use bytemuck::Pod;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_graph::{Error, Result};
use kiln_shaders::effects::collapse::{CollapseEffect, Impact};
use kiln_shaders::engines::Engine;

use super::cues::{self, Cue};
use super::shapes::Shapes;
use crate::geometry::parts::Parts;
use crate::geometry::structure::Structure;
use crate::layers;

#[derive(Default)]
pub struct PartsFile(BTreeMap<&'static str, Vec<u32>>);

impl PartsFile {
    pub fn new(mesh: &Mesh, engine: Engine, progress: &Progress) -> Result<Self> {
        let parts = Parts::of(mesh);
        let motions = layers::motions(mesh, &parts);
        let impacts = layers::impacts(mesh, &parts);
        let structure = layers::structure(mesh, progress)?;
        let cues = cues::of(mesh, &motions, &impacts, structure.as_deref(), progress)?;
        let landings = if mesh.layers.iter().any(layers::is::<CollapseEffect>) { &motions[..] } else { &[] };

        let mut file = Self::default();
        file.add_shapes(&Shapes::new(&*layers::standing(mesh, progress)?, &parts, landings, engine, progress)?);
        file.add_bonds(structure.as_deref());
        file.add("cues", &Vec::from_iter(cues.iter().map(Cue::numbers)));
        file.add("impacts", &Vec::from_iter(impacts.iter().map(|impact| impact_numbers(impact, engine))));
        Ok(file)
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let text =
            |words: &[u32]| BASE64_STANDARD.encode(Vec::from_iter(words.iter().flat_map(|own| own.to_le_bytes())));
        let entries = BTreeMap::from_iter(self.0.iter().map(|(name, words)| (name, text(words))));
        serde_json::to_vec_pretty(&entries).map_err(Error::from_cause)
    }

    fn add<T: Pod>(&mut self, name: &'static str, values: &[T]) {
        self.0.insert(name, bytemuck::cast_slice(values).to_vec());
    }

    fn add_shapes(&mut self, shapes: &Shapes) {
        self.add("poses", &shapes.poses);
        self.add("boxes", &shapes.trees.boxes);
        self.add("links", &shapes.trees.links);
        self.add("roots", &shapes.roots);
        self.add("spots", &shapes.spots);
        self.add("triangles", &shapes.triangles);
        self.add("points", &shapes.points);
        self.add("first_hulls", &shapes.first_hulls);
        self.add("first_hull_points", &shapes.first_hull_points);
        self.add("hull_points", &shapes.hull_points);
    }

    /// With no Support, all three are empty.
    fn add_bonds(&mut self, structure: Option<&Structure>) {
        let mut grounded = Vec::new();
        let mut first_neighbours = Vec::new();
        let mut neighbours = Vec::new();
        if let Some(structure) = structure {
            let level = |part: &u32| structure.bounds[*part as usize][0].y;
            for (part, &is_grounded) in (0..).zip(&structure.is_grounded) {
                let first = neighbours.len();
                grounded.push(u32::from(is_grounded));
                first_neighbours.push(first as u32);
                neighbours.extend(structure.neighbours(part));
                // A player's search takes the last first, and so goes straight down to the ground.
                neighbours[first..].sort_by(|a, b| level(b).total_cmp(&level(a)));
            }
            first_neighbours.push(neighbours.len() as u32);
        }
        self.add("grounded", &grounded);
        self.add("first_neighbours", &first_neighbours);
        self.add("neighbours", &neighbours);
    }
}

fn impact_numbers(impact: &Impact, engine: Engine) -> [f32; 5] {
    let place = engine.place(impact.point);
    [place.x, place.y, place.z, impact.strength, impact.radius * engine.units_a_metre()]
}
