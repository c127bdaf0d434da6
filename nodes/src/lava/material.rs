use std::sync::Arc;

use glam::{Vec2, Vec3};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, Names, NodeType};
use kiln_graph::value::field::{Field, Pace};
use kiln_graph::value::mesh::{Attribute, names};
use kiln_graph::value::{Footprint, Melt, Mesh, Stored, Type, Value};
use kiln_graph::{Result, fail};

use super::effect::{LavaEffect, Look, RISE, add_lava};
use super::relief;
use crate::events::{Event, Events};
use crate::geometry::sampling::samples;
use crate::geometry::unwrap::faults::Beyond;
use crate::layers;
use crate::unique_uvs::{Checked, Need};

const USUAL_MELT_SIDE: usize = 1024;
/// How many places the Arrival output watches.
const ARRIVALS: usize = 4096;

pub fn node() -> NodeType {
    let help = "Shows a melt on a mesh, as rock that cracks, glows and gives way to flowing lava. It runs on the GPU.";
    let look = Look::default();
    let color = |id, label, default: &Field| Input::color(id, label, default.at(0.0).truncate()).live();
    let number =
        |id, label, default: f32, hard| Input::number(id, label, (f64::from(default) * 1e3).round() / 1e3, hard);
    NodeType::new("lava.material", "Lava Material", Category::Lava, help)
        .input(Input::wire("melt", "Melt", Type::Melt).help("From Lava Sim. It is laid over the mesh's first UV set."))
        .input(
            Input::wire("mesh", "Mesh", Type::Mesh).optional().help(
                "The floor. Its base colour map, if it has one, becomes the rock's. Without a wire, a 20 m plane.",
            ),
        )
        .input(color("rock_color", "Rock", &look.rock).help("The colour of ground that melts."))
        .input(
            color("stone_color", "Stone", &look.stone)
                .help("The colour of inert ground, and of ground that blue protects."),
        )
        .input(
            color("lava_color", "Lava", &look.lava)
                .help("The colour of the glow. The hottest lava is whiter."),
        )
        .input(number("glow", "Glow", look.glow.at(0.0).x, 0.0..=100.0).live().slider(0.0..=3.0).help("How bright the lava is."))
        .input(
            number("plates", "Plates", look.plates, 1.0..=4096.0)
                .slider(4.0..=128.0)
                .help("How many slabs of rock lie across the arena."),
        )
        .input(
            number("warning", "Warning", look.warning_seconds, 0.01..=1e4)
                .slider(0.1..=20.0)
                .unit("s")
                .help("How long the cracks glow before the ground gives way."),
        )
        .input(number("flow", "Flow", look.flow, 0.0..=100.0).slider(0.0..=4.0).help("How fast the lava drifts."))
        .input(
            number("crust", "Crust", look.crust.at(0.0).x, 0.0..=1.0)
                .live()
                .help("How much of older lava is covered in cooled crust."),
        )
        .input(
            number("depth", "Depth", look.depth.at(0.0).x, 0.0..=1e3)
                .live()
                .optional()
                .slider(0.0..=2.0)
                .unit("m")
                .help("How far the lava lies below the floor, given enough points. Unless it is set, 0.5 m for an arena, and less for what is small or thin."),
        )
        .input(
            Input::text("material", "Only on", "")
                .naming(Names::Material)
                .help("The one material that melts, so that props on the floor keep their own. Empty for all."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The floor, melting.", run)
        .output("arrival", "Arrival", Type::Events, "The lava reaching each of some thousands of places, spread evenly over the floor. Their radius is how far apart they lie.", arrival)
}

/// The floor, and which of its faces melt. Kept, so that dragging a look's slider sends no new geometry to the GPU.
fn floor(cx: &mut Context) -> Result<Mesh> {
    let mut mesh = match cx.optional_mesh("mesh")? {
        Some(mesh) => Arc::unwrap_or_clone(mesh),
        None => floor_for(&cx.melt("melt")?),
    };
    let material = cx.text("material")?;
    cx.shared(check_uvs)?;
    if mesh.attribute(&names::uv(0)).is_none() {
        fail!("the mesh has no UVs to lay the melt over; put Unwrap before this node");
    }
    if !material.is_empty() && !mesh.materials.iter().any(|known| known.name == material) {
        cx.warn(format!("the mesh has no material \"{material}\""));
    }
    let lavas = |mesh: &Mesh| mesh.layers.iter().filter(|layer| layers::is::<LavaEffect>(layer)).count();
    let earlier = lavas(&mesh);
    add_lava(&mut mesh, cx.melt("melt")?, &material)?;
    if lavas(&mesh) <= earlier {
        cx.warn("this takes the place of the lava that the mesh had; Only on gives each its own material".into());
    }
    if let Some(layer) = mesh.layers.last()
        && let Some(directions) = relief::shared_directions(&mesh, melting_faces(&mesh))
    {
        mesh.set(layer.attribute_name(RISE), directions);
    }
    Ok(mesh)
}

/// Whether the last layer covers a face.
fn melting_faces(mesh: &Mesh) -> impl Fn(usize) -> bool {
    let copies = mesh.layers.last().and_then(|layer| layer.copies(mesh));
    move |face| copies.is_none_or(|copies| copies[face] != Attribute::NO_ID)
}

struct FittingDepth(f32);

impl Stored for FittingDepth {
    fn measure(&self, _: &mut Footprint) {}
}

fn fitting_depth(cx: &mut Context) -> Result<FittingDepth> {
    let mesh = cx.shared(floor)?;
    Ok(FittingDepth(relief::fitting_depth(&mesh, melting_faces(&mesh))))
}

/// As a field, and as it is now.
fn depth(cx: &mut Context, mesh: &Mesh) -> Result<(Field, f32)> {
    if cx.is_set("depth")? {
        let depth = cx.live("depth")?;
        warn_if_too_deep(cx, mesh, depth.now.x);
        return Ok((depth.field, depth.now.x));
    }
    let depth = cx.shared(fitting_depth)?.0;
    Ok((Field::number(depth), depth))
}

fn check_uvs(cx: &mut Context) -> Result<Checked> {
    let Some(mesh) = cx.optional_mesh("mesh")? else { return Ok(Checked) };
    let material = cx.text("material")?;
    let need = Need::new(0, USUAL_MELT_SIDE, "lava shows in the wrong places");
    Need { material: &material, prefers_one_piece: true, beyond: Beyond::Nothing, ..need }
        .check(cx, &mesh)
        .map(|()| Checked)
}

fn run(cx: &mut Context) -> Result<Value> {
    let mut mesh = Mesh::clone(&*cx.shared(floor)?);
    let (depth, depth_now) = depth(cx, &mesh)?;
    let look = Look {
        rock: cx.uniform_field("rock_color")?,
        stone: cx.uniform_field("stone_color")?,
        lava: cx.uniform_field("lava_color")?,
        glow: cx.uniform_field("glow")?,
        crust: cx.uniform_field("crust")?,
        depth,
        plates: cx.float("plates")?,
        warning_seconds: cx.float("warning")?,
        flow: cx.float("flow")?,
    };
    let effect =
        LavaEffect { melt: cx.melt("melt")?, material: cx.text("material")?, look, depth_now, ignores_maps: false };
    let last = mesh.layers.len() - 1;
    layers::replace(&mut mesh, last, effect);
    Ok(mesh.into())
}

fn arrival(cx: &mut Context) -> Result<Value> {
    let mesh = cx.shared(floor)?;
    let melt = cx.melt("melt")?;
    if melt.clock.is_some() {
        fail!("Arrival needs a melt that follows the timeline, and Lava Sim has a time of its own");
    }
    let is_melting = melting_faces(&mesh);
    let area: f32 =
        (0..mesh.faces.len()).filter(|&face| is_melting(face)).map(|face| mesh.face_vector(face).length()).sum();
    let radius = (area / 2.0 / ARRIVALS as f32).sqrt();
    let mut events = Vec::new();
    for sample in samples(&mesh, ARRIVALS, |face| is_melting(face).into(), |_| 0) {
        let Some(uv) = mesh.attribute(&names::uv(0)).map(|uvs| sample.read(&mesh, uvs)) else { continue };
        let [x, y] = [(uv.x, melt.width), (uv.y, melt.height)]
            .map(|(share, side)| ((share * side as f32) as usize).min(side - 1));
        let step = melt.arrival[y * melt.width + x];
        if step > 0 && step < Melt::NEVER {
            let direction = mesh.face_vector(sample.face as usize).normalize_or(Vec3::Y);
            events.push(Event {
                direction,
                radius,
                ..Event::new(f64::from(step) * melt.step_seconds, sample.position(&mesh))
            });
        }
    }
    Ok(Events::new(events, Pace::Adjustable).into())
}

/// A depth that suits an arena's floor would sink the faces of a prop right through one another.
fn warn_if_too_deep(cx: &mut Context, mesh: &Mesh, depth: f32) {
    let Some([min, max]) = mesh.bounds() else { return };
    let size = max - min;
    let is_flat = size.min_element() < 0.2 * size.max_element();
    if !is_flat && depth > 0.05 * size.length() {
        cx.warn(format!(
            "a Depth of {depth} m turns a model that is {:.1} m across inside out; lower it, or unset it",
            size.max_element()
        ));
    }
}

/// A plane of the melt's proportions, 20 m along its longer side.
pub fn floor_for(melt: &Melt) -> Mesh {
    // Shared, so that dragging a look's slider sends no new geometry to the GPU.
    static SQUARE: std::sync::LazyLock<Mesh> =
        std::sync::LazyLock::new(|| crate::geometry::shapes::plane(Vec2::splat(20.0), 160, 160));
    let shape = Vec2::new(melt.width as f32, melt.height as f32) / melt.width.max(melt.height) as f32;
    let mut floor = SQUARE.clone();
    if shape != Vec2::ONE {
        floor.positions = floor.positions.iter().map(|point| point * glam::vec3(shape.x, 1.0, shape.y)).collect();
    }
    floor
}
