use glam::{Vec3, Vec4};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, Names, NodeType};
use kiln_graph::value::field::{Field, Meaning, Op, Source, Uniform};
use kiln_graph::value::mesh::Rig;
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail};
use kiln_shaders::library::ClipTable;

use super::skins::posed_by_game;
use crate::inputs::any_number;

/// No bone gets further from the origin than this many times the model's own reach, which keeps a game's bounds near.
const MAX_REACHES: f32 = 4.0;

pub fn node() -> NodeType {
    let help = "Where a bone is, for a Ribbon, a Beam or an Emit to follow. Attached in a game, it is that model's bone of this name.";
    NodeType::new("field.bone", "Bone", Category::Field, help)
        .input(
            Input::wire("mesh", "Mesh", Type::Mesh).help("The character, whose clip moves the bone on the timeline."),
        )
        .input(Input::text("name", "Name", "").naming(Names::Bone).help(
            "The bone's name, or a part of it such as hand. On a model with no such bone it is the model's middle.",
        ))
        .input(
            any_number("along", "Along", 0.0)
                .slider(-1.0..=2.0)
                .unit("m")
                .field()
                .help("How far along the bone the point lies."),
        )
        .field("position", "Position", Type::Vector, "That point, in the mesh's space.", |cx| {
            let [head, direction] = bone(cx)?;
            Ok(head + direction * cx.field("along")?)
        })
        .field("direction", "Direction", Type::Vector, "The bone's Y axis, of length 1.", |cx| {
            let [_, direction] = bone(cx)?;
            Ok(direction)
        })
}

/// Players match names in the same way: the shortest that holds these letters and digits, in any case.
fn find(rig: &Rig, wanted: &str) -> Option<usize> {
    let plain = |name: &str| String::from_iter(name.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()));
    let matching = (0..rig.bones.len()).filter(|&bone| plain(&rig.bones[bone].name).contains(&plain(wanted)));
    matching.min_by_key(|&bone| plain(&rig.bones[bone].name).len())
}

/// Its head and its direction.
fn bone(cx: &mut Context) -> Result<[Field; 2]> {
    let name = cx.text("name")?.trim().to_owned();
    if name.is_empty() {
        fail!("choose a bone");
    }
    let Value::Mesh(mesh) = cx.value_at("mesh", 0.0)? else { fail!("Mesh takes a mesh") };
    let bounds = mesh.bounds().unwrap_or_default();
    let played = on_timeline(&mesh, &name).unwrap_or_else(|| {
        cx.warn(format!("the mesh has no bone \"{name}\""));
        [Field::triple(bounds[0].midpoint(bounds[1])), Vec3::Y.into()]
    });
    cx.note(name.clone());
    let slot = Uniform { name: "kiln_bone", width: 1, meaning: Meaning::Plain, source: Source::Bone(name) };
    let influence = [Field::from(slot).widened(4), Field::literal(Vec4::X, 4)];
    let [head, direction] = posed_by_game([Vec3::ZERO.into(), Vec3::Y.into()], influence, played);
    let [least, greatest] = Field::extent(bounds);
    let reach = (least.then(Op::Length) + greatest.then(Op::Length)) * MAX_REACHES;
    Ok([head.clamp(&reach * -1.0, reach), direction.normalized()])
}

fn on_timeline(mesh: &Mesh, name: &str) -> Option<[Field; 2]> {
    let rig = mesh.rig.as_ref()?;
    let bone = find(rig, name)?;
    let bound = rig.bones[bone].inverse_bind.inverse();
    let skin = ClipTable::new(rig).skin(&[Field::number(bone as f32).widened(4), Field::literal(Vec4::X, 4)]);
    let [head, axis] = [bound.translation, bound.y_axis].map(|vector| Field::triple(vector.into()));
    Some([skin.place(&head), skin.turn(&axis)])
}
