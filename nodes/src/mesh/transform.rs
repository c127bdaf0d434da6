use glam::{Affine3A, Quat, Vec3};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::value::field::{Field, Input as Read, Op, Rate};
use kiln_graph::value::layer::Motion;
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail};

use crate::choice::choice;
use crate::geometry::packed::Packed;
use crate::geometry::placing::rotation_from_degrees;
use crate::layers::{self, TransformEffect};

/// A smaller scale at the start would leave too few digits to grow from.
const MIN_SCALE: f32 = 0.01;

choice! {
    enum Pivot {
        Origin("origin", "The origin"),
        Centre("centre", "Its centre"),
    }
}

pub fn node() -> NodeType {
    NodeType::new(
        "mesh.transform",
        "Transform",
        Category::Mesh,
        "Scales, turns and then moves a mesh. With keyframes, Time or a Game Value it plays in a game.",
    )
    .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh."))
    .input(Input::vector("move", "Move", [0.0; 3]).unit("m").live().handle(Handle::Point).help("Along X, Y and Z."))
    .input(
        Input::vector("move_by_size", "Move by size", [0.0; 3])
            .unit("×")
            .live()
            .help("A further move, in multiples of the mesh's own size along each axis. 1 sets it beside itself."),
    )
    .input(
        Input::vector("rotate", "Rotate", [0.0; 3])
            .unit("°")
            .live()
            .handle(Handle::Rotation("move"))
            .help("About X, then Y, then Z."),
    )
    .input(
        Input::vector("scale", "Scale", [1.0; 3])
            .live()
            .handle(Handle::Scale("move"))
            .help("Along each axis. A negative scale mirrors the mesh."),
    )
    .input(
        Input::number("size", "Uniform scale", 1.0, 1e-6..=1e6)
            .slider(0.01..=4.0)
            .unit("×")
            .live()
            .help("Scales all axes. 0.01 turns centimetres into metres."),
    )
    .input(Input::choice("about", "About", Pivot::OPTIONS).help("The point that it is scaled and turned about."))
    .output("mesh", "Mesh", Type::Mesh, "The mesh in its new place.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let scale = cx.uniform_field("scale")? * cx.uniform_field("size")?;
    let degrees = cx.uniform_field("rotate")?;
    let mesh = layers::input(cx, "mesh")?;
    if let Some(warning) = Packed::of(&mesh).stale_textures() {
        cx.warn(warning);
    }
    let [min, max] = layers::settled_bounds(&mesh).unwrap_or_default();
    let (pivot, drift) = match Pivot::read(cx, "about")? {
        Pivot::Origin => (Vec3::ZERO, None),
        Pivot::Centre => moving_centre(cx, &mesh, min.midpoint(max))?,
    };
    let shift = cx.uniform_field("move")?
        + scale.then(Op::Absolute) * Field::triple(max - min) * cx.uniform_field("move_by_size")?;

    // The mesh is placed as it is at the start, and layers take it on from there.
    let mut first_scale = scale.at(0.0).truncate();
    if is_live(&scale) {
        // What grows from nothing needs a size at rest.
        first_scale = first_scale.map(|factor| if factor.abs() < MIN_SCALE { 1.0 } else { factor });
    }
    let mirrors = changes_sign(&scale);
    if mirrors {
        // What is baked at this moment must have its faces the right way round.
        first_scale = first_scale.copysign(scale.at(cx.played_time()).truncate());
    }
    let first_rotation = rotation_from_degrees(degrees.at(0.0).truncate());
    let first_shift = shift.at(0.0).truncate();
    let translation = first_shift + (pivot - first_rotation * (first_scale * pivot));
    let mut mesh =
        layers::placed(&mesh, Affine3A::from_scale_rotation_translation(first_scale, first_rotation, translation));
    if !mesh.positions.iter().all(|point| point.abs().max_element() < 1e18) {
        fail!("the scale makes the mesh too large to compute with");
    }

    let mut arm = Field::from(Read::Position) - Field::triple(pivot + first_shift);
    if let Some(drift) = drift {
        // Placing the mesh has turned and scaled its centre's path too, which must stay as it was.
        let placed = (&drift * Field::triple(first_scale)).turned(&constant(first_rotation));
        add_motion(&mut mesh, Motion::Shift { offset: &drift - placed })?;
        arm = arm - drift;
    }
    let back = constant(first_rotation.conjugate());
    if is_live(&scale) {
        let scaled = (arm.turned(&back) * scale * Field::triple(first_scale.recip())).turned(&constant(first_rotation));
        let step = ((max - min) * first_scale).length();
        let motion = Motion::Stretch { offset: scaled - &arm, step };
        add_layer(&mut mesh, TransformEffect { motion, mirrors })?;
    }
    let travel = &shift - Field::triple(first_shift);
    if is_live(&degrees) {
        let rotation = back.followed_by(&rotation_field(&degrees));
        add_motion(&mut mesh, Motion::Rigid { offset: arm.turned(&rotation) - &arm + travel, rotation })?;
    } else if is_live(&shift) {
        add_motion(&mut mesh, Motion::Shift { offset: travel })?;
    }
    Ok(mesh.into())
}

/// The mesh's centre, and how far earlier Transforms take it from there as they play.
fn moving_centre(cx: &mut Context, mesh: &Mesh, at_rest: Vec3) -> Result<(Vec3, Option<Field>)> {
    if let Some(centre) = layers::carried_point(mesh, at_rest) {
        return Ok((at_rest, Some(centre - Field::triple(at_rest))));
    }
    let [min, max] = layers::settled_bounds(&layers::carried(cx, mesh)?).unwrap_or_default();
    Ok((min.midpoint(max), None))
}

/// Whether a scale mirrors the mesh at some moments of the first two minutes, and not at others.
fn changes_sign(scale: &Field) -> bool {
    if !scale.depends().time {
        return false;
    }
    let volumes =
        Vec::from_iter((0..480).map(|quarter| scale.at(f64::from(quarter) / 4.0).truncate().element_product()));
    volumes.iter().any(|volume| *volume < 0.0) && volumes.iter().any(|volume| *volume >= 0.0)
}

fn is_live(field: &Field) -> bool {
    field.rate() != Rate::Constant
}

fn add_motion(mesh: &mut Mesh, motion: Motion) -> Result<()> {
    add_layer(mesh, TransformEffect { motion, mirrors: false })
}

fn add_layer(mesh: &mut Mesh, effect: TransformEffect) -> Result<()> {
    layers::on_each(mesh, |mesh| layers::add(mesh, effect.clone(), Vec::new(), None))
}

fn constant(rotation: Quat) -> Field {
    Field::setting(rotation.into(), 4)
}

/// The same as [`rotation_from_degrees`], as a field.
fn rotation_field(degrees: &Field) -> Field {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let half = degrees.component(axis) * 0.5f32.to_radians();
        Field::quaternion(&(Field::from(Vec3::AXES[axis]) * half.then(Op::Sine)), half.then(Op::Cosine))
    });
    x.followed_by(&y).followed_by(&z)
}
