//! A tree's levels of detail. Twigs and leaves go, and those that stay grow until the crown hides as much as before.
//!
//! The hierarchy stays whole and each point keeps its branch, so every level reads one table and moves alike.

mod bark;
mod cover;
mod leaves;
mod patch;

use kiln_graph::eval::{Context, Progress};
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::mesh::{Faces, Hierarchy};
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail, memory};

use self::cover::Views;
use self::patch::Triangle;
use crate::geometry::hierarchy::{BranchPoint, branch_points_of};
use crate::geometry::rebuild::{Origins, as_vertices, from_corners, rebuild, triangulated};
use crate::layers;

/// Leaves are most of what is seen from afar, so they keep the ratio to this power.
const LEAF_POWER: f32 = 0.6;
/// The bark keeps at least this much of its fair share.
const MIN_BARK: f32 = 0.4;
/// The steps in which the growth that restores the cover is looked for.
const SEARCH_STEPS: usize = 7;
/// A cover further than this from what was asked for gets a warning.
const COVER_SLACK: f32 = 0.15;

pub fn node() -> NodeType {
    let help = "Makes a lighter level of detail of a tree. It drops the thinnest twigs and some of the leaves, and grows \
                the rest until the crown is as full as before. The result sways and takes hits as the whole tree does.";
    NodeType::new("tree.detail", "Tree Detail", Category::Tree, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("A tree with a hierarchy, and with its effects."))
        .input(Input::number("ratio", "Keep", 0.25, 0.001..=1.0).help("The share of the triangles to keep."))
        .input(
            Input::number("cover", "Cover", 1.0, 0.0..=2.0)
                .slider(0.5..=1.5)
                .unit("×")
                .help("How much of the sky it hides, against the whole tree. At 0 nothing grows."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The lighter tree, for a level of Export for Engine.", run)
}

/// A tree as triangles whose attributes lie on points.
struct Tree<'a> {
    mesh: &'a Mesh,
    hierarchy: &'a Hierarchy,
    points: Vec<BranchPoint>,
}

fn run(cx: &mut Context) -> Result<Value> {
    let source = layers::settled(layers::still_input(cx, "mesh")?);
    memory::check(source.faces.corners.len(), 200)?;
    let mesh = as_vertices(&triangulated(&source.with_normals()));
    let Some((hierarchy, points)) = mesh.hierarchy.as_ref().zip(branch_points_of(&mesh)) else {
        fail!("the mesh has no hierarchy; put Extract Hierarchy or Hierarchy Decode before this node");
    };
    let ratio = cx.float("ratio")?;
    let before = mesh.faces.len();
    if ratio >= 1.0 || before == 0 {
        return Ok(source.into());
    }
    let wanted_cover = cx.float("cover")?;
    let (lighter, cover) = lighter(&Tree { mesh: &mesh, hierarchy, points }, ratio, wanted_cover, cx.progress())?;

    let after = lighter.faces.len();
    cx.note(format!("{} to {}, {:.0}% cover", grouped(before), counted(after, "triangle"), 100.0 * cover));
    let budget = (before as f32 * ratio) as usize;
    if after > budget + budget / 10 {
        let left = counted(after, "triangle");
        cx.warn(format!(
            "{left} are left, not the {} aimed for, as the trunk and the crown need them",
            grouped(budget)
        ));
    }
    if wanted_cover > 0.0 && (cover - wanted_cover).abs() > COVER_SLACK {
        cx.warn(format!(
            "the crown has {:.0}% of its cover, not {:.0}%; keep more",
            100.0 * cover,
            100.0 * wanted_cover
        ));
    }
    Ok(lighter.into())
}

/// The lighter tree, and its cover as a share of the whole one's.
fn lighter(tree: &Tree, ratio: f32, wanted_cover: f32, progress: &Progress) -> Result<(Mesh, f32)> {
    let is_leaf = |triangle: &Triangle| tree.points[triangle.points[0] as usize].leaf.is_some();
    let (foliage, wood): (Vec<_>, Vec<_>) = Triangle::all_of(tree.mesh).partition(is_leaf);
    let budget = tree.mesh.faces.len() as f32 * ratio;
    let leaf_budget = foliage.len() as f32 * libm::powf(ratio, LEAF_POWER);
    let leaf_budget = leaf_budget.min(budget - MIN_BARK * ratio * wood.len() as f32);
    let leaves = leaves::thinned(tree, &foliage, leaf_budget as usize, progress)?;
    let leaf_triangles = Vec::from_iter(leaves.triangles());
    let bark_budget = (budget - leaf_triangles.len() as f32).max(MIN_BARK * ratio * wood.len() as f32);
    let bark = bark::pruned(tree, &wood, bark_budget as usize, progress)?;

    let kept = [&bark.triangles[..], &leaf_triangles].concat();
    let faces = Vec::from_iter(kept.iter().map(|triangle| triangle.face));
    let corners = Faces::uniform(3, kept.iter().flat_map(|triangle| triangle.points).collect());
    let mut mesh = rebuild(tree.mesh, corners, &Origins { faces: Some(&faces), ..Origins::default() });

    let views = Views::around(tree.mesh);
    let whole = views.cover(tree.mesh, progress)?.max(1) as f32;
    let mut cover_after = |growth: f32| {
        let mut positions = tree.mesh.positions.to_vec();
        // Leaves hide the twigs, so those thicken only where there are no leaves to grow.
        if leaves.can_grow() {
            leaves.grow(growth, &mut positions);
        } else {
            bark.thicken(growth, &mut positions);
        }
        mesh.positions = positions.into();
        views.cover(&mesh, progress).map(|cover| cover as f32 / whole)
    };
    let mut range = 0.0..if wanted_cover > 0.0 { 1.0 } else { 0.0 };
    for _ in 0..SEARCH_STEPS {
        let middle = f32::midpoint(range.start, range.end);
        if cover_after(middle)? < wanted_cover {
            range.start = middle;
        } else {
            range.end = middle;
        }
    }
    let cover = cover_after(f32::midpoint(range.start, range.end))?;

    // This drops the points that no face has any longer.
    let corners = Vec::from_iter(0..3 * kept.len() as u32);
    Ok((from_corners(&mesh, &vec![3; kept.len()], &corners, &corners[..kept.len()]), cover))
}
