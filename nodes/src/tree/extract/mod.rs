//! Extract Hierarchy: finds the branches of a plain mesh.
//!
//! The mesh is welded into shells, and bark is told from foliage (`shells`). Each bark shell is attached by its base
//! to another, growing from the trunks (`attach`). A shell is a plain stack of rings (`stack`), or else level sets of
//! the distance from its base give its branches (`sweep`). Everything else rides rigidly on the bark that holds it, or
//! stays with the ground (`hang`).

mod attach;
mod axes;
mod crossed;
mod graph;
mod hang;
mod neck;
pub(super) mod shells;
mod skeleton;
mod stack;
mod stick;
mod sweep;

use glam::Vec3;
use kiln_graph::eval::{Context, Progress};
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail, memory};
use rayon::prelude::*;

use super::rig::{Limb, Rig};
use crate::geometry::hierarchy::BranchPoint;
use crate::geometry::rebuild::triangulated;
use crate::layers;
use attach::Placed;
use hang::Hanger;
use shells::Shell;

pub fn node() -> NodeType {
    let help = "Finds the trunks, branches and leaves of a plain mesh, with no rig or names needed.";
    NodeType::new("tree.extract", "Extract Hierarchy", Category::Tree, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).fixed().help("One plant or several, upright, at any scale."))
        .input(
            Input::number("detail", "Detail", 1.0, 0.1..=10.0)
                .slider(0.25..=4.0)
                .fixed()
                .help("Higher finds shorter stubs on a welded skin; lower takes them for bumps."),
        )
        .input(
            Input::text("leaf_materials", "Leaf materials", "").help(
                "Names of materials that are foliage, with commas between. Empty goes by names, alpha and shape.",
            ),
        )
        .output("mesh", "Mesh", Type::Mesh, "The mesh as triangles, with its hierarchy.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let source = layers::settled(layers::still_input(cx, "mesh")?);
    memory::check(source.faces.corners.len(), 100)?;
    let mesh = triangulated(&crate::geometry::locality::in_spatial_order(&source));
    if mesh.faces.is_empty() {
        fail!("the mesh has no faces");
    }
    let named = cx.text("leaf_materials")?;
    let named: Vec<&str> = named.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    for name in named.iter().filter(|name| !mesh.materials.iter().any(|material| material.name == **name)) {
        cx.warn(format!("there is no material \"{name}\""));
    }
    let shells = shells::find(&mesh, &named);
    let placed = attach::grow(&shells, cx.float("detail")?, cx.progress())?;
    let mesh = if placed.is_empty() {
        cx.warn("nothing in the mesh is shaped like a branch, so it bends as one piece".into());
        Rig::along_axis(&mesh, Vec3::Y).finish()
    } else {
        assemble(&mesh, &shells, placed, cx.progress())?.finish()
    };
    cx.note(super::encode::summary(&mesh));
    Ok(super::bend::with_hits_aimed_anew(mesh).into())
}

fn assemble(mesh: &Mesh, shells: &[Shell], placed: Vec<Placed>, progress: &Progress) -> Result<Rig> {
    let mut limbs = Vec::<Limb>::new();
    let mut branch_points = vec![BranchPoint::default(); mesh.faces.corners.len()];
    let (mut limbs_of, mut bark, mut joints) = (vec![0..0; shells.len()], Vec::new(), Vec::new());
    for Placed { shell, parent, skeleton } in placed {
        let first = limbs.len();
        let base = skeleton.limbs[0].spine[0];
        // The branch of the parent shell whose surface the base is deepest inside, or least outside.
        let depth = |limb: usize| {
            let sample = limbs[limb].nearest(base.at);
            (sample.at.distance(base.at) - sample.radius, limb, sample.u)
        };
        let joint = parent.and_then(|parent| limbs_of[parent].clone().map(depth).min_by(|a, b| a.0.total_cmp(&b.0)));
        for (index, &triangle) in shells[shell].sources.iter().enumerate() {
            for (corner, u) in skeleton.curve_u(index, shells[shell].triangles[index]).into_iter().enumerate() {
                branch_points[3 * triangle as usize + corner] =
                    BranchPoint { limb: first as u32 + skeleton.limb_of_triangles[index], u, leaf: None };
            }
        }
        limbs.extend(
            skeleton.limbs.into_iter().map(|limb| Limb { parent: limb.parent.map(|parent| first + parent), ..limb }),
        );
        if let Some((_, parent, u)) = joint {
            (limbs[first].parent, limbs[first].attach_u) = (Some(parent), u);
            joints.push(first);
        }
        limbs_of[shell] = first..limbs.len();
        bark.extend_from_slice(&shells[shell].sources);
    }
    progress.advance(3, 4)?;

    let riders: Vec<&Shell> =
        shells.iter().zip(&limbs_of).filter(|(_, limbs)| limbs.is_empty()).map(|(shell, _)| shell).collect();
    let hanger = Hanger::new(mesh, bark, &limbs, &branch_points);
    let groups = crossed::group(&riders, progress)?;
    let members = |group: &[u32]| Vec::from_iter(group.iter().map(|&rider| riders[rider as usize]));
    let groups = Vec::from_iter(groups.iter().filter(|group| !group.is_empty()).map(members));
    let hung = groups.par_iter().map(|group| progress.check().map(|()| hanger.hang(group)));
    let hung: Vec<(BranchPoint, Vec3)> = hung.collect::<Result<_>>()?;
    for (group, (branch_point, stem)) in groups.iter().zip(hung) {
        let triangles = group.iter().flat_map(|shell| &shell.sources);
        for corner in triangles.flat_map(|&triangle| 3 * triangle as usize..3 * triangle as usize + 3) {
            branch_points[corner] = BranchPoint {
                leaf: branch_point.leaf.map(|_| stem.distance(mesh.positions[mesh.faces.corners[corner] as usize])),
                ..branch_point
            };
        }
    }
    let mut rig = Rig::from_corners(mesh, limbs, &branch_points);
    rig.join_segments(&joints);
    super::seams::seal(&mut rig);
    Ok(rig)
}
