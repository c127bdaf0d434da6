use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::{Attribute, Branch, Domain, names};
use kiln_graph::value::{Footprint, Image, Mesh, Stored, Type, Value};
use kiln_graph::{Result, fail};
use kiln_shaders::table::Table;
use rayon::prelude::*;
use serde_json::json;

use super::capsules::{Capsule, capsules_of};
use super::effect::BendEffect;
use super::forms::{eight_uv, pivot_painter, tables};
use super::rig::{Limb, Rig};
use crate::choice::choice;
use crate::geometry::rebuild::keep_faces;
use crate::layers;

choice! {
    enum Form {
        Tables("tables", "Kiln tables"),
        EightUv("eight_uv", "Eight UVs"),
        PivotPainter("pivot_painter", "Pivot Painter 2"),
    }
}

choice! {
    enum Keep {
        All("all", "Everything"),
        Bark("bark", "Bark"),
        Leaves("leaves", "Leaves"),
    }
}

pub fn node() -> NodeType {
    let help = "Packs a hierarchy into UV sets and textures for an engine. The first UV set, colours and materials stay as they are.";
    NodeType::new("tree.encode", "Hierarchy Encode", Category::Tree, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("A mesh with a hierarchy. It is packed at rest."))
        .input(
            Input::choice("form", "Form", Form::OPTIONS)
                .help("Kiln's tables have no limits. Eight UVs need no texture. Pivot Painter 2 is Unreal's."),
        )
        .input(
            Input::choice("keep", "Keep", Keep::OPTIONS)
                .help("For exporting bark and leaves apart. Both keep the same table."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The mesh, with the hierarchy in its UV sets from 1 on.", mesh)
        .output(
            "pivots",
            "Pivots",
            Type::Image,
            "Each branch's pivot and parent. Export it as EXR: 16-bit for Pivot Painter.",
            |cx| texture(cx, 0),
        )
        .output(
            "axes",
            "Axes",
            Type::Image,
            "Each branch's direction. Export it as EXR, or as PNG for Pivot Painter.",
            |cx| texture(cx, 1),
        )
        .output(
            "branches",
            "Branches",
            Type::Data,
            "The branch table, with capsules along each branch for hit tests.",
            branches,
        )
}

pub(super) fn summary(mesh: &Mesh) -> String {
    let branches = mesh.hierarchy.as_ref().map_or(&[][..], |hierarchy| &hierarchy.branches);
    let levels = branches.iter().map(|branch| branch.level as usize + 1).max().unwrap_or(0);
    format!("{}, {}", counted(branches.len(), "branch"), counted(levels, "level"))
}

struct Encoded {
    mesh: Mesh,
    textures: Option<[Image; 2]>,
}

impl Stored for Encoded {
    fn measure(&self, footprint: &mut Footprint) {
        self.mesh.measure(footprint);
        self.textures.iter().flatten().for_each(|texture| texture.measure(footprint));
    }
}

fn encoded(cx: &mut Context) -> Result<Encoded> {
    let rig = Rig::of(&layers::input(cx, "mesh")?)?;
    let packed = match (Form::read(cx, "form")?, &rig.mesh.hierarchy) {
        (Form::PivotPainter, Some(hierarchy)) => pivot_painter::pack(hierarchy, &rig.branch_points)?,
        (Form::Tables, Some(hierarchy)) => tables::pack(hierarchy, &rig.branch_points),
        _ => eight_uv::pack(&rig),
    };
    if let Some(warning) = packed.warning {
        cx.warn(warning);
    }
    let mut mesh = rig.mesh;
    let bends = layers::names(mesh.layers.iter().filter(|layer| layers::is::<BendEffect>(layer)));
    if !bends.is_empty() {
        cx.warn(format!("the mesh is packed at rest, without its {bends}; Export for Engine plays that"));
    }
    layers::remove(&mut mesh, layers::is::<BendEffect>);
    crate::geometry::uv_sets::vacate(cx, &mut mesh, 1..1 + packed.uvs.len());
    (1..).zip(packed.uvs).for_each(|(set, uvs)| mesh.set(names::uv(set), Attribute::floats(Domain::Point, uvs)));
    Ok(Encoded { mesh, textures: packed.textures })
}

fn mesh(cx: &mut Context) -> Result<Value> {
    let mesh = cx.shared(encoded)?.mesh.clone();
    let keep = Keep::read(cx, "keep")?;
    let is_leaf = |face: usize| {
        mesh.attribute(names::LEAF).is_some_and(|leaf| leaf.get(mesh.faces.points(face)[0] as usize).x > 0.0)
    };
    let is_kept = |face: usize| match keep {
        Keep::All => true,
        Keep::Bark => !is_leaf(face),
        Keep::Leaves => is_leaf(face),
    };
    Ok(keep_faces(&mesh, is_kept).into())
}

fn texture(cx: &mut Context, which: usize) -> Result<Value> {
    match &cx.shared(encoded)?.textures {
        Some(textures) => Ok(textures[which].clone().into()),
        None => fail!("the eight-UV layout has no textures"),
    }
}

fn branches(cx: &mut Context) -> Result<Value> {
    let rig = Rig::of(&*cx.mesh("mesh")?)?;
    // The shortest decimal that is the same 32-bit float.
    let number = |value: f32| value.to_string().parse::<f64>().unwrap_or_default();
    let vector = |vector: glam::Vec3| vector.to_array().map(number);
    let capsule = |capsule: &Capsule| {
        let [start, end] = capsule.ends.map(vector);
        json!({"start": start, "end": end, "radius": number(capsule.radius), "curve_u": capsule.curve_u.map(number)})
    };
    let describe = |((branch, limb), chain): ((&Branch, &Limb), Vec<Capsule>)| {
        let mut described = json!({
            "parent": branch.parent,
            "pivot": vector(branch.pivot),
            "direction": vector(branch.direction),
            "attach_u": number(branch.attach_u),
            "length": number(branch.length),
            "radius": number(branch.radius),
            "level": branch.level,
        });
        // These are moved in, since `json!` would copy all that they hold.
        described["capsule"] = capsule(&Capsule::around(&limb.spine));
        described["capsules"] = chain.iter().map(capsule).collect();
        described
    };
    let table = Table::for_entries(rig.limbs.len());
    let branches = rig.mesh.hierarchy.as_ref().map_or(&[][..], |hierarchy| &hierarchy.branches);
    let all: Vec<_> = branches.par_iter().zip(&rig.limbs).zip(capsules_of(&rig.mesh)).map(describe).collect();
    let mut described = json!({"table_size": [table.width, table.height]});
    described["branches"] = all.into();
    Ok(described.into())
}
