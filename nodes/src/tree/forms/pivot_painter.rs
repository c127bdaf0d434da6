//! Unreal's Pivot Painter 2: pivots and parents in half floats, axes and lengths in bytes, in Unreal's axes and centimetres.

use glam::{Vec3, Vec3Swizzles};
use half::f16;
use kiln_graph::value::mesh::Hierarchy;
use kiln_graph::value::{Image, Mesh, Role, unit_to_byte};
use kiln_graph::{Result, fail};
use kiln_shaders::table::Table;

use super::{Entry, Packed, Unpacking, table_image, table_of};
use crate::geometry::hierarchy::BranchPoint;
use crate::tree::extract::shells::{self, Shell};
use crate::tree::rig::Rig;

const MAX_ELEMENTS: usize = 30_000;
/// A parent's index plus this is the bit pattern of a half float, which keeps clear of the denormals.
const PARENT_BIAS: u16 = 1024;
const LONGEST_METRES: f32 = 20.48;
const FURTHEST_METRES: f32 = 655.0;
const STOCK_LEVELS: u32 = 4;

pub fn pack(hierarchy: &Hierarchy, branch_points: &[BranchPoint]) -> Result<Packed> {
    let (table, branches) = (Table::for_entries(hierarchy.branches.len()), hierarchy.branches.iter());
    if branches.len() > MAX_ELEMENTS {
        fail!("Pivot Painter holds {MAX_ELEMENTS} branches, and this tree has {}", branches.len());
    }
    if branches.clone().any(|branch| branch.pivot.abs().max_element() > FURTHEST_METRES) {
        fail!(
            "Pivot Painter holds pivots within {FURTHEST_METRES} m of the origin; scale the tree to metres with Transform"
        );
    }
    let pivots = (0u32..).zip(branches.clone()).map(|(index, branch)| {
        let parent = f16::from_bits(branch.parent.unwrap_or(index) as u16 + PARENT_BIAS);
        (branch.pivot.xzy() * 100.0).extend(parent.to_f32())
    });
    let axes = branches.clone().flat_map(|branch| {
        let chord = branch.tip - branch.pivot;
        let length = (chord.length() / LONGEST_METRES).max(1.0 / 255.0);
        (chord.normalize_or(branch.direction).xzy() * 0.5 + 0.5).extend(length).to_array().map(unit_to_byte)
    });
    let axes = Image::from_bytes(
        table.width,
        table.height,
        Role::Data,
        axes.chain(std::iter::repeat(0)).take(4 * table.texels()).collect(),
    );
    let too_deep = branches.clone().filter(|branch| branch.level >= STOCK_LEVELS).count();
    let too_long = branches.clone().filter(|branch| branch.tip.distance(branch.pivot) > LONGEST_METRES).count();
    let warning = match (too_deep, too_long) {
        (0, 0) => None,
        (_, 0) => Some(format!(
            "{too_deep} branches lie below the {STOCK_LEVELS} levels that Unreal's stock material follows"
        )),
        _ => Some(format!("{too_long} branches are longer than the {LONGEST_METRES} m that Pivot Painter can store")),
    };
    let entries = branch_points.iter().map(|branch_point| table.uv(branch_point.limb as usize)).collect();
    Ok(Packed { uvs: vec![entries], textures: Some([table_image(table, pivots), axes]), warning })
}

/// The form has no `curve_u`, so it is taken along each element's straight axis, and is one value on each card.
pub fn unpack(mesh: &Mesh, textures: &[Image; 2]) -> Result<Rig> {
    let (unpacking, table) = (Unpacking::new(mesh, 1, "Pivot Painter")?, table_of(textures)?);
    let pivot = |texel: usize| textures[0].stored(texel).truncate().xzy() / 100.0;
    let direction = |texel: usize| (textures[1].stored(texel).truncate() * 2.0 - 1.0).xzy().normalize_or(Vec3::Y);
    let length = |texel: usize| textures[1].stored(texel).w.max(1.0 / 255.0) * LONGEST_METRES;
    let along = |texel: usize, at: Vec3| ((at - pivot(texel)).dot(direction(texel)) / length(texel)).clamp(0.0, 1.0);
    let entry = |texel: usize| {
        let parent = f16::from_f32(textures[0].stored(texel).w).to_bits().checked_sub(PARENT_BIAS).map(usize::from);
        let parent = parent.filter(|&parent| parent != texel && parent < table.texels());
        Entry {
            parent,
            attach_u: parent.map_or(0.0, |parent| along(parent, pivot(texel))),
            pivot: pivot(texel),
            direction: direction(texel),
        }
    };
    let mesh = &unpacking.mesh;
    let branch_point =
        |(&uv, &at)| BranchPoint { limb: table.entry(uv) as u32, u: along(table.entry(uv), at), leaf: None };
    let mut branch_points: Vec<BranchPoint> =
        unpacking.uvs[0].iter().zip(mesh.positions.iter()).map(branch_point).collect();

    let shells = shells::find(mesh, &[]);
    let points_of = |shell: &Shell| {
        let points = shell.sources.iter().flat_map(|&triangle| mesh.faces.points(triangle as usize));
        Vec::from_iter(points.map(|&point| point as usize))
    };
    let mut has_tube = vec![false; table.texels()];
    for point in shells.iter().filter(|shell| shell.is_tube).flat_map(points_of) {
        has_tube[branch_points[point].limb as usize] = true;
    }
    // A card that is an element of its own bends along its own axis.
    for points in shells.iter().filter(|shell| !shell.is_tube).map(points_of) {
        let u = points.iter().map(|&point| branch_points[point].u).sum::<f32>() / points.len() as f32;
        if has_tube[branch_points[points[0]].limb as usize] {
            for point in points {
                branch_points[point].u = u;
            }
        }
    }
    unpacking.into_rig(&(0..table.texels()).map(entry).collect::<Vec<_>>(), branch_points)
}
