use glam::Vec3;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::value::mesh::Hierarchy;
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail};

use crate::geometry::hierarchy::branch_points_of;

/// How far along its branch the point lies.
const CURVE_U: f32 = 0.6;
/// A branch that carries more of the tree's wood than this is one side of a forked trunk.
const MAX_OF_WOOD: f32 = 0.3;

pub fn node() -> NodeType {
    let help = "A point on a large limb of any tree, to hit or to set alight, unless you give one.";
    NodeType::new("tree.point", "Point on Tree", Category::Tree, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("A mesh with a hierarchy."))
        .input(
            Input::vector("point", "Point", [0.0, 1.0, 0.0])
                .optional()
                .unit("m")
                .handle(Handle::Point)
                .help("The point, in metres. Unless it is set, one on a large limb, whatever the tree's size."),
        )
        .output("point", "Point", Type::Vector, "The point that is set, or else the one that was found.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    if cx.is_set("point")? {
        return cx.value("point");
    }
    let Some(point) = on_large_limb(&*cx.mesh("mesh")?) else {
        fail!("the mesh has no hierarchy; put Extract Hierarchy before this node")
    };
    Ok(Value::Vector(point))
}

/// For each branch, the area of the bark of it and its descendants, but for a constant.
fn wood_carried(hierarchy: &Hierarchy) -> Vec<f32> {
    let mut wood = Vec::from_iter(hierarchy.branches.iter().map(|branch| branch.length * branch.radius));
    for (index, branch) in hierarchy.branches.iter().enumerate().rev() {
        if let Some(parent) = branch.parent {
            wood[parent as usize] += wood[index];
        }
    }
    wood
}

/// The middle of a triangle of bark, so that no other branch's surface is as near. A bare pole has only its trunk.
fn on_large_limb(mesh: &Mesh) -> Option<Vec3> {
    let hierarchy = mesh.hierarchy.as_ref()?;
    let branch_points = branch_points_of(mesh)?;
    let wood = wood_carried(hierarchy);
    let most = MAX_OF_WOOD * wood.iter().copied().fold(0.0, f32::max);
    let merit = |triangle: &[u32; 3]| {
        let corners = triangle.map(|point| branch_points[point as usize]);
        let branch = corners[0].limb as usize;
        let is_bark = corners.iter().all(|corner| corner.leaf.is_none());
        let is_limb = hierarchy.branches.get(branch)?.parent.is_some();
        let miss = (corners.iter().map(|corner| corner.u).sum::<f32>() / 3.0 - CURVE_U).abs();
        Some((is_bark, is_limb, wood[branch] <= most, wood[branch], -miss))
    };
    let triangles = mesh.triangle_points(&mesh.triangles());
    let rated = triangles.iter().filter_map(|triangle| Some((merit(triangle)?, triangle)));
    let (_, best) = rated.reduce(|best, other| if other.0 > best.0 { other } else { best })?;
    Some(best.iter().map(|&point| mesh.positions[point as usize]).sum::<Vec3>() / 3.0)
}
