//! The three ways in which a hierarchy travels to an engine, and back. `docs/trees.md` gives each layout.

pub mod eight_uv;
mod gather;
pub mod pivot_painter;
pub mod tables;

use glam::{Vec2, Vec3, Vec4};
use kiln_graph::value::mesh::{Attribute, Domain, Groups, names};
use kiln_graph::value::{Image, Mesh, Role};
use kiln_graph::{Result, fail};
use kiln_shaders::table::Table;
use rayon::prelude::*;

use super::contours::{Contours, spine};
use super::rig::{Limb, Rig};
use crate::geometry::hierarchy::BranchPoint;
use crate::geometry::rebuild::{as_vertices, pieces, sides, triangulated};

/// A mesh whose UV sets from 1 on hold a hierarchy, with the textures that go with it.
pub struct Packed {
    /// For each set, a value for each point.
    pub uvs: Vec<Vec<Vec2>>,
    pub textures: Option<[Image; 2]>,
    pub warning: Option<String>,
}

fn table_image(table: Table, texels: impl Iterator<Item = Vec4>) -> Image {
    let mut floats: Vec<f32> = texels.flat_map(|texel| texel.to_array()).collect();
    floats.resize(4 * table.texels(), 0.0);
    Image::from_floats(table.width, table.height, Role::Data, floats)
}

/// A mesh that is ready to be a rig, and the UV sets from 1 on that have been taken out of it.
struct Unpacking {
    mesh: Mesh,
    uvs: Vec<Vec<Vec2>>,
}

/// What a file says of a branch.
#[derive(Clone, Copy)]
struct Entry {
    parent: Option<usize>,
    attach_u: f32,
    pivot: Vec3,
    direction: Vec3,
}

impl Unpacking {
    fn new(mesh: &Mesh, sets: usize, form: &str) -> Result<Self> {
        let mut mesh = as_vertices(&triangulated(&mesh.with_normals()));
        let mut take = |set: usize| {
            let values = mesh.attributes.remove(&names::uv(set)).filter(|uvs: &Attribute| uvs.domain == Domain::Point);
            let values = values.and_then(|uvs| Some(uvs.as_floats::<Vec2>()?.to_vec()));
            values.ok_or_else(|| format!("{form} needs UV set {set}, which the mesh does not have").into())
        };
        let uvs = (1..=sets).map(&mut take).collect::<Result<_>>()?;
        Ok(Self { mesh, uvs })
    }

    /// Files hold no spines, so they are measured from the mesh. Pieces with one `curve_u` throughout are leaves.
    /// Entries that no point uses, nor any descendant, are dropped.
    fn into_rig(self, entries: &[Entry], mut branch_points: Vec<BranchPoint>) -> Result<Rig> {
        let mesh = self.mesh;
        let triangles: &[[u32; 3]] = mesh.faces.corners.as_chunks().0;
        let is_level = |triangle: &[u32; 3]| {
            sides(triangle).all(|[a, b]| branch_points[a as usize].u == branch_points[b as usize].u)
        };
        let (piece_of, count) = pieces(branch_points.len(), triangles.iter().flat_map(|triangle| sides(triangle)));
        let mut is_rigid = vec![true; count];
        triangles.iter().for_each(|triangle| is_rigid[piece_of[triangle[0] as usize] as usize] &= is_level(triangle));

        let members =
            Groups::new(entries.len(), triangles.iter().map(|triangle| branch_points[triangle[0] as usize].limb));
        let measure = |(index, entry): (usize, &Entry)| {
            let (mut contours, mut far_point) = (Contours::new(0.0, 1.0, 12), entry.pivot + entry.direction * 1e-4);
            for triangle in members.get(index).iter().map(|&triangle| triangles[triangle as usize]) {
                let corners = triangle.map(|point| (branch_points[point as usize].u, mesh.positions[point as usize]));
                contours.add(corners);
                if corners[0].1.distance(entry.pivot) > far_point.distance(entry.pivot) {
                    far_point = corners[0].1;
                }
            }
            let spine = spine(entry.pivot, &contours.rings(), [0.0, 1.0], far_point);
            Limb { parent: entry.parent, attach_u: entry.attach_u, spine, direction: Some(entry.direction) }
        };
        let mut limbs: Vec<Limb> = entries.par_iter().enumerate().map(measure).collect();
        let mut is_used = vec![false; limbs.len()];
        for branch_point in &branch_points {
            let mut next = Some(branch_point.limb as usize);
            while let Some(limb) = next.filter(|&limb| !is_used[limb]) {
                (is_used[limb], next) = (true, limbs[limb].parent);
            }
        }
        for (point, branch_point) in branch_points
            .iter_mut()
            .enumerate()
            .filter(|(point, branch_point)| is_rigid[piece_of[*point] as usize] && branch_point.u > 0.0)
        {
            branch_point.leaf.get_or_insert_with(|| {
                limbs[branch_point.limb as usize].sample_at(branch_point.u).at.distance(mesh.positions[point])
            });
        }
        limbs.iter_mut().zip(&is_used).filter(|(_, used)| !**used).for_each(|(limb, _)| limb.spine.clear());
        let rig = Rig { mesh, limbs, branch_points };
        if rig.depth_first().len() != is_used.iter().filter(|used| **used).count() {
            fail!("the branches' parents form a loop");
        }
        Ok(rig)
    }
}

/// The table that two textures of one size make.
fn table_of([first, second]: &[Image; 2]) -> Result<Table> {
    if (first.width, first.height) != (second.width, second.height) {
        fail!("the pivots are {} × {}, but the axes {} × {}", first.width, first.height, second.width, second.height);
    }
    if !first.is_float()
        || !(0..first.texel_count()).all(|texel| first.stored(texel).is_finite() && second.stored(texel).is_finite())
    {
        fail!("the pivots must be an EXR of finite numbers");
    }
    Ok(Table { width: first.width, height: first.height })
}
