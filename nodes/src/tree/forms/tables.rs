//! Kiln's own form: a table entry and `curve_u` on each vertex, and two float textures. It has no limits.

use glam::{Vec2, Vec3};
use kiln_graph::Result;
use kiln_graph::value::mesh::Hierarchy;
use kiln_graph::value::{Image, Mesh};
use kiln_shaders::table::Table;

use super::{Entry, Packed, Unpacking, table_image, table_of};
use crate::geometry::hierarchy::BranchPoint;
use crate::tree::rig::Rig;

pub fn pack(hierarchy: &Hierarchy, branch_points: &[BranchPoint]) -> Packed {
    let (table, branches) = (Table::for_entries(hierarchy.branches.len()), hierarchy.branches.iter());
    let entries = branch_points.iter().map(|branch_point| table.uv(branch_point.limb as usize)).collect();
    let along =
        branch_points.iter().map(|branch_point| Vec2::new(branch_point.u, branch_point.leaf.unwrap_or(0.0))).collect();
    let pivots = table_image(
        table,
        branches.clone().map(|branch| branch.pivot.extend(branch.parent.map_or(-1.0, |parent| parent as f32))),
    );
    let axes = table_image(table, branches.map(|branch| branch.direction.extend(branch.attach_u)));
    Packed { uvs: vec![entries, along], textures: Some([pivots, axes]), warning: None }
}

pub fn unpack(mesh: &Mesh, textures: &[Image; 2]) -> Result<Rig> {
    let (unpacking, table) = (Unpacking::new(mesh, 2, "Kiln's form")?, table_of(textures)?);
    let entry = |texel: usize| {
        let (pivot, axis) = (textures[0].stored(texel), textures[1].stored(texel));
        let parent = (pivot.w >= 0.0).then_some(pivot.w.round() as usize).filter(|&parent| parent < table.texels());
        Entry {
            parent,
            attach_u: axis.w.clamp(0.0, 1.0),
            pivot: pivot.truncate(),
            direction: axis.truncate().normalize_or(Vec3::Y),
        }
    };
    let branch_point = |(&entry, along): (&Vec2, &Vec2)| BranchPoint {
        limb: table.entry(entry) as u32,
        u: along.x,
        leaf: (along.y > 0.0).then_some(along.y),
    };
    let branch_points = unpacking.uvs[0].iter().zip(&unpacking.uvs[1]).map(branch_point).collect();
    unpacking.into_rig(&(0..table.texels()).map(entry).collect::<Vec<_>>(), branch_points)
}
