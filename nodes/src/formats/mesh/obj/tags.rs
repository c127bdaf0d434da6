//! OpenSubdiv's tags, such as `t crease 2/1/0 A B S`. Their indices count from 0.

use std::collections::BTreeSet;

use kiln_graph::eval::files::Sources;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Boundary, SubdivisionRules};
use kiln_graph::{Error, Result, fail};

use super::{number, words};
use crate::formats::mesh::{set_holes, set_sharpness};

#[derive(Default)]
pub struct Tags {
    creases: Vec<([u32; 2], f32)>,
    corners: Vec<(u32, f32)>,
    holes: Vec<u32>,
    rules: SubdivisionRules,
    unknown: BTreeSet<String>,
}

impl Tags {
    pub fn read(&mut self, text: &str, point_count: usize, face_count: usize) -> Result<()> {
        let mut words = words(text);
        let name = words.next().unwrap_or_default();
        if !["crease", "corner", "hole", "interpolateboundary", "creasemethod", "smoothtriangles"].contains(&name) {
            self.unknown.insert(name.to_owned());
            return Ok(());
        }
        let malformed = || Error::Failed(format!("the tag \"{text}\" does not hold what its counts say"));
        let mut counts = words.next().unwrap_or_default().split('/').map(|count| count.parse::<usize>().ok());
        let int_count = counts.next().flatten().ok_or_else(malformed)?;
        let float_count = counts.next().flatten().unwrap_or(0);
        let ints: Vec<i64> = words.by_ref().take(int_count).map_while(|word| word.parse().ok()).collect();
        let floats: Vec<f32> = words.by_ref().take(float_count).map_while(number).filter(|x| !x.is_nan()).collect();
        if ints.len() < int_count
            || floats.len() < float_count
            || floats.is_empty() && matches!(name, "crease" | "corner")
        {
            return Err(malformed());
        }
        let indices = |kind: &str, count: usize| -> Result<Vec<u32>> {
            match ints.iter().find(|&&index| !(0..count as i64).contains(&index)) {
                Some(index) => fail!("the {name} tag names {kind} {index}, but the file has {count}, counted from 0"),
                None => Ok(ints.iter().map(|&index| index as u32).collect()),
            }
        };
        // The last sharpness holds for all that remain.
        let sharpness = floats.iter().chain(floats.last().into_iter().cycle()).copied();
        match (name, words.next()) {
            ("crease", _) => {
                self.creases.extend(indices("point", point_count)?.as_chunks().0.iter().copied().zip(sharpness))
            }
            ("corner", _) => self.corners.extend(indices("point", point_count)?.into_iter().zip(sharpness)),
            ("hole", _) => self.holes.extend(indices("face", face_count)?),
            ("creasemethod", word) => self.rules.chaikin = word == Some("chaikin"),
            ("smoothtriangles", word) => self.rules.smooth_triangles = word == Some("smooth"),
            _ => {
                self.rules.boundary = match ints[..] {
                    [0] => Boundary::None,
                    [1] => Boundary::EdgesAndCorners,
                    [2] => Boundary::Edges,
                    _ => fail!("interpolateboundary takes 0, 1 or 2"),
                }
            }
        }
        Ok(())
    }

    /// `skipped` are the file's numbers of faces that the mesh does not have, in order.
    pub fn apply(self, mesh: &mut Mesh, skipped: &[usize], sources: &mut dyn Sources) {
        self.unknown
            .iter()
            .for_each(|name| sources.warn(format!("the tag \"{name}\" is not known, and is passed over")));
        mesh.rules = self.rules;
        set_sharpness(mesh, self.creases, self.corners);
        if !self.holes.is_empty() {
            let in_mesh = |face: usize| skipped.binary_search(&face).err().map(|skipped_before| face - skipped_before);
            set_holes(mesh, self.holes.into_iter().filter_map(|face| in_mesh(face as usize)));
        }
    }
}
