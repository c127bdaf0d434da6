//! Extract Hierarchy: finds the branches of a plain mesh.
//!
//! The mesh is welded into shells, and bark is told from foliage (`shells`). Each bark shell is attached by its base
//! to another, growing from the trunks (`attach`). Within a shell, level sets of the distance from its base give the
//! branches (`sweep`). Everything else rides rigidly on the nearest bark, or stays with the ground.

mod attach;
pub(super) mod shells;
mod sweep;

use glam::Vec3;
use kiln_graph::eval::{Context, Progress};
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail, memory};
use rayon::prelude::*;

use super::rig::{Limb, Rig};
use crate::geometry::bvh::{Bvh, Contact};
use crate::geometry::hierarchy::BranchPoint;
use crate::geometry::rebuild::triangulated;
use crate::layers;
use attach::Placed;
use shells::{Shell, Stuff};

/// A leaf is tried against the bark at this many of its points.
const MOST_PROBES: usize = 24;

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
    let source = layers::settled(layers::input(cx, "mesh")?);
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
            let bead = limbs[limb].nearest(base.at);
            (bead.at.distance(base.at) - bead.radius, limb, bead.u)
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
    let hung: Vec<(BranchPoint, Vec3)> = riders.par_iter().map(|shell| hanger.hang(shell)).collect();
    for (shell, (branch_point, stem)) in riders.into_iter().zip(hung) {
        for corner in shell.sources.iter().flat_map(|&triangle| 3 * triangle as usize..3 * triangle as usize + 3) {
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

/// Finds where the shells that are not branches hang.
struct Hanger<'a> {
    /// The mesh's triangles that are bark, in the order of the tree's.
    bark: Vec<u32>,
    tree: Bvh,
    limbs: &'a [Limb],
    branch_points: &'a [BranchPoint],
    trunks: Vec<usize>,
    /// For each limb, its trunk.
    trunk_of: Vec<usize>,
    /// For each trunk, how high its plant reaches.
    top_of: Vec<f32>,
}

impl<'a> Hanger<'a> {
    fn new(mesh: &Mesh, bark: Vec<u32>, limbs: &'a [Limb], branch_points: &'a [BranchPoint]) -> Self {
        let all: &[[u32; 3]] = mesh.faces.corners.as_chunks().0;
        let tree = Bvh::new(&mesh.positions, &bark.iter().map(|&triangle| all[triangle as usize]).collect::<Vec<_>>());
        let (mut trunk_of, mut top_of) = (Vec::<usize>::new(), vec![f32::NEG_INFINITY; limbs.len()]);
        for (index, limb) in limbs.iter().enumerate() {
            trunk_of.push(limb.parent.map_or(index, |parent| trunk_of[parent]));
            top_of[trunk_of[index]] = limb.spine.iter().map(|bead| bead.at.y).fold(top_of[trunk_of[index]], f32::max);
        }
        Self {
            bark,
            tree,
            limbs,
            branch_points,
            trunks: (0..limbs.len()).filter(|&limb| limbs[limb].parent.is_none()).collect(),
            trunk_of,
            top_of,
        }
    }

    /// The branch point of all of a shell's points, and the place where it hangs.
    fn hang(&self, shell: &Shell) -> (BranchPoint, Vec3) {
        // A card often hangs by the middle of an edge, or is pierced by its twig.
        let few = shell.triangles.iter().filter(|_| shell.triangles.len() <= 2);
        let middles = few
            .flat_map(|triangle| crate::geometry::rebuild::sides(triangle))
            .map(|[a, b]| shell.points[a as usize].midpoint(shell.points[b as usize]));
        let probes = shell.points.iter().step_by(shell.points.len().div_ceil(MOST_PROBES)).copied().chain(middles);
        let nearest = probes.fold(None, |best: Option<(Contact, Vec3)>, probe| {
            self.tree
                .nearest(probe, best.map_or(f32::INFINITY, |(contact, _)| contact.distance), |_| true)
                .map(|contact| (contact, probe))
                .or(best)
        });
        let Some((contact, stem)) = nearest else { return (BranchPoint::default(), Vec3::ZERO) };
        let corners = &self.branch_points[3 * self.bark[contact.triangle] as usize..][..3];
        let (limb, u) = (corners[0].limb, Vec3::new(corners[0].u, corners[1].u, corners[2].u).dot(contact.weights));

        let [min, max] = shell.bounds;
        let trunk = self.trunk_of[limb as usize];
        let ground = self.limbs[trunk].spine[0].at.y;
        let (height, size) = (self.top_of[trunk] - ground, min.distance(max));
        let hangs_on_twig = limb as usize != trunk && contact.distance < 0.3 * size && size < 0.3 * height;
        let is_low = max.y < ground + 0.08 * height || min.y < ground + 0.02 * height && max.y < ground + 0.6 * height;
        if is_low && !hangs_on_twig || contact.distance > 0.3 * height + size {
            let away = |trunk: &usize| self.limbs[*trunk].spine[0].at.distance(min.midpoint(max));
            let trunk = self.trunks.iter().copied().min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(trunk);
            return (BranchPoint { limb: trunk as u32, u: 0.0, leaf: None }, stem);
        }
        (BranchPoint { limb, u, leaf: (shell.stuff == Stuff::Foliage).then_some(0.0) }, stem)
    }
}
