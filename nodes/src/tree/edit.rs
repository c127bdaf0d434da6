use glam::DVec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType, Table};
use kiln_graph::value::{Type, Value};

use super::edits::HierarchyEdit;
use super::rig::Rig;
use super::target::Target;

/// An edit whose point is further from the mesh than this share of its size was made for another mesh.
const REACH: f32 = 0.02;

pub fn node() -> NodeType {
    let help = "Corrects a hierarchy. In the viewport, choose Edit and click branches to set the root, reparent, flip, merge or mark as leaf.";
    NodeType::new("tree.edit", "Edit Hierarchy", Category::Tree, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("A mesh with a hierarchy."))
        .input(
            Input::table("edits", "Edits", Table::HierarchyEdits)
                .help("Applied in order. Each is saved by position, so it survives a re-import."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The mesh, with the corrected hierarchy.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let (mesh, edits) = (cx.mesh("mesh")?, cx.parsed::<Vec<HierarchyEdit>>("edits")?);
    let mut rig = Rig::of(&mesh)?;
    if edits.is_empty() {
        return Ok(Value::Mesh(mesh));
    }
    let surface = Target::new(&mesh);
    let reach = REACH * mesh.bounds().map_or(0.0, |[min, max]| min.distance(max));
    for (number, edit) in (1..).zip(&edits) {
        cx.progress().advance(number, edits.len())?;
        let branch_point_near =
            |point: [f64; 3]| Some(surface.nearest_within(DVec3::from(point).as_vec3(), reach, &rig.branch_points)?.1);
        let outcome = match (branch_point_near(edit.point), edit.target.map(branch_point_near)) {
            (None, _) | (_, Some(None)) => Err("the mesh has nothing there any more".into()),
            (Some(branch_point), target) => {
                rig.apply(edit.action, branch_point, target.flatten().map(|branch_point| branch_point.limb as usize))
            }
        };
        outcome.unwrap_or_else(|error| cx.warn(format!("edit {number} is skipped: {error}")));
    }
    super::seams::seal(&mut rig);
    let mesh = super::bend::with_hits_aimed_anew(rig.finish());
    cx.note(super::encode::summary(&mesh));
    Ok(mesh.into())
}
